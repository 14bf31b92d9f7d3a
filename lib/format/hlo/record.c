#include "format/hlo/record.h"

#include "format/hlo/import.h"
#include "format/hlo/spelling.h"
#include "format/number.h"

bool hlo_xla_open(xla_reader *reader, const hlo_config *config)
{
    *reader = (xla_reader){.builder = hlo_builder_new(config), .config = config, .bump = {.config = config}};
    return reader->builder != NULL;
}

hlo_status hlo_xla_close(xla_reader *reader, hlo_module **module, hlo_diag *diag)
{
    hlo_function entry = xla_ok(reader) ? hlo_xla_import(reader) : 0;
    hlo_status status = hlo_builder_finish(reader->builder, entry, module, diag);
    void *blocks[] = {reader->aliases.at,   reader->instrs.at,  reader->computations.at, reader->files.at,
                      reader->locations.at, reader->frames.at,  reader->ints.at,         reader->types.at,
                      reader->operands.at,  reader->callees.at, reader->attrs.at};

    for (size_t i = 0; i < HLO_COUNT(blocks); i++)
        hlo_release(reader->config, blocks[i]);
    hlo_map_release(reader->config, &reader->computation_keys);
    hlo_map_release(reader->config, &reader->opcodes);
    hlo_bump_release(&reader->bump);
    return status;
}

void *hlo_xla_room(xla_reader *reader, size_t count, size_t item_size)
{
    void *room = xla_ok(reader) ? hlo_bump_allocate(&reader->bump, count, item_size) : NULL;

    if (!room)
        hlo_builder_ok(reader->builder, false);
    return room;
}

void *hlo_xla_copy(xla_reader *reader, const void *bytes, size_t size)
{
    void *copy = hlo_xla_room(reader, size + 1, 1);

    return copy && size ? memcpy(copy, bytes, size) : copy;
}

hlo_list hlo_xla_keep_ints(xla_reader *reader, size_t first)
{
    size_t count = reader->ints.count - first;
    int64_t *kept = count && count <= INT32_MAX ? hlo_xla_room(reader, count, sizeof *kept) : NULL;

    reader->ints.count = first;
    return kept ? (hlo_list){memcpy(kept, reader->ints.at + first, count * sizeof *kept), (int)count} : HLO_NO_LIST;
}

size_t hlo_xla_begin_layout(xla_reader *reader)
{
    size_t start = reader->ints.count;

    (void)XLA_PUSH(reader, &reader->ints, 0);
    return start;
}

void hlo_xla_end_layout(xla_reader *reader, size_t start)
{
    if (start < reader->ints.count)
        reader->ints.at[start] = (int64_t)(reader->ints.count - start - 1);
}

bool hlo_xla_descend(xla_reader *reader)
{
    if (reader->depth >= reader->config->max_nesting)
        hlo_builder_fail(reader->builder, HLO_LIMIT, "tuples or instructions nest too deep: the limit is %" PRIu64,
                         reader->config->max_nesting);
    reader->depth += xla_ok(reader);
    return xla_ok(reader);
}

xla_computation *hlo_xla_computation(xla_reader *reader, xla_chars key)
{
    uint32_t known = key.length ? hlo_map_get(&reader->computation_keys, key.at, key.length) : 0;

    if (known)
        return reader->computations.at[known - 1];

    xla_computation *computation = hlo_xla_room(reader, 1, sizeof *computation);
    const char *kept = hlo_xla_copy(reader, key.at, key.length);
    if (!kept || !XLA_PUSH(reader, &reader->computations, computation))
        return NULL;
    computation->name = (xla_chars){kept, key.length};
    bool allocated =
        hlo_map_set(reader->config, &reader->computation_keys, kept, key.length, (uint32_t)reader->computations.count);
    return hlo_builder_ok(reader->builder, allocated) ? computation : NULL;
}

