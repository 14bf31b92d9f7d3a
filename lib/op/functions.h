/* The working memory of the tile path's plain functions, which their shape rules and their kernels must agree on. */
#ifndef HLO_OP_FUNCTIONS_H
#define HLO_OP_FUNCTIONS_H

#include "op/tile.h"

/* The sort keeps a line twice, each time with a key of 8 bytes and a place of 4 for each element. It counts the values
 * of a key's digits, which have at most so many bits, and no more values than twice the line has elements. */
enum { HLO_SORT_DIGIT_BITS = 11, HLO_SORT_ENTRY_BYTES = 2 * (8 + 4) };

/* The FFT transforms HLO_TILE_BYTES of lines side by side, from one buffer into another. */
enum { HLO_FFT_POINT_BYTES = 2 * HLO_TILE_BYTES, HLO_LARGEST_RADIX = 61 };

#endif
