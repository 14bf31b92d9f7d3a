/* The printer of StableHLO text. */
#ifndef HLO_FORMAT_PRINT_MLIR_H
#define HLO_FORMAT_PRINT_MLIR_H

#include "format/print/printer.h"

void hlo_mlir_put_type(printer *p, hlo_type type);
void hlo_mlir_put_tensor_type(printer *p, hlo_shape shape);

/* A dictionary of attributes that is being written. Its first key opens it. */
typedef struct {
    printer *p;
    const hlo_node *op; /* or NULL */
    bool is_open;
} mlir_dictionary;

void hlo_mlir_put_key(mlir_dictionary *d, const char *name);
/* From the syntax of HLO text. Writes nothing if there are none. */
void hlo_mlir_put_frontend(mlir_dictionary *d, const char *at);

/* mlir_annotations.c. A port is a function's parameter or result. */
void hlo_mlir_put_op_annotations(mlir_dictionary *d);
void hlo_mlir_put_port_annotations(printer *p, hlo_bearer port, bool is_of_entry);
void hlo_mlir_put_meshes(printer *p);
/* StableHLO has no copy, so this writes nothing unless it stands for one of Shardy's ops. */
void hlo_mlir_put_copy(printer *p, const hlo_node *op, int depth);

/* The dictionary after an op's operands and regions, if it has attributes. Its callees have their names. */
void hlo_mlir_put_attrs(printer *p, const hlo_node *op);
void hlo_mlir_put_manual_attrs(printer *p, const hlo_node *op);
void hlo_mlir_put_module_attrs(printer *p);

void hlo_mlir_put_bitcast(printer *p, const hlo_node *op, int depth);

static inline void indent(printer *p, int depth)
{
    for (int i = 0; i < depth; i++)
        hlo_put(p, "  ");
}

/* CHLO's top_k finds only the largest elements, so this one travels as a custom call. */
static inline bool is_smallest_k(const hlo_node *op)
{
    return hlo_opcode_of(op) == HLO_OP_TOP_K && !hlo_attr_int(op, TOP_K_LARGEST);
}

/* Whether the op refers to its functions by name instead of holding them as regions. */
static inline bool names_its_callees(hlo_opcode op)
{
    return op == HLO_OP_CALL || op == HLO_OP_FUSION || op == HLO_OP_COMPOSITE || op == HLO_OP_CUSTOM_CALL;
}

#endif
