#include "run/version1/migrate.h"

#include <string.h>

#include "op/rule.h"
#include "run/kernels.h"
#include "run/version1/tile_ops.h"

enum { OLD_CALL_ATTRS = CALL_OPERAND_LAYOUTS };

typedef struct {
    hlo_function unit;   /* whose frame it runs in; 0 if nothing uses it */
    int64_t extra_bytes; /* that it and its regions need after the old frame */
} function_room;

typedef struct {
    const hlo_config *config;
    hlo_diag *diag;
    /* A copy of all but the constants. The pool, the values and the kernels grow, and so lie elsewhere. */
    hlo_image_header *image;
    hlo_program program;
    HLO_VECTOR(int64_t) pool;
    HLO_VECTOR(hlo_value_record) values;
    uint16_t kernels[HLO_MOST_KERNEL_IDS];
    size_t kernel_count;
    hlo_tile_needs needs;
    hlo_instr *instrs, *old_instrs;
    function_room *rooms;
    hlo_translation translation;
    bool has_failed; /* for want of memory */
} migration;

/* Has the graph and the header show the growing tables as they are now. */
static hlo_status show_tables(migration *m)
{
    m->program.graph.pool = m->pool.at;
    m->program.graph.values = m->values.at;
    m->image->sections[HLO_SECTION_POOL].size = m->pool.count * sizeof *m->pool.at;
    m->image->sections[HLO_SECTION_VALUES].size = m->values.count * sizeof *m->values.at;
    return m->has_failed || m->pool.count > INT32_MAX ? hlo_out_of_memory(m->diag) : HLO_OK;
}

static int64_t add_list(migration *m, const int64_t *items, size_t count)
{
    int64_t list = (int64_t)m->pool.count;

    if (count == 0)
        return 0;
    m->has_failed |= !HLO_PUSH(m->config, &m->pool, (int64_t)count) || !HLO_EXTEND(m->config, &m->pool, items, count);
    return list;
}

static int64_t add_number(migration *m, int64_t number)
{
    return add_list(m, &number, 1);
}

/* Gives a list of -1 items for what is no list. */
static hlo_list old_list(const migration *m, int64_t index)
{
    int64_t count = (int64_t)m->pool.count;

    if (index < 0 || index >= count || m->pool.at[index] < 0 || m->pool.at[index] >= count - index)
        return (hlo_list){NULL, -1};
    return (hlo_list){m->pool.at + index + 1, (int)m->pool.at[index]};
}

static void complete_custom_call(migration *m, hlo_instr *instr)
{
    const hlo_op_info *info = &hlo_ops[HLO_OP_CUSTOM_CALL];
    int64_t attrs[HLO_MAX_ATTRS] = {0};

    if (old_list(m, instr->attrs).count != OLD_CALL_ATTRS)
        return;
    memcpy(attrs, old_list(m, instr->attrs).at, OLD_CALL_ATTRS * sizeof *attrs);
    for (int i = OLD_CALL_ATTRS; i < info->attr_count; i++) {
        if (info->attrs[i].form == HLO_IS_TEXT)
            attrs[i] = add_list(m, (const int64_t[]){0, 0}, 2);
        else if (info->attrs[i].form == HLO_IS_INT)
            attrs[i] = add_number(m, info->attrs[i].fallback);
    }
    instr->attrs = (uint32_t)add_list(m, attrs, (size_t)info->attr_count);
}

/* Meanwhile an op without attributes stands in for each old one, and no instruction has a kernel. */
static hlo_status verify_old_tables(migration *m)
{
    for (size_t i = 1; i < hlo_record_count(m->image, HLO_SECTION_INSTRS); i++) {
        hlo_instr *instr = &m->instrs[i];
        m->old_instrs[i] = *instr;
        instr->kernel = 0;
        HLO_EXPECT(m->diag, instr->op < HLO_OP_TILE_LOOP, "version 1 has no op number %d", instr->op);
        if (instr->op == HLO_OP_CUSTOM_CALL)
            complete_custom_call(m, instr);
        if (hlo_old_attr_count(instr->op) >= 0) {
            instr->op = HLO_OP_TUPLE;
            instr->attrs = 0;
        }
    }
    m->image->sections[HLO_SECTION_KERNELS].size = sizeof(uint16_t);
    HLO_TRY(show_tables(m));
    return hlo_verify_tables(m->config, &m->program, m->diag);
}

