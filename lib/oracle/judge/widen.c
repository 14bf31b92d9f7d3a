/* Copies a lowered module with every float as a double, and makes a site of each instruction that leaves a choice. */
#include <math.h>

#include "graph/copy.h"
#include "graph/emit.h"
#include "oracle/judge/site.h"

/* About a value of the original. */
typedef struct {
    uint8_t uses;     /* counted up to 2 */
    bool is_computed; /* some rounding may have gone into it */
    bool is_computed_with;
} fact;

typedef struct {
    hlo_sites *out;
    fact *facts;
    hlo_dtype *stands_for; /* by label: the type of a batch normalization, which is lowered to f64 */
    bool has_subnormals;   /* some come from elsewhere than arithmetic, which would flush its own */
} widener;

static bool is_inexact(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_INEXACT);
}

static bool sees_bits(hlo_opcode op)
{
    return hlo_ops[op].numeric == HLO_NUMERIC_BITS || op == HLO_OP_CUSTOM_CALL;
}

static bool makes_floats(const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (is_inexact(hlo_result_shape(op, i).dtype))
            return true;
    return false;
}

static bool holds_subnormals(const hlo_module *module, const hlo_node *constant)
{
    hlo_dtype dtype = hlo_result_shape(constant, 0).dtype;
    hlo_blob blob = hlo_constant_blob(module, constant);

    return hlo_has_subnormals(dtype, blob.data, blob.size / hlo_dtypes[dtype].bytes);
}

static void note_uses(widener *w, const hlo_graph *graph, hlo_span values, bool computes)
{
    for (size_t i = 0; i < values.count; i++) {
        fact *about = &w->facts[hlo_span_id(graph, values, i)];
        about->uses += about->uses < 2;
        about->is_computed_with |= computes;
    }
}

/* Whatever an instruction uses comes before it, so a sweep each way finds all. */
static void find_facts(widener *w, const hlo_copier *copier)
{
    const hlo_module *module = copier->from;
    const hlo_graph *graph = hlo_module_graph(module);

    for (hlo_function f = 1; f < module->store.functions.count; f++) {
        note_uses(w, graph, graph->functions[f].results, f != module->entry);
        for (size_t i = 0; i < graph->functions[f].parameters.count; i++)
            w->facts[hlo_span_id(graph, graph->functions[f].parameters, i)].is_computed =
                f != module->entry || w->out->args_are_inexact;
    }
    for (size_t index = 1; index < module->store.instrs.count; index++) {
        hlo_node op = {graph, &graph->instrs[index]};
        bool is_computed = !hlo_only_moves(hlo_opcode_of(&op)) && makes_floats(&op);
        for (int i = 0; i < hlo_operand_count(&op); i++)
            is_computed |= w->facts[hlo_operand_value(&op, i)].is_computed;
        for (int i = 0; i < hlo_result_count(&op); i++)
            w->facts[hlo_result_value(&op, i)].is_computed = is_computed;
        if (copier->live[index] && makes_floats(&op))
            w->has_subnormals |=
                hlo_opcode_of(&op) == HLO_OP_CONSTANT ? holds_subnormals(module, &op) : sees_bits(hlo_opcode_of(&op));
    }
    for (size_t index = module->store.instrs.count - 1; index > 0; index--) {
        hlo_node op = {graph, &graph->instrs[index]};
        bool computes = !hlo_only_moves(hlo_opcode_of(&op));
        for (int i = 0; i < hlo_result_count(&op); i++)
            computes |= w->facts[hlo_result_value(&op, i)].is_computed_with;
        if (copier->live[index])
            note_uses(w, graph, op.instr->operands, computes);
    }
}

static hlo_type wide_type(hlo_copier *copier, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(hlo_module_graph(copier->from), type);

    if (!is_inexact(shape.dtype))
        return hlo_import_type(copier->to, hlo_module_graph(copier->from), type);
    shape.dtype = hlo_wide_dtype(shape.dtype);
    return hlo_shape_type(copier->to, shape);
}

