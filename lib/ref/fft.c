/* fft. Each signal is widened whole, transformed along one dimension after another, and rounded once. */
#include "linalg/fft.h"
#include "ref/widen.h"

typedef struct {
    hlo_shape shape; /* at full length, which one side of a real transform is not */
    hlo_complex *elements;
    size_t length; /* of a row: the last dimension */
    size_t kept;   /* how much of each row the spectrum holds */
    bool is_inverse;
    hlo_cancellation *cancellation;
} signal;

static void transform_along(const signal *x, int d)
{
    size_t length = (size_t)x->shape.dims[d], step = (size_t)hlo_dims_product(x->shape, d + 1, x->shape.rank);
    hlo_fft_plan plan = hlo_fft_prepare(length, x->elements + x->shape.count, x->cancellation);

    for (size_t block = 0; block < (size_t)x->shape.count; block += length * step)
        for (size_t i = 0; i < step && !hlo_is_cancelled(x->cancellation); i++) {
            hlo_vector line = {x->elements + block + i, length, (ptrdiff_t)step};
            if (i % x->length < x->kept)
                (x->is_inverse ? hlo_fft_inverse : hlo_fft_forward)(&plan, line);
        }
}

/* The spectrum of a real row is its own mirror image, conjugated. */
static void restore_mirrored_half(const signal *x)
{
    for (hlo_complex *row = x->elements; row < x->elements + x->shape.count; row += x->length) {
        row[0].im = 0;
        if (x->length % 2 == 0)
            row[x->length / 2].im = 0;
        for (size_t k = x->kept; k < x->length; k++)
            row[k] = (hlo_complex){row[x->length - k].re, -row[x->length - k].im};
    }
}

static void transform(const signal *x, int64_t type)
{
    int last = x->shape.rank - 1;

    if (!x->is_inverse)
        transform_along(x, last);
    for (int d = 0; d < last; d++)
        transform_along(x, d);
    if (type == HLO_IRFFT)
        restore_mirrored_half(x);
    if (x->is_inverse)
        transform_along(x, last);
}

hlo_status hlo_ref_fft(hlo_frame *frame, const hlo_node *op)
{
    hlo_view operand = hlo_operand(frame, op, 0), result = hlo_result(frame, op, 0);
    int64_t type = hlo_attr_int(op, FFT_TYPE);
    int rank = hlo_attr_list(op, FFT_LENGTH).count, last = operand.shape.rank - 1;
    size_t in = (size_t)operand.shape.dims[last], out = (size_t)result.shape.dims[last];
    hlo_shape full = type == HLO_IRFFT ? result.shape : operand.shape;
    signal x = {.shape = hlo_shape_of(full.dtype, rank, full.dims + full.rank - rank),
                .elements = hlo_scratch(frame, op),
                .length = (size_t)full.dims[last],
                .kept = type == HLO_RFFT ? out : in,
                .is_inverse = type == HLO_IFFT || type == HLO_IRFFT,
                .cancellation = frame->cancellation};
    size_t rows = (size_t)x.shape.count / x.length;

    for (size_t first = 0; first < (size_t)full.count / x.length; first += rows) {
        HLO_TRY(hlo_check_cancellation(frame));
        for (size_t row = 0; row < rows; row++)
            hlo_widen(frame, &operand, (first + row) * in, in, x.elements + row * x.length);
        transform(&x, type);
        for (size_t row = 0; row < rows; row++)
            hlo_narrow(frame, &result, (first + row) * out, out, x.elements + row * x.length);
    }
    return HLO_OK;
}
