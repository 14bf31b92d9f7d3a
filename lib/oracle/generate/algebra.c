/* Recipes for products, normalization, matrix routines, the FFT and random bits. */
#include "oracle/generate/generator.h"

hlo_dtype hlo_gen_accumulator(hlo_generator *g, hlo_dtype dtype)
{
    if (hlo_dtypes[dtype].bits >= 32 || hlo_gen_chance(g, 35))
        return dtype;
    if (hlo_dtype_is(dtype, HLO_KIND_FLOAT))
        return HLO_F32;
    return hlo_dtype_is(dtype, HLO_KIND_SIGNED) ? HLO_S32 : HLO_U32;
}

typedef struct {
    hlo_dims lists[DOT_PRECISION]; /* the dimension numbers, by their attributes' positions */
    hlo_dims rhs, result;
} product;

/* Sorts the left operand's dimensions into batching, contracting and free ones; a plain product of matrices often. */
static void choose_lhs_roles(hlo_generator *g, hlo_shape lhs, product *p)
{
    hlo_dims order = hlo_gen_chance(g, 50) ? hlo_gen_subset(g, lhs.rank, lhs.rank) : hlo_gen_permutation(g, lhs.rank);
    int contracting = (int)hlo_min(HLO_GEN_ONE_OF(g, 0, 1, 1, 1, 1, 1, 1, 1, 2, 2), lhs.rank);
    int batching = (int)hlo_min(HLO_GEN_ONE_OF(g, 0, 0, 0, 0, 1, 1, 2), lhs.rank - contracting);

    for (int i = 0; i < batching; i++) {
        hlo_dims_add(&p->lists[DOT_LHS_BATCHING], order.at[i]);
        hlo_dims_add(&p->result, lhs.dims[order.at[i]]);
    }
    for (int i = lhs.rank - contracting; i < lhs.rank; i++)
        hlo_dims_add(&p->lists[DOT_LHS_CONTRACTING], order.at[i]);
    for (int d = 0; d < lhs.rank; d++)
        if (hlo_list_has((hlo_list){order.at + batching, lhs.rank - contracting - batching}, d))
            hlo_dims_add(&p->result, lhs.dims[d]);
}

static void choose_rhs(hlo_generator *g, hlo_shape lhs, product *p)
{
    int batching = p->lists[DOT_LHS_BATCHING].rank, shared = batching + p->lists[DOT_LHS_CONTRACTING].rank;
    int rank = shared + HLO_GEN_ONE_OF(g, 0, 1, 1, 1, 1, 1, 2);
    hlo_dims order = hlo_gen_chance(g, 50) ? hlo_gen_subset(g, rank, rank) : hlo_gen_permutation(g, rank);
    int64_t room = hlo_min(hlo_max(hlo_gen_room(g, hlo_gen_shape(lhs.dtype, &p->result)), 3), 70);

    p->rhs.rank = rank;
    for (int i = 0; i < shared; i++) {
        int64_t of_lhs =
            i < batching ? p->lists[DOT_LHS_BATCHING].at[i] : p->lists[DOT_LHS_CONTRACTING].at[i - batching];
        hlo_dims_add(&p->lists[i < batching ? DOT_RHS_BATCHING : DOT_RHS_CONTRACTING], order.at[i]);
        p->rhs.at[order.at[i]] = lhs.dims[of_lhs];
    }
    for (int d = 0; d < rank; d++)
        if (!hlo_list_has((hlo_list){order.at, shared}, d)) {
            p->rhs.at[d] = hlo_gen_size(g, room);
            room /= hlo_max(p->rhs.at[d], 1);
            hlo_dims_add(&p->result, p->rhs.at[d]);
        }
}

void hlo_gen_dot(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    product p = {0};

    choose_lhs_roles(g, x.shape, &p);
    choose_rhs(g, x.shape, &p);

    hlo_value y = hlo_gen_operand(g, hlo_gen_shape(x.shape.dtype, &p.rhs));
    hlo_type type = hlo_shape_type(g->builder, hlo_gen_shape(hlo_gen_accumulator(g, x.shape.dtype), &p.result));
    int64_t precision = HLO_GEN_ONE_OF(g, HLO_PRECISION_DEFAULT, HLO_PRECISION_HIGHEST);
    hlo_attr attrs[2 + DOT_PRECISION] = {HLO_RESULTS(type), HLO_INTS("precision_config", precision, precision)};
    for (int i = 0; i < DOT_PRECISION; i++)
        attrs[2 + i] = hlo_gen_list(hlo_ops[op].attrs[i].name, &p.lists[i]);
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(x.value, y), attrs, HLO_COUNT(attrs)));
}

