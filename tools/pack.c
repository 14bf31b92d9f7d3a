/* hlo pack: writes a program as an image, as C source and its header, or as a folder that builds by itself. */
#include <stdlib.h>
#include <string.h>

#include "diff/folder.h"
#include "pack/project.h"
#include "support/ports.h"

static const char *output_path, *weights_path, *shapes, *state, *inputs_path, *prefix, *section;
static uint64_t alignment, arena_bytes;
static bool strip;

static bool wants_folder(void)
{
    return (*output_path && output_path[strlen(output_path) - 1] == '/') || is_folder(output_path);
}

/* The arrays of --bind take their parameters first, and the INPUTs theirs from the rest. */
static int read_arguments(job *j, int count, char **words)
{
    char **all = hold(&j->memory, (uint64_t)count + 1, sizeof *all);

    if (!all)
        return EXIT_REFUSED;
    all[0] = (char *)weights_path;
    memcpy(all + 1, words, (size_t)count * sizeof *words);
    j->inputs.allows_missing = !inputs_path && !wants_folder();
    j->inputs.has_default_seed = wants_folder();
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

/* The arguments that the program still takes; NULL after reporting a failure. */
static hlo_tensor *unfrozen_arguments(job *j)
{
    hlo_tensor *taken = hold(&j->memory, j->inputs.count, sizeof *taken);

    for (size_t i = 0, count = 0; taken && i < j->inputs.count; i++)
        if (!is_frozen(j, i))
            taken[count++] = j->inputs.args[i];
    return taken;
}

static int write_image(const job *j)
{
    output out;
    hlo_diag diag;

    TRY(output_open(&out, output_path));
    return output_close(&out, hlo_program_write(&limits, j->program, output_write, &out, &diag), &diag);
}

static int write_outputs(job *j)
{
    hlo_c_options options = {.size = sizeof options,
                             .prefix = prefix,
                             .section = section,
                             .alignment = (size_t)alignment,
                             .arena_size = arena_bytes};
    const hlo_tensor *args = unfrozen_arguments(j);

    if (!args)
        return EXIT_REFUSED;
    if (inputs_path)
        TRY(save_arrays(&limits, inputs_path, args, hlo_program_parameter_count(j->program), false));
    if (!wants_folder())
        return j->is_for_firmware ? save_c_source(j, output_path, options) : write_image(j);
    options.prefix = prefix ? prefix : "model";
    return save_project(j, output_path, options, args);
}

static int pack_module(job *j, int count, char **words)
{
    if (!output_path)
        return refuse(NULL, "hlo pack needs -o OUT.hlopack, -o OUT.c or -o FOLDER/");

    const char *suffix = strrchr(output_path, '.');
    j->is_for_firmware = (suffix && !strcmp(suffix, ".c")) || wants_folder();
    if (!j->is_for_firmware && (prefix || section || alignment || arena_bytes))
        return refuse(output_path, "--prefix, --section, --align and --arena are for C source; write a .c file");
    TRY(job_load(j, words[0]));
    if (j->program && (weights_path || shapes || state || strip))
        return refuse(j->source.name, "--bind, --shape, --state and --strip need a module, but this is an image");
    TRY(read_arguments(j, count - 1, words + 1));
    if (!j->program)
        TRY(plan(j));
    return write_outputs(j);
}

static int pack(int count, char **words)
{
    job j = {.takes_images = true};

    return job_close(&j, pack_module(&j, count, words));
}

static const option options[] = {
    {"-o, --output", "FILE", "write an image; to NAME.c, C source and NAME.h; to FOLDER/, a CMake project",
     .text = &output_path, .is_output = true},
    {"--bind", "WEIGHTS.npz", "freeze these arguments, and fold what depends on them alone", .text = &weights_path},
    {"--shape", "P=DIMS,...", "fix polymorphic shapes, as in x=4x64; a lone N fixes every unknown size",
     .text = &shapes},
    {"--state", "P=R,...", "update parameter P in place with result R, or none (default: the donated)", .text = &state},
    {"--strip", NULL, "leave out the names and places of instructions", .flag = &strip},
    {"--prefix", "NAME", "start the C names with this (default: the file's name, or model)", .text = &prefix},
    {"--section", "NAME", "put the image in this section", .text = &section},
    {"--align", "N", "align the image to N bytes (default: 8)", .number = &alignment, .min = 8, .max = 1 << 20},
    {"--arena", "N", "make the arena N bytes, to leave room for updates", .number = &arena_bytes, .min = 1},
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
