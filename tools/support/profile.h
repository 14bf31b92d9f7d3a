/* Where a run's time goes, by instruction. */
#ifndef HLO_TOOLS_PROFILE_H
#define HLO_TOOLS_PROFILE_H

#include "support/job.h"

int64_t nanoseconds(void);

/* Runs the job for about `seconds`, and prints a table of its instructions by their time in their fastest run. */
int print_profile(job *j, double seconds);

/* Runs the job once, and writes a trace in the JSON that Perfetto and chrome://tracing open. */
int write_trace(job *j, const char *path);

#endif
