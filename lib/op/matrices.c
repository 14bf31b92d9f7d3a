#include "op/matrices.h"

static void size_reflector_rooms(int64_t shorter, int64_t longer, hlo_room_size *rooms)
{
    rooms[HLO_ROOM_LINES] = (hlo_room_size){HLO_MATRIX_LINES, longer};
    if (shorter > HLO_REFLECTOR_BLOCK)
        rooms[HLO_ROOM_BLOCK] = (hlo_room_size){4 * HLO_REFLECTOR_BLOCK, longer};
}

static void size_svd_rooms(int64_t vectors, int64_t shorter, int64_t longer, hlo_room_size *rooms)
{
    const hlo_room_size square = {shorter, shorter};

    rooms[HLO_ROOM_MAIN] = (hlo_room_size){shorter, longer};
    if (hlo_svd_starts_with_qr(shorter, longer))
        rooms[HLO_ROOM_SQUARE] = square;
    if (vectors == HLO_SVD_NO_VECTORS)
        return;
    rooms[HLO_ROOM_OTHER] = (hlo_room_size){vectors == HLO_SVD_FULL ? longer : shorter, longer};
    rooms[HLO_ROOM_RIGHT] = rooms[HLO_ROOM_REFLECTORS] = square;
    rooms[HLO_ROOM_ROTATIONS] = (hlo_room_size){2, HLO_WAITING_SWEEPS * HLO_ROTATION_DOUBLES * shorter};
}

void hlo_size_rooms(const hlo_node *op, hlo_room_size rooms[HLO_ROOM_COUNT])
{
    hlo_opcode code = hlo_opcode_of(op);
    hlo_shape shape = hlo_operand_shape(op, code == HLO_OP_TILE_TRIANGULAR_SOLVE ? 1 : 0);
    int64_t m = shape.dims[shape.rank - 2], n = shape.dims[shape.rank - 1];
    int64_t shorter = hlo_min(m, n), longer = hlo_max(m, n);
    const hlo_room_size transposed = {n, m};

    for (int i = 0; i < HLO_ROOM_COUNT; i++)
        rooms[i] = (hlo_room_size){0, 0};
    rooms[HLO_ROOM_MAIN] = (hlo_room_size){m, n};
    rooms[HLO_ROOM_PANELS] = (hlo_room_size){
        1, hlo_min(longer, HLO_MATRIX_DEPTH) * hlo_align_up(hlo_min(longer, HLO_MATRIX_COLUMNS), HLO_MATRIX_LANES)};
    switch (code) {
    case HLO_OP_TILE_TRIANGULAR_SOLVE:
        if (!hlo_attr_int(op, SOLVE_LEFT_SIDE))
            rooms[HLO_ROOM_MAIN] = transposed;
        if (shape.dtype != HLO_F64)
            rooms[HLO_ROOM_OTHER] = (hlo_room_size){rooms[HLO_ROOM_MAIN].rows, rooms[HLO_ROOM_MAIN].rows};
        break;
    case HLO_OP_TILE_QR:
    case HLO_OP_TILE_FORM_Q:
        rooms[HLO_ROOM_MAIN] = transposed;
        if (code == HLO_OP_TILE_FORM_Q)
            rooms[HLO_ROOM_OTHER] = transposed;
        size_reflector_rooms(shorter, longer, rooms);
        break;
    case HLO_OP_TILE_EIGH:
        if (hlo_attr_int(op, EIGH_VECTORS)) {
            rooms[HLO_ROOM_OTHER] = transposed;
            rooms[HLO_ROOM_ROTATIONS] = (hlo_room_size){1, HLO_WAITING_SWEEPS * HLO_ROTATION_DOUBLES * n};
        }
        size_reflector_rooms(n, n, rooms);
        break;
    case HLO_OP_TILE_SVD:
        size_svd_rooms(hlo_attr_int(op, SVD_VECTORS), shorter, longer, rooms);
        size_reflector_rooms(shorter, longer, rooms);
        break;
    default: break;
    }
}
