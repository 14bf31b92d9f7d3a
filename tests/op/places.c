/* Some parts of libhlo have code for single ops. These tests take each op of the table through each such part, so a new
 * op fails here until the part handles it, or until a list below says that it does not. The tests of the reference's
 * cases, of the explanations and of the generator do the same for theirs. */
#include <math.h>
#include <string.h>

#include "oracle/judge/widen.h"
#include "plan/passes.h"
#include "run/kernels.h"
#include "support/page.h"
#include "trace/traced.h"

/* Each list has names without their dialect, with a space before and after each. */
static const char not_in_stablehlo[] =
    " stochastic_convert scaled_dot rng_get_and_update_state ragged_all_to_all run_parallel ";
static const char not_in_hlo[] =
    " uniform_quantize uniform_dequantize dynamic_iota dynamic_broadcast_in_dim real_dynamic_slice"
    " dynamic_pad dynamic_gather dynamic_conv collective_reduce manual_computation run_parallel ";
static const char without_exact_sources[] =
    " ragged_dot scaled_dot select_and_scatter batch_norm_inference batch_norm_training batch_norm_grad cholesky"
    " triangular_solve rng_bit_generator get_dimension_size set_dimension_size real_dynamic_slice dynamic_pad"
    " dynamic_conv ";
static const char without_bounded_tensors[] =
    " bitcast ragged_dot scaled_dot batch_norm_inference batch_norm_training batch_norm_grad cholesky"
    " triangular_solve fft rng_bit_generator real_dynamic_slice dynamic_pad dynamic_gather dynamic_conv ";

/* An op must be on the list just if the part does not handle it, so no list can go stale. */
#define CHECK_PLACE(op, is_handled, list, advice) check_place(op, is_handled, list, #list, advice)

static void check_place(hlo_opcode op, bool is_handled, const char *list, const char *list_name, const char *advice)
{
    hlo_text word = {""};

    hlo_append(word.text, sizeof word.text, " %s ", hlo_op_short_name(op));
    if (is_handled)
        ck_assert_msg(!strstr(list, word.text), "take%soff the list %s", word.text, list_name);
    else
        ck_assert_msg(strstr(list, word.text), "%s: %s, or put it on the list %s", hlo_ops[op].name, advice, list_name);
}

static hlo_opcode op_at(int index)
{
    return hlo_op_named(hlo_op_name((size_t)index), strlen(hlo_op_name((size_t)index)));
}

static hlo_module *example_of(hlo_opcode op)
{
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_op_example(NULL, hlo_ops[op].name, &module, &diag) == HLO_OK, "%s: %s", hlo_ops[op].name,
                  diag.message);
    return module;
}

static hlo_trace *trace_of(hlo_opcode op, const hlo_module *module)
{
    hlo_trace *trace = NULL;
    hlo_diag diag = {0};

    ck_assert_msg(run_traced(module, NULL, &trace, &diag) == HLO_OK, "%s: %s", hlo_ops[op].name, diag.message);
    return trace;
}

static void check_same_results(hlo_opcode op, const hlo_module *a, const hlo_module *b)
{
    hlo_trace *of_a = trace_of(op, a), *of_b = trace_of(op, b);
    const hlo_event *x = last_event(of_a, "return"), *y = last_event(of_b, "return");

    ck_assert_uint_eq(x->result_count, y->result_count);
    for (size_t i = 0; i < x->result_count; i++) {
        const hlo_tensor *first = &x->results[i].tensor, *second = &y->results[i].tensor;
        size_t size = (size_t)hlo_tensor_count(first) * hlo_dtype_size(first->dtype);
        ck_assert_str_eq(hlo_tensor_text(first).text, hlo_tensor_text(second).text);
        ck_assert_msg(size == 0 || memcmp(first->data, second->data, size) == 0,
                      "%s means something else once it is printed", hlo_ops[op].name);
    }
    hlo_trace_free(of_a);
    hlo_trace_free(of_b);
}

/* A printer may refuse an op. What it does print must read back, and mean the same. */
static bool prints(hlo_opcode op, hlo_print_form form)
{
    hlo_module *module = example_of(op);
    page out = {.size = 0};
    hlo_status status = hlo_module_print(module, form, write_page, &out, NULL);

    ck_assert(status == HLO_OK || status == HLO_UNSUPPORTED);
    if (status == HLO_OK) {
        hlo_module *read_back = module_of(out.text);
        check_same_results(op, module, read_back);
        hlo_module_free(read_back);
    }
    hlo_module_free(module);
    return status == HLO_OK;
}

START_TEST(the_printers_and_the_readers)
{
    hlo_opcode op = op_at(_i);

    CHECK_PLACE(op, prints(op, HLO_PRINT_STABLEHLO), not_in_stablehlo, "print it in lib/format/print/mlir.c");
    CHECK_PLACE(op, prints(op, HLO_PRINT_HLO), not_in_hlo,
                "if XLA has the op, give it its HLO name, and spell its attributes in lib/format/hlo/spelling.c");
}
END_TEST

static void ignore_source(void *user, size_t operand, int64_t element)
{
    (void)user;
    (void)operand;
    (void)element;
}

