pagesdir = $(docdir)/docs
dist_pages_DATA = \
	docs/accuracy.md \
	docs/architecture.md \
	docs/backends.md \
	docs/c-api.md \
	docs/command.md \
	docs/custom-calls.md \
	docs/differential-testing.md \
	docs/dynamic-shapes.md \
	docs/embedding.md \
	docs/image-format.md \
	docs/judging-method.md \
	docs/judging.md \
	docs/limits.md \
	docs/ops.md \
	docs/pass-search.md \
	docs/performance.md \
	docs/pjrt.md \
	docs/playground.png \
	docs/processes.md \
	docs/reading.md \
	docs/reducing-and-fuzzing.md \
	docs/semantics.md \
	docs/targets.md \
	docs/tile-program.md \
	docs/tracing.md \
	docs/webassembly.md

EXTRA_PROGRAMS += docs/write_ops
CLEANFILES += docs/write_ops$(EXEEXT)
docs_write_ops_SOURCES = docs/write_ops.c docs/ops_page.c docs/ops_page.h
docs_write_ops_LDADD = libhlo.la
docs_write_ops_LDFLAGS = -static

.PHONY: docs
docs: docs/write_ops$(EXEEXT) tools/hlo$(EXEEXT)
	docs/write_ops$(EXEEXT) > $(top_srcdir)/docs/ops.md
	$(SHELL) $(top_srcdir)/packaging/write_man.sh tools/hlo$(EXEEXT) > $(top_srcdir)/packaging/hlo.1
