/* lib/oracle/locate finds the first instruction that a backend gets wrong. diff.c judges the whole module and then
 * starts this search, and random.c makes up arguments for a module that has none.
 *
 * A *case* is a module with its arguments. The search works on a *flat* one, whose entry is a plain list of
 * instructions, and has two ways. By values (values.c), the backend gives every intermediate value, and each
 * instruction is judged on the operands that the backend itself had (instruction.c). By pieces (pieces.c), bisection
 * finds a short run of instructions that fails. A *piece* is such a run, cut out as a case of its own (cut.h).
 *
 * - Only the judge says what is wrong. The search has no tolerance of its own.
 * - A loop, a branch or a call counts as one instruction, and is entered once it is found wrong (search.c,
 *   regions.c). */
#ifndef HLO_ORACLE_LOCATE_SEARCH_H
#define HLO_ORACLE_LOCATE_SEARCH_H

#include <hlo/diff.h>

#include <string.h>

#include "oracle/locate/cut.h"

/* Instructions that a backend is likely to compute with one kernel. */
typedef struct {
    hlo_opcode op;
    hlo_dtype dtype;
    int64_t count;
} hlo_instruction_kind;

typedef struct {
    hlo_finding finding; /* first, so that the caller's pointer is one to the whole */
    hlo_config config;
    hlo_bump memory;
    hlo_verdict *verdict, *cut_verdict;
    hlo_test_case *cut;
    char skipped[HLO_REASON_SIZE];   /* why the instructions could not all be judged, or "" */
    char unsettled[HLO_REASON_SIZE]; /* why one that was passed over or judged is not known to be right, or "" */

    /* These serve only while the search runs. */
    const hlo_backend *backend; /* NULL if it is out of reach */
    hlo_judge_options judge;
    int code; /* of a refusal */
    bool is_time_up;
    hlo_enclosure *outermost; /* of the finding's, so far */
    /* The backend gets these right by themselves, though not from the operands that it shows. */
    HLO_VECTOR(hlo_instruction_kind) fused_kinds;
    hlo_diag *diag;
} hlo_search;

hlo_status hlo_ask_backend(hlo_search *s, const hlo_subject *subject, hlo_reply *reply);

/* Tells the host of the progress, and gives whether time is up. That is then why the rest is skipped. */
bool hlo_search_must_end(hlo_search *s, size_t instruction, size_t instruction_count);

/* Looks for a wrong instruction in `subject`, and fills in the finding's culprit and all that goes with it. If the
 * backend `fails` on the subject as a whole, it goes on by pieces when the values show nothing. */
hlo_status hlo_locate(hlo_search *s, const hlo_subject *subject, bool fails, bool *is_found);

/* Runs the backend on a case, and says whether it fails as on the whole module, or with wrong results if it did not
 * fail there. If so, the finding takes the verdict. */
hlo_status hlo_try_case(hlo_search *s, const hlo_test_case *c, bool *fails);
/* The same, and the finding takes the case as its cut; or if it does not fail, it is freed. Accepts NULL. */
hlo_status hlo_try_cut(hlo_search *s, hlo_test_case *cut, bool *fails);

/* A copy of what the author wrote, which lasts as long as the finding. */
hlo_status hlo_name_instruction(hlo_search *s, const hlo_node *op, const hlo_instruction **named);

/* Adds `op` to what holds the culprit, outside all so far. `iteration` is -1 unless it is a loop. */
hlo_status hlo_enclose(hlo_search *s, const hlo_node *op, int64_t iteration);

/* Notes that `op` is not known to be right, unless another has been noted. */
void hlo_leave_unsettled(hlo_search *s, const hlo_node *op, const char *why);

/* The loop, branch or call at `position` fails. Looks for a region that fails by itself, and goes on in there. */
hlo_status hlo_enter_failing(hlo_search *s, const hlo_subject *whole, size_t position, bool *is_found);

/* The one at `position` is not known to fail. Judges the instructions of the regions that it runs: once, or if it is
 * `in_doubt`, in every iteration. */
hlo_status hlo_enter_passing(hlo_search *s, const hlo_subject *whole, size_t position, bool in_doubt, bool *is_found);

/* The flat case with every computed value as a result, in order. */
hlo_status hlo_expose_flat(const hlo_test_case *flat, hlo_test_case **exposed, hlo_diag *diag);

/* Both look for the culprit of a flat case, and give its position; or SIZE_MAX. They set the finding's cut.
 * The first asks the backend for its values, unless `exposed` has its results for the exposed case. It sets
 * `*is_inside` if it has found the culprit inside the instruction at that position, and has named it already. */
hlo_status hlo_search_values(hlo_search *s, const hlo_test_case *flat, const hlo_reply *exposed, size_t *culprit,
                             bool *is_inside);
/* The second needs only to be told which pieces fail, so it also finds crashes, and faults that exposing would hide. */
hlo_status hlo_search_pieces(hlo_search *s, const hlo_test_case *flat, size_t *culprit);

#endif
