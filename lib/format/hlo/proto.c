/* HloModuleProto, and the HloProto and HloSnapshot that wrap one. */
#include "format/hlo/proto.h"

enum { WRAPPED = 1, SNAPSHOT_ARGUMENTS = 2, MAX_WRAPPERS = 2 };
enum {
    MODULE_NAME = 1,
    MODULE_COMPUTATIONS = 3,
    MODULE_ENTRY_ID = 6,
    MODULE_ALIASES = 8,
    MODULE_DEVICES = 15,
    MODULE_FRAMES = 17,
    MODULE_FRONTEND = 19,
    MODULE_PAYLOADS = 22
};
enum { COMPUTATION_NAME = 1, COMPUTATION_INSTRS = 2, COMPUTATION_ID = 5, COMPUTATION_ROOT_ID = 6 };
enum {
    INSTR_NAME = 1,
    INSTR_OPCODE = 2,
    INSTR_SHAPE = 3,
    INSTR_METADATA = 7,
    INSTR_LITERAL = 8,
    INSTR_NUMBER = 9,
    INSTR_ID = 35,
    INSTR_OPERANDS = 36,
    INSTR_SHARDING = 40,
    INSTR_CALLEES = 38,
    INSTR_CONFIG = 43,
    INSTR_CONSTRAINS_LAYOUT = 56,
    INSTR_OPERAND_SHAPES = 57,
    INSTR_FRONTEND = 68,
    INSTR_IS_COMPOSITE = 89,
    INSTR_CONVOLUTION_KIND = 97,
    INSTR_PAYLOAD = 99
};
enum { INPUT_GRADIENT = 2 }; /* a ConvolutionKind */
enum { METADATA_OP_NAME = 2, METADATA_FILE = 3, METADATA_LINE = 4, METADATA_FRAME = 15 };

typedef HLO_VECTOR(xla_chars) payloads;

static bool is_module(xla_chars message)
{
    xla_chars instr = wire_bytes(NULL, wire_bytes(NULL, message, MODULE_COMPUTATIONS), COMPUTATION_INSTRS);
    wire_field opcode = hlo_wire_get(NULL, instr, INSTR_OPCODE);

    return opcode.bytes.length > 0 && opcode.bytes.at[0] >= 'a' && opcode.bytes.at[0] <= 'z' &&
           hlo_wire_get(NULL, wire_bytes(NULL, instr, INSTR_SHAPE), 2).number &&
           hlo_wire_get(NULL, message, MODULE_NAME).number;
}

/* How many messages wrap the module, or -1 if there is none. */
static int unwrap(xla_chars *message)
{
    for (int wrappers = 0; wrappers <= MAX_WRAPPERS; wrappers++) {
        if (is_module(*message))
            return wrappers;
        *message = wire_bytes(NULL, *message, WRAPPED);
    }
    return -1;
}

bool hlo_is_hlo_proto(const hlo_source *source)
{
    enum { ELEMENT_TYPE_TAG = 0x10 };
    xla_chars message = {source->bytes, source->size};

    /* Every module has a shape's element type, whose tag is no character of text. */
    return unwrap(&message) >= 0 && memchr(message.at, ELEMENT_TYPE_TAG, message.length);
}

static xla_computation *computation_with_id(xla_reader *reader, int64_t id)
{
    char key[24] = "";

    hlo_append(key, sizeof key, "#%" PRId64, id);
    return hlo_xla_computation(reader, (xla_chars){key, strlen(key)});
}

/* The upper half of an instruction's id, where a release sets it, is its computation's. */
static xla_instr *instr_with_id(xla_reader *reader, const hlo_map *ids, int64_t id)
{
    uint32_t local = (uint32_t)id, known = hlo_map_get(ids, &local, sizeof local);

    if (!known)
        xla_fail(reader, "no instruction with the id %" PRId64 " is defined before its use", id);
    return known ? reader->instrs.at[known - 1] : NULL;
}

