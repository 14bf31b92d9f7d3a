/* lib/graph makes and copies modules. A *module* is a program as its author wrote it (module.h), held in growing
 * tables (store.h). The *builder* is the only way to add to one. This file has what readers and passes need of it
 * besides <hlo/builder.h>. A *pass* changes a module by copying it through a builder (copy.h), and emit.h has short
 * ways to add common ops.
 *
 * A function is *open* from hlo_begin_function to hlo_end_function, and ops go into the innermost open one. A region
 * *captures* a value if it uses one of a function around it.
 *
 * - Each op is checked by its shape rule as it is added, so an invalid module cannot exist.
 * - A value is made before it is used, and a function is ended before it is called. So there are no cycles.
 * - The first error sticks. Every later call does nothing and gives 0, so a caller may check once, at the end.
 * - A finished module never changes. */
#ifndef HLO_GRAPH_BUILDER_H
#define HLO_GRAPH_BUILDER_H

#include "graph/module.h"

/* Where the ops that are added next come from. Its strings are borrowed until the next place is set. */
typedef struct {
    uint32_t line, column;
    const char *name; /* of the result, without its % */
    size_t name_length;
    const char *source; /* in the program that the module was made from, such as "model.py:12" */
    size_t source_length;
} hlo_place;

typedef struct {
    hlo_function function;
    size_t first_parameter, first_instr; /* in open_parameters and open_bodies */
} hlo_open_function;

struct hlo_builder {
    hlo_module *module; /* as far as it is built; anyone may read it */
    hlo_status status;
    hlo_diag diag;

    hlo_place place;
    uint32_t label; /* if not 0, the label of the ops that are added next, and the place does not count */
    bool refines;   /* a result takes its static dimensions from the shape rule too, not only from its declared type */

    HLO_VECTOR(hlo_open_function) open;
    HLO_VECTOR(uint32_t) open_parameters, open_bodies; /* of all open functions, outermost first */
    HLO_VECTOR(hlo_type) result_types;
    HLO_VECTOR(int64_t) items;
    HLO_VECTOR(uint8_t) type_marks; /* a bit for each index of the pool */
    hlo_map opcodes;
};

static inline const hlo_graph *hlo_builder_graph(const hlo_builder *builder)
{
    return hlo_module_graph(builder->module);
}

/* The resolved config. */
static inline const hlo_config *hlo_builder_config(const hlo_builder *builder)
{
    return &builder->module->store.config;
}

/* Drops a builder and its module. Accepts NULL. */
void hlo_builder_free(hlo_builder *builder);

/* Records an error at the current place, unless there is one already, and gives 0. */
uint32_t hlo_builder_fail(hlo_builder *builder, hlo_status status, const char *format, ...) HLO_PRINTF(3);

/* Records that memory ran out unless `allocated`, and gives whether the builder is still free of errors. */
bool hlo_builder_ok(hlo_builder *builder, bool allocated);

/* hlo_op by number. Of two attributes with one name the later counts. A word may be given as its position. */
hlo_value hlo_build(hlo_builder *builder, hlo_opcode op, const hlo_value *operands, size_t operand_count,
                    const hlo_attr *attrs, size_t attr_count);

/* The second half of hlo_build, for attributes that are in the module's pool already. `declared` may be NULL. */
typedef struct {
    hlo_opcode op;
    uint32_t attrs;
    const hlo_value *operands;
    const hlo_function *regions;
    const hlo_type *declared;
    size_t operand_count, region_count, declared_count;
} hlo_draft;

hlo_value hlo_add_instr(hlo_builder *builder, const hlo_draft *draft);

/* Records an error unless the open function may use `value`, and notes what it captures by that. */
bool hlo_use_value(hlo_builder *builder, hlo_value value);

/* The function that is being built, or NULL after recording an error. The pointer lasts until one is opened. */
hlo_function_info *hlo_current_function(hlo_builder *builder);

/* Zeroed room that lasts as long as the module, or NULL. A reader decodes a large constant straight into it. */
void *hlo_builder_room(hlo_builder *builder, size_t size);

/* As hlo_constant, but keeps the pointer: to room from above, or to anything else that outlasts the module. */
hlo_value hlo_constant_in_place(hlo_builder *builder, hlo_type type, const void *data, size_t size);

/* Facts about the whole module. Without a call, it has no name, one replica and one partition. */
void hlo_builder_set_name(hlo_builder *builder, const char *name, size_t length);
void hlo_builder_set_frontend_attributes(hlo_builder *builder, const char *text, size_t length);
void hlo_builder_set_grid(hlo_builder *builder, int64_t replicas, int64_t partitions);
void hlo_builder_add_alias(hlo_builder *builder, hlo_alias alias);
/* Places the entry's next flattened parameter or result. Its strings must last as long as the module. */
void hlo_builder_add_placement(hlo_builder *builder, bool is_result, hlo_placement placement);

/* Puts the op at the current place before the message of an error that it has just caused. */
void hlo_builder_blame(hlo_builder *builder, hlo_opcode op);

/* The shape of a value; that of no element type after an error. */
hlo_shape hlo_shape_of_value(const hlo_builder *builder, hlo_value value);

#endif
