/* Works out the small tensors that shapes are computed from, with the reference kernels, while a module is built. */
#ifndef HLO_PLAN_FOLD_H
#define HLO_PLAN_FOLD_H

#include "graph/builder.h"

/* The most elements that a folded tensor has: a pair for each dimension. */
#define HLO_FOLD_LIMIT (2 * HLO_MAX_RANK)

/* Starts as `hlo_folder folder = {builder};`. */
typedef struct {
    hlo_builder *builder;
    HLO_VECTOR(const void *) known; /* by value */
    HLO_VECTOR(hlo_value) pending;
} hlo_folder;

void hlo_folder_release(hlo_folder *folder, const hlo_config *config);

/* Says what a parameter holds. Borrows `data`. */
void hlo_fold_assume(hlo_folder *folder, hlo_value parameter, const void *data);

/* The elements of an integer or pred tensor, as a list over `room`; false if they are not known before the run. */
bool hlo_fold_ints(hlo_folder *folder, hlo_value value, int64_t room[HLO_FOLD_LIMIT], hlo_list *list);

#endif
