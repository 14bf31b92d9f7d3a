/* Cutting a run of instructions out of a case, as a case of its own. */
#ifndef HLO_ORACLE_LOCATE_CUT_H
#define HLO_ORACLE_LOCATE_CUT_H

#include "oracle/judge/verdict.h"
#include "oracle/test_case.h"

typedef struct {
    const hlo_value *at;
    size_t count;
} hlo_values;

/* What `outputs` need of the instructions from `first` up to `end` in one function's body. */
typedef struct {
    hlo_function function;
    size_t first, end;
    hlo_values outputs;
    bool keeps_parameters; /* the function's own come first, used or not */
    const bool *chosen;    /* by position: if this is not NULL, only these instructions may be part of the piece */
} hlo_piece;

/* A module with arguments, which are borrowed, and the options for running it. */
typedef struct {
    const hlo_module *module;
    const hlo_tensor *args;
    size_t arg_count;
    const hlo_run_options *run;
} hlo_subject;

static inline hlo_subject hlo_subject_of(const hlo_test_case *c, const hlo_run_options *run)
{
    return (hlo_subject){c->module, c->args.at, c->args.count, run};
}

static inline const hlo_function_record *hlo_entry_record(const hlo_module *module)
{
    return &hlo_module_graph(module)->functions[module->entry];
}

static inline hlo_node hlo_entry_node(const hlo_module *module, size_t position)
{
    return hlo_body_node(hlo_module_graph(module), hlo_entry_record(module), position);
}

static inline hlo_values hlo_values_in(const hlo_graph *graph, hlo_span span)
{
    return (hlo_values){graph->ids + span.first, span.count};
}

/* Makes a case without arguments yet. Its parameters stand for `*inputs`, the values from outside the piece, which lie
 * in the case's memory. Constants from outside are copied instead. */
hlo_status hlo_cut_piece(const hlo_module *module, const hlo_piece *piece, hlo_test_case **cut, hlo_values *inputs,
                         hlo_diag *diag);

/* A piece of the entry, with the arguments that the reference computes for it. */
hlo_status hlo_cut_with_operands(const hlo_subject *whole, const hlo_piece *piece, hlo_test_case **cut, hlo_diag *diag);

/* The same for the instruction at `position`. */
hlo_status hlo_cut_instruction(const hlo_subject *whole, size_t position, hlo_test_case **cut, hlo_diag *diag);

/* The same for a region of the loop, the branch or the call at `position`, as it is first entered. */
hlo_status hlo_cut_region(const hlo_subject *whole, size_t position, int region, hlo_test_case **cut, hlo_diag *diag);

/* The same case with static shapes, without tuples or dead code, and with most calls inlined. */
hlo_status hlo_flatten_case(const hlo_subject *whole, hlo_test_case **flat, hlo_diag *diag);

/* Sets, for each value that the entry uses, the position of its last user; the length of the body for a result. */
void hlo_find_last_uses(const hlo_module *module, size_t *last_use);

/* The results of an instruction, in `memory`; `at` is NULL if that runs out. */
hlo_values hlo_results_of(const hlo_node *op, hlo_bump *memory);

/* Whether the op's regions run on whole tensors, so that they can be cut out. */
bool hlo_can_be_entered(const hlo_node *op);

#endif
