/* The checks that StableHLO's own tests carry, which reach the command as custom calls. */
#ifndef HLO_TOOLS_CHECKS_H
#define HLO_TOOLS_CHECKS_H

#include "support/report.h"

bool is_check_target(const char *target);

/* Gives HLO_FAILED if the check does not hold, and HLO_UNSUPPORTED if the custom call is no check. */
hlo_status run_check(const hlo_step *step, hlo_diag *diag);

#endif
