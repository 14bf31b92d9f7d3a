/* Chooses which values are stored, and by which group.
 *
 * A forward sweep sums up the tree of ops under each value. Then a backward sweep meets each value after all its users,
 * which have left demands on it. The value is computed inline if that costs little more than computing it once; its
 * demands then pass on to its operands. Otherwise it is stored, on the way by the first group that wants all of it, by
 * a sibling that reads the same, or as the root of a new group. */
#include "plan/tile/fuse/fuser.h"

enum { MOST_DEMANDS = 8, STEPS_IN_A_GROUP = 200, CHEAP_TREE = 4, MOST_STORED = 7, SIBLING_DEPTH = 2 };
#define NEVER UINT32_MAX

/* A group's wish for some of a value's elements. */
typedef struct {
    hlo_value root;
    uint32_t route; /* tells apart the ways through views from the root; 0 if there is none in between */
    int64_t count;
} demand;

typedef struct {
    hlo_effort effort;
    /* Of the tree under it, down to values that are surely stored. */
    int tree_steps;
    int64_t tree_bytes; /* that it reads */
    uint32_t deadline;  /* the first position at which something that it reads is updated in place */
    hlo_value product;  /* the last one that it is an elementwise function of */
    bool has_narrowed;  /* since that product */

    uint32_t updated_at; /* the first position at which it is itself updated in place */
    bool has_other_user; /* than elementwise ops */
    uint32_t first_need; /* in memory */
    demand demands[MOST_DEMANDS];
    int demand_count;
    int group_steps, stored_count; /* of a root */
} facts;

typedef struct {
    hlo_fuser *fuser;
    facts *facts;
} chooser;

static uint32_t earlier(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static hlo_value_kind kind_of(const chooser *c, hlo_value value)
{
    return c->fuser->values[value].kind;
}

static bool can_be_computed_inline(hlo_value_kind kind)
{
    return kind >= HLO_IS_ALIAS && kind <= HLO_IS_TAKE;
}

static int64_t count_of(const chooser *c, hlo_value value)
{
    return hlo_fused_shape(c->fuser, value).count;
}

/* ---- Forward ---- */

static void note_uses(const chooser *c, const hlo_node *op, uint32_t position)
{
    hlo_opcode opcode = hlo_opcode_of(op);

    for (int i = 0; i < hlo_operand_count(op); i++) {
        facts *operand = &c->facts[hlo_unreshaped(c->fuser->module, hlo_operand_value(op, i))];
        operand->has_other_user |= hlo_ops[opcode].role != HLO_ROLE_ELEMENTWISE && opcode != HLO_OP_RESHAPE;
        if (opcode == HLO_OP_WHILE || hlo_updated_operand(op, 0) == i)
            operand->updated_at = earlier(operand->updated_at, position);
    }
}

static void sum_up_tree(const chooser *c, const hlo_node *op, hlo_value value, uint32_t position)
{
    hlo_value_kind kind = kind_of(c, value);
    hlo_shape shape = hlo_result_shape(op, 0);
    facts *tree = &c->facts[value];

    tree->tree_steps = tree->effort.is_costly ? STEPS_IN_A_GROUP : kind >= HLO_IS_ELEMENTWISE;
    tree->product = kind == HLO_IS_PRODUCT ? value : 0;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        const facts *under = &c->facts[hlo_operand_value(op, i)];
        bool is_tree = can_be_computed_inline(kind_of(c, hlo_operand_value(op, i)));
        int64_t bytes = is_tree ? under->tree_bytes : hlo_shape_bytes(hlo_operand_shape(op, i));
        /* A part of a tensor reads a part of what that is made of. */
        bytes /= hlo_max(hlo_operand_shape(op, i).count / shape.count, 1);
        tree->tree_steps = (int)hlo_min(tree->tree_steps + (is_tree ? under->tree_steps : 0), STEPS_IN_A_GROUP);
        tree->tree_bytes = hlo_saturating_add(tree->tree_bytes, bytes);
        if (under->updated_at > position && !hlo_repeated_element(c->fuser->module, hlo_operand_value(op, i)))
            tree->deadline = earlier(tree->deadline, under->updated_at);
        if (is_tree && under->deadline > position)
            tree->deadline = earlier(tree->deadline, under->deadline);
        if ((kind == HLO_IS_ELEMENTWISE || hlo_opcode_of(op) == HLO_OP_RESHAPE) && !under->has_other_user &&
            under->product > tree->product) {
            tree->product = under->product;
            tree->has_narrowed = under->has_narrowed || hlo_dtypes[hlo_operand_shape(op, i).dtype].bytes < 4;
        }
    }
}

