/* What the two ways to write a quantized op share. A quantization is a type's list, as op/graph.h lays it out. */
#ifndef HLO_PLAN_QUANTIZE_H
#define HLO_PLAN_QUANTIZE_H

#include "graph/copy.h"

/* The copier's `user`. */
typedef struct {
    bool keeps_integers;
    int64_t *largest; /* by the original's value: a bound on its stored integers' magnitudes, or 0 if none is known */
} hlo_unquantizer;

/* Empty if the type is not quantized. */
static inline hlo_list hlo_quantization_of(const hlo_copier *copier, hlo_type type)
{
    return hlo_type_quantization(hlo_module_graph(copier->from), type);
}

static inline int64_t hlo_scale_count(hlo_list quantization)
{
    return (quantization.count - HLO_QUANT_PAIRS) / 2;
}

static inline int64_t hlo_zero_point_at(hlo_list quantization, int64_t index)
{
    return quantization.at[HLO_QUANT_PAIRS + 2 * index + 1];
}

static inline bool hlo_has_zero_points(hlo_list quantization)
{
    for (int64_t i = 0; i < hlo_scale_count(quantization); i++)
        if (hlo_zero_point_at(quantization, i) != 0)
            return true;
    return false;
}

/* A tensor of `shape` that has a vector of `numbers` along `axis`; or their only one everywhere, if that is -1. */
hlo_value hlo_emit_per_axis(hlo_copier *copier, hlo_tensor numbers, int64_t axis, hlo_shape shape);

/* Adds them to `x` or subtracts them, in its element type. */
hlo_value hlo_apply_zero_points(hlo_copier *copier, hlo_opcode op, hlo_value x, hlo_list quantization);

/* The integers to store for floats that are already divided by the scale. */
hlo_value hlo_round_to_storage(hlo_copier *copier, hlo_value steps, hlo_list quantization);

/* quantize_integers.c: a rewrite that gives false for an op which must go through floats. */
bool hlo_compute_in_integers(hlo_copier *copier, const hlo_node *op);

#endif
