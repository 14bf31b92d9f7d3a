/* Between stored elements and lanes, and between types. A conversion goes through other types only where that rounds
 * once. */
#include <math.h>

#include "plan/tile/fuse/recipes.h"
#include "tensor/convert.h"

enum { LANE_BITS = 32 };

static bool is_part_of_a_byte(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_INTEGER) && hlo_dtypes[dtype].bits < 8;
}

int hlo_zero_extended(hlo_nest_draft *draft, hlo_dtype dtype, int step)
{
    int bits = hlo_dtypes[dtype].bits;

    return bits >= LANE_BITS
               ? step
               : hlo_add_binary(draft, HLO_STEP_AND_I32, step, hlo_add_number(draft, HLO_S32, (1 << bits) - 1));
}

int hlo_sign_extended(hlo_nest_draft *draft, hlo_dtype dtype, int step)
{
    if (hlo_dtypes[dtype].bits >= LANE_BITS)
        return step;

    int spare_bits = hlo_add_number(draft, HLO_S32, LANE_BITS - hlo_dtypes[dtype].bits);
    return hlo_add_binary(draft, HLO_STEP_SHIFT_RIGHT_S32,
                          hlo_add_binary(draft, HLO_STEP_SHIFT_LEFT_I32, step, spare_bits), spare_bits);
}

static int wrapped(hlo_nest_draft *draft, hlo_dtype dtype, int step)
{
    return hlo_dtype_is(dtype, HLO_KIND_SIGNED) ? hlo_sign_extended(draft, dtype, step)
                                                : hlo_zero_extended(draft, dtype, step);
}

hlo_elements hlo_from_stored(hlo_nest_draft *draft, hlo_dtype dtype, int step)
{
    hlo_elements x = {dtype, step, step, step};

    if (is_part_of_a_byte(dtype))
        x.lanes = wrapped(draft, dtype, hlo_add_unary(draft, HLO_STEP_WIDEN_U8, step));
    else if (hlo_widening_step(dtype) != HLO_NO_STEP)
        x.lanes = hlo_add_unary(draft, hlo_widening_step(dtype), step);
    x.low_bits = x.lanes;
    return x;
}

hlo_elements hlo_from_constant(hlo_nest_draft *draft, hlo_dtype dtype, const void *element)
{
    hlo_dtype lanes = hlo_lane_dtype(dtype);
    int stored = hlo_add_constant(draft, element, hlo_dtypes[dtype].bytes);
    hlo_number widened;

    /* A plan holds integers of 64 bits, whose halves trade places on a host of the other byte order. */
    if (dtype == HLO_C64)
        stored = hlo_add_binary(draft, HLO_STEP_COMPLEX_C64, hlo_add_constant(draft, element, sizeof(float)),
                                hlo_add_constant(draft, (const float *)element + 1, sizeof(float)));
    if (lanes == dtype || lanes == HLO_NO_DTYPE)
        return (hlo_elements){dtype, stored, stored, stored};
    hlo_set_element(lanes, &widened, 0, hlo_get_element(dtype, element, 0));

    int in_lanes = hlo_add_constant(draft, &widened, hlo_dtypes[lanes].bytes);
    return (hlo_elements){dtype, stored, in_lanes, in_lanes};
}

hlo_elements hlo_from_lanes(hlo_nest_draft *draft, hlo_dtype dtype, int step, bool fits)
{
    hlo_elements x = {dtype, step, step, step};

    if (hlo_lane_dtype(dtype) == dtype)
        return x;
    x.stored = hlo_add_unary(draft, hlo_narrowing_step(dtype),
                             is_part_of_a_byte(dtype) ? hlo_zero_extended(draft, dtype, step) : step);
    if (fits)
        return x;
    if (hlo_rounding_step(dtype) != HLO_NO_STEP)
        x.lanes = hlo_add_unary(draft, hlo_rounding_step(dtype), step);
    else if (hlo_dtype_is(dtype, HLO_KIND_UNSIGNED) || is_part_of_a_byte(dtype))
        x.lanes = wrapped(draft, dtype, step);
    else
        x.lanes = hlo_from_stored(draft, dtype, x.stored).lanes;
    return x;
}

/* Between two types of lanes, directly or by way of f64. */
static int between_lanes(hlo_nest_draft *draft, hlo_dtype from, hlo_dtype to, int step)
{
    if (from == to)
        return step;
    if (hlo_step_for_conversion(from, to) == HLO_NO_STEP && from == HLO_F32)
        return between_lanes(draft, HLO_F64, to, hlo_add_unary(draft, HLO_STEP_F64_OF_F32, step));
    return hlo_add_unary(draft, hlo_step_for_conversion(from, to), step);
}

