/* The quantized ops of a network, as the tile path writes them. Products sum the stored integers exactly, in s32. To
 * go from one scale to another, an integer is multiplied by their ratio in f32, and rounded. A ratio has 24 good bits,
 * so a result of up to 16 bits is within one step of the reference's. An op for which that could fail is left to
 * floats.
 */
#include <string.h>

#include "graph/emit.h"
#include "plan/quantize.h"
#include "tensor/convert.h"
#include "tensor/float.h"

enum { WIDEST_FACTOR = 8, WIDEST_RESCALED = 16, MOST_VIEWS = 8 };

/* Terms of more steps than this could cancel and leave an error of a whole step. */
#define LARGEST_TERM 0x1p20
/* Within this, a ratio is a normal f32, and so is its product with any s32. */
#define LARGEST_RATIO 0x1p90
/* A product's scale is given as an f32, which is this close to the product of its factors' scales. */
#define SAME_SCALE 0x1p-23

/* What one unit of an integer tensor stands for: `count` numbers along `axis`, or one if that is -1. */
typedef struct {
    double *at;
    int64_t count, axis;
} scales;

static hlo_list of_operand(const hlo_copier *copier, const hlo_node *op, int operand)
{
    return hlo_quantization_of(copier, hlo_operand_type(op, operand));
}

static hlo_list of_result(const hlo_copier *copier, const hlo_node *op)
{
    return hlo_quantization_of(copier, hlo_result_type(op, 0));
}

/* Whether it is quantized, to at most so many bits. */
static bool fits_bits(hlo_list quantization, int bits)
{
    return quantization.count > 0 && hlo_dtypes[quantization.at[HLO_QUANT_STORAGE]].bits <= bits;
}

/* All of s32 without zero points, as sums and biases are. */
static bool is_plain_s32(hlo_list quantization)
{
    return quantization.count > 0 && quantization.at[HLO_QUANT_STORAGE] == HLO_S32 &&
           quantization.at[HLO_QUANT_MIN] == INT32_MIN && quantization.at[HLO_QUANT_MAX] == INT32_MAX &&
           !hlo_has_zero_points(quantization);
}

/* How far any integer of the storage type can lie from its zero point. */
static int64_t reach_of(hlo_list quantization)
{
    hlo_dtype storage = (hlo_dtype)quantization.at[HLO_QUANT_STORAGE];
    int64_t reach = 0;

    for (int64_t i = 0; i < hlo_scale_count(quantization); i++) {
        int64_t zero = hlo_zero_point_at(quantization, i);
        reach = hlo_max(reach, hlo_max((int64_t)hlo_int_max(storage) - zero, zero - hlo_int_min(storage)));
    }
    return reach;
}

/* ---- Scales ---- */

/* `at` is NULL after an error. */
static scales scales_of(hlo_copier *copier, hlo_list quantization)
{
    scales all = {NULL, hlo_scale_count(quantization), quantization.at[HLO_QUANT_AXIS]};

    all.at = hlo_copier_room(copier, (size_t)all.count, sizeof *all.at);
    for (int64_t i = 0; all.at && i < all.count; i++)
        all.at[i] = (double)(float)hlo_double_of_bits((uint64_t)quantization.at[HLO_QUANT_PAIRS + 2 * i]);
    return all;
}

/* `at` is NULL unless both run along the same axis, if any, and all the ratios suit an f32. */
static scales ratios_of(hlo_copier *copier, scales from, hlo_list quantization)
{
    scales to = scales_of(copier, quantization), ratios = to.axis >= 0 ? to : from;

    if (!from.at || !to.at || (from.axis >= 0 && from.axis != ratios.axis))
        return (scales){NULL, 0, 0};
    for (int64_t i = 0; i < ratios.count; i++) {
        ratios.at[i] = from.at[from.axis >= 0 ? i : 0] / to.at[to.axis >= 0 ? i : 0];
        if (!(ratios.at[i] < LARGEST_RATIO && ratios.at[i] > 1 / LARGEST_RATIO))
            return (scales){NULL, 0, 0};
    }
    return ratios;
}

