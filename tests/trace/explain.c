/* A new op, or a new attribute, fails here until it is explained. */
#include <string.h>

#include "support/page.h"
#include "trace/traced.h"

START_TEST(every_attribute_has_a_meaning)
{
    for (size_t i = 0; hlo_op_name(i); i++) {
        page out = {.size = 0};
        ck_assert_int_eq(hlo_op_explain(hlo_op_name(i), write_page, &out, NULL), HLO_OK);

        const char *line = strstr(out.text, "\nAttributes\n");
        for (line = line ? line + strlen("\nAttributes\n") : ""; *line == ' '; line = strchr(line, '\n') + 1)
            ck_assert_msg(line[2] == ' ' || strspn(strchr(line, '\n') + 1, " ") == 6,
                          "%s:%.30s: add a sentence to lib/explain/attributes.def", hlo_op_name(i), line);
    }
}
END_TEST

START_TEST(every_op_has_an_example_that_runs_it)
{
    for (size_t i = 0; hlo_op_name(i); i++) {
        hlo_module *module = NULL;
        hlo_trace *trace = NULL;
        hlo_diag diag = {0};
        ck_assert_msg(hlo_op_example(NULL, hlo_op_name(i), &module, &diag) == HLO_OK &&
                          run_traced(module, NULL, &trace, &diag) == HLO_OK,
                      "%s: %s", hlo_op_name(i), diag.message);
        ck_assert_uint_gt(last_event(trace, hlo_op_name(i))->result_count, 0);
        hlo_trace_free(trace);
        hlo_module_free(module);
    }
}
END_TEST

START_TEST(ops_are_found_by_any_name)
{
    ck_assert_str_eq(hlo_op_find("dot"), "stablehlo.dot_general");
    ck_assert_str_eq(hlo_op_find("top_k"), "chlo.top_k");
    ck_assert_str_eq(hlo_op_find("stablehlo.while"), "stablehlo.while");
    ck_assert(!hlo_op_find("") && !hlo_op_find(NULL) && !hlo_op_find("hlo.tile_product"));
}
END_TEST

TESTS(explain)
{
    tcase_add_test(tc, every_attribute_has_a_meaning);
    tcase_add_test(tc, every_op_has_an_example_that_runs_it);
    tcase_add_test(tc, ops_are_found_by_any_name);
}
