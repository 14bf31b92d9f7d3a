#include "diff/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "support/job.h"

const char *path_in(memory *m, const char *folder, const char *name)
{
    size_t length = strlen(folder), size = length + strlen(name) + sizeof "/";
    char *path = hold(m, size, 1);

    if (path)
        snprintf(path, size, "%s%s%s", folder, length > 0 && folder[length - 1] == '/' ? "" : "/", name);
    return path;
}

bool is_folder(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool folder_holds(memory *m, const char *folder, const char *name)
{
    const char *path = path_in(m, folder, name);
    struct stat info;

    return path && stat(path, &info) == 0;
}

int open_folder(const char *path)
{
    if (is_folder(path) || make_output_folder(path))
        return EXIT_OK;
    return refuse(path, "cannot make the folder: %s", strerror(errno));
}

int open_new_folder(memory *m, const char **path)
{
    enum { NAME_ROOM = 32 };
    char *name = hold(m, NAME_ROOM, 1);

    *path = name;
    for (unsigned number = 1; name; number++) {
        snprintf(name, NAME_ROOM, "finding-%u", number);
        if (make_output_folder(name))
            return EXIT_OK;
        if (errno != EEXIST)
            return refuse(name, "cannot make the folder: %s", strerror(errno));
    }
    return EXIT_REFUSED;
}

int save_bytes_in(memory *m, const char *folder, const char *name, const void *bytes, size_t size)
{
    const char *path = path_in(m, folder, name);
    output out;

    TRY(path ? output_open(&out, path) : EXIT_REFUSED);
    return output_close(&out, output_write(&out, bytes, size), &(hlo_diag){0});
}

int save_arrays_in(memory *m, const char *folder, const char *name, const hlo_tensor *arrays, size_t count)
{
    const char *path = path_in(m, folder, name);

    return path ? save_arrays(&limits, path, arrays, count, false) : EXIT_REFUSED;
}

int save_module_in(memory *m, const char *folder, const char *name, const hlo_module *module, hlo_print_form form)
{
    const char *path = path_in(m, folder, name);

    return path ? save_module(path, module, form) : EXIT_REFUSED;
}

int save_cut_in(memory *m, const char *folder, const hlo_test_case *cut)
{
    const hlo_module *module = hlo_test_case_module(cut);
    bool is_hlo = hlo_module_print(module, HLO_PRINT_HLO, write_nowhere, NULL, NULL) == HLO_OK;
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(cut, &count);

    if (!is_hlo || hlo_module_print(module, HLO_PRINT_STABLEHLO, write_nowhere, NULL, NULL) == HLO_OK)
        TRY(save_module_in(m, folder, "cut.mlir", module, HLO_PRINT_STABLEHLO));
    if (is_hlo)
        TRY(save_module_in(m, folder, "cut.hlo", module, HLO_PRINT_HLO));
    return save_arrays_in(m, folder, "cut_inputs.npz", args, count);
}
