/* Steps that do the work of several. Each gives the same bits as those would. What it has taken in dies, unless another
 * step reads it. */
#include <math.h>

#include "plan/tile/fuse/recipes.h"

static int add_as_given(hlo_nest_draft *draft, int code, int a, int b, int c)
{
    const uint8_t *widths = hlo_step_widths[code];
    hlo_draft_step step = hlo_step_with_view(code, HLO_NOTHING);

    step.width = widths[0];
    step.inputs[step.input_count++] = a;
    if (widths[2] > 0)
        step.inputs[step.input_count++] = b;
    if (widths[3] > 0)
        step.inputs[step.input_count++] = c;
    return hlo_add_draft_step(draft, &step);
}

/* ---- Arithmetic on an iota gives another count, for as long as that stays small ---- */

static const hlo_draft_view *count_of(const hlo_nest_draft *draft, int step)
{
    const hlo_draft_step *load = &draft->steps[step];

    return load->code == HLO_STEP_LOAD && draft->views[load->view].source == HLO_SOURCE_IOTA ? &draft->views[load->view]
                                                                                             : NULL;
}

enum { LARGEST_COUNT = 1 << 28 };

/* With a `sign` of 1 the count's largest element, and with -1 its least, negated. */
static double reach_of(const hlo_nest_draft *draft, const hlo_access *count, int sign)
{
    double reach = (double)(sign * count->offset);

    for (int axis = 0; axis < draft->axes.count; axis++)
        reach += (double)hlo_max(sign * count->strides[axis], 0) * (double)(draft->axes.sizes[axis] - 1);
    return reach;
}

static double size_of_count(const hlo_nest_draft *draft, const hlo_access *count)
{
    return fmax(reach_of(draft, count, 1), reach_of(draft, count, -1));
}

/* The count times `factor`, plus `term`. If there is another count, the term multiplies that. */
static int add_count(hlo_nest_draft *draft, hlo_draft_view count, double factor, double term,
                     const hlo_draft_view *other)
{
    const hlo_access one = {.offset = 1}, *added = other ? &other->access : &one;
    double size = size_of_count(draft, &count.access) * fabs(factor) + size_of_count(draft, added) * fabs(term);

    if (!(fabs(factor) < LARGEST_COUNT && size < LARGEST_COUNT))
        return HLO_NOTHING;
    count.access.offset = count.access.offset * (int64_t)factor + added->offset * (int64_t)term;
    for (int axis = 0; axis < draft->axes.count; axis++)
        count.access.strides[axis] =
            count.access.strides[axis] * (int64_t)factor + added->strides[axis] * (int64_t)term;
    return hlo_add_load(draft, &count);
}

static int narrowed_count(hlo_nest_draft *draft, int step)
{
    double number = hlo_constant_number(draft, step, HLO_S64);

    if (count_of(draft, step) && size_of_count(draft, &count_of(draft, step)->access) < LARGEST_COUNT)
        return hlo_add_unary(draft, HLO_STEP_I32_OF_I64, step);
    return fabs(number) < LARGEST_COUNT ? hlo_add_number(draft, HLO_S32, number) : HLO_NOTHING;
}

/* A vector holds twice as many small numbers. */
static int compare_counts(hlo_nest_draft *draft, int code, int a, int b)
{
    for (int direction = HLO_EQ; direction <= HLO_LT; direction++) {
        if (code != (int)hlo_step_for_comparison(direction, HLO_S64))
            continue;

        int left = narrowed_count(draft, a), right = narrowed_count(draft, b);
        if (left != HLO_NOTHING && right != HLO_NOTHING)
            return hlo_add_binary(draft, hlo_step_for_comparison(direction, HLO_S32), left, right);
    }
    return HLO_NOTHING;
}

