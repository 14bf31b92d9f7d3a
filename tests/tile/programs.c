/* Whole programs, whose values have many uses: what the fuser stores, shares, and writes in place. All elements are
 * s32, which wrap, so every order of a sum gives the same bits. */
#include "plan/tile/expand/expand.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { MOST_VALUES = 128 };

/* The matrices so far, which all have the same dimensions. */
typedef struct {
    trial *t;
    hlo_builder *builder;
    int64_t dims[2];
    hlo_value counter; /* of the innermost loop, or 0 */
    int depth, count;
    hlo_value values[MOST_VALUES];
} program;

static hlo_shape shape_of(const program *p)
{
    return hlo_shape_of(HLO_S32, 2, p->dims);
}

/* Mostly a recent one. */
static hlo_value any(program *p)
{
    return p->values[pick(p->t, pick(p->t, 0, 2) ? hlo_max(p->count - 3, 0) : 0, p->count - 1)];
}

static hlo_value any_row(program *p)
{
    int64_t row = pick(p->t, 0, p->dims[0] - 1);

    return hlo_emit_slice(p->builder, any(p), 0, row, row + 1);
}

/* From a little below 0 to a little past `size`. */
static hlo_value as_indices(program *p, hlo_value x, int64_t size)
{
    x = hlo_emit_with_int(p->builder, HLO_OP_REMAINDER, hlo_emit_with_int(p->builder, HLO_OP_AND, x, INT32_MAX),
                          size + 2);
    return hlo_emit_with_int(p->builder, HLO_OP_SUBTRACT, x, 1);
}

static hlo_value any_index(program *p, int64_t size)
{
    if (p->counter && pick(p->t, 0, 1))
        return p->counter;
    if (pick(p->t, 0, 2) == 0)
        return hlo_emit_int(p->builder, HLO_S32, pick(p->t, -1, size));
    return as_indices(p, hlo_emit_reshape(p->builder, hlo_emit_slice(p->builder, any_row(p), 1, 0, 1), 0, NULL), size);
}

static hlo_value elementwise(program *p)
{
    hlo_value a = any(p), b = any(p);

    if (pick(p->t, 0, 5) == 0)
        return hlo_emit_select(p->builder, hlo_emit_compare(p->builder, HLO_LT, a, b), b, any(p));
    if (pick(p->t, 0, 5) == 0)
        b = hlo_emit_iota(p->builder, HLO_S32, shape_of(p), pick(p->t, 0, 1));
    return hlo_emit_binary(
        p->builder,
        (hlo_opcode)PICK_ONE(p->t, HLO_OP_ADD, HLO_OP_ADD, HLO_OP_SUBTRACT, HLO_OP_MULTIPLY, HLO_OP_XOR, HLO_OP_DIVIDE),
        a, b);
}

static hlo_value through_bytes(program *p)
{
    return hlo_emit_convert(p->builder, hlo_emit_convert(p->builder, any(p), HLO_S8), HLO_S32);
}

static hlo_value reordered(program *p)
{
    hlo_value x = any(p);

    if (pick(p->t, 0, 1))
        return hlo_build(p->builder, HLO_OP_REVERSE, &x, 1, &HLO_INTS("dimensions", pick(p->t, 0, 1)), 1);
    return hlo_emit_reshape(p->builder, hlo_emit_transposed(p->builder, x), 2, p->dims);
}

static hlo_value rolled(program *p)
{
    int64_t d = pick(p->t, 0, 1), size = p->dims[d], at = PICK_ONE(p->t, 1, size / 2, pick(p->t, 0, size));
    hlo_value x = any(p), second = hlo_emit_slice(p->builder, pick(p->t, 0, 1) ? x : any(p), d, 0, at);

    return hlo_emit_concatenate(p->builder, HLO_VALUES(hlo_emit_slice(p->builder, x, d, at, size), second), d);
}

static hlo_value folded_and_repeated(program *p)
{
    int64_t d = pick(p->t, 0, 1);
    hlo_value x = any(p), init = any_index(p, 5);
    hlo_function region = binary_region(p->t, (hlo_opcode)PICK_ONE(p->t, HLO_OP_ADD, HLO_OP_MAXIMUM), HLO_S32);

    x = hlo_build(p->builder, HLO_OP_REDUCE, HLO_VALUES(x, init),
                  HLO_ATTRS(HLO_INTS("dimensions", d), HLO_REGIONS(region)));
    return hlo_emit_along(p->builder, x, shape_of(p), 1 - d);
}

