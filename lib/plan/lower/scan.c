/* Lowers scan to a while loop. Its state is the scan's results, outputs and carries, and then the count of steps. */
#include "plan/lower/lower.h"

typedef struct {
    hlo_copier *copier;
    const hlo_node *op;
    int inputs, outputs;
    size_t state_count;
    int64_t dimension, length;
    hlo_value *initial;
} scan;

/* Opens a region of the loop, and gives its parameters. */
static hlo_value *begin_region(const scan *s)
{
    hlo_value *state = hlo_copier_room(s->copier, s->state_count, sizeof *state);

    hlo_begin_function_like(s->copier->to, s->initial, state ? s->state_count : 0, state);
    return state;
}

static hlo_function emit_condition(const scan *s)
{
    hlo_builder *builder = s->copier->to;
    hlo_value *state = begin_region(s);
    hlo_value goes_on =
        state ? hlo_emit_compare(builder, HLO_LT, state[s->state_count - 1], hlo_emit_int(builder, HLO_S64, s->length))
              : 0;

    return hlo_end_function(builder, &goes_on, 1);
}

/* The start and the sizes of the slice of `shape` at `position`. */
static void locate(const scan *s, hlo_shape shape, hlo_value position, hlo_value *starts, int64_t *sizes)
{
    hlo_value zero = hlo_emit_int(s->copier->to, HLO_S64, 0);

    for (int d = 0; d < shape.rank; d++) {
        starts[d] = d == s->dimension ? position : zero;
        sizes[d] = d == s->dimension ? 1 : shape.dims[d];
    }
}

static hlo_value read_step(const scan *s, int input, hlo_value position, hlo_shape step)
{
    hlo_shape shape = hlo_operand_shape(s->op, input);
    hlo_value operands[1 + HLO_MAX_RANK] = {hlo_mapped(s->copier, s->op, input)};
    int64_t sizes[HLO_MAX_RANK];

    locate(s, shape, position, operands + 1, sizes);
    hlo_value slice = hlo_build(s->copier->to, HLO_OP_DYNAMIC_SLICE, operands, 1 + (size_t)shape.rank,
                                HLO_ATTRS(hlo_list_attr("slice_sizes", (hlo_list){sizes, shape.rank})));
    return hlo_emit_reshape(s->copier->to, slice, step.rank, step.dims);
}

static hlo_value write_step(const scan *s, hlo_value output, hlo_value position, hlo_value step)
{
    hlo_shape shape = hlo_shape_of_value(s->copier->to, output);
    hlo_value operands[2 + HLO_MAX_RANK] = {output};
    int64_t sizes[HLO_MAX_RANK];

    locate(s, shape, position, operands + 2, sizes);
    operands[1] = hlo_emit_reshape(s->copier->to, step, shape.rank, sizes);
    return hlo_build(s->copier->to, HLO_OP_DYNAMIC_UPDATE_SLICE, operands, 2 + (size_t)shape.rank, NULL, 0);
}

static hlo_function emit_body(const scan *s)
{
    hlo_builder *builder = s->copier->to;
    const hlo_graph *graph = s->op->graph;
    const hlo_function_record *region = hlo_region(s->op, 0);
    hlo_value *state = begin_region(s), *values = s->copier->values;

    if (!state)
        return 0;
    hlo_value *steps = &state[s->state_count - 1], position = *steps;
    if (hlo_attr_int(s->op, SCAN_REVERSE))
        position = hlo_emit_binary(builder, HLO_OP_SUBTRACT, hlo_emit_int(builder, HLO_S64, s->length - 1), *steps);
    for (int i = 0; i < hlo_operand_count(s->op); i++) {
        hlo_value parameter = hlo_span_id(graph, region->parameters, (size_t)i);
        values[parameter] = i < s->inputs ? read_step(s, i, position, hlo_value_shape(graph, parameter))
                                          : state[i - s->inputs + s->outputs];
    }
    hlo_copy_body(s->copier, hlo_region_id(s->op, 0));
    for (int i = 0; i < hlo_result_count(s->op); i++) {
        hlo_value result = values[hlo_span_id(graph, region->results, (size_t)i)];
        state[i] = i < s->outputs ? write_step(s, state[i], position, result) : result;
    }
    *steps = hlo_emit_binary(builder, HLO_OP_ADD, *steps, hlo_emit_int(builder, HLO_S64, 1));
    return hlo_end_function(builder, state, s->state_count);
}

bool hlo_lower_scan(hlo_copier *copier, const hlo_node *op)
{
    int carries = (int)hlo_attr_int(op, SCAN_CARRIES), results = hlo_result_count(op);
    scan s = {copier,
              op,
              hlo_operand_count(op) - carries,
              results - carries,
              (size_t)results + 1,
              .dimension = hlo_attr_int(op, SCAN_DIMENSION)};

    s.length = (s.inputs ? hlo_operand_shape(op, 0) : hlo_result_shape(op, 0)).dims[s.dimension];
    s.initial = hlo_copier_room(copier, s.state_count, sizeof *s.initial);
    if (!s.initial)
        return true;
    for (int i = 0; i < results; i++)
        copier->values[hlo_result_value(op, i)] = s.initial[i] =
            i < s.outputs ? hlo_emit_filled(copier->to, hlo_result_shape(op, i), 0)
                          : hlo_mapped(copier, op, i - s.outputs + s.inputs);
    if (s.length == 0)
        return true;
    s.initial[results] = hlo_emit_int(copier->to, HLO_S64, 0);

    hlo_function condition = emit_condition(&s), body = emit_body(&s);
    return hlo_map_results(
        copier, op, hlo_build(copier->to, HLO_OP_WHILE, s.initial, s.state_count, &HLO_REGIONS(condition, body), 1));
}
