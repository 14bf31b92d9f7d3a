/* Transposes tiles, by squares that fit the registers. */
#ifndef HLO_TILE_MICRO_TRANSPOSE_H
#define HLO_TILE_MICRO_TRANSPOSE_H

#include "tile/micro/reorder.h"

typedef float v_four __attribute__((vector_size(16), aligned(1), may_alias));

#ifdef __clang__
#define FROM_FOURS(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define FROM_FOURS(a, b, ...) __builtin_shuffle(a, b, (int32_t __attribute__((vector_size(16)))){__VA_ARGS__})
#endif

INLINE void turn_square(v_four square[4])
{
    v_four ab_low = FROM_FOURS(square[0], square[1], 0, 4, 1, 5),
           ab_high = FROM_FOURS(square[0], square[1], 2, 6, 3, 7);
    v_four cd_low = FROM_FOURS(square[2], square[3], 0, 4, 1, 5),
           cd_high = FROM_FOURS(square[2], square[3], 2, 6, 3, 7);

    square[0] = FROM_FOURS(ab_low, cd_low, 0, 1, 4, 5);
    square[1] = FROM_FOURS(ab_low, cd_low, 2, 3, 6, 7);
    square[2] = FROM_FOURS(ab_high, cd_high, 0, 1, 4, 5);
    square[3] = FROM_FOURS(ab_high, cd_high, 2, 3, 6, 7);
}

INLINE void transpose_four(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_column)
{
    v_four square[4];

    UNROLLED
    for (ptrdiff_t i = 0; i < 4; i++)
        square[i] = *(const v_four *)(from + i * from_column);
    turn_square(square);
    UNROLLED
    for (ptrdiff_t i = 0; i < 4; i++)
        *(v_four *)(to + i * to_row) = square[i];
}

/* Zipping the first half of the vectors with the second, once for each bit of a lane's index, trades the two indices.
 */
INLINE void transpose_vectors(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_column)
{
    v_bits square[LANES], zipped[LANES];

    UNROLLED
    for (ptrdiff_t i = 0; i < LANES; i++)
        square[i] = load(from + i * from_column);
    UNROLLED
    for (int bit = 1; bit < LANES; bit *= 2) {
        UNROLLED
        for (size_t i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = SHUFFLE(square[i], square[i + LANES / 2], ZIPPED, 0);
            zipped[2 * i + 1] = SHUFFLE(square[i], square[i + LANES / 2], ZIPPED, 1);
        }
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            square[i] = zipped[i];
    }
    UNROLLED
    for (ptrdiff_t i = 0; i < LANES; i++)
        store(to + i * to_row, square[i]);
}

/* Elements of 8 bytes go by squares of whole cache lines, each of which is some squares of pieces. */
enum { WIDE_ELEMENT = 8, WIDE_IN_A_LINE = HLO_TILE_BYTES / WIDE_ELEMENT, WIDE_IN_A_PIECE = PIECE / WIDE_ELEMENT };

INLINE void transpose_lines(char *to, ptrdiff_t to_row, const char *from, ptrdiff_t from_column)
{
    for (ptrdiff_t r = 0; r < WIDE_IN_A_LINE; r += WIDE_IN_A_PIECE) {
        UNROLLED
        for (ptrdiff_t c = 0; c < WIDE_IN_A_LINE; c += WIDE_IN_A_PIECE)
            transpose_pieces(WIDE_ELEMENT, to + r * to_row + c * WIDE_ELEMENT, to_row,
                             from + c * from_column + r * WIDE_ELEMENT, from_column);
    }
}

/* A last square that would stick out is moved back, over its neighbour. Small squares go along the rows of `to`, since
 * a cache line that is half written costs more than one that is half read. */
INLINE void transpose_by(size_t side, size_t width, hlo_plane to, hlo_plane from, size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r += side) {
        size_t row = r + side <= rows ? r : rows - side;
        for (size_t c = 0; c < columns; c += side) {
            size_t column = c + side <= columns ? c : columns - side;
            char *corner = to.at + (ptrdiff_t)row * to.row + width * column;
            const char *source = from.at + (ptrdiff_t)column * from.column + width * row;
            if (width == WIDE_ELEMENT && side == WIDE_IN_A_LINE)
                transpose_lines(corner, to.row, source, from.column);
            else if (width != 4)
                transpose_pieces(width, corner, to.row, source, from.column);
            else if (side == 4)
                transpose_four(corner, to.row, source, from.column);
            else
                transpose_vectors(corner, to.row, source, from.column);
        }
    }
}

INLINE bool can_transpose(size_t rows, size_t columns, size_t width)
{
    bool has_kernel = width == 4 || (width <= 8 && !SAVES_CODE);

    return HAS_VECTORS && has_kernel && rows * width >= PIECE && columns * width >= PIECE;
}

/* The rows of `to` and the columns of `from` are dense. Only vectors of a whole cache line make up for their shuffles'
 * cost. */
