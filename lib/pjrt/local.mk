# The PJRT plugin. It holds the library's objects itself, so it is one file to load, with or without --enable-shared.
# libtool links no shared object in a static build, so to libtool it is a program.
pjrt_abi = include/pjrt/abi.h include/pjrt/extensions.def include/pjrt/rows.def include/pjrt/slots.def \
	include/pjrt/types.def
EXTRA_DIST += $(pjrt_abi) lib/pjrt/exports.map

if PJRT
pjrtexecdir = $(libdir)
pjrtexec_PROGRAMS = lib/pjrt/libhlo_pjrt.so
lib_pjrt_libhlo_pjrt_so_SOURCES = $(pjrt_abi) \
	lib/pjrt/api.c \
	lib/pjrt/buffer.c \
	lib/pjrt/channel.c \
	lib/pjrt/client.c \
	lib/pjrt/compile.c \
	lib/pjrt/device.c \
	lib/pjrt/error.c \
	lib/pjrt/event.c \
	lib/pjrt/executable.c \
	lib/pjrt/executable.h \
	lib/pjrt/execute.c \
	lib/pjrt/host.c \
	lib/pjrt/host.h \
	lib/pjrt/interrupt.c \
	lib/pjrt/interrupt.h \
	lib/pjrt/layout.c \
	lib/pjrt/loaded.c \
	lib/pjrt/options.c \
	lib/pjrt/partitioned.c \
	lib/pjrt/plugin.h \
	lib/pjrt/profiler.c \
	lib/pjrt/profiler.h \
	lib/pjrt/program_text.c \
	lib/pjrt/propagate.c \
	lib/pjrt/proto.c \
	lib/pjrt/proto.h \
	lib/pjrt/record.c \
	lib/pjrt/serialize.c \
	lib/pjrt/shape.c \
	lib/pjrt/sharding.c \
	lib/pjrt/sharding.h \
	lib/pjrt/support.c \
	lib/pjrt/threads.c \
	lib/pjrt/topology.c \
	lib/pjrt/transfer.c \
	lib/pjrt/xspace.c \
	tools/support/pool.c \
	tools/support/pool.h
lib_pjrt_libhlo_pjrt_so_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/lib -I$(top_srcdir)/tools -D_DEFAULT_SOURCE
lib_pjrt_libhlo_pjrt_so_CFLAGS = $(AM_CFLAGS) -fPIC
lib_pjrt_libhlo_pjrt_so_LDADD = $(libhlo_la_OBJECTS) $(COMMAND_LIBS)
lib_pjrt_libhlo_pjrt_so_LDFLAGS = -Wc,-shared $(PJRT_EXPORTS)
lib_pjrt_libhlo_pjrt_so_DEPENDENCIES = $(libhlo_la_OBJECTS) lib/pjrt/exports.map
endif
