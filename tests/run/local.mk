check_PROGRAMS += tests/run/run_test
TESTS += tests/run/run_test
tests_run_run_test_SOURCES = tests/run/cancel.c \
	tests/run/float_mode.c \
	tests/run/walker.c
if THREADS
tests_run_run_test_SOURCES += tests/run/threads.c
endif
tests_run_run_test_LDADD = $(TEST_LDADD) $(COMMAND_LIBS)
tests_run_run_test_LDFLAGS = $(TEST_LINK_FLAGS)
