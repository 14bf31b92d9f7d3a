/* A running fold, such as cumsum, is written as a reduce_window whose windows reach to one end of the input. Folding
 * each window afresh would take a quadratic time, so each result is made from the one before it. That leaves out the
 * padding, which holds the init value, and so is right only where folding that value with itself changes nothing. */
#ifndef HLO_REF_RUNNING_H
#define HLO_REF_RUNNING_H

#include "ref/sum.h"

/* Each makes the op's results if it is such a fold, and says whether it was. */
hlo_status hlo_try_running_fold(hlo_frame *frame, const hlo_node *op, bool *has_run);
bool hlo_try_running_sum(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic);

#endif
