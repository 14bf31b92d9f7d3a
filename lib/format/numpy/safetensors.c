#include "format/numpy/safetensors.h"

#include <stdlib.h>
#include <string.h>

#include "base/little_endian.h"
#include "format/characters.h"

enum { LENGTH_BYTES = 8, LONGEST_QUOTE = 100 };

static const char *const dtype_names[HLO_DTYPE_COUNT] = {
    [HLO_PRED] = "BOOL",
    [HLO_S8] = "I8",
    [HLO_S16] = "I16",
    [HLO_S32] = "I32",
    [HLO_S64] = "I64",
    [HLO_U8] = "U8",
    [HLO_U16] = "U16",
    [HLO_U32] = "U32",
    [HLO_U64] = "U64",
    [HLO_F8E4M3FN] = "F8_E4M3",
    [HLO_F8E4M3FNUZ] = "F8_E4M3FNUZ",
    [HLO_F8E5M2] = "F8_E5M2",
    [HLO_F8E5M2FNUZ] = "F8_E5M2FNUZ",
    [HLO_F8E8M0FNU] = "F8_E8M0",
    [HLO_BF16] = "BF16",
    [HLO_F16] = "F16",
    [HLO_F32] = "F32",
    [HLO_F64] = "F64",
    [HLO_C64] = "C64",
};

typedef struct {
    const hlo_config *config;
    const uint8_t *file;
    size_t data_start, data_size;
    size_t data_taken;
    char *text, *at; /* a copy of the header with a zero byte after it; strings are decoded where they stand */
    hlo_diag *diag;
} reader;

/* No header reaches 4 GB, so the upper half of its length is zero, which tells the file from text and from archives. */
bool hlo_is_safetensors(const uint8_t *file, size_t size)
{
    return size > LENGTH_BYTES && hlo_get_little32(file + 4) == 0 && file[LENGTH_BYTES] == '{';
}

static hlo_status malformed(const reader *r, const char *expected)
{
    return hlo_fail(r->diag, HLO_INVALID, "the .safetensors header is corrupt: expected %s at byte %zu", expected,
                    LENGTH_BYTES + (size_t)(r->at - r->text));
}

static bool accept(reader *r, const char *token)
{
    r->at += strspn(r->at, " \t\r\n");
    if (strncmp(r->at, token, strlen(token)) != 0)
        return false;
    r->at += strlen(token);
    return true;
}

static hlo_status expect(reader *r, const char *token)
{
    return accept(r, token) ? HLO_OK : malformed(r, token);
}

/* The four hexadecimal digits after \u, or 0. */
static uint32_t take_code_unit(reader *r)
{
    char digits[5] = "";

    if (strspn(r->at, "0123456789abcdefABCDEF") < 4)
        return 0;
    memcpy(digits, r->at, 4);
    r->at += 4;
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* JSON writes a character past 16 bits as two code units, each with ten bits of it. */
static uint32_t take_code_point(reader *r)
{
    uint32_t unit = take_code_unit(r);

    if (unit < HLO_HIGH_SURROGATE || unit >= HLO_LOW_SURROGATE || strncmp(r->at, "\\u", 2) != 0)
        return unit;
    r->at += 2;
    return hlo_join_surrogates(unit, take_code_unit(r));
}

/* The character that the escape after a backslash stands for, or 0. */
static uint32_t take_escape(reader *r)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = *r->at ? strchr(letters, *r->at) : NULL;

    if (!letter && *r->at != 'u')
        return 0;
    r->at++;
    return letter ? (uint32_t)meanings[letter - letters] : take_code_point(r);
}

static hlo_status read_string(reader *r, const char **string)
{
    HLO_TRY(expect(r, "\""));

    char *to = r->at;
    *string = to;
    while (*r->at != '"') {
        if (!*r->at)
            return malformed(r, "the end of a string");
        if (*r->at != '\\') {
            *to++ = *r->at++;
            continue;
        }
        r->at++;
        uint32_t code = take_escape(r);
        if (code == 0)
            return malformed(r, "an escape for a character");
        to += hlo_put_utf8(code, (unsigned char *)to);
    }
    r->at++;
    *to = '\0';
    return HLO_OK;
}

/* Reads up to the value of an object's next member. After the last, `*key` is NULL. */
static hlo_status next_member(reader *r, bool is_first, const char **key)
{
    *key = NULL;
    if (is_first)
        HLO_TRY(expect(r, "{"));
    if (accept(r, "}"))
        return HLO_OK;
    if (!is_first)
        HLO_TRY(expect(r, ","));
    HLO_TRY(read_string(r, key));
    return expect(r, ":");
}

static hlo_status read_numbers(reader *r, int64_t *numbers, int room, int *count)
{
    HLO_TRY(expect(r, "["));
    for (*count = 0; !accept(r, "]"); ++*count) {
        if (*count > 0)
            HLO_TRY(expect(r, ","));
        if (*count == room)
            return hlo_fail(r->diag, HLO_LIMIT, "a list in the .safetensors header has more than %d numbers", room);

        char *end;
        numbers[*count] = strtoll(r->at, &end, 10);
        if (end == r->at || numbers[*count] < 0)
            return malformed(r, "a size");
        r->at = end;
    }
    return HLO_OK;
}

