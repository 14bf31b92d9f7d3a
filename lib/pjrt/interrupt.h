/* Ctrl-C. A run has its caller's thread, so a client that only notes the signal, as Python does, could not act on it
 * until the run had ended. */
#ifndef HLO_PJRT_INTERRUPT_H
#define HLO_PJRT_INTERRUPT_H

/* Gives a flag for hlo_run_options.cancel, which is set once SIGINT has come `signals` times; or NULL if the process
 * has no handler for it, and so dies of it or ignores it. The client's handler still gets every signal. */
const volatile int *pjrt_watch_interrupts(int signals);

/* Accepts NULL. */
void pjrt_end_watch(const volatile int *flag);

#endif
