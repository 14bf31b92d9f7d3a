/* Meshes of devices, and the shardings and replica groups that name their axes. The readers give
 *
 *   a mesh as      {axes = [{name, size}, ...], device_ids}, or as the symbol of an sdy.mesh;
 *   an axis as     {name, sub_axis_info = {pre_size, size}}, or as its name alone;
 *   a sharding as  {mesh, dims = [dimension, ...], replicated = [axis, ...], unreduced = [axis, ...],
 *                   reduction = 0 for a sum, 1 for a maximum or 2 for a minimum};
 *   a dimension as {axes = [axis, ...], is_closed, priority}. */
#include "format/mlir/import.h"

/* Every device is listed, and simulated. */
enum { MOST_DIGITS = 20, MOST_DEVICES = 1 << MOST_DIGITS };
/* A module may have thousands of parameters, each with such a list. */
enum { MOST_PLACED = 4096 };

typedef struct {
    const mlir_attr *axes;
    hlo_list sizes, device_ids;
    int64_t device_count;
} device_mesh;

static device_mesh mesh_of(mlir_importer *importer, const mlir_attr *attr)
{
    mlir_file *file = importer->file;
    size_t mark = file->ints.count;

    if (attr && (attr->kind == MLIR_SYMBOL || attr->kind == MLIR_STRING)) {
        const mlir_symbol *symbol = hlo_mlir_lookup(&importer->symbols, attr->text);
        if (!symbol || !hlo_mlir_get(symbol->op->attrs, "mesh"))
            MLIR_FAIL(file, "the mesh @%.*s is not defined", MLIR_SHOW(attr->text));
        attr = symbol ? hlo_mlir_get(symbol->op->attrs, "mesh") : NULL;
    }
    device_mesh mesh = {.axes = hlo_mlir_get(attr, "axes"), .device_count = 1};
    for (size_t i = 0; i < hlo_mlir_item_count(mesh.axes); i++) {
        int64_t size = hlo_mlir_get_int(mesh.axes->entries[i].value, "size", 0);

        mesh.device_count = hlo_saturating_mul(mesh.device_count, hlo_max(size, 0));
        MLIR_PUSH(file, &file->ints, size);
    }
    mesh.sizes = hlo_mlir_take_ints(file, mark);
    mesh.device_ids = hlo_mlir_ints_of(file, hlo_mlir_get(attr, "device_ids"), "device_ids");
    if (mesh.device_count < 1 || mesh.device_count > MOST_DEVICES || mesh.sizes.count > HLO_MAX_RANK)
        MLIR_FAIL(file, "a mesh must have from 1 to %d devices, on at most %d axes", MOST_DEVICES, HLO_MAX_RANK);
    if (mesh.device_ids.count && mesh.device_ids.count != mesh.device_count)
        MLIR_FAIL(file, "a mesh of %" PRId64 " devices has %d device ids", mesh.device_count, mesh.device_ids.count);
    return mesh;
}

/* The position of an axis in the mesh, or, after an error, -1. */
static int position_of(mlir_file *file, const device_mesh *mesh, const mlir_attr *axis)
{
    mlir_text name = axis->kind == MLIR_STRING ? axis->text : hlo_mlir_get_text(axis, "name");

    for (int i = 0; i < mesh->sizes.count && mlir_ok(file); i++)
        if (mlir_same(hlo_mlir_get_text(mesh->axes->entries[i].value, "name"), name))
            return i;
    MLIR_FAIL(file, "the mesh has no axis \"%.*s\"", MLIR_SHOW(name));
    return -1;
}

/* An axis, or a part of one, is a digit of a device's position: position / stride % size. */
typedef struct {
    int64_t stride, size;
} digit;

static digit digit_of(mlir_file *file, const device_mesh *mesh, const mlir_attr *axis)
{
    int position = position_of(file, mesh, axis);
    const mlir_attr *part = hlo_mlir_get(axis, "sub_axis_info");

    if (position < 0)
        return (digit){1, 1};
    int64_t whole = mesh->sizes.at[position], before = hlo_mlir_get_int(part, "pre_size", 1);
    digit found = {1, hlo_mlir_get_int(part, "size", whole)};
    if (before < 1 || found.size < 1 || whole % hlo_saturating_mul(before, found.size) != 0) {
        MLIR_FAIL(file, "a sub-axis does not divide its axis of size %" PRId64, whole);
        return found;
    }
    found.stride = whole / before / found.size;
    for (int i = position + 1; i < mesh->sizes.count; i++)
        found.stride *= mesh->sizes.at[i];
    return found;
}

