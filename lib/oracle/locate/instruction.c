/* A backend need not compute an instruction from exactly the operands that it shows. It may have fused their makers
 * into it, and so used them before they were rounded, or rounded them otherwise. So one that is wrong on those operands
 * is accused only if the backend also gets it wrong when it is given nothing else, or if no fusion explains it. */
#include "oracle/locate/instruction.h"

#include "oracle/judge/trial.h"

/* How many makers deep a fusion is taken to go. Each is tried only if the one before does not explain the result. */
static const int fusion_depths[] = {0, 2, 8};

typedef struct {
    const hlo_backend_values *values;
    hlo_search *search;
    size_t position;
    hlo_node op;
    hlo_piece piece;
    hlo_tensor *results;
    size_t result_count;
    hlo_bump memory;
} instruction;

hlo_status hlo_cut_on_values(const hlo_backend_values *values, const hlo_piece *piece, bool copies, hlo_test_case **cut)
{
    hlo_values inputs;
    bool has_room = true;

    HLO_TRY(hlo_cut_piece(values->module, piece, cut, &inputs, values->search->diag));
    for (size_t i = 0; i < inputs.count && has_room; i++) {
        const hlo_tensor *arg = &values->tensors[inputs.at[i]];
        if (!hlo_is_token(hlo_module_graph(values->module), inputs.at[i]))
            has_room = copies ? hlo_test_case_copy_arg(*cut, arg) : HLO_PUSH(&(*cut)->config, &(*cut)->args, *arg);
    }
    if (has_room)
        return HLO_OK;
    hlo_test_case_free(*cut);
    *cut = NULL;
    return hlo_out_of_memory(values->search->diag);
}

static bool are_identical(const hlo_tensor *a, const hlo_tensor *b)
{
    size_t bytes = (size_t)hlo_tensor_count(a) * hlo_dtype_size(a->dtype);

    return a->dtype == b->dtype && hlo_shapes_agree(hlo_shape_of_tensor(a), hlo_shape_of_tensor(b)) &&
           (bytes == 0 || memcmp(a->data, b->data, bytes) == 0);
}

/* What has the reference's very bits is right, however ill-conditioned. Most instructions are settled so, in one run.
 */
static hlo_status matches_reference(instruction *in, const hlo_test_case *cut, bool *matches)
{
    hlo_tensor *own;
    size_t count;

    HLO_TRY(hlo_run_reference(cut->module, cut->args.at, cut->args.count, in->search->judge.run, &in->memory, &own,
                              &count, in->search->diag));
    *matches = count == in->result_count;
    for (size_t i = 0; i < count && *matches; i++)
        *matches = are_identical(&own[i], &in->results[i]);
    return HLO_OK;
}

static hlo_status judge(const instruction *in, const hlo_test_case *cut, bool args_are_inexact, hlo_verdict **verdict)
{
    hlo_claim claim = {.module = cut->module,
                       .args = cut->args.at,
                       .results = in->results,
                       .arg_count = cut->args.count,
                       .result_count = in->result_count,
                       .options = in->search->judge,
                       .args_are_inexact = args_are_inexact,
                       .instruction = in->position + 1,
                       .instruction_count = hlo_entry_record(in->values->module)->body.count};

    return hlo_judge_claim(&claim, verdict, in->search->diag);
}

/* For a verdict that is not wrong. One op is right if it keeps to its own error bound, even where that is wider than
 * its value, as for a sum that cancels or a result that is left open. But a bound for a sum in 16 bits, or for all the
 * work of a loop or a solver, can be too wide to mean anything. */
static hlo_instruction_ruling ruling_of(const instruction *in, const hlo_verdict *verdict)
{
    hlo_opcode opcode = hlo_opcode_of(&in->op);
    bool is_solver = opcode == HLO_OP_CUSTOM_CALL || opcode == HLO_OP_CHOLESKY || opcode == HLO_OP_TRIANGULAR_SOLVE;

    if (hlo_verdict_is_right(verdict))
        return HLO_INSTRUCTION_RIGHT;
    if (!verdict->lacks_only_power || verdict->met & HLO_MET_NARROW_SUM || hlo_ops[opcode].role == HLO_ROLE_CONTROL ||
        (is_solver && !(verdict->met & HLO_MET_OPEN_RESULT)))
        return HLO_INSTRUCTION_IN_DOUBT;
    return HLO_INSTRUCTION_RIGHT;
}

