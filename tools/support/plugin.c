#include "support/plugin.h"

#ifdef HAVE_DLOPEN
#include <dlfcn.h>
#include <string.h>

#include "support/protect.h"

int load_custom_calls(const char *path, hlo_step_fn *handler)
{
    char file[4200];

    TRY(protect_mentioned_files(path));
    /* Without a slash, dlopen would search the system's folders instead. */
    snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW);
    if (!library)
        return refuse(NULL, "cannot load the custom calls: %s", dlerror());

    void *symbol = dlsym(library, "hlo_custom_call");
    if (!symbol)
        return refuse(path, "the library does not export the function hlo_custom_call");
    memcpy((void *)handler, (void *)&symbol, sizeof *handler);
    return EXIT_OK;
}
#else
int load_custom_calls(const char *path, hlo_step_fn *handler)
{
    (void)handler;
    return refuse(path, "this build of hlo cannot load libraries");
}
#endif
