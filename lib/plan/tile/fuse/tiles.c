/* Tries each pair of axes with a few shapes of tile, and takes the one with the least estimated cost. Costs are in
 * cycles, and leave out the arithmetic, which is the same for all. */
#include "plan/tile/fuse/tiles.h"

#include <math.h>

enum { SHORTEST_STRIP = 32, LONGEST_STRIP = 2048, LONGEST_WITHOUT_REGISTERS = 1 << 17, SQUARE_SIDE = 32 };
enum { CACHE_LINE = 64, FIRST_LEVEL_CACHE = 32768, BYTES_IN_A_CYCLE = 32, SMALLEST_SQUARE_BYTES = 16 };
enum { COST_OF_TILE = 30, COST_OF_STEP = 14, COST_OF_MOVE = 30, COST_OF_ROW = 6, COST_OF_RUN = 10, COST_OF_LINE = 2 };

static bool steps_evenly(const hlo_nest_draft *draft, int outer, int inner)
{
    for (int v = 0; v < draft->view_count; v++)
        if (draft->views[v].access.strides[outer] != draft->axes.sizes[inner] * draft->views[v].access.strides[inner])
            return false;
    return draft->axes.is_folded[outer] == draft->axes.is_folded[inner];
}

/* Puts the axes that `order` lists in that order, and drops the others. */
static void reorder(hlo_nest_draft *draft, const int *order, int count)
{
    const hlo_axes axes = draft->axes;

    draft->axes.count = count;
    for (int i = 0; i < count; i++) {
        draft->axes.sizes[i] = axes.sizes[order[i]];
        draft->axes.is_folded[i] = axes.is_folded[order[i]];
    }
    for (int v = 0; v < draft->view_count; v++) {
        const hlo_access access = draft->views[v].access;
        for (int i = 0; i < HLO_TILE_AXES; i++)
            draft->views[v].access.strides[i] = i < count ? access.strides[order[i]] : 0;
    }
}

/* The axes follow the order of what is written, so only neighbours can be joined. */
static void join_axes(hlo_nest_draft *draft)
{
    int order[HLO_TILE_AXES], count = 0;

    for (int axis = 0; axis < draft->axes.count; axis++) {
        if (count > 0 && steps_evenly(draft, order[count - 1], axis))
            draft->axes.sizes[axis] *= draft->axes.sizes[order[--count]];
        order[count++] = axis;
    }
    reorder(draft, order, count);
}

/* Any tile may have an axis of size 1. A fold's tile has one axis of each kind. */
static void add_spare_axes(hlo_nest_draft *draft)
{
    for (int i = 0; i < 2; i++) {
        draft->axes.sizes[draft->axes.count] = 1;
        draft->axes.is_folded[draft->axes.count++] = draft->has_folds && i == 1;
    }
}

static int64_t index_stride_along(const hlo_nest_draft *draft, const hlo_draft_view *view, int axis)
{
    return view->index == HLO_NOTHING ? 0 : draft->views[view->index].access.strides[axis];
}

static bool moves_along(const hlo_nest_draft *draft, int view, int axis)
{
    return draft->views[view].access.strides[axis] != 0 || index_stride_along(draft, &draft->views[view], axis) != 0;
}

bool hlo_is_one_element(const hlo_nest_draft *draft, const hlo_tile *tile, int view)
{
    return (tile->rows == 1 || !moves_along(draft, view, tile->row_axis)) &&
           !moves_along(draft, view, tile->column_axis);
}

bool hlo_is_always_the_same(const hlo_nest_draft *draft, const int64_t *box, const hlo_tile *tile, int view)
{
    /* A narrower tile would want a strip of several rows laid out anew. */
    bool has_whole_rows = box[tile->column_axis] <= tile->columns;

    for (int axis = 0; axis < draft->axes.count; axis++) {
        int64_t side = axis == tile->row_axis && !has_whole_rows ? 1 : hlo_side_of_tile(tile, axis);
        if (box[axis] > side && moves_along(draft, view, axis))
            return false;
    }
    return true;
}