static void go_forward(const chooser *c)
{
    const hlo_store *store = &c->fuser->module->store;
    const bool *live = c->fuser->copier->live;

    for (size_t value = 0; value < store->values.count; value++) {
        c->facts[value].updated_at = c->facts[value].deadline = c->facts[value].first_need = NEVER;
        c->fuser->values[value].is_stored = true;
    }
    for (uint32_t i = 1; i < store->instrs.count; i++)
        if (live[i])
            note_uses(c, &(hlo_node){&store->graph, &store->instrs.at[i]}, i);
    for (uint32_t i = 1; i < store->instrs.count; i++) {
        hlo_node op = {&store->graph, &store->instrs.at[i]};
        if (!live[i] || hlo_result_count(&op) != 1)
            continue;

        hlo_value value = hlo_result_value(&op, 0);
        hlo_fused_value *fused = &c->fuser->values[value];
        fused->kind = hlo_kind_of(c->fuser, &op, &c->facts[value].effort);
        fused->is_stored = fused->kind <= HLO_IS_CONSTANT;
        if (!fused->is_stored)
            sum_up_tree(c, &op, value, i);
    }
}

/* ---- Leaving demands ---- */

/* A value that a region captures is needed for as long as the region's op runs. */
static void note_need(const chooser *c, hlo_value value, uint32_t position)
{
    const hlo_fuser *fuser = c->fuser;

    while (position != NEVER && fuser->functions[position] != hlo_function_of(fuser->module, value))
        position = fuser->owners[fuser->functions[position]];
    if (c->fuser->values[value].last_need < position)
        c->fuser->values[value].last_need = position;
}

/* The last position stands for the results of a function. */
static void need_in_memory(const chooser *c, hlo_value value, uint32_t position)
{
    c->facts[value].first_need = earlier(c->facts[value].first_need, earlier(position, NEVER - 1));
    note_need(c, value, position);
}

/* A view that is wanted in too many ways passes that on, rather than being stored itself. */
static void need_under_views(const chooser *c, hlo_value value, uint32_t position)
{
    for (int followed = 0; followed < HLO_MOST_VIEWS_FOLLOWED; followed++) {
        hlo_node op = hlo_definition(c->fuser->module, value);
        if (kind_of(c, value) != HLO_IS_VIEW && kind_of(c, value) != HLO_IS_ALIAS)
            break;
        note_need(c, value, position);
        value = hlo_operand_value(&op, 0);
    }
    need_in_memory(c, value, position);
}

static void add_demand(const chooser *c, hlo_value value, demand wish)
{
    facts *wanted = &c->facts[value];
    uint32_t position = hlo_position_of(c->fuser, wish.root);

    if (hlo_repeated_element(c->fuser->module, value))
        return;
    note_need(c, value, position);
    for (int i = 0; i < wanted->demand_count; i++)
        if (wanted->demands[i].root == wish.root && wanted->demands[i].route == wish.route)
            return;
    if (wanted->demand_count < MOST_DEMANDS)
        wanted->demands[wanted->demand_count++] = wish;
    else
        need_under_views(c, value, position);
    c->facts[wish.root].group_steps += !can_be_computed_inline(kind_of(c, value));
}

