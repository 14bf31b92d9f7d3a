/* Each op states what it needs of its operands, and passes on what its users need of it where that carries over. */
#include "oracle/locate/uses.h"

#include <math.h>
#include <string.h>

/* A body comes before its call or loop, so each sweep carries needs out of one more level of those. */
enum { SWEEPS = 4 };

static const hlo_use positive = {.has_range = true, .low = 0.125, .high = 1};
static const hlo_use above_one = {.has_range = true, .low = 1.125, .high = 4};
static const hlo_use regular = {.is_regular = true};

static hlo_use between(int64_t low, int64_t high)
{
    return (hlo_use){.has_range = true, .low = (double)low, .high = (double)hlo_max(low, high)};
}

static hlo_use index_up_to(int64_t high)
{
    hlo_use use = between(0, high);

    use.is_index = true;
    return use;
}

/* Where two ranges have nothing in common, the first stays. */
static void add(hlo_use *to, hlo_use more)
{
    to->is_index |= more.is_index;
    to->is_regular |= more.is_regular;
    to->fan_in = hlo_max(to->fan_in, more.fan_in);
    if (!more.has_range || (to->has_range && (more.low > to->high || more.high < to->low)))
        return;
    to->low = to->has_range ? fmax(to->low, more.low) : more.low;
    to->high = to->has_range ? fmin(to->high, more.high) : more.high;
    to->has_range = true;
}

static void ask(hlo_use *uses, const hlo_node *op, int operand, hlo_use use)
{
    if (operand < hlo_operand_count(op))
        add(&uses[hlo_operand_value(op, operand)], use);
}

static void ask_of_starts(hlo_use *uses, const hlo_node *op, int first, hlo_shape window)
{
    for (int d = 0; d < window.rank; d++)
        ask(uses, op, first + d, index_up_to(hlo_operand_shape(op, 0).dims[d] - window.dims[d]));
}

/* The size of a gather's or a scatter's window along a dimension of the operand. */
static int64_t window_along(const hlo_node *op, hlo_shape windows, int64_t dimension)
{
    int64_t room[HLO_MAX_RANK];
    hlo_list kept = hlo_other_dims(hlo_operand_shape(op, 0).rank, hlo_attr_list(op, GATHER_COLLAPSED_DIMS),
                                   hlo_attr_list(op, GATHER_OPERAND_BATCHING), room);
    int at = hlo_list_find(kept, dimension);

    return at < 0 ? 1 : windows.dims[hlo_attr_list(op, GATHER_OFFSET_DIMS).at[at]];
}

static void ask_of_indices(hlo_use *uses, const hlo_node *op, int indices, hlo_shape windows)
{
    hlo_list map = hlo_attr_list(op, GATHER_INDEX_MAP);

    for (int i = 0; i < map.count; i++)
        ask(uses, op, indices,
            index_up_to(hlo_operand_shape(op, 0).dims[map.at[i]] - window_along(op, windows, map.at[i])));
}

static int64_t fan_in_of(const hlo_node *op)
{
    hlo_shape weights = hlo_operand_shape(op, 1);
    int64_t terms = 1;

    if (hlo_opcode_of(op) == HLO_OP_CONVOLUTION)
        return weights.count / hlo_max(weights.dims[hlo_attr_int(op, CONV_KERNEL_OUTPUT)], 1);
    for (int i = 0; i < hlo_attr_list(op, DOT_RHS_CONTRACTING).count; i++)
        terms = hlo_saturating_mul(terms, weights.dims[hlo_attr_list(op, DOT_RHS_CONTRACTING).at[i]]);
    return terms;
}

static void ask_of_groups(hlo_use *uses, const hlo_node *op)
{
    hlo_shape sizes = hlo_operand_shape(op, 2);
    int64_t ragged = hlo_operand_shape(op, 0).dims[hlo_attr_int(op, DOT_LHS_RAGGED)];

    ask(uses, op, 2, between(0, ragged / hlo_max(sizes.dims[sizes.rank - 1], 1)));
}

static bool factors(const char *target)
{
    return strstr(target, "potrf") || strstr(target, "trsm") || strstr(target, "getrf") ||
           strcmp(target, "LuDecomposition") == 0;
}

