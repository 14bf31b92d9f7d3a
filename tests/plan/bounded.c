/* Bounded dynamic dimensions. Padding holds 9s or NaNs, so that it shows wherever it leaks. */
#include "support/evaluate.h"

/* v = {3, 1, 2} and m = {{1, 2}, {3, 4}} */
#define V "v = f32[<=5] set-dimension-size(f32[5] {3, 1, 2, nan, 9}, s32[] 3), dimensions={0};"
#define M "m = f32[2,<=3] set-dimension-size(f32[2,3] {{1, 2, 9}, {3, 4, nan}}, s32[] 2), dimensions={1};"
#define I "i = s32[<=3] set-dimension-size(s32[3] {4, 0, 1}, s32[] 2), dimensions={0};"
#define LOOP                                                                                                    \
    "more { s = f32[<=4] parameter(0) n = s32[] get-dimension-size(s), dimensions={0} k = s32[] constant(3)\n"  \
    "ROOT c = pred[] compare(n, k), direction=LT }\n"                                                           \
    "grow { s = f32[<=4] parameter(0) n = s32[] get-dimension-size(s), dimensions={0} k = s32[] constant(1)\n"  \
    "m = s32[] add(n, k) t = f32[<=4] add(s, s) ROOT g = f32[<=4] set-dimension-size(t, m), dimensions={0} }\n" \
    "keep { ROOT s = f32[<=4] parameter(0) }\n"                                                                 \
    "ENTRY e { x = f32[4] constant({1, 2, 3, 4}) k = s32[] constant(1) yes = pred[] constant(true)\n"           \
    "v = f32[<=4] set-dimension-size(x, k), dimensions={0}\n"

