/* The calls that JAX makes on a CPU and on a TPU. lib/linalg has its own tests; these are about operands and flags. */
#include "calls/calls.h"

#define LAPACK(results, operands, name, config) \
    CALL(results, operands, "lapack_s" name "_ffi") ", backend_config={" config "}"
#define M "f32[2,2]{0,1}"
#define COLUMN "f32[2,1]{0,1} {{3}, {4}}"
#define REFLECTOR "f32[2,1]{0,1} {{-5}, {0.5}}, f32[1] {1.6}"
#define SYMMETRIC "f32[3,3]{0,1} {{1, 3, 4}, {3, 1, 0}, {4, 0, 1}}"
#define SINGULAR "f32[2] {0, 1}, f32[2] {1, 1}, f32[2] {1, 0}, f32[2,1]{0,1} {{1}, {1}}"

static const example lapack_calls[] = {
    {LAPACK("(f32[0,0]{0,1}, s32[0], s32[])", "f32[0,0]{0,1} {}", "getrf", ""), "0"},
    {LAPACK("(f32[0,0]{0,1}, f32[0], s32[])", "f32[0,0]{0,1} {}", "gehrd", "high = 0 : i32, low = 1 : i32"), "0"},
    {LAPACK("(f32[0,0]{0,1}, f32[0], s32[])", "f32[0,0]{0,1} {}", "syevd", "mode = 86 : ui8, uplo = 76 : ui8"), "0"},
    {LAPACK("(f32[0,2]{0,1}, f32[0], f32[0,0]{0,1}, " M ", s32[])", "f32[0,2]{0,1} {}", "gesdd", "mode = 65 : ui8"),
     "~ 1 0 0 1 | 0"},
    {LAPACK("(f32[0], f32[0], f32[0], f32[0,1]{0,1}, s32[])", "f32[0] {}, f32[0] {}, f32[0] {}, f32[0,1]{0,1} {}",
            "gtsv", ""),
     "0"},
    {LAPACK("(" M ", s32[2], s32[])", M " {{1, 3}, {2, 4}}", "getrf", ""), "2 4 0.5 1 | 2 2 | 0"},
    {LAPACK("(f32[2,1,1], s32[2,1], s32[2])", "f32[2,1,1]{1,2,0} {{{0}}, {{3}}}", "getrf", ""), "0 3 | 1 1 | 1 0"},
    {LAPACK("(" M ", s32[])", M " {{4, 99}, {2, 10}}", "potrf", "uplo = 76 : ui8"), "2 99 1 3 | 0"},
    {LAPACK("(" M ", s32[])", M " {{4, 99}, {2, 10}}", "potrf", "uplo = 85 : ui8"), "_ _ _ _ | 2"},
    {LAPACK("f32[2,1]{0,1}", M " {{2, 4}, {1, 4}}, " COLUMN, "trsm",
            "diag = 85 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 76 : ui8"),
     "-1 4"},
    {LAPACK("(f32[2,1]{0,1}, f32[1])", COLUMN, "geqrf", ""), "~ -5 0.5 | 1.6"},
    {LAPACK("(f32[1,2]{0,1}, s32[2], f32[1])", "f32[1,2]{0,1} {{1, 2}}, s32[2] {0, 0}", "geqp3", ""),
     "~ 2 1 | 2 1 | 0"},
    {LAPACK("f32[2,1]{0,1}", REFLECTOR, "orgqr", ""), "~ -0.6 -0.8"},
    {LAPACK("f32[2,1]{0,1}", REFLECTOR ", " COLUMN, "ormqr", "left = true, transpose = false"), "~ -5 0"},
    {LAPACK("(f32[3,3]{0,1}, f32[2], s32[])", SYMMETRIC, "gehrd", "high = 3 : i32, low = 1 : i32"),
     "~ 1 -5 0 -5 1 0 0.5 0 1 | 1.6 0 | 0"},
    {LAPACK("(f32[3,3]{0,1}, f32[3], f32[2], f32[2], s32[])", SYMMETRIC, "sytrd", "uplo = 76 : ui8"),
     "~ 1 3 4 -5 1 0 0.5 0 1 | 1 1 1 | -5 0 | 1.6 0 | 0"},
    {LAPACK("(" M ", f32[2], s32[])", M " {{2, 99}, {1, 2}}", "syevd", "mode = 86 : ui8, uplo = 76 : ui8"),
     "~ _ _ _ _ | 1 3 | 0"},
    {LAPACK("(f32[2,1]{0,1}, f32[1], " M ", f32[1,1]{0,1}, s32[])", COLUMN, "gesdd", "mode = 65 : ui8"),
     "~ _ _ | 5 | _ _ _ _ | _ | 0"},
    {LAPACK("(f32[2,1]{0,1}, f32[1], f32[], f32[], s32[])", COLUMN, "gesvd", "mode = 83 : ui8"),
     "!result 2 is declared as f32[]"},
    {LAPACK("(f32[2], f32[2], c64[2,2]{0,1}, c64[2,2]{0,1}, s32[])", M " {{1, -2}, {2, 1}}", "geev",
            "compute_left = 78 : ui8, compute_right = 86 : ui8"),
     "~ 1 1 | 2 -2 | 0 0 0 0 0 0 0 0 | _ _ _ _ _ _ _ _ | 0"},
    {LAPACK("(" M ", " M ", f32[2], f32[2], s32[], s32[])", M " {{1, 2}, {0, 3}}", "gees",
            "mode = 86 : ui8, sort = 78 : ui8"),
     "~ 1 2 0 3 | 1 0 0 1 | 1 3 | 0 0 | 0 | 0"},
    {LAPACK("(f32[2], f32[2], f32[2], f32[2,1]{0,1}, s32[])", "f32[2] {0, 1}, f32[2] {2, 3}, f32[2] {1, 0}, " COLUMN,
            "gtsv", ""),
     "~ _ _ _ _ _ _ | 1 1 | 0"},
    {LAPACK("(f32[2], f32[2], f32[2], f32[2,1]{0,1}, s32[])", SINGULAR, "gtsv", ""), "_ _ _ _ _ _ _ _ | 2"},
    {CALL("f32[2,1]{0,1}", SINGULAR, "tridiagonal_solve_perturbed_ffi"), "~ 0.5 0.5"},
    {LAPACK("(" M ", s32[])", M " {{1, 0}, {0, 1}}", "potrf", "uplo = 88 : ui8"), "!has no 'uplo'"},
    {LAPACK("(" M ", s32[])", M " {{1, 0}, {0, 1}}", "potrf", "no_uplo = 76 : ui8"),
     "!has 'no_uplo' in its backend_config"},
    {LAPACK("f32[2,1]{0,1}", COLUMN, "geqrf", ""), "!gives more results than the 1"},
    {LAPACK("(f32[2,1]{0,1}, f32[2])", COLUMN, "geqrf", ""), "!is declared as f32[2], but the operands give f32[1]"},
    {LAPACK("f32[2,1]{0,1}", COLUMN ", f32[2] {1, 1}", "orgqr", ""), "!cannot hold 2 reflectors"},
    {LAPACK("f32[1,2]{0,1}", "f32[1,2]{0,1} {{1, 2}}, f32[1] {1}", "orgqr", ""), "!more columns than rows"},
    {LAPACK("(f32[3,3]{0,1}, f32[2], s32[])", SYMMETRIC, "gehrd", "high = 4 : i32, low = 1 : i32"),
     "!rows 1 to 4 do not fit"},
    /* Told that the matrix lies by rows, LAPACK sees its transpose. XLA:CPU gives the same. */
    {LAPACK("(f32[2,2], s32[])", "f32[2,2] {{4, 2}, {99, 10}}", "potrf", "uplo = 76 : ui8"), "2 1 99 3 | 0"},
    {LAPACK("(" M ", s32[])", "f32[2,2] {{4, 99}, {2, 10}}", "potrf",
            "uplo = 76 : ui8") ", operand_layout_constraints={" M "}",
     "2 99 1 3 | 0"},
    {LAPACK("f32[2,1]{0,1}", COLUMN, "gelsd", ""), "!does not know the target 'lapack_sgelsd_ffi'"},
};
EXAMPLE_TESTS(lapack_calls)

