/* Lowers batch normalization to its formulas. They are evaluated in f64, so that each result is rounded once. */
#include "plan/lower/lower.h"

typedef struct {
    hlo_builder *builder;
    hlo_shape shape;
    int64_t feature;
    hlo_value operands[5];
} norm;

static norm begin(hlo_copier *copier, const hlo_node *op)
{
    norm n = {copier->to, hlo_operand_shape(op, 0), hlo_attr_int(op, BATCH_NORM_FEATURE), {0}};

    for (int i = 0; i < hlo_operand_count(op); i++)
        n.operands[i] = hlo_emit_convert(copier->to, hlo_mapped(copier, op, i), HLO_F64);
    return n;
}

static bool finish(hlo_copier *copier, const hlo_node *op, const hlo_value *results)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        copier->values[hlo_result_value(op, i)] =
            hlo_emit_convert(copier->to, results[i], hlo_result_shape(op, i).dtype);
    return true;
}

/* Applies `op` to each element of x and its feature's element of `per_feature`. */
static hlo_value by_feature(const norm *n, hlo_opcode op, hlo_value x, hlo_value per_feature)
{
    return hlo_emit_binary(n->builder, op, x,
                           hlo_emit_broadcast(n->builder, per_feature, n->shape, (hlo_list){&n->feature, 1}));
}

static hlo_value with_number(const norm *n, hlo_opcode op, hlo_value x, double number)
{
    return hlo_emit_binary(n->builder, op, x, hlo_emit_filled(n->builder, hlo_shape_of_value(n->builder, x), number));
}

static hlo_value sum(const norm *n, hlo_value x)
{
    int64_t room[HLO_MAX_RANK];
    hlo_list others = hlo_other_dims(n->shape.rank, (hlo_list){&n->feature, 1}, HLO_NO_LIST, room);

    return hlo_build(n->builder, HLO_OP_SUM, HLO_VALUES(x, hlo_emit_real(n->builder, HLO_F64, 0)),
                     HLO_ATTRS(hlo_list_attr("dimensions", others)));
}

static hlo_value mean_of(const norm *n, hlo_value total)
{
    int64_t terms = n->shape.count / hlo_max(n->shape.dims[n->feature], 1);

    return with_number(n, HLO_OP_DIVIDE, total, (double)terms);
}

static hlo_value deviation_of(const norm *n, const hlo_node *op, hlo_value variance)
{
    return hlo_emit_unary(n->builder, HLO_OP_SQRT,
                          with_number(n, HLO_OP_ADD, variance, hlo_attr_float(op, BATCH_NORM_EPSILON)));
}

/* centered / deviation * scale + offset */
static hlo_value normalize(const norm *n, const hlo_node *op, hlo_value centered, hlo_value variance)
{
    hlo_value normal = by_feature(n, HLO_OP_DIVIDE, centered, deviation_of(n, op, variance));

    return by_feature(n, HLO_OP_ADD, by_feature(n, HLO_OP_MULTIPLY, normal, n->operands[1]), n->operands[2]);
}

bool hlo_lower_batch_norm_inference(hlo_copier *copier, const hlo_node *op)
{
    norm n = begin(copier, op);
    hlo_value result = normalize(&n, op, by_feature(&n, HLO_OP_SUBTRACT, n.operands[0], n.operands[3]), n.operands[4]);

    return hlo_map_results(copier, op, hlo_emit_convert(copier->to, result, n.shape.dtype));
}

bool hlo_lower_batch_norm_training(hlo_copier *copier, const hlo_node *op)
{
    norm n = begin(copier, op);
    hlo_value mean = mean_of(&n, sum(&n, n.operands[0]));
    hlo_value centered = by_feature(&n, HLO_OP_SUBTRACT, n.operands[0], mean);
    hlo_value variance = mean_of(&n, sum(&n, hlo_emit_unary(n.builder, HLO_OP_SQUARE, centered)));

    return finish(copier, op, (hlo_value[]){normalize(&n, op, centered, variance), mean, variance});
}

/* With g the output's gradient, the operand's is (g - mean(g) - normal * mean(g * normal)) * scale / deviation. */
bool hlo_lower_batch_norm_grad(hlo_copier *copier, const hlo_node *op)
{
    norm n = begin(copier, op);
    hlo_value g = n.operands[4], deviation = deviation_of(&n, op, n.operands[3]);
    hlo_value normal =
        by_feature(&n, HLO_OP_DIVIDE, by_feature(&n, HLO_OP_SUBTRACT, n.operands[0], n.operands[2]), deviation);
    hlo_value of_offset = sum(&n, g), of_scale = sum(&n, hlo_emit_binary(n.builder, HLO_OP_MULTIPLY, g, normal));
    hlo_value centered = by_feature(&n, HLO_OP_SUBTRACT, g, mean_of(&n, of_offset));
    hlo_value along_normal = by_feature(&n, HLO_OP_MULTIPLY, normal, mean_of(&n, of_scale));
    hlo_value gain = hlo_emit_binary(n.builder, HLO_OP_DIVIDE, n.operands[1], deviation);
    hlo_value of_operand =
        by_feature(&n, HLO_OP_MULTIPLY, hlo_emit_binary(n.builder, HLO_OP_SUBTRACT, centered, along_normal), gain);

    return finish(copier, op, (hlo_value[]){of_operand, of_scale, of_offset});
}
