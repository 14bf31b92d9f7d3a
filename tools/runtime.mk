# `make runtime` writes the runtime as one .c and .h pair. --enable-runtime-only builds its library from that pair.
amalgamators = tools/amalgamate.sh tools/amalgamate.awk tools/amalgamate_header.awk
runtime/hlo_runtime.c: $(libhlo_la_SOURCES) $(hloinclude_HEADERS) $(amalgamators)
	$(AM_V_GEN)$(SHELL) $(srcdir)/tools/amalgamate.sh runtime
runtime/hlo_runtime.h: runtime/hlo_runtime.c

runtime: runtime/hlo_runtime.c

if RUNTIME_ONLY
nodist_libhlo_runtime_la_SOURCES = runtime/hlo_runtime.c
libhlo_runtime_la_CFLAGS = $(AM_CFLAGS) -ffunction-sections -fdata-sections
libhlo_runtime_la_LDFLAGS = -static
else
.PHONY: runtime
endif

CLEANFILES += runtime/hlo_runtime.c runtime/hlo_runtime.h
EXTRA_DIST += $(amalgamators)
