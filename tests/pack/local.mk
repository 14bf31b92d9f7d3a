check_PROGRAMS += tests/pack/pack_test
TESTS += tests/pack/pack_test tests/pack/runtime.sh
tests_pack_pack_test_SOURCES = tests/pack/command.c tests/pack/image.c tests/pack/soft_double.c tests/tools/shell.c
tests_pack_pack_test_LDADD = $(TEST_LDADD)
tests_pack_pack_test_LDFLAGS = $(TEST_LINK_FLAGS)
EXTRA_DIST += tests/pack/make_fixtures.py tests/pack/other.mlir tests/pack/runtime.sh tests/pack/sample.hlo \
	tests/pack/scores.txt tests/pack/stream.c tests/pack/stream.hlo tests/pack/tiled.hlo tests/pack/version1.hlopack \
	tests/pack/version1_ops.hlo tests/pack/version1_ops.hlopack tests/pack/update.c \
	tests/pack/version1_deep.hlo tests/pack/version1_deep.hlopack \
	tests/pack/version1_tiled.hlopack tests/pack/weights.npz
