/* Factorizations are judged by what defines them. The factors are worked out by hand, and are seldom the reference's.
 */
#include "judge/support.h"

#define M22 "f32[2,2]"
#define M33 "f32[3,3]"

/* LAPACK takes its matrices by columns. */
#define C22 M22 "{0,1}"
#define C33 M33 "{0,1}"
#define CALL(types, operands, layouts, target, config)                      \
    types " custom-call(" operands "), custom_call_target=\"lapack_" target \
          "_ffi\", operand_layout_constraints={" layouts "}, backend_config={" config "}"

/* The eigenvalue 2 is repeated, so any orthonormal basis of the first two axes is right. */
#define EIGH                                                                                  \
    CALL("(" C33 ", f32[3], s32[])", M33 " {{2, 0, 0}, {0, 2, 0}, {0, 0, 5}}", C33, "ssyevd", \
         "mode = 86 : ui8, uplo = 76 : ui8")
#define EIGH_IS(vectors, values) M33 " " vectors "; f32[3] " values "; s32[] 0"

/* A = (0.6, 0.8)^T * 5 * (1, 0). Its first result is what is left of the operand. */
#define SVD \
    CALL("(" C22 ", f32[2], " C22 ", " C22 ", s32[])", M22 " {{3, 0}, {4, 0}}", C22, "sgesdd", "mode = 83 : ui8")
#define SVD_IS(values, u, vt) M22 " {{7, 7}, {7, nan}}; f32[2] " values "; " M22 " " u "; " M22 " " vt "; s32[] 0"

/* The eigenvalues are 1 and 5, with the vectors (1, 0) and (0.6, 0.8). */
#define UPPER M22 " {{1, 3}, {0, 5}}"
#define EIG                                                                            \
    CALL("(f32[2], f32[2], c64[2,2]{0,1}, c64[2,2]{0,1}, s32[])", UPPER, C22, "sgeev", \
         "compute_left = 78 : ui8, compute_right = 86 : ui8")
#define EIG_IS(values, vectors) \
    "f32[2] " values "; f32[2] {0, 0}; c64[2,2] {{(9, 9), (9, 9)}, {(9, 9), (9, 9)}}; c64[2,2] " vectors "; s32[] 0"
#define SCHUR \
    CALL("(" C22 ", " C22 ", f32[2], f32[2], s32[], s32[])", UPPER, C22, "sgees", "mode = 86 : ui8, sort = 78 : ui8")
#define SCHUR_IS(t, z, values) M22 " " t "; " M22 " " z "; f32[2] " values "; f32[2] {0, 0}; s32[] 0; s32[] 0"

/* Q is formed from the reflectors, and R is the upper triangle. */
#define REFLECT CALL("(" C22 ", f32[2])", M22 " {{3, 6}, {4, 8}}", C22, "sgeqrf", "")
#define FORM_Q CALL(C22, "p, t", C22 ", f32[2]{0}", "sorgqr", "")
#define QR                                                                                                   \
    "f = " REFLECT "; p = " C22 " get-tuple-element(f), index=0; t = f32[2] get-tuple-element(f), index=1; " \
    "q = " FORM_Q "; u = pred[2,2] constant({{1, 1}, {0, 1}}); "                                             \
    "r = " M22 " select(u, p, " M22 " {{0, 0}, {0, 0}}); (" C22 ", " M22 ") tuple(q, r)"

/* Either row may be the pivot. */
#define LU CALL("(" C22 ", s32[2], s32[])", M22 " {{2, 1}, {-2, 3}}", C22, "sgetrf", "")

/* Reflecting (3, 4) to (5, 0), where LAPACK takes (-5, 0), has v = (1, -2) and the factor 0.4. */
#define HESSENBERG                                                                            \
    CALL("(" C33 ", f32[2], s32[])", M33 " {{1, 0, 0}, {3, 2, 0}, {4, 0, 2}}", C33, "sgehrd", \
         "low = 1 : i32, high = 3 : i32")