int hlo_view_folded_in_place(const hlo_nest_draft *draft, const hlo_tile *tile, const hlo_draft_step *fold)
{
    const hlo_draft_step *terms = &draft->steps[fold->inputs[0]];

    if (terms->code == HLO_STEP_WIDEN_BF16 && fold->combiner == HLO_STEP_ADD_F32 &&
        draft->axes.is_folded[tile->column_axis])
        terms = &draft->steps[terms->inputs[0]];
    if (terms->code != HLO_STEP_LOAD)
        return HLO_NOTHING;

    const hlo_draft_view *view = &draft->views[terms->view];
    bool is_dense =
        view->source != HLO_SOURCE_IOTA && view->index == HLO_NOTHING && view->access.strides[tile->column_axis] == 1;
    return is_dense ? terms->view : HLO_NOTHING;
}

/* ---- Costs ---- */

typedef struct {
    const hlo_nest_draft *draft;
    const int64_t *box;
    hlo_tile tile;
} trial;

static bool lies_as_a_strip(const trial *t, const hlo_draft_view *view)
{
    const int64_t *strides = view->access.strides;

    return view->source != HLO_SOURCE_IOTA && (strides[t->tile.column_axis] == 1 || t->tile.columns == 1) &&
           (t->tile.rows == 1 || (strides[t->tile.row_axis] == t->tile.columns &&
                                  index_stride_along(t->draft, view, t->tile.row_axis) == 0));
}

/* A tile of a large tensor is some runs of memory. Each costs its cache lines, also those that are only partly used,
 * and some time until the processor sees where the reading goes. */
static double cost_of_misses(const trial *t, const hlo_draft_view *view)
{
    enum { NEARBY_RUNS = 4, MANY_RUNS = 64 };
    int64_t strides[] = {hlo_magnitude(view->access.strides[t->tile.column_axis]) * view->width,
                         hlo_magnitude(view->access.strides[t->tile.row_axis]) * view->width};
    int64_t sides[] = {t->tile.columns, t->tile.rows}, extent = 0, run = view->width, runs = 1;

    for (int axis = 0; axis < t->draft->axes.count; axis++)
        extent = hlo_max(extent, hlo_magnitude(view->access.strides[axis]) * view->width * t->box[axis]);
    if (extent <= FIRST_LEVEL_CACHE || view->source == HLO_SOURCE_IOTA)
        return 0;
    for (int i = 0, first = strides[1] < strides[0]; i < 2; i++) {
        int64_t stride = strides[i ^ first], side = sides[i ^ first];
        if (runs == 1 && stride <= hlo_max(NEARBY_RUNS * run, CACHE_LINE))
            run += (side - 1) * stride;
        else
            runs *= side;
    }
    /* Many runs that are far apart push each other out of the cache. */
    return (double)runs *
           (double)(COST_OF_RUN * (runs > MANY_RUNS ? 2 : 1) + COST_OF_LINE * hlo_ceil_div(run, CACHE_LINE));
}

/* Of copying a view's tile to a strip, or back. It follows the cases of tile/micro/copy.h. */
static double cost_of_copy(const trial *t, const hlo_draft_view *view)
{
    int64_t across = view->access.strides[t->tile.column_axis], down = view->access.strides[t->tile.row_axis];
    double rows = (double)t->tile.rows, columns = (double)t->tile.columns, bytes = columns * (double)view->width;
    double row = COST_OF_ROW + columns;

    if (view->source == HLO_SOURCE_IOTA || index_stride_along(t->draft, view, t->tile.row_axis) != 0)
        row = COST_OF_MOVE + (across == 1 || view->source == HLO_SOURCE_IOTA ? bytes / BYTES_IN_A_CYCLE : columns);
    else if (across == 1 && bytes < BYTES_IN_A_CYCLE && view->width >= 4)
        row = 2;
    else if (across == 1 || (across == 0 && columns >= HLO_FEWEST_FILLED))
        row = COST_OF_ROW + bytes / BYTES_IN_A_CYCLE;
    else if (view->width <= 8 && down == 1 && rows * (double)view->width >= SMALLEST_SQUARE_BYTES &&
             bytes >= SMALLEST_SQUARE_BYTES)
        row = columns / 2;
    else if (view->width <= 8 && across >= -1 && across <= 4 && across != 0)
        row = 3 * COST_OF_ROW + columns / 2;
    else if (columns < 8 && rows > columns)
        row = columns;
    return COST_OF_MOVE + rows * row;
}

