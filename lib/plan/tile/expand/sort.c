/* sort and top_k, by keys. A *key* is an elementwise function of one side's parameters. Comparators compare keys, one
 * after another:
 *
 *     comparator = key(left) < key(right)
 *                | key(left) < key(right) or (key(left) == key(right) and comparator)
 *
 * Each key is worked out once for each element, as a signed integer that orders the same way. */
#include "plan/tile/expand/expand.h"

enum { MOST_KEYS = 16, LEFT = 0, RIGHT = 1 };

typedef struct {
    hlo_value value; /* in the region */
    bool is_total_order, is_descending;
} key;

typedef struct {
    const hlo_module *module;
    const hlo_node *op;
    int steps_left; /* keeps the search short, in a region whose values have many uses */
    key keys[MOST_KEYS];
    int key_count;
} comparator;

/* Whether `a` is the same function of the parameters on `side` as `b` is of the others. */
static bool mirrors(comparator *c, hlo_value a, int side, hlo_value b)
{
    hlo_node of_a = hlo_definition(c->module, a), of_b = hlo_definition(c->module, b);

    if (c->steps_left-- <= 0)
        return false;
    if (hlo_function_of(c->module, a) != hlo_region_id(c->op, 0) || hlo_opcode_of(&of_a) == HLO_OP_CONSTANT)
        return a == b;
    if (hlo_opcode_of(&of_a) == HLO_OP_NONE) {
        for (int i = 0; i < hlo_operand_count(c->op); i++)
            if (a == hlo_region_parameter(c->op, 0, 2 * i + side))
                return b == hlo_region_parameter(c->op, 0, 2 * i + !side);
        return false;
    }
    if (hlo_opcode_of(&of_a) != hlo_opcode_of(&of_b) || of_a.instr->attrs != of_b.instr->attrs ||
        hlo_result_type(&of_a, 0) != hlo_result_type(&of_b, 0))
        return false;
    for (int i = 0; i < hlo_operand_count(&of_a); i++)
        if (!mirrors(c, hlo_operand_value(&of_a, i), side, hlo_operand_value(&of_b, i)))
            return false;
    return true;
}

static bool add_key(comparator *c, const hlo_node *compare)
{
    if (hlo_opcode_of(compare) != HLO_OP_COMPARE || c->key_count == MOST_KEYS)
        return false;

    int64_t direction = hlo_attr_int(compare, COMPARE_DIRECTION);
    hlo_value a = hlo_operand_value(compare, 0), b = hlo_operand_value(compare, 1);
    bool starts_left = mirrors(c, a, LEFT, b);
    if ((direction != HLO_LT && direction != HLO_GT) ||
        hlo_dtype_is(hlo_operand_shape(compare, 0).dtype, HLO_KIND_COMPLEX) ||
        (!starts_left && !mirrors(c, a, RIGHT, b)))
        return false;
    c->keys[c->key_count++] =
        (key){a, hlo_attr_int(compare, COMPARE_TYPE) == HLO_COMPARE_TOTALORDER, starts_left != (direction == HLO_LT)};
    return true;
}

static bool tests_for_a_tie(const hlo_node *tie, const hlo_node *compare)
{
    return hlo_opcode_of(tie) == HLO_OP_COMPARE && hlo_attr_int(tie, COMPARE_DIRECTION) == HLO_EQ &&
           hlo_attr_int(tie, COMPARE_TYPE) == hlo_attr_int(compare, COMPARE_TYPE) &&
           hlo_operand_value(tie, 0) == hlo_operand_value(compare, 0) &&
           hlo_operand_value(tie, 1) == hlo_operand_value(compare, 1);
}

static bool find_keys(comparator *c, hlo_value comes_first)
{
    hlo_node op = hlo_definition(c->module, comes_first);

    if (hlo_opcode_of(&op) != HLO_OP_OR)
        return add_key(c, &op);

    hlo_node compare = hlo_definition(c->module, hlo_operand_value(&op, 0));
    hlo_node otherwise = hlo_definition(c->module, hlo_operand_value(&op, 1));
    if (!add_key(c, &compare) || hlo_opcode_of(&otherwise) != HLO_OP_AND)
        return false;

    hlo_node tie = hlo_definition(c->module, hlo_operand_value(&otherwise, 0));
    return tests_for_a_tie(&tie, &compare) && find_keys(c, hlo_operand_value(&otherwise, 1));
}

