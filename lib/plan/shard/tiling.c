#include "plan/shard/tiling.h"

#include <string.h>

#include "op/groups.h"

typedef struct {
    const char *at;
    size_t length;
} name;

/* A mesh, and the axes that split the tensor so far, major first. */
typedef struct {
    int rank, used;
    int64_t sizes[HLO_MAX_RANK], order[HLO_MAX_RANK];
    name names[HLO_MAX_RANK];
    hlo_list ids;
} mesh;

static bool malformed(hlo_copier *copier)
{
    return !hlo_refuse(copier, HLO_INVALID, "its sharding is malformed, or does not suit the tensor or the mesh");
}

static bool use_axis(mesh *m, int64_t axis)
{
    if (axis < 0 || axis >= m->rank || hlo_list_has((hlo_list){m->order, m->used}, axis))
        return false;
    m->order[m->used++] = axis;
    return true;
}

static bool split_along(mesh *m, int64_t axis, int64_t *tiles)
{
    if (!use_axis(m, axis) || m->sizes[axis] < 1)
        return false;
    *tiles = hlo_saturating_mul(*tiles, m->sizes[axis]);
    return true;
}

/* The devices are the mesh, transposed to have the axes that split the tensor first. */
static bool list_devices(hlo_copier *copier, mesh *m, hlo_tiling *tiling)
{
    hlo_shape shape = {HLO_S64, m->rank, m->sizes, 1};
    int64_t strides[HLO_MAX_RANK];

    for (int axis = 0; axis < m->rank; axis++) {
        use_axis(m, axis);
        shape.count = hlo_saturating_mul(shape.count, hlo_max(m->sizes[axis], 0));
    }
    if (shape.count < 1 || shape.count > HLO_MAX_PROCESSES || (m->ids.count && m->ids.count != shape.count))
        return malformed(copier);
    hlo_row_major_strides(shape, strides);
    tiling->count = shape.count;
    tiling->devices = hlo_copier_room(copier, (size_t)shape.count, sizeof *tiling->devices);
    for (int64_t i = 0; tiling->devices && i < shape.count; i++) {
        int64_t position = 0, rest = i;
        for (int k = m->rank; k-- > 0; rest /= m->sizes[m->order[k]])
            position += rest % m->sizes[m->order[k]] * strides[m->order[k]];
        tiling->devices[i] = hlo_list_or(m->ids, (int)position, position);
        if (tiling->devices[i] < 0 || tiling->devices[i] >= shape.count)
            return malformed(copier);
    }
    return tiling->devices != NULL;
}

/* Takes the axes up to the next -1 off the front of the list. */
static bool take_axes(mesh *m, hlo_list *axes, int64_t *tiles)
{
    *tiles = 1;
    while (axes->count > 0) {
        int64_t axis = *axes->at++;
        axes->count--;
        if (axis == -1)
            return true;
        if (!split_along(m, axis, tiles))
            return false;
    }
    return false;
}

bool hlo_manual_tiling(hlo_copier *copier, const hlo_node *op, hlo_manual_lists *lists, hlo_tiling *tiling)
{
    hlo_list sizes = hlo_attr_list(op, MANUAL_MESH);
    mesh m = {.rank = sizes.count, .ids = hlo_attr_list(op, MANUAL_DEVICE_IDS)};

    if (sizes.count > HLO_MAX_RANK)
        return malformed(copier);
    memcpy(m.sizes, sizes.at, (size_t)sizes.count * sizeof *m.sizes);
    for (int d = 0; d < tiling->rank; d++)
        if (!take_axes(&m, &lists->shardings, &tiling->tiles[d]))
            return malformed(copier);
    tiling->tiles[tiling->rank] = 1;
    if (lists->unreduced.count > 0 && !take_axes(&m, &lists->unreduced, &tiling->tiles[tiling->rank]))
        return malformed(copier);
    return m.used == 0 || list_devices(copier, &m, tiling);
}

