MATH_SOURCES = \
	lib/math/bessel.c \
	lib/math/coefficients.h \
	lib/math/complex.h \
	lib/math/complex_algebraic.c \
	lib/math/complex_exponential.c \
	lib/math/complex_inverse.c \
	lib/math/complex_trigonometric.c \
	lib/math/double_double.h \
	lib/math/error_function.c \
	lib/math/exponential.c \
	lib/math/gamma.c \
	lib/math/gamma.h \
	lib/math/hyperbolic.c \
	lib/math/inverse_trigonometric.c \
	lib/math/logarithm.c \
	lib/math/math.h \
	lib/math/power.c \
	lib/math/trigonometric.c \
	lib/math/wide.c \
	lib/math/wide.h \
	lib/math/wide_complex.h \
	lib/math/zeta.c

libhlo_la_SOURCES += $(MATH_SOURCES)
