/* lib/format/hlo reads XLA's own forms of a module: HLO text (text.c) and protocol buffers (proto.c). Both readers
 * fill the records here, which hold the module as the file says it, and one importer builds them (import.c).
 *
 * XLA calls a function a *computation*, and its result the *root*. An XLA instruction has one result, which is a
 * tuple where our op has several. spelling.c says how each of our attributes is written in the text, and serves the
 * printer too.
 *
 * - Computations are imported callees first, whatever their order in the file.
 * - An attribute or a field that is not known is refused, since it may change the meaning.
 * - The first error sticks in the builder. */
#ifndef HLO_FORMAT_HLO_RECORD_H
#define HLO_FORMAT_HLO_RECORD_H

#include <string.h>

#include "format/formats.h"
#include "format/protobuf.h"
#include "graph/types.h"
#include "op/layouts.h"

typedef hlo_chars xla_chars;

/* For "%.*s" in a message. */
#define XLA_QUOTE(chars) (int)hlo_min((int64_t)(chars).length, 100), (chars).at

static inline bool xla_equals(xla_chars chars, const char *text)
{
    return chars.length == strlen(text) && memcmp(chars.at, text, chars.length) == 0;
}

/* What an XLA opcode does, where that is more or less than to evaluate an op of the table. */
typedef enum {
    XLA_PLAIN,
    XLA_PARAMETER,
    XLA_IDENTITY, /* gives its first operand */
    XLA_START,    /* evaluates its op, and gives a tuple that holds the operands, the result and some context */
    XLA_UPDATE,   /* passes that tuple on */
    XLA_DONE      /* takes the result out of it */
} xla_form;

typedef struct xla_computation xla_computation;

typedef struct xla_instr {
    struct xla_instr *next;
    hlo_place place;
    xla_form form;
    hlo_opcode op;
    hlo_type type;                     /* 0 if it was left out */
    hlo_list layouts, operand_layouts; /* lists as in op/layouts.h: its arrays', and a custom call's constraints */
    struct xla_instr **operands;
    xla_computation **callees;
    hlo_attr *attrs; /* under their names in the op table */
    size_t operand_count, callee_count, attr_count;
    int64_t number;                /* of a parameter */
    xla_chars op_name;             /* of a parameter, from its metadata */
    xla_chars sharding;            /* as HLO text has it; a custom call has it as an attribute instead */
    xla_chars frontend, config;    /* the same for its frontend attributes and its backend_config */
    xla_chars shape_text;          /* with its layouts, where it was read from text */
    const void *data;              /* of a constant, in the module's memory */
    size_t size;                   /* of the data: all the elements, or one to repeat */
    bool reverses_kernel;          /* of a convolution: cuDNN's input gradient has taken the place of a reverse */
    bool is_used;                  /* as an operand */
    hlo_value value, async_result; /* the importer's */
} xla_instr;

/* A computation that gives a tuple becomes a function with one result, or with one for each element, or both. */
enum { XLA_WHOLE, XLA_SPREAD, XLA_VARIANTS };

struct xla_computation {
    xla_chars name;
    uint32_t line, column;
    xla_instr *first, *last, *root;
    size_t parameter_count;
    bool is_defined;
    /* The importer's. */
    enum { XLA_UNSEEN, XLA_ON_PATH, XLA_ORDERED } visit;
    bool is_wanted[XLA_VARIANTS];
    hlo_function functions[XLA_VARIANTS];
};

/* Both paths lead through tuples. */
typedef struct {
    hlo_list result_path, parameter_path;
    int64_t parameter;
} xla_alias;

/* Errors stick in the builder, and every function here does nothing harmful after one. */
typedef struct {
    hlo_builder *builder;
    const hlo_config *config;
    hlo_bump bump; /* holds the records */
    xla_computation *entry;
    xla_chars entry_layout; /* the text of the header's entry_computation_layout, if that is about `entry` */
    HLO_VECTOR(xla_alias) aliases;
    HLO_VECTOR(xla_instr *) instrs;
    HLO_VECTOR(xla_computation *) computations;
    hlo_map computation_keys, opcodes;
    HLO_VECTOR(xla_chars) files, locations, frames; /* by id less one; the last two as "file:line" */
    /* Stacks on which lists grow before they are kept. */
    HLO_VECTOR(int64_t) ints;
    HLO_VECTOR(hlo_type) types;
    HLO_VECTOR(xla_instr *) operands;
    HLO_VECTOR(xla_computation *) callees;
    HLO_VECTOR(hlo_attr) attrs;
    uint64_t depth;
} xla_reader;

