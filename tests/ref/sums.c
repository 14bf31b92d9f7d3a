/* What a wide sum promises beyond XLA's: expected values here come from exact arithmetic. */
#include "support/evaluate.h"

#define DOT(type, length, a, b)                                                      \
    "d = " type "[] dot(" type "[" #length "] " a ", " type "[" #length "] " b "), " \
    "lhs_contracting_dims={0}, rhs_contracting_dims={0}"

static const example wide_sums[] = {
    {DOT("f64", 4, "{1, 1e17, 3, -1e17}", "{1, 1, 1, 1}"), "4"},
    {DOT("c128", 4, "{(1, 2), (1e17, 1e17), (3, 4), (-1e17, -1e17)}", "{(1, 0), (1, 0), (1, 0), (1, 0)}"), "4 6"},
    /* The second term takes away the first as it is rounded, and leaves its rounding error. */
    {DOT("f64", 2, "{0.1, 0.03}", "{0.3, -1}") "; f64[] multiply(d, f64[] 1e17)", "~ 0.1665335"},
    {DOT("c128", 2, "{(0.1, 0.7), (-0.6, 0.3)}", "{(0.3, 0.9), (-1, 0)}") "; c128[] multiply(d, c128[] (1e17, 0))",
     "~ 0.2775558 -0.2775558"},
    {DOT("f64", 2, "{1e308, 1}", "{1.5, 1}"), "1.5e308"},
    {DOT("f64", 2, "{1e308, 1e308}", "{1.5, 1}"), "inf"},
    /* More terms than one strip holds: the squares of 0 to 129. */
    {"i = s32[130] iota(), iota_dimension=0; s32[] dot(i, i), lhs_contracting_dims={0}, rhs_contracting_dims={0}",
     "723905"},
    {"i = s32[130,2] iota(), iota_dimension=0; s32[2] reduce(i, s32[] 1), dimensions={0}, to_apply=add_s32",
     "8386 8386"},
};
EXAMPLE_TESTS(wide_sums)

/* A cumulative sum's window, but with an init value that counts once more for each place of padding. */
#define CUMULATIVE(type, x, init)                                                                            \
    "f { a = " type "[] parameter(0) b = " type "[] parameter(1) ROOT c = " type "[] add(a, b) } ENTRY e { " \
    "x = " type "[2] constant(" x ") i = " type "[] constant(" init ") "                                     \
    "ROOT r = " type "[2] reduce-window(x, i), window={size=2 pad=1_0}, to_apply=f }"

static const example running_sums[] = {
    {CUMULATIVE("s32", "{1, 2}", "10"), "21 13"},
    {CUMULATIVE("s64", "{1, 2}", "-9223372036854775808"), "1 -9223372036854775805"},
    {CUMULATIVE("f32", "{1, 2}", "10"), "21 13"},
    {CUMULATIVE("c64", "{(1, 0), (2, 0)}", "(0, 10)"), "1 20 3 10"},
    {"f { a = s8[] parameter(0) b = s8[] parameter(1) c = s8[] parameter(2) d = s8[] parameter(3) "
     "x = s8[] maximum(a, c) y = s8[] add(b, d) ROOT t = (s8[], s8[]) tuple(x, y) } ENTRY e { "
     "x = s8[2] constant({1, 2}) zero = s8[] constant(0) ten = s8[] constant(10) "
     "ROOT r = (s8[2], s8[2]) reduce-window(x, x, zero, ten), window={size=2 pad=1_0}, to_apply=f }",
     "1 2 | 21 13"},
    {"f { a = s8[] parameter(0) b = s8[] parameter(1) ROOT c = s8[] multiply(a, b) } ENTRY e { "
     "x = s8[2] constant({3, 5}) two = s8[] constant(2) "
     "ROOT r = s8[2] reduce-window(x, two), window={size=2 pad=1_0}, to_apply=f }",
     "12 30"},
};
EXAMPLE_TESTS(running_sums)

/* Padding is zeros, and zero times an infinite weight is NaN. Only some windows have that weight on padding. */
#define PADDED(kernel, window)                                                                                  \
    "f32[1,3,1] convolution(f32[1,3,1] {{{1}, {2}, {3}}}, f32[2,1,1] " kernel "), window={size=2 " window "}, " \
    "dim_labels=b0f_0io->b0f"

static const example infinite_weights[] = {
    {PADDED("{{{inf}}, {{1}}}", "pad=1_0"), "nan inf inf"},
    {PADDED("{{{1}}, {{inf}}}", "pad=1_0"), "inf inf inf"},
    {PADDED("{{{1}}, {{inf}}}", "pad=0_1"), "inf inf nan"},
    {PADDED("{{{1}}, {{inf}}}", "pad=1_0 rhs_reversal=1"), "nan inf inf"},
};
EXAMPLE_TESTS(infinite_weights)
