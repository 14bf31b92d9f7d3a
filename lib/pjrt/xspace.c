/* An XSpace has a plane for each device. A plane has lines of events, and a table of the events' names. */
#include <stdio.h>

#include "pjrt/profiler.h"

enum { SPACE_PLANE = 1, SPACE_WARNING = 3 };
enum { PLANE_ID = 1, PLANE_NAME = 2, PLANE_LINE = 3, PLANE_EVENT_NAME = 4, PLANE_STAT_NAME = 5 };
enum { LINE_ID = 1, LINE_NAME = 2, LINE_START_NS = 3, LINE_EVENT = 4 };
enum { EVENT_NAME_ID = 1, EVENT_OFFSET_PS = 2, EVENT_DURATION_PS = 3, EVENT_STAT = 4 };
enum { STAT_NAME_ID = 1, STAT_NUMBER = 3, STAT_TEXT = 5 };
enum { ENTRY_KEY = 1, ENTRY_VALUE = 2, NAME_ID = 1, NAME_TEXT = 2 };

typedef enum { MODULE = 1, INSTRUCTION, KERNEL, OPERATIONS, BYTES, STAT_END } statistic;
static const char *const stat_names[STAT_END] = {"", "hlo_module", "hlo_op", "kernel", "flops", "bytes_accessed"};

typedef struct {
    proto_writer *out;
    const pjrt_trace *traces;
    int64_t start;
    int device;
    proto_writer names; /* an array of the strings that name events; an id is a position in it, plus one */
} plane;

static int64_t id_of(plane *p, const char *name)
{
    size_t count = p->names.size / sizeof name;

    for (size_t i = 0; i < count; i++) {
        const char *known = ((const char **)(void *)p->names.at)[i];
        if (known == name || strcmp(known, name) == 0)
            return (int64_t)i + 1;
    }
    proto_append(&p->names, (const void *)&name, sizeof name);
    return (int64_t)count + 1;
}

/* A string of a protocol buffer must be UTF-8, which a name from a module need not be. */
static void put_name(proto_writer *out, uint64_t field, const char *name)
{
    size_t text = proto_open(out, field);

    for (; *name; name++)
        proto_append(out, (unsigned char)*name < 0x80 ? name : "?", 1);
    proto_close(out, text);
}

static void put_stat(proto_writer *out, statistic which, const char *text, uint64_t number)
{
    size_t stat = proto_open(out, EVENT_STAT);

    proto_put_int(out, STAT_NAME_ID, which);
    if (text)
        put_name(out, STAT_TEXT, text);
    else
        proto_put_int(out, STAT_NUMBER, (int64_t)number);
    proto_close(out, stat);
}

static int64_t picoseconds(int64_t from, int64_t to)
{
    enum { PER_NANOSECOND = 1000 };

    if (to < from)
        return 0;
    return to - from > INT64_MAX / PER_NANOSECOND ? INT64_MAX : (to - from) * PER_NANOSECOND;
}

static size_t open_event(plane *p, const char *name, int64_t start, int64_t end)
{
    size_t event = proto_open(p->out, LINE_EVENT);

    proto_put_int(p->out, EVENT_NAME_ID, id_of(p, name));
    proto_put_int(p->out, EVENT_OFFSET_PS, picoseconds(p->start, start));
    proto_put_int(p->out, EVENT_DURATION_PS, picoseconds(start, end));
    return event;
}

static void put_run(plane *p, const pjrt_trace *trace)
{
    if (trace->device == p->device)
        proto_close(p->out, open_event(p, trace->executable->name, trace->start, trace->end));
}

static void put_instructions(plane *p, const pjrt_trace *trace)
{
    for (const pjrt_span *span = trace->spans; trace->count > 0 && span < trace->spans + trace->count; span++) {
        if (span->device != p->device)
            continue;

        size_t event = open_event(p, span->op, span->start, span->end);
        put_stat(p->out, MODULE, trace->executable->name, 0);
        put_stat(p->out, INSTRUCTION, *span->name ? span->name : span->op, 0);
        put_stat(p->out, KERNEL, span->kernel, 0);
        put_stat(p->out, OPERATIONS, NULL, span->operations);
        put_stat(p->out, BYTES, NULL, span->bytes);
        proto_close(p->out, event);
    }
}

static void put_line(plane *p, int id, const char *name, void (*put_events)(plane *p, const pjrt_trace *trace))
{
    size_t line = proto_open(p->out, PLANE_LINE);

    proto_put_int(p->out, LINE_ID, id);
    proto_put_text(p->out, LINE_NAME, name);
    proto_put_int(p->out, LINE_START_NS, p->start);
    for (const pjrt_trace *trace = p->traces; trace; trace = trace->next)
        put_events(p, trace);
    proto_close(p->out, line);
}

static void put_table_entry(proto_writer *out, uint64_t table, int64_t id, const char *name)
{
    size_t entry = proto_open(out, table);

    proto_put_int(out, ENTRY_KEY, id);

    size_t value = proto_open(out, ENTRY_VALUE);
    proto_put_int(out, NAME_ID, id);
    put_name(out, NAME_TEXT, name);
    proto_close(out, value);
    proto_close(out, entry);
}

/* XProf shows a plane as a device only if its name has one of a few prefixes. */
static void put_plane(plane p)
{
    size_t opened = proto_open(p.out, SPACE_PLANE);
    pjrt_text name;

    snprintf(name.text, sizeof name.text, "/device:CUSTOM:%d", p.device);
    proto_put_int(p.out, PLANE_ID, p.device);
    proto_put_text(p.out, PLANE_NAME, name.text);
    put_line(&p, 1, "XLA Modules", put_run);
    put_line(&p, 2, "XLA Ops", put_instructions);
    for (size_t i = 0; i < p.names.size / sizeof(const char *); i++)
        put_table_entry(p.out, PLANE_EVENT_NAME, (int64_t)i + 1, ((const char **)(void *)p.names.at)[i]);
    for (int id = MODULE; id < STAT_END; id++)
        put_table_entry(p.out, PLANE_STAT_NAME, id, stat_names[id]);
    proto_close(p.out, opened);
    p.out->has_failed |= p.names.has_failed;
    free(p.names.at);
}

void pjrt_write_xspace(proto_writer *writer, const pjrt_trace *traces, int64_t start)
{
    bool is_used[PJRT_MAX_DEVICES] = {false};
    size_t dropped = 0;

    for (const pjrt_trace *trace = traces; trace; trace = trace->next) {
        is_used[trace->device] = true;
        for (size_t i = 0; i < trace->count; i++)
            is_used[trace->spans[i].device] = true;
        dropped += trace->dropped;
    }
    for (int device = 0; device < PJRT_MAX_DEVICES; device++)
        if (is_used[device])
            put_plane((plane){writer, traces, start, device, {0}});
    if (dropped > 0)
        proto_put_text(writer, SPACE_WARNING, "libhlo's profile is full: later instructions and runs are left out");
}
