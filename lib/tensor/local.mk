libhlo_la_SOURCES += \
	lib/tensor/codec.c \
	lib/tensor/codec.h \
	lib/tensor/convert.c \
	lib/tensor/convert.h \
	lib/tensor/dtype.c \
	lib/tensor/dtype.h \
	lib/tensor/dtypes.def \
	lib/tensor/float.c \
	lib/tensor/float.h \
	lib/tensor/loop.c \
	lib/tensor/loop.h \
	lib/tensor/shape.c \
	lib/tensor/shape.h
