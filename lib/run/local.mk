libhlo_la_SOURCES += \
	lib/run/byte_order.c \
	lib/run/image.h \
	lib/run/kernels.c \
	lib/run/kernels.h \
	lib/run/observer.c \
	lib/run/open.c \
	lib/run/program.c \
	lib/run/program.h \
	lib/run/run.c \
	lib/run/trim.c \
	lib/run/trusted.c \
	lib/run/verify_code.c \
	lib/run/verify_tables.c \
	lib/run/version1/migrate.c \
	lib/run/version1/migrate.h \
	lib/run/version1/tile_ops.c \
	lib/run/version1/tile_ops.h \
	lib/run/walker.c
