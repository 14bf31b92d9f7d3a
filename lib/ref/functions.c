/* Elementwise elementary and special functions: lib/math computes them in double, and the result is rounded once. */
#include <math.h>

#include "math/math.h"
#include "ref/elementwise.h"

#define REAL_FUNCTION(name) HLO_UNARY(name, real, real, hlo_##name(x))
#define REAL_AND_COMPLEX_FUNCTION(name) REAL_FUNCTION(name) HLO_UNARY(name, complex, complex, hlo_c##name(x))

HLO_UNARY(sqrt, real, real, sqrt(x))
HLO_UNARY(sqrt, complex, complex, hlo_csqrt(x))
REAL_AND_COMPLEX_FUNCTION(rsqrt)
REAL_AND_COMPLEX_FUNCTION(cbrt)
REAL_AND_COMPLEX_FUNCTION(exp)
REAL_AND_COMPLEX_FUNCTION(expm1)
REAL_AND_COMPLEX_FUNCTION(log)
REAL_AND_COMPLEX_FUNCTION(log1p)
REAL_AND_COMPLEX_FUNCTION(logistic)
REAL_AND_COMPLEX_FUNCTION(sin)
REAL_AND_COMPLEX_FUNCTION(cos)
REAL_AND_COMPLEX_FUNCTION(tan)
REAL_AND_COMPLEX_FUNCTION(asin)
REAL_AND_COMPLEX_FUNCTION(acos)
REAL_AND_COMPLEX_FUNCTION(atan)
REAL_AND_COMPLEX_FUNCTION(sinh)
REAL_AND_COMPLEX_FUNCTION(cosh)
REAL_AND_COMPLEX_FUNCTION(tanh)
REAL_AND_COMPLEX_FUNCTION(asinh)
REAL_AND_COMPLEX_FUNCTION(acosh)
REAL_AND_COMPLEX_FUNCTION(atanh)
HLO_BINARY(atan2, real, real, hlo_atan2(a, b))
HLO_BINARY(atan2, complex, complex, hlo_catan2(a, b))

REAL_FUNCTION(erf)
REAL_FUNCTION(erfc)
REAL_FUNCTION(erf_inv)
REAL_FUNCTION(lgamma)
REAL_FUNCTION(digamma)
REAL_FUNCTION(bessel_i1e)
HLO_BINARY(polygamma, real, real, hlo_polygamma(a, b))
HLO_BINARY(zeta, real, real, hlo_zeta(a, b))
