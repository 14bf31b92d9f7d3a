/* The files that are written but not yet in place. This also has output.h's make_output_folder and publish_outputs. */
#ifndef HLO_TOOLS_PENDING_H
#define HLO_TOOLS_PENDING_H

#include "support/report.h"

/* Opens a file that will become `path`, under the name `*temporary`. On failure it gives NULL, and sets errno. */
FILE *open_pending(const char *path, const char **temporary);

/* Says that the file is whole. While one is not, none is published. */
void finish_pending(const char *temporary);

/* Whether a pending file will become `path`, however that is spelt. */
bool is_pending(const char *path);

#endif
