/* What counts as a failure, and what to call its cause. */
#include "oracle/reduce/reducer.h"

static void describe_verdict(const hlo_verdict *verdict, hlo_failure *failure)
{
    const hlo_result_verdict *result;

    for (size_t i = 0; !failure->message[0] && (result = hlo_verdict_result(verdict, i)); i++)
        if (result->is_misshapen)
            hlo_append(failure->message, sizeof failure->message, "result %zu: %s", i, result->pattern);
        else if (result->wrong)
            hlo_append(failure->message, sizeof failure->message, "result %zu, %s: %" PRIu64 " wrong: %s", i,
                       hlo_tensor_text(&result->expected).text, result->wrong, result->pattern);
}

static hlo_status judge_reply(const hlo_test_case *c, const hlo_reply *reply, const hlo_judge_options *options,
                              hlo_failure *failure, hlo_diag *diag)
{
    hlo_verdict *verdict;

    HLO_TRY(
        hlo_judge(c->module, c->args.at, c->args.count, reply->results, reply->result_count, options, &verdict, diag));
    if (hlo_verdict_ruling(verdict) == HLO_WRONG) {
        failure->kind = HLO_WRONG_RESULTS;
        describe_verdict(verdict, failure);
    } else if (hlo_verdict_ruling(verdict) == HLO_INCONCLUSIVE) {
        failure->code = HLO_NOT_DECIDED;
        hlo_append(failure->message, sizeof failure->message, "%s", hlo_verdict_reason(verdict));
    }
    hlo_verdict_free(verdict);
    return HLO_OK;
}

static hlo_failure failure_of(const hlo_reply *reply)
{
    switch (reply->outcome) {
    case HLO_BACKEND_REFUSED: return (hlo_failure){.kind = HLO_REFUSAL, .code = reply->code};
    case HLO_BACKEND_CRASHED: return (hlo_failure){.kind = HLO_CRASH};
    case HLO_BACKEND_HUNG: return (hlo_failure){.kind = HLO_HANG};
    case HLO_BACKEND_NOT_GIVEN: return (hlo_failure){.kind = HLO_NO_FAILURE, .code = HLO_NOT_TRIED};
    default: return (hlo_failure){.kind = HLO_NO_FAILURE, .code = HLO_PASSED};
    }
}

hlo_status hlo_find_failure(const hlo_test_case *c, const hlo_reply *reply, const hlo_reduce_options *options,
                            hlo_failure *failure, hlo_diag *diag)
{
    const char *message = reply->message ? reply->message : "";

    *failure = failure_of(reply);
    if (reply->outcome == HLO_BACKEND_RAN) {
        HLO_TRY(judge_reply(c, reply, options->judge, failure, diag));
        message = failure->message;
    } else {
        hlo_append(failure->message, sizeof failure->message, "%s", message);
    }
    if (failure->kind != HLO_NO_FAILURE && options->matches && !options->matches(options->user, message)) {
        failure->kind = HLO_NO_FAILURE;
        failure->code = HLO_PASSED;
    }
    return HLO_OK;
}

hlo_status hlo_try(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const hlo_backend *backend,
                   const hlo_reduce_options *options, hlo_failure *failure, hlo_diag *diag)
{
    hlo_test_case borrowed = {.module = (hlo_module *)module, .args = {(hlo_tensor *)args, arg_count, arg_count}};
    hlo_reduce_options resolved;
    hlo_reply reply = {0};

    if (!module || !backend || !backend->run || !failure)
        return hlo_fail(diag, HLO_INVALID, "trying needs a module, a backend, and somewhere to put the failure");
    hlo_copy_options(&resolved, sizeof resolved, options);
    HLO_TRY(backend->run(backend->user, module, args, arg_count, &reply, diag));
    return hlo_find_failure(&borrowed, &reply, &resolved, failure, diag);
}

/* The rarest family of element types in the module, since a compiler has separate code for each. */
static const char *element_family(const hlo_module *module)
{
    static const char *const names[] = {"int", "float", "narrow", "complex"};
    int64_t rarest = 0;

    for (hlo_value value = 1; value < module->store.values.count; value++) {
        hlo_dtype dtype = hlo_value_shape(hlo_module_graph(module), value).dtype;
        if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
            rarest = hlo_max(rarest, hlo_dtypes[dtype].bits <= 8 ? 2 : 1);
        if (hlo_dtype_is(dtype, HLO_KIND_INTEGER) && hlo_dtypes[dtype].bits < 8)
            rarest = hlo_max(rarest, 2);
        if (hlo_dtype_is(dtype, HLO_KIND_COMPLEX))
            rarest = 3;
    }
    return names[rarest];
}

static const char *placement_family(const hlo_module *module)
{
    if (module->partitions > 1)
        return "sharded-";
    for (int is_result = 0; is_result < 2; is_result++)
        for (uint32_t i = 0; i < module->annotations[is_result].count; i++)
            if (*hlo_annotation(module, (hlo_bearer){is_result, i}, HLO_LAYOUT))
                return "layout-";
    return "";
}

void hlo_name_cause(const hlo_test_case *reduced, const hlo_failure *failure, char *name, size_t size)
{
    static const char *const kinds[] = {"right", "wrong", "refusal", "crash", "hang"};
    const hlo_module *module = reduced->module;
    bool has[HLO_OP_LIMIT] = {false};
    char separator = '-';

    if (size == 0)
        return;
    name[0] = 0;
    hlo_append(name, size, "%s-%s%s", kinds[(size_t)failure->kind % HLO_COUNT(kinds)], placement_family(module),
               element_family(module));
    /* The scalar ops of reducers and of loop counters say little. */
    for (size_t i = 1; i < module->store.instrs.count; i++) {
        hlo_node op = {hlo_module_graph(module), &hlo_module_graph(module)->instrs[i]};
        has[hlo_opcode_of(&op)] |=
            hlo_result_count(&op) == 0 || hlo_is_in_entry(module, &op) || hlo_result_shape(&op, 0).rank > 0;
    }
    for (int op = HLO_OP_CONSTANT + 1; op < HLO_OP_LIMIT; op++)
        if (has[op]) {
            hlo_append(name, size, "%c%s", separator, hlo_op_short_name((hlo_opcode)op));
            separator = '+';
        }
}
