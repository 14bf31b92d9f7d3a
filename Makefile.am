# One make for the whole tree. Each folder lists its own files in a local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/lib -I$(top_srcdir)/tests
AM_CFLAGS = $(HLO_CFLAGS)
# Both libraries take the same objects, which libtool would compile once for each.
%.lo: AM_LIBTOOLFLAGS = --tag=disable-static

if RUNTIME_ONLY
lib_LTLIBRARIES = libhlo_runtime.la
else
lib_LTLIBRARIES = libhlo.la
endif
libhlo_la_SOURCES =
libhlo_la_LDFLAGS = -no-undefined -version-info 0:0:0

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
dist_doc_DATA = README.md LICENSE
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md bootstrap .ci .clang-format .clang-tidy mypy.ini ruff.toml
CLEANFILES =

include include/local.mk
include lib/base/local.mk
include lib/math/local.mk
include lib/linalg/local.mk
include lib/tensor/local.mk
include lib/op/local.mk
include lib/ref/local.mk
include lib/tile/local.mk
include lib/plan/tile/local.mk
include lib/run/local.mk
include lib/graph/local.mk
include lib/plan/local.mk
include lib/pack/local.mk
include lib/oracle/reduce/local.mk
include lib/oracle/generate/local.mk
include lib/trace/local.mk
include lib/explain/local.mk
include lib/format/local.mk
include lib/format/numpy/local.mk
include lib/format/mlir/local.mk
include lib/format/hlo/local.mk
include lib/format/print/local.mk
include lib/oracle/judge/local.mk
include lib/oracle/locate/local.mk

include tools/runtime.mk

if !RUNTIME_ONLY
include lib/pjrt/local.mk
include tests/local.mk
include tools/local.mk
include tools/npm/local.mk
include tools/python/local.mk
include examples/local.mk
include examples/playground/local.mk
include docs/local.mk
include packaging/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
endif
