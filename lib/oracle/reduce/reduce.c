/* The search: which edits are tried, on what, and in which order. */
#include "base/float_mode.h"
#include "oracle/reduce/reducer.h"
#include "plan/passes.h"

/* A module that the reference has not finished after this many slices is taken to be endless. */
enum { FIRST_MAX_SLICES = 1 << 14 };

/* Edits that cost a run or more for each op wait until there are no more ops than this. */
enum { FEW_OPS = 200 };

static bool is_spent(const hlo_reducer *r)
{
    return r->options.max_runs && r->runs >= r->options.max_runs;
}

static hlo_status report(const hlo_reducer *r, bool has_gained)
{
    hlo_progress progress = {r->best, &r->failure, r->step, r->runs, has_gained};

    return r->options.progress && r->best ? r->options.progress(r->options.user, &progress, r->diag) : HLO_OK;
}

static hlo_status run_backend(hlo_reducer *r, const hlo_test_case *c, hlo_failure *failure)
{
    hlo_reply reply = {0};

    r->runs++;
    failure->kind = HLO_NO_FAILURE;
    HLO_TRY(r->backend->run(r->backend->user, c->module, c->args.at, c->args.count, &reply, r->diag));
    if (r->best && reply.outcome == HLO_BACKEND_RAN && r->failure.kind != HLO_WRONG_RESULTS)
        return HLO_OK;

    /* A candidate that cannot be judged is just no use. */
    hlo_status status = hlo_find_failure(c, &reply, &r->options, failure, r->diag);
    return r->best && status != HLO_NO_MEMORY && status != HLO_CANCELLED ? HLO_OK : status;
}

/* Gives a failure that counts, or none. Once there is a best, it must be of the same kind. */
static hlo_status test(hlo_reducer *r, const hlo_test_case *c, hlo_failure *failure)
{
    for (uint64_t i = 0; i == 0 || (i < r->options.repeats && !is_spent(r)); i++) {
        HLO_TRY(run_backend(r, c, failure));
        if (failure->kind != HLO_NO_FAILURE &&
            (!r->best || (failure->kind == r->failure.kind && failure->code == r->failure.code)))
            return HLO_OK;
    }
    failure->kind = HLO_NO_FAILURE;
    return HLO_OK;
}

/* An edit may make a loop endless, or an index promise false, and so bring about a failure that is nobody's fault. */
static hlo_status check_meaning(const hlo_reducer *r, const hlo_test_case *c, bool *has_meaning)
{
    hlo_evaluation evaluation = {r->is_definite, r->max_slices};
    hlo_test_case *results = NULL;
    hlo_status status =
        r->has_values ? hlo_real_results(r, c->module, c->args.at, c->args.count, &evaluation, &results) : HLO_OK;

    *has_meaning = !r->has_values || results;
    hlo_test_case_free(results);
    return status;
}

static hlo_status still_fails(hlo_reducer *r, const hlo_test_case *c, hlo_failure *failure)
{
    uint64_t hash = hlo_test_case_hash(c);
    bool has_meaning;

    for (size_t i = 0; i < r->passed.count; i++)
        if (r->passed.at[i] == hash)
            return HLO_OK;
    HLO_TRY(check_meaning(r, c, &has_meaning));
    if (has_meaning)
        HLO_TRY(test(r, c, failure));
    return failure->kind != HLO_NO_FAILURE || HLO_PUSH(&r->config, &r->passed, hash) ? HLO_OK
                                                                                     : hlo_out_of_memory(r->diag);
}

static hlo_status consider(hlo_reducer *r, hlo_test_case *candidate, bool must_be_smaller)
{
    hlo_failure failure = {.kind = HLO_NO_FAILURE};
    hlo_status status = HLO_OK;
    hlo_bulk bulk = r->bulk;

    HLO_TRY(hlo_keep_ports_even(r, &candidate));
    if (candidate && !hlo_measure(candidate->module, &bulk))
        status = hlo_out_of_memory(r->diag);
    else if (candidate && !is_spent(r) && (!must_be_smaller || hlo_is_smaller(bulk, r->bulk)))
        status = still_fails(r, candidate, &failure);
    if (status != HLO_OK || failure.kind == HLO_NO_FAILURE) {
        hlo_test_case_free(candidate);
        return status == HLO_OK ? report(r, false) : status;
    }
    hlo_test_case_free(r->best);
    r->best = candidate;
    r->bulk = bulk;
    r->failure = failure;
    r->gains++;
    return report(r, true);
}

hlo_status hlo_consider(hlo_reducer *r, hlo_test_case *candidate)
{
    return consider(r, candidate, true);
}

hlo_status hlo_consider_equal(hlo_reducer *r, hlo_test_case *candidate)
{
    return consider(r, candidate, false);
}

