/* MLIR text that must be refused, and the words that say why. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/mlir_cases.h"

static const struct {
    const char *text;
    hlo_status status;
    const char *words;
} cases[] = {
    /* Syntax */
    {"", HLO_INVALID, "no function"},
    {"func.func @main() {\n  %c = stablehlo.constant dense<[1.0,", HLO_INVALID,
     "2:38: expected '>', but found the end of the file"},
    {"func.func @\"main", HLO_INVALID, "1:12: unterminated string"},
    {CONFIG("a = \"\\q\""), HLO_INVALID, "unknown escape"},
    {CONFIG("a = #missing"), HLO_INVALID, "#missing is not defined"},
    {CONFIG("a = 99999999999999999999"), HLO_INVALID, "too large for 64 bits"},
    {CONFIG("a = 1.5 : i32"), HLO_INVALID, "expected an integer of type i32"},
    {"#a = 1 #a = 2", HLO_INVALID, "redefinition of the alias #a"},
    {"\xc2\xa7", HLO_INVALID, "the byte 0xc2"},
    {MAIN("%v: tensor<3xfloat32>", ""), HLO_INVALID,
     "expected a type, such as tensor<2xf32> or f32, but found 'float32'"},
    {MAIN("%v: !W", ""), HLO_INVALID, "!W is not defined"},
    {MAIN("%v: f32", ""), HLO_INVALID, "a scalar is written tensor<f32>"},
    {MAIN("%v: tensor<*xf32>", ""), HLO_UNSUPPORTED, "tensor<*xf32> is not supported"},
    {MAIN("%v: tensor<2xi3>", ""), HLO_UNSUPPORTED, "i3 is not supported"},
    {MAIN("%v: tensor<?xf32, #stablehlo.bounds<1, 2>>", ""), HLO_INVALID, "needs as many bounds"},
    {MAIN("%v: !V", "%r = stablehlo.softmax %v : !V"), HLO_UNSUPPORTED, "2:1: unknown op stablehlo.softmax"},
    {MAIN("%v: !V", "\"stablehlo.softmax\"(%v) : (!V) -> !V"), HLO_UNSUPPORTED, "2:1: unknown op stablehlo.softmax"},
    {MAIN("%m: !M", "%r = stablehlo.convolution(%m, %m) dim_numbers = [b, b]x[i, o]->[b, f]"), HLO_INVALID, "repeated"},
    /* Values */
    {MAIN("%v: !V", "%r = stablehlo.abs %w : !V"), HLO_INVALID, "2:20: %w is not defined"},
    {MAIN("%v: !V", "%v = stablehlo.abs %v : !V"), HLO_INVALID, "2:1: redefinition of %v"},
    {MAIN("%v: !V", "%r = stablehlo.abs %v#1 : !V"), HLO_INVALID, "%v has no result #1"},
    {MAIN("%v: !V", "%r:2 = stablehlo.abs %v : !V"), HLO_INVALID, "has 1 results, but 2 are named"},
    {MAIN("%v: !V", "%r = \"stablehlo.abs\"(%v) : (!V, !V) -> !V"), HLO_INVALID, "has 1 operands, but 2 types"},
    {MAIN("%v: !V", "%r = stablehlo.abs %v : !M"), HLO_INVALID,
     "2:1: %v has type f32[3], but is used here as f32[2,3]"},
    {MAIN("%v: !V", "%r = stablehlo.abs %v : (!V) -> !M"), HLO_INVALID, "2:1: %r = abs:"},
    {MAIN("%v: !V", "%r = \"stablehlo.async_done\"(%v) : (!V) -> !M"), HLO_INVALID,
     "passes on a value of type f32[3] as f32[2,3]"},
    /* Constants */
    {CONSTANT("dense<256> : tensor<i8>"), HLO_INVALID, "'256' is out of range"},
    {CONSTANT("dense<-1> : tensor<ui8>"), HLO_INVALID, "'-1' is out of range"},
    {CONSTANT("dense<0x1FFFF> : tensor<f16>"), HLO_INVALID, "out of range"},
    {CONSTANT("dense<1.5> : tensor<i32>"), HLO_INVALID, "'1.5' is not an element"},
    {CONSTANT("dense<1.0> : tensor<complex<f32>>"), HLO_INVALID, "pair"},
    {CONSTANT("dense<[1.0, 2.0]> : !V"), HLO_INVALID, "has only 2 items along dimension 0"},
    {CONSTANT("dense<[1.0, 2.0, 3.0, 4.0]> : !V"), HLO_INVALID, "has more than 3 items"},
    {CONSTANT("dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : !M"), HLO_INVALID, "where a list should start"},
    {CONSTANT("dense<[1]> : tensor<1000000000000xi8>"), HLO_INVALID, "too few elements"},
    {CONSTANT("dense<1, 2> : tensor<2xi8>"), HLO_INVALID, "follows the elements"},
    {CONSTANT("dense<\"0x010203\"> : tensor<2xi16>"), HLO_INVALID, "has 3 bytes, but needs 4"},
    {CONSTANT("dense<\"0x0g\"> : tensor<i8>"), HLO_INVALID, "hexadecimal"},
    {CONSTANT("dense<1> : tensor<?xi8>"), HLO_INVALID, "static shape"},
    {CONSTANT("dense_resource<__elided__> : !V"), HLO_INVALID, "elided"},
    {CONSTANT("dense_resource<w> : !V"), HLO_INVALID, "lacks the resource blob w"},
    {CONSTANT("() {value = dense<1> : tensor<i32>} : () -> !S"), HLO_INVALID,
     "has type s32[], but must have type f32[]"},
    {MAIN("%s: !S", "check.expect_eq_const %s, dense<1> : tensor<2xi32>"), HLO_INVALID,
     "the check expects a value of type s32[2], but gets one of type f32[]"},
    /* Attributes */
    {MAIN("%v: !V", "%r = stablehlo.reverse %v, dims = \"0\" : !V"), HLO_INVALID, "dimensions must hold integers"},
    {MAIN("%v: !V", "%r = stablehlo.dot %v, %v, precision = [LOW] : (!V, !V) -> !S"), HLO_INVALID,
     "is LOW, but must be one of"},
    {MAIN("%v: !V", "%r = stablehlo.broadcast %v, sizes = [4] : (!V) -> !M"), HLO_INVALID, "does not give f32[2,3]"},
    {MAIN("%v: !V", "%r = stablehlo.unary_einsum %v, config = \"...->\" : (!V) -> !S"), HLO_UNSUPPORTED,
     "a letter of its own"},
    {MAIN("%v: !V", "%r = \"stablehlo.dot\"(%v) : (!V) -> !S"), HLO_INVALID, "takes 2 operands"},
    {GROUPS("@m", ""), HLO_INVALID, "the mesh @m is not defined"},
    {MESH GROUPS("@m", "\"z\""), HLO_INVALID, "no axis \"z\""},
    {MESH GROUPS("@m", "\"x\", \"x\""), HLO_INVALID, "names an axis twice"},
    /* Functions */
    {MAIN("", "call @f() : () -> ()"), HLO_INVALID, "2:1: the function @f is not defined"},
    {MAIN("", "call @f() : () -> ()") "func.func private @f()", HLO_INVALID, "@f has no body"},
    {MAIN("", "call @f() : () -> ()") "func.func @f() { call @main() : () -> () return }", HLO_INVALID,
     "@main is recursive"},
    {MAIN("", "") "func.func @main() { return }", HLO_INVALID, "redefinition of @main"},
    {"func.func @a() { return } func.func @b() { return }", HLO_INVALID, "one of @a, @b"},
    {"module { func.func @a() { return } } module { func.func @b() { return } }", HLO_INVALID, "more than one module"},
    {TYPES "func.func @main(%v: !V) -> !M { return %v : !V }", HLO_INVALID, "the function's result type is f32[2,3]"},
    {TYPES "func.func @main() -> !M { return }", HLO_INVALID, "returns 0 values, but has 1 result types"},
    {TYPES "func.func @main(%v: !V) { %r = stablehlo.abs %v : !V }", HLO_INVALID, "must end with a return"},
    {MAIN("%v: !V {tf.aliasing_output = 0}", ""), HLO_INVALID, "aliases result 0, which does not exist"},
    {MAIN("", "\"func.return\"() : () -> () ^bb1:"), HLO_INVALID, "only one block"},
};

