/* From XLA's records to the builder. */
#ifndef HLO_FORMAT_HLO_IMPORT_H
#define HLO_FORMAT_HLO_IMPORT_H

#include "format/hlo/record.h"

/* Builds the computations that the entry reaches, and gives the entry's function. */
hlo_function hlo_xla_import(xla_reader *reader);

/* Adds an instruction other than a parameter to the open function. Its operands and callees are built already. */
void hlo_xla_import_instr(xla_reader *reader, xla_instr *instr);

/* The value of an instruction that has been imported. */
hlo_value hlo_xla_value(xla_reader *reader, xla_instr *instr);

/* Builds one of XLA's ops, whose result has the type `declared` unless that is 0. */
hlo_value hlo_xla_build(xla_reader *reader, const xla_instr *instr, hlo_type declared);

hlo_value hlo_xla_element(xla_reader *reader, hlo_value tuple, int64_t index);
hlo_value hlo_xla_tuple(xla_reader *reader, const hlo_value *elements, size_t count, hlo_type declared);

/* The values of an instruction's operands, with room for one more; NULL after an error. */
hlo_value *hlo_xla_operand_values(xla_reader *reader, const xla_instr *instr);

/* annotations.c: for an instruction that has its value, and for the entry that has been built. */
void hlo_xla_annotate(xla_reader *reader, const xla_instr *instr);
void hlo_xla_annotate_entry(xla_reader *reader, hlo_function entry);

#endif
