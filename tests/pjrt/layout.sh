#!/bin/sh
# Checks include/pjrt/abi.h against XLA's headers: layout.c must print the same with either.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/theirs/pjrt"
for extension in '' _ffi_extension _layouts_extension _profiler_extension _shardings_extension; do
    echo "#include \"xla/pjrt/c/pjrt_c_api$extension.h\""
done >"$scratch/theirs/pjrt/abi.h"

# compile OUTPUT SOURCE [OPTION...]
compile() {
    output=$1 source=$2
    shift 2
    # shellcheck disable=SC2086 # CC may be several words
    $CC -std=c11 "$@" -I"$HLO_SOURCE/include" -c -o "$scratch/$output.o" "$HLO_SOURCE/$source"
    # shellcheck disable=SC2086
    $CC -o "$scratch/$output" "$scratch/$output.o" -ldl
}

compile ours tests/pjrt/layout.c
compile xlas tests/pjrt/layout.c -I"$scratch/theirs" -I"$XLA_SOURCE"
compile client examples/pjrt_client.c -I"$scratch/theirs" -I"$XLA_SOURCE"
"$scratch/ours" >"$scratch/ours.txt"
"$scratch/xlas" | diff "$scratch/ours.txt" -
echo "100%: Checks: $(wc -l <"$scratch/ours.txt") sizes, offsets and numbers are XLA's"
