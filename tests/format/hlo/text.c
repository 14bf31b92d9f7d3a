#include <stdlib.h>
#include <string.h>

#include "format/hlo/harness.h"
#include "graph/module.h"

START_TEST(gives_the_results)
{
    hlo_module *module = must_read(samples[_i].text, strlen(samples[_i].text));

    if (samples[_i].results)
        ck_assert_str_eq(results_of(module, NULL, 0).text, samples[_i].results);
    hlo_module_free(module);
}
END_TEST

#define X "e { x = f32[4] parameter(0) "

static const struct {
    const char *text, *message;
} refusals[] = {
    {X "y = f32[4] relu(x) }", "1:29: unknown opcode 'relu'"},
    {X "\n y = negate(z) }", "2:13: the operand 'z' is not defined"},
    {X "x = negate(x) }", "'x' is defined twice"},
    {X "y = negate(s32[4] x) }", "given as s32[4], but it is f32[4]"},
    {X "y = f32[4] call(x), to_apply=e }", "recursion"},
    {X "y = f32[4] call(x), to_apply=f }", "no computation named 'f'"},
    {X "y = f32[4] parameter(2) }", "parameter number 2 is repeated or out of range"},
    {X "ROOT y = negate(x) ROOT z = negate(x) }", "only one ROOT"},
    {X "y = negate(x)", "end of the file"},
    {X "y = compare(x, x), direction=UP }", "direction is 'UP'"},
    {X "y = f32[4] conditional(x), branch_computations={} }", "conditional with 0 branches"},
    {X "y = f32[4] copy-start(x) }", "tuple of at least 2"},
    {X "y = convolution(x, x), dim_labels=bb_io->bf }", "dim_labels 'bb'"},
    {X "y = f32[4] all-reduce(x), replica_groups=[2,3]<=[4] }", "4 devices do not make 2 replica groups of 3"},
    {X "y = f32[4] all-reduce(x), replica_groups=mesh['a'=2] {'b'} }", "do not fit the mesh"},
    {"c = s8[2] constant({1, 128})", "128 is out of range for s8"},
    {"c = f16[] constant(1e6)", "1e6 is out of range for f16"},
    {"c = s8[2] constant({1})", "has 1 elements, not 2"},
    {"c = s8[2] constant({1, 2, 3})", "too many elements"},
    {"c = s8[99999999999] constant({1})", "has 1 elements"},
    {"c = float32[] parameter(0)", "unknown element type 'float32'"},
    {"c = f32[99999999999999999999] parameter(0)", "too large"},
    {"HloModule m, entry_computation_layout={()->s8[]} " X "}", "expected the ENTRY computation"},
    {"HloModule m, input_output_alias={ {3}: 0 } " X "}", "index [3] is out of range"},
};

START_TEST(refuses)
{
    hlo_module *module = NULL;
    hlo_diag diag = {0};
    char message[sizeof diag.message] = "";

    ck_assert_int_eq(hlo_module_read(NULL, refusals[_i].text, strlen(refusals[_i].text), NULL, &module, &diag),
                     HLO_INVALID);
    hlo_append(message, sizeof message, "%u:%u: %s", (unsigned)diag.line, (unsigned)diag.column, diag.message);
    ck_assert_msg(strstr(message, refusals[_i].message), "got %s", message);
}
END_TEST

static const struct {
    const char *text, *members;
} groups[] = {
    {"{{0,1,2},{3}}", "[0, 1, 2, 3, -1, -1]"},
    {"[3,2]<=[2,3]T(1,0)", "[0, 3, 1, 4, 2, 5]"},
    {"mesh['a'=2,'b'=3] {'a'}", "[0, 3, 1, 4, 2, 5]"},
    {"mesh['a'=4], device_ids=(3,2,1,0) {'a':(1)2}", "[3, 1, 2, 0]"},
    {"mesh['a'=2,'b'=2], device_ids=([2,2]T(1,0)) {'b'}", "[0, 2, 1, 3]"},
};

START_TEST(writes_out_replica_groups)
{
    char text[256] = "";

    hlo_append(text, sizeof text,
               "HloModule m, replica_count=6 " X "y = f32[4] collective-broadcast(x), replica_groups=%s }",
               groups[_i].text);

    hlo_module *module = must_read(text, strlen(text));
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_node op = hlo_body_node(graph, &graph->functions[module->entry], 0);
    ck_assert_str_eq(hlo_list_text(hlo_attr_list(&op, GROUP_MEMBERS)).text, groups[_i].members);
    hlo_module_free(module);
}
END_TEST

START_TEST(bounds_nesting)
{
    char text[4096] = "x = f32[] parameter(0) y = ";
    hlo_module *module = NULL;

    for (int i = 0; i < 300; i++)
        hlo_append(text, sizeof text, "%s", _i ? "abs(" : "(");
    ck_assert_int_eq(hlo_module_read(NULL, text, strlen(text), NULL, &module, NULL), HLO_LIMIT);
}
END_TEST

START_TEST(survives_damage)
{
    check_damage(samples[_i].text, strlen(samples[_i].text));
}
END_TEST

TESTS(text)
{
    ADD_TABLE_TEST(tc, gives_the_results, samples);
    ADD_TABLE_TEST(tc, refuses, refusals);
    ADD_TABLE_TEST(tc, writes_out_replica_groups, groups);
    ADD_TABLE_TEST(tc, survives_damage, samples);
    tcase_add_loop_test(tc, bounds_nesting, 0, 2);
}
