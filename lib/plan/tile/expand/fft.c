/* Every kind of fft, by one kernel that transforms many short lines forward, and by elementwise ops around it.
 * A tensor here is [outer, n, inner], and is transformed along n. w is exp(-2 pi i / n). */
#include "math/math.h"
#include "op/functions.h"
#include "plan/tile/expand/expand.h"
#include "tensor/convert.h"

/* A constant vector of complex numbers, while it is being filled. */
typedef struct {
    hlo_builder *builder;
    hlo_dtype dtype;
    int64_t count;
    void *elements; /* NULL after an error */
} table;

static table begin_table(hlo_builder *builder, hlo_value like, int64_t count)
{
    hlo_dtype dtype = hlo_dtype_of(builder, like);

    return (table){builder, dtype, count, hlo_builder_room(builder, (size_t)count * hlo_dtype_size(dtype))};
}

static void set_entry(const table *t, int64_t index, hlo_complex value)
{
    hlo_set_element(t->dtype, t->elements, (size_t)index, (hlo_number){.c = value});
}

static hlo_value end_table(const table *t)
{
    return hlo_constant_in_place(t->builder, hlo_tensor_type(t->builder, t->dtype, 1, &t->count), t->elements,
                                 (size_t)t->count * hlo_dtype_size(t->dtype));
}

/* Each line times the table. */
static hlo_value times(hlo_builder *builder, hlo_value x, hlo_value factors)
{
    return hlo_emit_binary(builder, HLO_OP_MULTIPLY, x,
                           hlo_emit_along(builder, factors, hlo_shape_of_value(builder, x), 1));
}

/* w to the power k. */
static hlo_complex root_of_unity(int64_t k, int64_t n)
{
    double half_turns = 2 * (double)(k % n) / (double)n;

    return (hlo_complex){hlo_cospi(half_turns), -hlo_sinpi(half_turns)};
}

static hlo_value forward(hlo_builder *builder, hlo_value x);

static hlo_value inverse(hlo_builder *builder, hlo_value x)
{
    hlo_value turned = hlo_emit_unary(builder, HLO_OP_CONJ, forward(builder, hlo_emit_unary(builder, HLO_OP_CONJ, x)));

    return hlo_emit_scaled(builder, turned, 1 / (double)hlo_dim(builder, x, 1));
}

/* Gives their count, or 0 if n has a prime factor for which the kernel has no pass. */
static int find_radices(int64_t n, int64_t radices[64])
{
    int count = 0;

    for (; n % 4 == 0; n /= 4)
        radices[count++] = 4;
    for (int64_t radix = 2; radix <= HLO_LARGEST_RADIX; radix++)
        for (; n % radix == 0; n /= radix)
            radices[count++] = radix;
    return n == 1 ? count : 0;
}

static hlo_value by_kernel(hlo_builder *builder, hlo_value x, hlo_list radices)
{
    table roots = begin_table(builder, x, hlo_dim(builder, x, 1));

    for (int64_t k = 0; roots.elements && k < roots.count; k++)
        set_entry(&roots, k, root_of_unity(k, roots.count));
    return hlo_build(builder, HLO_OP_TILE_FFT, HLO_VALUES(x, end_table(&roots)),
                     HLO_ATTRS(HLO_INTS("dimension", 1), hlo_list_attr("radices", radices)));
}

/* With a line laid out as a matrix: transforms its columns, multiplies element [r, c] by w^(r c), transforms its rows,
 * and transposes it. */
static hlo_value as_a_matrix(hlo_builder *builder, hlo_value x, int64_t rows)
{
    int64_t outer = hlo_dim(builder, x, 0), n = hlo_dim(builder, x, 1), inner = hlo_dim(builder, x, 2),
            columns = n / rows;
    table factors = begin_table(builder, x, n);

    for (int64_t k = 0; factors.elements && k < n; k++)
        set_entry(&factors, k, root_of_unity(k / columns * (k % columns), n));
    x = forward(builder, hlo_emit_reshaped(builder, x, HLO_LIST(outer, rows, columns * inner)));
    x = times(builder, hlo_emit_reshaped(builder, x, HLO_LIST(outer, n, inner)), end_table(&factors));
    x = hlo_emit_permuted(builder, hlo_emit_reshaped(builder, x, HLO_LIST(outer, rows, columns, inner)),
                          HLO_LIST(0, 2, 1, 3));
    x = forward(builder, hlo_emit_reshaped(builder, x, HLO_LIST(outer, columns, rows * inner)));
    return hlo_emit_reshaped(builder, x, HLO_LIST(outer, n, inner));
}