/* The next instruction will be this site. */
static void begin_site(hlo_copier *copier, const hlo_node *op, hlo_site site)
{
    hlo_sites *out = ((widener *)copier->user)->out;
    hlo_store *store = &copier->to->module->store;
    hlo_label label = store->graph.labels[copier->labels[op->instr->label]];

    site.column = label.column;
    label.column = (uint32_t)out->sites.count;
    if (hlo_builder_ok(copier->to, HLO_PUSH(&copier->from->store.config, &out->sites, site)))
        copier->to->label = hlo_store_label(store, label);
}

static hlo_dtype true_dtype(const hlo_copier *copier, const hlo_node *op, hlo_dtype dtype)
{
    hlo_dtype original = ((const widener *)copier->user)->stands_for[op->instr->label];

    return original && dtype == HLO_F64 ? original : dtype;
}

static void note_batch_norm(widener *w, const hlo_node *op)
{
    uint32_t author = op->graph->labels[op->instr->label].op;
    bool is_norm = author == HLO_OP_BATCH_NORM_INFERENCE || author == HLO_OP_BATCH_NORM_TRAINING ||
                   author == HLO_OP_BATCH_NORM_GRAD;

    if (is_norm && hlo_opcode_of(op) == HLO_OP_CONVERT && !w->stands_for[op->instr->label] &&
        hlo_dtype_is(hlo_operand_shape(op, 0).dtype, HLO_KIND_FLOAT))
        w->stands_for[op->instr->label] = hlo_operand_shape(op, 0).dtype;
}

static hlo_value emit_copy(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value x)
{
    site.op = HLO_OP_COPY;
    begin_site(copier, op, site);
    return hlo_emit_unary(copier->to, HLO_OP_COPY, x);
}

/* Two users of a value need not agree on it: one may fuse a product into its sum, or keep a narrow type's excess
 * precision, while the other takes it rounded. */
static bool users_may_disagree(const hlo_copier *copier, hlo_value value)
{
    const fact *about = &((const widener *)copier->user)->facts[value];
    hlo_node maker = hlo_definition(copier->from, value);
    hlo_opcode made_by = hlo_opcode_of(&maker);

    if (about->uses < 2 || hlo_ops[made_by].role != HLO_ROLE_ELEMENTWISE || hlo_only_moves(made_by) ||
        sees_bits(made_by))
        return false;
    return made_by == HLO_OP_MULTIPLY || made_by == HLO_OP_SQUARE || made_by == HLO_OP_DIVIDE ||
           hlo_dtypes[hlo_value_shape(maker.graph, value).dtype].bits < 32;
}

static bool is_contraction(hlo_opcode op)
{
    return op == HLO_OP_DOT_GENERAL || op == HLO_OP_RAGGED_DOT || op == HLO_OP_CONVOLUTION;
}

/* Operand i, by way of a read if the op may see it otherwise than it is. */
static hlo_value read_operand(hlo_copier *copier, const hlo_node *op, int i)
{
    const widener *w = copier->user;
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_dtype dtype = true_dtype(copier, op, hlo_operand_shape(op, i).dtype);
    hlo_value x = hlo_mapped(copier, op, i);

    if (!is_inexact(dtype) || hlo_ops[opcode].role == HLO_ROLE_CONTROL)
        return x;

    hlo_site read = {.kind = HLO_SITE_READ, .format = hlo_format_of(dtype)};
    bool computes = !hlo_only_moves(opcode) && hlo_region_count(op) == 0 && opcode != HLO_OP_BITCAST_CONVERT;
    read.rounds = users_may_disagree(copier, hlo_operand_value(op, i));
    if (read.rounds && read.format.dtype == HLO_F64)
        read.units = 2; /* there is no wider value to round */
    if (is_contraction(opcode) && i < 2) {
        hlo_format cut = hlo_operand_format(op, i, dtype, w->out->device);
        if (cut.dropped > read.format.dropped)
            read = (hlo_site){.kind = HLO_SITE_READ, .format = cut, .units = 2, .rounds = true};
    }
    if (!computes)
        read.format.flushed_below = 0;
    return read.rounds || (w->has_subnormals && read.format.flushed_below > 0) ? emit_copy(copier, op, read, x) : x;
}