static size_t item_limit(const hlo_module *module, const hlo_edit *edit)
{
    switch (edit->items) {
    case HLO_EDITS_INSTRS: return module->store.instrs.count;
    case HLO_EDITS_VALUES: return module->store.values.count;
    default: return hlo_entry_of(module)->results.count;
    }
}

/* Applies the edit to `length` of the items that it suits, from the one at `start`. Gives how many it suits. */
static hlo_status try_run_of(hlo_reducer *r, const hlo_edit *edit, int variant, size_t start, size_t length,
                             size_t *suited)
{
    const hlo_module *module = r->best->module;
    size_t count = item_limit(module, edit);
    bool *chosen = hlo_allocate(&r->config, count, sizeof *chosen);
    hlo_test_case *candidate = NULL;

    if (!chosen)
        return hlo_out_of_memory(r->diag);
    edit->find(r, variant, chosen);
    *suited = 0;
    for (size_t i = 0; i < count; i++)
        if (chosen[i])
            chosen[i] = (*suited)++ - start < length;

    hlo_status status = length > 0 && start < *suited ? edit->apply(r, variant, chosen, &candidate) : HLO_OK;
    hlo_release(&r->config, chosen);
    return status == HLO_OK && candidate ? hlo_consider(r, candidate) : status;
}

/* Half as long, rounded up, or 0 after the runs of one item. */
static size_t next_length(size_t length, size_t items_left)
{
    if (length == 1)
        return 0;
    return ((length < items_left ? length : items_left) + 1) / 2;
}

/* Delta debugging, after Zeller and Hildebrandt: tries the edit on all items, then on each half, each quarter, and so
 * on. To leave k items of n takes about 2 k log(n / k) runs. */
static hlo_status sweep(hlo_reducer *r, const hlo_edit *edit, int variant)
{
    size_t count, length;

    r->step = edit->name;
    HLO_TRY(try_run_of(r, edit, variant, 0, 0, &count));
    for (length = count; length > 0; length = next_length(length, count))
        for (size_t start = 0; start < count && !is_spent(r);) {
            uint64_t gains = r->gains;
            HLO_TRY(try_run_of(r, edit, variant, start, length, &count));
            if (r->gains == gains)
                start += length;
            else
                HLO_TRY(try_run_of(r, edit, variant, 0, 0, &count));
        }
    return HLO_OK;
}

/* Prepare's first pass inlines calls, flattens tuples and fixes polymorphic shapes, all in one run. */
static hlo_status flatten(hlo_reducer *r)
{
    hlo_test_case flat = *r->best, *candidate = NULL;
    hlo_status status =
        hlo_flatten(r->best->module, r->has_args ? r->best->args.at : NULL, r->best->args.count, &flat.module, NULL);

    r->step = "flattening";
    if (status != HLO_OK)
        return status == HLO_NO_MEMORY ? hlo_out_of_memory(r->diag) : HLO_OK;
    status = hlo_rebuild_case(&(hlo_rebuild){r, .from = &flat}, &candidate);
    hlo_module_free(flat.module);
    if (status != HLO_OK || !candidate)
        return status;

    const hlo_module *best = r->best->module;
    return consider(r, candidate,
                    !best->functions.at[best->entry].is_dynamic ||
                        candidate->module->functions.at[candidate->module->entry].is_dynamic);
}

enum { MOST_ITERATIONS_KEPT = 512 };

static hlo_status unwrap(hlo_reducer *r)
{
    size_t suited = 1;

    HLO_TRY(sweep(r, &hlo_inline_calls, 0));
    for (int branch = 0; suited > 0; branch++) {
        HLO_TRY(sweep(r, &hlo_take_branch, branch));
        HLO_TRY(try_run_of(r, &hlo_take_branch, branch + 1, 0, 0, &suited));
    }
    for (int iterations = 1; iterations <= MOST_ITERATIONS_KEPT; iterations *= 8)
        HLO_TRY(sweep(r, &hlo_unroll_loops, iterations));
    return HLO_OK;
}

static hlo_status simplify(hlo_reducer *r)
{
    HLO_TRY(sweep(r, &hlo_drop_loop_state, 0));
    HLO_TRY(sweep(r, &hlo_replace_ops, HLO_REPLACE_BY_OPERAND));
    HLO_TRY(sweep(r, &hlo_replace_ops, HLO_REPLACE_BY_CONSTANT));
    if (!r->options.keeps_parameters && hlo_test_case_op_count(r->best) <= FEW_OPS)
        HLO_TRY(sweep(r, &hlo_cut_ops, HLO_CUT_TO_CONSTANTS));
    return HLO_OK;
}

static hlo_status cut(hlo_reducer *r)
{
    HLO_TRY(sweep(r, &hlo_cut_ops, r->options.keeps_parameters ? HLO_CUT_TO_CONSTANTS : HLO_CUT_TO_PARAMETERS));
    return sweep(r, &hlo_drop_results, 0);
}

