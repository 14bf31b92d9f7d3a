/* What the rewrites of ops share. Each builds what stands for the op in hand, and gives its first result. */
#ifndef HLO_FORMAT_MLIR_REWRITE_H
#define HLO_FORMAT_MLIR_REWRITE_H

#include "format/mlir/import.h"

enum { ANY = -1 };

typedef struct mlir_rewrite {
    const char *name; /* or a pattern */
    mlir_treatment treatment;
    hlo_value (*build)(mlir_step *step);
    int operand_count, result_count; /* or ANY */
} mlir_rewrite;

static inline hlo_shape operand_shape(const mlir_step *step, size_t index)
{
    return hlo_shape_of_value(step->builder, step->operands[index]);
}

static inline hlo_shape result_shape(const mlir_step *step)
{
    return hlo_type_shape(hlo_builder_graph(step->builder), step->types[0]);
}

/* first, first + 1, ..., in `room`, which holds HLO_MAX_RANK. */
static inline hlo_list range(int64_t first, int64_t count, int64_t *room)
{
    hlo_list list = {room, (int)hlo_clamp(0, count, HLO_MAX_RANK)};

    for (int i = 0; i < list.count; i++)
        room[i] = first + i;
    return list;
}

/* rewrite_chlo.c */
hlo_value hlo_mlir_build_constant_like(mlir_step *step);
hlo_value hlo_mlir_build_broadcasting(mlir_step *step);

/* rewrite_scalars.c: the row of an op of the dialects arith, tensor, shape and cf, or NULL. */
const mlir_rewrite *hlo_mlir_scalar_rewrite(const char *name);

/* rewrite_einsum.c */
hlo_value hlo_mlir_build_einsum(mlir_step *step);

#endif
