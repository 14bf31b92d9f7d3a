#include "diff/dumps.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "diff/folder.h"
#include "diff/judging.h"
#include "diff/verdict.h"
#include "support/elements.h"
#include "support/job.h"

/* module_0006.jit_f.0017.pipeline.after_fusion.before_fusion-wrapper.txt */
typedef struct {
    const char *file;
    int module_length; /* of "module_0006.jit_f" */
    long step;         /* -1 before all passes */
    phrase pass;
} dump;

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

static int compare_modules(const dump *a, const dump *b)
{
    int order = strncmp(a->file, b->file, (size_t)(a->module_length < b->module_length ? a : b)->module_length);

    return order ? order : a->module_length - b->module_length;
}

static int compare_dumps(const void *left, const void *right)
{
    const dump *a = left, *b = right;

    return compare_modules(a, b) ? compare_modules(a, b) : (a->step > b->step) - (a->step < b->step);
}

static int list_dumps(const dumps_request *request, memory *m, dump **dumps, size_t *count)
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
    return EXIT_OK;
}

/* The passes of one module. */
typedef struct {
    const dumps_request *request;
    hlo_judge_options options;
    const dump *dumps;
    size_t count, checked, skipped;
    job first;
    const dump *last_right, *wrong;
    hlo_verdict *verdict; /* on the wrong one */
    const char *saved_in;
} history;

/* A dump that cannot be read or run is reported and skipped, since a later one may still show a fault. */
static int check_dump(history *h, const dump *d, const source *earlier, source *file)
{
    const char *path = path_in(&h->first.memory, h->request->folder, d->file);
    hlo_module *module = NULL;
    hlo_verdict *verdict = NULL;
    hlo_diag diag = {0};

    TRY(path ? source_open(file, path, limits.max_file_bytes) : EXIT_REFUSED);
    if (file->size == earlier->size && !memcmp(file->bytes, earlier->bytes, file->size))
        return EXIT_OK;

    hlo_status status = hlo_module_read(&limits, file->bytes, file->size, NULL, &module, &diag);
    if (status == HLO_OK)
        status = hlo_judge_rewrite(h->first.module, module, h->first.inputs.args, h->first.inputs.count, &h->options,
                                   &verdict, &diag);
    hlo_module_free(module);
    if (status != HLO_OK) {
        complain(path, "skipped: %s", diag.message);
        h->skipped++;
        return status == HLO_NO_MEMORY ? EXIT_REFUSED : EXIT_OK;
    }
    h->checked++;
    if (hlo_verdict_ruling(verdict) != HLO_WRONG) {
        h->last_right = d;
        hlo_verdict_free(verdict);
    } else {
        h->wrong = d;
        h->verdict = verdict;
    }
    return EXIT_OK;
}

static int check_dumps(history *h)
{
    source files[2] = {{0}, {0}};
    int status = EXIT_OK;

    for (size_t i = 1; i < h->count && !h->wrong && status == EXIT_OK; i++) {
        source_close(&files[i % 2]);
        files[i % 2] = (source){0};
        status = check_dump(h, &h->dumps[i], i == 1 ? &h->first.source : &files[(i - 1) % 2], &files[i % 2]);
    }
    source_close(&files[0]);
    source_close(&files[1]);
    return status;
}

static void show_line(const char *label, const char *text)
{
    printf("%s", label);
    put_text(stdout, text);
    printf("\n");
}

static void show_history(const history *h, const char *module)
{
    put_text(stdout, module);
    if (!h->wrong) {
        printf(": the same meaning in all %zu version%s", h->checked + 1, plural(h->checked + 1));
        printf(h->skipped ? " that could be run\n" : "\n");
        return;
    }
    show_line(": the first pass that changed its meaning: ", h->wrong->pass.text);
    show_line("  last right:  ", h->last_right->file);
    show_line("  first wrong: ", h->wrong->file);
    show_verdict(stdout, h->verdict, "  ", true);
    if (h->saved_in)
        show_line("  inputs saved in ", h->saved_in);
}