/* A float's bits are a sign and a magnitude, so those of a negative one are flipped. */
static hlo_value integer_key(hlo_builder *builder, hlo_value x, bool is_total_order, bool is_descending)
{
    hlo_dtype dtype = hlo_dtype_of(builder, x);
    bool is_wide = hlo_dtypes[dtype].bits == 64;
    hlo_dtype integers = is_wide ? HLO_S64 : HLO_S32;

    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT)) {
        x = hlo_emit_convert(builder, x, hlo_compute_dtype(dtype));
        /* Otherwise the two zeros are equal, and adding +0 makes them so. */
        x = hlo_emit_reinterpreted(builder, is_total_order ? x : hlo_emit_with_number(builder, HLO_OP_ADD, x, 0),
                                   integers);

        hlo_value signs = hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_ARITHMETIC, x, is_wide ? 63 : 31);
        x = hlo_emit_binary(builder, HLO_OP_XOR, x, hlo_emit_with_int(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, signs, 1));
    } else {
        x = hlo_emit_convert(builder, x, integers);
        if (dtype == HLO_U32 || dtype == HLO_U64)
            x = hlo_emit_with_int(builder, HLO_OP_XOR, x, is_wide ? INT64_MIN : INT32_MIN);
    }
    return is_descending ? hlo_emit_unary(builder, HLO_OP_NOT, x) : x;
}

/* An operand that counts along the sorted dimension comes out as the places, and need not be moved. */
static bool must_be_moved(const hlo_copier *copier, const hlo_node *op, int operand, int dimension)
{
    return hlo_tiling_of(copier)->uses[hlo_result_value(op, operand)] > 0 &&
           !hlo_counts_along(copier->from, hlo_operand_value(op, operand), dimension);
}

bool hlo_expand_sort(hlo_copier *copier, const hlo_node *op)
{
    enum { MOST_STEPS = 4096 };
    hlo_shape shape = hlo_operand_shape(op, 0);
    int count = hlo_operand_count(op), dimension = (int)(hlo_attr_int(op, SORT_DIMENSION) + shape.rank) % shape.rank;
    hlo_value *values = hlo_copier_room(copier, 2 * (size_t)count + MOST_KEYS, sizeof *values);
    comparator c = {.module = copier->from, .op = op, .steps_left = MOST_STEPS};
    hlo_function region = hlo_region_id(op, 0);

    if (!values || shape.dims[dimension] > INT32_MAX || !hlo_is_elementwise_region(copier, region) ||
        !find_keys(&c, hlo_region_result(op, 0, 0)))
        return false;
    for (int i = 0; i < 2 * count; i++)
        values[i] = hlo_mapped(copier, op, i / 2);
    hlo_emit_region(copier, region, values, shape);

    size_t given = 0;
    for (const key *k = c.keys; k < c.keys + c.key_count; k++)
        values[given++] = integer_key(copier->to, hlo_tensor_for(copier, region, k->value, shape), k->is_total_order,
                                      k->is_descending);
    for (int i = 0; i < count; i++)
        if (must_be_moved(copier, op, i, dimension))
            values[given++] = hlo_mapped(copier, op, i);

    hlo_value places = hlo_build(copier->to, HLO_OP_TILE_SORT, values, given,
                                 HLO_ATTRS(HLO_INTS("dimension", dimension), HLO_INTS("key_count", c.key_count),
                                           HLO_INTS("kept", shape.dims[dimension])));
    hlo_value moved = places;
    for (int i = 0; i < count; i++)
        copier->values[hlo_result_value(op, i)] =
            must_be_moved(copier, op, i, dimension)
                ? ++moved
                : hlo_emit_convert(copier->to, places, hlo_result_shape(op, i).dtype);
    return true;
}

bool hlo_expand_top_k(hlo_copier *copier, const hlo_node *op)
{
    hlo_value x = hlo_mapped(copier, op, 0), keys = integer_key(copier->to, x, true, hlo_attr_int(op, TOP_K_LARGEST));
    hlo_attr attrs[] = {HLO_INTS("dimension", hlo_operand_shape(op, 0).rank - 1), HLO_INTS("key_count", 1),
                        HLO_INTS("kept", hlo_attr_int(op, TOP_K_K))};
    hlo_value places = hlo_build(copier->to, HLO_OP_TILE_SORT, HLO_VALUES(keys, x), attrs, HLO_COUNT(attrs));

    copier->values[hlo_result_value(op, 0)] = places + 1;
    copier->values[hlo_result_value(op, 1)] = places;
    return true;
}
