/* Makes up arguments that suit their use. */
#include <hlo/diff.h>

#include "oracle/judge/trial.h"
#include "oracle/judge/verdict.h"
#include "oracle/locate/uses.h"
#include "plan/passes.h"
#include "tensor/convert.h"

/* The ranges of the arguments of which no op asks anything. The first serves unless a run shows that it does not. */
typedef struct {
    double low, high; /* of floats */
    int64_t least, most;
    double share_true;
} recipe;

static const recipe recipes[] = {
    {-1, 1, 0, 7, 0.5}, {0.125, 1, 1, 7, 0.5}, {1.0 / 256, 1.0 / 16, 1, 3, 0}, {1, 2, 1, 3, 1}, {-1, -0.125, 0, 1, 0}};

/* A run of more steps is taken not to end; more than one result in this many is a flood. */
enum { MOST_STEPS = 1 << 22, FLOOD = 16 };

/* From 0 up to 1. */
static double fraction_at(uint64_t key, size_t index)
{
    return (double)(hlo_mix(key + index) >> 11) * 0x1p-53;
}

static void fill_integers(const hlo_tensor *arg, hlo_use use, const recipe *r, uint64_t key)
{
    double largest = (double)(uint64_t)hlo_int_max(arg->dtype);
    double most =
        fmin(use.has_range && use.high >= 1 && use.low == floor(use.low) ? use.high : (double)r->most, largest);
    double least = fmin(use.has_range ? ceil(use.low) : (double)r->least, most);

    most = use.has_range && use.high == 0 ? 0 : most;
    for (size_t i = 0; i < (size_t)hlo_tensor_count(arg); i++) {
        double fraction = fraction_at(key, i);
        int64_t x =
            arg->dtype == HLO_PRED ? fraction < r->share_true : (int64_t)(least + fraction * (most - least + 1));
        hlo_set_element(arg->dtype, arg->data, i, (hlo_number){.i = x});
    }
}

/* A Hermitian matrix whose diagonal outweighs the rest of each row is positive definite, and its triangles are regular.
 */
static double regular_part(const hlo_tensor *arg, uint64_t key, size_t index)
{
    size_t parts = hlo_parts_of(arg->dtype), n = (size_t)arg->dims[arg->rank - 1], element = index / parts;
    size_t row = element / n % n, column = element % n, mirror = element - row * n - column + column * n + row;
    bool is_imaginary = index % parts != 0;

    if (row == column)
        return is_imaginary ? 0 : 1.5 + fraction_at(key, index);

    double x = (2 * fraction_at(key, (row > column ? element : mirror) * parts + is_imaginary) - 1) / (double)n;
    return is_imaginary && row < column ? -x : x;
}

static void fill_floats(const hlo_tensor *arg, hlo_use use, const recipe *r, uint64_t key)
{
    hlo_dtype part = hlo_real_dtype(arg->dtype);
    bool is_regular = use.is_regular && arg->rank >= 2 && arg->dims[arg->rank - 1] == arg->dims[arg->rank - 2];
    /* This keeps the variance from layer to layer. The narrowest types would be left with zeros. */
    double scale = use.fan_in > 3 && hlo_dtypes[part].bits > 8 ? sqrt(3 / (double)use.fan_in) : 1;
    double low = use.has_range ? use.low : r->low * scale, high = use.has_range ? use.high : r->high * scale;

    for (size_t i = 0; i < (size_t)hlo_tensor_count(arg) * hlo_parts_of(arg->dtype); i++) {
        double x = is_regular ? regular_part(arg, key, i) : low + fraction_at(key, i) * (high - low);
        /* That type has no sign and no zero. */
        hlo_set_element(part, arg->data, i, (hlo_number){.r = part == HLO_F8E8M0FNU ? fabs(x) + 0x1p-20 : x});
    }
}

typedef struct {
    const hlo_module *module;
    const hlo_tensor *args;
    size_t count;
    hlo_random_options options;
    hlo_use *uses; /* or NULL */
} request;

static bool is_given(const request *q, size_t i)
{
    return q->options.is_given && q->options.is_given[i];
}

static void fill(const request *q, const recipe *r)
{
    for (size_t i = 0; i < q->count; i++) {
        uint64_t key = hlo_mix(hlo_mix(q->options.seed + 1) + i);
        hlo_use use = q->uses ? q->uses[i] : (hlo_use){0};
        if (!is_given(q, i))
            (hlo_dtype_is(q->args[i].dtype, HLO_KIND_INEXACT) ? fill_floats : fill_integers)(&q->args[i], use, r, key);
    }
}

/* A module that cannot be prepared is reported by whoever tries to run it. */
static hlo_status find_uses(const request *q, hlo_diag *diag)
{
    hlo_prepare_options options = {.args = q->args, .arg_count = q->count};
    hlo_module *special;

    HLO_TRY(hlo_specialize(q->module, &options, &special, diag));

    hlo_status status = hlo_find_uses(special, q->uses, diag);
    hlo_module_free(special);
    return status;
}

