/* Copy with substitution: the one routine behind every pass. It rebuilds a module through the builder, so a pass
 * cannot make an invalid graph, and it drops what nothing depends on. Annotations follow their values.
 * Errors stick in the builder, as ever. */
#ifndef HLO_GRAPH_COPY_H
#define HLO_GRAPH_COPY_H

#include "graph/annotations.h"
#include "graph/types.h"

typedef struct hlo_copier hlo_copier;

/* Any member may be NULL. */
typedef struct {
    /* Adds what stands for `op` to the copy, and maps its results. Gives false to have it copied as it is.
     * Whatever it adds has the label of `op`. */
    bool (*rewrite)(hlo_copier *copier, const hlo_node *op);
    /* The copy's type for a parameter or a result that has `type` in the original. */
    hlo_type (*retype)(hlo_copier *copier, hlo_type type);
    /* Builds the copy's entry function, in place of hlo_copy_function. */
    hlo_function (*copy_entry)(hlo_copier *copier);
    /* Whether the copy leaves out the annotations that this value or result of the original bears. */
    bool (*drops_annotations)(hlo_copier *copier, hlo_bearer bearer);
} hlo_pass;

struct hlo_copier {
    const hlo_module *from;
    hlo_builder *to;
    const hlo_pass *pass;
    void *user;
    hlo_value *values;       /* the copy's value for each of the original's */
    hlo_function *functions; /* the same for the functions that are copied only once */
    const bool *live;        /* for each of the original's instructions */
    uint32_t *types, *attrs, *labels;
    hlo_bump temporaries;
};

/* The copy borrows the original's constants, so the original must outlast it. */
hlo_status hlo_copy_module(const hlo_module *from, const hlo_pass *pass, void *user, hlo_module **copy, hlo_diag *diag);

/* Zeroed room that lasts until the copy is made; NULL after recording an error. */
void *hlo_copier_room(hlo_copier *copier, size_t count, size_t item_size);

/* Whether anything depends on an op of the original. */
static inline bool hlo_is_live(const hlo_copier *copier, const hlo_node *op)
{
    return copier->live[op->instr - op->graph->instrs];
}

static inline hlo_value hlo_mapped(const hlo_copier *copier, const hlo_node *op, int operand)
{
    HLO_ASSERT(op->graph == hlo_module_graph(copier->from));
    return copier->values[hlo_operand_value(op, operand)];
}

/* The copy's values for a span of the original's ids, such as an op's operands; NULL after an error. */
hlo_value *hlo_mapped_values(hlo_copier *copier, hlo_span values);

/* Maps the results of `op` to `first` and the values after it. Gives true, so that a rewrite can end with it. */
bool hlo_map_results(hlo_copier *copier, const hlo_node *op, hlo_value first);

hlo_type hlo_copy_type(hlo_copier *copier, hlo_type type);
uint32_t hlo_label_in_copy(hlo_copier *copier, const hlo_node *op);

/* Opens a function's copy, and maps its parameters. */
void hlo_open_copy(hlo_copier *copier, hlo_function function);
/* Copies a function's instructions into the open one. Its parameters must have been mapped. */
void hlo_copy_body(hlo_copier *copier, hlo_function function);
hlo_function hlo_copy_function(hlo_copier *copier, hlo_function function);
/* Copies one of the op's regions into the open function, with these values for its parameters, if it has any. Gives the
 * copy's values for its results; NULL after an error. */
hlo_value *hlo_inline_region(hlo_copier *copier, const hlo_node *op, int region, const hlo_value *arguments);

/* What would add `op` to the copy unchanged, for a rewrite to change first and pass to hlo_add_instr. The parts that
 * are already set in `draft` are left alone. Gives false after an error. */
bool hlo_draft_of(hlo_copier *copier, const hlo_node *op, hlo_draft *draft);

/* The start of such a draft, with other operands and result types, as many as `op` has. Either may be NULL. */
static inline hlo_draft hlo_draft_with(const hlo_node *op, const hlo_value *operands, const hlo_type *types)
{
    return (hlo_draft){.operands = operands,
                       .operand_count = op->instr->operands.count,
                       .declared = types,
                       .declared_count = op->instr->results.count};
}

/* Adds `op` with these operands, or with its mapped ones if they are NULL, and gives its first result. */
hlo_value hlo_copy_instr(hlo_copier *copier, const hlo_node *op, const hlo_value *operands);

/* The attributes of `op` by name, with room for HLO_MAX_ATTRS more; for hlo_build with another op or changes. */
size_t hlo_attrs_of(const hlo_node *op, hlo_attr attrs[2 * HLO_MAX_ATTRS]);

/* Records an error that names the instruction which is being copied, and gives true. */
bool hlo_refuse(hlo_copier *copier, hlo_status status, const char *format, ...) HLO_PRINTF(3);

/* copy_annotations.c, for copy.c. The first carries those of an op's results, where the copy has made these from the
 * value `first_new` on. The second carries those of parameters, of the entry's results and of the module. */
void hlo_copy_op_annotations(hlo_copier *copier, const hlo_node *op, hlo_value first_new);
void hlo_copy_other_annotations(hlo_copier *copier, hlo_function entry);

#endif