static bool rewrite_constant(hlo_copier *copier, const hlo_node *op)
{
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    hlo_blob blob = hlo_constant_blob(copier->from, op);

    if (hlo_wide_dtype(dtype) == dtype)
        return false;

    size_t count = blob.size / hlo_dtypes[dtype].bytes, width = hlo_dtypes[hlo_wide_dtype(dtype)].bytes;
    double *wide = count <= SIZE_MAX / width ? hlo_builder_room(copier->to, count * width) : NULL;
    if (!hlo_builder_ok(copier->to, wide != NULL))
        return true;
    hlo_widen_elements(dtype, blob.data, count, wide);
    return hlo_map_results(
        copier, op,
        hlo_constant_in_place(copier->to, hlo_copy_type(copier, hlo_result_type(op, 0)), wide, count * width));
}

static hlo_value emit_carrier(hlo_copier *copier, const hlo_node *op, hlo_site_kind kind, hlo_value x, hlo_dtype dtype)
{
    if (!is_inexact(dtype))
        return x;

    hlo_shape shape = hlo_shape_of_value(copier->to, x);
    shape.dtype = kind == HLO_SITE_NARROW ? dtype : hlo_wide_dtype(dtype);
    begin_site(copier, op, (hlo_site){.kind = kind, .op = HLO_OP_CONVERT, .format = hlo_format_of(dtype)});
    return hlo_build(copier->to, HLO_OP_CONVERT, &x, 1, &HLO_RESULTS(hlo_shape_type(copier->to, shape)), 1);
}

static bool is_open_for_some_ints(const hlo_node *op)
{
    switch (hlo_opcode_of(op)) {
    case HLO_OP_DIVIDE:
    case HLO_OP_REMAINDER:
    case HLO_OP_POWER:
    case HLO_OP_SHIFT_LEFT:
    case HLO_OP_SHIFT_RIGHT_ARITHMETIC:
    case HLO_OP_SHIFT_RIGHT_LOGICAL: return true;
    case HLO_OP_CONVERT:
    case HLO_OP_STOCHASTIC_CONVERT: return is_inexact(hlo_operand_shape(op, 0).dtype);
    default: return false;
    }
}

static hlo_site_kind kind_of(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    switch (opcode) {
    case HLO_OP_DOT_GENERAL:
    case HLO_OP_RAGGED_DOT:
    case HLO_OP_CONVOLUTION:
    case HLO_OP_SUM:
    case HLO_OP_WINDOW_SUM: return HLO_SITE_SUM;
    case HLO_OP_REDUCE:
    case HLO_OP_REDUCE_WINDOW: return HLO_SITE_FOLD;
    case HLO_OP_SCATTER: return HLO_SITE_SCATTER;
    case HLO_OP_SORT: return HLO_SITE_SORT;
    case HLO_OP_RNG:
    case HLO_OP_RNG_GET_AND_UPDATE_STATE: return HLO_SITE_OPEN;
    case HLO_OP_RNG_BIT_GENERATOR:
        return hlo_attr_int(op, RNG_ALGORITHM) == HLO_DEFAULT_GENERATOR ? HLO_SITE_OPEN : HLO_SITE_PLAIN;
    case HLO_OP_GATHER: return hlo_operand_shape(op, 0).count == 0 ? HLO_SITE_OPEN : HLO_SITE_PLAIN;
    default: break;
    }
    if (hlo_ops[opcode].numeric == HLO_NUMERIC_SUM)
        return HLO_SITE_MATRIX;
    if (!makes_floats(op))
        return is_open_for_some_ints(op) ? HLO_SITE_INTS : HLO_SITE_PLAIN;
    if (hlo_only_moves(opcode) || sees_bits(opcode))
        return HLO_SITE_PLAIN;
    return hlo_ops[opcode].role == HLO_ROLE_ELEMENTWISE || opcode == HLO_OP_IOTA ? HLO_SITE_FLOATS : HLO_SITE_PLAIN;
}

