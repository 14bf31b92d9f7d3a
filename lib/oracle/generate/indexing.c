/* Recipes for the ops that take indices, which are often of a narrow type and now and then out of range. */
#include "oracle/generate/generator.h"

/* Compilers go wrong where a size does not fit the type. */
static hlo_dtype index_dtype(hlo_generator *g, hlo_shape operand)
{
    for (int d = 0; d < operand.rank; d++)
        if (operand.dims[d] > INT8_MAX && hlo_gen_chance(g, 50))
            return (hlo_dtype)HLO_GEN_ONE_OF(g, HLO_S8, HLO_U8);
    return (hlo_dtype)HLO_GEN_ONE_OF(g, HLO_S32, HLO_S32, HLO_S32, HLO_S32, HLO_S64, HLO_S8, HLO_S8, HLO_S8, HLO_U8,
                                     HLO_S16, HLO_U16, HLO_U32, HLO_U64);
}

static hlo_value add_indices(hlo_generator *g, hlo_shape shape, int64_t last_valid)
{
    int64_t too_low = -3 - last_valid / 4, too_high = last_valid + last_valid / 2 + 3;

    if (hlo_gen_chance(g, 15))
        return hlo_gen_operand(g, shape);
    return hlo_gen_chance(g, 35) ? hlo_gen_bounded(g, shape, 0, (double)last_valid)
                                 : hlo_gen_bounded(g, shape, (double)too_low, (double)too_high);
}

/* Chooses a box in `x`, and the operands that say where it starts. */
static hlo_dims add_box(hlo_generator *g, hlo_item x, hlo_value *starts)
{
    hlo_shape index = hlo_gen_scalar(index_dtype(g, x.shape));
    hlo_dims sizes = {0};

    for (int d = 0; d < x.shape.rank; d++) {
        hlo_dims_add(&sizes, hlo_gen_part(g, x.shape.dims[d]));
        starts[d] = add_indices(g, index, x.shape.dims[d] - sizes.at[d]);
    }
    return sizes;
}

void hlo_gen_dynamic_slice(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value operands[1 + HLO_GEN_MAX_RANK] = {x.value};
    hlo_dims sizes = add_box(g, x, operands + 1);

    hlo_gen_offer(g, hlo_build(g->builder, op, operands, 1 + (size_t)x.shape.rank,
                               HLO_ATTRS(hlo_gen_list("slice_sizes", &sizes))));
}

void hlo_gen_dynamic_update_slice(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_value operands[2 + HLO_GEN_MAX_RANK] = {x.value};
    hlo_dims sizes = add_box(g, x, operands + 2);

    operands[1] = hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &sizes));
    hlo_gen_offer(g, hlo_build(g->builder, op, operands, 2 + (size_t)x.shape.rank, NULL, 0));
}

/* Gather and scatter mirror each other. */
typedef struct {
    hlo_dims lists[GATHER_INDEX_VECTOR_DIM]; /* the dimension numbers, by their attributes' positions */
    int64_t vector_dim;
    hlo_dims sizes; /* of a slice */
    hlo_dims batch; /* the indices' dimensions, less that of the vectors */
    hlo_dims boxes; /* of gather's result, and of scatter's updates */
    int64_t last_valid;
    hlo_value indices;
} indexing;

/* Gives the sizes of the dimensions that a slice keeps. */
static hlo_dims choose_slice(hlo_generator *g, hlo_shape x, indexing *plan)
{
    hlo_dims window = {0};

    for (int d = 0; d < x.rank; d++) {
        bool is_batched = x.dims[d] > 0 && d < x.rank - 1 && hlo_gen_chance(g, 12);
        bool is_dropped = is_batched || (x.dims[d] > 0 && hlo_gen_chance(g, 45));
        hlo_dims_add(&plan->sizes, is_dropped ? 1 : hlo_gen_part(g, x.dims[d]));
        if (is_dropped)
            hlo_dims_add(&plan->lists[is_batched ? GATHER_OPERAND_BATCHING : GATHER_COLLAPSED_DIMS], d);
        else
            hlo_dims_add(&window, plan->sizes.at[d]);

        bool is_last_chance = d == x.rank - 1 && plan->lists[GATHER_INDEX_MAP].rank == 0;
        if (!is_batched && (is_last_chance || hlo_gen_chance(g, is_dropped ? 90 : 50))) {
            hlo_dims_add(&plan->lists[GATHER_INDEX_MAP], d);
            plan->last_valid = hlo_max(plan->last_valid, x.dims[d] - plan->sizes.at[d]);
        }
    }
    if (hlo_gen_chance(g, 60))
        hlo_gen_shuffle(g, &plan->lists[GATHER_INDEX_MAP]);
    return window;
}

