#include <string.h>

#include "format/hlo/harness.h"
#include "graph/module.h"
#include "support/failing.h"
#include "support/page.h"

/* Frees the module. */
static page printed(hlo_module *module, int form)
{
    page out = {.size = 0};
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_print(module, (hlo_print_form)form, write_page, &out, &diag) == HLO_OK, "%s",
                  diag.message);
    hlo_module_free(module);
    return out;
}

START_TEST(reads_back)
{
    const sample *row = &samples[_i / 2];
    page first = printed(must_read(row->text, strlen(row->text)), _i % 2);
    hlo_module *module = must_read(first.text, first.size);

    if (row->results)
        ck_assert_str_eq(results_of(module, NULL, 0).text, row->results);

    page second = printed(module, _i % 2);
    ck_assert_msg(strcmp(first.text, second.text) == 0, "%s:\n%.1500s\n%.1500s", row->name, first.text, second.text);
}
END_TEST

START_TEST(keeps_the_bits_of_a_large_constant)
{
    uint32_t bits[100];
    hlo_builder *builder = hlo_builder_new(NULL);
    hlo_module *module = NULL;

    for (uint32_t i = 0; i < HLO_COUNT(bits); i++)
        bits[i] = i == 1 ? 0xff800123 : i * 0x9e3779b9;
    hlo_begin_function(builder, NULL);

    hlo_value floats = hlo_constant(builder, hlo_tensor_type(builder, HLO_F32, 1, (int64_t[]){100}), bits, sizeof bits);
    ck_assert_int_eq(hlo_builder_finish(builder, hlo_end_function(builder, &floats, 1), &module, NULL), HLO_OK);

    page text = printed(module, _i);
    module = must_read(text.text, text.size);
    ck_assert_mem_eq(module->blobs.at[module->blobs.count - 1].data, bits, sizeof bits);
    hlo_module_free(module);
}
END_TEST

