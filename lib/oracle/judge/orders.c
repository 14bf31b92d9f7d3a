/* Ops that may take their elements in any order: folds with a region, scatters, and sorts that are not stable. */
#include "oracle/judge/sums.h"
#include "ref/region.h"
#include "ref/windows.h"

/* The regions' instructions may be such ops too, so each takes the list for itself and hands it back. */
typedef HLO_VECTOR(hlo_update) update_list;

static update_list take_list(hlo_trials *trials)
{
    update_list list = {trials->updates.at, 0, trials->updates.capacity};

    memset(&trials->updates, 0, sizeof trials->updates);
    return list;
}

static void hand_back(hlo_trials *trials, update_list list)
{
    hlo_release(trials->config, trials->updates.at);
    trials->updates.at = list.at;
    trials->updates.capacity = list.capacity;
}

static void reorder(hlo_trials *trials, const hlo_habits *habits, hlo_update *items, size_t count)
{
    for (size_t i = 0; i < (habits->is_free ? count : count / 2); i++) {
        size_t other = habits->is_free ? i + hlo_draw_below(trials, count - i) : count - 1 - i;
        hlo_update item = items[i];
        items[i] = items[other];
        items[other] = item;
    }
}

enum { INIT = -1 };

/* results[to] = region(results[to], inputs[from]), or with the two sides exchanged; or just the inputs to begin with.
 */
static hlo_status fold_in(hlo_frame *frame, const hlo_node *op, ptrdiff_t to, ptrdiff_t from, bool is_first,
                          bool is_exchanged)
{
    int n = hlo_result_count(op), first = from == INIT ? n : 0;

    from = from == INIT ? 0 : from;
    for (int i = 0; i < n; i++) {
        hlo_view result = hlo_result(frame, op, i), input = hlo_operand(frame, op, first + i);
        if (is_first)
            hlo_copy_element(hlo_element(&result, to), hlo_element(&input, from), result.width);
        hlo_set_parameter(frame, op, 0, is_exchanged ? n + i : i, hlo_result_value(op, i), to);
        hlo_set_parameter(frame, op, 0, is_exchanged ? i : n + i, hlo_operand_value(op, first + i), from);
    }
    if (is_first)
        return HLO_OK;
    HLO_TRY(hlo_run_region(frame, op, 0));
    for (int i = 0; i < n; i++)
        hlo_get_result(frame, op, 0, i, hlo_result_value(op, i), to);
    return HLO_OK;
}

/* How one execution of a fold goes about it. */
typedef struct {
    hlo_habits habits; /* a copy, since the region's instructions replace the trial's */
    bool has_weighty_init;
    update_list list;
} folding;

/* Finds whether the region makes anything else of two init values. The first element of each result is overwritten. */
static hlo_status weigh_init(hlo_frame *frame, const hlo_node *op, bool *is_weighty)
{
    int n = hlo_result_count(op);

    HLO_TRY(fold_in(frame, op, 0, INIT, true, false));
    HLO_TRY(fold_in(frame, op, 0, INIT, false, false));
    for (int i = 0; i < n; i++) {
        hlo_view result = hlo_result(frame, op, i);
        hlo_dtype dtype = hlo_real_dtype(result.shape.dtype);
        for (ptrdiff_t part = 0; part < (ptrdiff_t)hlo_parts_of(result.shape.dtype); part++)
            *is_weighty |= fabs(hlo_real_at(dtype, result.data, part) -
                                hlo_real_at(dtype, hlo_operand(frame, op, n + i).data, part)) > 0;
    }
    return HLO_OK;
}

/* Mostly not at all, once or twice. But a backend that folds in pieces starts each one from the init value. */
static size_t count_inits(const hlo_trials *trials, const folding *f)
{
    const hlo_habits *habits = &f->habits;

    if (f->has_weighty_init && trials->plan.reading.fixes_inits)
        return (size_t)trials->plan.reading.inits;
    if (!habits->is_free)
        return 1;
    if (f->has_weighty_init && (habits->traits & 4))
        return (size_t)(habits->traits / 8 % (f->list.count + 2));
    return (habits->traits % 4 + 1) / 2;
}

