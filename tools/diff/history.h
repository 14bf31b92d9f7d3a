/* The pass search. A module's history is its versions, one after each pass. The reference evaluates each, and the
 * results are judged as those of the first version. */
#ifndef HLO_TOOLS_DIFF_HISTORY_H
#define HLO_TOOLS_DIFF_HISTORY_H

#include "diff/dump_names.h"
#include "support/job.h"

/* Starts zeroed but for the first three, and ends with history_close. */
typedef struct {
    const dumps_request *request;
    const dump *dumps;
    size_t count;

    job first;
    hlo_judge_options options;
    size_t checked, skipped, unsure; /* versions after the first; those that are unsure count as checked too */
    const dump *last_right, *wrong;
    hlo_verdict *verdict;   /* on the wrong one; or else on the first that is unsure */
    bool has_stray_indices; /* among the inputs on which it is wrong */
} history;

/* Looks for the first wrong version. The inputs that show it are left in h->first. */
int search_history(history *h);

int history_close(history *h, int status);

#endif