static uint32_t route_through(uint32_t route, hlo_value view, int operand)
{
    const uint32_t scrambler = 0x9e3779b1;

    return ((route * scrambler + view) * scrambler + (uint32_t)operand) << 1 | 1;
}

/* A few equal pieces are made side by side in one nest, and so share what they have in common. */
static void demand_pieces(const chooser *c, const hlo_node *op, demand wish)
{
    enum { FEW_PIECES = 4 };
    hlo_value value = hlo_result_value(op, 0);
    bool are_together = hlo_operand_count(op) <= FEW_PIECES;

    for (int i = 1; i < hlo_operand_count(op); i++)
        are_together &= hlo_operand_shape(op, i).count == hlo_operand_shape(op, 0).count;
    for (int i = 0; i < hlo_operand_count(op); i++) {
        double share = (double)hlo_operand_shape(op, i).count / (double)count_of(c, value);
        if (share > 0)
            add_demand(c, hlo_operand_value(op, i),
                       (demand){wish.root, route_through(wish.route, value, are_together ? 0 : i),
                                (int64_t)(share * (double)wish.count)});
    }
}

static void demand_indices(const chooser *c, const hlo_node *op, int operand, demand wish)
{
    if (hlo_goes_by_elements(c->fuser->module, op))
        add_demand(c, hlo_operand_value(op, operand), wish);
    else if (operand < hlo_operand_count(op))
        need_under_views(c, hlo_operand_value(op, operand), hlo_position_of(c->fuser, wish.root));
}

/* What computing `value` for a group asks of its operands. */
static void pass_on(const chooser *c, hlo_value value, demand wish)
{
    hlo_node op = hlo_definition(c->fuser->module, value);
    uint32_t position = hlo_position_of(c->fuser, wish.root);

    c->facts[wish.root].group_steps += kind_of(c, value) == HLO_IS_ELEMENTWISE ? c->facts[value].effort.steps : 0;
    switch (kind_of(c, value)) {
    case HLO_IS_CONCATENATE: demand_pieces(c, &op, wish); break;
    case HLO_IS_TAKE:
        need_in_memory(c, hlo_unreshaped(c->fuser->module, hlo_operand_value(&op, 0)), position);
        demand_indices(c, &op, 1, wish);
        break;
    case HLO_IS_PUT:
        need_in_memory(c, hlo_unreshaped(c->fuser->module, hlo_operand_value(&op, 0)), position);
        add_demand(c, hlo_operand_value(&op, 1), wish);
        demand_indices(c, &op, 2, wish);
        break;
    case HLO_IS_FOLD:
        add_demand(c, hlo_operand_value(&op, 0), wish);
        need_under_views(c, hlo_operand_value(&op, 1), position);
        break;
    case HLO_IS_PRODUCT:
        for (int i = 0; i < hlo_operand_count(&op); i++)
            need_in_memory(c, hlo_operand_value(&op, i), position);
        break;
    default:
        if (hlo_is_view(&op) && hlo_opcode_of(&op) != HLO_OP_RESHAPE)
            wish.route = route_through(wish.route, value, 0);
        for (int i = 0; i < hlo_operand_count(&op); i++)
            add_demand(c, hlo_operand_value(&op, i), wish);
        break;
    }
}

/* ---- Choosing ---- */

static bool wants_all(const chooser *c, hlo_value value, const demand *wish)
{
    return wish->route == 0 && wish->count == count_of(c, value);
}

/* Whether the group can take a value on: it has room, runs in the same function, and runs before any update gets in the
 * way. */
static bool can_compute(const chooser *c, hlo_value value, const demand *wish)
{
    const hlo_module *module = c->fuser->module;

    return c->facts[wish->root].group_steps < STEPS_IN_A_GROUP &&
           hlo_position_of(c->fuser, wish->root) < c->facts[value].deadline &&
           hlo_function_of(module, value) == hlo_function_of(module, wish->root);
}