static int shortcut_on_count(hlo_nest_draft *draft, int code, int a, int b)
{
    if (!count_of(draft, a))
        return HLO_NOTHING;

    hlo_draft_view count = *count_of(draft, a);
    double number = hlo_constant_number(draft, b, count.width == 4 ? HLO_S32 : HLO_S64);
    const hlo_draft_view *other = count_of(draft, b);
    bool is_never_negative = reach_of(draft, &count.access, -1) <= 0;
    switch (code) {
    case HLO_STEP_ADD_I32:
    case HLO_STEP_ADD_I64: return add_count(draft, count, 1, other ? 1 : number, other);
    case HLO_STEP_SUB_I32:
    case HLO_STEP_SUB_I64: return add_count(draft, count, 1, other ? -1 : -number, other);
    case HLO_STEP_MUL_I32:
    case HLO_STEP_MUL_I64: return add_count(draft, count, number, 0, NULL);
    case HLO_STEP_SHIFT_RIGHT_U64:
        return number >= 32 && is_never_negative && size_of_count(draft, &count.access) <= UINT32_MAX
                   ? hlo_add_number(draft, HLO_S64, 0)
                   : HLO_NOTHING;
    case HLO_STEP_I32_OF_I64:
    case HLO_STEP_I64_OF_S32:
    case HLO_STEP_I64_OF_U32:
        count.width = hlo_step_widths[code][0];
        return is_never_negative || code != HLO_STEP_I64_OF_U32 ? add_count(draft, count, 1, 0, NULL) : HLO_NOTHING;
    default: return count.width == 8 ? compare_counts(draft, code, a, b) : HLO_NOTHING;
    }
}

/* ---- A step that takes in the one before it ---- */

static int shortcut_to_rotation(hlo_nest_draft *draft, const hlo_draft_step *left, const hlo_draft_step *right)
{
    if (left->code != HLO_STEP_SHIFT_LEFT_I32 || right->code != HLO_STEP_SHIFT_RIGHT_U32 ||
        left->inputs[0] != right->inputs[0])
        return HLO_NOTHING;

    double up = hlo_constant_number(draft, left->inputs[1], HLO_U32),
           down = hlo_constant_number(draft, right->inputs[1], HLO_U32);
    return up + down == 32 ? add_as_given(draft, HLO_STEP_ROTATE_I32, left->inputs[0], left->inputs[1], 0)
                           : HLO_NOTHING;
}

/* A bound that lies between those of a ROUND_CLAMP takes the place of one. */
static int shortcut_to_tighter_clamp(hlo_nest_draft *draft, int code, const hlo_draft_step *clamp, int bound)
{
    double number = hlo_constant_number(draft, bound, HLO_S32);

    if (clamp->code != HLO_STEP_ROUND_CLAMP || !(number >= hlo_constant_number(draft, clamp->inputs[1], HLO_S32) &&
                                                 number <= hlo_constant_number(draft, clamp->inputs[2], HLO_S32)))
        return HLO_NOTHING;
    if (code == HLO_STEP_MAX_S32)
        return add_as_given(draft, HLO_STEP_ROUND_CLAMP, clamp->inputs[0], bound, clamp->inputs[2]);
    return add_as_given(draft, HLO_STEP_ROUND_CLAMP, clamp->inputs[0], clamp->inputs[1], bound);
}

/* JAX counts a negative index from the end: select(i < 0, i + n, i). */
static int shortcut_to_index(hlo_nest_draft *draft, int condition, int on_true, int on_false)
{
    const hlo_draft_step *test = &draft->steps[condition], *sum = &draft->steps[on_true];

    if (test->code != HLO_STEP_LT_S32 || test->inputs[0] != on_false ||
        hlo_constant_number(draft, test->inputs[1], HLO_S32) != 0 || sum->code != HLO_STEP_ADD_I32 ||
        sum->inputs[0] != on_false)
        return HLO_NOTHING;
    return add_as_given(draft, HLO_STEP_FROM_END_S32, on_false, sum->inputs[1], 0);
}

static const struct {
    hlo_dtype dtype;
    uint16_t divides, shifts;
} divisions[] = {
    {HLO_U32, HLO_STEP_DIV_U32, HLO_STEP_SHIFT_RIGHT_U32},
    {HLO_U64, HLO_STEP_DIV_U64, HLO_STEP_SHIFT_RIGHT_U64},
    {HLO_S32, HLO_STEP_DIV_S32, HLO_STEP_HALVE_S32},
    {HLO_S64, HLO_STEP_DIV_S64, HLO_STEP_HALVE_S64},
};