static const struct {
    hlo_print_form form;
    hlo_status status;
    const char *module, *wanted;
} cases[] = {
    {HLO_PRINT_DOT, HLO_OK, "x = f32[] parameter(0), metadata={op_name=\"a\\\"];\\n\"}",
     "label=\"a\\\"];\\\\0a\" + \"\\nparameter\\nf32[]\""},
    {HLO_PRINT_DOT, HLO_OK,
     "x = f32[] parameter(0) y = f32[] call(x), to_apply={ p = f32[] parameter(0) n = negate(p) }",
     "return1 -> op2 [style=dashed]"},
    {HLO_PRINT_HLO, HLO_OK, "kernel = f32[12] constant({...})", "%kernel = f32[12] constant({...})"},
    {HLO_PRINT_STABLEHLO, HLO_UNSUPPORTED, "y = s8[] stochastic-convert(f32[] parameter(0), u32[] parameter(1))",
     "cannot print xla.stochastic_convert as StableHLO"},
    {HLO_PRINT_STABLEHLO, HLO_OK, "y = (f32[1], s32[1]) topk(f32[3] parameter(0)), k=1, largest=false",
     "\"mhlo.topk\", mhlo.attributes = {k = 1 : i64, largest = false}"},
    {HLO_PRINT_STABLEHLO, HLO_OK,
     "HloModule m, frontend_attributes={xla.sdy.meshes={m = #sdy.mesh<[]>}} ENTRY e { x = f32[] parameter(0) }",
     "attributes {mhlo.frontend_attributes = {\"xla.sdy.meshes\" = \"{m = #sdy.mesh<[]>}\"}}"},
    {HLO_PRINT_HLO, HLO_OK,
     "func.func @main(%x: tensor<4x1xf32>) { %r = \"stablehlo.all_to_all\"(%x) {split_dimension = 0, concat_dimension "
     "= 1, "
     "split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x1xf32>) -> tensor<2x2xf32> "
     "return }",
     "slice={[2:4:1], [0:1:1]}\n  %r = f32[2,2] concatenate("},
#define SHARD_MAP                                                                                                \
    "sdy.mesh @m = <[\"x\"=2, \"y\"=1], device_ids=[1, 0]> func.func @main(%x: tensor<2x2xf32>) {\n"             \
    "%r = sdy.manual_computation(%x) in_shardings=[<@m, [{}, {\"y\", \"x\"}]>] out_shardings=[<@m, [{}, {}]>]\n" \
    "manual_axes={\"x\", \"y\"} (%a: tensor<2x1xf32>) { sdy.return %a : tensor<2x1xf32> }\n"                     \
    ": (tensor<2x2xf32>) -> tensor<2x1xf32> return }"
    {HLO_PRINT_STABLEHLO, HLO_OK,
     "y = (f32[3,2,2]{1,2,0}, s32[3]) custom-call(f32[3,2,2]{1,2,0} parameter(0)), "
     "custom_call_target=\"lapack_spotrf_ffi\", "
     "backend_config={uplo = 76 : ui8}",
     "backend_config = {uplo = 76 : ui8}, api_version = 4 : i32, operand_layouts = [dense<[1, 2, 0]> : "
     "tensor<3xindex>], result_layouts = [dense<[1, 2, 0]> : tensor<3xindex>, dense<[0]> : tensor<1xindex>]"},
    {HLO_PRINT_HLO, HLO_OK,
     "x = f32[3,2,2]{1,2,0} parameter(0) y = (f32[3,2,2]{1,2,0}, s32[3]) custom-call(x), "
     "custom_call_target=\"lapack_spotrf_ffi\"",
     "(f32[3,2,2]{1,2,0}, s32[3]{0}) custom-call(%x), operand_layout_constraints={f32[3,2,2]{1,2,0}}, "
     "custom_call_target=\"lapack_spotrf_ffi\", api_version=API_VERSION_TYPED_FFI"},
    {HLO_PRINT_HLO, HLO_OK,
     "x = f32[2,2] parameter(0) y = f32[2,2]{0,1} custom-call(x, x), custom_call_target=\"lapack_strsm_ffi\" "
     "z = f32[4] bitcast(y)",
     "= f32[2,2]{0,1} custom-call(%x, %x)"},
    {HLO_PRINT_STABLEHLO, HLO_OK, SHARD_MAP,
     "<[<@m, [{}, {\"y\", \"x\"}]>]>, manual_axes = #sdy<manual_axes{\"x\", \"y\"}>"},
    {HLO_PRINT_STABLEHLO, HLO_OK, SHARD_MAP, "sdy.return %"},
#define QUANTIZED "func.func @main(%x: tensor<2x!quant.uniform<i8:f32:0, {0.5:1, 2.0:0}>>) { return }"
    {HLO_PRINT_STABLEHLO, HLO_OK, QUANTIZED, "!quant.uniform<i8<-128:127>:f32:0, {0.5:1, 2.0:0}>"},
    {HLO_PRINT_HLO, HLO_UNSUPPORTED, QUANTIZED, "cannot print a quantized type as HLO"},
};

START_TEST(prints_or_refuses)
{
    hlo_module *module = must_read(cases[_i].module, strlen(cases[_i].module));
    page out = {.size = 0};
    hlo_diag diag = {0};

    ck_assert_int_eq(hlo_module_print(module, cases[_i].form, write_page, &out, &diag), cases[_i].status);
    ck_assert_msg(strstr(cases[_i].status ? diag.message : out.text, cases[_i].wanted), "got %s%s", diag.message,
                  out.text);
    hlo_module_free(module);
}
END_TEST

typedef struct {
    hlo_module *module;
    hlo_print_form form;
} printing;

static hlo_status print_once(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const printing *task = subject;

    (void)config;
    return hlo_module_print(task->module, task->form, write_page, &(page){.size = 0}, diag);
}

START_TEST(survives_failures)
{
    const char *text = samples[_i / 3].text;
    printing task = {.form = (hlo_print_form)(_i % 3)};
    page full = {.size = PAGE_BYTES - 1};

    ck_assert_int_eq(hlo_module_read(failing_config(), text, strlen(text), NULL, &task.module, NULL), HLO_OK);
    fail_each_allocation(print_once, &task);
    ck_assert_int_eq(hlo_module_print(task.module, task.form, write_page, &full, NULL), HLO_LIMIT);
    hlo_module_free(task.module);
}
END_TEST

TESTS(print)
{
    tcase_add_loop_test(tc, reads_back, 0, 2 * SAMPLE_COUNT);
    tcase_add_loop_test(tc, keeps_the_bits_of_a_large_constant, 0, 2);
    ADD_TABLE_TEST(tc, prints_or_refuses, cases);
    tcase_add_loop_test(tc, survives_failures, 0, 3 * SAMPLE_COUNT);
}
