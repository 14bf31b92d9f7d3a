/* Judges by a tolerance that the user has chosen, against one run of the reference. */
#include "oracle/judge/envelope.h"
#include "oracle/judge/verdict.h"
#include "tensor/codec.h"

/* The value `steps` codes further from zero than x, or nearer if `is_inward`; past zero it goes on outward. */
static double step_from(hlo_dtype dtype, double x, uint64_t steps, bool is_inward)
{
    uint64_t code = hlo_float_encode(dtype, fabs(x)), last = hlo_float_encode(dtype, hlo_format_of(dtype).largest);
    bool crosses = is_inward && steps > code;

    if (crosses)
        code = steps - code;
    else if (is_inward)
        code -= steps;
    else
        code = steps > last - code ? last : code + steps;
    return copysign(hlo_float_decode(dtype, code < last ? code : last), crosses ? -x : x);
}

static void allowed_around(const hlo_judge_options *options, hlo_dtype dtype, double x, double *low, double *high)
{
    double slack = isfinite(x) ? options->atol + options->rtol * fabs(x) : 0;

    *low = x - slack;
    *high = x + slack;
    if (isfinite(x) && options->ulps > 0) {
        *low = fmin(*low, step_from(dtype, x, options->ulps, !signbit(x)));
        *high = fmax(*high, step_from(dtype, x, options->ulps, signbit(x)));
    }
}

typedef struct {
    const hlo_judge_options *options;
    const hlo_tensor *expected;
    double scale;
} yardstick;

static double size_at(const void *subject, size_t i)
{
    const hlo_tensor *expected = ((const yardstick *)subject)->expected;
    double size = fabs(hlo_real_at(hlo_real_dtype(expected->dtype), expected->data, (ptrdiff_t)i));

    return size > 0 && isfinite(size) ? size : NAN;
}

static double catches_at(const void *subject, size_t i)
{
    const yardstick *y = subject;
    hlo_dtype dtype = hlo_real_dtype(y->expected->dtype);
    double x = hlo_real_at(dtype, y->expected->data, (ptrdiff_t)i), low, high;

    allowed_around(y->options, dtype, x, &low, &high);
    return fmax(x - low, high - x) / fmax(fabs(x), y->scale);
}

/* The tolerance is the user's own word for what is right, so however wide it is, the verdict is not inconclusive. */
static void measure_power(const hlo_judge_options *options, const hlo_tensor *got, hlo_result_verdict *result)
{
    hlo_dtype dtype = hlo_real_dtype(got->dtype);
    size_t count = (size_t)hlo_tensor_count(got) * hlo_parts_of(got->dtype);
    yardstick y = {options, &result->expected, 1};
    double median = hlo_quantile(size_at, &y, count, 0.5), errors = 0, sizes = 0;

    result->scale = y.scale = isnan(median) ? 1 : median;
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        result->catches = result->catches_alone = fmax(0, hlo_quantile(catches_at, &y, count, HLO_MOST_NUMBERS));
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        double expected = hlo_real_at(dtype, result->expected.data, i) / y.scale;
        double error = hlo_real_at(dtype, got->data, i) / y.scale - expected;
        if (isfinite(error)) {
            errors += error * error;
            sizes += isnan(median) ? 1 : expected * expected;
        }
    }
    result->error = sizes > 0 ? sqrt(errors / sizes) : 0;
}

static void compare(const hlo_judge_options *options, const hlo_tensor *got, hlo_result_verdict *result, uint8_t *wrong)
{
    hlo_dtype dtype = hlo_real_dtype(got->dtype);
    size_t parts = hlo_parts_of(got->dtype), count = (size_t)hlo_tensor_count(got) * parts;
    double worst = -1;

    for (size_t i = 0; i < count; i++) {
        double x = hlo_real_at(dtype, got->data, (ptrdiff_t)i),
               expected = hlo_real_at(dtype, result->expected.data, (ptrdiff_t)i);
        double low = expected, high = expected;
        if (hlo_dtype_is(dtype, HLO_KIND_FLOAT)) {
            allowed_around(options, dtype, expected, &low, &high);
            if ((x >= low && x <= high) || (isnan(x) && isnan(expected)))
                continue;
        } else if (hlo_get_element(dtype, got->data, i).i == hlo_get_element(dtype, result->expected.data, i).i) {
            continue;
        }

        double excess = isfinite(x - expected) ? fmax(x - high, low - x) : INFINITY;
        result->wrong += !wrong[i / parts];
        wrong[i / parts] = true;
        if (excess > worst) {
            worst = excess;
            result->index = i / parts;
            result->is_imaginary = i % parts != 0;
            result->is_wrong_alone = true;
            result->low = low;
            result->high = high;
        }
    }
}

static hlo_status judge(const hlo_claim *c, hlo_verdict *verdict, hlo_bump *memory, hlo_diag *diag)
{
    hlo_tensor *expected;
    size_t count;

    HLO_TRY(hlo_run_reference(c->module, c->args, c->arg_count, c->options.run, memory, &expected, &count, diag));
    HLO_TRY(hlo_verdict_begin(verdict, c, expected, count, diag));
    verdict->runs = 1;
    for (size_t i = 0; i < count; i++) {
        size_t elements = (size_t)hlo_tensor_count(&expected[i]);
        uint8_t *wrong = hlo_bump_allocate(memory, elements, 1);
        if (!wrong)
            return hlo_out_of_memory(diag);
        memcpy(verdict->results[i].expected.data, expected[i].data, elements * hlo_dtype_size(expected[i].dtype));
        if (verdict->results[i].is_misshapen)
            continue;
        measure_power(&c->options, &c->results[i], &verdict->results[i]);
        compare(&c->options, &c->results[i], &verdict->results[i], wrong);
        HLO_TRY(hlo_verdict_describe(verdict, i, &c->results[i], wrong, diag));
    }
    return HLO_OK;
}

hlo_status hlo_judge_by_tolerance(const hlo_claim *c, hlo_verdict *verdict, hlo_diag *diag)
{
    hlo_bump memory = {.config = &verdict->config};
    hlo_status status = judge(c, verdict, &memory, diag);

    hlo_bump_release(&memory);
    return status;
}
