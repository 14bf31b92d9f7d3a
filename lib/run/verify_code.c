/* Checks an image's instructions against their shape rules, and their values against the memory that a run has.
 * A function comes before all that use it, so one pass from the last to the first meets each after its users. */
#include <string.h>

#include "base/memory.h"
#include "op/rule.h"
#include "op/tile.h"
#include "run/image.h"
#include "run/kernels.h"

typedef struct {
    hlo_function unit;    /* whose frame it runs in; 0 until something uses it */
    hlo_function parent;  /* of a region: the function with the instruction that runs it */
    hlo_value off_limits; /* of a region: that instruction's scratch */
    uint32_t depth;
} function_use;

typedef struct {
    const hlo_config *config;
    const hlo_program *program;
    const hlo_graph *graph;
    hlo_diag *diag;
    function_use *uses;
    hlo_tile_needs *needs;
    hlo_function function;
    const hlo_function_record *unit;
} verifier;

static uint64_t end_of(const hlo_graph *graph, hlo_value value)
{
    return graph->values[value].offset + (uint64_t)hlo_shape_bytes(hlo_value_shape(graph, value));
}

static bool is_empty(const hlo_graph *graph, hlo_value value)
{
    return value == 0 || end_of(graph, value) == graph->values[value].offset;
}

static bool overlap(const hlo_graph *graph, hlo_value a, hlo_value b)
{
    return graph->values[a].home == graph->values[b].home && !is_empty(graph, a) && !is_empty(graph, b) &&
           graph->values[a].offset < end_of(graph, b) && graph->values[b].offset < end_of(graph, a);
}

static size_t slot_count(const hlo_function_record *unit)
{
    return (size_t)unit->parameters.count + unit->results.count;
}

static hlo_value slot_value(const verifier *v, size_t slot)
{
    size_t parameters = v->unit->parameters.count;

    return slot < parameters ? hlo_span_id(v->graph, v->unit->parameters, slot)
                             : hlo_span_id(v->graph, v->unit->results, slot - parameters);
}

static size_t alignment_of(const hlo_graph *graph, hlo_value value)
{
    return hlo_dtypes[hlo_real_dtype(hlo_value_shape(graph, value).dtype)].bytes;
}

static bool lies_in_its_home(const verifier *v, hlo_value value)
{
    const hlo_value_record *record = &v->graph->values[value];

    if (record->home == HLO_HOME_CONSTANTS)
        return true;
    if (record->home == HLO_HOME_FRAME)
        return end_of(v->graph, value) <= v->unit->frame_size &&
               (is_empty(v->graph, value) || record->offset >= (uint64_t)hlo_header_size(slot_count(v->unit)));
    if (record->home - HLO_HOME_SLOT >= slot_count(v->unit))
        return false;

    hlo_value whole = slot_value(v, record->home - HLO_HOME_SLOT);
    return end_of(v->graph, value) <= end_of(v->graph, whole) &&
           (is_empty(v->graph, value) || alignment_of(v->graph, value) <= alignment_of(v->graph, whole));
}

static hlo_status verify_read(const verifier *v, hlo_value value)
{
    HLO_EXPECT(v->diag, lies_in_its_home(v, value), "value %" PRIu32 " lies outside its memory", value);
    return HLO_OK;
}

/* Kernels keep indices and pointers in their scratch, and rely on them while their regions run. */
static hlo_status verify_write(const verifier *v, hlo_value value)
{
    uint32_t home = v->graph->values[value].home;

    HLO_TRY(verify_read(v, value));
    HLO_EXPECT(v->diag,
               home == HLO_HOME_FRAME || home >= HLO_HOME_SLOT + v->unit->parameters.count || is_empty(v->graph, value),
               "value %" PRIu32 " is written, but is a constant or an argument", value);
    for (hlo_function f = v->function; v->uses[f].parent; f = v->uses[f].parent)
        HLO_EXPECT(v->diag, !overlap(v->graph, value, v->uses[f].off_limits),
                   "value %" PRIu32 " lies in the scratch of an op that is running", value);
    return HLO_OK;
}

