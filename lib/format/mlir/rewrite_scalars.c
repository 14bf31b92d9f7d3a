/* The ops of the dialects arith, tensor and shape with which PyTorch's exporters work out dynamic shapes.
 *
 * They compute with bare numbers, which become tensors of rank 0, and an index becomes an s64. Prepare folds all of it
 * once the arguments' shapes are known. A *witness* stands for a check of shapes that has passed. */
#include "format/mlir/rewrite.h"
#include "graph/emit.h"
#include "tensor/codec.h"

bool hlo_mlir_has_scalars(const mlir_kind *kind)
{
    return hlo_mlir_matches("arith.*", kind->spelling) || hlo_mlir_matches("tensor.*", kind->spelling) ||
           hlo_mlir_matches("shape.*", kind->spelling);
}

static const char *short_name(const mlir_step *step)
{
    return strchr(step->op->kind->name, '.') + 1;
}

/* In arith an integer has no sign of its own, and each op says how it reads the top bit. */
static hlo_value read_as(mlir_step *step, hlo_value x, int kind)
{
    hlo_shape shape = hlo_shape_of_value(step->builder, x);

    if (shape.dtype == HLO_PRED && kind == HLO_KIND_SIGNED)
        return MLIR_REFUSE(step->file, "%s is not supported on i1", step->op->kind->name);
    for (int dtype = HLO_S1; dtype <= HLO_U64 && hlo_dtype_is(shape.dtype, HLO_KIND_INTEGER); dtype++)
        if (hlo_dtypes[dtype].kind == kind && hlo_dtypes[dtype].bits == hlo_dtypes[shape.dtype].bits)
            return hlo_emit_convert(step->builder, x, (hlo_dtype)dtype);
    return x;
}

/* The names of those that care end in si or ui, or start with them, as sitofp does. */
static hlo_value signed_operand(mlir_step *step, size_t index)
{
    const char *name = short_name(step);

    if (strstr(name, "ui"))
        return read_as(step, step->operands[index], HLO_KIND_UNSIGNED);
    if (strstr(name, "si") || strcmp(name, "index_cast") == 0)
        return read_as(step, step->operands[index], HLO_KIND_SIGNED);
    return step->operands[index];
}

static hlo_value as_result(mlir_step *step, hlo_value x)
{
    return hlo_emit_convert(step->builder, x, result_shape(step).dtype);
}

static hlo_value build_cast(mlir_step *step)
{
    if (result_shape(step).dtype == HLO_PRED)
        return MLIR_REFUSE(step->file, "%s is not supported to i1", step->op->kind->name);
    return as_result(step, signed_operand(step, 0));
}

static hlo_value build_arithmetic(mlir_step *step)
{
    static const struct {
        const char *stem;
        hlo_opcode op;
    } ops[] = {{"add*", HLO_OP_ADD},     {"sub*", HLO_OP_SUBTRACT},  {"mul*", HLO_OP_MULTIPLY},
               {"div*", HLO_OP_DIVIDE},  {"rem*", HLO_OP_REMAINDER}, {"max*", HLO_OP_MAXIMUM},
               {"min*", HLO_OP_MINIMUM}, {"and*", HLO_OP_AND},       {"or*", HLO_OP_OR},
               {"xor*", HLO_OP_XOR}};
    size_t row = 0;

    while (row + 1 < HLO_COUNT(ops) && !hlo_mlir_matches(ops[row].stem, mlir_text_of(short_name(step))))
        row++;
    if (ops[row].op == HLO_OP_ADD && result_shape(step).dtype == HLO_PRED)
        return hlo_emit_binary(step->builder, HLO_OP_XOR, step->operands[0], step->operands[1]);

    hlo_value lhs = signed_operand(step, 0), rhs = signed_operand(step, 1);
    return as_result(step, hlo_emit_binary(step->builder, ops[row].op, lhs, rhs));
}

