/* Fails the Nth allocation, for every N, through judging and locating. */
#include "judge/support.h"
#include "support/failing.h"

static float x_data[] = {0.5F, -1};
static const hlo_tensor x = {HLO_F32, 1, (const int64_t[]){2}, x_data};

/* It has each kind of site that allocates. */
#define EVERY_SITE                                                                                                   \
    "x = f32[2] parameter(0); b = bf16[2] convert(x); u = u16[2] bitcast-convert(b); s = f32[] reduce(x, f32[] 0), " \
    "dimensions={0}, to_apply=add; m = f32[] reduce(x, s), dimensions={0}, to_apply=max; o = f32[2] sort(x), "       \
    "dimensions={0}, to_apply=less; f32[2] scatter(o, u16[1] {0}, m), update_window_dims={}, "                       \
    "inserted_window_dims={0}, "                                                                                     \
    "scatter_dims_to_operand_dims={0}, index_vector_dim=0, to_apply=second"
/* In the first the judge finds factors by their tags, and in the second it tries other readings. */
#define FACTORED                                                                                                  \
    "x = f32[2] parameter(0); a = f32[2,2] broadcast(x), dimensions={0}; e = (f32[2,2], f32[2]) custom-call(a), " \
    "custom_call_target=\"Eigh\", backend_config=\"1,1,15,1e-6\"; f32[2] get-tuple-element(e), index=1"
#define READ_OTHERWISE                                                                                            \
    "x = f32[2] parameter(0); i = s32[2] shift-left(s32[2] {1, 1}, s32[2] {33, 33}); c = f32[2] convert(i); f = " \
    "f32[1,2] reshape(c); "                                                                                       \
    "f32[2] reduce(f, f32[] 3), dimensions={0}, to_apply=add"
#define CHAIN "x = f32[2] parameter(0); n = f32[2] negate(x); f32[2] floor(n)"
#define LOOP                                                                                                          \
    "!t = tensor<2xf32> !p = tensor<i1> func.func @main(%a: !t) -> !t { %yes = stablehlo.constant dense<true> : !p\n" \
    "%w:2 = stablehlo.while(%go = %yes, %x = %a) : !p, !t cond { stablehlo.return %go : !p } do {\n"                  \
    "%y = \"stablehlo.if\"(%go) ({ %n = stablehlo.negate %x : !t stablehlo.return %n : !t },\n"                       \
    "{ stablehlo.return %x : !t }) : (!p) -> !t\n"                                                                    \
    "%no = stablehlo.not %go : !p stablehlo.return %no, %y : !p, !t } return %w#1 : !t }"

static hlo_status judge_with(const hlo_module *module, int has_tolerance, hlo_diag *diag)
{
    hlo_judge_options options = {.size = sizeof options, .has_tolerance = has_tolerance};
    hlo_verdict *verdict = NULL;
    hlo_status status = hlo_judge(module, &x, 1, &x, 1, &options, &verdict, diag);

    if (status == HLO_OK && hlo_verdict_is_right(verdict))
        ck_abort_msg("a wrong result passes");
    hlo_verdict_free(verdict);
    return status;
}

static hlo_status judge(const hlo_module *module, hlo_diag *diag)
{
    HLO_TRY(judge_with(module, 1, diag));
    return judge_with(module, 0, diag);
}

/* A tolerance takes the same way through the search, with far fewer runs. */
static hlo_status diff_with(const hlo_module *module, misreader fault, hlo_diag *diag)
{
    hlo_judge_options judging = {.size = sizeof judging, .has_tolerance = 1};
    hlo_diff_options options = {.size = sizeof options, .judge = &judging};
    hlo_backend backend = misreading_backend(&fault);
    hlo_finding *finding = NULL;
    hlo_status status = hlo_diff(module, &x, 1, &backend, &options, &finding, diag);

    if (status == HLO_OK && !finding->culprit)
        ck_abort_msg("no culprit is found");
    hlo_finding_free(finding);
    misreader_release(&fault);
    return status;
}

