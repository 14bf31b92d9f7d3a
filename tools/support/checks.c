#include "support/checks.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/elements.h"

typedef struct {
    const char *target;
    enum { EQUAL, WITHIN_TOLERANCE, WITHIN_ULPS } kind;
    double tolerance;
    uint64_t min_ulps, max_ulps;
} check;

/* The bounds are those of a custom call. The ops of the check dialect spell theirs out in the backend_config. */
static const check checks[] = {
    {"check.expect_eq", .kind = EQUAL},
    {"check.expect_almost_eq", WITHIN_TOLERANCE, .tolerance = 0.001},
    {"check.eq", WITHIN_TOLERANCE, .tolerance = 0.0001},
    {"check.expect_close", WITHIN_ULPS, .max_ulps = 3},
};

bool is_check_target(const char *target)
{
    for (size_t i = 0; i < COUNT(checks); i++)
        if (strcmp(target, checks[i].target) == 0)
            return true;
    return false;
}

/* What follows "key =" in the config, or NULL. */
static const char *setting(const char *config, const char *key)
{
    const char *at = strstr(config, key);

    return at ? at + strlen(key) + strspn(at + strlen(key), " =:\"") : NULL;
}

static check configured(check c, const hlo_step_info *info)
{
    char config[256] = "";

    if (info->config_size)
        memcpy(config, info->config, info->config_size < sizeof config ? info->config_size : sizeof config - 1);
    const char *tolerance = setting(config, "tolerance");
    const char *min = setting(config, "min_ulp_difference"), *max = setting(config, "max_ulp_difference");
    c.tolerance = tolerance ? strtod(tolerance, NULL) : c.tolerance;
    c.min_ulps = min ? strtoull(min, NULL, 10) : c.min_ulps;
    c.max_ulps = max ? strtoull(max, NULL, 10) : c.max_ulps;
    return c;
}

/* How many floats of its type lie between zero and the element: the bits of its magnitude. */
static uint64_t steps_from_zero(const hlo_tensor *tensor, size_t index)
{
    union {
        uint8_t u8;
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
    } bits = {.u64 = 0};
    double magnitude = fabs(real_at(tensor, index));
    size_t size = hlo_dtype_size(tensor->dtype);

    set_element(&(hlo_tensor){.dtype = tensor->dtype, .data = &bits}, 0, HLO_F64, &magnitude);
    switch (size) {
    case 1: return bits.u8;
    case 2: return bits.u16;
    case 4: return bits.u32;
    default: return bits.u64;
    }
}

/* An infinity or a NaN is as far as can be from anything but its like. */
static uint64_t ulps_apart(const hlo_tensor *a, const hlo_tensor *b, size_t index)
{
    double x = real_at(a, index), y = real_at(b, index);

    if (!isfinite(x) || !isfinite(y))
        return x == y || (isnan(x) && isnan(y)) ? 0 : UINT64_MAX;
    uint64_t i = steps_from_zero(a, index), j = steps_from_zero(b, index);
    if ((x < 0) != (y < 0))
        return i + j;
    return i > j ? i - j : j - i;
}

/* Exact, which a difference of doubles is not for 64-bit integers. */
static uint64_t integers_apart(const hlo_tensor *a, const hlo_tensor *b, size_t index)
{
    int64_t x = 0, y = 0;

    get_element(a, index, HLO_S64, &x);
    get_element(b, index, HLO_S64, &y);
    bool descending = a->dtype == HLO_U64 ? (uint64_t)x > (uint64_t)y : x > y;
    return descending ? (uint64_t)x - (uint64_t)y : (uint64_t)y - (uint64_t)x;
}

