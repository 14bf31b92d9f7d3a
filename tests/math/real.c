#include "math/compare.h"
#include "math/math.h"
#include "support/suite.h"

typedef struct {
    const char *name;
    double (*unary)(double);
    double (*binary)(double, double);
    double x, y, expected;
} real_case;

/* clang-format off */
#define UNARY(f, x, expected) {#f, hlo_##f, NULL, x, 0, expected}
#define BINARY(f, x, y, expected) {#f, NULL, hlo_##f, x, y, expected}
/* An odd function that keeps the sign of zero and passes NaN on. */
#define ODD(f, at_infinity) \
    UNARY(f, 0.0, 0.0), UNARY(f, -0.0, -0.0), UNARY(f, INF, at_infinity), UNARY(f, -INF, -(at_infinity)), UNARY(f, NAN, NAN)
#define LIMITS(f, below, at_zero, above) \
    UNARY(f, -INF, below), UNARY(f, 0.0, at_zero), UNARY(f, INF, above), UNARY(f, NAN, NAN)

static const real_case ordinary[] = {
#include "math/real_cases.h"
};

/* From IEEE 754 and C's Annex F; the poles and domains of the gamma family are CHLO's. */
static const real_case special[] = {
    LIMITS(exp, 0, 1, INF), UNARY(exp, 709.79, INF), UNARY(exp, -745.2, 0),
    LIMITS(expm1, -1, 0, INF), UNARY(expm1, -0.0, -0.0), UNARY(expm1, 5e-324, 5e-324),
    LIMITS(log, NAN, -INF, INF), UNARY(log, -0.0, -INF), UNARY(log, 1, 0), UNARY(log, -5e-324, NAN),
    LIMITS(log1p, NAN, 0, INF), UNARY(log1p, -0.0, -0.0), UNARY(log1p, -1, -INF), UNARY(log1p, -2, NAN),
    LIMITS(logistic, 0, 0.5, 1),
    LIMITS(rsqrt, NAN, INF, 0), UNARY(rsqrt, -0.0, -INF), UNARY(rsqrt, 0x1p-1074, 0x1p537),
    ODD(cbrt, INF), UNARY(cbrt, -27, -3), UNARY(cbrt, 0x1p-1074, 0x1p-358),
    BINARY(hypot, NAN, -INF, INF), BINARY(hypot, NAN, 1, NAN), BINARY(hypot, -0.0, 0, 0),
    BINARY(hypot, 0x3p1020, 0x4p1020, 0x5p1020), BINARY(hypot, 0x3p-1074, 0x4p-1074, 0x5p-1074),

    BINARY(pow, 0, 0, 1), BINARY(pow, NAN, 0, 1), BINARY(pow, 1, NAN, 1), BINARY(pow, NAN, 1, NAN),
    BINARY(pow, -1, INF, 1), BINARY(pow, 0.5, -INF, INF), BINARY(pow, -2, -INF, 0), BINARY(pow, -2, 0.5, NAN),
    BINARY(pow, -0.0, 3, -0.0), BINARY(pow, -0.0, -3, -INF), BINARY(pow, -0.0, -0.5, INF),
    BINARY(pow, -INF, 3, -INF), BINARY(pow, -INF, -3, -0.0), BINARY(pow, -INF, 0.5, INF),
    BINARY(pow, -3, 2, 9), BINARY(pow, 3, 33, 5559060566555523), BINARY(pow, 10, 22, 1e22), BINARY(pow, 49, 0.5, 7),
    BINARY(pow, 2, -1074, 0x1p-1074), BINARY(pow, 2, 1024, INF), BINARY(pow, -2, 1e300, INF),

    ODD(sin, NAN), ODD(tan, NAN), LIMITS(cos, NAN, 1, NAN),
    ODD(sinpi, NAN), UNARY(sinpi, 3, 0), UNARY(sinpi, -3, -0.0), UNARY(sinpi, 1.5, -1), UNARY(sinpi, 1e300, 0),
    LIMITS(cospi, NAN, 1, NAN), UNARY(cospi, 0.5, 0), UNARY(cospi, -1.5, 0), UNARY(cospi, 0x1p52 + 1, -1),
    ODD(asin, NAN), UNARY(asin, -1, -PI / 2), UNARY(asin, 1.5, NAN),
    LIMITS(acos, NAN, PI / 2, NAN), UNARY(acos, 1, 0), UNARY(acos, -1, PI),
    ODD(atan, PI / 2),
    BINARY(atan2, 0, 0, 0), BINARY(atan2, -0.0, -0.0, -PI), BINARY(atan2, 1, -0.0, PI / 2), BINARY(atan2, 0, NAN, NAN),
    BINARY(atan2, INF, -INF, THREE_QUARTERS_PI), BINARY(atan2, -1, INF, -0.0), BINARY(atan2, 1, -INF, PI),

    ODD(sinh, INF), LIMITS(cosh, INF, 1, INF), ODD(tanh, 1.0), ODD(asinh, INF),
    LIMITS(acosh, NAN, NAN, INF), UNARY(acosh, 1, 0),
    ODD(atanh, NAN), UNARY(atanh, -1, -INF), UNARY(atanh, 1.5, NAN),

    ODD(erf, 1.0), LIMITS(erfc, 2, 1, 0), ODD(erf_inv, NAN), UNARY(erf_inv, -1, -INF), UNARY(erf_inv, 1.5, NAN),
    ODD(bessel_i1e, 0.0),
    LIMITS(lgamma, INF, INF, INF), UNARY(lgamma, -3, INF), UNARY(lgamma, 1, 0), UNARY(lgamma, 2, 0),
    UNARY(lgamma, 1e308, INF),
    LIMITS(digamma, NAN, NAN, INF), UNARY(digamma, -3, NAN),
    BINARY(zeta, 1, 2, INF), BINARY(zeta, 0.5, 2, NAN), BINARY(zeta, 2.5, -0.5, NAN), BINARY(zeta, 2, NAN, NAN),
    BINARY(zeta, 2, -3, INF), BINARY(zeta, 3, -3, NAN), BINARY(zeta, 2, INF, 0),
    BINARY(zeta, INF, 1, 1), BINARY(zeta, 1e300, 2, 0), BINARY(zeta, 1e300, 0.5, INF),
    BINARY(zeta, 100001, -0.25, -INF), BINARY(zeta, 100001, -0.75, INF),
    BINARY(polygamma, -1, 2, NAN), BINARY(polygamma, 1.5, 2, NAN), BINARY(polygamma, 0, INF, INF),
    BINARY(polygamma, 1, 0, INF), BINARY(polygamma, 2, 0, NAN), BINARY(polygamma, 1e300, 2, -INF),
};
/* clang-format on */

static void check_case(const real_case *c, bool (*matches)(double, double))
{
    double got = c->unary ? c->unary(c->x) : c->binary(c->x, c->y);

    ck_assert_msg(matches(got, c->expected), "%s(%.17g, %.17g): got %.17g, not %.17g", c->name, c->x, c->y, got,
                  c->expected);
}

START_TEST(ordinary_value)
{
    check_case(&ordinary[_i], is_within_one_ulp);
}
END_TEST

START_TEST(special_value)
{
    check_case(&special[_i], is_same);
}
END_TEST

TESTS(real)
{
    ADD_TABLE_TEST(tc, ordinary_value, ordinary);
    ADD_TABLE_TEST(tc, special_value, special);
}
