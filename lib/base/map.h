/* A hash table from byte strings to numbers. */
#ifndef HLO_BASE_MAP_H
#define HLO_BASE_MAP_H

#include "base/memory.h"

/* Empty when zeroed. It borrows its keys, which must not move. */
typedef struct {
    struct hlo_map_slot *slots;
    size_t count, capacity;
} hlo_map;

/* The value of `key`, or 0 if it has none. */
uint32_t hlo_map_get(const hlo_map *map, const void *key, size_t size);

/* Sets or replaces the value of `key`; 0 makes it absent again. Returns false if memory runs out. */
bool hlo_map_set(const hlo_config *config, hlo_map *map, const void *key, size_t size, uint32_t value);

/* Leaves the map empty and ready for more. */
void hlo_map_release(const hlo_config *config, hlo_map *map);

#endif
