libhlo_la_SOURCES += \
	lib/format/excerpt.c \
	lib/format/characters.h lib/format/formats.h \
	lib/format/number.c \
	lib/format/number.h \
	lib/format/protobuf.c \
	lib/format/protobuf.h \
	lib/format/read.c \
	lib/format/text.c \
	lib/format/text.h
