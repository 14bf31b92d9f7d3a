/* The file that the user gave. A backend gets it as it is wherever it takes that form, so that it is tested on the
 * user's program and not on libhlo's reading of it. */
#ifndef HLO_TOOLS_BACKEND_ORIGINAL_H
#define HLO_TOOLS_BACKEND_ORIGINAL_H

#include "support/files.h"

typedef enum {
    FORM_OTHER, /* only libhlo is known to read it, as when a module lies amid other text or is in UTF-16 */
    FORM_STABLEHLO,
    FORM_BYTECODE,
    FORM_HLO,
    FORM_PROTO
} module_form;

module_form form_of_original(const source *file);

#endif
