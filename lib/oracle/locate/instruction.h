/* Judging one instruction of a flat module, on the operands that the backend itself had. Earlier errors, right or
 * wrong, then do not count against it, so the test is as sharp in the last layer of a network as in the first. */
#ifndef HLO_ORACLE_LOCATE_INSTRUCTION_H
#define HLO_ORACLE_LOCATE_INSTRUCTION_H

#include "oracle/locate/search.h"

/* What the backend has given for the values of a flat module. */
typedef struct {
    hlo_search *search;
    const hlo_module *module;
    hlo_tensor *tensors; /* by value; one that is not held has no dtype */
    bool *chosen;        /* room for a piece's; all false between uses */
    size_t *positions;   /* of the entry's instructions, by their index in the module */
} hlo_backend_values;

typedef enum {
    HLO_INSTRUCTION_RIGHT,
    HLO_INSTRUCTION_IN_DOUBT, /* it is not wrong, but a wrong one would have passed too */
    HLO_INSTRUCTION_WRONG     /* the finding has its cut */
} hlo_instruction_ruling;

hlo_status hlo_judge_instruction(const hlo_backend_values *values, size_t position, hlo_instruction_ruling *ruling);

/* Cuts a piece out of the module, with the backend's values as its arguments. They are borrowed, unless `copies`. */
hlo_status hlo_cut_on_values(const hlo_backend_values *values, const hlo_piece *piece, bool copies,
                             hlo_test_case **cut);

static inline bool hlo_is_token(const hlo_graph *graph, hlo_value value)
{
    return hlo_value_shape(graph, value).dtype == HLO_TOKEN;
}

#endif
