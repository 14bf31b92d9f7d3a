libhlo_la_SOURCES += \
	lib/base/diag.c \
	lib/base/diag.h \
	lib/base/integer.h \
	lib/base/limits.h \
	lib/base/map.c \
	lib/base/map.h \
	lib/base/memory.c \
	lib/base/memory.h \
	lib/base/version.c
