/* The calls of CUB, cuSOLVER, cuSPARSE and the TPU, and those for numbers in blocks. */
#include "calls/calls.h"

/* clang-format off */
static const example sorts_and_bits[] = {
    {CALL("(f32[2,2], s32[2,2], u8[1])", "f32[2,2] {{1, 3}, {2, 2}}, s32[2,2] {{0, 1}, {2, 3}}", "xla.gpu.ext.cub_sort_pairs")
         CONFIG("descending = true, batch_size = 2 : i64"), "3 1 2 2 | 1 0 2 3 | _"},
    {CALL("f32[5]", "f32[5] {nan, 0, -0, -nan, -1}", "__cub$DeviceRadixSort") CONFIG(JSON("descending":false)),
     "nan -1 0 -0 nan"},
    {CALL("s32[2,2]", "s32[2,2] {{1, 2}, {3, 4}}", "xla.gpu.ext.cub_scan")
         CONFIG("column_length = 2, row_length = 2, vector_length = 1, kind = 1, is_reverse = true"), "3 2 7 4"},
    {CALL("(f32[1], s32[1])", "f32[3] {1, 5, 2}", "__gpu$TopK"), "5 | 1"},
    /* The known answers of Random123, for a key and a count of zeros, and of ones. */
    {"x = u32[2] constant({0, 4294967295}); " CALL("(u32[2], u32[2])", "x, x, x, x", "hip_threefry2x32_ffi"),
     "1797259609 481924860 | 2579123966 3137350631"},
    {CALL("(f4e2m1fn[4], f8e8m0fnu[2])", "f32[4] {16, -6, 1, 0.5}", "__op$quantize"), "4 -1.5 4 2 | 4 0.25"},
    {CALL("f32[4]", "f4e2m1fn[4] {4, -1.5, 4, 2}, f8e8m0fnu[2] {4, 0.25}", "__op$dequantize"), "16 -6 1 0.5"},
    {CALL("f32[1,1]", "f8e4m3fn[1,2] {{1, 2}}, f8e4m3fn[1,2] {{3, 4}}, f8e8m0fnu[1,2] {{1, 2}}, f8e8m0fnu[1,1] {{4}}",
          "__op$block_scaled_dot"), "76"},
};
EXAMPLE_TESTS(sorts_and_bits)

#define M "f32[2,2]{0,1}"
#define COLUMN "f32[2,1]{0,1}"

static const example solvers[] = {
    {CALL("(" M ", s32[])", M " {{4, 99}, {2, 10}}", "cusolver_potrf_ffi") CONFIG("lower = true"), "2 99 1 3 | 0"},
    {CALL("(" M ", f32[1], s32[])", M " {{4, 2}, {99, 10}}", "__cusolver$cholesky") CONFIG(JSON("lower":false)),
     "2 1 99 3 | _ | 0"},
    {CALL("(" M ", s32[2], s32[])", M " {{1, 3}, {2, 4}}", "hipsolver_getrf_ffi"), "2 4 0.5 1 | 2 2 | 0"},
    {CALL("(" M ", f32[2], s32[])", M " {{2, 99}, {1, 2}}", "cusolver_syevd_ffi") CONFIG("algorithm = 0 : ui8, lower = true"),
     "~ _ _ _ _ | 1 3 | 0"},
    /* U S V^T, since the signs of U and V are open. */
    {"t = " CALL("(" COLUMN ", f32[1], " COLUMN ", f32[1,1], s32[])", COLUMN " {{3}, {4}}", "cusolver_gesvdj_ffi")
         CONFIG("compute_uv = true, full_matrices = false") "; u = f32[2,1] get-tuple-element(t), index=2"
         "; v = f32[1,1] get-tuple-element(t), index=3; f32[2,1] dot(u, v), lhs_contracting_dims={1}, rhs_contracting_dims={1}",
     "~ 0.6 0.8"},
    {CALL("f32[2,2]", "f32[2,1] {{1}, {2}}, f32[2,2] {{1, 1}, {1, 1}}, f32[] 2, f32[] 3", "cusolver_syrk_ffi")
         CONFIG("transpose = false"), "5 1 7 11"},
    {CALL("(f32[2,2], f32[2])", "f32[2,2] {{3, 0}, {0, 4}}, f32[2] {4, 5}", "cu_cholesky_update_ffi"), "~ 5 4 0 5 | _ _"},
    {CALL("(" M ", s32[])", M " {{1, 0}, {0, 1}}", "cusolver_potrf_ffi") CONFIG("lower = true, shift = 1"), "!has 'shift'"},
};
EXAMPLE_TESTS(solvers)