void hlo_xla_choose_entry(xla_reader *reader, const char *name)
{
    if (!name)
        return;
    for (size_t i = 0; i < reader->computations.count; i++) {
        xla_computation *computation = reader->computations.at[i];
        if (computation->is_defined && xla_equals(computation->name, name + (*name == '%'))) {
            if (computation != reader->entry)
                reader->aliases.count = reader->entry_layout.length = 0;
            reader->entry = computation;
            return;
        }
    }
    reader->builder->place = (hlo_place){0};
    xla_fail(reader, "the module has no computation named '%s'", name);
}

xla_instr *hlo_xla_begin_instr(xla_reader *reader, xla_marks *marks)
{
    if (reader->instrs.count >= reader->config->max_instructions)
        hlo_builder_fail(reader->builder, HLO_LIMIT, "the module exceeds the limit of %" PRIu64 " instructions",
                         reader->config->max_instructions);

    xla_instr *instr = hlo_xla_room(reader, 1, sizeof *instr);
    *marks = (xla_marks){reader->operands.count, reader->callees.count, reader->attrs.count};
    return instr && XLA_PUSH(reader, &reader->instrs, instr) ? instr : NULL;
}

/* An opcode's form and op, as one number that is 0 if there is no such opcode. */
#define MEANING(form, op) ((uint32_t)(form)*HLO_OP_LIMIT + (uint32_t)(op))

static uint32_t meaning_of(xla_chars opcode)
{
    static const struct {
        const char *name;
        uint32_t meaning;
    } special[] = {{"parameter", MEANING(XLA_PARAMETER, 0)},
                   {"domain", MEANING(XLA_IDENTITY, 0)},
                   {"add-dependency", MEANING(XLA_IDENTITY, 0)},
                   {"send", MEANING(XLA_START, HLO_OP_SEND)},
                   {"recv", MEANING(XLA_START, HLO_OP_RECV)},
                   {"all-reduce-start", MEANING(XLA_PLAIN, HLO_OP_ALL_REDUCE)},
                   {"all-reduce-done", MEANING(XLA_IDENTITY, 0)},
                   {"collective-reduce", MEANING(XLA_PLAIN, HLO_OP_COLLECTIVE_REDUCE)}};
    static const char *const suffixes[] = {[XLA_START] = "-start", [XLA_UPDATE] = "-update", [XLA_DONE] = "-done"};

    for (size_t i = 0; i < HLO_COUNT(special); i++)
        if (xla_equals(opcode, special[i].name))
            return special[i].meaning;
    for (int form = XLA_START; form <= XLA_DONE; form++) {
        size_t length = strlen(suffixes[form]);
        if (opcode.length <= length || memcmp(opcode.at + opcode.length - length, suffixes[form], length) != 0)
            continue;
        xla_chars stem = {opcode.at, opcode.length - length};
        hlo_opcode op = xla_equals(stem, "async") ? HLO_OP_CALL : hlo_op_hlo_named(stem.at, stem.length);
        return op && op != HLO_OP_CONSTANT ? MEANING(form, op) : 0;
    }
    return opcode.length ? MEANING(XLA_PLAIN, hlo_op_hlo_named(opcode.at, opcode.length)) : 0;
}

void hlo_xla_set_opcode(xla_reader *reader, xla_instr *instr, xla_chars opcode)
{
    uint32_t meaning = hlo_map_get(&reader->opcodes, opcode.at, opcode.length);

    if (!meaning) {
        meaning = meaning_of(opcode);
        if (!meaning)
            xla_fail(reader, "unknown opcode '%.*s'", XLA_QUOTE(opcode));
        hlo_builder_ok(reader->builder,
                       hlo_map_set(reader->config, &reader->opcodes, opcode.at, opcode.length, meaning));
    }
    instr->form = (xla_form)(meaning / HLO_OP_LIMIT);
    instr->op = (hlo_opcode)(meaning % HLO_OP_LIMIT);
}

