/* Collects nests, and the memory that they use, into one op. */
#include "plan/tile/fuse/fuser.h"

static hlo_slot *add_slot(hlo_fuser *fuser, hlo_slot slot)
{
    if (!hlo_builder_ok(fuser->copier->to, HLO_PUSH(hlo_fuser_config(fuser), &fuser->block.slots, slot)))
        return NULL;
    fuser->values[slot.value].slot = (uint32_t)fuser->block.slots.count;
    return &fuser->block.slots.at[fuser->block.slots.count - 1];
}

hlo_slot *hlo_slot_of(hlo_fuser *fuser, hlo_value value)
{
    uint32_t slot = fuser->values[value].slot;

    return slot ? &fuser->block.slots.at[slot - 1] : add_slot(fuser, (hlo_slot){value, value, false, 0, 0});
}

void hlo_give_slot(hlo_fuser *fuser, hlo_value value, hlo_value in_place_of)
{
    hlo_slot *slot = in_place_of ? hlo_slot_of(fuser, in_place_of) : add_slot(fuser, (hlo_slot){0, value, true, 0, 0});

    if (!slot)
        return;
    fuser->values[slot->value].slot = 0;
    fuser->values[value].slot = (uint32_t)(slot - fuser->block.slots.at) + 1;
    fuser->values[value].is_stored = true;
    slot->value = value;
    slot->is_written = true;
}

void hlo_add_to_block(hlo_fuser *fuser, const hlo_nests *nests)
{
    hlo_nests *all = &fuser->block.nests;
    size_t first = all->items.count;

    if (!hlo_builder_ok(fuser->copier->to,
                        HLO_EXTEND(hlo_fuser_config(fuser), &all->items, nests->items.at, nests->items.count)))
        return;

    hlo_list added = {all->items.at + first, (int)nests->items.count};
    HLO_EACH_NEST (nest, added) {
        for (ptrdiff_t v = 0; v < nest->view_count; v++) {
            hlo_tile_view *view = (hlo_tile_view *)hlo_nest_view(nest, v);
            hlo_slot *slot = view->source < HLO_SOURCE_RESULTS
                                 ? NULL
                                 : hlo_slot_of(fuser, (hlo_value)(view->source - HLO_SOURCE_RESULTS));
            view->source = slot ? HLO_SOURCE_RESULTS + (slot - fuser->block.slots.at) : view->source;
        }
    }
    fuser->block.label = fuser->copier->to->label;
    all->count += nests->count;
    all->work = hlo_saturating_add(all->work, nests->work);
    all->is_ordered |= nests->is_ordered;
}

/* ---- The op ---- */

typedef struct {
    const hlo_builder *builder;
    hlo_value *operands;
    hlo_type *types;
    int64_t *updated, *replaceable;
    int operand_count, result_count;
    int64_t spare_bytes;
} signature;

static bool is_result(const hlo_fuser *fuser, const hlo_slot *slot)
{
    return slot->is_written && (slot->first || fuser->values[slot->value].last_need > fuser->now);
}

/* Gives each slot its source. What is written but not needed after the op lies in its spare bytes. */
static void place_slots(hlo_fuser *fuser, signature *op)
{
    hlo_slot *slots = fuser->block.slots.at, *end = slots + fuser->block.slots.count;
    int results = 0;

    for (const hlo_slot *slot = slots; slot < end; slot++)
        results += is_result(fuser, slot);
    for (hlo_slot *slot = slots; slot < end; slot++) {
        hlo_shape shape = hlo_fused_shape(fuser, slot->value);
        slot->source = HLO_SOURCE_RESULTS + results + op->operand_count;
        if (is_result(fuser, slot)) {
            op->types[op->result_count] = hlo_shape_type(fuser->copier->to, shape);
            op->updated[op->result_count] = slot->first ? op->operand_count : -1;
            slot->source = HLO_SOURCE_RESULTS + op->result_count++;
        } else if (slot->is_written) {
            slot->source = HLO_SOURCE_SPARE;
            slot->offset = op->spare_bytes;
            op->spare_bytes += hlo_align_up(hlo_shape_bytes(shape), HLO_TILE_BYTES);
        }
        if (slot->first)
            op->operands[op->operand_count++] = fuser->copier->values[slot->first];
    }
}

/* Gives the most scratch that any nest needs. */
static int64_t point_views_at_sources(const hlo_block_of_nests *block)
{
    hlo_list plan = hlo_plan_of(&block->nests);
    int64_t most = 0;

    HLO_EACH_NEST (nest, plan) {
        for (ptrdiff_t v = 0; v < nest->view_count; v++) {
            hlo_tile_view *view = (hlo_tile_view *)hlo_nest_view(nest, v);
            if (view->source < HLO_SOURCE_RESULTS)
                continue;
            view->offset += block->slots.at[view->source - HLO_SOURCE_RESULTS].offset;
            view->source = block->slots.at[view->source - HLO_SOURCE_RESULTS].source;
        }
        most = hlo_max(most, hlo_nest_scratch(nest));
    }
    return most;
}

/* Nests that take turns by slices run in no order that one could rely on. Nor does a loop read its operands
 * just once. */
