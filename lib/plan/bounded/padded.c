/* Buffers with sizes, and their masks. The pass's user data holds the sizes of each of the original's values. */
#include <string.h>

#include "plan/bounded/bounded.h"

/* After an error the shape stays, so that a rewrite can go on to its end. */
void hlo_set_buffer(const hlo_copier *copier, hlo_padded *x, hlo_value buffer)
{
    x->buffer = buffer;
    if (hlo_type_of(copier->to, buffer))
        x->shape = hlo_shape_of_value(copier->to, buffer);
}

hlo_padded hlo_padded_value(const hlo_copier *copier, hlo_value original)
{
    const hlo_value *sizes = ((hlo_value *const *)copier->user)[original];
    hlo_padded x = {.shape = hlo_value_shape(hlo_module_graph(copier->from), original)};

    hlo_set_buffer(copier, &x, copier->values[original]);
    if (sizes)
        memcpy(x.sizes, sizes, (size_t)x.shape.rank * sizeof *sizes);
    return x;
}

hlo_value hlo_size_of(hlo_copier *copier, const hlo_padded *x, int64_t d)
{
    return x->sizes[d] ? x->sizes[d] : hlo_emit_int(copier->to, HLO_S32, x->shape.dims[d]);
}

hlo_value hlo_size_op(hlo_copier *copier, hlo_value size, hlo_opcode op, int64_t number)
{
    if (number < -INT32_MAX || number > INT32_MAX)
        return !hlo_refuse(copier, HLO_LIMIT, "a dynamic size is an s32, which %" PRId64 " does not fit", number);
    return hlo_emit_binary(copier->to, op, size, hlo_emit_int(copier->to, HLO_S32, number));
}

hlo_value hlo_as_size(hlo_copier *copier, hlo_value integer, hlo_value limit)
{
    hlo_builder *to = copier->to;
    hlo_value wide = hlo_emit_convert(to, hlo_emit_reshape(to, integer, 0, NULL), HLO_S64);

    wide = hlo_emit_binary(to, HLO_OP_MINIMUM, wide, hlo_emit_convert(to, limit, HLO_S64));
    return hlo_emit_convert(to, hlo_emit_binary(to, HLO_OP_MAXIMUM, wide, hlo_emit_int(to, HLO_S64, 0)), HLO_S32);
}

hlo_value hlo_spread(hlo_copier *copier, hlo_value scalar, hlo_shape shape)
{
    return hlo_emit_broadcast(copier->to, scalar, shape, HLO_NO_LIST);
}

void hlo_resize_buffer(hlo_copier *copier, hlo_padded *x, int64_t d, int64_t length)
{
    int64_t none[HLO_MAX_RANK] = {0}, high[HLO_MAX_RANK] = {0};
    hlo_list zeros = {none, x->shape.rank};

    high[d] = length - x->shape.dims[d];
    if (high[d] == 0)
        return;

    hlo_value operands[] = {x->buffer, hlo_emit_int(copier->to, x->shape.dtype, 0)};
    hlo_attr attrs[] = {hlo_list_attr("edge_padding_low", zeros), hlo_list_attr("interior_padding", zeros),
                        hlo_list_attr("edge_padding_high", (hlo_list){high, x->shape.rank})};
    if (high[d] > 0)
        x->sizes[d] = hlo_size_of(copier, x, d);
    else if (x->sizes[d])
        x->sizes[d] = hlo_size_op(copier, x->sizes[d], HLO_OP_MINIMUM, length);
    hlo_set_buffer(copier, x, hlo_build(copier->to, HLO_OP_PAD, operands, 2, attrs, HLO_COUNT(attrs)));
}

void hlo_match_dimensions(hlo_copier *copier, hlo_padded *a, int64_t i, hlo_padded *b, int64_t j)
{
    int64_t length = hlo_min(a->shape.dims[i], b->shape.dims[j]);

    hlo_resize_buffer(copier, a, i, length);
    hlo_resize_buffer(copier, b, j, length);
    if (a->sizes[i] && b->sizes[j] && a->sizes[i] != b->sizes[j])
        a->sizes[i] = hlo_emit_binary(copier->to, HLO_OP_MINIMUM, a->sizes[i], b->sizes[j]);
    a->sizes[i] = b->sizes[j] = a->sizes[i] ? a->sizes[i] : b->sizes[j];
}

