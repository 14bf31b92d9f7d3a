/* What a module's ops ask of the values that reach them from its parameters. */
#ifndef HLO_ORACLE_LOCATE_USES_H
#define HLO_ORACLE_LOCATE_USES_H

#include "graph/module.h"

/* Empty when zeroed. */
typedef struct {
    bool has_range;
    bool is_index;    /* the op clamps it to the range, or skips it if it is outside */
    bool is_regular;  /* a matrix that is factored or solved with */
    double low, high; /* both are allowed for an integer */
    int64_t fan_in;   /* of weights: how many terms each sum over them has */
} hlo_use;

/* Fills one use for each parameter of a module that has been specialized. */
hlo_status hlo_find_uses(const hlo_module *module, hlo_use *of_parameters, hlo_diag *diag);

#endif
