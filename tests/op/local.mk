check_PROGRAMS += tests/op/op_test
TESTS += tests/op/op_test
tests_op_op_test_SOURCES = tests/op/docs.c tests/op/places.c tests/op/rules.c docs/ops_page.c docs/ops_page.h \
	tests/trace/traced.c tests/trace/traced.h
tests_op_op_test_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir) -DOPS_PAGE='"$(abs_top_srcdir)/docs/ops.md"'
tests_op_op_test_LDADD = $(TEST_LDADD)
tests_op_op_test_LDFLAGS = $(TEST_LINK_FLAGS)