/* Whether the group is, or can become, the epilogue of the product that `value` follows from. */
static bool can_follow_product(const chooser *c, hlo_value value, const demand *wish)
{
    hlo_value followed = c->fuser->values[wish->root].product;

    return wants_all(c, value, wish) && hlo_domain_of(c->fuser, wish->root) == wish->root &&
           (followed == 0 || followed == c->facts[value].product);
}

/* What follows from a product is best done in its epilogue. If another group has the rest, the two meet where the
 * elements are narrowest. */
static bool suits_product(const chooser *c, hlo_value value, const demand *wish)
{
    const facts *tree = &c->facts[value];

    if (tree->product == 0 || can_follow_product(c, value, wish))
        return true;
    return tree->has_narrowed && hlo_dtypes[hlo_fused_shape(c->fuser, value).dtype].bytes >= 4;
}

/* Narrow pieces make short rows, unless the group writes each column as a strip anyway. */
static bool has_wide_pieces(const chooser *c, const hlo_node *op, hlo_value root)
{
    hlo_shape result = hlo_result_shape(op, 0);
    int64_t rows = hlo_dims_product(result, 0, (int)hlo_attr_int(op, THE_DIMENSION));

    if (kind_of(c, root) == HLO_IS_CONCATENATE || rows == 1)
        return true;
    return result.count / rows >= HLO_NARROW_ROW * hlo_operand_count(op);
}

static bool is_worth_computing_inline(const chooser *c, const hlo_node *op, hlo_value value)
{
    const facts *tree = &c->facts[value];
    int64_t bytes = hlo_shape_bytes(hlo_result_shape(op, 0)), allowed = count_of(c, value) + count_of(c, value) / 4,
            total = 0;
    bool is_cheap = tree->tree_steps <= CHEAP_TREE && tree->tree_bytes <= bytes + bytes / 4 && tree->product == 0;

    for (const demand *wish = tree->demands; wish < tree->demands + tree->demand_count; wish++) {
        total = hlo_saturating_add(total, wish->count);
        if (!can_compute(c, value, wish) || !suits_product(c, value, wish) || wish->count > allowed)
            return false;
        if (kind_of(c, value) == HLO_IS_CONCATENATE && !has_wide_pieces(c, op, wish->root))
            return false;
    }
    return is_cheap || total <= allowed;
}

/* The demand of the group that can store `value` on its way, before anything else reads it; or NULL. */
static const demand *storing_demand(const chooser *c, hlo_value value)
{
    const facts *wanted = &c->facts[value];
    const demand *first = NULL;
    uint32_t next_read = wanted->first_need;

    for (const demand *wish = wanted->demands; wish < wanted->demands + wanted->demand_count; wish++)
        if (!first || wish->root < first->root)
            first = wish;
    for (const demand *wish = wanted->demands; wish < wanted->demands + wanted->demand_count; wish++)
        if (wish != first)
            next_read = earlier(next_read, hlo_position_of(c->fuser, wish->root));
    if (!first || next_read <= hlo_position_of(c->fuser, first->root) || kind_of(c, first->root) == HLO_IS_PUT)
        return NULL;
    return c->facts[first->root].stored_count < MOST_STORED && wants_all(c, value, first) &&
                   can_compute(c, value, first) && (wanted->product == 0 || can_follow_product(c, value, first))
               ? first
               : NULL;
}

