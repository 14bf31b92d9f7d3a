/* Imports instructions by their form. An asynchronous op runs as soon as it starts. */
#include "format/hlo/import.h"
#include "op/rule.h"

/* Where the result lies in the tuple of a start; send and recv have (data, context, token) instead. */
enum { ASYNC_OPERANDS = 0, ASYNC_RESULT = 1, TRANSFER_DATA = 0, TRANSFER_TOKEN = 2 };

static bool is_transfer(const xla_instr *instr)
{
    return instr->op == HLO_OP_SEND || instr->op == HLO_OP_RECV;
}

/* Stands for a context, which only a device's runtime gives a meaning. */
static hlo_value zeros(xla_reader *reader, hlo_type type)
{
    static const double zero[2];
    hlo_shape shape = xla_shape(reader, type);

    if (shape.dtype == HLO_TOKEN)
        return hlo_build(reader->builder, HLO_OP_AFTER_ALL, NULL, 0, NULL, 0);
    if (shape.dtype != HLO_TUPLE)
        return hlo_constant(reader->builder, type, zero, hlo_dtype_size(shape.dtype));

    hlo_value *elements = hlo_xla_room(reader, (size_t)shape.rank, sizeof *elements);
    for (int i = 0; elements && i < shape.rank; i++)
        elements[i] = zeros(reader, (hlo_type)shape.dims[i]);
    return hlo_xla_tuple(reader, elements, (size_t)shape.rank, type);
}

static hlo_value operands_as(xla_reader *reader, const xla_instr *start, hlo_type type)
{
    hlo_value *operands = hlo_xla_operand_values(reader, start);

    if (operands && start->operand_count == 1 &&
        hlo_types_agree(hlo_builder_graph(reader->builder), hlo_type_of(reader->builder, operands[0]), type))
        return operands[0];
    return hlo_xla_tuple(reader, operands, start->operand_count, type);
}

static hlo_value start_element(xla_reader *reader, const xla_instr *start, int index, hlo_type type)
{
    if (start->op == HLO_OP_RECV && (index == TRANSFER_DATA || index == TRANSFER_TOKEN))
        return hlo_xla_element(reader, start->async_result, index == TRANSFER_TOKEN);
    if (start->op == HLO_OP_SEND && index == TRANSFER_DATA)
        return start->operands[0]->value;
    if (index == (is_transfer(start) ? TRANSFER_TOKEN : ASYNC_RESULT))
        return start->async_result;
    return index == ASYNC_OPERANDS ? operands_as(reader, start, type) : zeros(reader, type);
}

static hlo_value import_start(xla_reader *reader, const xla_instr *instr);

/* A recv waits for its data, so it runs only when that is needed: the process may have to send first. */
static void finish_recv(xla_reader *reader, xla_instr *start)
{
    hlo_place user = reader->builder->place;

    reader->builder->place = start->place;
    if (start->form == XLA_START && start->op == HLO_OP_RECV && !start->async_result)
        start->async_result = import_start(reader, start);
    reader->builder->place = user;
}

/* The tuple of a start is made only if something besides its own done looks at it. */
hlo_value hlo_xla_value(xla_reader *reader, xla_instr *instr)
{
    if (instr->value || instr->form != XLA_START || !xla_ok(reader))
        return instr->value;

    hlo_shape shape = xla_shape(reader, instr->type);
    hlo_value *elements = hlo_xla_room(reader, (size_t)shape.rank, sizeof *elements);
    hlo_place user = reader->builder->place;
    reader->builder->place = instr->place;
    finish_recv(reader, instr);
    for (int i = 0; elements && i < shape.rank; i++)
        elements[i] = start_element(reader, instr, i, (hlo_type)shape.dims[i]);
    instr->value = hlo_xla_tuple(reader, elements, (size_t)shape.rank, instr->type);
    reader->builder->place = user;
    return instr->value;
}

static hlo_value import_start(xla_reader *reader, const xla_instr *instr)
{
    hlo_shape shape = xla_shape(reader, instr->type);
    int needed = 1 + (is_transfer(instr) ? TRANSFER_TOKEN : ASYNC_RESULT);

    if (shape.dtype != HLO_TUPLE || shape.rank < needed)
        return xla_fail(reader, "the start of an asynchronous op gives a tuple of at least %d", needed);
    if (instr->op == HLO_OP_SEND && instr->operand_count != 2)
        return xla_fail(reader, "send takes data and a token");
    if (instr->op != HLO_OP_RECV)
        return hlo_xla_build(reader, instr, (hlo_type)shape.dims[needed - 1]);

    hlo_type received[] = {(hlo_type)shape.dims[TRANSFER_DATA], (hlo_type)shape.dims[TRANSFER_TOKEN]};
    return hlo_xla_build(reader, instr, hlo_tuple_type(reader->builder, received, 2));
}

static hlo_value import_done(xla_reader *reader, const xla_instr *instr)
{
    xla_instr *start = instr->operands[0];

    finish_recv(reader, start);
    if (start->async_result)
        return start->async_result;
    if (instr->op != HLO_OP_RECV)
        return hlo_xla_element(reader, start->value, is_transfer(instr) ? TRANSFER_TOKEN : ASYNC_RESULT);

    hlo_value data = hlo_xla_element(reader, start->value, TRANSFER_DATA);
    return hlo_xla_tuple(reader, HLO_VALUES(data, hlo_xla_element(reader, start->value, TRANSFER_TOKEN)), 0);
}

static hlo_value import_passing(xla_reader *reader, const xla_instr *instr)
{
    if (instr->operand_count == 0)
        return xla_fail(reader, "%%%.*s needs an operand", (int)instr->place.name_length, instr->place.name);
    if (instr->form != XLA_IDENTITY && instr->operand_count > 1)
        return hlo_builder_fail(reader->builder, HLO_UNSUPPORTED,
                                "an asynchronous op cannot take more operands after its start");

    hlo_value value = instr->form == XLA_DONE ? import_done(reader, instr) : hlo_xla_value(reader, instr->operands[0]);
    hlo_type type = hlo_type_of(reader->builder, value);
    if (type && instr->type && !hlo_types_agree(hlo_builder_graph(reader->builder), type, instr->type))
        return xla_fail(reader, "the result is declared as %s, but its operand gives %s",
                        xla_type_text(reader, instr->type).text, xla_type_text(reader, type).text);
    return value;
}

void hlo_xla_import_instr(xla_reader *reader, xla_instr *instr)
{
    reader->builder->place = instr->place;
    instr->value = 0;
    if (instr->form == XLA_PLAIN)
        instr->value = hlo_xla_build(reader, instr, instr->type);
    else if (instr->form == XLA_START)
        instr->async_result = instr->op == HLO_OP_RECV ? 0 : import_start(reader, instr);
    else
        instr->value = import_passing(reader, instr);
    if (instr->form == XLA_PLAIN)
        hlo_xla_annotate(reader, instr);
}
