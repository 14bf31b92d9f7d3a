libhlo_la_SOURCES += \
	lib/pack/c_header.c \
	lib/pack/c_source.c \
	lib/pack/c_test.c \
	lib/pack/c_writer.c \
	lib/pack/c_writer.h
