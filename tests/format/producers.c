/* Files as other frameworks write them, and as they are found in logs. */
#include "support/evaluate.h"

#define MAIN(type, body) "func.func @main() -> tensor<" type "> {\n" body "\nreturn %y : tensor<" type "> }\n"
/* In the body, %x is a 2 by 3 matrix of 1 to 6 whose shape is dynamic, and %c0 and %c1 are indices. */
#define DYNAMIC(type, body)                                                                \
    MAIN(type, "%m = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>\n" \
               "%x = tensor.cast %m : tensor<2x3xi32> to tensor<?x?xi32>\n"                \
               "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n" body)
#define SHAPE "%s = shape.shape_of %x : tensor<?x?xi32> -> tensor<2xindex>\n"
#define SPARSE(type, elements) MAIN(type, "%y = stablehlo.constant sparse<" elements "> : tensor<" type ">")
#define SEVEN MAIN("i32", "%y = stablehlo.constant dense<7> : tensor<i32>")

static const example shapes[] = {
    {DYNAMIC("2xi64",
             "%r = tensor.dim %x, %c0 : tensor<?x?xi32>\n%n = shape.dim %x, %c1 : tensor<?x?xi32>, index -> index\n"
             "%p = arith.muli %r, %n overflow<nsw> : index\n%q = arith.index_cast %p : index to i64\n"
             "%four = arith.constant 4 : i64\n%d = arith.subi %four, %q : i64\n"
             "%y = tensor.from_elements %q, %d : tensor<2xi64>"),
     "6 -2"},
    {DYNAMIC("4xi32", "%a = arith.constant -7 : i32\n%b = arith.constant 2 : i32\n%s = arith.divsi %a, %b : i32\n"
                      "%u = arith.divui %a, %b : i32\n%less = arith.cmpi ult, %a, %b : i32\n"
                      "%e = arith.extui %less : i1 to i32\n%is = arith.cmpi slt, %a, %b : i32\n"
                      "%v = arith.select %is, %a, %b : i32\n%y = tensor.from_elements %s, %u, %e, %v : tensor<4xi32>"),
     "-3 2147483644 0 -7"},
    {DYNAMIC("2xindex", SHAPE "%n = shape.num_elements %s : tensor<2xindex> -> index\n"
                              "%e = tensor.extract %s[%c1] : tensor<2xindex>\n"
                              "%y = tensor.from_elements %n, %e : tensor<2xindex>"),
     "6 3"},
    {DYNAMIC("3xindex", SHAPE "%t = shape.const_shape [5, 1, 3] : tensor<3xindex>\n"
                              "%w = shape.cstr_broadcastable %s, %t : tensor<2xindex>, tensor<3xindex>\n"
                              "%y = shape.assuming %w -> (tensor<3xindex>) {\n"
                              "%b = shape.broadcast %s, %t : tensor<2xindex>, tensor<3xindex> -> tensor<3xindex>\n"
                              "shape.assuming_yield %b : tensor<3xindex> }"),
     "5 2 3"},
    {DYNAMIC("2xindex", SHAPE "%t = shape.const_shape [2] : tensor<1xindex>\n"
                              "%y = shape.broadcast %s, %t : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>"),
     "!cannot be broadcast"},
    {DYNAMIC("2xindex",
             "%f = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>\n"
             "%n = tensor.dim %x, %c1 : tensor<?x?xi32>\n"
             "%e = tensor.expand_shape %f [[0, 1]] output_shape [%n, 2] : tensor<?xi32> into tensor<?x2xi32>\n"
             "%y = shape.shape_of %e : tensor<?x2xi32> -> tensor<2xindex>"),
     "3 2"},
    {DYNAMIC("2xindex", "%n = tensor.dim %x, %c0 : tensor<?x?xi32>\n%ok = arith.cmpi eq, %n, %c1 : index\n"
                        "cf.assert %ok, \"mismatched size\"\n%y = tensor.from_elements %n, %n : tensor<2xindex>"),
     "!mismatched size"},
};
EXAMPLE_TESTS(shapes)

