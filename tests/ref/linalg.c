/* Ops on matrices, and fft. lib/linalg has its own tests; these are about operands and flags. */
#include "support/evaluate.h"

#define SOLVE(rest) "f32[2,2] triangular-solve(f32[2,2] {{2, 4}, {1, 4}}, f32[2,2] {{2, 4}, {6, 12}})" rest

static const example matrices[] = {
    {"f32[2,2] cholesky(f32[2,2] {{4, 99}, {2, 10}}), lower=true", "2 0 1 3"},
    {"c64[2,2] cholesky(c64[2,2] {{(4, 0), (0, 2)}, {(9, 9), (10, 0)}})", "~ 2 0 0 1 0 0 3 0"},
    {"f16[2,1,1] cholesky(f16[2,1,1] {{{-1}}, {{9}}}), lower=true", "nan 3"},
    {SOLVE(", left_side=true, lower=true"), "1 2 1.25 2.5"},
    {SOLVE(", left_side=true, unit_diagonal=true"), "-22 -44 6 12"},
    {SOLVE(", lower=true"), "0.5 1 1.5 3"},
    {SOLVE(", left_side=true, transpose_a=TRANSPOSE"), "1 2 0.5 1"},
    {"c64[1,1] triangular-solve(c64[1,1] {{(0, 1)}}, c64[1,1] {{(1, 0)}}), transpose_a=ADJOINT", "~ 0 1"},
    {"f32[1,2] cholesky(f32[1,2] {{1, 2}})", "!operand 0 is f32[1,2], but must be f32[1,1]"},
    {"f32[1] cholesky(f32[1] {1})", "!a rank of at least 2"},
    {"s32[1,1] cholesky(s32[1,1] {{1}})", "!float or complex"},
    {"f32[2,1] triangular-solve(f32[1,1] {{1}}, f32[2,1] {{1}, {2}}), left_side=true", "!must be f32[1,1]"},
    {"f32[2,2] cholesky(f32[2,2] {{4, 2}, {99, 10}})", "2 1 0 3"},
    {"f32[2,2] cholesky(f32[2,2] {{1, 2}, {2, 1}}), lower=true", "nan nan nan nan"},
};
EXAMPLE_TESTS(matrices)

#define PERTURBED(type, n, below, diagonal, above, b)                                                          \
    type "[" #n ",1]{0,1} custom-call(" type "[" #n "] " below ", " type "[" #n "] " diagonal ", " type "[" #n \
         "] " above ", " type "[" #n ",1]{0,1} " b "), custom_call_target=\"tridiagonal_solve_perturbed_ffi\""

/* A singular matrix's diagonal is shifted by the last place of its largest element. No 99 is part of a matrix. */
static const example singular_systems[] = {
    {PERTURBED("f64", 2, "{99, 0}", "{0, 0}", "{4, 99}", "{{0}, {1}}"), "-0x1p102 0x1p50"},
    {PERTURBED("f64", 2, "{99, 8}", "{0, 0}", "{0, 99}", "{{1}, {0}}"), "0x1p49 -0x1p101"},
    {PERTURBED("f64", 2, "{99, 0}", "{0.25, 0}", "{0, 99}", "{{0}, {1}}"), "0 0x1p54"},
    {PERTURBED("f32", 1, "{99}", "{0}", "{99}", "{{1}}"), "0x1p23"},
    {PERTURBED("c128", 2, "{(0, 0), (0, 0)}", "{(0, 0), (1, -3)}", "{(0, 0), (0, 0)}", "{{(1, 0)}, {(0, 0)}}"),
     "~ 0x1p50 0 0 0"},
    /* The first shift makes another element zero, so it is doubled. */
    {PERTURBED("f32", 3, "{0, 0, 0}", "{0, -1.1920928955078125e-7, 1}", "{0, 0, 0}", "{{1}, {1}, {0}}"),
     "0x1p22 0x1p23 0"},
};
EXAMPLE_TESTS(singular_systems)

/* A pivot that names no row swaps nothing. */
static const example permutations[] = {
    {"s32[1] custom-call(s32[1] {0}), custom_call_target=\"cpu_lu_pivots\"",
     "!does not know the target 'cpu_lu_pivots'"},
    {"s32[4] custom-call(s32[4] {2, 0, -1, 4}), custom_call_target=\"cpu_lu_pivots_to_permutation\"", "1 2 0 3"},
    {"s32[2,3] custom-call(s32[2,1] {{1}, {2}}), custom_call_target=\"cpu_lu_pivots_to_permutation\"", "1 0 2 2 1 0"},
};
EXAMPLE_TESTS(permutations)

static const example transforms[] = {
    {"c64[4] fft(c64[4] {(0, 0), (1, 0), (0, 0), (0, 0)}), fft_type=FFT, fft_length={4}", "~ 1 0 0 -1 -1 0 0 1"},
    {"c64[2,2] fft(c64[2,2] {{(1, 0), (2, 0)}, {(3, 0), (4, 4)}}), fft_type=IFFT, fft_length={2,2}",
     "~ 2.5 1 -0.5 -1 -1 -1 0 1"},
    {"c64[2,2] fft(f32[2,3] {{1, 2, 3}, {1, 1, 1}}), fft_type=RFFT, fft_length={3}", "~ 6 0 -1.5 0.8660254 3 0 0 0"},
    {"f32[4] fft(c64[3] {(10, 7), (-2, 2), (-2, 7)}), fft_type=IRFFT, fft_length={4}", "~ 1 2 3 4"},
    {"c64[0] fft(f32[0] {}), fft_type=RFFT, fft_length={0}", ""},
    {"c64[2] fft(f32[2] {1, 2}), fft_type=RFFT, fft_length={3}", "!does not suit"},
    {"c64[1] fft(f32[1] {1}), fft_type=FFT, fft_length={1}", "!complex element type"},
    {"c64[1] fft(f16[1] {1}), fft_type=RFFT, fft_length={1}", "!no complex type"},
    {"c64[1] fft(c64[1] {(1, 0)}), fft_type=FFT, fft_length={1,1}", "!from 1 to 3 items"},
};
EXAMPLE_TESTS(transforms)
