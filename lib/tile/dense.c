/* The micro-kernels of a dense layer, for cores without vectors. Each lays the windows of a few pixels out as rows, and
 * multiplies those by weights that were packed when the program was. */
#include "tile/pairs.h"
#include "tile/window.h"

/* A small C library copies byte by byte. */
static void copy_words(char *to, const char *from, ptrdiff_t bytes)
{
    const char *end = from + bytes;

    for (; end - from >= 8; from += 8, to += 8) {
        memcpy(to, from, 4);
        memcpy(to + 4, from + 4, 4);
    }
    while (from < end)
        *to++ = *from++;
}

static void fill_words(char *to, uint32_t word, ptrdiff_t bytes)
{
    for (; bytes >= 4; bytes -= 4, to += 4)
        memcpy(to, &word, 4);
    while (bytes-- > 0)
        *to++ = (char)word;
}

/* Copies a pixel's window to `row`. Each byte of the padding becomes that of `padding`. */
static void gather_window(const hlo_dense_job *job, ptrdiff_t pixel, char *row, ptrdiff_t width, uint32_t padding)
{
    const hlo_tile_layer *layer = job->layer;
    const hlo_layer_axis *down = &layer->axes[0], *across = &layer->axes[1];
    hlo_pixel_window window = hlo_window_of_pixel(layer, pixel);
    ptrdiff_t tap_bytes = (ptrdiff_t)layer->channels * width, line_bytes = (ptrdiff_t)across->size * tap_bytes;
    ptrdiff_t taps = window.columns.end - window.columns.first, lines = window.rows.end - window.rows.first;
    ptrdiff_t input_line = (ptrdiff_t)down->dilation * (ptrdiff_t)across->input * tap_bytes;

    if (taps < (ptrdiff_t)across->size || lines < (ptrdiff_t)down->size)
        fill_words(row, padding, (ptrdiff_t)down->size * line_bytes);
    for (ptrdiff_t line = 0; line < lines; line++) {
        char *to = row + (window.rows.first + line) * line_bytes + window.columns.first * tap_bytes;
        const char *from = job->input + window.offset * width + line * input_line;
        if ((ptrdiff_t)across->dilation == 1)
            copy_words(to, from, taps * tap_bytes);
        else
            for (ptrdiff_t tap = 0; tap < taps; tap++)
                copy_words(to + tap * tap_bytes, from + tap * (ptrdiff_t)across->dilation * tap_bytes, tap_bytes);
    }
}

void hlo_micro_DENSE_F32(const void *given)
{
    const hlo_dense_job *job = given;
    const ptrdiff_t width = sizeof(float), k = (ptrdiff_t)job->layer->sums.k;
    bool is_pointwise = hlo_is_pointwise(job->layer);
    hlo_panels_job panels = {.b = job->weights + job->first_output / HLO_TILE_LANES * k * HLO_TILE_BYTES,
                             .a_row = k * width,
                             .a_step = width,
                             .b_step = HLO_TILE_BYTES,
                             .b_panel = k * HLO_TILE_BYTES,
                             .c_row = (ptrdiff_t)job->layer->sums.sums_stride * width,
                             .columns = (size_t)job->outputs,
                             .steps = (size_t)k};

    for (ptrdiff_t done = 0; done < job->pixels; done += HLO_DOT_ROWS) {
        ptrdiff_t rows = hlo_least(job->pixels - done, HLO_DOT_ROWS), pixel = job->first_pixel + done;
        for (ptrdiff_t row = 0; !is_pointwise && row < rows; row++)
            gather_window(job, pixel + row, job->packed + row * panels.a_row, width, 0);
        panels.a = is_pointwise ? job->input + pixel * panels.a_row : job->packed;
        panels.c = job->sums + done * panels.c_row;
        panels.rows = (size_t)rows;
        job->isa->micro[HLO_MICRO_DOT_F32](&panels);
    }
}

/* Four steps along k, as s16: the first and the third, and the second and the fourth. One instruction takes either pair
 * out of four bytes. */
typedef struct {
    uint32_t even, odd;
} quad;

static inline quad widened(uint32_t offsets, uint32_t bytes)
{
    uint32_t even = hlo_even_bytes_plus(offsets, bytes);

    return (quad){even, hlo_odd_bytes_plus(offsets, bytes)};
}

/* A row's last one to three steps. What follows them meets weights of zero. */
static uint32_t last_bytes(const char *row, ptrdiff_t k)
{
    uint32_t bytes = 0;

    for (ptrdiff_t i = k - 1; i >= k / HLO_QUAD * HLO_QUAD; i--)
        bytes = bytes << 8 | (uint8_t)row[i];
    return bytes;
}

/* Writes a row to every second quad. */
static inline void widen_row(quad *to, const char *row, ptrdiff_t k, uint32_t offsets)
{
    for (const char *at = row, *end = row + k / HLO_QUAD * HLO_QUAD; at != end; at += HLO_QUAD, to += 2)
        *to = widened(offsets, hlo_load_quad(at));
    if (k % HLO_QUAD != 0)
        *to = widened(offsets, last_bytes(row, k));
}

static inline uint32_t add_quad_products(quad a, quad b, uint32_t sum)
{
    return hlo_add_both_products(a.odd, b.odd, hlo_add_both_products(a.even, b.even, sum));
}

static inline quad weights_at(const char *at)
{
    uint32_t bytes = hlo_load_quad(at), even = hlo_even_bytes(bytes);

    return (quad){even, hlo_odd_bytes(bytes)};
}

