#include "format/numpy/npy.h"

#include <string.h>

#include <hlo/arrays.h>

#include "base/little_endian.h"

enum { MAGIC_SIZE = sizeof HLO_NPY_MAGIC - 1, HEADER_ALIGNMENT = 64 };

static const char *const descrs[HLO_DTYPE_COUNT] = {
    [HLO_PRED] = "b1", [HLO_S8] = "i1",  [HLO_S16] = "i2", [HLO_S32] = "i4",   [HLO_S64] = "i8",
    [HLO_U8] = "u1",   [HLO_U16] = "u2", [HLO_U32] = "u4", [HLO_U64] = "u8",   [HLO_F16] = "f2",
    [HLO_F32] = "f4",  [HLO_F64] = "f8", [HLO_C64] = "c8", [HLO_C128] = "c16",
};

bool hlo_numpy_has_dtype(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_ANY) && descrs[dtype];
}

static bool host_is_big_endian(void)
{
    const uint16_t one = 1;

    return *(const uint8_t *)&one == 0;
}

/* Reverses each number; a complex element holds two. */
static void swap_bytes(hlo_dtype dtype, size_t item_size, uint8_t *bytes, size_t size)
{
    size_t width = hlo_dtype_is(dtype, HLO_KIND_COMPLEX) ? item_size / 2 : item_size;

    for (size_t at = 0; at < size; at += width)
        for (size_t low = at, high = at + width - 1; low < high; low++, high--) {
            uint8_t byte = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = byte;
        }
}

typedef struct {
    const char *at, *end;
} span;

static bool span_is(span text, const char *word)
{
    return (size_t)(text.end - text.at) == strlen(word) && memcmp(text.at, word, strlen(word)) == 0;
}

static bool accept(span *text, const char *word)
{
    size_t length = strlen(word);

    while (text->at < text->end && (*text->at == ' ' || *text->at == '\n' || *text->at == '\t'))
        text->at++;
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, word, length) != 0)
        return false;
    text->at += length;
    return true;
}

static bool accept_string(span *text, span *string)
{
    if (!accept(text, "'") && !accept(text, "\""))
        return false;
    *string = (span){text->at, memchr(text->at, text->at[-1], (size_t)(text->end - text->at))};
    if (string->end)
        text->at = string->end + 1;
    return string->end != NULL;
}

static hlo_status malformed(hlo_diag *diag)
{
    return hlo_fail(diag, HLO_INVALID, "the .npy header is corrupt: it must give descr, fortran_order and shape");
}

static hlo_status read_descr(span *text, hlo_npy_header *header, hlo_diag *diag)
{
    span descr;

    if (accept(text, "["))
        return hlo_fail(diag, HLO_INVALID, "the array has a structured dtype; save each field as an array of its own");
    if (!accept_string(text, &descr))
        return malformed(diag);
    span code = descr;
    header->big_endian = accept(&code, ">") || (accept(&code, "=") && host_is_big_endian());
    (void)(accept(&code, "<") || accept(&code, "|"));

    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (descrs[dtype] && span_is(code, descrs[dtype])) {
            header->dtype = (hlo_dtype)dtype;
            header->item_size = hlo_dtypes[dtype].bytes;
            return HLO_OK;
        }
    /* ml_dtypes saves its types as void, but for float8_e5m2, which alone claims to be a float. */
    if (span_is(code, "V1") || span_is(code, "f1") || span_is(code, "V2")) {
        header->dtype = span_is(code, "f1") ? HLO_F8E5M2 : HLO_NO_DTYPE;
        header->item_size = (size_t)(code.at[1] - '0');
        return HLO_OK;
    }
    if (accept(&code, "O"))
        return hlo_fail(diag, HLO_INVALID,
                        "the array has dtype object, so it holds pickled Python values, as a ragged list gives; "
                        "save a rectangular array of numbers");
    return hlo_fail(diag, HLO_INVALID, "the array's dtype '%.*s' is no element type of HLO; convert it with astype()",
                    (int)hlo_min(descr.end - descr.at, HLO_LONGEST_QUOTE), descr.at);
}

static hlo_status read_shape(const hlo_config *config, span *text, hlo_npy_header *header, hlo_diag *diag)
{
    if (!accept(text, "("))
        return malformed(diag);
    for (header->rank = 0; !accept(text, ")"); accept(text, ",")) {
        const char *start = text->at;
        int64_t size = 0;
        for (; text->at < text->end && *text->at >= '0' && *text->at <= '9'; text->at++)
            size = hlo_saturating_add(hlo_saturating_mul(size, 10), *text->at - '0');
        if (text->at == start)
            return malformed(diag);
        if ((uint64_t)header->rank == config->max_rank)
            return hlo_fail(diag, HLO_LIMIT, "the array's rank is past the limit max_rank of %d", header->rank);
        header->dims[header->rank++] = size;
        accept(text, "L"); /* Python 2's long integers */
    }
    return HLO_OK;
}

