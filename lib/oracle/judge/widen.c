/* Copies a lowered module with every float as a double, and makes a site of each instruction that leaves a choice. */
#include "oracle/judge/widen.h"

#include "graph/emit.h"

/* Adding this many terms, even the worst order errs little more than the usual ones. */
enum { FEW_TERMS = 16 };

/* Cutting an operand short, in place of rounding it, errs by up to this many units. */
enum { TRUNCATION_UNITS = 2 };

static hlo_type wide_type(hlo_copier *copier, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(hlo_module_graph(copier->from), type);

    if (!hlo_is_inexact(shape.dtype))
        return hlo_import_type(copier->to, hlo_module_graph(copier->from), type);
    shape.dtype = hlo_wide_dtype(shape.dtype);
    return hlo_shape_type(copier->to, shape);
}

void hlo_begin_site(hlo_copier *copier, const hlo_node *op, hlo_site site)
{
    hlo_sites *out = ((hlo_widener *)copier->user)->out;
    hlo_store *store = &copier->to->module->store;
    hlo_label label = op ? store->graph.labels[copier->labels[op->instr->label]] : (hlo_label){0};

    site.column = label.column;
    label.column = (uint32_t)out->sites.count;
    if (hlo_builder_ok(copier->to, HLO_PUSH(&copier->from->store.config, &out->sites, site)))
        copier->to->label = hlo_store_label(store, label);
}

hlo_value hlo_emit_carrier(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value x, hlo_dtype dtype)
{
    if (!hlo_is_inexact(dtype))
        return x;

    hlo_shape shape = hlo_shape_of_value(copier->to, x);
    shape.dtype = site.kind == HLO_SITE_NARROW ? dtype : hlo_wide_dtype(dtype);
    site.op = HLO_OP_CONVERT;
    site.format = hlo_format_of(dtype);
    hlo_begin_site(copier, op, site);
    return hlo_build(copier->to, HLO_OP_CONVERT, &x, 1, &HLO_RESULTS(hlo_shape_type(copier->to, shape)), 1);
}

static hlo_dtype true_dtype(const hlo_copier *copier, const hlo_node *op, hlo_dtype dtype)
{
    hlo_dtype original = ((const hlo_widener *)copier->user)->stands_for[op->instr->label];

    return original && dtype == HLO_F64 ? original : dtype;
}

static hlo_value emit_copy(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value x)
{
    site.op = HLO_OP_COPY;
    hlo_begin_site(copier, op, site);
    return hlo_emit_unary(copier->to, HLO_OP_COPY, x);
}

/* Two users of a value need not agree on it: one may fuse a product into its sum, or keep a narrow type's excess
 * precision, while the other takes it rounded. */
static bool users_may_disagree(const hlo_copier *copier, hlo_value value)
{
    const hlo_value_facts *about = &((const hlo_widener *)copier->user)->facts[value];
    hlo_node maker = hlo_definition(copier->from, value);
    hlo_opcode made_by = hlo_opcode_of(&maker);

    if (about->uses < 2 || hlo_ops[made_by].role != HLO_ROLE_ELEMENTWISE || hlo_only_moves(made_by) ||
        hlo_sees_bits(made_by))
        return false;
    return made_by == HLO_OP_MULTIPLY || made_by == HLO_OP_SQUARE || made_by == HLO_OP_DIVIDE ||
           hlo_dtypes[hlo_value_shape(maker.graph, value).dtype].bits < 32;
}

static bool only_compares(hlo_opcode op)
{
    return op == HLO_OP_COMPARE || op == HLO_OP_MAXIMUM || op == HLO_OP_MINIMUM || op == HLO_OP_REDUCE ||
           op == HLO_OP_REDUCE_WINDOW || op == HLO_OP_SORT || op == HLO_OP_TOP_K;
}

/* Operand i, by way of a read if the op may see it otherwise than it is. */
static hlo_value read_operand(hlo_copier *copier, const hlo_node *op, int i)
{
    const hlo_widener *w = copier->user;
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_dtype dtype = true_dtype(copier, op, hlo_operand_shape(op, i).dtype);
    hlo_value x = hlo_mapped(copier, op, i);

    if (!hlo_is_inexact(dtype) || hlo_ops[opcode].role == HLO_ROLE_CONTROL)
        return hlo_widened(copier, op, x);

    hlo_site read = {.kind = HLO_SITE_READ, .format = hlo_format_of(dtype)};
    bool computes = !hlo_only_moves(opcode) && hlo_region_count(op) == 0 && opcode != HLO_OP_BITCAST_CONVERT;
    read.rounds = users_may_disagree(copier, hlo_operand_value(op, i));
    /* An f32 product is unrounded only inside a multiply-add, so all ops that compare it agree on it. */
    read.always_rounds = !hlo_is_narrow(&read.format) && only_compares(opcode);
    if (read.rounds && !read.always_rounds && read.format.dtype == HLO_F64)
        read.units = hlo_rounding_units(&read.format); /* there is no wider value to round */
    if (hlo_is_contraction(opcode) && i < 2) {
        hlo_format cut = hlo_operand_format(op, i, dtype, w->out->device);
        if (cut.dropped > read.format.dropped)
            read = (hlo_site){.kind = HLO_SITE_READ, .format = cut, .units = TRUNCATION_UNITS, .rounds = true};
    }
    if (!computes)
        read.format.flushed_below = 0;
    if (read.rounds || (w->has_subnormals && read.format.flushed_below > 0))
        return emit_copy(copier, op, read, hlo_widened(copier, op, x));

    bool reads_any_type = hlo_is_contraction(opcode) || (opcode == HLO_OP_CONVERT && hlo_makes_floats(op));
    return reads_any_type && hlo_dtype_is(dtype, HLO_KIND_FLOAT) ? x : hlo_widened(copier, op, x);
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
    case HLO_OP_STOCHASTIC_CONVERT: return hlo_is_inexact(hlo_operand_shape(op, 0).dtype);
    default: return false;
    }
}

