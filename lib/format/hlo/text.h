/* The rules of HLO text's grammar that cross files. */
#ifndef HLO_FORMAT_HLO_TEXT_H
#define HLO_FORMAT_HLO_TEXT_H

#include "format/hlo/scanner.h"
#include "format/hlo/spelling.h"

/* Instructions in braces; or, if `is_bare`, a few that were cut from a dump, up to the end. */
void hlo_xla_parse_body(xla_scanner *in, xla_computation *computation, bool is_bare);
/* Refuses a shape that is written for `name` and is not the one that it has. Either type may be 0. */
void hlo_xla_check_shape(xla_scanner *in, xla_chars name, hlo_type written, hlo_type actual);

bool hlo_xla_at_shape(xla_scanner *in);
/* The first leaves the list of its arrays' layouts on the stack of integers. `layouts` may be NULL. */
hlo_type hlo_xla_push_shape(xla_scanner *in);
hlo_type hlo_xla_parse_shape(xla_scanner *in, hlo_list *layouts);

/* Makes `instr`, which has its type, a constant; or a tuple of constants that go before it in the computation. */
void hlo_xla_parse_literal(xla_scanner *in, xla_computation *computation, xla_instr *instr);

/* Reads the value of the attribute in `row`, and pushes what it stands for. */
void hlo_xla_parse_attr(xla_scanner *in, hlo_opcode op, const xla_spelling *row);

#endif
