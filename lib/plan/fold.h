/* Works out the small tensors that shapes are computed from, with the reference kernels, while a module is built. */
#ifndef HLO_PLAN_FOLD_H
#define HLO_PLAN_FOLD_H

#include "graph/builder.h"

/* The most elements that a folded tensor has: a pair for each dimension. */
#define HLO_FOLD_LIMIT (2 * HLO_MAX_RANK)

typedef struct {
    const void *data; /* NULL if the value has not been tried */
    bool rests_on_argument;
} hlo_folded;

/* Starts as `hlo_folder folder = {builder};`. */
typedef struct {
    hlo_builder *builder;
    HLO_VECTOR(hlo_folded) known; /* by value */
    HLO_VECTOR(hlo_value) pending;
    /* The values that hlo_fold_ints has given and that rest on an argument's data, so that a run could change them. */
    HLO_VECTOR(hlo_value) assumed;
} hlo_folder;

void hlo_folder_release(hlo_folder *folder, const hlo_config *config);

/* Says what a parameter holds. Borrows `data`. */
void hlo_fold_assume(hlo_folder *folder, hlo_value parameter, const void *data);

/* The elements of a tensor, which last as long as the module; NULL if they are not known before the run. */
const void *hlo_fold_elements(hlo_folder *folder, hlo_value value);

/* The elements of an integer or pred tensor, as a list over `room`; false if they are not known before the run. */
bool hlo_fold_ints(hlo_folder *folder, hlo_value value, int64_t room[HLO_FOLD_LIMIT], hlo_list *list);

/* Makes each run check the assumed values from number `first` on, and takes them off that list. */
void hlo_fold_emit_checks(hlo_folder *folder, size_t first);

#endif