/* The largest share of NaNs and infinities in a result; or more than 1 if there are no results. */
static hlo_status measure_flood(const request *q, double *flood, hlo_diag *diag)
{
    hlo_bump memory = {.config = &q->module->store.config};
    hlo_run_options run;
    hlo_tensor *results;
    size_t count = 0;

    hlo_copy_options(&run, sizeof run, q->options.run);
    run.size = sizeof run;
    run.max_steps = run.max_steps ? run.max_steps : MOST_STEPS;

    hlo_status status = hlo_run_reference(q->module, q->args, q->count, &run, &memory, &results, &count, diag);
    *flood = status == HLO_OK ? 0 : 2;
    for (size_t i = 0; i < count; i++) {
        size_t numbers = (size_t)hlo_tensor_count(&results[i]) * hlo_parts_of(results[i].dtype), special = 0;
        for (size_t k = 0; hlo_dtype_is(results[i].dtype, HLO_KIND_INEXACT) && k < numbers; k++)
            special += !isfinite(hlo_get_element(hlo_real_dtype(results[i].dtype), results[i].data, k).r);
        *flood = special ? fmax(*flood, (double)special / (double)numbers) : *flood;
    }
    hlo_bump_release(&memory);
    return hlo_if_fatal(status);
}

static hlo_status choose(const request *q, hlo_diag *diag)
{
    const recipe *best = recipes;
    double least = INFINITY;

    HLO_TRY(hlo_if_fatal(find_uses(q, diag)));
    for (size_t i = 0; q->options.run && i < HLO_COUNT(recipes) && least * FLOOD > 1; i++) {
        double flood;
        fill(q, &recipes[i]);
        HLO_TRY(measure_flood(q, &flood, diag));
        best = flood < least ? &recipes[i] : best;
        least = fmin(least, flood);
    }
    fill(q, best);
    return HLO_OK;
}

hlo_status hlo_random_args(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                           const hlo_random_options *options, hlo_diag *diag)
{
    request q = {.module = module, .args = args, .count = arg_count};

    hlo_copy_options(&q.options, sizeof q.options, options);
    HLO_TRY(hlo_check_tensors(args, arg_count, "argument", diag));
    for (size_t i = 0; i < arg_count; i++)
        if (!hlo_dtype_is(args[i].dtype, HLO_KIND_ANY))
            return hlo_fail(diag, HLO_INVALID, "argument %zu has no element type", i);
    fill(&q, recipes);
    if (!module)
        return HLO_OK;
    q.uses = hlo_allocate(&module->store.config, arg_count, sizeof *q.uses);
    if (!q.uses)
        return hlo_out_of_memory(diag);

    hlo_status status = choose(&q, diag);
    hlo_release(&module->store.config, q.uses);
    return status;
}

/* JAX adds a dimension's size to a negative index before XLA sees it, so an index strays by several ranges. */
static void fill_strays(const hlo_tensor *arg, hlo_use use, uint64_t key)
{
    enum { BELOW, ABOVE, INSIDE, SIDES, MOST_RANGES = 4 };
    double range = use.high + 1, least = (double)hlo_int_min(arg->dtype);
    double largest = fmin((double)(uint64_t)hlo_int_max(arg->dtype), INT32_MAX);

    for (size_t i = 0; i < (size_t)hlo_tensor_count(arg); i++) {
        int side = (int)(fraction_at(key, 2 * i) * SIDES);
        double offset = floor(fraction_at(key, 2 * i + 1) * range * (side == INSIDE ? 1 : MOST_RANGES));
        const double choices[] = {[BELOW] = -1 - offset, [ABOVE] = range + offset, [INSIDE] = offset};
        hlo_set_element(arg->dtype, arg->data, i,
                        (hlo_number){.i = (int64_t)fmin(fmax(choices[side], least), largest)});
    }
}

hlo_status hlo_stray_indices(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                             const hlo_random_options *options, uint64_t *fewest, hlo_diag *diag)
{
    request q = {.module = module, .args = args, .count = arg_count};

    if (!module || !fewest)
        return hlo_fail(diag, HLO_INVALID, "making indices stray needs a module, and somewhere to put their count");
    *fewest = 0;
    hlo_copy_options(&q.options, sizeof q.options, options);
    HLO_TRY(hlo_check_args(module, args, arg_count, diag));
    q.uses = hlo_allocate(&module->store.config, arg_count, sizeof *q.uses);
    if (!q.uses)
        return hlo_out_of_memory(diag);

    hlo_status status = find_uses(&q, diag);
    for (size_t i = 0; status == HLO_OK && i < arg_count; i++) {
        uint64_t count = (uint64_t)hlo_tensor_count(&args[i]);
        if (is_given(&q, i) || !q.uses[i].is_index || !hlo_dtype_is(args[i].dtype, HLO_KIND_INTEGER) || count == 0)
            continue;
        fill_strays(&args[i], q.uses[i], hlo_mix(hlo_mix(~q.options.seed) + i));
        if (*fewest == 0 || count < *fewest)
            *fewest = count;
    }
    hlo_release(&module->store.config, q.uses);
    return status;
}