static hlo_value dot(program *p, hlo_value a, int64_t of_a, hlo_value b, int64_t of_b)
{
    return hlo_build(p->builder, HLO_OP_DOT_GENERAL, HLO_VALUES(a, b),
                     HLO_ATTRS(HLO_INTS("lhs_contracting_dimensions", of_a),
                               HLO_INTS("rhs_contracting_dimensions", of_b),
                               HLO_RESULTS(hlo_tensor_type(p->builder, HLO_S32, 2,
                                                           (const int64_t[]){hlo_dim(p->builder, a, 1 - of_a),
                                                                             hlo_dim(p->builder, b, 1 - of_b)}))));
}

static hlo_value multiplied(program *p)
{
    hlo_value a = any(p), b = any(p), c = any(p);

    return p->dims[0] > p->dims[1] ? dot(p, a, 1, dot(p, b, 0, c, 0), 0) : dot(p, dot(p, a, 1, b, 1), 1, c, 0);
}

static hlo_value box_moved(program *p)
{
    hlo_value from = any(p), row = any_index(p, p->dims[0]), column = any_index(p, p->dims[1]);
    int64_t sizes[] = {PICK_ONE(p->t, 1, pick(p->t, 1, p->dims[0])),
                       PICK_ONE(p->t, p->dims[1], pick(p->t, 1, p->dims[1]))};
    hlo_value box = hlo_build(p->builder, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(from, row, column),
                              HLO_ATTRS(hlo_list_attr("slice_sizes", (hlo_list){sizes, 2})));
    hlo_value to = any(p);

    row = any_index(p, p->dims[0]);
    box = pick(p->t, 0, 1) ? box : hlo_emit_with_int(p->builder, HLO_OP_ADD, box, 7);
    return hlo_build(p->builder, HLO_OP_DYNAMIC_UPDATE_SLICE, HLO_VALUES(to, box, row, any_index(p, p->dims[1])), NULL,
                     0);
}

/* One for each row or each column. */
static hlo_value indices_along(program *p, int64_t d)
{
    hlo_value line = hlo_emit_reshape(p->builder, hlo_emit_slice(p->builder, any(p), 1 - d, 0, 1), 1, &p->dims[d]);

    return as_indices(p, line, p->dims[d]);
}

static hlo_value gathered(program *p)
{
    int64_t d = pick(p->t, 0, 1), sizes[] = {p->dims[0], p->dims[1]};
    hlo_value x = any(p);

    sizes[d] = 1;
    return hlo_build(p->builder, HLO_OP_GATHER, HLO_VALUES(x, indices_along(p, d)),
                     HLO_ATTRS(HLO_INTS("offset_dims", 1 - d), HLO_INTS("collapsed_slice_dims", d),
                               HLO_INTS("start_index_map", d), HLO_INTS("index_vector_dim", 1),
                               hlo_list_attr("slice_sizes", (hlo_list){sizes, 2})));
}

static hlo_function overwriter(program *p)
{
    hlo_type scalar = hlo_tensor_type(p->builder, HLO_S32, 0, NULL);

    hlo_begin_function(p->builder, NULL);
    hlo_parameter(p->builder, scalar, NULL);
    return hlo_end_function(p->builder, HLO_VALUES(hlo_parameter(p->builder, scalar, NULL)));
}

/* Its windows may be shorter than a line, and there may be just one. */
static hlo_value scattered(program *p)
{
    int64_t d = pick(p->t, 0, 1), count = PICK_ONE(p->t, 1, p->dims[d], p->dims[d]);
    hlo_value x = any(p), indices = hlo_emit_slice(p->builder, indices_along(p, d), 0, 0, count);
    hlo_value updates = hlo_emit_slice(p->builder, hlo_emit_slice(p->builder, any(p), d, 0, count), 1 - d, 0,
                                       PICK_ONE(p->t, 1, p->dims[1 - d], p->dims[1 - d]));

    /* Or all go to one place, which is known while planning. */
    if (pick(p->t, 0, 4) == 0)
        indices = hlo_emit_filled(p->builder, hlo_shape_of_value(p->builder, indices), 0);

    hlo_function region =
        pick(p->t, 0, 2)
            ? binary_region(p->t, (hlo_opcode)PICK_ONE(p->t, HLO_OP_ADD, HLO_OP_MINIMUM, HLO_OP_SUBTRACT, HLO_OP_XOR),
                            HLO_S32)
            : overwriter(p);

    return hlo_build(p->builder, HLO_OP_SCATTER, HLO_VALUES(x, indices, updates),
                     HLO_ATTRS(HLO_INTS("update_window_dims", 1 - d), HLO_INTS("inserted_window_dims", d),
                               HLO_INTS("scatter_dims_to_operand_dims", d), HLO_INTS("index_vector_dim", 1),
                               HLO_REGIONS(region)));
}