/* Bluestein's way, for any n. With the chirp c[k] = w^(k^2 / 2), the transform is c times the convolution of x c with
 * the conjugate of c. That convolution may be done by transforms of any greater length. */
static hlo_value by_chirps(hlo_builder *builder, hlo_value x)
{
    int64_t n = hlo_dim(builder, x, 1), length = 1;

    while (length < 2 * n - 1)
        length *= 2;

    table chirps = begin_table(builder, x, n), filter = begin_table(builder, x, length);
    for (int64_t k = 0; chirps.elements && filter.elements && k < n; k++) {
        hlo_complex c = root_of_unity(k * k, 2 * n);
        set_entry(&chirps, k, c);
        set_entry(&filter, k, (hlo_complex){c.re, -c.im});
        set_entry(&filter, (length - k) % length, (hlo_complex){c.re, -c.im});
    }

    hlo_value chirp = end_table(&chirps),
              response = forward(builder, hlo_emit_reshaped(builder, end_table(&filter), HLO_LIST(1, length, 1)));
    x = hlo_emit_padded(builder, times(builder, x, chirp), hlo_emit_int(builder, chirps.dtype, 0),
                        &(hlo_padding){.high = {0, length - n}});
    x = inverse(builder, times(builder, forward(builder, x), hlo_emit_reshaped(builder, response, HLO_LIST(length))));
    return times(builder, hlo_emit_slice(builder, x, 1, 0, n), chirp);
}

/* The kernel wants enough lines to fill a vector, each short enough for the cache. */
static hlo_value forward(hlo_builder *builder, hlo_value x)
{
    enum { LONGEST_LINE = 2048, FEWEST_LINES = 4, SHORT_LINE = 64 };
    int64_t n = hlo_dim(builder, x, 1), lines = hlo_max(hlo_dim(builder, x, 0), hlo_dim(builder, x, 2)), radices[64],
            rows = 1;
    int count = find_radices(n, radices);

    if (n == 1 || !hlo_builder_ok(builder, true))
        return x;
    if (count == 0)
        return by_chirps(builder, x);
    if (n <= (lines < FEWEST_LINES ? SHORT_LINE : LONGEST_LINE))
        return by_kernel(builder, x, (hlo_list){radices, count});
    for (int i = count - 1; i >= 0; i--)
        rows *= rows * radices[i] <= n / (rows * radices[i]) || rows == 1 ? radices[i] : 1;
    return as_a_matrix(builder, x, rows);
}

static hlo_value conjugate_mirror(hlo_builder *builder, hlo_value x)
{
    return hlo_emit_unary(builder, HLO_OP_CONJ,
                          hlo_build(builder, HLO_OP_REVERSE, &x, 1, &HLO_INTS("dimensions", 1), 1));
}

/* An even real line is transformed as one of half the length, z, with its odd elements for the imaginary parts. Then
 * X[k] = Z[k] (1 - i w^k) / 2 + conj(Z[n/2 - k]) (1 + i w^k) / 2. */