static hlo_value build_comparison(mlir_step *step)
{
    enum { FIRST_SIGNED = 2, FIRST_UNSIGNED = 6 };
    static const hlo_attr_info predicates = {.words = "eq ne slt sle sgt sge ult ule ugt uge"};
    static const int directions[] = {HLO_EQ, HLO_NE, HLO_LT, HLO_LE, HLO_GT, HLO_GE, HLO_LT, HLO_LE, HLO_GT, HLO_GE};
    const mlir_attr *given = hlo_mlir_get(step->op->attrs, "predicate");
    int64_t predicate = hlo_mlir_get_int(step->op->attrs, "predicate", -1);
    hlo_value sides[2];

    if (given && given->kind == MLIR_WORD)
        predicate = hlo_word_named(&predicates, given->text.at, given->text.length);
    if (predicate < 0 || predicate >= (int64_t)HLO_COUNT(directions))
        return MLIR_FAIL(step->file, "the predicate of arith.cmpi must be one of %s", predicates.words);
    for (int i = 0; i < 2; i++) {
        sides[i] = step->operands[i];
        if (predicate >= FIRST_SIGNED)
            sides[i] = read_as(step, sides[i], predicate >= FIRST_UNSIGNED ? HLO_KIND_UNSIGNED : HLO_KIND_SIGNED);
    }
    return hlo_emit_compare(step->builder, directions[predicate], sides[0], sides[1]);
}

static hlo_value build_select(mlir_step *step)
{
    return hlo_mlir_finish(step, HLO_OP_SELECT, step->operands, step->op->operand_count);
}

static hlo_value size_of(mlir_step *step, hlo_value x, int64_t dimension)
{
    hlo_value size = hlo_build(step->builder, HLO_OP_GET_DIMENSION_SIZE, &x, 1, &HLO_INTS("dimension", dimension), 1);

    return hlo_emit_convert(step->builder, size, HLO_S64);
}

/* Changes `scalars`. */
static hlo_value vector_of(mlir_step *step, hlo_value *scalars, size_t count)
{
    static const int64_t none = 0, one = 1;

    if (count == 0)
        return hlo_emit_filled(step->builder, hlo_shape_of(HLO_S64, 1, &none), 0);
    for (size_t i = 0; i < count; i++)
        scalars[i] = hlo_emit_reshape(step->builder, scalars[i], 1, &one);
    return hlo_build(step->builder, HLO_OP_CONCATENATE, scalars, count, &HLO_INTS("dimension", 0), 1);
}

static hlo_value sizes_of(mlir_step *step, hlo_value x)
{
    int rank = hlo_shape_of_value(step->builder, x).rank;
    hlo_value sizes[HLO_MAX_RANK];

    for (int d = 0; d < rank; d++)
        sizes[d] = size_of(step, x, d);
    return vector_of(step, sizes, (size_t)rank);
}

/* `operands` are a tensor, and an index for each of its dimensions. */
static hlo_value element_at(mlir_step *step, const hlo_value *operands, size_t count)
{
    int64_t ones[HLO_MAX_RANK];
    hlo_list sizes = {ones, (int)hlo_min((int64_t)count - 1, HLO_MAX_RANK)};

    for (int d = 0; d < sizes.count; d++)
        ones[d] = 1;

    hlo_value slice =
        hlo_build(step->builder, HLO_OP_DYNAMIC_SLICE, operands, count, HLO_ATTRS(hlo_list_attr("slice_sizes", sizes)));
    return hlo_emit_reshape(step->builder, slice, 0, NULL);
}

static hlo_value build_shape_of(mlir_step *step)
{
    return as_result(step, sizes_of(step, step->operands[0]));
}

static hlo_value build_dim(mlir_step *step)
{
    hlo_node index = hlo_definition(step->builder->module, step->operands[1]);

    if (hlo_opcode_of(&index) != HLO_OP_CONSTANT || hlo_result_shape(&index, 0).dtype != HLO_S64 ||
        hlo_result_shape(&index, 0).count != 1)
        return element_at(step, HLO_VALUES(sizes_of(step, step->operands[0]), step->operands[1]));
    return size_of(step, step->operands[0],
                   hlo_get_element(HLO_S64, hlo_constant_blob(step->builder->module, &index).data, 0).i);
}

static hlo_value build_extract(mlir_step *step)
{
    if (step->op->operand_count == 0)
        return MLIR_FAIL(step->file, "%s needs a tensor", step->op->kind->name);
    return element_at(step, step->operands, step->op->operand_count);
}

static hlo_value build_from_elements(mlir_step *step)
{
    size_t count = step->op->operand_count;
    hlo_value *scalars = hlo_mlir_allocate(step->file, count, sizeof *scalars);
    hlo_shape result = result_shape(step);

    if (!scalars)
        return 0;
    memcpy(scalars, step->operands, count * sizeof *scalars);
    return hlo_emit_reshape(step->builder, as_result(step, vector_of(step, scalars, count)), result.rank, result.dims);
}