/* The rows of a matrix go to groups, each with a matrix of its own to multiply by. */
void hlo_gen_ragged_dot(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims sizes = {0};
    int64_t rows = 0, depth = hlo_gen_between(g, 1, 9);
    int64_t columns = hlo_gen_between(g, 1, 9);

    for (int64_t groups = hlo_gen_between(g, 1, 4); sizes.rank < groups; rows += sizes.at[sizes.rank - 1])
        hlo_dims_add(&sizes, hlo_gen_between(g, sizes.rank == 0, 5));

    hlo_value lhs = hlo_gen_fit(g, x.value, hlo_shape_of(x.shape.dtype, 2, (const int64_t[]){rows, depth}));
    hlo_value rhs = hlo_gen_operand(g, hlo_shape_of(x.shape.dtype, 3, (const int64_t[]){sizes.rank, depth, columns}));
    hlo_value group_sizes = hlo_emit_convert(g->builder, hlo_gen_vector(g, &sizes), HLO_S32);
    hlo_gen_offer(
        g, hlo_build(g->builder, op, HLO_VALUES(lhs, rhs, group_sizes),
                     HLO_ATTRS(HLO_INTS("lhs_contracting_dimensions", 1), HLO_INTS("rhs_contracting_dimensions", 1),
                               HLO_INTS("lhs_ragged_dimensions", 0), HLO_INTS("rhs_group_dimensions", 0))));
}

/* Where an op is a whole algorithm, what overflows and how far a NaN spreads is up to that algorithm. */
static hlo_item kept_finite(hlo_generator *g, hlo_item x)
{
    if (g->numbers != HLO_GEN_EXTREME)
        return x;
    hlo_gen_offer_one(g, x.value);
    return hlo_gen_item(g, hlo_gen_bounded(g, x.shape, -2, 2));
}

void hlo_gen_batch_norm(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t feature = hlo_gen_between(g, 0, x.shape.rank - 1);
    int variance = op == HLO_OP_BATCH_NORM_GRAD ? 3 : 4;
    hlo_shape features = hlo_shape_of(x.shape.dtype, 1, &x.shape.dims[feature]);
    hlo_value operands[5] = {kept_finite(g, x).value};

    for (int i = 1; i < hlo_ops[op].operand_count; i++)
        operands[i] = hlo_gen_bounded(g, i > variance ? x.shape : features, i == variance ? 0.25 : -2, 2);
    hlo_gen_offer(g, hlo_build(g->builder, op, operands, (size_t)hlo_ops[op].operand_count,
                               HLO_ATTRS(HLO_FLOAT("epsilon", 0x1p-7), HLO_INTS("feature_index", feature))));
}

/* The matrix routines and the FFT are for 32 and 64 bits. */
static hlo_item widened(hlo_generator *g, hlo_item x)
{
    return hlo_dtypes[x.shape.dtype].bits < 32 ? hlo_gen_item(g, hlo_emit_convert(g->builder, x.value, HLO_F32)) : x;
}

/* Where the row's index compares in this way with the column's. */
static hlo_value add_mask(hlo_builder *b, hlo_shape shape, int direction)
{
    hlo_value rows = hlo_emit_iota(b, HLO_S32, shape, shape.rank - 2);

    return hlo_emit_compare(b, direction, rows, hlo_emit_iota(b, HLO_S32, shape, shape.rank - 1));
}

/* Well-conditioned matrices: each row's other elements add up to less than its diagonal one, which is 2. */
static hlo_value add_dominant(hlo_generator *g, hlo_shape shape)
{
    double reach = 0.5 / (double)hlo_max(shape.dims[shape.rank - 1], 1);
    hlo_value others = hlo_gen_bounded(g, shape, -reach, reach);
    hlo_value diagonal = add_mask(g->builder, shape, HLO_EQ);

    return hlo_emit_select(g->builder, diagonal, hlo_emit_filled(g->builder, shape, 2), others);
}