static bool is_in_place(const hlo_node *op, int result, int operand)
{
    const hlo_graph *graph = op->graph;
    hlo_value to = hlo_result_value(op, result), from = hlo_operand_value(op, operand);

    return (hlo_may_replace(op, result, operand) || hlo_updated_operand(op, result) == operand) &&
           graph->values[to].offset == graph->values[from].offset && end_of(graph, to) == end_of(graph, from);
}

static hlo_status verify_memory(const verifier *v, const hlo_node *op)
{
    hlo_value scratch = op->instr->scratch;
    bool overlaps = false;

    if (scratch)
        HLO_TRY(verify_write(v, scratch));
    for (int i = 0; i < hlo_operand_count(op); i++) {
        HLO_TRY(verify_read(v, hlo_operand_value(op, i)));
        overlaps |= overlap(v->graph, hlo_operand_value(op, i), scratch);
    }
    for (int r = 0; r < hlo_result_count(op); r++) {
        hlo_value result = hlo_result_value(op, r);
        HLO_TRY(verify_write(v, result));
        overlaps |= overlap(v->graph, result, scratch);
        for (int i = 0; i < r; i++)
            overlaps |= overlap(v->graph, result, hlo_result_value(op, i));
        for (int i = 0; i < hlo_operand_count(op); i++)
            overlaps |= overlap(v->graph, result, hlo_operand_value(op, i)) && !is_in_place(op, r, i);
    }
    HLO_EXPECT(v->diag, !overlaps, "an op writes memory that it needs for something else");
    return HLO_OK;
}

static hlo_status note_regions(const verifier *v, const hlo_node *op)
{
    const function_use *user = &v->uses[v->function];

    for (int i = 0; i < hlo_region_count(op); i++) {
        hlo_function region = hlo_region_id(op, i);
        function_use *use = &v->uses[region];
        HLO_EXPECT(v->diag, region < v->function, "function %" PRIu32 " does not come before its user", region);
        HLO_EXPECT(v->diag, !use->unit || (hlo_has_callees(op) && !use->parent), "region %" PRIu32 " has two users",
                   region);
        if (user->depth + 1 >= v->config->max_nesting)
            return hlo_fail(v->diag, HLO_LIMIT, "the image's calls and regions nest too deep: the limit is %" PRIu64,
                            v->config->max_nesting);
        *use = hlo_has_callees(op) ? (function_use){region, 0, 0, (uint32_t)hlo_max(use->depth, user->depth + 1)}
                                   : (function_use){user->unit, v->function, op->instr->scratch, user->depth + 1};
    }
    return HLO_OK;
}

static bool has_right_kernel(const verifier *v, const hlo_node *op)
{
    unsigned id = ((const uint16_t *)hlo_section(v->program->image, HLO_SECTION_KERNELS))[op->instr->kernel];

    if (hlo_opcode_of(op) == HLO_OP_JUMP || hlo_opcode_of(op) == HLO_OP_CALL)
        return id == 0;
    return hlo_kernel_id(op) != 0 && id == (hlo_has_work(op) ? hlo_kernel_id(op) : 0);
}

static bool has_scratch(const hlo_graph *graph, hlo_value scratch, int64_t needed)
{
    if (!scratch)
        return needed == 0;

    hlo_shape shape = hlo_value_shape(graph, scratch);
    return graph->values[scratch].home == HLO_HOME_FRAME && shape.dtype == HLO_U64 && hlo_shape_bytes(shape) >= needed;
}

