#include "diff/verdict.h"

#include <inttypes.h>
#include <math.h>

#include "support/elements.h"

/* An end of the allowed range, as a value of the result's type. */
static phrase bound_text(const hlo_result_verdict *result, double bound)
{
    int64_t count;
    double room;
    hlo_tensor scalar = flat_parts(&result->got, &count);

    scalar.data = &room;
    set_element(&scalar, 0, HLO_F64, &bound);
    return element_text(&scalar, 0);
}

static const char *part_text(const hlo_result_verdict *result)
{
    if (!is_complex(result->got.dtype))
        return "";
    return result->is_imaginary ? "imaginary" : "real";
}

static void show_worst(FILE *out, const hlo_result_verdict *result, const char *indent)
{
    fprintf(out, "%s  worst: %s is %s, expected %s", indent, index_text(&result->expected, (size_t)result->index).text,
            element_text(&result->got, 0).text, element_text(&result->expected, (size_t)result->index).text);
    fprintf(out, "%s", result->is_wrong_alone ? "; " : "\n");
    if (!result->is_wrong_alone)
        return;
    if (*part_text(result))
        fprintf(out, "in the %s part, ", part_text(result));
    if (!(result->low < result->high))
        fprintf(out, "nothing else is allowed\n");
    else
        fprintf(out, "allowed: %s%s to %s\n", result->has_gaps ? "some values from " : "",
                bound_text(result, result->low).text, bound_text(result, result->high).text);
}

static void show_share(FILE *out, double share)
{
    /* Below this, a percentage is harder to read than a power of ten. */
    const double smallest_percentage = 1e-4;

    if (share < smallest_percentage)
        fprintf(out, "%.1e", share);
    else
        fprintf(out, share < 1 ? "%.2g%%" : "%.0f%%", 100 * share);
}

static void show_power(FILE *out, const hlo_result_verdict *result, const char *indent)
{
    fprintf(out, "%s  catches: ", indent);
    if (result->catches_alone == 0) {
        fprintf(out, "any error\n");
        return;
    }
    if (isinf(result->catches)) {
        fprintf(out, "no error for certain\n");
        return;
    }
    fprintf(out, "a relative error of ");
    show_share(out, result->catches);
    if (result->catches < result->catches_alone && isfinite(result->catches_alone)) {
        fprintf(out, " in many elements, or ");
        show_share(out, result->catches_alone);
        fprintf(out, " in one");
    }
    if (result->error > 0) {
        fprintf(out, "; found: ");
        show_share(out, result->error);
    }
    fprintf(out, "\n");
}

static void show_result(FILE *out, const hlo_result_verdict *result, size_t index, const char *indent)
{
    int64_t count = hlo_tensor_count(&result->expected);

    if (result->is_misshapen) {
        fprintf(out, "%sresult %zu: WRONG: %s\n", indent, index, result->pattern);
        return;
    }
    fprintf(out, "%sresult %zu: %s: ", indent, index, shape_text(&result->expected).text);
    if (result->is_unspecified) {
        fprintf(out, "unspecified, so it may hold anything\n");
        return;
    }
    if (result->wrong > 0)
        fprintf(out, "WRONG in %" PRIu64 " of %" PRId64 " element%s", result->wrong, count, plural((uint64_t)count));
    else
        fprintf(out, "%s", ruling_word(result->ruling));
    if (result->ill_conditioned > 0)
        fprintf(out, "; %" PRIu64 " of %" PRId64 " too ill-conditioned to judge", result->ill_conditioned, count);
    fprintf(out, "\n");
    if (*result->evidence)
        fprintf(out, "%s  why: %s\n", indent, result->evidence);
    if (result->wrong > 0)
        show_worst(out, result, indent);
    if (*result->pattern)
        fprintf(out, "%s  %s: %s\n", indent, result->wrong > 0 ? "where" : "note", result->pattern);
    show_power(out, result, indent);
}

