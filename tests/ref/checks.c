/* The run options strict and check_nans. */
#include "support/evaluate.h"

#define SCATTER(indices)                                                                        \
    "f32[2] scatter(f32[2] {0, 0}, s32[2] " indices ", f32[2] {1, 2}), update_window_dims={}, " \
    "inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=second"

#define SCATTER_WINDOW(start)                                                                       \
    "f32[3] scatter(f32[3] {0, 0, 0}, s32[1] {" start "}, f32[2] {1, 2}), update_window_dims={0}, " \
    "inserted_window_dims={}, scatter_dims_to_operand_dims={0}, index_vector_dim=0, to_apply=second"

static const example strict[] = {
    {"s32[] divide(s32[] 7, s32[] 2)", "3"},
    {"s32[] divide(s32[] 7, s32[] 0)", "!not defined for an integer division by zero"},
    {"s8[] divide(s8[] -128, s8[] -1)", "!overflows"},
    {"s8[] shift-left(s8[] 1, s8[] 7)", "-128"},
    {"s8[] shift-left(s8[] 1, s8[] 8)", "!a shift by"},
    {"s8[2] convert(f32[2] {-128.9, 127.9})", "-128 127"},
    {"s8[] convert(f32[] 128)", "!outside the integer type's range"},
    {SCATTER("{1, 0}"), "2 1"},
    {SCATTER("{1, 1}"), "!different updates of one element"},
    {SCATTER_WINDOW("1"), "0 1 2"},
    {SCATTER_WINDOW("2"), "!a window that is partly out of bounds"},
    {SCATTER_WINDOW("3"), "0 0 0"},
    {"f32[2] sort(f32[2] {1, 0}), dimensions={0}, to_apply=less", "0 1"},
    {"f32[2] sort(f32[2] {0, -0}), dimensions={0}, to_apply=less", "!ties in a sort"},
    {"f32[1,1] cholesky(f32[1,1] {{-1}})", "!not positive definite"},
    {"f32[] rng(f32[] 0, f32[] 1), distribution=rng_uniform", "!random numbers"},
};
EXAMPLE_TESTS_WITH(strict, .strict = 1)

static const example nans[] = {
    {"f32[2] log(f32[2] {1, -1})", "!element 1 of result 0 is NaN"},
    {"f32[2] log(f32[2] {nan, 0})", "!element 1 of result 0 is infinite"},
    {"f32[2] add(f32[2] {nan, 1}, f32[2] {1, -inf})", "nan -inf"},
    {"x = f16[2] negate(f16[2] {inf, 300}); y = f16[2] multiply(x, x); f16[2] negate(y)", "!%y = multiply: element 1"},
    {"c64[2] divide(c64[2] {(0, nan), (1, 0)}, c64[2] {(1, 0), (0, 0)})", "!element 1"},
    {"f16[] dot(f16[1] {300}, f16[1] {300}), lhs_contracting_dims={0}, rhs_contracting_dims={0}", "!is infinite"},
    {"f32[] reduce(f32[2] {1, 2}, f32[] -inf), dimensions={0}, to_apply=max", "2"},
    {"f32[2] pad(f32[1] {1}, f32[] -inf), padding=1_0", "-inf 1"},
    {"f32[2] broadcast(f32[] nan), dimensions={}", "nan nan"},
    {"f32[] bitcast-convert(u32[] 2139095040)", "inf"},
};
EXAMPLE_TESTS_WITH(nans, .check_nans = 1)
