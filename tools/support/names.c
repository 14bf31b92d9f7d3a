#include "support/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* The ways to compare names, from the strictest. In HLO's spelling every mark has become an underscore, so there
 * "enc/w" and "enc_w" cannot be told apart. */
typedef enum { AS_WRITTEN, BY_PARTS, BY_WORDS, WAY_COUNT } way;

/* A user commonly leaves out the first part, which is the name of the function's argument. That fits better than
 * leaving out more; beyond it, how many are left out says nothing. */
enum { WHOLE_PATH, WITHOUT_ARGUMENT, WITHOUT_MORE, OMISSION_COUNT };

typedef struct spelling {
    const char *text;
    size_t length;
    way way;
    int distance;
    size_t port;
} spelling;

static bool is_mark(char c, way w)
{
    if (w == AS_WRITTEN)
        return false;
    if (c == '_')
        return w == BY_WORDS;
    return !isalnum((unsigned char)c) && (unsigned char)c < 0x80;
}

/* The next character, where a run of marks counts as one '/', and as nothing at the end. */
static int next_char(const char **at, const char *end, way w)
{
    const char *start = *at;

    while (*at < end && is_mark(**at, w))
        ++*at;
    if (*at == end)
        return 0;
    return *at > start ? '/' : (unsigned char)*(*at)++;
}

static int compare_texts(const spelling *a, const spelling *b)
{
    const char *x = a->text, *y = b->text;

    if (a->way != b->way)
        return (int)a->way - (int)b->way;
    for (;;) {
        int one = next_char(&x, a->text + a->length, a->way), other = next_char(&y, b->text + b->length, b->way);
        if (one != other || one == 0)
            return one - other;
    }
}

static int compare_spellings(const void *left, const void *right)
{
    const spelling *a = left, *b = right;
    int order = compare_texts(a, b);

    if (order == 0)
        order = a->distance - b->distance;
    return order ? order : (a->port > b->port) - (a->port < b->port);
}

static spelling spelling_of(const char *text, const char *end, way w)
{
    while (text < end && is_mark(*text, w))
        text++;
    return (spelling){.text = text, .length = (size_t)(end - text), .way = w};
}

/* XLA makes names unique with a suffix, so that x becomes x.1. */
static const char *end_before_suffix(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && dot[1] && !dot[1 + strspn(dot + 1, DIGITS)] ? dot : name + strlen(name);
}

/* One underscore is part of a name, as in log_scale. HLO's spelling has two or more before a dictionary's key. */
static bool starts_part(const char *name, const char *at, way w)
{
    if (at == name || is_mark(*at, w))
        return false;
    if (w == BY_WORDS && !strchr(name, '[') && at - name > 2 && at[-1] == '_' && at[-2] == '_')
        return true;
    return is_mark(at[-1], BY_PARTS);
}

/* Only counts while the index has no room yet. */
static void add_spelling(name_index *index, spelling s, size_t port, int omission)
{
    s.port = port;
    s.distance = (int)s.way * OMISSION_COUNT + omission;
    if (index->spellings)
        index->spellings[index->count] = s;
    index->count++;
}

static void add_ends_of_path(name_index *index, const char *name, const char *end, size_t port)
{
    for (way w = BY_PARTS; w < WAY_COUNT; w++) {
        int omission = WITHOUT_ARGUMENT;

        add_spelling(index, spelling_of(name, end, w), port, WHOLE_PATH);
        for (const char *at = name; at < end; at++) {
            if (starts_part(name, at, w)) {
                add_spelling(index, spelling_of(at, end, w), port, omission);
                omission = WITHOUT_MORE;
            }
        }
    }
}

static void add_port(name_index *index, const char *name, size_t port)
{
    /* Flax's NNX keeps each array in a variable, under this attribute, which its checkpoints leave out. */
    static const char boxed[] = "].value";
    name += *name == '%';
    const char *end = end_before_suffix(name);

    if (!*name)
        return;
    add_spelling(index, spelling_of(name, name + strlen(name), AS_WRITTEN), port, WHOLE_PATH);
    if (*end)
        add_spelling(index, spelling_of(name, end, AS_WRITTEN), port, WITHOUT_ARGUMENT);
    add_ends_of_path(index, name, end, port);
    if (strlen(name) > strlen(boxed) && !strcmp(name + strlen(name) - strlen(boxed), boxed))
        add_ends_of_path(index, name, strrchr(name, '.'), port);
}

int index_names(memory *m, const hlo_port *ports, size_t count, name_index *index)
{
    name_index counted = {0};

    for (size_t p = 0; p < count; p++)
        add_port(&counted, ports[p].name, p);
    *index = (name_index){.spellings = hold(m, counted.count, sizeof(spelling))};
    if (!index->spellings)
        return EXIT_REFUSED;
    for (size_t p = 0; p < count; p++)
        add_port(index, ports[p].name, p);
    qsort(index->spellings, index->count, sizeof(spelling), compare_spellings);
    return EXIT_OK;
}

/* The first spelling that does not sort before `wanted`; of equal ones, that is the best. */
static const spelling *first_from(const name_index *index, const spelling *wanted)
{
    size_t low = 0, high = index->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_texts(&index->spellings[middle], wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return &index->spellings[low];
}

name_match match_name(const name_index *index, const char *name)
{
    const spelling *end = index->spellings + index->count;

    for (way w = AS_WRITTEN; w < WAY_COUNT; w++) {
        spelling wanted = spelling_of(name, name + strlen(name), w);
        const spelling *best = first_from(index, &wanted), *next = best + 1;

        if (wanted.length == 0 || best == end || compare_texts(best, &wanted) != 0)
            continue;
        bool is_tied = next < end && compare_texts(next, &wanted) == 0 && next->distance == best->distance;
        return (name_match){best->port, is_tied ? next->port : NO_PORT, best->distance};
    }
    return (name_match){NO_PORT, NO_PORT, 0};
}

static bool is_made_up(const char *name)
{
    static const char *const stems[] = {"", "p", "arg", "arg_", "Arg_", "param", "param_", "parameter", "parameter_"};
    size_t length = strcspn(name, DIGITS);
    const char *number = name + length;

    if (!*name)
        return true;
    if (!*number || number[strspn(number, DIGITS ".")])
        return false;
    /* p.1 may be a user's p, but no user calls an argument parameter. */
    if (length == strlen("parameter.") && !strncmp(name, "parameter.", length))
        return true;
    for (size_t i = 0; i < COUNT(stems); i++)
        if (length == strlen(stems[i]) && !strncmp(name, stems[i], length))
            return true;
    return false;
}

bool has_own_name(const hlo_port *ports, size_t count, size_t port)
{
    const char *name = ports[port].name;
    bool is_shared =
        (port > 0 && !strcmp(name, ports[port - 1].name)) || (port + 1 < count && !strcmp(name, ports[port + 1].name));

    return !is_shared && !is_made_up(name + (*name == '%'));
}
