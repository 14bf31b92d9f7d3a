/* The values of attributes in HLO text. */
#include "format/hlo/groups.h"
#include "format/hlo/text.h"
#include "format/number.h"

static void push(xla_scanner *in, int64_t value)
{
    (void)XLA_PUSH(in->reader, &in->reader->ints, value);
}

/* Takes a character only if it comes at once, as inside 3x3. */
static bool adjoins(xla_scanner *in, char c)
{
    bool found = *in->at == c;

    in->at += found;
    return found;
}

static int64_t parse_flag(xla_scanner *in)
{
    if (hlo_xla_accept_word(in, "true"))
        return 1;
    return hlo_xla_accept_word(in, "false") ? 0 : hlo_xla_expected(in, "true or false");
}

static double parse_float(xla_scanner *in)
{
    double value = 0;

    hlo_xla_peek(in);

    const char *end = hlo_parse_double(in->at, &value);
    if (end == in->at)
        return hlo_xla_expected(in, "a number");
    in->at = end;
    return hlo_float_decode(HLO_F32, hlo_float_encode(HLO_F32, value));
}

/* The position of a word among the attribute's, in either case. */
static int64_t parse_word(xla_scanner *in, const xla_spelling *row)
{
    const hlo_attr_info *info = &hlo_ops[row->op].attrs[row->index];
    char upper[32];

    if (row->syntax == XLA_RNG_WORD)
        hlo_xla_accept_text(in, "rng_");

    xla_chars word = hlo_xla_name(in, "a word");
    size_t length = word.length < sizeof upper ? word.length : sizeof upper;
    for (size_t i = 0; i < length; i++)
        upper[i] = (char)(word.at[i] >= 'a' ? word.at[i] - 'a' + 'A' : word.at[i]);

    int position = hlo_word_named(info, upper, length);
    if (position < 0 && row->syntax == XLA_WORDS && xla_equals((xla_chars){upper, length}, "PACKED_NIBBLE"))
        return hlo_builder_fail(in->reader->builder, HLO_UNSUPPORTED, "the precision packed_nibble is not supported");
    if (position < 0)
        return xla_fail_at(in, word.at, "%s is '%.*s', which is not one of %s", row->name, XLA_QUOTE(word),
                           info->words);
    return position;
}

static int64_t parse_api_version(xla_scanner *in)
{
    for (int64_t version = 0; hlo_xla_api_version(version); version++)
        if (hlo_xla_accept_word(in, hlo_xla_api_version(version)))
            return version;
    return hlo_xla_expected(in, "an API version");
}

static void push_ranges(xla_scanner *in)
{
    XLA_EACH (in, '{', '}') {
        hlo_xla_expect(in, '[');
        push(in, hlo_xla_int(in));
        hlo_xla_expect(in, ':');
        push(in, hlo_xla_int(in));
        push(in, hlo_xla_accept(in, ':') ? hlo_xla_int(in) : 1);
        hlo_xla_expect(in, ']');
    }
}

/* 1x2 has a width of 1, 0_1x2_3 of 2, and 0_1_2 of 3, where the last number may be left out. */
static void push_by_dimension(xla_scanner *in, int width)
{
    do {
        push(in, hlo_xla_int(in));
        if (width > 1 && hlo_xla_expect(in, '_'))
            push(in, hlo_xla_int(in));
        if (width > 2)
            push(in, adjoins(in, '_') ? hlo_xla_int(in) : 0);
    } while (adjoins(in, 'x'));
}

static void parse_window(xla_scanner *in, hlo_opcode op)
{
    for (hlo_xla_expect(in, '{'); hlo_xla_first(in, '}');) {
        size_t first = in->reader->ints.count;
        xla_chars name = hlo_xla_name(in, "a part of a window");
        int part = 0;
        while (part < XLA_WINDOW_PARTS && !xla_equals(name, hlo_xla_window_part(op, part)))
            part++;
        /* A convolution's kernel gives the size, and nothing else has a use for a reversal. */
        if (part == XLA_WINDOW_PARTS && !xla_equals(name, "size") && !xla_equals(name, "rhs_reversal"))
            xla_fail_at(in, name.at, "a window has no part named '%.*s'", XLA_QUOTE(name));
        hlo_xla_expect(in, '=');
        push_by_dimension(in, part == WINDOW_PADDING ? 2 : 1);

        hlo_list list = hlo_xla_keep_ints(in->reader, first);
        if (part < XLA_WINDOW_PARTS)
            hlo_xla_set_ints(in->reader, op, part, list);
    }
}