/* Takes a maximum or a minimum with a constant whole number off `*step`, and tightens the range by it. */
static bool take_bound(const hlo_nest_draft *draft, int code, int *step, double *bound)
{
    const hlo_draft_step *outer = &draft->steps[*step];

    for (int i = 0; i < 2 && outer->code == code; i++) {
        double number = hlo_constant_number(draft, outer->inputs[i], HLO_F32);
        /* A NaN passes the bounds and is then converted to zero, so they must not exclude that. */
        if (number == floor(number) && (code == HLO_STEP_MAX_F32 ? number <= 0 : number >= 0)) {
            *bound = fabs(number) < fabs(*bound) ? number : *bound;
            *step = outer->inputs[1 - i];
            return true;
        }
    }
    return false;
}

/* Rounding, clamping and converting, with which every layer of an integer network ends, are one step. */
static int rounded_and_clamped(hlo_nest_draft *draft, int step, double least, double most)
{
    enum { LARGEST_BOUND = 1 << 22 };

    while (take_bound(draft, HLO_STEP_MAX_F32, &step, &least) || take_bound(draft, HLO_STEP_MIN_F32, &step, &most))
        continue;
    if (draft->steps[step].code != HLO_STEP_ROUND_EVEN_F32 || least < -LARGEST_BOUND || most > LARGEST_BOUND)
        return HLO_NOTHING;
    return hlo_add_step(draft, HLO_STEP_ROUND_CLAMP, draft->steps[step].inputs[0],
                        hlo_add_number(draft, HLO_S32, least), hlo_add_number(draft, HLO_S32, most));
}

/* It saturates. */
static int float_to_integer(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to)
{
    hlo_dtype from = hlo_lane_dtype(x.dtype), lanes = hlo_lane_dtype(to);
    double least = (double)hlo_int_min(to), most = (double)hlo_int_max(to);
    int step = from == HLO_F32 && lanes == HLO_S32 ? rounded_and_clamped(draft, x.lanes, least, most) : HLO_NOTHING;

    if (step != HLO_NOTHING)
        return step;
    step = between_lanes(draft, from, lanes, x.lanes);
    if (lanes == to)
        return step;
    step = hlo_add_binary(draft, HLO_STEP_MAX_S32, step, hlo_add_number(draft, HLO_S32, least));
    return hlo_add_binary(draft, HLO_STEP_MIN_S32, step, hlo_add_number(draft, HLO_S32, most));
}

static hlo_elements between_integers(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to)
{
    int from_bits = hlo_dtypes[x.dtype].bits, to_bits = hlo_dtypes[to].bits, step = x.lanes;
    bool fits = from_bits < to_bits && (hlo_dtype_is(to, HLO_KIND_SIGNED) || !hlo_dtype_is(x.dtype, HLO_KIND_SIGNED));

    if (from_bits <= LANE_BITS && to_bits > LANE_BITS)
        step = between_lanes(draft, hlo_lane_dtype(x.dtype), to, step);
    else if (from_bits > LANE_BITS && to_bits <= LANE_BITS)
        step = hlo_add_unary(draft, HLO_STEP_I32_OF_I64, step);
    return hlo_from_lanes(draft, to, step, fits);
}

/* A narrow float is rounded from an f32. Where that cannot hold the number, it is rounded to odd. */
static int to_float(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to)
{
    hlo_dtype from = hlo_lane_dtype(x.dtype), lanes = hlo_lane_dtype(to);

    if (lanes == to || from == HLO_F32 || hlo_dtypes[x.dtype].bits < LANE_BITS)
        return between_lanes(draft, from, lanes, x.lanes);
    if (from == HLO_S64 || from == HLO_U64)
        return hlo_add_unary(draft, HLO_NO_STEP, x.lanes);
    return hlo_add_unary(draft, HLO_STEP_ODD_F32_OF_F64, between_lanes(draft, from, HLO_F64, x.lanes));
}

hlo_elements hlo_converted(hlo_nest_draft *draft, hlo_elements x, hlo_dtype to)
{
    hlo_dtype from = hlo_lane_dtype(x.dtype);

    if (x.dtype == to)
        return x;
    if (from == HLO_NO_DTYPE || hlo_lane_dtype(to) == HLO_NO_DTYPE || hlo_dtype_is(from, HLO_KIND_COMPLEX) ||
        hlo_dtypes[to].kind == HLO_KIND_COMPLEX)
        return hlo_from_stored(draft, to, hlo_add_unary(draft, HLO_NO_STEP, x.lanes));
    if (to == HLO_PRED)
        return hlo_from_lanes(
            draft, to,
            hlo_add_binary(draft, hlo_step_for_comparison(HLO_NE, from), x.lanes, hlo_add_number(draft, from, 0)),
            true);
    if (hlo_dtypes[to].kind == HLO_KIND_FLOAT)
        return hlo_from_lanes(draft, to, to_float(draft, x, to), false);
    if (hlo_dtype_is(from, HLO_KIND_FLOAT))
        return hlo_from_lanes(draft, to, float_to_integer(draft, x, to), true);
    return between_integers(draft, x, to);
}
