libhlo_la_SOURCES += \
	lib/op/attrs.h \
	lib/op/graph.h \
	lib/op/ops.def \
	lib/op/table.c \
	lib/op/table.h
