#include "run/kernels.h"

#include "ref/ref.h"

static const struct {
    hlo_kernel function;
    const char *name;
} kernels[HLO_OP_LIMIT][HLO_KERNELS_PER_OP + 1] = {
/* The spare last column keeps the row of an op without kernels from being empty, which C does not allow. */
#define HLO_KERNEL(class, function) [class] = {function, #function},
#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule, kernels, meaning) \
    [number] = {HLO_KERNELS_##kernels[HLO_KERNELS_PER_OP] = {NULL, NULL}},
#include "op/ops.def"
#undef HLO_OP
#undef HLO_KERNEL
};

unsigned hlo_kernel_id(const hlo_node *op)
{
    unsigned opcode = hlo_opcode_of(op), variant = HLO_CLASS_COUNT;

    if (!kernels[opcode][variant].function && hlo_operand_count(op) > 0)
        variant = hlo_class_of(hlo_operand_shape(op, 0).dtype);
    return kernels[opcode][variant].function ? opcode * HLO_KERNELS_PER_OP + variant : 0;
}

hlo_kernel hlo_kernel_function(unsigned id)
{
    return id < HLO_KERNEL_LIMIT ? kernels[id / HLO_KERNELS_PER_OP][id % HLO_KERNELS_PER_OP].function : NULL;
}

const char *hlo_kernel_name(unsigned id)
{
    return id < HLO_KERNEL_LIMIT ? kernels[id / HLO_KERNELS_PER_OP][id % HLO_KERNELS_PER_OP].name : NULL;
}

bool hlo_has_work(const hlo_node *op)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (hlo_shape_bytes(hlo_result_shape(op, i)) > 0)
            return true;
    return hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_EFFECT;
}

_Static_assert(HLO_KERNEL_LIMIT <= HLO_FIRST_STEP_ID, "no kernel has the id of a step");

size_t hlo_list_needs(const hlo_tile_needs *needs, uint16_t *ids)
{
    size_t count = 0;

    for (unsigned code = 0; code < HLO_STEP_LIMIT; code++)
        if (needs->steps[code])
            ids[count++] = (uint16_t)(HLO_FIRST_STEP_ID + code);
    for (unsigned code = 0; code < HLO_MICRO_LIMIT; code++)
        if (needs->micro[code])
            ids[count++] = (uint16_t)(HLO_FIRST_MICRO_ID + code);
    return count;
}
