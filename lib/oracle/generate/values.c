/* Where operands come from: earlier results, new parameters and constants. */
#include <math.h>

#include "oracle/generate/generator.h"
#include "tensor/convert.h"

static double between(hlo_generator *g, double low, double high)
{
    return low + (high - low) * ((double)(hlo_gen_bits(g) >> 11) * 0x1p-53);
}

/* Zeros, infinities, NaN, and the ends of the type's range. */
static double extreme_real(hlo_generator *g, hlo_dtype dtype)
{
    const hlo_dtype_info *info = &hlo_dtypes[dtype];
    uint64_t least_normal = UINT64_C(1) << info->mantissa_bits;
    uint64_t top_exponent = ((UINT64_C(1) << info->exponent_bits) - 1) << info->mantissa_bits;
    const double values[] = {0,
                             0,
                             1,
                             0.5,
                             INFINITY,
                             hlo_float_decode(dtype, 1),
                             hlo_float_decode(dtype, least_normal),
                             hlo_float_decode(dtype, top_exponent - 1)};
    const uint64_t same_nan_on_every_target = UINT64_C(0x7ff8) << 48;

    if (hlo_gen_chance(g, 12))
        return hlo_double_of_bits(same_nan_on_every_target);
    double value = values[hlo_gen_between(g, 0, HLO_COUNT(values) - 1)];
    return hlo_gen_chance(g, 50) ? -value : value;
}

static double any_real(hlo_generator *g, hlo_dtype dtype)
{
    if (g->numbers == HLO_GEN_WHOLE)
        return (double)hlo_gen_between(g, -4, 5);
    if (g->numbers == HLO_GEN_EXTREME && hlo_dtype_is(dtype, HLO_KIND_FLOAT) && hlo_gen_chance(g, 15))
        return extreme_real(g, dtype);
    return between(g, -2, 2);
}

static int64_t any_integer(hlo_generator *g, hlo_dtype dtype)
{
    int64_t least = hlo_int_min(dtype), most = hlo_int_max(dtype);

    if (dtype == HLO_PRED)
        return hlo_gen_between(g, 0, 1);
    if (g->numbers == HLO_GEN_WHOLE)
        return hlo_gen_between(g, least ? -4 : 0, 5);
    if (g->numbers != HLO_GEN_EXTREME || hlo_gen_chance(g, 40))
        return hlo_gen_between(g, least ? -99 : 0, 99);
    if (hlo_gen_chance(g, 50))
        return (int64_t)hlo_gen_bits(g);
    return (const int64_t[]){least, least + 1, most, most - 1, -1, 0}[hlo_gen_between(g, 0, 5)];
}

/* With no `range`, any that suits the module's style. */
static hlo_number draw_element(hlo_generator *g, hlo_dtype dtype, const double *range)
{
    hlo_number number = {.c = {0, 0}};

    if (hlo_class_of(dtype) == HLO_CLASS_INT) {
        int64_t most = dtype == HLO_U64 ? INT64_MAX : hlo_int_max(dtype);
        number.i =
            range ? hlo_gen_between(g, hlo_max((int64_t)range[0], hlo_int_min(dtype)), hlo_min((int64_t)range[1], most))
                  : any_integer(g, dtype);
        return number;
    }
    number.c.re = range ? between(g, range[0], range[1]) : any_real(g, dtype);
    if (hlo_class_of(dtype) == HLO_CLASS_COMPLEX)
        number.c.im = range ? between(g, range[0], range[1]) : any_real(g, dtype);
    return number;
}

/* Mostly a parameter, which no compiler can fold. A region has none to spare. */
static hlo_value add_leaf(hlo_generator *g, hlo_shape shape, const double *range)
{
    hlo_type type = hlo_shape_type(g->builder, shape);
    bool is_parameter = g->depth == 0 && hlo_gen_chance(g, shape.rank ? 88 : 60);
    int64_t count = is_parameter || hlo_gen_chance(g, 70) ? shape.count : 1;
    size_t size = (size_t)count * hlo_dtype_size(shape.dtype);

    if (!type)
        return 0;

    void *data = is_parameter ? hlo_test_case_add_arg(g->made, shape) : hlo_builder_room(g->builder, size);
    if (!hlo_builder_ok(g->builder, data != NULL))
        return 0;
    for (int64_t i = 0; i < count; i++)
        hlo_set_element(shape.dtype, data, (size_t)i, draw_element(g, shape.dtype, range));
    return is_parameter ? hlo_parameter(g->builder, type, NULL) : hlo_constant_in_place(g->builder, type, data, size);
}

hlo_value hlo_gen_bounded(hlo_generator *g, hlo_shape shape, double low, double high)
{
    return add_leaf(g, shape, (const double[]){low, high});
}

hlo_value hlo_gen_listed(hlo_generator *g, hlo_shape shape, const int64_t *items)
{
    return hlo_constant(g->builder, hlo_shape_type(g->builder, shape), items, (size_t)shape.count * sizeof *items);
}

hlo_value hlo_gen_vector(hlo_generator *g, const hlo_dims *list)
{
    return hlo_gen_listed(g, hlo_shape_of(HLO_S64, 1, (const int64_t[]){list->rank}), list->at);
}

hlo_item hlo_gen_item(const hlo_generator *g, hlo_value value)
{
    static const int64_t ones[] = {1, 1, 1};

    if (!hlo_type_of(g->builder, value))
        return (hlo_item){0, hlo_shape_of(HLO_F32, HLO_COUNT(ones), ones)};
    return (hlo_item){value, hlo_shape_of_value(g->builder, value)};
}

