#include "graph/types.h"

#include <math.h>

#include "tensor/convert.h"

/* A tuple has no bounds and no quantization, so it keeps these facts in their place. */
enum { TUPLE_DEPTH = HLO_TYPE_BOUNDS, TUPLE_NODES = HLO_TYPE_QUANTIZATION };

static hlo_store *store_of(hlo_builder *builder)
{
    return &builder->module->store;
}

/* Marks a list as a type, since handles come from the caller and any list's index could be passed for one. */
static hlo_type registered(hlo_builder *builder, hlo_type type)
{
    bool allocated = !store_of(builder)->failed;

    while (allocated && builder->type_marks.count <= type / 8)
        allocated = HLO_PUSH(hlo_builder_config(builder), &builder->type_marks, 0);
    if (!hlo_builder_ok(builder, allocated))
        return 0;
    builder->type_marks.at[type / 8] |= (uint8_t)(1U << type % 8);
    return type;
}

bool hlo_check_type(hlo_builder *builder, hlo_type type)
{
    if (!hlo_builder_ok(builder, true))
        return false;
    if (type / 8 >= builder->type_marks.count || !(builder->type_marks.at[type / 8] >> type % 8 & 1))
        return hlo_builder_fail(builder, HLO_INVALID, "%" PRIu32 " is not a type of this builder", type);
    return true;
}

/* Empty dimensions do not count, so that the strides of an empty tensor cannot overflow either. */
static bool check_extent(hlo_builder *builder, hlo_shape shape)
{
    uint64_t limit = hlo_builder_config(builder)->max_elements;
    int64_t extent = 1;

    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] < HLO_DYNAMIC)
            return hlo_builder_fail(builder, HLO_INVALID, "dimension %d of %s is negative", d,
                                    hlo_shape_text(shape).text);
        extent = hlo_saturating_mul(extent, hlo_max(shape.dims[d], 1));
    }
    if ((uint64_t)extent > limit)
        return hlo_builder_fail(builder, HLO_LIMIT, "%s is too large: it exceeds the limit of %" PRIu64 " elements",
                                hlo_shape_text(shape).text, limit);
    return true;
}

hlo_type hlo_tensor_type(hlo_builder *builder, hlo_dtype dtype, int rank, const int64_t *dims)
{
    if (!hlo_builder_ok(builder, true))
        return 0;
    if (!hlo_dtype_is(dtype, HLO_KIND_ANY) && !(dtype == HLO_TOKEN && rank == 0))
        return hlo_builder_fail(builder, HLO_INVALID, "%s is not an element type", hlo_dtype_name(dtype));
    if (rank < 0 || (rank > 0 && !dims))
        return hlo_builder_fail(builder, HLO_INVALID, "a type of rank %d has no dimensions", rank);
    if ((uint64_t)rank > hlo_builder_config(builder)->max_rank)
        return hlo_builder_fail(builder, HLO_LIMIT, "rank %d exceeds the limit of %" PRIu64, rank,
                                hlo_builder_config(builder)->max_rank);

    hlo_shape shape = hlo_shape_of(dtype, rank, dims);
    return check_extent(builder, shape) ? registered(builder, hlo_store_array_type(store_of(builder), shape, 0, 0)) : 0;
}

hlo_type hlo_tuple_type(hlo_builder *builder, const hlo_type *elements, size_t count)
{
    int64_t head[HLO_TYPE_DIMS] = {[HLO_TYPE_DTYPE] = HLO_TUPLE, [TUPLE_DEPTH] = 1, [TUPLE_NODES] = 1};

    if (!hlo_builder_ok(builder, true))
        return 0;
    if (count > 0 && !elements)
        return hlo_builder_fail(builder, HLO_INVALID, "a tuple of %zu has no element types", count);
    for (size_t i = 0; i < count; i++) {
        if (!hlo_check_type(builder, elements[i]))
            return 0;
        const int64_t *element = hlo_pool_list(hlo_builder_graph(builder), elements[i]).at;
        bool is_tuple = element[HLO_TYPE_DTYPE] == HLO_TUPLE;
        head[HLO_TYPE_COUNT] += is_tuple ? element[HLO_TYPE_COUNT] : 1;
        head[TUPLE_NODES] += is_tuple ? element[TUPLE_NODES] : 1;
        head[TUPLE_DEPTH] = hlo_max(head[TUPLE_DEPTH], is_tuple ? element[TUPLE_DEPTH] + 1 : 1);
    }

    const hlo_config *config = hlo_builder_config(builder);
    if ((uint64_t)head[TUPLE_DEPTH] > config->max_nesting)
        return hlo_builder_fail(builder, HLO_LIMIT, "tuples nest too deep: the limit is %" PRIu64, config->max_nesting);
    if ((uint64_t)head[TUPLE_NODES] > config->max_instructions)
        return hlo_builder_fail(builder, HLO_LIMIT, "a tuple's elements exceed the limit of %" PRIu64 " instructions",
                                config->max_instructions);

    builder->items.count = 0;
    if (!hlo_builder_ok(builder, HLO_EXTEND(config, &builder->items, head, HLO_TYPE_DIMS) &&
                                     HLO_RESERVE(config, &builder->items, count)))
        return 0;
    for (size_t i = 0; i < count; i++)
        builder->items.at[builder->items.count++] = elements[i];
    return registered(builder, hlo_store_list(store_of(builder), builder->items.at, builder->items.count));
}

