/* Elementwise ops. lib/math has its own tests, so one point of each function shows that it is the right one. */
#include "support/evaluate.h"

#define UNARY(type, op, x) type " " op "(" type " " x ")"
#define BINARY(type, op, a, b) type " " op "(" type " " a ", " type " " b ")"
#define COMPARE(type, a, b, how) "pred[3] compare(" type "[3] " a ", " type "[3] " b "), direction=" how
/* For the ops that HLO lacks. */
#define CHLO(op, from, x, to)                                                                        \
    "func.func @main() -> tensor<" to "> { %x = stablehlo.constant dense<" x "> : tensor<" from "> " \
    "%r = \"chlo." op "\"(%x) : (tensor<" from ">) -> tensor<" to "> return %r : tensor<" to "> }"
#define CHLO2(op, type, a, b)                                                                              \
    "func.func @main() -> tensor<" type "> { %a = stablehlo.constant dense<" a "> : tensor<" type "> "     \
    "%b = stablehlo.constant dense<" b "> : tensor<" type "> %r = \"chlo." op "\"(%a, %b) : (tensor<" type \
    ">, tensor<" type ">) -> tensor<" type "> return %r : tensor<" type "> }"

static const example arithmetic[] = {
    {BINARY("s8[2]", "add", "{127, -128}", "{1, -1}"), "-128 127"},
    {BINARY("pred[3]", "add", "{1, 1, 0}", "{1, 0, 0}"), "1 1 0"},
    {BINARY("f32[3]", "add", "{-0, 16777216, inf}", "{-0, 1, -inf}"), "-0 16777216 nan"},
    {BINARY("c64[]", "add", "(1, 2)", "(3, 4)"), "4 6"},
    {BINARY("u4[]", "subtract", "1", "2"), "15"},
    {BINARY("bf16[]", "subtract", "512", "1"), "512"},
    {BINARY("c128[]", "subtract", "(1, 2)", "(3, 5)"), "-2 -3"},
    {BINARY("s64[]", "multiply", "4611686018427387904", "2"), "-9223372036854775808"},
    {BINARY("f16[2]", "multiply", "{256, -0}", "{256, 3}"), "inf -0"},
    {BINARY("c64[]", "multiply", "(1, 2)", "(3, 4)"), "-5 10"},
    {BINARY("s8[3]", "divide", "{-7, 5, -128}", "{2, 0, -1}"), "-3 -1 -128"},
    {BINARY("u64[]", "divide", "18446744073709551615", "2"), "9223372036854775807"},
    {BINARY("f32[3]", "divide", "{1, 0, 3}", "{-0, 0, 2}"), "-inf nan 1.5"},
    {BINARY("c64[]", "divide", "(-5, 10)", "(3, 4)"), "1 2"},
    {BINARY("s8[3]", "remainder", "{-7, 5, -128}", "{2, 0, -1}"), "-1 5 0"},
    {BINARY("f32[3]", "remainder", "{-7.5, -4, 1}", "{2, 2, inf}"), "-1.5 -0 1"},
    {BINARY("s32[4]", "power", "{3, 2, -1, 0}", "{4, -1, -3, 0}"), "81 0 -1 1"},
    {BINARY("f32[3]", "power", "{-2, -2, nan}", "{3, 0.5, 0}"), "-8 nan 1"},
    {BINARY("c64[]", "power", "(1, 1)", "(2, 0)"), "~ 0 2"},
    {BINARY("s8[]", "mulhi", "-128", "127"), "-64"},
    {BINARY("s64[]", "mulhi", "-1", "5"), "-1"},
    {BINARY("u64[]", "mulhi", "18446744073709551615", "18446744073709551615"), "18446744073709551614"},
    {UNARY("s8[2]", "negate", "{-128, 3}"), "-128 -3"},
    {UNARY("f32[]", "negate", "0"), "-0"},
    {UNARY("c64[]", "negate", "(1, 0)"), "-1 -0"},
    {UNARY("s8[2]", "abs", "{-128, -3}"), "-128 3"},
    {UNARY("f32[2]", "abs", "{-0, -inf}"), "0 inf"},
    {"f32[] abs(c64[] (3, -4))", "5"},
    {UNARY("s32[3]", "sign", "{-5, 0, 5}"), "-1 0 1"},
    {UNARY("f32[4]", "sign", "{-5, -0, nan, 2}"), "-1 -0 nan 1"},
    {UNARY("c64[]", "sign", "(3, -4)"), "~ 0.6 -0.8"},
    {UNARY("f32[2]", "floor", "{-0.5, 1.5}"), "-1 1"},
    {UNARY("f32[2]", "ceil", "{-0.5, 1.5}"), "-0 2"},
    {UNARY("f32[3]", "round-nearest-afz", "{-2.5, 0.5, 0.49999997}"), "-3 1 0"},
    {UNARY("f32[3]", "round-nearest-even", "{-2.5, -0.5, 1.5}"), "-2 -0 2"},
    {"c64[] complex(f32[] 1, f32[] -0)", "1 -0"},
    {"f32[] real(c64[] (1, 2))", "1"},
    {"f32[] imag(c64[] (1, 2))", "2"},
    {UNARY("f32[]", "real", "3"), "3"},
    {UNARY("f32[]", "imag", "3"), "0"},
    {CHLO("conj", "complex<f32>", "(1.0, 2.0)", "complex<f32>"), "1 -2"},
    {CHLO("conj", "f32", "2.0", "f32"), "2"},
    {CHLO("square", "complex<f32>", "(1.0, 2.0)", "complex<f32>"), "-3 4"},
    {CHLO("square", "f32", "-3.0", "f32"), "9"},
    {CHLO("square", "i8", "12", "i8"), "-112"},
    {"x = s32[130] iota(), iota_dimension=0; y = s32[130] add(x, x); s32[2] slice(y), slice={[64:130:65]}", "128 258"},
    {BINARY("s32[6]", "power", "{1, -1, -1, 5, 0, 2}", "{-3, -2, -3, -2, -1, 0}"), "1 1 -1 0 0 1"},
    {BINARY("u64[2]", "power", "{3, 2}", "{18446744073709551615, 63}"), "0xaaaaaaaaaaaaaaab 0x8000000000000000"},
    {BINARY("s64[4]", "mulhi", "{0, -5, 5, -4611686018427387904}", "{-5, 0, -1, -8}"), "0 0 -1 2"},
    {BINARY("u64[]", "mulhi", "12345678901234567890", "9876543210987654321"), "6609981178781634653"},
    {BINARY("s32[2]", "mulhi", "{65536, -65536}", "{65536, 65537}"), "1 -2"},
    {BINARY("s8[4]", "divide", "{-128, -127, -128, 6}", "{1, -1, -2, -1}"), "-128 127 64 -6"},
    {UNARY("u64[]", "sign", "18446744073709551615"), "1"},
    {UNARY("f64[3]", "sign", "{0, 1e-300, -inf}"), "0 1 -1"},
    /* More elements than one strip holds, with bounds that are scalars. */
    {"i = s32[130] iota(), iota_dimension=0; c = s32[130] clamp(s32[] 3, i, s32[] 128); "
     "s32[] reduce(c, s32[] 0), dimensions={0}, to_apply=add_s32",
     "8390"},
};
EXAMPLE_TESTS(arithmetic)