#define TRIDIAGONAL(matrix, uplo) \
    CALL("(" C33 ", f32[3], f32[2], f32[2], s32[])", M33 " " matrix, C33, "ssytrd", "uplo = " uplo " : ui8")
#define LOWER_FORM TRIDIAGONAL("{{1, 0, 0}, {3, 2, 0}, {4, 0, 2}}", "76")
#define UPPER_FORM TRIDIAGONAL("{{2, 0, 4}, {0, 2, 3}, {0, 0, 1}}", "85")

static const struct {
    const char *snippet, *got; /* the second is literals, with semicolons between them */
    const char *fails;         /* NULL if they are right */
} rows[] = {
    {EIGH, EIGH_IS("{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, -1}}", "{2, 2, 5}"), NULL},
    {EIGH, EIGH_IS("{{0.6, 0.6, 0}, {0.8, 0.8, 0}, {0, 0, 1}}", "{2, 2, 5}"), "not orthonormal"},
    {EIGH, EIGH_IS("{{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}", "{2, 2, 5}"), "A v = w v"},
    {EIGH, EIGH_IS("{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}", "{2, 2, 5.001}"), "eigenvalues"},
    {EIGH, EIGH_IS("{{1, 0, 0}, {0, 1, 0}, {0, 0, nan}}", "{2, 2, 5}"), "A v = w v"},
    {SVD, SVD_IS("{5, 0}", "{{-0.6, 0.8}, {-0.8, -0.6}}", "{{-1, 0}, {0, 1}}"), NULL},
    {SVD, SVD_IS("{5, 0}", "{{0.6, 0.8}, {0.8, -0.6}}", "{{1, 0}, {0, -1}}"), NULL},
    {SVD, SVD_IS("{5, 0}", "{{-0.6, 0.8}, {-0.8, -0.6}}", "{{1, 0}, {0, 1}}"), "A v = s u"},
    {SVD, SVD_IS("{5, 0}", "{{0.6, 0}, {0.8, 0}}", "{{1, 0}, {0, 1}}"), "not orthonormal"},
    {EIG, EIG_IS("{5, 1}", "{{(0, 0.6), (-1, 0)}, {(0, 0.8), (0, 0)}}"), NULL},
    {EIG, EIG_IS("{1, 5}", "{{(0.6, 0), (1, 0)}, {(0.8, 0), (0, 0)}}"), "A v = w v"},
    {EIG, EIG_IS("{1, 1}", "{{(1, 0), (1, 0)}, {(0, 0), (0, 0)}}"), "the set of"},
    {EIG, EIG_IS("{1, 5}", "{{(1, 0), (3, 0)}, {(0, 0), (4, 0)}}"), "length"},
    {SCHUR, SCHUR_IS("{{5, 3}, {0, 1}}", "{{0.6, -0.8}, {0.8, 0.6}}", "{5, 1}"), NULL},
    {SCHUR, SCHUR_IS("{{5, 3}, {0, 1}}", "{{0.6, 0.8}, {-0.8, 0.6}}", "{5, 1}"), "A = Z T Z^H"},
    {SCHUR, SCHUR_IS("{{5, 0}, {3, 1}}", "{{0, 1}, {1, 0}}", "{5, 1}"), "triangular form"},
    {SCHUR, SCHUR_IS("{{5, 3}, {0, 1}}", "{{0.6, -0.8}, {0.8, 0.6}}", "{1, 5}"), "follow"},
    {QR, M22 " {{0.6, 0.8}, {0.8, -0.6}}; " M22 " {{5, 10}, {0, 0}}", NULL},
    {QR, M22 " {{-0.6, 0.8}, {-0.8, -0.6}}; " M22 " {{5, 10}, {0, 0}}", "A = Q R"},
    {QR, M22 " {{0.6, 0}, {0.8, 0}}; " M22 " {{5, 10}, {0, 0}}", "not orthonormal"},
    {LU, M22 " {{2, 1}, {-1, 4}}; s32[2] {1, 2}; s32[] 0", NULL},
    {LU, M22 " {{-2, 3}, {-1, 4}}; s32[2] {2, 2}; s32[] 0", NULL},
    {LU, M22 " {{-2, 3}, {-1, 4}}; s32[2] {1, 2}; s32[] 0", "P A = L U"},
    {LU, M22 " {{-2, 3}, {-1, 4}}; s32[2] {3, 2}; s32[] 0", "out of range"},
    {HESSENBERG, M33 " {{1, 0, 0}, {5, 2, 0}, {-2, 0, 2}}; f32[2] {0.4, 0}; s32[] 0", NULL},
    {HESSENBERG, M33 " {{1, 0, 0}, {-5, 2, 0}, {-2, 0, 2}}; f32[2] {0.4, 0}; s32[] 0", "A = Q H Q^H"},
    {LOWER_FORM, M33 " {{1, 0, 0}, {5, 2, 0}, {-2, 0, 2}}; f32[3] {1, 2, 2}; f32[2] {5, 0}; f32[2] {0.4, 0}; s32[] 0",
     NULL},
    {LOWER_FORM, M33 " {{1, 0, 0}, {5, 2, 0}, {-2, 0, 2}}; f32[3] {1, 2, 2}; f32[2] {-5, 0}; f32[2] {0.4, 0}; s32[] 0",
     "diagonals"},
    {UPPER_FORM, M33 " {{2, 0, -2}, {0, 2, 5}, {0, 0, 1}}; f32[3] {2, 2, 1}; f32[2] {0, 5}; f32[2] {0, 0.4}; s32[] 0",
     NULL},
    {UPPER_FORM, M33 " {{2, 0, -2}, {0, 2, 5}, {0, 0, 1}}; f32[3] {2, 2, 1}; f32[2] {0, 5}; f32[2] {0, 0.5}; s32[] 0",
     "A = Q T Q^H"},
};