static bool overlap(digit a, digit b)
{
    return a.size > 1 && b.size > 1 && a.stride % (b.stride * b.size) != 0 && b.stride % (a.stride * a.size) != 0;
}

/* Pushes the devices that differ from the one at `first` in the given digits alone, if it is the first of them. */
static void push_group(mlir_file *file, const device_mesh *mesh, const digit *digits, size_t count, int64_t first,
                       int64_t size)
{
    for (size_t i = 0; i < count; i++)
        if (first / digits[i].stride % digits[i].size != 0)
            return;
    for (int64_t member = 0; member < size; member++) {
        int64_t position = first, rest = member;

        for (size_t i = count; i-- > 0; rest /= digits[i].size)
            position += rest % digits[i].size * digits[i].stride;
        MLIR_PUSH(file, &file->ints, hlo_list_or(mesh->device_ids, (int)position, position));
    }
}

void hlo_mlir_add_mesh_groups(mlir_step *step, const mlir_attr *groups)
{
    mlir_file *file = step->file;
    const mlir_attr *axes = hlo_mlir_get(groups, "axes");
    device_mesh mesh = mesh_of(step->importer, hlo_mlir_get(groups, "mesh"));
    size_t count = hlo_mlir_item_count(axes), mark = file->ints.count;
    digit digits[HLO_MAX_RANK];
    int64_t size = 1;

    if (!hlo_mlir_get(groups, "mesh") || count > HLO_COUNT(digits))
        MLIR_FAIL(file, "replica_groups must name a mesh and at most %d of its axes", HLO_MAX_RANK);
    for (size_t i = 0; i < count && mlir_ok(file); i++) {
        digits[i] = digit_of(file, &mesh, axes->entries[i].value);
        for (size_t j = 0; j < i && mlir_ok(file); j++)
            if (overlap(digits[i], digits[j]))
                MLIR_FAIL(file, "replica_groups names an axis twice");
        size *= mlir_ok(file) ? digits[i].size : 1;
    }
    for (int64_t first = 0; first < mesh.device_count && mlir_ok(file); first++)
        push_group(file, &mesh, digits, count, first, size);
    hlo_mlir_add_list(step, "replica_groups", hlo_mlir_take_ints(file, mark));
    hlo_mlir_add_int(step, "group_size", size);
}

/* Pushes the positions of those of `axes` that are among `manual`, or of all if that is NULL. */
static void push_axes(mlir_file *file, const device_mesh *mesh, const mlir_attr *axes, const hlo_list *manual)
{
    for (size_t i = 0; i < hlo_mlir_item_count(axes) && mlir_ok(file); i++) {
        const mlir_attr *axis = axes->entries[i].value;
        int position = position_of(file, mesh, axis);

        if (manual && !hlo_list_has(*manual, position))
            continue;
        if (hlo_mlir_get(axis, "sub_axis_info"))
            MLIR_FAIL(file, "a manual axis cannot be split into sub-axes");
        MLIR_PUSH(file, &file->ints, position);
    }
}

static hlo_list list_shardings(mlir_file *file, const device_mesh *mesh, const mlir_attr *shardings, hlo_list manual)
{
    size_t mark = file->ints.count;

    for (size_t i = 0; i < hlo_mlir_item_count(shardings) && mlir_ok(file); i++) {
        const mlir_attr *sharding = shardings->entries[i].value, *dims = hlo_mlir_get(sharding, "dims");

        if (hlo_mlir_item_count(dims) > HLO_MAX_RANK)
            MLIR_FAIL(file, "a sharding has more dimensions than any tensor");
        for (size_t d = 0; d < hlo_mlir_item_count(dims) && mlir_ok(file); d++) {
            push_axes(file, mesh, hlo_mlir_get(dims->entries[d].value, "axes"), &manual);
            MLIR_PUSH(file, &file->ints, -1);
        }
    }
    return hlo_mlir_take_ints(file, mark);
}

const char *hlo_mlir_reduction_of(const mlir_attr *sharding)
{
    switch (hlo_mlir_get_int(sharding, "reduction", 0)) {
    case 0: return "";
    case 1: return "max";
    default: return "min";
    }
}

/* Empty if no tensor is unreduced along a manual axis. */
static hlo_list list_unreduced(mlir_file *file, const device_mesh *mesh, const mlir_attr *shardings, hlo_list manual)
{
    size_t mark = file->ints.count, count = hlo_mlir_item_count(shardings);

    for (size_t i = 0; i < count && mlir_ok(file); i++) {
        size_t before = file->ints.count;

        push_axes(file, mesh, hlo_mlir_get(shardings->entries[i].value, "unreduced"), &manual);
        if (file->ints.count > before && *hlo_mlir_reduction_of(shardings->entries[i].value))
            MLIR_REFUSE(file, "along a manual axis, an unreduced tensor must be a sum, not a maximum or a minimum");
        MLIR_PUSH(file, &file->ints, -1);
    }
    if (file->ints.count == mark + count)
        file->ints.count = mark;
    return hlo_mlir_take_ints(file, mark);
}