static const example logic[] = {
    {BINARY("s8[]", "and", "-4", "7"), "4"},
    {BINARY("u8[]", "or", "12", "10"), "14"},
    {BINARY("pred[2]", "xor", "{1, 1}", "{1, 0}"), "0 1"},
    {UNARY("pred[2]", "not", "{1, 0}"), "0 1"},
    {UNARY("s4[]", "not", "5"), "-6"},
    {BINARY("s8[3]", "shift-left", "{65, 1, 1}", "{1, 8, -1}"), "-126 0 0"},
    {BINARY("s8[2]", "shift-right-logical", "{-128, -1}", "{1, 8}"), "64 0"},
    {BINARY("s8[2]", "shift-left", "{5, 1}", "{0, 7}"), "5 -128"},
    {BINARY("s8[3]", "shift-right-arithmetic", "{-5, -5, 64}", "{0, 1, 6}"), "-5 -3 1"},
    {BINARY("u8[3]", "shift-right-arithmetic", "{128, 128, 64}", "{1, 9, 9}"), "192 255 0"},
    {UNARY("s16[2]", "popcnt", "{-1, 5}"), "16 2"},
    {UNARY("s16[3]", "count-leading-zeros", "{-1, 0, 5}"), "0 16 13"},
    {COMPARE("u64", "{18446744073709551615, 1, 0}", "{1, 1, 1}", "GT"), "1 0 0"},
    {COMPARE("s8", "{-1, 1, 2}", "{1, 1, 1}", "LE"), "1 1 0"},
    {COMPARE("f32", "{nan, -0, 1}", "{nan, 0, 2}", "EQ"), "0 1 0"},
    {COMPARE("f32", "{nan, -0, 1}", "{nan, 0, 2}", "NE"), "1 0 1"},
    {COMPARE("f32", "{-nan, -0, nan}", "{-inf, 0, inf}", "LT, type=TOTALORDER"), "1 1 0"},
    {COMPARE("c64", "{(1, 2), (1, 2), (0, 9)}", "{(1, 2), (1, 3), (1, 0)}", "EQ"), "1 0 0"},
    {BINARY("f32[3]", "maximum", "{nan, 1, -0}", "{1, nan, 0}"), "nan nan 0"},
    {BINARY("f32[3]", "minimum", "{nan, 1, -0}", "{1, nan, 0}"), "nan nan -0"},
    {BINARY("u8[]", "maximum", "200", "3"), "200"},
    {BINARY("s8[]", "minimum", "-2", "3"), "-2"},
    {BINARY("c64[]", "maximum", "(1, 2)", "(1, 3)"), "1 3"},
    {BINARY("c64[]", "minimum", "(0, 9)", "(1, 3)"), "0 9"},
    {"s32[3] clamp(s32[] 0, s32[3] {-1, 1, 9}, s32[] 5)", "0 1 5"},
    {"f32[2] clamp(f32[2] {3, 0}, f32[2] {0, nan}, f32[] 2)", "2 nan"},
    {"c64[] clamp(c64[] (0, 0), c64[] (3, 1), c64[] (2, 5))", "2 5"},
    {"s32[2] select(pred[2] {1, 0}, s32[2] {1, 2}, s32[2] {3, 4})", "1 4"},
    {"pred[3] is-finite(f32[3] {1, inf, nan})", "1 0 0"},
    {CHLO("is_inf", "3xf16", "[0x7C00, 0xFC00, 0x7E00]", "3xi1"), "1 1 0"},
    {CHLO("is_pos_inf", "2xf16", "[0x7C00, 0xFC00]", "2xi1"), "1 0"},
    {CHLO("is_neg_inf", "2xf16", "[0x7C00, 0xFC00]", "2xi1"), "0 1"},
};
EXAMPLE_TESTS(logic)

