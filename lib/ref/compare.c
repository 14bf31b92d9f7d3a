/* Elementwise ops that order, classify and choose. */
#include <math.h>

#include "ref/elementwise.h"
#include "ref/keys.h"
#include "tensor/loop.h"

typedef enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 } order;

static order order_of_unsigned(uint64_t a, uint64_t b)
{
    if (a < b)
        return LESS;
    return a > b ? GREATER : EQUAL;
}

static order order_of_ints(const hlo_strip *strip, int64_t a, int64_t b)
{
    return order_of_unsigned(hlo_key_of_int(strip->dtype, a), hlo_key_of_int(strip->dtype, b));
}

static order order_of_reals(double a, double b)
{
    if (a < b)
        return LESS;
    if (a > b)
        return GREATER;
    return a == b ? EQUAL : UNORDERED;
}

static order total_order(double a, double b)
{
    return order_of_unsigned(hlo_key_of_real(a), hlo_key_of_real(b));
}

static order order_of_complex(hlo_complex a, hlo_complex b)
{
    return a.re == b.re ? order_of_reals(a.im, b.im) : order_of_reals(a.re, b.re);
}

static bool satisfies(const hlo_strip *strip, order found)
{
    static const uint8_t accepted[] = {[HLO_EQ] = EQUAL,           [HLO_NE] = LESS | GREATER | UNORDERED,
                                       [HLO_GE] = GREATER | EQUAL, [HLO_GT] = GREATER,
                                       [HLO_LE] = LESS | EQUAL,    [HLO_LT] = LESS};

    return accepted[hlo_attr_int(strip->op, COMPARE_DIRECTION)] & found;
}

static bool wants_total_order(const hlo_strip *strip)
{
    return hlo_attr_int(strip->op, COMPARE_TYPE) == HLO_COMPARE_TOTALORDER;
}

HLO_BINARY(compare, int, int, satisfies(strip, order_of_ints(strip, a, b)))
HLO_BINARY(compare, real, int, satisfies(strip, wants_total_order(strip) ? total_order(a, b) : order_of_reals(a, b)))
HLO_BINARY(compare, complex, int, satisfies(strip, order_of_complex(a, b)))

/* Each gives `a` if it stands to `b` as `side` says, and else `b`; but a NaN always wins. */
static int64_t extreme_int(const hlo_strip *strip, order side, int64_t a, int64_t b)
{
    return order_of_ints(strip, a, b) == side ? a : b;
}

static double extreme_real(order side, double a, double b)
{
    return isnan(a) || (!isnan(b) && total_order(a, b) == side) ? a : b;
}

static hlo_complex extreme_complex(order side, hlo_complex a, hlo_complex b)
{
    return isnan(a.re) || order_of_complex(a, b) == side ? a : b;
}

HLO_BINARY(maximum, int, int, extreme_int(strip, GREATER, a, b))
HLO_BINARY(maximum, real, real, extreme_real(GREATER, a, b))
HLO_BINARY(maximum, complex, complex, extreme_complex(GREATER, a, b))

HLO_BINARY(minimum, int, int, extreme_int(strip, LESS, a, b))
HLO_BINARY(minimum, real, real, extreme_real(LESS, a, b))
HLO_BINARY(minimum, complex, complex, extreme_complex(LESS, a, b))

HLO_TERNARY(clamp, int, int, extreme_int(strip, LESS, extreme_int(strip, GREATER, b, a), c))
HLO_TERNARY(clamp, real, real, extreme_real(LESS, extreme_real(GREATER, b, a), c))
HLO_TERNARY(clamp, complex, complex, extreme_complex(LESS, extreme_complex(GREATER, b, a), c))

HLO_UNARY(is_finite, real, int, isfinite(x) != 0)
HLO_UNARY(is_inf, real, int, isinf(x) != 0)
HLO_UNARY(is_pos_inf, real, int, x == HUGE_VAL)
HLO_UNARY(is_neg_inf, real, int, x == -HUGE_VAL)

/* result[i] = pred[i] ? on_true[i] : on_false[i]; a scalar pred decides for all. */
hlo_status hlo_ref_select(hlo_frame *frame, const hlo_node *op)
{
    hlo_view pred = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    const char *on_true = hlo_address(frame, hlo_operand_value(op, 1));
    const char *on_false = hlo_address(frame, hlo_operand_value(op, 2));

    for (size_t i = 0; i < (size_t)result.shape.count && !hlo_is_cancelled(frame->cancellation); i++) {
        size_t in_pred = pred.shape.rank > 0 ? i : 0;
        const char *chosen = pred.data[in_pred] ? on_true : on_false;
        if (chosen != result.data)
            hlo_copy_element(result.data + i * result.width, chosen + i * result.width, result.width);
    }
    return HLO_OK;
}
