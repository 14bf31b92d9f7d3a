/* Finds out whether a backend fails on a module, and shrinks the module while that failure stays. */
#ifndef HLO_REDUCE_H
#define HLO_REDUCE_H

#include <hlo/judge.h>
#include <hlo/test_case.h>

typedef enum {
    HLO_NO_FAILURE = 0,
    HLO_WRONG_RESULTS = 1,
    HLO_REFUSAL = 2,
    HLO_CRASH = 3,
    HLO_HANG = 4
} hlo_failure_kind;

/* The code of HLO_NO_FAILURE. Only the first means that the backend is right. */
enum {
    HLO_PASSED = 0,
    HLO_NOT_DECIDED = 1, /* the verdict on its results is inconclusive */
    HLO_NOT_TRIED = 2    /* it could not be given the module */
};

/* Two failures count as the same if their kinds and codes are. */
typedef struct {
    hlo_failure_kind kind;
    int code;           /* of a refusal, or of no failure */
    char message[1016]; /* what is wrong, the start of the backend's message, or why nothing is decided */
} hlo_failure;

/* It lasts until the callback returns. Later releases may append members. */
typedef struct {
    const hlo_test_case *best;
    const hlo_failure *failure; /* on the best */
    const char *step;           /* such as "cutting ops" */
    uint64_t runs;              /* of the backend, so far */
    int has_gained;             /* the best is new */
} hlo_progress;

typedef struct {
    size_t size;
    const hlo_judge_options *judge; /* or NULL */
    void *user;                     /* goes to both callbacks */

    /* Gets a failure's whole message. If it gives 0, that failure does not count. */
    int (*matches)(void *user, const char *message);

    /* The rest is for hlo_reduce alone. */

    /* Called after each candidate. Any status but HLO_OK ends the search with it. */
    hlo_status (*progress)(void *user, const hlo_progress *progress, hlo_diag *diag);
    const volatile int *cancel; /* as for a run */
    uint64_t repeats;           /* a candidate counts as failing if any of this many runs fails */
    uint64_t max_runs;          /* of the backend; the best so far is then the result */
    int keeps_parameters;       /* they stay as they are, and constants stand for the ops that are cut */
    int keeps_shapes;           /* and the arguments' numbers: only ops go, which is quick */
    int ignores_values;         /* never evaluates the module; zeros stand for the ops that are cut */
} hlo_reduce_options;

/* Runs the backend once, and judges any results. Borrows all until it returns. `options` may be NULL. */
HLO_API hlo_status hlo_try(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                           const hlo_backend *backend, const hlo_reduce_options *options, hlo_failure *failure,
                           hlo_diag *diag);

/* Gives the smallest case that it finds on which the backend fails as it does on the given one, or HLO_FAILED if it
 * does not fail on that. Every module that the backend gets is valid, keeps the shardings and layouts that the failure
 * needs, and ends if the given one does. Where the failure needs no arguments, as for a backend that only compiles,
 * `arg_count` may be 0. Uses the module's allocator, and borrows all until it returns. `options` and `failure` may be
 * NULL. The caller frees `*reduced` with hlo_test_case_free. */
HLO_API hlo_status hlo_reduce(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                              const hlo_backend *backend, const hlo_reduce_options *options, hlo_test_case **reduced,
                              hlo_failure *failure, hlo_diag *diag);

/* Names the likely cause of a failure on a reduced case, by its kind, the elements and the ops: "wrong-int-pad+reduce",
 * or "wrong-sharded-int-pad" if it needs several devices, or "wrong-layout-int-pad".
 * The name suits a file, and is cut to `size` bytes with its zero. */
HLO_API void hlo_name_cause(const hlo_test_case *reduced, const hlo_failure *failure, char *name, size_t size);

#endif