/* A module whose results are these literals. */
static hlo_module *module_giving(const char *literals)
{
    char text[MAX_TEXT] = "HloModule got ENTRY e { ", types[MAX_TEXT] = "", names[MAX_TEXT] = "";

    for (int i = 0; *literals; i++) {
        int type_length = (int)strcspn(literals, " "), length = (int)strcspn(literals, ";");
        hlo_append(text, sizeof text, "c%d = %.*s constant(%.*s) ", i, type_length, literals, length - type_length,
                   literals + type_length);
        hlo_append(types, sizeof types, "%s%.*s", i ? ", " : "", type_length, literals);
        hlo_append(names, sizeof names, "%sc%d", i ? ", " : "", i);
        literals += length + (int)strspn(literals + length, "; ");
    }
    hlo_append(text, sizeof text, "ROOT r = (%s) tuple(%s) }", types, names);
    return module_of(text, NULL);
}

START_TEST(holds_to_the_definition)
{
    hlo_module *module = module_of(rows[_i].snippet, NULL), *got = module_giving(rows[_i].got);
    const hlo_result_verdict *result;
    hlo_verdict *verdict;
    hlo_diag diag = {0};
    char evidence[MAX_TEXT] = "";

    ck_assert_msg(hlo_judge_rewrite(module, got, NULL, 0, NULL, &verdict, &diag) == HLO_OK, "%s", diag.message);
    for (size_t i = 0; (result = hlo_verdict_result(verdict, i)); i++)
        hlo_append(evidence, sizeof evidence, "%zu: %s %s. ", i, result->evidence, result->pattern);
    ck_assert_msg(hlo_verdict_ruling(verdict) == (rows[_i].fails ? HLO_WRONG : HLO_RIGHT) &&
                      strstr(evidence, rows[_i].fails ? rows[_i].fails : ""),
                  "%s: %s%s", rows[_i].got, evidence, hlo_verdict_reason(verdict));
    hlo_verdict_free(verdict);
    hlo_module_free(module);
    hlo_module_free(got);
}
END_TEST

TESTS(factors)
{
    ADD_TABLE_TEST(tc, holds_to_the_definition, rows);
}