static bool are_all_between(scales ratios, double low, double high)
{
    for (int64_t i = 0; i < ratios.count; i++)
        if (ratios.at[i] < low || ratios.at[i] > high)
            return false;
    return true;
}

static hlo_value emit_scaled(hlo_copier *copier, hlo_value integers, scales ratios, hlo_shape shape)
{
    hlo_value factors =
        hlo_emit_per_axis(copier, (hlo_tensor){HLO_F64, 1, &ratios.count, ratios.at}, ratios.axis, shape);

    return hlo_emit_binary(copier->to, HLO_OP_MULTIPLY, hlo_emit_convert(copier->to, integers, HLO_F32), factors);
}

/* An operand less its zero points, as s32. */
static hlo_value emit_centred(hlo_copier *copier, const hlo_node *op, int operand)
{
    hlo_value wide = hlo_emit_convert(copier->to, hlo_mapped(copier, op, operand), HLO_S32);

    return hlo_apply_zero_points(copier, HLO_OP_SUBTRACT, wide, of_operand(copier, op, operand));
}

/* ---- Bounds on sums ---- */

static void note_largest(hlo_copier *copier, const hlo_node *op, int64_t largest)
{
    hlo_unquantizer *state = copier->user;

    if (!state->largest)
        state->largest = hlo_copier_room(copier, copier->from->store.values.count, sizeof *state->largest);
    if (state->largest)
        state->largest[hlo_result_value(op, 0)] = largest;
}

/* A bound on the magnitudes in a value of the original that stores s32. */
static int64_t largest_in(const hlo_copier *copier, hlo_value value)
{
    const hlo_unquantizer *state = copier->user;
    hlo_node op = hlo_definition(copier->from, value);

    if (state->largest && state->largest[value])
        return state->largest[value];
    for (int views = 0; views < MOST_VIEWS && hlo_opcode_of(&op) == HLO_OP_BROADCAST; views++) {
        if (!is_plain_s32(of_operand(copier, &op, 0)))
            return -(int64_t)INT32_MIN;
        op = hlo_definition(copier->from, hlo_operand_value(&op, 0));
    }
    if (hlo_opcode_of(&op) != HLO_OP_CONSTANT)
        return -(int64_t)INT32_MIN;

    hlo_blob blob = hlo_constant_blob(copier->from, &op);
    int64_t largest = 0;
    for (size_t done = 0; done < blob.size; done += sizeof(int32_t)) {
        int32_t element;
        memcpy(&element, (const char *)blob.data + done, sizeof element);
        largest = hlo_max(largest, hlo_max(element, -(int64_t)element));
    }
    return largest;
}

/* ---- The ops ---- */

/* The result's dimension for one of the right factor's, or -1 if it has none. */
static int64_t dimension_in_result(const hlo_node *op, int64_t dimension)
{
    if (hlo_opcode_of(op) == HLO_OP_CONVOLUTION)
        return dimension == hlo_attr_int(op, CONV_KERNEL_OUTPUT) ? hlo_attr_int(op, CONV_OUTPUT_FEATURE) : -1;

    hlo_list batch = hlo_attr_list(op, DOT_RHS_BATCHING), contracted = hlo_attr_list(op, DOT_RHS_CONTRACTING);
    int64_t place = hlo_result_shape(op, 0).rank - 1;
    if (hlo_list_has(batch, dimension) || hlo_list_has(contracted, dimension))
        return hlo_list_find(batch, dimension);
    for (int64_t later = dimension + 1; later < hlo_operand_shape(op, 1).rank; later++)
        place -= !hlo_list_has(batch, later) && !hlo_list_has(contracted, later);
    return place;
}

