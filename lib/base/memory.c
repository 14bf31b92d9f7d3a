#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

static void *reallocate_on_heap(void *user, void *block, size_t size)
{
    (void)user;
    if (size)
        return realloc(block, size);
    free(block);
    return NULL;
}

static uint64_t limit_or(uint64_t given, uint64_t fallback, uint64_t ceiling)
{
    if (given == 0)
        return fallback;
    return given < ceiling ? given : ceiling;
}

hlo_config hlo_config_resolve(const hlo_config *config)
{
    hlo_config full;

    hlo_copy_options(&full, sizeof full, config);
    full.size = sizeof full;
    if (!full.reallocate)
        full.reallocate = reallocate_on_heap;
    full.max_file_bytes = limit_or(full.max_file_bytes, HLO_DEFAULT_FILE_BYTES, INT64_MAX);
    full.max_nesting = limit_or(full.max_nesting, HLO_DEFAULT_NESTING, INT32_MAX);
    full.max_rank = limit_or(full.max_rank, HLO_MAX_RANK, HLO_MAX_RANK);
    full.max_elements = limit_or(full.max_elements, HLO_DEFAULT_ELEMENTS, HLO_MAX_ELEMENTS);
    full.max_instructions = limit_or(full.max_instructions, HLO_DEFAULT_INSTRUCTIONS, HLO_MAX_INSTRUCTIONS);
    full.max_arena_bytes = limit_or(full.max_arena_bytes, HLO_DEFAULT_ARENA_BYTES, HLO_MAX_ARENA_BYTES);
    return full;
}

static bool fits_in_memory(size_t count, size_t item_size)
{
    return item_size == 0 || count <= PTRDIFF_MAX / item_size;
}

void *hlo_allocate(const hlo_config *config, size_t count, size_t item_size)
{
    if (!fits_in_memory(count, item_size))
        return NULL;
    size_t size = count * item_size;
    void *block = config->reallocate(config->user, NULL, size ? size : 1);
    return block ? memset(block, 0, size) : NULL;
}

void hlo_release(const hlo_config *config, void *block)
{
    if (block)
        config->reallocate(config->user, block, 0);
}

void hlo_pass_input(const hlo_config *config, const void *bytes, size_t size)
{
    if (config->passed_input)
        config->passed_input(config->user, bytes, size);
}

void hlo_copy_input(const hlo_config *config, void *to, const void *from, size_t size)
{
    for (size_t done = 0; done < size; done += HLO_INPUT_STRETCH) {
        size_t stretch = size - done < HLO_INPUT_STRETCH ? size - done : HLO_INPUT_STRETCH;
        memcpy((char *)to + done, (const char *)from + done, stretch);
        hlo_pass_input(config, (const char *)from + done, stretch);
    }
}

bool hlo_grow(const hlo_config *config, void *pointer, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    size_t wanted = count + (extra > count / 2 + 16 ? extra : count / 2 + 16);
    void *block;

    if (wanted < count || !fits_in_memory(wanted, item_size))
        return false;
    memcpy(&block, pointer, sizeof block);
    block = config->reallocate(config->user, block, wanted * item_size);
    if (!block)
        return false;
    memcpy(pointer, &block, sizeof block);
    *capacity = wanted;
    return true;
}

void hlo_copy_in(void *at, size_t *count, const void *items, size_t extra, size_t item_size)
{
    if (extra)
        memcpy((char *)at + *count * item_size, items, extra * item_size);
    *count += extra;
}

struct hlo_chunk {
    struct hlo_chunk *next;
};

enum { CHUNK_BYTES = 16384, CHUNK_HEADER = 8 };

static void *add_chunk(hlo_bump *bump, size_t size)
{
    struct hlo_chunk *chunk = hlo_allocate(bump->config, size + CHUNK_HEADER, 1);

    if (!chunk)
        return NULL;
    chunk->next = bump->chunks;
    bump->chunks = chunk;
    return (char *)chunk + CHUNK_HEADER;
}

void *hlo_bump_allocate(hlo_bump *bump, size_t count, size_t item_size)
{
    if (!fits_in_memory(count, item_size))
        return NULL;
    size_t size = (count * item_size + 7) / 8 * 8;
    if (size > CHUNK_BYTES / 4)
        return add_chunk(bump, size);
    if (size > bump->left || !bump->next) {
        char *fresh = add_chunk(bump, CHUNK_BYTES);
        if (!fresh)
            return NULL;
        bump->next = fresh;
        bump->left = CHUNK_BYTES;
    }
    bump->next += size;
    bump->left -= size;
    return bump->next - size;
}

void *hlo_bump_copy(hlo_bump *bump, const void *bytes, size_t size)
{
    void *copy = size < SIZE_MAX ? hlo_bump_allocate(bump, size + 1, 1) : NULL;

    return copy && size ? memcpy(copy, bytes, size) : copy;
}

void hlo_bump_release(hlo_bump *bump)
{
    while (bump->chunks) {
        struct hlo_chunk *chunk = bump->chunks;
        bump->chunks = chunk->next;
        hlo_release(bump->config, chunk);
    }
    bump->next = NULL;
    bump->left = 0;
}