hlo_site_kind hlo_site_kind_of_sum(hlo_opcode op)
{
    switch (op) {
    case HLO_OP_DOT_GENERAL:
    case HLO_OP_RAGGED_DOT:
    case HLO_OP_CONVOLUTION:
    case HLO_OP_SUM:
    case HLO_OP_WINDOW_SUM: return HLO_SITE_SUM;
    case HLO_OP_FFT:
    case HLO_OP_CHOLESKY:
    case HLO_OP_TRY_CHOLESKY:
    case HLO_OP_TRIANGULAR_SOLVE:
    case HLO_OP_TRIDIAGONAL_SOLVE:
    case HLO_OP_LU:
    case HLO_OP_QR:
    case HLO_OP_PIVOTED_QR:
    case HLO_OP_FORM_Q:
    case HLO_OP_APPLY_Q:
    case HLO_OP_HESSENBERG:
    case HLO_OP_TRIDIAGONALIZE:
    case HLO_OP_EIGH:
    case HLO_OP_SVD:
    case HLO_OP_SCHUR:
    case HLO_OP_EIG: return HLO_SITE_MATRIX;
    default: return HLO_SITE_PLAIN;
    }
}

static hlo_site_kind kind_of(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    switch (opcode) {
    case HLO_OP_REDUCE:
    case HLO_OP_REDUCE_WINDOW: return HLO_SITE_FOLD;
    case HLO_OP_SCATTER: return HLO_SITE_SCATTER;
    case HLO_OP_SORT: return HLO_SITE_SORT;
    case HLO_OP_UNSPECIFIED:
    case HLO_OP_RNG:
    case HLO_OP_RNG_GET_AND_UPDATE_STATE: return HLO_SITE_OPEN;
    case HLO_OP_RNG_BIT_GENERATOR:
        return hlo_attr_int(op, RNG_ALGORITHM) == HLO_DEFAULT_GENERATOR ? HLO_SITE_OPEN : HLO_SITE_PLAIN;
    case HLO_OP_GATHER: return hlo_operand_shape(op, 0).count == 0 ? HLO_SITE_OPEN : HLO_SITE_PLAIN;
    default: break;
    }
    if (hlo_ops[opcode].numeric == HLO_NUMERIC_SUM)
        return hlo_site_kind_of_sum(opcode);
    if (!hlo_makes_floats(op))
        return is_open_for_some_ints(op) ? HLO_SITE_INTS : HLO_SITE_PLAIN;
    if (hlo_only_moves(opcode) || hlo_sees_bits(opcode))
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
    site->has_partial_order = hlo_is_inexact(hlo_operand_shape(&root, 0).dtype) &&
                              hlo_attr_int(&root, COMPARE_TYPE) != HLO_COMPARE_TOTALORDER;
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

/* In a narrow type the worst order of a long sum explains almost any value, and no device adds so. */
static bool adds_in_any_order(const hlo_site *site, const hlo_node *op, hlo_device device)
{
    if (site->op != HLO_OP_SUM && site->op != HLO_OP_WINDOW_SUM)
        return true;
    if (device == HLO_DEVICE_ANY || !hlo_is_narrow(&site->accumulator))
        return true;

    hlo_list window = site->op == HLO_OP_SUM ? HLO_NO_LIST : hlo_attr_list(op, WINDOW_DIMENSIONS);
    int64_t terms = site->op == HLO_OP_SUM ? hlo_operand_shape(op, 0).count / hlo_max(hlo_result_shape(op, 0).count, 1)
                                           : hlo_shape_of(HLO_PRED, window.count, window.at).count;
    return terms <= FEW_TERMS;
}

static hlo_site site_of(const hlo_copier *copier, const hlo_node *op)
{
    const hlo_widener *w = copier->user;
    hlo_site site = {.kind = kind_of(op), .op = hlo_opcode_of(op)};
    bool has_computed_operand = false;

    if (site.kind == HLO_SITE_SORT)
        describe_sort(&site, copier->from, op);
    if (site.kind == HLO_SITE_FOLD)
        site.folds_with = hlo_commutative_op_of(copier->from, hlo_region_id(op, 0));
    if (site.kind == HLO_SITE_PLAIN || !hlo_is_inexact(hlo_result_shape(op, 0).dtype))
        return site;

    hlo_dtype dtype = true_dtype(copier, op, hlo_result_shape(op, 0).dtype);
    site.format = hlo_format_of(dtype);
    site.accumulator = hlo_accumulator_format(op, dtype, w->out->device);
    site.adds_in_any_order = adds_in_any_order(&site, op, w->out->device);
    site.inner_terms = inner_terms_of(copier->from, op);
    site.is_last = true;
    for (int i = 0; i < hlo_result_count(op); i++)
        site.is_last &= !w->facts[hlo_result_value(op, i)].is_computed_with;
    for (int i = 0; i < hlo_operand_count(op); i++)
        has_computed_operand |= w->facts[hlo_operand_value(op, i)].is_computed;
    if (site.kind == HLO_SITE_FLOATS)
        hlo_allow_for_function(&site, op, has_computed_operand, w->out->device);
    if (site.kind == HLO_SITE_MATRIX && site.op != HLO_OP_FFT)
        w->out->can_jump = w->out->has_factorizations = true;
    return site;
}

/* The op keeps its own types, with conversions around it. */
static bool rewrite_narrow(hlo_copier *copier, const hlo_node *op, hlo_value *operands, hlo_site site)
{
    hlo_type *types = hlo_copier_room(copier, op->instr->results.count, sizeof *types);
    hlo_draft draft = hlo_draft_with(op, operands, types);

    for (int i = 0; i < hlo_operand_count(op); i++)
        operands[i] = hlo_emit_carrier(copier, op, (hlo_site){.kind = HLO_SITE_NARROW}, operands[i],
                                       hlo_operand_shape(op, i).dtype);
    for (int i = 0; types && i < hlo_result_count(op); i++)
        types[i] = hlo_import_type(copier->to, op->graph, hlo_result_type(op, i));
    if (!hlo_draft_of(copier, op, &draft))
        return true;
    hlo_begin_site(copier, op, site);

    hlo_value first = hlo_add_instr(copier->to, &draft);
    for (int i = 0; first && i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] = hlo_emit_carrier(copier, op, (hlo_site){.kind = HLO_SITE_WIDEN},
                                                                   first + (hlo_value)i, hlo_result_shape(op, i).dtype);
    return true;
}

static bool rewrite(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_CONSTANT)
        return hlo_widen_constant(copier, op);
    if (hlo_copy_with_kept_weights(copier, op))
        return true;
    hlo_note_batch_norm(copier->user, op);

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
    if (hlo_sees_bits(site.op))
        return rewrite_narrow(copier, op, operands, site);
    if (!hlo_draft_of(copier, op, &draft))
        return true;
    hlo_begin_site(copier, op, site);
    return hlo_map_results(copier, op, hlo_blur_batch_norm(copier, op, site, hlo_add_instr(copier->to, &draft)));
}

