check_PROGRAMS += tests/tools/command_test
TESTS += tests/tools/command_test
tests_tools_command_test_SOURCES = tests/tools/checks.c tests/tools/command.c tests/tools/examples.c \
	tests/tools/files.c tests/tools/names.c tests/tools/processes.c tests/tools/profile.c tests/tools/shell.c tests/tools/shell.h tests/tools/trace.c
tests_tools_command_test_LDADD = $(TEST_LDADD)
tests_tools_command_test_LDFLAGS = $(TEST_LINK_FLAGS)
EXTRA_DIST += tests/tools/prelude.sh