static hlo_status replace_tile_op(migration *m, const hlo_instr *old, hlo_instr *instr)
{
    const hlo_translation *new_op = &m->translation;
    hlo_list lists = old_list(m, old->attrs), old_attrs[HLO_OLD_ATTRS];
    int64_t attrs[HLO_MAX_ATTRS] = {0};

    HLO_EXPECT(m->diag, lists.count == hlo_old_attr_count(old->op), "an op of version 1 lacks its attributes");
    for (int i = 0; i < lists.count; i++) {
        old_attrs[i] = old_list(m, lists.at[i]);
        HLO_EXPECT(m->diag, old_attrs[i].count >= 0, "an op of version 1 has an attribute that is no list");
    }
    HLO_TRY(hlo_translate_tile_op(m->config, &(hlo_node){&m->program.graph, old}, old_attrs, &m->translation, m->diag));
    attrs[TILE_NESTS] = add_list(m, new_op->nests.at, new_op->nests.count);
    attrs[TILE_THREADS] = add_number(m, new_op->threads);
    attrs[TILE_THREAD_BYTES] = add_number(m, new_op->thread_bytes);
    attrs[TILE_SPARE] = add_number(m, new_op->spare_bytes);
    attrs[TILE_REPLACEABLE] = add_number(m, new_op->replaceable);
    if (new_op->op == HLO_OP_TILE_LOOP) {
        attrs[TILE_SLICES] = add_number(m, new_op->slices);
        attrs[TILE_TURNS] = add_number(m, 1);
        attrs[TILE_FLAG] = add_number(m, -1);
    } else {
        attrs[TILE_PLAN] = add_list(m, new_op->plan.at, new_op->plan.count);
    }
    instr->op = (uint16_t)new_op->op;
    instr->attrs = (uint32_t)add_list(m, attrs, (size_t)hlo_ops[new_op->op].attr_count);
    return show_tables(m);
}

/* A function comes before all that use it. */
static void find_units(migration *m)
{
    const hlo_graph *graph = &m->program.graph;

    m->rooms[m->image->entry].unit = m->image->entry;
    for (hlo_function f = m->image->entry; f > 0; f--) {
        for (size_t i = 0; m->rooms[f].unit && i < graph->functions[f].body.count; i++) {
            hlo_node op = hlo_body_node(graph, &graph->functions[f], i);
            for (int r = 0; r < hlo_region_count(&op); r++)
                m->rooms[hlo_region_id(&op, r)].unit = hlo_has_callees(&op) ? hlo_region_id(&op, r) : m->rooms[f].unit;
        }
    }
}

static hlo_status choose_kernel(migration *m, const hlo_node *op, hlo_instr *instr)
{
    unsigned id = hlo_kernel_id(op);

    if (id == 0 && instr->op >= HLO_OP_TILE_ARGMAX)
        return hlo_fail(m->diag, HLO_UNSUPPORTED, "the image needs the tile path, which this build lacks");
    if (id == 0 || !hlo_has_work(op))
        return HLO_OK;
    for (instr->kernel = 1; instr->kernel < m->kernel_count && m->kernels[instr->kernel] != id;)
        instr->kernel++;
    if (instr->kernel == m->kernel_count)
        m->kernels[m->kernel_count++] = (uint16_t)id;
    return HLO_OK;
}

/* Ops take turns with the bytes after the old frame, but an op's scratch is in use while its regions run. */
static hlo_status provide_scratch(migration *m, hlo_function function, hlo_instr *instr, int64_t needed)
{
    const hlo_graph *graph = &m->program.graph;
    const hlo_node op = {graph, instr};
    function_room *room = &m->rooms[function];
    int64_t end = 0;

    for (int r = 0; r < hlo_region_count(&op) && !hlo_has_callees(&op); r++)
        end = hlo_max(end, m->rooms[hlo_region_id(&op, r)].extra_bytes);
    if (needed > (instr->scratch ? hlo_shape_bytes(hlo_value_shape(graph, instr->scratch)) : 0)) {
        int64_t words = hlo_ceil_div(hlo_min(needed, HLO_MAX_ARENA_BYTES), sizeof(uint64_t));
        const int64_t type[] = {[HLO_TYPE_DTYPE] = HLO_U64, [HLO_TYPE_COUNT] = words, [HLO_TYPE_DIMS] = words};
        hlo_value_record scratch = {(hlo_type)add_list(m, type, HLO_COUNT(type)), .home = HLO_HOME_FRAME,
                                    .offset = graph->functions[room->unit].frame_size + (uint64_t)end};
        instr->scratch = (uint32_t)m->values.count;
        m->has_failed |= !HLO_PUSH(m->config, &m->values, scratch);
        m->image->max_rank += m->image->max_rank == 0;
        end += words * (int64_t)sizeof(uint64_t);
    }
    room->extra_bytes = hlo_max(room->extra_bytes, end);
    if (graph->functions[room->unit].frame_size + (uint64_t)end > m->config->max_arena_bytes)
        return hlo_fail(m->diag, HLO_LIMIT, "the image's arena exceeds the limit");
    return show_tables(m);
}

