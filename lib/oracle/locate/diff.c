/* Judges what a backend has made of a whole module, then its instructions, and makes one ruling of both. */
#include "oracle/locate/search.h"

/* With no backend to ask, a fault that exposing hides can only be laid at the instruction that gives the wrong result.
 */
static hlo_status blame_result(hlo_search *s, const hlo_module *flat)
{
    hlo_values results = hlo_values_in(hlo_module_graph(flat), hlo_entry_record(flat)->results);

    for (size_t i = 0; i < results.count; i++) {
        hlo_node maker = hlo_definition(flat, results.at[i]);
        if (hlo_verdict_result(s->verdict, i)->wrong > 0 && hlo_opcode_of(&maker) != HLO_OP_NONE) {
            s->finding.needs_others = true;
            return hlo_name_instruction(s, &maker, &s->finding.culprit);
        }
    }
    return HLO_OK;
}

static hlo_status locate_in_reply(hlo_search *s, const hlo_subject *whole, const hlo_reply *exposed, bool *is_found)
{
    hlo_test_case *flat;
    size_t culprit;

    if (s->finding.outcome != HLO_BACKEND_RAN)
        return HLO_OK;
    HLO_TRY(hlo_flatten_case(whole, &flat, s->diag));

    hlo_status status = hlo_search_values(s, flat, exposed, &culprit, &(bool){false});
    *is_found = culprit != SIZE_MAX;
    if (status == HLO_OK && *is_found) {
        hlo_node op = hlo_entry_node(flat->module, culprit);
        status = hlo_name_instruction(s, &op, &s->finding.culprit);
    } else if (status == HLO_OK && s->finding.is_fault && !*s->skipped) {
        status = blame_result(s, flat->module);
    }
    hlo_test_case_free(flat);
    return status;
}

/* A backend is right to refuse what the reference refuses too. */
static hlo_status check_reference_runs(hlo_search *s, const hlo_subject *whole)
{
    hlo_bump memory = {.config = &s->config};
    hlo_tensor *results;
    size_t count;
    hlo_status status =
        hlo_run_reference(whole->module, whole->args, whole->arg_count, whole->run, &memory, &results, &count, s->diag);

    hlo_bump_release(&memory);
    return status;
}

static hlo_status take_reply(hlo_search *s, const hlo_subject *whole, const hlo_reply *reply)
{
    hlo_finding *finding = &s->finding;

    finding->outcome = reply->outcome;
    finding->is_fault = reply->outcome != HLO_BACKEND_COMPILED && reply->outcome != HLO_BACKEND_NOT_GIVEN;
    finding->message = reply->message ? hlo_bump_copy(&s->memory, reply->message, strlen(reply->message)) : "";
    s->code = reply->code;
    if (!finding->message)
        return hlo_out_of_memory(s->diag);
    if (reply->outcome == HLO_BACKEND_REFUSED)
        return check_reference_runs(s, whole);
    if (reply->outcome == HLO_BACKEND_RAN) {
        HLO_TRY(hlo_judge(whole->module, whole->args, whole->arg_count, reply->results, reply->result_count, &s->judge,
                          &s->verdict, s->diag));
        finding->is_fault = hlo_verdict_ruling(s->verdict) == HLO_WRONG;
    }
    return HLO_OK;
}

/* Instructions that are all right settle results that the test had too little power for. They do not explain outliers,
 * which may be the fault of a fusion that exposing has taken apart. */
static const char *reason_for_doubt(const hlo_search *s, bool has_judged_instructions)
{
    if (s->finding.outcome == HLO_BACKEND_NOT_GIVEN)
        return *s->finding.message ? s->finding.message : "the backend could not be given the module";
    if (!s->verdict)
        return "";
    if (!has_judged_instructions || s->verdict->has_outliers)
        return hlo_verdict_reason(s->verdict);
    if (*s->skipped)
        return s->skipped;
    return hlo_verdict_is_right(s->verdict) ? "" : s->unsettled;
}

/* Takes the replies from the backend, unless they are given. */
static hlo_status investigate(hlo_search *s, const hlo_subject *whole, const hlo_reply *const given[2], bool locates)
{
    hlo_finding *finding = &s->finding;
    bool is_found = false;
    hlo_reply reply;

    if (s->backend)
        HLO_TRY(hlo_ask_backend(s, whole, &reply));
    HLO_TRY(take_reply(s, whole, s->backend ? &reply : given[0]));

    /* A tolerance is chosen for the results, and need not suit the values on the way to them. */
    locates &= finding->is_fault || (s->verdict && !s->judge.has_tolerance);
    if (locates && s->backend)
        HLO_TRY(hlo_locate(s, whole, finding->is_fault, &is_found));
    else if (locates)
        HLO_TRY(locate_in_reply(s, whole, given[1], &is_found));
    finding->is_fault |= is_found;
    finding->reason = finding->is_fault ? "" : reason_for_doubt(s, locates);
    finding->ruling = *finding->reason ? HLO_INCONCLUSIVE : HLO_RIGHT;
    if (finding->is_fault)
        finding->ruling = HLO_WRONG;
    return HLO_OK;
}

