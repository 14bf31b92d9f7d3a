/* Contractions, reductions, sorting, scan and batch normalization. */
#include "support/evaluate.h"

#define MATRIX "f32[2,3] {{1, 2, 3}, {4, 5, 6}}"
#define VECTOR "f32[4] {3, 1, 4, 2}"
#define INNER "), lhs_contracting_dims={0}, rhs_contracting_dims={0}"
#define SIGNAL "f32[1,1,4] {{{1, 2, 3, 4}}}, f32[1,1,2] {{{1, 10}}}"
#define LABELS ", dim_labels=bf0_oi0->bf0"

static const example contractions[] = {
    {"f32[2,2] dot(" MATRIX ", " MATRIX "), lhs_contracting_dims={1}, rhs_contracting_dims={1}", "14 32 32 77"},
    {"f32[3] dot(" MATRIX ", " MATRIX INNER ", lhs_batch_dims={1}, rhs_batch_dims={1}", "17 29 45"},
    {"f32[] dot(f32[0] {}, f32[0] {}" INNER, "0"},
    {"s32[] dot(s8[2] {100, 100}, s8[2] {100, -1}" INNER, "9900"},
    {"f32[] dot(s8[1] {3}, s8[1] {-2}" INNER, "-6"},
    {"f32[] dot(f32[3] {16777216, 1, -16777216}, f32[3] {1, 1, 1}" INNER, "1"},
    {"f64[] dot(f64[3] {1e20, 1, -1e20}, f64[3] {1, 1, 1}" INNER, "1"},
    /* (2^27 + 1)^2 - (2^27 + 2) 2^27, whose first product needs 55 bits */
    {"f64[] dot(f64[2] {134217729, 134217730}, f64[2] {134217729, -134217728}" INNER, "1"},
    {"c128[] dot(c128[2] {(0, 134217729), (134217730, 0)}, c128[2] {(0, 134217729), (134217728, 0)}" INNER, "-1 0"},
    {"f64[] dot(f64[1] {1e308}, f64[1] {1}" INNER, "1e308"},
    {"c64[] dot(c64[2] {(1, 2), (0, 1)}, c64[2] {(3, 4), (0, 1)}" INNER, "-6 10"},
    {"c128[] dot(c128[3] {(0, 1e20), (0, 1), (0, -1e20)}, c128[3] {(1, 0), (1, 0), (1, 0)}" INNER, "0 1"},
    {"f32[] scaled-dot(f32[4] {1, 2, 3, 4}, f32[4] {1, 1, 1, 1}, f32[2] {1, 10}, f32[] 1" INNER, "73"},
    {"f32[1,1,3] convolution(" SIGNAL "), window={size=2}" LABELS, "21 32 43"},
    {"f32[1,1,3] convolution(" SIGNAL "), window={size=2 stride=2 pad=1_1}" LABELS, "10 32 4"},
    {"f32[1,1,2] convolution(" SIGNAL "), window={size=2 rhs_dilate=2 rhs_reversal=1}" LABELS, "13 24"},
    {"f32[1,1,6] convolution(" SIGNAL "), window={size=2 lhs_dilate=2}" LABELS, "1 20 2 30 3 40"},
    {"f32[1,1,7] convolution(" SIGNAL "), window={size=2 lhs_dilate=3 rhs_dilate=2 pad=1_-2}" LABELS,
     "0 1 20 0 2 30 0"},
    {"f32[1,1,5] convolution(" SIGNAL "), window={size=2 lhs_dilate=2 rhs_dilate=2 rhs_reversal=1}" LABELS,
     "12 0 23 0 34"},
    /* A hole is a zero, and zero times infinity is NaN. */
    {"f32[1,1,2] convolution(f32[1,1,2] {{{1, 2}}}, f32[1,1,2] {{{inf, 1}}}), window={size=2 lhs_dilate=2}" LABELS,
     "inf nan"},
    /* Each window holds one element and 99,999 holes, too many to visit. */
    {"k = f32[1,1,100000] iota(), iota_dimension=2; y = f32[1,1,200002] convolution(f32[1,1,4] {{{1, 2, 3, 4}}}, k), "
     "window={size=100000 lhs_dilate=100000}" LABELS "; f32[1,1,2] slice(y), slice={[0:1], [0:1], [1:3]}",
     "199998 199996"},
    {"s32[1,2] convolution(s32[1,2] {{1, 2}}, s32[2,1] {{3}, {4}}), dim_labels=bf_oi->bf, feature_group_count=2",
     "3 8"},
    {"s32[1,2] convolution(s32[2,1] {{1}, {2}}, s32[2,1] {{3}, {4}}), dim_labels=bf_oi->bf, batch_group_count=2",
     "3 8"},
    {"c64[1,1] convolution(c64[1,1] {{(1, 2)}}, c64[1,1] {{(3, 4)}}), dim_labels=bf_oi->bf", "-5 10"},
};
EXAMPLE_TESTS(contractions)

