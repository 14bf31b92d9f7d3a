/* Keeps the annotations of instructions. See graph/annotations.h. */
#include "graph/annotations.h"

#include "format/hlo/import.h"

typedef HLO_VECTOR(char) text;

static void append(xla_reader *reader, text *out, const char *chars, size_t length)
{
    hlo_builder_ok(reader->builder, HLO_EXTEND(reader->config, out, chars, length));
}

/* Whether it counts down to 0 and says no more, as {2,1,0} and {} do. */
static bool is_row_major(xla_chars layout)
{
    int64_t number = 0, previous = INT64_MAX;

    for (size_t i = 1; i < layout.length; i++) {
        if (layout.at[i] >= '0' && layout.at[i] <= '9' && number < HLO_MAX_RANK) {
            number = number * 10 + layout.at[i] - '0';
        } else if ((layout.at[i] == ',' || layout.at[i] == '}') && number < previous) {
            previous = number;
            number = 0;
        } else {
            return false;
        }
    }
    return true;
}

/* Takes the next array off the text of some shapes, and gives its layout; that is {} if it has none. */
static xla_chars take_layout(xla_chars *shapes)
{
    const char *close = shapes->length ? memchr(shapes->at, ']', shapes->length) : NULL;
    size_t passed = close ? (size_t)(close + 1 - shapes->at) : shapes->length;

    if (passed)
        *shapes = (xla_chars){shapes->at + passed, shapes->length - passed};
    if (shapes->length == 0 || *shapes->at != '{')
        return (xla_chars){"{}", 2};

    hlo_braces layout = hlo_next_leaf(&(hlo_leaf_walk){{shapes->at, shapes->length}, false});
    *shapes = (xla_chars){shapes->at + layout.length, shapes->length - layout.length};
    return (xla_chars){layout.at, layout.length};
}

/* Takes the arrays of `value` off `*shapes`, and keeps their layouts unless all are the default. */
static void keep_layouts(xla_reader *reader, hlo_bearer bearer, hlo_value value, xla_chars *shapes)
{
    hlo_shape shape = hlo_shape_of_value(reader->builder, value);
    bool is_tuple = shape.dtype == HLO_TUPLE, matters = false;
    int64_t count = is_tuple ? shape.count : 1;
    xla_chars start = *shapes;
    text list = {0};

    for (int64_t i = 0; i < count && shapes->length; i++)
        matters |= !is_row_major(take_layout(shapes));
    if (!matters)
        return;
    for (int64_t i = 0; i < count && xla_ok(reader); i++) {
        xla_chars layout = take_layout(&start);
        if (is_tuple)
            append(reader, &list, i == 0 ? "{" : ",", 1);
        append(reader, &list, layout.at, layout.length);
    }
    if (is_tuple)
        append(reader, &list, "}", 1);
    hlo_annotate(reader->builder, bearer, HLO_LAYOUT, list.at, list.count);
    hlo_release(reader->config, list.at);
}

/* A proto has an array's layout as numbers. */
static void keep_numbered_layout(xla_reader *reader, hlo_bearer bearer, const xla_instr *instr)
{
    hlo_shape shape = xla_shape(reader, instr->type);
    hlo_list layout = hlo_layout_at(instr->layouts, 0);

    if (shape.dtype == HLO_TUPLE || hlo_is_plain_layout(layout))
        return;

    hlo_text written = hlo_layout_text(layout, shape.rank);
    hlo_annotate(reader->builder, bearer, HLO_LAYOUT, written.text, strlen(written.text));
}

/* Gives each result of an op the sharding of its element in the tuple that XLA sees. */
static void spread_sharding(xla_reader *reader, const hlo_node *op, xla_chars sharding)
{
    hlo_leaf_walk walk = hlo_walk_leaves(sharding.at, sharding.length);

    for (int i = 0; i < hlo_result_count(op) && hlo_result_shape(op, i).dtype != HLO_TUPLE; i++) {
        hlo_braces own = hlo_next_leaf(&walk);
        hlo_annotate(reader->builder, hlo_on_value(hlo_result_value(op, i)), HLO_XLA_SHARDING, own.at, own.length);
    }
}

void hlo_xla_annotate(xla_reader *reader, const xla_instr *instr)
{
    if (!instr->value || !xla_ok(reader))
        return;

    hlo_builder *builder = reader->builder;
    hlo_bearer bearer = hlo_on_value(instr->value);
    xla_chars shape = instr->shape_text;
    hlo_annotate(builder, bearer, HLO_XLA_SHARDING, instr->sharding.at, instr->sharding.length);
    if (shape.length)
        keep_layouts(reader, bearer, instr->value, &shape);
    else
        keep_numbered_layout(reader, bearer, instr);

    /* An op with several results has been wrapped in a tuple. */
    hlo_node op = hlo_definition(builder->module, instr->value);
    if (hlo_opcode_of(&op) == HLO_OP_TUPLE && instr->op != HLO_OP_TUPLE && hlo_operand_count(&op) > 0) {
        bearer = hlo_on_value(hlo_operand_value(&op, 0));
        op = hlo_definition(builder->module, bearer.index);
        spread_sharding(reader, &op, instr->sharding);
    }
    if (instr->op == HLO_OP_CUSTOM_CALL || instr->op == HLO_OP_COMPOSITE)
        return;
    hlo_annotate(builder, bearer, HLO_FRONTEND_ATTRIBUTES, instr->frontend.at, instr->frontend.length);
    hlo_annotate(builder, bearer, HLO_BACKEND_CONFIG, instr->config.at, instr->config.length);
}

void hlo_xla_annotate_entry(xla_reader *reader, hlo_function entry)
{
    const hlo_graph *graph = hlo_builder_graph(reader->builder);
    hlo_span parameters = graph->functions[entry].parameters;
    const xla_instr *root = reader->entry->root;
    xla_chars shapes = reader->entry_layout;

    for (size_t i = 0; i < parameters.count; i++) {
        hlo_value parameter = hlo_span_id(graph, parameters, i);
        keep_layouts(reader, hlo_on_value(parameter), parameter, &shapes);
    }
    keep_layouts(reader, hlo_on_result(0), root->value, &shapes);
    hlo_annotate(reader->builder, hlo_on_result(0), HLO_XLA_SHARDING, root->sharding.at, root->sharding.length);
}
