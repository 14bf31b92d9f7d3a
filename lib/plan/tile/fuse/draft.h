/* A nest in the making. Its views name values of the module, and count elements; its steps have no registers yet. */
#ifndef HLO_PLAN_TILE_FUSE_DRAFT_H
#define HLO_PLAN_TILE_FUSE_DRAFT_H

#include "plan/tile/access.h"
#include "plan/tile/lanes.h"

/* Many steps die before the nest is laid out, such as the narrowing of a value that is only used in lanes. */
enum { HLO_DRAFT_STEPS = 4 * HLO_TILE_STEPS, HLO_DRAFT_VIEWS = 4 * HLO_TILE_VIEWS, HLO_NOTHING = -1 };

typedef struct {
    int64_t source; /* HLO_SOURCE_IOTA, HLO_SOURCE_SUMS, or HLO_SOURCE_RESULTS plus a value */
    int64_t width;
    int64_t index; /* a view, or HLO_NOTHING */
    int64_t last_index, index_stride;
    hlo_access access;
} hlo_draft_view;

typedef struct {
    int code;
    int width; /* of what it gives */
    int inputs[4], input_count;
    int view;         /* or HLO_NOTHING */
    int read_view;    /* the one that a COPY or a FOLD_VIEW reads, or HLO_NOTHING */
    int init_view;    /* of a fold, or HLO_NOTHING */
    int combiner;     /* of a fold or a scatter */
    char element[16]; /* of a constant */
} hlo_draft_step;

typedef struct {
    hlo_axes axes;
    int view_count, step_count;
    hlo_draft_view views[HLO_DRAFT_VIEWS];
    hlo_draft_step steps[HLO_DRAFT_STEPS];
    int guard; /* a view, or HLO_NOTHING */
    bool has_folds;
    bool is_ordered; /* it may write an element twice, so it keeps to the order of its axes, on one thread */
    bool is_full;    /* a step or a view found no room */
    bool lacks_step; /* a recipe has asked for HLO_NO_STEP */
} hlo_nest_draft;

void hlo_begin_draft(hlo_nest_draft *draft, const hlo_axes *axes);

static inline hlo_draft_view hlo_view_of_value(hlo_value value, int64_t width, const hlo_access *access)
{
    return (hlo_draft_view){HLO_SOURCE_RESULTS + (int64_t)value, width, HLO_NOTHING, 0, 0, *access};
}

static inline hlo_draft_step hlo_step_with_view(int code, int view)
{
    return (hlo_draft_step){.code = code, .view = view, .read_view = HLO_NOTHING, .init_view = HLO_NOTHING};
}

static inline bool hlo_step_writes(int code)
{
    return code >= HLO_STEP_STORE;
}

/* Each gives the position of what it adds, or of an equal one that is there already. */
int hlo_add_view(hlo_nest_draft *draft, const hlo_draft_view *view);
int hlo_add_draft_step(hlo_nest_draft *draft, const hlo_draft_step *step);
int hlo_add_load(hlo_nest_draft *draft, const hlo_draft_view *view);
int hlo_add_constant(hlo_nest_draft *draft, const void *element, int width);
int hlo_add_number(hlo_nest_draft *draft, hlo_dtype dtype, double number);

/* The number that a step always gives, as a `dtype`; or a NaN. */
double hlo_constant_number(const hlo_nest_draft *draft, int step, hlo_dtype dtype);

/* Drops the steps that nothing written depends on, and the views that no step uses. */
void hlo_drop_unused(hlo_nest_draft *draft);

/* shortcuts.c: adds a step that computes, or a cheaper one that gives the same. Spare operands are ignored. */
int hlo_add_step(hlo_nest_draft *draft, int code, int a, int b, int c);

/* shortcuts.c: makes copies of stores of loads, and zips of stores that lie side by side. */
void hlo_shorten_stores(hlo_nest_draft *draft);

#endif
