/* Refuses compiler flags that let arithmetic differ from what the source says. Under -ffast-math, for one, the rounding
 * errors that lib/math carries along are simplified to zero, and exp(3) comes out as 16. The whole library is built
 * with one set of flags, so it is enough that this file fails. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/float_mode.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "libhlo needs IEEE 754 arithmetic: add -fno-fast-math after the other flags"
#endif

/* 16 and 32 concern only types that are narrower than float. */
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16 && FLT_EVAL_METHOD != 32
#error "libhlo needs each operation rounded to its type: on 32-bit x86, add -msse2 -mfpmath=sse"
#endif

_Static_assert(sizeof(0.1) == 8 && DBL_MANT_DIG == 53,
               "libhlo needs 64-bit doubles and constants: add -fno-single-precision-constant after the other flags");

#if defined(__clang__) && __clang_major__ >= 14 && defined(__OPTIMIZE__)
void hlo_refuse_build(void)
    __attribute__((error("libhlo needs IEEE 754 arithmetic: add -fno-fast-math after the other flags")));

static inline __attribute__((always_inline)) bool have_same_bits(float a, float b)
{
    uint32_t first, second;

    memcpy(&first, &a, sizeof first);
    memcpy(&second, &b, sizeof second);
    return first == second;
}

/* Clang has no macro for the single parts of -ffast-math. But each of them lets it answer one of these questions
 * without knowing x and y, and then the call remains, which is an error. */
static void refuse_shortcuts(float x, float y)
{
    bool is_nan = x != x; /* NOLINT(misc-redundant-expression) */
    bool infinity_is_larger = x + INFINITY > y;
    bool keeps_zeros_sign = have_same_bits(x + 0.0F, x);
    bool sum_is_exact = have_same_bits(x + y - y, x);
    bool reciprocal_is_exact = have_same_bits(x / 3, x * (1.0F / 3));

    if (__builtin_constant_p(is_nan) || __builtin_constant_p(infinity_is_larger) ||
        __builtin_constant_p(keeps_zeros_sign) || __builtin_constant_p(sum_is_exact) ||
        __builtin_constant_p(reciprocal_is_exact))
        hlo_refuse_build();
}
#else
static void refuse_shortcuts(float x, float y)
{
    (void)x;
    (void)y;
}
#endif

/* Nothing tells a program that multiply-adds are being fused, so it has to try one. */
hlo_status hlo_check_arithmetic(hlo_diag *diag)
{
    volatile float factor = 1 + 0x1p-20F, rounded_square = 1 + 0x1p-19F, difference;

    refuse_shortcuts(factor, rounded_square);
    HLO_IN_IEEE_MODE(difference = factor * factor - rounded_square);
    if (difference != 0)
        return hlo_fail(diag, HLO_UNSUPPORTED,
                        "libhlo was built to fuse multiply-adds: rebuild with -ffp-contract=off");
    return HLO_OK;
}