/* Whether one nest can make both: they are elementwise and of one size, or they fold the same dimensions. */
static bool are_alike(const chooser *c, hlo_value value, hlo_value root)
{
    hlo_node op = hlo_definition(c->fuser->module, value), other = hlo_definition(c->fuser->module, root);

    if (kind_of(c, value) != kind_of(c, root) || c->facts[value].product != 0)
        return false;
    if (kind_of(c, value) == HLO_IS_ELEMENTWISE)
        return count_of(c, value) == count_of(c, root);

    hlo_list folded = hlo_attr_list(&op, THE_DIMENSIONS);
    return kind_of(c, value) == HLO_IS_FOLD && folded.at == hlo_attr_list(&other, THE_DIMENSIONS).at &&
           hlo_shapes_agree(hlo_operand_shape(&op, 0), hlo_operand_shape(&other, 0));
}

static uint32_t first_read_of(const chooser *c, hlo_value value)
{
    const facts *wanted = &c->facts[value];
    uint32_t first = wanted->first_need;

    for (int i = 0; i < wanted->demand_count; i++)
        first = earlier(first, hlo_position_of(c->fuser, wanted->demands[i].root));
    return first;
}

/* A sibling is a later group that can make `value` too, and reads all of `input` or of a value at most `depth` ops
 * under it. The two then share that. Gives its demand, or NULL. */
static const demand *sibling_demand(const chooser *c, hlo_value value, hlo_value input, int depth)
{
    const facts *shared = &c->facts[input];
    hlo_node op = hlo_definition(c->fuser->module, input);

    for (const demand *wish = shared->demands; wish < shared->demands + shared->demand_count && input != value; wish++)
        if (wants_all(c, input, wish) && are_alike(c, value, wish->root) && can_compute(c, value, wish) &&
            c->facts[wish->root].stored_count < MOST_STORED &&
            hlo_position_of(c->fuser, wish->root) < first_read_of(c, value))
            return wish;
    if (depth == 0 || (input != value && kind_of(c, input) != HLO_IS_ELEMENTWISE))
        return NULL;
    for (int i = 0; i < (kind_of(c, input) == HLO_IS_FOLD ? 1 : hlo_operand_count(&op)); i++) {
        const demand *wish = sibling_demand(c, value, hlo_operand_value(&op, i), depth - 1);
        if (wish)
            return wish;
    }
    return NULL;
}

static void begin_group(const chooser *c, hlo_value root)
{
    c->fuser->values[root].root = root;
    c->fuser->values[root].product = c->facts[root].product;
    c->facts[root].group_steps = 0;
    pass_on(c, root, (demand){root, 0, count_of(c, hlo_domain_of(c->fuser, root))});
}

static void compute_for(const chooser *c, hlo_value value, demand wish)
{
    if (c->facts[value].product != 0 && can_follow_product(c, value, &wish))
        c->fuser->values[wish.root].product = c->facts[value].product;
    pass_on(c, value, wish);
}

static void store_somewhere(const chooser *c, hlo_value value)
{
    hlo_fused_value *values = c->fuser->values;
    hlo_value_kind kind = kind_of(c, value);
    const demand *wish = kind == HLO_IS_CONCATENATE || kind == HLO_IS_FOLD ? NULL : storing_demand(c, value);

    if (!wish && (kind == HLO_IS_ELEMENTWISE || kind == HLO_IS_FOLD))
        wish = sibling_demand(c, value, value, SIBLING_DEPTH);
    if (!wish) {
        begin_group(c, value);
        return;
    }
    values[value].root = wish->root;
    values[value].next_stored = values[wish->root].next_stored;
    values[wish->root].next_stored = value;
    c->facts[wish->root].stored_count++;
    compute_for(c, value, *wish);
}

/* A view costs nothing in a nest, so it is stored only where it must be. */
static void choose_for_view(const chooser *c, const hlo_node *op, hlo_value value, uint32_t position)
{
    const facts *wanted = &c->facts[value];
    bool is_needed = wanted->first_need != NEVER, is_late = false;

    for (int i = 0; i < wanted->demand_count; i++)
        is_late |= hlo_position_of(c->fuser, wanted->demands[i].root) >= wanted->deadline;
    if (kind_of(c, value) != HLO_IS_ALIAS && (is_needed || is_late)) {
        begin_group(c, value);
        return;
    }
    for (int i = 0; i < wanted->demand_count; i++)
        compute_for(c, value, wanted->demands[i]);
    if (!is_needed)
        return;
    c->fuser->values[value].root = value;
    need_in_memory(c, hlo_operand_value(op, 0), position);
    note_need(c, hlo_operand_value(op, 0), c->fuser->values[value].last_need);
}

