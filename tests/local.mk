# A folder of tests is one program, linked to the static library so that it reaches the private functions too.
TEST_LDADD = tests/libsupport.a libhlo.la $(CHECK_LIBS)
TEST_LINK_FLAGS = -static
AM_TESTS_ENVIRONMENT = export HLO=$(abs_top_builddir)/tools/hlo HLO_SOURCE=$(abs_top_srcdir);

if HAVE_CHECK
check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = tests/support/main.c tests/support/suite.h
tests_libsupport_a_SOURCES += tests/support/evaluate.c tests/support/evaluate.h
tests_libsupport_a_SOURCES += tests/support/failing.c tests/support/failing.h tests/support/page.c tests/support/page.h

include tests/tools/local.mk
include tests/pack/local.mk
include tests/format/read.mk
include tests/format/hlo.mk
include tests/math/local.mk
include tests/tile/local.mk
include tests/linalg/local.mk
include tests/tensor/local.mk
include tests/op/local.mk
include tests/ref/local.mk
include tests/calls/local.mk
include tests/graph/local.mk
include tests/plan/local.mk
include tests/run/local.mk
include tests/hunt/local.mk
include tests/trace/local.mk
include tests/install/local.mk
include tests/pages/local.mk
include tests/format/mlir.mk
include tests/judge/local.mk
include tests/pjrt/local.mk
else
check-local:
	@echo "The tests need the Check library (Debian: check). Install it and configure again." >&2; exit 1
endif

# `make check`, then each program's own count of its tests, and its failures.
.PHONY: check-and-report
check-and-report:
	@$(MAKE) $(AM_MAKEFLAGS) check; status=$$?; \
	for log in $(TEST_LOGS); do \
	    test -f $$log || continue; \
	    echo "$${log%.log}"; \
	    if grep -q '^FAIL' $$log; then cat $$log; else grep '%: Checks: ' $$log; fi; \
	done; exit $$status

# `make variant-NAME` copies the sources to variants/NAME/source, for a build with other flags beside that.
variant-%:
	@$(MKDIR_P) variants/$*
	@$(MAKE) $(AM_MAKEFLAGS) distdir distdir=variants/$*/source

distclean-local:
	rm -rf variants

# Needs GCC. Fails unless `make check` runs nine lines of lib/ in ten.
EXTRA_DIST += tests/coverage.py
.PHONY: coverage
coverage: variant-coverage
	cd variants/coverage && { test -f Makefile || source/configure --quiet --disable-shared CFLAGS="-O0 --coverage"; }
	find variants/coverage -name '*.gcda' -exec rm {} +
	$(MAKE) $(AM_MAKEFLAGS) -C variants/coverage check
	python3 $(top_srcdir)/tests/coverage.py variants/coverage 90

# Changes lines of lib/ref/ at random. Fails unless the tests notice nine changes in ten.
EXTRA_DIST += tests/mutate.py
.PHONY: mutate
mutate: tests/ref/ref_test
	python3 $(top_srcdir)/tests/mutate.py $(MUTATE_FLAGS) --cc='$(CC)' \
	    --cflags='$(filter -DHLO_%,$(DEFS)) $(tests_ref_ref_test_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS)' \
	    --libs='tests/libsupport.a .libs/libhlo.a $(LDFLAGS) $(CHECK_LIBS) $(LIBS)' $(tests_ref_ref_test_OBJECTS)
