#include "pack/project.h"

#include <ctype.h>
#include <string.h>

#include "diff/folder.h"

/* The build carries these files in, as a string for each line. In the last two, @NAME@ stands for the prefix. */
extern const char *const runtime_c_lines[], *const runtime_h_lines[], *const cmake_lines[], *const check_lines[];

#define NAME_MARK "@NAME@"

/* "speech-v2.h" gives speech_v2. */
static void derive_prefix(char *to, const char *header)
{
    size_t length = strlen(header) - strlen(".h");

    for (size_t i = 0; i < length; i++)
        to[i] = isalnum((unsigned char)header[i]) ? header[i] : '_';
    to[length] = '\0';
}

int save_c_source(job *j, const char *path, hlo_c_options options)
{
    size_t size = strlen(path) + 1;
    char *header_path = hold(&j->memory, size, 1), *derived = hold(&j->memory, size, 1);
    output out;
    hlo_diag diag;

    if (!header_path || !derived)
        return EXIT_REFUSED;
    memcpy(header_path, path, size);
    header_path[size - 2] = 'h';

    const char *slash = strrchr(header_path, '/');
    options.header = slash ? slash + 1 : header_path;
    derive_prefix(derived, options.header);
    if (!options.prefix)
        options.prefix = derived;
    TRY(output_open(&out, path));
    TRY(output_close(&out, hlo_program_write_c(&limits, j->program, &options, output_write, &out, &diag), &diag));
    TRY(output_open(&out, header_path));
    return output_close(&out, hlo_program_write_header(j->program, &options, output_write, &out, &diag), &diag);
}

/* "folder/prefixending"; NULL after reporting a failure. */
static const char *path_of(job *j, const char *folder, const char *prefix, const char *ending)
{
    size_t size = strlen(prefix) + strlen(ending) + 1;
    char *name = hold(&j->memory, size, 1);

    if (!name)
        return NULL;
    snprintf(name, size, "%s%s", prefix, ending);
    return path_in(&j->memory, folder, name);
}

static int save_lines(const char *path, const char *const *lines, const char *name)
{
    hlo_status status = HLO_OK;
    output out;

    TRY(path ? output_open(&out, path) : EXIT_REFUSED);
    for (; *lines && status == HLO_OK; lines++) {
        const char *rest = *lines;
        for (const char *mark; status == HLO_OK && (mark = strstr(rest, NAME_MARK)); rest = mark + strlen(NAME_MARK)) {
            status = output_write(&out, rest, (size_t)(mark - rest));
            status = status == HLO_OK ? output_write(&out, name, strlen(name)) : status;
        }
        status = status == HLO_OK ? output_write(&out, rest, strlen(rest)) : status;
    }
    return output_close(&out, status, &(hlo_diag){0});
}

static int save_test(job *j, const char *path, const hlo_c_options *options, const hlo_tensor *args)
{
    output out;
    hlo_diag diag = {0};

    TRY(path ? job_allocate_buffers(j) : EXIT_REFUSED);

    hlo_status status = hlo_run(j->program, j->arena, (size_t)hlo_program_arena_size(j->program), args,
                                hlo_program_parameter_count(j->program), j->results, j->result_count, NULL, &diag);
    if (status != HLO_OK) {
        report(&j->source, status, &diag);
        return refuse(NULL, "a folder needs a test vector, so the model must run here; -o NAME.c needs none");
    }
    TRY(output_open(&out, path));
    status = hlo_program_write_test(j->program, options, args, j->results, output_write, &out, &diag);
    return output_close(&out, status, &diag);
}

int save_project(job *j, const char *folder, hlo_c_options options, const hlo_tensor *args)
{
    const char *name = options.prefix, *source = path_of(j, folder, name, ".c");
    hlo_diag diag;

    /* The prefix must be known to be sound before it becomes part of a path. */
    hlo_status status = hlo_program_write_header(j->program, &options, write_nowhere, NULL, &diag);
    if (status != HLO_OK)
        return refuse(folder, "%s", diag.message);
    options.declares_test = true;
    TRY(source ? open_folder(folder) : EXIT_REFUSED);
    TRY(save_c_source(j, source, options));
    TRY(save_test(j, path_of(j, folder, name, "_test.c"), &options, args));
    TRY(save_lines(path_of(j, folder, name, "_check.c"), check_lines, name));
    TRY(save_lines(path_in(&j->memory, folder, "CMakeLists.txt"), cmake_lines, name));
    TRY(save_lines(path_in(&j->memory, folder, "hlo_runtime.h"), runtime_h_lines, name));
    return save_lines(path_in(&j->memory, folder, "hlo_runtime.c"), runtime_c_lines, name);
}
