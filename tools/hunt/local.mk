tools_hlo_SOURCES += \
	tools/fuzz.c \
	tools/hunt/finding.c \
	tools/hunt/finding.h \
	tools/hunt/hunter.c \
	tools/hunt/hunter.h \
	tools/hunt/jax_script.c \
	tools/hunt/jax_script.h \
	tools/reduce.c
