/* Imports types, regions and functions, and checks the types that the file states twice. */
#include "format/mlir/import.h"

/* Locations nest, and a broken file may tie them in a loop. */
enum { LOCATION_STEPS = 16 };

/* The first of the nested locations that is of this kind and says something. */
static mlir_text location_text(const mlir_attr *location, mlir_attr_kind kind)
{
    for (int i = 0; location && i < LOCATION_STEPS; i++) {
        if (location->kind == kind && location->text.length)
            return location->text;
        location = location->kind == MLIR_NAMED ? location->inner : NULL;
    }
    return (mlir_text){0};
}

void hlo_mlir_set_place(mlir_file *file, const mlir_op *op)
{
    mlir_text name = op->results.count ? file->values.at[op->results.first].name : (mlir_text){0};
    mlir_text source = location_text(op->location, MLIR_PLACE);

    if (!source.length)
        source = location_text(op->location, MLIR_NAMED);
    file->builder->place = (hlo_place){op->line, op->column, name.at, name.length, source.at, source.length};
}

static hlo_type build_tuple_type(mlir_file *file, const mlir_type *type)
{
    hlo_type *members = hlo_mlir_allocate(file, type->members.count, sizeof *members);

    if (!hlo_mlir_enter(file))
        return 0;
    for (size_t i = 0; i < type->members.count; i++)
        members[i] = hlo_mlir_build_type(file, type->members.at[i]);
    mlir_leave(file);
    return hlo_tuple_type(file->builder, members, type->members.count);
}

static hlo_type build_tensor_type(hlo_builder *builder, const mlir_type *type)
{
    hlo_type built = hlo_tensor_type(builder, type->dtype, type->dims.count, type->dims.at);

    if (type->bounds.count)
        built = hlo_bounded_type(builder, built, type->bounds.at);
    return type->quantization ? hlo_quantized_type(builder, built, type->quantization) : built;
}

hlo_type hlo_mlir_build_type(mlir_file *file, mlir_type *type)
{
    if (type->built || !mlir_ok(file))
        return type->built;
    switch (type->kind) {
    case MLIR_TENSOR: return type->built = build_tensor_type(file->builder, type);
    case MLIR_TUPLE: return type->built = build_tuple_type(file, type);
    case MLIR_OTHER_TYPE: return MLIR_REFUSE(file, "the type %.*s is not supported", MLIR_SHOW(type->name));
    default: return MLIR_FAIL(file, "a value must be a tensor, a token or a tuple; a scalar is written tensor<f32>");
    }
}

static hlo_text type_text(const mlir_file *file, hlo_type type)
{
    return hlo_type_text(hlo_builder_graph(file->builder), type);
}

/* Fails unless `value` has the type that is `stated`; `role` says where. */
static void check_type(mlir_file *file, const mlir_value *value, mlir_type *stated, const char *role)
{
    if (stated == value->type)
        return;
    if (stated->kind == MLIR_SCALAR && value->type->kind == MLIR_SCALAR)
        MLIR_FAIL(file, "%%%.*s has type %s, but %s %s", MLIR_SHOW(value->name),
                  hlo_dtype_mlir_name(value->type->dtype), role, hlo_dtype_mlir_name(stated->dtype));
    hlo_type own = hlo_mlir_build_type(file, value->type), wanted = hlo_mlir_build_type(file, stated);
    if (own != wanted && mlir_ok(file))
        MLIR_FAIL(file, "%s%.*s has type %s, but %s %s", value->name.length ? "%" : "a value", MLIR_SHOW(value->name),
                  type_text(file, own).text, role, type_text(file, wanted).text);
}

static void push_id(mlir_importer *importer, uint32_t id)
{
    MLIR_PUSH(importer->file, &importer->ids, id);
}

static void push_operands(mlir_importer *importer, const mlir_op *op)
{
    mlir_file *file = importer->file;

    for (size_t i = 0; i < op->operand_count; i++) {
        const mlir_value *value = &file->values.at[op->operands[i].value];

        if (op->operands[i].annotation)
            check_type(file, value, op->operands[i].annotation, "is used here as");
        if (!value->built)
            MLIR_FAIL(file, "operand %zu of %s is not defined in this function before it", i, op->kind->name);
        push_id(importer, value->built);
    }
}

