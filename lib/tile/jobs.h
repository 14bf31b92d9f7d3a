/* What each micro-kernel of op/micro.def is given. Strides here count bytes. */
#ifndef HLO_TILE_JOBS_H
#define HLO_TILE_JOBS_H

#include <string.h>

#include "op/frame.h"
#include "op/isa.h"
#include "op/product.h"

typedef struct {
    char *at;
    ptrdiff_t row, column;
} hlo_plane;

typedef struct {
    hlo_plane to, from;
    size_t rows, columns, width;
} hlo_copy_job;

/* Repeats an element over whole vectors. */
typedef struct {
    char *to;
    const char *element;
    size_t bytes, width;
} hlo_fill_job;

/* Writes `first`, `first + step` and so on, as s32 or s64. */
typedef struct {
    char *to;
    ptrdiff_t first, step;
    size_t count, width;
} hlo_count_job;

/* Row r gets element r of each of `ways` strips of 32 bits. */
typedef struct {
    char *to;
    ptrdiff_t stride;
    const char *strips[4];
    size_t ways, count;
} hlo_zip_job;

/* A dense matrix whose rows are `bytes` long. */
typedef struct {
    const char *at;
    size_t bytes;
} hlo_join_piece;

/* Each row of the result, from `begin` up to `end`, gets that row of every piece. */
typedef struct {
    char *result;
    const hlo_join_piece *pieces;
    size_t count, row_bytes, begin, end;
} hlo_join_job;

/* strip[i] and the table's element at indices[i] * stride, of which there are last_index + 1. */
typedef struct {
    char *table, *strip;
    const int32_t *indices;
    size_t count, width;
    ptrdiff_t stride;
    int32_t last_index;
    unsigned combiner;           /* of a scatter: a step's code, or HLO_NO_STEP to overwrite */
    hlo_step_kernel_fn *combine; /* that step */
} hlo_indexed_job;

/* Row r of the strip goes into the row at table + r * table_row + its index * stride, if that index is in range. */
typedef struct {
    char *table;
    const char *strip, *indices;
    size_t rows, row_bytes, index_width;
    ptrdiff_t table_row, index_row, stride;
    int64_t last_index;
    unsigned combiner; /* these two are as for a scatter */
    hlo_step_kernel_fn *combine;
} hlo_merge_job;

/* Folds each row or each column of a tile whose rows are dense into one element of `result`. Or, with `init`, runs down
 * each column from that value, and keeps every total: `result` is then laid out like the tile. */
typedef struct {
    char *result;
    const char *tile;
    ptrdiff_t stride;
    size_t rows, columns;
    bool folds_rows;
    bool is_far; /* it lies in memory that is best read as several streams */
    const char *init;
    hlo_cancellation *cancellation; /* of a running fold, whose tile may be of any size */
} hlo_fold_job;

/* c (+)= a * b, for at most HLO_DOT_ROWS rows. `b` is panels of HLO_TILE_BYTES of columns. One lane of either holds one
 * step along k, or two or four steps of a narrow type. */
typedef struct {
    const char *a, *b;
    char *c;
    ptrdiff_t a_row, a_step, b_step, b_panel, c_row;
    size_t rows, columns, steps;
    bool adds_to_c;
    bool negates;      /* the product, which only DOT_F64 can */
    const char *ahead; /* NULL, or the next rows of `a`, laid out alike, to fetch into the cache meanwhile */
} hlo_panels_job;

/* Copies dense rows into panels, with zeros after the last column. PACK_GROUPS puts `group` rows of narrow elements
 * into each lane, with zeros after the last row too. */
typedef struct {
    char *panels;
    const char *from;
    ptrdiff_t panel_stride, stride;
    size_t rows, columns, width, group;
    bool is_signed;
} hlo_pack_job;

/* y = x * matrix for one row x of k elements, `x_step` apart, and n results. The matrix's rows lie `stride` apart. For
 * ROW_BY_ROWS they run along n; for ROW_BY_COLUMNS along k, and then x is dense. */
typedef struct {
    char *y;
    const char *x, *matrix;
    ptrdiff_t x_step, stride;
    size_t k, n;
} hlo_row_job;

