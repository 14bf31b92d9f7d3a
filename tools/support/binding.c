#include "support/binding.h"

#include <stdlib.h>
#include <string.h>

#define UNUSED_ADVICE \
    "JAX drops an argument that the function does not use: leave it out, or lower with jax.jit(f, keep_unused=True)"

static uint64_t number_in_name(const char *name)
{
    const char *digits = strncmp(name, "arr_", 4) == 0 ? name + 4 : "";

    return *digits && !digits[strspn(digits, "0123456789")] ? strtoull(digits, NULL, 10) : UINT64_MAX;
}

static int compare_inputs(const void *left, const void *right)
{
    const input *a = left, *b = right;

    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* np.savez calls its unnamed arrays arr_0, arr_1, ...; they go in that order, wherever they are stored. */
void list_arrays(binding *b, const char *word, const hlo_arrays *file)
{
    size_t count = hlo_arrays_count(file);
    input *first = b->given + b->given_count;

    for (size_t i = 0; i < count; i++) {
        const char *name = hlo_arrays_get(file, i, HLO_NO_DTYPE).name;
        first[i] = (input){.word = word, .name = name, .file = file, .index = i, .number = number_in_name(name)};
    }
    qsort(first, count, sizeof *first, compare_inputs);
    b->given_count += count;
}

static bool is_named(const input *i)
{
    return *i->name && i->number == UINT64_MAX;
}

static const char *noun(const binding *b)
{
    return b->is_of_results ? "result" : "parameter";
}

phrase port_text(const binding *b, size_t port)
{
    const char *name = b->ports[port].name;
    phrase p;

    if (*name)
        snprintf(p.text, sizeof p.text, "%s %zu (%.100s)", noun(b), port, name);
    else
        snprintf(p.text, sizeof p.text, "%s %zu", noun(b), port);
    return p;
}

static size_t first_free_port(const binding *b, size_t from)
{
    while (from < b->port_count && b->bound[from])
        from++;
    return from;
}

/* Where two arrays name one port, the closer name takes it, and the other is left without one. */
static int bind_by_names(binding *b, const name_index *names, name_match *matches)
{
    for (size_t k = 0; k < b->given_count; k++) {
        const input *i = &b->given[k];

        matches[k] = is_named(i) ? match_name(names, i->name) : (name_match){NO_PORT, NO_PORT, 0};
        size_t port = matches[k].port;
        if (port == NO_PORT)
            continue;
        if (matches[k].rival != NO_PORT)
            return refuse(i->word, "the name '%s' fits both %s and %s; give more of the path, as in outer/%s", i->name,
                          port_text(b, port).text, port_text(b, matches[k].rival).text, i->name);

        const input *other = b->bound[port];
        if (other && matches[other - b->given].distance == matches[k].distance)
            return refuse(i->word, "'%s' is for %s, and so is '%s' of %s", i->name, port_text(b, port).text,
                          other->name, other->word);
        if (!other || matches[k].distance < matches[other - b->given].distance)
            b->bound[port] = i;
    }
    return EXIT_OK;
}

static bool fits(const input *i, const hlo_tensor *wanted)
{
    hlo_tensor array = hlo_arrays_get(i->file, i->index, wanted->dtype).tensor;

    return array.dtype == wanted->dtype && same_dims(&array, wanted);
}

static int refuse_unknown_name(const binding *b, const input *i)
{
    size_t port = first_free_port(b, 0);

    if (port == b->port_count)
        return refuse(i->word, "the array '%s' is left over: each %s has another. %s", i->name, noun(b),
                      b->is_of_results ? "Leave it out" : UNUSED_ADVICE);
    /* The likeliest port is a free one of the array's shape. */
    for (size_t p = b->port_count; p-- > 0;)
        if (!b->bound[p] && fits(i, &b->ports[p].tensor))
            port = p;
    return refuse(
        i->word,
        "the name '%s' matches no %s that is free; %s has no array yet, and 'hlo check' lists them all. Rename "
        "the array, or save the arrays in order and without names. %s",
        i->name, noun(b), port_text(b, port).text, b->is_of_results ? "" : UNUSED_ADVICE);
}

static int refuse_to_guess(const binding *b, const input *i, const char *why)
{
    const char *way_out = b->is_of_results
                              ? "Save the results in order, with np.savez(file, *jax.tree.leaves(results))"
                              : "Keep the names, with as_text(debug_info=True), or save the arrays in order, "
                                "with np.savez(file, *jax.tree.leaves(args))";

    return refuse(i->word, "the %ss have no names, and the type and shape of '%s' do not place it: %s. %s", noun(b),
                  i->name, why, way_out);
}

/* `is_open` marks the ports that neither have a name nor were taken by one. */
static int bind_by_shape(binding *b, const input *i, const bool *is_open)
{
    size_t found = NO_PORT, open_count = 0, last_open = 0;
    char why[3 * sizeof(phrase)];

    for (size_t p = 0; p < b->port_count; p++) {
        if (!is_open[p])
            continue;
        open_count++;
        last_open = p;
        if (!fits(i, &b->ports[p].tensor))
            continue;
        if (found != NO_PORT) {
            snprintf(why, sizeof why, "both %s and %s have them", port_text(b, found).text, port_text(b, p).text);
            return refuse_to_guess(b, i, why);
        }
        found = p;
    }
    /* With one array for one port there is no choice, and whoever takes it can say what differs. */
    if (b->given_count == 1 && b->port_count == 1 && open_count == 1)
        found = last_open;
    if (open_count == 0)
        return refuse_unknown_name(b, i);
    if (found == NO_PORT) {
        hlo_tensor array = hlo_arrays_get(i->file, i->index, HLO_NO_DTYPE).tensor;
        snprintf(why, sizeof why, "no free %s is %s", noun(b), shape_text(&array).text);
        return refuse_to_guess(b, i, why);
    }
    if (b->bound[found]) {
        snprintf(why, sizeof why, "'%.100s' fits %s too", b->bound[found]->name, port_text(b, found).text);
        return refuse_to_guess(b, i, why);
    }
    b->bound[found] = i;
    return EXIT_OK;
}

static int bind_named_arrays(binding *b, const name_index *names, memory *m)
{
    name_match *matches = hold(m, b->given_count, sizeof *matches);
    bool *is_open = hold(m, b->port_count, sizeof *is_open);

    if (!matches || !is_open)
        return EXIT_REFUSED;
    TRY(bind_by_names(b, names, matches));
    for (size_t p = 0; p < b->port_count; p++)
        is_open[p] = !b->bound[p] && !has_own_name(b->ports, b->port_count, p);
    for (size_t k = 0; k < b->given_count; k++) {
        const input *i = &b->given[k];
        if (matches[k].port != NO_PORT && b->bound[matches[k].port] != i)
            return refuse_unknown_name(b, i);
        if (is_named(i) && matches[k].port == NO_PORT)
            TRY(bind_by_shape(b, i, is_open));
    }
    return EXIT_OK;
}

int bind_ports(binding *b, const name_index *names, memory *m)
{
    size_t next = 0;

    b->bound = hold(m, b->port_count, sizeof(input *));
    if (!b->bound)
        return EXIT_REFUSED;
    for (size_t p = 0; p < b->port_count; p++)
        b->bound[p] = NULL;
    TRY(bind_named_arrays(b, names, m));
    for (size_t k = 0; k < b->given_count; k++) {
        if (is_named(&b->given[k]))
            continue;
        next = first_free_port(b, next);
        if (next == b->port_count)
            return refuse(b->module_name, "too many inputs: the module takes %zu, but got %zu. " UNUSED_ADVICE,
                          b->port_count, b->given_count);
        b->bound[next] = &b->given[k];
    }
    return EXIT_OK;
}
