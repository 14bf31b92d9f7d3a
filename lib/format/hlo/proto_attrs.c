/* The attributes of an HloInstructionProto. */
#include "format/hlo/groups.h"
#include "format/hlo/proto.h"
#include "format/hlo/spelling.h"

enum { RAGGED_DOT_NUMBERS = 90, DOT_NUMBERS = 30, LISTED_GROUPS = 87, IOTA_GROUPS = 92, MESH_GROUPS = 93 };

/* Pushes, for each message in a repeated field, its fields 1 to `count`. */
static void push_rows(xla_reader *reader, xla_chars message, int number, int count)
{
    wire_field row;

    WIRE_EACH (reader, message, number, row)
        for (int i = 1; i <= count; i++)
            (void)XLA_PUSH(reader, &reader->ints, wire_int(reader, row.bytes, i));
}

/* The fields of a WindowDimension. */
enum { SIZE = 1, STRIDE, LOW, HIGH, WINDOW_DILATION, BASE_DILATION, REVERSAL };

/* Those of a ConvolutionDimensionNumbers: for the input, the kernel and the output, two letters and the digits. */
static const int label_fields[] = {7, 8, 11, 3, 4, 6, 9, 10, 12};

static void read_window(xla_reader *reader, xla_chars window, hlo_opcode op)
{
    int fields[XLA_WINDOW_PARTS] = {STRIDE, LOW, BASE_DILATION, WINDOW_DILATION,
                                    op == HLO_OP_CONVOLUTION ? REVERSAL : SIZE};
    wire_field dimension;

    for (int part = 0; part < XLA_WINDOW_PARTS; part++) {
        size_t first = reader->ints.count;
        WIRE_EACH (reader, window, 1, dimension)
            for (int number = fields[part]; number <= (part == WINDOW_PADDING ? HIGH : fields[part]); number++)
                (void)XLA_PUSH(reader, &reader->ints, wire_int(reader, dimension.bytes, number));
        hlo_xla_set_ints(reader, op, part, hlo_xla_keep_ints(reader, first));
    }
}

static void read_labels(xla_reader *reader, xla_chars numbers, hlo_opcode op)
{
    for (int i = 0; i < (int)HLO_COUNT(label_fields); i++)
        if (i % 3 == 2)
            hlo_xla_set_ints(reader, op, CONV_INPUT_BATCH + i, hlo_wire_ints(reader, numbers, label_fields[i]));
        else
            hlo_xla_set_int(reader, op, CONV_INPUT_BATCH + i, wire_int(reader, numbers, label_fields[i]));
}

/* The dimensions are in field `number`, and the permutation in the next. */
static void push_iota(xla_reader *reader, xla_chars message, int number)
{
    hlo_list dims = hlo_wire_ints(reader, message, number);

    hlo_xla_push_iota(reader, dims, hlo_wire_ints(reader, message, number + 1));
}

static void read_mesh_groups(xla_reader *reader, xla_chars groups, hlo_opcode op)
{
    enum { MESH = 1, PARTS = 2, AXES = 1, DEVICES = 2, IOTA = 3, AXIS_SIZE = 2, PART_AXIS = 1, SUB_AXIS = 2 };
    xla_chars mesh = wire_bytes(reader, groups, MESH), iota = wire_bytes(reader, mesh, IOTA);
    size_t first = reader->ints.count;
    wire_field field;

    WIRE_EACH (reader, mesh, AXES, field)
        (void)XLA_PUSH(reader, &reader->ints, wire_int(reader, field.bytes, AXIS_SIZE));

    hlo_list sizes = hlo_xla_keep_ints(reader, first);
    WIRE_EACH (reader, groups, PARTS, field) {
        xla_chars sub = wire_bytes(reader, field.bytes, SUB_AXIS);
        int64_t part[] = {wire_int(reader, field.bytes, PART_AXIS), sub.at ? wire_int(reader, sub, 1) : 1,
                          wire_int(reader, sub, 2)};
        hlo_builder_ok(reader->builder, HLO_EXTEND(reader->config, &reader->ints, part, HLO_COUNT(part)));
    }

    hlo_list parts = hlo_xla_keep_ints(reader, first);
    if (iota.length)
        push_iota(reader, iota, 1);
    else
        hlo_wire_push_ints(reader, mesh, DEVICES);
    hlo_xla_set_mesh_groups(reader, op, first, sizes, parts);
}

