check_PROGRAMS += tests/plan/plan_test
TESTS += tests/plan/plan_test
tests_plan_plan_test_SOURCES = tests/plan/allocations.c \
	tests/plan/bounded.c \
	tests/plan/in_place.c \
	tests/plan/polymorphic.c \
	tests/plan/random_graphs.c
tests_plan_plan_test_LDADD = $(TEST_LDADD)
tests_plan_plan_test_LDFLAGS = $(TEST_LINK_FLAGS)
