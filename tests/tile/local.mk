if TILE
check_PROGRAMS += tests/tile/tile_test
TESTS += tests/tile/tile_test
tests_tile_tile_test_SOURCES = tests/tile/choices.c \
	tests/tile/compare.c tests/tile/compare.h tests/tile/elements.c tests/tile/functions.c \
	tests/tile/lines.c tests/tile/loops.c tests/tile/products.c tests/tile/programs.c tests/tile/scalars.c \
	tests/tile/wide.c
tests_tile_tile_test_LDADD = $(TEST_LDADD)
tests_tile_tile_test_LDFLAGS = $(TEST_LINK_FLAGS)
# Vectors wider than the target's are passed differently, which matters to no caller outside wide.c.
tests_tile_tile_test_CFLAGS = $(AM_CFLAGS) -Wno-psabi

check_PROGRAMS += tests/tile/matrices_test
TESTS += tests/tile/matrices_test
tests_tile_matrices_test_SOURCES = tests/tile/matrices.c
tests_tile_matrices_test_LDADD = $(TEST_LDADD)
tests_tile_matrices_test_LDFLAGS = $(TEST_LINK_FLAGS)

check_PROGRAMS += tests/tile/networks_test
TESTS += tests/tile/networks_test
tests_tile_networks_test_SOURCES = tests/tile/layers.c tests/tile/quantized.c
tests_tile_networks_test_LDADD = $(TEST_LDADD)
tests_tile_networks_test_LDFLAGS = $(TEST_LINK_FLAGS)
endif
EXTRA_DIST += tests/tile/fit.py
