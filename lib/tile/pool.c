/* The micro-kernel of max pooling on s8, for cores without vectors. A word holds four channels. */
#include "tile/jobs.h"
#include "tile/pairs.h"

static uint32_t largest_of_four(const hlo_depthwise_job *job, const char *x, uint32_t largest)
{
    for (size_t row = job->rows; row > 0; row--, x += job->input_row)
        for (ptrdiff_t tap = 0; tap < (ptrdiff_t)job->taps; tap++)
            largest = hlo_larger_bytes(largest, hlo_load_quad(x + tap * job->input_tap));
    return largest;
}

static int8_t largest_of_one(const hlo_depthwise_job *job, const int8_t *x, int8_t largest)
{
    for (size_t row = job->rows; row > 0; row--, x += job->input_row)
        for (ptrdiff_t tap = 0; tap < (ptrdiff_t)job->taps; tap++)
            if (x[tap * job->input_tap] > largest)
                largest = x[tap * job->input_tap];
    return largest;
}

void hlo_micro_MAX_POOL_S8(const void *given)
{
    const hlo_depthwise_job job = *(const hlo_depthwise_job *)given;
    int8_t start = *(const int8_t *)job.weights;

    for (ptrdiff_t pixel = 0; pixel < (ptrdiff_t)job.pixels; pixel++) {
        const char *x = job.input + pixel * job.input_pixel;
        char *to = job.sums + pixel * job.sums_pixel;
        for (size_t c = 0; job.channels >= HLO_QUAD && c < job.channels; c += HLO_QUAD) {
            size_t first = hlo_quad_at(c, job.channels);
            hlo_store_quad(to + first, largest_of_four(&job, x + first, hlo_four_times(start)));
        }
        for (size_t c = 0; job.channels < HLO_QUAD && c < job.channels; c++)
            to[c] = (char)largest_of_one(&job, (const int8_t *)x + c, start);
    }
}
