libhlo_la_SOURCES += \
	lib/format/formats.h \
	lib/format/number.c \
	lib/format/number.h