/* A division by a constant is a shift or a multiplication. */
static int shortcut_on_division(hlo_nest_draft *draft, int code, int dividend, int divisor)
{
    for (size_t i = 0; i < HLO_COUNT(divisions); i++) {
        hlo_dtype dtype = divisions[i].dtype;
        double number = code == divisions[i].divides ? hlo_constant_number(draft, divisor, dtype) : 0;
        int exponent;
        /* A larger number may have been rounded on its way to a double. */
        if (frexp(number, &exponent) == 0.5 && number < 0x1p53)
            return add_as_given(draft, divisions[i].shifts, dividend, hlo_add_number(draft, dtype, exponent - 1), 0);
        if (dtype == HLO_S32 && number > 1)
            return add_as_given(draft, HLO_STEP_DIV_BY_S32, dividend, divisor,
                                hlo_add_number(draft, HLO_F64, (1 + 0x1p-48) / number));
    }
    return HLO_NOTHING;
}

/* For outer(inner(x, y), z), or with `is_second` for outer(z, inner(x, y)). */
static const struct {
    uint16_t outer, inner;
    bool is_second;
    uint16_t both;
} pairs[] = {
    {HLO_STEP_ADD_F32, HLO_STEP_MUL_F32, false, HLO_STEP_MUL_ADD_F32},
    {HLO_STEP_SUB_F32, HLO_STEP_MUL_F32, false, HLO_STEP_MUL_SUB_F32},
    {HLO_STEP_SUB_F32, HLO_STEP_MUL_F32, true, HLO_STEP_SUB_MUL_F32},
    {HLO_STEP_ADD_F64, HLO_STEP_MUL_F64, false, HLO_STEP_MUL_ADD_F64},
    {HLO_STEP_SUB_F64, HLO_STEP_MUL_F64, false, HLO_STEP_MUL_SUB_F64},
    {HLO_STEP_SUB_F64, HLO_STEP_MUL_F64, true, HLO_STEP_SUB_MUL_F64},
    {HLO_STEP_ADD_I32, HLO_STEP_MUL_I32, false, HLO_STEP_MUL_ADD_I32},
    {HLO_STEP_SUB_I32, HLO_STEP_MUL_I32, true, HLO_STEP_SUB_MUL_I32},
    {HLO_STEP_ADD_I64, HLO_STEP_MUL_I64, false, HLO_STEP_MUL_ADD_I64},
    {HLO_STEP_SUB_I64, HLO_STEP_MUL_I64, true, HLO_STEP_SUB_MUL_I64},
    {HLO_STEP_XOR_I32, HLO_STEP_ROTATE_I32, false, HLO_STEP_ROTATE_XOR_I32},
};

/* What is less than another is not equal to it, as the remainder that JAX writes asks once more. */
static bool implies(const hlo_draft_step *first, const hlo_draft_step *second)
{
    bool are_less_and_unequal = (first->code == HLO_STEP_LT_S32 && second->code == HLO_STEP_NE_I32) ||
                                (first->code == HLO_STEP_LT_S64 && second->code == HLO_STEP_NE_I64);

    return are_less_and_unequal && first->inputs[0] == second->inputs[0] && first->inputs[1] == second->inputs[1];
}

static int shortcut(hlo_nest_draft *draft, int code, int a, int b)
{
    const hlo_draft_step *first = &draft->steps[a], *second = &draft->steps[b];

    for (size_t i = 0; i < HLO_COUNT(pairs); i++) {
        const hlo_draft_step *inner = pairs[i].is_second ? second : first;
        if (code == pairs[i].outer && inner->code == pairs[i].inner)
            return add_as_given(draft, pairs[i].both, inner->inputs[0], inner->inputs[1], pairs[i].is_second ? a : b);
    }
    if (code == HLO_STEP_MUL_F32 && first->code == HLO_STEP_F32_OF_S32 &&
        draft->steps[first->inputs[0]].code == HLO_STEP_ADD_I32) {
        const hlo_draft_step *sum = &draft->steps[first->inputs[0]];
        return add_as_given(draft, HLO_STEP_OFFSET_SCALE, sum->inputs[0], sum->inputs[1], b);
    }
    if (code == HLO_STEP_AND_I32 && implies(first, second))
        return a;
    if (code == HLO_STEP_OR_I32)
        return shortcut_to_rotation(draft, first, second);
    if (code == HLO_STEP_MAX_S32 || code == HLO_STEP_MIN_S32)
        return shortcut_to_tighter_clamp(draft, code, first, b);

    int quotient = shortcut_on_division(draft, code, a, b);
    return quotient == HLO_NOTHING ? shortcut_on_count(draft, code, a, b) : quotient;
}

