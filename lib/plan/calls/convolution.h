/* What cuDNN's convolutions share. Each call describes a forward convolution, in which an *input* and a *filter* make
 * an *output*, and computes one of the three from the other two.
 *
 * The rewrites work in one *standard order* of dimensions: batch, space, features for the input and the output, and
 * space, input features, output features for the filter. An array of 8-bit integers may be *vectorized*: an extra
 * dimension, whose label is ?, holds 4 or 32 neighbouring features. In the standard order it is merged with them. */
#ifndef HLO_PLAN_CALLS_CONVOLUTION_H
#define HLO_PLAN_CALLS_CONVOLUTION_H

#include "plan/calls/config.h"

typedef enum { CONV_INPUT, CONV_FILTER, CONV_OUTPUT, CONV_ROLES } conv_role;

enum { MAX_SPATIAL = 10 }; /* each has a digit as its label */

typedef struct {
    known_call *call;
    call_fields config;
    int spatial_rank;
    int64_t groups;
    int64_t strides[MAX_SPATIAL], padding[2 * MAX_SPATIAL], input_dilation[MAX_SPATIAL], filter_dilation[MAX_SPATIAL],
        reversal[MAX_SPATIAL];
    /* For each array, its dimensions in the standard order, with a vector dimension after the one that it belongs to.
     */
    int64_t order[CONV_ROLES][MAX_SPATIAL + 3];
    int ranks[CONV_ROLES];
} cudnn_conv;

/* Reads the call's window, labels and config. Gives false after an error. */
bool hlo_describe_convolution(known_call *call, cudnn_conv *conv);

/* The next operand, which has the dimensions of the array `role`, in the standard order. */
hlo_value hlo_take_standard(const cudnn_conv *conv, conv_role role);
/* Answers with `x`, which is in the standard order. */
void hlo_answer_standard(const cudnn_conv *conv, conv_role role, hlo_value x);
/* The size of the next result along dimension `index` of the standard order. */
int64_t hlo_wanted_standard(const cudnn_conv *conv, conv_role role, int index);

/* Takes the input and the filter, and gives the output in the standard order, as sums of the type that cuDNN adds in.
 */
hlo_value hlo_take_convolved(const cudnn_conv *conv);
/* Takes the bias of each output feature. */
hlo_value hlo_take_bias(const cudnn_conv *conv);

#endif
