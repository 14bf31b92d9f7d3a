# Joins `files` into one, with the project's headers in place of their #include lines. A private name gets a number if
# another file has taken it, or if it is one word, which a later file's variable could shadow. A file's macros end with
# it. `mode` is "header" or "source".

function is_private(path) {
    return path ~ /\.c$/ || path ~ /\/micro\//
}

# Such a file only sets the macros for the micro-kernels, which follow once for all instruction sets.
function is_instruction_set(path) {
    return path ~ /\/isa\/.*\.c$/
}

# The project's file that the line includes, or "".
function included(line,    path) {
    if (line !~ /^#include ("|<hlo\/)/)
        return ""
    path = substr(line, 11)
    sub(/[">].*/, "", path)
    return (line ~ /^#include "/ ? "lib/" : "include/") path
}

function claim(name) {
    if (name ~ /^[A-Za-z_][A-Za-z0-9_]*$/ && name !~ /^(struct|enum|union)$/ && !((file, name) in owns)) {
        owns[file, name] = 1
        if (name in owner || (name ~ /^[a-z]+$/ && file !~ /\/micro\//))
            clashes[file] = clashes[file] " " name
        else
            owner[name] = file
    }
}

function claim_constants(line,    count, i, items) {
    sub(/^[^{]*\{/, "", line)
    sub(/(\}|\/\*).*/, "", line)
    count = split(line, items, ",")
    for (i = 1; i <= count; i++) {
        sub(/=.*/, "", items[i])
        gsub(/ /, "", items[i])
        claim(items[i])
    }
}

# Finds the names that a file declares outside its functions. It relies on the layout that .clang-format gives.
function scan(path,    line, in_enum, words) {
    scanned[file, path] = 1
    while ((getline line < path) > 0) {
        if (is_private(included(line)) && !is_instruction_set(path) && !((file, included(line)) in scanned))
            scan(included(line))
        # A macro pastes this name into those of kernels, so it must stay.
        if (split(line, words, /[()]/) == 3 && words[1] ~ /^HLO_[A-Z_]*KERNELS$/)
            sub(" " words[2] "( |$)", " ", clashes[file])
        in_enum = in_enum || line ~ /^(typedef )?enum.*\{/
        if (in_enum)
            claim_constants(line)
        if (line ~ /^(\}|typedef enum.*\}) [a-z]/)
            sub(/.*\} /, "static ", line)
        in_enum = in_enum && line !~ /\}|^static/
        if (line ~ /^(static|INLINE|SHARED|typedef) / && line !~ /^[^(=]*\{$/) {
            gsub(/__attribute__\(\([a-z_]*\)\)|\(\*(const )?/, "", line)
            sub(/ *[][()=;].*/, "", line)
            sub(/.*[ *]/, "", line)
            claim(line)
        }
    }
    close(path)
}

function rename(directive,    count, i, names) {
    count = split(clashes[file], names, " ")
    for (i = 1; i <= count; i++)
        print directive, names[i], (directive == "#define" ? names[i] "_" number[file] : "")
}

function emit(path,    line, status, words) {
    # Of the public headers, the runtime's own holds all but the builder's.
    if (path in emitted || (mode == "source" && path ~ /^include\// && path !~ /builder/))
        return
    if (path !~ /\.(def|inc)$/)
        emitted[path] = 1
    while ((status = (getline line < path)) > 0) {
        if (included(line) != "") {
            if (!is_instruction_set(path) || !is_private(included(line)))
                emit(included(line))
            continue
        }
        if (path == file && !renamed[file] && line ~ /^[a-zA-Z]/ && ++renamed[file])
            rename("#define")
        if (is_private(path) && line ~ /^#define /) {
            split(line, words, /[ (]/)
            print "#undef " words[2]
            if (!is_instruction_set(path))
                undefs = undefs "#undef " words[2] "\n"
        }
        print line
    }
    if (status < 0) {
        print "amalgamate: cannot read " path > "/dev/stderr"
        exit 1
    }
    close(path)
}

BEGIN {
    count = split(files, list, /[ \n]+/)
    # Backward, so that the micro-kernels keep their names, many of which macros paste together.
    for (i = count; i >= 1; i--) {
        number[file = list[i]] = i
        scan(file)
    }
    for (i = 1; i <= count; i++) {
        file = list[i]
        if (file ~ /tile/ && !in_tile && ++in_tile)
            print "\n#ifdef HLO_WITH_TILE"
        print "\n/* ==== " file " ==== */"
        undefs = ""
        emit(file)
        rename("#undef")
        printf "%s", undefs
    }
    if (in_tile)
        print "#endif"
}
