/* The printer of HLO text. */
#ifndef HLO_FORMAT_PRINT_XLA_H
#define HLO_FORMAT_PRINT_XLA_H

#include "format/print/printer.h"

typedef struct {
    hlo_value *at;
    size_t count;
} value_list;

/* How an op passes values to the computations that stand for its regions. */
typedef struct {
    const char **callees;
    value_list captured; /* passed after the operands */
    bool is_packed;      /* all in one tuple */
    bool is_direct;      /* each branch only calls a function on one value, so that function is the callee */
} xla_plan;

typedef struct {
    printer *p;
    hlo_value root;    /* of the computation that is being written, or 0 if a tuple will follow */
    xla_plan **plans;  /* by instruction */
    hlo_list *layouts; /* by value, where a bitcast depends on one */
    uint32_t *uses;    /* by value */
    uint32_t *stamps;  /* by value: the last search that met it */
    bool *is_folded;   /* by value: it only packs the sizes of a dynamic_reshape, which XLA takes one by one */
    uint32_t stamp;
} xla_printer;

/* Starts the line that defines `value`, up to its opcode. */
void hlo_xla_define(xla_printer *x, hlo_value value, const char *stem);
void hlo_xla_put_constant(xla_printer *x, const hlo_node *op);
/* Write `name = (types) tuple(values)` without ending its line, and a get-tuple-element of `tuple` for each value. */
void hlo_xla_put_tuple(xla_printer *x, const char *name, value_list values, bool is_root);
void hlo_xla_put_tuple_type(printer *p, value_list values);
void hlo_xla_unpack(xla_printer *x, const char *tuple, value_list values);

/* The values of `ids`, and then those of `more`. */
value_list hlo_xla_join(printer *p, hlo_span ids, value_list more);

/* If `whole` is not 0, it is the tuple of the op's results, which nothing else uses, and the op defines it. */
void hlo_xla_put_op(xla_printer *x, const hlo_node *op, const xla_plan *plan, hlo_value whole);
void hlo_xla_put_attrs(printer *p, const hlo_node *op, const xla_plan *plan);

/* xla_annotations.c. Those of a value serve an instruction that has no attributes to keep them in. */
void hlo_xla_put_op_annotations(xla_printer *x, const hlo_node *op, const xla_plan *plan, hlo_value whole);
void hlo_xla_put_value_annotations(xla_printer *x, hlo_value value);
/* For the tuple of an entry that has several results. */
void hlo_xla_put_result_shardings(xla_printer *x);
hlo_leaf_walk hlo_xla_layouts_of(const xla_printer *x, hlo_value value);

#endif
