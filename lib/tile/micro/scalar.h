/* The kernels in which a network spends its time, for cores without vectors. A compiler would keep a vector's lanes in
 * memory there, so these have a variable for each, and take several times fewer instructions. */
#ifndef HLO_TILE_MICRO_SCALAR_H
#define HLO_TILE_MICRO_SCALAR_H

#include "tile/micro/requantize.h"
#include "tile/pairs.h"

#if !HAS_VECTORS

#ifndef MADD_ONE_F32
#define MADD_ONE_F32(a, b, c) ((a) * (b) + (c))
#endif

INLINE const float *floats_at(const char *at)
{
    return (const float *)(const void *)at;
}

/* ---- The dot of f32 ---- */

/* As many sums as 32 floating-point registers hold beside their factors. */
enum { MOST_SCALAR_SUMS = 24 };

static __attribute__((noinline)) void store_floats(const hlo_panels_job *job, char *c, const float *tile, size_t rows,
                                                   size_t tile_columns, size_t columns)
{
    for (; rows > 0; rows--, c += job->c_row, tile += tile_columns) {
        float *to = (float *)(void *)c;
        for (size_t j = 0; j < columns; j++)
            to[j] = job->adds_to_c ? to[j] + tile[j] : tile[j];
    }
}

/* The tile from row `row` and column `column` on. Its columns lie in one panel. */
INLINE void multiply_floats(size_t rows, size_t columns, const hlo_panels_job *job, size_t row, size_t column)
{
    const char *a = job->a + (ptrdiff_t)row * job->a_row;
    const char *b =
        job->b + (ptrdiff_t)(column / HLO_TILE_LANES) * job->b_panel + column % HLO_TILE_LANES * sizeof(float);
    char *c = job->c + (ptrdiff_t)row * job->c_row + column * sizeof(float);
    ptrdiff_t a_row = job->a_row, a_step = job->a_step, b_step = job->b_step;
    float sums[HLO_DOT_ROWS][HLO_TILE_LANES], tile[MOST_SCALAR_SUMS];

    UNROLLED
    for (size_t i = 0; i < rows; i++) {
        UNROLLED
        for (size_t j = 0; j < columns; j++)
            sums[i][j] = 0;
    }
    for (size_t step = job->steps; step > 0; step--, a += a_step, b += b_step) {
        UNROLLED
        for (size_t i = 0; i < rows; i++) {
            UNROLLED
            for (size_t j = 0; j < columns; j++)
                sums[i][j] = MADD_ONE_F32(*floats_at(a + (ptrdiff_t)i * a_row), floats_at(b)[j], sums[i][j]);
        }
    }

    bool is_direct = column + columns <= job->columns && !job->adds_to_c;
    char *to = is_direct ? c : (char *)tile;
    ptrdiff_t to_row = is_direct ? job->c_row : (ptrdiff_t)(columns * sizeof(float));
    UNROLLED
    for (size_t i = 0; i < rows; i++, to += to_row) {
        UNROLLED
        for (size_t j = 0; j < columns; j++)
            ((float *)(void *)to)[j] = sums[i][j];
    }
    if (!is_direct)
        store_floats(job, c, tile, rows, columns,
                     (size_t)hlo_least((ptrdiff_t)(job->columns - column), (ptrdiff_t)columns));
}

HLO_KERNEL_LINKAGE void hlo_micro_DOT_F32(const void *given)
{
    enum { FOR_ALL_ROWS = MOST_SCALAR_SUMS / HLO_DOT_ROWS, FOR_TWO_ROWS = HLO_TILE_LANES / 2 };
    const hlo_panels_job *job = given;
    size_t row = 0;

    for (; row + HLO_DOT_ROWS <= job->rows; row += HLO_DOT_ROWS)
        for (size_t column = 0; column < job->columns; column += FOR_ALL_ROWS)
            multiply_floats(HLO_DOT_ROWS, FOR_ALL_ROWS, job, row, column);
    for (; row + 2 <= job->rows; row += 2)
        for (size_t column = 0; column < job->columns; column += FOR_TWO_ROWS)
            multiply_floats(2, FOR_TWO_ROWS, job, row, column);
    for (size_t column = 0; row < job->rows && column < job->columns; column += HLO_TILE_LANES)
        multiply_floats(1, HLO_TILE_LANES, job, row, column);
}

