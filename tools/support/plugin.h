/* The shared library that --custom-calls names. */
#ifndef HLO_TOOLS_PLUGIN_H
#define HLO_TOOLS_PLUGIN_H

#include "support/report.h"

/* Finds its hlo_step_fn, which is called `hlo_custom_call`. The library stays loaded. */
int load_custom_calls(const char *path, hlo_step_fn *handler);

#endif