static bool check_array_type(hlo_builder *builder, hlo_type type, const void *details, const char *adjective)
{
    if (!hlo_check_type(builder, type))
        return false;
    if (!details || !hlo_dtype_is(hlo_type_shape(hlo_builder_graph(builder), type).dtype, HLO_KIND_ANY))
        return hlo_builder_fail(builder, HLO_INVALID, "%s cannot be made %s",
                                hlo_type_text(hlo_builder_graph(builder), type).text, adjective);
    return true;
}

static hlo_type array_type(hlo_builder *builder, hlo_shape shape, hlo_list bounds, hlo_list quantization)
{
    hlo_store *store = store_of(builder);
    int64_t kept[HLO_MAX_RANK], largest[HLO_MAX_RANK];
    bool is_bounded = false;

    for (int d = 0; d < shape.rank; d++) {
        kept[d] = shape.dims[d] == HLO_DYNAMIC ? hlo_list_or(bounds, d, HLO_DYNAMIC) : HLO_DYNAMIC;
        largest[d] = shape.dims[d] == HLO_DYNAMIC ? kept[d] : shape.dims[d];
        is_bounded |= kept[d] != HLO_DYNAMIC;
    }
    if (!check_extent(builder, hlo_shape_of(shape.dtype, shape.rank, largest)))
        return 0;

    int64_t axis = hlo_list_or(quantization, HLO_QUANT_AXIS, -1), scales = (quantization.count - HLO_QUANT_PAIRS) / 2;
    if (quantization.count && (axis >= shape.rank || !hlo_dims_agree(axis < 0 ? 1 : shape.dims[axis], scales)))
        return hlo_builder_fail(builder, HLO_INVALID,
                                "%" PRId64 " scales do not fit quantized dimension %" PRId64 " of %s", scales, axis,
                                hlo_shape_text(shape).text);

    builder->module->has_bounded_types |= is_bounded;
    builder->module->has_quantized_types |= quantization.count > 0;
    uint32_t bounds_list = is_bounded ? hlo_store_list(store, kept, (size_t)shape.rank) : 0;
    uint32_t quantization_list = hlo_store_list(store, quantization.at, (size_t)quantization.count);
    return registered(builder, hlo_store_array_type(store, shape, bounds_list, quantization_list));
}

hlo_type hlo_bounded_type(hlo_builder *builder, hlo_type tensor, const int64_t *bounds)
{
    if (!check_array_type(builder, tensor, bounds, "bounded"))
        return 0;

    const hlo_graph *graph = hlo_builder_graph(builder);
    hlo_shape shape = hlo_type_shape(graph, tensor);
    for (int d = 0; d < shape.rank; d++)
        if (shape.dims[d] != HLO_DYNAMIC && bounds[d] != HLO_DYNAMIC)
            return hlo_builder_fail(builder, HLO_INVALID, "dimension %d of %s is static, and takes no bound", d,
                                    hlo_shape_text(shape).text);
    return array_type(builder, shape, (hlo_list){bounds, shape.rank}, hlo_type_quantization(graph, tensor));
}

