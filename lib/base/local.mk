libhlo_la_SOURCES += \
	lib/base/cancellation.h \
	lib/base/crc32.c \
	lib/base/crc32.h \
	lib/base/diag.c \
	lib/base/diag.h \
	lib/base/float_flags.c \
	lib/base/float_mode.c \
	lib/base/float_mode.h \
	lib/base/integer.h \
	lib/base/invariant.h \
	lib/base/limits.h \
	lib/base/little_endian.h \
	lib/base/map.c \
	lib/base/map.h \
	lib/base/memory.c \
	lib/base/memory.h \
	lib/base/version.c
