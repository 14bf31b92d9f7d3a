#include "plan/refine.h"

#include "graph/emit.h"

typedef struct {
    int64_t room[HLO_FOLD_LIMIT];
    hlo_list list;
} folded;

static bool fold_operand(hlo_copier *copier, hlo_folder *folder, const hlo_node *op, int operand, folded *out)
{
    return hlo_fold_ints(folder, hlo_mapped(copier, op, operand), out->room, &out->list);
}

bool hlo_refuse_unknown(hlo_copier *copier, int operand)
{
    return hlo_refuse(copier, HLO_UNSUPPORTED, "a shape depends on operand %d, which is not known before the run",
                      operand);
}

static bool replace(hlo_copier *copier, const hlo_node *op, hlo_opcode with, size_t operand_count, hlo_attr *attrs,
                    size_t attr_count, hlo_type result)
{
    attrs[attr_count++] = HLO_RESULTS(result);
    return hlo_map_results(
        copier, op,
        hlo_build(copier->to, with, hlo_mapped_values(copier, op->instr->operands), operand_count, attrs, attr_count));
}

hlo_type hlo_type_with_shape(hlo_copier *copier, hlo_type original, hlo_list dims)
{
    hlo_shape declared = hlo_type_shape(hlo_module_graph(copier->from), original);
    bool fits = dims.count == declared.rank;

    for (int d = 0; fits && d < dims.count; d++)
        fits = dims.at[d] >= 0 && hlo_dims_agree(declared.dims[d], dims.at[d]);
    if (!fits)
        return !hlo_refuse(copier, HLO_INVALID, "the shape %s does not fit the declared %s", hlo_list_text(dims).text,
                           hlo_shape_text(declared).text);
    return hlo_resized_type(copier->to, hlo_copy_type(copier, original), dims.at);
}

bool hlo_type_is_unbounded(const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(graph, type);

    for (int d = 0; d < shape.rank && shape.count == HLO_DYNAMIC; d++)
        if (shape.dims[d] == HLO_DYNAMIC && hlo_list_or(hlo_type_bounds(graph, type), d, HLO_DYNAMIC) == HLO_DYNAMIC)
            return true;
    return false;
}

static bool is_bounded(const hlo_graph *graph, hlo_type type)
{
    return hlo_type_is_dynamic(graph, type) && !hlo_type_is_unbounded(graph, type);
}

/* For the ops whose last operand is the result's shape. */
static bool refine_shape(hlo_copier *copier, hlo_folder *folder, const hlo_node *op, hlo_opcode with)
{
    hlo_type type = hlo_copy_type(copier, hlo_result_type(op, 0));
    hlo_shape declared = hlo_result_shape(op, 0);
    hlo_attr attrs[2 * HLO_MAX_ATTRS];
    int last = hlo_operand_count(op) - 1;
    folded shape;

    if (is_bounded(op->graph, hlo_result_type(op, 0)))
        return false;
    if (fold_operand(copier, folder, op, last, &shape))
        type = hlo_type_with_shape(copier, hlo_result_type(op, 0), shape.list);
    else if (declared.count == HLO_DYNAMIC)
        return hlo_refuse_unknown(copier, last);
    return replace(copier, op, with, (size_t)last, attrs, hlo_attrs_of(op, attrs), type);
}

/* For the ops whose last operands become the attributes `names`. */
static bool refine_attrs(hlo_copier *copier, hlo_folder *folder, const hlo_node *op, hlo_opcode with,
                         const char *const *names, int count)
{
    hlo_attr attrs[2 * HLO_MAX_ATTRS];
    size_t attr_count = hlo_attrs_of(op, attrs);
    int first = hlo_operand_count(op) - count;
    folded lists[3];

    for (int i = 0; i < count; i++) {
        if (!fold_operand(copier, folder, op, first + i, &lists[i]))
            return hlo_refuse_unknown(copier, first + i);
        attrs[attr_count++] = hlo_list_attr(names[i], lists[i].list);
    }
    return replace(copier, op, with, (size_t)first, attrs, attr_count, hlo_copy_type(copier, hlo_result_type(op, 0)));
}

/* The sizes of a slice whose limit is written as its start plus them. */
static bool fold_slice_sizes(hlo_copier *copier, hlo_folder *folder, const hlo_node *op, folded *sizes)
{
    hlo_node limit = hlo_definition(copier->to->module, hlo_mapped(copier, op, 2));

    for (int i = 0; hlo_opcode_of(&limit) == HLO_OP_ADD && i < 2; i++)
        if (hlo_operand_value(&limit, i) == hlo_mapped(copier, op, 1))
            return hlo_fold_ints(folder, hlo_operand_value(&limit, 1 - i), sizes->room, &sizes->list);
    return false;
}

static bool has_unit_strides(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    folded strides;
    bool are_ones = fold_operand(copier, folder, op, 3, &strides);

    for (int d = 0; are_ones && d < strides.list.count; d++)
        are_ones = strides.list.at[d] == 1;
    return are_ones;
}