#define RAGGED_ROWS(sizes)                                                                             \
    "f32[4,1] ragged-dot(f32[4,1] {{1}, {2}, {3}, {4}}, f32[3,1,1] {{{10}}, {{inf}}, {{100}}}, " sizes \
    "), lhs_contracting_dims={1}, rhs_contracting_dims={1}, lhs_ragged_dims={0}, rhs_group_dims={0}"
#define BATCHED "lhs_batch_dims={0}, rhs_batch_dims={0}, lhs_contracting_dims={1}, rhs_contracting_dims={1}"

static const example ragged_dots[] = {
    {RAGGED_ROWS("s32[3] {1, 0, 2}"), "10 200 300 0"},
    {RAGGED_ROWS("s32[3] {-1, 0, 99}"), "100 200 300 400"},
    {"f32[2,3] ragged-dot(" MATRIX ", f32[2,2] {{1, 10}, {100, 1000}}, s32[2,2] {{1, 2}, {2, 1}}), lhs_batch_dims={0}, "
     "rhs_batch_dims={0}, lhs_contracting_dims={}, rhs_contracting_dims={}, lhs_ragged_dims={1}, rhs_group_dims={1}",
     "1 20 30 400 500 6000"},
    {"f32[2,2] ragged-dot(" MATRIX ", " MATRIX ", s32[2,2] {{1, 2}, {2, 0}}), " BATCHED ", lhs_ragged_dims={1}",
     "1 41 13 0"},
    /* The groups of the first batch go past the end, and are cut there. */
    {"f32[3,2] ragged-dot(" MATRIX ", " MATRIX ", s32[2,3] {{2, 2, 1}, {0, 0, 3}}), " BATCHED ", lhs_ragged_dims={1}",
     "5 0 9 0 0 77"},
    {"f32[2] ragged-dot(" MATRIX ", " MATRIX ", s32[2] {1, 1}), " BATCHED ", lhs_ragged_dims={0}", "14 77"},
    {RAGGED_ROWS("s32[2] {1, 1}"), "!the group sizes are s32[2], but must be s32[3]"},
    {RAGGED_ROWS("s32[] 1"), "!cannot be a scalar"},
};
EXAMPLE_TESTS(ragged_dots)

static const example reductions[] = {
    {"f32[2] reduce(" MATRIX ", f32[] 10), dimensions={1}, to_apply=add", "16 25"},
    {"f32[3] reduce(" MATRIX ", f32[] 4.5), dimensions={0}, to_apply=max", "4.5 5 6"},
    {"f32[] reduce(" MATRIX ", f32[] 0), dimensions={0,1}, to_apply=second", "6"},
    {"f32[] reduce(f32[0] {}, f32[] -inf), dimensions={0}, to_apply=max", "-inf"},
    {"f32[] reduce(f32[1] {-0}, f32[] -0), dimensions={0}, to_apply=add", "-0"},
    {"s32[] reduce(s32[2] {2147483647, 1}, s32[] 0), dimensions={0}, to_apply=add_s32", "-2147483648"},
    {"f32[4] reduce-window(" VECTOR ", f32[] 0), window={size=4 pad=3_0}, to_apply=add", "3 4 8 10"},
    {"f32[4] reduce-window(" VECTOR ", f32[] 0), window={size=4 pad=0_3}, to_apply=add", "10 7 6 2"},
    {"f32[4] reduce-window(" VECTOR ", f32[] -inf), window={size=6 pad=5_0}, to_apply=max", "3 3 4 4"},
    {"f32[4] reduce-window(" VECTOR ", f32[] -inf), window={size=4 pad=0_3}, to_apply=max", "4 4 4 2"},
    {"f32[2,2] reduce-window(f32[2,2] {{1, 2}, {4, 8}}, f32[] 0), window={size=2x1 pad=1_0x0_0}, to_apply=add",
     "1 2 5 10"},
    /* These are no running folds: the padding counts, or the windows do not reach the end. */
    {"f32[4] reduce-window(" VECTOR ", f32[] 1), window={size=4 pad=3_0}, to_apply=add", "7 7 10 11"},
    {"f32[4] reduce-window(" VECTOR ", f32[] 0), window={size=3 pad=2_0}, to_apply=add", "3 4 8 7"},
    /* A quadratic fold would not end within the test's time. */
    {"x = s32[400000] iota(), iota_dimension=0; s = s32[400000] reduce-window(x, s32[] 0), "
     "window={size=400000 pad=399999_0}, to_apply=add_s32; s32[2] slice(s), slice={[65534:65536]}",
     "2147385345 2147450880"},
    {"x = f32[200000] iota(), iota_dimension=0; s = f32[200000] reduce-window(x, f32[] -inf), "
     "window={size=200000 pad=0_199999}, to_apply=max; f32[1] slice(s), slice={[0:1]}",
     "199999"},
    {"f32[2] reduce-window(" VECTOR ", f32[] 0), window={size=2 rhs_dilate=2}, to_apply=max", "4 2"},
    {"f32[3] reduce-window(" VECTOR ", f32[] 2), window={size=2 stride=2 lhs_dilate=2}, to_apply=max", "3 2 4"},
    {"f32[4] select-and-scatter(" VECTOR ", f32[3] {10, 20, 40}, f32[] 1), window={size=2}, select=less, scatter=add",
     "1 31 1 41"},
    {"f32[2] map(f32[2] {1, 5}, f32[2] {3, 4}), dimensions={0}, to_apply=max", "3 5"},
    {"f32[5] sort(f32[5] {3, 1, 4, 1, 2}), dimensions={0}, to_apply=less", "1 1 2 3 4"},
    {"f32[2,2] sort(f32[2,2] {{3, 1}, {2, 4}}), dimensions={0}, to_apply=less", "2 1 3 4"},
    {"f32[3] sort(f32[3] {0, 1, -0}), dimensions={0}, is_stable=true, to_apply=less", "0 -0 1"},
    {"(f32[2], s32[2]) topk(f32[4] {1, 5, nan, 5}), k=2, largest=true", "nan 5 | 2 1"},
    {"(f32[1], s32[1]) topk(" VECTOR "), k=1, largest=false", "1 | 1"},
    {"both { a = s32[] parameter(0) b = s32[] parameter(1) c = s32[] parameter(2) d = s32[] parameter(3) "
     "least = s32[] minimum(a, c) most = s32[] maximum(b, d) ROOT t = (s32[], s32[]) tuple(least, most) } "
     "ENTRY e { x = s32[100000] iota(), iota_dimension=0 high = s32[] constant(100000) low = s32[] constant(-1) "
     "r = (s32[100000], s32[100000]) reduce-window(x, x, high, low), window={size=100000 pad=99999_0}, to_apply=both "
     "y = s32[100000] get-tuple-element(r), index=1 ROOT s = s32[1] slice(y), slice={[99998:99999]} }",
     "99998"},
    {"(f32[5], s32[5]) topk(f32[7] {0, -0, 2, -inf, 2, 7, 0}), k=5, largest=true", "7 2 2 0 0 | 5 2 4 0 6"},
    {"(u64[2,2], s32[2,2]) topk(u64[2,3] {{1, 9223372036854775808, 3}, {6, 5, 4}}), k=2, largest=false",
     "1 3 4 5 | 0 2 2 1"},
    {"(s8[3], s32[3]) topk(s8[3] {-1, 1, -128}), k=3, largest=true", "1 -1 -128 | 1 0 2"},
};
EXAMPLE_TESTS(reductions)

