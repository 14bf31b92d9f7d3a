/* The messages of XLA's hlo.proto and xla_data.proto that cross files. */
#ifndef HLO_FORMAT_HLO_PROTO_H
#define HLO_FORMAT_HLO_PROTO_H

#include "format/hlo/wire.h"

enum { LITERAL_SHAPE = 1, LITERAL_ELEMENTS = 10 };

/* A ShapeProto. The first leaves the list of its arrays' layouts on the stack of integers. */
hlo_type hlo_xla_push_proto_shape(xla_reader *reader, xla_chars shape);
hlo_type hlo_xla_proto_shape(xla_reader *reader, xla_chars shape, hlo_list *layouts);

/* Gives `instr` the type of a LiteralProto and, if that is an array that has data, its elements in row-major order. */
void hlo_xla_proto_literal(xla_reader *reader, xla_chars literal, xla_instr *instr);

/* A FrontendAttributes, as HLO text has it. */
xla_chars hlo_xla_proto_frontend(xla_reader *reader, xla_chars message);

/* An OpSharding, likewise. */
xla_chars hlo_xla_proto_sharding(xla_reader *reader, xla_chars message);

/* Refuses an HloInstructionProto with a field that libhlo does not know, or cannot honour. */
void hlo_xla_check_proto_fields(xla_reader *reader, xla_chars message, hlo_opcode op);

/* Pushes the attributes of an HloInstructionProto. */
void hlo_xla_proto_attrs(xla_reader *reader, xla_chars message, hlo_opcode op);

#endif
