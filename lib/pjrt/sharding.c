/* From a sharding in the syntax of HLO to each device's tile, and to the OpSharding that tells a client of it. */
#include "pjrt/sharding.h"

enum { SHARDING_TYPE = 1, SHARDING_TILES = 3, SHARDING_DEVICES = 4, SHARDING_HAS_COPIES = 6, SHARDING_LAST_DIMS = 8 };
enum { TYPE_REPLICATED = 0, TYPE_TILED = 3, TYPE_UNREDUCED = 6 };

static bool accept(const char **at, const char *word)
{
    *at += strspn(*at, " ");
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

/* Numbers with commas between them, as many as there is room for. One that is too large for any use saturates. */
static size_t read_numbers(const char **at, size_t *numbers, size_t room)
{
    size_t count = 0;

    for (; count < room && accept(at, "") && **at >= '0' && **at <= '9'; count++, accept(at, ","))
        for (numbers[count] = 0; **at >= '0' && **at <= '9'; ++*at)
            if (numbers[count] <= PJRT_MAX_DEVICES)
                numbers[count] = 10 * numbers[count] + (size_t)(**at - '0');
    return count;
}

static bool product_is(const size_t *factors, size_t count, size_t product)
{
    for (size_t i = 0; i < count; product /= factors[i++])
        if (factors[i] == 0 || product % factors[i] != 0)
            return false;
    return product == 1;
}

static bool is_permutation(const size_t *items, size_t count)
{
    bool is_listed[PJRT_MAX_DEVICES] = {false};

    for (size_t i = 0; i < count; i++) {
        if (items[i] >= count || is_listed[items[i]])
            return false;
        is_listed[items[i]] = true;
    }
    return true;
}

/* The devices are listed, or are an iota that is reshaped and transposed: <=[2,2]T(1,0) */
static bool read_devices(const char *at, size_t *devices, size_t count)
{
    size_t sizes[PJRT_MAX_RANK], order[PJRT_MAX_RANK], strides[PJRT_MAX_RANK];

    if (!accept(&at, "<=["))
        return read_numbers(&at, devices, count) == count && is_permutation(devices, count);

    size_t rank = read_numbers(&at, sizes, PJRT_MAX_RANK);
    if (!accept(&at, "]") || !product_is(sizes, rank, count))
        return false;
    for (size_t d = rank, stride = 1; d-- > 0; stride *= sizes[d]) {
        strides[d] = stride;
        order[d] = d;
    }
    if (accept(&at, "T(") && (read_numbers(&at, order, PJRT_MAX_RANK) != rank || !is_permutation(order, rank)))
        return false;
    for (size_t i = 0; i < count; i++) {
        devices[i] = 0;
        for (size_t d = rank, rest = i; d-- > 0; rest /= sizes[order[d]])
            devices[i] += rest % sizes[order[d]] * strides[order[d]];
    }
    return true;
}

/* Which of the dimensions after a tensor's own counts its terms: last_tile_dims={unreduced, replicated} */
static size_t unreduced_dimension(const char *text, size_t rank)
{
    const char *kinds = strstr(text, "last_tile_dims"), *unreduced = kinds ? strstr(kinds, "unreduced") : NULL;
    size_t dimension = rank;

    if (!unreduced)
        return SIZE_MAX;
    for (; kinds < unreduced; kinds++)
        dimension += *kinds == ',';
    return dimension;
}

/* [2,1,2]0,1,2,3 last_tile_dim_replicate. The devices are a row-major array of that shape. */
static bool read_tiles(pjrt_pool *pool, const char *at, size_t rank, size_t count, pjrt_tiling *tiling)
{
    size_t sizes[2 * PJRT_MAX_RANK], *devices = pjrt_room(pool, count, sizeof *devices);
    size_t listed = read_numbers(&at, sizes, sizeof sizes / sizeof *sizes), summed = unreduced_dimension(at, rank);

    tiling->devices = pjrt_room(pool, count, sizeof *tiling->devices);
    if (!devices || !tiling->devices || listed < rank || !product_is(sizes, listed, count) || !accept(&at, "]") ||
        !read_devices(at, devices, count))
        return false;
    for (size_t d = listed, stride = 1; d-- > 0; stride *= sizes[d]) {
        if (d >= rank && d != summed)
            continue;
        tiling->copies /= sizes[d];
        if (d < rank) {
            tiling->tiles[d] = sizes[d];
            for (size_t i = 0; i < count; i++)
                tiling->devices[devices[i]].tile[d] = (uint16_t)(i / stride % sizes[d]);
        } else {
            tiling->terms = sizes[d];
            for (size_t i = 0; i < count; i++)
                tiling->devices[devices[i]].term = (uint16_t)(i / stride % sizes[d]);
        }
    }
    if (tiling->copies == count)
        tiling->devices = NULL;
    return true;
}

static bool give_each_a_term(pjrt_pool *pool, size_t count, pjrt_tiling *tiling)
{
    tiling->terms = count;
    tiling->copies = 1;
    tiling->devices = pjrt_room(pool, count, sizeof *tiling->devices);
    for (size_t i = 0; tiling->devices && i < count; i++)
        tiling->devices[i].term = (uint16_t)i;
    return tiling->devices != NULL;
}

bool pjrt_read_tiling(pjrt_pool *pool, const char *text, int rank, size_t device_count, pjrt_tiling *tiling)
{
    *tiling = (pjrt_tiling){.terms = 1, .copies = device_count};
    for (int d = 0; d < rank; d++)
        tiling->tiles[d] = 1;
    tiling->is_open = !accept(&text, "{") || accept(&text, "unknown");
    if (tiling->is_open || accept(&text, "replicated"))
        return true;
    if (accept(&text, "unreduced"))
        return give_each_a_term(pool, device_count, tiling);
    if (accept(&text, "maximal device="))
        return read_numbers(&text, &tiling->holder, 1) && tiling->holder < device_count;
    return accept(&text, "devices=[") && read_tiles(pool, text, (size_t)rank, device_count, tiling);
}

static void place_tiles(pjrt_pool *pool, const pjrt_tiling *t, size_t count, pjrt_port *port)
{
    size_t rank = (size_t)port->whole.rank;

    port->starts = pjrt_room(pool, count * rank, sizeof *port->starts);
    port->terms = t->terms > 1 ? pjrt_room(pool, count, sizeof *port->terms) : NULL;
    port->term_count = t->terms;
    for (size_t d = 0; port->starts && d < rank; d++) {
        port->shape.dims[d] = (port->whole.dims[d] + (int64_t)t->tiles[d] - 1) / (int64_t)t->tiles[d];
        for (size_t i = 0; i < count; i++)
            port->starts[i * rank + d] = t->devices[i].tile[d] * port->shape.dims[d];
    }
    for (size_t i = 0; port->terms && i < count; i++)
        port->terms[i] = t->devices[i].term;
}

/* As a row-major array of the tiles, the terms and the copies. */
static void put_devices(pjrt_pool *scratch, proto_writer *writer, const pjrt_tiling *t, int rank, size_t count)
{
    size_t *order = pjrt_room(scratch, count, sizeof *order), *copies = pjrt_room(scratch, count, sizeof *copies);

    for (size_t i = 0; order && copies && i < count; i++) {
        size_t part = 0;
        for (int d = 0; d < rank; d++)
            part = part * t->tiles[d] + t->devices[i].tile[d];
        part = part * t->terms + t->devices[i].term;
        order[part * t->copies + copies[part]++] = i;
    }
    for (size_t i = 0; order && i < count; i++)
        proto_put_int(writer, SHARDING_DEVICES, (int64_t)order[i]);
}

static void put_tiles(proto_writer *writer, const pjrt_tiling *t, int rank)
{
    for (int d = 0; d < rank; d++)
        proto_put_int(writer, SHARDING_TILES, (int64_t)t->tiles[d]);
    if (t->terms > 1) {
        proto_put_int(writer, SHARDING_TILES, (int64_t)t->terms);
        proto_put_int(writer, SHARDING_LAST_DIMS, TYPE_UNREDUCED);
    }
    if (t->copies > 1)
        proto_put_int(writer, SHARDING_TILES, (int64_t)t->copies);
    if (t->copies > 1 && t->terms > 1)
        proto_put_int(writer, SHARDING_LAST_DIMS, TYPE_REPLICATED);
    if (t->copies > 1 && t->terms == 1)
        proto_put_int(writer, SHARDING_HAS_COPIES, 1);
}

static void describe_tiles(pjrt_pool *pool, pjrt_pool *scratch, const pjrt_tiling *t, size_t count, pjrt_port *port)
{
    proto_writer writer = {0};

    proto_put_int(&writer, SHARDING_TYPE, t->terms == count ? TYPE_UNREDUCED : TYPE_TILED);
    if (t->terms < count) {
        put_tiles(&writer, t, port->whole.rank);
        put_devices(scratch, &writer, t, port->whole.rank, count);
    }
    port->sharding = (pjrt_bytes){pjrt_keep(pool, (pjrt_bytes){writer.at, writer.size}), writer.size};
    pool->has_failed |= writer.has_failed;
    free(writer.at);
}

PJRT_Error *pjrt_shard(pjrt_pool *pool, const char *text, size_t count, pjrt_port *port)
{
    pjrt_pool scratch = {0};
    pjrt_tiling tiling;

    if (strstr(text, "manual") || strstr(text, "unreduced="))
        return pjrt_unimplemented("libhlo cannot pass a parameter or a result with the sharding %.200s", text);

    bool is_valid = pjrt_read_tiling(&scratch, text, port->whole.rank, count, &tiling);
    port->is_open = tiling.is_open;
    port->holder = tiling.holder;
    if (is_valid && tiling.devices) {
        place_tiles(pool, &tiling, count, port);
        describe_tiles(pool, &scratch, &tiling, count, port);
    }
    pool->has_failed |= scratch.has_failed;
    pjrt_pool_release(&scratch);
    if (pool->has_failed)
        return pjrt_no_memory();
    return is_valid ? NULL
                    : pjrt_invalid("the sharding %.200s does not split %s among %zu devices", text,
                                   pjrt_shape_text(&port->whole).text, count);
}
