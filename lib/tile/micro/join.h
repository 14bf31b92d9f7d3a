/* Makes whole rows of a concatenate from its pieces. A word is 32 bits. */
#ifndef HLO_TILE_MICRO_JOIN_H
#define HLO_TILE_MICRO_JOIN_H

#include "tile/micro/copy.h"

enum { WORD_BYTES = 4, MOST_SHUFFLED_WORDS = 8 };

static bool has_pieces_of_words(const hlo_join_job *job, size_t most_words)
{
    for (const hlo_join_piece *piece = job->pieces; piece < job->pieces + job->count; piece++)
        if (piece->bytes % WORD_BYTES != 0 || piece->bytes > WORD_BYTES * most_words)
            return false;
    return true;
}

#ifdef PICK_FROM_TWO
/* If a row has n words, then LANES rows are n vectors of the pieces, and n vectors of the result. */
typedef struct {
    v_s32 picks[MOST_SHUFFLED_WORDS]; /* for each lane of the result's vectors: its place among the pieces' lanes */
    const char *sources[MOST_SHUFFLED_WORDS];
    size_t steps[MOST_SHUFFLED_WORDS]; /* from a source's vector to that for the next LANES rows */
} word_shuffle;

static void plan_shuffle(const hlo_join_job *job, word_shuffle *shuffle)
{
    size_t words = job->row_bytes / WORD_BYTES, before = 0;

    for (const hlo_join_piece *piece = job->pieces; piece < job->pieces + job->count; piece++) {
        size_t width = piece->bytes / WORD_BYTES;
        for (size_t i = 0; i < width; i++) {
            shuffle->sources[before + i] = piece->at + job->begin * piece->bytes + i * VECTOR_BYTES;
            shuffle->steps[before + i] = width * VECTOR_BYTES;
            for (size_t row = 0; row < LANES; row++) {
                size_t lane = row * words + before + i;
                shuffle->picks[lane / LANES][lane % LANES] = (int32_t)(before * LANES + row * width + i);
            }
        }
        before += width;
    }
}

INLINE void shuffle_words(size_t words, const word_shuffle *shuffle, char *to, size_t turns)
{
    for (size_t turn = 0; turn < turns; turn++) {
        v_bits from[MOST_SHUFFLED_WORDS + 1];
        UNROLLED
        for (size_t i = 0; i < words; i++)
            from[i] = load(shuffle->sources[i] + turn * shuffle->steps[i]);
        /* The vectors are taken in pairs, and an odd one needs a partner. */
        from[words] = from[0];
        UNROLLED
        for (size_t j = 0; j < words; j++, to += VECTOR_BYTES) {
            v_s32 picks = shuffle->picks[j];
            v_bits made = (v_bits)PICK_FROM_TWO(from[0], from[1], picks);
            UNROLLED
            for (size_t i = 2; i < words; i += 2)
                made = choose(picks >= (int32_t)(i * LANES), (v_bits)PICK_FROM_TWO(from[i], from[i + 1], picks), made);
            store(to, made);
        }
    }
}

/* Gives the row where it has stopped. */
static size_t join_by_shuffles(const hlo_join_job *job)
{
    char *to = job->result + job->begin * job->row_bytes;
    size_t turns = (job->end - job->begin) / LANES;
    word_shuffle shuffle;

    plan_shuffle(job, &shuffle);
    switch (job->row_bytes / WORD_BYTES) {
    case 2: shuffle_words(2, &shuffle, to, turns); break;
    case 3: shuffle_words(3, &shuffle, to, turns); break;
    case 4: shuffle_words(4, &shuffle, to, turns); break;
    case 5: shuffle_words(5, &shuffle, to, turns); break;
    case 6: shuffle_words(6, &shuffle, to, turns); break;
    case 7: shuffle_words(7, &shuffle, to, turns); break;
    case MOST_SHUFFLED_WORDS: shuffle_words(MOST_SHUFFLED_WORDS, &shuffle, to, turns); break;
    default: return job->begin;
    }
    return job->begin + turns * LANES;
}
#endif

