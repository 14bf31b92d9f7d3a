/* Objects, pools and hashes. */
#include "pjrt/plugin.h"

void *pjrt_new(pjrt_kind kind, size_t size)
{
    pjrt_object *object = calloc(1, size);

    if (object) {
        object->kind = kind;
        atomic_init(&object->references, 1);
    }
    return object;
}

typedef struct block {
    struct block *older;
    max_align_t items[];
} block;

void *pjrt_room(pjrt_pool *pool, size_t count, size_t item_size)
{
    bool fits = item_size == 0 || count <= (SIZE_MAX - sizeof(block)) / item_size;
    block *added = fits ? calloc(1, sizeof(block) + count * item_size) : NULL;

    if (!added) {
        pool->has_failed = true;
        return NULL;
    }
    added->older = pool->newest;
    pool->newest = added;
    return added->items;
}

const char *pjrt_keep(pjrt_pool *pool, pjrt_bytes bytes)
{
    char *copy = bytes.length ? pjrt_room(pool, bytes.length + 1, 1) : NULL;

    return copy ? memcpy(copy, bytes.at, bytes.length) : "";
}

void pjrt_pool_release(pjrt_pool *pool)
{
    for (block *next = pool->newest, *older; next; next = older) {
        older = next->older;
        free(next);
    }
    pool->newest = NULL;
}

/* FNV-1a */
uint64_t pjrt_hash(pjrt_bytes bytes)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < bytes.length; i++)
        hash = (hash ^ (unsigned char)bytes.at[i]) * 0x100000001b3;
    return hash;
}
