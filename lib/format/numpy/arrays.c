/* lib/format/numpy reads and writes files of arrays. A .npy file is a header and one array's elements (npy.c). A
 * .npz file is a zip archive (zip.c, npz_write.c) whose *members* are .npy files, each stored as it is or compressed
 * (inflate.c, deflate.c). A .safetensors file is a JSON header and the elements of many arrays (safetensors.c). This
 * file tells them apart, and gives the arrays of any.
 *
 * - Every size and offset in a file is checked against the file's length before it is used.
 * - Each member of an archive is checked against its checksum.
 * - The arrays come out in row-major order and the host's byte order, whichever the file has. */
#include <hlo/arrays.h>

#include <string.h>

#include "format/numpy/npy.h"
#include "format/numpy/safetensors.h"
#include "format/numpy/zip.h"

/* A cache line, so that vector kernels read the arrays at full speed where they lie. */
enum { DATA_ALIGNMENT = 64 };

typedef struct {
    hlo_port port;
    size_t item_size;
    void *block; /* holds the data */
} array;

struct hlo_arrays {
    hlo_config config;
    hlo_bump names_and_dims;
    HLO_VECTOR(array) list;
};

/* Aligned room in `*block`, which is not cleared. */
static uint8_t *allocate_data(const hlo_config *config, uint64_t size, void **block)
{
    *block = size < PTRDIFF_MAX - DATA_ALIGNMENT ? config->reallocate(config->user, NULL, (size_t)size + DATA_ALIGNMENT)
                                                 : NULL;
    return *block ? (uint8_t *)*block + (0 - (uintptr_t)*block) % DATA_ALIGNMENT : NULL;
}

static array *add_array(hlo_arrays *arrays, const char *name, size_t name_size)
{
    const char *copy = hlo_bump_copy(&arrays->names_and_dims, name, name_size);

    if (!copy || !HLO_PUSH(&arrays->config, &arrays->list, (array){.port.name = copy}))
        return NULL;
    return &arrays->list.at[arrays->list.count - 1];
}

/* `own` is `file` if that lies in the array's block, where the elements can then stay; otherwise it is NULL. */
static hlo_status take_elements(hlo_arrays *arrays, array *a, const hlo_npy_header *header, const uint8_t *file,
                                uint8_t *own, hlo_diag *diag)
{
    const int64_t *dims = hlo_bump_copy(&arrays->names_and_dims, header->dims, (size_t)header->rank * sizeof *dims);
    bool can_stay = own && !header->fortran_order && header->data_offset % DATA_ALIGNMENT == 0;
    hlo_config config = arrays->config;
    void *block = a->block;

    if (!dims)
        return hlo_out_of_memory(diag);
    uint8_t *data = can_stay ? own + header->data_offset : allocate_data(&config, header->data_size, &block);
    if (!data)
        return hlo_out_of_memory(diag);

    if (own)
        config.passed_input = NULL; /* these bytes are not the host's */
    hlo_npy_read_elements(&config, header, file + header->data_offset, data);
    if (block != a->block)
        hlo_release(&config, a->block);
    *a = (array){{a->port.name, {header->dtype, header->rank, dims, data}}, header->item_size, block};
    return HLO_OK;
}

static hlo_status read_npy(hlo_arrays *arrays, array *a, const uint8_t *file, size_t size, uint8_t *own, hlo_diag *diag)
{
    hlo_npy_header header;

    HLO_TRY(hlo_npy_read_header(&arrays->config, file, size, &header, diag));
    return take_elements(arrays, a, &header, file, own, diag);
}

/* Folders, and what macOS adds when it makes an archive. */
static bool is_clutter(const hlo_zip_member *member)
{
    return (member->name_size && member->name[member->name_size - 1] == '/') ||
           (member->name_size > 9 && memcmp(member->name, "__MACOSX/", 9) == 0);
}

static hlo_status read_member(hlo_arrays *arrays, const hlo_zip_member *member, const hlo_crc_tables *tables,
                              hlo_diag *diag)
{
    bool has_suffix = member->name_size >= 4 && memcmp(member->name + member->name_size - 4, ".npy", 4) == 0;
    array *a = add_array(arrays, member->name, member->name_size - (has_suffix ? 4 : 0));
    uint8_t *file = a ? allocate_data(&arrays->config, member->size, &a->block) : NULL;

    if (!file)
        return hlo_out_of_memory(diag);
    hlo_status status = hlo_zip_unpack(&arrays->config, member, tables, file, diag);
    if (status == HLO_OK)
        status = read_npy(arrays, a, file, (size_t)member->size, file, diag);
    if (status != HLO_OK)
        hlo_report_context(diag, "%.*s: ", (int)hlo_min((int64_t)member->name_size, 100), member->name);
    return status;
}