static double cost_of_fold(const trial *t, const hlo_draft_step *fold)
{
    enum { COST_OF_LONE_ELEMENT = 3 };
    double rows = (double)t->tile.rows, columns = (double)t->tile.columns,
           bytes = columns * (double)t->draft->views[fold->view].width;

    if (bytes < BYTES_IN_A_CYCLE)
        return 3 * COST_OF_MOVE + rows * columns * COST_OF_LONE_ELEMENT;
    /* The totals are combined with those of other tiles, and in the end are written. */
    return 3 * COST_OF_MOVE +
           (t->draft->axes.is_folded[t->tile.column_axis] ? rows * 2 * COST_OF_ROW : 2 * bytes / BYTES_IN_A_CYCLE);
}

static double cost_of_load(const trial *t, int index, double tiles)
{
    const hlo_draft_view *view = &t->draft->views[index];

    if (hlo_is_always_the_same(t->draft, t->box, &t->tile, index))
        return (hlo_is_one_element(t->draft, &t->tile, index) || lies_as_a_strip(t, view) ? 0 : cost_of_copy(t, view)) /
               tiles;
    if (hlo_is_one_element(t->draft, &t->tile, index))
        return COST_OF_MOVE;
    return cost_of_misses(t, view) + (lies_as_a_strip(t, view) ? 0 : cost_of_copy(t, view));
}

static double cost_of_step(const trial *t, const hlo_draft_step *step, double tiles)
{
    const hlo_draft_view *view = &t->draft->views[step->view == HLO_NOTHING ? 0 : step->view];

    switch (step->code) {
    case HLO_STEP_CONSTANT: return 0;
    case HLO_STEP_LOAD: return cost_of_load(t, step->view, tiles);
    case HLO_STEP_STORE:
        return cost_of_misses(t, view) +
               (lies_as_a_strip(t, view) && t->tile.rows * t->tile.columns % HLO_TILE_LANES == 0
                    ? 0
                    : cost_of_copy(t, view));
    case HLO_STEP_ZIP: return (double)t->tile.rows * COST_OF_MOVE;
    case HLO_STEP_COPY:
        return cost_of_misses(t, view) + cost_of_misses(t, &t->draft->views[step->read_view]) +
               fmax(cost_of_copy(t, view), cost_of_copy(t, &t->draft->views[step->read_view]));
    case HLO_STEP_FOLD: return cost_of_fold(t, step);
    default: return COST_OF_STEP;
    }
}

/* Whether nothing but a fold reads the steps before it, and it can read their view where that lies. */
static bool only_folds_a_view(const trial *t)
{
    const hlo_draft_step *last = &t->draft->steps[t->draft->step_count - 1];

    for (const hlo_draft_step *step = t->draft->steps; step < last; step++)
        if (hlo_step_writes(step->code))
            return false;
    return last->code == HLO_STEP_FOLD && hlo_view_folded_in_place(t->draft, &t->tile, last) != HLO_NOTHING;
}

