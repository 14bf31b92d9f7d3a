/* Quantized types. A result appears as the integers that it stores. */
#include "support/evaluate.h"

#define Q(dims, parameters) "tensor<" dims "!quant.uniform<i8" parameters ">>"
#define HALVES(dims) Q(dims, ":f32, 0.5:10")
#define TWOS(dims) Q(dims, ":f32, 2.0:-1")
#define MAIN(type, body) "func.func @main() -> " type " { " body " return %r : " type " }"
#define STORED(name, values, dims, type) \
    "%" name " = \"stablehlo.constant\"() {value = dense<" values "> : tensor<" dims "i8>} : () -> " type " "
/* -69, 0.5 and 3 */
#define X STORED("x", "[-128, 11, 16]", "3x", HALVES("3x"))
#define APPLY(op, operands, types, result) "%r = \"stablehlo." op "\"(" operands ") " types " -> " result
#define ON_X(op, attrs, result) MAIN(result, X APPLY(op, "%x", attrs " : (" HALVES("3x") ")", result))
#define ON_XX(op, attrs, result) \
    MAIN(result, X APPLY(op, "%x, %x", attrs " : (" HALVES("3x") ", " HALVES("3x") ")", result))
#define FLOATS "%f = stablehlo.constant dense<[-100.0, 0.25, 0.75]> : tensor<3xf32> "
#define QUANTIZE(result) MAIN(result, FLOATS APPLY("uniform_quantize", "%f", ": (tensor<3xf32>)", result))
#define INNER \
    "{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>}"

static const example quantized[] = {
    {QUANTIZE(HALVES("3x")), "-128 10 12"},
    {QUANTIZE(Q("3x", "<-5:11>:f32, 0.5:10")), "-5 10 11"},
    {QUANTIZE(Q("3x", ":f32:0, {10.0:1, 0.25:2, 0.125:3}")), "-9 3 9"},
    {QUANTIZE("tensor<3xf32>"), "!the result must be quantized"},
    {MAIN("tensor<3xf32>", FLOATS APPLY("uniform_dequantize", "%f", ": (tensor<3xf32>)", "tensor<3xf32>")),
     "!the operand must be quantized"},
    {ON_X("uniform_dequantize", "", "tensor<3xf32>"), "-69 0.5 3"},
    {ON_X("uniform_quantize", "", TWOS("3x")), "-36 -1 0"},
    {ON_X("bitcast_convert", "", "tensor<3xui8>"), "128 11 16"},
    {ON_X("abs", "", HALVES("3x")), "127 11 16"},
    {ON_X("reverse", "{dimensions = array<i64: 0>}", HALVES("3x")), "16 11 -128"},
    {ON_XX("add", "", TWOS("3x")), "-70 0 2"},
    {ON_XX("compare", "{comparison_direction = #stablehlo<comparison_direction GE>}", "tensor<3xi1>"), "1 1 1"},
    {ON_XX("dot_general", INNER, Q("", ":f32, 100.0:0")), "48"},
    {MAIN("tensor<f32>",
          X FLOATS APPLY("dot_general", "%f, %x", INNER " : (tensor<3xf32>, " HALVES("3x") ")", "tensor<f32>")),
     "6902.375"},
    /* The inputs become -36, -1 and 0 before the region sees them. */
    {MAIN(TWOS(""), X STORED("z", "10", "", HALVES(""))
                        APPLY("reduce", "%x, %z",
                              "({ ^bb0(%a: " TWOS("") ", %b: " TWOS("") "): %s = stablehlo.add %a, %b : " TWOS(
                                  "") " stablehlo.return %s : " TWOS("") " }) {dimensions = array<i64: 0>} : "
                                                                         "(" HALVES("3x") ", " HALVES("") ")",
                              TWOS(""))),
     "-35"},
};
EXAMPLE_TESTS(quantized)