START_TEST(refuses)
{
    expect_refusal(text_sample(cases[_i].text), cases[_i].status, cases[_i].words);
}
END_TEST

/* `step` is a format that may use its number, and the next one. */
static const struct {
    const char *start, *step, *end;
} towers[] = {
    {"", "module { ", ""},
    {"#a = ", "[", ""},
    {"!a = ", "tuple<", ""},
    {"#a = loc(", "callsite(", ""},
    {"{-# ", "a: {", ""},
    {"!t0 = tuple<> ", "!t%2$d = tuple<!t%1$d> ", "func.func @main(%x: !t50000) { return }"},
    {"#a0 = [] ", "#a%2$d = [#a%1$d, #a%1$d] ", CONFIG("a = #a50000")},
    {"", "func.func @f%d() { call @f%d() : () -> () return } ", "func.func @f50000() { return }"},
};

START_TEST(limits_nesting)
{
    enum { HEIGHT = 50000 };
    char *text = malloc(HEIGHT * 80), *at = text + sprintf(text, "%s", towers[_i].start);

    for (int i = 0; i < HEIGHT; i++)
        at += sprintf(at, towers[_i].step, i, i + 1);
    sprintf(at, "%s", towers[_i].end);
    expect_refusal(text_sample(text), HLO_LIMIT, "256");
    free(text);
}
END_TEST

START_TEST(takes_the_named_entry)
{
    sample input = text_sample(MAIN("", "") "func.func @other(%v: !V) { return }");

    input.entry = "other";
    expect_module(input, "function 1: f32[3]");
    input.entry = "absent";
    expect_refusal(input, HLO_INVALID, "no function absent to be the entry; the module has @main, @other");
}
END_TEST

TESTS(mlir_refusals)
{
    tcase_set_timeout(tc, 60);
    ADD_TABLE_TEST(tc, refuses, cases);
    ADD_TABLE_TEST(tc, limits_nesting, towers);
    tcase_add_test(tc, takes_the_named_entry);
}
