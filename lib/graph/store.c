#include "graph/store.h"

#include <string.h>

static void refresh(hlo_store *store)
{
    store->graph = (hlo_graph){store->pool.at,      store->ids.at,    store->instrs.at, store->values.at,
                               store->functions.at, store->labels.at, store->text.at};
}

static uint32_t fail(hlo_store *store)
{
    store->failed = true;
    return 0;
}

enum { LEAST_GROWTH = 256 };

/* Room for `extra` more items, which the caller then counts in; or NULL. */
static void *reserve(hlo_store *store, hlo_table *table, size_t extra, size_t item_size)
{
    if (extra > INT32_MAX - table->count)
        return NULL;
    if (table->capacity - table->count < extra) {
        size_t usual_growth = table->count + LEAST_GROWTH;
        size_t capacity = table->count + (extra > usual_growth ? extra : usual_growth);
        void *larger = HLO_RESERVE(&store->config, &store->retired, 1) && capacity <= PTRDIFF_MAX / item_size
                           ? store->config.reallocate(store->config.user, NULL, capacity * item_size)
                           : NULL;
        if (!larger)
            return NULL;
        if (table->at) {
            memcpy(larger, table->at, table->count * item_size);
            store->retired.at[store->retired.count++] = table->at;
        }
        table->at = larger;
        table->capacity = capacity;
        refresh(store);
    }
    return (char *)table->at + table->count * item_size;
}

bool hlo_store_init(hlo_store *store, const hlo_config *config)
{
    *store = (hlo_store){.config = *config};

    /* Index 0 is the empty list, followed by the items of a type that is none, and the empty string. */
    int64_t *pool = reserve(store, &store->pool, 1 + HLO_TYPE_DIMS, sizeof *pool);
    char *text = reserve(store, &store->text, 1, 1);
    if (!pool || !text || !reserve(store, &store->ids, 1, sizeof(uint32_t)))
        return false;
    memset(pool, 0, (1 + HLO_TYPE_DIMS) * sizeof *pool);
    store->pool.count = 1 + HLO_TYPE_DIMS;
    text[store->text.count++] = '\0';

    hlo_store_instr(store, &(hlo_instr){0});
    hlo_store_value(store, (hlo_value_record){0});
    hlo_store_function(store, &(hlo_function_record){0});
    hlo_store_label(store, (hlo_label){0});
    return !store->failed;
}

void hlo_store_release(hlo_store *store)
{
    const hlo_config *config = &store->config;
    void *blocks[] = {store->pool.at,   store->ids.at,       store->text.at,   store->instrs.at,
                      store->values.at, store->functions.at, store->labels.at, store->retired.at};

    for (size_t i = 0; i < store->retired.count; i++)
        hlo_release(config, store->retired.at[i]);
    for (size_t i = 0; i < HLO_COUNT(blocks); i++)
        hlo_release(config, blocks[i]);
    hlo_map_release(config, &store->lists);
    hlo_map_release(config, &store->strings);
}

uint32_t hlo_store_list(hlo_store *store, const int64_t *items, size_t count)
{
    if (count == 0)
        return 0;
    if (count > INT32_MAX / sizeof *items)
        return fail(store);

    size_t size = count * sizeof *items;
    uint32_t index = hlo_map_get(&store->lists, items, size);
    if (index)
        return index;

    int64_t *list = reserve(store, &store->pool, count + 1, sizeof *list);
    if (!list)
        return fail(store);
    list[0] = (int64_t)count;
    memcpy(list + 1, items, size);
    index = (uint32_t)store->pool.count;
    store->pool.count += count + 1;
    return hlo_map_set(&store->config, &store->lists, list + 1, size, index) ? index : fail(store);
}

uint32_t hlo_store_name(hlo_store *store, const char *text, size_t length)
{
    if (length == 0)
        return 0;

    char *copy = length < INT32_MAX ? reserve(store, &store->text, length + 1, 1) : NULL;
    if (!copy)
        return fail(store);
    memcpy(copy, text, length);
    copy[length] = '\0';
    store->text.count += length + 1;
    return (uint32_t)(copy - store->graph.text);
}