static hlo_status verify_op(const verifier *v, const hlo_node *op)
{
    hlo_rule rule = {.op = op, .diag = v->diag, .in_program = true, .needs = v->needs};
    const char *name = hlo_op_short_name(hlo_opcode_of(op));

    HLO_EXPECT(v->diag, has_right_kernel(v, op), "a %s has the wrong kernel", name);
    if (hlo_apply_rule(&rule) != HLO_OK) {
        hlo_report_context(v->diag, "the image is malformed: %s: ", name);
        return HLO_INVALID;
    }
    HLO_EXPECT(v->diag, has_scratch(v->graph, op->instr->scratch, rule.scratch), "a %s lacks its scratch", name);
    for (int i = 0; hlo_opcode_of(op) == HLO_OP_JUMP && i < hlo_attr_list(op, JUMP_TARGETS).count; i++)
        HLO_EXPECT(v->diag,
                   (uint64_t)hlo_attr_list(op, JUMP_TARGETS).at[i] <= v->graph->functions[v->function].body.count,
                   "a jump leaves its function");
    HLO_TRY(verify_memory(v, op));
    return note_regions(v, op);
}

static hlo_status verify_unit(const verifier *v)
{
    HLO_EXPECT(v->diag,
               v->unit->frame_size % HLO_ARENA_ALIGNMENT == 0 &&
                   v->unit->frame_size >= (uint64_t)hlo_header_size(slot_count(v->unit)),
               "the frame of function %" PRIu32 " does not hold its header", v->function);
    for (size_t slot = 0; slot < slot_count(v->unit); slot++) {
        const hlo_value_record *record = &v->graph->values[slot_value(v, slot)];
        HLO_EXPECT(v->diag, record->home == HLO_HOME_SLOT + slot && record->offset == 0,
                   "slot %zu of function %" PRIu32 " holds another value", slot, v->function);
    }
    return HLO_OK;
}

/* Its op's kernel writes its parameters, and reads its results. */
static hlo_status verify_region(const verifier *v, const hlo_function_record *region)
{
    for (size_t i = 0; i < region->parameters.count; i++)
        HLO_TRY(verify_write(v, hlo_span_id(v->graph, region->parameters, i)));
    for (size_t i = 0; i < region->results.count; i++)
        HLO_TRY(verify_read(v, hlo_span_id(v->graph, region->results, i)));
    return HLO_OK;
}

static hlo_status verify_functions(verifier *v)
{
    hlo_function entry = v->program->image->entry;

    v->uses[entry].unit = entry;
    for (v->function = entry; v->function > 0; v->function--) {
        const hlo_function_record *record = &v->graph->functions[v->function];
        if (!v->uses[v->function].unit)
            continue;
        v->unit = &v->graph->functions[v->uses[v->function].unit];
        HLO_TRY(record == v->unit ? verify_unit(v) : verify_region(v, record));
        for (size_t i = 0; i < record->body.count; i++) {
            hlo_node op = hlo_body_node(v->graph, record, i);
            HLO_TRY(verify_op(v, &op));
        }
    }
    return HLO_OK;
}

/* Firmware links what the image lists, and so that must be all that its plans use. */
static hlo_status verify_needs(const verifier *v)
{
    const uint16_t *ids = hlo_section(v->program->image, HLO_SECTION_KERNELS);
    size_t count = hlo_record_count(v->program->image, HLO_SECTION_KERNELS), first = 0;
    uint16_t needed[HLO_MOST_NEEDS];

    while (first < count && ids[first] < HLO_FIRST_STEP_ID)
        first++;
    HLO_EXPECT(v->diag,
               hlo_list_needs(v->needs, needed) == count - first &&
                   memcmp(needed, ids + first, (count - first) * sizeof *ids) == 0,
               "it lists other steps or micro-kernels than its plans use");
    return HLO_OK;
}

hlo_status hlo_verify_code(const hlo_config *config, const hlo_program *program, hlo_diag *diag)
{
    hlo_tile_needs needs = {{false}, {false}};
    verifier v = {.config = config, .program = program, .graph = &program->graph, .diag = diag, .needs = &needs};

    v.uses = hlo_allocate(config, hlo_record_count(program->image, HLO_SECTION_FUNCTIONS), sizeof *v.uses);
    if (!v.uses)
        return hlo_out_of_memory(diag);

    hlo_status status = verify_functions(&v);
    hlo_release(config, v.uses);
    return status == HLO_OK ? verify_needs(&v) : status;
}