/* Pieces of one word go four at a time. The last four may overlap those before them. */
static void zip_pieces(const hlo_join_job *job, size_t first, size_t rows)
{
    hlo_zip_job zip = {.stride = (ptrdiff_t)job->row_bytes, .count = rows};

    zip.ways = job->count < HLO_COUNT(zip.strips) ? job->count : HLO_COUNT(zip.strips);
    for (size_t done = 0; done < job->count; done += zip.ways) {
        size_t leftmost = done + zip.ways <= job->count ? done : job->count - zip.ways;
        zip.to = job->result + first * job->row_bytes + leftmost * WORD_BYTES;
        for (size_t i = 0; i < zip.ways; i++)
            zip.strips[i] = job->pieces[leftmost + i].at + first * WORD_BYTES;
        hlo_micro_ZIP(&zip);
    }
}

/* Rows of between `size` bytes and twice as many are two moves of that constant size, which may overlap. */
INLINE void move_short_rows(size_t size, char *to, size_t to_row, const char *from, size_t bytes, size_t rows)
{
    if (bytes == size) {
        copy_strided(to, (ptrdiff_t)to_row, from, (ptrdiff_t)size, rows, size);
        return;
    }
    for (size_t r = 0; r < rows; r++, to += to_row, from += bytes) {
        memcpy(to, from, size);
        memcpy(to + bytes - size, from + bytes - size, size);
    }
}

/* The processor follows long runs by itself, but not many short ones. So each piece fetches its own next rows, and a
 * share of the result's. For a very narrow one, a little of that is enough. */
INLINE void fetch_next_rows(const char *from, const char *share, size_t rows, size_t bytes, size_t row_bytes)
{
    enum { LONG_PIECE_BYTES = 512, A_LITTLE_AHEAD = 256 };

    if (bytes < HLO_TILE_BYTES) {
        fetch_at(from, A_LITTLE_AHEAD);
        fetch_at(from, A_LITTLE_AHEAD + HLO_TILE_BYTES);
        return;
    }
    for (size_t done = 0; done < rows * bytes && bytes < LONG_PIECE_BYTES; done += HLO_TILE_BYTES) {
        fetch_at(from, (ptrdiff_t)(rows * bytes + done));
        fetch_at(share, (ptrdiff_t)(rows * row_bytes + done));
    }
}

static void move_pieces(const hlo_join_job *job, size_t first, size_t rows)
{
    size_t row_bytes = job->row_bytes;
    char *to = job->result + first * row_bytes;
    const char *share = to;

    for (const hlo_join_piece *piece = job->pieces, *end = piece + job->count; piece < end; piece++) {
        size_t bytes = piece->bytes;
        const char *from = piece->at + first * bytes;
        fetch_next_rows(from, share, rows, bytes, row_bytes);
        share += rows * bytes;
        if (bytes >= HLO_TILE_BYTES)
            copy_runs(to, (ptrdiff_t)row_bytes, from, (ptrdiff_t)bytes, rows, bytes);
        else if (bytes >= 32)
            move_short_rows(32, to, row_bytes, from, bytes, rows);
        else if (bytes >= 16)
            move_short_rows(16, to, row_bytes, from, bytes, rows);
        else if (bytes >= 8)
            move_short_rows(8, to, row_bytes, from, bytes, rows);
        else if (bytes >= 4)
            move_short_rows(4, to, row_bytes, from, bytes, rows);
        else if (bytes >= 2)
            move_short_rows(2, to, row_bytes, from, bytes, rows);
        else
            move_short_rows(1, to, row_bytes, from, 1, rows);
        to += bytes;
    }
}

HLO_KERNEL_LINKAGE void hlo_micro_JOIN(const void *given)
{
    /* A few rows of each piece at a time keep both the reading and the writing in runs. */
    enum { FEWEST_ROWS = 8, BLOCK_BYTES = 2048 };
    const hlo_join_job *job = given;
    bool can_zip = job->count > 1 && has_pieces_of_words(job, 1);
    size_t unit = can_zip ? LANES : FEWEST_ROWS, block = (BLOCK_BYTES / job->row_bytes / unit + 1) * unit;
    size_t first = job->begin;

#ifdef PICK_FROM_TWO
    if (job->row_bytes <= WORD_BYTES * MOST_SHUFFLED_WORDS && has_pieces_of_words(job, MOST_SHUFFLED_WORDS))
        first = join_by_shuffles(job);
#endif
    for (; first < job->end; first += block) {
        size_t rows = job->end - first < block ? job->end - first : block;
        if (can_zip)
            zip_pieces(job, first, rows);
        else
            move_pieces(job, first, rows);
    }
}

#endif