static hlo_status diff_wrong(const hlo_module *module, hlo_diag *diag)
{
    return diff_with(module, (misreader){.from = "stablehlo.negate", .to = "stablehlo.abs"}, diag);
}

static hlo_status diff_fused(const hlo_module *module, hlo_diag *diag)
{
    return diff_with(module, (misreader){.from = "stablehlo.floor", .to = "stablehlo.ceil", .only_with = "negate"},
                     diag);
}

static hlo_status diff_refusal(const hlo_module *module, hlo_diag *diag)
{
    return diff_with(module, (misreader){.from = "stablehlo.negate", .fails_as = HLO_BACKEND_REFUSED}, diag);
}

static hlo_status diff_right(const hlo_module *module, hlo_diag *diag)
{
    misreader no_fault = {.from = "absent", .to = ""};
    hlo_backend backend = misreading_backend(&no_fault);
    hlo_finding *finding = NULL;
    hlo_status status = hlo_diff(module, &x, 1, &backend, NULL, &finding, diag);

    if (status == HLO_OK && finding->ruling != HLO_RIGHT)
        ck_abort_msg("right results are not found right: %s", finding->reason);
    hlo_finding_free(finding);
    misreader_release(&no_fault);
    return status;
}

static hlo_status diff_replies(const hlo_module *module, hlo_diag *diag)
{
    hlo_reply whole = {.results = &x, .result_count = 1}, values = {.results = (hlo_tensor[]){x, x}, .result_count = 2};
    hlo_test_case *exposed = NULL;
    hlo_finding *finding = NULL;
    hlo_status status = hlo_expose_values(module, &x, 1, &exposed, diag);

    if (status == HLO_OK)
        status = hlo_diff_replies(module, &x, 1, &whole, &values, NULL, &finding, diag);
    hlo_finding_free(finding);
    hlo_test_case_free(exposed);
    return status;
}

static hlo_status cut_out(const hlo_module *module, hlo_diag *diag)
{
    hlo_test_case *cut = NULL;
    hlo_status status = hlo_cut_out(module, &x, 1, "n", 0, NULL, &cut, diag);

    hlo_test_case_free(cut);
    return status;
}

static hlo_status make_up_and_compare(const hlo_module *module, hlo_diag *diag)
{
    hlo_run_options run = {.size = sizeof run};
    hlo_random_options options = {.size = sizeof options, .run = &run};
    hlo_tensor arg = {HLO_F32, 1, x.dims, (float[2]){0}};
    hlo_verdict *verdict = NULL;

    HLO_TRY(hlo_random_args(module, &arg, 1, &options, diag));

    hlo_status status = hlo_judge_rewrite(module, module, &arg, 1, NULL, &verdict, diag);
    hlo_verdict_free(verdict);
    return status;
}

static const struct {
    const char *snippet;
    hlo_status (*work)(const hlo_module *module, hlo_diag *diag);
} tasks[] = {{EVERY_SITE, judge},     {LOOP, diff_wrong}, {CHAIN, diff_fused},          {CHAIN, diff_refusal},
             {CHAIN, diff_replies},   {LOOP, cut_out},    {CHAIN, make_up_and_compare}, {FACTORED, judge},
             {READ_OTHERWISE, judge}, {LOOP, diff_right}};

typedef struct {
    hlo_module *module;
    hlo_status (*work)(const hlo_module *module, hlo_diag *diag);
} job;

static hlo_status do_job(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const job *j = subject;

    (void)config;
    return j->work(j->module, diag);
}

START_TEST(survives)
{
    job j = {module_of(tasks[_i].snippet, failing_config()), tasks[_i].work};

    fail_each_allocation(do_job, &j);
    hlo_module_free(j.module);
}
END_TEST

TESTS(allocations)
{
    tcase_set_timeout(tc, 300);
    ADD_TABLE_TEST(tc, survives, tasks);
}