/* An order is known to be strict and total unless the comparator is a bare comparison that says otherwise. */
static void describe_sort(hlo_site *site, const hlo_module *module, const hlo_node *op)
{
    hlo_node root = hlo_definition(module, hlo_span_id(op->graph, hlo_region(op, 0)->results, 0));

    site->has_open_ties = !hlo_attr_int(op, SORT_STABLE);
    if (hlo_opcode_of(&root) != HLO_OP_COMPARE)
        return;

    int64_t direction = hlo_attr_int(&root, COMPARE_DIRECTION);
    site->has_open_ties |= direction != HLO_LT && direction != HLO_GT;
    site->has_partial_order =
        is_inexact(hlo_operand_shape(&root, 0).dtype) && hlo_attr_int(&root, COMPARE_TYPE) != HLO_COMPARE_TOTALORDER;
}

/* Compilers merge a sum of sums into one, which is longer than either. */
static double inner_terms_of(const hlo_module *module, const hlo_node *op)
{
    double terms = 1;

    for (hlo_node sum = *op; hlo_opcode_of(&sum) == HLO_OP_SUM;) {
        sum = hlo_definition(module, hlo_operand_value(&sum, 0));
        if (hlo_opcode_of(&sum) != HLO_OP_SUM || hlo_result_shape(&sum, 0).count == 0 ||
            hlo_operand_shape(&sum, 0).rank == hlo_result_shape(&sum, 0).rank)
            break;
        terms *= (double)hlo_operand_shape(&sum, 0).count / (double)hlo_result_shape(&sum, 0).count;
    }
    return fmax(terms - 1, 0);
}

static hlo_site site_of(const hlo_copier *copier, const hlo_node *op)
{
    const fact *facts = ((const widener *)copier->user)->facts;
    hlo_site site = {.kind = kind_of(op), .op = hlo_opcode_of(op)};

    if (site.kind == HLO_SITE_SORT)
        describe_sort(&site, copier->from, op);
    if (site.kind == HLO_SITE_PLAIN || !is_inexact(hlo_result_shape(op, 0).dtype))
        return site;

    hlo_dtype dtype = true_dtype(copier, op, hlo_result_shape(op, 0).dtype);
    site.format = hlo_format_of(dtype);
    site.accumulator = hlo_accumulator_format(op, dtype);
    site.inner_terms = inner_terms_of(copier->from, op);
    site.is_last = !facts[hlo_result_value(op, 0)].is_computed_with;
    if (site.kind != HLO_SITE_FLOATS)
        return site;
    hlo_allow_for_function(&site, op);

    /* With no other rounding before or after it there is nothing to fuse or regroup, and it must round correctly. */
    bool is_alone = site.is_last && !site.is_approximate;
    for (int i = 0; i < hlo_operand_count(op); i++)
        is_alone &= !facts[hlo_operand_value(op, i)].is_computed;
    site.units = is_alone ? 0 : site.units;
    return site;
}

