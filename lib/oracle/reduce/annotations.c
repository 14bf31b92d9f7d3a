/* Drops shardings, layouts and other annotations, so that those that stay are the ones that the failure needs. */
#include <hlo/devices.h>

#include <stdlib.h>

#include "oracle/reduce/reducer.h"

typedef struct {
    const bool *chosen; /* NULL for all */
    bool are_results;
} dropping;

static bool drops(hlo_copier *copier, hlo_bearer bearer)
{
    const dropping *edit = ((const hlo_rebuild *)copier->user)->edit;

    return !edit->chosen || (bearer.is_result == edit->are_results && edit->chosen[bearer.index]);
}

/* The module's own annotation defines the meshes that the others name, so it goes only with all of them. */
static void find_bearers(const hlo_reducer *r, int are_results, bool *applies)
{
    const hlo_module *module = r->best->module;

    for (uint32_t i = !are_results; i < module->annotations[are_results].count; i++)
        applies[i] = hlo_is_annotated(module, (hlo_bearer){are_results, i});
}

static hlo_status drop_chosen(hlo_reducer *r, int are_results, const bool *chosen, hlo_test_case **candidate)
{
    return hlo_rebuild_case(&(hlo_rebuild){r, r->best, &(dropping){chosen, are_results}, .drops_annotations = drops},
                            candidate);
}

const hlo_edit hlo_drop_value_annotations = {"dropping annotations", HLO_EDITS_VALUES, find_bearers, drop_chosen};
const hlo_edit hlo_drop_result_annotations = {"dropping annotations", HLO_EDITS_RESULTS, find_bearers, drop_chosen};

/* Whether a parameter or a result of the entry is split into tiles that do not divide it. */
static bool is_uneven_port(const hlo_module *module, hlo_bearer bearer)
{
    const hlo_graph *graph = hlo_module_graph(module);
    const char *tiles = strstr(hlo_annotation(module, bearer, HLO_XLA_SHARDING), "devices=[");
    hlo_value value = bearer.is_result ? hlo_span_id(graph, hlo_entry_of(module)->results, bearer.index) : bearer.index;

    if (!tiles ||
        (!bearer.is_result && (graph->values[value].maker != 0 || graph->values[value].function != module->entry)))
        return false;

    hlo_shape shape = hlo_value_shape(graph, value);
    char *at = strchr(tiles, '[');
    for (int d = 0; shape.dtype != HLO_TUPLE && d < shape.rank && *at; d++) {
        int64_t count = strtoll(at + 1, &at, 10);
        if (count > 0 && shape.dims[d] > 0 && shape.dims[d] % count != 0)
            return true;
    }
    return false;
}

static bool has_uneven_ports(const hlo_module *module)
{
    for (int is_result = 0; is_result < 2; is_result++)
        for (uint32_t i = 0; i < module->annotations[is_result].count; i++)
            if (is_uneven_port(module, (hlo_bearer){is_result, i}))
                return true;
    return false;
}

static bool drops_uneven(hlo_copier *copier, hlo_bearer bearer)
{
    return is_uneven_port(copier->from, bearer);
}

hlo_status hlo_keep_ports_even(hlo_reducer *r, hlo_test_case **candidate)
{
    hlo_test_case *uneven = *candidate;

    if (!uneven || !r->best || !has_uneven_ports(uneven->module) || has_uneven_ports(r->best->module))
        return HLO_OK;

    hlo_status status = hlo_rebuild_case(&(hlo_rebuild){r, uneven, .drops_annotations = drops_uneven}, candidate);
    hlo_test_case_free(uneven);
    return status;
}

/* Whether nothing but the grid that the module states asks for more than one device. */
static bool can_run_on_one_device(hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);

    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (graph->instrs[i].op == HLO_OP_MANUAL_COMPUTATION)
            return false;
    module->replicas = module->partitions = 1;

    hlo_grid grid = hlo_module_grid(module);
    return grid.replicas == 1 && grid.partitions == 1;
}

static hlo_status try_plain(hlo_reducer *r, bool on_one_device)
{
    hlo_test_case *candidate;

    HLO_TRY(drop_chosen(r, false, NULL, &candidate));
    if (candidate && on_one_device && !can_run_on_one_device(candidate->module)) {
        hlo_test_case_free(candidate);
        return HLO_OK;
    }
    return hlo_consider(r, candidate);
}

hlo_status hlo_drop_all_annotations(hlo_reducer *r)
{
    bool has_devices = r->best->module->replicas > 1 || r->best->module->partitions > 1;

    r->step = "dropping annotations";
    if (has_devices)
        HLO_TRY(try_plain(r, true));
    return hlo_annotated_count(r->best->module) > 0 ? try_plain(r, false) : HLO_OK;
}