/* A complex element has two parts, and is as far off as the worse one. */
static bool holds(const check *c, const hlo_tensor *a, const hlo_tensor *b, size_t first, size_t parts, uint64_t *ulps)
{
    bool close = true;

    *ulps = 0;
    for (size_t i = first; i < first + parts; i++) {
        if (!is_float(a->dtype)) {
            *ulps = integers_apart(a, b, i);
            close = (double)*ulps <= c->tolerance;
        } else if (c->kind == WITHIN_ULPS) {
            uint64_t apart = ulps_apart(a, b, i);
            *ulps = apart > *ulps ? apart : *ulps;
        } else {
            double x = real_at(a, i), y = real_at(b, i);
            close &= x == y || (c->kind != EQUAL && (fabs(x - y) <= c->tolerance || (isnan(x) && isnan(y))));
        }
    }
    return c->kind == WITHIN_ULPS ? *ulps >= c->min_ulps && *ulps <= c->max_ulps : close;
}

static void describe_failure(const check *c, const hlo_tensor *actual, const hlo_tensor *expected, size_t index,
                             uint64_t ulps, hlo_diag *diag)
{
    char bound[128] = "";

    if (c->kind == WITHIN_TOLERANCE)
        snprintf(bound, sizeof bound, " within %g", c->tolerance);
    else if (c->kind == WITHIN_ULPS && ulps != UINT64_MAX)
        snprintf(bound, sizeof bound, " (%" PRIu64 " ulp%s apart; %" PRIu64 " to %" PRIu64 " allowed)", ulps,
                 plural(ulps), c->min_ulps, c->max_ulps);
    snprintf(diag->message, sizeof diag->message, "%s failed: %s%s is %s, expected %s%s", c->target,
             actual->rank ? "element " : "the value", actual->rank ? index_text(actual, index).text : "",
             element_text(actual, index).text, element_text(expected, index).text, bound);
}

static hlo_status compare(check c, hlo_tensor actual, hlo_tensor expected, hlo_diag *diag)
{
    int64_t count;
    uint64_t ulps;

    if (actual.dtype != expected.dtype || !same_dims(&actual, &expected)) {
        snprintf(diag->message, sizeof diag->message, "%s failed: the value is %s, expected %s", c.target,
                 shape_text(&actual).text, shape_text(&expected).text);
        return HLO_FAILED;
    }
    if (actual.dtype == HLO_TOKEN)
        return HLO_OK;

    hlo_tensor a = flat_parts(&actual, &count), b = flat_parts(&expected, &count);
    for (size_t i = 0, parts = is_complex(actual.dtype) ? 2 : 1; i < (size_t)count; i += parts)
        if (!holds(&c, &a, &b, i, parts, &ulps)) {
            describe_failure(&c, &actual, &expected, i / parts, ulps, diag);
            return HLO_FAILED;
        }
    return HLO_OK;
}

/* check.eq gives its verdict, which is true whenever the run goes on. */
static void fill_verdicts(const hlo_step *step, size_t count)
{
    for (size_t r = 0; r < count; r++) {
        hlo_tensor result = hlo_step_result(step, r);
        for (int64_t i = 0; result.dtype != HLO_TOKEN && i < hlo_tensor_count(&result); i++)
            set_element(&result, (size_t)i, HLO_PRED, &(uint8_t){1});
    }
}

hlo_status run_check(const hlo_step *step, hlo_diag *diag)
{
    hlo_step_info info;

    hlo_step_describe(step, &info, sizeof info);
    for (size_t i = 0; i < COUNT(checks); i++) {
        if (strcmp(info.target, checks[i].target) != 0)
            continue;
        if (info.operand_count == 0 || info.operand_count % 2) {
            snprintf(diag->message, sizeof diag->message, "%s takes a value and what is expected of it", info.target);
            return HLO_INVALID;
        }
        /* Two tuples arrive flattened, one after the other. */
        hlo_status status = HLO_OK;
        for (size_t k = 0, half = info.operand_count / 2; k < half && status == HLO_OK; k++)
            status = compare(configured(checks[i], &info), hlo_step_operand(step, k), hlo_step_operand(step, half + k),
                             diag);
        fill_verdicts(step, info.result_count);
        return status;
    }
    return HLO_UNSUPPORTED;
}
