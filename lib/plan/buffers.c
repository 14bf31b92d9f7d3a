/* The buffers of a unit: which values lie in each, and for how long. */
#include "plan/offsets.h"
#include "plan/planner.h"

/* On the tile path, buffers that fill a cache line start at one; on a microcontroller, at a word of 64 bits. */
enum { CACHE_LINE = 64, WORTH_SHARING = 1024 };

hlo_type hlo_planned_type(hlo_planner *planner, hlo_value module_value)
{
    const hlo_graph *graph = hlo_module_graph(planner->module);
    hlo_type type = graph->values[module_value].type;
    hlo_shape shape = hlo_type_shape(graph, type);

    if (shape.count == HLO_DYNAMIC && hlo_planner_ok(planner, true))
        planner->status = hlo_fail(planner->diag, HLO_UNSUPPORTED, "the shape %s is not known before the run",
                                   hlo_type_text(graph, type).text);
    if (!planner->types[type])
        planner->types[type] = hlo_store_array_type(&planner->store, shape, 0, 0);
    return planner->types[type];
}

static hlo_value add_value(hlo_planner *planner, hlo_type type, uint32_t buffer, int64_t offset)
{
    hlo_value value =
        hlo_store_value(&planner->store, (hlo_value_record){type, .home = buffer, .offset = (uint64_t)offset});

    if (!hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &planner->unit->values, value)))
        return 0;
    hlo_hold(planner, value);
    return value;
}

static int64_t alignment_for(const hlo_planner *planner, hlo_shape shape)
{
    if (planner->options->kernels == HLO_KERNELS_TILE && hlo_shape_bytes(shape) >= CACHE_LINE)
        return planner->options->target == HLO_TARGET_HOST ? CACHE_LINE : HLO_ARENA_ALIGNMENT;
    return hlo_max(hlo_dtypes[hlo_real_dtype(shape.dtype)].bytes, 1);
}

static hlo_value add_buffer(hlo_planner *planner, hlo_type type, uint32_t home, int64_t offset)
{
    hlo_unit *unit = planner->unit;

    if (!hlo_planner_ok(planner, true))
        return 0;

    hlo_shape shape = hlo_type_shape(&planner->store.graph, type);
    hlo_buffer buffer = {.size = hlo_shape_bytes(shape),
                         .alignment = alignment_for(planner, shape),
                         .offset = offset,
                         .home = home,
                         .start = unit->now,
                         .end = unit->now,
                         .origin = {(hlo_value)planner->store.values.count, planner->label},
                         .is_writable = home == HLO_HOME_FRAME};
    if (!hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &unit->buffers, buffer)))
        return 0;
    return add_value(planner, type, (uint32_t)unit->buffers.count - 1, 0);
}

hlo_value hlo_value_in_frame(hlo_planner *planner, hlo_type type)
{
    return add_buffer(planner, type, HLO_HOME_FRAME, 0);
}

hlo_value hlo_value_in_slot(hlo_planner *planner, hlo_type type, size_t slot)
{
    return add_buffer(planner, type, HLO_HOME_SLOT + (uint32_t)slot, 0);
}

hlo_value hlo_value_in_constants(hlo_planner *planner, hlo_type type, hlo_blob blob)
{
    if (!hlo_planner_ok(planner, true))
        return 0;

    hlo_shape shape = hlo_type_shape(&planner->store.graph, type);
    size_t width = hlo_dtypes[hlo_real_dtype(shape.dtype)].bytes;
    hlo_map *equal = &planner->equal_constants[width == 8 ? 3 : width / 2];
    /* A large constant is met again only as the very same blob, when a function is planned twice. */
    const void *key =
        blob.size <= WORTH_SHARING ? blob.data : hlo_bump_copy(&planner->temporaries, &blob.data, sizeof blob.data);
    size_t key_size = blob.size <= WORTH_SHARING ? blob.size : sizeof blob.data;
    if (blob.size > WORTH_SHARING)
        equal = &planner->equal_constants[4];
    if (!hlo_planner_ok(planner, key || key_size == 0))
        return 0;

    uint32_t number = hlo_map_get(equal, key, key_size);
    if (!number || planner->constants.at[number - 1].blob.size != blob.size) {
        hlo_placed_blob placed = {blob, hlo_align_up(planner->constants_size, alignment_for(planner, shape))};
        planner->constants_size = hlo_saturating_add(placed.offset, (int64_t)blob.size);
        number = (uint32_t)planner->constants.count + 1;
        if (!hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &planner->constants, placed) &&
                                         hlo_map_set(&planner->store.config, equal, key, key_size, number)))
            return 0;
    }
    return add_buffer(planner, type, HLO_HOME_CONSTANTS, planner->constants.at[number - 1].offset);
}

hlo_value hlo_value_within(hlo_planner *planner, hlo_type type, hlo_value whole, int64_t offset)
{
    hlo_value_record record = planner->store.graph.values[whole];

    return add_value(planner, type, record.home, (int64_t)record.offset + offset);
}

