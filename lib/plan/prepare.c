#include <string.h>

#include "base/float_mode.h"
#include "plan/passes.h"

enum { MAX_THREADS = 1024, MAX_PASSES = 24 };

static hlo_status resolve_options(const hlo_prepare_options *given, hlo_prepare_options *options, hlo_diag *diag)
{
    hlo_copy_options(options, sizeof *options, given);
    if (options->kernels != HLO_KERNELS_REFERENCE && options->kernels != HLO_KERNELS_TILE)
        return hlo_fail(diag, HLO_INVALID, "%d names no set of kernels", (int)options->kernels);
#ifndef HLO_WITH_TILE
    if (options->kernels == HLO_KERNELS_TILE)
        return hlo_fail(diag, HLO_UNSUPPORTED,
                        "this build of libhlo has no tile path: it was configured with --disable-tile");
#endif
    if (options->target != HLO_TARGET_HOST && options->target != HLO_TARGET_MICROCONTROLLER)
        return hlo_fail(diag, HLO_INVALID, "%" PRId64 " names no target", options->target);
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return hlo_fail(diag, HLO_INVALID, "a program can use from 1 to %d threads, not %d", MAX_THREADS,
                        options->threads);
    if ((options->state_count > 0 && !options->state) || (options->freezes_args && !options->args))
        return hlo_fail(diag, HLO_INVALID, "the state, or the arguments to freeze, are missing");
    if (options->replicas < 0 || options->partitions < 0)
        return hlo_fail(diag, HLO_INVALID, "the numbers of replicas and partitions cannot be negative");
    if (options->replicas || options->partitions) {
        options->replicas += options->replicas == 0;
        options->partitions += options->partitions == 0;
    }
    if (options->threads == 0)
        options->threads = 1;
    return HLO_OK;
}

/* A copy borrows its original's constants, so all are kept until the image is written. */
typedef struct {
    const hlo_prepare_options *options;
    const hlo_module *newest;
    hlo_module *copies[MAX_PASSES];
    int count;
} pipeline;

static hlo_status apply(pipeline *passes, hlo_pass_fn *pass, hlo_diag *diag)
{
    HLO_TRY(pass(passes->newest, passes->options, &passes->copies[passes->count], diag));
    if (passes->copies[passes->count])
        passes->newest = passes->copies[passes->count++];
    return HLO_OK;
}

#ifdef HLO_WITH_TILE
static hlo_status apply_tile_passes(pipeline *passes, hlo_diag *diag)
{
    /* For example, a dot becomes a sum of narrow columns, that two sums, and the second of those elementwise ops. */
    enum { MOST_ROUNDS = 4 };

    HLO_TRY(apply(passes, hlo_tile_simplify, diag));
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const hlo_module *simplified = passes->newest;
        HLO_TRY(apply(passes, hlo_tile_expand, diag));
        if (passes->newest == simplified)
            break;
        HLO_TRY(apply(passes, hlo_tile_simplify, diag));
    }
    return apply(passes, hlo_tile_fuse, diag);
}
#endif

/* The passes keep the results in their order, but not their names. */
static hlo_status name_results(const hlo_module *original, hlo_module *copy, hlo_diag *diag)
{
    for (size_t i = 0; i < original->results.count && i < copy->results.count; i++) {
        const char *name = hlo_module_result(original, i).name;
        copy->results.at[i].name = hlo_store_name(&copy->store, name, strlen(name));
    }
    return copy->store.failed ? hlo_out_of_memory(diag) : HLO_OK;
}

static hlo_status run_passes(pipeline *passes, const hlo_last_pass *last, hlo_program **program, hlo_diag *diag)
{
    const hlo_module *original = passes->newest;

    HLO_TRY(apply(passes, hlo_specialize, diag));
    if (passes->newest->has_quantized_types)
        HLO_TRY(apply(passes, hlo_unquantize, diag));
    if (passes->newest->has_bounded_types)
        HLO_TRY(apply(passes, hlo_pad_to_bounds, diag));
    if (hlo_needs_processes(passes->newest, passes->options))
        HLO_TRY(apply(passes, hlo_distribute, diag));
    HLO_TRY(apply(passes, hlo_lower, diag));
    HLO_TRY(apply(passes, hlo_delay_updates, diag));
    if (passes->options->freezes_args)
        HLO_TRY(apply(passes, hlo_freeze, diag));
#ifdef HLO_WITH_TILE
    if (passes->options->kernels == HLO_KERNELS_TILE)
        HLO_TRY(apply_tile_passes(passes, diag));
#endif
    if (last) {
        HLO_TRY(last->run(last->user, passes->newest, &passes->copies[passes->count], diag));
        passes->newest = passes->copies[passes->count++];
    }
    HLO_TRY(name_results(original, passes->copies[passes->count - 1], diag));
    return hlo_schedule(passes->newest, passes->options, program, diag);
}

hlo_status hlo_prepare_with(const hlo_module *module, const hlo_prepare_options *options, const hlo_last_pass *last,
                            hlo_program **program, hlo_diag *diag)
{
    hlo_prepare_options resolved;
    pipeline passes = {.options = &resolved, .newest = module};

    if (!module || !program)
        return hlo_fail(diag, HLO_INVALID, "prepare needs a module, and somewhere to put the program");
    HLO_TRY(resolve_options(options, &resolved, diag));
    HLO_TRY(hlo_check_arithmetic(diag));

    hlo_status status;
    HLO_IN_IEEE_MODE(status = run_passes(&passes, last, program, diag));
    while (passes.count > 0)
        hlo_module_free(passes.copies[--passes.count]);
    return status;
}

hlo_status hlo_prepare(const hlo_module *module, const hlo_prepare_options *options, hlo_program **program,
                       hlo_diag *diag)
{
    return hlo_prepare_with(module, options, NULL, program, diag);
}
