/* The liberties of batch normalization. It is lowered to its formulas in f64, and libraries use other formulas, whose
 * errors are added here. */
#include "graph/emit.h"
#include "oracle/judge/widen.h"

/* Each of x and the mean is multiplied by two factors in turn, and the second product is added to the offset. */
enum { ROUNDINGS_OF_A_FOLDED_MEAN = 5 };

void hlo_note_batch_norm(hlo_widener *w, const hlo_node *op)
{
    uint32_t author = op->graph->labels[op->instr->label].op;
    bool is_norm = author == HLO_OP_BATCH_NORM_INFERENCE || author == HLO_OP_BATCH_NORM_TRAINING ||
                   author == HLO_OP_BATCH_NORM_GRAD;

    if (is_norm && hlo_opcode_of(op) == HLO_OP_CONVERT && !w->stands_for[op->instr->label] &&
        hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT))
        w->stands_for[op->instr->label] = hlo_operand_shape(op, 0).dtype;
}

/* If `op` ends a batch normalization's sum(square(x - mean)) / count, that square. */
static bool ends_variance(const hlo_module *module, const hlo_node *op, hlo_node *square)
{
    if (hlo_opcode_of(op) != HLO_OP_DIVIDE || op->graph->labels[op->instr->label].op != HLO_OP_BATCH_NORM_TRAINING)
        return false;

    hlo_node sum = hlo_definition(module, hlo_operand_value(op, 0));
    if (hlo_opcode_of(&sum) != HLO_OP_SUM)
        return false;
    *square = hlo_definition(module, hlo_operand_value(&sum, 0));
    return hlo_opcode_of(square) == HLO_OP_SQUARE && square->instr->label == op->instr->label;
}

/* `x` plus the rounding error of a * b. */
static hlo_value blur(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value x, hlo_value a, hlo_value b)
{
    site.op = HLO_OP_MULTIPLY;
    site.is_approximate = true; /* the library's product is another, so it rounds even where this one is exact */
    hlo_begin_site(copier, op, site);
    hlo_value noisy = hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, a, b);
    hlo_begin_site(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN});
    hlo_value error =
        hlo_emit_binary(copier->to, HLO_OP_SUBTRACT, noisy, hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, a, b));
    return hlo_emit_binary(copier->to, HLO_OP_ADD, x, error);
}

/* Libraries fold a given mean into the offset, as x * k + (offset - mean * k), and then the error of x - mean is a
 * share of the mean. */
static hlo_value blur_centered(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value centered)
{
    hlo_value mean = hlo_mapped(copier, op, 1);

    site.units *= sqrt(ROUNDINGS_OF_A_FOLDED_MEAN);
    hlo_begin_site(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN});
    return blur(copier, op, site, centered, mean, hlo_emit_filled(copier->to, hlo_shape_of_value(copier->to, mean), 1));
}

/* Libraries take a variance in one pass, as mean(x * x) - mean * mean, and then its error is a share of the latter. */
static hlo_value blur_variance(hlo_copier *copier, const hlo_node *op, const hlo_node *square, hlo_site site,
                               hlo_value variance)
{
    hlo_node centered = hlo_definition(copier->from, hlo_operand_value(square, 0));
    hlo_node spread = hlo_definition(copier->from, hlo_operand_value(&centered, 1));
    hlo_value mean =
        hlo_opcode_of(&spread) == HLO_OP_DIVIDE ? hlo_mapped(copier, &centered, 1) : hlo_mapped(copier, &spread, 0);
    int64_t terms = hlo_result_shape(square, 0).count / hlo_max(hlo_result_shape(op, 0).count, 1);

    site.units *= 2 + sqrt((double)terms);
    return blur(copier, op, site, variance, mean, mean);
}

hlo_value hlo_blur_batch_norm(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value copied)
{
    hlo_node square;

    if (ends_variance(copier->from, op, &square))
        return blur_variance(copier, op, &square, site, copied);
    if (site.op == HLO_OP_SUBTRACT && op->graph->labels[op->instr->label].op == HLO_OP_BATCH_NORM_INFERENCE)
        return blur_centered(copier, op, site, copied);
    return copied;
}
