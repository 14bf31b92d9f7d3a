/* Sums of floats, whose error must not grow with their length. `terms` is a constant wherever these are inlined. */
#ifndef HLO_TILE_MICRO_SUM_H
#define HLO_TILE_MICRO_SUM_H

#include "tile/micro/combine.h"

/* Elements of bf16 are widened as they are read, and summed as f32. */
typedef enum { F32_TERMS, F64_TERMS, BF16_TERMS } term_type;

enum { LEAF = 8 };

INLINE size_t sum_width(term_type terms)
{
    return terms == F64_TERMS ? sizeof(double) : sizeof(float);
}

INLINE v_bits add_terms(term_type terms, v_bits a, v_bits b)
{
    return terms == F64_TERMS ? combine_ADD_F64(a, b) : combine_ADD_F32(a, b);
}

INLINE v_bits subtract_terms(term_type terms, v_bits a, v_bits b)
{
    return terms == F64_TERMS ? (v_bits)((v_f64)a - (v_f64)b) : (v_bits)((v_f32)a - (v_f32)b);
}

INLINE v_bits load_terms(term_type terms, const char *at)
{
    v_u32 pairs = (v_u32)load_in_order(at);

    return terms == BF16_TERMS ? (v_bits)((v_f32)(pairs << 16) + (v_f32)(pairs & 0xffff0000U)) : (v_bits)pairs;
}

/* Adds up to LEAF vectors, `stride` apart, in pairs and pairs of pairs, which rounds less than one after another. */
INLINE v_bits sum_leaf(term_type terms, const char *at, ptrdiff_t stride, size_t count)
{
    v_bits pairs[LEAF / 2];

    if (count >= LEAF && HAS_VECTORS) {
        UNROLLED
        for (ptrdiff_t i = 0; i < LEAF / 2; i++) {
            pairs[i] = load_terms(terms, at + 2 * i * stride);
            pairs[i] = add_terms(terms, pairs[i], load_terms(terms, at + (2 * i + 1) * stride));
        }
        return add_terms(terms, add_terms(terms, pairs[0], pairs[1]), add_terms(terms, pairs[2], pairs[3]));
    }

    v_bits total = load_terms(terms, at);
    for (ptrdiff_t i = 1; i < (ptrdiff_t)count && i < LEAF; i++)
        total = add_terms(terms, total, load_terms(terms, at + i * stride));
    return total;
}

/* A total, and what its additions have rounded away. */
typedef struct {
    v_bits total, lost;
} exact_sum;

/* Knuth's two-sum. */
INLINE exact_sum add_exactly(term_type terms, exact_sum sum, v_bits term)
{
    v_bits after = add_terms(terms, sum.total, term), taken = subtract_terms(terms, after, sum.total);
    v_bits from_total = subtract_terms(terms, sum.total, subtract_terms(terms, after, taken));

    return (exact_sum){after,
                       add_terms(terms, sum.lost, add_terms(terms, from_total, subtract_terms(terms, term, taken)))};
}

/* Beside an infinity, what is lost is a NaN; and adding a zero could change a zero's sign. */
INLINE v_bits rounded_sum(term_type terms, exact_sum sum)
{
    v_s32 counts = terms == F64_TERMS ? (v_s32)(abs_f64((v_f64)sum.lost) > 0) : (v_s32)(abs_f32((v_f32)sum.lost) > 0);

    return choose(counts, add_terms(terms, sum.total, sum.lost), sum.total);
}

/* Sums `length` vectors from each of `count` places, `distance` apart. The first leaf is the short one, if any is. */
INLINE void sum_streams(term_type terms, ptrdiff_t count, v_bits *totals, const char *at, ptrdiff_t distance,
                        size_t length)
{
    size_t first = (length - 1) % LEAF + 1;
    exact_sum sums[CHAINS];

    UNROLLED
    for (ptrdiff_t j = 0; j < count; j++) {
        totals[j] = sum_leaf(terms, at + j * distance, VECTOR_BYTES, first);
        sums[j] = (exact_sum){totals[j], {0}};
    }
    if (first == length)
        return;
    for (size_t i = first; i < length; i += LEAF) {
        UNROLLED
        for (ptrdiff_t j = 0; j < count; j++)
            sums[j] =
                add_exactly(terms, sums[j], sum_leaf(terms, at + j * distance + i * VECTOR_BYTES, VECTOR_BYTES, LEAF));
    }
    UNROLLED
    for (ptrdiff_t j = 0; j < count; j++)
        totals[j] = rounded_sum(terms, sums[j]);
}

