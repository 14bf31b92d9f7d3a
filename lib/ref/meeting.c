/* Brings the processes of a collective's group together. */
#include <string.h>

#include "ref/team.h"

/* The op's groups name processes by ids, which count replicas, partitions or all processes. */
static int id_count(const hlo_group *group)
{
    switch (group->grouping) {
    case HLO_CROSS_PARTITION: return group->team.partitions;
    case HLO_FLATTENED_IDS: return group->team.count;
    default: return group->team.replicas;
    }
}

static int own_id(const hlo_group *group)
{
    switch (group->grouping) {
    case HLO_CROSS_PARTITION: return group->team.self % group->team.partitions;
    case HLO_FLATTENED_IDS: return group->team.self;
    default: return group->team.self / group->team.partitions;
    }
}

static int process_of(const hlo_group *group, int member)
{
    int partitions = group->team.partitions, partition = group->team.self % partitions;
    int listed = group->ids.count ? group->ids.count : id_count(group);
    int id = (int)hlo_list_or(group->ids, member % listed, member % listed);

    switch (group->grouping) {
    case HLO_CROSS_REPLICA: return id * partitions + partition;
    case HLO_CROSS_PARTITION: return group->team.self - partition + id;
    case HLO_CROSS_REPLICA_AND_PARTITION: return id * partitions + member / listed;
    default: return id;
    }
}

/* The size is 0 for a process that no group names. */
static hlo_status find_group(hlo_group *group)
{
    hlo_list all = hlo_named_ids(group->op);
    bool has_pairs = hlo_has_pairs(hlo_opcode_of(group->op));
    int position = hlo_list_find(all, own_id(group));

    for (int i = 0; i < all.count; i++)
        if (all.at[i] >= id_count(group))
            return hlo_fail(group->frame->diag, HLO_FAILED,
                            "the id %" PRId64 " lies outside the grid of %d replicas by %d partitions", all.at[i],
                            group->team.replicas, group->team.partitions);
    if (position >= 0) {
        int length = has_pairs ? all.count : (int)hlo_attr_int(group->op, GROUP_SIZE);
        group->ids = (hlo_list){all.at + position / length * length, length};
        while (group->ids.at[group->ids.count - 1] < 0)
            group->ids.count--;
    }
    group->size = all.count || has_pairs ? group->ids.count : id_count(group);
    if (group->grouping == HLO_CROSS_REPLICA_AND_PARTITION)
        group->size *= group->team.partitions;
    return HLO_OK;
}

static bool same_lists(hlo_list a, hlo_list b)
{
    return a.count == b.count && memcmp(a.at, b.at, (size_t)a.count * sizeof *a.at) == 0;
}

/* Processes may run different functions, so two instructions can be one collective. */
static bool are_one_collective(const hlo_node *a, const hlo_node *b)
{
    if (a->instr == b->instr)
        return true;
    if (a->instr->op != b->instr->op || hlo_operand_count(a) != hlo_operand_count(b) ||
        !hlo_same_types(a->graph, a->instr->operands, b->instr->operands, a->instr->operands.count))
        return false;
    for (int i = 0; i < hlo_pool_list(a->graph, a->instr->attrs).count; i++)
        if (!same_lists(hlo_attr_list(a, i), hlo_attr_list(b, i)))
            return false;
    for (int i = 0; i < hlo_result_count(a); i++)
        if (!hlo_shapes_agree(hlo_result_shape(a, i), hlo_result_shape(b, i)))
            return false;
    return true;
}

static bool has_arrived(const hlo_group *group, int process)
{
    const hlo_graph *graph = group->op->graph;

    if (process == group->team.self)
        return true;

    const hlo_process *peer = &group->team.processes[process];
    return peer->state == HLO_PROCESS_WAITING &&
           are_one_collective(group->op, &(hlo_node){graph, &graph->instrs[peer->waiting_at]});
}

static hlo_status stand_aside(hlo_frame *frame, const hlo_node *op, int self)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    if (opcode != HLO_OP_COLLECTIVE_BROADCAST && opcode != HLO_OP_COLLECTIVE_REDUCE &&
        opcode != HLO_OP_COLLECTIVE_PERMUTE)
        return hlo_fail(frame->diag, HLO_FAILED, "process %d is in none of the replica_groups", self);
    for (int i = 0; i < hlo_result_count(op); i++)
        hlo_zero(hlo_result(frame, op, i));
    return HLO_OK;
}

hlo_status hlo_meet(hlo_frame *frame, const hlo_node *op, hlo_status (*exchange)(const hlo_group *group))
{
    hlo_group group = {frame, op, hlo_team_of(frame), hlo_grouping_of(op), HLO_NO_LIST, 0};
    hlo_process *processes = group.team.processes;

    if (processes && processes[group.team.self].state == HLO_PROCESS_SERVED) {
        processes[group.team.self].state = HLO_PROCESS_READY;
        return HLO_OK;
    }
    HLO_TRY(find_group(&group));
    if (group.size == 0)
        return stand_aside(frame, op, group.team.self);
    for (int member = group.size; member-- > 0;)
        if (!has_arrived(&group, process_of(&group, member)))
            return hlo_wait(frame, op);
    HLO_TRY(exchange(&group));
    for (int member = 0; member < group.size; member++)
        if (process_of(&group, member) != group.team.self)
            processes[process_of(&group, member)].state = HLO_PROCESS_SERVED;
    return HLO_OK;
}

static hlo_view member_view(const hlo_group *group, int member, bool is_result, int index)
{
    int process = process_of(group, member);
    hlo_frame frame = *group->frame;
    hlo_node op = *group->op;

    if (process != group->team.self) {
        frame.memory = group->team.scratch + group->team.processes[process].waiting_in;
        op.instr = &op.graph->instrs[group->team.processes[process].waiting_at];
    }
    return is_result ? hlo_result(&frame, &op, index) : hlo_operand(&frame, &op, index);
}

hlo_view hlo_member_operand(const hlo_group *group, int member, int index)
{
    return member_view(group, member, false, index);
}

hlo_view hlo_member_result(const hlo_group *group, int member, int index)
{
    return member_view(group, member, true, index);
}