/* The texts are attributes within strings, so any quote may have backslashes before it. */
static bool accept(const char **at, const char *word)
{
    *at += strspn(*at, " \\");
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

static bool read_number(const char **at, int64_t *number)
{
    accept(at, "");

    size_t digits = strspn(*at, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        *number = hlo_min(*number * 10 + *(*at)++ - '0', HLO_MAX_ELEMENTS);
    return digits > 0;
}

/* Numbers with commas between them, as many as there is room for. */
static int read_numbers(const char **at, int64_t *numbers, int64_t room)
{
    int count = 0;

    while (count < room && read_number(at, &numbers[count])) {
        count++;
        accept(at, ",");
    }
    return count;
}

static bool read_ids(hlo_copier *copier, const char **at, mesh *m)
{
    int64_t room = hlo_min((int64_t)strspn(*at, "0123456789, "), HLO_MAX_PROCESSES);
    int64_t *ids = hlo_copier_room(copier, (size_t)room, sizeof *ids);

    m->ids = (hlo_list){ids, ids ? read_numbers(at, ids, room) : 0};
    return m->ids.count > 0;
}

static bool read_name(const char **at, name *out)
{
    if (!accept(at, "\""))
        return false;
    *out = (name){*at, strcspn(*at, "\\\"")};
    *at += out->length;
    return accept(at, "\"");
}

static bool same_name(name a, name b)
{
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

/* <["x"=2, "y"=2], device_ids=[3, 2, 1, 0]> */
static bool read_mesh(hlo_copier *copier, const char **at, mesh *m)
{
    if (!accept(at, "<") || !accept(at, "["))
        return false;
    for (; !accept(at, "]"); m->rank++) {
        if (m->rank == HLO_MAX_RANK || !read_name(at, &m->names[m->rank]) || !accept(at, "=") ||
            !read_number(at, &m->sizes[m->rank]))
            return false;
        accept(at, ",");
    }
    if (accept(at, ",") && !(accept(at, "device_ids=[") && read_ids(copier, at, m) && accept(at, "]")))
        return false;
    return accept(at, ">");
}

/* A mesh is written in place, or named and defined among the module's attributes: {mesh = #sdy.mesh<...>} */
static bool find_mesh(hlo_copier *copier, const char **at, mesh *m)
{
    if (!accept(at, "@"))
        return accept(at, "mesh") && read_mesh(copier, at, m);

    size_t length = strcspn(*at, ", ");
    const char *wanted = *at, *text = hlo_module_graph(copier->from)->text + copier->from->frontend_attributes;
    *at += length;
    while ((text = strpbrk(text, "{,"))) {
        text += 1 + strspn(text + 1, " ");
        const char *rest = strncmp(text, wanted, length) == 0 ? text + length : "";
        if (accept(&rest, "=") && accept(&rest, "#sdy.mesh"))
            return read_mesh(copier, &rest, m);
    }
    return !hlo_refuse(copier, HLO_INVALID, "the module's xla.sdy.meshes do not define @%.*s", (int)length, wanted);
}

static bool is_manual(const hlo_node *op, name axis)
{
    const char *at = strstr(hlo_attr_text(op, CALL_FRONTEND), "manual_axes{");
    name listed;

    for (at = at ? strchr(at, '{') + 1 : ""; read_name(&at, &listed); accept(&at, ","))
        if (same_name(listed, axis))
            return true;
    return false;
}

/* {"x", "y":(1)2, ?}p1 */
static bool read_dimension(const hlo_node *op, const char **at, mesh *m, int64_t *tiles)
{
    name axis;

    *tiles = 1;
    if (!accept(at, "{"))
        return false;
    while (read_name(at, &axis)) {
        int position = 0;
        while (position < m->rank && !same_name(m->names[position], axis))
            position++;
        if (is_manual(op, axis) && !split_along(m, position, tiles))
            return false;
        *at += strspn(*at, ":()0123456789,");
    }
    accept(at, "?");
    if (!accept(at, "}"))
        return false;
    *at += strspn(*at, "p0123456789,");
    return true;
}

/* <@mesh, [{"x"}, {}], replicated={"y"}> */
bool hlo_shardy_tiling(hlo_copier *copier, const hlo_node *op, const char **at, hlo_tiling *tiling)
{
    mesh m = {0};
    bool ok = accept(at, "<") && find_mesh(copier, at, &m) && accept(at, ",") && accept(at, "[");

    for (int d = 0; ok && d < tiling->rank; d++)
        ok = read_dimension(op, at, &m, &tiling->tiles[d]);
    if (!ok || !accept(at, "]"))
        return malformed(copier);
    tiling->tiles[tiling->rank] = 1;
    while (**at && !accept(at, ">")) {
        if (!accept(at, "unreduced="))
            *at += **at != '\0';
        else if (!read_dimension(op, at, &m, &tiling->tiles[tiling->rank]))
            return malformed(copier);
    }
    accept(at, ",");
    return m.used == 0 || list_devices(copier, &m, tiling);
}

/* The devices are listed, or are an iota that is reshaped and transposed: <=[2,2]T(1,0) */
static bool read_devices(hlo_copier *copier, const char *at, mesh *m)
{
    int64_t order[HLO_MAX_RANK];

    if (!accept(&at, "<=[")) {
        m->rank = 1;
        m->sizes[0] = read_ids(copier, &at, m) ? m->ids.count : 0;
        return true;
    }
    m->rank = read_numbers(&at, m->sizes, HLO_MAX_RANK);
    if (!accept(&at, "]"))
        return false;
    for (int i = 0, count = accept(&at, "T(") ? read_numbers(&at, order, HLO_MAX_RANK) : 0; i < count; i++)
        if (!use_axis(m, order[i]))
            return false;
    return true;
}

bool hlo_xla_tiling(hlo_copier *copier, const char *text, hlo_tiling *tiling)
{
    int64_t tiles[2 * HLO_MAX_RANK], product = 1;
    mesh m = {0};

    for (int d = 0; d <= tiling->rank; d++)
        tiling->tiles[d] = 1;
    if (strstr(text, "unreduced"))
        return !hlo_refuse(copier, HLO_UNSUPPORTED, "only Shardy's shard_map can take or give an unreduced tensor");
    if (!accept(&text, "{") || !accept(&text, "devices=["))
        return true;

    int count = read_numbers(&text, tiles, HLO_COUNT(tiles));
    if (count < tiling->rank || !accept(&text, "]") || !read_devices(copier, text, &m))
        return malformed(copier);
    for (int d = 0; d < count; d++)
        product = hlo_saturating_mul(product, tiles[d]);
    memcpy(tiling->tiles, tiles, (size_t)tiling->rank * sizeof *tiles);
    return list_devices(copier, &m, tiling) && (product == tiling->count || malformed(copier));
}

bool hlo_merge_tiles(hlo_copier *copier, hlo_shape whole, hlo_shape tile, hlo_tiling *tiling)
{
    int64_t merged[HLO_MAX_RANK], count = 1;

    if (!tiling->devices || whole.rank != tiling->rank || tile.rank != tiling->rank)
        return true;
    for (int d = 0; d < tiling->rank; d++) {
        merged[d] = whole.dims[d] > 0 && tile.dims[d] > 0 ? whole.dims[d] / tile.dims[d] : 0;
        if (merged[d] == 0 || tiling->tiles[d] % merged[d] != 0)
            merged[d] = tiling->tiles[d];
        count *= merged[d];
    }

    int64_t *devices = hlo_copier_room(copier, (size_t)tiling->count, sizeof *devices);
    int64_t *copies = hlo_copier_room(copier, (size_t)count, sizeof *copies);
    if (!devices || !copies)
        return false;
    for (int64_t i = 0; i < tiling->count; i++) {
        int64_t index = 0, stride = tiling->count;
        for (int d = 0; d < tiling->rank; d++) {
            stride /= tiling->tiles[d];
            index = index * merged[d] + i / stride % tiling->tiles[d] / (tiling->tiles[d] / merged[d]);
        }
        devices[index * (tiling->count / count) + copies[index]++] = tiling->devices[i];
    }
    memcpy(tiling->tiles, merged, (size_t)tiling->rank * sizeof *merged);
    tiling->devices = devices;
    return true;
}
