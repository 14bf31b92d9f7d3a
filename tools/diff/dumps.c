#include "diff/dumps.h"

#include "diff/effort.h"
#include "diff/folder.h"
#include "diff/history.h"
#include "diff/verdict.h"

static void show_line(const char *label, const char *text)
{
    printf("%s", label);
    put_text(stdout, text);
    printf("\n");
}

static hlo_ruling ruling_of(const history *h)
{
    if (h->wrong)
        return HLO_WRONG;
    return h->skipped > 0 || h->unsure > 0 ? HLO_INCONCLUSIVE : HLO_RIGHT;
}

static phrase wrong_pass(const history *h)
{
    return pass_that_made(h->dumps, h->count, (size_t)(h->wrong - h->dumps));
}

static void show_doubts(const history *h)
{
    printf(": inconclusive: %zu version%s the meaning", h->checked - h->unsure + 1,
           h->checked == h->unsure ? " has" : "s have");
    if (h->skipped > 0)
        printf(", and %zu could not be run", h->skipped);
    if (h->unsure > 0)
        printf(", and %zu could not be told from a wrong one", h->unsure);
    printf("\n");
    if (h->unsure > 0)
        show_line("  ", hlo_verdict_reason(h->verdict));
}

static void show_history(const history *h, const char *module, const char *saved_in)
{
    put_text(stdout, module);
    if (ruling_of(h) == HLO_RIGHT)
        printf(": the same meaning in all %zu version%s\n", h->checked + 1, plural(h->checked + 1));
    if (ruling_of(h) == HLO_INCONCLUSIVE)
        show_doubts(h);
    if (!h->wrong)
        return;
    show_line(": the first pass that changed its meaning: ", wrong_pass(h).text);
    show_line("  last right:  ", h->last_right->file);
    show_line("  first wrong: ", h->wrong->file);
    if (h->has_stray_indices)
        printf("  it shows on indices that are out of range\n");
    show_verdict(stdout, h->verdict, "  ", true);
    if (saved_in)
        show_line("  inputs saved in ", saved_in);
}

static void show_field_json(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    put_json_string(stdout, text);
}

static void show_history_json(const history *h, const char *module, const char *saved_in)
{
    printf("{\"fault\": %s, \"checked\": %zu, \"skipped\": %zu", h->wrong ? "true" : "false", h->checked, h->skipped);
    show_field_json("module", module);
    show_field_json("ruling", ruling_word(ruling_of(h)));
    printf(", \"inconclusive\": %zu", h->unsure);
    if (!h->wrong && h->unsure > 0)
        show_field_json("reason", hlo_verdict_reason(h->verdict));
    if (h->wrong) {
        show_field_json("pass", wrong_pass(h).text);
        show_field_json("last_right", h->last_right->file);
        show_field_json("first_wrong", h->wrong->file);
        printf(", \"verdict\": ");
        show_verdict_json(stdout, h->verdict);
    }
    if (saved_in)
        show_field_json("saved_in", saved_in);
    printf("}\n");
}

static int save_inputs(history *h, const char *module, const char **saved_in)
{
    memory *m = &h->first.memory;
    const char *folder = h->request->output_folder;
    char name[sizeof(phrase) + sizeof ".inputs.npz"];

    TRY(folder ? open_folder(folder) : open_new_folder(m, &folder));
    snprintf(name, sizeof name, "%s.inputs.npz", module);
    TRY(save_arrays_in(m, folder, name, h->first.inputs.args, h->first.inputs.count));
    *saved_in = folder;
    return EXIT_OK;
}

static int follow(history *h)
{
    const char *saved_in = NULL;
    int status = search_history(h);
    phrase module;

    clear_progress();
    TRY(status);
    snprintf(module.text, sizeof module.text, "%.*s", h->dumps->module_length, h->dumps->file);
    if (h->wrong && (h->first.inputs.is_made_up || h->request->output_folder))
        status = save_inputs(h, module.text, &saved_in);
    (h->request->json ? show_history_json : show_history)(h, module.text, saved_in);
    return worse(status, exit_status_of(ruling_of(h)));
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

        history h = {.request = request, .dumps = &dumps[first], .count = end - first};
        int outcome = h.count > 1
                          ? follow(&h)
                          : refuse(h.dumps->file, "this is the module's only dump; add --xla_dump_hlo_pass_re=.*");
        has_finding |= outcome == EXIT_CHECK_FAILED;
        status = worse(status, history_close(&h, outcome));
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
