#include "ref/running.h"

#include "op/window.h"
#include "ref/region.h"

/* The lines of elements along the running dimension. Along each, the fold goes from `first` by `step`. */
typedef struct {
    hlo_loop loop;
    ptrdiff_t length, first, step;
} lines;

static void find_lines(lines *all, const hlo_frame *frame, const hlo_node *op, hlo_running running)
{
    hlo_loop_over(&all->loop, hlo_result_shape(op, 0));
    all->loop.cancellation = frame->cancellation;

    hlo_axis *along = &all->loop.axes[running.dimension];
    all->length = along->size;
    all->first = running.is_reversed ? (along->size - 1) * along->a : 0;
    all->step = running.is_reversed ? -along->a : along->a;
    along->size = 1;
}

/* Folds the operands' elements `at` with what the fold has come to: the results' elements `before`, or the init values
 * if that is negative. The region gets the two in their order along the dimension. */
static hlo_status fold_next(hlo_frame *frame, const hlo_node *op, bool is_reversed, ptrdiff_t before, ptrdiff_t at)
{
    int n = hlo_result_count(op), so_far = is_reversed ? n : 0, next = is_reversed ? 0 : n;

    for (int i = 0; i < n; i++) {
        if (before < 0)
            hlo_set_parameter(frame, op, 0, so_far + i, hlo_operand_value(op, n + i), 0);
        else
            hlo_set_parameter(frame, op, 0, so_far + i, hlo_result_value(op, i), before);
        hlo_set_parameter(frame, op, 0, next + i, hlo_operand_value(op, i), at);
    }
    HLO_TRY(hlo_run_region(frame, op, 0));
    for (int i = 0; i < n; i++)
        hlo_get_result(frame, op, 0, i, hlo_result_value(op, i), at);
    return HLO_OK;
}

/* Tries it, in the results' first elements. */
static hlo_status padding_changes_nothing(hlo_frame *frame, const hlo_node *op, bool *answer)
{
    int n = hlo_result_count(op);

    for (int i = 0; i < n; i++) {
        hlo_view init = hlo_operand(frame, op, n + i);
        hlo_copy_element(hlo_result(frame, op, i).data, init.data, init.width);
    }
    HLO_TRY(hlo_combine(frame, op, 0, 0, n, 0));
    *answer = true;
    for (int i = 0; i < n; i++) {
        hlo_view init = hlo_operand(frame, op, n + i);
        *answer &= memcmp(hlo_result(frame, op, i).data, init.data, init.width) == 0;
    }
    return HLO_OK;
}

hlo_status hlo_try_running_fold(hlo_frame *frame, const hlo_node *op, bool *has_run)
{
    hlo_running running = hlo_running_of(op);
    lines all;

    *has_run = false;
    if (running.dimension >= 0)
        HLO_TRY(padding_changes_nothing(frame, op, has_run));
    if (!*has_run)
        return HLO_OK;
    find_lines(&all, frame, op, running);
    for (hlo_loop_start(&all.loop); !all.loop.done; hlo_loop_next(&all.loop)) {
        for (ptrdiff_t i = 0; i < all.length; i++) {
            ptrdiff_t at = all.loop.a + all.first + i * all.step;
            HLO_TRY(fold_next(frame, op, running.is_reversed, i > 0 ? at - all.step : -1, at));
        }
    }
    return HLO_OK;
}

static bool is_zero_scalar(const hlo_frame *frame, const hlo_view *scalar)
{
    hlo_number x = {.c = {0, 0}};

    hlo_load(frame, scalar, 0, 1, 1, &x);
    if (hlo_class_of(scalar->shape.dtype) == HLO_CLASS_INT)
        return x.i == 0;
    return x.c.re == 0 && x.c.im == 0;
}

/* One wide sum goes along each line, and each result is that sum so far, rounded. */
bool hlo_try_running_sum(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    hlo_view input = hlo_operand(frame, op, 0), init = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_running running = hlo_running_of(op);
    lines all;

    if (running.dimension < 0 || !is_zero_scalar(frame, &init))
        return false;
    find_lines(&all, frame, op, running);
    for (hlo_loop_start(&all.loop); !all.loop.done; hlo_loop_next(&all.loop)) {
        hlo_sum total;
        hlo_sum_begin(&total, frame, arithmetic, &result, &init);
        for (ptrdiff_t i = 0; i < all.length && !hlo_is_cancelled(frame->cancellation); i++) {
            ptrdiff_t at = all.loop.a + all.first + i * all.step;
            hlo_sum_element(&total, &input, at);
            hlo_sum_end(&total, at);
        }
    }
    return true;
}