static hlo_status read_dictionary(const hlo_config *config, span text, hlo_npy_header *header, hlo_diag *diag)
{
    bool has_order = false;

    *header = (hlo_npy_header){.rank = -1};
    if (!accept(&text, "{"))
        return malformed(diag);
    for (span key; accept_string(&text, &key) && accept(&text, ":"); accept(&text, ",")) {
        if (span_is(key, "descr") && !header->item_size) {
            HLO_TRY(read_descr(&text, header, diag));
        } else if (span_is(key, "shape")) {
            HLO_TRY(read_shape(config, &text, header, diag));
        } else if (span_is(key, "fortran_order")) {
            header->fortran_order = accept(&text, "True");
            has_order = header->fortran_order || accept(&text, "False");
        } else {
            return malformed(diag);
        }
    }
    return accept(&text, "}") && header->item_size && header->rank >= 0 && has_order ? HLO_OK : malformed(diag);
}

hlo_status hlo_npy_measure(const hlo_config *config, const hlo_npy_header *header, uint64_t *data_size, hlo_diag *diag)
{
    int64_t count = 1, nonzero = 1;

    for (int d = 0; d < header->rank; d++) {
        count = hlo_saturating_mul(count, header->dims[d]);
        nonzero = hlo_saturating_mul(nonzero, hlo_max(header->dims[d], 1));
    }
    if ((uint64_t)count > config->max_elements || nonzero > HLO_MAX_ELEMENTS)
        return hlo_fail(diag, HLO_LIMIT, "the array's shape %s is past the limit max_elements of %" PRIu64,
                        hlo_list_text((hlo_list){header->dims, header->rank}).text, config->max_elements);
    *data_size = (uint64_t)count * header->item_size;
    return HLO_OK;
}

static hlo_status measure_elements(const hlo_config *config, hlo_npy_header *header, size_t available, hlo_diag *diag)
{
    uint64_t needed;

    HLO_TRY(hlo_npy_measure(config, header, &needed, diag));
    if (needed != available)
        return hlo_fail(diag, HLO_INVALID, "the array %s: its shape needs %" PRIu64 " bytes, but %zu follow the header",
                        needed > available ? "is truncated" : "has more after it (np.savez stores several arrays)",
                        needed, available);
    header->data_size = available;
    return HLO_OK;
}

hlo_status hlo_npy_read_header(const hlo_config *config, const uint8_t *file, size_t size, hlo_npy_header *header,
                               hlo_diag *diag)
{
    if (size < MAGIC_SIZE || memcmp(file, HLO_NPY_MAGIC, MAGIC_SIZE) != 0)
        return hlo_fail(diag, HLO_INVALID,
                        "this is not a NumPy array; save inputs with np.save or np.savez, or as .safetensors");

    int version = size > MAGIC_SIZE ? file[MAGIC_SIZE] : 1, length_size = version == 1 ? 2 : 4;
    size_t start = MAGIC_SIZE + 2 + (size_t)length_size;
    if (version < 1 || version > 3)
        return hlo_fail(diag, HLO_UNSUPPORTED, "the array has .npy format %d; formats 1 to 3 are known", version);
    uint64_t end = size < start ? start : start + hlo_get_little(file + MAGIC_SIZE + 2, length_size);
    if (end > size)
        return hlo_fail(diag, HLO_INVALID, "the array is truncated inside its header");

    HLO_TRY(read_dictionary(config, (span){(const char *)file + start, (const char *)file + end}, header, diag));
    header->data_offset = (size_t)end;
    return measure_elements(config, header, size - header->data_offset, diag);
}

/* In Fortran order the first index runs fastest. */
static void from_fortran_order(const hlo_npy_header *header, const uint8_t *from, uint8_t *to)
{
    int64_t index[HLO_MAX_RANK] = {0}, strides[HLO_MAX_RANK], offset = 0;

    hlo_row_major_strides(hlo_shape_of(HLO_U8, header->rank, header->dims), strides);
    for (size_t at = 0; at < header->data_size; at += header->item_size) {
        memcpy(to + (size_t)offset * header->item_size, from + at, header->item_size);
        for (int d = 0; d < header->rank; d++) {
            offset += strides[d];
            if (++index[d] < header->dims[d])
                break;
            offset -= strides[d] * index[d];
            index[d] = 0;
        }
    }
}