static void choose(const chooser *c, const hlo_node *op, uint32_t position)
{
    hlo_value value = hlo_result_value(op, 0);
    const facts *wanted = &c->facts[value];
    hlo_value_kind kind = kind_of(c, value);
    bool is_only_read_by_nests = wanted->first_need == NEVER;

    if (c->fuser->values[value].last_need == 0)
        return;
    if (kind == HLO_IS_ALIAS || kind == HLO_IS_VIEW || kind == HLO_IS_IOTA) {
        choose_for_view(c, op, value, position);
    } else if (kind == HLO_IS_PUT) {
        begin_group(c, value);
    } else if (kind == HLO_IS_PRODUCT && is_only_read_by_nests && wanted->demand_count == 1 &&
               storing_demand(c, value)) {
        compute_for(c, value, wanted->demands[0]);
    } else if (can_be_computed_inline(kind) && is_only_read_by_nests && is_worth_computing_inline(c, op, value)) {
        for (int i = 0; i < wanted->demand_count; i++)
            compute_for(c, value, wanted->demands[i]);
    } else {
        store_somewhere(c, value);
    }
}

/* A result that the region has captured must be ready before the region's op. */
static void need_as_result(const chooser *c, hlo_value result, hlo_function function, uint32_t position)
{
    need_in_memory(c, result, hlo_function_of(c->fuser->module, result) == function ? NEVER : position);
}

static void need_results_of(const chooser *c, hlo_function function, uint32_t position)
{
    const hlo_graph *graph = hlo_module_graph(c->fuser->module);

    for (size_t i = 0; i < graph->functions[function].results.count; i++)
        need_as_result(c, hlo_span_id(graph, graph->functions[function].results, i), function, position);
}

static void need_for_op(const chooser *c, const hlo_node *op, uint32_t position)
{
    c->fuser->is_one_op[position] = hlo_opcode_of(op) == HLO_OP_WHILE && hlo_can_be_one_op(c->fuser, op);
    for (int i = 0; i < hlo_operand_count(op); i++) {
        need_in_memory(c, hlo_operand_value(op, i), position);
        if (c->fuser->is_one_op[position] && !hlo_is_idle(c->fuser, op, i))
            need_as_result(c, hlo_unreshaped(c->fuser->module, hlo_region_result(op, 1, i)), hlo_region_id(op, 1),
                           position);
    }
    for (int r = 0; r < hlo_region_count(op) && !c->fuser->is_one_op[position]; r++)
        need_results_of(c, hlo_region_id(op, r), position);
}

void hlo_choose_groups(hlo_fuser *fuser)
{
    const hlo_store *store = &fuser->module->store;
    chooser c = {fuser, hlo_allocate(hlo_fuser_config(fuser), store->values.count, sizeof *c.facts)};

    if (!hlo_builder_ok(fuser->copier->to, c.facts != NULL))
        return;
    go_forward(&c);
    need_results_of(&c, fuser->module->entry, NEVER);
    for (uint32_t i = (uint32_t)store->instrs.count - 1; i > 0; i--) {
        hlo_node op = {&store->graph, &store->instrs.at[i]};
        if (!fuser->copier->live[i])
            continue;
        if (hlo_result_count(&op) == 1 && kind_of(&c, hlo_result_value(&op, 0)) > HLO_IS_CONSTANT)
            choose(&c, &op, i);
        else
            need_for_op(&c, &op, i);
    }
    hlo_release(hlo_fuser_config(fuser), c.facts);
}
