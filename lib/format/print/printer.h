/* lib/format/print writes a module as StableHLO (mlir*.c), as HLO text (xla*.c) or as a Graphviz graph (dot.c), and a
 * program as a listing (program.c, plans.c). This file has what they share: the *printer*, which buffers output for the
 * host's callback, and gives values and functions unique names.
 *
 * - What is printed reads back as a module with the same results, and every constant keeps its bits.
 * - Where a language cannot say something, the printer fails with HLO_UNSUPPORTED and names it. It never leaves it
 *   out.
 * - The first error sticks, and ends the output. */
#ifndef HLO_FORMAT_PRINT_PRINTER_H
#define HLO_FORMAT_PRINT_PRINTER_H

#include <hlo/print.h>

#include "format/characters.h"
#include "graph/annotations.h"

typedef struct {
    const hlo_module *module;
    const hlo_graph *graph;
    const hlo_config *config;
    hlo_write_fn write;
    void *user;
    hlo_diag *diag;
    hlo_status status;
    hlo_bump bump;
    hlo_map taken;               /* each name in use, with the next number to try after it */
    const char **names;          /* by value */
    const char **function_names; /* by function; NULL until it has been written */
    size_t used;
    char buffer[1 << 14];
} printer;

void hlo_print_stablehlo(printer *p);
void hlo_print_hlo(printer *p);
void hlo_print_dot(printer *p);

/* The lines under an instruction of a program that show its plan, if it has one. */
void hlo_put_plan(printer *p, const hlo_node *op);

/* Hands what is buffered to the host. */
void hlo_flush_printer(printer *p);

void hlo_put_bytes(printer *p, const char *bytes, size_t size);
void hlo_put(printer *p, const char *text);
/* Knows %s, %d, PRId64 and %%. */
void hlo_putf(printer *p, const char *format, ...) HLO_PRINTF(2);
void hlo_put_list(printer *p, hlo_list list, const char *separator);
/* Rows of `width` items, each in `brackets`; with `trims`, the negative items that fill up a row are left out. */
void hlo_put_rows(printer *p, hlo_list list, int64_t width, const char *brackets, bool trims);
/* In quotes, with any byte that is not plain ASCII escaped: in octal for HLO, else in hex. */
void hlo_put_string(printer *p, const char *text, size_t length, hlo_print_form form);
void hlo_put_word(printer *p, const hlo_attr_info *info, int64_t position, bool in_lower_case);
/* The elements of a constant, nested in the language's brackets. */
void hlo_put_elements(printer *p, hlo_shape shape, const void *data, hlo_print_form form);
/* What each dimension of a convolution's input, kernel or output (0, 1 or 2) is: a letter or a number. */
void hlo_put_labels(printer *p, const hlo_node *op, int which, const char *separator);

/* Whether the text is one line in matching braces, so that it can stand unquoted without ending what is around it. */
bool hlo_is_dictionary(const char *text, size_t length);

/* Records that `op`, which may be NULL, needs something that the language lacks. */
void hlo_cannot_print(printer *p, const hlo_node *op, const char *language, const char *what);

/* Zeroed room that lasts as long as the printer, or NULL. */
void *hlo_printer_room(printer *p, size_t count, size_t item_size);
bool hlo_printer_ok(printer *p, bool allocated);

/* An identifier of both languages that is not in use yet, as near to `stem` and `suffix` joined as can be. */
const char *hlo_fresh_name(printer *p, const char *stem, const char *suffix);
/* The name that the author gave a value, or one that says what it is. */
const char *hlo_given_name(const printer *p, hlo_value value);

static inline const char *result_annotation(const printer *p, const hlo_node *op, int index, hlo_annotation_kind kind)
{
    return hlo_annotation(p->module, hlo_on_value(hlo_result_value(op, index)), kind);
}

/* False for an op without results. */
bool hlo_all_results_have(const printer *p, const hlo_node *op, hlo_annotation_kind kind);
/* That of its one result, or the list of those of several; "" unless each has one. */
const char *hlo_xla_sharding_of_op(printer *p, const hlo_node *op);

static inline const char *op_stem(const hlo_node *op)
{
    const char *name = op->graph->text + op->graph->labels[op->instr->label].name;

    return *name ? name : hlo_op_short_name(hlo_opcode_of(op));
}

static inline const char *function_stem(const printer *p, hlo_function function)
{
    const char *name = p->graph->text + p->module->functions.at[function].name;

    if (*name)
        return name;
    return function == p->module->entry ? "main" : "region";
}

static inline const char *name_of(const printer *p, hlo_value value)
{
    return p->names[value] ? p->names[value] : "";
}

/* The dimension at this position of a layout, from the minor end. With no layout, the last is the minor one. */
static inline int64_t layout_at(hlo_list layout, int rank, int position)
{
    return hlo_list_or(layout, position, rank - 1 - position);
}

#endif
