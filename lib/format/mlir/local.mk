libhlo_la_SOURCES += \
	lib/format/mlir/elements.c \
	lib/format/mlir/import.c \
	lib/format/mlir/import.h \
	lib/format/mlir/import_attrs.c \
	lib/format/mlir/lexer.c \
	lib/format/mlir/lexer.h \
	lib/format/mlir/mesh.c \
	lib/format/mlir/parse.h \
	lib/format/mlir/parse_attr.c \
	lib/format/mlir/parse_dialect.c \
	lib/format/mlir/parse_op.c \
	lib/format/mlir/parse_pretty.c \
	lib/format/mlir/parse_type.c \
	lib/format/mlir/record.c \
	lib/format/mlir/record.h \
	lib/format/mlir/rewrite.c \
	lib/format/mlir/rewrite_einsum.c \
	lib/format/mlir/spell.c \
	lib/format/mlir/symbols.c
