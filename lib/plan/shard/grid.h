#ifndef HLO_PLAN_SHARD_GRID_H
#define HLO_PLAN_SHARD_GRID_H

#include <hlo/devices.h>

/* distribute.c: the grid that the module states, grown to hold every process that its ops count on. */
hlo_grid hlo_grid_of_ops(const hlo_module *module);

#endif