static void find_replaceable(const hlo_block_of_nests *block, const hlo_block_op *how, const signature *op)
{
    int64_t operands = HLO_SOURCE_RESULTS + op->result_count;

    if (block->stays_open || block->nests.count == 0 || (how->is_cut && block->nests.count > 1))
        return;
    for (int r = 0; r < op->result_count; r++)
        for (int i = how->fixed_operands; i < op->operand_count && i < HLO_TILE_VIEWS - 1 && op->updated[r] < 0; i++)
            if (hlo_shape_bytes(hlo_shape_of_value(op->builder, op->operands[i])) ==
                hlo_shape_bytes(hlo_type_shape(hlo_builder_graph(op->builder), op->types[r])))
                op->replaceable[r] |=
                    (int64_t)hlo_may_take_place_of(&block->nests, HLO_SOURCE_RESULTS + r, operands + i, how->is_cut)
                    << i;
}

static void empty_block(hlo_fuser *fuser, hlo_value first_result)
{
    hlo_block_of_nests *block = &fuser->block;

    for (const hlo_slot *slot = block->slots.at; slot < block->slots.at + block->slots.count; slot++) {
        if (first_result && is_result(fuser, slot))
            fuser->copier->values[slot->value] = first_result + (hlo_value)(slot->source - HLO_SOURCE_RESULTS);
        fuser->values[slot->value].slot = 0;
    }
    block->slots.count = block->nests.items.count = 0;
    block->nests.count = block->nests.work = 0;
    block->nests.is_ordered = block->stays_open = false;
}

static hlo_value build_op(hlo_fuser *fuser, const hlo_block_op *how, signature *op)
{
    hlo_block_of_nests *block = &fuser->block;
    hlo_builder *builder = fuser->copier->to;
    int64_t nest_bytes = point_views_at_sources(block);
    int64_t table_bytes = (HLO_SOURCE_RESULTS + op->result_count + op->operand_count) * 2 * HLO_POINTER_BYTES;
    uint32_t label = builder->label;

    find_replaceable(block, how, op);

    hlo_attr attrs[] = {
        hlo_list_attr("nests", hlo_plan_of(&block->nests)),
        HLO_INTS("threads", how->threads),
        HLO_INTS("thread_bytes", hlo_align_up(how->work_bytes + nest_bytes + table_bytes, HLO_TILE_BYTES)),
        HLO_INTS("spare_bytes", op->spare_bytes),
        hlo_list_attr("updated", (hlo_list){op->updated, op->result_count}),
        hlo_list_attr("replaceable", (hlo_list){op->replaceable, op->result_count}),
        {NULL, HLO_ATTR_RESULTS, (size_t)op->result_count, op->types},
        how->attrs[0],
        how->attrs[1],
        how->attrs[2]};
    builder->label = block->label;

    hlo_value first = hlo_build(builder, how->op, op->operands, (size_t)op->operand_count, attrs,
                                HLO_COUNT(attrs) - HLO_COUNT(how->attrs) + how->attr_count);
    builder->label = label;
    return first;
}

void hlo_close_block_as(hlo_fuser *fuser, const hlo_block_op *how)
{
    hlo_copier *copier = fuser->copier;
    size_t most = fuser->block.slots.count;
    signature op = {.builder = copier->to,
                    .operands = hlo_copier_room(copier, most, sizeof(hlo_value)),
                    .types = hlo_copier_room(copier, most, sizeof(hlo_type)),
                    .updated = hlo_copier_room(copier, most, sizeof(int64_t)),
                    .replaceable = hlo_copier_room(copier, most, sizeof(int64_t))};

    if (hlo_builder_ok(copier->to, true))
        place_slots(fuser, &op);
    empty_block(fuser, op.result_count > 0 ? build_op(fuser, how, &op) : 0);
}

/* Nests that write side by side take turns, in slices that stay in the second-level cache. */
static int64_t slices_for(const hlo_fuser *fuser, int64_t threads)
{
    enum { SLICE_BYTES = 1 << 17, BYTES_FOR_EACH_NEST = 1024 };
    const hlo_block_of_nests *block = &fuser->block;
    int64_t bytes = 0;

    if (block->nests.count <= 1 || block->nests.is_ordered || hlo_is_for_microcontroller(fuser->copier))
        return threads;
    for (const hlo_slot *slot = block->slots.at; slot < block->slots.at + block->slots.count; slot++)
        bytes += slot->is_written && !slot->first ? hlo_shape_bytes(hlo_fused_shape(fuser, slot->value)) : 0;
    return threads *
           hlo_clamp(1, bytes / threads / hlo_max(SLICE_BYTES, block->nests.count * BYTES_FOR_EACH_NEST), INT16_MAX);
}

void hlo_close_block_of_turns(hlo_fuser *fuser, int64_t turns, int flag)
{
    const hlo_nests *nests = &fuser->block.nests;
    int64_t threads = nests->is_ordered ? 1 : hlo_threads_for(fuser->copier, nests->work);
    int64_t slices = slices_for(fuser, threads);
    hlo_block_op loop = {HLO_OP_TILE_LOOP,
                         threads,
                         turns > 1 ? hlo_turns_work(hlo_plan_of(nests)) : 0,
                         {HLO_INTS("slices", slices), HLO_INTS("turns", turns), HLO_INTS("flag", flag)},
                         3,
                         0,
                         slices > 1};

    if (fuser->block.slots.count > 0)
        hlo_close_block_as(fuser, &loop);
}

void hlo_close_block(hlo_fuser *fuser)
{
    hlo_close_block_of_turns(fuser, 1, -1);
}
