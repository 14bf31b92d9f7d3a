/* What a module is made of. Code outside lib/graph only reads it. */
#ifndef HLO_GRAPH_MODULE_H
#define HLO_GRAPH_MODULE_H

#include "graph/store.h"

/* The elements of a constant. */
typedef struct {
    const void *data;
    size_t size;
} hlo_blob;

/* What the builder knows about a function besides its record. Functions are numbered as they are opened. */
typedef struct {
    uint32_t name;       /* in text */
    hlo_function parent; /* the one that was open around it, or 0 */
    uint32_t level;      /* how many were */
    uint32_t reach;      /* the level of the outermost function whose values it uses: its own, if it captures none */
    uint32_t height;     /* how deep regions and calls nest in it */
    uint32_t uses;       /* as a region or a callee */
    uint64_t weight;     /* its instructions, with those of its regions and callees; saturates */
    bool is_open;
    bool has_effect; /* it, or something that it calls, holds an op that must run even if no result is used */
    bool is_dynamic; /* the same for a dimension that is not static */
} hlo_function_info;

/* A flattened parameter or result of the entry function. */
typedef struct {
    hlo_type type;
    uint32_t name;    /* in text */
    const void *data; /* the argument that the module's file carried, or NULL */
} hlo_leaf;

/* A result that the module's author wants made in the memory of a donated parameter, by their flattened indices. */
typedef hlo_state_pair hlo_alias;

/* By value or by result, up to the last one that has any. See graph/annotations.h. */
typedef HLO_VECTOR(struct hlo_annotations) hlo_annotation_table;

struct hlo_module {
    hlo_store store;
    hlo_bump bytes; /* owns the blobs, except those that a copy borrows from its original */
    HLO_VECTOR(hlo_blob) blobs;
    HLO_VECTOR(hlo_function_info) functions;
    HLO_VECTOR(uint32_t) parameter_names; /* by value, in text; shorter than the values */
    HLO_VECTOR(hlo_leaf) parameters, results;
    HLO_VECTOR(hlo_alias) aliases;
    HLO_VECTOR(hlo_placement) placements[2]; /* of the parameters and of the results; their strings are in `bytes` */
    hlo_annotation_table annotations[2];     /* of the values and of the entry's results */
    hlo_function entry;
    uint32_t name;
    uint32_t frontend_attributes; /* in text, as HLO text has them; they define the meshes of Shardy's calls */
    int64_t replicas, partitions;
    bool has_quantized_types, has_bounded_types;
    bool has_result_sizes; /* prepare has added a last result, with the real dimensions of the others */
    bool keeps_operands;   /* no elementwise op may be planned in the place of its operand */
};

static inline const hlo_graph *hlo_module_graph(const hlo_module *module)
{
    return &module->store.graph;
}

/* The instruction that makes `value`. For a parameter, its opcode is HLO_OP_NONE. */
static inline hlo_node hlo_definition(const hlo_module *module, hlo_value value)
{
    const hlo_graph *graph = hlo_module_graph(module);

    HLO_ASSERT(value < module->store.values.count);
    return (hlo_node){graph, &graph->instrs[graph->values[value].maker]};
}

static inline hlo_blob hlo_constant_blob(const hlo_module *module, const hlo_node *constant)
{
    return module->blobs.at[hlo_attr_int(constant, CONSTANT_DATA)];
}

static inline bool hlo_captures(const hlo_module *module, hlo_function function)
{
    return module->functions.at[function].reach < module->functions.at[function].level;
}

/* "" where there is none. */
const char *hlo_parameter_name(const hlo_module *module, hlo_value parameter);

/* Whether the instruction must run even if none of its results is used. */
bool hlo_has_effect(const hlo_module *module, const hlo_node *op);

#endif
