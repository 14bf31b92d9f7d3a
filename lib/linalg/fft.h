/* The discrete Fourier transform of any length, in O(n log n) steps and with no allocation. */
#ifndef HLO_LINALG_FFT_H
#define HLO_LINALG_FFT_H

#include "linalg/matrix.h"

/* Tables and work space for one length. It points into the caller's scratch, and serves one thread. */
typedef struct {
    size_t length;
    size_t padded;               /* the length that is really transformed: `length`, if its factors are small */
    hlo_complex *roots;          /* exp(-2 pi i k / padded) */
    hlo_complex *work, *spare;   /* `padded` elements each */
    hlo_complex *chirp, *filter; /* for Bluestein's convolution, if padded != length */
    hlo_cancellation *cancellation;
} hlo_fft_plan;

/* How many hlo_complex a plan needs: at most 17 times `length`, or SIZE_MAX if no memory could hold them. */
size_t hlo_fft_scratch(size_t length);

/* Makes a plan, which lasts while `scratch` is left alone. Any number of transforms, either way, may use it. */
hlo_fft_plan hlo_fft_prepare(size_t length, hlo_complex *scratch, hlo_cancellation *cancellation);

/* x[k] = the sum over j of x[j] exp(-2 pi i j k / n), in place. x has the plan's length n, and any step. */
void hlo_fft_forward(const hlo_fft_plan *plan, hlo_vector x);

/* The inverse: the same with the opposite sign in the exponent, divided by n. */
void hlo_fft_inverse(const hlo_fft_plan *plan, hlo_vector x);

#endif
