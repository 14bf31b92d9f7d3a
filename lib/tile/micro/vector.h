/* Vectors, as GCC and Clang have them for any target. An instruction set's file defines VECTOR_BYTES and DOT_VECTORS
 * before it includes this, and any of the macros in capitals below for which it has a better way. */
#ifndef HLO_TILE_MICRO_VECTOR_H
#define HLO_TILE_MICRO_VECTOR_H

#include "tile/isa/target.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KEEP_LOOPS
#endif
#endif

#if defined(KEEP_LOOPS) || defined(__SANITIZE_ADDRESS__) || !defined(__OPTIMIZE__)
/* Speed is no aim here, and kernels that are inlined, unrolled and instrumented take minutes to compile. */
#define INLINE static inline
#define UNROLLED
#elif defined(__clang__)
#define INLINE static inline __attribute__((always_inline))
/* Given a count, Clang gives up on a loop before inlining has made its length a constant. Where it cannot unroll one at
 * all, that is no fault. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLLED HLO_PRAGMA(clang loop unroll(full))
#else
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED HLO_PRAGMA(GCC unroll 16)
#endif
#define LANES (VECTOR_BYTES / 4)

/* Whether the processor has vectors, or the compiler spells each operation out. */
#if defined(__x86_64__) || defined(__aarch64__) || defined(__wasm_simd128__)
#define HAS_VECTORS 1
#else
#define HAS_VECTORS 0
#endif

/* Where code is downloaded, lies in flash, or is only a last resort, few kernels get copies for special cases. */
#ifndef SAVES_CODE
#if defined(__wasm__) || !HAS_VECTORS
#define SAVES_CODE 1
#else
#define SAVES_CODE 0
#endif
#endif

/* For a function that is long, and that several steps use. */
#if SAVES_CODE
#define SHARED static __attribute__((noinline, unused))
#else
#define SHARED INLINE
#endif

/* Those named h... have half as many lanes, to match the 64-bit ones. A narrow type has as many as the 32-bit ones. */
#define VECTOR_OF(element, name, bytes) typedef element name __attribute__((vector_size(bytes)))
VECTOR_OF(float, v_f32, VECTOR_BYTES);
VECTOR_OF(int32_t, v_s32, VECTOR_BYTES);
VECTOR_OF(uint32_t, v_u32, VECTOR_BYTES);
VECTOR_OF(double, v_f64, VECTOR_BYTES);
VECTOR_OF(int64_t, v_s64, VECTOR_BYTES);
VECTOR_OF(uint64_t, v_u64, VECTOR_BYTES);
VECTOR_OF(float, v_hf32, VECTOR_BYTES / 2);
VECTOR_OF(int32_t, v_hs32, VECTOR_BYTES / 2);
VECTOR_OF(uint32_t, v_hu32, VECTOR_BYTES / 2);
VECTOR_OF(double, v_hf64, VECTOR_BYTES / 2);
VECTOR_OF(uint16_t, v_u16, VECTOR_BYTES / 2);
VECTOR_OF(uint8_t, v_u8, VECTOR_BYTES / 4);
VECTOR_OF(int8_t, v_s8, VECTOR_BYTES / 4);

/* Real and imaginary parts, in turn. */
typedef v_f32 v_c64;
typedef v_f64 v_c128;

/* Any vector's bits, for code that serves several types. */
typedef v_s32 v_bits;
typedef int32_t v_unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));

/* For memory that holds elements of 32 bits or more. A core without vectors can then load a float in one go. */
typedef float v_floats __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));

#define LANES_4(F, x, i) F(x, i), F(x, (i) + 1), F(x, (i) + 2), F(x, (i) + 3)
#if LANES == 4
#define EACH_LANE(F, x) LANES_4(F, x, 0)
#elif LANES == 8
#define EACH_LANE(F, x) LANES_4(F, x, 0), LANES_4(F, x, 4)
#else
#define EACH_LANE(F, x) LANES_4(F, x, 0), LANES_4(F, x, 4), LANES_4(F, x, 8), LANES_4(F, x, 12)
#endif
#define SAME(x, i) (x)
#define PLUS(x, i) ((x) + (i))
#define FLIPPED(x, i) (((x) ^ (i)) % LANES)

#define SPLAT_F32(x) ((v_f32){EACH_LANE(SAME, x)})
#define SPLAT_F64(x) ((double)(x) - (v_f64){0})
#define SPLAT_S32(x) ((v_s32){EACH_LANE(SAME, x)})
#define LANE_INDICES ((v_s32){EACH_LANE(PLUS, 0)})

