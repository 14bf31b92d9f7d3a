/* What a reader must honour or refuse, since skipping it would change a result. */
#include <string.h>

#include "base/diag.h"
#include "support/evaluate.h"

#define MAIN(type, body) "func.func @main() -> tensor<" type "> {\n" body "\nreturn %y : tensor<" type "> }"
#define DENSE(name, elements, type) "%" name " = stablehlo.constant dense<" elements "> : tensor<" type ">\n"
#define CONVOLUTION(properties, discardable)                                                                           \
    MAIN("1x2x1xf32",                                                                                                  \
         DENSE("a", "[[[1.0], [2.0], [3.0]]]", "1x3x1xf32")                                                            \
             DENSE("b", "[[[1.0]], [[10.0]]]",                                                                         \
                   "2x1x1xf32") "%y = \"stablehlo.convolution\"(%a, %b) <{dimension_numbers = #stablehlo.conv<[b, 0, " \
                                "f]x[0, i, o]->[b, 0, f]>" properties "}> {" discardable                               \
                                "} : (tensor<1x3x1xf32>, tensor<2x1x1xf32>) -> tensor<1x2x1xf32>")
#define VECTOR DENSE("a", "[1.0, 2.0]", "2xf32")
#define HLO_CONVOLUTION                                                                                   \
    "f32[1,2,1] convolution(f32[1,3,1] {{{1}, {2}, {3}}}, f32[2,1,1] {{{1}}, {{10}}}), window={size=2}, " \
    "dim_labels=b0f_0io->b0f"

static const example attributes[] = {
    {"f32[1,1] triangular-solve(f32[1,1] {{2}}, f32[1,1] {{4}}), unit_diag=true", "!unknown attribute 'unit_diag'"},
    {"f32[] negate(f32[] 1), dimensions={0}", "!unknown attribute 'dimensions'"},
    {"f32[1,1] cholesky(f32[1,1] {{4}}), lower=true, lower=false", "!lower is given twice"},
    {"f32[] exponential(f32[] 0), result_accuracy={mode=highest}, control-predecessors={}, origin={{\"x\"}}", "1"},
    {"HloModule m, replica_counts=2 ENTRY e { ROOT a = f32[] constant(1) }", "!unknown attribute 'replica_counts'"},
    {"HloModule m: ENTRY e { ROOT a = f32[] constant(1) }, execution_thread=\"main\"", "1"},
    {HLO_CONVOLUTION ", convolution_kind=fprop", "21 32"},
    {HLO_CONVOLUTION ", convolution_kind=dgrad", "12 23"},
    {HLO_CONVOLUTION ", convolution_kind=other", "!fprop, dgrad or wgrad"},
    {CONVOLUTION(", window_reversal = array<i1: true>", ""), "12 23"},
    {CONVOLUTION(", window_reversals = array<i1: true>", ""), "!is it window_reversal?"},
    {CONVOLUTION(", flipped = true", ""), "!has no attribute flipped"},
    {CONVOLUTION("", "window_reversals = array<i1: true>"), "!is it window_reversal?"},
    {CONVOLUTION("", "strides = array<i64: 1>"), "!is it window_strides?"},
    {CONVOLUTION("", "flipped = true, my.window_reversal = true, xla_shape = \"f32[1,2,1]\""), "21 32"},
    {MAIN("2xf32", VECTOR "%y = stablehlo.reverse %a, axes = [0] : tensor<2xf32>"), "!has no attribute axes"},
    {MAIN("2x2xf32",
          VECTOR "%y = \"stablehlo.dot_general\"(%a, %a) {dot_dimension_numbers = #stablehlo.dot<summed = [0]>}"
                 " : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>"),
     "!has no attribute summed"},
};
EXAMPLE_TESTS(attributes)

#define UP_TO(n, shape) "i = s32[" #n "] iota(), iota_dimension=0; x = s32" shape " reshape(i); "

