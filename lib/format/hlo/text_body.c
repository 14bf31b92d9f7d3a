/* The grammar of HLO text, from the body of a computation down to an instruction. */
#include "format/hlo/text.h"
#include "op/rule.h"

typedef struct {
    xla_computation *computation;
    hlo_map names; /* of its instructions: their indices, plus one */
    bool is_bare;  /* a few instructions cut from a dump, whose missing operands become parameters */
} scope;

static void parse_operation(xla_scanner *in, scope *within, xla_instr *instr, xla_marks marks, bool has_attrs);

void hlo_xla_check_shape(xla_scanner *in, xla_chars name, hlo_type written, hlo_type actual)
{
    if (written && actual && !hlo_types_agree(hlo_builder_graph(in->reader->builder), written, actual))
        xla_fail_at(in, name.at, "the shape of '%.*s' is given as %s, but it is %s", XLA_QUOTE(name),
                    xla_type_text(in->reader, written).text, xla_type_text(in->reader, actual).text);
}

static xla_instr *begin_named(xla_scanner *in, xla_chars name, const char *start, xla_marks *marks)
{
    hlo_xla_locate(in, start);

    xla_instr *instr = hlo_xla_begin_instr(in->reader, marks);
    if (instr) {
        instr->place = in->reader->builder->place;
        instr->place.name = name.at;
        instr->place.name_length = name.length;
    }
    return instr;
}

static void define(xla_scanner *in, scope *within, xla_chars name, size_t number)
{
    size_t before = within->names.count;

    if (hlo_builder_ok(in->reader->builder,
                       hlo_map_set(in->reader->config, &within->names, name.at, name.length, (uint32_t)number)) &&
        within->names.count == before)
        xla_fail_at(in, name.at, "'%.*s' is defined twice", XLA_QUOTE(name));
}

static xla_instr *parse_operand(xla_scanner *in, scope *within)
{
    xla_reader *reader = in->reader;
    hlo_list layout = HLO_NO_LIST;
    hlo_type type = hlo_xla_at_shape(in) ? hlo_xla_parse_shape(in, &layout) : 0;
    xla_chars name = hlo_xla_name(in, "an operand");
    bool is_inline = hlo_xla_peek(in) == '(';
    uint32_t known = is_inline ? 0 : hlo_map_get(&within->names, name.at, name.length);

    if (known) {
        hlo_xla_check_shape(in, name, type, reader->instrs.at[known - 1]->type);
        return reader->instrs.at[known - 1];
    }
    if (!is_inline && !(within->is_bare && type)) {
        if (!hlo_xla_peek(in))
            hlo_xla_expected(in, "')'");
        xla_fail_at(in, name.at, "the operand '%.*s' is not defined before this instruction", XLA_QUOTE(name));
    }

    xla_marks marks;
    xla_instr *instr = begin_named(in, (xla_chars){name.at, is_inline ? 0 : name.length}, name.at, &marks);
    if (!instr)
        return NULL;
    instr->type = type;
    instr->layout = layout;
    if (!is_inline) {
        instr->form = XLA_PARAMETER;
        instr->number = (int64_t)within->computation->parameter_count;
        define(in, within, name, reader->instrs.count);
        hlo_xla_end_instr(reader, within->computation, instr, marks);
    } else if (hlo_xla_descend(reader)) {
        in->at = name.at;
        parse_operation(in, within, instr, marks, false);
        reader->depth--;
    }
    return instr;
}

/* A name, or instructions in braces. */
static xla_computation *parse_callee(xla_scanner *in)
{
    if (hlo_xla_peek(in) != '{')
        return hlo_xla_computation(in->reader, hlo_xla_name(in, "the name of a computation"));

    xla_computation *computation = hlo_xla_computation(in->reader, (xla_chars){"", 0});
    if (computation && hlo_xla_descend(in->reader)) {
        hlo_xla_parse_body(in, computation, false);
        in->reader->depth--;
    }
    return computation;
}

