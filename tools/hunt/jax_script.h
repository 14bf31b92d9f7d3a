/* The script that shows a finding to JAX's maintainers. It needs nothing but JAX. */
#ifndef HLO_TOOLS_HUNT_JAX_SCRIPT_H
#define HLO_TOOLS_HUNT_JAX_SCRIPT_H

#include "hunt/finding.h"
#include "hunt/hunter.h"

/* Does nothing unless the backend is jax. For wrong results it runs the backend once more, and saves what that gives
 * and what is right. */
int save_jax_script(const finding *f, const hunter *h, const hlo_test_case *c, const hlo_failure *failure);

#endif