static void read_groups(xla_reader *reader, xla_chars message, int old_field, hlo_opcode op)
{
    xla_chars listed = wire_bytes(reader, message, LISTED_GROUPS), mesh = wire_bytes(reader, message, MESH_GROUPS);
    xla_chars iota = listed.at ? wire_bytes(reader, listed, 2) : wire_bytes(reader, message, IOTA_GROUPS);
    size_t first = reader->ints.count;
    wire_field group;

    if (mesh.length) {
        read_mesh_groups(reader, mesh, op);
    } else if (iota.length) {
        push_iota(reader, iota, 3);
        hlo_xla_set_equal_groups(reader, op, first, wire_int(reader, iota, 1), wire_int(reader, iota, 2));
    } else {
        WIRE_EACH (reader, listed.at ? listed : message, listed.at ? 1 : old_field, group) {
            hlo_list members = hlo_wire_ints(reader, group.bytes, 1);
            (void)XLA_PUSH(reader, &reader->ints, members.count);
            hlo_builder_ok(reader->builder,
                           HLO_EXTEND(reader->config, &reader->ints, members.at, (size_t)members.count));
        }
        hlo_xla_set_listed_groups(reader, op, first);
    }
}

/* Text grows on the stack of integers, a character to each. */
static void put(xla_reader *reader, const char *text)
{
    while (*text && XLA_PUSH(reader, &reader->ints, (unsigned char)*text))
        text++;
}

static void put_ints(xla_reader *reader, const char *before, hlo_list list, const char *after)
{
    put(reader, before);
    for (int i = 0; i < list.count; i++) {
        char number[24] = "";
        hlo_append(number, sizeof number, "%s%" PRId64, i ? "," : "", list.at[i]);
        put(reader, number);
    }
    put(reader, after);
}

static void put_escaped(xla_reader *reader, xla_chars text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.at[i];
        if (c == '\n' || c == '"' || c == '\\')
            put(reader, "\\");
        put(reader, c == '\n' ? "n" : (char[]){c, '\0'});
    }
}

static xla_chars keep_text(xla_reader *reader, size_t first)
{
    size_t length = reader->ints.count - first;
    char *text = hlo_xla_room(reader, length + 1, 1);

    for (size_t i = 0; text && i < length; i++)
        text[i] = (char)reader->ints.at[first + i];
    reader->ints.count = first;
    return (xla_chars){text, text ? length : 0};
}

static void put_frontend(xla_reader *reader, xla_chars attributes)
{
    const char *separator = "";
    wire_field entry;

    put(reader, "{");
    WIRE_EACH (reader, attributes, 1, entry) {
        put(reader, separator);
        put_escaped(reader, wire_bytes(reader, entry.bytes, 1));
        put(reader, "=\"");
        put_escaped(reader, wire_bytes(reader, entry.bytes, 2));
        put(reader, "\"");
        separator = ",";
    }
    put(reader, "}");
}

enum { SHARDING_MAXIMAL = 1, SHARDING_TUPLE = 2, SHARDING_TILED = 3 };

static const char *sharding_word(int64_t type)
{
    static const char *const words[] = {
        "replicated", "maximal device=", "", "devices=", "manual", "unknown", "unreduced"};

    return (uint64_t)type < HLO_COUNT(words) ? words[type] : "unknown";
}

static void put_tiling(xla_reader *reader, xla_chars sharding)
{
    enum { DIMS = 3, DEVICES = 4, REPLICATES_LAST = 6, LAST_DIMS = 8, IOTA_DIMS = 9, IOTA_PERMUTATION = 10 };
    hlo_list iota = hlo_wire_ints(reader, sharding, IOTA_DIMS), last = hlo_wire_ints(reader, sharding, LAST_DIMS);

    put_ints(reader, "[", hlo_wire_ints(reader, sharding, DIMS), "]");
    if (iota.count == 0)
        put_ints(reader, "", hlo_wire_ints(reader, sharding, DEVICES), "");
    else
        put_ints(reader, "<=[", iota, "]");
    if (iota.count > 1)
        put_ints(reader, "T(", hlo_wire_ints(reader, sharding, IOTA_PERMUTATION), ")");
    if (wire_int(reader, sharding, REPLICATES_LAST))
        put(reader, " last_tile_dim_replicate");
    for (int i = 0; i < last.count; i++) {
        put(reader, i ? ", " : " last_tile_dims={");
        put(reader, sharding_word(last.at[i]));
    }
    put(reader, last.count ? "}" : "");
}

/* The shardings of a tuple are flat, so they nest only once. */
static void put_sharding(xla_reader *reader, xla_chars sharding, bool is_element)
{
    enum { TYPE = 1, DEVICES = 4, ELEMENTS = 5 };
    int64_t type = wire_int(reader, sharding, TYPE);
    const char *separator = "";
    wire_field element;

    put(reader, "{");
    put(reader, sharding_word(type));
    if (type == SHARDING_MAXIMAL)
        put_ints(reader, "", hlo_wire_ints(reader, sharding, DEVICES), "");
    if (type == SHARDING_TILED)
        put_tiling(reader, sharding);
    if (type == SHARDING_TUPLE && !is_element) {
        WIRE_EACH (reader, sharding, ELEMENTS, element) {
            put(reader, separator);
            put_sharding(reader, element.bytes, true);
            separator = ", ";
        }
    }
    put(reader, "}");
}

