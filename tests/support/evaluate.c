#include "support/evaluate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/diag.h"
#include "tensor/codec.h"

enum { MAX_RESULTS = 8, GUARD_BYTES = 32, JUNK = 0xA5 };

static const char prelude[] =
    "HloModule example\n"
    "add { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }\n"
    "max { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] maximum(a, b) }\n"
    "less { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = pred[] compare(a, b), direction=LT }\n"
    "second { a = f32[] parameter(0) ROOT b = f32[] parameter(1) }\n"
    "add_s32 { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"
    "ENTRY main {\n";

/* The length up to the first of `stops` that is outside all brackets. */
static int balanced_length(const char *text, const char *stops)
{
    int length = 0;

    for (int depth = 0; text[length] && (depth > 0 || !strchr(stops, text[length])); length++)
        depth += (strchr("([{", text[length]) != NULL) - (strchr(")]}", text[length]) != NULL);
    return length;
}

/* Writes a constant for each literal operand, and then the line. */
static void expand_line(char *module, const char *line, bool is_last)
{
    char rewritten[MAX_TEXT] = "";
    const char *equals = strstr(line, " = "), *at = equals && equals < strchr(line, '[') ? equals + 3 : line;

    hlo_append(rewritten, MAX_TEXT, "%s%s", is_last ? "ROOT " : "", at == line ? "result = " : "");
    at += balanced_length(at, " ");
    at = strchr(at, '(') + 1;
    hlo_append(rewritten, MAX_TEXT, "%.*s", (int)(at - line), line);
    while (*at != ')' && !strstr(rewritten, " constant(")) {
        int length = balanced_length(at, ",)"), type = balanced_length(at, " ,)");
        size_t id = strlen(module);
        if (type < length) {
            hlo_append(module, MAX_TEXT, "c%zu = %.*s constant(%.*s)\n", id, type, at, length - type, at + type);
            hlo_append(rewritten, MAX_TEXT, "c%zu", id);
        } else {
            hlo_append(rewritten, MAX_TEXT, "%.*s", length, at);
        }
        at += length;
        hlo_append(rewritten, MAX_TEXT, "%s", *at == ',' ? ", " : "");
        at += strspn(at, ", ");
    }
    hlo_append(module, MAX_TEXT, "%s%s\n", rewritten, at);
}

void expand_snippet(char *module, const char *snippet)
{
    if (strstr(snippet, "func.func") || strstr(snippet, "ENTRY")) {
        hlo_append(module, MAX_TEXT, "%s", snippet);
        return;
    }
    hlo_append(module, MAX_TEXT, "%s", prelude);
    while (*snippet) {
        char line[MAX_TEXT] = "";
        int length = (int)strcspn(snippet, ";");
        hlo_append(line, MAX_TEXT, "%.*s", length, snippet);
        snippet += length;
        snippet += strspn(snippet, "; ");
        expand_line(module, line, !*snippet);
    }
    hlo_append(module, MAX_TEXT, "}\n");
}

static bool reals_match(double got, double wanted, bool is_approximate)
{
    if (isnan(wanted))
        return isnan(got);
    if (is_approximate && isfinite(wanted))
        return fabs(got - wanted) <= 1e-5 * fmax(1, fabs(wanted));
    return got == wanted && !signbit(got) == !signbit(wanted);
}

/* Compares one number with the next at `*at`, and moves on. */
static void check_number(const example *row, const char **at, hlo_dtype dtype, hlo_number got)
{
    const char *start = *at + strspn(*at, "~ |");
    char *end = (char *)start + 1;

    ck_assert_msg(*start, "%s: too many elements", row->snippet);
    if (*start == '_') {
    } else if (hlo_class_of(dtype) == HLO_CLASS_INT) {
        ck_assert_msg((uint64_t)got.i == strtoull(start, &end, 0), "%s: got %" PRId64 " for %s", row->snippet, got.i,
                      start);
    } else {
        ck_assert_msg(reals_match(got.r, strtod(start, &end), row->expected[0] == '~'), "%s: got %.17g for %s",
                      row->snippet, got.r, start);
    }
    *at = end;
}

static void check_results(const example *row, const hlo_tensor *results, size_t count)
{
    const char *at = row->expected;

    ck_assert_msg(*at != '!', "%s: it did not fail", row->snippet);
    for (const hlo_tensor *result = results; result < results + count; result++)
        for (int64_t i = 0; i < hlo_tensor_count(result); i++) {
            hlo_number x = hlo_get_element(result->dtype, result->data, (size_t)i);
            check_number(row, &at, result->dtype, x);
            if (hlo_class_of(result->dtype) == HLO_CLASS_COMPLEX)
                check_number(row, &at, result->dtype, (hlo_number){.r = x.c.im});
        }
    ck_assert_msg(!at[strspn(at, "~ |")], "%s: no elements for %s", row->snippet, at);
}

/* Memory full of junk, with more of it behind, which shows a write past the end also without a sanitizer. */
static void *guarded_block(size_t size)
{
    void *block = malloc(size + GUARD_BYTES);

    ck_assert(block);
    return memset(block, JUNK, size + GUARD_BYTES);
}

static void release_guarded(const example *row, void *block, size_t size)
{
    for (size_t i = size; i < size + GUARD_BYTES; i++)
        if (((unsigned char *)block)[i] != JUNK)
            ck_abort_msg("%s: it wrote past the end of a buffer", row->snippet);
    free(block);
}

static hlo_status run(const example *row, const hlo_program *program, const hlo_run_options *options, hlo_diag *diag)
{
    size_t count = hlo_program_result_count(program), arena_size = (size_t)hlo_program_arena_size(program);
    hlo_tensor results[MAX_RESULTS];
    size_t sizes[MAX_RESULTS];
    void *arena = guarded_block(arena_size);

    ck_assert(count <= MAX_RESULTS);
    for (size_t i = 0; i < count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        sizes[i] = (size_t)hlo_tensor_count(&results[i]) * hlo_dtype_size(results[i].dtype);
        results[i].data = guarded_block(sizes[i]);
    }

    hlo_status status = hlo_run(program, arena, arena_size, NULL, 0, results, count, options, diag);
    while (status == HLO_PAUSED)
        status = hlo_resume(program, arena, options, diag);
    if (status == HLO_OK)
        check_results(row, results, hlo_trim_results(program, results));
    for (size_t i = 0; i < count; i++)
        release_guarded(row, results[i].data, sizes[i]);
    release_guarded(row, arena, arena_size);
    return status;
}

void check_example(const example *row, const hlo_run_options *options)
{
    char text[MAX_TEXT] = "";
    hlo_module *module = NULL;
    hlo_program *program = NULL;
    hlo_diag diag = {0};

    expand_snippet(text, row->snippet);
    hlo_status status = hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag);
    if (status == HLO_OK)
        status = hlo_prepare(module, NULL, &program, &diag);
    if (status == HLO_OK)
        status = run(row, program, options, &diag);
    hlo_program_free(program);
    hlo_module_free(module);
    ck_assert_msg(status == HLO_OK || (row->expected[0] == '!' && strstr(diag.message, row->expected + 1)), "%s: %s",
                  row->snippet, diag.message);
}
