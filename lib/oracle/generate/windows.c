/* Recipes for the ops that slide a window: with strides, dilations, and padding that may be negative. */
#include "oracle/generate/generator.h"

/* How a window moves over its input. */
typedef struct {
    hlo_dims strides, padding, base_dilations, dilations;
} window_motion;

static window_motion choose_motion(hlo_generator *g, const hlo_dims *input, const hlo_dims *window)
{
    window_motion motion = {0};
    bool is_plain = hlo_gen_chance(g, 45);

    for (int d = 0; d < input->rank; d++) {
        bool is_odd = !is_plain && hlo_gen_between(g, 1, input->rank) <= 2;
        int64_t reach = window->at[d] - 1;
        int64_t low =
            is_odd ? hlo_gen_between(g, -hlo_min(input->at[d] / 2, 3), reach + 1) : hlo_gen_between(g, 0, reach);
        int64_t high =
            is_odd ? hlo_gen_between(g, -hlo_min(input->at[d] / 3, 2), reach + 2) : hlo_gen_between(g, 0, reach);
        hlo_dims_add(&motion.padding, low);
        hlo_dims_add(&motion.padding, high);
        hlo_dims_add(&motion.strides, is_odd || reach ? HLO_GEN_ONE_OF(g, 1, 1, 1, 1, 2, 2, 3) : 1);
        hlo_dims_add(&motion.base_dilations, is_odd ? HLO_GEN_ONE_OF(g, 1, 1, 1, 1, 2, 3) : 1);
        hlo_dims_add(&motion.dilations, is_odd ? HLO_GEN_ONE_OF(g, 1, 1, 1, 2) : 1);
    }
    return motion;
}

/* Every op with a window starts with the same four attributes. */
static size_t motion_attrs(hlo_opcode op, const window_motion *motion, hlo_attr *attrs)
{
    const hlo_dims *lists[] = {&motion->strides, &motion->padding, &motion->base_dilations, &motion->dilations};

    for (size_t i = 0; i < HLO_COUNT(lists); i++)
        attrs[i] = hlo_gen_list(hlo_ops[op].attrs[i].name, lists[i]);
    return HLO_COUNT(lists);
}

static int64_t window_count(const window_motion *motion, int d, int64_t input, int64_t window)
{
    int64_t dilated = input ? (input - 1) * motion->base_dilations.at[d] + 1 : 0;
    int64_t spare = motion->padding.at[2 * d] + dilated + motion->padding.at[2 * d + 1] -
                    ((window - 1) * motion->dilations.at[d] + 1);

    return spare < 0 ? 0 : spare / motion->strides.at[d] + 1;
}

static hlo_dims choose_window(hlo_generator *g, const hlo_dims *input)
{
    enum { MAX_TAPS = 27 };
    hlo_dims window = {0};

    for (int64_t taps = 1; window.rank < input->rank; taps *= window.at[window.rank - 1]) {
        int64_t size = hlo_gen_between(g, 1, input->rank) <= 2 ? HLO_GEN_ONE_OF(g, 1, 1, 2, 2, 2, 3, 3, 3, 5, 9) : 1;
        hlo_dims_add(&window, hlo_max(hlo_min(hlo_min(size, input->at[window.rank]), MAX_TAPS / taps), 1));
    }
    return window;
}

void hlo_gen_reduce_window(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_attr attrs[HLO_MAX_ATTRS];
    hlo_dims input;
    hlo_value init;

    hlo_dims_of(&input, x.shape);
    hlo_dims window = choose_window(g, &input);
    window_motion motion = choose_motion(g, &input, &window);
    hlo_function region = hlo_gen_combiner(g, x.shape.dtype, &init);
    size_t count = motion_attrs(op, &motion, attrs);
    attrs[count++] = hlo_gen_list("window_dimensions", &window);
    attrs[count++] = HLO_REGIONS(region);
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(x.value, init), attrs, count));
}

static hlo_function add_selector(hlo_builder *b, hlo_dtype dtype, int direction)
{
    hlo_type scalar = hlo_tensor_type(b, dtype, 0, NULL);

    hlo_begin_function(b, NULL);
    hlo_value chosen = hlo_parameter(b, scalar, NULL);
    hlo_value stays = hlo_emit_compare(b, direction, chosen, hlo_parameter(b, scalar, NULL));
    return hlo_end_function(b, &stays, 1);
}

/* The gradient of pooling. Each window holds an element, so there is always one to select. */
void hlo_gen_select_and_scatter(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    window_motion motion = {0};
    hlo_dims input, windows = {0};

    hlo_dims_of(&input, x.shape);
    hlo_dims window = choose_window(g, &input);
    for (int d = 0; d < input.rank; d++) {
        hlo_dims_add(&motion.strides, hlo_gen_between(g, 1, window.at[d]));
        for (int end = 0; end < 2; end++)
            hlo_dims_add(&motion.padding, hlo_gen_between(g, 0, window.at[d] / 2));
        motion.base_dilations.at[d] = motion.dilations.at[d] = 1;
        hlo_dims_add(&windows, window_count(&motion, d, input.at[d], window.at[d]));
    }

    hlo_value source = hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &windows));
    hlo_value zero = hlo_emit_int(g->builder, x.shape.dtype, 0);
    hlo_function select = add_selector(g->builder, x.shape.dtype, HLO_GEN_ONE_OF(g, HLO_GE, HLO_LE));
    hlo_function scatter = hlo_emit_adder(g->builder, x.shape.dtype);
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(x.value, source, zero),
                               HLO_ATTRS(hlo_gen_list("window_strides", &motion.strides),
                                         hlo_gen_list("padding", &motion.padding),
                                         hlo_gen_list("window_dimensions", &window), HLO_REGIONS(select, scatter))));
}

