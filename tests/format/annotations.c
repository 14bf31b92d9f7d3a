/* Annotations last through the readers, the copies and the printers. */
#include <string.h>

#include "format/hlo/harness.h"
#include "plan/passes.h"
#include "support/page.h"

#define T "tensor<4x2xf32>"
#define ROWS "<@mesh, [{\"x\", ?}p1, {}], replicated={\"y\"}>"
#define PARTS "<@mesh, [{\"y\":(1)2}, {\"x\"}]>"

static const char shardy[] =
    "module attributes {mhlo.num_partitions = 8 : i32} {\n"
    "sdy.mesh @mesh = <[\"x\"=2, \"y\"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>\n"
    "func.func @main(%a: " T " {sdy.sharding = #sdy.sharding" ROWS ", mhlo.layout_mode = \"{0,1}\"})\n"
    "    -> (" T " {sdy.sharding = #sdy.sharding" PARTS ", mhlo.memory_kind = \"pinned_host\"}) {\n"
    "  %b = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[" PARTS "]>,\n"
    "      mhlo.frontend_attributes = {fuse = \"no\"}} : " T "\n"
    "  %c = sdy.sharding_constraint %b " ROWS " : " T "\n"
    "  %d = sdy.manual_computation(%c) in_shardings=[<@mesh, [{\"x\", \"y\":(1)2}, {}]>]\n"
    "      out_shardings=[<@mesh, [{\"x\"}, {}]>] manual_axes={\"x\"} (%part: tensor<2x2xf32>) {\n"
    "    sdy.return %part : tensor<2x2xf32>\n"
    "  } : (" T ") -> " T "\n"
    "  return %d : " T "\n}\n}";

static const char mhlo[] =
    "func.func @main(%a: " T " {mhlo.sharding = \"{devices=[2,1]0,1}\"}) -> (" T
    " {mhlo.sharding = \"{replicated}\"}, " T ") {\n"
    "  %k = stablehlo.constant {mhlo.sharding = \"{maximal device=1}\"} dense<1.0> : " T "\n"
    "  %b:2 = \"stablehlo.sort\"(%a, %k) ({^bb0(%p: tensor<f32>, %q: tensor<f32>, %r: tensor<f32>, %s: tensor<f32>):\n"
    "    %lt = stablehlo.compare LT, %p, %q : (tensor<f32>, tensor<f32>) -> tensor<i1>\n"
    "    stablehlo.return %lt : tensor<i1>}) {dimension = 0, mhlo.sharding = \"{{devices=[1,2]0,1}, {replicated}}\"}\n"
    "    : (" T ", " T ") -> (" T ", " T ")\n"
    "  return %b#0, %b#1 : " T ", " T "\n}";

static const char xla[] =
    "HloModule m, entry_computation_layout={(f32[4,2]{0,1})->(f32[4,2]{1,0}, f32[2,4]{0,1})}, num_partitions=2,\n"
    "    replica_count=3\n"
    "ENTRY e {\n"
    "  a = f32[4,2]{1,0} parameter(0), sharding={devices=[2,1]<=[2]}, frontend_attributes={p=\"q\"}\n"
    "  b = f32[4,2]{1,0:T(8,128)} negate(a), backend_config={\"queue\":\"3\"}, frontend_attributes={fuse=\"no\"}\n"
    "  c = f32[2,4]{1,0} transpose(b), dimensions={1,0}, backend_config=\"a \\\"text\\\"\"\n"
    "  ROOT t = (f32[4,2], f32[2,4]) tuple(b, c), sharding={{replicated}, /*index=1*/{devices=[1,2]1,0}}\n}";