/* At 0.5, and at 0.5 + 0.25i; from mpmath. */
#define FUNCTION(op, real, complex)                     \
    {UNARY("f64[]", op, "0.5"), "~" real},              \
    {                                                   \
        UNARY("c128[]", op, "(0.5, 0.25)"), "~" complex \
    }

static const example functions[] = {
    FUNCTION("sqrt", "0.7071068", "0.7276733 0.1717804"),
    FUNCTION("rsqrt", "1.4142136", "1.3017017 -0.3072901"),
    FUNCTION("cbrt", "0.7937005", "0.8139559 0.1268075"),
    FUNCTION("exponential", "1.6487213", "1.5974665 0.4079002"),
    FUNCTION("exponential-minus-one", "0.6487213", "0.5974665 0.4079002"),
    FUNCTION("log", "-0.6931472", "-0.5815754 0.4636476"),
    FUNCTION("log-plus-one", "0.4054651", "0.4191646 0.1651487"),
    FUNCTION("logistic", "0.6224593", "0.6242752 0.0590030"),
    FUNCTION("sine", "0.4794255", "0.4944858 0.2216882"),
    FUNCTION("cosine", "0.8775826", "0.9051502 -0.1211088"),
    FUNCTION("tan", "0.5463025", "0.5045007 0.3124207"),
    FUNCTION("asin", "0.5235988", "0.5016089 0.2813961"),
    FUNCTION("acos", "1.0471976", "1.0691875 -0.2813961"),
    FUNCTION("sinh", "0.5210953", "0.5048957 0.2789791"),
    FUNCTION("cosh", "1.1276260", "1.0925708 0.1289210"),
    FUNCTION("tanh", "0.4621172", "0.4854873 0.1980554"),
    FUNCTION("asinh", "0.4812118", "0.4926757 0.2243285"),
    FUNCTION("atanh", "0.5493061", "0.5003700 0.3143981"),
    FUNCTION("acosh", "nan", "0.2813961 1.0691875"),
    {CHLO("atan", "complex<f32>", "(0.5, 0.25)", "complex<f32>"), "~ 0.4842545 0.2005866"},
    {CHLO("atan", "f32", "0.5", "f32"), "~ 0.4636476"},
    {CHLO("erf", "f32", "0.5", "f32"), "~ 0.5204999"},
    {CHLO("erfc", "f32", "0.5", "f32"), "~ 0.4795001"},
    {CHLO("erf_inv", "f32", "0.5", "f32"), "~ 0.4769363"},
    {CHLO("lgamma", "f32", "0.5", "f32"), "~ 0.5723649"},
    {CHLO("digamma", "f32", "0.5", "f32"), "~ -1.9635100"},
    {CHLO("bessel_i1e", "f32", "0.5", "f32"), "~ 0.1564208"},
    {BINARY("f32[2]", "atan2", "{1, -0}", "{-1, -1}"), "~ 2.3561945 -3.1415927"},
    {BINARY("c64[]", "atan2", "(1, 0)", "(1, 0)"), "~ 0.7853982 0"},
    {CHLO2("polygamma", "f32", "1.0", "1.0"), "~ 1.6449341"},
    {CHLO2("zeta", "f32", "4.0", "1.0"), "~ 1.0823232"},
};
EXAMPLE_TESTS(functions)

