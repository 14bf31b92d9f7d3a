/* The threads behind hlo_run_options.parallel. A build without threads runs the tasks in turn. */
#ifndef HLO_TOOLS_POOL_H
#define HLO_TOOLS_POOL_H

enum { MAX_THREADS = 256 };

/* Starts threads when they are first needed. One thread at a time may call it. */
void pool_run(void *user, void (*task)(void *job, int index), void *job, int count);

/* Ends the threads. */
void pool_stop(void);

#endif
