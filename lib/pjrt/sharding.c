/* From a sharding in the syntax of HLO to each device's tile, and to the OpSharding that tells a client of it. */
#include "pjrt/sharding.h"

enum { SHARDING_TYPE = 1, SHARDING_TILES = 3, SHARDING_DEVICES = 4, SHARDING_HAS_COPIES = 6, SHARDING_LAST_DIMS = 8 };
enum { TYPE_REPLICATED = 0, TYPE_TILED = 3, TYPE_UNREDUCED = 6 };

PJRT_Error *pjrt_read_tiling(pjrt_pool *pool, const char *text, int rank, size_t device_count, pjrt_tiling *tiling)
{
    hlo_diag diag;

    tiling->rank = rank;
    tiling->indices = pjrt_room(pool, device_count * ((size_t)rank + 1), sizeof *tiling->indices);
    if (!tiling->indices)
        return pjrt_no_memory();
    PJRT_TRY(pjrt_status(hlo_read_sharding(text, rank, device_count, tiling->tiles, tiling->indices, &diag), &diag));
    tiling->terms = (size_t)tiling->tiles[rank];
    tiling->copies = device_count;
    for (int d = 0; d <= rank; d++)
        tiling->copies /= (size_t)tiling->tiles[d];
    return NULL;
}

static void place_tiles(pjrt_pool *pool, const pjrt_tiling *t, size_t count, pjrt_port *port)
{
    size_t rank = (size_t)port->whole.rank;

    port->starts = pjrt_room(pool, count * rank, sizeof *port->starts);
    port->terms = t->terms > 1 ? pjrt_room(pool, count, sizeof *port->terms) : NULL;
    port->term_count = t->terms;
    for (size_t d = 0; port->starts && d < rank; d++) {
        port->shape.dims[d] = (port->whole.dims[d] + t->tiles[d] - 1) / t->tiles[d];
        for (size_t i = 0; i < count; i++)
            port->starts[i * rank + d] = pjrt_index_of(t, i, (int)d) * port->shape.dims[d];
    }
    for (size_t i = 0; port->terms && i < count; i++)
        port->terms[i] = (size_t)pjrt_index_of(t, i, t->rank);
}

/* As a row-major array of the tiles, the terms and the copies. */
static void put_devices(pjrt_pool *scratch, proto_writer *writer, const pjrt_tiling *t, int rank, size_t count)
{
    size_t *order = pjrt_room(scratch, count, sizeof *order), *copies = pjrt_room(scratch, count, sizeof *copies);

    for (size_t i = 0; order && copies && i < count; i++) {
        size_t part = 0;
        for (int d = 0; d <= rank; d++)
            part = part * (size_t)t->tiles[d] + (size_t)pjrt_index_of(t, i, d);
        order[part * t->copies + copies[part]++] = i;
    }
    for (size_t i = 0; order && i < count; i++)
        proto_put_int(writer, SHARDING_DEVICES, (int64_t)order[i]);
}

static void put_tiles(proto_writer *writer, const pjrt_tiling *t, int rank)
{
    for (int d = 0; d < rank; d++)
        proto_put_int(writer, SHARDING_TILES, t->tiles[d]);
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
    PJRT_Error *error = pjrt_read_tiling(&scratch, text, port->whole.rank, count, &tiling);

    port->is_open = !*text || strstr(text, "unknown");
    while (!error && pjrt_index_of(&tiling, port->holder, tiling.rank) < 0)
        port->holder++;
    if (!error && tiling.copies < count) {
        place_tiles(pool, &tiling, count, port);
        describe_tiles(pool, &scratch, &tiling, count, port);
    }
    pool->has_failed |= scratch.has_failed;
    pjrt_pool_release(&scratch);
    return error;
}