void show_verdict(FILE *out, const hlo_verdict *verdict, const char *indent, bool only_wrong)
{
    const hlo_result_verdict *result;

    for (size_t i = 0; (result = hlo_verdict_result(verdict, i)); i++)
        if (!only_wrong || result->ruling == HLO_WRONG)
            show_result(out, result, i, indent);
}

void show_reason(FILE *out, const char *reason)
{
    if (!*reason)
        return;
    fprintf(out, "inconclusive: ");
    put_text(out, reason);
    fprintf(out, "\n");
}

int exit_status_of(hlo_ruling ruling)
{
    static const int statuses[] = {
        [HLO_RIGHT] = EXIT_OK, [HLO_WRONG] = EXIT_CHECK_FAILED, [HLO_INCONCLUSIVE] = EXIT_INCONCLUSIVE};

    return statuses[ruling];
}

const char *ruling_word(hlo_ruling ruling)
{
    static const char *const words[] = {
        [HLO_RIGHT] = "right", [HLO_WRONG] = "wrong", [HLO_INCONCLUSIVE] = "inconclusive"};

    return words[ruling];
}

void put_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    put_json_text(out, text);
    fputc('"', out);
}

/* Elements are strings, since JSON has no NaN and its numbers lose 64-bit integers. */
static void show_worst_json(FILE *out, const hlo_result_verdict *result)
{
    fprintf(out, ", \"worst\": {\"index\": %s, \"got\": \"%s\", \"expected\": \"%s\", ",
            index_text(&result->expected, (size_t)result->index).text, element_text(&result->got, 0).text,
            element_text(&result->expected, (size_t)result->index).text);
    if (*part_text(result))
        fprintf(out, "\"part\": \"%s\", ", part_text(result));
    fprintf(out, "\"allowed\": [\"%s\", \"%s\"], \"has_gaps\": %s, \"wrong_alone\": %s}",
            bound_text(result, result->low).text, bound_text(result, result->high).text,
            result->has_gaps ? "true" : "false", result->is_wrong_alone ? "true" : "false");
}

/* JSON has no infinity. */
static void show_number_json(FILE *out, const char *key, double x)
{
    if (isfinite(x))
        fprintf(out, ", \"%s\": %.3g", key, x);
    else
        fprintf(out, ", \"%s\": null", key);
}

static void show_result_json(FILE *out, const hlo_result_verdict *result)
{
    fprintf(out,
            "{\"shape\": \"%s\", \"misshapen\": %s, \"wrong\": %" PRIu64 ", \"ill_conditioned\": %" PRIu64
            ", \"pattern\": ",
            result->expected.dtype ? shape_text(&result->expected).text : "", result->is_misshapen ? "true" : "false",
            result->wrong, result->ill_conditioned);
    put_json_string(out, result->pattern);
    if (result->wrong > 0)
        show_worst_json(out, result);
    fprintf(out, ", \"ruling\": \"%s\", \"unspecified\": %s, \"evidence\": ", ruling_word(result->ruling),
            result->is_unspecified ? "true" : "false");
    put_json_string(out, result->evidence);
    show_number_json(out, "catches", result->catches);
    show_number_json(out, "catches_alone", result->catches_alone);
    show_number_json(out, "scale", result->scale);
    show_number_json(out, "error", result->error);
    fprintf(out, "}");
}

void show_verdict_json(FILE *out, const hlo_verdict *verdict)
{
    const hlo_result_verdict *result;

    fprintf(out, "{\"right\": %s, \"runs\": %zu, \"results\": [", hlo_verdict_is_right(verdict) ? "true" : "false",
            hlo_verdict_runs(verdict));
    for (size_t i = 0; (result = hlo_verdict_result(verdict, i)); i++) {
        fprintf(out, "%s", i ? ", " : "");
        show_result_json(out, result);
    }
    fprintf(out, "], \"ruling\": \"%s\", \"reason\": ", ruling_word(hlo_verdict_ruling(verdict)));
    put_json_string(out, hlo_verdict_reason(verdict));
    fprintf(out, "}");
}
