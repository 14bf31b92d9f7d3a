/* How the numbers in a collective's groups name processes. */
#ifndef HLO_OP_GROUPS_H
#define HLO_OP_GROUPS_H

#include "op/graph.h"

/* Every process is simulated, so a grid cannot be of just any size. */
#define HLO_MAX_PROCESSES (1 << 20)

typedef enum {
    HLO_CROSS_REPLICA,               /* replicas, within each partition */
    HLO_CROSS_PARTITION,             /* partitions, within each replica */
    HLO_CROSS_REPLICA_AND_PARTITION, /* replicas, with all their partitions */
    HLO_FLATTENED_IDS                /* replica * partitions + partition */
} hlo_grouping;

static inline bool hlo_has_groups(hlo_opcode op)
{
    return op >= HLO_OP_ALL_REDUCE && op <= HLO_OP_COLLECTIVE_REDUCE;
}

static inline bool hlo_has_pairs(hlo_opcode op)
{
    return op == HLO_OP_COLLECTIVE_PERMUTE || op == HLO_OP_SEND || op == HLO_OP_RECV;
}

/* For an op that has groups or pairs. */
static inline hlo_grouping hlo_grouping_of(const hlo_node *op)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (hlo_attr_int(op, hlo_has_pairs(opcode) ? (int)CHANNEL_ID : (int)GROUP_CHANNEL) <= 0)
        return HLO_CROSS_REPLICA;
    if (hlo_has_groups(opcode) && hlo_attr_int(op, GROUP_GLOBAL_IDS))
        return HLO_FLATTENED_IDS;
    if (opcode == HLO_OP_ALL_REDUCE || opcode == HLO_OP_ALL_GATHER || opcode == HLO_OP_REDUCE_SCATTER)
        return HLO_CROSS_REPLICA_AND_PARTITION;
    return HLO_CROSS_PARTITION;
}

static inline hlo_list hlo_named_ids(const hlo_node *op)
{
    return hlo_attr_list(op, hlo_has_pairs(hlo_opcode_of(op)) ? (int)CHANNEL_PAIRS : (int)GROUP_MEMBERS);
}

/* The scratch of a run_parallel: an hlo_team_state, an hlo_process for each region, and then each region's outbox and
 * frame. Places are offsets into the scratch. */
typedef struct {
    uint32_t turn;    /* the process that runs next */
    uint32_t infeeds; /* how many items of the queue are taken */
} hlo_team_state;

typedef struct {
    uint64_t outbox, outbox_used;
    uint64_t waiting_in; /* the frame of the function that holds `waiting_at` */
    uint32_t waiting_at; /* an instruction */
    uint32_t state;
} hlo_process;

/* What lies before each message's tensors in an outbox. */
typedef struct {
    uint64_t size;  /* with this header; a multiple of 8 */
    uint32_t send;  /* the instruction */
    int32_t target; /* a process, or -1 for whichever listens on the channel */
} hlo_message;

static inline int64_t hlo_message_size(const hlo_node *send)
{
    int64_t size = sizeof(hlo_message);

    for (int i = 0; i < hlo_operand_count(send); i++)
        size = hlo_min(size + hlo_shape_bytes(hlo_operand_shape(send, i)), HLO_MAX_ARENA_BYTES);
    return hlo_align_up(size, 8);
}

#endif
