/* How large a candidate is, and whether it has been seen before. */
#include "oracle/reduce/reducer.h"

/* More than the iterations that a loop is ever unrolled to, so that unrolling counts as progress. */
enum { LOOP_FACTOR = 1024 };

static bool is_plumbing(hlo_opcode op)
{
    return op == HLO_OP_CONSTANT || op == HLO_OP_TUPLE || op == HLO_OP_GET_TUPLE_ELEMENT || op == HLO_OP_AFTER_ALL;
}

/* `known` holds one more than the work of each function that has been measured. */
static int64_t work_of(const hlo_graph *graph, hlo_function function, int64_t *known)
{
    int64_t work = 1;

    for (size_t i = 0; !known[function] && i < graph->functions[function].body.count; i++) {
        hlo_node op = hlo_body_node(graph, &graph->functions[function], i);
        work = hlo_saturating_add(work, !is_plumbing(hlo_opcode_of(&op)));
        for (int r = 0; r < hlo_region_count(&op); r++)
            work = hlo_saturating_add(work, hlo_saturating_mul(work_of(graph, hlo_region_id(&op, r), known),
                                                               hlo_opcode_of(&op) == HLO_OP_WHILE ? LOOP_FACTOR : 1));
    }
    if (!known[function])
        known[function] = work;
    return known[function] - 1;
}

bool hlo_measure(const hlo_module *module, hlo_bulk *bulk)
{
    const hlo_graph *graph = hlo_module_graph(module);
    int64_t *known = hlo_allocate(&module->store.config, module->store.functions.count, sizeof *known);

    if (!known)
        return false;
    *bulk = (hlo_bulk){work_of(graph, module->entry, known), (int64_t)module->store.instrs.count,
                       (int64_t)module->results.count,
                       (int64_t)hlo_annotated_count(module) + module->replicas * module->partitions - 1};
    for (hlo_value value = 1; value < module->store.values.count; value++)
        bulk->elements = hlo_saturating_add(bulk->elements, 1 + hlo_max(hlo_value_shape(graph, value).count, 0));
    hlo_release(&module->store.config, known);
    return true;
}

bool hlo_is_smaller(hlo_bulk a, hlo_bulk b)
{
    if (a.work != b.work)
        return a.work < b.work;
    if (a.ops != b.ops)
        return a.ops < b.ops;
    return a.elements != b.elements ? a.elements < b.elements : a.extras < b.extras;
}

/* FNV-1a. A collision only makes the reducer skip a candidate. */
static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Candidates are all built in one way, so equal ones have equal tables. */
uint64_t hlo_test_case_hash(const hlo_test_case *c)
{
    const uint64_t fnv_offset_basis = UINT64_C(0xcbf29ce484222325);
    const hlo_store *store = &c->module->store;
    uint64_t hash = fnv_offset_basis;

    hash = hash_bytes(hash, store->pool.at, store->pool.count * sizeof(int64_t));
    hash = hash_bytes(hash, store->ids.at, store->ids.count * sizeof(uint32_t));
    hash = hash_bytes(hash, store->instrs.at, store->instrs.count * sizeof *store->instrs.at);
    hash = hash_bytes(hash, store->values.at, store->values.count * sizeof *store->values.at);
    hash = hash_bytes(hash, &c->module->replicas, sizeof c->module->replicas);
    hash = hash_bytes(hash, &c->module->partitions, sizeof c->module->partitions);
    for (int is_result = 0; is_result < 2; is_result++) {
        const hlo_annotation_table *table = &c->module->annotations[is_result];
        hash = hash_bytes(hash, table->at, table->count * sizeof *table->at);
    }
    for (size_t i = 0; i < c->module->blobs.count; i++)
        hash = hash_bytes(hash, c->module->blobs.at[i].data, c->module->blobs.at[i].size);
    for (size_t i = 0; i < c->args.count; i++)
        hash = hash_bytes(hash, c->args.at[i].data, (size_t)hlo_shape_bytes(hlo_shape_of_tensor(&c->args.at[i])));
    return hash;
}