/* The tiled ones are worked out by the index formulas of XLA's docs/tiled_layout.md. */
static const example bitcasts[] = {
    {UP_TO(16, "[4,4]{1,0:T(2,2)}") "s32[16] bitcast(x)", "0 1 4 5 2 3 6 7 8 9 12 13 10 11 14 15"},
    {UP_TO(16, "[4,4]{0,1:T(2,2)}") "s32[16] bitcast(x)", "0 4 1 5 8 12 9 13 2 6 3 7 10 14 11 15"},
    {UP_TO(15, "[3,5]{1,0:T(2,2)}") "s32[24] bitcast(x)", "0 1 5 6 2 3 7 8 4 _ 9 _ 10 11 _ _ 12 13 _ _ 14 _ _ _"},
    {UP_TO(24, "[24]") "s32[3,5]{1,0:T(2,2)} bitcast(x)", "0 1 4 5 8 2 3 6 7 10 12 13 16 17 20"},
    {UP_TO(16, "[2,8]{1,0:T(2,4)(2,1)S(1)}") "s32[16] bitcast(x)", "0 8 1 9 2 10 3 11 4 12 5 13 6 14 7 15"},
    {UP_TO(12, "[3,2,2]{2,1,0:T(*,3,1)}") "s32[12] bitcast(x)", "0 2 4 1 3 5 6 8 10 7 9 11"},
    {UP_TO(3, "[3]{0:T(128)}") "s32[1,3]{1,0:T(1,256)} bitcast(x)", "0 1 2"},
    {UP_TO(3, "[3]{0:L(4)}") "s32[4] bitcast(x)", "0 1 2 _"},
    {"s32[1]{0:T(128)} bitcast(s32[]{:T(128)} 7)", "7"},
    {"u32[2] bitcast(u16[2,2]{1,0:T(2,2)(2,1)} {{1, 2}, {3, 4}})", "196609 262146"},
    {"s4[4]{0:E(4)} bitcast(u8[2] {33, 247})", "1 2 7 -1"},
    {"s4[2] bitcast(u8[2] {1, 15})", "1 -1"},
    {"u8[2] bitcast(pred[2] {true, false})", "1 0"},
    {"pred[2]{0:E(32)} bitcast(s32[2] {0, 1})", "0 1"},
    {"pred[1,2] bitcast-convert(u16[1] {256})", "0 1"},
    {UP_TO(4, "[2,2]") "s32[2,2]{1,0:T(8,128)} bitcast(x)", "!differ in size"},
    {UP_TO(4, "[4]{0:D(C)}") "s32[2,2] bitcast(x)", "!its memory is not known"},
    {UP_TO(4, "[4]{0:T(0)}") "s32[2,2] bitcast(x)", "!positive sizes"},
    {MAIN("3x2xf32", DENSE("a", "[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]",
                           "2x3xf32") "%y = \"mhlo.bitcast\"(%a) {source_layout = dense<[0, 1]> : tensor<2xindex>} : "
                                      "(tensor<2x3xf32>) -> tensor<3x2xf32>"),
     "1 4 2 5 3 6"},
};
EXAMPLE_TESTS(bitcasts)

static hlo_module *read_text(const char *text)
{
    hlo_module *module;
    hlo_diag diag;

    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    return module;
}

static hlo_status append(void *text, const void *bytes, size_t size)
{
    hlo_append(text, MAX_TEXT, "%.*s", (int)size, (const char *)bytes);
    return HLO_OK;
}

static void reprint(const char *snippet, hlo_print_form format, char *printed)
{
    char text[MAX_TEXT] = "";
    hlo_diag diag;

    expand_snippet(text, snippet);

    hlo_module *module = read_text(text);
    *printed = '\0';
    ck_assert_msg(hlo_module_print(module, format, append, printed, &diag) == HLO_OK, "%s", diag.message);
    hlo_module_free(module);
}

