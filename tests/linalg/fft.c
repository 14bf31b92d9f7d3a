#include "linalg/fft.h"

#include "linalg/matrices.h"

static const size_t lengths[] = {0, 1, 2, 3, 4, 5, 6, 9, 16, 31, 37, 60, 74, 127, 128, 210, 257};

START_TEST(columns_match_the_definition)
{
    size_t n = lengths[_i];
    hlo_matrix x = random_matrix(n, 2, HLO_LINALG_COMPLEX), y = copy_of(x), definition = zeros(n, n);
    hlo_fft_plan plan = hlo_fft_prepare(n, numbers(hlo_fft_scratch(n)), NULL);

    for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++) {
            double angle = -2 * acos(-1) * (double)(j * k % n) / (double)n;
            AT(definition, j, k) = (hlo_complex){cos(angle), sin(angle)};
        }
    for (size_t j = 0; j < 2; j++)
        hlo_fft_forward(&plan, hlo_matrix_col(y, j));
    assert_close(y, product(definition, x));
    for (size_t j = 0; j < 2; j++)
        hlo_fft_inverse(&plan, hlo_matrix_col(y, j));
    assert_close(y, x);
}
END_TEST

START_TEST(scratch_size_saturates)
{
    ck_assert(hlo_fft_scratch(SIZE_MAX / 2) == SIZE_MAX);
}
END_TEST

TESTS(fft)
{
    tcase_add_checked_fixture(tc, NULL, free_matrices);
    ADD_TABLE_TEST(tc, columns_match_the_definition, lengths);
    tcase_add_test(tc, scratch_size_saturates);
}
