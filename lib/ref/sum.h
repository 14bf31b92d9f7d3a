/* Every reference sum goes through here. Terms are added in ascending row-major order, in their compute class, and
 * the total is rounded once. For f64 and c128, which have no wider class, what each product and each addition
 * loses is summed too. */
#ifndef HLO_REF_SUM_H
#define HLO_REF_SUM_H

#include "ref/ref.h"
#include "tensor/loop.h"

typedef struct hlo_sum hlo_sum;

/* What differs between the classes, so that a kernel links only its own. */
typedef struct {
    void (*multiply)(hlo_sum *sum, hlo_number *terms, const hlo_number *factors, size_t count);
    void (*add)(hlo_sum *sum, const hlo_number *terms, size_t count);
    hlo_number (*total)(const hlo_sum *sum);
} hlo_arithmetic;

extern const hlo_arithmetic hlo_int_arithmetic, hlo_real_arithmetic, hlo_complex_arithmetic;

struct hlo_sum {
    const hlo_frame *frame;
    const hlo_arithmetic *arithmetic;
    const hlo_view *result;
    bool is_compensated;
    hlo_number total, lost;
};

/* Starts a sum for an element of `result`, from the scalar `init`, or from zero if that is NULL. */
void hlo_sum_begin(hlo_sum *sum, const hlo_frame *frame, const hlo_arithmetic *arithmetic, const hlo_view *result,
                   const hlo_view *init);

/* Adds x[a] along a row from element `first` on. */
void hlo_sum_row(hlo_sum *sum, hlo_axis row, const hlo_view *x, ptrdiff_t first);

static inline void hlo_sum_element(hlo_sum *sum, const hlo_view *x, ptrdiff_t index)
{
    hlo_sum_row(sum, (hlo_axis){.size = 1}, x, index);
}

/* Adds x[a] * y[b] along a row. An `x` of NULL is zeros, which still make NaN of an infinity. */
void hlo_sum_products(hlo_sum *sum, hlo_axis row, const hlo_view *x, ptrdiff_t x_first, const hlo_view *y,
                      ptrdiff_t y_first);

/* Rounds the sum into element `index` of the result. */
void hlo_sum_end(const hlo_sum *sum, ptrdiff_t index);

/* The ops that sum. Their kernels pass their class's arithmetic; the judge passes one that rounds as others may. */
typedef void hlo_summing_op(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic);
hlo_summing_op hlo_dot_general_with, hlo_ragged_dot_with, hlo_convolution_with, hlo_sum_with, hlo_window_sum_with;

/* Defines the op's kernel for each class. */
#define HLO_SUM_KERNEL(name, class, function)                                  \
    hlo_status hlo_ref_##name##_##class(hlo_frame * frame, const hlo_node *op) \
    {                                                                          \
        function(frame, op, &hlo_##class##_arithmetic);                        \
        return HLO_OK;                                                         \
    }
#define HLO_SUM_KERNELS_BY(name, function) \
    HLO_SUM_KERNEL(name, int, function) HLO_SUM_KERNEL(name, real, function) HLO_SUM_KERNEL(name, complex, function)
#define HLO_SUM_KERNELS(name) HLO_SUM_KERNELS_BY(name, hlo_##name##_with)

#endif
