/* Every file that a command leaves for its user is written through here, which keeps three promises.
 *
 * 1. A command's outputs appear together or not at all. Each is written under a temporary name, and is "pending" until
 *    publish_outputs renames them all (pending.h).
 * 2. No input is replaced, under any name (protect.h).
 * 3. A file that the user did not name, such as the header beside a C file or one in an output folder, is replaced only
 *    if hlo wrote it and nobody has changed it since (seal.h).
 *
 * The path "-" is standard output. It, pipes and devices cannot be taken back, and are written directly. */
#ifndef HLO_TOOLS_OUTPUT_H
#define HLO_TOOLS_OUTPUT_H

#include "support/report.h"

typedef struct {
    const char *name;
    FILE *stream;
    const char *temporary; /* NULL for what is written directly */
    bool is_named;         /* by the user, in an option */
    int error;
} output;

int output_open(output *out, const char *path);
/* An hlo_write_fn for an output. */
hlo_status output_write(void *out, const void *bytes, size_t size);
/* One that drops the bytes, to learn whether something can be written. */
hlo_status write_nowhere(void *user, const void *bytes, size_t size);
/* `status` is that of the writer. Only a file that closes well can be published. */
int output_close(output *out, hlo_status status, const hlo_diag *diag);

/* Each opens, writes and closes a file. The arrays go to a .npz file, as arr_0, arr_1, ... */
int save_arrays(const hlo_config *config, const char *path, const hlo_tensor *arrays, size_t count, bool compress);
int save_module(const char *path, const hlo_module *module, hlo_print_form form);

/* As mkdir, but the folder goes again if the outputs do. */
bool make_output_folder(const char *path);

/* Puts all pending files in place, or drops them all if `status` is EXIT_REFUSED. Passes `status` on, unless it fails.
 * `main` ends with this. A command calls it sooner for what must outlast an interrupt, or to write a file again. */
int publish_outputs(int status);

#endif
