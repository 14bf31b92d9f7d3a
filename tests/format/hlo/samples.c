#include "format/hlo/harness.h"

#define SUM "sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT s = f32[] add(a, b) }\n"
#define NEGATE "neg { a = f32[] parameter(0) ROOT n = f32[] negate(a) }\n"
#define MATRIX "m = f32[2,3] constant({{1, 2, 3}, {4, 5, 6}}) zero = f32[] constant(0)\n"
#define MAIN(results) "func.func @main() -> " results " {\n"

/* clang-format off */
const sample samples[SAMPLE_COUNT] = {
    {"inline operands and omitted shapes", "ROOT r = add(f32[] constant(1.5), /*x*/ negate(f32[] constant(4)))", "-2.5"},
    {"root before the end, parameters out of order",
     "f { b = f32[] parameter(1) a = f32[] parameter(0) ROOT d = subtract(a, b) e = add(d, d) }\n"
     "g { r = f32[] call(f32[] constant(5), f32[] constant(3)), to_apply=f }", "2"},
    {"a dump with tables, signatures and tiles",
     "HloModule m, is_scheduled=true, entry_computation_layout={()->s32[2]{0}}\n"
     "FileNames\n1 \"a.py\"\nFunctionNames\n1 \"f\"\nFileLocations\n1 {file_name_id=1 line=7}\n"
     "StackFrames\n1 {file_location_id=1 parent_frame_id=1}\n"
     "%fused (p: s32[2]) -> s32[2] { %p = s32[2]{0:T(128)S(1)} parameter(0)\n"
     "  ROOT %n = s32[2]{0} negate(s32[2]{0} %p), metadata={op_name=\"a \\\"b\\\"\" stack_frame_id=1} }\n"
     "ENTRY %e () -> s32[2] { %c = s32[2] constant({7, -2147483647})\n"
     "  ROOT %f = s32[2] fusion(%c), kind=kLoop, calls=%fused, control-predecessors={%c}, backend_config={\"a\":\"}\"} }",
     "-7 2147483647"},
    {"literals",
     "t = (pred[2], (s4[2], u64[]), f16[2], s8[2]) constant(({true, false}, (s4[2] {-8, 7}, 3), {-inf, 0.5}, 9))",
     "1 0; -8 7; 3; -inf 0.5; 9 0"},
    {"a NaN's payload", "ROOT b = u32[2] bitcast-convert(f32[2] constant({nan(0x1), -nan}))", "2139095041 4290772992"},
    {"complex", "ROOT i = f32[2] imag(c64[2] constant({(1, 2), (3, -4)}))", "2 -4"},
    {"bitcast by layouts",
     "e { m = f32[2,3]{0,1} constant({{1, 2, 3}, {4, 5, 6}}) f = f32[6] bitcast(m) b = f32[2,3]{0,1} bitcast(f)\n"
     "  w = u16[2] bitcast(u32[1] constant({65537})) ROOT t = tuple(f, b, w) }", "1 4 2 5 3 6; 1 2 3 4 5 6; 1 1"},
    {"slice, pad and window",
     SUM "e {" MATRIX "s = slice(m), slice={[0:2], [0:3:2]} p = pad(s, zero), padding=0_0x1_0_1\n"
     "  r = reduce-window(p, zero), window={size=2x2 stride=1x2 pad=0_0x0_0}, to_apply=sum }", "5 9"},
    {"convolution and dot",
     "e {" MATRIX "x = f32[1,6,1] reshape(m) k = f32[2,1,1] constant({{{1}}, {{10}}})\n"
     "  c = convolution(x, k), window={size=2 stride=2 rhs_reversal=1}, dim_labels=b0f_0io->b0f\n"
     "  d = dot(m, m), lhs_contracting_dims={1}, rhs_contracting_dims={1}, operand_precision={highest,default},"
     " algorithm=dot_f32_f32_f32 t = tuple(c, d) }", "12 34 56; 14 32 32 77"},
    {"variadic reduce with an inline reducer",
     "e {" MATRIX "r = (f32[2], f32[2]) reduce(m, m, zero, zero), dimensions={1}, to_apply={\n"
     "  a = f32[] parameter(0) b = f32[] parameter(1) c = f32[] parameter(2) d = f32[] parameter(3)\n"
     "  t = tuple(add(a, c), maximum(b, d)) ROOT u = copy(t) } }", "6 15; 3 6"},
    {"gather and scatter",
     SUM "e { v = f32[3] constant({5, 6, 7}) i = s32[2,1] constant({{2}, {0}})\n"
     "  g = gather(v, i), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, index_vector_dim=1, slice_sizes={1}\n"
     "  s = scatter(v, i, g), update_window_dims={}, inserted_window_dims={0}, scatter_dims_to_operand_dims={0},"
     " index_vector_dim=1, unique_indices=true, to_apply=sum }", "10 6 14"},
    {"conditionals",
     NEGATE "same { a = f32[] parameter(0) } e { x = f32[] constant(2)\n"
     "  a = f32[] conditional(pred[] constant(true), x, x), false_computation=same, true_computation=neg\n"
     "  b = f32[] conditional(s32[] constant(9), x, x), branch_computations={neg, same} t = tuple(a, b) }", "-2; 2"},
    {"a loop over a tuple",
     "test { s = (s32[]) parameter(0) i = get-tuple-element(s), index=0 c = compare(i, s32[] constant(9)), direction=LT }\n"
     "step { s = (s32[]) parameter(0) i = get-tuple-element(s), index=0 t = tuple(add(i, i)) }\n"
     "e { w = (s32[]) while(tuple(s32[] constant(1))), body=step, condition=test }", "16"},
    {"asynchronous ops",
     NEGATE "e { x = f32[] constant(2) s = ((f32[]), f32[], u32[]) async-start(x), calls=neg\n"
     "  u = ((f32[]), f32[], u32[]) async-update(s) d = f32[] async-done(u)\n"
     "  c = (f32[], f32[], u32[]) copy-start(d) r = f32[] copy-done(c) o = f32[] domain(r), domain={kind=\"sharding\"} }", "-2"},
    {"top-k as a custom call",
     "ROOT t = (f32[2], s32[2]) custom-call(f32[3] constant({4, 9, 6})), custom_call_target=\"TopK\"", "9 6; 1 2"},
    {"mixed precision", "ROOT r = bf16[] add(bf16[] constant(256), f32[] constant(1.5))", "258"},
    {"a composite, and an op that XLA lacks",
     NEGATE "e { x = f32[] constant(-1) c = f32[] call(x), to_apply=neg, is_composite=true,"
     " frontend_attributes={composite.attributes={n = 1 : i32},composite.name=\"my.neg\",composite.version=\"2\"}\n"
     "  l = f32[] custom-call(c), custom_call_target=\"chlo.lgamma\" }", "0"},
    {"captured values",
     MAIN("tensor<i32>") "%c = stablehlo.constant dense<2> : tensor<i32>\n %n = chlo.square %c : tensor<i32> -> tensor<i32>\n"
     "%w = stablehlo.while(%i = %c) : tensor<i32> cond {\n"
     "  %t = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>\n stablehlo.return %t : tensor<i1>\n"
     "} do {\n %r = \"stablehlo.case\"(%i) ({ %s = stablehlo.add %i, %n : tensor<i32>\n %m = stablehlo.multiply %s, %c : tensor<i32>\n"
     "  stablehlo.return %m : tensor<i32> }) : (tensor<i32>) -> tensor<i32>\n stablehlo.return %r : tensor<i32> }\n"
     "return %w : tensor<i32> }", "12"},
    {"implicit broadcasts",
     MAIN("(tensor<2x2xf32>, tensor<2x2xf32>)") "%c = stablehlo.constant dense<[[1.0, 5.0]]> : tensor<1x2xf32>\n"
     "%s = stablehlo.constant dense<0.25> : tensor<2x2xf32>\n %k = stablehlo.constant dense<2.0> : tensor<f32>\n"
     "%b = stablehlo.broadcast_in_dim %c, dims = [0, 1] : (tensor<1x2xf32>) -> tensor<2x2xf32>\n"
     "%r = stablehlo.clamp %s, %b, %k : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>\n"
     "return %r, %s : tensor<2x2xf32>, tensor<2x2xf32> }", "1 2 1 2; 0.25 0.25 0.25 0.25"},
    {"collectives",
     "HloModule m, replica_count=4\n" SUM "ENTRY e { x = f32[4] parameter(0)\n"
     "  r = f32[4] all-reduce(x), replica_groups=[2,2]<=[2,2]T(1,0), to_apply=sum\n"
     "  a = f32[4] all-to-all(r), replica_groups={{0,1},{2,3}}, dimensions={0}\n"
     "  p = f32[4] collective-permute(a), source_target_pairs={{0,1},{1,0}} }", NULL},
    {"transfers",
     "e { t = token[] after-all() r = (f32[], u32[], token[]) recv(t), channel_id=1 d = (f32[], token[]) recv-done(r)\n"
     "  x = get-tuple-element(d), index=0 s = (f32[], u32[], token[]) send(x, t), channel_id=2 f = token[] send-done(s)\n"
     "  o = token[] outfeed(x, f) ROOT n = f32[2] rng(x, x), distribution=rng_normal }", NULL},
    {"bounded dimensions",
     "e { x = f32[<=4] parameter(0) u = f32[?] parameter(1) n = s32[] get-dimension-size(x), dimensions={0}\n"
     "  r = f32[<=4,1] dynamic-reshape(x, n, s32[] constant(1)) }", NULL},
    {"a custom call, names and aliases",
     "HloModule m, input_output_alias={ {1}: (0, {}, may-alias) }\n"
     "ENTRY e { x = f32[] parameter(0), metadata={op_name=\"p[\\'w\\']\"}\n"
     "  c = f32[] custom-call(x), custom_call_target=\"a\\n\\\"\\303\\251\", api_version=API_VERSION_TYPED_FFI, sharding={replicated},"
     " frontend_attributes={k=\"v\\303\\251\",j={\"a\":1}}, backend_config={uplo = 76 : ui8} t = tuple(x, c) }", NULL},
};
/* clang-format on */
