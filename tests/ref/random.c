/* Random numbers. The streams are those of XLA:CPU, through JAX's rng_bit_generator. */
#include "support/evaluate.h"

#define BITS(output, algorithm)                                                                  \
    "(u64[2], " output ") rng-bit-generator(u64[2] {81985529216486895, 18446744073709551615}), " \
    "algorithm=rng_" algorithm

static const example streams[] = {
    {BITS("u32[]", "three_fry"), "_ 0 | 188576916"},
    {BITS("u8[3,3]", "three_fry"), "_ 5 | 148 137 7 220 244 19 241 216 189"},
    {BITS("u16[3,2]", "three_fry"), "_ 2 | 29844 50396 55433 50420 10503 34323"},
    {BITS("u64[2]", "three_fry"), "_ 1 | 12463928418108273812 7725297290937948297"},
    {BITS("u16[5]", "philox"), "_ 1 | 23027 34272 13193 63100 53860"},
    {BITS("u64[3]", "philox"), "_ 1 | 3491281334367377907 11701185795834196873 15501342494259860068"},
    {BITS("u32[2]", "default"), "_ 0 | 1105943027 812877280"},
    /* The known answer of the Philox paper's reference code, for a key and a counter of zeros. */
    {"(u64[3], u32[4]) rng-bit-generator(u64[3] {0, 0, 0}), algorithm=rng_philox",
     "0 1 0 | 0x6627e8d5 0xe169c58d 0xbc57ac4c 0x9b00dbd8"},
    {"(u64[3], u8[1]) rng-bit-generator(u64[3] {0, 18446744073709551615, 7}), algorithm=rng_philox", "0 0 8 | _"},
    {"(u64[2], u8[0]) rng-bit-generator(u64[2] {1, 2}), algorithm=rng_three_fry", "1 2"},
    {"(u64[1], u8[1]) rng-bit-generator(u64[1] {0}), algorithm=rng_philox", "!the state must be"},
    {BITS("pred[1]", "philox"), "!integers or floats"},
    /* The same states, as 32-bit words with the lower one first. */
    {"(u32[4], u32[]) rng-bit-generator(u32[4] {2309737967, 19088743, 4294967295, 4294967295}), "
     "algorithm=rng_three_fry",
     "2309737967 19088743 0 0 | 188576916"},
    {"(u32[6], u32[1]) rng-bit-generator(u32[6] {0, 0, 0, 0, 0, 0}), algorithm=rng_philox", "0 0 1 0 0 0 | 0x6627e8d5"},
};
EXAMPLE_TESTS(streams)

/* Whether the mean of `term` over 10000 samples `x` lies between two bounds, which are 5 standard errors away. */
#define MEAN(type, a, b, distribution, term, low, high)                                                                \
    "r = " type "[10000] rng(" type "[] " #a ", " type "[] " #b "), distribution=rng_" distribution "; "               \
    "x = f32[10000] convert(r); t = f32[10000] " term "; s = f32[] reduce(t, f32[] 0), dimensions={0}, to_apply=add; " \
    "m = f32[] divide(s, f32[] 10000); c = f32[] clamp(f32[] " #low ", m, f32[] " #high                                \
    "); pred[] compare(c, m), direction=EQ"

static const example distributions[] = {
    {MEAN("f32", 2, 4, "uniform", "copy(x)", 2.97, 3.03), "1"},
    {MEAN("s8", -3, 4, "uniform", "multiply(x, x)", 3.82, 4.18), "1"},
    {MEAN("f32", 5, 2, "normal", "copy(x)", 4.9, 5.1), "1"},
    {MEAN("f32", 0, 2, "normal", "multiply(x, x)", 3.71, 4.29), "1"},
    {MEAN("bf16", 128, 129, "uniform", "copy(x)", 128, 128), "1"},
    {"s32[1] rng(s32[] 0, s32[] 1), distribution=rng_normal", "!float element type"},
    {"f32[1] rng(f32[1] {0}, f32[] 1), distribution=rng_normal", "!must be a scalar"},
    {"a = f64[] rng(f64[] 0, f64[] 1), distribution=rng_uniform; b = f64[] rng(f64[] 0, f64[] 1), "
     "distribution=rng_uniform; "
     "pred[] compare(a, b), direction=NE",
     "1"},
    {"HloModule m more { s = u64[2] parameter(0) l = u64[1] slice(s), slice={[0:1]} x = u64[] reshape(l) "
     "end = u64[] constant(117515180) ROOT p = pred[] compare(x, end), direction=LT } "
     "next { s = u64[2] parameter(0) ROOT n = u64[2] rng-get-and-update-state(), delta=10 } "
     "ENTRY e { z = u64[2] constant({0, 0}) ROOT w = u64[2] while(z), condition=more, body=next }",
     "117515187 0"},
    /* A range of three quarters of 2^64, whose lowest third a plain remainder would give twice as often. */
    {MEAN("u64", 0, 13835058055282163712, "uniform", "copy(x)", 6.71e18, 7.12e18), "1"},
    {MEAN("s32", 7, 8, "uniform", "copy(x)", 7, 7), "1"},
    {MEAN("s32", 7, 7, "uniform", "copy(x)", 7, 7), "1"},
    {MEAN("f32", -6, 2, "uniform", "multiply(x, x)", 8.82, 9.85), "1"},
};
/* The state must outlast a pause. */
EXAMPLE_TESTS_WITH(distributions, .max_steps = 1)
