bin_PROGRAMS += tools/hlo
tools_hlo_SOURCES = \
	tools/commands.def \
	tools/bench.c \
	tools/check.c \
	tools/diff.c \
	tools/judge.c \
	tools/explain.c \
	tools/pack.c \
	tools/print.c \
	tools/run.c \
	tools/test.c \
	tools/main.c \
	tools/trace/element.c \
	tools/trace/element.h \
	tools/trace/events.c \
	tools/trace/events.h \
	tools/trace/op.c \
	tools/trace/op.h \
	tools/trace/watch.c \
	tools/trace/watch.h \
	tools/support/binding.c \
	tools/support/binding.h \
	tools/support/checks.c \
	tools/support/checks.h \
	tools/support/command.c \
	tools/support/command.h \
	tools/support/elements.c \
	tools/support/elements.h \
	tools/support/feeds.c \
	tools/support/feeds.h \
	tools/support/files.h \
	tools/support/inputs.c \
	tools/support/inputs.h \
	tools/support/interrupt.c \
	tools/support/interrupt.h \
	tools/support/job.c \
	tools/support/job.h \
	tools/support/literal.c \
	tools/support/memory.c \
	tools/support/memory.h \
	tools/support/names.c \
	tools/support/names.h \
	tools/support/output.c \
	tools/support/output.h \
	tools/support/pending.c \
	tools/support/pending.h \
	tools/support/plugin.c \
	tools/support/plugin.h \
	tools/support/pool.c \
	tools/support/pool.h \
	tools/support/profile.c \
	tools/support/profile.h \
	tools/support/ports.c \
	tools/support/ports.h \
	tools/support/protect.c \
	tools/support/protect.h \
	tools/support/report.c \
	tools/support/report.h \
	tools/support/seal.c \
	tools/support/seal.h \
	tools/support/show.c \
	tools/support/show.h \
	tools/support/source.c
# The command sees the public headers alone.
tools_hlo_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/tools -D_DEFAULT_SOURCE -D_FILE_OFFSET_BITS=64
tools_hlo_LDADD = libhlo.la $(COMMAND_LIBS)
tools_hlo_LDFLAGS = -static $(COMMAND_LDFLAGS)

lines_as_strings = sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n",/'

include tools/backend/local.mk
include tools/diff/local.mk
include tools/hunt/local.mk
include tools/pack/local.mk