#define SCAN(n, input, init, rest)                                                                                   \
    "HloModule m step { x = f32[] parameter(0) c = f32[] parameter(1) s = f32[] add(x, c) "                          \
    "ROOT t = (f32[], f32[]) tuple(c, s) } ENTRY e { x = f32[" #n "] constant(" input ") i = " init " constant(10) " \
    "ROOT r = (f32[" #n "], f32[]) scan(x, i), to_apply=step, " rest " }"

static const example scans[] = {
    {SCAN(3, "{1, 2, 3}", "f32[]", "dimensions={0}, num_carries=1"), "10 11 13 | 16"},
    {SCAN(3, "{1, 2, 3}", "f32[]", "dimensions={0}, num_carries=1, is_reverse=true"), "15 13 10 | 16"},
    {SCAN(0, "{}", "f32[]", "dimensions={0}, num_carries=1"), "10"},
    {SCAN(1, "{1}", "f32[]", "dimensions={1}, num_carries=1"), "!dimension 1 is out of range"},
    {SCAN(1, "{1}", "f32[]", "dimensions={0}, num_carries=3"), "!give 3 carries"},
    {SCAN(1, "{1}", "s32[]", "dimensions={0}, num_carries=1"),
     "!parameter 1 of the region is f32[], but must be s32[]"},
};
EXAMPLE_TESTS(scans)

#define BATCH "f32[2,1] {{1}, {5}}, f32[1] {3}"

static const example batch_norms[] = {
    {"f32[2,1] batch-norm-inference(" BATCH ", f32[1] {10}, f32[1] {1}, f32[1] {3}), epsilon=1, feature_index=1",
     "10 16"},
    {"(f32[2,1], f32[1], f32[1]) batch-norm-training(" BATCH ", f32[1] {10}), epsilon=12, feature_index=1",
     "8.5 11.5 | 3 | 4"},
    {"(f32[2,1], f32[1], f32[1]) batch-norm-grad(" BATCH ", f32[1] {3}, f32[1] {4}, f32[2,1] {{8}, {0}}), epsilon=12, "
     "feature_index=1",
     "2.25 -2.25 | -4 | 8"},
    {"(f32[2,1], f32[1], f32[1]) batch-norm-training(" BATCH ", f32[1] {0}), epsilon=1, feature_index=2",
     "!out of range"},
    {"(f32[2,1], f32[1], f32[1]) batch-norm-training(" BATCH ", f32[1] {0}), epsilon=1, feature_index=0",
     "!for each feature"},
};
EXAMPLE_TESTS(batch_norms)
