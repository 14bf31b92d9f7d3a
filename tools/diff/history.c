#include "diff/history.h"

#include <math.h>
#include <string.h>

#include "backend/compiled.h"
#include "diff/folder.h"
#include "diff/judging.h"

/* Each made-up index strays below its range, strays above it, or stays inside, with equal chances. A fault may need
 * one particular choice for each of two scalars, and this many tries then miss it less than once in twenty. */
enum { STRAY_TRIES = 26 };

/* Results that have been ruled on. Most passes leave every bit as it was, and then nothing needs to be judged again. */
typedef struct {
    memory memory;
    hlo_tensor *results;
    size_t count;
    hlo_ruling ruling;
} precedent;

/* One walk through the versions, on one set of inputs. */
typedef struct {
    history *h;
    bool is_quiet;     /* an earlier walk has reported the versions that cannot be run */
    hlo_module *whole; /* the last version before the partitioner; NULL while that is the first */
    precedent last;
} walk;

static size_t size_of(const hlo_tensor *tensor)
{
    return (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype);
}

static bool are_identical(const precedent *a, const precedent *b)
{
    if (!a->results || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        const hlo_tensor *x = &a->results[i], *y = &b->results[i];
        if (x->dtype != y->dtype || !same_dims(x, y) || memcmp(x->data, y->data, size_of(x)) != 0)
            return false;
    }
    return true;
}

static bool has_result_without_numbers(const precedent *p)
{
    for (size_t i = 0; i < p->count; i++) {
        size_t count = is_float(p->results[i].dtype) ? (size_t)hlo_tensor_count(&p->results[i]) : 0, nans = 0;
        while (nans < count && isnan(real_at(&p->results[i], nans)))
            nans++;
        if (count > 0 && nans == count)
            return true;
    }
    return false;
}

static hlo_status evaluate(const walk *w, const hlo_module *version, precedent *p, hlo_diag *diag)
{
    const job *first = &w->h->first;
    compiled c = {version, w->whole ? w->whole : first->module, w->h->options.run, NULL};

    return run_compiled(&c, first->inputs.args, first->inputs.count, &p->memory, &p->results, &p->count, diag);
}

/* The first version's own results are right by definition, unless they are NaNs, which prove nothing. */
static hlo_status start_walk(walk *w, hlo_diag *diag)
{
    release_all(&w->last.memory);
    w->last = (precedent){.ruling = HLO_RIGHT};

    hlo_status status = evaluate(w, w->h->first.module, &w->last, diag);
    if (status != HLO_OK || has_result_without_numbers(&w->last))
        w->last.results = NULL;
    return status;
}

static void end_walk(walk *w)
{
    hlo_module_free(w->whole);
    release_all(&w->last.memory);
}

static hlo_status judge(history *h, precedent *p, hlo_diag *diag)
{
    hlo_verdict *verdict;
    hlo_status status = hlo_judge(h->first.module, h->first.inputs.args, h->first.inputs.count, p->results, p->count,
                                  &h->options, &verdict, diag);

    if (status != HLO_OK)
        return status;
    p->ruling = hlo_verdict_ruling(verdict);
    if (p->ruling == HLO_WRONG || (p->ruling == HLO_INCONCLUSIVE && !h->verdict)) {
        hlo_verdict_free(h->verdict);
        h->verdict = verdict;
    } else {
        hlo_verdict_free(verdict);
    }
    return HLO_OK;
}

/* The ruling is then that of w->last. */
static hlo_status rule_on(walk *w, const hlo_module *version, hlo_diag *diag)
{
    precedent next = {.results = NULL};
    hlo_status status = evaluate(w, version, &next, diag);
    bool is_new = status == HLO_OK && !are_identical(&w->last, &next);

    if (is_new)
        status = judge(w->h, &next, diag);
    if (is_new && status == HLO_OK) {
        release_all(&w->last.memory);
        w->last = next;
    } else {
        release_all(&next.memory);
    }
    return status;
}

static int exit_status_if_fatal(hlo_status status, const char *path, const hlo_diag *diag)
{
    return status == HLO_NO_MEMORY || status == HLO_CANCELLED ? refuse(path, "%s", diag->message) : EXIT_OK;
}

static bool has_shardings(const hlo_module *module)
{
    for (size_t i = 0; hlo_module_parameter_placement(module, i); i++)
        if (*hlo_module_parameter_placement(module, i)->sharding)
            return true;
    for (size_t i = 0; hlo_module_result_placement(module, i); i++)
        if (*hlo_module_result_placement(module, i)->sharding)
            return true;
    return false;
}

/* What a walk has learnt of one version. */
typedef enum { SAME_TEXT, SKIPPED, RULED } step;

/* A version that cannot be read or run is reported and skipped, since a later one may still show a fault. */
static int visit(walk *w, const dump *d, const source *earlier, source *file, step *outcome)
{
    const char *path = path_in(&w->h->first.memory, w->h->request->folder, d->file);
    hlo_module *version = NULL;
    hlo_diag diag = {0};

    *outcome = SAME_TEXT;
    TRY(path ? source_open(file, path, limits.max_file_bytes) : EXIT_REFUSED);
    if (file->size == earlier->size && !memcmp(file->bytes, earlier->bytes, file->size))
        return EXIT_OK;

    hlo_status status = hlo_module_read(&limits, file->bytes, file->size, NULL, &version, &diag);
    if (status == HLO_OK)
        status = rule_on(w, version, &diag);
    /* Passes settle the shardings that the author left open, so the latest are those that the partitioner follows. */
    if (version && !is_partitioned(version, w->whole ? w->whole : w->h->first.module) && has_shardings(version)) {
        hlo_module_free(w->whole);
        w->whole = version;
    } else {
        hlo_module_free(version);
    }
    TRY(exit_status_if_fatal(status, path, &diag));
    if (status != HLO_OK && !w->is_quiet)
        complain(path, "skipped: %s", diag.message);
    *outcome = status == HLO_OK ? RULED : SKIPPED;
    return EXIT_OK;
}