static double cost_of(const trial *t)
{
    const hlo_nest_draft *draft = t->draft;
    double tiles = 1, each = COST_OF_TILE + 2 * draft->view_count;

    for (int axis = 0; axis < draft->axes.count; axis++)
        tiles *= (double)hlo_ceil_div(t->box[axis], hlo_side_of_tile(&t->tile, axis));
    for (int s = only_folds_a_view(t) ? draft->step_count - 1 : 0; s < draft->step_count; s++)
        each += cost_of_step(t, &draft->steps[s], tiles);
    return tiles * each;
}

/* ---- The search ---- */

/* The most bytes for each element of a tile that registers hold at once. */
static int64_t bytes_in_registers(const hlo_nest_draft *draft)
{
    int last_reader[HLO_TILE_STEPS] = {0};
    int64_t freed[HLO_TILE_STEPS] = {0}, held = 0, most = 0;

    for (int s = 0; s < draft->step_count; s++)
        for (int i = 0; i < draft->steps[s].input_count; i++)
            last_reader[draft->steps[s].inputs[i]] = s;
    for (int s = 0; s < draft->step_count; s++) {
        /* A constant needs a register only to be written from. */
        bool needs_register =
            draft->steps[s].code != HLO_STEP_CONSTANT || hlo_step_writes(draft->steps[last_reader[s]].code);
        int width = needs_register ? draft->steps[s].width : 0;
        freed[last_reader[s]] += width;
        held += width - freed[s];
        most = hlo_max(most, held);
    }
    return most;
}

/* An index is the same all along a row. Where it decides what is written, it is so in the whole tile. No tile
 * writes an element twice, but by a scatter, a merge or a fold. */
static int64_t most_rows(const hlo_nest_draft *draft, int row_axis, int column_axis)
{
    int64_t most = LONGEST_WITHOUT_REGISTERS;

    for (int v = 0; v < draft->view_count; v++)
        if (index_stride_along(draft, &draft->views[v], column_axis) != 0)
            return 0;
    for (const hlo_draft_step *step = draft->steps; step < draft->steps + draft->step_count; step++) {
        if (!hlo_step_writes(step->code) || step->code == HLO_STEP_SCATTER || step->code == HLO_STEP_FOLD)
            continue;

        const hlo_draft_view *view = &draft->views[step->view];
        if (step->code == HLO_STEP_MERGE) {
            most = view->access.strides[column_axis] == 1 ? most : 0;
            continue;
        }
        if (view->access.strides[column_axis] == 0 && draft->axes.sizes[column_axis] > 1)
            return 0;
        if (view->access.strides[row_axis] == 0 || index_stride_along(draft, view, row_axis) != 0)
            most = hlo_min(most, 1);
    }
    return most;
}

/* The size of the fewest equal pieces of at most `most`, in whole vectors if it can. */
static int64_t even_piece(int64_t size, int64_t most)
{
    int64_t piece = hlo_ceil_div(size, hlo_ceil_div(size, hlo_max(most, 1)));

    return most >= HLO_TILE_LANES && piece < size ? hlo_min(hlo_align_up(piece, HLO_TILE_LANES), size) : piece;
}

typedef struct {
    hlo_tile tile;
    double cost;
} choice;

static void try_shape(trial *t, int64_t rows, int64_t columns, choice *best)
{
    t->tile.columns = even_piece(t->box[t->tile.column_axis], columns);
    t->tile.rows =
        even_piece(t->box[t->tile.row_axis], hlo_min(rows, most_rows(t->draft, t->tile.row_axis, t->tile.column_axis)));

    /* Otherwise a later row's first elements would be written before an earlier row's last. */
    if (t->draft->is_ordered && t->tile.columns < t->box[t->tile.column_axis])
        t->tile.rows = 1;

    double cost = cost_of(t);
    if (cost < best->cost)
        *best = (choice){t->tile, cost};
}

