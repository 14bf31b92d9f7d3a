#include "plan/calls/formulas.h"

#include <math.h>

int64_t hlo_dim_of_shape(hlo_shape shape, int64_t dimension)
{
    if (dimension < 0)
        dimension += shape.rank;
    return dimension >= 0 && dimension < shape.rank ? shape.dims[dimension] : 1;
}

int64_t hlo_dim(const hlo_builder *builder, hlo_value x, int64_t dimension)
{
    return hlo_dim_of_shape(hlo_shape_of_value(builder, x), dimension);
}

hlo_dtype hlo_compute_dtype(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_FLOAT) && dtype != HLO_F64 ? HLO_F32 : dtype;
}

/* 0, 1, ... up to but not including `count`. */
static hlo_list first_dimensions(int count, int64_t *room)
{
    return hlo_other_dims(count, HLO_NO_LIST, HLO_NO_LIST, room);
}

hlo_value hlo_emit_reshaped(hlo_builder *builder, hlo_value x, hlo_list dims)
{
    return hlo_emit_reshape(builder, x, dims.count, dims.at);
}

hlo_value hlo_emit_permuted(hlo_builder *builder, hlo_value x, hlo_list permutation)
{
    bool moves = permutation.count != hlo_rank(builder, x);

    for (int d = 0; d < permutation.count; d++)
        moves |= permutation.at[d] != d;
    if (!moves)
        return x;
    return hlo_build(builder, HLO_OP_TRANSPOSE, &x, 1, HLO_ATTRS(hlo_list_attr("permutation", permutation)));
}

hlo_value hlo_emit_transposed(hlo_builder *builder, hlo_value x)
{
    int rank = (int)hlo_max(hlo_rank(builder, x), 2);
    int64_t order[HLO_MAX_RANK];

    first_dimensions(rank, order);
    order[rank - 2] = rank - 1;
    order[rank - 1] = rank - 2;
    return hlo_emit_permuted(builder, x, (hlo_list){order, rank});
}

hlo_value hlo_emit_adjoint(hlo_builder *builder, hlo_value x)
{
    if (hlo_dtype_is(hlo_dtype_of(builder, x), HLO_KIND_COMPLEX))
        x = hlo_emit_unary(builder, HLO_OP_CONJ, x);
    return hlo_emit_transposed(builder, x);
}

/* hlo_emit_broadcast would take any operand with the right number of elements for a reshape. */
static hlo_value broadcast(hlo_builder *builder, hlo_value y, hlo_shape shape, hlo_list map)
{
    hlo_type type = hlo_tensor_type(builder, hlo_dtype_of(builder, y), shape.rank, shape.dims);

    if (type == hlo_type_of(builder, y))
        return y;
    return hlo_build(builder, HLO_OP_BROADCAST, &y, 1,
                     HLO_ATTRS(hlo_list_attr("broadcast_dimensions", map), HLO_RESULTS(type)));
}

hlo_value hlo_emit_stretched(hlo_builder *builder, hlo_value y, hlo_shape shape)
{
    int64_t room[HLO_MAX_RANK];

    if (hlo_shape_of_value(builder, y).count == 1)
        return broadcast(builder, hlo_emit_reshaped(builder, y, HLO_NO_LIST), shape, HLO_NO_LIST);
    return broadcast(builder, y, shape, first_dimensions(shape.rank, room));
}

hlo_value hlo_emit_along(hlo_builder *builder, hlo_value y, hlo_shape shape, int64_t dimension)
{
    return broadcast(builder, y, shape, HLO_LIST(dimension));
}

hlo_value hlo_emit_with(hlo_builder *builder, hlo_opcode op, hlo_value x, hlo_value y)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);

    y = hlo_emit_convert(builder, y, shape.dtype);
    return hlo_emit_binary(builder, op, x, hlo_emit_stretched(builder, y, shape));
}

static hlo_value filled_like(hlo_builder *builder, hlo_value x, double number)
{
    return hlo_emit_filled(builder, hlo_shape_of_value(builder, x), number);
}

hlo_value hlo_emit_with_number(hlo_builder *builder, hlo_opcode op, hlo_value x, double y)
{
    return hlo_emit_binary(builder, op, x, filled_like(builder, x, y));
}

hlo_value hlo_emit_scaled(hlo_builder *builder, hlo_value x, double factor)
{
    return factor == 1 ? x : hlo_emit_with_number(builder, HLO_OP_MULTIPLY, x, factor);
}

hlo_value hlo_emit_compare_number(hlo_builder *builder, int direction, hlo_value x, double y)
{
    return hlo_emit_compare(builder, direction, x, filled_like(builder, x, y));
}