xla_chars hlo_xla_proto_frontend(xla_reader *reader, xla_chars message)
{
    size_t first = reader->ints.count;

    if (message.length)
        put_frontend(reader, message);
    return keep_text(reader, first);
}

xla_chars hlo_xla_proto_sharding(xla_reader *reader, xla_chars message)
{
    size_t first = reader->ints.count;

    if (message.length)
        put_sharding(reader, message, false);
    return keep_text(reader, first);
}

static void put_window(xla_reader *reader, xla_chars window)
{
    static const char *const parts[] = {[SIZE] = "{size=",
                                        [STRIDE] = " stride=",
                                        [LOW] = " pad=",
                                        [WINDOW_DILATION] = " rhs_dilate=",
                                        [BASE_DILATION] = " lhs_dilate=",
                                        [REVERSAL] = " rhs_reversal="};
    wire_field dimension;

    for (int field = SIZE; field <= REVERSAL; field += field == LOW ? 2 : 1) {
        const char *before = parts[field];
        WIRE_EACH (reader, window, 1, dimension) {
            put_ints(reader, before, (hlo_list){&(int64_t){wire_int(reader, dimension.bytes, field)}, 1}, "");
            if (field == LOW)
                put_ints(reader, "_", (hlo_list){&(int64_t){wire_int(reader, dimension.bytes, HIGH)}, 1}, "");
            before = "x";
        }
    }
    put(reader, "}");
}

/* A dimension that no number names gets a question mark. A bad number leaves labels that no rewrite takes. */
static void put_labels(xla_reader *reader, xla_chars numbers)
{
    static const char *const after[] = {"_", "->", ""};

    for (size_t array = 0; array < HLO_COUNT(after); array++) {
        const int *fields = &label_fields[3 * array];
        hlo_list spatial = hlo_wire_ints(reader, numbers, fields[2]);
        int64_t letters[] = {wire_int(reader, numbers, fields[0]), wire_int(reader, numbers, fields[1])};
        int64_t last = hlo_max(letters[0], letters[1]);

        for (int i = 0; i < spatial.count; i++)
            last = hlo_max(last, spatial.at[i]);
        for (int d = 0; d <= last && d < HLO_MAX_RANK; d++) {
            char label[] = "?";
            if (d == letters[0] || d == letters[1])
                label[0] = XLA_LABEL_LETTERS[2 * array + (d == letters[1])];
            else if (hlo_list_has(spatial, d))
                label[0] = (char)('0' + hlo_list_find(spatial, d) % 10);
            put(reader, label);
        }
        put(reader, after[array]);
    }
}

static void read_text(xla_reader *reader, wire_field field, hlo_opcode op, const xla_spelling *row)
{
    size_t first = reader->ints.count;

    if (!field.bytes.at)
        return;
    if (row->syntax == XLA_SHARDING)
        put_sharding(reader, field.bytes, false);
    else if (row->syntax == XLA_FRONTEND && field.bytes.length)
        put_frontend(reader, field.bytes);
    else if (row->syntax == XLA_WINDOW_TEXT && field.bytes.length)
        put_window(reader, field.bytes);
    else if (row->syntax == XLA_LABELS_TEXT && field.bytes.length)
        put_labels(reader, field.bytes);
    else if (row->syntax == XLA_ALGORITHM && hlo_xla_algorithm((int64_t)field.value))
        put(reader, hlo_xla_algorithm((int64_t)field.value));
    hlo_xla_set_text(reader, op, row->index,
                     row->syntax == XLA_STRING || row->syntax == XLA_NAME ? field.bytes : keep_text(reader, first));
}

static int64_t number_of(wire_field field, hlo_opcode op, const xla_spelling *row)
{
    int64_t value = (int64_t)field.value;

    /* Their enumerations start with a value that means none. */
    if (op == HLO_OP_RNG || (op == HLO_OP_TRIANGULAR_SOLVE && row->index == SOLVE_TRANSPOSE))
        return hlo_max(value, 1) - 1;
    if (op == HLO_OP_SCAN && row->index == SCAN_ASSOCIATIVE)
        return value == 1;
    /* A count of groups, or an API's version, that is left out is 1. */
    return value == 0 && (hlo_ops[op].attrs[row->index].fallback == 1 && row->syntax != XLA_FLAG) ? 1 : value;
}

