#!/bin/sh
# Builds the runtime from its one file, checks what it needs from the C library, and runs models with it.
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
compile -DHLO_WITH_TILE -DHLO_MAX_RANK=2 -Wshadow -Wdouble-promotion -Wmissing-prototypes -c hlo_runtime.c

# The header declares nothing that the runtime lacks.
sed -n 's/^HLO_API[^(]*[ *]\(hlo_[a-z_]*\)(.*/\1/p' hlo_runtime.h >declared
grep -qx hlo_resume declared
nm hlo_runtime.o | awk '$2 == "T" { print $3 }' >defined
if grep -Fvxf defined declared; then
    echo "The runtime must define these." >&2
    exit 1
fi

# Only string.h, libm's exact functions and the compiler's own helpers: no heap, no stdio, no threads.
allowed='mem(cpy|move|set|cmp)|str(len|cmp|ncmp)|sqrtf?|fabsf?|floor|ceil|trunc|round|rint|nearbyint|fmodf?|remainder'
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

# A source does not compile with another model's header.
"$HLO" pack "$here/sample.hlo" -o mixed.c
cp mixed.c sample.c
"$HLO" pack "$here/other.mlir" -o mixed.c
if compile -c sample.c 2>said || ! grep -q 'different models' said; then
    echo "A header of another model must be refused." >&2
    exit 1
fi

# scale_and_shift FIRST SECOND SIZE prints a module that applies two ops, with 10 and then with 3.
scale_and_shift() {
    echo "ENTRY e { x = s32[$3] parameter(0) ten = s32[] constant(10) three = s32[] constant(3)
        a = s32[$3] broadcast(ten), dimensions={} b = s32[$3] broadcast(three), dimensions={}
        y = s32[$3] $1(x, a) ROOT z = s32[$3] $2(y, b) }"
}

# update_gives OUTPUT FIRST SECOND SIZE
update_gives() {
    scale_and_shift "$2" "$3" "$4" | "$HLO" pack - --kernels "$kernels" --target microcontroller -o update.hlopack
    test "$(./update <update.hlopack)" = "$1"
}

all_kernels=reference
if "$HLO" pack "$here/other.mlir" --kernels tile -o tile.hlopack 2>/dev/null; then
    all_kernels="reference tile"
fi
for kernels in $all_kernels; do
    scale_and_shift multiply subtract 2 | "$HLO" pack - --kernels "$kernels" --arena 4K -o model.c
    compile "$here/update.c" model.c hlo_runtime.o -lm -o update
    update_gives '-27 -24' subtract multiply 2
    test "$(head -c 300 update.hlopack | ./update)" = 'status 1'
    update_gives 'status 2' add multiply 2
    update_gives 'status 1' subtract multiply 3
    test "$(./update <"$here/version1.hlopack")" = 'status 2'

    # A folder's test vector passes, and fails once a result in it is changed.
    "$HLO" pack "$here/stream.hlo" --bind "$here/weights.npz" --kernels "$kernels" -o folder/
    grep -v 'Written by hlo, checksum' folder/hlo_runtime.c | cmp - hlo_runtime.c
    compile folder/model*.c hlo_runtime.o -lm -o check
    ./check
    sed '/ port4\[\] = /{n;s/0x[0-9a-f]*/0x42000000/;}' folder/model_test.c >folder/wrong.c
    compile folder/model.c folder/model_check.c folder/wrong.c hlo_runtime.o -lm -o check
    ./check | grep -q 'hlo_status 5'
done
