#include "oracle/judge/examination.h"

/* Two noisy runs measure the uncertainty only roughly. An error within the first multiple of it passes, one beyond the
 * second fails, and one between them is left to the trials. */
enum { SURELY_WITHIN = 4, SURELY_BEYOND = 64 };

hlo_matrix hlo_new_matrix(hlo_examination *x, size_t rows, size_t columns)
{
    hlo_complex *elements = hlo_bump_allocate(&x->memory, rows * columns, sizeof *elements);

    x->is_out_of_memory |= !elements;
    return elements ? hlo_matrix_of(elements, rows, columns) : HLO_NO_MATRIX;
}

static hlo_tagged *numbers_of(const hlo_examination *x, const hlo_factor *factor)
{
    return &x->factors->numbers.at[factor->first + x->member * factor->rows * factor->columns * factor->parts];
}

hlo_matrix hlo_version_of(hlo_examination *x, const hlo_record *record, int index, int version, double divisor)
{
    const hlo_factor *factor = &record->tensors[index];
    const hlo_tagged *numbers = numbers_of(x, factor);
    hlo_matrix m = hlo_new_matrix(x, factor->rows, factor->columns);

    for (size_t i = 0; i < m.rows * m.cols; i++) {
        m.first[i].re = numbers[i * factor->parts].versions[version] / divisor;
        m.first[i].im = factor->parts == 2 ? numbers[2 * i + 1].versions[version] / divisor : 0;
    }
    return m;
}

hlo_claimed hlo_claimed_of(hlo_examination *x, const hlo_record *record, int index, double divisor)
{
    const hlo_factor *factor = &record->tensors[index];

    return (hlo_claimed){hlo_version_of(x, record, index, HLO_AS_CLAIMED, divisor), numbers_of(x, factor),
                         factor->parts};
}

hlo_matrix hlo_adjoint(hlo_examination *x, hlo_matrix a)
{
    hlo_matrix adjoint = hlo_new_matrix(x, a.cols, a.rows);

    for (size_t i = 0; i < adjoint.rows; i++)
        for (size_t j = 0; j < adjoint.cols; j++)
            *hlo_matrix_at(adjoint, i, j) = hlo_conj(*hlo_matrix_at(a, j, i));
    return adjoint;
}

hlo_matrix hlo_product(hlo_examination *x, hlo_matrix a, hlo_matrix b)
{
    hlo_matrix product = hlo_new_matrix(x, a.rows, b.cols);

    for (size_t i = 0; i < product.rows; i++) {
        for (size_t k = 0; k < a.cols && k < b.rows; k++) {
            hlo_complex factor = *hlo_matrix_at(a, i, k), *row = hlo_matrix_at(product, i, 0);
            for (size_t j = 0; j < product.cols; j++)
                row[j] = hlo_cadd(row[j], hlo_cmul(factor, *hlo_matrix_at(b, k, j)));
        }
    }
    return product;
}

double hlo_distance(hlo_vector v, hlo_complex factor, hlo_vector w)
{
    double squares = 0;

    for (size_t i = 0; i < v.size; i++) {
        hlo_complex d = *hlo_vector_at(v, i);
        if (i < w.size)
            d = hlo_csub(d, hlo_cmul(factor, *hlo_vector_at(w, i)));
        squares += d.re * d.re + d.im * d.im;
    }
    return sqrt(squares);
}

double hlo_length(hlo_vector v)
{
    return hlo_distance(v, (hlo_complex){0, 0}, hlo_vector_of(NULL, 0));
}

static hlo_tagged *numbers_at(hlo_claimed c, size_t i, size_t j)
{
    return c.numbers + (hlo_matrix_at(c.m, i, j) - c.m.first) * (ptrdiff_t)c.parts;
}

bool hlo_is_claimed(hlo_claimed c, size_t i, size_t j)
{
    return numbers_at(c, i, j)[0].state != HLO_UNCLAIMED && numbers_at(c, i, j)[c.parts - 1].state != HLO_UNCLAIMED;
}

bool hlo_is_column_claimed(hlo_claimed c, size_t j)
{
    for (size_t i = 0; i < c.m.rows && j < c.m.cols; i++)
        if (!hlo_is_claimed(c, i, j))
            return false;
    return j < c.m.cols && c.m.rows > 0;
}

bool hlo_is_all_claimed(hlo_claimed c)
{
    for (size_t j = 0; j < c.m.cols; j++)
        if (!hlo_is_column_claimed(c, j))
            return false;
    return c.m.cols > 0;
}

hlo_test hlo_test_of_unit(const hlo_examination *x, double error, const char *definition)
{
    return (hlo_test){error <= x->share ? HLO_HOLDS : HLO_FAILS, x->share, definition};
}

hlo_test hlo_test_of_residual(const hlo_examination *x, double error, double growth, const char *definition)
{
    hlo_test test = {HLO_FAILS, growth * (x->share + SURELY_WITHIN * x->uncertainty), definition};

    if (error <= test.tolerance)
        test.state = HLO_HOLDS;
    else if (error <= growth * (x->share + SURELY_BEYOND * x->uncertainty))
        test.state = HLO_IS_UNDECIDED;
    return test;
}

void hlo_mark(hlo_claimed c, size_t i, size_t j, hlo_test test)
{
    for (size_t part = 0; part < c.parts; part++) {
        hlo_tagged *number = &numbers_at(c, i, j)[part];
        if (number->state == HLO_UNCLAIMED)
            continue;
        number->catches = (float)hlo_larger(number->catches, test.tolerance);
        if (test.state > number->state) {
            number->state = test.state;
            number->definition = test.state == HLO_FAILS ? test.definition : NULL;
        }
    }
}

void hlo_mark_column(hlo_claimed c, size_t j, hlo_test test)
{
    for (size_t i = 0; i < c.m.rows && j < c.m.cols; i++)
        hlo_mark(c, i, j, test);
}

void hlo_mark_all(hlo_claimed c, hlo_test test)
{
    for (size_t j = 0; j < c.m.cols; j++)
        hlo_mark_column(c, j, test);
}

void hlo_check_orthonormal(hlo_examination *x, hlo_claimed q)
{
    hlo_matrix gram = hlo_product(x, hlo_adjoint(x, q.m), q.m);

    for (size_t j = 0; j < gram.cols && j < gram.rows; j++) {
        double error = 0;
        if (!hlo_is_column_claimed(q, j))
            continue;
        /* A column that is claimed only in part is no unit vector, and a NaN is the fault of its own column. */
        for (size_t i = 0; i < gram.rows; i++) {
            double deviation = hlo_modulus(hlo_csub(*hlo_matrix_at(gram, i, j), (hlo_complex){i == j, 0}));
            if (i == j ? !(deviation <= error) : deviation > error && hlo_is_column_claimed(q, i))
                error = deviation;
        }
        hlo_mark_column(q, j, hlo_test_of_unit(x, error, "the vectors are not orthonormal"));
    }
}