static void grow(program *p, int64_t count);

enum { STATE = 3 };

/* Gives the counter, and adds the matrices. */
static hlo_value begin_loop_region(program *inner)
{
    hlo_begin_function(inner->builder, NULL);
    inner->counter = hlo_parameter(inner->builder, hlo_tensor_type(inner->builder, HLO_S32, 0, NULL), NULL);
    for (int i = 0; i < STATE; i++)
        inner->values[inner->count++] =
            hlo_parameter(inner->builder, hlo_shape_type(inner->builder, shape_of(inner)), NULL);
    return inner->counter;
}

/* The body may use the values around it, and pass parts of the state on as they are, or trade them. */
static hlo_value looped(program *p)
{
    hlo_value state[1 + STATE] = {hlo_emit_int(p->builder, HLO_S32, pick(p->t, -1, 1))}, next[1 + STATE];
    program condition = *p, body = *p;

    if (p->depth == 2)
        return elementwise(p);
    for (int i = 1; i <= STATE; i++)
        state[i] = any(p);

    hlo_value goes_on = hlo_emit_compare_number(p->builder, HLO_LT, begin_loop_region(&condition),
                                                (double)PICK_ONE(p->t, 0, 1, 2, 3, 18));
    /* Some loops also look at their matrices, and so do not just count. */
    if (pick(p->t, 0, 2) == 0) {
        hlo_value total = hlo_emit_fold(p->builder, HLO_OP_ADD, any(&condition), condition.counter,
                                        (hlo_list){(const int64_t[]){0, 1}, 2});
        total = hlo_emit_with_int(p->builder, HLO_OP_AND, total, 7);
        goes_on =
            hlo_emit_binary(p->builder, HLO_OP_AND, goes_on, hlo_emit_compare_number(p->builder, HLO_NE, total, 5));
    }

    hlo_function regions[2] = {hlo_end_function(p->builder, &goes_on, 1)};
    next[0] = hlo_emit_with_int(p->builder, HLO_OP_ADD, begin_loop_region(&body), 1);
    body.depth++;
    grow(&body, pick(p->t, 1, 6));
    for (int i = 1; i <= STATE; i++)
        next[i] = pick(p->t, 0, 3) ? any(&body) : body.values[p->count + i - 1];
    regions[1] = hlo_end_function(p->builder, next, 1 + STATE);

    hlo_value first = hlo_build(p->builder, HLO_OP_WHILE, state, 1 + STATE, &HLO_REGIONS(regions[0], regions[1]), 1);
    p->values[p->count++] = first + 2;
    return first + 1;
}

static void grow(program *p, int64_t count)
{
    static hlo_value (*const makers[])(program * p) = {
        elementwise, elementwise,         elementwise, elementwise, elementwise, through_bytes, reordered,
        rolled,      folded_and_repeated, multiplied,  box_moved,   gathered,    scattered,     looped};

    for (; count > 0 && hlo_builder_ok(p->builder, true); count--) {
        hlo_value made = makers[pick(p->t, 0, HLO_COUNT(makers) - 1)](p);
        p->values[p->count++] = made;
    }
}

static bool try_program(int seed)
{
    trial t = begin_trial(seed);
    program p = {&t, t.builder, {PICK_ONE(&t, 1, 2, 3, 8, 16, 37, 64), PICK_ONE(&t, 1, 2, 4, 16, 33, 80)}, .count = 3};
    hlo_value results[3];

    for (int i = 0; i < p.count; i++)
        p.values[i] = pick_operand(&t, HLO_S32, 2, p.dims);
    grow(&p, PICK_ONE(&t, 2, 5, 12, 25));
    for (size_t i = 0; i < HLO_COUNT(results); i++)
        results[i] = i == 0 ? p.values[p.count - 1] : any(&p);
    return check_trial(&t, results, (size_t)pick(&t, 1, HLO_COUNT(results)));
}

START_TEST(programs_match_the_reference)
{
    check_seeds(_i, try_program);
}
END_TEST

TESTS(programs)
{
    tcase_add_loop_test(tc, programs_match_the_reference, 0, SEED_GROUPS);
}
