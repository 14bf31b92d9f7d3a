libhlo_la_SOURCES += \
	lib/run/kernels.c \
	lib/run/kernels.h \
	lib/run/observer.c \
	lib/run/program.c \
	lib/run/program.h \
	lib/run/run.c \
	lib/run/walker.c