int hlo_add_step(hlo_nest_draft *draft, int code, int a, int b, int c)
{
    if (code == HLO_NO_STEP)
        draft->lacks_step = true;
    if (draft->lacks_step || draft->is_full)
        return 0;

    if (hlo_step_widths[code][2] == 0)
        b = a;

    int step = code == HLO_STEP_SELECT_32 ? shortcut_to_index(draft, a, b, c) : shortcut(draft, code, a, b);
    if (step == HLO_NOTHING && hlo_step_commutes(code))
        step = shortcut(draft, code, b, a);
    return step == HLO_NOTHING ? add_as_given(draft, code, a, b, c) : step;
}

/* ---- Stores ---- */

static bool is_load_from_memory(const hlo_nest_draft *draft, int step)
{
    return draft->steps[step].code == HLO_STEP_LOAD && draft->views[draft->steps[step].view].source != HLO_SOURCE_IOTA;
}

/* The store of 32 bits whose view lies `distance` elements after that of `store`, or HLO_NOTHING. */
static int store_beside(const hlo_nest_draft *draft, int store, int64_t distance)
{
    hlo_draft_view wanted = draft->views[draft->steps[store].view];

    wanted.access.offset += distance;
    for (int s = 0; s < draft->step_count && wanted.width == 4 && wanted.index == HLO_NOTHING; s++)
        if (draft->steps[s].code == HLO_STEP_STORE &&
            memcmp(&draft->views[draft->steps[s].view], &wanted, sizeof wanted) == 0)
            return s;
    return HLO_NOTHING;
}

/* Makes zips of the stores that lie side by side from `first` on. Four are written as one vector, so the last zip of
 * several starts early enough to have that many. Each takes the place of its last store, where all that it writes is
 * ready. The other stores die. */
static void zip_from(hlo_nest_draft *draft, int first)
{
    enum { WAYS = 4, MOST_STORES = 32 };
    int stores[MOST_STORES], strips[MOST_STORES], views[MOST_STORES], count = 0;

    for (; count < MOST_STORES && store_beside(draft, first, count) != HLO_NOTHING; count++) {
        stores[count] = store_beside(draft, first, count);
        strips[count] = draft->steps[stores[count]].inputs[0];
        views[count] = draft->steps[stores[count]].view;
    }
    for (int done = 0; done < count && count > 1; done += WAYS) {
        int end = (int)hlo_min(done + WAYS, count), start = (int)hlo_max(end - WAYS, 0), last = stores[done];
        hlo_draft_step zip = hlo_step_with_view(HLO_STEP_ZIP, views[start]);
        for (int i = start; i < end; i++)
            zip.inputs[zip.input_count++] = strips[i];
        for (int i = done; i < end; i++) {
            last = (int)hlo_max(last, stores[i]);
            draft->steps[stores[i]] = hlo_step_with_view(HLO_STEP_CONSTANT, HLO_NOTHING);
        }
        draft->steps[last] = zip;
    }
}

/* Whether the stores lie in the order that they come in, so that all which a zip overlaps is ready before it. */
static bool stores_are_in_order(const hlo_nest_draft *draft)
{
    for (int s = 0; s < draft->step_count; s++)
        if (draft->steps[s].code == HLO_STEP_STORE && store_beside(draft, s, -1) > s)
            return false;
    return true;
}

void hlo_shorten_stores(hlo_nest_draft *draft)
{
    bool may_zip = hlo_axes_size(&draft->axes) > 1 && stores_are_in_order(draft);

    for (int s = 0; s < draft->step_count && may_zip; s++)
        if (draft->steps[s].code == HLO_STEP_STORE)
            zip_from(draft, s);
    for (hlo_draft_step *step = draft->steps; step < draft->steps + draft->step_count; step++) {
        if (step->code != HLO_STEP_STORE || !is_load_from_memory(draft, step->inputs[0]))
            continue;
        step->code = HLO_STEP_COPY;
        step->read_view = draft->steps[step->inputs[0]].view;
        step->input_count = 0;
    }
}