static int64_t terms_in_each_sum(const hlo_node *op)
{
    hlo_shape right = hlo_operand_shape(op, 1);
    int64_t terms = 1;

    if (hlo_opcode_of(op) == HLO_OP_CONVOLUTION)
        return right.count / right.dims[hlo_attr_int(op, CONV_KERNEL_OUTPUT)];
    for (int i = 0; i < hlo_attr_list(op, DOT_RHS_CONTRACTING).count; i++)
        terms *= right.dims[hlo_attr_list(op, DOT_RHS_CONTRACTING).at[i]];
    return terms;
}

/* The scales of a product's sums. `at` is NULL if they differ among the terms of one sum. */
static scales scales_of_sums(hlo_copier *copier, const hlo_node *op)
{
    scales left = scales_of(copier, of_operand(copier, op, 0)), sums = scales_of(copier, of_operand(copier, op, 1));

    if (!left.at || !sums.at || left.axis >= 0 || (sums.axis >= 0 && dimension_in_result(op, sums.axis) < 0))
        return (scales){NULL, 0, 0};
    if (sums.axis >= 0)
        sums.axis = dimension_in_result(op, sums.axis);
    for (int64_t i = 0; i < sums.count; i++)
        sums.at[i] *= left.at[0];
    return sums;
}

static bool is_plain_s8(hlo_list quantization)
{
    return quantization.at[HLO_QUANT_STORAGE] == HLO_S8 && !hlo_has_zero_points(quantization);
}

/* The zero points are subtracted first, so a convolution's padding stands for 0. */
static hlo_value emit_sums(hlo_copier *copier, const hlo_node *op)
{
    bool are_plain = is_plain_s8(of_operand(copier, op, 0)) && is_plain_s8(of_operand(copier, op, 1));
    hlo_shape shape = hlo_result_shape(op, 0);
    hlo_value factors[2];

    for (int i = 0; i < 2; i++)
        factors[i] = are_plain ? hlo_mapped(copier, op, i) : emit_centred(copier, op, i);
    shape.dtype = HLO_S32;

    hlo_type type = hlo_shape_type(copier->to, shape);
    hlo_draft draft = hlo_draft_with(op, factors, &type);
    return hlo_draft_of(copier, op, &draft) ? hlo_add_instr(copier->to, &draft) : 0;
}

static bool multiply(hlo_copier *copier, const hlo_node *op)
{
    hlo_list left = of_operand(copier, op, 0), right = of_operand(copier, op, 1), result = of_result(copier, op);

    if (!fits_bits(left, WIDEST_FACTOR) || !fits_bits(right, WIDEST_FACTOR) || result.count == 0)
        return false;

    int64_t largest = hlo_saturating_mul(terms_in_each_sum(op), reach_of(left) * reach_of(right));
    scales ratios = ratios_of(copier, scales_of_sums(copier, op), result);
    if (largest > INT32_MAX || !ratios.at)
        return false;
    if (is_plain_s32(result) && are_all_between(ratios, 1 - SAME_SCALE, 1 + SAME_SCALE)) {
        note_largest(copier, op, largest);
        return hlo_map_results(copier, op, emit_sums(copier, op));
    }
    if (!fits_bits(result, WIDEST_RESCALED))
        return false;

    hlo_value steps = emit_scaled(copier, emit_sums(copier, op), ratios, hlo_result_shape(op, 0));
    return hlo_map_results(copier, op, hlo_round_to_storage(copier, steps, result));
}

static bool requantize(hlo_copier *copier, const hlo_node *op)
{
    hlo_list operand = of_operand(copier, op, 0), result = of_result(copier, op);

    if (!(fits_bits(operand, WIDEST_RESCALED) || is_plain_s32(operand)) || !fits_bits(result, WIDEST_RESCALED))
        return false;

    scales ratios = ratios_of(copier, scales_of(copier, operand), result);
    if (!ratios.at)
        return false;

    hlo_value steps = emit_scaled(copier, emit_centred(copier, op, 0), ratios, hlo_result_shape(op, 0));
    return hlo_map_results(copier, op, hlo_round_to_storage(copier, steps, result));
}

