#include "tile/isa/target.h"

#ifdef __aarch64__
#define VECTOR_BYTES 16
#define DOT_VECTORS 4
/* Compilers disagree on how to enable the intrinsic for one file, and on nothing about the instruction. */
#define MADD_S8_QUAD(a, b, c)                                                                        \
    __extension__({                                                                                  \
        __asm__(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b" : "+w"(c) : "w"(a), "w"(b)); \
        c;                                                                                           \
    })

#include "tile/micro/dot.h"

void hlo_dot_neon_dot(const void *job)
{
    multiply_panels(LANE_S8_QUAD, job);
}
#endif
