/* A backend is any other way to evaluate a module: a compiler under test, a device, a child process. The library
 * reaches one only through this callback, and starts no process itself. */
#ifndef HLO_BACKEND_H
#define HLO_BACKEND_H

#include <hlo/module.h>

typedef enum {
    HLO_BACKEND_RAN = 0,      /* it gave results, right or wrong */
    HLO_BACKEND_COMPILED = 1, /* it was set up to stop after compiling, and got that far */
    HLO_BACKEND_REFUSED = 2,  /* it reported an error, as for an op that it lacks */
    HLO_BACKEND_CRASHED = 3,
    HLO_BACKEND_HUNG = 4, /* it passed its time limit */
    /* The module could not be handed to it, as when it has too few devices. That is neither a fault nor a pass. */
    HLO_BACKEND_NOT_GIVEN = 5
} hlo_outcome;

/* What came of one run. It starts zeroed. Its pointers are the backend's, and last until the backend's next run. */
typedef struct {
    hlo_outcome outcome;
    /* If it ran. A faulty backend may give any number of them, of any type and shape. */
    const hlo_tensor *results;
    size_t result_count;
    /* If it failed or was not given the module: a line that says how, then perhaps more that the backend printed. May
     * be NULL. */
    const char *message;
    int code; /* tells kinds of refusal apart, as a process's exit status does */
} hlo_reply;

typedef struct {
    /* Evaluates `module` on `args`, and borrows both until it returns. A failure of the backend goes into `reply`, with
     * HLO_OK. Any other status means that the backend could not be tried (it is not installed, or the user has
     * interrupted), and ends the caller's work with that status. `diag` may be NULL. */
    hlo_status (*run)(void *user, const hlo_module *module, const hlo_tensor *args, size_t arg_count, hlo_reply *reply,
                      hlo_diag *diag);
    void *user;
} hlo_backend;

#endif