static hlo_value build_const_shape(mlir_step *step)
{
    hlo_list sizes = hlo_mlir_ints_of(step->file, hlo_mlir_get(step->op->attrs, "shape"), "shape");
    hlo_type type = hlo_tensor_type(step->builder, HLO_S64, 1, &(int64_t){sizes.count});

    return hlo_constant(step->builder, type, sizes.at, (size_t)sizes.count * sizeof *sizes.at);
}

/* The number of sizes in operand `index`, which must be known. */
static int length_of_shape(mlir_step *step, size_t index)
{
    hlo_shape shape = operand_shape(step, index);

    if (shape.rank != 1 || shape.count < 0 || shape.count > HLO_MAX_RANK)
        return (int)MLIR_REFUSE(step->file, "%s needs shapes of a known rank", step->op->kind->name);
    return (int)shape.count;
}

static hlo_value size_in_shape(mlir_step *step, size_t index, int d)
{
    hlo_value size = hlo_emit_slice(step->builder, step->operands[index], 0, d, d + 1);

    return hlo_emit_convert(step->builder, hlo_emit_reshape(step->builder, size, 0, NULL), HLO_S64);
}

static hlo_value build_element_count(mlir_step *step)
{
    hlo_value count = hlo_emit_int(step->builder, HLO_S64, 1);

    for (int d = 0; d < length_of_shape(step, 0); d++)
        count = hlo_emit_binary(step->builder, HLO_OP_MULTIPLY, count, size_in_shape(step, 0, d));
    return count;
}

static hlo_value assert_that(mlir_step *step, hlo_value holds, mlir_text message)
{
    hlo_mlir_add_text(step, "call_target_name", mlir_text_of("shape_assertion"));
    hlo_mlir_add_text(step, "error_message", message);
    hlo_mlir_add_int(step, "has_side_effect", 1);
    hlo_mlir_emit(step, HLO_OP_CUSTOM_CALL, &holds, 1, 0);
    return holds;
}

static hlo_value build_assertion(mlir_step *step)
{
    return assert_that(step, step->operands[0], hlo_mlir_get_text(step->op->attrs, "msg"));
}

static hlo_value build_witness(mlir_step *step)
{
    return hlo_emit_int(step->builder, HLO_PRED, 1);
}

/* As in NumPy: the shapes are aligned at their ends, and each size is 1 unless an operand has another. */
static hlo_value build_broadcast_shape(mlir_step *step)
{
    hlo_builder *builder = step->builder;
    hlo_value one = hlo_emit_int(builder, HLO_S64, 1), fits = build_witness(step), sizes[HLO_MAX_RANK];
    int rank = 0;

    for (size_t i = 0; i < step->op->operand_count; i++)
        rank = (int)hlo_max(rank, length_of_shape(step, i));
    for (int d = 0; d < rank; d++)
        sizes[d] = one;
    for (size_t i = 0; i < step->op->operand_count; i++) {
        int length = length_of_shape(step, i);
        for (int d = 0; d < length; d++) {
            hlo_value own = size_in_shape(step, i, d), *size = &sizes[rank - length + d];
            *size = hlo_emit_select(builder, hlo_emit_compare(builder, HLO_EQ, *size, one), own, *size);
            hlo_value grows = hlo_emit_compare(builder, HLO_EQ, own, one);
            hlo_value agrees =
                hlo_emit_binary(builder, HLO_OP_OR, grows, hlo_emit_compare(builder, HLO_EQ, own, *size));
            fits = hlo_emit_binary(builder, HLO_OP_AND, fits, agrees);
        }
    }
    assert_that(step, fits, mlir_text_of("the shapes cannot be broadcast to one"));
    return result_shape(step).dtype == HLO_PRED ? fits : vector_of(step, sizes, (size_t)rank);
}

/* Each group of `reassociation` lists the dimensions of the longer shape that make up one of the shorter. */
static hlo_list group_at(mlir_step *step, int index)
{
    const mlir_attr *groups = hlo_mlir_get(step->op->attrs, "reassociation");

    if ((size_t)index >= hlo_mlir_item_count(groups)) {
        MLIR_FAIL(step->file, "%s needs a group for each dimension of its shorter shape", step->op->kind->name);
        return HLO_NO_LIST;
    }
    return hlo_mlir_ints_of(step->file, groups->entries[index].value, "reassociation");
}