static hlo_status diff(hlo_subject whole, const hlo_backend *backend, const hlo_reply *const given[2],
                       const hlo_diff_options *options, hlo_finding **finding, hlo_diag *diag)
{
    hlo_diff_options chosen;

    HLO_TRY(hlo_check_args(whole.module, whole.args, whole.arg_count, diag));

    hlo_search *s = hlo_allocate(&whole.module->store.config, 1, sizeof *s);
    if (!s)
        return hlo_out_of_memory(diag);
    *s = (hlo_search){
        .config = whole.module->store.config, .memory = {.config = &s->config}, .backend = backend, .diag = diag};
    hlo_copy_options(&chosen, sizeof chosen, options);
    hlo_copy_options(&s->judge, sizeof s->judge, chosen.judge);
    s->judge.size = sizeof s->judge;
    whole.run = s->judge.run;

    hlo_status status = investigate(s, &whole, given, !chosen.skips_locating);
    hlo_release(&s->config, s->fused_kinds.at);
    s->finding.verdict = s->verdict;
    s->finding.cut = s->cut;
    s->finding.cut_verdict = s->cut_verdict;
    if (status == HLO_OK)
        *finding = &s->finding;
    else
        hlo_finding_free(&s->finding);
    return status;
}

hlo_status hlo_diff(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const hlo_backend *backend,
                    const hlo_diff_options *options, hlo_finding **finding, hlo_diag *diag)
{
    if (!module || !backend || !backend->run || !finding)
        return hlo_fail(diag, HLO_INVALID, "a diff needs a module, a backend, and somewhere to put the finding");
    return diff((hlo_subject){module, args, arg_count, NULL}, backend, NULL, options, finding, diag);
}

hlo_status hlo_diff_replies(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const hlo_reply *whole,
                            const hlo_reply *exposed, const hlo_diff_options *options, hlo_finding **finding,
                            hlo_diag *diag)
{
    if (!module || !whole || !exposed || !finding)
        return hlo_fail(diag, HLO_INVALID, "a diff needs a module, two replies, and somewhere to put the finding");
    return diff((hlo_subject){module, args, arg_count, NULL}, NULL, (const hlo_reply *const[]){whole, exposed}, options,
                finding, diag);
}

void hlo_finding_free(hlo_finding *finding)
{
    hlo_search *s = (hlo_search *)finding;

    if (!s)
        return;

    hlo_config config = s->config;
    hlo_verdict_free(s->verdict);
    hlo_verdict_free(s->cut_verdict);
    hlo_test_case_free(s->cut);
    hlo_bump_release(&s->memory);
    hlo_release(&config, s);
}

hlo_status hlo_expose_values(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                             hlo_test_case **exposed, hlo_diag *diag)
{
    hlo_test_case *flat;

    if (!module || !exposed)
        return hlo_fail(diag, HLO_INVALID, "exposing needs a module, and somewhere to put the case");
    HLO_TRY(hlo_check_args(module, args, arg_count, diag));
    HLO_TRY(hlo_flatten_case(&(hlo_subject){module, args, arg_count, NULL}, &flat, diag));

    hlo_status status = hlo_expose_flat(flat, exposed, diag);
    hlo_test_case_free(flat);
    return status;
}

hlo_status hlo_judge_rewrite(const hlo_module *before, const hlo_module *after, const hlo_tensor *args,
                             size_t arg_count, const hlo_judge_options *options, hlo_verdict **verdict, hlo_diag *diag)
{
    hlo_judge_options chosen;
    hlo_tensor *results;
    size_t count;

    if (!before || !after)
        return hlo_fail(diag, HLO_INVALID, "judging a rewrite needs two modules");
    hlo_copy_options(&chosen, sizeof chosen, options);
    HLO_TRY(hlo_check_args(after, args, arg_count, diag));

    hlo_bump memory = {.config = &after->store.config};
    hlo_status status = hlo_run_reference(after, args, arg_count, chosen.run, &memory, &results, &count, diag);
    if (status == HLO_OK)
        status = hlo_judge(before, args, arg_count, results, count, options, verdict, diag);
    hlo_bump_release(&memory);
    return status;
}