static void import_op(mlir_importer *importer, const mlir_op *op);

/* Pushes the values that the region returns, and gives the op that does so. After an error, NULL. */
static const mlir_op *import_body(mlir_importer *importer, const mlir_region *region)
{
    mlir_file *file = importer->file;
    const mlir_op *op = region->ops;

    if (!hlo_mlir_enter(file))
        return NULL;
    for (; op && op->next && mlir_ok(file); op = op->next)
        import_op(importer, op);
    mlir_leave(file);
    if (op)
        hlo_mlir_set_place(file, op);
    if (op && strcmp(op->kind->name, "func.return") == 0)
        push_operands(importer, op);
    else if (op && hlo_mlir_treatment_of(op->kind) == MLIR_UNKNOWN)
        hlo_mlir_refuse_op(file, op->kind);
    else
        MLIR_FAIL(file, "a function or a region must end with a return");
    return mlir_ok(file) ? op : NULL;
}

static const char *terminated(mlir_file *file, mlir_text text)
{
    const char *copy = text.length ? hlo_bump_copy(&file->records, text.at, text.length) : NULL;

    hlo_builder_ok(file->builder, copy || !text.length);
    return copy;
}

static void check_signature(mlir_file *file, const mlir_op *finish, mlir_types results)
{
    if (finish->operand_count != results.count)
        MLIR_FAIL(file, "the function returns %zu values, but has %zu result types", finish->operand_count,
                  results.count);
    for (size_t i = 0; i < results.count && mlir_ok(file); i++)
        check_type(file, &file->values.at[finish->operands[i].value], results.at[i], "the function's result type is");
}

/* `signature` is NULL for the region of an op. */
static hlo_function import_region(mlir_importer *importer, const mlir_region *region, const char *name,
                                  const mlir_type *signature)
{
    mlir_file *file = importer->file;
    size_t mark = importer->ids.count;

    hlo_begin_function(importer->builder, name);
    for (uint32_t i = 0; i < region->arguments.count; i++) {
        mlir_value *argument = &file->values.at[region->arguments.first + i];
        mlir_text label = signature ? location_text(argument->location, MLIR_NAMED) : (mlir_text){0};

        if (signature)
            check_type(file, argument, signature->members.at[i], "the function's parameter type is");
        argument->built = hlo_parameter(importer->builder, hlo_mlir_build_type(file, argument->type),
                                        terminated(file, label.length ? label : argument->name));
    }
    const mlir_op *finish = import_body(importer, region);
    if (finish && signature)
        check_signature(file, finish, signature->results);
    importer->ids.count = mark;
    return finish ? hlo_end_function(importer->builder, importer->ids.at + mark, finish->operand_count) : 0;
}

hlo_function hlo_mlir_import_function(mlir_importer *importer, const mlir_symbol *function)
{
    mlir_file *file = importer->file;
    const mlir_op *op = function->op;
    const mlir_attr *type = hlo_mlir_get(op->attrs, "function_type");

    hlo_mlir_set_place(file, op);
    if (!op->regions || !op->regions->ops)
        return MLIR_FAIL(file, "the function @%.*s has no body", MLIR_SHOW(function->name));
    if (!type || type->kind != MLIR_TYPE || type->type->kind != MLIR_FUNCTION ||
        type->type->members.count != op->regions->arguments.count)
        return MLIR_FAIL(file, "the function @%.*s has no function_type that fits its parameters",
                         MLIR_SHOW(function->name));

    hlo_function built = import_region(importer, op->regions, terminated(file, function->name), type->type);
    hlo_mlir_annotate_parameters(importer, op);
    return built;
}

/* Pushes the functions that the op names or, if it names none, its regions. */
static void push_regions(mlir_importer *importer, const mlir_op *op)
{
    size_t mark = importer->callees.count;

    hlo_mlir_push_callees(importer, op);
    for (size_t i = mark; i < importer->callees.count; i++)
        push_id(importer, importer->callees.at[i]->built);
    if (importer->callees.count == mark)
        for (const mlir_region *region = op->regions; region; region = region->next)
            push_id(importer, import_region(importer, region, NULL, NULL));
    importer->callees.count = mark;
}

