/* run_parallel, and a process's place in its grid. */
#include "ref/team.h"

#include <string.h>

enum { PROCESSES_TO_NAME = 6 };

static hlo_frame_header *header_of(const hlo_team *team, int region)
{
    return (void *)(team->scratch + team->processes[region].outbox + hlo_attr_int(team->op, PARALLEL_OUTBOX));
}

static void begin(const hlo_frame *frame, const hlo_team *team)
{
    const hlo_node *op = team->op;
    uint64_t end = sizeof *team->state + (uint64_t)hlo_region_count(op) * sizeof *team->processes;
    int operand = 0, result = 0;

    *team->state = (hlo_team_state){0};
    for (int p = 0; p < hlo_region_count(op); p++) {
        const hlo_function_record *function = hlo_region(op, p);
        team->processes[p] = (hlo_process){.outbox = end};
        end += (uint64_t)hlo_attr_int(op, PARALLEL_OUTBOX) + function->frame_size;

        hlo_frame_header *header = header_of(team, p);
        header->cursor = (hlo_cursor){.function = hlo_region_id(op, p)};
        for (size_t i = 0; i < function->parameters.count; i++)
            header->slots[i].data = hlo_operand(frame, op, operand++).data;
        for (size_t i = 0; p < team->count && i < function->results.count; i++)
            header->slots[function->parameters.count + i].data = hlo_result(frame, op, result++).data;
    }
}

static hlo_status walk_region(hlo_frame *frame, const hlo_team *team, int region)
{
    hlo_frame_header *header = header_of(team, region);
    const hlo_team *outer_team = frame->team;
    char *outer_memory = frame->memory;

    frame->team = team;
    frame->memory = (char *)header;
    hlo_status status = frame->walk(frame, &header->cursor);
    frame->team = outer_team;
    frame->memory = outer_memory;
    return status;
}

static hlo_status report_deadlock(const hlo_frame *frame, const hlo_team *team)
{
#ifndef HLO_TERSE
    int named = 0;

    hlo_report(frame->diag, 0, 0, "deadlock");
    for (int p = 0; frame->diag && p < team->count && named < PROCESSES_TO_NAME; p++) {
        const hlo_process *process = &team->processes[p];
        char *text = frame->diag->message;
        size_t size = sizeof frame->diag->message;
        if (p > 0 && process->state == process[-1].state && process->waiting_at == process[-1].waiting_at)
            continue;
        hlo_append(text, size, "%s process %d ", named++ ? "," : ":", p);
        if (process->state == HLO_PROCESS_ENDED) {
            hlo_append(text, size, "has ended");
            continue;
        }
        const hlo_instr *instr = &frame->graph->instrs[process->waiting_at];
        hlo_append(text, size, "waits at %s", hlo_op_short_name((hlo_opcode)instr->op));
        if (frame->graph->labels[instr->label].line)
            hlo_append(text, size, " on line %" PRIu32, frame->graph->labels[instr->label].line);
    }
#endif
    (void)frame;
    (void)team;
    return HLO_FAILED;
}

/* Goes round until every process has had a turn in which it could do nothing. Then all have ended, or none ever will.
 */
static hlo_status take_turns(hlo_frame *frame, hlo_team *team)
{
    for (int idle = 0; idle < team->count; idle++) {
        team->self = (int)team->state->turn;

        hlo_process *process = &team->processes[team->self];
        if (process->state == HLO_PROCESS_READY || process->state == HLO_PROCESS_SERVED) {
            hlo_status status = walk_region(frame, team, team->self);
            if (status == HLO_OK)
                process->state = HLO_PROCESS_ENDED;
            else if (status != HLO_BLOCKED)
                return status;
            idle = -1;
        }
        team->state->turn = (uint32_t)((team->self + 1) % team->count);
    }
    for (int p = 0; p < team->count; p++)
        if (team->processes[p].state != HLO_PROCESS_ENDED)
            return report_deadlock(frame, team);
    return HLO_OK;
}

hlo_status hlo_ref_run_parallel(hlo_frame *frame, const hlo_node *op)
{
    hlo_team team = {.op = op,
                     .replicas = (int)hlo_attr_int(op, PARALLEL_REPLICAS),
                     .partitions = (int)hlo_attr_int(op, PARALLEL_PARTITIONS),
                     .depth = frame->depth,
                     .scratch = hlo_scratch(frame, op)};

    team.count = team.replicas * team.partitions;
    team.state = (void *)team.scratch;
    team.processes = (void *)(team.state + 1);
    if (!frame->is_reentered)
        begin(frame, &team);
    else
        frame->steps_left++; /* coming back after a pause is no step, or a run of single steps would get nowhere */
    return take_turns(frame, &team);
}

hlo_status hlo_wait(hlo_frame *frame, const hlo_node *op)
{
    const hlo_team *team = frame->team;
    hlo_process *self = &team->processes[team->self];

    if (frame->depth != team->depth)
        return hlo_fail(frame->diag, HLO_UNSUPPORTED, "a reducer or a comparator cannot wait for another process");
    self->state = HLO_PROCESS_WAITING;
    self->waiting_at = (uint32_t)(op->instr - op->graph->instrs);
    self->waiting_in = (uint64_t)(frame->memory - team->scratch);
    return HLO_BLOCKED;
}

static bool same_type(const hlo_graph *graph, hlo_value a, hlo_value b)
{
    hlo_shape first = hlo_value_shape(graph, a), second = hlo_value_shape(graph, b);

    return first.dtype == second.dtype && hlo_shapes_agree(first, second);
}

bool hlo_same_types(const hlo_graph *graph, hlo_span a, hlo_span b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!same_type(graph, hlo_span_id(graph, a, i), hlo_span_id(graph, b, i)))
            return false;
    return true;
}

bool hlo_fits_results(const hlo_node *op, hlo_span values, size_t count)
{
    for (size_t i = 0; i < count && i < op->instr->results.count; i++)
        if (!same_type(op->graph, hlo_span_id(op->graph, values, i), hlo_result_value(op, (int)i)))
            return false;
    return count + 1 == op->instr->results.count;
}

hlo_status hlo_run_infeed_function(hlo_frame *frame, const hlo_node *op, int region)
{
    const hlo_team *team = frame->team;
    hlo_span given = hlo_region(team->op, region)->results;

    if (!hlo_fits_results(op, given, given.count))
        return hlo_fail(frame->diag, HLO_FAILED, "the next item of the infeed queue has other types");
    for (size_t i = 0; i < given.count; i++)
        header_of(team, region)->slots[i].data = hlo_result(frame, op, (int)i).data;
    frame->depth++;
    hlo_status status = walk_region(frame, team, region);
    frame->depth--;
    return status;
}

void hlo_zero(hlo_view view)
{
    memset(view.data, 0, (size_t)hlo_shape_bytes(view.shape));
}

static hlo_status give_id(const hlo_frame *frame, const hlo_node *op, int id)
{
    memcpy(hlo_result(frame, op, 0).data, &(uint32_t){(uint32_t)id}, sizeof(uint32_t));
    return HLO_OK;
}

hlo_status hlo_ref_replica_id(hlo_frame *frame, const hlo_node *op)
{
    return give_id(frame, op, frame->team ? frame->team->self / frame->team->partitions : 0);
}

hlo_status hlo_ref_partition_id(hlo_frame *frame, const hlo_node *op)
{
    return give_id(frame, op, frame->team ? frame->team->self % frame->team->partitions : 0);
}