static hlo_status read_dtype(reader *r, hlo_npy_header *header)
{
    const char *name;

    HLO_TRY(read_string(r, &name));
    for (int dtype = 0; dtype < HLO_DTYPE_COUNT; dtype++)
        if (dtype_names[dtype] && !strcmp(name, dtype_names[dtype])) {
            header->dtype = (hlo_dtype)dtype;
            header->item_size = hlo_dtypes[dtype].bytes;
            return HLO_OK;
        }
    return hlo_fail(r->diag, HLO_UNSUPPORTED, "the dtype %s cannot be read; save the array with np.savez", name);
}

/* Tensors may not share bytes, so together they cannot take more memory than the file does. */
static hlo_status locate_elements(reader *r, const int64_t offsets[2], hlo_npy_header *header)
{
    uint64_t needed;

    HLO_TRY(hlo_npy_measure(r->config, header, &needed, r->diag));
    if (offsets[1] < offsets[0] || (uint64_t)(offsets[1] - offsets[0]) != needed)
        return hlo_fail(r->diag, HLO_INVALID, "its shape needs %" PRIu64 " bytes, but its data_offsets give %" PRId64,
                        needed, offsets[1] - offsets[0]);
    if ((uint64_t)offsets[1] > r->data_size)
        return hlo_fail(r->diag, HLO_INVALID, "the file is truncated: it ends before the array does");
    if (needed > r->data_size - r->data_taken)
        return hlo_fail(r->diag, HLO_INVALID, "the file is corrupt: its arrays overlap");
    header->data_offset = r->data_start + (size_t)offsets[0];
    header->data_size = (size_t)needed;
    r->data_taken += header->data_size;
    return HLO_OK;
}

static hlo_status read_tensor(reader *r, hlo_npy_header *header)
{
    int64_t offsets[2];
    int offset_count = 0;
    const char *key;

    *header = (hlo_npy_header){.rank = -1};
    HLO_TRY(next_member(r, true, &key));
    while (key) {
        if (!strcmp(key, "dtype"))
            HLO_TRY(read_dtype(r, header));
        else if (!strcmp(key, "shape"))
            HLO_TRY(read_numbers(r, header->dims, (int)r->config->max_rank, &header->rank));
        else if (!strcmp(key, "data_offsets"))
            HLO_TRY(read_numbers(r, offsets, 2, &offset_count));
        else
            return hlo_fail(r->diag, HLO_UNSUPPORTED, "the field '%s' is not known", key);
        HLO_TRY(next_member(r, false, &key));
    }
    if (!header->item_size || header->rank < 0 || offset_count != 2)
        return malformed(r, "dtype, shape and two data_offsets");
    return locate_elements(r, offsets, header);
}

/* Texts about the file, which say nothing of its tensors. */
static hlo_status skip_metadata(reader *r)
{
    const char *key, *value;

    if (accept(r, "null"))
        return HLO_OK;
    HLO_TRY(next_member(r, true, &key));
    while (key) {
        HLO_TRY(read_string(r, &value));
        HLO_TRY(next_member(r, false, &key));
    }
    return HLO_OK;
}

static hlo_status read_member(reader *r, const char *name, hlo_safetensor_fn *take, void *user)
{
    hlo_npy_header header;

    if (!strcmp(name, "__metadata__"))
        return skip_metadata(r);

    hlo_status status = read_tensor(r, &header);
    if (status == HLO_OK)
        return take(user, name, &header, r->file, r->diag);
    hlo_report_context(r->diag, "%.*s: ", (int)hlo_min((int64_t)strlen(name), LONGEST_QUOTE), name);
    return status;
}

static hlo_status read_members(reader *r, hlo_safetensor_fn *take, void *user)
{
    const char *name;

    HLO_TRY(next_member(r, true, &name));
    while (name) {
        HLO_TRY(read_member(r, name, take, user));
        HLO_TRY(next_member(r, false, &name));
    }
    if (r->data_taken != r->data_size)
        return hlo_fail(r->diag, HLO_INVALID, "the file is corrupt: %zu of its bytes belong to no array",
                        r->data_size - r->data_taken);
    return HLO_OK;
}

hlo_status hlo_read_safetensors(const hlo_config *config, const uint8_t *file, size_t size, hlo_safetensor_fn *take,
                                void *user, hlo_diag *diag)
{
    size_t length = hlo_get_little32(file);

    if (length > size - LENGTH_BYTES)
        return hlo_fail(diag, HLO_INVALID, "the .safetensors file is truncated inside its header");

    char *text = hlo_allocate(config, length + 1, 1);
    if (!text)
        return hlo_out_of_memory(diag);
    memcpy(text, file + LENGTH_BYTES, length);

    reader r = {.config = config,
                .file = file,
                .data_start = LENGTH_BYTES + length,
                .data_size = size - LENGTH_BYTES - length,
                .text = text,
                .at = text,
                .diag = diag};
    hlo_status status = read_members(&r, take, user);
    hlo_release(config, text);
    return status;
}