static hlo_function copy_entry(hlo_copier *copier)
{
    hlo_widener *w = copier->user;
    const hlo_store *store = &copier->from->store;
    const hlo_function_record *entry = &store->graph.functions[copier->from->entry];

    w->facts = hlo_copier_room(copier, store->values.count, sizeof *w->facts);
    w->stands_for = hlo_copier_room(copier, store->labels.count, sizeof *w->stands_for);
    w->out->results = hlo_allocate(&store->config, entry->results.count, sizeof *w->out->results);
    if (!hlo_builder_ok(copier->to, w->out->results && HLO_PUSH(&store->config, &w->out->sites, (hlo_site){0})))
        return 0;
    hlo_find_value_facts(w, copier);
    for (size_t i = 0; i < entry->results.count; i++) {
        hlo_value result = hlo_span_id(&store->graph, entry->results, i);
        w->out->results[i] =
            (hlo_result_facts){hlo_value_shape(&store->graph, result).dtype, w->facts[result].is_unspecified};
    }
    copier->to->module->keeps_operands = true;
    copier->to->module->aliases.count = 0;
    hlo_begin_function(copier->to, "main");
    hlo_take_parameters(copier, entry->parameters);
    hlo_copy_body(copier, copier->from->entry);
    return hlo_end_function(copier->to, hlo_mapped_values(copier, entry->results), entry->results.count);
}

hlo_status hlo_widen_module(void *user, const hlo_module *module, hlo_module **copy, hlo_diag *diag)
{
    static const hlo_pass pass = {.rewrite = rewrite, .retype = wide_type, .copy_entry = copy_entry};
    hlo_widener w = {.out = user, .has_subnormals = ((hlo_sites *)user)->args_have_subnormals};

    return hlo_copy_module(module, &pass, &w, copy, diag);
}
