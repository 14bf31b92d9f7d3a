/* HLO_ASSERT states something that the code around it guarantees, whatever the input. Bad input gets an error instead.
 *
 * Only a test build checks it: one with HLO_ASSERTIONS defined, as by `configure --enable-assertions`. In any other the
 * condition is compiled but never evaluated, so the library still never aborts, and firmware gains no code. */
#ifndef HLO_BASE_INVARIANT_H
#define HLO_BASE_INVARIANT_H

#ifdef HLO_ASSERTIONS
#include <assert.h>
#define HLO_ASSERT(condition) assert(condition)
#else
#define HLO_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