static void read_constant(xla_reader *reader, xla_chars literal, xla_computation *computation, xla_instr *instr)
{
    wire_field field;

    instr->op = HLO_OP_CONSTANT;
    if (literal.length)
        hlo_xla_proto_literal(reader, literal, instr);
    if (!literal.length || xla_shape(reader, instr->type).dtype != HLO_TUPLE) {
        if (!instr->data)
            hlo_xla_set_elided(reader, instr);
        return;
    }
    instr->op = HLO_OP_TUPLE;
    if (!hlo_xla_descend(reader))
        return;
    WIRE_EACH (reader, literal, LITERAL_ELEMENTS, field) {
        xla_marks marks;
        xla_instr *element = hlo_xla_begin_instr(reader, &marks);
        if (!element)
            break;
        read_constant(reader, field.bytes, computation, element);
        hlo_xla_end_instr(reader, computation, element, marks);
        (void)XLA_PUSH(reader, &reader->operands, element);
    }
    reader->depth--;
}

/* Newer releases keep a backend_config in a message, which holds it or its position among the module's payloads. */
static xla_chars read_config(xla_reader *reader, xla_chars message, const payloads *shared)
{
    xla_chars payload = wire_bytes(reader, message, INSTR_PAYLOAD);
    wire_field position = hlo_wire_get(reader, payload, 2);

    if (!payload.length)
        return wire_bytes(reader, message, INSTR_CONFIG);
    if (!position.number)
        return wire_bytes(reader, payload, 1);
    if (position.value < shared->count)
        return shared->at[position.value];
    xla_fail(reader, "a backend_config is missing from the module's payloads");
    return (xla_chars){0};
}

static void read_constraints(xla_reader *reader, xla_chars message, xla_instr *instr)
{
    size_t first = reader->ints.count;
    wire_field shape;

    WIRE_EACH (reader, message, INSTR_OPERAND_SHAPES, shape)
        hlo_xla_push_proto_shape(reader, shape.bytes);
    instr->operand_layouts = hlo_xla_keep_ints(reader, first);
}

static void read_operation(xla_reader *reader, xla_chars message, xla_instr *instr, const payloads *shared)
{
    hlo_list callees = hlo_wire_ints(reader, message, INSTR_CALLEES);
    wire_field entry;

    /* A loop lists its body first. */
    for (int i = 0; i < callees.count; i++) {
        xla_computation *callee =
            computation_with_id(reader, callees.at[instr->op == HLO_OP_WHILE ? callees.count - 1 - i : i]);
        (void)XLA_PUSH(reader, &reader->callees, callee);
    }
    hlo_xla_proto_attrs(reader, message, instr->op);
    instr->config = read_config(reader, message, shared);
    if (instr->op == HLO_OP_CUSTOM_CALL && wire_bytes(reader, message, INSTR_PAYLOAD).length)
        hlo_xla_set_text(reader, HLO_OP_CUSTOM_CALL, CALL_CONFIG, instr->config);
    if (instr->op == HLO_OP_CUSTOM_CALL && wire_int(reader, message, INSTR_CONSTRAINS_LAYOUT))
        read_constraints(reader, message, instr);
    instr->reverses_kernel =
        instr->op == HLO_OP_CONVOLUTION && wire_int(reader, message, INSTR_CONVOLUTION_KIND) == INPUT_GRADIENT;
    if (instr->op == HLO_OP_CALL && wire_int(reader, message, INSTR_IS_COMPOSITE)) {
        instr->op = HLO_OP_COMPOSITE;
        WIRE_EACH (reader, wire_bytes(reader, message, INSTR_FRONTEND), 1, entry)
            hlo_xla_set_composite(reader, wire_bytes(reader, entry.bytes, 1), wire_bytes(reader, entry.bytes, 2));
    }
}

