libhlo_la_SOURCES += \
	lib/op/attrs.h \
	lib/op/checks.c \
	lib/op/cost.c \
	lib/op/cost.h \
	lib/op/frame.c \
	lib/op/frame.h \
	lib/op/graph.c \
	lib/op/graph.h \
	lib/op/ops.def \
	lib/op/rule.c \
	lib/op/rule.h \
	lib/op/rules/compound.c \
	lib/op/rules/contraction.c \
	lib/op/rules/control.c \
	lib/op/rules/elementwise.c \
	lib/op/rules/indexing.c \
	lib/op/rules/linalg.c \
	lib/op/rules/movement.c \
	lib/op/rules/random.c \
	lib/op/rules/reduction.c \
	lib/op/rules/tile.c \
	lib/op/steps.def \
	lib/op/table.c \
	lib/op/table.h \
	lib/op/tile.c \
	lib/op/tile.h \
	lib/op/window.h
