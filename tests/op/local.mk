check_PROGRAMS += tests/op/op_test
TESTS += tests/op/op_test
tests_op_op_test_SOURCES = tests/op/rules.c
tests_op_op_test_LDADD = $(TEST_LDADD)
tests_op_op_test_LDFLAGS = $(TEST_LDFLAGS)