/* A convolution's three tensors each name two dimensions, and then the spatial ones. */
enum { INPUT, KERNEL, OUTPUT };
enum { BATCH, FEATURE, SPATIAL };
enum { KERNEL_INPUT, KERNEL_OUTPUT };

/* Mostly the usual layouts, which have the fast paths: NHWC with HWIO. */
static void choose_layouts(hlo_generator *g, int rank, hlo_dims layouts[3])
{
    bool is_usual = hlo_gen_chance(g, 60);

    for (int t = INPUT; t <= OUTPUT; t++) {
        layouts[t] = hlo_gen_permutation(g, rank);
        for (int i = 0; is_usual && i < rank; i++)
            if (t == KERNEL)
                layouts[t].at[i] = i < SPATIAL ? rank - 2 + i : i - SPATIAL;
            else if (i == BATCH)
                layouts[t].at[i] = 0;
            else
                layouts[t].at[i] = i == FEATURE ? rank - 1 : i - 1;
    }
}

static int64_t choose_groups(hlo_generator *g, int64_t size, int percent)
{
    if (size < 2 || !hlo_gen_chance(g, percent))
        return 1;
    return size % 2 == 0 && hlo_gen_chance(g, 40) ? 2 : size;
}

static size_t layout_attrs(hlo_opcode op, const hlo_dims layouts[3], hlo_attr *attrs)
{
    for (int i = 0; i < 9; i++) {
        const hlo_dims *layout = &layouts[i / 3];
        hlo_list list = {layout->at + i % 3, i % 3 == SPATIAL ? layout->rank - SPATIAL : 1};
        attrs[i] = hlo_list_attr(hlo_ops[op].attrs[CONV_INPUT_BATCH + i].name, list);
    }
    return 9;
}

void hlo_gen_convolution(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims layouts[3], space = {0}, reversal = {0}, kernel = {.rank = x.shape.rank}, result = {.rank = x.shape.rank};

    choose_layouts(g, x.shape.rank, layouts);
    for (int i = SPATIAL; i < x.shape.rank; i++)
        hlo_dims_add(&space, x.shape.dims[layouts[INPUT].at[i]]);

    hlo_dims window = choose_window(g, &space);
    window_motion motion = choose_motion(g, &space, &window);
    int64_t batch = x.shape.dims[layouts[INPUT].at[BATCH]], features = x.shape.dims[layouts[INPUT].at[FEATURE]];
    int64_t feature_groups = choose_groups(g, features, 30);
    int64_t batch_groups = choose_groups(g, batch, feature_groups > 1 ? 0 : 12), groups = feature_groups * batch_groups;
    int64_t outputs = groups * hlo_gen_size(g, groups > 1 ? 2 : hlo_min(hlo_gen_room(g, x.shape) * features + 1, 35));
    kernel.at[layouts[KERNEL].at[KERNEL_INPUT]] = features / feature_groups;
    kernel.at[layouts[KERNEL].at[KERNEL_OUTPUT]] = result.at[layouts[OUTPUT].at[FEATURE]] = outputs;
    result.at[layouts[OUTPUT].at[BATCH]] = batch / batch_groups;
    for (int d = 0; d < space.rank; d++) {
        kernel.at[layouts[KERNEL].at[SPATIAL + d]] = window.at[d];
        result.at[layouts[OUTPUT].at[SPATIAL + d]] = window_count(&motion, d, space.at[d], window.at[d]);
        hlo_dims_add(&reversal, hlo_gen_chance(g, 8));
    }

    hlo_value operands[3] = {x.value, hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &kernel))};
    hlo_type type = hlo_shape_type(g->builder, hlo_gen_shape(hlo_gen_accumulator(g, x.shape.dtype), &result));
    if (op == HLO_OP_DYNAMIC_CONV) {
        operands[2] = hlo_gen_listed(g, hlo_shape_of(HLO_S64, 2, (const int64_t[]){space.rank, 2}), motion.padding.at);
        motion.padding.rank = 0;
    }

    hlo_attr attrs[HLO_MAX_ATTRS] = {hlo_gen_list("window_reversal", &reversal),
                                     HLO_INTS("feature_group_count", feature_groups),
                                     HLO_INTS("batch_group_count", batch_groups), HLO_RESULTS(type)};
    size_t count = 4;
    count += motion_attrs(op, &motion, attrs + count);
    count += layout_attrs(op, layouts, attrs + count);
    hlo_gen_offer(g, hlo_build(g->builder, op, operands, (size_t)hlo_ops[op].operand_count, attrs, count));
}