hlo_value hlo_emit_masked(hlo_builder *builder, hlo_value x, hlo_value keeps, double otherwise)
{
    keeps = hlo_emit_stretched(builder, keeps, hlo_shape_of_value(builder, x));
    return hlo_emit_select(builder, keeps, x, filled_like(builder, x, otherwise));
}

static hlo_value with_unit_dimensions(hlo_builder *builder, hlo_value folded, hlo_shape whole, hlo_list dimensions)
{
    int64_t dims[HLO_MAX_RANK];

    for (int d = 0; d < whole.rank; d++)
        dims[d] = hlo_list_has(dimensions, d) ? 1 : whole.dims[d];
    return hlo_emit_reshape(builder, folded, whole.rank, dims);
}

hlo_value hlo_emit_sum_over(hlo_builder *builder, hlo_value x, hlo_list dimensions)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    hlo_value sum = hlo_build(builder, HLO_OP_SUM, HLO_VALUES(x, hlo_emit_real(builder, shape.dtype, 0)),
                              HLO_ATTRS(hlo_list_attr("dimensions", dimensions)));

    return with_unit_dimensions(builder, sum, shape, dimensions);
}

hlo_value hlo_emit_max_over(hlo_builder *builder, hlo_value x, hlo_list dimensions)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    hlo_value lowest = hlo_emit_real(builder, shape.dtype, -INFINITY), pair[2];

    hlo_begin_function(builder, NULL);
    for (int i = 0; i < 2; i++)
        pair[i] = hlo_parameter(builder, hlo_type_of(builder, lowest), NULL);

    hlo_value greater = hlo_emit_binary(builder, HLO_OP_MAXIMUM, pair[0], pair[1]);
    hlo_function reducer = hlo_end_function(builder, &greater, 1);
    hlo_value greatest = hlo_build(builder, HLO_OP_REDUCE, HLO_VALUES(x, lowest),
                                   HLO_ATTRS(hlo_list_attr("dimensions", dimensions), HLO_REGIONS(reducer)));
    return with_unit_dimensions(builder, greatest, shape, dimensions);
}

hlo_value hlo_emit_amax(hlo_builder *builder, hlo_value x, hlo_shape shape)
{
    int64_t room[HLO_MAX_RANK];
    hlo_value magnitudes = hlo_emit_unary(builder, HLO_OP_ABS, x);
    hlo_value greatest = hlo_emit_max_over(builder, magnitudes, first_dimensions(hlo_rank(builder, x), room));

    return hlo_emit_reshape(builder, hlo_emit_convert(builder, greatest, shape.dtype), shape.rank, shape.dims);
}

hlo_value hlo_emit_running_sum(hlo_builder *builder, hlo_value x, int dimension, bool is_reverse)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t sizes[HLO_MAX_RANK], padding[2 * HLO_MAX_RANK] = {0};

    if (shape.count == 0)
        return x;
    for (int d = 0; d < shape.rank; d++)
        sizes[d] = d == dimension ? shape.dims[d] : 1;
    padding[2 * dimension + is_reverse] = hlo_dim_of_shape(shape, dimension) - 1;
    return hlo_build(builder, HLO_OP_WINDOW_SUM, HLO_VALUES(x, hlo_emit_real(builder, shape.dtype, 0)),
                     HLO_ATTRS(hlo_list_attr("window_dimensions", (hlo_list){sizes, shape.rank}),
                               hlo_list_attr("padding", (hlo_list){padding, 2 * shape.rank})));
}

hlo_value hlo_emit_matmul(hlo_builder *builder, hlo_product_form form, hlo_value a, hlo_value b)
{
    int rank = (int)hlo_max(hlo_rank(builder, a), 2), rows = rank - 2, columns = rank - 1;
    int64_t dims[HLO_MAX_RANK], room[HLO_MAX_RANK];
    hlo_list batch = first_dimensions(rank - 2, room);

    if (hlo_class_of(hlo_dtype_of(builder, a)) != hlo_class_of(hlo_dtype_of(builder, b)))
        b = hlo_emit_convert(builder, b, hlo_dtype_of(builder, a));
    for (int d = 0; d < batch.count; d++)
        dims[d] = hlo_dim(builder, a, d);
    dims[rows] = hlo_dim(builder, a, form == HLO_AT_B ? columns : rows);
    dims[columns] = hlo_dim(builder, b, form == HLO_A_BT ? rows : columns);

    hlo_type type = hlo_tensor_type(builder, hlo_compute_dtype(hlo_dtype_of(builder, a)), rank, dims);
    return hlo_build(
        builder, HLO_OP_DOT_GENERAL, HLO_VALUES(a, b),
        HLO_ATTRS(hlo_list_attr("lhs_batching_dimensions", batch), hlo_list_attr("rhs_batching_dimensions", batch),
                  HLO_INTS("lhs_contracting_dimensions", form == HLO_AT_B ? rows : columns),
                  HLO_INTS("rhs_contracting_dimensions", form == HLO_A_BT ? columns : rows), HLO_RESULTS(type)));
}

