/* Which results may lie in the place of an operand. Buffer planning and the check of an image both ask. */
#include "op/tile.h"

int hlo_updated_operand(const hlo_node *op, int result)
{
    if (hlo_has_nests(hlo_opcode_of(op)))
        return (int)hlo_list_or(hlo_attr_list(op, TILE_UPDATED), result, -1);
    return hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_UPDATE ? result : -1;
}

bool hlo_may_replace(const hlo_node *op, int result, int operand)
{
    if (!hlo_has_nests(hlo_opcode_of(op)))
        return hlo_ops[hlo_opcode_of(op)].role == HLO_ROLE_ELEMENTWISE;

    uint64_t replaceable = (uint64_t)hlo_list_or(hlo_attr_list(op, TILE_REPLACEABLE), result, 0);
    return operand < HLO_TILE_VIEWS && (replaceable >> operand & 1);
}
