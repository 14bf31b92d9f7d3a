#!/bin/sh
# Builds the runtime from its one file, checks what it needs from the C library, and streams a model with it.
set -eu
here=$HLO_SOURCE/tests/pack
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

compile() {
    # shellcheck disable=SC2086 # CC may hold several words
    ${CC:-cc} -std=c11 -Wall -Wextra -Werror -fno-stack-protector -U_FORTIFY_SOURCE -I. "$@"
}

sh "$HLO_SOURCE/tools/amalgamate.sh" .
compile -DHLO_WITH_TILE -fsyntax-only -Wno-psabi hlo_runtime.c
compile -DHLO_MAX_RANK=2 -c hlo_runtime.c

# Only string.h, libm's exact functions and the compiler's own helpers: no heap, no stdio, no threads.
allowed='mem(cpy|move|set|cmp)|str(len|cmp|ncmp)|sqrtf?|fabs|floor|ceil|trunc|round|rint|nearbyint|fmod|remainder'
allowed="$allowed|fm(in|ax)|frexp|ldexp|scalbn|ilogb|copysign|nextafter|_GLOBAL_OFFSET_TABLE_|__[a-z]+[sdt][if][0-9]"
nm -u hlo_runtime.o | awk '{ print $NF }' >needed
grep -qx memcpy needed
if grep -Evx "$allowed" needed; then
    echo "The runtime must not need these." >&2
    exit 1
fi
if nm hlo_runtime.o | grep -E ' [bBC] |hlo_(module_read|prepare|infer_|apply_rule)'; then
    echo "The runtime must have no variables, no reader and no planner." >&2
    exit 1
fi

for flag in -Ofast -ffast-math -ffinite-math-only -fno-signed-zeros -freciprocal-math -funsafe-math-optimizations; do
    if compile -O2 "$flag" -I"$HLO_SOURCE/include" -I"$HLO_SOURCE/lib" -c "$HLO_SOURCE/lib/base/float_flags.c" 2>said ||
        ! grep -q 'needs IEEE 754 arithmetic' said; then
        echo "A build with $flag must be refused." >&2
        exit 1
    fi
done

"$HLO" pack "$here/stream.hlo" --bind "$here/weights.npz" --prefix speech --align 64 -o speech.c
"$HLO" pack "$here/other.mlir" --strip -o other.c
compile "$here/stream.c" speech.c other.c hlo_runtime.o -lm -o stream
./stream <"$here/scores.txt"