/* What a loop over the outputs needs only between its sums. The sums themselves just fill the registers. */
typedef struct {
    const quad *rows;
    uint32_t *sums, *last_sum;
    ptrdiff_t stride;
} output_cursor;

/* Two pixels, whose quads lie in turn up to `end`, by two outputs at a time. An odd last output has a partner of zeros,
 * which is not stored. */
static __attribute__((noinline)) void multiply_two_rows(output_cursor start, const quad *end, const char *weights)
{
    volatile output_cursor cursor = start;

    for (;;) {
        uint32_t first_0 = 0, first_1 = 0, second_0 = 0, second_1 = 0;
        const quad *rows = cursor.rows;
        do {
            quad first = rows[0], second = rows[1], output = weights_at(weights);
            first_0 = add_quad_products(first, output, first_0);
            second_0 = add_quad_products(second, output, second_0);
            output = weights_at(weights + HLO_QUAD);
            first_1 = add_quad_products(first, output, first_1);
            second_1 = add_quad_products(second, output, second_1);
            weights += 2 * HLO_QUAD;
            rows += 2;
        } while (rows != end);

        uint32_t *sums = cursor.sums, *below = sums + cursor.stride, *last = cursor.last_sum;
        sums[0] = first_0;
        below[0] = second_0;
        if (sums == last)
            return;
        sums[1] = first_1;
        below[1] = second_1;
        if (sums + 1 == last)
            return;
        cursor.sums = sums + 2;
    }
}

static inline void add_to_two_outputs(uint32_t sums[2], quad steps, const char *weights)
{
    sums[0] = add_quad_products(steps, weights_at(weights), sums[0]);
    sums[1] = add_quad_products(steps, weights_at(weights + HLO_QUAD), sums[1]);
}

static inline void add_quad_at(uint32_t sums[2], uint32_t offsets, const char *row, const char *weights,
                               ptrdiff_t index)
{
    add_to_two_outputs(sums, widened(offsets, hlo_load_quad(row + index * HLO_QUAD)), weights + index * 2 * HLO_QUAD);
    hlo_keep_loads_here();
}

/* One pixel, as it lies, so that a dense layer needs no scratch for its input. */
static __attribute__((noinline)) void multiply_one_row(uint32_t *to, ptrdiff_t outputs, const char *row, ptrdiff_t k,
                                                       const char *weights, uint32_t offsets)
{
    enum { TOGETHER = 4 };
    const char *end_of_runs = row + k / (TOGETHER * HLO_QUAD) * (TOGETHER * HLO_QUAD);
    const char *end_of_quads = row + k / HLO_QUAD * HLO_QUAD;
    uint32_t last = last_bytes(row, k);

    for (ptrdiff_t output = 0; output < outputs; output += 2) {
        uint32_t sums[2] = {0, 0};
        const char *at = row;
        for (; at != end_of_runs; at += TOGETHER * HLO_QUAD, weights += TOGETHER * 2 * HLO_QUAD) {
            add_quad_at(sums, offsets, at, weights, 0);
            add_quad_at(sums, offsets, at, weights, 1);
            add_quad_at(sums, offsets, at, weights, 2);
            add_quad_at(sums, offsets, at, weights, 3);
        }
        for (; at != end_of_quads; at += HLO_QUAD, weights += 2 * HLO_QUAD)
            add_quad_at(sums, offsets, at, weights, 0);
        if (k % HLO_QUAD != 0) {
            add_to_two_outputs(sums, widened(offsets, last), weights);
            weights += 2 * HLO_QUAD;
        }
        to[output] = sums[0];
        if (output + 1 < outputs)
            to[output + 1] = sums[1];
    }
}

/* Gives where a pixel's k inputs lie together. The padding is the zero point, which the offset then makes zero. */
static inline const char *row_of(const hlo_dense_job *job, bool is_pointwise, ptrdiff_t pixel)
{
    if (is_pointwise)
        return job->input + pixel * (ptrdiff_t)job->layer->sums.k;
    gather_window(job, pixel, job->staging, 1, hlo_four_times(-(int32_t)job->layer->input_offset));
    return job->staging;
}

void hlo_micro_DENSE_S8(const void *given)
{
    const hlo_dense_job *job = given;
    ptrdiff_t k = (ptrdiff_t)job->layer->sums.k, stride = (ptrdiff_t)job->layer->sums.sums_stride;
    ptrdiff_t quads = (k + HLO_QUAD - 1) / HLO_QUAD, pixel = job->first_pixel, end = pixel + job->pixels;
    uint32_t offsets = hlo_pair_of((int32_t)job->layer->input_offset, (int32_t)job->layer->input_offset);
    uint32_t *sums = (uint32_t *)(void *)job->sums;
    const char *weights = job->weights + job->first_output * quads * HLO_QUAD;
    quad *rows = (quad *)(void *)job->packed;
    bool is_pointwise = hlo_is_pointwise(job->layer);

    for (; pixel + 1 < end; pixel += 2, sums += 2 * stride) {
        for (ptrdiff_t i = 0; i < 2; i++)
            widen_row(rows + i, row_of(job, is_pointwise, pixel + i), k, offsets);
        multiply_two_rows((output_cursor){rows, sums, sums + job->outputs - 1, stride}, rows + 2 * quads, weights);
    }
    if (pixel < end)
        multiply_one_row(sums, job->outputs, row_of(job, is_pointwise, pixel), k, weights, offsets);
}
