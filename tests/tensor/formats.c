/* Every code of every narrow float format, and conversions through the public API. */
#include <math.h>

#include "support/suite.h"
#include "tensor/convert.h"
#include "tensor/float.h"

/* The extremes are those in each format's definition. `too_large` is what a value far past the largest becomes. */
static const struct {
    hlo_dtype dtype;
    double smallest, largest, too_large;
} formats[] = {
    {HLO_F4E2M1FN, 0.5, 6, 6},
    {HLO_F6E2M3FN, 0.125, 7.5, 7.5},
    {HLO_F6E3M2FN, 0.0625, 28, 28},
    {HLO_F8E3M4, 0x1p-6, 15.5, INFINITY},
    {HLO_F8E4M3, 0x1p-9, 240, INFINITY},
    {HLO_F8E4M3FN, 0x1p-9, 448, NAN},
    {HLO_F8E4M3FNUZ, 0x1p-10, 240, NAN},
    {HLO_F8E4M3B11FNUZ, 0x1p-13, 30, NAN},
    {HLO_F8E5M2, 0x1p-16, 57344, INFINITY},
    {HLO_F8E5M2FNUZ, 0x1p-17, 57344, NAN},
    {HLO_F8E8M0FNU, 0x1p-127, 0x1p127, NAN},
    {HLO_BF16, 0x1p-133, 0x1.fep127, INFINITY},
    {HLO_F16, 0x1p-24, 65504, INFINITY},
};

START_TEST(codes_round_trip)
{
    hlo_dtype dtype = formats[_i].dtype;
    double smallest = INFINITY, largest = 0;
    int wrong = 0;

    for (uint64_t code = 0; code >> hlo_dtypes[dtype].bits == 0; code++) {
        double x = hlo_float_decode(dtype, code);
        uint64_t again = hlo_float_encode(dtype, x);
        wrong += isnan(x) ? !isnan(hlo_float_decode(dtype, again)) : again != code;
        if (isfinite(x) && x > 0) {
            smallest = fmin(smallest, x);
            largest = fmax(largest, x);
        }
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(smallest == formats[_i].smallest && largest == formats[_i].largest);

    double too_large = hlo_float_decode(dtype, hlo_float_encode(dtype, 1e300));
    ck_assert(isnan(formats[_i].too_large) ? isnan(too_large) : too_large == formats[_i].too_large);
}
END_TEST

/* With no stored significand the leading one is the odd digit, so ties go up; and its code 0 is not a zero. */
START_TEST(rounds_to_nearest_even)
{
    hlo_dtype dtype = formats[_i].dtype;
    bool is_power = dtype == HLO_F8E8M0FNU;
    int wrong = 0;

    for (uint64_t code = is_power; hlo_float_decode(dtype, code) < formats[_i].largest; code++) {
        double tie = (hlo_float_decode(dtype, code) + hlo_float_decode(dtype, code + 1)) / 2;
        wrong += hlo_float_encode(dtype, nextafter(tie, 0)) != code;
        wrong += hlo_float_encode(dtype, tie) != code + (is_power || code % 2);
        wrong += hlo_float_encode(dtype, nextafter(tie, INFINITY)) != code + 1;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(names_round_trip)
{
    const char *name = hlo_dtype_name((hlo_dtype)_i), *mlir = hlo_dtype_mlir_name((hlo_dtype)_i);

    ck_assert_int_eq(hlo_dtype_named(name, strlen(name)), _i);
    ck_assert_int_eq(hlo_dtype_mlir_named(mlir, strlen(mlir)), _i);
    ck_assert_int_eq(hlo_dtype_named(name, 1), HLO_NO_DTYPE);
}
END_TEST

/* Every type holds 1 but s1, whose only other value is -1. */
START_TEST(converts_through_every_type)
{
    double in = _i == HLO_S1 ? -1 : 1, out = 0, room[2];
    hlo_tensor middle = HLO_TENSOR((hlo_dtype)_i, room, 1);

    ck_assert_int_eq(hlo_tensor_convert(&HLO_TENSOR(HLO_F64, &in, 1), &middle, NULL), HLO_OK);
    ck_assert_int_eq(hlo_tensor_convert(&middle, &HLO_TENSOR(HLO_F64, &out, 1), NULL), HLO_OK);
    ck_assert(out == in);
    ck_assert_int_eq(hlo_tensor_convert(&middle, &HLO_TENSOR(HLO_F64, &out, 2), NULL), HLO_INVALID);
    ck_assert_int_eq(hlo_tensor_convert(&middle, &HLO_TENSOR(HLO_F64, NULL, 1), NULL), HLO_INVALID);
    ck_assert_int_eq(hlo_tensor_convert(&middle, &HLO_TENSOR(HLO_TOKEN, &out, 1), NULL), HLO_INVALID);
}
END_TEST

TESTS(formats)
{
    ADD_TABLE_TEST(tc, codes_round_trip, formats);
    ADD_TABLE_TEST(tc, rounds_to_nearest_even, formats);
    tcase_add_loop_test(tc, names_round_trip, HLO_PRED, HLO_C128 + 1);
    tcase_add_loop_test(tc, converts_through_every_type, HLO_PRED, HLO_C128 + 1);
}
