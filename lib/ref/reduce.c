/* Folds. Each starts from the init value and takes its elements in ascending row-major order. */
#include "ref/region.h"
#include "ref/running.h"
#include "ref/sum.h"
#include "ref/windows.h"

/* Splits the input's dimensions into those that the result keeps and those that are folded; `a` steps through it. */
static void split_dimensions(const hlo_frame *frame, const hlo_node *op, hlo_loop *kept, hlo_loop *folded)
{
    hlo_shape input = hlo_operand_shape(op, 0);

    hlo_loop_init(kept);
    hlo_loop_init(folded);
    kept->cancellation = folded->cancellation = frame->cancellation;
    for (int d = 0; d < input.rank; d++)
        hlo_loop_add(hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d) ? folded : kept, input.dims[d],
                     hlo_stride(input, d), 0);
}

/* Fills result i with the scalar operand `first_init` + i. */
static void fill_results(const hlo_frame *frame, const hlo_node *op, int first_init)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        hlo_copy_all(frame, hlo_result(frame, op, i), hlo_operand(frame, op, first_init + i));
}

hlo_status hlo_ref_reduce(hlo_frame *frame, const hlo_node *op)
{
    hlo_loop kept, folded;
    ptrdiff_t index = 0;

    split_dimensions(frame, op, &kept, &folded);
    fill_results(frame, op, hlo_result_count(op));
    for (hlo_loop_start(&kept); !kept.done; hlo_loop_next(&kept), index++)
        for (hlo_loop_start(&folded); !folded.done; hlo_loop_next(&folded))
            HLO_TRY(hlo_combine(frame, op, 0, index, 0, kept.a + folded.a));
    return HLO_OK;
}

void hlo_sum_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    hlo_view input = hlo_operand(frame, op, 0), init = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_loop kept, folded;
    ptrdiff_t index = 0;

    split_dimensions(frame, op, &kept, &folded);
    hlo_axis row = hlo_loop_take_row(&folded);
    for (hlo_loop_start(&kept); !kept.done; hlo_loop_next(&kept)) {
        hlo_sum total;
        hlo_sum_begin(&total, frame, arithmetic, &result, &init);
        for (hlo_loop_start(&folded); !folded.done && row.size > 0; hlo_loop_next(&folded))
            hlo_sum_row(&total, row, &input, kept.a + folded.a);
        hlo_sum_end(&total, index++);
    }
}

HLO_SUM_KERNELS(sum)

static void walk_windows(hlo_windows *walk, const hlo_frame *frame, const hlo_node *op, hlo_shape input,
                         hlo_shape per_window)
{
    hlo_windows_over(walk, op, input, per_window);
    walk->windows.cancellation = walk->taps.cancellation = frame->cancellation;
}

/* Padding holds the init values, and is folded like any element. */
hlo_status hlo_ref_reduce_window(hlo_frame *frame, const hlo_node *op)
{
    int first_init = hlo_result_count(op);
    hlo_windows walk;
    bool has_run;

    HLO_TRY(hlo_try_running_fold(frame, op, &has_run));
    if (has_run)
        return HLO_OK;
    walk_windows(&walk, frame, op, hlo_operand_shape(op, 0), hlo_result_shape(op, 0));
    fill_results(frame, op, first_init);
    for (hlo_loop_start(&walk.windows); !walk.windows.done; hlo_loop_next(&walk.windows)) {
        for (hlo_loop_start(&walk.taps); !walk.taps.done; hlo_loop_next(&walk.taps)) {
            ptrdiff_t at = hlo_tap_offset(&walk);
            if (at == HLO_ON_PADDING)
                HLO_TRY(hlo_combine(frame, op, 0, walk.windows.a, first_init, 0));
            else
                HLO_TRY(hlo_combine(frame, op, 0, walk.windows.a, 0, at));
        }
    }
    return HLO_OK;
}

void hlo_window_sum_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    hlo_view input = hlo_operand(frame, op, 0), init = hlo_operand(frame, op, 1), result = hlo_result(frame, op, 0);
    hlo_windows walk;

    walk_windows(&walk, frame, op, input.shape, result.shape);
    for (hlo_loop_start(&walk.windows); !walk.windows.done; hlo_loop_next(&walk.windows)) {
        hlo_sum total;
        hlo_sum_begin(&total, frame, arithmetic, &result, &init);
        for (hlo_loop_start(&walk.taps); !walk.taps.done; hlo_loop_next(&walk.taps)) {
            ptrdiff_t at = hlo_tap_offset(&walk);
            if (at == HLO_ON_PADDING)
                hlo_sum_element(&total, &init, 0);
            else
                hlo_sum_element(&total, &input, at);
        }
        hlo_sum_end(&total, walk.windows.a);
    }
}

static void any_window_sum_with(const hlo_frame *frame, const hlo_node *op, const hlo_arithmetic *arithmetic)
{
    if (!hlo_try_running_sum(frame, op, arithmetic))
        hlo_window_sum_with(frame, op, arithmetic);
}

HLO_SUM_KERNELS_BY(window_sum, any_window_sum_with)

/* The place in the current window that the region `select` prefers to each later one, unless all is padding. */
static hlo_status select_in_window(hlo_frame *frame, const hlo_node *op, hlo_windows *walk, ptrdiff_t *selected)
{
    *selected = HLO_ON_PADDING;
    for (hlo_loop_start(&walk->taps); !walk->taps.done; hlo_loop_next(&walk->taps)) {
        ptrdiff_t at = hlo_tap_offset(walk);
        bool keep = false;
        if (at == HLO_ON_PADDING)
            continue;
        if (*selected != HLO_ON_PADDING) {
            hlo_set_parameter(frame, op, 0, 0, hlo_operand_value(op, 0), *selected);
            hlo_set_parameter(frame, op, 0, 1, hlo_operand_value(op, 0), at);
            HLO_TRY(hlo_ask_region(frame, op, 0, &keep));
        }
        if (!keep)
            *selected = at;
    }
    return HLO_OK;
}

hlo_status hlo_ref_select_and_scatter(hlo_frame *frame, const hlo_node *op)
{
    hlo_windows walk;

    walk_windows(&walk, frame, op, hlo_operand_shape(op, 0), hlo_operand_shape(op, 1));
    fill_results(frame, op, 2);
    for (hlo_loop_start(&walk.windows); !walk.windows.done; hlo_loop_next(&walk.windows)) {
        ptrdiff_t selected;
        HLO_TRY(select_in_window(frame, op, &walk, &selected));
        if (selected != HLO_ON_PADDING)
            HLO_TRY(hlo_combine(frame, op, 1, selected, 1, walk.windows.a));
    }
    return HLO_OK;
}

/* result[i] = region(inputs[i]...) */
hlo_status hlo_ref_map(hlo_frame *frame, const hlo_node *op)
{
    for (ptrdiff_t i = 0; i < hlo_result_shape(op, 0).count; i++) {
        for (int k = 0; k < hlo_operand_count(op); k++)
            hlo_set_parameter(frame, op, 0, k, hlo_operand_value(op, k), i);
        HLO_TRY(hlo_run_region(frame, op, 0));
        hlo_get_result(frame, op, 0, 0, hlo_result_value(op, 0), i);
    }
    return HLO_OK;
}
