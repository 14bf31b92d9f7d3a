/* The forms in which the ops of arith, tensor, shape and cf print themselves. Most leave out the types that follow from
 * the others. */
#include "format/mlir/parse.h"

static bool is_named(const mlir_draft *draft, const char *names)
{
    const char *name = draft->op->kind->name;

    return hlo_word_named(&(hlo_attr_info){.words = names}, name, strlen(name)) >= 0;
}

/* The one value among an op's operands that is no operand, and the attribute that it is. */
static void parse_value(mlir_draft *draft)
{
    const char *name = "reassociation";

    if (is_named(draft, "arith.cmpi"))
        name = "predicate";
    else if (is_named(draft, "cf.assert shape.cstr_require"))
        name = "msg";
    else if (is_named(draft, "shape.const_shape"))
        name = "shape";
    hlo_mlir_put(draft->file, name, hlo_mlir_parse_untyped_attr(draft->lexer));
}

/* [%i, %j] after a tensor, or [%rows, 4] after output_shape, whose numbers the result's type repeats. */
static void parse_indices(mlir_draft *draft)
{
    MLIR_FOR_ITEMS (draft->lexer, "[", "]") {
        if (mlir_sees(draft->lexer, "%") || is_named(draft, "tensor.extract"))
            hlo_mlir_parse_operand(draft);
        else
            hlo_mlir_integer(draft->lexer);
    }
}

static void parse_items(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;

    for (bool more = !mlir_sees(lexer, ":"); more; more = mlir_accept(lexer, ",")) {
        if (mlir_sees(lexer, "%"))
            hlo_mlir_parse_operand(draft);
        else
            parse_value(draft);
    }
    if (is_named(draft, "tensor.collapse_shape tensor.expand_shape"))
        parse_value(draft);
    if (is_named(draft, "tensor.extract") || mlir_accept(lexer, "output_shape"))
        parse_indices(draft);
    /* These only allow a compiler to assume more. */
    if (mlir_accept(lexer, "overflow") || mlir_accept(lexer, "fastmath"))
        hlo_mlir_skip_brackets(lexer);
    (void)(mlir_accept(lexer, "exact") || mlir_accept(lexer, "nneg"));
}

/* Of an op that writes no arrow. `last` is the last type that it writes. */
static mlir_type *implied_result(mlir_draft *draft, mlir_type *last)
{
    mlir_type *scalars = draft->file->scalars;

    if (is_named(draft, "tensor.dim"))
        return &scalars[HLO_S64];
    if (is_named(draft, "tensor.extract") && last->kind == MLIR_TENSOR && last->dtype != HLO_TOKEN)
        return &scalars[last->dtype];
    if (is_named(draft, "arith.cmpi") && last->kind == MLIR_TENSOR)
        return hlo_mlir_tensor_type(draft->file, last->dims, &scalars[HLO_PRED], NULL);
    return is_named(draft, "arith.cmpi shape.cstr_broadcastable") ? &scalars[HLO_PRED] : last;
}

/* %witness -> (types) {...} */
static void parse_assuming(mlir_draft *draft)
{
    hlo_mlir_parse_operand(draft);
    if (mlir_accept(draft->lexer, "->"))
        hlo_mlir_parse_result_types(draft->lexer);
    hlo_mlir_parse_region(draft);
    hlo_mlir_parse_optional_entries(draft);
}

void hlo_mlir_parse_scalar_op(mlir_draft *draft)
{
    mlir_lexer *lexer = draft->lexer;
    mlir_file *file = draft->file;
    mlir_type *result = &file->scalars[HLO_PRED];

    if (is_named(draft, "shape.assuming")) {
        parse_assuming(draft);
        return;
    }
    hlo_mlir_parse_optional_entries(draft);
    parse_items(draft);
    hlo_mlir_parse_optional_entries(draft);
    if (is_named(draft, "cf.assert"))
        return;
    if (!is_named(draft, "shape.assuming_all shape.cstr_require") && hlo_mlir_expect(lexer, ":")) {
        mlir_type *last;
        do
            last = hlo_mlir_parse_type(lexer);
        while (mlir_accept(lexer, ","));

        bool is_written = mlir_accept(lexer, "->") || mlir_accept(lexer, "to") || mlir_accept(lexer, "into");
        result = is_written ? hlo_mlir_parse_type(lexer) : implied_result(draft, last);
    }
    MLIR_PUSH(file, &file->types, result);
}