/* A slice whose sizes are known without its start is a dynamic_slice, as in XLA: the start may differ from run to run,
 * and is clamped. */
static bool refine_slice(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    static const char *const names[] = {"start_indices", "limit_indices", "strides"};
    hlo_value operands[1 + HLO_MAX_RANK] = {hlo_mapped(copier, op, 0)};
    hlo_shape declared = hlo_result_shape(op, 0);
    folded sizes;

    if (!has_unit_strides(copier, folder, op))
        return refine_attrs(copier, folder, op, HLO_OP_SLICE, names, 3);
    if (!fold_slice_sizes(copier, folder, op, &sizes)) {
        if (declared.count == HLO_DYNAMIC || fold_operand(copier, folder, op, 1, &sizes))
            return refine_attrs(copier, folder, op, HLO_OP_SLICE, names, 3);
        sizes.list = (hlo_list){declared.dims, declared.rank};
    }

    int rank = hlo_operand_shape(op, 0).rank;
    for (int d = 0; d < rank; d++) {
        operands[1 + d] =
            hlo_emit_reshape(copier->to, hlo_emit_slice(copier->to, hlo_mapped(copier, op, 1), 0, d, d + 1), 0, NULL);
    }
    hlo_attr attrs[] = {hlo_list_attr("slice_sizes", sizes.list),
                        HLO_RESULTS(hlo_copy_type(copier, hlo_result_type(op, 0)))};
    return hlo_map_results(copier, op,
                           hlo_build(copier->to, HLO_OP_DYNAMIC_SLICE, operands, 1 + (size_t)rank, attrs, 2));
}

static bool refine_dimension_size(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape shape = hlo_shape_of_value(copier->to, hlo_mapped(copier, op, 0));
    int64_t size = shape.dims[hlo_attr_int(op, THE_DIMENSION)];

    if (size > INT32_MAX)
        return hlo_refuse(copier, HLO_INVALID, "the size %" PRId64 " does not fit an s32", size);
    return size != HLO_DYNAMIC && hlo_map_results(copier, op, hlo_emit_int(copier->to, HLO_S32, size));
}

/* In the message, {0} stands for the operand after the predicate, {1} for the next, and so on. */
static bool fail_assertion(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    hlo_diag words = {0};
    folded value;

    for (const char *at = hlo_attr_text(op, CALL_ERROR); *at; at++) {
        size_t digits = *at == '{' ? strspn(at + 1, "0123456789") : 0;
        int operand = 0;
        for (size_t i = 1; i <= digits && digits < 4; i++)
            operand = operand * 10 + (at[i] - '0');
        if (digits > 0 && digits < 4 && at[digits + 1] == '}' && operand + 1 < hlo_operand_count(op) &&
            fold_operand(copier, folder, op, operand + 1, &value) && value.list.count == 1) {
            hlo_append(words.message, sizeof words.message, "%" PRId64, value.list.at[0]);
            at += digits + 1;
        } else {
            hlo_append(words.message, sizeof words.message, "%c", *at);
        }
    }
    return hlo_refuse(copier, HLO_INVALID, "%s", words.message[0] ? words.message : "a shape assertion failed");
}

static bool refine_custom_call(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    folded holds;

    if (strcmp(hlo_attr_text(op, CALL_TARGET), "shape_assertion") != 0 || hlo_operand_count(op) == 0 ||
        hlo_result_count(op) > 0)
        return hlo_refine_dynamic_call(copier, folder, op);
    if (!fold_operand(copier, folder, op, 0, &holds) || holds.list.count != 1)
        return hlo_refuse_unknown(copier, 0);
    return holds.list.at[0] || fail_assertion(copier, folder, op);
}

bool hlo_refine(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    static const char *const of_pad[] = {"edge_padding_low", "edge_padding_high", "interior_padding"};
    static const char *const of_gather[] = {"slice_sizes"}, *const of_conv[] = {"padding"};

    switch (hlo_opcode_of(op)) {
    case HLO_OP_GET_DIMENSION_SIZE: return refine_dimension_size(copier, op);
    case HLO_OP_DYNAMIC_IOTA: return refine_shape(copier, folder, op, HLO_OP_IOTA);
    case HLO_OP_DYNAMIC_BROADCAST: return refine_shape(copier, folder, op, HLO_OP_BROADCAST);
    case HLO_OP_DYNAMIC_RESHAPE: return refine_shape(copier, folder, op, HLO_OP_RESHAPE);
    case HLO_OP_REAL_DYNAMIC_SLICE: return refine_slice(copier, folder, op);
    case HLO_OP_DYNAMIC_PAD: return refine_attrs(copier, folder, op, HLO_OP_PAD, of_pad, 3);
    case HLO_OP_DYNAMIC_GATHER: return refine_attrs(copier, folder, op, HLO_OP_GATHER, of_gather, 1);
    case HLO_OP_DYNAMIC_CONV: return refine_attrs(copier, folder, op, HLO_OP_CONVOLUTION, of_conv, 1);
    case HLO_OP_CUSTOM_CALL: return refine_custom_call(copier, folder, op);
    default: return false;
    }
}
