/* hlo print: writes a module in another language. */
#include "support/job.h"

static int form;
static const char *path = "-";

static const option print_options[] = {
    {"--to", "stablehlo|hlo|dot", "the language; dot is for Graphviz (default: stablehlo)", .choice = &form},
    {"-o, --output", "FILE", "write to this file instead of standard output", .text = &path, .is_output = true},
    {0},
};

static int write_module(job *j, const char *module_path)
{
    hlo_diag diag = {0};
    output out;

    TRY(job_load(j, module_path));
    TRY(output_open(&out, path));

    hlo_status status = hlo_module_print(j->module, (hlo_print_form)form, output_write, &out, &diag);
    /* What cannot be said is the module's fault, so the message names that file. */
    if (status == HLO_UNSUPPORTED)
        out.name = j->source.name;
    return output_close(&out, status, &diag);
}

static int print(int count, char **words)
{
    job j = {0};

    if (count > 1)
        return refuse(NULL, "print takes one module, not %d", count);
    return job_close(&j, write_module(&j, words[0]));
}

const command print_command = {
    .name = "print",
    .operands = "MODULE",
    .summary = "Print a module as StableHLO, as HLO, or as a Graphviz graph",
    .details = MODULE_HELP,
    .options = {print_options, module_options},
    .main = print,
};
