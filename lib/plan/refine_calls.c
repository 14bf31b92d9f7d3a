/* The custom calls that stand for an op whose attributes, or whose results' shapes, depend on a polymorphic shape. */
#include <string.h>

#include "graph/emit.h"
#include "plan/refine.h"

/* An op in the making. */
typedef struct {
    hlo_copier *copier;
    hlo_folder *folder;
    const hlo_node *op;
    hlo_value *operands; /* without those that give the results' shapes */
    size_t count;
    hlo_type *types;
    hlo_attr attrs[2 * HLO_MAX_ATTRS];
    size_t attr_count;
} call;

/* Takes the last operand, and gives it as a list that lasts as long as the copier. */
static bool take_last(call *c, hlo_list *list)
{
    int64_t *room = hlo_copier_room(c->copier, HLO_FOLD_LIMIT, sizeof *room);

    if (c->count == 0)
        return !hlo_refuse(c->copier, HLO_INVALID, "%s has too few operands", hlo_attr_text(c->op, CALL_TARGET));
    c->count--;
    return room && (hlo_fold_ints(c->folder, c->operands[c->count], room, list) ||
                    !hlo_refuse_unknown(c->copier, (int)c->count));
}

static bool take_attr(call *c, const char *name)
{
    hlo_list list = HLO_NO_LIST;

    if (!take_last(c, &list))
        return false;
    c->attrs[c->attr_count++] = hlo_list_attr(name, list);
    return true;
}

static bool build_as(call *c, hlo_opcode opcode)
{
    const hlo_node *op = c->op;
    hlo_function *regions = hlo_copier_room(c->copier, op->instr->regions.count, sizeof *regions);

    for (int i = 0; regions && i < hlo_region_count(op); i++)
        regions[i] = hlo_copy_function(c->copier, hlo_region_id(op, i));
    c->attrs[c->attr_count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, op->instr->regions.count, regions};
    c->attrs[c->attr_count++] = (hlo_attr){NULL, HLO_ATTR_RESULTS, op->instr->results.count, c->types};
    return hlo_map_results(c->copier, op,
                           hlo_build(c->copier->to, opcode, c->operands, c->count, c->attrs, c->attr_count));
}

static bool as_reduce_window(call *c)
{
    return !take_attr(c, "padding") || !take_attr(c, "window_dilations") || !take_attr(c, "base_dilations") ||
           !take_attr(c, "window_strides") || !take_attr(c, "window_dimensions") || build_as(c, HLO_OP_REDUCE_WINDOW);
}

static bool as_top_k(call *c)
{
    return !take_attr(c, "k") || build_as(c, HLO_OP_TOP_K);
}

static bool as_rng_bit_generator(call *c)
{
    int64_t algorithm = hlo_max(hlo_attr_int(c->op, CALL_RNG_ALGORITHM) - 1, 0);
    hlo_list shape = HLO_NO_LIST;

    if (hlo_result_count(c->op) != 2)
        return hlo_refuse(c->copier, HLO_INVALID, "dynamic_rng_bit_generator gives a state and the bits");
    if (!take_last(c, &shape))
        return true;
    c->types[1] = hlo_type_with_shape(c->copier, hlo_result_type(c->op, 1), shape);
    c->attrs[c->attr_count++] = hlo_list_attr("rng_algorithm", (hlo_list){&algorithm, 1});
    return build_as(c, HLO_OP_RNG_BIT_GENERATOR);
}

static void keep_attrs(call *c)
{
    c->attr_count = hlo_attrs_of(c->op, c->attrs);
    c->attrs[CALL_SHAPE_OPERANDS].count = 0;
}

