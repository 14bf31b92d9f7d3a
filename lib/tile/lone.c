/* The commonest steps again, for a strip of one element. Such a kernel touches that element alone, so it can work where
 * the element lies, and a loop over scalars needs no loads and stores. Each gives the bits of its row in op/steps.def.
 */
#include "tile/runner.h"

/* clang-format off */
#define ARITHMETIC(STEP, kind, type)           \
    STEP(ADD_##kind, type, type, a + b)        \
    STEP(SUB_##kind, type, type, a - b)        \
    STEP(MUL_##kind, type, type, a * b)        \
    STEP(NEG_##kind, type, type, -a)           \
    STEP(EQ_##kind,  int32_t, type, a == b)    \
    STEP(NE_##kind,  int32_t, type, a != b)

#define ORDER(STEP, kind, type)                \
    STEP(LT_##kind, int32_t, type, a < b)      \
    STEP(LE_##kind, int32_t, type, a <= b)     \
    STEP(GT_##kind, int32_t, type, a > b)      \
    STEP(GE_##kind, int32_t, type, a >= b)

#define OF_FLOATS(STEP, kind, type)            \
    ARITHMETIC(STEP, kind, type)               \
    ORDER(STEP, kind, type)                    \
    STEP(DIV_##kind,     type, type, a / b)     \
    STEP(SQUARE_##kind,  type, type, a * a)     \
    STEP(MUL_ADD_##kind, type, type, a * b + c) \
    STEP(MUL_SUB_##kind, type, type, a * b - c) \
    STEP(SUB_MUL_##kind, type, type, c - a * b)

#define OF_INTEGERS(STEP, bits)                                       \
    ARITHMETIC(STEP, I##bits, uint##bits##_t)                         \
    ORDER(STEP, S##bits, int##bits##_t)                               \
    STEP(AND_I##bits, uint##bits##_t, uint##bits##_t, a & b)          \
    STEP(OR_I##bits,  uint##bits##_t, uint##bits##_t, a | b)          \
    STEP(XOR_I##bits, uint##bits##_t, uint##bits##_t, a ^ b)          \
    STEP(MIN_S##bits, int##bits##_t,  int##bits##_t,  a < b ? a : b)  \
    STEP(MAX_S##bits, int##bits##_t,  int##bits##_t,  a > b ? a : b)

/* STEP(id, the type of the result, that of the operands, formula) */
#define LONE_STEPS(STEP)        \
    OF_FLOATS(STEP, F32, float) \
    OF_FLOATS(STEP, F64, double) \
    OF_INTEGERS(STEP, 32)       \
    OF_INTEGERS(STEP, 64)
/* clang-format on */

/* The caller gives the first operand again for any that a step does not take. */
#define KERNEL(id, result_type, type, formula)                                                                  \
    static void lone_##id(size_t count, void *result, const void *first, const void *second, const void *third, \
                          unsigned repeats)                                                                     \
    {                                                                                                           \
        type a, b, c;                                                                                           \
        (void)count;                                                                                            \
        (void)repeats;                                                                                          \
        memcpy(&a, first, sizeof a);                                                                            \
        memcpy(&b, second, sizeof b);                                                                           \
        memcpy(&c, third, sizeof c);                                                                            \
        result_type y = formula;                                                                                \
        memcpy(result, &y, sizeof y);                                                                           \
    }
LONE_STEPS(KERNEL)

static void select_element(size_t width, void *result, const void *condition, const void *on_true, const void *on_false)
{
    int32_t is_true;

    memcpy(&is_true, condition, sizeof is_true);
    memmove(result, is_true ? on_true : on_false, width);
}

static void lone_SELECT_32(size_t count, void *result, const void *a, const void *b, const void *c, unsigned repeats)
{
    (void)count;
    (void)repeats;
    select_element(sizeof(int32_t), result, a, b, c);
}

static void lone_SELECT_64(size_t count, void *result, const void *a, const void *b, const void *c, unsigned repeats)
{
    (void)count;
    (void)repeats;
    select_element(sizeof(int64_t), result, a, b, c);
}

hlo_step_kernel_fn *hlo_lone_kernel(unsigned code)
{
#define CASE(id, ...) \
    case HLO_STEP_##id: return lone_##id;
    switch (code) {
        LONE_STEPS(CASE)
    case HLO_STEP_SELECT_32: return lone_SELECT_32;
    case HLO_STEP_SELECT_64: return lone_SELECT_64;
    default: return NULL;
    }
}
