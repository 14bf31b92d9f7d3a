#include "base/map.h"

#include <string.h>

struct hlo_map_slot {
    const void *key; /* NULL in a free slot */
    size_t size;
    uint32_t hash, value;
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return state ^ state >> 29;
}

/* Names in a module end in counters. Those that differ only in the last two digits share the high bits of a hash, and
 * get slots side by side, so that a large module's table is not a cache miss for each name. */
enum { COUNTER_BITS = 7, COUNTER_MASK = (1 << COUNTER_BITS) - 1 };

static uint32_t hash_of(const void *key, size_t size)
{
    const unsigned char *bytes = key;
    uint64_t state = size, word;
    uint32_t counter = 0;

    for (uint32_t place = 1; place <= 10 && size > 0 && bytes[size - 1] >= '0' && bytes[size - 1] <= '9'; place *= 10)
        counter += place * (uint32_t)(bytes[--size] - '0');
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)(mix(mix(state, word), 0) >> 32) << COUNTER_BITS | counter;
}

/* The key's slot, or the free one where it belongs. Neighbours move on by the same odd step, and so stay neighbours. */
static struct hlo_map_slot *find(const hlo_map *map, const void *key, size_t size, uint32_t hash)
{
    uint64_t group = mix(hash >> COUNTER_BITS, 0);

    for (size_t i = (size_t)(group >> 32) + (hash & COUNTER_MASK);; i += (size_t)group | 1) {
        struct hlo_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->hash == hash && slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

uint32_t hlo_map_get(const hlo_map *map, const void *key, size_t size)
{
    if (map->count == 0)
        return 0;
    return find(map, size ? key : "", size, hash_of(key, size))->value;
}

static bool grow(const hlo_config *config, hlo_map *map)
{
    hlo_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 32};

    larger.slots = hlo_allocate(config, larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const struct hlo_map_slot *slot = &map->slots[i];
        if (slot->key)
            *find(&larger, slot->key, slot->size, slot->hash) = *slot;
    }
    hlo_release(config, map->slots);
    *map = larger;
    return true;
}

/* In a table that is fuller than this, searches grow long. */
enum { FULLEST_EIGHTHS = 5 };

bool hlo_map_set(const hlo_config *config, hlo_map *map, const void *key, size_t size, uint32_t value)
{
    uint32_t hash = hash_of(key, size);

    if (map->count >= map->capacity / 8 * FULLEST_EIGHTHS && !grow(config, map))
        return false;
    if (!size)
        key = "";
    struct hlo_map_slot *slot = find(map, key, size, hash);
    map->count += !slot->key;
    *slot = (struct hlo_map_slot){key, size, hash, value};
    return true;
}

void hlo_map_release(const hlo_config *config, hlo_map *map)
{
    hlo_release(config, map->slots);
    *map = (hlo_map){0};
}