static hlo_type result_type(mlir_file *file, const mlir_op *op, uint32_t index)
{
    mlir_type *type = file->values.at[op->results.first + index].type;

    if (type->kind == MLIR_SCALAR && hlo_mlir_has_scalars(op->kind))
        return hlo_tensor_type(file->builder, type->dtype, 0, NULL);
    return hlo_mlir_build_type(file, type);
}

/* The op's results are the values that lie on the stack above `mark`. */
static void forward_results(mlir_importer *importer, const mlir_op *op, size_t mark)
{
    mlir_file *file = importer->file;

    hlo_mlir_set_place(file, op);
    if (importer->ids.count - mark < op->results.count)
        MLIR_FAIL(file, "%s has more results than values to pass on", op->kind->name);
    for (uint32_t i = 0; i < op->results.count && mlir_ok(file); i++) {
        mlir_value *result = &file->values.at[op->results.first + i];
        hlo_type declared = result_type(file, op, i);

        result->built = importer->ids.at[mark + i];
        hlo_type own = hlo_type_of(importer->builder, result->built);
        if (own != declared && mlir_ok(file))
            MLIR_FAIL(file, "%s passes on a value of type %s as %s", op->kind->name, type_text(file, own).text,
                      type_text(file, declared).text);
    }
}

/* Nothing runs alongside, so the region of an async_start takes its place. So does that of a shape.assuming. */
static void import_inline(mlir_importer *importer, const mlir_op *op)
{
    mlir_file *file = importer->file;
    const mlir_region *region = op->regions;
    size_t mark = importer->ids.count;

    push_operands(importer, op);
    if (!region || (region->arguments.count && region->arguments.count != op->operand_count)) {
        MLIR_FAIL(file, "%s needs a region that takes its operands", op->kind->name);
        return;
    }
    for (uint32_t i = 0; i < region->arguments.count && mlir_ok(file); i++) {
        mlir_value *argument = &file->values.at[region->arguments.first + i];

        check_type(file, &file->values.at[op->operands[i].value], argument->type, "the region takes");
        argument->built = importer->ids.at[mark + i];
    }
    importer->ids.count = mark;
    import_body(importer, region);
    forward_results(importer, op, mark);
}

/* Its regions lie on the stack above `mark`. */
static void build(mlir_importer *importer, const mlir_op *op, size_t mark)
{
    mlir_file *file = importer->file;
    size_t region_count = importer->ids.count - mark;

    hlo_mlir_set_place(file, op);
    push_operands(importer, op);
    for (uint32_t i = 0; i < op->results.count; i++)
        push_id(importer, result_type(file, op, i));
    hlo_mlir_check_attrs(file, op);
    if (!mlir_ok(file))
        return;

    hlo_attr attrs[MLIR_MAX_ATTRS];
    const uint32_t *regions = importer->ids.at + mark, *operands = regions + region_count;
    mlir_step step = {
        importer, file, importer->builder, op, operands, operands + op->operand_count, regions, region_count, attrs, 0};
    hlo_value first = hlo_mlir_build_op(&step);
    for (uint32_t i = 0; i < op->results.count; i++)
        file->values.at[op->results.first + i].built = first + i;
    hlo_mlir_annotate_op(importer, op, first);
}

static void import_op(mlir_importer *importer, const mlir_op *op)
{
    size_t mark = importer->ids.count;

    hlo_mlir_set_place(importer->file, op);
    switch (hlo_mlir_treatment_of(op->kind)) {
    case MLIR_BUILD:
        push_regions(importer, op);
        build(importer, op, mark);
        break;
    case MLIR_PASS_ON:
        push_operands(importer, op);
        forward_results(importer, op, mark);
        hlo_mlir_keep_constraint(importer, op);
        break;
    case MLIR_INLINE: import_inline(importer, op); break;
    default: hlo_mlir_refuse_op(importer->file, op->kind); break;
    }
    importer->ids.count = mark;
}
