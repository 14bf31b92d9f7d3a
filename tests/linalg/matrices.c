#include "linalg/matrices.h"

#include <stdlib.h>

static void *blocks[1024];
static size_t block_count;
static uint32_t seed;

void *room(size_t count, size_t size)
{
    ck_assert(block_count < sizeof blocks / sizeof *blocks);
    return blocks[block_count++] = count ? calloc(count, size) : NULL;
}

hlo_complex *numbers(size_t count)
{
    return room(count, sizeof(hlo_complex));
}

void free_matrices(void)
{
    while (block_count > 0)
        free(blocks[--block_count]);
    seed = 0;
}

hlo_matrix zeros(size_t rows, size_t cols)
{
    return hlo_matrix_of(numbers(rows * cols), rows, cols);
}

static double uniform(void)
{
    seed = seed * 1664525u + 1013904223u;
    return seed * 0x1p-31 - 1;
}

hlo_matrix random_matrix(size_t rows, size_t cols, hlo_linalg_field field)
{
    hlo_matrix a = zeros(rows, cols);

    for (size_t i = 0; i < rows * cols; i++) {
        a.first[i].re = uniform();
        a.first[i].im = field == HLO_LINALG_COMPLEX ? uniform() : 0;
    }
    return a;
}

static double weight(matrix_kind kind, size_t i, size_t j, size_t n)
{
    switch (kind) {
    case ZERO: return 0;
    case CYCLE: return i == (j + 1) % n;
    case JORDAN: return i == j || i == j + 1;
    case SPARSE: return uniform() > 0.4;
    case GRADED: return j == i || j == i + 1 ? ldexp(1, 40 * ((int)j - (int)n)) : 0;
    case HUGE_ELEMENTS: return 1e300;
    case TINY_ELEMENTS: return 1e-290;
    default: return 1;
    }
}

hlo_linalg_field field_of(int i)
{
    return i % 2 ? HLO_LINALG_COMPLEX : HLO_LINALG_REAL;
}

static hlo_matrix make_sample(int index, bool square)
{
    static const size_t shapes[SHAPES][2] = {{0, 3}, {3, 0}, {1, 1}, {2, 2}, {4, 9}, {9, 4}, {6, 6}, {17, 17}};
    const size_t *shape = shapes[index / 2 % SHAPES];
    matrix_kind kind = (matrix_kind)(index / 2 / SHAPES);
    hlo_matrix a = random_matrix(shape[0], shape[!square], field_of(index));

    if (kind == ONES || kind == CYCLE || kind == JORDAN)
        hlo_matrix_fill(a, (hlo_complex){1, field_of(index) == HLO_LINALG_COMPLEX});
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            AT(a, i, j) = hlo_cmul(AT(a, i, j), from_real(weight(kind, i, j, a.cols)));
    return a;
}

hlo_matrix sample(int i)
{
    return make_sample(i, false);
}

hlo_matrix square_sample(int i)
{
    return make_sample(i, true);
}

hlo_matrix real_matrix(size_t rows, size_t cols, const double *elements)
{
    hlo_matrix a = zeros(rows, cols);

    for (size_t i = 0; i < rows * cols; i++)
        a.first[i].re = elements[i];
    return a;
}

hlo_matrix band_of(hlo_matrix a, size_t below, size_t above)
{
    hlo_matrix band = zeros(a.rows, a.cols);

    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            if (i <= j + below && j <= i + above)
                AT(band, i, j) = AT(a, i, j);
    return band;
}

hlo_matrix copy_of(hlo_matrix a)
{
    return band_of(a, a.rows, a.cols);
}

hlo_matrix adjoint_of(hlo_matrix a)
{
    hlo_matrix adjoint = copy_of(hlo_matrix_transposed(a));

    hlo_matrix_conjugate(adjoint);
    return adjoint;
}

hlo_matrix product(hlo_matrix a, hlo_matrix b)
{
    hlo_matrix c = zeros(a.rows, b.cols);

    for (size_t i = 0; i < c.rows; i++)
        for (size_t j = 0; j < c.cols; j++)
            for (size_t k = 0; k < a.cols; k++)
                AT(c, i, j) = hlo_cadd(AT(c, i, j), hlo_cmul(AT(a, i, k), AT(b, k, j)));
    return c;
}

hlo_matrix diagonal_of(size_t rows, size_t cols, const double *values)
{
    hlo_matrix a = zeros(rows, cols);

    for (size_t i = 0; i < smaller(rows, cols); i++)
        AT(a, i, i).re = values[i];
    return a;
}

hlo_matrix hermitian_of(hlo_matrix a, hlo_linalg_triangle triangle)
{
    hlo_matrix h = triangle == HLO_LINALG_UPPER ? adjoint_of(a) : copy_of(a);

    for (size_t i = 0; i < h.rows; i++) {
        AT(h, i, i).im = 0;
        for (size_t j = 0; j < i; j++)
            AT(h, j, i) = hlo_conj(AT(h, i, j));
    }
    return h;
}

void assert_close_beside(hlo_matrix got, hlo_matrix expected, hlo_matrix scale)
{
    double tolerance = 0;

    ck_assert(got.rows == expected.rows && got.cols == expected.cols);
    for (size_t i = 0; i < scale.rows; i++)
        for (size_t j = 0; j < scale.cols; j++)
            tolerance = fmax(tolerance, 1e-13 * abs1(AT(scale, i, j)));
    for (size_t i = 0; i < got.rows; i++)
        for (size_t j = 0; j < got.cols; j++) {
            hlo_complex x = AT(got, i, j), y = AT(expected, i, j);
            if (!(abs1(hlo_csub(x, y)) <= tolerance))
                ck_abort_msg("(%zu, %zu) is %.17g%+.17gi, not %.17g%+.17gi", i, j, x.re, x.im, y.re, y.im);
        }
}

void assert_close(hlo_matrix got, hlo_matrix expected)
{
    assert_close_beside(got, expected, expected);
}

void assert_elements(hlo_matrix got, const double *expected)
{
    assert_close(got, real_matrix(got.rows, got.cols, expected));
}

void assert_orthonormal(hlo_matrix q)
{
    hlo_matrix identity = zeros(q.cols, q.cols);

    hlo_matrix_set_identity(identity);
    assert_close(product(adjoint_of(q), q), identity);
}

void assert_in_field(hlo_matrix a, hlo_linalg_field field)
{
    bool real = true;

    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < a.cols; j++)
            real = real && AT(a, i, j).im == 0;
    ck_assert(real || field == HLO_LINALG_COMPLEX);
}