static void record(walk *w, const dump *d, step outcome)
{
    history *h = w->h;

    if (outcome == RULED && w->last.ruling == HLO_WRONG)
        h->wrong = d;
    else if (outcome == RULED && w->last.ruling == HLO_RIGHT)
        h->last_right = d;
    if (w->is_quiet)
        return;
    h->skipped += outcome == SKIPPED;
    h->checked += outcome == RULED;
    h->unsure += outcome == RULED && w->last.ruling == HLO_INCONCLUSIVE;
}

static int walk_through(walk *w)
{
    history *h = w->h;
    source files[2] = {{0}, {0}};
    int status = EXIT_OK;

    h->last_right = h->dumps;
    for (size_t i = 1; i < h->count && !h->wrong && status == EXIT_OK; i++) {
        step outcome;
        source_close(&files[i % 2]);
        files[i % 2] = (source){0};
        status = visit(w, &h->dumps[i], i == 1 ? &h->first.source : &files[(i - 1) % 2], &files[i % 2], &outcome);
        record(w, &h->dumps[i], outcome);
    }
    source_close(&files[0]);
    source_close(&files[1]);
    return status;
}

static int try_last_version(walk *w, const hlo_module *last, bool *is_wrong)
{
    hlo_diag diag = {0};
    hlo_status status = start_walk(w, &diag);

    if (status == HLO_OK)
        status = rule_on(w, last, &diag);
    *is_wrong = status == HLO_OK && w->last.ruling == HLO_WRONG;
    return exit_status_if_fatal(status, w->h->first.source.name, &diag);
}

/* `*fewest` is as hlo_stray_indices gives it. */
static int make_indices_stray(history *h, uint64_t seed, unsigned char *is_given, uint64_t *fewest)
{
    const inputs *in = &h->first.inputs;
    hlo_diag diag = {0};

    for (size_t i = 0; i < in->count; i++)
        is_given[i] = in->origins[i] || hlo_module_parameter(h->first.module, i).tensor.data;

    hlo_random_options options = {.size = sizeof options, .seed = seed, .is_given = is_given};
    hlo_status status = hlo_stray_indices(h->first.module, in->args, in->count, &options, fewest, &diag);
    return exit_status_if_fatal(status, h->first.source.name, &diag);
}

/* Indices that must be clamped are tried on the last version alone, and all are walked through only if that is wrong.
 * Where each input has many indices, one try has every choice already. */
static int try_strays(walk *w, const hlo_module *last, bool *is_wrong)
{
    enum { MANY_INDICES = 64 };
    unsigned char *is_given = hold(&w->h->first.memory, w->h->first.inputs.count, 1);
    uint64_t fewest = 1;

    if (!is_given)
        return EXIT_REFUSED;
    for (uint64_t seed = 0; seed < STRAY_TRIES && fewest > 0 && fewest < MANY_INDICES && !*is_wrong; seed++) {
        TRY(make_indices_stray(w->h, seed, is_given, &fewest));
        if (fewest > 0)
            TRY(try_last_version(w, last, is_wrong));
    }
    return EXIT_OK;
}

static int search_with_strays(walk *earlier)
{
    history *h = earlier->h;
    const char *path = path_in(&h->first.memory, h->request->folder, h->last_right->file);
    hlo_module *last = NULL;
    bool is_wrong = false;
    source file;

    TRY(path ? source_open(&file, path, limits.max_file_bytes) : EXIT_REFUSED);

    hlo_diag diag = {0};
    int status = exit_status_if_fatal(hlo_module_read(&limits, file.bytes, file.size, NULL, &last, &diag), path, &diag);
    source_close(&file);
    if (last)
        status = try_strays(earlier, last, &is_wrong);
    hlo_module_free(last);
    if (status != EXIT_OK || !is_wrong)
        return status;

    walk w = {.h = h, .is_quiet = true};
    h->has_stray_indices = true;
    status = exit_status_if_fatal(start_walk(&w, &diag), path, &diag);
    if (status == EXIT_OK)
        status = walk_through(&w);
    end_walk(&w);
    return status;
}

/* Only the last dump's name tells what the module was compiled for. */
static const char *device_of(const history *h)
{
    return strstr(h->dumps[h->count - 1].file, "gpu_after_optimizations") ? "gpu" : "cpu";
}

int search_history(history *h)
{
    const char *path = path_in(&h->first.memory, h->request->folder, h->dumps->file);
    hlo_diag diag = {0};
    walk w = {.h = h};

    TRY(choose_judging(device_of(h), &h->options));
    TRY(path ? job_load(&h->first, path) : EXIT_REFUSED);
    h->first.inputs.has_default_seed = true;
    h->first.inputs.try_out = h->options.run;
    TRY(job_read_inputs(&h->first, h->request->input_count, h->request->inputs));

    hlo_status started = start_walk(&w, &diag);
    int status = exit_status_if_fatal(started, path, &diag);
    if (status == EXIT_OK && started != HLO_OK) {
        complain(path, "skipped, with all its later versions: %s", diag.message);
        h->skipped = h->count - 1;
    } else if (status == EXIT_OK) {
        status = walk_through(&w);
    }
    if (status == EXIT_OK && !h->wrong && h->checked > 0 && h->first.inputs.is_made_up)
        status = search_with_strays(&w);
    end_walk(&w);
    return status;
}

int history_close(history *h, int status)
{
    hlo_verdict_free(h->verdict);
    return job_close(&h->first, status);
}