/* Lane i takes the lane numbered F(x, i) of a, and then b. */
#ifdef __clang__
#define SHUFFLE(a, b, F, x) __builtin_shufflevector(a, b, EACH_LANE(F, x))
#else
#define SHUFFLE(a, b, F, x) __builtin_shuffle(a, b, (v_s32){EACH_LANE(F, x)})
#endif

/* Each lane trades places with the one whose index differs in the bit `distance`. */
#define SWAP_LANES(v, distance) SHUFFLE(v, v, FLIPPED, distance)

INLINE v_bits load(const void *from)
{
    return *(const v_unaligned *)from;
}

/* Left to itself, GCC jumbles an unrolled run of loads, and the processor's prefetcher then loses the thread. */
INLINE v_bits load_in_order(const void *from)
{
#ifdef __x86_64__
    return *(const volatile v_unaligned *)from;
#else
    return load(from);
#endif
}

INLINE void store(void *to, v_bits value)
{
    *(v_unaligned *)to = value;
}

/* Converts each lane, as a cast would. */
#define TO(type, x) __builtin_convertvector(x, v_##type)

/* Half 0 or 1 of a, in turn with that of b. */
#define ZIPPED(half, i) ((half)*LANES / 2 + (i) / 2 + (i) % 2 * LANES)

#define TIMES(x, i) ((x) * (i) % (2 * LANES))
#define IF_THIRD(x, i) (((x)*LANES + (i)) % 3 == 0 ? LANES + (i) : (i))
#define THRICE(x, i) (3 * (i) % LANES)

/* Every second, third or fourth 32-bit element of that many vectors. */
INLINE v_bits load_every(size_t step, const char *at)
{
    v_bits first = load(at), second = load(at + VECTOR_BYTES);

    if (step == 2)
        return SHUFFLE(first, second, TIMES, 2);

    v_bits third = load(at + 2 * VECTOR_BYTES);
    if (step == 3) {
        /* No two of the wanted elements lie in the same lane of their vectors, so they are merged and then sorted. */
        v_bits two = SHUFFLE(first, second, IF_THIRD, 1), merged = SHUFFLE(two, third, IF_THIRD, 2);
        return SHUFFLE(merged, merged, THRICE, 0);
    }

    v_bits fourth = load(at + 3 * VECTOR_BYTES), low = SHUFFLE(first, second, TIMES, 2),
           high = SHUFFLE(third, fourth, TIMES, 2);
    return SHUFFLE(low, high, TIMES, 2);
}

/* Asks for memory that will be needed soon, and may lie past a tensor's end. */
INLINE void fetch_at(const void *base, ptrdiff_t distance)
{
    if (HAS_VECTORS)
        __builtin_prefetch(
            (const void *)((uintptr_t)base + (uintptr_t)distance)); /* NOLINT(performance-no-int-to-ptr) */
}

/* The same into the second-level cache alone, for what would crowd the first. */
INLINE void fetch_for_later(const void *base, size_t distance)
{
    enum { FOR_READING = 0, SECOND_LEVEL = 2 };

    if (HAS_VECTORS) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)base + distance), FOR_READING, SECOND_LEVEL);
}

/* Fetches further along a run, since the processor's own prefetcher stops at the end of each page. */
INLINE void fetch_beyond(const void *at)
{
    fetch_at(at, 2048);
}

/* Copies fewer bytes than a vector has, by moves of fixed sizes, which may overlap. */
INLINE void copy_few(char *to, const char *from, size_t bytes)
{
    UNROLLED
    for (size_t size = VECTOR_BYTES / 2; size > 0; size /= 2) {
        if (bytes >= size) {
            memcpy(to, from, size);
            memcpy(to + bytes - size, from + bytes - size, size);
            return;
        }
    }
}

/* At most a vector's bytes; the lanes after them are zeros. */
INLINE v_bits load_up_to(const void *from, size_t bytes)
{
    v_bits value = {0};

    if (bytes >= VECTOR_BYTES)
        return load(from);
#ifdef LOAD_FIRST_LANES
    if (bytes % 4 == 0)
        return (v_bits)LOAD_FIRST_LANES(from, (int32_t)(bytes / 4));
#endif
    copy_few((char *)&value, from, bytes);
    return value;
}

INLINE void store_up_to(void *to, v_bits value, size_t bytes)
{
    if (bytes >= VECTOR_BYTES)
        store(to, value);
#ifdef STORE_FIRST_LANES
    else if (bytes % 4 == 0)
        STORE_FIRST_LANES(to, value, (int32_t)(bytes / 4));
#endif
    else
        copy_few(to, (const char *)&value, bytes);
}

