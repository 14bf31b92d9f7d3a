#include "backend/parts.h"

#include <string.h>

#include "backend/kinds.h"
#include "support/elements.h"

const char *sharding_of_port(const hlo_module *module, bool is_result, size_t index)
{
    const hlo_placement *(*placement_of)(const hlo_module *, size_t) =
        is_result ? hlo_module_result_placement : hlo_module_parameter_placement;
    size_t tensor_count = is_result ? hlo_module_result_count(module) : hlo_module_parameter_count(module);
    bool has_tokens = placement_of(module, tensor_count) != NULL;
    size_t position = index;

    for (size_t i = 0; has_tokens && i <= position && placement_of(module, i); i++)
        position += placement_of(module, i)->is_token != 0;
    return placement_of(module, position) ? placement_of(module, position)->sharding : "";
}

hlo_status plan_split(memory *m, const hlo_tensor *whole, const char *sharding, size_t partitions, split *s,
                      hlo_diag *diag)
{
    size_t width = (size_t)whole->rank + 1;
    int64_t *dims = hold(m, width, sizeof *dims);

    *s = (split){*whole, {whole->dtype, whole->rank, dims, NULL}, partitions, hold(m, width, sizeof *s->counts), NULL};
    s->indices = hold(m, width * partitions, sizeof *s->indices);
    if (!dims || !s->counts || !s->indices)
        return unavailable(diag, "out of memory");

    hlo_status status =
        hlo_read_sharding(partitions > 1 ? sharding : "", whole->rank, partitions, s->counts, s->indices, diag);
    for (int d = 0; status == HLO_OK && d < whole->rank; d++)
        dims[d] = (whole->dims[d] + s->counts[d] - 1) / s->counts[d];
    return status;
}

static const int64_t *indices_of(const split *s, size_t device)
{
    return s->indices + device % s->partitions * ((size_t)s->whole.rank + 1);
}

/* Where element `index` of a device's part lies in the whole tensor; -1 if it is padding. */
static int64_t place_in_whole(const split *s, size_t device, int64_t index)
{
    int64_t place = 0, stride = 1;

    for (int d = s->whole.rank - 1; d >= 0; d--) {
        int64_t along = indices_of(s, device)[d] * s->part.dims[d] + index % s->part.dims[d];
        if (along >= s->whole.dims[d])
            return -1;
        place += along * stride;
        stride *= s->whole.dims[d];
        index /= s->part.dims[d];
    }
    return place;
}

void take_part(const split *s, size_t device, void *part)
{
    size_t width = hlo_dtype_size(s->whole.dtype);
    int64_t count = hlo_tensor_count(&s->part);

    memset(part, 0, (size_t)count * width);
    for (int64_t i = 0; i < count && indices_of(s, device)[s->whole.rank] <= 0; i++) {
        int64_t place = place_in_whole(s, device, i);
        if (place >= 0)
            memcpy((char *)part + (size_t)i * width, (const char *)s->whole.data + (size_t)place * width, width);
    }
}

/* Devices that hold the same tile should agree. Where they do not, there is no telling which is right, so the elements
 * that differ are taken from each in turn, and the judge gets to see both. */
static void put_part(const split *s, size_t device, const void *part, unsigned char *is_filled)
{
    size_t width = hlo_dtype_size(s->whole.dtype), differences = 0;

    for (int64_t i = 0, count = hlo_tensor_count(&s->part); i < count; i++) {
        int64_t place = place_in_whole(s, device, i);
        if (place < 0)
            continue;

        char *to = (char *)s->whole.data + (size_t)place * width;
        const char *from = (const char *)part + (size_t)i * width;
        if (!is_filled[place] || (memcmp(to, from, width) != 0 && differences++ % 2 == 0))
            memcpy(to, from, width);
        is_filled[place] = 1;
    }
}

static bool are_alike(const hlo_tensor *parts, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (parts[i].dtype != parts->dtype || !same_dims(&parts[i], parts))
            return false;
    return true;
}

hlo_status join_parts(memory *m, const hlo_tensor *declared, const char *sharding, const hlo_tensor *parts,
                      size_t partitions, hlo_tensor *whole, hlo_diag *diag)
{
    bool is_whole = same_dims(parts, declared);
    split s;

    *whole = *parts;
    if (partitions == 1)
        return HLO_OK;
    if (strstr(sharding, "unreduced"))
        return unavailable(diag, "the terms of an unreduced result cannot be added up here");
    if (hlo_tensor_count(declared) == HLO_DYNAMIC)
        return unavailable(diag, "the parts of a result whose size is dynamic cannot be put together");
    whole->dims = declared->dims;
    whole->rank = declared->rank;

    hlo_status status = plan_split(m, whole, sharding, partitions, &s, diag);
    if (status == HLO_OK && is_whole && !same_dims(parts, &s.part))
        status = plan_split(m, whole, "", partitions, &s, diag);
    if (status != HLO_OK)
        return status;
    if (!same_dims(parts, &s.part) || !are_alike(parts, partitions))
        return unavailable(diag, "a result of %s came in parts of %s, which its sharding does not explain",
                           shape_text(declared).text, shape_text(parts).text);

    unsigned char *is_filled = hold(m, (uint64_t)hlo_tensor_count(whole), 1);
    if (!is_filled || hold_elements(m, &s.whole) != EXIT_OK)
        return unavailable(diag, "out of memory");
    memset(is_filled, 0, (size_t)hlo_tensor_count(whole));
    for (size_t device = 0; device < partitions; device++)
        if (indices_of(&s, device)[whole->rank] == 0)
            put_part(&s, device, parts[device].data, is_filled);
    *whole = s.whole;
    return HLO_OK;
}