static void read_instr(xla_reader *reader, xla_chars message, xla_computation *computation, hlo_map *ids,
                       const payloads *shared)
{
    xla_chars name = wire_bytes(reader, message, INSTR_NAME), metadata = wire_bytes(reader, message, INSTR_METADATA);
    uint32_t id = (uint32_t)wire_int(reader, message, INSTR_ID);
    xla_marks marks;
    xla_instr *instr = hlo_xla_begin_instr(reader, &marks);
    uint32_t number = (uint32_t)reader->instrs.count;

    if (!instr)
        return;
    instr->place = (hlo_place){.name = name.at, .name_length = name.length};
    instr->op_name = wire_bytes(reader, metadata, METADATA_OP_NAME);
    hlo_xla_set_source(reader, instr, wire_bytes(reader, metadata, METADATA_FILE),
                       wire_int(reader, metadata, METADATA_LINE), wire_int(reader, metadata, METADATA_FRAME));
    hlo_xla_set_opcode(reader, instr, wire_bytes(reader, message, INSTR_OPCODE));
    instr->type = hlo_xla_proto_shape(reader, wire_bytes(reader, message, INSTR_SHAPE), &instr->layouts);

    xla_chars sharding = wire_bytes(reader, message, INSTR_SHARDING);
    if (sharding.length && instr->op != HLO_OP_CUSTOM_CALL)
        instr->sharding = hlo_xla_proto_sharding(reader, sharding);
    instr->frontend = hlo_xla_proto_frontend(reader, wire_bytes(reader, message, INSTR_FRONTEND));

    hlo_xla_check_proto_fields(reader, message, instr->op);

    hlo_list operands = hlo_wire_ints(reader, message, INSTR_OPERANDS);
    for (int i = 0; i < operands.count; i++)
        (void)XLA_PUSH(reader, &reader->operands, instr_with_id(reader, ids, operands.at[i]));
    if (instr->form == XLA_PARAMETER)
        instr->number = wire_int(reader, message, INSTR_NUMBER);
    else if (instr->op == HLO_OP_CONSTANT)
        read_constant(reader, wire_bytes(reader, message, INSTR_LITERAL), computation, instr);
    else if (instr->form == XLA_PLAIN || instr->form == XLA_START)
        read_operation(reader, message, instr, shared);
    hlo_xla_end_instr(reader, computation, instr, marks);

    const void *key = hlo_xla_copy(reader, &id, sizeof id);
    if (key)
        hlo_builder_ok(reader->builder, hlo_map_set(reader->config, ids, key, sizeof id, number));
    else if (reader->builder->status != HLO_NO_MEMORY)
        hlo_report_context(&reader->builder->diag, "%%%.*s: ", (int)hlo_min((int64_t)name.length, 100),
                           name.at ? name.at : "");
}

static void read_computation(xla_reader *reader, xla_chars message, const payloads *shared)
{
    xla_computation *computation = computation_with_id(reader, wire_int(reader, message, COMPUTATION_ID));
    xla_chars name = wire_bytes(reader, message, COMPUTATION_NAME);
    hlo_map ids = {0};
    wire_field field;

    name.at = hlo_xla_copy(reader, name.at, name.length);
    if (!name.at)
        return;
    if (computation->is_defined)
        xla_fail(reader, "computation '%.*s' has the id of another", XLA_QUOTE(name));
    computation->name = name;
    computation->is_defined = true;
    WIRE_EACH (reader, message, COMPUTATION_INSTRS, field)
        read_instr(reader, field.bytes, computation, &ids, shared);
    computation->root = instr_with_id(reader, &ids, wire_int(reader, message, COMPUTATION_ROOT_ID));
    hlo_map_release(reader->config, &ids);
}

static void read_frames(xla_reader *reader, xla_chars index)
{
    enum { FILES = 1, LOCATIONS = 3, FRAMES = 4, LOCATION_FILE = 1, LOCATION_LINE = 3, FRAME_LOCATION = 1 };
    wire_field field;

    WIRE_EACH (reader, index, FILES, field)
        (void)XLA_PUSH(reader, &reader->files, field.bytes);
    WIRE_EACH (reader, index, LOCATIONS, field)
        hlo_xla_add_location(reader, wire_int(reader, field.bytes, LOCATION_FILE),
                             wire_int(reader, field.bytes, LOCATION_LINE));
    WIRE_EACH (reader, index, FRAMES, field)
        hlo_xla_add_frame(reader, wire_int(reader, field.bytes, FRAME_LOCATION));
}

