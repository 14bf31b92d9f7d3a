#include "support/show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/elements.h"

/* NumPy's default print options. */
enum { SUMMARY_THRESHOLD = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 75 };

/* What lines up the floats of a tensor, or one part of its complex numbers. */
typedef struct {
    double smallest, largest; /* of the magnitudes that are finite and not zero */
    int digits;               /* the most significant ones that any needs */
    int before, after;        /* characters on each side of the point */
} column;

typedef struct {
    const hlo_tensor *tensor;
    hlo_tensor parts;
    int64_t part_count;
    size_t parts_per_element;
    bool summarize;
    column columns[2];
    int width, position; /* of an integer; in the line */
    int indent;
} layout;

void show_port(const char *role, size_t index, hlo_port port)
{
    char by_position[64];

    /* JAX calls a lone result "result", and the first of a tuple "result[0]", which would say nothing new. */
    snprintf(by_position, sizeof by_position, "%s[%zu]", role, index);
    if (strcmp(port.name, role) == 0 || strcmp(port.name, by_position) == 0)
        port.name = "";
    printf("%s %zu: %s%s", role, index, shape_text(&port.tensor).text, *port.name ? " " : "");
    put_text(stdout, port.name);
    putchar('\n');
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static bool is_gap(const layout *l, int dim, int64_t at)
{
    return l->summarize && at == EDGE_ITEMS && l->tensor->dims[dim] > 2 * (int64_t)EDGE_ITEMS;
}

/* Calls `action` for each part of each element that is shown. */
static void visit(layout *l, int dim, size_t index, void (*action)(layout *l, size_t part))
{
    if (dim == l->tensor->rank) {
        for (size_t i = 0; i < l->parts_per_element; i++)
            action(l, index * l->parts_per_element + i);
        return;
    }
    int64_t size = l->tensor->dims[dim];
    for (int64_t at = 0; at < size; at++) {
        if (is_gap(l, dim, at))
            at = size - EDGE_ITEMS;
        visit(l, dim + 1, index * (size_t)size + (size_t)at, action);
    }
}

static void survey(layout *l, size_t part)
{
    column *c = &l->columns[part % l->parts_per_element];
    double size = fabs(real_at(&l->parts, part));

    if (!isfinite(size) || size == 0)
        return;
    c->smallest = c->smallest && c->smallest < size ? c->smallest : size;
    c->largest = c->largest > size ? c->largest : size;
    c->digits = larger(c->digits, shortest_digits(l->parts.dtype, size));
}

/* NumPy's rule. */
static bool needs_exponents(const column *c)
{
    const double too_large = 1e8, least = 1e-4, widest_ratio = 1e3;

    return c->smallest && (c->largest >= too_large || c->smallest < least || c->largest / c->smallest > widest_ratio);
}

static phrase real_text(const layout *l, size_t part)
{
    const column *c = &l->columns[part % l->parts_per_element];
    double value = real_at(&l->parts, part), size = fabs(value);
    const char *plus = part % l->parts_per_element ? "+" : "";
    const char *sign = signbit(value) && !isnan(value) ? "-" : plus;
    phrase p;

    if (!isfinite(size)) {
        snprintf(p.text, sizeof p.text, "%s%s", sign, isnan(size) ? "nan" : "inf");
    } else if (needs_exponents(c)) {
        snprintf(p.text, sizeof p.text, "%s%#.*e", sign, c->digits - 1, size);
    } else {
        int digits = shortest_digits(l->parts.dtype, size);
        snprintf(p.text, sizeof p.text, "%.*e", digits - 1, size);
        int exponent = (int)strtol(p.text + strcspn(p.text, "e") + 1, NULL, 10);
        snprintf(p.text, sizeof p.text, "%s%#.*f", sign, larger(digits - 1 - exponent, 0), size);
    }
    return p;
}

static void measure_around_point(layout *l, size_t part)
{
    column *c = &l->columns[part % l->parts_per_element];
    phrase p = real_text(l, part);
    const char *point = strchr(p.text, '.');

    if (point) {
        c->before = larger(c->before, (int)(point - p.text));
        c->after = larger(c->after, (int)strlen(point));
    }
}

/* Makes room for "nan" and "-inf". */
static void measure_whole(layout *l, size_t part)
{
    column *c = &l->columns[part % l->parts_per_element];

    c->before = larger(c->before, (int)strlen(real_text(l, part).text) - c->after);
}

static void measure_integer(layout *l, size_t part)
{
    l->width = larger(l->width, (int)strlen(element_text(l->tensor, part).text));
}

static phrase padded_text(const layout *l, size_t index)
{
    phrase padded = {""};

    if (l->width) {
        snprintf(padded.text, sizeof padded.text, "%*.32s", l->width, element_text(l->tensor, index).text);
        return padded;
    }
    for (size_t i = 0, used = 0; i < l->parts_per_element; i++, used = strlen(padded.text)) {
        const column *c = &l->columns[i];
        phrase p = real_text(l, index * l->parts_per_element + i);
        const char *point = strchr(p.text, '.');
        int right = point ? c->after - (int)strlen(point) : 0;
        snprintf(padded.text + used, sizeof padded.text - used, "%*.64s%s%*s", c->before + c->after - right, p.text,
                 i ? "j" : "", right, "");
    }
    return padded;
}

static void put_word(layout *l, const char *word, bool first)
{
    int rank = l->tensor->rank, length = (int)strlen(word);

    if (first)
        l->position = rank;
    else if (l->position + 1 + length > LINE_WIDTH - rank)
        l->position = printf("\n%*s", l->indent + rank, "") - 1 - l->indent;
    else
        l->position += printf(" ");
    l->position += printf("%s", word);
}

static void put_break(const layout *l, int dim)
{
    for (int d = dim + 1; d < l->tensor->rank; d++)
        putchar('\n');
    printf("%*s", l->indent + dim + 1, "");
}

static void put_slice(layout *l, int dim, size_t index)
{
    int64_t size = l->tensor->dims[dim];
    bool is_row = dim == l->tensor->rank - 1;

    putchar('[');
    for (int64_t at = 0; at < size && !ferror(stdout); at++) {
        if (is_gap(l, dim, at)) {
            if (!is_row)
                put_break(l, dim);
            put_word(l, "...", !is_row);
            at = size - EDGE_ITEMS;
        }
        size_t inner = index * (size_t)size + (size_t)at;
        if (is_row) {
            put_word(l, padded_text(l, inner).text, at == 0);
        } else {
            if (at > 0)
                put_break(l, dim);
            put_slice(l, dim + 1, inner);
        }
    }
    putchar(']');
}

void show_tensor(const hlo_tensor *tensor, bool all)
{
    show_indented(tensor, 0, all);
}

void show_indented(const hlo_tensor *tensor, int indent, bool all)
{
    int64_t count = hlo_tensor_count(tensor);
    layout l = {.tensor = tensor,
                .indent = indent,
                .parts_per_element = is_complex(tensor->dtype) ? 2 : 1,
                .summarize = !all && count > SUMMARY_THRESHOLD,
                .width = tensor->dtype == HLO_PRED ? (int)strlen("False") : 0};

    printf("%*s", indent, "");
    if (tensor->rank == 0 || count == 0) {
        puts(count ? element_text(tensor, 0).text : "[]");
        return;
    }
    l.parts = flat_parts(tensor, &l.part_count);
    if (is_float(l.parts.dtype)) {
        visit(&l, 0, 0, survey);
        visit(&l, 0, 0, measure_around_point);
        visit(&l, 0, 0, measure_whole);
    } else {
        visit(&l, 0, 0, measure_integer);
    }
    put_slice(&l, 0, 0);
    putchar('\n');
}