/* Also points the value straight at the outermost buffer, so that chains stay short. After an error, values may be
 * stale, and all get the unused first buffer. */
hlo_buffer *hlo_buffer_of(const hlo_planner *planner, hlo_value value)
{
    hlo_value_record *record = &planner->store.values.at[value];
    hlo_buffer *buffers = planner->unit->buffers.at;

    if (planner->status != HLO_OK)
        return buffers;
    while (buffers[record->home].parent) {
        hlo_buffer *buffer = &buffers[record->home], *parent = &buffers[buffer->parent];
        if (parent->parent) {
            buffer->offset += parent->offset;
            buffer->parent = parent->parent;
        }
        record->offset += (uint64_t)buffer->offset;
        record->home = buffer->parent;
    }
    return &buffers[record->home];
}

void hlo_hold(hlo_planner *planner, hlo_value value)
{
    hlo_buffer_of(planner, value)->holders++;
}

void hlo_let_go(hlo_planner *planner, hlo_value value)
{
    hlo_buffer *buffer = hlo_buffer_of(planner, value);

    buffer->holders--;
    buffer->end = planner->unit->now;
}

bool hlo_same_place(const hlo_planner *planner, hlo_value a, hlo_value b)
{
    return hlo_buffer_of(planner, a) == hlo_buffer_of(planner, b) &&
           planner->store.graph.values[a].offset == planner->store.graph.values[b].offset;
}

bool hlo_owns_buffer(const hlo_planner *planner, hlo_value value)
{
    const hlo_buffer *buffer = hlo_buffer_of(planner, value);

    return buffer->is_writable && buffer->size == hlo_shape_bytes(hlo_value_shape(&planner->store.graph, value));
}

void hlo_merge_into(hlo_planner *planner, hlo_value value, hlo_value target)
{
    hlo_buffer *part = hlo_buffer_of(planner, value), *whole = hlo_buffer_of(planner, target);

    part->parent = planner->store.graph.values[target].home;
    part->offset = (int64_t)planner->store.graph.values[target].offset;
    whole->holders += part->holders;
    whole->start = part->start < whole->start ? part->start : whole->start;
    whole->end = planner->unit->now;
}

static void note_peak(hlo_planner *planner, const hlo_block *blocks, size_t count, const hlo_packing *packing)
{
    planner->arena_bound = packing->tensor_bound;
    planner->peak.count = 0;
    for (size_t i = 0; i < count && !planner->options->strips_names; i++) {
        hlo_peak_record record = planner->unit->buffers.at[blocks[i].id].origin;
        if (blocks[i].start <= packing->peak_time && packing->peak_time <= blocks[i].end) {
            record.label = hlo_planned_label(planner, record.label);
            hlo_planner_ok(planner, HLO_PUSH(&planner->store.config, &planner->peak, record));
        }
    }
}

uint64_t hlo_place_unit(hlo_planner *planner, int64_t header_size)
{
    const hlo_config *config = &planner->store.config;
    hlo_unit *unit = planner->unit;
    hlo_block *blocks = hlo_allocate(config, unit->buffers.count, sizeof *blocks);
    hlo_packing packing = {0};
    size_t count = 0;

    for (uint32_t i = 1; blocks && i < unit->buffers.count; i++) {
        const hlo_buffer *buffer = &unit->buffers.at[i];
        if (!buffer->parent && buffer->home == HLO_HOME_FRAME && buffer->size > 0)
            blocks[count++] =
                (hlo_block){buffer->size, buffer->alignment, buffer->start, buffer->end, i, 0, buffer->is_scratch};
    }
    if (hlo_planner_ok(planner, blocks != NULL) &&
        hlo_planner_ok(planner, hlo_pack_blocks(config, blocks, count, header_size, &packing))) {
        note_peak(planner, blocks, count, &packing);
        for (size_t i = 0; i < count; i++)
            unit->buffers.at[blocks[i].id].offset = blocks[i].offset;
        for (size_t i = 0; i < unit->values.count; i++) {
            const hlo_buffer *buffer = hlo_buffer_of(planner, unit->values.at[i]);
            hlo_value_record *record = &planner->store.values.at[unit->values.at[i]];
            *record = (hlo_value_record){record->type, .home = buffer->home,
                                         .offset = record->offset + (uint64_t)buffer->offset};
        }
    }
    hlo_release(config, blocks);
    if ((uint64_t)packing.size > config->max_arena_bytes && hlo_planner_ok(planner, true))
        planner->status =
            hlo_fail(planner->diag, HLO_LIMIT, "the arena is too large: %" PRId64 " bytes exceed the limit of %" PRIu64,
                     packing.size, config->max_arena_bytes);
    return (uint64_t)hlo_align_up(packing.size, HLO_ARENA_ALIGNMENT);
}
