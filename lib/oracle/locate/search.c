#include "oracle/locate/search.h"

hlo_status hlo_ask_backend(hlo_search *s, const hlo_subject *subject, hlo_reply *reply)
{
    *reply = (hlo_reply){0};
    s->finding.backend_runs++;
    return s->backend->run(s->backend->user, subject->module, subject->args, subject->arg_count, reply, s->diag);
}

hlo_status hlo_try_case(hlo_search *s, const hlo_test_case *c, bool *fails)
{
    hlo_subject subject = hlo_subject_of(c, s->judge.run);
    hlo_verdict *verdict = NULL;
    hlo_reply reply;

    *fails = false;
    if (hlo_search_must_end(s, 0, 0))
        return HLO_OK;

    hlo_status status = hlo_ask_backend(s, &subject, &reply);
    *fails = status == HLO_OK && reply.outcome == s->finding.outcome &&
             (reply.outcome != HLO_BACKEND_REFUSED || reply.code == s->code);
    if (*fails && reply.outcome == HLO_BACKEND_RAN) {
        status = hlo_judge(c->module, c->args.at, c->args.count, reply.results, reply.result_count, &s->judge, &verdict,
                           s->diag);
        *fails = status == HLO_OK && hlo_verdict_ruling(verdict) == HLO_WRONG;
    }
    hlo_verdict_free(*fails ? s->cut_verdict : verdict);
    s->cut_verdict = *fails ? verdict : s->cut_verdict;
    return hlo_if_fatal(status);
}

hlo_status hlo_try_cut(hlo_search *s, hlo_test_case *cut, bool *fails)
{
    hlo_status status = HLO_OK;

    *fails = false;
    if (cut)
        status = hlo_try_case(s, cut, fails);
    hlo_test_case_free(*fails ? s->cut : cut);
    s->cut = *fails ? cut : s->cut;
    return status;
}

static const char *keep_text(hlo_search *s, const char *text)
{
    return hlo_bump_copy(&s->memory, text, strlen(text));
}

hlo_status hlo_name_instruction(hlo_search *s, const hlo_node *op, const hlo_instruction **named)
{
    const hlo_label *label = &op->graph->labels[op->instr->label];
    hlo_instruction *instruction = hlo_bump_allocate(&s->memory, 1, sizeof *instruction);

    if (!instruction)
        return hlo_out_of_memory(s->diag);
    *instruction = (hlo_instruction){hlo_ops[label->op ? label->op : hlo_opcode_of(op)].name,
                                     keep_text(s, op->graph->text + label->name),
                                     keep_text(s, op->graph->text + label->source), label->line, label->column};
    *named = instruction;
    return instruction->name && instruction->source ? HLO_OK : hlo_out_of_memory(s->diag);
}

hlo_status hlo_enclose(hlo_search *s, const hlo_node *op, int64_t iteration)
{
    hlo_enclosure *around = hlo_bump_allocate(&s->memory, 1, sizeof *around);
    const hlo_instruction *named;

    if (!around)
        return hlo_out_of_memory(s->diag);
    HLO_TRY(hlo_name_instruction(s, op, &named));
    *around = (hlo_enclosure){*named, iteration, NULL};
    if (s->outermost)
        s->outermost->outer = around;
    else
        s->finding.within = around;
    s->outermost = around;
    return HLO_OK;
}

void hlo_leave_unsettled(hlo_search *s, const hlo_node *op, const char *why)
{
    enum { LONGEST_NAME = 100 };
    const hlo_label *label = &op->graph->labels[op->instr->label];
    const char *name = op->graph->text + label->name;

    if (*s->unsettled)
        return;
    hlo_append(s->unsettled, sizeof s->unsettled, "the %s", hlo_ops[label->op ? label->op : hlo_opcode_of(op)].name);
    if (*name)
        hlo_append(s->unsettled, sizeof s->unsettled, " %%%.*s", LONGEST_NAME, name);
    if (label->line)
        hlo_append(s->unsettled, sizeof s->unsettled, " on line %" PRIu32, label->line);
    hlo_append(s->unsettled, sizeof s->unsettled, " %s", why);
}

bool hlo_search_must_end(hlo_search *s, size_t instruction, size_t instruction_count)
{
    hlo_claim claim = {.options = s->judge, .instruction = instruction, .instruction_count = instruction_count};

    s->is_time_up = s->is_time_up || hlo_time_is_up(&claim, 0);
    if (s->is_time_up && !*s->skipped)
        hlo_append(s->skipped, sizeof s->skipped, "%s", HLO_TIME_IS_UP);
    return s->is_time_up;
}

static hlo_status search_flat(hlo_search *s, const hlo_test_case *flat, bool fails, bool *is_found)
{
    hlo_subject whole = hlo_subject_of(flat, s->judge.run);
    size_t culprit = SIZE_MAX;
    bool is_inside = false;

    if (s->finding.outcome == HLO_BACKEND_RAN)
        HLO_TRY(hlo_search_values(s, flat, NULL, &culprit, &is_inside));
    if (culprit == SIZE_MAX && fails && !s->is_time_up)
        HLO_TRY(hlo_search_pieces(s, flat, &culprit));
    *is_found = culprit != SIZE_MAX;
    if (!*is_found || is_inside)
        return HLO_OK;

    hlo_node op = hlo_entry_node(flat->module, culprit);
    HLO_TRY(hlo_name_instruction(s, &op, &s->finding.culprit));
    if (s->finding.needs_others || !hlo_can_be_entered(&op))
        return HLO_OK;
    return hlo_if_fatal(hlo_enter_failing(s, &whole, culprit, &is_inside));
}

/* The subject may be the finding's cut, which the search replaces. It is not used once it has been flattened. */
hlo_status hlo_locate(hlo_search *s, const hlo_subject *subject, bool fails, bool *is_found)
{
    hlo_test_case *flat = NULL;
    hlo_status status = hlo_flatten_case(subject, &flat, s->diag);

    *is_found = false;
    if (status == HLO_OK)
        status = search_flat(s, flat, fails, is_found);
    hlo_test_case_free(flat);
    if (status != HLO_OK && !*s->skipped)
        hlo_append(s->skipped, sizeof s->skipped, "the module could not be taken apart into its instructions");
    return hlo_if_fatal(status);
}