static void *keep_tail(xla_reader *reader, const void *stack, size_t first, size_t count, size_t size)
{
    void *kept = count ? hlo_xla_room(reader, count, size) : NULL;

    return kept ? memcpy(kept, (const char *)stack + first * size, count * size) : NULL;
}

/* A send or a recv keeps its pairs among its frontend attributes. */
static void set_transfer_pairs(xla_reader *reader, const xla_instr *instr)
{
    const char *text = hlo_xla_copy(reader, instr->frontend.at, instr->frontend.length);
    const char *pairs = text ? strstr(text, XLA_TRANSFER_PAIRS) : NULL;
    size_t first = reader->ints.count;

    if (!pairs)
        return;
    for (int64_t id; hlo_next_listed_number(&pairs, &id);)
        (void)XLA_PUSH(reader, &reader->ints, id);
    hlo_xla_set_ints(reader, instr->op, CHANNEL_PAIRS, hlo_xla_keep_ints(reader, first));
}

void hlo_xla_end_instr(xla_reader *reader, xla_computation *computation, xla_instr *instr, xla_marks marks)
{
    if (instr->form == XLA_START && (instr->op == HLO_OP_SEND || instr->op == HLO_OP_RECV))
        set_transfer_pairs(reader, instr);
    instr->operand_count = reader->operands.count - marks.operands;
    instr->callee_count = reader->callees.count - marks.callees;
    instr->attr_count = reader->attrs.count - marks.attrs;
    instr->operands = keep_tail(reader, reader->operands.at, marks.operands, instr->operand_count, sizeof(void *));
    instr->callees = keep_tail(reader, reader->callees.at, marks.callees, instr->callee_count, sizeof(void *));
    instr->attrs = keep_tail(reader, reader->attrs.at, marks.attrs, instr->attr_count, sizeof(hlo_attr));
    reader->operands.count = marks.operands;
    reader->callees.count = marks.callees;
    reader->attrs.count = marks.attrs;
    if (!xla_ok(reader))
        return;
    for (size_t i = 0; i < instr->operand_count; i++)
        instr->operands[i]->is_used = true;
    *(computation->last ? &computation->last->next : &computation->first) = instr;
    computation->last = instr;
    computation->parameter_count += instr->form == XLA_PARAMETER;
}

static void set(xla_reader *reader, hlo_opcode op, int index, hlo_attr_kind kind, const void *data, size_t count)
{
    (void)XLA_PUSH(reader, &reader->attrs, (hlo_attr){hlo_ops[op].attrs[index].name, kind, count, data});
}

void hlo_xla_set_ints(xla_reader *reader, hlo_opcode op, int index, hlo_list list)
{
    set(reader, op, index, HLO_ATTR_INTS, list.at, (size_t)list.count);
}

void hlo_xla_set_int(xla_reader *reader, hlo_opcode op, int index, int64_t value)
{
    set(reader, op, index, HLO_ATTR_INTS, hlo_xla_copy(reader, &value, sizeof value), 1);
}

void hlo_xla_set_float(xla_reader *reader, hlo_opcode op, int index, double value)
{
    set(reader, op, index, HLO_ATTR_FLOAT, hlo_xla_copy(reader, &value, sizeof value), 1);
}

void hlo_xla_set_text(xla_reader *reader, hlo_opcode op, int index, xla_chars text)
{
    set(reader, op, index, HLO_ATTR_TEXT, text.at, text.length);
}

void hlo_xla_deal_ints(xla_reader *reader, hlo_opcode op, int index, size_t ways, size_t first)
{
    size_t count = (reader->ints.count - first) / ways;

    for (size_t way = 0; way < ways; way++) {
        int64_t *list = hlo_xla_room(reader, count, sizeof *list);
        for (size_t i = 0; list && i < count; i++)
            list[i] = reader->ints.at[first + i * ways + way];
        set(reader, op, index + (int)way, HLO_ATTR_INTS, list, count);
    }
    reader->ints.count = first;
}

