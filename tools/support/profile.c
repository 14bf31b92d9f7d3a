#include "support/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A trace of a long loop would otherwise grow past what viewers open. */
enum { MAX_EVENTS = 1000000, MAX_OPEN_STEPS = 1024 };

int64_t nanoseconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

typedef struct {
    hlo_step_info info;
    uint64_t calls, calls_now;
    int64_t time, time_now; /* in its fastest run, and in the current one */
} entry;

typedef struct {
    uint32_t index;
    int64_t start, end;
} event;

typedef struct {
    entry *entries; /* by the instruction's index */
    size_t entry_count;
    event *events; /* NULL unless a trace is wanted */
    size_t event_count;
    int64_t origin, starts[MAX_OPEN_STEPS];
    size_t open;
} profile;

/* The ops in a reducer or a comparator count toward the instruction that runs it. */
static bool is_outermost(const hlo_step *step)
{
    hlo_step_info info;

    hlo_step_describe(step, &info, offsetof(hlo_step_info, operations));
    return info.depth == 0;
}

static hlo_status before(void *user, const hlo_step *step, hlo_diag *diag)
{
    profile *p = ((job *)user)->observer;

    (void)diag;
    if (is_outermost(step))
        p->starts[p->open++ % MAX_OPEN_STEPS] = nanoseconds();
    return HLO_OK;
}

static entry *entry_at(profile *p, size_t index)
{
    if (index >= p->entry_count) {
        size_t count = 2 * index + 1;
        entry *more = realloc(p->entries, count * sizeof *more);
        if (!more)
            return NULL;
        memset(more + p->entry_count, 0, (count - p->entry_count) * sizeof *more);
        p->entries = more;
        p->entry_count = count;
    }
    return &p->entries[index];
}

static hlo_status after(void *user, const hlo_step *step, hlo_diag *diag)
{
    profile *p = ((job *)user)->observer;
    int64_t end = nanoseconds();
    hlo_step_info info;

    (void)diag;
    if (!is_outermost(step))
        return HLO_OK;
    hlo_step_describe(step, &info, sizeof info);

    int64_t start = p->starts[--p->open % MAX_OPEN_STEPS];
    entry *e = entry_at(p, info.index);
    if (!e)
        return HLO_NO_MEMORY;
    e->info = info;
    e->calls_now++;
    e->time_now += end - start;
    if (p->events && p->event_count < MAX_EVENTS)
        p->events[p->event_count++] = (event){info.index, start, end};
    return HLO_OK;
}

static int run_observed(job *j, profile *p)
{
    j->before = before;
    j->after = after;
    j->observer = p;
    int status = job_run(j);
    j->before = j->after = NULL;
    for (entry *e = p->entries; e && e < p->entries + p->entry_count; e++) {
        if (e->calls == 0 || e->time_now < e->time) {
            e->time = e->time_now;
            e->calls = e->calls_now;
        }
        e->time_now = 0;
        e->calls_now = 0;
    }
    return status;
}

static int slowest_first(const void *a, const void *b)
{
    const entry *first = a, *second = b;

    if (first->time != second->time)
        return first->time < second->time ? 1 : -1;
    return (first->info.index > second->info.index) - (first->info.index < second->info.index);
}

static void print_table(profile *p)
{
    double total = 0;

    if (p->entries)
        qsort(p->entries, p->entry_count, sizeof *p->entries, slowest_first);
    for (size_t i = 0; i < p->entry_count; i++)
        total += (double)p->entries[i].time;
    printf("%12s %6s %8s %8s %8s  %-24s %s\n", "time (us)", "share", "calls", "GFLOPS", "GB/s", "kernel",
           "instruction");
    for (size_t i = 0; i < p->entry_count; i++) {
        const entry *e = &p->entries[i];
        double time = e->time > 0 ? (double)e->time : 1, calls = (double)e->calls;
        if (e->calls == 0)
            continue;
        printf("%12.3f %5.1f%% %8" PRIu64 " %8.2f %8.2f  %-24s ", time * 1e-3,
               total > 0 ? 100 * (double)e->time / total : 0, e->calls, calls * (double)e->info.operations / time,
               calls * (double)e->info.bytes / time, e->info.kernel);
        if (e->info.name[0]) {
            putchar('%');
            put_text(stdout, e->info.name);
            printf(" = ");
        }
        printf(e->info.line ? "%s, line %" PRIu32 "\n" : "%s\n", e->info.op, e->info.line);
    }
}

static bool is_kernel_of(const entry *e, const char *prefix)
{
    return e->calls > 0 && strncmp(e->info.kernel, prefix, strlen(prefix)) == 0;
}

/* Both paths copy with the same kernel, so that is no falling back. */
static void print_fallback_share(const profile *p)
{
    double total = 0, in_reference = 0;

    for (size_t i = 0; i < p->entry_count; i++) {
        total += (double)p->entries[i].time;
        if (is_kernel_of(&p->entries[i], "ref_") && !is_kernel_of(&p->entries[i], "ref_copy"))
            in_reference += (double)p->entries[i].time;
    }
    printf("reference kernels took %.1f%% of the time\n", total > 0 ? 100 * in_reference / total : 0);
}

int print_profile(job *j, double seconds)
{
    profile p = {0};
    int64_t start = nanoseconds();
    int status;

    do
        status = run_observed(j, &p);
    while (status == EXIT_OK && (double)(nanoseconds() - start) * 1e-9 < seconds);
    if (status == EXIT_OK) {
        print_table(&p);
        print_fallback_share(&p);
    }
    free(p.entries);
    return status;
}

/* Bytes beyond ASCII are written as Latin-1, so the file is valid JSON whatever a name holds. */
static void put_event(FILE *out, const profile *p, const event *e)
{
    const hlo_step_info *info = &p->entries[e->index].info;

    fprintf(out,
            "%s\n{\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"ts\": %.3f, \"dur\": %.3f, \"name\": \"%s\", \"args\": "
            "{\"result\": \"",
            e == p->events ? "" : ",", (double)(e->start - p->origin) * 1e-3, (double)(e->end - e->start) * 1e-3,
            info->op);
    put_json_text(out, info->name);
    fprintf(out, "\", \"line\": %" PRIu32 ", \"kernel\": \"%s\", \"operations\": %" PRIu64 ", \"bytes\": %" PRIu64 "}}",
            info->line, info->kernel, info->operations, info->bytes);
}

static int save_events(const profile *p, const char *path)
{
    output out;

    TRY(output_open(&out, path));
    fprintf(out.stream, "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [");
    for (size_t i = 0; i < p->event_count; i++)
        put_event(out.stream, p, &p->events[i]);
    if (p->event_count == MAX_EVENTS)
        complain(path, "the trace ends after its first %d instructions", MAX_EVENTS);
    return output_close(&out, output_write(&out, "\n]}\n", 4), NULL);
}

int write_trace(job *j, const char *path)
{
    profile p = {.events = hold(&j->memory, MAX_EVENTS, sizeof *p.events), .origin = nanoseconds()};
    int status = p.events ? run_observed(j, &p) : EXIT_REFUSED;

    if (status == EXIT_OK)
        status = save_events(&p, path);
    free(p.entries);
    return status;
}