static const struct {
    const char *module;
    hlo_print_form form;
    const char *wanted;
    bool needs_a_tuple; /* which flattening takes apart */
} kept[] = {
    {shardy, HLO_PRINT_STABLEHLO, "mhlo.num_partitions = 8 : i32", false},
    {shardy, HLO_PRINT_STABLEHLO, "sdy.mesh @mesh = <[\"x\"=2, \"y\"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>", false},
    {shardy, HLO_PRINT_STABLEHLO, "%a: " T " {mhlo.layout_mode = \"{0,1}\", sdy.sharding = #sdy.sharding" ROWS "}",
     false},
    {shardy, HLO_PRINT_STABLEHLO, "{mhlo.memory_kind = \"pinned_host\", sdy.sharding = #sdy.sharding" PARTS "})",
     false},
    {shardy, HLO_PRINT_STABLEHLO, "{\"fuse\" = \"no\"}, sdy.sharding = #sdy.sharding_per_value<[" PARTS "]>}", false},
    {shardy, HLO_PRINT_STABLEHLO, "%c = sdy.sharding_constraint %b " ROWS " : " T, false},
    {shardy, HLO_PRINT_STABLEHLO, "in_shardings = #sdy.sharding_per_value<[<@mesh, [{\"x\", \"y\":(1)2}, {}]>]>",
     false},
    {mhlo, HLO_PRINT_STABLEHLO, "(%a: " T " {mhlo.sharding = \"{devices=[2,1]0,1}\"})", false},
    {mhlo, HLO_PRINT_STABLEHLO, "-> (" T " {mhlo.sharding = \"{replicated}\"}, " T ")", false},
    {mhlo, HLO_PRINT_STABLEHLO, "stablehlo.constant {mhlo.sharding = \"{maximal device=1}\"} dense", false},
    {mhlo, HLO_PRINT_STABLEHLO, "mhlo.sharding = \"{{devices=[1,2]0,1}, {replicated}}\"", false},
    {mhlo, HLO_PRINT_HLO, "parameter(0), sharding={devices=[2,1]0,1}", false},
    {mhlo, HLO_PRINT_HLO, "sharding={{devices=[1,2]0,1}, {replicated}}", false},
    {"sdy.mesh @m = <[\"x\"=2, \"y\"=2]> func.func @main(%a: " T ") -> " T " {\n"
     "%b = sdy.sharding_constraint %a <@m, [{\"y\"}, {}]> : " T " return %b : " T " }",
     HLO_PRINT_HLO, "copy(%a), sharding={devices=[2,1,2]0,2,1,3 last_tile_dim_replicate}", false},
    {xla, HLO_PRINT_HLO, "replica_count=3, num_partitions=2", false},
    {xla, HLO_PRINT_HLO, "f32[4,2]{0,1} parameter(0), sharding={devices=[2,1]<=[2]}, frontend_attributes={p=\"q\"}",
     false},
    {xla, HLO_PRINT_HLO,
     "f32[4,2]{1,0:T(8,128)} negate(%a), frontend_attributes={fuse=\"no\"}, backend_config={\"queue\":\"3\"}", false},
    {xla, HLO_PRINT_HLO, "backend_config=\"a \\\"text\\\"\"", false},
    {xla, HLO_PRINT_HLO, "(f32[4,2]{1,0}, f32[2,4]{0,1}) tuple(%b, %c), sharding={{replicated}, {devices=[1,2]1,0}}",
     true},
    {xla, HLO_PRINT_STABLEHLO, "mhlo.layout_mode = \"{0,1}\", mhlo.sharding = \"{devices=[2,1]<=[2]}\"", false},
};

static page printed(const hlo_module *module, hlo_print_form form)
{
    page out = {.size = 0};
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_print(module, form, write_page, &out, &diag) == HLO_OK, "%s", diag.message);
    return out;
}

static void check_holds(const hlo_module *module, int row, const char *stage)
{
    page text = printed(module, kept[row].form);

    ck_assert_msg(strstr(text.text, kept[row].wanted), "%s, there is no %s in\n%.3000s", stage, kept[row].wanted,
                  text.text);
}

START_TEST(annotations_are_kept)
{
    hlo_module *module = must_read(kept[_i].module, strlen(kept[_i].module)), *copy, *flat;
    page text = printed(module, kept[_i].form);
    hlo_module *again = must_read(text.text, text.size);

    check_holds(module, _i, "as read");
    check_holds(again, _i, "read back");
    ck_assert_int_eq(hlo_copy_module(module, &(hlo_pass){0}, NULL, &copy, NULL), HLO_OK);
    check_holds(copy, _i, "copied");
    ck_assert_int_eq(hlo_flatten(module, NULL, 0, &flat, NULL), HLO_OK);
    if (!kept[_i].needs_a_tuple)
        check_holds(flat, _i, "flattened");
    hlo_module_free(flat);
    hlo_module_free(copy);
    hlo_module_free(again);
    hlo_module_free(module);
}
END_TEST

static const char *const modules[] = {shardy, mhlo, xla};

START_TEST(prepare_drops_annotations)
{
    hlo_module *module = must_read(modules[_i], strlen(modules[_i])), *special;

    ck_assert_uint_gt(hlo_annotated_count(module), 0);
    ck_assert_int_eq(hlo_specialize(module, &(hlo_prepare_options){0}, &special, NULL), HLO_OK);
    ck_assert_uint_eq(hlo_annotated_count(special), 0);
    hlo_module_free(special);
    hlo_module_free(module);
}
END_TEST

START_TEST(annotations_survive_damage)
{
    check_damage(modules[_i], strlen(modules[_i]));
}
END_TEST

TESTS(annotations)
{
    ADD_TABLE_TEST(tc, annotations_are_kept, kept);
    ADD_TABLE_TEST(tc, prepare_drops_annotations, modules);
    ADD_TABLE_TEST(tc, annotations_survive_damage, modules);
}
