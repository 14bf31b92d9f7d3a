#include "oracle/judge/panels.h"

#include <math.h>

enum { ROWS = HLO_PANEL_ROWS, COLUMNS = HLO_PANEL_COLUMNS, HALF = HLO_PANEL_COLUMNS / 2 };

/* Once the short loops are unrolled, a compiler keeps the sums in vector registers. */
static void multiply_floats(const float *lhs, const float *rhs, float *sums, size_t terms)
{
    float held[ROWS][COLUMNS];

    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < COLUMNS; j++)
            held[i][j] = sums[i * HLO_BLOCK_COLUMNS + j];
    for (size_t k = 0; k < terms; k++, lhs += ROWS, rhs += COLUMNS) {
#pragma GCC unroll 4
        for (size_t i = 0; i < ROWS; i++)
#pragma GCC unroll 8
            for (size_t j = 0; j < COLUMNS; j++)
                held[i][j] += lhs[i] * rhs[j];
    }
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < COLUMNS; j++)
            sums[i * HLO_BLOCK_COLUMNS + j] = held[i][j];
}

/* Doubles are twice as wide, so this takes half of a panel's columns. */
static void multiply_doubles(const double *lhs, const double *rhs, double *sums, size_t terms)
{
    double held[ROWS][HALF];

    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < HALF; j++)
            held[i][j] = sums[i * HLO_BLOCK_COLUMNS + j];
    for (size_t k = 0; k < terms; k++, lhs += ROWS, rhs += COLUMNS) {
#pragma GCC unroll 4
        for (size_t i = 0; i < ROWS; i++)
#pragma GCC unroll 4
            for (size_t j = 0; j < HALF; j++)
                held[i][j] += lhs[i] * rhs[j];
    }
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < HALF; j++)
            sums[i * HLO_BLOCK_COLUMNS + j] = held[i][j];
}

void hlo_multiply_panels(const hlo_block *lhs, const hlo_block *rhs, hlo_block *sums, hlo_block_shape shape)
{
    for (size_t column = 0; column < shape.columns; column += COLUMNS) {
        for (size_t row = 0; row < shape.rows; row += ROWS) {
            size_t left = row * HLO_BLOCK_TERMS, right = column * HLO_BLOCK_TERMS, at = row * HLO_BLOCK_COLUMNS + column;
            if (shape.is_of_floats) {
                multiply_floats(&lhs->floats[left], &rhs->floats[right], &sums->floats[at], shape.terms);
                continue;
            }
            for (size_t half = 0; half < COLUMNS; half += HALF)
                multiply_doubles(&lhs->doubles[left], &rhs->doubles[right + half], &sums->doubles[at + half], shape.terms);
        }
    }
}

void hlo_drop_signs(hlo_block *block, size_t lines, size_t width, hlo_block_shape shape)
{
    for (size_t line = 0; line < lines; line += width) {
        size_t first = line * HLO_BLOCK_TERMS, end = first + shape.terms * width;
        for (size_t i = first; i < end && shape.is_of_floats; i++)
            block->floats[i] = fabsf(block->floats[i]);
        for (size_t i = first; i < end && !shape.is_of_floats; i++)
            block->doubles[i] = fabs(block->doubles[i]);
    }
}