void hlo_gen_cholesky(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t is_lower = hlo_gen_chance(g, 60), dims[3] = {hlo_gen_between(g, 1, 3)};
    int rank = (int)hlo_gen_between(g, 2, 3);

    dims[1] = dims[2] = hlo_gen_size(g, 10);
    x = widened(g, x);
    hlo_gen_offer_one(g, x.value);

    hlo_shape shape = hlo_shape_of(x.shape.dtype, rank, dims + 3 - rank);
    hlo_value a = add_dominant(g, shape);
    hlo_value mirrored =
        hlo_emit_transpose(g->builder, a, rank == 2 ? (const int64_t[]){1, 0} : (const int64_t[]){0, 2, 1});
    if (hlo_dtype_is(shape.dtype, HLO_KIND_COMPLEX))
        mirrored = hlo_emit_unary(g->builder, HLO_OP_CONJ, mirrored);
    a = hlo_emit_binary(g->builder, HLO_OP_ADD, a, mirrored);

    /* The other triangle of the factor is left open. */
    hlo_value factor = hlo_build(g->builder, op, &a, 1, &HLO_INTS("lower", is_lower), 1);
    hlo_value triangle = add_mask(g->builder, shape, is_lower ? HLO_GE : HLO_LE);
    hlo_gen_offer(g, hlo_emit_select(g->builder, triangle, factor, hlo_emit_filled(g->builder, shape, 0)));
}

void hlo_gen_triangular_solve(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    hlo_dims dims;

    x = kept_finite(g, widened(g, x));
    hlo_dims_of(&dims, x.shape);

    int64_t *last = &dims.at[dims.rank - 1], is_left = last[-1] <= last[0];
    int64_t is_lower = hlo_gen_chance(g, 50);
    int64_t is_unit = hlo_gen_chance(g, 25);
    int64_t transpose = hlo_gen_between(g, 0, 2);
    last[-1] = last[0] = hlo_min(last[-1], last[0]);

    hlo_value a = add_dominant(g, hlo_gen_shape(x.shape.dtype, &dims));
    hlo_gen_offer(g, hlo_build(g->builder, op, HLO_VALUES(a, x.value),
                               HLO_ATTRS(HLO_INTS("left_side", is_left), HLO_INTS("lower", is_lower),
                                         HLO_INTS("unit_diagonal", is_unit), HLO_INTS("transpose_a", transpose))));
}

void hlo_gen_fft(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    x = kept_finite(g, widened(g, x));

    bool is_real = hlo_dtype_is(x.shape.dtype, HLO_KIND_FLOAT);
    int count = (int)hlo_gen_between(g, 1, hlo_min(x.shape.rank, 3));
    hlo_attr lengths = hlo_list_attr("fft_length", (hlo_list){x.shape.dims + x.shape.rank - count, count});
    int64_t type = is_real ? HLO_RFFT : HLO_GEN_ONE_OF(g, HLO_FFT, HLO_IFFT);
    hlo_value spectrum = hlo_build(g->builder, op, &x.value, 1, HLO_ATTRS(lengths, HLO_INTS("fft_type", type)));

    /* IRFFT is defined for the spectra of real signals. */
    if (is_real && hlo_gen_chance(g, 40))
        spectrum = hlo_build(g->builder, op, &spectrum, 1, HLO_ATTRS(lengths, HLO_INTS("fft_type", HLO_IRFFT)));
    hlo_gen_offer(g, spectrum);
}

void hlo_gen_random_bits(hlo_generator *g, hlo_opcode op, hlo_item x)
{
    int64_t algorithm = HLO_GEN_ONE_OF(g, HLO_THREE_FRY, HLO_PHILOX), words = algorithm == HLO_PHILOX ? 3 : 2;
    hlo_value state = hlo_gen_operand(g, hlo_shape_of(HLO_U64, 1, &words));
    hlo_dtype dtype = (hlo_dtype)HLO_GEN_ONE_OF(g, HLO_U32, HLO_U32, HLO_U64);
    hlo_type bits = hlo_shape_type(g->builder, hlo_gen_retyped(x.shape, dtype));

    hlo_gen_offer_one(g, x.value);
    hlo_gen_offer(g, hlo_build(g->builder, op, &state, 1,
                               HLO_ATTRS(HLO_INTS("rng_algorithm", algorithm),
                                         HLO_RESULTS(hlo_type_of(g->builder, state), bits))));
}
