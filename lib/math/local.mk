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
	lib/math/soft_double.c \
	lib/math/soft_double.h \
	lib/math/trigonometric.c \
	lib/math/wide.c \
	lib/math/wide.h \
	lib/math/wide_complex.h \
	lib/math/zeta.c

libhlo_la_SOURCES += $(MATH_SOURCES)

# Measures every function against mpmath (docs/accuracy.md). libhlo hides them, so they get a shared object of their own.
PYTHON3 = python3
CLEANFILES += accuracy.so

if !RUNTIME_ONLY
.PHONY: accuracy
endif
accuracy:
	$(AM_V_CCLD)$(COMPILE) -fvisibility=default -fPIC -shared -o accuracy.so $(top_srcdir)/lib/math/*.c -lm
	$(AM_V_at)$(PYTHON3) -B $(top_srcdir)/tests/math/accuracy.py ./accuracy.so $(FUNCTIONS)
