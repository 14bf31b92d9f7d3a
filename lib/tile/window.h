/* Where the window of one of a layer's pixels lies on its input. */
#ifndef HLO_TILE_WINDOW_H
#define HLO_TILE_WINDOW_H

#include "tile/jobs.h"

/* Along one axis: the taps from `first` up to `end` lie on the input, the first of them at `place`. */
typedef struct {
    ptrdiff_t first, end, place;
} hlo_tap_span;

static inline hlo_tap_span hlo_span_of(const hlo_layer_axis *axis, ptrdiff_t output)
{
    ptrdiff_t start = output * (ptrdiff_t)axis->stride - (ptrdiff_t)axis->low, dilation = (ptrdiff_t)axis->dilation;
    ptrdiff_t room = (ptrdiff_t)axis->input - start;
    hlo_tap_span span = {0, (ptrdiff_t)axis->size, start};

    if (start < 0) {
        span.first = (dilation - 1 - start) / dilation;
        span.place += span.first * dilation;
    }
    if ((span.end - 1) * dilation >= room)
        span.end = (room + dilation - 1) / dilation;
    return span.first < span.end ? span : (hlo_tap_span){0, 0, 0};
}

typedef struct {
    hlo_tap_span rows, columns;
    ptrdiff_t x;      /* the pixel's column */
    ptrdiff_t offset; /* of the first of those taps in the input, in elements */
} hlo_pixel_window;

static inline hlo_pixel_window hlo_window_of_pixel(const hlo_tile_layer *layer, ptrdiff_t pixel)
{
    const hlo_layer_axis *down = &layer->axes[0], *across = &layer->axes[1];
    ptrdiff_t line = pixel / (ptrdiff_t)across->output, image = line / (ptrdiff_t)down->output;
    hlo_pixel_window window;

    window.x = pixel - line * (ptrdiff_t)across->output;
    window.rows = hlo_span_of(down, line - image * (ptrdiff_t)down->output);
    window.columns = hlo_span_of(across, window.x);
    window.offset =
        ((image * (ptrdiff_t)down->input + window.rows.place) * (ptrdiff_t)across->input + window.columns.place) *
        (ptrdiff_t)layer->channels;
    return window;
}

#endif
