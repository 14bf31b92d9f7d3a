#define _POSIX_C_SOURCE 200809L
#include "format/mlir_describe.h"

#include <stdio.h>

#include "graph/module.h"
#include "tensor/codec.h"

static void print_ids(FILE *out, const char *open, const hlo_graph *graph, hlo_span span, const char *close)
{
    fputs(open, out);
    for (uint32_t i = 0; i < span.count; i++)
        fprintf(out, "%s%" PRIu32, i ? "," : "", hlo_span_id(graph, span, i));
    fputs(close, out);
}

static void print_type(FILE *out, const hlo_graph *graph, hlo_type type)
{
    hlo_list quantization = hlo_type_quantization(graph, type);

    fprintf(out, " %s", hlo_type_text(graph, type).text);
    if (quantization.count)
        fprintf(out, " %s", hlo_list_text((hlo_list){quantization.at + HLO_QUANT_MIN, 3}).text);
    for (int i = HLO_QUANT_PAIRS; i < quantization.count; i += 2)
        fprintf(out, " %g:%" PRId64, hlo_double_of_bits((uint64_t)quantization.at[i]), quantization.at[i + 1]);
}

static void print_elements(FILE *out, const hlo_module *module, const hlo_node *op)
{
    hlo_blob blob = hlo_constant_blob(module, op);
    hlo_dtype part = hlo_real_dtype(hlo_type_storage(op->graph, hlo_result_type(op, 0)).dtype);

    for (size_t i = 0; i < blob.size / hlo_dtype_size(part); i++) {
        hlo_number number = hlo_get_element(part, blob.data, i);

        if (hlo_dtype_is(part, HLO_KIND_FLOAT))
            fprintf(out, " %.9g", number.r);
        else
            fprintf(out, part == HLO_U64 ? " %" PRIu64 : " %" PRId64, number.i);
    }
}

static void print_attr(FILE *out, const hlo_node *op, int index)
{
    const hlo_attr_info *info = &hlo_ops[hlo_opcode_of(op)].attrs[index];
    hlo_list list = hlo_attr_list(op, index);
    size_t length;

    if (list.count == 0 || (info->form == HLO_IS_TEXT && hlo_attr_text_length(op, index) == 0) ||
        ((info->form == HLO_IS_INT || info->form == HLO_IS_WORD) && list.at[0] == info->fallback))
        return;
    fprintf(out, " %s=", info->name);
    if (info->form == HLO_IS_TEXT) {
        fputs(hlo_attr_text(op, index), out);
    } else if (info->form == HLO_IS_FLOAT) {
        fprintf(out, "%g", hlo_attr_float(op, index));
    } else if (info->form == HLO_IS_INT) {
        fprintf(out, "%" PRId64, list.at[0]);
    } else if (info->form == HLO_IS_WORD) {
        const char *word = hlo_word_at(info, list.at[0], &length);
        fwrite(word, 1, length, out);
    } else {
        fputs(hlo_list_text(list).text, out);
    }
}

static void print_instruction(FILE *out, const hlo_module *module, const hlo_node *op)
{
    fputs(hlo_op_short_name(hlo_opcode_of(op)), out);
    if (hlo_opcode_of(op) == HLO_OP_CONSTANT) {
        print_elements(out, module, op);
    } else {
        print_ids(out, "(", op->graph, op->instr->operands, ")");
        for (int i = 0; i < hlo_ops[hlo_opcode_of(op)].attr_count; i++)
            print_attr(out, op, i);
    }
    if (hlo_region_count(op))
        print_ids(out, " {", op->graph, op->instr->regions, "}");
    fputs(" ->", out);
    for (int i = 0; i < hlo_result_count(op); i++)
        print_type(out, op->graph, hlo_result_type(op, i));
    fputs("\n", out);
}

char *describe_module(const hlo_module *module)
{
    const hlo_graph *graph = hlo_module_graph(module);
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    for (size_t i = 1; i < module->store.instrs.count; i++)
        print_instruction(out, module, &(hlo_node){graph, &graph->instrs[i]});
    for (size_t i = 1; i < module->functions.count; i++) {
        const hlo_function_record *function = &graph->functions[i];

        fprintf(out, "function %zu:", i);
        for (uint32_t k = 0; k < function->parameters.count; k++)
            print_type(out, graph, graph->values[hlo_span_id(graph, function->parameters, k)].type);
        print_ids(out, " returns ", graph, function->results, "\n");
    }
    for (size_t i = 0; i < module->aliases.count; i++)
        fprintf(out, "alias %" PRIu32 " %" PRIu32 "\n", module->aliases.at[i].parameter, module->aliases.at[i].result);
    fclose(out);
    return text;
}