/* One block of a layer's sums. */
typedef struct {
    const hlo_isa *isa;
    const hlo_tile_layer *layer;
    const char *input, *weights;
    char *sums, *packed, *staging;
    ptrdiff_t first_pixel, pixels, first_output, outputs;
} hlo_dense_job;

/* A run of pixels, in each of which the same box of the window's taps lies on the input. */
typedef struct {
    char *sums;
    const char *input, *weights; /* at the box's first tap */
    ptrdiff_t sums_pixel, input_pixel, input_row, input_tap, weights_row, weights_tap;
    size_t pixels, channels, rows, taps; /* the last two are the box's sides */
    int32_t input_offset;
} hlo_depthwise_job;

/* One block of sums, by op/product.h's formula. The biases and scales are those of its columns. */
typedef struct {
    char *result;
    const char *sums;
    const hlo_requantization *table;
    const uint32_t *biases;
    const float *scales;
    ptrdiff_t result_row, sums_row;
    size_t rows, columns;
} hlo_requantize_job;

/* Over the middle dimension of [outer, length, inner], for f32 or s32. */
typedef struct {
    char *values;
    int32_t *indices;
    const char *input;
    size_t outer, length, inner;
    bool is_float, smallest;
} hlo_argmax_job;

/* One pass of Stockham's FFT over `length` points, each HLO_TILE_BYTES of complex lines. The passes before it have
 * split the transform into `done` shorter ones, and it splits each of those into `radix`. */
typedef struct {
    char *to;
    const char *from, *roots;
    size_t length, radix, done;
} hlo_fft_job;

/* matrix[r][c] -= x[r] * y[c]. These strides count doubles. */
typedef struct {
    double *matrix;
    const double *x, *y;
    ptrdiff_t stride, x_step;
    size_t rows, columns;
} hlo_update_job;

/* Rows x and y become cosine x + sine y, and cosine y - sine x. */
typedef struct {
    double cosine, sine;
    int32_t x, y;
} hlo_row_rotation;

/* Applies rotations in turn to a matrix whose rows are whole multiples of HLO_TILE_BYTES. `stride` counts doubles. */
typedef struct {
    double *matrix;
    const hlo_row_rotation *rotations;
    ptrdiff_t stride;
    size_t columns, count;
} hlo_rotate_job;

/* A -= v w^T + w v^T and then y += A x, in one pass over a symmetric matrix's rows from `first` on. Each row is stored
 * from the last multiple of HLO_TILE_BYTES before its diagonal. Rows and vectors end in zeros, up to another such
 * multiple, and x is zero before `first`. `stride` counts doubles. */
typedef struct {
    double *matrix, *y;
    const double *v, *w, *x;
    ptrdiff_t stride, first, size;
} hlo_symmetric_job;

/* The runtime has one instruction set, and exports each kernel by itself so that firmware links only what it uses. */
#ifdef HLO_RUNTIME_ONLY
#define HLO_KERNEL_LINKAGE
#define HLO_DECLARE_PER_SET(id) hlo_micro_kernel_fn hlo_micro_##id;
#define HLO_STEP(number, id, ...) hlo_step_kernel_fn hlo_step_##id;
#include "op/steps.def"
#undef HLO_STEP
#else
#define HLO_KERNEL_LINKAGE static
#define HLO_DECLARE_PER_SET(id)
#endif
#define HLO_DECLARE_ONCE(id) hlo_micro_kernel_fn hlo_micro_##id;
#define HLO_DECLARE_NATIVE(id)
#define HLO_MICRO(number, id, job, built) HLO_DECLARE_##built(id)
#include "op/micro.def"
#undef HLO_MICRO

static inline ptrdiff_t hlo_least(ptrdiff_t a, ptrdiff_t b)
{
    return a < b ? a : b;
}

/* An s32 or an s64, wherever it lies. */
static inline int64_t hlo_read_index(const char *at, size_t width)
{
    int32_t narrow;
    int64_t wide;

    if (width == sizeof narrow) {
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, at, sizeof wide);
    return wide;
}

static inline void hlo_copy_plane(const hlo_isa *isa, hlo_plane to, hlo_plane from, ptrdiff_t rows, ptrdiff_t columns,
                                  ptrdiff_t width)
{
    isa->micro[HLO_MICRO_COPY](&(hlo_copy_job){to, from, (size_t)rows, (size_t)columns, (size_t)width});
}

#endif