#define REDUCE_PRECISION(type, x, e, m) UNARY(type, "reduce-precision", x) ", exponent_bits=" #e ", mantissa_bits=" #m

static const example conversions[] = {
    {"s8[5] convert(f32[5] {-1.9, 300, -inf, nan, -0.5})", "-1 127 -128 0 0"},
    {"u64[2] convert(f64[2] {-1, 1e30})", "0 18446744073709551615"},
    {"u8[2] convert(s32[2] {-1, 257})", "255 1"},
    {"pred[3] convert(f32[3] {-0, nan, 0.1})", "0 1 1"},
    {"pred[] convert(s32[] 256)", "1"},
    {"f32[] convert(s64[] 1152921573326323713)", "0x1.000002p60"}, /* 2^60 + 2^36 + 1 must not round twice */
    {"f64[] convert(u64[] 18446744073709551615)", "0x1p64"},
    {"f32[] convert(c64[] (1, 2))", "1"},
    {"c128[] convert(s32[] -3)", "-3 0"},
    {"f8e4m3fn[2] convert(f32[2] {464, 465})", "448 nan"},
    {"u32[] bitcast-convert(f32[] 1)", "0x3f800000"},
    {"u8[2] bitcast-convert(u16[] 258)", "2 1"},
    {"u8[] bitcast-convert(u4[2] {1, 2})", "0x21"},
    {"s8[3] stochastic-convert(f32[3] {1.25, 1.25, -1.25}, u32[3] {1073741823, 1073741824, 0})", "2 1 -2"},
    {REDUCE_PRECISION("f32[5]", "{1.125, 1.375, 65536, 1e-6, nan}", 5, 2), "1 1.5 inf 0 nan"},
    {REDUCE_PRECISION("f32[3]", "{nan, 3, 1.25}", 8, 0), "inf 2 1"},
    {REDUCE_PRECISION("f32[2]", "{3.4e38, -0}", 8, 1), "inf -0"},
    {CHLO2("next_after", "4xf16", "[1.0, 0.0, -1.0, 2.0]", "[2.0, -1.0, 0.0, 2.0]"),
     "0x1.004p0 -0x1p-24 -0x1.ffcp-1 2"},
    {CHLO2("next_after", "f16", "0x7E00", "1.0"), "nan"},
    {"s8[4] stochastic-convert(f32[4] {inf, -inf, 2, 2.5}, u8[4] {0, 0, 0, 127})", "127 -128 2 3"},
    {REDUCE_PRECISION("f32[3]", "{1.125, 1.1250001, 1.3749999}", 8, 2), "1 1.25 1.25"},
    {REDUCE_PRECISION("f16[3]", "{1.0009765625, 1.0029296875, 6e-8}", 5, 9), "1 1.00390625 0"},
    {REDUCE_PRECISION("f16[2]", "{1.0009765625, 6e-8}", 5, 10), "1.0009765625 0x1p-24"},
    {REDUCE_PRECISION("f32[2]", "{-inf, nan}", 8, 1), "-inf nan"},
    {REDUCE_PRECISION("f8e4m3fn[2]", "{448, 288}", 4, 1), "nan 256"},
    {CHLO2("next_after", "3xf16", "[-1.0, 1.0, 0x7C00]", "[-2.0, 0.0, 0.0]"), "-0x1.004p0 0x1.ffcp-1 65504"},
};
EXAMPLE_TESTS(conversions)
