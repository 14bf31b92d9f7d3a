# Divides the joined public headers. With `mode` "header" it prints what firmware can use. With "source" it prints the
# rest, which the runtime's private headers mention. A comment goes with the declaration after it.

BEGIN {
    functions = "^hlo_(dtype_.*|tensor_.*|is_image|run|run_trusted|resume|step_.*|program_(free|parameter.*|result.*|" \
        "arena_size|arena_bound|state|open_trusted|open_update|check_fit))$"
    library_types = "^hlo_(config|write_fn|module|placement|kernels|target|prepare_options|arena_part|c_options)$"
}

function is_for_firmware(text) {
    gsub(/\/\*([^*]|\*[^\/])*\*\//, "", text)
    if (match(text, /HLO_API[^(#]*\(/) && text !~ /#define/) {
        text = substr(text, RSTART, RLENGTH - 1)
        sub(/.*[ *]/, "", text)
        return text ~ functions
    }
    if (text !~ /typedef/)
        return 1
    if (!sub(/.*\} /, "", text) && !sub(/^[^(]*\(\*?/, "", text))
        sub(/.* /, "", text)
    sub(/[^a-z_].*/, "", text)
    return text !~ library_types
}

{
    declaration = declaration $0 "\n"
    depth += /^typedef.*\{$/ - /^\}/
}

depth == 0 && (/;$/ || /^(#.*)?$/) {
    if (is_for_firmware(declaration) == (mode == "header") && (declaration != "\n" || !follows_gap)) {
        printf "%s", declaration
        follows_gap = $0 == ""
    }
    declaration = ""
}