/* `total` holds the whole vectors of a run of `bytes`. */
INLINE void finish_sum(term_type terms, char *result, v_bits total, const char *at, size_t bytes)
{
    combiner *add = terms == F64_TERMS ? combine_ADD_F64 : combine_ADD_F32;

    if (bytes % VECTOR_BYTES != 0)
        total = combine_last(add, total, load_terms(terms, at + bytes - VECTOR_BYTES), bytes % VECTOR_BYTES);
    store_first(result, combine_lanes(add, sum_width(terms), total), sum_width(terms));
}

/* For rows of at least a vector's bytes, which are a multiple of 4. A row's sum is the same either way. */
INLINE void sum_rows(term_type terms, const hlo_fold_job *given, size_t bytes)
{
    const hlo_fold_job job = *given;
    v_bits totals[CHAINS];

    if (!job.is_far || job.rows < CHAINS || SAVES_CODE) {
        for (size_t r = 0; r < job.rows; r++) {
            const char *row = job.tile + (ptrdiff_t)r * job.stride;
            sum_streams(terms, 1, totals, row, 0, bytes / VECTOR_BYTES);
            finish_sum(terms, job.result + r * sum_width(terms), totals[0], row, bytes);
        }
        return;
    }
    for (size_t turn = 0; turn < group_count(job.rows); turn++) {
        row_group group = group_at(job.rows, turn);
        sum_streams(terms, CHAINS, totals, job.tile + (ptrdiff_t)group.first * job.stride,
                    (ptrdiff_t)group.apart * job.stride, bytes / VECTOR_BYTES);
        UNROLLED
        for (size_t j = 0; j < CHAINS; j++) {
            size_t r = group.first + j * group.apart;
            finish_sum(terms, job.result + r * sum_width(terms), totals[j], job.tile + (ptrdiff_t)r * job.stride,
                       bytes);
        }
    }
}

/* For at least a vector of columns. It goes along a leaf of rows at a time, each of which is a stream. The plan's tiles
 * have few leaves, and their totals are combined as a tree. */
INLINE void sum_columns(term_type terms, const hlo_fold_job *given, size_t bytes)
{
    const hlo_fold_job job = *given;
    size_t last = bytes - VECTOR_BYTES;
    v_bits last_total = {0};

    for (size_t r = 0; r < job.rows; r += LEAF) {
        const char *row = job.tile + (ptrdiff_t)r * job.stride;
        for (size_t done = 0; done < last; done += VECTOR_BYTES) {
            v_bits leaf = sum_leaf(terms, row + done, job.stride, job.rows - r);
            store(job.result + done, r == 0 ? leaf : add_terms(terms, load(job.result + done), leaf));
        }

        v_bits leaf = sum_leaf(terms, row + last, job.stride, job.rows - r);
        last_total = r == 0 ? leaf : add_terms(terms, last_total, leaf);
    }
    store(job.result + last, last_total);
}

HLO_KERNEL_LINKAGE void hlo_micro_SUM_ROWS_BF16(const void *given)
{
    const hlo_fold_job *job = given;
    size_t paired = job->columns * 2 >= VECTOR_BYTES ? job->columns / 2 * 2 : 0;
    float *sums = (float *)(void *)job->result;

    if (paired)
        sum_rows(BF16_TERMS, job, 2 * paired);
    for (size_t r = 0; r < job->rows && paired < job->columns; r++) {
        for (size_t c = paired; c < job->columns; c++) {
            uint32_t bits = (uint32_t)((const uint16_t *)(const void *)(job->tile + (ptrdiff_t)r * job->stride))[c]
                            << 16;
            float term;
            memcpy(&term, &bits, sizeof term);
            sums[r] = c == 0 ? term : sums[r] + term;
        }
    }
}

#endif
