/* The defaults of the limits in hlo_config, set well above real modules. */
#ifndef HLO_BASE_LIMITS_H
#define HLO_BASE_LIMITS_H

#include <stdint.h>

/* Sizes index temporaries on the stack. Firmware defines it as the largest rank of its own program. */
#ifndef HLO_MAX_RANK
#define HLO_MAX_RANK 32
#endif

/* No setting goes past these, which keeps every size in bytes, and sums of a few, far inside int64_t. */
#define HLO_MAX_ELEMENTS (INT64_C(1) << 52)
#define HLO_MAX_ARENA_BYTES (INT64_C(1) << 60)
#define HLO_MAX_INSTRUCTIONS (INT64_C(1) << 30)

#define HLO_DEFAULT_FILE_BYTES (INT64_C(1) << 34)
#define HLO_DEFAULT_NESTING 256
#define HLO_DEFAULT_ELEMENTS (INT64_C(1) << 48)
#define HLO_DEFAULT_INSTRUCTIONS (INT64_C(1) << 24)
#define HLO_DEFAULT_ARENA_BYTES (INT64_C(1) << 52)

#endif
