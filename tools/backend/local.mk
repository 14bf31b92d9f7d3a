tools_hlo_SOURCES += \
	tools/backend/child.c \
	tools/backend/child.h \
	tools/backend/compiled.c \
	tools/backend/compiled.h \
	tools/backend/jax.c \
	tools/backend/kinds.h \
	tools/backend/no_children.c \
	tools/backend/original.c \
	tools/backend/original.h \
	tools/backend/parts.c \
	tools/backend/parts.h \
	tools/backend/pjrt.c \
	tools/backend/pjrt.h \
	tools/backend/pjrt_buffers.c \
	tools/backend/runner.c \
	tools/backend/runner.h \
	tools/backend/tile.c
nodist_tools_hlo_SOURCES = tools/backend/scripts.c

# Each script NAME.py as an array NAME_script of C strings, a line each.
carried_scripts = $(srcdir)/tools/python/libhlo/backend.py $(srcdir)/tools/python/libhlo/xla_gpu.py \
	$(srcdir)/tools/hunt/repro.py
tools/backend/scripts.c: $(carried_scripts)
	$(AM_V_GEN)$(MKDIR_P) tools/backend && for script in $(carried_scripts); do \
	    echo "const char *const `basename $$script .py`_script[] = {" && \
	    $(lines_as_strings) $$script && echo '0};' || exit; \
	done >$@.part && mv $@.part $@
CLEANFILES += tools/backend/scripts.c
EXTRA_DIST += tools/python/libhlo/backend.py tools/hunt/repro.py