static void choose_indices(hlo_generator *g, hlo_shape x, indexing *plan)
{
    const hlo_dims *batched = &plan->lists[GATHER_OPERAND_BATCHING];
    int rank = batched->rank + HLO_GEN_ONE_OF(g, 0, 1, 1, 1, 2);
    int vector_size = plan->lists[GATHER_INDEX_MAP].rank;
    hlo_dims places = hlo_gen_permutation(g, rank), dims = {0};

    plan->batch.rank = rank;
    plan->vector_dim = hlo_gen_chance(g, 60) ? rank : hlo_gen_between(g, 0, rank);
    for (int i = 0; i < rank; i++) {
        int64_t largest = i > batched->rank ? 3 : 9;
        plan->batch.at[places.at[i]] = i < batched->rank ? x.dims[batched->at[i]] : hlo_gen_size(g, largest);
        if (i < batched->rank)
            hlo_dims_add(&plan->lists[GATHER_INDICES_BATCHING], places.at[i] + (places.at[i] >= plan->vector_dim));
    }
    for (int d = 0; d <= rank; d++)
        hlo_dims_add(&dims, d == plan->vector_dim ? vector_size : plan->batch.at[d - (d > plan->vector_dim)]);
    if (plan->vector_dim == rank && vector_size == 1 && hlo_gen_chance(g, 40))
        dims.rank--;

    hlo_dtype dtype = index_dtype(g, x);
    plan->indices = add_indices(g, hlo_gen_shape(dtype, &dims), plan->last_valid);
}

/* Also fills the first attributes of `op`, and gives their count. */
static size_t choose_indexing(hlo_generator *g, hlo_opcode op, hlo_shape x, indexing *plan, hlo_attr *attrs)
{
    hlo_dims window = choose_slice(g, x, plan), *offsets = &plan->lists[GATHER_OFFSET_DIMS];

    choose_indices(g, x, plan);
    int rank = window.rank + plan->batch.rank;
    *offsets = hlo_gen_subset(g, window.rank, rank);
    for (int d = 0, next_batch = 0; d < rank; d++) {
        int at = hlo_list_find((hlo_list){offsets->at, offsets->rank}, d);
        hlo_dims_add(&plan->boxes, at < 0 ? plan->batch.at[next_batch++] : window.at[at]);
    }
    for (int i = 0; i < GATHER_INDEX_VECTOR_DIM; i++)
        attrs[i] = hlo_gen_list(hlo_ops[op].attrs[i].name, &plan->lists[i]);
    attrs[GATHER_INDEX_VECTOR_DIM] = hlo_list_attr("index_vector_dim", (hlo_list){&plan->vector_dim, 1});
    return GATHER_INDEX_VECTOR_DIM + 1;
}

void hlo_gen_gather(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    indexing plan = {0};
    hlo_attr attrs[HLO_MAX_ATTRS];
    size_t count = choose_indexing(g, op, x.shape, &plan, attrs);
    hlo_type type = hlo_shape_type(g->builder, hlo_gen_shape(x.shape.dtype, &plan.boxes));
    hlo_value operands[3] = {x.value, plan.indices};

    attrs[count++] = HLO_RESULTS(type);
    if (op == HLO_OP_GATHER)
        attrs[count++] = hlo_gen_list("slice_sizes", &plan.sizes);
    else
        operands[2] = hlo_gen_vector(g, &plan.sizes);
    hlo_gen_offer(g, hlo_build(g->builder, op, operands, (size_t)hlo_ops[op].operand_count, attrs, count));
}

static hlo_function add_overwriter(hlo_builder *b, hlo_dtype dtype)
{
    hlo_type scalar = hlo_tensor_type(b, dtype, 0, NULL);

    hlo_begin_function(b, NULL);
    hlo_parameter(b, scalar, NULL);
    hlo_value update = hlo_parameter(b, scalar, NULL);
    return hlo_end_function(b, &update, 1);
}

void hlo_gen_scatter(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    indexing plan = {0};
    hlo_attr attrs[HLO_MAX_ATTRS];
    size_t count = choose_indexing(g, op, x.shape, &plan, attrs);
    hlo_value updates = hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &plan.boxes));
    /* Which of two overwrites wins is left open, so mostly there is one index vector for each batch. */
    bool is_unique = plan.batch.rank == plan.lists[SCATTER_INPUT_BATCHING].rank;
    bool overwrites = hlo_gen_chance(g, is_unique ? 70 : 10);
    hlo_function region =
        overwrites ? add_overwriter(g->builder, x.shape.dtype) : hlo_gen_combiner(g, x.shape.dtype, NULL);

    attrs[count++] = HLO_REGIONS(region);
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(x.value, plan.indices, updates), attrs, count));
}
