/* The same modules as text, as bytecode and as portable artifacts of several versions; and JAX's exports. */
#include <string.h>

#include "format/mlir_cases.h"
#include "graph/module.h"

static const char classic[] =
    "call(3) {1} -> f32[2,3]\n"
    "constant 1 0 0 1 1 0 0 0 1 -> pred[9]\n"
    "constant -8 7 -> s4[2]\n"
    "constant 1.5 -2 -> c128[3]\n"
    "reduce(10,14) dimensions=[1] {3} -> f32[2]\n"
    "compare(10,3) comparison_direction=LT compare_type=TOTALORDER\n"
    "lhs_contracting_dimensions=[1] rhs_contracting_dimensions=[1] precision_config=[1, 2] -> f32[2,2]\n"
    "offset_dims=[1] collapsed_slice_dims=[0] start_index_map=[0] index_vector_dim=1 slice_sizes=[1, 3]\n"
    "window_strides=[2] padding=[1, 1] lhs_dilation=[1] rhs_dilation=[1] window_reversal=[1]\n"
    "output_batch_dimension=0 output_feature_dimension=1 output_spatial_dimensions=[2]\n"
    "tuple(18,9)\n"
    "while(14) {4,5} -> f32[]\n"
    "function 5: f32[] returns 14\n"
    "all_gather(18) replica_groups=[1, 0] group_size=2 channel_id=5 all_gather_dim=0\n"
    "{list = [1, \"x\"], n = -3 : i32, on = true, scale = 0.25 : f32, uplo = 76 : ui8} api_version=2\n"
    "u8[2] f8e5m2[<=7,3] token\n"
    "alias 0 0";

static const char modern[] =
    "copy(1) -> f32[4,6]\n"
    "manual_computation(3) mesh=[2, 2] device_ids=[3, 2, 1, 0] manual_axes=[1] in_shardings=[1, -1, -1]\n"
    "out_shardings=[1, -1, -1] {2} -> f32[4,6]\n"
    "algorithm=dot_tf32_tf32_f32_x3\n"
    "all_gather(1) replica_groups=[3, 1, 2, 0] group_size=2\n"
    ": f32[4,6] f4e2m1fn[2] returns";

static const char quantized[] = "u8[2] quantized [1, 200, -1] 0.5:3 s8[2,3] quantized [-128, 127, 0] 0.5:1 0.25:0";

static const char extras[] = "constant 1 -2 -> f32[2]\n"
                             "top_k(2) k=1\n"
                             "{min_ulp_difference = 0, max_ulp_difference = 4}\n"
                             "{a = array<f32: 0.5>, b = array<i8: -1>, c = dense<\n"
                             "> : tensor<2xi8>, d, e = @main, f = #other.thing<1>}";

/* The wrapper takes all three arguments, and passes on the second, after the index of the CPU. */
static const char wrapped[] = "constant 1 -> s32[]\n"
                              ": s8[12,2] f32[3] u32[2] returns";

static const struct {
    const char *name, *lines;
    const char *when_cut; /* what each of its prefixes is refused with */
} files[] = {
    {"classic.mlir", classic, NULL},
    {"classic.0.9.0.mlirbc", classic, "truncated"},
    {"classic.0.14.0.mlirbc", classic, "truncated"},
    {"classic.1.0.0.mlirbc", classic, "truncated"},
    {"classic.plain3.mlirbc", classic, "truncated"},
    {"classic.plain6.mlirbc", classic, "truncated"},
    {"modern.mlir", modern, NULL},
    {"modern.1.16.0.mlirbc", modern, "truncated"},
    {"modern.plain6.mlirbc", modern, "truncated"},
    {"quantized.mlir", quantized, NULL},
    {"quantized.1.0.0.mlirbc", quantized, "truncated"},
    {"extras.mlir", extras, NULL},
    {"extras.plain6.mlirbc", extras, "truncated"},
    {"wrapped.jaxexport", wrapped, NULL},
    {"direct.jaxexport", "negate\n: f32[?,2] returns", NULL},
};

START_TEST(reads)
{
    sample input = fixture_sample(files[_i].name);

    ck_assert(hlo_is_jax_export(&(hlo_source){NULL, input.bytes, input.size, NULL}) ==
              (input.read == hlo_read_jax_export));
    expect_module(input, files[_i].lines);
    expect_survives_lack_of_memory(input);
    expect_survives_damage(input, files[_i].when_cut);
}
END_TEST

START_TEST(is_recognized_by_content)
{
    sample input = fixture_sample(files[_i].name);
    hlo_module *module;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_read(NULL, input.bytes, input.size, NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    hlo_module_free(module);
}
END_TEST

static const char *source_of(const hlo_module *module, hlo_opcode opcode)
{
    const hlo_graph *graph = hlo_module_graph(module);
    size_t i = 1;

    while (graph->instrs[i].op != opcode)
        i++;
    return graph->text + graph->labels[graph->instrs[i].label].source;
}

START_TEST(keeps_names_and_places)
{
    hlo_module *module = read_sample(fixture_sample(files[_i].name));

    ck_assert_str_eq(hlo_module_graph(module)->text + module->name, "classic");
    ck_assert_int_eq(module->replicas, 2);
    ck_assert_str_eq(hlo_module_parameter(module, 0).name, "pixels");
    ck_assert_str_eq(source_of(module, HLO_OP_COMPARE), "model.py:12");
    ck_assert_str_eq(source_of(module, HLO_OP_DOT_GENERAL), "model.py:13");
    hlo_module_free(module);
}
END_TEST

START_TEST(follows_aliases_of_locations)
{
    hlo_module *module = read_sample(text_sample(
        MAIN("%v: !V loc(#a), %w: !V loc(unknown)", "%r = stablehlo.abs %v : !V loc(#b)\n%n = stablehlo.negate %v : !V "
                                                    "loc(#c)") "#a = loc(\"x\") #b = loc(\"jit(f)/abs\"(#d)) #c = "
                                                               "loc(#c) #d = loc(\"f.py\":7:1)"));

    ck_assert_str_eq(hlo_module_parameter(module, 0).name, "x");
    ck_assert_str_eq(hlo_module_parameter(module, 1).name, "w");
    ck_assert_str_eq(source_of(module, HLO_OP_ABS), "f.py:7");
    ck_assert_str_eq(source_of(module, HLO_OP_NEGATE), "");
    hlo_module_free(module);
}
END_TEST

START_TEST(refuses_what_it_cannot_trust)
{
    sample export = fixture_sample("direct.jaxexport");

    export.size /= 2;
    expect_refusal(export, HLO_INVALID, "truncated");
    expect_refusal((sample){hlo_read_mlir_bytecode, "ML\xefR\x0f", 5, NULL}, HLO_UNSUPPORTED, "version 7");
}
END_TEST

TESTS(mlir_files)
{
    enum { CLASSIC_FILES = 6 };

    tcase_set_timeout(tc, 120);
    ADD_TABLE_TEST(tc, reads, files);
    ADD_TABLE_TEST(tc, is_recognized_by_content, files);
    tcase_add_loop_test(tc, keeps_names_and_places, 0, CLASSIC_FILES);
    tcase_add_test(tc, follows_aliases_of_locations);
    tcase_add_test(tc, refuses_what_it_cannot_trust);
}
