check_PROGRAMS += tests/calls/calls_test
TESTS += tests/calls/calls_test
tests_calls_calls_test_SOURCES = tests/calls/calls.h \
	tests/calls/cpu.c \
	tests/calls/cublas.c \
	tests/calls/cudnn.c \
	tests/calls/others.c
tests_calls_calls_test_LDADD = $(TEST_LDADD)
tests_calls_calls_test_LDFLAGS = $(TEST_LINK_FLAGS)
EXTRA_DIST += tests/calls/gpu_programs.py tests/calls/jax_exports.py
