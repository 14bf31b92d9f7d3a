check_PROGRAMS += tests/judge/judge_test
TESTS += tests/judge/judge_test
tests_judge_judge_test_SOURCES = tests/judge/allocations.c \
	tests/judge/command.c \
	tests/judge/factors.c \
	tests/judge/large.c \
	tests/judge/locate.c \
	tests/judge/random.c \
	tests/judge/support.c \
	tests/judge/support.h \
	tests/judge/tensors.c \
	tests/judge/verdicts.c \
	tests/tools/shell.c
tests_judge_judge_test_LDADD = $(TEST_LDADD)
tests_judge_judge_test_LDFLAGS = $(TEST_LINK_FLAGS)
