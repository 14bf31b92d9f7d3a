#include "oracle/judge/panels.h"

#include <math.h>
#include <string.h>

/* A compiler cuts these into what the processor has. One that knows no vectors gets the same loops on scalars. */
#ifdef __GNUC__
typedef float floats __attribute__((vector_size(32)));
typedef double doubles __attribute__((vector_size(32)));
#else
typedef float floats;
typedef double doubles;
#endif

/* The loops below take two vectors of columns. Once they are unrolled, all of their sums stay in registers. */
enum {
    ROWS = HLO_PANEL_ROWS,
    COLUMNS = HLO_PANEL_COLUMNS,
    VECTORS = 2,
    HELD = ROWS * VECTORS,
    FLOAT_LANES = sizeof(floats) / sizeof(float),
    DOUBLE_LANES = sizeof(doubles) / sizeof(double)
};

static HLO_ALWAYS_INLINE void multiply_floats(const float *lhs, const float *rhs, float *sums, size_t terms)
{
    floats held[HELD], factors;

#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++)
        memcpy(&held[i], &sums[i / VECTORS * HLO_BLOCK_COLUMNS + i % VECTORS * FLOAT_LANES], sizeof *held);
    for (size_t k = 0; k < terms; k++, lhs += ROWS, rhs += COLUMNS) {
#pragma GCC unroll 8
        for (size_t i = 0; i < HELD; i++) {
            memcpy(&factors, &rhs[i % VECTORS * FLOAT_LANES], sizeof factors);
            held[i] += lhs[i / VECTORS] * factors;
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++)
        memcpy(&sums[i / VECTORS * HLO_BLOCK_COLUMNS + i % VECTORS * FLOAT_LANES], &held[i], sizeof *held);
}

static HLO_ALWAYS_INLINE void multiply_doubles(const double *lhs, const double *rhs, double *sums, size_t terms)
{
    doubles held[HELD], factors;

#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++)
        memcpy(&held[i], &sums[i / VECTORS * HLO_BLOCK_COLUMNS + i % VECTORS * DOUBLE_LANES], sizeof *held);
    for (size_t k = 0; k < terms; k++, lhs += ROWS, rhs += COLUMNS) {
#pragma GCC unroll 8
        for (size_t i = 0; i < HELD; i++) {
            memcpy(&factors, &rhs[i % VECTORS * DOUBLE_LANES], sizeof factors);
            held[i] += lhs[i / VECTORS] * factors;
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < HELD; i++)
        memcpy(&sums[i / VECTORS * HLO_BLOCK_COLUMNS + i % VECTORS * DOUBLE_LANES], &held[i], sizeof *held);
}

static HLO_ALWAYS_INLINE void multiply_all(const hlo_block *lhs, const hlo_block *rhs, hlo_block *sums,
                                           hlo_block_shape shape)
{
    size_t width = (size_t)VECTORS * (shape.is_of_floats ? FLOAT_LANES : DOUBLE_LANES);

    for (size_t column = 0; column < shape.columns; column += width) {
        for (size_t row = 0; row < shape.rows; row += ROWS) {
            size_t left = hlo_panel_position(row, 0, ROWS), right = hlo_panel_position(column, 0, COLUMNS);
            size_t at = row * HLO_BLOCK_COLUMNS + column;
            if (shape.is_of_floats)
                multiply_floats(&lhs->floats[left], &rhs->floats[right], &sums->floats[at], shape.terms);
            else
                multiply_doubles(&lhs->doubles[left], &rhs->doubles[right], &sums->doubles[at], shape.terms);
        }
    }
}

/* Wider vectors give the same bits, since each sum keeps to one lane and no product is fused. Not every
 * toolchain for macOS can ask what the processor has. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__APPLE__)
#define MAY_HAVE_AVX2
__attribute__((target("avx2"))) static void multiply_with_avx2(const hlo_block *lhs, const hlo_block *rhs,
                                                               hlo_block *sums, hlo_block_shape shape)
{
    multiply_all(lhs, rhs, sums, shape);
}
#endif

void hlo_multiply_panels(const hlo_block *lhs, const hlo_block *rhs, hlo_block *sums, hlo_block_shape shape)
{
#ifdef MAY_HAVE_AVX2
    if (__builtin_cpu_supports("avx2")) {
        multiply_with_avx2(lhs, rhs, sums, shape);
        return;
    }
#endif
    multiply_all(lhs, rhs, sums, shape);
}

void hlo_drop_signs(hlo_block *block, size_t lines, size_t width, hlo_block_shape shape)
{
    for (size_t line = 0; line < lines; line += width) {
        size_t first = line * HLO_BLOCK_TERMS, end = first + shape.terms * width;
        /* Every panel is a multiple of ROWS wide, and a loop of a fixed length becomes one vector instruction. */
        for (size_t i = first; i < end && shape.is_of_floats; i += ROWS)
            for (size_t j = 0; j < ROWS; j++)
                block->floats[i + j] = fabsf(block->floats[i + j]);
        for (size_t i = first; i < end && !shape.is_of_floats; i++)
            block->doubles[i] = fabs(block->doubles[i]);
    }
}