static void show_field_json(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    put_json_string(stdout, text);
}

static void show_history_json(const history *h, const char *module)
{
    printf("{\"fault\": %s, \"checked\": %zu, \"skipped\": %zu", h->wrong ? "true" : "false", h->checked, h->skipped);
    show_field_json("module", module);
    if (h->wrong) {
        show_field_json("pass", h->wrong->pass.text);
        show_field_json("last_right", h->last_right->file);
        show_field_json("first_wrong", h->wrong->file);
        printf(", \"verdict\": ");
        show_verdict_json(stdout, h->verdict);
    }
    if (h->saved_in)
        show_field_json("saved_in", h->saved_in);
    printf("}\n");
}

static int save_inputs(history *h, const char *module)
{
    memory *m = &h->first.memory;
    char name[sizeof(phrase) + sizeof ".inputs.npz"];

    h->saved_in = h->request->output_folder;
    TRY(h->saved_in ? open_folder(h->saved_in) : open_new_folder(m, &h->saved_in));
    snprintf(name, sizeof name, "%s.inputs.npz", module);
    return save_arrays_in(m, h->saved_in, name, h->first.inputs.args, h->first.inputs.count);
}

static int follow(history *h)
{
    const char *path = path_in(&h->first.memory, h->request->folder, h->dumps->file);
    int saving = EXIT_OK;
    phrase module;

    snprintf(module.text, sizeof module.text, "%.*s", h->dumps->module_length, h->dumps->file);
    TRY(choose_judging("cpu", &h->options));
    TRY(path ? job_load(&h->first, path) : EXIT_REFUSED);
    h->first.inputs.has_default_seed = true;
    h->first.inputs.try_out = h->options.run;
    TRY(job_read_inputs(&h->first, h->request->input_count, h->request->inputs));
    TRY(check_dumps(h));
    if (h->checked == 0 && h->skipped > 0)
        return refuse(path, "no later version of this module could be compared with it");
    if (h->wrong && (h->first.inputs.is_made_up || h->request->output_folder))
        saving = save_inputs(h, module.text);
    h->saved_in = saving == EXIT_OK ? h->saved_in : NULL;
    (h->request->json ? show_history_json : show_history)(h, module.text);
    return worse(saving, h->wrong ? EXIT_CHECK_FAILED : EXIT_OK);
}

static int follow_all(const dumps_request *request, const dump *dumps, size_t count)
{
    bool has_finding = false;
    int status = EXIT_OK;

    if (count == 0)
        return refuse(request->folder, "the folder is no bundle, and holds none of XLA's text dumps%s",
                      request->only ? " of that module" : "");
    if (request->input_count > 0 && compare_modules(&dumps[0], &dumps[count - 1]) != 0)
        return refuse(request->folder,
                      "the folder holds several modules, such as %.*s; say with --module which one "
                      "the inputs are for",
                      dumps[count - 1].module_length, dumps[count - 1].file);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_modules(&dumps[first], &dumps[end]) == 0)
            end++;

        history h = {.request = request, .dumps = &dumps[first], .count = end - first, .last_right = &dumps[first]};
        int outcome = h.count > 1
                          ? follow(&h)
                          : refuse(h.dumps->file, "this is the module's only dump; add --xla_dump_hlo_pass_re=.*");
        has_finding |= outcome == EXIT_CHECK_FAILED;
        hlo_verdict_free(h.verdict);
        status = worse(status, job_close(&h.first, outcome));
    }
    return has_finding ? EXIT_CHECK_FAILED : status;
}

int diff_dumps(const dumps_request *request)
{
    memory m = {0};
    dump *dumps = NULL;
    size_t count = 0;
    int status = list_dumps(request, &m, &dumps, &count);

    if (status == EXIT_OK)
        status = follow_all(request, dumps, count);
    release_all(&m);
    return status;
}
