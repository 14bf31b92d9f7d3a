/* Inputs written on the command line: 3, -1.5e3, true, 1+2j, [[1, 2], [3, 4]]. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/elements.h"
#include "support/inputs.h"

enum { MAX_DEPTH = 64 };

typedef struct {
    const char *word, *at;
    hlo_tensor *tensor; /* its rank is the number of brackets that the word starts with */
    int64_t *dims;
    size_t count;
} parser;

bool is_literal(const char *word)
{
    char *end;

    word += strspn(word, " ");
    if (*word == '[' || !strcasecmp(word, "true") || !strcasecmp(word, "false"))
        return true;
    (void)strtod(word + (*word == '('), &end);
    return end > word + (*word == '(') && !end[strspn(end, "0123456789+-.,eEj() ")];
}

static int fail(const parser *p, const char *cause)
{
    return refuse(NULL, "the %s literal '%.200s', at character %d: %s", hlo_dtype_name(p->tensor->dtype), p->word,
                  (int)(p->at - p->word) + 1, cause);
}

static bool accept(parser *p, const char *word)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
    if (strncasecmp(p->at, word, strlen(word)) != 0)
        return false;
    p->at += strlen(word);
    return true;
}

static int read_integer(parser *p)
{
    bool is_pred = p->tensor->dtype == HLO_PRED, truth = is_pred && accept(p, "true");
    uint64_t magnitude = truth, stored = 0;
    bool negative = false;

    errno = 0;
    if (!truth && !(is_pred && accept(p, "false"))) {
        char *end;
        negative = accept(p, "-");
        magnitude = strtoull(p->at, &end, strncasecmp(p->at, "0x", 2) ? 10 : 16);
        if (!isdigit((unsigned char)p->at[*p->at == '+']) || *end == '.' || isalpha((unsigned char)*end))
            return fail(p, is_pred ? "expected true or false" : "expected a whole number");
        p->at = end;
    }
    uint64_t bits = negative ? 0 - magnitude : magnitude;
    set_element(p->tensor, p->count, HLO_U64, &bits);
    get_element(p->tensor, p->count, HLO_U64, &stored);
    if (errno || stored != bits || (real_at(p->tensor, p->count) < 0) != (negative && magnitude))
        return fail(p, "the number is out of the type's range");
    return EXIT_OK;
}

static int read_real(parser *p, double *value)
{
    bool is_single = p->tensor->dtype == HLO_F32 || p->tensor->dtype == HLO_C64;
    char *end;

    errno = 0;
    *value = is_single ? strtof(p->at, &end) : strtod(p->at, &end); /* so that it rounds once */
    if (end == p->at)
        return fail(p, "expected a number");
    if (errno && isinf(*value))
        return fail(p, "the number is out of the type's range");
    p->at = end;
    return EXIT_OK;
}

static int read_float(parser *p)
{
    double value;

    TRY(read_real(p, &value));
    set_element(p->tensor, p->count, HLO_F64, &value);
    return isfinite(value) == isfinite(real_at(p->tensor, p->count)) ? EXIT_OK
                                                                     : fail(p, "the number is out of the type's range");
}

/* As Python writes it, 1, 2j or (1+2j), or as HLO does, (1, 2). */
static int read_complex(parser *p)
{
    double parts[2] = {0, 0};
    bool parenthesized = accept(p, "(");

    TRY(read_real(p, &parts[0]));
    if (accept(p, "j")) {
        parts[1] = parts[0];
        parts[0] = 0;
    } else if (*p->at == '+' || *p->at == '-') {
        TRY(read_real(p, &parts[1]));
        if (!accept(p, "j"))
            return fail(p, "expected 'j'");
    } else if (parenthesized && accept(p, ",")) {
        TRY(read_real(p, &parts[1]));
    }
    set_element(p->tensor, p->count, HLO_C128, parts);
    return !parenthesized || accept(p, ")") ? EXIT_OK : fail(p, "expected ')'");
}

static int read_value(parser *p, int depth)
{
    int64_t length = 0;

    if (depth == p->tensor->rank) {
        hlo_dtype dtype = p->tensor->dtype;
        if (is_complex(dtype))
            TRY(read_complex(p));
        else
            TRY(is_float(dtype) ? read_float(p) : read_integer(p));
        p->count++;
        return EXIT_OK;
    }
    if (!accept(p, "["))
        return fail(p, "expected '['");
    /* NumPy prints spaces where Python has commas. */
    for (; !accept(p, "]"); length++) {
        if (!*p->at)
            return fail(p, "expected ']'; put quotes around a literal that has spaces");
        TRY(read_value(p, depth + 1));
        if (*p->at && !isspace((unsigned char)*p->at) && !isspace((unsigned char)p->at[-1]) && !strchr(",]", *p->at))
            return fail(p, "expected ',' or ']'");
        accept(p, ",");
    }
    if (p->dims[depth] != HLO_DYNAMIC && p->dims[depth] != length)
        return fail(p, "the rows differ in length");
    p->dims[depth] = length;
    return EXIT_OK;
}

int read_literal(memory *m, const char *word, hlo_tensor *tensor)
{
    parser p = {.word = word, .at = word, .tensor = tensor, .dims = hold(m, MAX_DEPTH, sizeof *p.dims)};

    /* Every element takes a character at least. */
    *tensor = (hlo_tensor){tensor->dtype, 0, p.dims, hold(m, strlen(word), hlo_dtype_size(tensor->dtype))};
    if (!p.dims || !tensor->data)
        return EXIT_REFUSED;
    while (accept(&p, "[")) {
        if (tensor->rank == MAX_DEPTH)
            return fail(&p, "the brackets are nested too deeply");
        p.dims[tensor->rank++] = HLO_DYNAMIC;
    }
    p.at = word;
    TRY(read_value(&p, 0));
    return accept(&p, "") && !*p.at ? EXIT_OK : fail(&p, "expected the end of the literal");
}
