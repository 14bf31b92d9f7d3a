/* Finds the first wrong instruction by bisection: first the shortest beginning of the module that fails, and then the
 * shortest end of that beginning. A piece gives only the values that the rest of the module would use, so a compiler
 * fuses it as it fuses the whole. */
#include "oracle/locate/search.h"

typedef struct {
    hlo_search *search;
    hlo_subject whole;
    size_t count;       /* of the entry's instructions */
    size_t *last_use;   /* by value: the position of its last user, or `count` for a result */
    hlo_value *outputs; /* room for any list of them */
} bisection;

/* Tries the instructions from `first` up to `end`, for those values from `first_output` on that outlive them. */
static hlo_status try_piece(bisection *b, size_t first, size_t first_output, size_t end, bool *fails)
{
    hlo_piece piece = {b->whole.module->entry, first, end, {b->outputs, 0}, .keeps_parameters = false};
    hlo_test_case *cut = NULL;

    for (size_t position = first_output; position < end; position++) {
        hlo_node op = hlo_entry_node(b->whole.module, position);
        for (int i = 0; hlo_opcode_of(&op) != HLO_OP_CONSTANT && i < hlo_result_count(&op); i++)
            if (b->last_use[hlo_result_value(&op, i)] >= end)
                b->outputs[piece.outputs.count++] = hlo_result_value(&op, i);
    }
    if (piece.outputs.count > 0)
        HLO_TRY(hlo_if_fatal(hlo_cut_with_operands(&b->whole, &piece, &cut, b->search->diag)));
    return hlo_try_cut(b->search, cut, fails);
}

/* The length of the shortest beginning that fails, or 0. */
static hlo_status find_end(bisection *b, size_t *end)
{
    size_t passing = 0, failing = b->count;
    bool fails = false;

    while (failing - passing > 1) {
        size_t middle = passing + (failing - passing) / 2;
        HLO_TRY(try_piece(b, 0, 0, middle, &fails));
        *(fails ? &failing : &passing) = middle;
    }
    /* The fault may have gone with the flattening. */
    if (failing == b->count)
        HLO_TRY(try_piece(b, 0, 0, failing, &fails));
    *end = failing < b->count || fails ? failing : 0;
    return HLO_OK;
}

/* The latest position from which the piece up to `end` still fails. */
static hlo_status find_first(bisection *b, size_t end, size_t *first)
{
    size_t failing = 0, passing = end - 1;
    bool fails, needs_only_last;

    *first = end - 1;
    HLO_TRY(try_piece(b, end - 1, end - 1, end, &fails));
    if (fails)
        return HLO_OK;
    HLO_TRY(try_piece(b, 0, end - 1, end, &needs_only_last));
    while (passing - failing > 1) {
        size_t middle = failing + (passing - failing) / 2;
        HLO_TRY(try_piece(b, middle, needs_only_last ? end - 1 : middle, end, &fails));
        *(fails ? &failing : &passing) = middle;
    }
    *first = failing;
    return HLO_OK;
}

static hlo_status bisect(bisection *b, size_t *culprit)
{
    hlo_finding *finding = &b->search->finding;
    size_t end, first;

    hlo_find_last_uses(b->whole.module, b->last_use);
    HLO_TRY(find_end(b, &end));
    if (end == 0)
        return HLO_OK;
    HLO_TRY(find_first(b, end, &first));
    /* Once time is up no piece fails, so the bisection has shown nothing. */
    if (b->search->is_time_up)
        return HLO_OK;
    *culprit = end - 1;
    finding->needs_others = first < *culprit;
    if (!finding->needs_others)
        return HLO_OK;

    hlo_node earliest = hlo_entry_node(b->whole.module, first);
    return hlo_name_instruction(b->search, &earliest, &finding->first);
}

hlo_status hlo_search_pieces(hlo_search *s, const hlo_test_case *flat, size_t *culprit)
{
    size_t values = flat->module->store.values.count;
    bisection b = {s, hlo_subject_of(flat, s->judge.run), hlo_entry_record(flat->module)->body.count,
                   hlo_allocate(&s->config, values, sizeof *b.last_use),
                   hlo_allocate(&s->config, values, sizeof *b.outputs)};

    *culprit = SIZE_MAX;

    hlo_status status = b.last_use && b.outputs ? bisect(&b, culprit) : hlo_out_of_memory(s->diag);
    hlo_release(&s->config, b.last_use);
    hlo_release(&s->config, b.outputs);
    return status;
}