/* Where label number `i` stands, or NULL. The labels are the two letters, and then the digits. */
static const char *find_label(xla_chars labels, const char *letters, size_t i)
{
    enum { LETTERS = 2, DIGITS = 10 };

    if (i >= LETTERS + DIGITS)
        return NULL;
    return memchr(labels.at, i < LETTERS ? letters[i] : '0' + (int)i - LETTERS, labels.length);
}

/* One of the three parts of b01f_01io->b01f, which sets three attributes from `index` on. */
static void parse_labels(xla_scanner *in, hlo_opcode op, int index, const char *letters)
{
    xla_chars labels = {in->at, strspn(in->at, "0123456789bfio")};
    size_t first = in->reader->ints.count;

    in->at += labels.length;
    for (size_t i = 0; i < labels.length || i < 2; i++) {
        const char *found = find_label(labels, letters, i);
        if (!found) {
            xla_fail_at(in, labels.at, "dim_labels '%.*s' must hold %c, %c and the digits from 0, once each",
                        XLA_QUOTE(labels), letters[0], letters[1]);
            return;
        }
        if (i < 2)
            hlo_xla_set_int(in->reader, op, index + (int)i, found - labels.at);
        else
            push(in, found - labels.at);
    }
    hlo_xla_set_ints(in->reader, op, index + 2, hlo_xla_keep_ints(in->reader, first));
}

static void parse_all_labels(xla_scanner *in, hlo_opcode op)
{
    static const char letters[] = XLA_LABEL_LETTERS;

    hlo_xla_peek(in);
    parse_labels(in, op, CONV_INPUT_BATCH, letters);
    hlo_xla_expect(in, '_');
    parse_labels(in, op, CONV_KERNEL_INPUT, letters + 2);
    if (!hlo_xla_accept_text(in, "->"))
        hlo_xla_expected(in, "'->'");
    parse_labels(in, op, CONV_OUTPUT_BATCH, letters + 4);
}

/* [2,4]T(1,0) */
static void push_iota(xla_scanner *in)
{
    hlo_list dims = hlo_xla_ints(in, '[', ']');

    hlo_xla_push_iota(in->reader, dims, adjoins(in, 'T') ? hlo_xla_ints(in, '(', ')') : HLO_NO_LIST);
}

/* 'x' or 'x':(2)4; the axes of a mesh without names go by number. */
static void push_mesh_part(xla_scanner *in, const xla_chars *names, int count)
{
    int64_t axis = 0;

    if (hlo_is_digit(hlo_xla_peek(in))) {
        axis = hlo_xla_int(in);
    } else {
        xla_chars name = *in->at == '\'' || *in->at == '"' ? hlo_xla_string(in) : hlo_xla_name(in, "an axis");
        while (axis < count && (names[axis].length != name.length || memcmp(names[axis].at, name.at, name.length) != 0))
            axis++;
    }

    bool is_part = hlo_xla_accept_text(in, ":(");
    push(in, axis);
    push(in, is_part ? hlo_xla_int(in) : 1);
    push(in, is_part && hlo_xla_expect(in, ')') ? hlo_xla_int(in) : 0);
}

static void parse_mesh_groups(xla_scanner *in, hlo_opcode op)
{
    xla_reader *reader = in->reader;
    size_t first = reader->ints.count;
    xla_chars names[HLO_MAX_RANK];
    int count = 0;

    XLA_EACH (in, '[', ']') {
        if (count == HLO_MAX_RANK) {
            hlo_builder_fail(reader->builder, HLO_LIMIT, "a mesh exceeds the limit of %d axes", HLO_MAX_RANK);
            return;
        }
        names[count++] = hlo_xla_peek(in) == '\'' || *in->at == '"' ? hlo_xla_string(in) : hlo_xla_name(in, "an axis");
        hlo_xla_expect(in, '=');
        push(in, hlo_xla_int(in));
    }

    hlo_list mesh = hlo_xla_keep_ints(reader, first);
    if (hlo_xla_accept(in, ',')) {
        if (!hlo_xla_accept_text(in, "device_ids="))
            hlo_xla_expected(in, "device_ids");
        if (hlo_xla_peek(in) == '(' && in->at[1] == '[') {
            in->at++;
            push_iota(in);
            hlo_xla_expect(in, ')');
        } else {
            hlo_xla_push_ints(in, '(', ')');
        }
    }

    size_t first_part = reader->ints.count;
    XLA_EACH (in, '{', '}')
        push_mesh_part(in, names, count);
    hlo_xla_set_mesh_groups(reader, op, first, mesh, hlo_xla_keep_ints(reader, first_part));
}

