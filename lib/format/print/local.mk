libhlo_la_SOURCES += \
	lib/format/print/dot.c \
	lib/format/print/elements.c \
	lib/format/print/library_calls.c \
	lib/format/print/library_calls.h \
	lib/format/print/mlir.c \
	lib/format/print/mlir.h \
	lib/format/print/mlir_annotations.c \
	lib/format/print/mlir_attrs.c \
	lib/format/print/mlir_bitcast.c \
	lib/format/print/mlir_mesh.c \
	lib/format/print/mlir_types.c \
	lib/format/print/plans.c \
	lib/format/print/printer.c \
	lib/format/print/printer.h \
	lib/format/print/program.c \
	lib/format/print/xla.c \
	lib/format/print/xla.h \
	lib/format/print/xla_annotations.c \
	lib/format/print/xla_attrs.c \
	lib/format/print/xla_op.c
