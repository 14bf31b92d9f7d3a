/* Packs a dot's panels. */
#ifndef HLO_TILE_MICRO_PACK_H
#define HLO_TILE_MICRO_PACK_H

#include "tile/micro/vector.h"

INLINE void pack_row(char *to, const char *from, size_t bytes_left)
{
    UNROLLED
    for (size_t j = 0; j < HLO_TILE_BYTES; j += VECTOR_BYTES) {
        if (bytes_left >= HLO_TILE_BYTES)
            store(to + j, load(from + j));
        else
            store(to + j, j < bytes_left ? load_up_to(from + j, bytes_left - j) : (v_bits){0});
    }
}

/* Several rows at a time, so that each panel is written in runs while each row is read in order. */
HLO_KERNEL_LINKAGE void hlo_micro_PACK_ROWS(const void *given)
{
    enum { TOGETHER = 8 };
    const hlo_pack_job job = *(const hlo_pack_job *)given;
    size_t bytes = job.columns * job.width;

    for (size_t first = 0; first < job.rows; first += TOGETHER) {
        size_t count = job.rows - first < TOGETHER ? job.rows - first : TOGETHER;
        for (size_t done = 0; done < bytes; done += HLO_TILE_BYTES) {
            char *to = job.panels + (ptrdiff_t)(done / HLO_TILE_BYTES) * job.panel_stride + first * HLO_TILE_BYTES;
            const char *at = job.from + (ptrdiff_t)first * job.stride + done;
            for (size_t r = 0; r < count; r++, to += HLO_TILE_BYTES, at += job.stride) {
                fetch_at(at, TOGETHER * job.stride);
                pack_row(to, at, bytes - done);
            }
        }
    }
}

/* Elements of 1 or 2 bytes in the lanes' low bits; with their signs, if `as_s16`. */
INLINE v_u32 load_narrow(size_t width, bool as_s16, const char *from, size_t count)
{
    v_u8 bytes = {0};
    v_u16 halves = {0};

    if (count >= LANES)
        memcpy(width == 1 ? (void *)&bytes : (void *)&halves, from, width * LANES);
    else
        copy_few(width == 1 ? (char *)&bytes : (char *)&halves, from, width * count);
    if (width == 2)
        return (v_u32)widen_u16(halves);
    return as_s16 ? (v_u32)widen_s8(bytes) & 0xffff : (v_u32)widen_u8(bytes);
}

/* The first row's bits go to the lowest address, where a row of `a` has them too. */
INLINE void pack_groups_of(size_t group, size_t width, bool is_signed, const hlo_pack_job *job)
{
    enum { AHEAD = 8 };

    for (size_t first = 0; first < job->rows; first += group) {
        const char *row = job->from + (ptrdiff_t)first * job->stride;
        char *step = job->panels + first / group * HLO_TILE_BYTES;
        for (size_t done = 0; done < (job->columns + 15) / 16 * 16; done += LANES) {
            v_u32 lanes = {0};
            UNROLLED
            for (size_t i = 0; i < group; i++) {
                size_t place = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? group - 1 - i : i;
                if (first + i < job->rows && done < job->columns) {
                    const char *at = row + (ptrdiff_t)i * job->stride + done * width;
                    fetch_at(at, AHEAD * job->stride);
                    lanes |= load_narrow(width, is_signed, at, job->columns - done) << (place * 32 / group);
                }
            }
            store(step + (ptrdiff_t)(done / 16) * job->panel_stride + done % 16 * 4, (v_bits)lanes);
        }
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_PACK_GROUPS(const void *given)
{
    const hlo_pack_job copy = *(const hlo_pack_job *)given, *job = &copy;

    if (job->group == 4)
        pack_groups_of(4, 1, false, job);
    else if (job->width == 2)
        pack_groups_of(2, 2, false, job);
    else
        pack_groups_of(2, 1, job->is_signed, job);
}

#endif
