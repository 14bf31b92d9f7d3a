/* Everything that allocates goes through the hook in an hlo_config. The runtime uses none of this. */
#ifndef HLO_BASE_MEMORY_H
#define HLO_BASE_MEMORY_H

#include "base/diag.h"

/* The caller's config, which may be NULL, with every default filled in. The functions below need such a one. */
hlo_config hlo_config_resolve(const hlo_config *config);

/* Zeroed room for `count` items, or NULL. A count of 0 gives a block too. */
void *hlo_allocate(const hlo_config *config, size_t count, size_t item_size);
void hlo_release(const hlo_config *config, void *block);

/* How much input a reader takes between two calls of hlo_pass_input. */
enum { HLO_INPUT_STRETCH = 1 << 22 };
void hlo_pass_input(const hlo_config *config, const void *bytes, size_t size);
/* As memcpy, for input, which it passes stretch by stretch. */
void hlo_copy_input(const hlo_config *config, void *to, const void *from, size_t size);

/* A growing array, empty when zeroed: `HLO_VECTOR(int) numbers = {0};`. Free it with hlo_release(config, numbers.at).
 */
#define HLO_VECTOR(type)        \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

/* Each gives false, and leaves the vector as it was, if memory runs out. */
#define HLO_RESERVE(config, vector, extra)              \
    ((vector)->capacity - (vector)->count >= (extra) || \
     hlo_grow(config, &(vector)->at, &(vector)->capacity, (vector)->count, extra, sizeof *(vector)->at))
#define HLO_PUSH(config, vector, ...) \
    (HLO_RESERVE(config, vector, 1) && ((vector)->at[(vector)->count] = (__VA_ARGS__), (vector)->count++, true))
#define HLO_EXTEND(config, vector, items, extra) \
    (HLO_RESERVE(config, vector, extra) &&       \
     (hlo_copy_in((vector)->at, &(vector)->count, items, extra, sizeof *(vector)->at), true))

bool hlo_grow(const hlo_config *config, void *pointer, size_t *capacity, size_t count, size_t extra, size_t item_size);
void hlo_copy_in(void *at, size_t *count, const void *items, size_t extra, size_t item_size);

/* Hands out blocks that never move and are all freed at once. Starts as `hlo_bump bump = {.config = config};`. */
typedef struct {
    const hlo_config *config;
    struct hlo_chunk *chunks;
    char *next;
    size_t left;
} hlo_bump;

/* Zeroed room for `count` items, aligned to 8 bytes, or NULL. */
void *hlo_bump_allocate(hlo_bump *bump, size_t count, size_t item_size);
/* A copy with a zero byte after it, or NULL. */
void *hlo_bump_copy(hlo_bump *bump, const void *bytes, size_t size);
/* Frees every block, and leaves `bump` ready for more. */
void hlo_bump_release(hlo_bump *bump);

#endif