static bool has_one_quantization(const hlo_copier *copier, const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (of_operand(copier, op, i).at != of_result(copier, op).at)
            return false;
    return true;
}

/* Where the sum could pass an end of s32, `b` is first cut down to the room that `a` leaves. */
static bool add_sums(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;
    hlo_value a = hlo_mapped(copier, op, 0), b = hlo_mapped(copier, op, 1);
    int64_t largest = largest_in(copier, hlo_operand_value(op, 0)) + largest_in(copier, hlo_operand_value(op, 1));

    if (largest <= INT32_MAX) {
        note_largest(copier, op, largest);
    } else {
        hlo_shape shape = hlo_result_shape(op, 0);
        shape.dtype = HLO_S32;

        hlo_value zero = hlo_emit_filled(builder, shape, 0);
        hlo_value below = hlo_emit_binary(builder, HLO_OP_MINIMUM, a, zero);
        hlo_value above = hlo_emit_binary(builder, HLO_OP_MAXIMUM, a, zero);
        hlo_value least = hlo_emit_binary(builder, HLO_OP_SUBTRACT, hlo_emit_filled(builder, shape, INT32_MIN), below);
        hlo_value most = hlo_emit_binary(builder, HLO_OP_SUBTRACT, hlo_emit_filled(builder, shape, INT32_MAX), above);
        b = hlo_build(builder, HLO_OP_CLAMP, HLO_VALUES(least, b, most), NULL, 0);
    }
    return hlo_map_results(copier, op, hlo_emit_binary(builder, HLO_OP_ADD, a, b));
}

static bool add_or_subtract(hlo_copier *copier, const hlo_node *op)
{
    hlo_list result = of_result(copier, op);
    scales ratios[2];
    hlo_value terms[2];

    if (hlo_opcode_of(op) == HLO_OP_ADD && is_plain_s32(result) && has_one_quantization(copier, op))
        return add_sums(copier, op);
    for (int i = 0; i < 2; i++) {
        hlo_list operand = of_operand(copier, op, i);
        if (!fits_bits(operand, WIDEST_RESCALED) || !fits_bits(result, WIDEST_RESCALED))
            return false;
        ratios[i] = ratios_of(copier, scales_of(copier, operand), result);
        if (!ratios[i].at || !are_all_between(ratios[i], 0, LARGEST_TERM / (double)reach_of(operand)))
            return false;
    }
    for (int i = 0; i < 2; i++)
        terms[i] = emit_scaled(copier, emit_centred(copier, op, i), ratios[i], hlo_result_shape(op, 0));

    hlo_value steps = hlo_emit_binary(copier->to, hlo_opcode_of(op), terms[0], terms[1]);
    return hlo_map_results(copier, op, hlo_round_to_storage(copier, steps, result));
}

/* Scales are positive, so the integers have the order of what they stand for. */
static bool choose(hlo_copier *copier, const hlo_node *op)
{
    return has_one_quantization(copier, op) && hlo_map_results(copier, op, hlo_copy_instr(copier, op, NULL));
}

bool hlo_compute_in_integers(hlo_copier *copier, const hlo_node *op)
{
    if (hlo_result_count(op) != 1 || hlo_result_shape(op, 0).dtype != HLO_F32 || hlo_result_shape(op, 0).count <= 0)
        return false;
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_operand_shape(op, i).dtype != HLO_F32 || hlo_operand_shape(op, i).count <= 0)
            return false;
    switch (hlo_opcode_of(op)) {
    case HLO_OP_CONVOLUTION:
    case HLO_OP_DOT_GENERAL: return multiply(copier, op);
    case HLO_OP_UNIFORM_QUANTIZE: return requantize(copier, op);
    case HLO_OP_ADD:
    case HLO_OP_SUBTRACT: return add_or_subtract(copier, op);
    case HLO_OP_MAXIMUM:
    case HLO_OP_MINIMUM:
    case HLO_OP_CLAMP: return choose(copier, op);
    default: return false;
    }
}