static hlo_status complete_function(migration *m, hlo_function function)
{
    hlo_function_record *record = (hlo_function_record *)&m->program.graph.functions[function];

    for (size_t i = 0; i < record->body.count; i++) {
        hlo_instr *instr = &m->instrs[hlo_span_id(&m->program.graph, record->body, i)];
        const hlo_node op = {&m->program.graph, instr};
        hlo_rule rule = {.op = &op, .diag = m->diag, .in_program = true, .needs = &m->needs};
        HLO_EXPECT(m->diag,
                   hlo_kernel_id(&op) || instr->op == HLO_OP_JUMP || instr->op == HLO_OP_CALL ||
                       instr->op >= HLO_OP_TILE_ARGMAX,
                   "a %s has no kernel", hlo_op_short_name(hlo_opcode_of(&op)));
        HLO_TRY(choose_kernel(m, &op, instr));
        if (hlo_apply_rule(&rule) != HLO_OK) {
            hlo_report_context(m->diag, "the image is malformed: %s: ", hlo_op_short_name(hlo_opcode_of(&op)));
            return HLO_INVALID;
        }
        HLO_TRY(provide_scratch(m, function, instr, rule.scratch));
    }
    if (m->rooms[function].unit == function)
        record->frame_size += (uint64_t)m->rooms[function].extra_bytes;
    return HLO_OK;
}

static hlo_status write_program(migration *m, const void *constants, hlo_program **program)
{
    hlo_image_header header = *m->image;
    const void *tables[HLO_SECTION_COUNT];
    char *image;

    for (int i = 0; i < HLO_SECTION_CONSTANTS; i++)
        tables[i] = hlo_section(m->image, i);
    tables[HLO_SECTION_POOL] = m->pool.at;
    tables[HLO_SECTION_VALUES] = m->values.at;
    tables[HLO_SECTION_KERNELS] = m->kernels;
    tables[HLO_SECTION_CONSTANTS] = constants;
    m->kernel_count += hlo_list_needs(&m->needs, m->kernels + m->kernel_count);
    header.sections[HLO_SECTION_KERNELS].size = m->kernel_count * sizeof *m->kernels;
    header.version = HLO_IMAGE_VERSION;
    header.checksum = 0;
    hlo_place_sections(&header);
    *program = hlo_allocate_program(m->config, m->kernel_count, header.size, &image);
    if (!*program)
        return hlo_out_of_memory(m->diag);
    hlo_fill_sections(image, &header, tables);
    hlo_bind_program(*program, m->config, (const void *)image);
    return HLO_OK;
}

static hlo_status copy_tables(migration *m, const hlo_image_header *header, const void *bytes)
{
    size_t size = (size_t)header->sections[HLO_SECTION_CONSTANTS].offset;

    m->image = hlo_allocate(m->config, size, 1);
    m->old_instrs = hlo_allocate(m->config, hlo_record_count(header, HLO_SECTION_INSTRS), sizeof *m->old_instrs);
    m->rooms = hlo_allocate(m->config, hlo_record_count(header, HLO_SECTION_FUNCTIONS), sizeof *m->rooms);
    if (!m->image || !m->old_instrs || !m->rooms)
        return hlo_out_of_memory(m->diag);
    memcpy(m->image, bytes, size);
    *m->image = *header;
    if (!hlo_host_is_little_endian())
        hlo_swap_tables(m->image, bytes, header);
    hlo_program_attach(&m->program, m->image, NULL, NULL);
    m->instrs = (hlo_instr *)m->program.graph.instrs;
    m->has_failed =
        !HLO_EXTEND(m->config, &m->pool, m->program.graph.pool, hlo_record_count(header, HLO_SECTION_POOL)) ||
        !HLO_EXTEND(m->config, &m->values, m->program.graph.values, hlo_record_count(header, HLO_SECTION_VALUES));
    return show_tables(m);
}

static hlo_status migrate(migration *m, const hlo_image_header *header, const void *bytes, hlo_program **program)
{
    HLO_TRY(copy_tables(m, header, bytes));
    HLO_TRY(verify_old_tables(m));
    for (size_t i = 1; i < hlo_record_count(header, HLO_SECTION_INSTRS); i++)
        if (hlo_old_attr_count(m->old_instrs[i].op) >= 0)
            HLO_TRY(replace_tile_op(m, &m->old_instrs[i], &m->instrs[i]));
    find_units(m);
    for (hlo_function function = 1; function <= header->entry; function++)
        if (m->rooms[function].unit)
            HLO_TRY(complete_function(m, function));
    return write_program(m, (const char *)bytes + header->sections[HLO_SECTION_CONSTANTS].offset, program);
}

hlo_status hlo_migrate_version1(const hlo_config *config, const hlo_image_header *header, const void *bytes,
                                hlo_program **program, hlo_diag *diag)
{
    migration m = {.config = config, .diag = diag, .kernel_count = 1};
    hlo_status status = migrate(&m, header, bytes, program);
    void *blocks[] = {
        m.image, m.pool.at, m.values.at, m.old_instrs, m.rooms, m.translation.nests.at, m.translation.plan.at};

    for (size_t i = 0; i < HLO_COUNT(blocks); i++)
        hlo_release(config, blocks[i]);
    return status;
}