static bool is_held(const hlo_backend_values *values, hlo_value value)
{
    hlo_node maker = hlo_definition(values->module, value);

    return values->tensors[value].dtype != HLO_NO_DTYPE || hlo_opcode_of(&maker) == HLO_OP_CONSTANT;
}

static bool can_be_fused(const hlo_backend_values *values, const hlo_node *maker)
{
    hlo_role role = hlo_ops[hlo_opcode_of(maker)].role;
    bool can = hlo_opcode_of(maker) != HLO_OP_NONE && role != HLO_ROLE_CONTROL && role != HLO_ROLE_EFFECT;

    for (int i = 0; can && i < hlo_operand_count(maker); i++)
        can = is_held(values, hlo_operand_value(maker, i));
    for (int i = 0; can && i < hlo_region_count(maker); i++)
        can = !hlo_captures(values->module, hlo_region_id(maker, i));
    return can;
}

/* Each round adds the makers of what is chosen. Going forwards, it sees none that it has just added. */
static void choose_makers(const hlo_backend_values *values, size_t position, int depth)
{
    values->chosen[position] = true;
    for (int round = 0; round < depth; round++) {
        for (size_t user = 0; user <= position; user++) {
            hlo_node op = hlo_entry_node(values->module, user);
            for (int i = 0; values->chosen[user] && i < hlo_operand_count(&op); i++) {
                hlo_node maker = hlo_definition(values->module, hlo_operand_value(&op, i));
                if (can_be_fused(values, &maker))
                    values->chosen[values->positions[maker.instr - op.graph->instrs]] = true;
            }
        }
    }
}

/* Judges the results as those of the instruction together with its makers, from operands that may have been more
 * precise than the backend shows. */
static hlo_status judge_as_fused(const instruction *in, int depth, hlo_instruction_ruling *ruling)
{
    hlo_piece piece = in->piece;
    hlo_verdict *verdict = NULL;
    hlo_test_case *cut = NULL;

    piece.first = 0;
    piece.chosen = in->values->chosen;
    choose_makers(in->values, in->position, depth);

    hlo_status status = hlo_cut_on_values(in->values, &piece, false, &cut);
    memset(in->values->chosen, false, (in->position + 1) * sizeof(bool));
    if (status == HLO_OK)
        status = judge(in, cut, true, &verdict);
    if (status == HLO_OK)
        *ruling = hlo_verdict_ruling(verdict) == HLO_WRONG ? HLO_INSTRUCTION_WRONG : ruling_of(in, verdict);
    hlo_verdict_free(verdict);
    hlo_test_case_free(cut);
    return status;
}

static bool has_computed_operand(const instruction *in)
{
    bool has = hlo_ops[hlo_opcode_of(&in->op)].role == HLO_ROLE_CONTROL; /* its regions may capture some */

    for (int i = 0; i < hlo_operand_count(&in->op); i++) {
        hlo_node maker = hlo_definition(in->values->module, hlo_operand_value(&in->op, i));
        has |= hlo_opcode_of(&maker) != HLO_OP_NONE && hlo_opcode_of(&maker) != HLO_OP_CONSTANT;
    }
    return has;
}

static hlo_status seek_fusion(const instruction *in, hlo_instruction_ruling *ruling)
{
    *ruling = HLO_INSTRUCTION_WRONG;
    for (size_t i = 0; i < HLO_COUNT(fusion_depths) && *ruling == HLO_INSTRUCTION_WRONG && has_computed_operand(in);
         i++)
        HLO_TRY(judge_as_fused(in, fusion_depths[i], ruling));
    return HLO_OK;
}

static hlo_instruction_kind kind_of(const instruction *in)
{
    return (hlo_instruction_kind){hlo_opcode_of(&in->op), in->results[0].dtype, hlo_tensor_count(&in->results[0])};
}

static bool is_of_fused_kind(const instruction *in)
{
    hlo_instruction_kind kind = kind_of(in);

    for (size_t i = 0; i < in->search->fused_kinds.count; i++) {
        const hlo_instruction_kind *known = &in->search->fused_kinds.at[i];
        if (known->op == kind.op && known->dtype == kind.dtype && known->count == kind.count)
            return true;
    }
    return false;
}