static const example dialects[] = {
    {MAIN("2xi32", "%a = util.unfoldable_constant dense<[7, -8]> : tensor<2xi32>\n"
                   "%y = util.optimization_barrier %a : tensor<2xi32>"),
     "7 -8"},
    {"module {\nllvm.module_flags [#llvm.mlir.module_flag<warning, \"a }\", 4 : i32>]\n"
     "llvm.func @k(%a: i32) {\nllvm.return\n}\n"
     "func.func private @unused(%a: i32) {\n%b = math.ctlz %a : i32\naffine.if #s(%b) {\n}\nreturn\n}\n" SEVEN "}",
     "7"},
    {MAIN("i32", "%a = stablehlo.constant dense<7> : tensor<i32>\n%y = math.ctlz %a : tensor<i32>"),
     "!unknown op math.ctlz"},
    {"sdy.mesh @m = #sdy.mesh<[\"x\"=1]>\n" MAIN("i32",
                                                 "%a = stablehlo.constant dense<7> : tensor<i32>\n"
                                                 "%y = sdy.sharding_constraint %a #sdy.sharding<@m, []> : tensor<i32>"),
     "7"},
    {MAIN("i32", "%a = stablehlo.constant dense<7> : tensor<i32>\n"
                 "%p = stablehlo.custom_call @Pin(%a) : (tensor<i32>) -> memref<i32>\n"
                 "stablehlo.custom_call @dce_sink(%a) {has_side_effect = true} : (tensor<i32>) -> ()\n"
                 "%y = stablehlo.custom_call @Unpin(%p) : (memref<i32>) -> tensor<i32>"),
     "7"},
    {SPARSE("2x3xf32", "[[0, 1], [1, 2]], [2.0, -3.0]"), "0 2 0 0 0 -3"},
    {SPARSE("3xi32", "[0, 2], 5"), "5 0 5"},
    {SPARSE("2x2xi32", "1, 5"), "0 0 0 5"},
    {SPARSE("2xi32", ""), "0 0"},
    {SPARSE("2xi32", "[[2]], [1]"), "!out of range"},
    {SPARSE("2xi32", "[[0], [1]], [1]"), "!the next index's value"},
    {"bf16[1] reduce-window(bf16[2] {256, 3}, f32[] 0), window={size=2}, to_apply=add", "260"},
};
EXAMPLE_TESTS(dialects)

#define HLO "HloModule m\n\nENTRY e {\n  ROOT a = s32[] constant(7)\n}\n"

static const example excerpts[] = {
    {"The HloModule that fails is this:\n## BEGIN_GRAPH\n" HLO "\n## END_GRAPH\n", "7"},
    {HLO "Segmentation fault (core dumped)\n", "7"},
    {">>> print(lowered.as_text())\n#loc1 = loc(\"x\")\nmodule @f {\n" SEVEN "} loc(#loc)\n#loc = loc(unknown)\n>>> ",
     "7"},
    {"text = \"\"\"module @f {\n" SEVEN "}\"\"\"\nrun(text)\n", "7"},
    {"\"" HLO "\"", "7"},
    {"Out[3]: 'HloModule m\\n\\nENTRY e {\\n  ROOT a = s32[] constant(7), metadata={op_name=\"a\\\\\\'b\"}\\n}\\n'\n",
     "7"},
    {"I0102 10:00:01.5 dump.cc:7] HloModule m\nI0102 10:00:01.6 dump.cc:7] \nI0102 10:00:01.7 dump.cc:7] ENTRY e {\n"
     "I0102 10:00:01.8 dump.cc:7]   ROOT a = s32[] constant(7)\nI0102 10:00:01.9 dump.cc:7] }\nI0102 10:00:02.0 "
     "run.cc:9] Done\n",
     "7"},
    {"You wrote:\n> HloModule m\n>\n> ENTRY e {\n>   ROOT a = s32[] constant(7)\n> }\nWhy?", "7"},
    {"// -----// IR Dump After Inliner //----- //\nwarning: slow\n" SEVEN "done\n", "7"},
    {"// CHECK: func.func @main\nfunc.func @main()\n-> tensor<i32> {\n%y = stablehlo.constant dense<7> : "
     "tensor<2xi32>\n"
     "return %y : tensor<i32> }",
     "!is used here as"},
    {"!t = tensor<i32> func.func @main() -> !t {\n%y = stablehlo.constant dense<7> : !t\nreturn %y : !t }\ndone\n",
     "7"},
    {"!t = tensor<i32> func.func @main() -> !t {\n%y = stablehlo.constant dense<7> : !t\nreturn %z : !t }", "!%z"},
    {"Before:\n" HLO "After:\n" HLO, "!not the only one"},
    {HLO "  ROOT b = s32[] negate(a)\n}\n", "!expected"},
};
EXAMPLE_TESTS(excerpts)
