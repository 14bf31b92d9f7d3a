/* The innermost loops of the judge's large products. They are the judge's own, so that it shares no code with
 * the tile path that it judges, and gives the same verdict on every processor.
 *
 * A block of each operand is copied into panels: runs of HLO_PANEL_ROWS rows or of HLO_PANEL_COLUMNS columns that are
 * stored term after term. Every element of the product adds its terms in turn, so its rounding is that of a simple
 * loop.
 */
#ifndef HLO_ORACLE_JUDGE_PANELS_H
#define HLO_ORACLE_JUDGE_PANELS_H

#include <stdbool.h>
#include <stddef.h>

/* For a loop that is fast only where its caller's constants are known. */
#ifdef __GNUC__
#define HLO_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define HLO_ALWAYS_INLINE inline
#endif

/* A panel's sums take half of 16 registers of 256 bits, and the blocks fit a second-level cache. */
enum {
    HLO_PANEL_ROWS = 4,
    HLO_PANEL_COLUMNS = 16,
    HLO_BLOCK_ROWS = 128,
    HLO_BLOCK_COLUMNS = 256,
    HLO_BLOCK_TERMS = 128
};

/* Room for the largest of the blocks. */
enum { HLO_BLOCK_SIZE = HLO_BLOCK_COLUMNS * HLO_BLOCK_TERMS };

typedef union {
    float floats[HLO_BLOCK_SIZE];
    double doubles[HLO_BLOCK_SIZE];
} hlo_block;

typedef struct {
    size_t rows, columns, terms;
    bool is_of_floats;
} hlo_block_shape;

/* Where the number of this line and term lies, if panels are `width` lines wide. */
static inline size_t hlo_panel_position(size_t line, size_t term, size_t width)
{
    return (line / width * HLO_BLOCK_TERMS + term) * width + line % width;
}

static inline double hlo_block_get(const hlo_block *block, size_t position, bool is_of_floats)
{
    return is_of_floats ? block->floats[position] : block->doubles[position];
}

/* sums += lhs * rhs, for whole panels. The rows of `sums` are HLO_BLOCK_COLUMNS apart. */
void hlo_multiply_panels(const hlo_block *lhs, const hlo_block *rhs, hlo_block *sums, hlo_block_shape shape);

/* Replaces each number in the panels of `lines` lines by its absolute value. */
void hlo_drop_signs(hlo_block *block, size_t lines, size_t width, hlo_block_shape shape);

#endif