static const example bounded[] = {
    {V "s32[] get-dimension-size(v), dimensions={0}", "3"},
    {"f32[<=2] set-dimension-size(f32[2] {1, 2}, s32[] 7), dimensions={0}", "1 2"},
    {"f32[<=2] set-dimension-size(f32[2] {1, 2}, s32[] -1), dimensions={0}", ""},
    {M "f32[2,<=3] negate(m)", "-1 -2 -3 -4"},
    {V "f32[<=5] add(f32[5] {10, 20, 30, 40, 50}, v)", "13 21 32"},
    {V "f32[<=5] clamp(f32[] 2, v, f32[] 2.5)", "2.5 2 2"},
    {M "f32[2] reduce(m, f32[] 0), dimensions={1}, to_apply=add", "3 7"},
    {M "f32[<=3] reduce(m, f32[] 0), dimensions={0}, to_apply=max", "3 4"},
    {M "f32[2,2] dot(m, m), lhs_contracting_dims={1}, rhs_contracting_dims={1}", "5 11 11 25"},
    {M "f32[<=3,<=3] dot(m, m), lhs_contracting_dims={0}, rhs_contracting_dims={0}", "10 14 14 20"},
    {M "f32[<=3] dot(m, m), lhs_batch_dims={1}, rhs_batch_dims={1}, lhs_contracting_dims={0}, rhs_contracting_dims={0}",
     "10 20"},
    {V "f32[<=3] reduce-window(v, f32[] 0), window={size=2 stride=2 pad=0_1}, to_apply=add", "4 2"},
    {V "x = f32[1,<=5,1] reshape(v); f32[1,<=5,1] convolution(x, f32[2,1,1] {{{1}}, {{10}}}), window={size=2 pad=0_1}, "
       "dim_labels=b0f_0io->b0f",
     "13 21 2"},
    {V "x = f32[1,<=5,1] reshape(v); k = f32[<=5,1,1] reshape(v); f32[1,<=1,1] convolution(x, k), window={size=5}, "
       "dim_labels=b0f_0io->b0f",
     "!kernel cannot be bounded"},
    {V "s = f32[<=2] set-dimension-size(f32[2] {5, 9}, s32[] 1), dimensions={0};"
       "f32[<=5] select-and-scatter(v, s, f32[] 0), window={size=3 stride=2}, select=less, scatter=add",
     "0 5 0"},
    {"v = f32[<=4] set-dimension-size(f32[4] {3, 2, 0, 1}, s32[] 2), dimensions={0};"
     "f32[<=4] sort(v), dimensions={0}, to_apply=less",
     "2 3"},
    {V "(f32[2], s32[2]) topk(v), k=2, largest=true", "3 2 | 0 2"},
    {V "f32[<=12] concatenate(v, f32[2] {7, 8}, v), dimensions={0}", "3 1 2 7 8 3 1 2"},
    {M "f32[4,<=3] concatenate(m, m), dimensions={0}", "1 2 3 4 1 2 3 4"},
    {M "f32[2,<=3] reverse(m), dimensions={0,1}", "4 3 2 1"},
    {M "f32[<=3,2] transpose(m), dimensions={1,0}", "1 3 2 4"},
    {V "f32[2,<=5] broadcast(v), dimensions={1}", "3 1 2 3 1 2"},
    {M "f32[<=6] reshape(m)", "1 2 3 4"},
    {M "t = f32[<=3,2] reshape(m); f32[2] reduce(t, f32[] 0), dimensions={0}, to_apply=add", "4 6"},
    {M "d = f32[<=3,<=3] dot(m, m), lhs_contracting_dims={0}, rhs_contracting_dims={0}; f32[<=3,1,<=3] reshape(d)",
     "10 14 14 20"},
    {M "f32[<=2,<=3] reshape(m)", "1 2 3 4"},
    {V "f32[<=1,<=5] reshape(v)", "3 1 2"},
    {M "t = f32[<=3,<=2] dynamic-reshape(m, s32[] 2, s32[] 2); f32[<=2,<=3] transpose(t), dimensions={1,0}", "1 3 2 4"},
    {V "f32[<=3] slice(v), slice={[0:5:2]}", "3 2"},
    {V "f32[2] dynamic-slice(v, s32[] 3), dynamic_slice_sizes={2}", "1 2"},
    {V "f32[6] dynamic-update-slice(f32[6] {0, 0, 0, 0, 0, 7}, v, s32[] 2)", "0 0 3 1 2 7"},
    {V "f32[<=11] pad(v, f32[] 0), padding=1_1_1", "0 3 0 1 0 2 0"},
    {V I "f32[<=3] gather(v, i), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=1, "
         "slice_sizes={1}",
     "2 3"},
    {M "f32[<=3] gather(m, s32[1] {1}), offset_dims={0}, collapsed_slice_dims={0}, start_index_map={0}, "
       "index_vector_dim=0, slice_sizes={1,3}",
     "3 4"},
    {V I "f32[<=5] scatter(v, i, f32[3] {10, 20, 30}), update_window_dims={}, inserted_window_dims={0}, "
         "scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=add",
     "23 1 2"},
    {V "f32[<=5] scatter(v, s32[2] {2, 0}, f32[2,2] {{10, 20}, {30, 40}}), update_window_dims={1}, "
       "inserted_window_dims={}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=add",
     "33 41 2"},
    {M "(f32[2,3], s32[], s32[]) custom-call(m), custom_call_target=\"PadToStatic\"", "1 2 0 3 4 0 | 2 | 2"},
    {"f32[<=3] custom-call(f32[3] {1, 2, 3}, s32[] 2), custom_call_target=\"SliceToDynamic\"", "1 2"},
    {V "f32[] custom-call(v), custom_call_target=\"mine\"", "!cannot evaluate mine with a bounded dimension"},
    {LOOP "ROOT r = f32[<=4] while(v), condition=more, body=grow }", "4 8 12"},
    {LOOP "ROOT r = f32[<=4] conditional(yes, v, v), true_computation=grow, false_computation=keep }", "2 4"},
    {"func.func @main() -> tensor<?xi32, #stablehlo.bounds<4>> { %n = stablehlo.constant dense<3> : tensor<1xi64>\n"
     "%r = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi64>) -> tensor<?xi32, #stablehlo.bounds<4>>\n"
     "return %r : tensor<?xi32, #stablehlo.bounds<4>> }",
     "0 1 2"},
};

EXAMPLE_TESTS(bounded)
