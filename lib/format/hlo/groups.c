#include "format/hlo/groups.h"

/* Far above any real mesh; it keeps a few bytes of text from standing for gigabytes. */
enum { MAX_DEVICES = 1 << 18 };

/* The product of `dims`, or 0 after an error. */
static int64_t device_count(xla_reader *reader, hlo_list dims)
{
    int64_t count = 1;

    for (int d = 0; d < dims.count; d++)
        count = hlo_saturating_mul(count, hlo_max(dims.at[d], 0));
    if (count == 0 || dims.count > HLO_MAX_RANK)
        xla_fail(reader, "%s is no arrangement of devices", hlo_list_text(dims).text);
    else if (count > MAX_DEVICES)
        hlo_builder_fail(reader->builder, HLO_LIMIT, "replica groups exceed the limit of %d devices", MAX_DEVICES);
    return xla_ok(reader) ? count : 0;
}

static int64_t stride_of(hlo_list dims, int64_t axis)
{
    return hlo_dims_product(hlo_shape_of(HLO_S32, dims.count, dims.at), (int)axis + 1, dims.count);
}

typedef struct {
    int rank;
    int64_t sizes[HLO_MAX_RANK], strides[HLO_MAX_RANK];
} walk;

static int64_t offset_of(const walk *axes, int64_t index)
{
    int64_t offset = 0;

    for (int d = axes->rank - 1; d >= 0; index /= axes->sizes[d--])
        offset += index % axes->sizes[d] * axes->strides[d];
    return offset;
}

void hlo_xla_push_iota(xla_reader *reader, hlo_list dims, hlo_list permutation)
{
    int64_t count = device_count(reader, dims);
    walk axes = {.rank = dims.count};

    for (int d = 0; count && d < dims.count; d++) {
        if (permutation.count && (permutation.count != dims.count || !hlo_list_has(permutation, d))) {
            xla_fail(reader, "%s is not a permutation of %d dimensions", hlo_list_text(permutation).text, dims.count);
            return;
        }
        int place = permutation.count ? hlo_list_find(permutation, d) : d;
        axes.sizes[place] = dims.at[d];
        axes.strides[place] = stride_of(dims, d);
    }
    for (int64_t i = 0; i < count && XLA_PUSH(reader, &reader->ints, offset_of(&axes, i));)
        i++;
}

void hlo_xla_set_equal_groups(xla_reader *reader, hlo_opcode op, size_t first, int64_t count, int64_t size)
{
    size_t members = reader->ints.count - first;

    if (count < 0 || size < 0 || (uint64_t)hlo_saturating_mul(count, size) != members)
        xla_fail(reader, "%zu devices do not make %" PRId64 " replica groups of %" PRId64, members, count, size);
    if (xla_ok(reader) && members) {
        /* The module's pool keeps one copy of groups that many ops share. */
        uint32_t list = hlo_store_list(&reader->builder->module->store, reader->ints.at + first, members);
        hlo_builder_ok(reader->builder, true);
        hlo_xla_set_ints(reader, op, GROUP_MEMBERS, hlo_pool_list(hlo_builder_graph(reader->builder), list));
        hlo_xla_set_int(reader, op, GROUP_SIZE, size);
    }
    reader->ints.count = first;
}

void hlo_xla_set_listed_groups(xla_reader *reader, hlo_opcode op, size_t first)
{
    hlo_list listed = hlo_xla_keep_ints(reader, first);
    int64_t count = 0, size = 0;

    for (int64_t at = 0; at < listed.count; at += listed.at[at] + 1, count++)
        size = hlo_max(size, listed.at[at]);
    if (size == 0 || !device_count(reader, (hlo_list){(int64_t[]){count, size}, 2}))
        return;
    for (int64_t at = 0; at < listed.count; at += listed.at[at] + 1)
        for (int64_t i = 0; i < size; i++)
            (void)XLA_PUSH(reader, &reader->ints, i < listed.at[at] ? listed.at[at + 1 + i] : -1);
    hlo_xla_set_equal_groups(reader, op, first, count, size);
}

/* The size of a group, or 0 if the parts do not fit the mesh. */
static int64_t walk_parts(hlo_list mesh, hlo_list parts, walk *axes)
{
    int64_t group_size = 1;

    axes->rank = parts.count / 3;
    if (axes->rank > HLO_MAX_RANK)
        return 0;
    for (int i = 0; i < axes->rank; i++) {
        const int64_t *part = parts.at + 3 * (size_t)i;
        int64_t axis = part[0], before = part[1];
        if (axis < 0 || axis >= mesh.count || before < 1 || mesh.at[axis] % before != 0)
            return 0;
        int64_t rest = mesh.at[axis] / before, size = part[2] ? part[2] : rest;
        if (size < 1 || rest % size != 0)
            return 0;
        axes->sizes[i] = size;
        axes->strides[i] = stride_of(mesh, axis) * (rest / size);
        group_size = hlo_saturating_mul(group_size, size);
    }
    return group_size;
}

void hlo_xla_set_mesh_groups(xla_reader *reader, hlo_opcode op, size_t first, hlo_list mesh, hlo_list parts)
{
    hlo_list devices = hlo_xla_keep_ints(reader, first);
    walk axes;
    int64_t count = device_count(reader, mesh), size = count ? walk_parts(mesh, parts, &axes) : 0;
    bool fits = size && size <= count && (devices.count == 0 || devices.count == count);

    for (int64_t leader = 0; fits && leader < count; leader++) {
        bool leads = true;
        for (int i = 0; i < axes.rank; i++)
            leads &= leader / axes.strides[i] % axes.sizes[i] == 0;
        for (int64_t i = 0; leads && fits && i < size; i++) {
            int64_t member = leader + offset_of(&axes, i);
            fits = member < count && reader->ints.count - first < (size_t)count &&
                   XLA_PUSH(reader, &reader->ints, hlo_list_or(devices, (int)member, member));
        }
    }
    if (fits)
        hlo_xla_set_equal_groups(reader, op, first, count / size, size);
    else
        xla_fail(reader, "the axes or devices of the replica groups do not fit the mesh %s", hlo_list_text(mesh).text);
}