/* ---- Depthwise convolution ---- */

INLINE void weigh_floats(size_t count, const hlo_depthwise_job *job, const char *x, const char *w, float *to)
{
    float sums[HLO_QUAD] = {0};

    for (size_t row = job->rows; row > 0; row--, x += job->input_row, w += job->weights_row) {
        for (ptrdiff_t tap = 0; tap < (ptrdiff_t)job->taps; tap++) {
            UNROLLED
            for (size_t c = 0; c < count; c++)
                sums[c] = MADD_ONE_F32(floats_at(x + tap * job->input_tap)[c], floats_at(w + tap * job->weights_tap)[c],
                                       sums[c]);
        }
    }
    UNROLLED
    for (size_t c = 0; c < count; c++)
        to[c] = sums[c];
}

HLO_KERNEL_LINKAGE void hlo_micro_DEPTHWISE_F32(const void *given)
{
    const hlo_depthwise_job job = *(const hlo_depthwise_job *)given;

    for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)job.pixels; pixel++) {
        const char *x = job.input + pixel * job.input_pixel;
        float *sums = (float *)(void *)(job.sums + pixel * job.sums_pixel);
        size_t c = 0;
        for (; c + HLO_QUAD <= job.channels; c += HLO_QUAD)
            weigh_floats(HLO_QUAD, &job, x + c * sizeof(float), job.weights + c * sizeof(float), sums + c);
        for (; c < job.channels; c++)
            weigh_floats(1, &job, x + c * sizeof(float), job.weights + c * sizeof(float), sums + c);
    }
}

/* A word holds four channels of s8, as two pairs. */
INLINE void add_tap(uint32_t sums[HLO_QUAD], uint32_t offsets, const char *x, const char *w)
{
    uint32_t input = hlo_load_quad(x), weights = hlo_load_quad(w);
    uint32_t a = hlo_even_bytes_plus(offsets, input), b = hlo_even_bytes(weights);

    sums[0] = hlo_add_low_product(a, b, sums[0]);
    sums[2] = hlo_add_high_product(a, b, sums[2]);
    a = hlo_odd_bytes_plus(offsets, input);
    b = hlo_odd_bytes(weights);
    sums[1] = hlo_add_low_product(a, b, sums[1]);
    sums[3] = hlo_add_high_product(a, b, sums[3]);
    hlo_keep_loads_here();
}

/* Takes one pixel. Unless `taps` is 0, it is the job's, and they lie as far apart in the input as in the weights. */
INLINE void weigh_bytes(size_t taps, const hlo_depthwise_job *job, const char *input, uint32_t *to)
{
    uint32_t offsets = hlo_pair_of(job->input_offset, job->input_offset);
    ptrdiff_t step = job->weights_tap;

    for (size_t c = 0; c < job->channels; c += HLO_QUAD) {
        size_t first = hlo_quad_at(c, job->channels);
        const char *x = input + first, *w = job->weights + first;
        uint32_t sums[HLO_QUAD] = {0};
        for (size_t row = job->rows; row > 0; row--, x += job->input_row, w += job->weights_row) {
            UNROLLED
            for (ptrdiff_t tap = 0; tap < (ptrdiff_t)taps; tap++)
                add_tap(sums, offsets, x + tap * step, w + tap * step);
            for (ptrdiff_t tap = 0; taps == 0 && tap < (ptrdiff_t)job->taps; tap++)
                add_tap(sums, offsets, x + tap * job->input_tap, w + tap * step);
        }
        UNROLLED
        for (size_t i = 0; i < HLO_QUAD; i++)
            to[first + i] = sums[i];
    }
}

typedef void pixel_weigher(const hlo_depthwise_job *job, const char *input, uint32_t *to);

static void weigh_three_taps(const hlo_depthwise_job *job, const char *input, uint32_t *to)
{
    weigh_bytes(3, job, input, to);
}