START_TEST(a_printed_bitcast_keeps_its_meaning)
{
    char printed[MAX_TEXT];

    for (int i = 0; i < 2 && bitcasts[_i].expected[0] != '!'; i++) {
        reprint(bitcasts[_i].snippet, i ? HLO_PRINT_HLO : HLO_PRINT_STABLEHLO, printed);
        check_example(&(example){printed, bitcasts[_i].expected}, NULL);
    }
}
END_TEST

#define PARTITIONS \
    "HloModule m, num_partitions=2 add { a = u32[] parameter(0) b = u32[] parameter(1) ROOT c = u32[] add(a, b) }"
#define SEND                                                                                                          \
    "ENTRY e { a = f32[] parameter(0) t = token[] after-all() s = (f32[], u32[], token[]) send(a, t), channel_id=1, " \
    "frontend_attributes={_xla_send_recv_source_target_pairs=\"{{0,1},{1,2}}\",n=\"3\"} d = token[] send-done(s), "   \
    "channel_id=1 }"

static const struct {
    const char *snippet;
    hlo_print_form format;
    const char *part;
} kept[] = {
    {PARTITIONS "ENTRY e { p = u32[] partition-id() ROOT s = u32[] all-reduce(p), channel_id=0, to_apply=add }",
     HLO_PRINT_HLO, "channel_id=0,"},
    {PARTITIONS "ENTRY e { p = u32[] partition-id() ROOT s = u32[] all-reduce(p), channel_id=0, to_apply=add }",
     HLO_PRINT_STABLEHLO, "channel_handle"},
    {"f32[] collective-broadcast(f32[] 1, s32[1] {0}), has_dynamic_root=true", HLO_PRINT_HLO, "has_dynamic_root=true"},
    {SEND, HLO_PRINT_STABLEHLO, "source_target_pairs = dense<[[0, 1], [1, 2]]>"},
    {SEND, HLO_PRINT_HLO, "_xla_send_recv_source_target_pairs={{0, 1}, {1, 2}}"},
    {"f32[1,2]{0,1} custom-call(f32[1,2] {{1, 2}}), custom_call_target=\"mine\"", HLO_PRINT_STABLEHLO,
     "operand_layouts = [dense<[1, 0]> : tensor<2xindex>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]"},
    {"f32[] custom-call(), custom_call_target=\"mine\", window={size=3 pad=1_1}, dim_labels=bf0?_oi0?->bf0?, "
     "feature_group_count=2",
     HLO_PRINT_HLO, "window={size=3 pad=1_1}, dim_labels=bf0?_oi0?->bf0?, feature_group_count=2"},
};

START_TEST(printing_keeps_what_was_read)
{
    char printed[MAX_TEXT];

    reprint(kept[_i].snippet, kept[_i].format, printed);
    ck_assert_msg(strstr(printed, kept[_i].part), "%s", printed);
}
END_TEST

START_TEST(ports_have_the_names_that_jax_gave)
{
    hlo_module *module = read_text("ENTRY e { a = f32[] parameter(0), metadata={op_name=\"p[\\'enc/w (old)\\']\"}"
                                   "b = f32[] parameter(1), metadata={op_name=\"jit(f)/mul\"} }");

    ck_assert_str_eq(hlo_module_parameter(module, 0).name, "p['enc/w (old)']");
    ck_assert_str_eq(hlo_module_parameter(module, 1).name, "b");
    hlo_module_free(module);
    module = read_text("func.func @main(%t: !stablehlo.token, %x: tensor<f32>) -> (!stablehlo.token, tensor<f32> "
                       "{jax.result_info = \"result['loss']\"}) { return %t, %x : !stablehlo.token, tensor<f32> }");
    ck_assert_str_eq(hlo_module_result(module, 0).name, "result['loss']");
    hlo_module_free(module);
}
END_TEST

TESTS(meaning)
{
    ADD_TABLE_TEST(tc, a_printed_bitcast_keeps_its_meaning, bitcasts);
    ADD_TABLE_TEST(tc, printing_keeps_what_was_read, kept);
    tcase_add_test(tc, ports_have_the_names_that_jax_gave);
}
