/* Differential testing: runs a backend, judges it, and finds the instruction at which it goes wrong.
 * Every function borrows what it is given until it returns, and allocates with the module's allocator. */
#ifndef HLO_DIFF_H
#define HLO_DIFF_H

#include <hlo/judge.h>
#include <hlo/test_case.h>

/* An instruction, as the module's author wrote it. */
typedef struct {
    const char *op;        /* such as "stablehlo.add" */
    const char *name;      /* of its result in the module's text, or "" */
    const char *source;    /* in the program that the module was made from, such as "model.py:12", or "" */
    uint32_t line, column; /* in the module's text, or 0 */
} hlo_instruction;

/* A loop, a branch or a call that holds the wrong instruction. */
typedef struct hlo_enclosure {
    hlo_instruction instruction;
    int64_t iteration; /* of a loop, from 0; else -1 */
    const struct hlo_enclosure *outer;
} hlo_enclosure;

/* Only the library makes one, and later releases may append members. It owns all that it points to. */
typedef struct {
    int is_fault; /* a result or an instruction is wrong, or the backend refused the module, crashed or hung */
    hlo_outcome outcome;
    const char *message;        /* the backend's, or "" */
    const hlo_verdict *verdict; /* on the module's results; NULL if there were none */
    size_t backend_runs;

    /* The first instruction that fails in the same way, or NULL if none was found. */
    const hlo_instruction *culprit;
    const hlo_enclosure *within; /* the innermost, or NULL */
    /* The culprit was right by itself, and fails only with others, as when a compiler fuses them. `first` is then the
     * earliest of those, if that is known. */
    int needs_others;
    const hlo_instruction *first;
    /* The culprit, with those others if any, and their real operands; and the verdict on it. Each may be NULL. */
    const hlo_test_case *cut;
    const hlo_verdict *cut_verdict;

    /* HLO_WRONG exactly if `is_fault`. It can differ from the verdict's, since it also rests on the instructions: a
     * wrong one counts though the results pass, and right ones settle results that are inconclusive. */
    hlo_ruling ruling;
    const char *reason;         /* why it is inconclusive, and what to do next; else "" */
    size_t instructions_judged; /* one by one, on the backend's own operands */
} hlo_finding;

typedef struct {
    size_t size;
    const hlo_judge_options *judge; /* or NULL */
    int skips_locating;             /* runs the backend only once, and judges only its results */
} hlo_diff_options;

/* Runs the backend on the module, and then on copies of it that give every intermediate value, or on pieces.
 * Whatever the backend does wrong gives HLO_OK and a finding that says so. `options` may be NULL.
 * The caller frees `*finding` with hlo_finding_free. */
HLO_API hlo_status hlo_diff(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                            const hlo_backend *backend, const hlo_diff_options *options, hlo_finding **finding,
                            hlo_diag *diag);

/* Accepts NULL. */
HLO_API void hlo_finding_free(hlo_finding *finding);

/* For a backend that is out of reach: makes a case whose results are all the intermediate values of `module`, outside
 * its loops and branches. The caller frees `*exposed` with hlo_test_case_free. */
HLO_API hlo_status hlo_expose_values(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                     hlo_test_case **exposed, hlo_diag *diag);

/* hlo_diff, from what the backend has replied to the module itself and to its exposed case. */
HLO_API hlo_status hlo_diff_replies(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                    const hlo_reply *whole, const hlo_reply *exposed, const hlo_diff_options *options,
                                    hlo_finding **finding, hlo_diag *diag);

/* Makes a case of one instruction or fusion, with the operands that one run of the reference gives it; in a loop, those
 * of the first iteration. It is the first whose result is called `name` (with or without its %), or if that is NULL,
 * the first on `line`. `run` is as in hlo_judge_options. The caller frees `*cut` with hlo_test_case_free. */
HLO_API hlo_status hlo_cut_out(const hlo_module *module, const hlo_tensor *args, size_t arg_count, const char *name,
                               uint32_t line, const hlo_run_options *run, hlo_test_case **cut, hlo_diag *diag);

/* Whether a compiler pass has kept the meaning: evaluates `after`, and judges its results as those of `before`.
 * The caller frees `*verdict` with hlo_verdict_free. */
HLO_API hlo_status hlo_judge_rewrite(const hlo_module *before, const hlo_module *after, const hlo_tensor *args,
                                     size_t arg_count, const hlo_judge_options *options, hlo_verdict **verdict,
                                     hlo_diag *diag);

typedef struct {
    size_t size;
    uint64_t seed;
    /* A byte for each argument, which is set if it has its value already; or NULL if none has. */
    const unsigned char *is_given;
    /* If this is not NULL, the reference runs the module with it, as in hlo_judge_options, and other ranges are tried
     * if a loop does not end or the results are flooded with NaNs and infinities. */
    const hlo_run_options *run;
} hlo_random_options;

/* Fills the elements of `args` with random values that suit their use: indices in range, positive numbers under a root
 * or a logarithm, regular matrices for a solve, weights scaled to their fan-in. Otherwise, and if `module` is NULL,
 * floats lie in [-1, 1) and integers in [0, 8). A seed gives the same values on every target. */
HLO_API hlo_status hlo_random_args(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                   const hlo_random_options *options, hlo_diag *diag);

/* Gives new values to those of `args` that the module uses as indices, and leaves the others. A third of the elements
 * lie below their range, a third above it, and a third inside. `*fewest` is the number of elements in the smallest such
 * argument, or 0 if there is none. `options->run` does not count. */
HLO_API hlo_status hlo_stray_indices(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                     const hlo_random_options *options, uint64_t *fewest, hlo_diag *diag);

#endif