#define xla_fail(reader, ...) hlo_builder_fail((reader)->builder, HLO_INVALID, __VA_ARGS__)
#define XLA_PUSH(reader, vector, ...) \
    (HLO_PUSH((reader)->config, vector, __VA_ARGS__) || hlo_builder_ok((reader)->builder, false))

static inline bool xla_ok(const xla_reader *reader)
{
    return reader->builder->status == HLO_OK;
}

static inline hlo_shape xla_shape(const xla_reader *reader, hlo_type type)
{
    return type ? hlo_type_shape(hlo_builder_graph(reader->builder), type) : (hlo_shape){HLO_NO_DTYPE, 0, NULL, 1};
}

static inline hlo_text xla_type_text(const xla_reader *reader, hlo_type type)
{
    return hlo_type_text(hlo_builder_graph(reader->builder), type);
}

/* If this gives false, memory ran out and there is nothing to close. */
bool hlo_xla_open(xla_reader *reader, const hlo_config *config);
/* Imports what the entry reaches, and frees the reader whether that succeeds or not. */
hlo_status hlo_xla_close(xla_reader *reader, hlo_module **module, hlo_diag *diag);

/* Zeroed room, and a copy with a zero byte after it. Both last as long as the reader, and are NULL after an error. */
void *hlo_xla_room(xla_reader *reader, size_t count, size_t item_size);
void *hlo_xla_copy(xla_reader *reader, const void *bytes, size_t size);
/* Takes the integers from `first` on off their stack. */
hlo_list hlo_xla_keep_ints(xla_reader *reader, size_t first);

/* What is pushed on that stack between these two becomes one item of a list of layouts. */
size_t hlo_xla_begin_layout(xla_reader *reader);
void hlo_xla_end_layout(xla_reader *reader, size_t start);

/* Counts a level of nesting; the caller takes it off `depth` again if this gives true. */
bool hlo_xla_descend(xla_reader *reader);

/* The computation with this name or id, made when first mentioned. With no key, a new one. */
xla_computation *hlo_xla_computation(xla_reader *reader, xla_chars key);
/* Makes the computation named `name` the entry, unless that is NULL. */
void hlo_xla_choose_entry(xla_reader *reader, const char *name);

/* The heights of the stacks when an instruction began. */
typedef struct {
    size_t operands, callees, attrs;
} xla_marks;

xla_instr *hlo_xla_begin_instr(xla_reader *reader, xla_marks *marks);
void hlo_xla_set_opcode(xla_reader *reader, xla_instr *instr, xla_chars opcode);
/* Gives it what was pushed since it began, and appends it to the computation. */
void hlo_xla_end_instr(xla_reader *reader, xla_computation *computation, xla_instr *instr, xla_marks marks);

/* Push an attribute by its index in op/attrs.h. The list and the text are borrowed. */
void hlo_xla_set_ints(xla_reader *reader, hlo_opcode op, int index, hlo_list list);
void hlo_xla_set_int(xla_reader *reader, hlo_opcode op, int index, int64_t value);
void hlo_xla_set_float(xla_reader *reader, hlo_opcode op, int index, double value);
void hlo_xla_set_text(xla_reader *reader, hlo_opcode op, int index, xla_chars text);
/* Deals the integers from `first` on out to `ways` attributes from `index` on, in turn. */
void hlo_xla_deal_ints(xla_reader *reader, hlo_opcode op, int index, size_t ways, size_t first);

/* Pushes what a frontend attribute of a composite stands for, if anything. */
void hlo_xla_set_composite(xla_reader *reader, xla_chars key, xla_chars value);

/* Makes a constant without data a custom call, so that its module can be checked and printed, but never run. */
void hlo_xla_set_elided(xla_reader *reader, xla_instr *instr);

/* An array whose dimensions and bounds, in pairs, are on the stack of integers from `first` on. */
hlo_type hlo_xla_array_type(xla_reader *reader, hlo_dtype dtype, size_t first);
/* A tuple of the types on their stack from `first` on. */
hlo_type hlo_xla_tuple_type(xla_reader *reader, size_t first);

/* Append to the tables of stack frames; ids count from 1. */
void hlo_xla_add_location(xla_reader *reader, int64_t file_id, int64_t line);
void hlo_xla_add_frame(xla_reader *reader, int64_t location_id);
void hlo_xla_set_source(xla_reader *reader, xla_instr *instr, xla_chars file, int64_t line, int64_t frame_id);

#endif
