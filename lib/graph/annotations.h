/* An annotation tells a compiler where a value lies or how to treat its op: a sharding, a layout, a backend's config.
 * It never changes a result, so evaluation ignores it. A module keeps its annotations so that a backend under test can
 * be given the program that the user has.
 *
 * Each is a text, which belongs to a value or to one of the entry's results. That of an op belongs to the op's first
 * result, and that of the whole module to value 0. */
#ifndef HLO_GRAPH_ANNOTATIONS_H
#define HLO_GRAPH_ANNOTATIONS_H

#include "graph/builder.h"

/* A tuple's sharding or layout is one text for all its leaves, or a flat list with one for each: {{0,1}, {0}} */
typedef enum {
    HLO_XLA_SHARDING, /* {devices=[2,1]0,1}; beside a Shardy sharding, the same in XLA's terms */
    HLO_SDY_SHARDING, /* <@mesh, [{"x"}, {}]> */
    HLO_LAYOUT,       /* {0,1}, from minor to major, with any tiles after a colon */
    HLO_MEMORY_KIND,  /* pinned_host */

    /* From here on, they speak of the op that makes the value, or of a parameter. */
    HLO_FRONTEND_ATTRIBUTES, /* {key="value"}, as in HLO text */
    HLO_BACKEND_CONFIG,
    HLO_SDY_OP,     /* of a copy: the op that it stands for, such as sdy.sharding_constraint */
    HLO_SDY_MANUAL, /* of a manual_computation: its attributes, in which the mesh and its axes have their names */
    HLO_SDY_MESHES, /* of the module: a line for each, such as sdy.mesh @mesh = <["x"=2]> */
    HLO_ANNOTATION_KINDS
} hlo_annotation_kind;

/* Where each kind's text lies in the module's, or 0. */
typedef struct hlo_annotations {
    uint32_t texts[HLO_ANNOTATION_KINDS];
} hlo_annotations;

typedef struct {
    bool is_result; /* `index` counts the entry's results; otherwise it is a value */
    uint32_t index;
} hlo_bearer;

static inline hlo_bearer hlo_on_value(hlo_value value)
{
    return (hlo_bearer){false, value};
}

static inline hlo_bearer hlo_on_result(size_t index)
{
    return (hlo_bearer){true, (uint32_t)index};
}

static inline hlo_bearer hlo_on_module(void)
{
    return hlo_on_value(0);
}

/* Copies the text. An empty one changes nothing. */
void hlo_annotate(hlo_builder *builder, hlo_bearer bearer, hlo_annotation_kind kind, const char *text, size_t length);

/* "" where there is none. */
const char *hlo_annotation(const hlo_module *module, hlo_bearer bearer, hlo_annotation_kind kind);

bool hlo_is_annotated(const hlo_module *module, hlo_bearer bearer);

/* How many values and results bear any. */
size_t hlo_annotated_count(const hlo_module *module);

/* For a module that no reader has placed, as a copy: adds the placements of the entry's parameters or results, from
 * their annotations. */
void hlo_place_as_annotated(hlo_builder *builder, hlo_function entry, bool are_results);

typedef struct {
    const char *at;
    size_t length;
} hlo_braces;

/* Walks a sharding or a layout leaf by leaf: gives that of the next leaf, or an empty text. */
typedef struct {
    hlo_braces rest;
    bool is_list;
} hlo_leaf_walk;

hlo_leaf_walk hlo_walk_leaves(const char *text, size_t length);
hlo_braces hlo_next_leaf(hlo_leaf_walk *walk);

#endif
