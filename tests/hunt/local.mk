check_PROGRAMS += tests/hunt/hunt_test
TESTS += tests/hunt/hunt_test
tests_hunt_hunt_test_SOURCES = tests/hunt/allocations.c \
	tests/hunt/command.c tests/hunt/devices.c \
	tests/hunt/faults.c \
	tests/hunt/faulty.c \
	tests/hunt/faulty.h \
	tests/hunt/generate.c \
	tests/hunt/planted.c \
	tests/hunt/reduce.c \
	tests/tools/shell.c
tests_hunt_hunt_test_LDADD = $(TEST_LDADD)
tests_hunt_hunt_test_LDFLAGS = $(TEST_LINK_FLAGS)
EXTRA_DIST += tests/hunt/bury.py tests/hunt/test_jax_backend.py
