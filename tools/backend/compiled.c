#include "backend/compiled.h"

#include <string.h>

#include "backend/kinds.h"
#include "backend/parts.h"
#include "support/elements.h"

static bool has_other_ports(const hlo_module *module, const hlo_module *whole)
{
    for (size_t i = 0; i < hlo_module_parameter_count(module); i++) {
        hlo_tensor now = hlo_module_parameter(module, i).tensor, before = hlo_module_parameter(whole, i).tensor;
        if (!same_dims(&now, &before))
            return true;
    }
    for (size_t i = 0; i < hlo_module_result_count(module); i++) {
        hlo_tensor now = hlo_module_result(module, i).tensor, before = hlo_module_result(whole, i).tensor;
        if (!same_dims(&now, &before))
            return true;
    }
    return false;
}

bool is_partitioned(const hlo_module *module, const hlo_module *whole)
{
    hlo_grid before = hlo_module_grid(whole);

    return before.partitions > 1 && !before.is_partitioned &&
           (hlo_module_grid(module).is_partitioned || has_other_ports(module, whole));
}

static hlo_status out_of_memory(hlo_diag *diag)
{
    unavailable(diag, "out of memory");
    return HLO_NO_MEMORY;
}

/* The shapes are copied, since the results outlast the program. */
static bool hold_result(memory *m, hlo_tensor *result)
{
    int64_t *dims = hold(m, (size_t)result->rank, sizeof *dims);

    for (int d = 0; dims && d < result->rank; d++)
        dims[d] = result->dims[d];
    result->dims = dims;
    return dims && hold_elements(m, result) == EXIT_OK;
}

static hlo_status run_program(const hlo_program *program, const hlo_prepare_options *options,
                              const hlo_run_options *run, memory *m, hlo_tensor **results, size_t *count,
                              hlo_diag *diag)
{
    memory scratch = {0};

    *count = hlo_program_result_count(program);
    *results = hold(m, *count, sizeof **results);
    for (size_t i = 0; *results && i < *count; i++) {
        (*results)[i] = hlo_program_result(program, i).tensor;
        if (!hold_result(m, &(*results)[i]))
            return out_of_memory(diag);
    }

    void *arena = *results ? hold_arena(&scratch, hlo_program_arena_size(program)) : NULL;
    if (!arena)
        return out_of_memory(diag);

    hlo_status status = hlo_run(program, arena, (size_t)hlo_program_arena_size(program), options->args,
                                options->arg_count, *results, *count, run, diag);
    release_all(&scratch);
    if (status == HLO_PAUSED)
        return unavailable(diag, "it needs more steps than --max-steps allows");
    if (status == HLO_OK)
        *count = hlo_trim_results(program, *results);
    return status;
}

static hlo_status evaluate(const compiled *c, const hlo_prepare_options *options, memory *m, hlo_tensor **results,
                           size_t *count, hlo_diag *diag)
{
    hlo_program *program = NULL;
    hlo_status status = hlo_prepare(c->module, options, &program, diag);

    if (status == HLO_OK)
        status = run_program(program, options, c->run, m, results, count, diag);
    hlo_program_free(program);
    return status;
}

static size_t size_of(const hlo_tensor *tensor)
{
    return (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype);
}

/* Gives the devices' parts of an argument, along a new leading dimension. */
static hlo_status stack_parts(const compiled *c, hlo_grid grid, size_t index, const hlo_tensor *arg, memory *m,
                              hlo_tensor *stacked, hlo_diag *diag)
{
    hlo_tensor wanted = hlo_module_parameter(c->module, index).tensor;
    const char *sharding = sharding_of_port(c->module, false, index);
    int64_t *dims = hold(m, (size_t)arg->rank + 1, sizeof *dims);
    split s;

    if (!dims)
        return out_of_memory(diag);
    if (!*sharding && !same_dims(arg, &wanted))
        sharding = sharding_of_port(c->whole, false, index);

    hlo_status status = plan_split(m, arg, sharding, (size_t)grid.partitions, &s, diag);
    if (status != HLO_OK)
        return status;
    dims[0] = grid.replicas * grid.partitions;
    memcpy(dims + 1, s.part.dims, (size_t)arg->rank * sizeof *dims);
    *stacked = (hlo_tensor){arg->dtype, arg->rank + 1, dims, NULL};
    if (hold_elements(m, stacked) != EXIT_OK)
        return out_of_memory(diag);
    for (size_t device = 0; device < (size_t)dims[0]; device++)
        take_part(&s, device, (char *)stacked->data + device * size_of(&s.part));
    return HLO_OK;
}

/* The other way round. */
static hlo_status join_stack(const compiled *c, hlo_grid grid, size_t index, memory *m, hlo_tensor *result,
                             hlo_diag *diag)
{
    hlo_tensor declared = hlo_module_result(c->whole, index).tensor;
    const char *sharding = c->result_shardings ? c->result_shardings[index] : sharding_of_port(c->whole, true, index);
    hlo_tensor *parts = hold(m, (size_t)grid.partitions, sizeof *parts);

    if (!parts)
        return out_of_memory(diag);
    for (size_t device = 0; device < (size_t)grid.partitions; device++) {
        parts[device] = (hlo_tensor){result->dtype, result->rank - 1, result->dims + 1, NULL};
        parts[device].data = (char *)result->data + device * size_of(&parts[device]);
    }
    return join_parts(m, &declared, sharding, parts, (size_t)grid.partitions, result, diag);
}

hlo_status run_compiled(const compiled *c, const hlo_tensor *args, size_t arg_count, memory *m, hlo_tensor **results,
                        size_t *count, hlo_diag *diag)
{
    hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = arg_count};

    if (!is_partitioned(c->module, c->whole))
        return evaluate(c, &options, m, results, count, diag);

    hlo_grid grid = hlo_module_grid(c->whole);
    hlo_tensor *stacked = hold(m, arg_count, sizeof *stacked);
    hlo_status status = stacked ? HLO_OK : out_of_memory(diag);
    for (size_t i = 0; status == HLO_OK && i < arg_count; i++)
        status = stack_parts(c, grid, i, &args[i], m, &stacked[i], diag);
    options.args = stacked;
    options.replicas = (int)grid.replicas;
    options.partitions = (int)grid.partitions;
    if (status == HLO_OK)
        status = evaluate(c, &options, m, results, count, diag);
    for (size_t i = 0; status == HLO_OK && i < *count && i < hlo_module_result_count(c->whole); i++)
        status = join_stack(c, grid, i, m, &(*results)[i], diag);
    return status;
}
