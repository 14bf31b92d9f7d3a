#include <stdint.h>
#include <string.h>

#include <hlo/hlo.h>

#include "support/suite.h"

#define TENSOR(dtype, shape, offsets) "{\"dtype\":\"" dtype "\",\"shape\":[" shape "],\"data_offsets\":[" offsets "]}"

/* 1.0 and -2.0 as little-endian f32. */
static const uint8_t elements[] = {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0};

static size_t make_file(const char *header, uint8_t *file)
{
    size_t length = strlen(header);

    memset(file, 0, 8);
    file[0] = (uint8_t)length;
    memcpy(file + 8, header, length + 1);
    memcpy(file + 8 + length, elements, sizeof elements);
    return 8 + length + sizeof elements;
}

static const char sample[] = "{\"__metadata__\": {\"format\": \"p\\\"t\"}, \"b\\/c\": " TENSOR(
    "BF16", "1, 2", "4, 8") ", \"a\": " TENSOR("F32", "", "0,4") ", \"none\": " TENSOR("F8_E4M3", "0", "8,8") "}  ";

START_TEST(reads_names_types_and_elements)
{
    uint8_t file[300];
    hlo_arrays *arrays;

    ck_assert_int_eq(hlo_arrays_read(NULL, file, make_file(sample, file), &arrays, NULL), HLO_OK);
    ck_assert_uint_eq(hlo_arrays_count(arrays), 3);

    hlo_port halves = hlo_arrays_get(arrays, 0, HLO_F16), scalar = hlo_arrays_get(arrays, 1, HLO_NO_DTYPE);
    ck_assert_str_eq(halves.name, "b/c");
    ck_assert(halves.tensor.dtype == HLO_BF16 && halves.tensor.rank == 2 && halves.tensor.dims[1] == 2);
    ck_assert_uint_eq(((uint16_t *)halves.tensor.data)[1], 0xc000);
    ck_assert(scalar.tensor.dtype == HLO_F32 && scalar.tensor.rank == 0 && *(float *)scalar.tensor.data == 1);
    ck_assert_int_eq(hlo_arrays_get(arrays, 2, HLO_F8E5M2).tensor.dtype, HLO_F8E4M3FN);
    hlo_arrays_free(arrays);
}
END_TEST

START_TEST(refuses_every_truncation)
{
    uint8_t file[300];
    hlo_arrays *arrays;

    for (size_t size = make_file(sample, file); size-- > 0;)
        ck_assert_int_eq(hlo_arrays_read(NULL, file, size, &arrays, NULL), HLO_INVALID);
}
END_TEST

static const struct {
    const char *header, *message;
} refusals[] = {
    {"{\"a\":" TENSOR("F32", "3", "0,8") "}", "a: its shape needs 12 bytes, but its data_offsets give 8"},
    {"{\"a\":" TENSOR("F32", "3", "0,12") "}", "truncated"},
    {"{\"a\":" TENSOR("F32", "1", "0,4") "}", "4 of its bytes belong to no array"},
    {"{\"a\":" TENSOR("F32", "2", "0,8") ",\"b\":" TENSOR("F32", "1", "0,4") "}", "overlap"},
    {"{\"a\":" TENSOR("F32", "-2", "0,8") "}", "expected a size"},
    {"{\"a\":" TENSOR("F32", "4294967296,4294967296", "0,0") "}", "max_elements"},
    {"{\"a\":" TENSOR("F4", "16", "0,8") "}", "the dtype F4"},
    {"{\"a\":{\"dtype\":\"F32\",\"order\":\"F\"}}", "the field 'order' is not known"},
    {"{\"a\":{\"dtype\":\"F32\"}}", "expected dtype, shape and two data_offsets"},
    {"{\"a\\u0000\":{}}", "an escape"},
    {"{\"a", "the end of a string"},
};

START_TEST(names_the_cause)
{
    uint8_t file[300];
    hlo_arrays *arrays;
    hlo_diag diag = {0};

    ck_assert_int_ne(hlo_arrays_read(NULL, file, make_file(refusals[_i].header, file), &arrays, &diag), HLO_OK);
    ck_assert_msg(strstr(diag.message, refusals[_i].message), "%s", diag.message);
}
END_TEST

TESTS(safetensors)
{
    tcase_add_test(tc, reads_names_types_and_elements);
    tcase_add_test(tc, refuses_every_truncation);
    ADD_TABLE_TEST(tc, names_the_cause, refusals);
}
