check_PROGRAMS += tests/format/read_test
TESTS += tests/format/read_test
tests_format_read_test_SOURCES = tests/format/meaning.c tests/format/numpy.c tests/format/producers.c tests/format/safetensors.c tests/format/read.c
tests_format_read_test_LDADD = $(TEST_LDADD)
tests_format_read_test_LDFLAGS = $(TEST_LINK_FLAGS)
EXTRA_DIST += tests/format/numpy
# It is a folder: make must not try to link it from numpy.c.
tests/format/numpy: ;
