/* Arithmetic on two s16 or four s8 in one 32-bit word, which Arm's DSP instructions do in a cycle. Other cores spell it
 * out. */
#ifndef HLO_TILE_PAIRS_H
#define HLO_TILE_PAIRS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_DSP) && __ARM_ARCH >= 7
#define HLO_HAS_DSP
#endif

/* Four bytes, with the first in the lowest place. */
static inline uint32_t hlo_load_quad(const char *at)
{
    uint32_t quad;

    memcpy(&quad, at, sizeof quad);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(quad) : quad;
}

static inline void hlo_store_quad(char *at, uint32_t quad)
{
    quad = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(quad) : quad;
    memcpy(at, &quad, sizeof quad);
}

static inline uint32_t hlo_four_times(int32_t byte)
{
    return (uint8_t)byte * UINT32_C(0x01010101);
}

enum { HLO_QUAD = 4 };

/* Where to take four of at least four channels, from `first` on. The last four may overlap those before them. */
static inline size_t hlo_quad_at(size_t first, size_t channels)
{
    return first + HLO_QUAD <= channels ? first : channels - HLO_QUAD;
}

static inline uint32_t hlo_pair_of(int32_t low, int32_t high)
{
    return ((uint32_t)low & 0xffff) | (uint32_t)high << 16;
}

/* Compilers do not fold the rotation into these instructions by themselves. They are volatile so that they stay in
 * the order of the source, which is one that the registers suffice for. */
#ifdef HLO_HAS_DSP
#define HLO_DSP(instruction, formula, ...)                      \
    uint32_t result;                                            \
    __asm__ volatile(instruction : "=r"(result) : __VA_ARGS__); \
    return result
#else
#define HLO_DSP(instruction, formula, ...) return formula
#endif

/* Bytes 0 and 2, or 1 and 3, with their signs. */
static inline uint32_t hlo_even_bytes(uint32_t quad)
{
    HLO_DSP("sxtb16 %0, %1", hlo_pair_of((int8_t)quad, (int8_t)(quad >> 16)), "r"(quad));
}

static inline uint32_t hlo_odd_bytes(uint32_t quad)
{
    HLO_DSP("sxtb16 %0, %1, ror #8", hlo_even_bytes(quad >> 8), "r"(quad));
}

/* The same, each added to its half of `offsets`. */
static inline uint32_t hlo_even_bytes_plus(uint32_t offsets, uint32_t quad)
{
    HLO_DSP("sxtab16 %0, %1, %2",
            hlo_pair_of((int16_t)offsets + (int8_t)quad, (int16_t)(offsets >> 16) + (int8_t)(quad >> 16)), "r"(offsets),
            "r"(quad));
}

static inline uint32_t hlo_odd_bytes_plus(uint32_t offsets, uint32_t quad)
{
    HLO_DSP("sxtab16 %0, %1, %2, ror #8", hlo_even_bytes_plus(offsets, quad >> 8), "r"(offsets), "r"(quad));
}

/* `sum` plus the product of the low halves, of the high halves, or of both. It wraps. */
static inline uint32_t hlo_add_low_product(uint32_t a, uint32_t b, uint32_t sum)
{
    HLO_DSP("smlabb %0, %1, %2, %3", sum + (uint32_t)((int16_t)a * (int16_t)b), "r"(a), "r"(b), "r"(sum));
}

static inline uint32_t hlo_add_high_product(uint32_t a, uint32_t b, uint32_t sum)
{
    HLO_DSP("smlatt %0, %1, %2, %3", hlo_add_low_product(a >> 16, b >> 16, sum), "r"(a), "r"(b), "r"(sum));
}

static inline uint32_t hlo_add_both_products(uint32_t a, uint32_t b, uint32_t sum)
{
    HLO_DSP("smlad %0, %1, %2, %3", hlo_add_high_product(a, b, hlo_add_low_product(a, b, sum)), "r"(a), "r"(b),
            "r"(sum));
}

/* Of each of four s8. */
static inline uint32_t hlo_choose_bytes(uint32_t a, uint32_t b, uint32_t if_at_least, uint32_t if_less)
{
    uint32_t result = 0;

#ifdef HLO_HAS_DSP
    __asm__("ssub8 %0, %1, %2\n\tsel %0, %3, %4"
            : "=&r"(result)
            : "r"(a), "r"(b), "r"(if_at_least), "r"(if_less)
            : "cc");
#else
    for (int shift = 0; shift < 32; shift += 8)
        result |= ((int8_t)(a >> shift) >= (int8_t)(b >> shift) ? if_at_least : if_less) & UINT32_C(0xff) << shift;
#endif
    return result;
}

/* A word of the low bytes of four others. */
static inline uint32_t hlo_quad_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
#ifdef HLO_HAS_DSP
    __asm__("bfi %0, %1, #8, #8\n\tbfi %0, %2, #16, #8\n\tbfi %0, %3, #24, #8" : "+&r"(a) : "r"(b), "r"(c), "r"(d));
    return a;
#else
    return (a & 0xff) | (b & 0xff) << 8 | (c & 0xff) << 16 | d << 24;
#endif
}

/* Keeps the compiler from loading early what comes after this, for which there would be no registers. */
static inline void hlo_keep_loads_here(void)
{
    __asm__ volatile("" : : : "memory");
}

static inline uint32_t hlo_larger_bytes(uint32_t a, uint32_t b)
{
    return hlo_choose_bytes(a, b, a, b);
}

static inline uint32_t hlo_smaller_bytes(uint32_t a, uint32_t b)
{
    return hlo_choose_bytes(a, b, b, a);
}

#endif
