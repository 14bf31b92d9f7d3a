/* lib/op says what ops there are (ops.def, attrs.h), what makes one valid (rule.h, rules/), how a graph of them is
 * stored (this file), and what a kernel is given (frame.h). Modules and programs are both made of the records here.
 *
 * An *op* is a kind of operation, such as add, and an *instruction* is one use of it. A *value* is an instruction's
 * result or a function's parameter. A *function* is a list of instructions; one that an instruction applies, such as
 * a loop's body or a reducer, is called a *region*. The *pool* holds every list of integers, and so all types and
 * attributes. A *node* is an instruction together with the tables that its indices point into.
 *
 * - Records hold indices, never pointers, so a program's tables are its image.
 * - Index 0 of every table is unused, so 0 can mean "none".
 * - An instruction's results are consecutive values, and it has every attribute of its op, with defaults filled in.
 * - Every instruction has passed its op's shape rule. So the accessors check their indices only in test builds. */
#ifndef HLO_OP_GRAPH_H
#define HLO_OP_GRAPH_H

#include <hlo/builder.h>

#include "op/table.h"
#include "tensor/float.h"
#include "tensor/shape.h"

/* Consecutive entries of a table. */
typedef struct {
    uint32_t first, count;
} hlo_span;

typedef struct {
    uint16_t op;       /* an hlo_opcode */
    uint16_t kernel;   /* in a program: an index into its kernels */
    uint32_t attrs;    /* a list in the pool, of one list for each attribute */
    hlo_span operands; /* in ids: values */
    hlo_span results;  /* in values */
    hlo_span regions;  /* in ids: functions */
    uint32_t scratch;  /* in a program: the value that holds the kernel's working memory, or 0 */
    uint32_t label;
} hlo_instr;

/* A module knows where a value comes from, and a program where its bytes lie. Neither needs the other's two facts. */
typedef struct {
    hlo_type type;
    union {
        uint32_t maker; /* in a module: the instruction that makes it, or 0 for a parameter */
        uint32_t home;  /* in a program: the memory that holds it; see hlo_address */
    };
    union {
        uint64_t function; /* in a module: the one that it belongs to */
        uint64_t offset;   /* in a program: how many bytes into its home it starts */
    };
} hlo_value_record;

typedef struct {
    hlo_span parameters; /* in ids: values */
    hlo_span body;       /* in ids: instructions, in the order that they run */
    hlo_span results;    /* in ids: values */
    uint64_t frame_size; /* in a program: the bytes that one call needs; 0 for a region, which shares its op's frame */
} hlo_function_record;

/* What the author wrote. The instructions that prepare makes from one of theirs share its label. */
typedef struct {
    uint32_t op;
    uint32_t name, source; /* in text: the result's name, and a place in the program that the module came from */
    uint32_t line, column; /* in the module's text */
} hlo_label;

typedef struct {
    const int64_t *pool; /* lists: a count, then that many integers */
    const uint32_t *ids;
    const hlo_instr *instrs;
    const hlo_value_record *values;
    const hlo_function_record *functions;
    const hlo_label *labels;
    const char *text; /* strings, each with a zero byte after it */
} hlo_graph;

/* One instruction, with the tables that it refers to. */
typedef struct hlo_node {
    const hlo_graph *graph;
    const hlo_instr *instr;
} hlo_node;

static inline hlo_list hlo_pool_list(const hlo_graph *graph, int64_t index)
{
    return (hlo_list){graph->pool + index + 1, (int)graph->pool[index]};
}

/* A type is a list in the pool, with these items. A tuple's "dimensions" are the types of its elements, and its
 * count is that of its leaves. An array's bounds and quantization are lists of their own, or 0. */
enum { HLO_TYPE_DTYPE, HLO_TYPE_COUNT, HLO_TYPE_BOUNDS, HLO_TYPE_QUANTIZATION, HLO_TYPE_DIMS };

/* The items of a quantization; a scale's bits and a zero point follow for each index of the axis. */
enum { HLO_QUANT_STORAGE, HLO_QUANT_MIN, HLO_QUANT_MAX, HLO_QUANT_AXIS, HLO_QUANT_PAIRS };

static inline hlo_shape hlo_type_shape(const hlo_graph *graph, hlo_type type)
{
    hlo_list list = hlo_pool_list(graph, type);

    return (hlo_shape){(hlo_dtype)list.at[HLO_TYPE_DTYPE], list.count - HLO_TYPE_DIMS, list.at + HLO_TYPE_DIMS,
                       list.at[HLO_TYPE_COUNT]};
}

static inline hlo_list hlo_type_detail(const hlo_graph *graph, hlo_type type, int item)
{
    const int64_t *items = hlo_pool_list(graph, type).at;

    return hlo_pool_list(graph, items[HLO_TYPE_DTYPE] == HLO_TUPLE ? 0 : items[item]);
}

