libhlo_la_SOURCES += \
	lib/format/numpy/arrays.c \
	lib/format/numpy/deflate.c \
	lib/format/numpy/deflate.h \
	lib/format/numpy/inflate.c \
	lib/format/numpy/npy.c \
	lib/format/numpy/npy.h \
	lib/format/numpy/npz_write.c \
	lib/format/numpy/safetensors.c \
	lib/format/numpy/safetensors.h \
	lib/format/numpy/zip.c \
	lib/format/numpy/zip.h
