libhlo_la_SOURCES += \
	lib/format/numpy/arrays.c \
	lib/format/numpy/crc32.c \
	lib/format/numpy/crc32.h \
	lib/format/numpy/deflate.c \
	lib/format/numpy/deflate.h \
	lib/format/numpy/inflate.c \
	lib/format/numpy/little_endian.h \
	lib/format/numpy/npy.c \
	lib/format/numpy/npy.h \
	lib/format/numpy/npz_write.c \
	lib/format/numpy/zip.c \
	lib/format/numpy/zip.h
