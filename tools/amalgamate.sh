#!/bin/sh
# Writes the runtime as FOLDER/hlo_runtime.c and FOLDER/hlo_runtime.h: no parser, heap, stdio or threads.
#   tools/amalgamate.sh FOLDER
set -eu
export LC_ALL=C
mkdir -p "${1:?usage: amalgamate.sh FOLDER}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

join() {
    awk -v mode="$1" -v files="$2" -f tools/amalgamate.awk
}

public() {
    join header include/hlo/image.h | awk -v mode="$1" -f tools/amalgamate_header.awk
}

{
    echo "/* The libhlo runtime, for programs that hlo pack has written as C. Generated; licensed under Apache-2.0. */"
    printf '#ifndef HLO_RUNTIME_H\n#define HLO_RUNTIME_H\n'
    public header
    echo "#endif"
} >"$out/hlo_runtime.h"

{
    cat <<'END'
/* The libhlo runtime in one file. Generated; licensed under Apache-2.0.
 *
 * Compile it as C11 with -ffunction-sections -fdata-sections, and link with --gc-sections: then only the kernels that
 * a program names remain. It refuses -ffast-math, and takes these settings:
 *   HLO_MAX_RANK    the largest NAME_MAX_RANK of the programs; lower saves stack
 *   HLO_STRIP       how many elements are widened at a time; each takes 48 bytes of stack
 *   HLO_WITH_TILE   adds the kernels of programs packed with --kernels tile; needs GCC or Clang */
#define HLO_RUNTIME_ONLY
#define HLO_TERSE
#ifndef HLO_MAX_RANK
#define HLO_MAX_RANK 8
#endif
#ifndef HLO_STRIP
#define HLO_STRIP 8
#endif

/* The same bits on every target: no multiply-add is fused unless the code asks for that. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif

/* Vectors are passed between this file's own functions alone. */
#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

/* The headers have inline functions that only the rest of libhlo calls. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunused-function"
#endif

#include "hlo_runtime.h"
END
    public source
    join source "lib/base/diag.c $(echo lib/base/float_*.c lib/math/*.c lib/linalg/*.c lib/tensor/*.c)
        lib/op/frame.c $(echo lib/ref/*.c)
        lib/run/observer.c lib/run/program.c lib/run/run.c lib/run/trusted.c lib/run/walker.c
        lib/op/tile.c lib/op/product.c lib/op/matrices.c
        $(echo lib/tile/*.c lib/tile/matrices/*.c | sed -e 's|lib/tile/absent.c||' -e 's|lib/tile/isa.c||')
        lib/tile/isa/cortex_m4.c lib/tile/isa/plain.c lib/tile/micro/all.h"
} >"$out/hlo_runtime.c"
