/* The run options strict and check_nans. */
#include "support/evaluate.h"

#define SCATTER(indices)                                                                        \
    "f32[2] scatter(f32[2] {0, 0}, s32[2] " indices ", f32[2] {1, 2}), update_window_dims={}, " \
    "inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=second"

#define SCATTER_WINDOW(start)                                                                       \
    "f32[3] scatter(f32[3] {0, 0, 0}, s32[1] {" start "}, f32[2] {1, 2}), update_window_dims={0}, " \
    "inserted_window_dims={}, scatter_dims_to_operand_dims={0}, index_vector_dim=0, to_apply=second"

/* Both updates of each of two tensors go to its one element. */
#define SCATTER_PAIR(first, second)                                                                                 \
    "take { a = s8[] parameter(0) b = s8[] parameter(1) c = s8[] parameter(2) d = s8[] parameter(3) "               \
    "ROOT t = (s8[], s8[]) tuple(c, d) } ENTRY e { x = s8[1] constant({0}) i = s32[2] constant({0, 0}) "            \
    "u = s8[2] constant(" first ") v = s8[2] constant(" second ") ROOT r = (s8[1], s8[1]) scatter(x, x, i, u, v), " \
    "update_window_dims={}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, "       \
    "to_apply=take }"

/* Sorts by keys that are equal. */
#define SORT_PAIR(values)                                                                                           \
    "by_key { a = s8[] parameter(0) b = s8[] parameter(1) c = s8[] parameter(2) d = s8[] parameter(3) "             \
    "ROOT t = pred[] compare(a, b), direction=LT } ENTRY e { k = s8[2] constant({1, 1}) v = s8[2] constant(" values \
    ") "                                                                                                            \
    "ROOT r = (s8[2], s8[2]) sort(k, v), dimensions={0}, to_apply=by_key }"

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
    {"s8[2] divide(s8[2] {-128, -127}, s8[2] {1, -1})", "-128 127"},
    {"s8[3] power(s8[3] {0, 0, 2}, s8[3] {0, 1, -1})", "1 0 0"},
    {"s8[] power(s8[] 0, s8[] -1)", "!zero to a negative power"},
    {"s8[] shift-left(s8[] 1, s8[] 0)", "1"},
    {"f32[4] sort(f32[4] {2, 1, 2, 1}), dimensions={0}, to_apply=less", "1 1 2 2"},
    {"f32[3] sort(f32[3] {0, -0, -1}), dimensions={0}, to_apply=less", "!ties in a sort"},
    {"f32[3] sort(f32[3] {1, 0, -0}), dimensions={0}, to_apply=less", "!ties in a sort"},
    {"f32[2] sort(f32[2] {0, -0}), dimensions={0}, to_apply=less, is_stable=true", "0 -0"},
    {SCATTER_WINDOW("0"), "1 2 0"},
    {SCATTER_WINDOW("-1"), "!a window that is partly out of bounds"},
    {SCATTER_WINDOW("-2"), "0 0 0"},
    {SCATTER_PAIR("{5, 5}", "{7, 7}"), "5 | 7"},
    {SCATTER_PAIR("{5, 6}", "{7, 7}"), "!different updates of one element"},
    {SCATTER_PAIR("{5, 5}", "{7, 8}"), "!different updates of one element"},
    {SORT_PAIR("{3, 3}"), "1 1 | 3 3"},
    {SORT_PAIR("{3, 4}"), "!ties in a sort"},
    {"(u64[2], u8[0]) rng-bit-generator(u64[2] {1, 2}), algorithm=rng_philox", "1 2"},
    {"(u64[2], u8[1]) rng-bit-generator(u64[2] {1, 2}), algorithm=rng_default", "!the DEFAULT algorithm"},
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
    {"f32[1] log(f32[1] {-1})", "!element 0 of result 0 is NaN"},
    {"f32[2] log(f32[2] {-1, inf})", "!element 0 of result 0 is NaN"},
    {"f32[1] add(f32[1] {1}, f32[1] {inf})", "inf"},
    {"f32[1] add(f32[1] {inf}, f32[1] {1})", "inf"},
    {"i = f32[70] iota(), iota_dimension=0; k = f32[70] broadcast(f32[] 66), dimensions={}; "
     "d = f32[70] subtract(k, i); f32[70] sqrt(d)",
     "!element 67 of result 0 is NaN"},
};
EXAMPLE_TESTS_WITH(nans, .check_nans = 1)
