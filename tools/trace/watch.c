#include "trace/watch.h"

#include <string.h>

#include "support/elements.h"
#include "support/show.h"
#include "trace/events.h"

struct sighting {
    struct sighting *earlier;
    hlo_tensor tensor;
    char *name;
    int64_t dims[];
};

/* The next name in the list, or NULL. */
static const char *after(const char *name)
{
    const char *comma = strchr(name, ',');

    return comma ? comma + 1 : NULL;
}

int watch_begin(watch *w)
{
    size_t most = strlen(w->list) + 1;

    w->counts = hold(&w->memory, most, sizeof *w->counts);
    if (!w->counts)
        return EXIT_REFUSED;
    memset(w->counts, 0, most * sizeof *w->counts);
    return EXIT_OK;
}

static int save(watch *w, const char *name, size_t length, size_t earlier, const hlo_tensor *tensor)
{
    size_t dims_size = (size_t)tensor->rank * sizeof(int64_t), name_size = length + sizeof "@18446744073709551615";
    struct sighting *seen = hold(&w->memory, 1, sizeof *seen + dims_size + name_size);

    if (!seen)
        return EXIT_REFUSED;
    *seen = (struct sighting){w->last, {tensor->dtype, tensor->rank, seen->dims, NULL}, (char *)seen->dims + dims_size};
    for (int d = 0; d < tensor->rank; d++)
        seen->dims[d] = tensor->dims[d];
    snprintf(seen->name, name_size, earlier ? "%.*s@%zu" : "%.*s", (int)length, name, earlier);
    TRY(hold_elements(&w->memory, &seen->tensor));
    if (hlo_tensor_count(tensor) > 0)
        memcpy(seen->tensor.data, tensor->data, (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype));
    w->last = seen;
    w->count++;
    return EXIT_OK;
}

static void show(const watch *w, const hlo_event *event, const hlo_traced *value)
{
    put_name(value->name);
    printf(": %s, ", shape_text(&value->tensor).text);
    put_place(event);
    putchar('\n');
    show_tensor(&value->tensor, w->shows_all);
}

int watch_event(watch *w, const hlo_event *event)
{
    for (const hlo_traced *value = event->results; value < event->results + event->result_count; value++) {
        size_t *count = w->counts;
        for (const char *name = w->list; name && value->tensor.dtype != HLO_TOKEN; name = after(name), count++) {
            size_t length = strcspn(name, ","), sign = *name == '%';
            if (!names_value(name, length, event, value))
                continue;
            if (w->saves)
                TRY(save(w, name + sign, length - sign, *count, &value->tensor));
            else
                show(w, event, value);
            ++*count;
        }
    }
    return EXIT_OK;
}

int watch_end(const watch *w, const char *file)
{
    const size_t *count = w->counts;

    for (const char *name = w->list; name; name = after(name))
        if (*count++ == 0)
            return refuse(file, "the run made no value named '%.*s'; --trace shows the names", (int)strcspn(name, ","),
                          name);
    return EXIT_OK;
}

int watched_values(watch *w, hlo_tensor **tensors, const char ***names)
{
    size_t i = w->count;

    *tensors = hold(&w->memory, w->count, sizeof **tensors);
    *names = hold(&w->memory, w->count, sizeof **names);
    if (!*tensors || !*names)
        return EXIT_REFUSED;
    for (const struct sighting *seen = w->last; seen; seen = seen->earlier) {
        (*tensors)[--i] = seen->tensor;
        (*names)[i] = seen->name;
    }
    return EXIT_OK;
}
