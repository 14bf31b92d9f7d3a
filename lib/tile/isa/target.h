/* Compiles the functions between these two for processor features that the rest of the library may not assume. */
#ifndef HLO_TILE_ISA_TARGET_H
#define HLO_TILE_ISA_TARGET_H

#include <math.h>
#include <string.h>

#include "math/math.h"
#include "tile/isa.h"

#define HLO_PRAGMA(...) _Pragma(#__VA_ARGS__)

#ifdef __clang__
#define HLO_BEGIN_TARGET(features) \
    HLO_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define HLO_END_TARGET HLO_PRAGMA(clang attribute pop)
#else
#define HLO_BEGIN_TARGET(features) HLO_PRAGMA(GCC push_options) HLO_PRAGMA(GCC target(features))
#define HLO_END_TARGET HLO_PRAGMA(GCC pop_options)
#endif

#endif
