/* Options that speak of a module's parameters and results: lists such as "x=4x64,2=8". */
#ifndef HLO_TOOLS_PORTS_H
#define HLO_TOOLS_PORTS_H

#include "support/job.h"

/* Gives the job's arguments the shapes in `list`, which may be NULL, and refuses any that stay unknown. */
int fix_shapes(job *j, const char *list);

/* Sets the options' state to the pairs in `list`; or, if that is NULL, to the module's donations. */
int choose_state(job *j, const char *list, hlo_prepare_options *options);

#endif
