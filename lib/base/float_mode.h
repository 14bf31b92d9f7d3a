/* libhlo's results rest on IEEE 754 arithmetic: rounding to nearest, subnormal numbers kept, and no traps. A host may
 * have set its thread to something else. Merely loading a library that was built with -Ofast flushes subnormals. So
 * whatever computes for a caller sets the mode that it needs, and puts the caller's back afterwards. */
#ifndef HLO_BASE_FLOAT_MODE_H
#define HLO_BASE_FLOAT_MODE_H

#include "base/diag.h"

typedef uint64_t hlo_float_mode;

/* Both concern the calling thread alone. The first gives the mode that it had. */
hlo_float_mode hlo_enter_ieee_mode(void);
void hlo_restore_float_mode(hlo_float_mode mode);

#define HLO_IN_IEEE_MODE(statement)                           \
    do {                                                      \
        hlo_float_mode callers_mode_ = hlo_enter_ieee_mode(); \
        statement;                                            \
        hlo_restore_float_mode(callers_mode_);                \
    } while (0)

/* Fails if this build rounds otherwise than the source says. Most such builds do not even compile. */
hlo_status hlo_check_arithmetic(hlo_diag *diag);

#endif