static void read_module(xla_reader *reader, xla_chars message)
{
    xla_chars name = wire_bytes(reader, message, MODULE_NAME), devices = wire_bytes(reader, message, MODULE_DEVICES);
    xla_chars frontend = hlo_xla_proto_frontend(reader, wire_bytes(reader, message, MODULE_FRONTEND));
    payloads shared = {0};
    wire_field field;

    hlo_builder_set_name(reader->builder, name.at, name.length);
    hlo_builder_set_frontend_attributes(reader->builder, frontend.at, frontend.length);
    if (devices.length)
        hlo_builder_set_grid(reader->builder, wire_int(reader, devices, 1), wire_int(reader, devices, 2));
    read_frames(reader, wire_bytes(reader, message, MODULE_FRAMES));
    WIRE_EACH (reader, message, MODULE_PAYLOADS, field)
        (void)XLA_PUSH(reader, &shared, field.bytes);
    WIRE_EACH (reader, message, MODULE_COMPUTATIONS, field)
        read_computation(reader, field.bytes, &shared);
    WIRE_EACH (reader, wire_bytes(reader, message, MODULE_ALIASES), 1, field) {
        xla_alias alias = {.result_path = hlo_wire_ints(reader, field.bytes, 1)};
        alias.parameter = wire_int(reader, field.bytes, 2);
        alias.parameter_path = hlo_wire_ints(reader, field.bytes, 3);
        (void)XLA_PUSH(reader, &reader->aliases, alias);
    }
    reader->entry = computation_with_id(reader, wire_int(reader, message, MODULE_ENTRY_ID));
    if (reader->entry && !reader->entry->is_defined)
        xla_fail(reader, "the HLO proto lacks its entry computation: is it truncated?");
    hlo_release(reader->config, shared.at);
}

typedef HLO_VECTOR(hlo_leaf) leaves;

static void read_argument(xla_reader *reader, xla_chars literal, leaves *arguments)
{
    xla_instr value = {0};
    wire_field field;

    hlo_xla_proto_literal(reader, literal, &value);
    if (hlo_dtype_is(xla_shape(reader, value.type).dtype, HLO_KIND_ANY)) {
        (void)XLA_PUSH(reader, arguments, (hlo_leaf){value.type, 0, value.data});
    } else if (hlo_xla_descend(reader)) {
        WIRE_EACH (reader, literal, LITERAL_ELEMENTS, field)
            read_argument(reader, field.bytes, arguments);
        reader->depth--;
    }
}

static hlo_status bind_arguments(hlo_module *module, const leaves *arguments, hlo_diag *diag)
{
    const hlo_graph *graph = hlo_module_graph(module);

    if (arguments->count > 0 && arguments->count != module->parameters.count)
        return hlo_fail(diag, HLO_INVALID, "the snapshot holds %zu arguments for %zu parameters", arguments->count,
                        module->parameters.count);
    for (size_t i = 0; i < arguments->count; i++) {
        hlo_leaf *parameter = &module->parameters.at[i];
        if (arguments->at[i].type != parameter->type)
            return hlo_fail(diag, HLO_INVALID, "the snapshot's argument %zu is %s, but the parameter is %s", i,
                            hlo_type_text(graph, arguments->at[i].type).text,
                            hlo_type_text(graph, parameter->type).text);
        parameter->data = arguments->at[i].data;
    }
    return HLO_OK;
}

hlo_status hlo_read_hlo_proto(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    xla_chars file = {source->bytes, source->size}, message = file;
    int wrappers = unwrap(&message);
    leaves arguments = {0};
    hlo_module *made = NULL;
    xla_reader reader;
    wire_field field;

    if (wrappers < 0)
        return hlo_fail(diag, HLO_INVALID, "the file is not a whole HloModuleProto, HloProto or HloSnapshot");
    if (!hlo_xla_open(&reader, source->config))
        return hlo_out_of_memory(diag);
    read_module(&reader, message);

    const xla_computation *recorded = reader.entry;
    hlo_xla_choose_entry(&reader, source->entry);
    WIRE_EACH (&reader, file, SNAPSHOT_ARGUMENTS, field)
        if (wrappers == MAX_WRAPPERS && reader.entry == recorded)
            read_argument(&reader, field.bytes, &arguments);

    hlo_status status = hlo_xla_close(&reader, &made, diag);
    if (status == HLO_OK)
        status = bind_arguments(made, &arguments, diag);
    hlo_release(source->config, arguments.at);
    if (status == HLO_OK)
        *module = made;
    else
        hlo_module_free(made);
    return status;
}
