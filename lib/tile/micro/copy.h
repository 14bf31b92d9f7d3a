/* Moves a tile of elements between any two strided planes. */
#ifndef HLO_TILE_MICRO_COPY_H
#define HLO_TILE_MICRO_COPY_H

#include "tile/micro/transpose.h"

/* From here on, the C library's copy is worth its call. */
enum { LONG_RUN_BYTES = 2048 };

INLINE void copy_run(char *to, const char *from, size_t bytes)
{
    size_t done = 0;

    if (bytes < VECTOR_BYTES) {
        copy_few(to, from, bytes);
        return;
    }
    for (; done + 2 * VECTOR_BYTES <= bytes; done += 2 * VECTOR_BYTES) {
        v_bits first = load(from + done), second = load(from + done + VECTOR_BYTES);
        store(to + done, first);
        store(to + done + VECTOR_BYTES, second);
    }
    if (done + VECTOR_BYTES < bytes) {
        store(to + done, load(from + done));
        done += VECTOR_BYTES;
    }
    /* A wide vector that overlaps the one before it mostly straddles two cache lines, so half of one serves if it can.
     */
    if (VECTOR_BYTES == HLO_TILE_BYTES && done < bytes && bytes - done <= VECTOR_BYTES / 2)
        memcpy(to + bytes - VECTOR_BYTES / 2, from + bytes - VECTOR_BYTES / 2, VECTOR_BYTES / 2);
    else if (done < bytes)
        store(to + bytes - VECTOR_BYTES, load(from + bytes - VECTOR_BYTES));
}

static void copy_runs(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_row, size_t rows, size_t bytes)
{
    for (size_t r = 0; r < rows; r++, to += to_row, from += from_row) {
        if (bytes >= LONG_RUN_BYTES && HAS_VECTORS)
            memmove(to, from, bytes);
        else
            copy_run(to, from, bytes);
    }
}

/* An element of up to 8 bytes, repeated. */
INLINE v_bits repeat(const char *element, size_t width)
{
    uint16_t half;

    if (width >= 4)
        return load_splat(element, width);
    if (width == 2)
        memcpy(&half, element, sizeof half);
    else
        half = (uint16_t)(*(const uint8_t *)element * 0x101);
    return SPLAT_S32((int32_t)(half * UINT32_C(0x10001)));
}

HLO_KERNEL_LINKAGE void hlo_micro_FILL(const void *given)
{
    const hlo_fill_job job = *(const hlo_fill_job *)given;
    v_bits value;

    if (job.width <= 8)
        value = repeat(job.element, job.width);
    for (size_t done = 0; job.width > 8 && done < VECTOR_BYTES; done += 16)
        memcpy((char *)&value + done, job.element, 16);
    for (size_t done = 0; done < job.bytes; done += VECTOR_BYTES)
        store(job.to + done, value);
}

HLO_KERNEL_LINKAGE void hlo_micro_COUNT(const void *given)
{
    const hlo_count_job job = *(const hlo_count_job *)given;
    v_u32 numbers = (v_u32)LANE_INDICES * (uint32_t)job.step + (uint32_t)job.first;

    for (size_t i = 0; job.width == 8 && i < job.count; i++)
        ((int64_t *)(void *)job.to)[i] = job.first + (ptrdiff_t)i * job.step;
    for (size_t i = 0; job.width == 4 && i < job.count; i += LANES, numbers += LANES * (uint32_t)job.step)
        store_up_to(job.to + 4 * i, (v_bits)numbers, 4 * (job.count - i));
}

/* Less than a vector. Two pieces of it overlap, and both start at an element, since they are longer than one. */
INLINE void fill_few(char *to, v_bits value, size_t bytes)
{
    UNROLLED
    for (size_t size = VECTOR_BYTES / 2; size >= HLO_FEWEST_FILLED / 2; size /= 2) {
        if (bytes >= size) {
            memcpy(to, &value, size);
            memcpy(to + bytes - size, &value, size);
            return;
        }
    }
}

static void fill_runs(hlo_plane to, hlo_plane from, size_t rows, size_t bytes, size_t width)
{
    for (size_t r = 0; r < rows && bytes < VECTOR_BYTES; r++, to.at += to.row, from.at += from.row)
        fill_few(to.at, repeat(from.at, width), bytes);
    for (size_t r = 0; r < rows && bytes >= VECTOR_BYTES; r++, to.at += to.row, from.at += from.row) {
        v_bits value = repeat(from.at, width);
        for (size_t done = 0; done + VECTOR_BYTES < bytes; done += VECTOR_BYTES)
            store(to.at + done, value);
        store(to.at + bytes - VECTOR_BYTES, value);
    }
}

/* Goes down `count` elements of a constant `width`. */
INLINE void copy_strided(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count, size_t width)
{
    for (; count >= 4 && HAS_VECTORS && (!SAVES_CODE || width == 4);
         count -= 4, to += 4 * to_step, from += 4 * from_step) {
        UNROLLED
        for (ptrdiff_t i = 0; i < 4; i++)
            memcpy(to + i * to_step, from + i * from_step, width);
    }
    for (; count > 0; count--, to += to_step, from += from_step)
        memcpy(to, from, width);
}

