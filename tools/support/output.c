#include "support/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/pending.h"
#include "support/protect.h"
#include "support/seal.h"

/* These name a descriptor, whose file must not be replaced under whoever opened it. */
static bool names_descriptor(const char *path)
{
    return !strncmp(path, "/dev/std", 8) || !strncmp(path, "/dev/fd/", 8) || !strncmp(path, "/proc/", 6);
}

static int cannot_write(const output *out, int error)
{
    return refuse(out->name, "cannot write the file: %s", strerror(error));
}

static int refuse_to_replace(const char *path)
{
    return refuse(path,
                  "hlo would replace this file, but did not write it as it is; move it, or choose another output");
}

/* A stream of its own keeps a failed write from being reported again when the command ends. WASI has no dup. */
static FILE *open_standard_output(void)
{
#ifdef __wasi__
    return stdout;
#else
    return fdopen(dup(STDOUT_FILENO), "wb");
#endif
}

int output_open(output *out, const char *path)
{
    struct stat info;
    bool is_stdout = !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
    bool is_special = stat(path, &info) == 0 && !S_ISREG(info.st_mode);

    *out = (output){.name = is_stdout ? "<stdout>" : path, .is_named = is_stdout || is_named_output(path)};
    if (is_special && !out->is_named)
        return refuse_to_replace(path);
    if (!is_stdout)
        TRY(check_is_no_input(path));
    if (is_pending(path))
        return refuse(path, "two of the command's outputs are this one file; give them different names");

    if (is_stdout)
        out->stream = open_standard_output();
    else if (is_special || names_descriptor(path))
        out->stream = fopen(path, "wb");
    else
        out->stream = open_pending(path, &out->temporary);
    return out->stream ? EXIT_OK : cannot_write(out, errno);
}

hlo_status write_nowhere(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return HLO_OK;
}

hlo_status output_write(void *out, const void *bytes, size_t size)
{
    output *o = out;

    if (!o->error && fwrite(bytes, 1, size, o->stream) != size)
        o->error = errno;
    return o->error ? HLO_FAILED : HLO_OK;
}

/* Nothing is lost if the path is free, if the file there is one of ours, or if it has the new one's bytes. */
static bool may_replace(const output *out)
{
    struct stat info;

    return lstat(out->name, &info) != 0 || is_sealed(out->name) || have_same_bytes(out->name, out->temporary);
}

int output_close(output *out, hlo_status status, const hlo_diag *diag)
{
    bool needs_seal = out->temporary && !out->is_named;
    int ending = out->stream == stdout ? fflush(stdout) : fclose(out->stream);

    if (ending != 0 && !out->error)
        out->error = errno;
    if (!out->error && status == HLO_OK && needs_seal && !add_seal(out->temporary, out->name))
        out->error = errno;
    if (out->error)
        return cannot_write(out, out->error);
    if (status != HLO_OK)
        return refuse(out->name, "%s", diag->message);
    if (needs_seal && !may_replace(out))
        return refuse_to_replace(out->name);
    if (out->temporary)
        finish_pending(out->temporary);
    return EXIT_OK;
}

int save_arrays(const hlo_config *config, const char *path, const hlo_tensor *arrays, size_t count, bool compress)
{
    hlo_diag diag = {0};
    output out;

    TRY(output_open(&out, path));
    return output_close(&out, hlo_write_npz(config, arrays, NULL, count, compress, output_write, &out, &diag), &diag);
}

int save_module(const char *path, const hlo_module *module, hlo_print_form form)
{
    hlo_diag diag = {0};
    output out;

    TRY(output_open(&out, path));
    return output_close(&out, hlo_module_print(module, form, output_write, &out, &diag), &diag);
}
