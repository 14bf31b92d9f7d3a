libhlo_la_SOURCES += \
	lib/graph/annotations.c \
	lib/graph/annotations.h \
	lib/graph/attrs.c \
	lib/graph/builder.c \
	lib/graph/builder.h \
	lib/graph/copy.c \
	lib/graph/copy.h \
	lib/graph/copy_annotations.c \
	lib/graph/emit.c \
	lib/graph/emit.h \
	lib/graph/instr.c \
	lib/graph/live.c \
	lib/graph/live.h \
	lib/graph/module.c \
	lib/graph/module.h \
	lib/graph/sharding.c \
	lib/graph/store.c \
	lib/graph/store.h \
	lib/graph/types.c \
	lib/graph/types.h
