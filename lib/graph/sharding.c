/* Reads a sharding in the syntax of HLO, such as {devices=[2,1,2]<=[2,2]T(1,0) last_tile_dim_replicate}.
 * It gives the shape of an array, and the devices that fill that array in row-major order. The first dimensions are the
 * tensor's, so a device's index along them is that of its tile. Any others count copies or terms. */
#include <hlo/devices.h>

#include <string.h>

#include "base/diag.h"
#include "base/integer.h"
#include "base/limits.h"

/* Beyond the tensor's own: one for each kind of subgroup. */
enum { MOST_DIMS = HLO_MAX_RANK + 3 };

typedef struct {
    int count;
    int64_t at[MOST_DIMS];
} numbers;

static bool accept(const char **at, const char *word)
{
    *at += strspn(*at, " ");
    if (strncmp(*at, word, strlen(word)) != 0)
        return false;
    *at += strlen(word);
    return true;
}

/* With the comma after it. One that is too large for any use saturates. */
static bool read_number(const char **at, int64_t *number)
{
    accept(at, "");

    size_t digits = strspn(*at, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        *number = hlo_min(*number * 10 + *(*at)++ - '0', INT32_MAX);
    accept(at, ",");
    return digits > 0;
}

static bool read_numbers(const char **at, const char *end, numbers *list)
{
    list->count = 0;
    while (list->count < MOST_DIMS && read_number(at, &list->at[list->count]))
        list->count++;
    return accept(at, end);
}

static int64_t product_from(const numbers *list, int64_t first)
{
    int64_t product = 1;

    for (int64_t i = first; i < list->count; i++)
        product = hlo_saturating_mul(product, list->at[i]);
    return product;
}

/* The devices are listed, or they count up in an array of `sizes`, whose dimensions are then put in `order`. */
typedef struct {
    const char *list; /* the rest of it, or NULL */
    numbers sizes, order;
} device_order;

static bool read_order(const char *at, int64_t device_count, device_order *devices)
{
    devices->list = accept(&at, "<=[") ? NULL : at;
    if (devices->list)
        return true;
    if (!read_numbers(&at, "]", &devices->sizes) || product_from(&devices->sizes, 0) != device_count)
        return false;
    devices->order.count = devices->sizes.count;
    for (int d = 0; d < devices->sizes.count; d++)
        devices->order.at[d] = d;
    if (accept(&at, "T(") && !read_numbers(&at, ")", &devices->order))
        return false;
    for (int d = 0; d < devices->order.count; d++)
        if (devices->order.at[d] >= devices->sizes.count)
            return false;
    return devices->order.count == devices->sizes.count;
}

/* Positions must be asked for in order. Gives -1 past the end of a list. */
static int64_t device_at(device_order *devices, int64_t position)
{
    int64_t device = 0;

    if (devices->list)
        return read_number(&devices->list, &device) ? device : -1;
    for (int d = devices->order.count - 1; d >= 0; d--) {
        int64_t source = devices->order.at[d];
        device += position % devices->sizes.at[source] * product_from(&devices->sizes, source + 1);
        position /= devices->sizes.at[source];
    }
    return device;
}

/* Which dimension counts the terms, as in last_tile_dims={unreduced, replicated}; or -1. */
static int unreduced_dimension(const char *text, int rank)
{
    const char *kinds = strstr(text, "last_tile_dims"), *unreduced = kinds ? strstr(kinds, "unreduced") : NULL;
    int dimension = rank;

    if (!unreduced)
        return -1;
    for (; kinds < unreduced; kinds++)
        dimension += *kinds == ',';
    return dimension;
}

static bool read_tiles(const char *at, int rank, int64_t device_count, int64_t *counts, int64_t *indices)
{
    int summed = unreduced_dimension(at, rank);
    device_order devices;
    numbers shape;

    if (!read_numbers(&at, "]", &shape) || shape.count < rank || summed >= shape.count ||
        product_from(&shape, 0) != device_count || !read_order(at, device_count, &devices))
        return false;
    memcpy(counts, shape.at, (size_t)rank * sizeof *counts);
    counts[rank] = summed < 0 ? 1 : shape.at[summed];
    for (int64_t device = 0; device < device_count; device++)
        indices[device * (rank + 1) + rank] = -1;
    for (int64_t position = 0; position < device_count; position++) {
        int64_t device = device_at(&devices, position);
        if (device < 0 || device >= device_count || indices[device * (rank + 1) + rank] >= 0)
            return false;

        int64_t *own = indices + device * (rank + 1);
        for (int d = 0; d < rank; d++)
            own[d] = position / product_from(&shape, d + 1) % shape.at[d];
        own[rank] = summed < 0 ? 0 : position / product_from(&shape, summed + 1) % shape.at[summed];
    }
    return true;
}

/* Both arrays start as those of a replicated tensor. */
static bool read_sharding(const char *at, int rank, int64_t device_count, int64_t *counts, int64_t *indices)
{
    int64_t holder;

    if (!accept(&at, "{") || accept(&at, "unknown") || accept(&at, "replicated"))
        return true;
    if (accept(&at, "devices=["))
        return read_tiles(at, rank, device_count, counts, indices);
    if (accept(&at, "unreduced")) {
        counts[rank] = device_count;
        for (int64_t device = 0; device < device_count; device++)
            indices[device * (rank + 1) + rank] = device;
        return true;
    }
    if (!accept(&at, "maximal device=") || !read_number(&at, &holder) || holder >= device_count)
        return false;
    for (int64_t device = 0; device < device_count; device++)
        indices[device * (rank + 1) + rank] = device == holder ? 0 : -1;
    return true;
}

enum { LONGEST_QUOTED_SHARDING = 200 };

hlo_status hlo_read_sharding(const char *sharding, int rank, size_t device_count, int64_t *counts, int64_t *indices,
                             hlo_diag *diag)
{
    if (!sharding || !counts || !indices || rank < 0 || rank > HLO_MAX_RANK || device_count < 1 ||
        device_count >= INT32_MAX)
        return hlo_fail(diag, HLO_INVALID,
                        "reading a sharding needs its text, a rank, devices, and room for both lists");
    if (strstr(sharding, "manual") || strstr(sharding, "unreduced="))
        return hlo_fail(diag, HLO_UNSUPPORTED, "libhlo cannot pass a parameter or a result with the sharding %.*s",
                        LONGEST_QUOTED_SHARDING, sharding);
    for (int d = 0; d <= rank; d++)
        counts[d] = 1;
    memset(indices, 0, device_count * ((size_t)rank + 1) * sizeof *indices);
    if (!read_sharding(sharding, rank, (int64_t)device_count, counts, indices))
        return hlo_fail(diag, HLO_INVALID, "the sharding %.*s does not split a tensor of rank %d among %zu devices",
                        LONGEST_QUOTED_SHARDING, sharding, rank, device_count);
    return HLO_OK;
}
