/* The processes of a run_parallel. They take turns in one thread: each runs until it ends or must wait for another.
 * All that a pause must keep lies in the op's scratch. */
#ifndef HLO_REF_TEAM_H
#define HLO_REF_TEAM_H

#include "op/groups.h"
#include "ref/ref.h"

enum {
    HLO_PROCESS_READY,
    HLO_PROCESS_WAITING,
    HLO_PROCESS_SERVED, /* another has written the results of the collective that it waited at */
    HLO_PROCESS_ENDED
};

typedef struct hlo_team {
    const hlo_node *op; /* NULL for the one process that there is outside any run_parallel */
    int replicas, partitions, count;
    int self;       /* replica * partitions + partition */
    uint32_t depth; /* the frame's, outside the processes' reducers */
    char *scratch;
    hlo_team_state *state;
    hlo_process *processes;
} hlo_team;

static inline hlo_team hlo_team_of(const hlo_frame *frame)
{
    return frame->team ? *frame->team : (hlo_team){.replicas = 1, .partitions = 1, .count = 1};
}

/* Has the running process wait at `op`, until another changes its state. */
hlo_status hlo_wait(hlo_frame *frame, const hlo_node *op);

/* Evaluates one of the team's regions that takes nothing, into the results of `op`. */
hlo_status hlo_run_infeed_function(hlo_frame *frame, const hlo_node *op, int region);

/* Whether the first `count` values of both lists have the same types. */
bool hlo_same_types(const hlo_graph *graph, hlo_span a, hlo_span b, size_t count);
/* The same for some values and the results of `op` before its token. */
bool hlo_fits_results(const hlo_node *op, hlo_span values, size_t count);

void hlo_zero(hlo_view view);

/* The processes that take part in one collective. */
typedef struct {
    hlo_frame *frame;
    const hlo_node *op;
    hlo_team team;
    hlo_grouping grouping;
    hlo_list ids; /* empty for all */
    int size;
} hlo_group;

/* Waits for the rest of the process's group. The last to arrive calls `exchange`, which writes every member's results.
 * The members of a collective_permute's group are the source and the target of each pair in turn. */
hlo_status hlo_meet(hlo_frame *frame, const hlo_node *op, hlo_status (*exchange)(const hlo_group *group));

hlo_view hlo_member_operand(const hlo_group *group, int member, int index);
hlo_view hlo_member_result(const hlo_group *group, int member, int index);

#endif