/* Folds the listed inputs, with some init values among them. */
static hlo_status fold_list(hlo_frame *frame, const hlo_node *op, folding *f, ptrdiff_t to)
{
    hlo_trials *trials = hlo_trials_of(frame);
    size_t inits = count_inits(trials, f);

    for (size_t i = 0; i < inits || f->list.count == 0; i++)
        if (!HLO_PUSH(trials->config, &f->list, (hlo_update){to, INIT}))
            return hlo_out_of_memory(frame->diag);
    if (f->habits.is_free || f->habits.is_contrary)
        reorder(trials, &f->habits, f->list.at, f->list.count);
    for (size_t i = 0; i < f->list.count; i++)
        HLO_TRY(fold_in(frame, op, to, f->list.at[i].from, i == 0, f->habits.saturates && hlo_draw(trials) & 1));
    f->list.count = 0;
    return HLO_OK;
}

/* A maximum or a minimum of ordinary numbers is the same in every order, so all but the extreme one are dropped from
 * the list. Zeros, subnormals and NaNs are left to the region. */
static void keep_extreme(const hlo_frame *frame, const hlo_node *op, const hlo_site *site, update_list *list)
{
    hlo_view input = hlo_operand(frame, op, 0);
    double sign = site->folds_with == HLO_OP_MAXIMUM ? 1 : -1, extreme = NAN;
    size_t kept = 0, position = 0;

    if (input.shape.dtype != HLO_F64 || (site->folds_with != HLO_OP_MAXIMUM && site->folds_with != HLO_OP_MINIMUM))
        return;
    for (size_t i = 0; i < list->count; i++) {
        hlo_update item = list->at[i];
        double x = item.from == INIT ? NAN : sign * hlo_doubles(&input)[item.from];
        if (!(fabs(x) >= site->format.smallest_normal)) {
            list->at[kept++] = item;
        } else if (!(x <= extreme)) {
            position = isnan(extreme) ? kept++ : position;
            list->at[position] = item;
            extreme = x;
        }
    }
    list->count = kept;
}

static hlo_status reduce(hlo_frame *frame, const hlo_node *op, const hlo_site *site, folding *f)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_loop kept, folded;
    ptrdiff_t index = 0;

    hlo_loop_init(&kept);
    hlo_loop_init(&folded);
    kept.cancellation = frame->cancellation;
    for (int d = 0; d < input.rank; d++)
        hlo_loop_add(hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d) ? &folded : &kept, input.dims[d],
                     hlo_stride(input, d), 0);
    for (hlo_loop_start(&kept); !kept.done; hlo_loop_next(&kept), index++) {
        for (hlo_loop_start(&folded); !folded.done; hlo_loop_next(&folded))
            if (!HLO_PUSH(hlo_trials_of(frame)->config, &f->list, (hlo_update){index, kept.a + folded.a}))
                return hlo_out_of_memory(frame->diag);
        keep_extreme(frame, op, site, &f->list);
        HLO_TRY(fold_list(frame, op, f, index));
    }
    return HLO_OK;
}

/* Padding holds init values, so it may be skipped. */
static hlo_status reduce_window(hlo_frame *frame, const hlo_node *op, const hlo_site *site, folding *f)
{
    hlo_trials *trials = hlo_trials_of(frame);
    bool skips_padding = f->habits.is_contrary && !trials->plan.reading.fixes_inits;
    hlo_windows walk;

    hlo_windows_over(&walk, op, hlo_operand_shape(op, 0), hlo_result_shape(op, 0));
    walk.windows.cancellation = frame->cancellation;
    for (hlo_loop_start(&walk.windows); !walk.windows.done; hlo_loop_next(&walk.windows)) {
        for (hlo_loop_start(&walk.taps); !walk.taps.done; hlo_loop_next(&walk.taps)) {
            hlo_update tap = {walk.windows.a, hlo_tap_offset(&walk)};
            if ((tap.from != INIT || !skips_padding) && !HLO_PUSH(trials->config, &f->list, tap))
                return hlo_out_of_memory(frame->diag);
        }
        keep_extreme(frame, op, site, &f->list);
        HLO_TRY(fold_list(frame, op, f, walk.windows.a));
    }
    return HLO_OK;
}

/* The reference takes a long running fold in a linear time. Its region gets its noise all the same. */
static bool is_long_run(const hlo_node *op)
{
    int along = hlo_opcode_of(op) == HLO_OP_REDUCE_WINDOW ? hlo_running_of(op).dimension : -1;

    return along >= 0 && hlo_result_shape(op, 0).dims[along] >= HLO_LONG_RUN;
}