/* Cutting pays best, so a round starts again as soon as unwrapping has given it more to work on. */
static hlo_status run_round(hlo_reducer *r)
{
    HLO_TRY(hlo_drop_all_annotations(r));
    HLO_TRY(flatten(r));
    HLO_TRY(cut(r));

    uint64_t gains = r->gains;
    HLO_TRY(unwrap(r));
    if (r->gains == gains)
        HLO_TRY(simplify(r));
    if (r->gains != gains || r->options.keeps_shapes)
        return HLO_OK;
    HLO_TRY(sweep(r, &hlo_drop_result_annotations, true));
    HLO_TRY(sweep(r, &hlo_drop_value_annotations, false));
    return hlo_shrink_shapes(r);
}

static hlo_status study_best(hlo_reducer *r)
{
    for (int is_strict = 1; is_strict >= 0 && r->has_args && !r->options.ignores_values && !r->has_values;
         is_strict--) {
        hlo_evaluation evaluation = {is_strict, FIRST_MAX_SLICES};
        hlo_test_case *results;
        HLO_TRY(hlo_real_results(r, r->best->module, r->best->args.at, r->best->args.count, &evaluation, &results));
        r->has_values = results != NULL;
        r->is_definite = is_strict && r->failure.kind == HLO_WRONG_RESULTS;
        /* Unrolling may add steps. */
        r->max_slices = 4 * evaluation.slices + 64;
        hlo_test_case_free(results);
    }
    return HLO_OK;
}

/* The first best is a copy of the given case, with its dead code only if the failure needs that. */
static hlo_status start(hlo_reducer *r, const hlo_test_case *given)
{
    r->step = "trying the module";
    for (int keeps_dead_code = 0; keeps_dead_code < 2 && !r->best; keeps_dead_code++) {
        hlo_test_case *copy;
        HLO_TRY(hlo_rebuild_case(&(hlo_rebuild){r, given, .keeps_dead_code = keeps_dead_code}, &copy));
        HLO_TRY(hlo_consider_equal(r, copy));
    }
    if (!r->best)
        return hlo_fail(r->diag, HLO_FAILED, "the failure is not there to begin with");
    return study_best(r);
}

static hlo_status search(hlo_reducer *r, const hlo_test_case *given)
{
    HLO_TRY(start(r, given));
    for (uint64_t gains = 0; gains != r->gains && !is_spent(r);) {
        gains = r->gains;
        HLO_TRY(run_round(r));
    }
    if (r->options.keeps_shapes || r->options.keeps_parameters || r->options.ignores_values)
        return HLO_OK;
    return hlo_simplify_inputs(r);
}

static hlo_status check_args(const hlo_module *module, const hlo_tensor *args, size_t count, hlo_diag *diag)
{
    if (count > 0 && (!args || count != hlo_module_parameter_count(module)))
        return hlo_fail(diag, HLO_INVALID, "the module expects %zu arguments, but got %zu",
                        hlo_module_parameter_count(module), args ? count : 0);
    for (size_t i = 0; i < count; i++) {
        hlo_tensor wanted = hlo_module_parameter(module, i).tensor;
        if (hlo_tensor_count(&args[i]) < 0 || args[i].dtype != wanted.dtype ||
            !hlo_shapes_agree(hlo_shape_of_tensor(&args[i]), hlo_shape_of_tensor(&wanted)))
            return hlo_fail(diag, HLO_INVALID, "argument %zu is %s, but the module expects %s", i,
                            hlo_tensor_text(&args[i]).text, hlo_tensor_text(&wanted).text);
    }
    return HLO_OK;
}

hlo_status hlo_reduce(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const hlo_backend *backend,
                      const hlo_reduce_options *options, hlo_test_case **reduced, hlo_failure *failure, hlo_diag *diag)
{
    if (!module || !backend || !backend->run || !reduced)
        return hlo_fail(diag, HLO_INVALID, "reducing needs a module, a backend, and somewhere to put the case");
    HLO_TRY(check_args(module, args, arg_count, diag));

    hlo_reducer r = {module->store.config, .backend = backend, .diag = diag,
                     .has_args = arg_count == module->parameters.count};
    hlo_test_case given = {.module = (hlo_module *)module, .args = {(hlo_tensor *)args, arg_count, arg_count}};
    hlo_copy_options(&r.options, sizeof r.options, options);

    hlo_status status;
    HLO_IN_IEEE_MODE(status = search(&r, &given));
    hlo_release(&r.config, r.passed.at);
    if (status != HLO_OK) {
        hlo_test_case_free(r.best);
        return status;
    }
    *reduced = r.best;
    if (failure)
        *failure = r.failure;
    return HLO_OK;
}