/* Where the dimensions of a row of a table of this rank lie, after those of the indices. */
static hlo_list row_dimensions(int table_rank, int index_rank, int64_t *room)
{
    for (int d = 1; d < table_rank; d++)
        room[d - 1] = index_rank + d - 1;
    return (hlo_list){room, (int)hlo_max(table_rank - 1, 0)};
}

hlo_value hlo_emit_take_rows(hlo_builder *builder, hlo_value table, hlo_value indices)
{
    hlo_shape shape = hlo_shape_of_value(builder, table);
    int index_rank = hlo_rank(builder, indices);
    int64_t sizes[HLO_MAX_RANK], room[HLO_MAX_RANK];

    for (int d = 0; d < shape.rank; d++)
        sizes[d] = d == 0 ? hlo_min(shape.dims[0], 1) : shape.dims[d];
    return hlo_build(builder, HLO_OP_GATHER, HLO_VALUES(table, indices),
                     HLO_ATTRS(hlo_list_attr("offset_dims", row_dimensions(shape.rank, index_rank, room)),
                               hlo_list_attr("slice_sizes", (hlo_list){sizes, shape.rank}),
                               HLO_INTS("collapsed_slice_dims", 0), HLO_INTS("start_index_map", 0),
                               HLO_INTS("index_vector_dim", index_rank)));
}

hlo_value hlo_emit_add_rows(hlo_builder *builder, hlo_shape shape, hlo_value indices, hlo_value rows)
{
    hlo_value zeros = hlo_emit_filled(builder, shape, 0);
    int index_rank = hlo_rank(builder, indices);
    int64_t room[HLO_MAX_RANK];

    if (shape.count == 0)
        return zeros;

    hlo_function adder = hlo_emit_adder(builder, shape.dtype);
    return hlo_build(builder, HLO_OP_SCATTER, HLO_VALUES(zeros, indices, rows),
                     HLO_ATTRS(hlo_list_attr("update_window_dims", row_dimensions(shape.rank, index_rank, room)),
                               HLO_INTS("inserted_window_dims", 0), HLO_INTS("scatter_dims_to_operand_dims", 0),
                               HLO_INTS("index_vector_dim", index_rank), HLO_REGIONS(adder)));
}

/* The codes of a float's positive values ascend, and those that are not finite come last. */
double hlo_largest_finite(hlo_dtype dtype)
{
    uint64_t code = (UINT64_C(1) << (hlo_dtypes[dtype].bits - 1)) - 1;

    while (!isfinite(hlo_float_decode(dtype, code)))
        code--;
    return hlo_float_decode(dtype, code);
}

static hlo_value clamped(hlo_builder *builder, hlo_value x, double lowest, double highest)
{
    return hlo_build(builder, HLO_OP_CLAMP,
                     HLO_VALUES(filled_like(builder, x, lowest), x, filled_like(builder, x, highest)), NULL, 0);
}

hlo_value hlo_emit_saturated(hlo_builder *builder, hlo_value x, hlo_dtype dtype)
{
    hlo_dtype from = hlo_dtype_of(builder, x);

    if (from == dtype)
        return x;
    if (hlo_dtype_is(from, HLO_KIND_FLOAT) && hlo_dtype_is(dtype, HLO_KIND_INTEGER))
        x = hlo_emit_unary(builder, HLO_OP_ROUND_NEAREST_EVEN, x);
    if (dtype == HLO_S8)
        x = clamped(builder, x, INT8_MIN, INT8_MAX);
    else if (hlo_dtype_is(dtype, HLO_KIND_FLOAT) && hlo_dtypes[dtype].bytes == 1)
        x = clamped(builder, x, -hlo_largest_finite(dtype), hlo_largest_finite(dtype));
    return hlo_emit_convert(builder, x, dtype);
}

hlo_value hlo_emit_relu(hlo_builder *builder, hlo_value x)
{
    return hlo_emit_with_number(builder, HLO_OP_MAXIMUM, x, 0);
}

hlo_value hlo_emit_elu(hlo_builder *builder, hlo_value x)
{
    hlo_value is_positive = hlo_emit_compare_number(builder, HLO_GT, x, 0);

    return hlo_emit_select(builder, is_positive, x, hlo_emit_unary(builder, HLO_OP_EXPONENTIAL_MINUS_ONE, x));
}