/* The op keeps its own types, with conversions around it. */
static bool rewrite_narrow(hlo_copier *copier, const hlo_node *op, hlo_value *operands, hlo_site site)
{
    hlo_type *types = hlo_copier_room(copier, op->instr->results.count, sizeof *types);
    hlo_draft draft = hlo_draft_with(op, operands, types);

    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = emit_carrier(copier, op, HLO_SITE_NARROW, operands[i], hlo_operand_shape(op, i).dtype);
    for (int i = 0; types && i < hlo_result_count(op); i++)
        types[i] = hlo_import_type(copier->to, op->graph, hlo_result_type(op, i));
    if (!hlo_draft_of(copier, op, &draft))
        return true;
    begin_site(copier, op, site);

    hlo_value first = hlo_add_instr(copier->to, &draft);
    for (int i = 0; first && i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] =
            emit_carrier(copier, op, HLO_SITE_WIDEN, first + (hlo_value)i, hlo_result_shape(op, i).dtype);
    return true;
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
    begin_site(copier, op, site);
    hlo_value noisy = hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, a, b);
    begin_site(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN});
    hlo_value error =
        hlo_emit_binary(copier->to, HLO_OP_SUBTRACT, noisy, hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, a, b));
    return hlo_emit_binary(copier->to, HLO_OP_ADD, x, error);
}

/* Libraries fold a given mean into the offset, as x * k + (offset - mean * k), and then the error of x - mean is a
 * share of the mean. The k that stands for any here is one whose products round. */
static hlo_value blur_centered(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value centered)
{
    hlo_value mean = hlo_mapped(copier, op, 1);

    begin_site(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN});
    return blur(copier, op, site, centered, mean,
                hlo_emit_filled(copier->to, hlo_shape_of_value(copier->to, mean), 1.1));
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

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_CONSTANT)
        return rewrite_constant(copier, op);
    note_batch_norm(copier->user, op);

    hlo_site site = site_of(copier, op);
    hlo_value *operands = hlo_copier_room(copier, op->instr->operands.count, sizeof *operands);
    hlo_draft draft = hlo_draft_with(op, operands, NULL);
    if (!operands)
        return true;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        operands[i] = read_operand(copier, op, i);
        if (site.kind == HLO_SITE_SORT || site.kind == HLO_SITE_MATRIX)
            operands[i] = emit_copy(copier, op, (hlo_site){.kind = HLO_SITE_PLAIN}, operands[i]);
    }
    if (sees_bits(site.op))
        return rewrite_narrow(copier, op, operands, site);
    if (!hlo_draft_of(copier, op, &draft))
        return true;
    begin_site(copier, op, site);

    hlo_value first = hlo_add_instr(copier->to, &draft);
    hlo_node square;
    if (ends_variance(copier->from, op, &square))
        first = blur_variance(copier, op, &square, site, first);
    else if (site.op == HLO_OP_SUBTRACT && op->graph->labels[op->instr->label].op == HLO_OP_BATCH_NORM_INFERENCE)
        first = blur_centered(copier, op, site, first);
    return hlo_map_results(copier, op, first);
}

static hlo_function copy_entry(hlo_copier *copier)
{
    widener *w = copier->user;
    const hlo_store *store = &copier->from->store;
    hlo_span results = store->graph.functions[copier->from->entry].results;

    w->facts = hlo_copier_room(copier, store->values.count, sizeof *w->facts);
    w->stands_for = hlo_copier_room(copier, store->labels.count, sizeof *w->stands_for);
    w->out->result_dtypes = hlo_allocate(&store->config, results.count, sizeof *w->out->result_dtypes);
    if (!hlo_builder_ok(copier->to, w->out->result_dtypes && HLO_PUSH(&store->config, &w->out->sites, (hlo_site){0})))
        return 0;
    for (size_t i = 0; i < results.count; i++)
        w->out->result_dtypes[i] = hlo_value_shape(&store->graph, hlo_span_id(&store->graph, results, i)).dtype;
    find_facts(w, copier);
    copier->to->module->keeps_operands = true;
    return hlo_copy_function(copier, copier->from->entry);
}

hlo_status hlo_widen_module(void *user, const hlo_module *module, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .retype = wide_type, .copy_entry = copy_entry};
    widener w = {.out = user, .has_subnormals = ((hlo_sites *)user)->args_have_subnormals};

    return hlo_copy_module(module, &pass, &w, copy, diag);
}