static const mlir_attr *first_with_items(const mlir_attr *a, const mlir_attr *b)
{
    if (hlo_mlir_item_count(a))
        return a;
    return hlo_mlir_item_count(b) ? b : NULL;
}

void hlo_mlir_add_manual_attrs(mlir_step *step)
{
    mlir_file *file = step->file;
    const mlir_attr *in = hlo_mlir_get(step->op->attrs, "in_shardings"),
                    *out = hlo_mlir_get(step->op->attrs, "out_shardings");
    const mlir_attr *any = first_with_items(in, out);
    device_mesh mesh = mesh_of(step->importer, any ? hlo_mlir_get(any->entries[0].value, "mesh") : NULL);
    size_t mark = file->ints.count;

    /* With no operand and no result, nothing names the mesh. */
    if (any)
        push_axes(file, &mesh, hlo_mlir_get(step->op->attrs, "manual_axes"), NULL);
    hlo_list manual = hlo_mlir_take_ints(file, mark);
    hlo_mlir_add_list(step, "mesh", mesh.sizes);
    hlo_mlir_add_list(step, "device_ids", mesh.device_ids);
    hlo_mlir_add_list(step, "manual_axes", manual);
    hlo_mlir_add_list(step, "in_shardings", list_shardings(file, &mesh, in, manual));
    hlo_mlir_add_list(step, "out_shardings", list_shardings(file, &mesh, out, manual));
    hlo_mlir_add_list(step, "in_unreduced", list_unreduced(file, &mesh, in, manual));
    hlo_mlir_add_list(step, "out_unreduced", list_unreduced(file, &mesh, out, manual));
}

/* The digits that tell the devices' parts of a tensor apart, major first. */
typedef struct {
    digit at[MOST_DIGITS];
    size_t count;
} digit_list;

/* Adds those of `axes`, and gives how many parts they tell apart. */
static int64_t add_digits(mlir_file *file, const device_mesh *mesh, const mlir_attr *axes, digit_list *digits)
{
    int64_t parts = 1;

    for (size_t i = 0; i < hlo_mlir_item_count(axes) && mlir_ok(file); i++) {
        digit next = digit_of(file, mesh, axes->entries[i].value);
        for (size_t j = 0; j < digits->count && mlir_ok(file); j++)
            if (overlap(next, digits->at[j]))
                MLIR_FAIL(file, "a sharding names an axis twice");
        if (next.size > 1 && mlir_ok(file)) {
            digits->at[digits->count++] = next;
            parts *= next.size;
        }
    }
    return parts;
}

mlir_tiling hlo_mlir_tiling_of(mlir_importer *importer, const mlir_attr *sharding)
{
    mlir_file *file = importer->file;
    device_mesh mesh = mesh_of(importer, hlo_mlir_get(sharding, "mesh"));
    size_t mark = file->ints.count;
    const mlir_attr *dims = hlo_mlir_get(sharding, "dims");
    digit_list digits = {.count = 0};

    if (mesh.device_count > MOST_PLACED)
        return (mlir_tiling){0};
    for (size_t d = 0; d < hlo_mlir_item_count(dims); d++) {
        int64_t tiles = add_digits(file, &mesh, hlo_mlir_get(dims->entries[d].value, "axes"), &digits);
        MLIR_PUSH(file, &file->ints, tiles);
    }

    mlir_tiling tiling = {.tiles = hlo_mlir_take_ints(file, mark), .count = 1};
    tiling.terms = add_digits(file, &mesh, hlo_mlir_get(sharding, "unreduced"), &digits);
    for (size_t i = 0; i < digits.count; i++)
        tiling.count *= digits.at[i].size;
    for (int64_t first = 0; digits.count > 0 && first < mesh.device_count && mlir_ok(file); first++)
        push_group(file, &mesh, digits.at, digits.count, first, tiling.count);
    tiling.devices = hlo_mlir_take_ints(file, mark);
    return tiling;
}

int64_t hlo_mlir_sole_device(mlir_importer *importer, const mlir_attr *sharding)
{
    device_mesh mesh = mesh_of(importer, hlo_mlir_get(sharding, "mesh"));

    return mesh.sizes.count == 0 && mesh.device_ids.count == 1 ? mesh.device_ids.at[0] : -1;
}