static bool check_quantization(hlo_builder *builder, hlo_shape expressed, const hlo_quantization *q)
{
    if (!hlo_dtype_is(expressed.dtype, HLO_KIND_FLOAT) || !hlo_dtype_is(q->storage, HLO_KIND_INTEGER) ||
        hlo_dtypes[q->storage].bits > 32)
        return hlo_builder_fail(builder, HLO_INVALID,
                                "a quantized type stores floats as integers of at most 32 bits, not %s as %s",
                                hlo_dtype_name(expressed.dtype), hlo_dtype_name(q->storage));
    if (q->min < hlo_int_min(q->storage) || q->min >= q->max || q->max > hlo_int_max(q->storage))
        return hlo_builder_fail(builder, HLO_INVALID, "the storage range %" PRId64 ":%" PRId64 " does not fit %s",
                                q->min, q->max, hlo_dtype_name(q->storage));
    if (q->axis < -1 || q->count == 0 || q->count > INT32_MAX / 4 || !q->scales || !q->zero_points)
        return hlo_builder_fail(builder, HLO_INVALID, "a quantized type needs an axis from -1, scales and zero points");
    for (size_t i = 0; i < q->count; i++) {
        if (!(q->scales[i] > 0) || isinf(q->scales[i]))
            return hlo_builder_fail(builder, HLO_INVALID, "scale %zu is not a positive finite number", i);
        if (q->zero_points[i] < hlo_int_min(q->storage) || q->zero_points[i] > hlo_int_max(q->storage))
            return hlo_builder_fail(builder, HLO_INVALID, "zero point %" PRId64 " is out of range for %s",
                                    q->zero_points[i], hlo_dtype_name(q->storage));
    }
    return true;
}

hlo_type hlo_quantized_type(hlo_builder *builder, hlo_type expressed, const hlo_quantization *quantization)
{
    if (!check_array_type(builder, expressed, quantization, "quantized"))
        return 0;

    const hlo_graph *graph = hlo_builder_graph(builder);
    hlo_shape shape = hlo_type_shape(graph, expressed);
    builder->items.count = 0;
    if (!check_quantization(builder, shape, quantization))
        return 0;

    size_t count = HLO_QUANT_PAIRS + 2 * quantization->count;
    if (!hlo_builder_ok(builder, HLO_RESERVE(hlo_builder_config(builder), &builder->items, count)))
        return 0;
    int64_t *items = builder->items.at;
    items[HLO_QUANT_STORAGE] = quantization->storage;
    items[HLO_QUANT_MIN] = quantization->min;
    items[HLO_QUANT_MAX] = quantization->max;
    items[HLO_QUANT_AXIS] = quantization->axis;
    for (size_t i = 0; i < quantization->count; i++) {
        items[HLO_QUANT_PAIRS + 2 * i] = (int64_t)hlo_bits_of_double(quantization->scales[i]);
        items[HLO_QUANT_PAIRS + 2 * i + 1] = quantization->zero_points[i];
    }
    return array_type(builder, shape, hlo_type_bounds(graph, expressed), (hlo_list){items, (int)count});
}

hlo_type hlo_resized_type(hlo_builder *builder, hlo_type type, const int64_t *dims)
{
    if (!hlo_check_type(builder, type))
        return 0;

    const hlo_graph *graph = hlo_builder_graph(builder);
    hlo_shape shape = hlo_type_shape(graph, type);
    hlo_list bounds = hlo_type_bounds(graph, type);
    for (int d = 0; d < bounds.count; d++)
        if (bounds.at[d] != HLO_DYNAMIC && dims[d] > bounds.at[d])
            return hlo_builder_fail(builder, HLO_INVALID, "size %" PRId64 " exceeds the bound of dimension %d of %s",
                                    dims[d], d, hlo_type_text(graph, type).text);
    return array_type(builder, hlo_shape_of(shape.dtype, shape.rank, dims), bounds, hlo_type_quantization(graph, type));
}

hlo_type hlo_import_type(hlo_builder *builder, const hlo_graph *from, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(from, type);

    if (!hlo_builder_ok(builder, true))
        return 0;
    if (shape.dtype != HLO_TUPLE)
        return array_type(builder, shape, hlo_type_bounds(from, type), hlo_type_quantization(from, type));

    hlo_type *elements = hlo_allocate(hlo_builder_config(builder), (size_t)shape.rank, sizeof *elements);
    if (!hlo_builder_ok(builder, elements != NULL))
        return 0;
    for (int i = 0; i < shape.rank; i++)
        elements[i] = hlo_import_type(builder, from, (hlo_type)shape.dims[i]);
    hlo_type tuple = hlo_tuple_type(builder, elements, (size_t)shape.rank);
    hlo_release(hlo_builder_config(builder), elements);
    return tuple;
}

bool hlo_type_is_dynamic(const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(graph, type);

    for (int i = 0; shape.dtype == HLO_TUPLE && i < shape.rank; i++)
        if (hlo_type_is_dynamic(graph, (hlo_type)shape.dims[i]))
            return true;
    return shape.count == HLO_DYNAMIC;
}
