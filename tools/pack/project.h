/* Writes a folder that builds by itself: a model, the runtime, a test vector and a CMakeLists.txt. */
#ifndef HLO_TOOLS_PACK_PROJECT_H
#define HLO_TOOLS_PACK_PROJECT_H

#include "support/job.h"

/* Writes the program to `path`, which ends in .c, and its header beside that. */
int save_c_source(job *j, const char *path, hlo_c_options options);

/* `args` are the program's, for the test vector. `options` must have a prefix, which names the files too. */
int save_project(job *j, const char *folder, hlo_c_options options, const hlo_tensor *args);

#endif