/* Both are empty for a type that has none. */
static inline hlo_list hlo_type_bounds(const hlo_graph *graph, hlo_type type)
{
    return hlo_type_detail(graph, type, HLO_TYPE_BOUNDS);
}

static inline hlo_list hlo_type_quantization(const hlo_graph *graph, hlo_type type)
{
    return hlo_type_detail(graph, type, HLO_TYPE_QUANTIZATION);
}

/* The shape with the element type that is really stored, which differs for a quantized tensor. */
static inline hlo_shape hlo_type_storage(const hlo_graph *graph, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(graph, type);

    shape.dtype = (hlo_dtype)hlo_list_or(hlo_type_quantization(graph, type), HLO_QUANT_STORAGE, shape.dtype);
    return shape;
}

static inline hlo_shape hlo_value_shape(const hlo_graph *graph, hlo_value value)
{
    return hlo_type_shape(graph, graph->values[value].type);
}

static inline uint32_t hlo_span_id(const hlo_graph *graph, hlo_span span, size_t index)
{
    HLO_ASSERT(index < span.count);
    return graph->ids[span.first + index];
}

static inline hlo_node hlo_body_node(const hlo_graph *graph, const hlo_function_record *function, size_t index)
{
    return (hlo_node){graph, &graph->instrs[hlo_span_id(graph, function->body, index)]};
}

static inline hlo_opcode hlo_opcode_of(const hlo_node *op)
{
    return (hlo_opcode)op->instr->op;
}

static inline int hlo_operand_count(const hlo_node *op)
{
    return (int)op->instr->operands.count;
}

static inline int hlo_result_count(const hlo_node *op)
{
    return (int)op->instr->results.count;
}

static inline int hlo_region_count(const hlo_node *op)
{
    return (int)op->instr->regions.count;
}

static inline hlo_value hlo_operand_value(const hlo_node *op, int index)
{
    return hlo_span_id(op->graph, op->instr->operands, (size_t)index);
}

static inline hlo_value hlo_result_value(const hlo_node *op, int index)
{
    /* Index 0 also serves as the start of a run of no results. */
    HLO_ASSERT(index == 0 || (index > 0 && index < hlo_result_count(op)));
    return op->instr->results.first + (hlo_value)index;
}

static inline hlo_function hlo_region_id(const hlo_node *op, int index)
{
    return hlo_span_id(op->graph, op->instr->regions, (size_t)index);
}

static inline const hlo_function_record *hlo_region(const hlo_node *op, int index)
{
    return &op->graph->functions[hlo_region_id(op, index)];
}

static inline hlo_type hlo_operand_type(const hlo_node *op, int index)
{
    return op->graph->values[hlo_operand_value(op, index)].type;
}

static inline hlo_type hlo_result_type(const hlo_node *op, int index)
{
    return op->graph->values[hlo_result_value(op, index)].type;
}

static inline hlo_shape hlo_operand_shape(const hlo_node *op, int index)
{
    return hlo_type_shape(op->graph, hlo_operand_type(op, index));
}

static inline hlo_shape hlo_result_shape(const hlo_node *op, int index)
{
    return hlo_type_shape(op->graph, hlo_result_type(op, index));
}

/* An attribute by its index in op/attrs.h. A number, a word and a float's bits are lists of one; a text is a list of
 * its place in `text` and its length. */
static inline hlo_list hlo_attr_list(const hlo_node *op, int index)
{
    hlo_list attrs = hlo_pool_list(op->graph, op->instr->attrs);

    HLO_ASSERT(index >= 0 && index < attrs.count);
    return hlo_pool_list(op->graph, attrs.at[index]);
}

static inline int64_t hlo_attr_int(const hlo_node *op, int index)
{
    HLO_ASSERT(hlo_attr_list(op, index).count > 0);
    return hlo_attr_list(op, index).at[0];
}

static inline double hlo_attr_float(const hlo_node *op, int index)
{
    return hlo_double_of_bits((uint64_t)hlo_attr_int(op, index));
}

static inline const char *hlo_attr_text(const hlo_node *op, int index)
{
    return op->graph->text + hlo_attr_int(op, index);
}

static inline size_t hlo_attr_text_length(const hlo_node *op, int index)
{
    return (size_t)hlo_attr_list(op, index).at[1];
}

/* "f32[2,<=3]", "(f32[], s32[2])" or "s8[4] quantized". */
hlo_text hlo_type_text(const hlo_graph *graph, hlo_type type);

/* Puts the label's place, and "%name = op: ", before the message in `diag`. */
void hlo_blame(const hlo_graph *graph, const hlo_label *label, hlo_diag *diag);

#endif