static void weigh_two_taps(const hlo_depthwise_job *job, const char *input, uint32_t *to)
{
    weigh_bytes(2, job, input, to);
}

static void weigh_any_taps(const hlo_depthwise_job *job, const char *input, uint32_t *to)
{
    weigh_bytes(0, job, input, to);
}

static void weigh_few_channels(const hlo_depthwise_job *job, const char *input, uint32_t *to)
{
    for (size_t c = 0; c < job->channels; c++) {
        const int8_t *x = (const int8_t *)input + c, *w = (const int8_t *)job->weights + c;
        uint32_t sum = 0;
        for (size_t row = job->rows; row > 0; row--, x += job->input_row, w += job->weights_row)
            for (ptrdiff_t tap = 0; tap < (ptrdiff_t)job->taps; tap++)
                sum += (uint32_t)((x[tap * job->input_tap] + job->input_offset) * w[tap * job->weights_tap]);
        to[c] = sum;
    }
}

/* Most windows are three taps wide, and have two at the edges. */
HLO_KERNEL_LINKAGE void hlo_micro_DEPTHWISE_S8(const void *given)
{
    const hlo_depthwise_job *job = given;
    pixel_weigher *weigh = weigh_any_taps;

    if (job->channels < HLO_QUAD)
        weigh = weigh_few_channels;
    else if (job->taps == 3 && job->input_tap == job->weights_tap)
        weigh = weigh_three_taps;
    else if (job->taps == 2 && job->input_tap == job->weights_tap)
        weigh = weigh_two_taps;
    for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)job->pixels; pixel++)
        weigh(job, job->input + pixel * job->input_pixel, (uint32_t *)(void *)(job->sums + pixel * job->sums_pixel));
}

/* ---- Requantizing ---- */

/* The nearest s8, in the low byte. */
INLINE uint32_t nearest_byte(float x)
{
#ifdef NEAREST_BYTE
    return (uint32_t)NEAREST_BYTE(x);
#else
    uint32_t bits;

    x = x < INT8_MAX ? x : INT8_MAX;
    x = (x > INT8_MIN ? x : INT8_MIN) + BYTE_ROUNDER;
    memcpy(&bits, &x, sizeof bits);
    return bits;
#endif
}

/* Four columns, or one. Their biases and scales stay in registers while the rows pass. */
INLINE void requantize_bytes(size_t count, const hlo_requantize_job *job, size_t first, uint32_t least, uint32_t most)
{
    const char *sums = job->sums + first * sizeof(uint32_t);
    char *result = job->result + first;
    float zero_point = job->table->zero_point, scales[HLO_QUAD];
    uint32_t biases[HLO_QUAD];

    UNROLLED
    for (size_t c = 0; c < count; c++) {
        biases[c] = job->biases[first + c];
        scales[c] = job->scales[first + c];
    }
    for (size_t row = job->rows; row > 0; row--, sums += job->sums_row, result += job->result_row) {
        uint32_t lanes[HLO_QUAD] = {0};
        UNROLLED
        for (size_t c = 0; c < count; c++) {
            float sum = (float)(int32_t)(((const uint32_t *)(const void *)sums)[c] + biases[c]);
            lanes[c] = nearest_byte(sum * scales[c] + zero_point);
        }

        uint32_t bytes = hlo_quad_of(lanes[0], lanes[1], lanes[2], lanes[3]);
        bytes = hlo_smaller_bytes(hlo_larger_bytes(bytes, least), most);
        if (count == HLO_QUAD)
            hlo_store_quad(result, bytes);
        else
            *result = (char)bytes;
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_REQUANTIZE(const void *given)
{
    const hlo_requantize_job job = *(const hlo_requantize_job *)given;
    uint32_t least = hlo_four_times(job.table->least), most = hlo_four_times(job.table->most);

    for (size_t c = 0; job.columns >= HLO_QUAD && c < job.columns; c += HLO_QUAD)
        requantize_bytes(HLO_QUAD, &job, hlo_quad_at(c, job.columns), least, most);
    for (size_t c = 0; job.columns < HLO_QUAD && c < job.columns; c++)
        requantize_bytes(1, &job, c, least, most);
}

#endif

#endif
