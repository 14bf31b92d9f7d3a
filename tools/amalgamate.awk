# Joins `files` into one, with the project's headers in place of their #include lines. A private name that an earlier
# file has taken gets a number, and a file's macros end with it. `mode` is "header" or "source".

function is_private(path) {
    return path ~ /\.c$/ || path ~ /\/micro\//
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
        if (name in owner && !(file ~ /\/isa\// && owner[name] ~ /\/isa\//))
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
function scan(path,    line, in_enum) {
    scanned[file, path] = 1
    while ((getline line < path) > 0) {
        if (is_private(included(line)) && !((file, included(line)) in scanned))
            scan(included(line))
        in_enum = in_enum || line ~ /^(typedef )?enum.*\{/
        if (in_enum)
            claim_constants(line)
        if (line ~ /^(\}|typedef enum.*\}) [a-z]/)
            sub(/.*\} /, "static ", line)
        in_enum = in_enum && line !~ /\}|^static/
        if (line ~ /^(static|INLINE|typedef) / && line !~ /^[^(=]*\{$/) {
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
    # Tables are included again and again, and the micro-kernels once for each instruction set. Of the public
    # headers, the runtime's own holds all but the builder's.
    if ((path, is_private(path) ? file : "") in emitted || (mode == "source" && path ~ /^include\// && path !~ /builder/))
        return
    if (path !~ /\.def$/)
        emitted[path, is_private(path) ? file : ""] = 1
    while ((status = (getline line < path)) > 0) {
        if (included(line) != "") {
            emit(included(line))
            continue
        }
        if (path == file && !renamed[file] && line ~ /^[a-zA-Z]/ && ++renamed[file])
            rename("#define")
        if (is_private(path) && line ~ /^#define /) {
            split(line, words, /[ (]/)
            print "#undef " words[2]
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
    # Backward, so that the micro-kernels keep their names, which are also those of their table's members.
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