static void transpose(hlo_plane to, hlo_plane from, size_t rows, size_t columns, size_t width)
{
    if (width == 1 && !SAVES_CODE)
        transpose_by(PIECE, 1, to, from, rows, columns);
    else if (width == 2 && !SAVES_CODE)
        transpose_by(PIECE / 2, 2, to, from, rows, columns);
    else if (width == WIDE_ELEMENT && rows >= WIDE_IN_A_LINE && columns >= WIDE_IN_A_LINE && !SAVES_CODE)
        transpose_by(WIDE_IN_A_LINE, WIDE_ELEMENT, to, from, rows, columns);
    else if (width == WIDE_ELEMENT && !SAVES_CODE)
        transpose_by(WIDE_IN_A_PIECE, WIDE_ELEMENT, to, from, rows, columns);
    else if (VECTOR_BYTES == HLO_TILE_BYTES && rows >= LANES && columns >= LANES)
        transpose_by(LANES, 4, to, from, rows, columns);
    else
        transpose_by(4, 4, to, from, rows, columns);
}

/* Within each four lanes: half 0 or 1 of a in turn with that of b, by single lanes or by pairs. */
#define LANES_IN_TURN(half, i) ((i) / 4 * 4 + 2 * (half) + (i) % 4 / 2 + (i) % 2 * LANES)
#define PAIRS_IN_TURN(half, i) ((i) / 4 * 4 + 2 * (half) + (i) % 2 + (i) % 4 / 2 * LANES)

/* The rows from `done` on, a vector of them at a time, as squares of four by four side by side. */
INLINE void zip_strips(size_t ways, const hlo_zip_job *given, size_t done)
{
    const hlo_zip_job job = *given;

    for (; HAS_VECTORS && done + LANES <= job.count; done += LANES) {
        v_bits in[4];
        UNROLLED
        for (size_t i = 0; i < 4; i++)
            in[i] = load(job.strips[i < ways ? i : 0] + 4 * done);

        v_bits ab_low = SHUFFLE(in[0], in[1], LANES_IN_TURN, 0), ab_high = SHUFFLE(in[0], in[1], LANES_IN_TURN, 1);
        v_bits cd_low = SHUFFLE(in[2], in[3], LANES_IN_TURN, 0), cd_high = SHUFFLE(in[2], in[3], LANES_IN_TURN, 1);
        v_bits rows[] = {SHUFFLE(ab_low, cd_low, PAIRS_IN_TURN, 0), SHUFFLE(ab_low, cd_low, PAIRS_IN_TURN, 1),
                         SHUFFLE(ab_high, cd_high, PAIRS_IN_TURN, 0), SHUFFLE(ab_high, cd_high, PAIRS_IN_TURN, 1)};
        char *to = job.to + (ptrdiff_t)done * job.stride;
        fetch_beyond(to);
        UNROLLED
        for (size_t i = 0; i < LANES; i++, to += job.stride) {
            v_four row;
            memcpy(&row, (const char *)&rows[i % 4] + i / 4 * sizeof row, sizeof row);
            memcpy(to, &row, 4 * ways);
        }
    }
    for (; done < job.count; done++)
        for (size_t i = 0; i < ways; i++)
            memcpy(job.to + (ptrdiff_t)done * job.stride + 4 * i, job.strips[i] + 4 * done, 4);
}

/* Element i of strip s goes to lane (3 i + s) % LANES of one of three vectors, and no two of a strip to the same lane.
 * 11 is the inverse of 3, for any number of lanes up to 16. */
#define FOR_THIRD(s, i) (((i) + LANES - (s)) * 11 % LANES)
#define IF_SECOND(v, i) (((v)*LANES + (i)) % 3 == 1 ? LANES + (i) : (i))
#define IF_LAST(v, i) (((v)*LANES + (i)) % 3 == 2 ? LANES + (i) : (i))

/* Where rows of two or three follow each other, they fill whole vectors. Gives how many rows it has done. */
INLINE size_t zip_densely(size_t ways, const hlo_zip_job *given)
{
    const hlo_zip_job job = *given;
    size_t done = 0;

    for (char *to = job.to; done + LANES <= job.count; done += LANES, to += ways * VECTOR_BYTES) {
        v_bits a = load(job.strips[0] + 4 * done), b = load(job.strips[1] + 4 * done),
               c = load(job.strips[ways - 1] + 4 * done);
        if (ways == 2) {
            store(to, SHUFFLE(a, b, ZIPPED, 0));
            store(to + VECTOR_BYTES, SHUFFLE(a, b, ZIPPED, 1));
            continue;
        }
        a = SHUFFLE(a, a, FOR_THIRD, 0);
        b = SHUFFLE(b, b, FOR_THIRD, 1);
        c = SHUFFLE(c, c, FOR_THIRD, 2);
        store(to, SHUFFLE(SHUFFLE(a, b, IF_SECOND, 0), c, IF_LAST, 0));
        store(to + VECTOR_BYTES, SHUFFLE(SHUFFLE(a, b, IF_SECOND, 1), c, IF_LAST, 1));
        store(to + 2 * VECTOR_BYTES, SHUFFLE(SHUFFLE(a, b, IF_SECOND, 2), c, IF_LAST, 2));
    }
    return done;
}

HLO_KERNEL_LINKAGE void hlo_micro_ZIP(const void *given)
{
    const hlo_zip_job *job = given;
    bool is_dense = job->stride == (ptrdiff_t)(job->ways * sizeof(int32_t));

    if (!HAS_VECTORS)
        zip_strips(job->ways, job, 0);
    else if (job->ways == 2)
        zip_strips(2, job, is_dense ? zip_densely(2, job) : 0);
    else if (job->ways == 3)
        zip_strips(3, job, is_dense ? zip_densely(3, job) : 0);
    else
        zip_strips(4, job, 0);
}

#endif
