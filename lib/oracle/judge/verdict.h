/* What a verdict is made of, and the parts of the judge that fill it in. */
#ifndef HLO_ORACLE_JUDGE_VERDICT_H
#define HLO_ORACLE_JUDGE_VERDICT_H

#include <hlo/judge.h>

#include "graph/module.h"

enum { HLO_REASON_SIZE = 512 };

struct hlo_verdict {
    hlo_config config;
    hlo_bump memory;
    hlo_result_verdict *results;
    size_t count, runs;
    char reason[HLO_REASON_SIZE]; /* empty unless something is inconclusive */
    bool lacks_only_power;        /* it is inconclusive, but all of every result was explained */
    bool has_outliers;            /* a result has elements that no trial explains, though too few to convict it */
    unsigned met;                 /* of hlo_encounter */
};

#define HLO_TIME_IS_UP "time ran out before everything was decided. Allow more time, or more threads"

/* What is to be judged. The tensors have been checked. */
typedef struct {
    const hlo_module *module;
    const hlo_tensor *args, *results;
    size_t arg_count, result_count;
    hlo_judge_options options;
    bool args_are_inexact;                 /* see hlo_sites */
    size_t instruction, instruction_count; /* for the host's progress function */
} hlo_claim;

/* Tells the host how far the work has come, and gives whether it must end. */
bool hlo_time_is_up(const hlo_claim *c, size_t runs);

/* hlo_judge, with one more option. */
hlo_status hlo_judge_claim(const hlo_claim *c, hlo_verdict **verdict, hlo_diag *diag);

/* The two ways to a verdict. */
hlo_status hlo_judge_by_trials(const hlo_claim *c, hlo_verdict *verdict, hlo_diag *diag);
hlo_status hlo_judge_by_tolerance(const hlo_claim *c, hlo_verdict *verdict, hlo_diag *diag);

/* Gives the verdict a result for each of `shapes` and each one too many of the claim's, with room for the expected
 * elements, and marks those that are misshapen. */
hlo_status hlo_verdict_begin(hlo_verdict *verdict, const hlo_claim *c, const hlo_tensor *shapes, size_t count,
                             hlo_diag *diag);

/* Adds the pattern and the worst element of a wrong result. `wrong` has a byte for each element. */
hlo_status hlo_verdict_describe(hlo_verdict *verdict, size_t index, const hlo_tensor *got, const uint8_t *wrong,
                                hlo_diag *diag);

/* Says in words where the wrong elements lie, and what they have in common. */
void hlo_find_pattern(const hlo_tensor *got, const hlo_tensor *expected, const uint8_t *wrong, char *text, size_t size);

/* For work that can do without one run: only these two end it. Any other failure just shows nothing. */
static inline hlo_status hlo_if_fatal(hlo_status status)
{
    return status == HLO_NO_MEMORY || status == HLO_CANCELLED ? status : HLO_OK;
}

/* Passes a custom call to the host. One that the host does not take and that gives no elements, such as a print, cannot
 * change any result, and is skipped. */
hlo_status hlo_answer_custom_call(const hlo_run_options *host, const hlo_step *step, hlo_diag *diag);

/* Runs the module on the reference path. `*results`, with their shapes and elements, lie in `memory`. */
hlo_status hlo_run_reference(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                             const hlo_run_options *host, hlo_bump *memory, hlo_tensor **results, size_t *result_count,
                             hlo_diag *diag);

/* Gives `to` the shape of `from` and room for its elements, both in `memory`; false if there is none. */
bool hlo_tensor_like(hlo_bump *memory, const hlo_tensor *from, hlo_tensor *to);
/* The same, and copies the elements. */
bool hlo_tensor_copy(hlo_bump *memory, const hlo_tensor *from, hlo_tensor *to);

/* Refuses a list of tensors that cannot be read. `what` is "argument" or "result". */
hlo_status hlo_check_tensors(const hlo_tensor *tensors, size_t count, const char *what, hlo_diag *diag);
/* Also refuses arguments that differ from the parameters in number, type or shape. */
hlo_status hlo_check_args(const hlo_module *module, const hlo_tensor *args, size_t count, hlo_diag *diag);

#endif
