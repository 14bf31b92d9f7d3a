#include "diff/dump_names.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { AFTER_ALL_PASSES = 1 << 30 };

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* The dot before the last part of the name that is a number of four or more digits, up to `end`; or NULL. */
static const char *find_step(const char *file, const char *end)
{
    const char *found = NULL;

    for (const char *dot = strchr(file, '.'); dot && dot < end; dot = strchr(dot + 1, '.')) {
        size_t digits = strspn(dot + 1, "0123456789");
        found = digits >= 4 && digits <= 9 && dot[1 + digits] == '.' ? dot : found;
    }
    return found;
}

static bool parse_name(const char *file, dump *d)
{
    const char *after = strstr(file, ".after_"), *end = NULL;

    *d = (dump){.file = file, .pass = {"the end of the pipeline"}, .step = AFTER_ALL_PASSES};
    if (!strstr(file, "module_") || !ends_with(file, ".txt"))
        return false;
    if (after && (end = find_step(file, after))) {
        /* A pipeline's own name may start with "after_" too. */
        const char *pass = strstr(after + 1, ".after_") ? strstr(after + 1, ".after_") : after;
        d->step = strtol(end + 1, NULL, 10);
        const char *pipeline = strchr(end + 1, '.') + 1;
        snprintf(d->pipeline.text, sizeof d->pipeline.text, "%.*s", (int)strcspn(pipeline, "."), pipeline);
        pass += strlen(".after_");
        snprintf(d->pass.text, sizeof d->pass.text, "%.*s", (int)strcspn(pass, "."), pass);
    } else if (ends_with(file, ".before_optimizations.txt")) {
        end = file + strlen(file) - strlen(".before_optimizations.txt");
        d->step = -1;
    } else if (ends_with(file, "after_optimizations.txt")) {
        /* A GPU's has its architecture first, as in sm_8.0_gpu_after_optimizations. */
        end = strstr(file, ".sm_") ? strstr(file, ".sm_") : file + strlen(file) - strlen(".txt") - 1;
        while (end > file && *end != '.')
            end--;
    }
    d->module_length = end ? (int)(end - file) : 0;
    return d->module_length > 0;
}

static bool starts_pipeline(const dump *d)
{
    return !strcmp(d->pass.text, "pipeline-start");
}

/* A pass may run a pipeline of its own, as the partitioner does, and its work then first shows at that one's start.
 * The next dump of the outer pipeline names it. */
phrase pass_that_made(const dump *dumps, size_t count, size_t index)
{
    size_t next = index + 1;
    phrase unnamed;

    if (index == 0 || !starts_pipeline(&dumps[index]))
        return dumps[index].pass;
    while (next < count && strcmp(dumps[next].pipeline.text, dumps[index - 1].pipeline.text) != 0)
        next++;
    if (next < count && *dumps[next].pipeline.text && !starts_pipeline(&dumps[next]))
        return dumps[next].pass;
    snprintf(unnamed.text, sizeof unnamed.text, "what runs just before %.80s", dumps[index].pipeline.text);
    return unnamed;
}

int compare_modules(const dump *a, const dump *b)
{
    int order = strncmp(a->file, b->file, (size_t)(a->module_length < b->module_length ? a : b)->module_length);

    return order ? order : a->module_length - b->module_length;
}

static int compare_dumps(const void *left, const void *right)
{
    const dump *a = left, *b = right;

    return compare_modules(a, b) ? compare_modules(a, b) : (a->step > b->step) - (a->step < b->step);
}

/* XLA:GPU compiles a kernel as a module of its own, of which it dumps one version, from amid the passes. */
static void drop_kernels(dump *dumps, size_t *count)
{
    size_t kept = 0;

    for (size_t first = 0, end = 0; first < *count; first = end) {
        while (end < *count && compare_modules(&dumps[first], &dumps[end]) == 0)
            end++;
        if (end - first == 1 && dumps[first].step >= 0 && *count > 1)
            continue;
        memmove(dumps + kept, dumps + first, (end - first) * sizeof *dumps);
        kept += end - first;
    }
    *count = kept;
}

int list_dumps(const dumps_request *request, memory *m, dump **dumps, size_t *count)
{
    DIR *folder = opendir(request->folder);
    size_t room = 0;

    if (!folder)
        return refuse(request->folder, "cannot read the folder: %s", strerror(errno));
    while (readdir(folder))
        room++;
    rewinddir(folder);
    *dumps = hold(m, room, sizeof **dumps);
    for (const struct dirent *entry; *dumps && *count < room && (entry = readdir(folder));) {
        dump *d = &(*dumps)[*count];
        const char *match = request->only ? strstr(entry->d_name, request->only) : entry->d_name;
        if (!parse_name(entry->d_name, d) || !match || match >= entry->d_name + d->module_length)
            continue;

        size_t size = strlen(entry->d_name) + 1;
        char *name = hold(m, size, 1);
        d->file = name ? memcpy(name, entry->d_name, size) : NULL;
        *dumps = name ? *dumps : NULL;
        ++*count;
    }
    closedir(folder);
    if (!*dumps)
        return EXIT_REFUSED;
    qsort(*dumps, *count, sizeof **dumps, compare_dumps);
    drop_kernels(*dumps, count);
    return EXIT_OK;
}
