/* send, recv, infeed and outfeed. A message waits in its sender's outbox, so a send need not wait for its recv. */
#include <string.h>

#include "ref/team.h"

enum { ANY_PROCESS = -1, NO_PROCESS = -2 };

hlo_status hlo_ref_outfeed(hlo_frame *frame, const hlo_node *op)
{
    return hlo_call_host(frame, op, frame->options->outfeed, "outfeed handler");
}

hlo_status hlo_ref_infeed(hlo_frame *frame, const hlo_node *op)
{
    const hlo_team *team = frame->team;

    if (!team || hlo_attr_int(team->op, PARALLEL_INFEEDS) == 0)
        return hlo_call_host(frame, op, frame->options->infeed, "infeed handler");
    if (team->state->infeeds == hlo_attr_int(team->op, PARALLEL_INFEEDS))
        return hlo_fail(frame->diag, HLO_FAILED, "the infeed queue is empty");
    return hlo_run_infeed_function(frame, op, team->count + (int)team->state->infeeds++);
}

/* In StableHLO's own run_parallel, the other processes stand in for the host. */
static bool is_with_host(const hlo_frame *frame, const hlo_node *op)
{
    return hlo_attr_int(op, CHANNEL_HOST) && (!frame->team || hlo_attr_int(frame->team->op, PARALLEL_HAS_HOST));
}

/* A pair lists its source, and then its target. */
enum { SOURCE, TARGET };

/* The process at the other end of the pair in which this one is on the given `side`. */
static hlo_status find_peer(const hlo_frame *frame, const hlo_node *op, int side, int *peer)
{
    const hlo_team *team = frame->team;
    hlo_list pairs = hlo_attr_list(op, CHANNEL_PAIRS);

    if (!team)
        return hlo_fail(frame->diag, HLO_FAILED, "there is no other process");

    /* A channel always has an id, so that alone does not say that the pairs name partitions. */
    bool names_partitions = hlo_grouping_of(op) == HLO_CROSS_PARTITION && team->partitions > 1;
    int stride = names_partitions ? 1 : team->partitions, count = names_partitions ? team->partitions : team->replicas;
    int own = team->self / stride % count;
    *peer = pairs.count ? NO_PROCESS : ANY_PROCESS;
    for (int i = side; i < pairs.count; i += 2) {
        int64_t other = pairs.at[side == SOURCE ? i + 1 : i - 1];
        if (pairs.at[i] != own)
            continue;
        if (other >= count)
            return hlo_fail(frame->diag, HLO_FAILED, "the id %" PRId64 " lies outside the grid", other);
        *peer = team->self + ((int)other - own) * stride;
    }
    return HLO_OK;
}

/* Has the processes that wait at such an op look again. */
static void wake(const hlo_team *team, hlo_opcode op)
{
    for (hlo_process *process = team->processes; process < team->processes + team->count; process++)
        if (process->state == HLO_PROCESS_WAITING && team->op->graph->instrs[process->waiting_at].op == op)
            process->state = HLO_PROCESS_READY;
}

hlo_status hlo_ref_send(hlo_frame *frame, const hlo_node *op)
{
    const hlo_team *team = frame->team;
    int target = NO_PROCESS;

    if (is_with_host(frame, op))
        return hlo_ref_outfeed(frame, op);
    HLO_TRY(find_peer(frame, op, SOURCE, &target));
    if (target == NO_PROCESS)
        return HLO_OK;

    hlo_process *self = &team->processes[team->self];
    hlo_message message = {(uint64_t)hlo_message_size(op), (uint32_t)(op->instr - op->graph->instrs), target};
    if (self->outbox_used + message.size > (uint64_t)hlo_attr_int(team->op, PARALLEL_OUTBOX))
        return hlo_wait(frame, op);

    char *end = team->scratch + self->outbox + self->outbox_used;
    memcpy(end, &message, sizeof message);
    end += sizeof message;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        size_t size = (size_t)hlo_shape_bytes(hlo_operand_shape(op, i));
        memcpy(end, hlo_operand(frame, op, i).data, size);
        end += size;
    }
    self->outbox_used += message.size;
    wake(team, HLO_OP_RECV);
    return HLO_OK;
}

static hlo_status take_message(hlo_frame *frame, const hlo_node *op, hlo_process *sender, uint64_t at)
{
    char *start = frame->team->scratch + sender->outbox + at;
    const hlo_message message = *(const hlo_message *)(void *)start;
    const char *data = start + sizeof message;
    hlo_span sent = op->graph->instrs[message.send].operands;

    if (!hlo_fits_results(op, sent, sent.count - 1))
        return hlo_fail(frame->diag, HLO_FAILED, "what was sent on channel %" PRId64 " has other types",
                        hlo_attr_int(op, CHANNEL_ID));
    for (int i = 0; i < hlo_result_count(op); i++) {
        size_t size = (size_t)hlo_shape_bytes(hlo_result_shape(op, i));
        memcpy(hlo_result(frame, op, i).data, data, size);
        data += size;
    }
    sender->outbox_used -= message.size;
    memmove(start, start + message.size, (size_t)(sender->outbox_used - at));
    wake(frame->team, HLO_OP_SEND);
    return HLO_OK;
}

/* The place in the sender's outbox of its first message for this recv, or else the end. */
static uint64_t find_message(const hlo_team *team, const hlo_node *op, const hlo_process *sender)
{
    uint64_t at = 0;

    while (at < sender->outbox_used) {
        const hlo_message *message = (const void *)(team->scratch + sender->outbox + at);
        hlo_node send = {op->graph, &op->graph->instrs[message->send]};
        if (hlo_attr_int(&send, CHANNEL_ID) == hlo_attr_int(op, CHANNEL_ID) &&
            (message->target == ANY_PROCESS || message->target == team->self))
            break;
        at += message->size;
    }
    return at;
}

hlo_status hlo_ref_recv(hlo_frame *frame, const hlo_node *op)
{
    const hlo_team *team = frame->team;
    int source = NO_PROCESS;

    if (is_with_host(frame, op))
        return hlo_call_host(frame, op, frame->options->infeed, "infeed handler");
    HLO_TRY(find_peer(frame, op, TARGET, &source));
    if (source == NO_PROCESS) {
        for (int i = 0; i < hlo_result_count(op); i++)
            hlo_zero(hlo_result(frame, op, i));
        return HLO_OK;
    }
    for (int p = 0; p < team->count; p++) {
        hlo_process *sender = &team->processes[p];
        uint64_t at = source == ANY_PROCESS || source == p ? find_message(team, op, sender) : sender->outbox_used;
        if (at < sender->outbox_used)
            return take_message(frame, op, sender, at);
    }
    return hlo_wait(frame, op);
}