/* Goes through the directory, so that too large an archive is refused before any of it is unpacked. */
static hlo_status check_unpacked_size(const hlo_config *config, hlo_zip zip, hlo_diag *diag)
{
    hlo_zip_member member;

    for (uint64_t left = config->max_file_bytes; zip.entries_left; left -= member.size) {
        HLO_TRY(hlo_zip_next(&zip, &member, diag));
        if (member.size > left)
            return hlo_fail(diag, HLO_LIMIT, "the archive unpacks to more than the limit max_file_bytes of %" PRIu64,
                            config->max_file_bytes);
    }
    return HLO_OK;
}

static hlo_status read_npz(hlo_arrays *arrays, const uint8_t *bytes, size_t size, hlo_diag *diag)
{
    hlo_zip zip;

    HLO_TRY(hlo_zip_open(bytes, size, &zip, diag));
    HLO_TRY(check_unpacked_size(&arrays->config, zip, diag));

    hlo_crc_tables *tables = hlo_crc_tables_new(&arrays->config);
    hlo_status status = tables ? HLO_OK : hlo_out_of_memory(diag);
    while (status == HLO_OK && zip.entries_left) {
        hlo_zip_member member;
        status = hlo_zip_next(&zip, &member, diag);
        if (status == HLO_OK && !is_clutter(&member))
            status = read_member(arrays, &member, tables, diag);
    }
    hlo_release(&arrays->config, tables);
    return status;
}

static hlo_status add_safetensor(void *user, const char *name, const hlo_npy_header *header, const uint8_t *file,
                                 hlo_diag *diag)
{
    array *a = add_array(user, name, strlen(name));

    return a ? take_elements(user, a, header, file, NULL, diag) : hlo_out_of_memory(diag);
}

static hlo_status read_file(hlo_arrays *arrays, const uint8_t *bytes, size_t size, hlo_diag *diag)
{
    if (size == 0)
        return hlo_fail(diag, HLO_INVALID, "no arrays: the file is empty");
    if (size > arrays->config.max_file_bytes)
        return hlo_fail(diag, HLO_LIMIT, "the arrays take %zu bytes, past the limit max_file_bytes of %" PRIu64, size,
                        arrays->config.max_file_bytes);
    if (hlo_is_safetensors(bytes, size))
        return hlo_read_safetensors(&arrays->config, bytes, size, add_safetensor, arrays, diag);
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0)
        return read_npz(arrays, bytes, size, diag);

    array *a = add_array(arrays, "", 0);
    return a ? read_npy(arrays, a, bytes, size, NULL, diag) : hlo_out_of_memory(diag);
}

hlo_status hlo_arrays_read(const hlo_config *config, const void *bytes, size_t size, hlo_arrays **arrays,
                           hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);

    if (!arrays || (size && !bytes))
        return hlo_fail(diag, HLO_INVALID, "reading arrays needs their bytes and a place for the result");
    *arrays = hlo_allocate(&resolved, 1, sizeof **arrays);
    if (!*arrays)
        return hlo_out_of_memory(diag);
    (*arrays)->config = resolved;
    (*arrays)->names_and_dims.config = &(*arrays)->config;

    hlo_status status = read_file(*arrays, bytes, size, diag);
    if (status != HLO_OK) {
        hlo_arrays_free(*arrays);
        *arrays = NULL;
    }
    return status;
}

void hlo_arrays_free(hlo_arrays *arrays)
{
    if (!arrays)
        return;
    hlo_config config = arrays->config;
    for (size_t i = 0; i < arrays->list.count; i++)
        hlo_release(&config, arrays->list.at[i].block);
    hlo_release(&config, arrays->list.at);
    hlo_bump_release(&arrays->names_and_dims);
    hlo_release(&config, arrays);
}

size_t hlo_arrays_count(const hlo_arrays *arrays)
{
    return arrays ? arrays->list.count : 0;
}

hlo_port hlo_arrays_get(const hlo_arrays *arrays, size_t index, hlo_dtype raw_as)
{
    if (index >= hlo_arrays_count(arrays))
        return (hlo_port){.name = ""};

    hlo_port port = arrays->list.at[index].port;
    if (port.tensor.dtype == HLO_NO_DTYPE && hlo_dtype_is(raw_as, HLO_KIND_ANY) && !hlo_numpy_has_dtype(raw_as) &&
        hlo_dtypes[raw_as].bytes == arrays->list.at[index].item_size)
        port.tensor.dtype = raw_as;
    return port;
}