static hlo_value forward_from_real(hlo_builder *builder, hlo_value x, hlo_dtype dtype)
{
    int64_t n = hlo_dim(builder, x, 1), half = n / 2;

    if (n % 2 == 1)
        return hlo_emit_slice(builder, forward(builder, hlo_emit_convert(builder, x, dtype)), 1, 0, half + 1);

    hlo_value even = hlo_emit_every(builder, x, 1, 0, half, 2), odd = hlo_emit_every(builder, x, 1, 1, half, 2);
    hlo_value z = forward(builder, hlo_emit_binary(builder, HLO_OP_COMPLEX, even, odd));
    table direct = begin_table(builder, z, half + 1), mirrored = begin_table(builder, z, half + 1);
    for (int64_t k = 0; direct.elements && mirrored.elements && k <= half; k++) {
        hlo_complex w = root_of_unity(k, n);
        set_entry(&direct, k, (hlo_complex){(1 + w.im) / 2, -w.re / 2});
        set_entry(&mirrored, k, (hlo_complex){(1 - w.im) / 2, w.re / 2});
    }
    z = hlo_emit_concatenate(builder, HLO_VALUES(z, hlo_emit_slice(builder, z, 1, 0, 1)), 1);

    hlo_value first = times(builder, z, end_table(&direct));
    return hlo_emit_binary(builder, HLO_OP_ADD, first,
                           times(builder, conjugate_mirror(builder, z), end_table(&mirrored)));
}

static hlo_value real_part_of(hlo_builder *builder, hlo_value x, int64_t start, int64_t limit)
{
    return hlo_emit_convert(builder, hlo_emit_unary(builder, HLO_OP_REAL, hlo_emit_slice(builder, x, 1, start, limit)),
                            hlo_dtype_of(builder, x));
}

/* The spectrum of a real line is its own mirror image, conjugated. So its first element and its middle one are real. */
static hlo_value inverse_to_real(hlo_builder *builder, hlo_value x, int64_t n)
{
    hlo_value between = hlo_emit_slice(builder, x, 1, 1, (n + 1) / 2);
    hlo_value pieces[] = {real_part_of(builder, x, 0, 1), between, real_part_of(builder, x, (n + 1) / 2, n / 2 + 1),
                          conjugate_mirror(builder, between)};

    return hlo_emit_unary(builder, HLO_OP_REAL,
                          inverse(builder, hlo_emit_concatenate(builder, pieces, HLO_COUNT(pieces), 1)));
}

static hlo_value transform_along(hlo_builder *builder, const hlo_node *op, hlo_value x, int d)
{
    int64_t type = hlo_attr_int(op, FFT_TYPE), dims[HLO_MAX_RANK];
    hlo_shape shape = hlo_shape_of_value(builder, x), result = hlo_result_shape(op, 0);

    if (!hlo_builder_ok(builder, true))
        return 0;
    memcpy(dims, shape.dims, (size_t)shape.rank * sizeof *dims);
    dims[d] = result.dims[d];
    x = hlo_emit_reshaped(
        builder, x, HLO_LIST(hlo_dims_product(shape, 0, d), shape.dims[d], hlo_dims_product(shape, d + 1, shape.rank)));
    if (type == HLO_RFFT && d == shape.rank - 1)
        x = forward_from_real(builder, x, result.dtype);
    else if (type == HLO_IRFFT && d == shape.rank - 1)
        x = inverse_to_real(builder, x, result.dims[d]);
    else
        x = type == HLO_FFT || type == HLO_RFFT ? forward(builder, x) : inverse(builder, x);
    return hlo_emit_reshape(builder, x, shape.rank, dims);
}

/* The last dimension is the one that is real on one side. */
bool hlo_expand_fft(hlo_copier *copier, const hlo_node *op)
{
    enum { MOST_ELEMENTS = 1 << 30 };
    int rank = hlo_result_shape(op, 0).rank, count = hlo_attr_list(op, FFT_LENGTH).count;
    hlo_value x = hlo_mapped(copier, op, 0);

    /* The kernel takes whole vectors of lines, for which a microcontroller has neither the use nor the memory. */
    if (hlo_is_for_microcontroller(copier) || hlo_operand_shape(op, 0).count > MOST_ELEMENTS)
        return false;
    for (int i = 0; i < count; i++)
        x = transform_along(copier->to, op, x,
                            hlo_attr_int(op, FFT_TYPE) == HLO_IRFFT ? rank - count + i : rank - 1 - i);
    return hlo_map_results(copier, op, x);
}