void hlo_gen_offer_one(hlo_generator *g, hlo_value value)
{
    if (hlo_builder_ok(g->builder, true))
        hlo_builder_ok(g->builder, HLO_PUSH(&g->made->config, &g->offers, (hlo_offer){value, false}));
}

void hlo_gen_offer(hlo_generator *g, hlo_value first)
{
    if (!hlo_builder_ok(g->builder, true))
        return;

    hlo_node op = hlo_definition(g->builder->module, first);
    for (int i = hlo_result_count(&op) - 1; i >= 0; i--)
        hlo_gen_offer_one(g, first + (hlo_value)i);
}

/* An earlier value that is not too large to build on, or NULL. The pointer lasts until the next offer. */
static hlo_offer *draw_offer(hlo_generator *g, int percent_newest)
{
    int64_t newest = (int64_t)g->offers.count - 1;

    if (newest < (int64_t)g->first_visible)
        return NULL;

    hlo_offer *offer =
        &g->offers
             .at[hlo_gen_chance(g, percent_newest) ? newest : hlo_gen_between(g, (int64_t)g->first_visible, newest)];
    hlo_shape shape = hlo_gen_item(g, offer->value).shape;
    int64_t extent = 1;
    for (int d = 0; d < shape.rank; d++)
        extent *= hlo_max(shape.dims[d], 1);
    return shape.rank <= HLO_GEN_MAX_RANK && extent <= 2 * g->budget ? offer : NULL;
}

/* A region's use of an outer value may come to nothing, so it does not keep that from being a result. */
static hlo_value use(const hlo_generator *g, hlo_offer *offer)
{
    offer->is_used |= g->depth == 0;
    return offer->value;
}

static hlo_value converted(hlo_generator *g, hlo_value x, hlo_dtype dtype)
{
    if (hlo_dtype_is(hlo_gen_item(g, x).shape.dtype, HLO_KIND_COMPLEX) && !hlo_dtype_is(dtype, HLO_KIND_COMPLEX))
        x = hlo_emit_unary(g->builder, HLO_OP_REAL, x);
    return hlo_emit_convert(g->builder, x, dtype);
}

hlo_item hlo_gen_take(hlo_generator *g, int kinds, int min_rank)
{
    hlo_offer *offer = draw_offer(g, g->is_chained ? 100 : 70);
    hlo_shape shape = hlo_gen_item(g, offer ? offer->value : 0).shape;

    /* A chain that has dwindled to a few elements would test little from there on. */
    int percent = shape.count > 5 ? 80 : 25;
    if (g->is_chained)
        percent = 100;
    g->is_chained = false;
    if (offer && shape.rank >= min_rank && hlo_gen_chance(g, percent)) {
        hlo_dtype dtype = hlo_gen_suits(shape.dtype, kinds) ? shape.dtype : hlo_gen_dtype(g, kinds);
        return hlo_gen_item(g, converted(g, use(g, offer), dtype));
    }

    hlo_dims dims = hlo_gen_dims(g, min_rank);
    hlo_dtype dtype = hlo_gen_dtype(g, kinds);
    return hlo_gen_item(g, add_leaf(g, hlo_gen_shape(dtype, &dims), NULL));
}

static hlo_value add_broadcast_leaf(hlo_generator *g, hlo_shape shape)
{
    hlo_dims map = hlo_gen_subset(g, (int)hlo_gen_between(g, 0, shape.rank - 1), shape.rank), dims = {0};

    for (int d = 0; d < map.rank; d++)
        hlo_dims_add(&dims, shape.dims[map.at[d]]);
    return hlo_emit_broadcast(g->builder, add_leaf(g, hlo_gen_shape(shape.dtype, &dims), NULL), shape,
                              (hlo_list){map.at, map.rank});
}

hlo_value hlo_gen_operand(hlo_generator *g, hlo_shape shape)
{
    for (int tries = 0; tries < 2; tries++) {
        hlo_offer *offer = draw_offer(g, 0);
        hlo_shape found = hlo_gen_item(g, offer ? offer->value : 0).shape;
        if (offer && found.count == shape.count && hlo_gen_chance(g, found.dtype == shape.dtype ? 35 : 15))
            return hlo_gen_fit(g, use(g, offer), shape);
    }
    return shape.rank > 0 && hlo_gen_chance(g, 20) ? add_broadcast_leaf(g, shape) : add_leaf(g, shape, NULL);
}

hlo_value hlo_gen_fit(hlo_generator *g, hlo_value x, hlo_shape shape)
{
    hlo_builder *b = g->builder;
    int64_t count = hlo_gen_item(g, x).shape.count;

    x = converted(g, x, shape.dtype);
    if (count != shape.count)
        x = hlo_emit_reshape(b, x, 1, &count);
    if (count > shape.count)
        x = hlo_emit_slice(b, x, 0, 0, shape.count);
    if (count < shape.count)
        x = hlo_build(b, HLO_OP_PAD, (const hlo_value[]){x, hlo_emit_int(b, shape.dtype, 1)}, 2,
                      HLO_ATTRS(HLO_INTS("edge_padding_low", 0), HLO_INTS("edge_padding_high", shape.count - count),
                                HLO_INTS("interior_padding", 0)));
    return hlo_emit_reshape(b, x, shape.rank, shape.dims);
}
