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
    hlo_list layouts = HLO_NO_LIST;
    hlo_type type = hlo_xla_at_shape(in) ? hlo_xla_parse_shape(in, &layouts) : 0;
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
    instr->layouts = layouts;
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

/* In the order of an op's regions: those that come first, and then the others. */
static const hlo_attr_info callee_slots = {
    .words = "to_apply calls condition select true_computation body scatter false_computation "
             "branch_computations called_computations"};
enum { FIRST_SLOTS = 5, SINGLE_SLOTS = 8 };

static void parse_callees(xla_scanner *in, int slot, size_t first)
{
    xla_reader *reader = in->reader;

    if (slot >= SINGLE_SLOTS) {
        XLA_EACH (in, '{', '}') {
            xla_computation *callee = parse_callee(in);
            (void)XLA_PUSH(reader, &reader->callees, callee);
        }
        return;
    }

    xla_computation *callee = parse_callee(in);
    if (XLA_PUSH(reader, &reader->callees, callee) && slot < FIRST_SLOTS) {
        reader->callees.at[reader->callees.count - 1] = reader->callees.at[first];
        reader->callees.at[first] = callee;
    }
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

static void refuse_attr(xla_scanner *in, const xla_instr *instr, xla_chars name)
{
    hlo_text known = {""};

    hlo_xla_locate(in, name.at);
    if (xla_equals(name, "sparsity") || xla_equals(name, "sparsity_config") ||
        (instr->op == HLO_OP_COLLECTIVE_PERMUTE && xla_equals(name, "slice_sizes")))
        hlo_builder_fail(in->reader->builder, HLO_UNSUPPORTED, "%s with %.*s is not supported",
                         hlo_ops[instr->op].hlo_name, XLA_QUOTE(name));
    for (const xla_spelling *row = NULL; (row = hlo_xla_next_spelling(instr->op, row));)
        hlo_append(known.text, sizeof known.text, "%s%s", *known.text ? ", " : "; the op has ", row->name);
    xla_fail(in->reader, "unknown attribute '%.*s', which might change the result%s", XLA_QUOTE(name), known.text);
}

/* {f32[2,2]{0,1}, s32[]} */
static void parse_constraints(xla_scanner *in, xla_instr *instr)
{
    size_t first = in->reader->ints.count;

    XLA_EACH (in, '{', '}')
        hlo_xla_push_shape(in);
    if (in->reader->ints.count == first)
        hlo_xla_begin_layout(in->reader);
    instr->operand_layouts = hlo_xla_keep_ints(in->reader, first);
}

static void parse_convolution_kind(xla_scanner *in, xla_instr *instr)
{
    instr->reverses_kernel = hlo_xla_accept_word(in, "dgrad");
    if (!instr->reverses_kernel && !hlo_xla_accept_word(in, "fprop") && !hlo_xla_accept_word(in, "wgrad") &&
        !hlo_xla_accept_word(in, "unset"))
        hlo_xla_expected(in, "fprop, dgrad or wgrad");
}

/* Reads an attribute that the instruction's record has a member for. Gives false for any other. */
static bool parse_member(xla_scanner *in, xla_instr *instr, xla_chars name)
{
    if (xla_equals(name, "sharding"))
        instr->sharding = hlo_xla_skip_value(in);
    else if (xla_equals(name, "frontend_attributes"))
        instr->frontend = hlo_xla_skip_value(in);
    else if (xla_equals(name, "backend_config"))
        instr->config = hlo_xla_peek(in) == '"' ? hlo_xla_string(in) : hlo_xla_skip_value(in);
    else if (instr->op == HLO_OP_CUSTOM_CALL && xla_equals(name, "operand_layout_constraints"))
        parse_constraints(in, instr);
    else if (instr->op == HLO_OP_CONVOLUTION && (xla_equals(name, "convolution_kind") || xla_equals(name, "conv_kind")))
        parse_convolution_kind(in, instr);
    else
        return false;
    return true;
}

static void skip_attr(xla_scanner *in, xla_chars name)
{
    /* A literal is its shape, a blank and its elements. */
    if (xla_equals(name, "literal") && hlo_xla_peek(in) != '(')
        hlo_xla_skip_value(in);
    hlo_xla_skip_value(in);
}

/* Any attribute but the metadata. `given` has a bit for each of the op's own that has been read. */
static void parse_attr(xla_scanner *in, xla_instr *instr, xla_chars name, size_t first_callee, uint32_t *given)
{
    const xla_spelling *row = hlo_xla_next_spelling(instr->op, NULL);

    while (row && !xla_equals(name, row->name))
        row = hlo_xla_next_spelling(instr->op, row);

    /* The later steps of an asynchronous op only repeat what its start has said. */
    bool repeats = instr->form == XLA_UPDATE || instr->form == XLA_DONE;
    if (row && !repeats) {
        if (*given >> row->index & 1)
            xla_fail_at(in, name.at, "the attribute %s is given twice", row->name);
        *given |= UINT32_C(1) << row->index;
        hlo_xla_parse_attr(in, instr->op, row);
        return;
    }
    if (parse_member(in, instr, name))
        return;

    int slot = hlo_word_named(&callee_slots, name.at, name.length);
    if (slot >= 0 && instr->op && !repeats && instr->op != HLO_OP_SEND && instr->op != HLO_OP_RECV)
        parse_callees(in, slot, first_callee);
    else if (row || (slot >= 0 && repeats) || hlo_xla_is_harmless(instr->op, name.at, name.length))
        skip_attr(in, name);
    else
        refuse_attr(in, instr, name);
}

static void parse_attrs(xla_scanner *in, xla_instr *instr, xla_marks marks)
{
    bool is_composite = false;
    uint32_t given = 0;

    while (hlo_xla_accept(in, ',')) {
        xla_chars name = hlo_xla_name(in, "an attribute");
        hlo_xla_expect(in, '=');
        if (xla_equals(name, "metadata"))
            parse_metadata(in, instr);
        else if (instr->op == HLO_OP_CALL && xla_equals(name, "is_composite"))
            is_composite = xla_equals(hlo_xla_word(in), "true");
        else
            parse_attr(in, instr, name, marks.callees, &given);
    }
    if (is_composite)
        parse_composite(*in, instr, instr->frontend.at);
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
        instr->type = hlo_xla_parse_shape(in, &instr->layouts);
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