/* Reads the attribute if it names computations. They are kept in the order of the op's regions. */
static bool parse_callees(xla_scanner *in, xla_chars name, size_t first)
{
    static const char *const slots[] = {"to_apply",         "calls", "condition", "select",
                                        "true_computation", "body",  "scatter",   "false_computation"};
    enum { FIRST_SLOTS = 5 };
    xla_reader *reader = in->reader;
    size_t slot = 0;

    if (xla_equals(name, "branch_computations") || xla_equals(name, "called_computations")) {
        XLA_EACH (in, '{', '}') {
            xla_computation *callee = parse_callee(in);
            (void)XLA_PUSH(reader, &reader->callees, callee);
        }
        return true;
    }
    while (slot < HLO_COUNT(slots) && !xla_equals(name, slots[slot]))
        slot++;
    if (slot == HLO_COUNT(slots))
        return false;

    xla_computation *callee = parse_callee(in);
    if (XLA_PUSH(reader, &reader->callees, callee) && slot < FIRST_SLOTS) {
        reader->callees.at[reader->callees.count - 1] = reader->callees.at[first];
        reader->callees.at[first] = callee;
    }
    return true;
}

static void parse_metadata(xla_scanner *in, xla_instr *instr)
{
    xla_chars file = {0};
    int64_t line = 0, frame = 0;

    XLA_EACH_KEY (in, key) {
        if (instr->form == XLA_PARAMETER && xla_equals(key, "op_name"))
            instr->op_name = hlo_xla_string(in);
        else if (xla_equals(key, "source_file"))
            file = hlo_xla_string(in);
        else if (xla_equals(key, "source_line"))
            line = hlo_xla_int(in);
        else if (xla_equals(key, "stack_frame_id"))
            frame = hlo_xla_int(in);
        else
            hlo_xla_skip_value(in);
    }
    hlo_xla_set_source(in->reader, instr, file, line, frame);
}

/* Reads again the frontend attributes of a call that turned out to be a composite. */
static void parse_composite(xla_scanner in, xla_instr *instr, const char *frontend)
{
    instr->op = HLO_OP_COMPOSITE;
    if (!frontend)
        return;
    in.at = frontend;
    XLA_EACH_KEY (&in, key) {
        xla_chars value = hlo_xla_peek(&in) == '"' ? hlo_xla_string(&in) : hlo_xla_skip_value(&in);
        hlo_xla_set_composite(in.reader, key, value);
    }
}

/* Passes an attribute that does not bear on the result, and refuses those that would. */
static void skip_attr(xla_scanner *in, const xla_instr *instr, xla_chars name)
{
    if (xla_equals(name, "sparsity") || xla_equals(name, "sparsity_config") ||
        (instr->op == HLO_OP_COLLECTIVE_PERMUTE && xla_equals(name, "slice_sizes")))
        hlo_builder_fail(in->reader->builder, HLO_UNSUPPORTED, "%s with %.*s is not supported",
                         hlo_ops[instr->op].hlo_name, XLA_QUOTE(name));
    if (xla_equals(name, "literal") && hlo_xla_peek(in) != '(')
        hlo_xla_skip_value(in);
    hlo_xla_skip_value(in);
}

