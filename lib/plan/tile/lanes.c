#include "plan/tile/lanes.h"

typedef enum {
    SERVES_NOTHING,
    SERVES_OP,
    SERVES_COMPARE,
    SERVES_CONVERT,
    SERVES_WIDEN,
    SERVES_NARROW,
    SERVES_ROUND
} service;
typedef enum { PLAIN, COMMUTES, FOLDS, COSTLY } trait;

/* These stand for both the signed and the unsigned type. */
enum { HLO_I32 = HLO_DTYPE_COUNT, HLO_I64 };

static const struct {
    uint8_t service;
    uint8_t what; /* an op, a direction, or the type that is converted */
    uint8_t dtype;
    uint8_t trait;
} rows[HLO_STEP_LIMIT] = {
#define ROW_OP(op, lanes) SERVES_OP, HLO_OP_##op, HLO_##lanes
#define ROW_COMPARE(direction, lanes) SERVES_COMPARE, HLO_##direction, HLO_##lanes
#define ROW_CONVERT(from, to) SERVES_CONVERT, HLO_##from, HLO_##to
#define ROW_WIDEN(type) SERVES_WIDEN, 0, HLO_##type
#define ROW_NARROW(type) SERVES_NARROW, 0, HLO_##type
#define ROW_ROUND(type) SERVES_ROUND, 0, HLO_##type
#define ROW_PART SERVES_NOTHING, 0, 0
#define HLO_STEP(number, id, serves, traits, ...) [number] = {ROW_##serves, traits},
#include "op/steps.def"
#undef HLO_STEP
};

static bool covers(int in_row, hlo_dtype dtype)
{
    if (in_row == HLO_I32)
        return dtype == HLO_S32 || dtype == HLO_U32;
    return in_row == HLO_I64 ? dtype == HLO_S64 || dtype == HLO_U64 : in_row == (int)dtype;
}

static hlo_step_code find_step(service wanted, int what, hlo_dtype dtype)
{
    for (int code = 1; code < HLO_STEP_LIMIT; code++)
        if (rows[code].what == what && rows[code].service == wanted && covers(rows[code].dtype, dtype))
            return (hlo_step_code)code;
    return HLO_NO_STEP;
}

hlo_dtype hlo_lane_dtype(hlo_dtype dtype)
{
    if (!hlo_dtype_is(dtype, HLO_KIND_ANY))
        return HLO_NO_DTYPE;
    if (hlo_dtypes[dtype].bits >= 32)
        return dtype;
    if (!hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return HLO_S32;
    return hlo_widening_step(dtype) == HLO_NO_STEP ? HLO_NO_DTYPE : HLO_F32;
}

hlo_step_code hlo_step_for_op(hlo_opcode op, hlo_dtype lanes)
{
    return find_step(SERVES_OP, (int)op, lanes);
}

hlo_step_code hlo_step_for_comparison(int direction, hlo_dtype lanes)
{
    return find_step(SERVES_COMPARE, direction, lanes);
}

hlo_step_code hlo_step_for_conversion(hlo_dtype from, hlo_dtype to)
{
    return find_step(SERVES_CONVERT, (int)from, to);
}

hlo_step_code hlo_narrowing_step(hlo_dtype narrow)
{
    if (hlo_dtype_is(narrow, HLO_KIND_FLOAT))
        return find_step(SERVES_NARROW, 0, narrow);
    return hlo_dtypes[narrow].bytes == 1 ? HLO_STEP_NARROW_8 : HLO_STEP_NARROW_16;
}

hlo_step_code hlo_rounding_step(hlo_dtype narrow)
{
    return find_step(SERVES_ROUND, 0, narrow);
}

hlo_step_code hlo_folding_step(hlo_opcode op, hlo_dtype dtype)
{
    hlo_step_code step = hlo_step_for_op(op, dtype);

    return rows[step].trait == FOLDS ? step : HLO_NO_STEP;
}

bool hlo_step_commutes(int code)
{
    bool starts_with_pair = (code >= HLO_STEP_MUL_ADD_F32 && code <= HLO_STEP_SUB_MUL_F32) ||
                            (code >= HLO_STEP_MUL_ADD_F64 && code <= HLO_STEP_SUB_MUL_F64) ||
                            (code >= HLO_STEP_MUL_ADD_I32 && code <= HLO_STEP_SUB_MUL_I64) ||
                            code == HLO_STEP_OFFSET_SCALE;

    return code < HLO_STEP_LIMIT && (rows[code].trait == COMMUTES || rows[code].trait == FOLDS || starts_with_pair);
}

bool hlo_step_is_costly(int code)
{
    return code < HLO_STEP_LIMIT && rows[code].trait == COSTLY;
}

int hlo_mirrored_step(int code)
{
    static const hlo_dtype lanes[] = {HLO_F32, HLO_F64, HLO_S32, HLO_U32, HLO_S64, HLO_U64};
    static const int mirrors[][2] = {{HLO_LT, HLO_GT}, {HLO_LE, HLO_GE}, {HLO_GT, HLO_LT}, {HLO_GE, HLO_LE}};

    if (hlo_step_commutes(code))
        return code;
    for (size_t i = 0; i < HLO_COUNT(lanes); i++)
        for (size_t k = 0; k < HLO_COUNT(mirrors); k++)
            if (code == (int)hlo_step_for_comparison(mirrors[k][0], lanes[i]))
                return hlo_step_for_comparison(mirrors[k][1], lanes[i]);
    return HLO_NO_STEP;
}