static void read_attr(xla_reader *reader, xla_chars message, hlo_opcode op, const xla_spelling *row)
{
    size_t first = reader->ints.count;
    int number = row->subfield ? row->subfield : row->field;

    if (op == HLO_OP_RAGGED_DOT && row->field == DOT_NUMBERS)
        message = wire_bytes(reader, wire_bytes(reader, message, RAGGED_DOT_NUMBERS), 1);
    else if (row->subfield)
        message = wire_bytes(reader, message, row->field);

    wire_field field = hlo_wire_get(reader, message, number);
    hlo_attr_form form = hlo_ops[op].attrs[row->index].form;
    if (row->syntax == XLA_WINDOW) {
        read_window(reader, field.bytes, op);
    } else if (row->syntax == XLA_LABELS) {
        read_labels(reader, field.bytes, op);
    } else if (row->syntax == XLA_GROUPS) {
        read_groups(reader, message, number, op);
    } else if (row->syntax == XLA_SLICE || row->syntax == XLA_PADDING) {
        push_rows(reader, row->syntax == XLA_SLICE ? message : field.bytes, row->syntax == XLA_SLICE ? number : 1, 3);
        hlo_xla_deal_ints(reader, op, row->index, 3, first);
    } else if (row->syntax == XLA_PAIRS) {
        push_rows(reader, message, number, 2);
        hlo_xla_deal_ints(reader, op, row->index, 1, first);
    } else if (form == HLO_IS_TEXT || op == HLO_OP_COMPARE) {
        if (op != HLO_OP_COMPARE)
            read_text(reader, field, op, row);
        else if (field.bytes.length)
            hlo_xla_set_text(reader, op, row->index, field.bytes);
    } else if (form == HLO_IS_FLOAT) {
        hlo_xla_set_float(reader, op, row->index, hlo_float_decode(HLO_F32, (uint32_t)field.value));
    } else if (form == HLO_IS_INTS || form == HLO_IS_WORDS || row->syntax == XLA_ONE_INT || op == HLO_OP_IOTA) {
        if (field.bytes.length)
            hlo_xla_set_ints(reader, op, row->index, hlo_wire_ints(reader, message, number));
    } else {
        hlo_xla_set_int(reader, op, row->index, number_of(field, op, row));
    }
}

static void check_last_field(xla_reader *reader, xla_chars message, int last, const char *name)
{
    uint64_t unknown = hlo_wire_field_after(reader, message, last);

    if (unknown)
        hlo_builder_fail(reader->builder, HLO_UNSUPPORTED,
                         "field %" PRIu64 " of its %s is newer than libhlo, and might change the result; dump the "
                         "module as text",
                         unknown, name);
}

void hlo_xla_check_proto_fields(xla_reader *reader, xla_chars message, hlo_opcode op)
{
    enum { LAST_FIELD = 99, WINDOW = 15, SLICE_SIZES = 20, OLD_CHANNEL = 45, DOT_SPARSITY = 86, SPARSITY = 98 };
    static const struct {
        int field, last;
        const char *name;
    } nested[] = {{16, 12, "ConvolutionDimensionNumbers"},
                  {DOT_NUMBERS, 4, "DotDimensionNumbers"},
                  {33, 6, "GatherDimensionNumbers"},
                  {48, 6, "ScatterDimensionNumbers"},
                  {59, 4, "TriangularSolveOptions"},
                  {62, 1, "CholeskyOptions"},
                  {RAGGED_DOT_NUMBERS, 3, "RaggedDotDimensionNumbers"}};
    wire_field dimension;

    check_last_field(reader, message, LAST_FIELD, "HloInstructionProto");
    if (hlo_ops[op].attr_count == 0)
        return;
    for (size_t i = 0; i < HLO_COUNT(nested); i++)
        check_last_field(reader, wire_bytes(reader, message, nested[i].field), nested[i].last, nested[i].name);
    WIRE_EACH (reader, wire_bytes(reader, message, WINDOW), 1, dimension)
        check_last_field(reader, dimension.bytes, REVERSAL, "WindowDimension");

    const char *lacking = NULL;
    if (wire_bytes(reader, message, SPARSITY).length || wire_bytes(reader, message, DOT_SPARSITY).length)
        lacking = "sparsity_config";
    else if (op == HLO_OP_COLLECTIVE_PERMUTE && wire_bytes(reader, message, SLICE_SIZES).length)
        lacking = "slice_sizes";
    else if (wire_int(reader, message, OLD_CHANNEL) > 0)
        lacking = "all_reduce_id";
    if (lacking)
        hlo_builder_fail(reader->builder, HLO_UNSUPPORTED, "%s with %s is not supported", hlo_ops[op].hlo_name,
                         lacking);
}

void hlo_xla_proto_attrs(xla_reader *reader, xla_chars message, hlo_opcode op)
{
    for (const xla_spelling *row = NULL; (row = hlo_xla_next_spelling(op, row));)
        read_attr(reader, message, op, row);
}