static void parse_groups(xla_scanner *in, hlo_opcode op)
{
    xla_reader *reader = in->reader;
    size_t first = reader->ints.count;

    if (hlo_xla_accept_word(in, "mesh")) {
        parse_mesh_groups(in, op);
    } else if (hlo_xla_peek(in) == '[') {
        hlo_list grid = hlo_xla_ints(in, '[', ']');
        if (grid.count != 2 || !hlo_xla_accept_text(in, "<=")) {
            hlo_xla_expected(in, "replica groups such as [2,4]<=[8]");
            return;
        }
        push_iota(in);
        hlo_xla_set_equal_groups(reader, op, first, grid.at[0], grid.at[1]);
    } else {
        XLA_EACH (in, '{', '}') {
            size_t length_at = reader->ints.count;
            push(in, 0);
            hlo_xla_push_ints(in, '{', '}');
            if (xla_ok(reader))
                reader->ints.at[length_at] = (int64_t)(reader->ints.count - length_at - 1);
        }
        hlo_xla_set_listed_groups(reader, op, first);
    }
}

/* Pushes the integers of an attribute that is one list, or one number. */
static void push_list(xla_scanner *in, const xla_spelling *row)
{
    switch (row->syntax) {
    case XLA_INT: push(in, hlo_xla_int(in)); break;
    case XLA_CHANNEL: {
        int64_t id = hlo_xla_int(in);
        push(in, id > 0 ? id : XLA_CHANNEL_ZERO);
        break;
    }
    case XLA_FLAG: push(in, parse_flag(in)); break;
    case XLA_API: push(in, parse_api_version(in)); break;
    case XLA_WORD:
    case XLA_RNG_WORD: push(in, parse_word(in, row)); break;
    case XLA_WORDS:
        XLA_EACH (in, '{', '}')
            push(in, parse_word(in, row));
        break;
    case XLA_PAIRS:
        XLA_EACH (in, '{', '}') {
            size_t before = in->reader->ints.count;
            hlo_xla_push_ints(in, '{', '}');
            if (in->reader->ints.count != before + 2)
                xla_fail(in->reader, "each of %s is a source and a target", row->name);
        }
        break;
    default: hlo_xla_push_ints(in, '{', '}');
    }
}

void hlo_xla_parse_attr(xla_scanner *in, hlo_opcode op, const xla_spelling *row)
{
    xla_reader *reader = in->reader;
    size_t first = reader->ints.count;

    switch (row->syntax) {
    case XLA_FLOAT: hlo_xla_set_float(reader, op, row->index, parse_float(in)); break;
    case XLA_NAME:
    case XLA_ALGORITHM:
    case XLA_STRING:
    case XLA_SHARDING:
    case XLA_WINDOW_TEXT:
    case XLA_LABELS_TEXT:
    case XLA_FRONTEND:
        if (row->syntax != XLA_ALGORITHM || !hlo_xla_accept_word(in, "unset"))
            hlo_xla_set_text(reader, op, row->index,
                             hlo_xla_peek(in) == '"' ? hlo_xla_string(in) : hlo_xla_skip_value(in));
        break;
    case XLA_SLICE:
    case XLA_PADDING:
        if (row->syntax == XLA_SLICE)
            push_ranges(in);
        else
            push_by_dimension(in, 3);
        hlo_xla_deal_ints(reader, op, row->index, 3, first);
        break;
    case XLA_WINDOW: parse_window(in, op); break;
    case XLA_LABELS: parse_all_labels(in, op); break;
    case XLA_GROUPS: parse_groups(in, op); break;
    default:
        push_list(in, row);
        if (row->syntax == XLA_ONE_INT && reader->ints.count != first + 1)
            xla_fail(reader, "%s of %s must hold one dimension", row->name, hlo_ops[op].hlo_name);
        hlo_xla_set_ints(reader, op, row->index, hlo_xla_keep_ints(reader, first));
    }
}
