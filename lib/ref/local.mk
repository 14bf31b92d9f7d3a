reference_sources = \
	lib/ref/arithmetic.c \
	lib/ref/assumption.c \
	lib/ref/bits.c \
	lib/ref/channels.c \
	lib/ref/collectives.c \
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
	lib/ref/keys.h \
	lib/ref/linalg.c \
	lib/ref/meeting.c \
	lib/ref/movement.c \
	lib/ref/random.c \
	lib/ref/reduce.c \
	lib/ref/ref.h \
	lib/ref/region.c \
	lib/ref/region.h \
	lib/ref/running.c \
	lib/ref/running.h \
	lib/ref/sort.c \
	lib/ref/sum.c \
	lib/ref/sum.h \
	lib/ref/team.c \
	lib/ref/team.h \
	lib/ref/top_k.c \
	lib/ref/unspecified.c \
	lib/ref/widen.h \
	lib/ref/windows.h
libhlo_la_SOURCES += $(reference_sources)
