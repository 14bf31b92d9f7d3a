/* Results that the specification leaves open. Trials fill them with all sorts of values, so that whatever depends on
 * them is seen to. */
#include "oracle/judge/trial.h"
#include "tensor/convert.h"

double hlo_wild_real(hlo_trials *trials)
{
    static const double special[] = {0.0, -0.0, 1, -1, NAN, NAN, INFINITY, -INFINITY};
    uint64_t bits = hlo_draw(trials);

    trials->met |= HLO_MET_OPEN_RESULT;
    if (bits & 1)
        return special[bits / 2 % HLO_COUNT(special)];
    return ldexp(hlo_signed_fraction(bits), (int)(bits / 2 % 16) - 4);
}

/* A number of one to six bits. The lowest three of `bits` have made another choice already. */
static int64_t small_integer(uint64_t bits)
{
    enum { MOST_BITS = 6, USED_BITS = 3 };

    return (int64_t)(bits >> (64 - MOST_BITS)) >> (bits >> USED_BITS) % MOST_BITS;
}

static int64_t wild_integer(hlo_trials *trials, hlo_dtype dtype)
{
    uint64_t bits = hlo_draw(trials);

    trials->met |= HLO_MET_OPEN_RESULT;
    switch (bits % 8) {
    case 0: return 0;
    case 1: return -1;
    case 2: return hlo_int_min(dtype);
    case 3: return hlo_int_max(dtype);
    case 4:
    case 5: return small_integer(bits);
    default: return (int64_t)hlo_draw(trials);
    }
}

void hlo_make_wild(hlo_trials *trials, const hlo_view *view, size_t first, size_t count)
{
    hlo_dtype dtype = view->shape.dtype;

    for (size_t i = first; i < first + count; i++) {
        hlo_number x;
        if (hlo_class_of(dtype) == HLO_CLASS_INT) {
            x.i = wild_integer(trials, dtype);
        } else {
            x.c.re = hlo_wild_real(trials);
            x.c.im = hlo_wild_real(trials);
        }
        hlo_set_element(dtype, view->data, i, x);
    }
}

static bool is_open_at(const hlo_frame *frame, const hlo_node *op, size_t i)
{
    hlo_view first = hlo_operand(frame, op, 0), second = hlo_operand(frame, op, hlo_operand_count(op) - 1);
    hlo_dtype dtype = first.shape.dtype;
    hlo_number a = hlo_get_element(dtype, first.data, i);
    bool is_open = false;

    if (hlo_class_of(dtype) != HLO_CLASS_INT) {
        hlo_convert_number(a, dtype, hlo_result_shape(op, 0).dtype, &is_open);
        return is_open;
    }

    int64_t b = hlo_get_element(dtype, second.data, i).i;
    if (hlo_opcode_of(op) == HLO_OP_DIVIDE || hlo_opcode_of(op) == HLO_OP_REMAINDER)
        return b == 0 || (b == -1 && hlo_dtype_is(dtype, HLO_KIND_SIGNED) && a.i == hlo_int_min(dtype));
    if (hlo_opcode_of(op) == HLO_OP_POWER)
        return a.i == 0 && b < 0 && hlo_dtype_is(dtype, HLO_KIND_SIGNED);
    return b < 0 || b >= hlo_dtypes[dtype].bits;
}

static bool is_shift(hlo_opcode op)
{
    return op == HLO_OP_SHIFT_LEFT || op == HLO_OP_SHIFT_RIGHT_ARITHMETIC || op == HLO_OP_SHIFT_RIGHT_LOGICAL;
}

/* JAX relies on everything being shifted out, so the only other result is that of hardware which takes just the low
 * bits of the count. */
static void shift_by_low_bits(const hlo_frame *frame, const hlo_node *op, size_t i)
{
    hlo_view result = hlo_result(frame, op, 0);
    hlo_dtype dtype = result.shape.dtype;
    int bits = hlo_dtypes[dtype].bits;
    uint64_t a = hlo_get_bits(dtype, hlo_operand(frame, op, 0).data, i), all = UINT64_MAX >> (64 - bits);
    uint64_t count = hlo_get_bits(dtype, hlo_operand(frame, op, 1).data, i) % (uint64_t)bits;
    bool extends_sign = hlo_opcode_of(op) == HLO_OP_SHIFT_RIGHT_ARITHMETIC && (a >> (bits - 1) & 1);
    uint64_t incoming = extends_sign ? ~(all >> count) : 0;
    uint64_t x = hlo_opcode_of(op) == HLO_OP_SHIFT_LEFT ? a << count : (a & all) >> count | incoming;

    hlo_set_element(dtype, result.data, i, (hlo_number){.i = (int64_t)x});
}

/* A strict run of the reference's kernel tells whether any element is open. */
hlo_status hlo_try_ints(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_run_options options = *frame->options;
    hlo_frame strict = *frame;
    hlo_view result = hlo_result(frame, op, 0);
    hlo_wide_shifts shifts = trials->plan.reading.shifts;

    options.strict = trials->habits.is_free || is_shift(hlo_opcode_of(op));
    strict.options = &options;
    strict.diag = NULL;
    if (reference(&strict, op) == HLO_OK)
        return HLO_OK;
    for (size_t i = 0; i < (size_t)result.shape.count; i++) {
        if (!is_open_at(frame, op, i))
            continue;
        if (!is_shift(hlo_opcode_of(op))) {
            hlo_make_wild(trials, &result, i, 1);
            continue;
        }
        trials->met |= HLO_MET_WIDE_SHIFT;
        if (shifts == HLO_SHIFTS_WRAP || (shifts == HLO_SHIFTS_EITHER && trials->habits.is_contrary))
            shift_by_low_bits(frame, op, i);
    }
    return HLO_OK;
}

/* `rng` must keep to its distribution, so it only starts elsewhere in its stream. */
hlo_status hlo_try_open(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    bool is_rng = hlo_opcode_of(op) == HLO_OP_RNG;

    if (hlo_opcode_of(op) == HLO_OP_RNG_BIT_GENERATOR && !trials->plan.reading.has_own_generator) {
        trials->met |= HLO_MET_DEFAULT_GENERATOR;
        return reference(frame, op);
    }
    trials->met |= HLO_MET_OPEN_RESULT;
    if (trials->habits.is_free && is_rng)
        *frame->draws = hlo_draw(trials);
    HLO_TRY(reference(frame, op));
    for (int i = 0; trials->habits.is_free && !is_rng && i < hlo_result_count(op); i++) {
        hlo_view result = hlo_result(frame, op, i);
        hlo_make_wild(trials, &result, 0, (size_t)result.shape.count);
    }
    return HLO_OK;
}
