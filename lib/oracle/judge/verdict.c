#include "oracle/judge/verdict.h"

#include <string.h>

#include "base/float_mode.h"

enum { PATTERN_SIZE = 400 };

static bool are_alike(const hlo_tensor *a, const hlo_tensor *b)
{
    return a->dtype == b->dtype && a->rank == b->rank &&
           (a->rank == 0 || memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0);
}

static bool check_shape(hlo_verdict *verdict, hlo_result_verdict *result, const hlo_tensor *got)
{
    result->pattern = result->evidence = "";
    result->scale = 1;
    result->is_misshapen = !got || !result->expected.dtype || !are_alike(got, &result->expected);
    if (!result->is_misshapen)
        return true;
    result->ruling = HLO_WRONG;

    char *text = hlo_bump_allocate(&verdict->memory, PATTERN_SIZE, 1);
    if (!text)
        return false;
    if (!got)
        hlo_append(text, PATTERN_SIZE, "it is missing");
    else if (!result->expected.dtype)
        hlo_append(text, PATTERN_SIZE, "the module has no such result");
    else
        hlo_append(text, PATTERN_SIZE, "it is %s, but should be %s", hlo_tensor_text(got).text,
                   hlo_tensor_text(&result->expected).text);
    result->pattern = text;
    return true;
}

hlo_status hlo_verdict_begin(hlo_verdict *verdict, const hlo_claim *c, const hlo_tensor *shapes, size_t count,
                             hlo_diag *diag)
{
    verdict->count = count > c->result_count ? count : c->result_count;
    verdict->results = hlo_bump_allocate(&verdict->memory, verdict->count, sizeof *verdict->results);
    if (!verdict->results)
        return hlo_out_of_memory(diag);
    for (size_t i = 0; i < verdict->count; i++)
        if ((i < count && !hlo_tensor_like(&verdict->memory, &shapes[i], &verdict->results[i].expected)) ||
            !check_shape(verdict, &verdict->results[i], i < c->result_count ? &c->results[i] : NULL))
            return hlo_out_of_memory(diag);
    return HLO_OK;
}

hlo_status hlo_verdict_describe(hlo_verdict *verdict, size_t index, const hlo_tensor *got, const uint8_t *wrong,
                                hlo_diag *diag)
{
    hlo_result_verdict *result = &verdict->results[index];

    if (result->wrong == 0)
        return HLO_OK;
    result->ruling = HLO_WRONG;

    hlo_tensor worst = {got->dtype, 0, NULL, (char *)got->data + (size_t)result->index * hlo_dtype_size(got->dtype)};
    char *text = hlo_bump_allocate(&verdict->memory, PATTERN_SIZE, 1);
    if (!text || !hlo_tensor_copy(&verdict->memory, &worst, &result->got))
        return hlo_out_of_memory(diag);
    hlo_find_pattern(got, &result->expected, wrong, text, PATTERN_SIZE);
    result->pattern = text;
    return HLO_OK;
}

bool hlo_time_is_up(const hlo_claim *c, size_t runs)
{
    hlo_judge_progress progress = {runs, c->instruction, c->instruction_count};

    return c->options.progress && c->options.progress(c->options.progress_user, &progress) != 0;
}

static hlo_status check_claim(const hlo_claim *c, hlo_diag *diag)
{
    const hlo_judge_options *options = &c->options;

    if ((unsigned)options->device > HLO_DEVICE_ANY)
        return hlo_fail(diag, HLO_INVALID, "%d names no device", (int)options->device);
    if (!(options->atol >= 0 && options->rtol >= 0))
        return hlo_fail(diag, HLO_INVALID, "a tolerance must be a number that is not negative");
    HLO_TRY(hlo_check_args(c->module, c->args, c->arg_count, diag));
    return hlo_check_tensors(c->results, c->result_count, "result", diag);
}

hlo_status hlo_judge_claim(const hlo_claim *c, hlo_verdict **verdict, hlo_diag *diag)
{
    HLO_TRY(check_claim(c, diag));

    hlo_verdict *made = hlo_allocate(&c->module->store.config, 1, sizeof *made);
    if (!made)
        return hlo_out_of_memory(diag);
    made->config = c->module->store.config;
    made->memory.config = &made->config;

    hlo_status status;
    HLO_IN_IEEE_MODE(status = (c->options.has_tolerance ? hlo_judge_by_tolerance : hlo_judge_by_trials)(c, made, diag));
    if (status == HLO_OK)
        *verdict = made;
    else
        hlo_verdict_free(made);
    return status;
}

hlo_status hlo_judge(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const hlo_tensor *results,
                     size_t result_count, const hlo_judge_options *options, hlo_verdict **verdict, hlo_diag *diag)
{
    hlo_claim c = {
        .module = module, .args = args, .results = results, .arg_count = arg_count, .result_count = result_count};

    if (!module || !verdict)
        return hlo_fail(diag, HLO_INVALID, "judging needs a module, and somewhere to put the verdict");
    hlo_copy_options(&c.options, sizeof c.options, options);
    return hlo_judge_claim(&c, verdict, diag);
}

void hlo_verdict_free(hlo_verdict *verdict)
{
    if (!verdict)
        return;

    hlo_config config = verdict->config;
    hlo_bump_release(&verdict->memory);
    hlo_release(&config, verdict);
}

hlo_ruling hlo_verdict_ruling(const hlo_verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->results[i].ruling == HLO_WRONG)
            return HLO_WRONG;
    return *verdict->reason ? HLO_INCONCLUSIVE : HLO_RIGHT;
}

int hlo_verdict_is_right(const hlo_verdict *verdict)
{
    return hlo_verdict_ruling(verdict) == HLO_RIGHT;
}

const char *hlo_verdict_reason(const hlo_verdict *verdict)
{
    return hlo_verdict_ruling(verdict) == HLO_INCONCLUSIVE ? verdict->reason : "";
}

const hlo_result_verdict *hlo_verdict_result(const hlo_verdict *verdict, size_t index)
{
    return index < verdict->count ? &verdict->results[index] : NULL;
}

size_t hlo_verdict_runs(const hlo_verdict *verdict)
{
    return verdict->runs;
}