void hlo_npy_read_elements(const hlo_config *config, const hlo_npy_header *header, const uint8_t *from, uint8_t *to)
{
    if (header->fortran_order)
        from_fortran_order(header, from, to);
    else if (to != from)
        hlo_copy_input(config, to, from, header->data_size);
    if (header->big_endian != host_is_big_endian())
        swap_bytes(header->dtype, header->item_size, to, header->data_size);
    if (header->dtype == HLO_PRED)
        for (size_t i = 0; i < header->data_size; i++)
            to[i] = to[i] != 0;
}

hlo_status hlo_npy_check(const hlo_tensor *tensor, hlo_diag *diag)
{
    if (!tensor || !hlo_dtype_is(tensor->dtype, HLO_KIND_ANY) || tensor->rank < 0 || tensor->rank > HLO_MAX_RANK ||
        (tensor->rank && !tensor->dims))
        return hlo_fail(diag, HLO_INVALID, "a tensor to write needs an element type and a shape");

    int64_t count = hlo_tensor_count(tensor);
    if (count < 0 || (count && !tensor->data) || (uint64_t)count > SIZE_MAX / hlo_dtypes[tensor->dtype].bytes)
        return hlo_fail(diag, HLO_INVALID, "the %s to write has no data", hlo_tensor_text(tensor).text);
    return HLO_OK;
}

static hlo_status write_header(const hlo_tensor *tensor, hlo_write_fn write, void *user)
{
    enum { START = MAGIC_SIZE + 4, ROOM_FOR_KEYS = 64, ROOM_FOR_A_SIZE = 22 };
    char header[START + ROOM_FOR_KEYS + ROOM_FOR_A_SIZE * HLO_MAX_RANK + HEADER_ALIGNMENT] = HLO_NPY_MAGIC "\1",
                                                                         *text = header + START;
    size_t room = sizeof header - START, item_size = hlo_dtypes[tensor->dtype].bytes;
    const char *descr = descrs[tensor->dtype], *raw_bytes = item_size == 1 ? "V1" : "V2";

    hlo_append(text, room, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", descr && item_size == 1 ? '|' : '<',
               descr ? descr : raw_bytes);
    for (int d = 0; d < tensor->rank; d++)
        hlo_append(text, room, "%s%" PRId64, d ? ", " : "", tensor->dims[d]);
    hlo_append(text, room, "%s), }", tensor->rank == 1 ? "," : "");

    size_t used = START + strlen(text), size = (size_t)hlo_align_up((int64_t)used + 1, HEADER_ALIGNMENT);
    memset(header + used, ' ', size - used);
    header[size - 1] = '\n';
    hlo_put_little((uint8_t *)header + MAGIC_SIZE + 2, size - START, 2);
    return write(user, header, size);
}

/* Files are little-endian, with zeros above a narrow type's bits, so that every host writes the same bytes. */
static hlo_status write_elements(const hlo_tensor *tensor, hlo_write_fn write, void *user)
{
    hlo_dtype_info info = hlo_dtypes[tensor->dtype];
    size_t size = (size_t)hlo_tensor_count(tensor) * info.bytes;
    uint8_t piece[4096];

    if (size && info.bits >= 8 && !host_is_big_endian())
        return write(user, tensor->data, size);
    for (size_t at = 0, part; at < size; at += part) {
        part = size - at < sizeof piece ? size - at : sizeof piece;
        memcpy(piece, (const uint8_t *)tensor->data + at, part);
        swap_bytes(tensor->dtype, info.bytes, piece, part);
        for (size_t i = 0; info.bits < 8 && i < part; i++)
            piece[i] = tensor->dtype == HLO_PRED ? piece[i] != 0 : piece[i] % (1 << info.bits);
        HLO_TRY(write(user, piece, part));
    }
    return HLO_OK;
}

hlo_status hlo_write_npy(const hlo_tensor *tensor, hlo_write_fn write, void *user, hlo_diag *diag)
{
    HLO_TRY(hlo_npy_check(tensor, diag));
    if (!write)
        return hlo_fail(diag, HLO_INVALID, "writing needs a function that takes the bytes");

    hlo_status status = write_header(tensor, write, user);
    if (status == HLO_OK)
        status = write_elements(tensor, write, user);
    return status == HLO_OK ? HLO_OK : hlo_fail(diag, status, "the array could not be written");
}