void hlo_xla_set_composite(xla_reader *reader, xla_chars key, xla_chars value)
{
    int64_t version = 0;

    if (xla_equals(key, "composite.name")) {
        hlo_xla_set_text(reader, HLO_OP_COMPOSITE, COMPOSITE_NAME, value);
    } else if (xla_equals(key, "composite.attributes")) {
        hlo_xla_set_text(reader, HLO_OP_COMPOSITE, COMPOSITE_ATTRIBUTES, value);
    } else if (xla_equals(key, "composite.version")) {
        for (size_t i = 0; i < value.length && value.at[i] >= '0' && value.at[i] <= '9'; i++)
            version = hlo_min(version * 10 + (value.at[i] - '0'), INT32_MAX);
        hlo_xla_set_int(reader, HLO_OP_COMPOSITE, COMPOSITE_VERSION, version);
    }
}

void hlo_xla_set_elided(xla_reader *reader, xla_instr *instr)
{
    instr->op = HLO_OP_CUSTOM_CALL;
    hlo_xla_set_text(reader, instr->op, CALL_TARGET, (xla_chars){XLA_ELIDED, sizeof XLA_ELIDED - 1});
}

hlo_type hlo_xla_array_type(xla_reader *reader, hlo_dtype dtype, size_t first)
{
    size_t rank = (reader->ints.count - first) / 2;
    int64_t dims[HLO_MAX_RANK], bounds[HLO_MAX_RANK];
    bool is_bounded = false;

    reader->ints.count = first;
    if (rank > reader->config->max_rank)
        return hlo_builder_fail(reader->builder, HLO_LIMIT, "rank %zu exceeds the limit of %" PRIu64, rank,
                                reader->config->max_rank);
    for (size_t d = 0; d < rank; d++) {
        dims[d] = reader->ints.at[first + 2 * d];
        bounds[d] = reader->ints.at[first + 2 * d + 1];
        is_bounded |= bounds[d] != HLO_DYNAMIC;
    }

    hlo_type type = hlo_tensor_type(reader->builder, dtype, (int)rank, rank ? dims : NULL);
    return is_bounded ? hlo_bounded_type(reader->builder, type, bounds) : type;
}

hlo_type hlo_xla_tuple_type(xla_reader *reader, size_t first)
{
    size_t count = reader->types.count - first;

    reader->types.count = first;
    return hlo_tuple_type(reader->builder, count ? reader->types.at + first : NULL, count);
}

/* "file:line", or nothing if there is no file. */
static xla_chars source_text(xla_reader *reader, xla_chars file, int64_t line)
{
    enum { LINE_ROOM = 24 };
    char *text = file.length ? hlo_xla_room(reader, file.length + LINE_ROOM, 1) : NULL;

    if (!text)
        return (xla_chars){0};
    memcpy(text, file.at, file.length);
    hlo_append(text + file.length, LINE_ROOM, ":%" PRId64, line);
    return (xla_chars){text, file.length + strlen(text + file.length)};
}

#define BY_ID(table, id) ((id) > 0 && (uint64_t)(id) <= (table).count ? (table).at[(id)-1] : (xla_chars){0})

void hlo_xla_add_location(xla_reader *reader, int64_t file_id, int64_t line)
{
    xla_chars source = source_text(reader, BY_ID(reader->files, file_id), line);

    (void)XLA_PUSH(reader, &reader->locations, source);
}

void hlo_xla_add_frame(xla_reader *reader, int64_t location_id)
{
    (void)XLA_PUSH(reader, &reader->frames, BY_ID(reader->locations, location_id));
}

void hlo_xla_set_source(xla_reader *reader, xla_instr *instr, xla_chars file, int64_t line, int64_t frame_id)
{
    xla_chars source = file.length ? source_text(reader, file, line) : BY_ID(reader->frames, frame_id);

    instr->place.source = source.at;
    instr->place.source_length = source.length;
}
