/* Divides an op's scratch into rooms, and moves the members of its batch in and out. */
#include "tile/matrices/matrices.h"

hlo_status hlo_mat_begin(hlo_frame *frame, const hlo_node *op, hlo_mat_work *work)
{
    hlo_shape shape = hlo_operand_shape(op, 0);
    hlo_room_size sizes[HLO_ROOM_COUNT];
    char *scratch = hlo_scratch(frame, op);
    double *next = (double *)(void *)(scratch + (-(uintptr_t)scratch & (HLO_TILE_BYTES - 1)));

    HLO_TRY(hlo_choose_isa(frame));
    work->frame = frame;
    work->micro = frame->isa->micro;
    work->member_count = (ptrdiff_t)hlo_dims_product(shape, 0, shape.rank - 2);
    work->is_f32 = shape.dtype == HLO_F32;
    hlo_size_rooms(op, sizes);
    for (int i = 0; i < HLO_ROOM_COUNT; i++) {
        hlo_mat room = {next, (ptrdiff_t)sizes[i].rows, (ptrdiff_t)sizes[i].columns,
                        (ptrdiff_t)hlo_room_stride(sizes[i]), 1};
        work->rooms[i] = room;
        /* Micro-kernels read the padding, so it must be finite, and a subnormal would slow them down. */
        for (ptrdiff_t r = 0; r < room.rows; r++, next += room.down)
            memset(next + ((room.columns - 1) & -HLO_MATRIX_LANES), 0, HLO_TILE_BYTES);
    }
    return HLO_OK;
}

typedef enum { FROM_F32, TO_F32, FROM_F64, TO_F64 } direction;

static inline __attribute__((always_inline)) void move_element(direction way, double *wide, char *stored,
                                                               ptrdiff_t index)
{
    switch (way) {
    case FROM_F32: *wide = (double)((float *)(void *)stored)[index]; break;
    case TO_F32: ((float *)(void *)stored)[index] = (float)*wide; break;
    case FROM_F64: *wide = ((double *)(void *)stored)[index]; break;
    case TO_F64: ((double *)(void *)stored)[index] = *wide; break;
    }
}

/* Four neighbours at a time, which the compiler makes vectors of. */
static inline __attribute__((always_inline)) void move_dense_row(direction way, double *restrict wide,
                                                                 char *restrict stored, ptrdiff_t count)
{
    ptrdiff_t c = 0;

    for (; c + 4 <= count; c += 4)
        for (ptrdiff_t i = 0; i < 4; i++)
            move_element(way, wide + c + i, stored, c + i);
    for (; c < count; c++)
        move_element(way, wide + c, stored, c);
}

static inline __attribute__((always_inline)) void move_member(const hlo_mat_work *work, direction way, hlo_mat wide,
                                                              char *tensor, ptrdiff_t member)
{
    /* A transpose goes by bands of columns, so that it uses each cache line whole on both sides. */
    enum { BAND = 32 };
    ptrdiff_t width = way == FROM_F32 || way == TO_F32 ? sizeof(float) : sizeof(double);
    char *stored = tensor + member * wide.rows * wide.columns * width;

    if (wide.right == 1) {
        for (ptrdiff_t r = 0; r < wide.rows && (r % BAND != 0 || hlo_mat_goes_on(work)); r++)
            move_dense_row(way, hlo_mat_at(wide, r, 0), stored + r * wide.columns * width, wide.columns);
        return;
    }
    for (ptrdiff_t first = 0; first < wide.columns && hlo_mat_goes_on(work); first += BAND) {
        ptrdiff_t end = hlo_least(first + BAND, wide.columns);
        for (ptrdiff_t r = 0; r < wide.rows; r++)
            for (ptrdiff_t c = first; c < end; c++)
                move_element(way, hlo_mat_at(wide, r, c), stored, r * wide.columns + c);
    }
}

void hlo_mat_widen(const hlo_mat_work *work, hlo_mat to, const char *tensor, ptrdiff_t member)
{
    if (work->is_f32)
        move_member(work, FROM_F32, to, (char *)tensor, member);
    else
        move_member(work, FROM_F64, to, (char *)tensor, member);
}

void hlo_mat_narrow(const hlo_mat_work *work, char *tensor, ptrdiff_t member, hlo_mat from)
{
    if (work->is_f32)
        move_member(work, TO_F32, from, tensor, member);
    else
        move_member(work, TO_F64, from, tensor, member);
}
