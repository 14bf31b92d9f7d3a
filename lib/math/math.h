/* lib/math has elementary and special functions that give the same bits on every target, which no libm does. This
 * file has the real ones, and complex.h the complex. docs/accuracy.md gives their errors.
 *
 * Most work in more precision than they return, and round once at the end. A *double-double* is a pair of doubles
 * whose sum carries about 106 bits (double_double.h). A *wide* number is a double-double with an exponent of its
 * own, so that a textbook formula cannot overflow on the way (wide.h). tests/math/coefficients.py writes
 * coefficients.h.
 *
 * - Only basic arithmetic, sqrt and the exact functions of libm are used, since IEEE 754 fixes just their results.
 * - The compiler must not fuse or reorder operations. base/float_flags.c checks that.
 * - No function has state or allocates. */
#ifndef HLO_MATH_MATH_H
#define HLO_MATH_MATH_H

double hlo_exp(double x);
double hlo_expm1(double x);
double hlo_log(double x);
double hlo_log1p(double x);
double hlo_logistic(double x);
double hlo_pow(double x, double y);
double hlo_cbrt(double x);
double hlo_rsqrt(double x);
double hlo_hypot(double x, double y);

double hlo_sin(double x);
double hlo_cos(double x);
double hlo_tan(double x);
double hlo_asin(double x);
double hlo_acos(double x);
double hlo_atan(double x);
double hlo_atan2(double y, double x);
/* sin(pi x) and cos(pi x): exact at multiples of one half. */
double hlo_sinpi(double x);
double hlo_cospi(double x);

double hlo_sinh(double x);
double hlo_cosh(double x);
double hlo_tanh(double x);
double hlo_asinh(double x);
double hlo_acosh(double x);
double hlo_atanh(double x);

double hlo_erf(double x);
double hlo_erfc(double x);
double hlo_erf_inv(double x);
double hlo_lgamma(double x);
double hlo_digamma(double x);
double hlo_polygamma(double n, double x);
/* The Hurwitz zeta function. */
double hlo_zeta(double x, double q);
/* exp(-|x|) I1(x), where I1 is the modified Bessel function of the first kind and order one. */
double hlo_bessel_i1e(double x);

#endif