/* The instruction is wrong on the operands that the backend shows, by `verdict`, which the finding may take. */
static hlo_status confirm(const instruction *in, hlo_verdict **verdict, hlo_instruction_ruling *ruling)
{
    hlo_search *s = in->search;
    hlo_test_case *cut;
    bool fails = false;

    if (s->backend) {
        HLO_TRY(hlo_cut_on_values(in->values, &in->piece, true, &cut));
        HLO_TRY(hlo_try_cut(s, cut, &fails));
    }
    *ruling = HLO_INSTRUCTION_WRONG;
    if (fails)
        return HLO_OK;
    HLO_TRY(seek_fusion(in, ruling));
    if (*ruling != HLO_INSTRUCTION_WRONG)
        return HLO_PUSH(&s->config, &s->fused_kinds, kind_of(in)) ? HLO_OK : hlo_out_of_memory(s->diag);
    HLO_TRY(hlo_cut_on_values(in->values, &in->piece, true, &cut));
    hlo_test_case_free(s->cut);
    hlo_verdict_free(s->cut_verdict);
    s->cut = cut;
    s->cut_verdict = *verdict;
    *verdict = NULL;
    s->finding.needs_others = s->backend && !s->is_time_up;
    return HLO_OK;
}

/* The reference takes longer over a large product than the judge's trials do, and seldom has a backend's bits there. */
static bool is_quick_on_reference(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    return !hlo_is_contraction(opcode) && opcode != HLO_OP_CUSTOM_CALL && hlo_ops[opcode].role != HLO_ROLE_CONTROL;
}

static hlo_status judge_alone(instruction *in, const hlo_test_case *cut, hlo_instruction_ruling *ruling)
{
    hlo_verdict *verdict = NULL;
    bool matches = false;

    *ruling = HLO_INSTRUCTION_RIGHT;
    if (is_quick_on_reference(&in->op))
        HLO_TRY(matches_reference(in, cut, &matches));
    if (matches)
        return HLO_OK;
    /* To accuse takes many trials and a run of the backend, so what has been cleared once is not accused again at once.
     */
    if (is_of_fused_kind(in)) {
        HLO_TRY(seek_fusion(in, ruling));
        if (*ruling != HLO_INSTRUCTION_WRONG)
            return HLO_OK;
    }
    HLO_TRY(judge(in, cut, false, &verdict));

    hlo_status status = HLO_OK;
    if (hlo_verdict_ruling(verdict) == HLO_WRONG)
        status = confirm(in, &verdict, ruling);
    else
        *ruling = ruling_of(in, verdict);
    hlo_verdict_free(verdict);
    if (status == HLO_OK && *ruling == HLO_INSTRUCTION_IN_DOUBT && !is_quick_on_reference(&in->op) &&
        !hlo_search_must_end(in->search, 0, 0))
        status = matches_reference(in, cut, &matches);
    if (matches)
        *ruling = HLO_INSTRUCTION_RIGHT;
    return status;
}

static hlo_status judge_instruction(instruction *in, hlo_instruction_ruling *ruling)
{
    hlo_test_case *cut;

    in->piece = (hlo_piece){in->values->module->entry, in->position, in->position + 1,
                            .outputs = hlo_results_of(&in->op, &in->memory)};
    in->results = hlo_bump_allocate(&in->memory, in->piece.outputs.count, sizeof *in->results);
    if (!in->piece.outputs.at || !in->results)
        return hlo_out_of_memory(in->search->diag);
    for (size_t i = 0; i < in->piece.outputs.count; i++)
        if (!hlo_is_token(in->op.graph, in->piece.outputs.at[i]))
            in->results[in->result_count++] = in->values->tensors[in->piece.outputs.at[i]];
    *ruling = HLO_INSTRUCTION_RIGHT;
    if (in->result_count == 0)
        return HLO_OK;
    HLO_TRY(hlo_cut_on_values(in->values, &in->piece, false, &cut));

    hlo_status status = judge_alone(in, cut, ruling);
    hlo_test_case_free(cut);
    return status;
}

hlo_status hlo_judge_instruction(const hlo_backend_values *values, size_t position, hlo_instruction_ruling *ruling)
{
    instruction in = {values, values->search, position, hlo_entry_node(values->module, position),
                      .memory = {.config = &values->search->config}};
    hlo_status status = judge_instruction(&in, ruling);

    hlo_bump_release(&in.memory);
    return status;
}
