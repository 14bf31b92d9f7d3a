libhlo_la_SOURCES += \
	lib/ref/arithmetic.c \
	lib/ref/bits.c \
	lib/ref/compare.c \
	lib/ref/conversion.c \
	lib/ref/convolution.c \
	lib/ref/dot.c \
	lib/ref/elementwise.c \
	lib/ref/elementwise.h \
	lib/ref/fft.c \
	lib/ref/functions.c \
	lib/ref/host.c \
	lib/ref/indexing.c \
	lib/ref/linalg.c \
	lib/ref/movement.c \
	lib/ref/random.c \
	lib/ref/reduce.c \
	lib/ref/ref.h \
	lib/ref/region.c \
	lib/ref/region.h \
	lib/ref/sort.c \
	lib/ref/sum.c \
	lib/ref/sum.h \
	lib/ref/widen.h \
	lib/ref/windows.h