static hlo_value reshape_to(mlir_step *step, hlo_value *sizes)
{
    hlo_value operands[] = {step->operands[0], vector_of(step, sizes, (size_t)result_shape(step).rank)};

    return hlo_mlir_finish(step, HLO_OP_DYNAMIC_RESHAPE, operands, 2);
}

static hlo_value build_collapse(mlir_step *step)
{
    hlo_value sizes[HLO_MAX_RANK];

    if (result_shape(step).count != HLO_DYNAMIC)
        return hlo_mlir_finish(step, HLO_OP_RESHAPE, step->operands, 1);
    for (int d = 0; d < result_shape(step).rank; d++) {
        hlo_list group = group_at(step, d);
        sizes[d] = hlo_emit_int(step->builder, HLO_S64, 1);
        for (int i = 0; i < group.count; i++)
            sizes[d] = hlo_emit_binary(step->builder, HLO_OP_MULTIPLY, sizes[d],
                                       size_of(step, step->operands[0], group.at[i]));
    }
    return reshape_to(step, sizes);
}

/* The operands after the tensor are the result's dynamic sizes. */
static hlo_value build_expand(mlir_step *step)
{
    hlo_shape result = result_shape(step);
    hlo_value sizes[HLO_MAX_RANK];
    size_t next = 1;

    for (int d = 0; d < result.rank; d++) {
        if (result.dims[d] != HLO_DYNAMIC)
            sizes[d] = hlo_emit_int(step->builder, HLO_S64, result.dims[d]);
        else
            sizes[d] = next++ < step->op->operand_count ? step->operands[next - 1] : 0;
    }
    if (next > step->op->operand_count || (result.count == HLO_DYNAMIC && next < step->op->operand_count))
        return MLIR_REFUSE(step->file, "tensor.expand_shape needs an output_shape with a value for each dynamic size");
    return result.count == HLO_DYNAMIC ? reshape_to(step, sizes)
                                       : hlo_mlir_finish(step, HLO_OP_RESHAPE, step->operands, 1);
}

/* Here a row's name is a list of names. */
/* clang-format off */
static const mlir_rewrite rewrites[] = {
    {"arith.index_cast arith.index_castui arith.extsi arith.extui arith.trunci arith.sitofp arith.uitofp arith.fptosi "
     "arith.extf arith.truncf",                   MLIR_BUILD,   build_cast,            1,   1},
    {"arith.addi arith.subi arith.muli arith.divsi arith.divui arith.remsi arith.remui arith.maxsi arith.maxui "
     "arith.minsi arith.minui arith.andi arith.ori arith.xori arith.addf arith.subf arith.mulf arith.divf",
                                                  MLIR_BUILD,   build_arithmetic,      2,   1},
    {"arith.cmpi",                                MLIR_BUILD,   build_comparison,      2,   1},
    {"arith.select",                              MLIR_BUILD,   build_select,          3,   1},
    {"tensor.dim shape.dim",                      MLIR_BUILD,   build_dim,             2,   1},
    {"tensor.extract shape.get_extent",           MLIR_BUILD,   build_extract,         ANY, 1},
    {"tensor.from_elements",                      MLIR_BUILD,   build_from_elements,   ANY, 1},
    {"tensor.collapse_shape",                     MLIR_BUILD,   build_collapse,        1,   1},
    {"tensor.expand_shape",                       MLIR_BUILD,   build_expand,          ANY, 1},
    {"shape.shape_of",                            MLIR_BUILD,   build_shape_of,        1,   1},
    {"shape.const_shape",                         MLIR_BUILD,   build_const_shape,     0,   1},
    {"shape.num_elements",                        MLIR_BUILD,   build_element_count,   1,   1},
    {"shape.broadcast shape.cstr_broadcastable",  MLIR_BUILD,   build_broadcast_shape, ANY, 1},
    {"shape.assuming_all",                        MLIR_BUILD,   build_witness,         ANY, 1},
    {"shape.cstr_require",                        MLIR_BUILD,   build_assertion,       1,   1},
    {"cf.assert",                                 MLIR_BUILD,   build_assertion,       1,   0},
};
/* clang-format on */

const mlir_rewrite *hlo_mlir_scalar_rewrite(const char *name)
{
    for (size_t i = 0; i < HLO_COUNT(rewrites); i++)
        if (hlo_word_named(&(hlo_attr_info){.words = rewrites[i].name}, name, strlen(name)) >= 0)
            return &rewrites[i];
    return NULL;
}
