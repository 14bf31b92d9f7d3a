/* Annotations follow their values into a copy, whatever the pass has made of these. */
#include "graph/annotations.h"
#include "graph/copy.h"

static bool is_kept(hlo_copier *copier, hlo_bearer bearer)
{
    return hlo_is_annotated(copier->from, bearer) &&
           !(copier->pass->drops_annotations && copier->pass->drops_annotations(copier, bearer));
}

/* Carries the kinds before `end`. */
static void carry(hlo_copier *copier, hlo_bearer from, hlo_bearer to, int end)
{
    for (int kind = 0; kind < end; kind++) {
        const char *text = hlo_annotation(copier->from, from, (hlo_annotation_kind)kind);
        hlo_annotate(copier->to, to, (hlo_annotation_kind)kind, text, strlen(text));
    }
}

/* A sharding and a layout name dimensions, and those of a tuple name its leaves. Sizes may change under them. */
static bool have_same_ranks(const hlo_graph *a, hlo_type a_type, const hlo_graph *b, hlo_type b_type)
{
    hlo_shape a_shape = hlo_type_shape(a, a_type), b_shape = hlo_type_shape(b, b_type);

    if (a_shape.rank != b_shape.rank || (a_shape.dtype == HLO_TUPLE) != (b_shape.dtype == HLO_TUPLE))
        return false;
    for (int i = 0; a_shape.dtype == HLO_TUPLE && i < a_shape.rank; i++)
        if (!have_same_ranks(a, (hlo_type)a_shape.dims[i], b, (hlo_type)b_shape.dims[i]))
            return false;
    return true;
}

static bool fits(const hlo_copier *copier, hlo_value original, hlo_value copy)
{
    const hlo_graph *from = hlo_module_graph(copier->from);
    hlo_type type = hlo_type_of(copier->to, copy);

    return type && have_same_ranks(from, from->values[original].type, hlo_builder_graph(copier->to), type);
}

static void carry_to_value(hlo_copier *copier, hlo_value original)
{
    hlo_value copy = copier->values[original];

    if (!is_kept(copier, hlo_on_value(original)) || !fits(copier, original, copy) ||
        hlo_is_annotated(copier->to->module, hlo_on_value(copy)))
        return;

    bool is_same_op =
        hlo_definition(copier->from, original).instr->op == hlo_definition(copier->to->module, copy).instr->op;
    carry(copier, hlo_on_value(original), hlo_on_value(copy),
          is_same_op ? HLO_ANNOTATION_KINDS : HLO_FRONTEND_ATTRIBUTES);
}

void hlo_copy_op_annotations(hlo_copier *copier, const hlo_node *op, hlo_value first_new)
{
    for (int i = 0; copier->from->annotations[false].count > 0 && i < hlo_result_count(op); i++)
        if (copier->values[hlo_result_value(op, i)] >= first_new)
            carry_to_value(copier, hlo_result_value(op, i));
}

static void carry_to_parameters(hlo_copier *copier)
{
    for (hlo_value value = 1; value < copier->from->annotations[false].count; value++) {
        hlo_value copy = copier->values[value];
        if (hlo_type_of(copier->to, copy) && hlo_builder_graph(copier->to)->values[copy].maker == 0)
            carry_to_value(copier, value);
    }
}

/* A result keeps its annotations as long as it stays a result, in whatever position. */
static void carry_to_results(hlo_copier *copier, hlo_function entry)
{
    const hlo_graph *from = hlo_module_graph(copier->from), *to = hlo_builder_graph(copier->to);
    hlo_span originals = from->functions[copier->from->entry].results, copies = to->functions[entry].results;
    /* By the copy's value: one more than the first position at which the original gives it. */
    uint32_t *positions = hlo_copier_room(copier, copier->to->module->store.values.count, sizeof *positions);

    for (uint32_t i = originals.count; positions && i-- > 0;)
        positions[copier->values[hlo_span_id(from, originals, i)]] = i + 1;
    for (uint32_t i = 0; positions && i < copies.count; i++) {
        hlo_value copy = hlo_span_id(to, copies, i);
        bool has_stayed = i < originals.count && copier->values[hlo_span_id(from, originals, i)] == copy;
        uint32_t position = has_stayed ? i : positions[copy] - 1;
        if (positions[copy] && is_kept(copier, hlo_on_result(position)) &&
            fits(copier, hlo_span_id(from, originals, position), copy))
            carry(copier, hlo_on_result(position), hlo_on_result(i), HLO_ANNOTATION_KINDS);
    }
}

void hlo_copy_other_annotations(hlo_copier *copier, hlo_function entry)
{
    if (!entry || !hlo_builder_ok(copier->to, true))
        return;
    if (is_kept(copier, hlo_on_module()))
        carry(copier, hlo_on_module(), hlo_on_module(), HLO_ANNOTATION_KINDS);
    carry_to_parameters(copier);
    if (copier->from->annotations[true].count > 0)
        carry_to_results(copier, entry);
}