/* The vectors of a step reach past its last element, so the last step goes by elements. */
INLINE void gather_every(size_t step, char *to, const char *from, size_t count)
{
    /* A nest mostly takes the elements in between too, so each of them fetches its own part of the next tile. */
    size_t ahead = 4 * step * count + (uintptr_t)from / 4 % step * VECTOR_BYTES;

    for (; count > LANES; count -= LANES, to += VECTOR_BYTES, from += step * VECTOR_BYTES) {
        fetch_for_later(from, ahead);
        store(to, load_every(step, from));
    }
    copy_strided(to, 4, from, (ptrdiff_t)(4 * step), count, 4);
}

INLINE void copy_backward(char *to, const char *from, size_t count)
{
    for (; count >= LANES; count -= LANES, to += VECTOR_BYTES, from -= VECTOR_BYTES) {
        v_bits backward = load(from + 4 - VECTOR_BYTES);
        store(to, SWAP_LANES(backward, LANES - 1));
    }
    copy_strided(to, 4, from, -4, count, 4);
}

static void copy_fours(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count)
{
    if (!HAS_VECTORS || to_step != 4)
        copy_strided(to, to_step, from, from_step, count, 4);
    else if (from_step == -4)
        copy_backward(to, from, count);
    else if (from_step == 8)
        gather_every(2, to, from, count);
    else if (from_step == 12)
        gather_every(3, to, from, count);
    else if (from_step == 16)
        gather_every(4, to, from, count);
    else
        copy_strided(to, to_step, from, from_step, count, 4);
}

INLINE void copy_others(char *to, ptrdiff_t to_step, const char *from, ptrdiff_t from_step, size_t count, size_t width)
{
    bool has_pieces = !SAVES_CODE && to_step == (ptrdiff_t)width && from_step % (ptrdiff_t)width == 0;
    ptrdiff_t done = has_pieces ? (ptrdiff_t)copy_by_pieces(width, to, from, from_step, count) : 0;

    copy_strided(to + done * to_step, to_step, from + done * from_step, from_step, count - (size_t)done, width);
}

static void copy_elements(hlo_plane to, hlo_plane from, size_t rows, size_t columns, size_t width)
{
    for (size_t r = 0; r < rows; r++, to.at += to.row, from.at += from.row) {
        switch (width) {
        case 1: copy_others(to.at, to.column, from.at, from.column, columns, 1); break;
        case 2: copy_others(to.at, to.column, from.at, from.column, columns, 2); break;
        case 4: copy_fours(to.at, to.column, from.at, from.column, columns); break;
        case 8: copy_others(to.at, to.column, from.at, from.column, columns, 8); break;
        case 12: copy_strided(to.at, to.column, from.at, from.column, columns, 12); break;
        case 16: copy_strided(to.at, to.column, from.at, from.column, columns, 16); break;
        case 20: copy_strided(to.at, to.column, from.at, from.column, columns, 20); break;
        default: copy_strided(to.at, to.column, from.at, from.column, columns, 24); break;
        }
    }
}

static bool is_element_width(size_t bytes)
{
    return bytes == 1 || bytes == 2 || (bytes <= 24 && bytes % 4 == 0);
}

static hlo_plane turned(hlo_plane plane)
{
    return (hlo_plane){plane.at, plane.column, plane.row};
}

static __attribute__((noinline)) void copy_scattered(const hlo_copy_job *job)
{
    const hlo_plane to = job->to, from = job->from;
    size_t rows = job->rows, columns = job->columns, width = job->width, bytes = columns * width;
    ptrdiff_t dense = (ptrdiff_t)width;

    if (to.column == dense && from.column == dense) {
        /* A short row moves as one element. */
        copy_elements(turned(to), turned(from), 1, rows, bytes);
    } else if (to.column == dense && from.column == 0 && columns >= HLO_FEWEST_FILLED && width <= 8) {
        fill_runs(to, from, rows, bytes, width);
    } else if (can_transpose(rows, columns, width) && to.column == dense && from.row == dense) {
        transpose(to, from, rows, columns, width);
    } else if (can_transpose(rows, columns, width) && to.row == dense && from.column == dense) {
        transpose(turned(to), turned(from), columns, rows, width);
    } else if (columns < 8 && rows > columns) {
        copy_elements(turned(to), turned(from), columns, rows, width);
    } else {
        copy_elements(to, from, rows, columns, width);
    }
}

/* Most tiles are runs, and many are so small that getting to the copy takes longer than making it. */
HLO_KERNEL_LINKAGE void hlo_micro_COPY(const void *given)
{
    const hlo_copy_job *job = given;
    ptrdiff_t width = (ptrdiff_t)job->width;
    size_t bytes = job->columns * job->width;
    bool has_runs = job->columns == 1 || (job->to.column == width && job->from.column == width);

    if (has_runs && (job->rows == 1 || (job->to.row == (ptrdiff_t)bytes && job->from.row == (ptrdiff_t)bytes)))
        copy_runs(job->to.at, 0, job->from.at, 0, 1, job->rows * bytes);
    else if (has_runs && !is_element_width(bytes))
        copy_runs(job->to.at, job->to.row, job->from.at, job->from.row, job->rows, bytes);
    else
        copy_scattered(job);
}

#endif
