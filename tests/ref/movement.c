/* Ops that move elements, and gather and scatter. */
#include "support/evaluate.h"

#define MATRIX "f32[2,3] {{1, 2, 3}, {4, 5, 6}}"
#define VECTOR "f32[4] {1, 2, 3, 4}"

static const example movement[] = {
    {"f32[2,2] iota(), iota_dimension=0", "0 0 1 1"},
    {"c64[2] iota(), iota_dimension=0", "0 0 1 0"},
    {"u2[5] iota(), iota_dimension=0", "0 1 2 3 0"},
    {"s8[2,3] broadcast(s8[2] {1, 2}), dimensions={0}", "1 1 1 2 2 2"},
    {"f64[2] broadcast(f64[] 7), dimensions={}", "7 7"},
    {"f32[3,2] reshape(" MATRIX ")", "1 2 3 4 5 6"},
    {"f32[3,2] transpose(" MATRIX "), dimensions={1,0}", "1 4 2 5 3 6"},
    {"f32[2,3] reverse(" MATRIX "), dimensions={1}", "3 2 1 6 5 4"},
    {"f32[2,3] copy(" MATRIX ")", "1 2 3 4 5 6"},
    {"f32[3,2]{0,1} bitcast(" MATRIX ")", "1 4 2 5 3 6"},
    {"u8[4] bitcast(u16[2] {258, 772})", "2 1 4 3"},
    {"f32[1,2] slice(" MATRIX "), slice={[1:2], [0:3:2]}", "4 6"},
    {"f32[0] slice(" VECTOR "), slice={[4:4]}", ""},
    {"f32[1,2] dynamic-slice(" MATRIX ", s32[] -5, s32[] 9), dynamic_slice_sizes={1,2}", "2 3"},
    {"f32[1] dynamic-slice(" VECTOR ", u64[] 18446744073709551615), dynamic_slice_sizes={1}", "4"},
    {"f32[4] dynamic-update-slice(" VECTOR ", f32[2] {8, 9}, s32[] 3)", "1 2 8 9"},
    {"f32[7] pad(" VECTOR ", f32[] 0), padding=-1_1_1", "0 2 0 3 0 4 0"},
    {"f32[2] pad(" VECTOR ", f32[] 9), padding=-5_3", "9 9"},
    {"f32[2] pad(f32[0] {}, f32[] 9), padding=1_1_5", "9 9"},
    {"f32[2,4] concatenate(" MATRIX ", f32[2,0] {{}, {}}, f32[2,1] {{7}, {8}}), dimensions={1}", "1 2 3 7 4 5 6 8"},
    {"s32[] get-dimension-size(" MATRIX "), dimensions={1}", "3"},
    {"t = (f32[], s32[]) tuple(f32[] 1, s32[] 2); s32[] get-tuple-element(t), index=1", "2"},
};
EXAMPLE_TESTS(movement)

#define SCATTER(indices, updates, window, inserted, region)                             \
    "f32[4] scatter(" VECTOR ", " indices ", " updates "), update_window_dims={" window \
    "}, inserted_window_dims={" inserted "}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=" region

static const example indexing[] = {
    {"f32[3,2] gather(" VECTOR ", s32[3] {1, -4, 9}), offset_dims={1}, collapsed_slice_dims={}, start_index_map={0}, "
     "index_vector_dim=1, slice_sizes={2}",
     "2 3 1 2 3 4"},
    {"f32[2] gather(" MATRIX ", s32[2,2] {{2, 0}, {0, 1}}), offset_dims={}, collapsed_slice_dims={0,1}, "
     "start_index_map={1,0}, index_vector_dim=1, slice_sizes={1,1}",
     "3 4"},
    {"f32[2] gather(" MATRIX ", s32[2,1] {{2}, {0}}), offset_dims={}, collapsed_slice_dims={1}, start_index_map={1}, "
     "operand_batching_dims={0}, start_indices_batching_dims={0}, index_vector_dim=1, slice_sizes={1,1}",
     "3 4"},
    {SCATTER("s32[4] {1, 1, -1, 4}", "f32[4] {10, 20, 30, 40}", "", "0", "add"), "1 32 3 4"},
    {SCATTER("s32[2] {1, 1}", "f32[2] {10, 20}", "", "0", "second"), "1 20 3 4"},
    /* A window that is partly out of bounds is dropped whole, as XLA does and JAX documents. */
    {SCATTER("s32[3] {3, -1, 2}", "f32[3,2] {{10, 20}, {30, 40}, {50, 60}}", "1", "", "add"), "1 2 53 64"},
};
EXAMPLE_TESTS(indexing)

/* What XLA accepts beyond StableHLO. */
static const example xla_forms[] = {
    {"f32[1,2] dynamic-slice(f32[2,3] {{1, 2, 3}, {4, 5, 6}}, s32[2] {1, 9}), dynamic_slice_sizes={1,2}", "5 6"},
    {"f32[3] dynamic-update-slice(f32[3] {1, 2, 3}, f32[1] {9}, u8[1] {1})", "1 9 3"},
    {"f32[1,1] dynamic-slice(f32[1,2] {{1, 2}}, s32[1] {0}), dynamic_slice_sizes={1,1}", "!needs 2 start indices"},
    {"x = f32[] constant(2); t = token[] after-all(x); f32[] add-dependency(x, t)", "2"},
    {"bf16[] reduce(f32[3] {256, 1, 1}, f32[] 0), dimensions={0}, to_apply=add", "258"},
};
EXAMPLE_TESTS(xla_forms)