#define APPROX_TOP_K(config)                                       \
    CALL("f32[2]", "f32[4] {3, 1, 4, 2}, f32[] inf", "ApproxTopK") \
    ", called_computations={less}, backend_config={" config "}"

/* {{1, 0, 2}, {0, 0, 0}, {0, 3, 0}}, and an entry of padding. */
#define SPARSE(result, dense) \
    CALL(result, "f32[4] {1, 2, 3, nan}, s32[4] {0, 2, 2, 3}, s32[4] {0, 2, 1, 3}, " dense, "cpu_csr_sparse_dense_ffi")

static const example other_calls[] = {
    {SPARSE("f32[3]", "f32[3] {1, 10, 100}"), "201 0 30"},
    {SPARSE("f32[3,2]", "f32[3,2] {{1, 2}, {10, 20}, {100, 200}}"), "201 402 0 0 30 60"},
    {SPARSE("f32[3]", "f32[0] {}"), "0 0 0"},
    {SPARSE("f32[2]", "f32[3] {1, 10, 100}"), "!is declared as f32[2]"},
    {SPARSE("f32[3]", "f32[] 1"), "!and a dense tensor"},
    {CALL("(f32[2,1], f32[1])", COLUMN, "Qr"), "~ -5 0.5 | 1.6"},
    {CALL("f32[2,1]", REFLECTOR, "ProductOfElementaryHouseholderReflectors"), "~ -0.6 -0.8"},
    {CALL("(" M ", f32[2])", M " {{2, 1}, {99, 2}}", "Eigh") ", backend_config=\"0,1,15,1e-6\"", "~ _ _ _ _ | 1 3"},
    {CALL("(" M ", s32[2], s32[2])", M " {{1, 3}, {2, 4}}", "LuDecomposition"), "2 4 0.5 1 | 1 1 | 1 0"},
    {CALL("s32[4]", "s32[3] {2, 2, 99}", "cpu_lu_pivots_to_permutation"), "2 0 1 3"},
    {CALL("(f32[1], s32[1])", "f32[3] {1, 5, 2}", "mhlo.topk"), "5 | 1"},
    {CALL("(f32[1], s32[1])", "f32[3] {1, 5, 2}", "mhlo.topk") ", backend_config={largest = false}", "1 | 0"},
    {CALL("(f32[], s32[])", "f32[] 1", "mhlo.topk"), "!the dimension that it searches"},
    {APPROX_TOP_K("reduction_dim = 0 : i64"), "1 2"},
    {APPROX_TOP_K("reduction_dim = -1 : i64"), "!the dimension that it searches"},
    {APPROX_TOP_K(""), "!needs a reduction_dim"},
    {CALL("f32[]", "f32[] 0.5", "mhlo.erf"), "~ 0.5204999"},
    {CALL("f32[]", "f32[] 0.5", "mhlo.fft"), "!does not know the target"},
    {CALL("s32[2]", "", "AllocateBuffer"), "0 0"},
    {CALL("f32[]", "f32[] 2", "Sharding"), "2"},
    {CALL("s32[]", "f32[] 2", "MoveToHost"), "!cannot change the type"},
};
EXAMPLE_TESTS(other_calls)