/* {{1, 0, 2}, {0, 3, 0}} */
#define CSR "f32[3] {1, 2, 3}, s32[3] {0, 2, 1}, s32[3] {0, 2, 3}"
#define COO "f32[3] {1, 2, 3}, s32[3] {0, 0, 1}, s32[3] {0, 2, 1}"
#define WORD(digit) "\\0" #digit "\\00\\00\\00"
#define MATVEC(is_transposed) CONFIG("opaque = \"" WORD(0) WORD(2) WORD(2) WORD(3) WORD(3) WORD(1) WORD(0) WORD(0) WORD(3) \
                                     WORD(0) WORD(2) WORD(is_transposed) "\"")

static const example sparse_matrices[] = {
    {CALL("(f32[2], s8[1])", CSR ", f32[3] {1, 10, 100}", "cusparse_csr_matvec_ffi") MATVEC(0), "201 30 | _"},
    {CALL("(f32[3], s8[1])", COO ", f32[2] {1, 10}", "hipsparse_coo_matvec_ffi") MATVEC(1), "1 30 2 | _"},
    {CALL("f32[2]", CSR ", f32[3] {1, 10, 100}", "cusparse_csr_matvec_ffi") MATVEC(2), "!a descriptor"},
    {CALL("f32[2,3]", CSR, "cusparse_csr_todense_ffi"), "1 0 2 0 3 0"},
    {CALL("(f32[4], s32[4], s32[3])", "f32[2,3] {{1, 0, 2}, {0, 3, 0}}", "cusparse_csr_fromdense_ffi"),
     "1 2 3 _ | 0 2 1 _ | 0 2 3"},
    {CALL("(f32[3], s32[3], s32[3])", "f32[2,3] {{1, 0, 2}, {0, 3, 0}}", "cusparse_coo_fromdense_ffi"),
     "1 2 3 | 0 0 1 | 0 2 1"},
    {CALL("f32[2]", "f32[3] {1, 2, 4}, s32[3] {0, 1, 1}, s32[3] {0, 2, 3}, f32[2] {5, 8}", "cusolver_csrlsvqr_ffi"), "~ 1 2"},
};
EXAMPLE_TESTS(sparse_matrices)

static const example of_tpus[] = {
    {CALL("u32[]", "s64[] 8589934595", "X64SplitHigh"), "2"},
    {CALL("u32[]", "s64[] 8589934595", "X64SplitLow"), "3"},
    {CALL("s64[]", "u32[] 4294967295, u32[] 1", "X64Combine"), "8589934591"},
    {CALL("f32[]", "f64[] 1", "X64SplitHigh"), "!only between integers"},
    {CALL("s32[1,3]", "s32[1,1] {{1}}, s32[1,2] {{2, 3}}", "ConcatBitcast"), "1 2 3"},
    {CALL("s32[1]{0:T(128)}", "s32[1]{0:T(128)} {7}", "AssumeGatherIndicesInBound"), "7"},
    {CALL("f32[]", "f32[] 1, f32[] 2", "HostExecute") ", called_computations={add}", "3"},
};
EXAMPLE_TESTS(of_tpus)
/* clang-format on */