void hlo_conform(hlo_copier *copier, hlo_padded *x, hlo_type type)
{
    const hlo_graph *graph = hlo_module_graph(copier->from);
    hlo_shape declared = hlo_type_shape(graph, type);

    for (int d = 0; d < declared.rank && hlo_builder_ok(copier->to, true); d++) {
        bool is_dynamic = declared.dims[d] == HLO_DYNAMIC;
        int64_t length = is_dynamic ? hlo_list_or(hlo_type_bounds(graph, type), d, HLO_DYNAMIC) : declared.dims[d];
        if (length != HLO_DYNAMIC)
            hlo_resize_buffer(copier, x, d, length);
        if (is_dynamic && x->shape.dims[d] > INT32_MAX)
            hlo_refuse(copier, HLO_LIMIT, "the bound %" PRId64 " does not fit an s32", x->shape.dims[d]);
        x->sizes[d] = is_dynamic ? hlo_size_of(copier, x, d) : 0;
    }
}

bool hlo_define_padded(hlo_copier *copier, hlo_value original, hlo_value buffer, const hlo_padded *like)
{
    hlo_padded x = *like;

    hlo_set_buffer(copier, &x, buffer);
    hlo_conform(copier, &x, hlo_module_graph(copier->from)->values[original].type);

    hlo_value *sizes = hlo_copier_room(copier, (size_t)x.shape.rank, sizeof *sizes);
    if (sizes)
        memcpy(sizes, x.sizes, (size_t)x.shape.rank * sizeof *sizes);
    ((hlo_value **)copier->user)[original] = sizes;
    copier->values[original] = x.buffer;
    return true;
}

hlo_value hlo_is_inside(hlo_copier *copier, const hlo_padded *x, int64_t d)
{
    hlo_shape line = hlo_shape_of(HLO_S32, 1, &x->shape.dims[d]);
    hlo_value index = hlo_emit_iota(copier->to, HLO_S32, line, 0);
    hlo_value inside = hlo_emit_compare(copier->to, HLO_LT, index, hlo_spread(copier, x->sizes[d], line));

    return hlo_emit_broadcast(copier->to, inside, x->shape, (hlo_list){&d, 1});
}

void hlo_mask(hlo_copier *copier, hlo_padded *x, int64_t d, hlo_value fill)
{
    if (!x->sizes[d])
        return;
    fill = fill ? hlo_emit_convert(copier->to, fill, x->shape.dtype) : hlo_emit_int(copier->to, x->shape.dtype, 0);
    fill = hlo_spread(copier, fill, x->shape);
    x->buffer = hlo_emit_select(copier->to, hlo_is_inside(copier, x, d), x->buffer, fill);
}

void hlo_mask_all(hlo_copier *copier, hlo_padded *x, hlo_value fill)
{
    for (int d = 0; d < x->shape.rank; d++)
        hlo_mask(copier, x, d, fill);
}

/* The results are declared with their element types alone, and the builder refines them. */
hlo_value hlo_apply_to_buffers(hlo_copier *copier, const hlo_node *op, const hlo_value *buffers, size_t count,
                               const hlo_function *region)
{
    size_t results = op->instr->results.count + count - op->instr->operands.count; /* a sort gains an operand */
    hlo_type *types = hlo_copier_room(copier, results, sizeof *types);
    hlo_draft draft = {0, 0, buffers, region, types, count, 1, results};
    int64_t unknown[HLO_MAX_RANK];

    for (int d = 0; d < HLO_MAX_RANK; d++)
        unknown[d] = HLO_DYNAMIC;
    for (int i = 0; types && i < (int)results; i++) {
        hlo_shape shape =
            i < hlo_result_count(op) ? hlo_result_shape(op, i) : hlo_shape_of_value(copier->to, buffers[i]);
        types[i] = hlo_tensor_type(copier->to, shape.dtype, shape.rank, unknown);
    }
    return buffers && hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
}