/* One element of 4 or 8 bytes, in every lane. */
INLINE v_bits load_splat(const void *from, size_t width)
{
    int64_t wide;
    float narrow;

    if (width == 8) {
        memcpy(&wide, from, sizeof wide);
        return (v_bits)((v_s64){0} + wide);
    }
#ifdef __i386__
    /* The x87 registers would quieten a signalling NaN, and these bits may be no float at all. */
    int32_t bits;
    (void)narrow;
    memcpy(&bits, from, sizeof bits);
    return SPLAT_S32(bits);
#else
    memcpy(&narrow, __builtin_assume_aligned(from, sizeof narrow), sizeof narrow);
    return (v_bits)SPLAT_F32(narrow);
#endif
}

INLINE void store_first(char *to, v_bits v, size_t width)
{
    int64_t wide = ((v_s64)v)[0];
    int32_t narrow = v[0];

    memcpy(to, width == 8 ? (void *)&wide : (void *)&narrow, width);
}

/* A vector of two halves. Copying their bytes would go through memory, and stall there. */
INLINE v_bits both_halves(v_hs32 low, v_hs32 high)
{
#if defined(__clang__) || __GNUC__ >= 12
    return __builtin_shufflevector(low, high, EACH_LANE(PLUS, 0));
#else
    return load((const v_hs32[]){low, high});
#endif
}

/* The lanes of one half of a vector, as a vector of that size. */
INLINE v_hs32 half_of(v_bits whole, size_t half)
{
    v_hs32 part;

    memcpy(&part, (const char *)&whole + half * sizeof part, sizeof part);
    return part;
}

/* A mask's lanes are all ones or all zeros, as comparisons give them. */
INLINE v_s32 choose(v_s32 mask, v_s32 a, v_s32 b)
{
#ifdef CHOOSE
    return (v_s32)CHOOSE(mask, a, b);
#else
    return (a & mask) | (b & ~mask);
#endif
}

/* The same for lanes of any type. */
#define PICK(mask, a, b) ((__typeof__(a))choose((v_s32)(mask), (v_s32)(a), (v_s32)(b)))
#define ANY(mask) any_lane((v_s32)(mask))

INLINE bool any_lane(v_s32 mask)
{
#ifdef ANY_LANE
    return ANY_LANE(mask) != 0;
#else
    int32_t any = 0;
    UNROLLED
    for (int i = 0; i < LANES; i++)
        any |= mask[i];
    return any != 0;
#endif
}

/* a * b + c, with one rounding where the target can. Nothing else is fused. */
#ifndef MADD_F32
#define MADD_F32(a, b, c) ((a) * (b) + (c))
#define MADD_F64(a, b, c) ((a) * (b) + (c))
#endif

/* The second operand is the result if either is a NaN. */
#ifndef GREATER_F32
#define GREATER_F32(a, b) PICK((a) > (b), a, b)
#define LESSER_F32(a, b) PICK((a) < (b), a, b)
#define GREATER_F64(a, b) PICK((a) > (b), a, b)
#define LESSER_F64(a, b) PICK((a) < (b), a, b)
#endif

#define BY_FOUR_LANES(type, cast, a) ((type){cast(a)[0], cast(a)[1], cast(a)[2], cast(a)[3]})

#ifndef WIDEN_U8
#if HAS_VECTORS || LANES > 4
#define WIDEN_U8(a) TO(s32, a)
#define WIDEN_S8(a) TO(s32, (v_s8)(a))
#define WIDEN_U16(a) TO(s32, a)
#else
#define WIDEN_U8(a) BY_FOUR_LANES(v_s32, (uint8_t), a)
#define WIDEN_S8(a) BY_FOUR_LANES(v_s32, (int8_t), a)
#define WIDEN_U16(a) BY_FOUR_LANES(v_s32, (uint16_t), a)
#endif
#endif
#define widen_u8(a) ((v_s32)WIDEN_U8(a))
#define widen_s8(a) ((v_s32)WIDEN_S8(a))
#define widen_u16(a) ((v_s32)WIDEN_U16(a))

/* These keep each lane's low bits. */
#ifndef NARROW_TO_8
#define NARROW_TO_8(a) TO(u8, a)
#define NARROW_TO_16(a) TO(u16, a)
#endif
#define narrow_to_8(a) ((v_u8)NARROW_TO_8(a))
#define narrow_to_16(a) ((v_u16)NARROW_TO_16(a))

#ifndef F64_OF_F32
#define F64_OF_F32(a) TO(f64, a)
#define F64_OF_S32(a) TO(f64, a)
#endif
#define f64_of_f32(a) ((v_f64)F64_OF_F32(a))
#define f64_of_s32(a) ((v_f64)F64_OF_S32(a))

#endif
