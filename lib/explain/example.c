/* A worked example of each op: a written one, or for an elementwise op one that is built from its row. */
#include <hlo/explain.h>

#include "explain/find.h"
#include "graph/emit.h"

/* The pieces that the written examples are made of. */
#define ADDER "add { a = s32[] parameter(0)\n b = s32[] parameter(1)\n ROOT sum = s32[] add(a, b) }\n"
#define COMPARER(name, direction)                                                                                    \
    name " { a = s32[] parameter(0)\n b = s32[] parameter(1)\n ROOT is = pred[] compare(a, b), direction=" direction \
         " }\n"
#define DOUBLER "twice { a = s32[3] parameter(0)\n ROOT sum = s32[3] add(a, a) }\n"
#define ENTRY(body) "ENTRY main {\n" body "}\n"
#define MAIN(type, body) "func.func @main() -> " type " {\n" body "return %result : " type "\n}\n"
#define VECTOR "x = s32[3] constant({1, 2, 3})\n"
#define MATRIX "x = s32[2,3] constant({{1, 2, 3}, {4, 5, 6}})\n"
#define MLIR_MATRIX "%x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>\n"
#define MLIR_LIST(name, values, count) "%" name " = stablehlo.constant dense<" values "> : tensor<" count "xi64>\n"
#define TWO_REPLICAS "HloModule example, replica_count=2\n"
/* x is {1, 2} in replica 0, and {11, 12} in replica 1. */
#define OWN_VECTOR                                                                                             \
    "replica = u32[] replica-id()\n both = s32[2,2] constant({{1, 2}, {11, 12}})\n zero = u32[] constant(0)\n" \
    "row = s32[1,2] dynamic-slice(both, replica, zero), dynamic_slice_sizes={1,2}\n x = s32[2] reshape(row)\n"
#define OWN_NOTE "x is [1, 2] in replica 0, whose values are shown, and [11, 12] in replica 1."

static const struct {
    const char *note, *text;
} examples[HLO_OP_LIMIT] = {
#define EXAMPLE(op, note, text) [HLO_OP_##op] = {note, text},
#include "explain/examples.def"
#undef EXAMPLE
};

const char *hlo_example_note(hlo_opcode op)
{
    return examples[op].note ? examples[op].note : "";
}

static hlo_value named_constant(hlo_builder *builder, const char *name, hlo_dtype dtype, const void *elements)
{
    builder->place = (hlo_place){.name = name, .name_length = strlen(name)};
    return hlo_constant(builder, hlo_tensor_type(builder, dtype, 1, (int64_t[]){4}), elements, 4 * sizeof(float));
}

static hlo_status build_elementwise(const hlo_config *config, hlo_opcode op, hlo_dtype dtype, hlo_module **module,
                                    hlo_diag *diag)
{
    static const float reals[2][4] = {{-1.5F, 0, 0.5F, 2.5F}, {2, 2, -1, 2}};
    static const int32_t integers[2][4] = {{12, 5, 1, -8}, {10, 1, 3, 2}};
    hlo_builder *builder = hlo_builder_new(config);
    hlo_value operands[2] = {0, 0}, result = 0;
    size_t count = hlo_ops[op].operand_count == 1 ? 1 : 2;

    hlo_begin_function(builder, "main");
    if (hlo_builder_ok(builder, true)) {
        for (size_t i = 0; i < count; i++)
            operands[i] =
                named_constant(builder, i ? "b" : "a", dtype, dtype == HLO_F32 ? (const void *)reals[i] : integers[i]);
        builder->place = (hlo_place){.name = "result", .name_length = strlen("result")};
        result = hlo_build(builder, op, operands, count, NULL, 0);
    }
    return hlo_builder_finish(builder, hlo_end_function(builder, &result, 1), module, diag);
}

hlo_status hlo_op_example(const hlo_config *config, const char *name, hlo_module **module, hlo_diag *diag)
{
    hlo_opcode op;

    HLO_TRY(hlo_find_op(name, &op, diag));
    if (examples[op].text)
        return hlo_module_read(config, examples[op].text, strlen(examples[op].text), NULL, module, diag);
    if (hlo_ops[op].role != HLO_ROLE_ELEMENTWISE)
        return hlo_fail(diag, HLO_UNSUPPORTED, "%s has no example in lib/explain/examples.def", hlo_ops[op].name);

    /* The shape rule says which type it takes. */
    hlo_status status = build_elementwise(config, op, HLO_F32, module, diag);
    return status == HLO_INVALID ? build_elementwise(config, op, HLO_S32, module, diag) : status;
}