/* A fold down columns adds a tile's rows nearly one after another, and each row is a stream through memory. */
static void try_axes(trial *t, int64_t strip, choice *best)
{
    enum { FEWEST_STREAMS = 8, MOST_ROWS_ADDED = 64, LONGEST_FOLDED_ROW = 1 << 18, MOST_FOLDED_ROWS = 256 };
    int64_t length = t->box[t->tile.column_axis];
    bool folds_columns = t->draft->axes.is_folded[t->tile.row_axis];
    int64_t row_limit = folds_columns ? MOST_ROWS_ADDED : LONGEST_WITHOUT_REGISTERS;

    if (only_folds_a_view(t) && strip >= LONGEST_STRIP) {
        if (folds_columns)
            try_shape(t, hlo_clamp(FEWEST_STREAMS, 4 * LONGEST_STRIP / length, MOST_ROWS_ADDED), LONGEST_STRIP, best);
        else
            try_shape(t, MOST_FOLDED_ROWS, LONGEST_FOLDED_ROW, best);
        return;
    }
    try_shape(t, 1, strip, best);
    try_shape(t, hlo_min(strip / hlo_min(length, strip), row_limit), strip, best);
    try_shape(t, hlo_min(hlo_min(strip, LONGEST_STRIP) / SQUARE_SIDE, row_limit), SQUARE_SIDE, best);
    try_shape(t, hlo_min(strip / (2 * SQUARE_SIDE), hlo_min(2 * SQUARE_SIDE, row_limit)), 2 * SQUARE_SIDE, best);
    try_shape(t, FEWEST_STREAMS, strip / FEWEST_STREAMS, best);
}

static bool may_be_tile(const hlo_nest_draft *draft, int row_axis, int column_axis)
{
    int spare = draft->axes.count - 2;

    if (row_axis == column_axis || most_rows(draft, row_axis, column_axis) == 0)
        return false;
    if (draft->has_folds)
        return draft->axes.is_folded[row_axis] != draft->axes.is_folded[column_axis];
    if (draft->is_ordered && column_axis < spare)
        return column_axis == spare - 1 && row_axis >= spare - 2;
    return !draft->is_ordered || row_axis >= spare - 1;
}

/* The kept axes come first, then the folded ones, and then the tile's. */
static hlo_tile put_tile_last(hlo_nest_draft *draft, hlo_tile tile)
{
    int order[HLO_TILE_AXES], count = 0;

    for (int is_folded = 0; is_folded < 2; is_folded++)
        for (int axis = 0; axis < draft->axes.count - 2; axis++)
            if (axis != tile.row_axis && axis != tile.column_axis && draft->axes.is_folded[axis] == is_folded)
                order[count++] = axis;
    order[count++] = tile.row_axis;
    order[count++] = tile.column_axis;
    reorder(draft, order, count);
    return (hlo_tile){count - 2, count - 1, tile.rows, tile.columns};
}

hlo_tile hlo_choose_tile(hlo_nest_draft *draft, const int64_t *box, int64_t register_budget)
{
    int64_t bytes = bytes_in_registers(draft), strip = LONGEST_WITHOUT_REGISTERS;
    trial t = {draft, box ? box : draft->axes.sizes, {draft->axes.count - 2, draft->axes.count - 1, 1, 1}};
    choice best = {t.tile, INFINITY};

    if (bytes > 0)
        strip = hlo_clamp(SHORTEST_STRIP, register_budget / bytes / SHORTEST_STRIP * SHORTEST_STRIP, LONGEST_STRIP);
    if (box) {
        if (most_rows(draft, t.tile.row_axis, t.tile.column_axis) > 0)
            try_axes(&t, strip, &best);
        return best.tile;
    }
    join_axes(draft);
    add_spare_axes(draft);
    /* Among equals the first wins, which has the innermost axes. */
    for (int i = 0, count = draft->axes.count; i < count * count; i++) {
        t.tile.column_axis = (2 * count - 3 - i / count) % count;
        t.tile.row_axis = (2 * count - 3 - i % count) % count;
        if (may_be_tile(draft, t.tile.row_axis, t.tile.column_axis))
            try_axes(&t, strip, &best);
    }
    return put_tile_last(draft, best.tile);
}