hlo_status hlo_try_fold(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    const hlo_site *site = trials->site;
    folding f = {.habits = trials->habits};
    bool is_extreme = site->folds_with == HLO_OP_MAXIMUM || site->folds_with == HLO_OP_MINIMUM;

    HLO_TRY(weigh_init(frame, op, &f.has_weighty_init));
    if (f.has_weighty_init)
        trials->met |= HLO_MET_WEIGHTY_INIT;

    bool varies = f.habits.is_free || f.habits.is_contrary || trials->plan.reading.fixes_inits;
    if ((!varies && !is_extreme) || (is_long_run(op) && !f.has_weighty_init))
        return reference(frame, op);
    f.list = take_list(trials);

    hlo_status status = (site->op == HLO_OP_REDUCE ? reduce : reduce_window)(frame, op, site, &f);
    hand_back(trials, f.list);
    return status;
}

static hlo_status list_update(hlo_frame *frame, const hlo_node *op, int region, ptrdiff_t to, int first_update,
                              ptrdiff_t from)
{
    hlo_trials *trials = hlo_trials_of(frame);

    (void)op;
    (void)region;
    (void)first_update;
    return HLO_PUSH(trials->config, &trials->updates, (hlo_update){to, from}) ? HLO_OK : hlo_out_of_memory(frame->diag);
}

hlo_status hlo_try_scatter(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_habits habits = trials->habits;
    hlo_status status = HLO_OK;

    if (!habits.is_free && !habits.is_contrary)
        return reference(frame, op);
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_view result = hlo_result(frame, op, i);
        memmove(result.data, hlo_operand(frame, op, i).data, (size_t)hlo_shape_bytes(result.shape));
    }
    trials->updates.count = 0;
    HLO_TRY(hlo_for_each_update(frame, op, HLO_DROP_PARTIAL_WINDOWS, list_update));
    if (habits.is_contrary) {
        size_t in_whole_windows = trials->updates.count;
        trials->updates.count = 0;
        HLO_TRY(hlo_for_each_update(frame, op, HLO_CUT_PARTIAL_WINDOWS, list_update));
        if (trials->updates.count > in_whole_windows)
            trials->met |= HLO_MET_PARTIAL_WINDOW;
    }

    size_t count = trials->updates.count;
    update_list list = take_list(trials);
    list.count = count;
    reorder(trials, &habits, list.at, list.count);
    for (size_t i = 0; i < list.count && status == HLO_OK; i++)
        status = hlo_combine(frame, op, 0, list.at[i].to, hlo_result_count(op) + 1, list.at[i].from);
    hand_back(trials, list);
    return status;
}

static bool row_has_nan(const hlo_frame *frame, const hlo_node *op, hlo_axis row, ptrdiff_t first)
{
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_view operand = hlo_operand(frame, op, i);
        for (ptrdiff_t k = 0; operand.shape.dtype == HLO_F64 && k < row.size; k++)
            if (isnan(hlo_doubles(&operand)[first + k * row.a]))
                return true;
    }
    return false;
}

static void exchange(const hlo_frame *frame, const hlo_node *op, ptrdiff_t a, ptrdiff_t b)
{
    for (int i = 0; a != b && i < hlo_operand_count(op); i++) {
        hlo_view operand = hlo_operand(frame, op, i);
        hlo_number kept;
        hlo_copy_element(&kept, hlo_element(&operand, a), operand.width);
        hlo_copy_element(hlo_element(&operand, a), hlo_element(&operand, b), operand.width);
        hlo_copy_element(hlo_element(&operand, b), &kept, operand.width);
    }
}

/* The reference's sort is stable, so shuffling a row first shuffles its ties. */
hlo_status hlo_try_sort(hlo_frame *frame, const hlo_node *op, hlo_kernel reference)
{
    hlo_trials *trials = hlo_trials_of(frame);
    hlo_shape shape = hlo_operand_shape(op, 0);
    int axis = ((int)hlo_attr_int(op, SORT_DIMENSION) + shape.rank) % shape.rank;
    hlo_loop rows;

    hlo_loop_over(&rows, shape);
    hlo_axis row = rows.axes[axis];
    rows.axes[axis].size = 1;
    for (hlo_loop_start(&rows); trials->habits.is_free && !rows.done; hlo_loop_next(&rows)) {
        if (!trials->site->has_open_ties && !(trials->site->has_partial_order && row_has_nan(frame, op, row, rows.a)))
            continue;
        for (ptrdiff_t k = 1; k < row.size; k++)
            exchange(frame, op, rows.a + k * row.a, rows.a + (ptrdiff_t)hlo_draw_below(trials, (size_t)k + 1) * row.a);
    }
    return reference(frame, op);
}
