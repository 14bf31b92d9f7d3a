check_PROGRAMS += tests/ref/ref_test
TESTS += tests/ref/ref_test
tests_ref_ref_test_SOURCES = tests/ref/assumptions.c \
	tests/ref/checks.c \
	tests/ref/elementwise.c \
	tests/ref/folds.c \
	tests/ref/linalg.c \
	tests/ref/movement.c \
	tests/ref/processes.c \
	tests/ref/quantized.c \
	tests/ref/random.c \
	tests/ref/sums.c \
	tests/ref/xla/cases.c \
	tests/ref/xla/cases.def
EXTRA_DIST += tests/ref/xla/make_cases.py tests/ref/xla/modules.py
# This program has its own build of the kernels, in which each access to an operand or a result is checked.
tests_ref_ref_test_SOURCES += $(reference_sources)
tests_ref_ref_test_CPPFLAGS = $(AM_CPPFLAGS) -DHLO_ASSERTIONS
tests_ref_ref_test_LDADD = $(TEST_LDADD)
tests_ref_ref_test_LDFLAGS = $(TEST_LINK_FLAGS)
