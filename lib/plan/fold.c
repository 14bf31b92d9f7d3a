#include "plan/fold.h"

#include "graph/emit.h"
#include "run/kernels.h"
#include "tensor/loop.h"

enum { MAX_VALUES = HLO_FOLD_LIMIT + 1 };

/* The data of a value that cannot be folded. */
static const char unknown[1];

void hlo_folder_release(hlo_folder *folder, const hlo_config *config)
{
    hlo_release(config, folder->known.at);
    hlo_release(config, folder->pending.at);
    hlo_release(config, folder->assumed.at);
}

static bool cover_all_values(hlo_folder *folder)
{
    hlo_builder *builder = folder->builder;

    while (hlo_builder_ok(builder, true) && folder->known.count < builder->module->store.values.count)
        hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &folder->known, (hlo_folded){0}));
    return hlo_builder_ok(builder, true);
}

void hlo_fold_assume(hlo_folder *folder, hlo_value parameter, const void *data)
{
    if (cover_all_values(folder))
        folder->known.at[parameter] = (hlo_folded){data, true};
}

static bool is_foldable(const hlo_node *op, hlo_value value)
{
    hlo_opcode opcode = hlo_opcode_of(op);
    hlo_shape shape = hlo_value_shape(op->graph, value);

    if (shape.count == HLO_DYNAMIC || shape.count > HLO_FOLD_LIMIT || !hlo_dtype_is(shape.dtype, HLO_KIND_ANY) ||
        hlo_type_quantization(op->graph, op->graph->values[value].type).count > 0)
        return false;
    if (opcode == HLO_OP_NONE || opcode == HLO_OP_CONSTANT || opcode == HLO_OP_RESHAPE)
        return opcode != HLO_OP_NONE;
    /* These need no working memory and no lowering first. */
    return (hlo_ops[opcode].role == HLO_ROLE_ELEMENTWISE || hlo_ops[opcode].role == HLO_ROLE_MOVE ||
            opcode == HLO_OP_IOTA) &&
           hlo_operand_count(op) < MAX_VALUES && hlo_kernel_id(op) != 0;
}

/* Gives the kernel a graph of this one instruction, whose values each lie in a slot. */
static hlo_status run_kernel(const hlo_folder *folder, const hlo_node *op, void *result)
{
    uint32_t count = op->instr->operands.count, ids[MAX_VALUES];
    hlo_value_record values[MAX_VALUES];
    hlo_frame_header *header =
        hlo_allocate(hlo_builder_config(folder->builder), 1, sizeof *header + MAX_VALUES * sizeof header->slots[0]);
    hlo_graph graph = *op->graph;
    hlo_instr instr = {.op = op->instr->op, .attrs = op->instr->attrs, .operands = {0, count}, .results = {count, 1}};
    hlo_run_options options = {0};

    if (!hlo_builder_ok(folder->builder, header != NULL)) {
        hlo_release(hlo_builder_config(folder->builder), header);
        return HLO_NO_MEMORY;
    }
    for (uint32_t i = 0; i <= count; i++) {
        hlo_value value = i < count ? hlo_operand_value(op, (int)i) : hlo_result_value(op, 0);
        ids[i] = i;
        values[i] = (hlo_value_record){graph.values[value].type, .home = HLO_HOME_SLOT + i};
        header->slots[i].data = i < count ? (char *)folder->known.at[value].data : result;
    }
    graph.ids = ids;
    graph.values = values;

    hlo_frame frame = {.graph = &graph, .memory = (char *)header, .codecs = hlo_all_codecs, .options = &options};
    hlo_status status = hlo_kernel_function(hlo_kernel_id(op))(&frame, &(hlo_node){&graph, &instr});
    hlo_release(hlo_builder_config(folder->builder), header);
    return status;
}

/* For an op whose operands are all known. */
static const void *evaluate(const hlo_folder *folder, const hlo_node *op)
{
    hlo_shape shape = hlo_result_shape(op, 0);

    if (hlo_opcode_of(op) == HLO_OP_RESHAPE)
        return folder->known.at[hlo_operand_value(op, 0)].data;

    char *result = hlo_builder_room(folder->builder, (size_t)hlo_shape_bytes(shape));
    if (!result || shape.count == 0)
        return result ? result : unknown;
    if (hlo_opcode_of(op) != HLO_OP_CONSTANT)
        return run_kernel(folder, op, result) == HLO_OK ? result : unknown;
    hlo_copy_row((hlo_axis){(ptrdiff_t)shape.count, 1, !hlo_attr_int(op, CONSTANT_SPLAT)}, hlo_dtype_size(shape.dtype),
                 result, hlo_constant_blob(folder->builder->module, op).data);
    return result;
}

/* Settles `value`, or gives an operand that must be settled first. */
static hlo_value settle(hlo_folder *folder, hlo_value value)
{
    hlo_node op = hlo_definition(folder->builder->module, value);
    bool can_fold = is_foldable(&op, value), rests_on_argument = false;

    for (int i = 0; can_fold && i < hlo_operand_count(&op); i++) {
        hlo_folded operand = folder->known.at[hlo_operand_value(&op, i)];
        if (!operand.data)
            return hlo_operand_value(&op, i);
        can_fold = operand.data != unknown;
        rests_on_argument |= operand.rests_on_argument;
    }
    folder->known.at[value] = (hlo_folded){can_fold ? evaluate(folder, &op) : unknown, rests_on_argument};
    return 0;
}

static hlo_list list_of(const hlo_folder *folder, hlo_value value, int64_t room[HLO_FOLD_LIMIT])
{
    hlo_shape shape = hlo_shape_of_value(folder->builder, value);

    for (int64_t i = 0; i < shape.count; i++)
        room[i] = hlo_get_element(shape.dtype, folder->known.at[value].data, (size_t)i).i;
    return (hlo_list){room, (int)shape.count};
}

const void *hlo_fold_elements(hlo_folder *folder, hlo_value value)
{
    hlo_builder *builder = folder->builder;

    if (!cover_all_values(folder))
        return NULL;
    folder->pending.count = 0;
    for (hlo_value next = value; !folder->known.at[value].data;) {
        if (next && !hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &folder->pending, next)))
            return NULL;
        next = settle(folder, folder->pending.at[folder->pending.count - 1]);
        folder->pending.count -= next == 0;
    }
    return folder->known.at[value].data == unknown ? NULL : folder->known.at[value].data;
}

bool hlo_fold_ints(hlo_folder *folder, hlo_value value, int64_t room[HLO_FOLD_LIMIT], hlo_list *list)
{
    hlo_builder *builder = folder->builder;
    hlo_shape shape = hlo_shape_of_value(builder, value);

    if (!hlo_dtype_is(shape.dtype, HLO_KIND_INTEGER | HLO_KIND_PRED) || shape.count > HLO_FOLD_LIMIT ||
        !hlo_fold_elements(folder, value))
        return false;
    *list = list_of(folder, value, room);
    if (!folder->known.at[value].rests_on_argument)
        return true;
    return hlo_builder_ok(builder, HLO_PUSH(hlo_builder_config(builder), &folder->assumed, value));
}

void hlo_fold_emit_checks(hlo_folder *folder, size_t first)
{
    for (size_t i = first; i < folder->assumed.count; i++) {
        int64_t room[HLO_FOLD_LIMIT];
        hlo_attr values = hlo_list_attr("values", list_of(folder, folder->assumed.at[i], room));
        hlo_build(folder->builder, HLO_OP_ASSUMPTION, &folder->assumed.at[i], 1, &values, 1);
    }
    folder->assumed.count = first;
}
