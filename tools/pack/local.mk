tools_hlo_SOURCES += \
	tools/pack/project.c \
	tools/pack/project.h
nodist_tools_hlo_SOURCES += tools/pack/carried.c

# The files that an installed hlo writes into a folder, each as an array of C strings.
tools/pack/carried.c: runtime/hlo_runtime.c tools/pack/cmake.in tools/pack/check.in
	$(AM_V_GEN)$(MKDIR_P) tools/pack && for pair in runtime_c=runtime/hlo_runtime.c runtime_h=runtime/hlo_runtime.h \
	    cmake=$(srcdir)/tools/pack/cmake.in check=$(srcdir)/tools/pack/check.in; do \
	    echo "const char *const $${pair%%=*}_lines[] = {" && $(lines_as_strings) $${pair#*=} && echo '0};' || exit; \
	done >$@.part && mv $@.part $@
CLEANFILES += tools/pack/carried.c
EXTRA_DIST += tools/pack/cmake.in tools/pack/check.in
