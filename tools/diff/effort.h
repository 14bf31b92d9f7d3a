/* How much the judge may spend, in threads and in time, and the line that shows how far it has come. */
#ifndef HLO_TOOLS_DIFF_EFFORT_H
#define HLO_TOOLS_DIFF_EFFORT_H

#include "support/command.h"

extern const option effort_options[];

/* Starts the clock, and has a terminal shown the progress from now on. */
void begin_effort(void);

/* Fills in what the options ask for, if the effort has begun. */
void choose_effort(hlo_judge_options *options, hlo_run_options *run);

/* Takes the line away again. Call it before printing anything. */
void clear_progress(void);

#endif
