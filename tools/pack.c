/* hlo pack: writes a program as an image, or as C source and its header. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "support/job.h"
#include "support/ports.h"

static const char *output_path, *weights_path, *shapes, *state, *inputs_path, *prefix, *section;
static uint64_t alignment;
static bool strip;

/* The arrays of --bind take their parameters first, and the INPUTs theirs from the rest. */
static int read_arguments(job *j, int count, char **words)
{
    char **all = hold(&j->memory, (uint64_t)count + 1, sizeof *all);

    if (!all)
        return EXIT_REFUSED;
    all[0] = (char *)weights_path;
    memcpy(all + 1, words, (size_t)count * sizeof *words);
    j->inputs.allows_missing = !inputs_path;
    TRY(weights_path ? job_read_inputs(j, count + 1, all) : job_read_inputs(j, count, words));
    return j->module ? fix_shapes(j, shapes) : EXIT_OK;
}

static bool is_frozen(const job *j, size_t parameter)
{
    return weights_path && j->inputs.origins[parameter] == weights_path;
}

static int plan(job *j)
{
    hlo_prepare_options options = job_plan_options(j);
    hlo_tensor *args = hold(&j->memory, j->inputs.count, sizeof *args);
    hlo_diag diag = {0};

    if (!args)
        return EXIT_REFUSED;
    for (size_t i = 0; i < j->inputs.count; i++) {
        args[i] = j->inputs.args[i];
        if (weights_path && !is_frozen(j, i))
            args[i].data = NULL;
    }
    options.args = args;
    options.freezes_args = weights_path != NULL;
    options.strips_names = strip;
    TRY(choose_state(j, state, &options));

    hlo_status status = hlo_prepare(j->module, &options, &j->program, &diag);
    return status == HLO_OK ? EXIT_OK : report(&j->source, status, &diag);
}

static int save_inputs(job *j)
{
    hlo_tensor *taken = hold(&j->memory, j->inputs.count, sizeof *taken);
    size_t count = 0;

    if (!taken)
        return EXIT_REFUSED;
    for (size_t i = 0; i < j->inputs.count; i++)
        if (!is_frozen(j, i))
            taken[count++] = j->inputs.args[i];
    return save_arrays(&limits, inputs_path, taken, count, false);
}

static int write_image(const job *j)
{
    output out;
    hlo_diag diag;

    TRY(output_open(&out, output_path));
    return output_close(&out, hlo_program_write(&limits, j->program, output_write, &out, &diag), &diag);
}

/* "speech-v2.h" gives speech_v2. */
static void derive_prefix(char *to, const char *header)
{
    size_t length = strlen(header) - strlen(".h");

    for (size_t i = 0; i < length; i++)
        to[i] = isalnum((unsigned char)header[i]) ? header[i] : '_';
    to[length] = '\0';
}

static int write_c(job *j)
{
    size_t size = strlen(output_path) + 1;
    char *header_path = hold(&j->memory, size, 1), *derived = hold(&j->memory, size, 1);
    output out;
    hlo_diag diag;

    if (!header_path || !derived)
        return EXIT_REFUSED;
    memcpy(header_path, output_path, size);
    header_path[size - 2] = 'h';

    const char *slash = strrchr(header_path, '/'), *header = slash ? slash + 1 : header_path;
    hlo_c_options options = {sizeof options, prefix ? prefix : derived, header, section, (size_t)alignment};
    derive_prefix(derived, header);
    TRY(output_open(&out, output_path));
    TRY(output_close(&out, hlo_program_write_c(&limits, j->program, &options, output_write, &out, &diag), &diag));
    TRY(output_open(&out, header_path));
    return output_close(&out, hlo_program_write_header(j->program, &options, output_write, &out, &diag), &diag);
}

static int pack_module(job *j, int count, char **words)
{
    if (!output_path)
        return refuse(NULL, "hlo pack needs -o OUT.hlopack or -o OUT.c");

    const char *suffix = strrchr(output_path, '.');
    bool wants_c = suffix && !strcmp(suffix, ".c");
    if (!wants_c && (prefix || section || alignment))
        return refuse(output_path, "--prefix, --section and --align are for C source; write a .c file");
    TRY(job_load(j, words[0]));
    if (j->program && (weights_path || shapes || state || strip))
        return refuse(j->source.name, "--bind, --shape, --state and --strip need a module, but this is an image");
    TRY(read_arguments(j, count - 1, words + 1));
    if (!j->program)
        TRY(plan(j));
    if (inputs_path)
        TRY(save_inputs(j));
    return wants_c ? write_c(j) : write_image(j);
}

static int pack(int count, char **words)
{
    job j = {.takes_images = true};

    return job_close(&j, pack_module(&j, count, words));
}

static const option options[] = {
    {"-o, --output", "FILE", "write an image; or, to NAME.c, C source, with NAME.h beside it", .text = &output_path,
     .is_output = true},
    {"--bind", "WEIGHTS.npz", "freeze these arguments, and fold what depends on them alone", .text = &weights_path},
    {"--shape", "P=DIMS,...", "fix polymorphic shapes, as in x=4x64; a lone N fixes every unknown size",
     .text = &shapes},
    {"--state", "P=R,...", "update parameter P in place with result R, or none (default: the donated)", .text = &state},
    {"--strip", NULL, "leave out the names and places of instructions", .flag = &strip},
    {"--prefix", "NAME", "start the C names with this (default: the file's name)", .text = &prefix},
    {"--section", "NAME", "put the image in this section", .text = &section},
    {"--align", "N", "align the image to N bytes (default: 8)", .number = &alignment, .min = 8, .max = 1 << 20},
    {"--save-inputs", "FILE", "write the program's INPUTs to a .npz file, in its order", .text = &inputs_path,
     .is_output = true},
    {0},
};

const command pack_command = {
    .name = "pack",
    .operands = "MODULE [INPUT...]",
    .summary = "Write a program as an image, or as C source for firmware",
    .details = MODULE_HELP "INPUTs are samples: they fix polymorphic shapes, and are not frozen. A parameter P is a\n"
                           "name or an index, and a result R an index, as hlo check shows them for the module.\n",
    .options = {options, input_options, plan_options, module_options},
    .main = pack,
};
