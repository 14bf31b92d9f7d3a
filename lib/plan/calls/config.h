/* Reads a call's backend_config. XLA's own calls have JSON there, and the others an MLIR dictionary. Both are
 * *fields* in braces, each a name with a value, which may be more fields.
 *
 * Whoever opens a group of fields lists the names that it knows, with blanks between them, and any other name refuses
 * the call: it might change the meaning. A field that is absent has its default, which is zero, false or empty.
 * Names match as in protocol buffers' JSON, where alpha_real is also alphaReal. */
#ifndef HLO_PLAN_CALLS_CONFIG_H
#define HLO_PLAN_CALLS_CONFIG_H

#include "plan/calls/calls.h"

typedef struct {
    const known_call *call;
    const char *at; /* the opening brace, or NULL if there are no fields */
} call_fields;

call_fields hlo_call_config(const known_call *call, const char *known);
/* The group `name` in a GpuBackendConfig, whose other fields are about scheduling. Before 2024 it stood alone. */
call_fields hlo_gpu_config(const known_call *call, const char *name, const char *known);
call_fields hlo_field_group(call_fields fields, const char *name, const char *known);

bool hlo_has_field(call_fields fields, const char *name);
/* Refuses the call unless it has the field. */
void hlo_require_field(call_fields fields, const char *name);

/* A flag is 0 or 1. */
double hlo_field_real(call_fields fields, const char *name);
int64_t hlo_field_int(call_fields fields, const char *name);
/* The position of its value among `words`. An enumeration may also be given by that number. */
int hlo_field_word(call_fields fields, const char *name, const char *words);
/* A list of integers, or with `words` of their positions. It lasts as long as the copier. */
hlo_list hlo_field_list(call_fields fields, const char *name, const char *words);
/* A string's bytes, with a zero byte after them. They last as long as the copier. `length` may be NULL. */
const char *hlo_field_text(call_fields fields, const char *name, size_t *length);

/* The four lists of a DotDimensionNumbers. */
typedef struct {
    hlo_list lhs_batch, rhs_batch, lhs_contracting, rhs_contracting;
} dot_numbers;

dot_numbers hlo_field_dot_numbers(call_fields fields, const char *name);

#endif
