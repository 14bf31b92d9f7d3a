/* Lists a program's instructions. A value has no name there, so it is shown by its place in memory. */
#include "run/program.h"
#include "format/print/printer.h"
#include "run/kernels.h"

static void put_value(printer *p, hlo_value value)
{
    const hlo_value_record *record = &p->graph->values[value];

    hlo_putf(p, "%s ", hlo_shape_text(hlo_value_shape(p->graph, value)).text);
    if (record->home == HLO_HOME_FRAME)
        hlo_put(p, "frame");
    else if (record->home == HLO_HOME_CONSTANTS)
        hlo_put(p, "constants");
    else
        hlo_putf(p, "port%d", (int)(record->home - HLO_HOME_SLOT));
    if (record->offset > 0)
        hlo_putf(p, "+%" PRId64, (int64_t)record->offset);
}

static void put_values(printer *p, hlo_span values)
{
    for (size_t i = 0; i < values.count; i++) {
        hlo_put(p, i > 0 ? ", " : "");
        put_value(p, hlo_span_id(p->graph, values, i));
    }
}

static void put_origin(printer *p, const hlo_label *label)
{
    const char *name = p->graph->text + label->name;

    if (label->op == HLO_OP_NONE || label->op >= HLO_OP_LIMIT || !hlo_ops[label->op].name)
        return;
    hlo_putf(p, "  // %s", hlo_ops[label->op].name);
    if (*name) {
        hlo_put(p, " ");
        hlo_put_string(p, name, strlen(name), HLO_PRINT_STABLEHLO);
    }
    if (label->line)
        hlo_putf(p, ", line %" PRId64, (int64_t)label->line);
}

static void put_instr(printer *p, const hlo_node *op, size_t position)
{
    const char *kernel = hlo_kernel_name(hlo_kernel_id(op));

    hlo_putf(p, "  %" PRId64 ": ", (int64_t)position);
    for (int i = 0; i < hlo_result_count(op); i++) {
        put_value(p, hlo_result_value(op, i));
        hlo_put(p, i + 1 < hlo_result_count(op) ? ", " : " = ");
    }
    hlo_putf(p, "%s(", kernel ? kernel + strlen("hlo_") : hlo_op_short_name(hlo_opcode_of(op)));
    put_values(p, op->instr->operands);
    hlo_put(p, ")");
    for (int r = 0; r < hlo_region_count(op); r++)
        hlo_putf(p, " with function %d", (int)hlo_region_id(op, r));
    if (hlo_opcode_of(op) == HLO_OP_JUMP) {
        hlo_put(p, " to ");
        hlo_put_list(p, hlo_attr_list(op, JUMP_TARGETS), " or ");
    }
    put_origin(p, &p->graph->labels[op->instr->label]);
    hlo_put(p, "\n");
    hlo_put_plan(p, op);
}

hlo_status hlo_program_print(const hlo_program *program, hlo_write_fn write, void *user, hlo_diag *diag)
{
    if (!program || !write)
        return hlo_fail(diag, HLO_INVALID, "printing needs a program, and a function that takes the text");

    printer p = {.graph = &program->graph, .write = write, .user = user, .diag = diag};
    size_t count = (size_t)program->image->sections[HLO_SECTION_FUNCTIONS].size / sizeof(hlo_function_record);
    for (hlo_function function = 1; function < count; function++) {
        const hlo_function_record *record = &p.graph->functions[function];
        hlo_putf(&p, "function %d%s\n", (int)function, function == program->image->entry ? ", the entry" : "");
        for (size_t i = 0; i < record->body.count; i++) {
            hlo_node op = hlo_body_node(p.graph, record, i);
            put_instr(&p, &op, i);
        }
    }
    hlo_flush_printer(&p);
    return p.status;
}