uint32_t hlo_store_string(hlo_store *store, const char *text, size_t length)
{
    uint32_t index = length ? hlo_map_get(&store->strings, text, length) : 0;

    if (index)
        return index;
    index = hlo_store_name(store, text, length);
    if (index && !hlo_map_set(&store->config, &store->strings, store->graph.text + index, length, index))
        return fail(store);
    return index;
}

hlo_span hlo_store_ids(hlo_store *store, const uint32_t *ids, size_t count)
{
    if (count == 0)
        return (hlo_span){0, 0};

    uint32_t *copy = reserve(store, &store->ids, count, sizeof *copy);
    if (!copy)
        return (hlo_span){fail(store), 0};
    memcpy(copy, ids, count * sizeof *copy);
    store->ids.count += count;
    return (hlo_span){(uint32_t)(store->ids.count - count), (uint32_t)count};
}

static uint32_t added(hlo_store *store, bool pushed, size_t count)
{
    refresh(store);
    return pushed && count <= INT32_MAX ? (uint32_t)(count - 1) : fail(store);
}

uint32_t hlo_store_instr(hlo_store *store, const hlo_instr *instr)
{
    bool pushed = HLO_PUSH(&store->config, &store->instrs, *instr);

    return added(store, pushed, store->instrs.count);
}

hlo_value hlo_store_value(hlo_store *store, hlo_value_record value)
{
    bool pushed = HLO_PUSH(&store->config, &store->values, value);

    return added(store, pushed, store->values.count);
}

hlo_function hlo_store_function(hlo_store *store, const hlo_function_record *function)
{
    bool pushed = HLO_PUSH(&store->config, &store->functions, *function);

    return added(store, pushed, store->functions.count);
}

uint32_t hlo_store_label(hlo_store *store, hlo_label label)
{
    bool pushed = HLO_PUSH(&store->config, &store->labels, label);

    return added(store, pushed, store->labels.count);
}

hlo_type hlo_store_array_type(hlo_store *store, hlo_shape shape, uint32_t bounds, uint32_t quantization)
{
    int64_t items[HLO_TYPE_DIMS + HLO_MAX_RANK];

    items[HLO_TYPE_DTYPE] = shape.dtype;
    items[HLO_TYPE_COUNT] = shape.count;
    items[HLO_TYPE_BOUNDS] = bounds;
    items[HLO_TYPE_QUANTIZATION] = quantization;
    for (int d = 0; d < shape.rank; d++)
        items[HLO_TYPE_DIMS + d] = shape.dims[d];
    return hlo_store_list(store, items, HLO_TYPE_DIMS + (size_t)shape.rank);
}

uint32_t hlo_store_attrs_of(hlo_store *store, const hlo_node *op)
{
    const hlo_op_info *info = &hlo_ops[hlo_opcode_of(op)];
    int64_t lists[HLO_MAX_ATTRS];

    for (int i = 0; i < info->attr_count; i++) {
        hlo_list list = hlo_attr_list(op, i);
        if (info->attrs[i].form == HLO_IS_TEXT) {
            int64_t text[] = {hlo_store_string(store, hlo_attr_text(op, i), hlo_attr_text_length(op, i)), list.at[1]};
            lists[i] = hlo_store_list(store, text, 2);
        } else {
            lists[i] = hlo_store_list(store, list.at, (size_t)list.count);
        }
    }
    return info->attr_count ? hlo_store_list(store, lists, (size_t)info->attr_count) : 0;
}

uint32_t hlo_store_label_of(hlo_store *store, const hlo_graph *from, uint32_t label)
{
    hlo_label copy = from->labels[label];

    if (label == 0)
        return 0;
    copy.name = hlo_store_name(store, from->text + copy.name, strlen(from->text + copy.name));
    copy.source = hlo_store_string(store, from->text + copy.source, strlen(from->text + copy.source));
    return hlo_store_label(store, copy);
}