static void parse_attrs(xla_scanner *in, xla_instr *instr, xla_marks marks)
{
    hlo_opcode op = instr->form == XLA_PLAIN || instr->form == XLA_START ? instr->op : HLO_OP_NONE;
    const char *frontend = NULL;
    bool is_composite = false;

    while (hlo_xla_accept(in, ',')) {
        xla_chars name = hlo_xla_name(in, "an attribute");
        hlo_xla_expect(in, '=');
        if (xla_equals(name, "metadata")) {
            parse_metadata(in, instr);
            continue;
        }

        const xla_spelling *row = hlo_xla_next_spelling(op, NULL);
        while (row && !xla_equals(name, row->name))
            row = hlo_xla_next_spelling(op, row);
        if (xla_equals(name, "frontend_attributes"))
            frontend = in->at;
        if (row)
            hlo_xla_parse_attr(in, op, row);
        else if (xla_equals(name, "sharding"))
            instr->sharding = hlo_xla_skip_value(in);
        else if (xla_equals(name, "frontend_attributes"))
            instr->frontend = hlo_xla_skip_value(in);
        else if (xla_equals(name, "backend_config"))
            instr->config = hlo_xla_peek(in) == '"' ? hlo_xla_string(in) : hlo_xla_skip_value(in);
        else if (op == HLO_OP_CALL && xla_equals(name, "is_composite"))
            is_composite = xla_equals(hlo_xla_word(in), "true");
        else if (!op || op == HLO_OP_SEND || op == HLO_OP_RECV || !parse_callees(in, name, marks.callees))
            skip_attr(in, instr, name);
    }
    if (is_composite)
        parse_composite(*in, instr, frontend);
}

/* opcode(operands), attributes */
static void parse_operation(xla_scanner *in, scope *within, xla_instr *instr, xla_marks marks, bool has_attrs)
{
    xla_reader *reader = in->reader;
    xla_chars opcode = hlo_xla_name(in, "an opcode");

    if (hlo_xla_peek(in) != '(')
        hlo_xla_expected(in, "'('");
    hlo_xla_set_opcode(reader, instr, opcode);
    if (instr->form == XLA_PARAMETER || (instr->form == XLA_PLAIN && instr->op == HLO_OP_CONSTANT)) {
        hlo_xla_expect(in, '(');
        if (instr->form == XLA_PARAMETER)
            instr->number = hlo_xla_int(in);
        else
            hlo_xla_parse_literal(in, within->computation, instr);
        hlo_xla_expect(in, ')');
    } else {
        XLA_EACH (in, '(', ')') {
            xla_instr *operand = parse_operand(in, within);
            (void)XLA_PUSH(reader, &reader->operands, operand);
        }
    }
    if (has_attrs)
        parse_attrs(in, instr, marks);
    hlo_xla_end_instr(reader, within->computation, instr, marks);
}

static void parse_instruction(xla_scanner *in, scope *within)
{
    const char *start = in->at;
    bool is_root = hlo_xla_accept_word(in, "ROOT");
    xla_chars name = hlo_xla_name(in, within->is_bare ? "an instruction" : "an instruction or '}'");
    xla_marks marks;
    xla_instr *instr = hlo_xla_expect(in, '=') ? begin_named(in, name, start, &marks) : NULL;
    size_t number = in->reader->instrs.count;

    if (!instr)
        return;
    if (is_root && within->computation->root)
        xla_fail(in->reader, "a computation has only one ROOT");
    if (is_root)
        within->computation->root = instr;
    if (hlo_xla_at_shape(in)) {
        const char *shape = in->at;
        instr->type = hlo_xla_parse_shape(in, &instr->layout);
        instr->shape_text = (xla_chars){shape, (size_t)(in->at - shape)};
    }
    parse_operation(in, within, instr, marks, true);
    define(in, within, name, number);
}

void hlo_xla_parse_body(xla_scanner *in, xla_computation *computation, bool is_bare)
{
    scope within = {.computation = computation, .is_bare = is_bare};

    hlo_xla_peek(in);
    hlo_xla_locate(in, in->at);
    computation->line = in->reader->builder->place.line;
    computation->column = in->reader->builder->place.column;
    computation->is_defined = true;
    if (!is_bare)
        hlo_xla_expect(in, '{');
    while (is_bare ? hlo_xla_peek(in) != '\0' || in->at < in->end : hlo_xla_first(in, '}'))
        parse_instruction(in, &within);
    if (!computation->root)
        computation->root = computation->last;
    hlo_map_release(in->reader->config, &within.names);
}
