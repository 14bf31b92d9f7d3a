/* lib/oracle/reduce shrinks a failing *case*, which is a module with its arguments, while its failure stays. The
 * *best* is the smallest such case so far. An *edit* makes a *candidate* from it, for instance by cutting ops out or
 * by shortening a dimension. reduce.c decides which edits are tried, and failure.c whether a candidate fails as the
 * first case did. This file has what the edits share.
 *
 * - A candidate is made through the builder, so none is invalid.
 * - A candidate becomes the best only if it fails in the same way and is smaller, as hlo_bulk measures it.
 * - The best is always a whole failing case, so the search may be stopped at any time. */
#ifndef HLO_ORACLE_REDUCER_H
#define HLO_ORACLE_REDUCER_H

#include <hlo/reduce.h>

#include "graph/copy.h"
#include "oracle/test_case.h"

/* Smaller is better, the first member first. */
typedef struct {
    int64_t work; /* ops that compute, with those of a callee for each call, and those of a loop many times over */
    int64_t ops, elements;
    int64_t extras; /* annotations, and devices beyond the first */
} hlo_bulk;

typedef struct {
    hlo_config config;
    hlo_reduce_options options;
    const hlo_backend *backend;
    hlo_diag *diag;

    hlo_test_case *best;
    hlo_bulk bulk;
    hlo_failure failure;
    const char *step;
    uint64_t runs, gains;
    HLO_VECTOR(uint64_t) passed; /* hashes of the candidates that did not fail */

    bool has_args;       /* every parameter has one; otherwise none has */
    bool has_values;     /* the reference evaluates the best, so every candidate must be evaluated too, */
    bool is_definite;    /* without a result that the specification leaves open, */
    uint64_t max_slices; /* and within this many slices of a run */
} hlo_reducer;

/* rebuild.c: a copy of a case that is being made. It is the copier's `user`. */
typedef struct hlo_rebuild {
    hlo_reducer *reducer;
    const hlo_test_case *from;
    void *edit;
    /* As in hlo_pass; may be NULL. */
    bool (*rewrite)(hlo_copier *copier, const hlo_node *op);
    /* Adds the entry's parameter for the original's, with its argument; may be NULL. */
    hlo_value (*add_parameter)(hlo_copier *copier, hlo_value parameter, const hlo_tensor *arg);
    /* Chooses the entry's results, with hlo_expose; by default they stay. */
    void (*add_results)(hlo_copier *copier);
    /* As in hlo_pass; may be NULL. */
    bool (*drops_annotations)(hlo_copier *copier, hlo_bearer bearer);
    bool keeps_dead_code;

    HLO_VECTOR(hlo_tensor) args; /* borrowed */
    HLO_VECTOR(hlo_value) results;
    hlo_bump bytes;
} hlo_rebuild;

/* Gives a module that borrows from the original and from `rebuild`; NULL, with HLO_OK, if it would not be valid. */
hlo_status hlo_rebuild_module(hlo_rebuild *rebuild, hlo_module **module);
void hlo_rebuild_release(hlo_rebuild *rebuild);

/* The same, made into a case of its own, without what nothing uses. Releases `rebuild`. */
hlo_status hlo_rebuild_case(hlo_rebuild *rebuild, hlo_test_case **candidate);

/* Makes one of the copy's values a result of the entry, unless it is one already. */
void hlo_expose(hlo_copier *copier, hlo_value value);

/* Adds a parameter to the entry, which must be the open function. */
hlo_value hlo_add_argument(hlo_copier *copier, hlo_type type, const hlo_tensor *arg, const char *name);

static inline const hlo_function_record *hlo_entry_of(const hlo_module *module)
{
    return &hlo_module_graph(module)->functions[module->entry];
}

static inline size_t hlo_index_of(const hlo_node *op)
{
    return (size_t)(op->instr - op->graph->instrs);
}

static inline bool hlo_is_in_entry(const hlo_module *module, const hlo_node *op)
{
    return hlo_result_count(op) > 0 && op->graph->values[hlo_result_value(op, 0)].function == module->entry;
}

/* evaluate.c */
typedef struct {
    bool is_strict;
    uint64_t slices; /* the most that the run may take; afterwards, how many it took */
} hlo_evaluation;

/* Runs the reference, with zeros for whatever the host would supply. The results are the arguments of `*results`, a
 * case without a module, which is NULL, with HLO_OK, if the module cannot be evaluated. */
hlo_status hlo_real_results(const hlo_reducer *r, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                            hlo_evaluation *evaluation, hlo_test_case **results);

/* failure.c: judges a reply's results, if it has any. */
hlo_status hlo_find_failure(const hlo_test_case *c, const hlo_reply *reply, const hlo_reduce_options *options,
                            hlo_failure *failure, hlo_diag *diag);

/* measure.c */
bool hlo_measure(const hlo_module *module, hlo_bulk *bulk);
bool hlo_is_smaller(hlo_bulk a, hlo_bulk b);
uint64_t hlo_test_case_hash(const hlo_test_case *c);

/* reduce.c: takes over the candidate, which may be NULL. `gains` counts those that become the best. */
hlo_status hlo_consider(hlo_reducer *r, hlo_test_case *candidate);
/* For a candidate that is simpler in some way, but no smaller. */
hlo_status hlo_consider_equal(hlo_reducer *r, hlo_test_case *candidate);

/* An edit that applies to any set of a module's instructions, values or results. */
typedef struct {
    const char *name;
    enum { HLO_EDITS_INSTRS, HLO_EDITS_VALUES, HLO_EDITS_RESULTS } items;
    /* Sets the flag of each item that it applies to; `variant` tells the edit's forms apart. */
    void (*find)(const hlo_reducer *r, int variant, bool *applies);
    hlo_status (*apply)(hlo_reducer *r, int variant, const bool *chosen, hlo_test_case **candidate);
} hlo_edit;

/* cut.c */
enum { HLO_CUT_TO_PARAMETERS, HLO_CUT_TO_CONSTANTS };
extern const hlo_edit hlo_cut_ops, hlo_drop_results;

/* unwrap.c: the variant is a branch, or a number of iterations. */
extern const hlo_edit hlo_inline_calls, hlo_take_branch, hlo_unroll_loops, hlo_drop_loop_state;

/* replace.c */
enum { HLO_REPLACE_BY_OPERAND, HLO_REPLACE_BY_CONSTANT };
extern const hlo_edit hlo_replace_ops;

/* annotations.c: the variant says whether they are those of results. The last tries without any, and on one device. */
extern const hlo_edit hlo_drop_value_annotations, hlo_drop_result_annotations;
hlo_status hlo_drop_all_annotations(hlo_reducer *r);
/* JAX refuses a parameter or a result that its tiles do not divide, so a report with one would convince nobody. Unless
 * the best has such a sharding too, this replaces the candidate, which may be NULL, by one without it. */
hlo_status hlo_keep_ports_even(hlo_reducer *r, hlo_test_case **candidate);

/* shrink.c and inputs.c */
hlo_status hlo_shrink_shapes(hlo_reducer *r);
hlo_status hlo_simplify_inputs(hlo_reducer *r);

#endif
