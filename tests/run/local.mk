check_PROGRAMS += tests/run/run_test
TESTS += tests/run/run_test
tests_run_run_test_SOURCES = tests/run/processes.c \
	tests/run/walker.c
tests_run_run_test_LDADD = $(TEST_LDADD)
tests_run_run_test_LDFLAGS = $(TEST_LDFLAGS)