static bool as_approx_top_k(call *c)
{
    const char *config = hlo_attr_text(c->op, CALL_CONFIG);
    size_t size = strlen(config) + sizeof(hlo_text);
    char *text = hlo_copier_room(c->copier, size, 1);
    hlo_list k = HLO_NO_LIST;

    if (!text || !take_last(c, &k))
        return true;
    if (k.count != 1 || config[0] != '{')
        return hlo_refuse(c->copier, HLO_INVALID, "dynamic_approx_top_k takes a scalar k, and a dictionary");
    hlo_append(text, size, "{top_k = %" PRId64 " : i64, %s", k.at[0], config + 1);
    keep_attrs(c);
    c->attrs[c->attr_count++] = HLO_TEXT("call_target_name", "ApproxTopK");
    c->attrs[c->attr_count++] = (hlo_attr){"backend_config", HLO_ATTR_TEXT, strlen(text), text};
    return build_as(c, HLO_OP_CUSTOM_CALL);
}

/* Sorts the operands into those that stay, and those that give the results' shapes. */
static bool take_shapes(call *c)
{
    const hlo_node *op = c->op;
    hlo_list indices = hlo_attr_list(op, CALL_SHAPE_OPERANDS), shape;
    int64_t room[HLO_FOLD_LIMIT];

    c->operands = hlo_copier_room(c->copier, op->instr->operands.count, sizeof *c->operands);
    c->types = hlo_copier_room(c->copier, op->instr->results.count, sizeof *c->types);
    if (!c->operands || !c->types)
        return false;
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (!hlo_list_has(indices, i))
            c->operands[c->count++] = hlo_mapped(c->copier, op, i);
    if (indices.count &&
        (indices.count != hlo_result_count(op) || (int)c->count + indices.count != hlo_operand_count(op)))
        return !hlo_refuse(c->copier, HLO_INVALID, "indices_of_shape_operands must name an operand for each result");
    for (int i = 0; i < hlo_result_count(op); i++) {
        if (indices.count && !hlo_fold_ints(c->folder, hlo_mapped(c->copier, op, (int)indices.at[i]), room, &shape))
            return !hlo_refuse_unknown(c->copier, (int)indices.at[i]);
        c->types[i] = indices.count ? hlo_type_with_shape(c->copier, hlo_result_type(op, i), shape)
                                    : hlo_copy_type(c->copier, hlo_result_type(op, i));
    }
    return true;
}

static bool as_itself(call *c)
{
    keep_attrs(c);
    return build_as(c, HLO_OP_CUSTOM_CALL);
}

/* An annotation, such as Sharding, has nothing but its operand to say what its shape is. */
static bool as_annotation(call *c)
{
    c->types[0] = hlo_type_of(c->copier->to, c->operands[0]);
    return as_itself(c);
}

static bool has_tuples(const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op) + hlo_result_count(op); i++)
        if ((i < hlo_result_count(op) ? hlo_result_shape(op, i) : hlo_operand_shape(op, i - hlo_result_count(op)))
                .dtype == HLO_TUPLE)
            return true;
    return false;
}

bool hlo_refine_dynamic_call(hlo_copier *copier, hlo_folder *folder, const hlo_node *op)
{
    static const struct {
        const char *target;
        bool (*build)(call *c);
    } calls[] = {
        {"stablehlo.dynamic_reduce_window", as_reduce_window},
        {"stablehlo.dynamic_top_k", as_top_k},
        {"stablehlo.dynamic_rng_bit_generator", as_rng_bit_generator},
        {"stablehlo.dynamic_approx_top_k", as_approx_top_k},
    };
    bool (*build)(call * c) = hlo_attr_list(op, CALL_SHAPE_OPERANDS).count ? as_itself : NULL;
    call c = {.copier = copier, .folder = folder, .op = op};

    for (size_t i = 0; i < HLO_COUNT(calls); i++)
        if (strcmp(calls[i].target, hlo_attr_text(op, CALL_TARGET)) == 0)
            build = calls[i].build;
    if (build && has_tuples(op))
        return hlo_refuse(copier, HLO_UNSUPPORTED, "a call with a polymorphic shape cannot take or give a tuple");
    if (!build && hlo_operand_count(op) == 1 && hlo_result_count(op) == 1 &&
        hlo_operand_type(op, 0) == hlo_result_type(op, 0) && hlo_result_shape(op, 0).count == HLO_DYNAMIC)
        build = as_annotation;
    return build && (!take_shapes(&c) || build(&c));
}