static void ask_of_operands(hlo_use *uses, const hlo_node *op)
{
    hlo_shape first = hlo_operand_shape(op, 0);
    int n = hlo_result_count(op);

    switch (hlo_opcode_of(op)) {
    case HLO_OP_DYNAMIC_SLICE: ask_of_starts(uses, op, 1, hlo_result_shape(op, 0)); break;
    case HLO_OP_DYNAMIC_UPDATE_SLICE: ask_of_starts(uses, op, 2, hlo_operand_shape(op, 1)); break;
    case HLO_OP_GATHER: ask_of_indices(uses, op, 1, hlo_result_shape(op, 0)); break;
    case HLO_OP_SCATTER: ask_of_indices(uses, op, n, hlo_operand_shape(op, n + 1)); break;
    case HLO_OP_CASE: ask(uses, op, 0, index_up_to(hlo_region_count(op) - 1)); break;
    case HLO_OP_RAGGED_DOT: ask_of_groups(uses, op); break;
    case HLO_OP_DOT_GENERAL:
    case HLO_OP_CONVOLUTION: ask(uses, op, 1, (hlo_use){.fan_in = fan_in_of(op)}); break;
    case HLO_OP_SHIFT_LEFT:
    case HLO_OP_SHIFT_RIGHT_ARITHMETIC:
    case HLO_OP_SHIFT_RIGHT_LOGICAL: ask(uses, op, 1, between(0, hlo_dtypes[first.dtype].bits - 1)); break;
    case HLO_OP_DIVIDE:
    case HLO_OP_REMAINDER:
        ask(uses, op, 1, hlo_dtype_is(first.dtype, HLO_KIND_INEXACT) ? positive : between(1, 7));
        break;
    case HLO_OP_SQRT:
    case HLO_OP_RSQRT:
    case HLO_OP_LOG:
    case HLO_OP_POWER:
    case HLO_OP_LGAMMA:
    case HLO_OP_DIGAMMA:
        if (hlo_dtype_is(first.dtype, HLO_KIND_FLOAT))
            ask(uses, op, 0, positive);
        break;
    case HLO_OP_ACOSH: ask(uses, op, 0, above_one); break;
    case HLO_OP_ZETA:
        ask(uses, op, 0, above_one);
        ask(uses, op, 1, positive);
        break;
    case HLO_OP_BATCH_NORM_INFERENCE: ask(uses, op, 4, positive); break;
    case HLO_OP_BATCH_NORM_GRAD: ask(uses, op, 3, positive); break;
    case HLO_OP_CHOLESKY:
    case HLO_OP_TRIANGULAR_SOLVE: ask(uses, op, 0, regular); break;
    case HLO_OP_CUSTOM_CALL: ask(uses, op, 0, factors(hlo_attr_text(op, CALL_TARGET)) ? regular : (hlo_use){0}); break;
    default: break;
    }
}

/* Sums, products and quotients of positive numbers are positive, and keep a matrix regular well enough. */
static void pass_through_arithmetic(hlo_use *uses, const hlo_node *op, hlo_use use)
{
    if (!hlo_dtype_is(hlo_result_shape(op, 0).dtype, HLO_KIND_INEXACT) ||
        hlo_operand_value(op, 0) == hlo_operand_value(op, 1))
        return;
    use.fan_in = 0;
    use.has_range &= use.low > 0;
    ask(uses, op, 0, use);
    ask(uses, op, 1, use);
}

static void pass_into_regions(hlo_use *uses, const hlo_node *op)
{
    for (int region = 0; region < hlo_region_count(op); region++) {
        const hlo_function_record *record = hlo_region(op, region);
        bool is_condition = hlo_opcode_of(op) == HLO_OP_WHILE && region == 0;
        for (size_t i = 0; i < record->parameters.count; i++)
            ask(uses, op, (int)i, uses[hlo_span_id(op->graph, record->parameters, i)]);
        for (size_t i = 0; !is_condition && i < record->results.count; i++)
            add(&uses[hlo_span_id(op->graph, record->results, i)], uses[hlo_result_value(op, (int)i)]);
    }
}

static void pass_on(hlo_use *uses, const hlo_node *op)
{
    hlo_use use = uses[hlo_result_value(op, 0)];

    switch (hlo_opcode_of(op)) {
    case HLO_OP_CALL:
    case HLO_OP_WHILE:
    case HLO_OP_IF:
    case HLO_OP_CASE: pass_into_regions(uses, op); break;
    case HLO_OP_ADD:
    case HLO_OP_MULTIPLY:
    case HLO_OP_DIVIDE:
    case HLO_OP_REDUCE: pass_through_arithmetic(uses, op, use); break;
    case HLO_OP_SELECT:
        ask(uses, op, 1, use);
        ask(uses, op, 2, use);
        break;
    case HLO_OP_CLAMP: ask(uses, op, 1, use); break;
    case HLO_OP_CONCATENATE:
        for (int i = 0; i < hlo_operand_count(op); i++)
            ask(uses, op, i, use);
        break;
    case HLO_OP_CONVERT:
    case HLO_OP_DYNAMIC_UPDATE_SLICE: ask(uses, op, 0, use); break;
    default: ask(uses, op, 0, hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_MOVE ? use : (hlo_use){0}); break;
    }
}

hlo_status hlo_find_uses(const hlo_module *module, hlo_use *of_parameters, hlo_diag *diag)
{
    const hlo_graph *graph = hlo_module_graph(module);
    hlo_span parameters = graph->functions[module->entry].parameters;
    hlo_use *uses = hlo_allocate(&module->store.config, module->store.values.count, sizeof *uses);

    if (!uses)
        return hlo_out_of_memory(diag);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t index = module->store.instrs.count - 1; index > 0; index--) {
            hlo_node op = {graph, &graph->instrs[index]};
            if (hlo_operand_count(&op) == 0 || hlo_result_count(&op) == 0)
                continue;
            ask_of_operands(uses, &op);
            pass_on(uses, &op);
        }
    for (size_t i = 0; i < parameters.count; i++)
        of_parameters[i] = uses[hlo_span_id(graph, parameters, i)];
    hlo_release(&module->store.config, uses);
    return HLO_OK;
}
