/* The host's own arithmetic is the reference. */
#include "math/soft_double.h"

#include <math.h>

#include "support/suite.h"
#include "tensor/float.h"

static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    return *state ^= *state << 17;
}

static void assert_same(uint64_t got, double wanted)
{
    if (isnan(wanted) ? !isnan(hlo_double_of_bits(got)) : got != hlo_bits_of_double(wanted))
        ck_abort_msg("got %a, not %a", hlo_double_of_bits(got), wanted);
}

static void assert_sum(double a, double b)
{
    assert_same(hlo_soft_add(hlo_bits_of_double(a), hlo_bits_of_double(b)), a + b);
}

START_TEST(adds_special_values)
{
    static const double values[] = {
        0, 0x1p-1074, 0x1p-1022, 0x1.8cf504p-33, 0x1p-53, 1, 0x1p970, 0x1.fffffffffffffp1023, INFINITY, NAN};
    enum { COUNT = sizeof values / sizeof *values };

    for (int i = 0; i < 2 * COUNT; i++)
        for (int k = 0; k < 2 * COUNT; k++)
            assert_sum(i % 2 ? -values[i / 2] : values[i / 2], k % 2 ? -values[k / 2] : values[k / 2]);
}
END_TEST

START_TEST(adds_random_values)
{
    uint64_t state = 1;

    for (int i = 0; i < 500000; i++) {
        /* Exponents lie close, and significands end in zeros, so that sums cancel and tie. */
        uint64_t a = next_random(&state) >> i % 53 << i % 53, b = next_random(&state) >> i % 47 << i % 47;
        assert_sum(hlo_double_of_bits(a), hlo_double_of_bits(b ^ ((a ^ b) & UINT64_C(0x7c0) << 52)));
    }
}
END_TEST

TESTS(soft_double)
{
    tcase_add_test(tc, adds_special_values);
    tcase_add_test(tc, adds_random_values);
}