START_TEST(the_sources_of_an_element)
{
    hlo_opcode op = op_at(_i);

    if (!hlo_op_is_structured(op))
        return;

    hlo_module *module = example_of(op);
    hlo_trace *trace = trace_of(op, module);
    CHECK_PLACE(op, hlo_event_sources(last_event(trace, hlo_ops[op].name), 0, 0, ignore_source, NULL),
                without_exact_sources, "read its formula backward in lib/trace/");
    hlo_trace_free(trace);
    hlo_module_free(module);
}
END_TEST

START_TEST(bounded_dimensions)
{
    hlo_opcode op = op_at(_i);

    if (hlo_op_is_structured(op))
        CHECK_PLACE(op, hlo_takes_bounded_tensors(op), without_bounded_tensors,
                    "give it a rule in lib/plan/bounded/pass.c");
}
END_TEST

/* The judge rounds the results of elementwise ops and of sums. It would hold any other op to exact results. */
START_TEST(the_judge_allows_for_rounding)
{
    hlo_opcode op = op_at(_i);
    bool rounds = hlo_ops[op].numeric == HLO_NUMERIC_ROUNDED || hlo_ops[op].numeric == HLO_NUMERIC_APPROXIMATE;

    ck_assert_msg(!(rounds && hlo_op_is_structured(op)), "%s: a structured op that rounds needs the numeric class SUM",
                  hlo_ops[op].name);
}
END_TEST

static bool has_reference_kernel(hlo_opcode op)
{
    for (unsigned id = op * HLO_KERNELS_PER_OP; id < (op + 1) * HLO_KERNELS_PER_OP; id++)
        if (hlo_kernel_function(id) && strstr(hlo_kernel_name(id), "hlo_ref_"))
            return true;
    return false;
}

/* The judge never meets an op that prepare rewrites. This test includes the ops that only prepare makes. */
START_TEST(the_judge_knows_how_each_sum_rounds)
{
    int count = 0;

    for (hlo_opcode op = 1; op < HLO_OP_LIMIT; op++) {
        if (!hlo_ops[op].name || hlo_ops[op].numeric != HLO_NUMERIC_SUM || !has_reference_kernel(op))
            continue;
        ck_assert_msg(
            hlo_site_kind_of_sum(op) != HLO_SITE_PLAIN,
            "%s: add it to hlo_site_kind_of_sum in lib/oracle/judge/widen.c, or rewrite it in lib/plan/lower/",
            hlo_ops[op].name);
        count++;
    }
    ck_assert_int_gt(count, 0);
}
END_TEST

enum { POINTS = 1024, POINTS_PER_UNIT = 128 };

/* The op on the points around zero, with -1.5 for any other operand. NULL if it takes no such operands. */
static hlo_module *sweep_of(hlo_opcode op)
{
    hlo_builder *b = hlo_builder_new(NULL);
    hlo_type type = hlo_tensor_type(b, HLO_F64, 1, (int64_t[]){POINTS});
    hlo_module *module = NULL;
    double points[POINTS], other[POINTS];

    for (int i = 0; i < POINTS; i++) {
        points[i] = (i + 0.5 - POINTS / 2.0) / POINTS_PER_UNIT;
        other[i] = -1.5;
    }
    hlo_begin_function(b, "main");
    hlo_value x = hlo_constant(b, type, points, sizeof points), y = hlo_constant(b, type, other, sizeof other);
    hlo_value result = hlo_op(b, hlo_ops[op].name, (hlo_value[]){x, y, y}, (size_t)hlo_ops[op].operand_count, NULL, 0);
    return hlo_builder_finish(b, hlo_end_function(b, &result, 1), &module, NULL) == HLO_OK ? module : NULL;
}

/* A jump is a large change between two small ones. Around a pole, all changes are large. */
static bool has_a_jump(const double *y)
{
    const double large = 0.25, small = 0.02;

    for (int i = 2; i + 1 < POINTS; i++)
        if (fabs(y[i] - y[i - 1]) > large && fabs(y[i - 1] - y[i - 2]) < small && fabs(y[i + 1] - y[i]) < small)
            return true;
    return false;
}

START_TEST(the_judge_knows_which_functions_jump)
{
    hlo_opcode op = op_at(_i);
    hlo_module *module = hlo_ops[op].role == HLO_ROLE_ELEMENTWISE ? sweep_of(op) : NULL;

    if (!module)
        return;

    hlo_trace *trace = trace_of(op, module);
    hlo_tensor result = last_event(trace, "return")->results[0].tensor;
    if (result.dtype == HLO_F64)
        ck_assert_msg(has_a_jump(result.data) == hlo_has_jumps(op),
                      "%s: hlo_has_jumps in lib/oracle/judge/facts.c is wrong about it", hlo_ops[op].name);
    hlo_trace_free(trace);
    hlo_module_free(module);
}
END_TEST

TESTS(places)
{
    int count = 0;

    while (hlo_op_name((size_t)count))
        count++;
    tcase_add_loop_test(tc, the_printers_and_the_readers, 0, count);
    tcase_add_loop_test(tc, the_sources_of_an_element, 0, count);
    tcase_add_loop_test(tc, bounded_dimensions, 0, count);
    tcase_add_loop_test(tc, the_judge_allows_for_rounding, 0, count);
    tcase_add_test(tc, the_judge_knows_how_each_sum_rounds);
    tcase_add_loop_test(tc, the_judge_knows_which_functions_jump, 0, count);
}
