/* The op table, as readers, printers and the builder see it. The runtime needs only the numbers. */
#ifndef HLO_OP_TABLE_H
#define HLO_OP_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "op/attrs.h"

typedef enum {
    HLO_OP_NONE,
#define HLO_OP(number, id, ...) HLO_OP_##id = (number),
#include "op/ops.def"
#undef HLO_OP
    /* Numbers lie below this; not all are in use. */
    HLO_OP_LIMIT = 256
} hlo_opcode;

#define HLO_VARIADIC (-1)

typedef enum {
    HLO_ROLE_CONTROL,     /* arranges other ops, and computes nothing itself */
    HLO_ROLE_ELEMENTWISE, /* result[i] depends on the operands' elements i alone, so it may overwrite one */
    HLO_ROLE_MOVE,        /* moves elements without looking at them */
    HLO_ROLE_UPDATE,      /* result i starts as operand i, and may be made in its place */
    HLO_ROLE_COMPUTE,     /* any other function of its operands */
    HLO_ROLE_EFFECT       /* depends on, or acts on, something besides its operands */
} hlo_role;

/* How far a right backend's float results may stray from the exact ones. Regions answer for their own ops. */
typedef enum {
    HLO_NUMERIC_EXACT,       /* not at all */
    HLO_NUMERIC_ROUNDED,     /* by one rounding */
    HLO_NUMERIC_APPROXIMATE, /* by a few */
    HLO_NUMERIC_SUM,         /* by the roundings of a sum in any order */
    HLO_NUMERIC_BITS         /* not at all, but the op looks at the exact bits of its operands */
} hlo_numeric;

typedef struct {
    const char *name;
    hlo_attr_form form;
    int64_t fallback; /* or HLO_REQUIRED */
    const char *words;
} hlo_attr_info;

typedef struct {
    const char *name;     /* with its dialect; NULL for a number that is not in use */
    const char *hlo_name; /* "" if XLA has no such opcode */
    int operand_count;    /* or HLO_VARIADIC */
    int attr_count;
    const hlo_attr_info *attrs;
    hlo_role role;
    hlo_numeric numeric;
} hlo_op_info;

extern const hlo_op_info hlo_ops[HLO_OP_LIMIT];
/* A sentence for each. They lie apart, so that a program which explains nothing does not link them. */
extern const char *const hlo_op_meanings[HLO_OP_LIMIT];

/* A structured op is a function of its operands in which an element of a result may depend on any of theirs. */
static inline bool hlo_op_is_structured(hlo_opcode op)
{
    return hlo_ops[op].role == HLO_ROLE_MOVE || hlo_ops[op].role == HLO_ROLE_UPDATE ||
           hlo_ops[op].role == HLO_ROLE_COMPUTE;
}

/* The name without its dialect. */
const char *hlo_op_short_name(hlo_opcode op);

/* Whether only prepare makes this op. */
bool hlo_op_is_internal(hlo_opcode op);

/* The op with this MLIR name, whose dialect may be left out, or with this HLO name; else HLO_OP_NONE. Internal ops
 * are never found. Both search the whole table, so a reader keeps the answers in a map. */
hlo_opcode hlo_op_named(const char *name, size_t length);
hlo_opcode hlo_op_hlo_named(const char *name, size_t length);

/* The position of an attribute, or of a word among an attribute's words; else -1. */
int hlo_attr_named(hlo_opcode op, const char *name, size_t length);
int hlo_word_named(const hlo_attr_info *attr, const char *word, size_t length);

/* The start of the word at `index`, and its length; else NULL. */
const char *hlo_word_at(const hlo_attr_info *attr, int64_t index, size_t *length);

#endif
