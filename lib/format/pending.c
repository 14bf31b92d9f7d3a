/* Temporary: refusals that keep the command linking until the real functions exist. It is last in the archive, so a
 * real definition wins. */
#include <hlo/program.h>

#include "base/diag.h"
#include "format/formats.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))
#define MISSING hlo_fail(diag, HLO_UNSUPPORTED, "%s is not written yet", __func__)

WEAK bool hlo_is_hlo_proto(const hlo_source *source)
{
    return false;
}
WEAK hlo_status hlo_read_hlo_proto(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    return MISSING;
}
