/* An elementwise op widens a strip of each operand to its compute class, applies a formula to each element, and
 * rounds once. So one formula serves every type of a class. */
#ifndef HLO_REF_ELEMENTWISE_H
#define HLO_REF_ELEMENTWISE_H

#include "ref/ref.h"

typedef struct {
    const hlo_node *op;
    hlo_dtype dtype;  /* of the first operand */
    const char *open; /* a formula sets this where the specification leaves its result open */
    size_t count;
    hlo_number operands[3][HLO_STRIP]; /* the results replace the first */
} hlo_strip;

hlo_status hlo_map_strips(hlo_frame *frame, const hlo_node *op, void (*apply)(hlo_strip *strip));

#define HLO_TYPE_int int64_t
#define HLO_TYPE_real double
#define HLO_TYPE_complex hlo_complex
#define HLO_AS_int i
#define HLO_AS_real r
#define HLO_AS_complex c

#define HLO_FORMULA(name, in, out, formula, ...)                           \
    static void name##_##in##_strip(hlo_strip *strip)                      \
    {                                                                      \
        for (size_t k = 0; k < strip->count; k++) {                        \
            HLO_TYPE_##in __VA_ARGS__;                                     \
            strip->operands[0][k].HLO_AS_##out = formula;                  \
        }                                                                  \
    }                                                                      \
    hlo_status hlo_ref_##name##_##in(hlo_frame *frame, const hlo_node *op) \
    {                                                                      \
        return hlo_map_strips(frame, op, name##_##in##_strip);             \
    }

#define HLO_OPERAND(index, in) strip->operands[index][k].HLO_AS_##in

/* Each defines the kernel hlo_ref_<name>_<in>, which takes the class `in` and gives the class `out`. The formula
 * sees its operands as x, as a and b, or as a, b and c; and `strip`. */
#define HLO_UNARY(name, in, out, formula) HLO_FORMULA(name, in, out, formula, x = HLO_OPERAND(0, in))
#define HLO_BINARY(name, in, out, formula) \
    HLO_FORMULA(name, in, out, formula, a = HLO_OPERAND(0, in), b = HLO_OPERAND(1, in))
#define HLO_TERNARY(name, in, out, formula) \
    HLO_FORMULA(name, in, out, formula, a = HLO_OPERAND(0, in), b = HLO_OPERAND(1, in), c = HLO_OPERAND(2, in))

static inline bool hlo_is_signed(const hlo_strip *strip)
{
    return hlo_dtypes[strip->dtype].kind == HLO_KIND_SIGNED;
}

/* Integers wrap. C promises that only for unsigned ones, so they compute as those. */
static inline int64_t hlo_wrapping_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t hlo_wrapping_sub(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

static inline int64_t hlo_wrapping_mul(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

#endif
