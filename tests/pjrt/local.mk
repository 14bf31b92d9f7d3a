EXTRA_DIST += tests/pjrt/layout.c tests/pjrt/layout.sh tests/pjrt/test_jax.py \
	tests/pjrt/version1.executable tests/pjrt/version1.mlir

if PJRT
# It holds the plugin's objects, so that it can make their allocations fail. Its shell tests load the plugin itself.
check_PROGRAMS += tests/pjrt/pjrt_test
TESTS += tests/pjrt/pjrt_test
tests_pjrt_pjrt_test_SOURCES = tests/pjrt/allocations.c tests/pjrt/buffers.c tests/pjrt/callbacks.c \
	tests/pjrt/commands.c tests/pjrt/devices.c tests/pjrt/executables.c tests/pjrt/harness.c tests/pjrt/harness.h \
	tests/pjrt/interrupts.c tests/pjrt/profiler.c tests/pjrt/serializing.c tests/pjrt/slots.c tests/pjrt/threads.c \
	tests/tools/shell.c tests/tools/shell.h
tests_pjrt_pjrt_test_LDADD = $(lib_pjrt_libhlo_pjrt_so_OBJECTS) $(TEST_LDADD) $(COMMAND_LIBS)
tests_pjrt_pjrt_test_LDFLAGS = $(TEST_LINK_FLAGS) $(PJRT_TEST_WRAPS)
tests_pjrt_pjrt_test_DEPENDENCIES = $(lib_pjrt_libhlo_pjrt_so_OBJECTS) tests/libsupport.a libhlo.la

check_PROGRAMS += tests/pjrt/foreign.so
tests_pjrt_foreign_so_SOURCES = tests/pjrt/foreign.c
tests_pjrt_foreign_so_CFLAGS = $(AM_CFLAGS) -fPIC
tests_pjrt_foreign_so_LDADD = $(COMMAND_LIBS)
tests_pjrt_foreign_so_LDFLAGS = -Wc,-shared

if PJRT_HEADER
TESTS += tests/pjrt/layout.sh
AM_TESTS_ENVIRONMENT += export XLA_SOURCE='$(XLA_SOURCE)' CC='$(CC)';
endif
endif
