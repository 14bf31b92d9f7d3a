libhlo_la_SOURCES += \
	lib/format/hlo/annotations.c \
	lib/format/hlo/groups.c \
	lib/format/hlo/groups.h \
	lib/format/hlo/import.c \
	lib/format/hlo/import.h \
	lib/format/hlo/import_async.c \
	lib/format/hlo/import_op.c \
	lib/format/hlo/proto.c \
	lib/format/hlo/proto.h \
	lib/format/hlo/proto_attrs.c \
	lib/format/hlo/proto_values.c \
	lib/format/hlo/record.c \
	lib/format/hlo/record.h \
	lib/format/hlo/scanner.c \
	lib/format/hlo/scanner.h \
	lib/format/hlo/sharding_proto.c \
	lib/format/hlo/spelling.c \
	lib/format/hlo/spelling.h \
	lib/format/hlo/text.c \
	lib/format/hlo/text.h \
	lib/format/hlo/text_attrs.c \
	lib/format/hlo/text_body.c \
	lib/format/hlo/text_values.c \
	lib/format/hlo/wire.c \
	lib/format/hlo/wire.h
