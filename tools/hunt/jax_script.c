/* Writes tools/hunt/repro.py, with the facts of one finding in place of its constants. */
#include "hunt/jax_script.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Its lines, which end in NULL. */
extern const char *const repro_script[];

static const char *python_bool(bool is_so)
{
    return is_so ? "True" : "False";
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* Any bytes, as an expression that gives their str. */
static void put_python_name(FILE *out, const char *name)
{
    size_t plain = 0;

    while (is_plain(name[plain]))
        plain++;
    if (!name[plain]) {
        fprintf(out, "\"%s\"", name);
        return;
    }
    fputs("b\"", out);
    for (; *name; name++)
        fprintf(out, is_plain(*name) ? "%c" : "\\x%02x", (unsigned char)*name);
    fputs("\".decode(errors=\"surrogateescape\")", out);
}

/* "f8e5m2" is "float8_e5m2" in jax.numpy. */
static void put_dtype(FILE *out, hlo_dtype dtype)
{
    static const struct {
        char letter;
        const char *word;
    } kinds[] = {{'s', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}, {'b', "bfloat"}, {'p', "bool"}};
    const char *name = hlo_dtype_name(dtype), *bits = name + strcspn(name, "0123456789");
    int digits = (int)strspn(bits, "0123456789");
    size_t kind = 0;

    while (kinds[kind].letter != *name)
        kind++;
    fprintf(out, "\"%s%.*s%s%s\"", kinds[kind].word, digits, bits, bits[digits] ? "_" : "", bits + digits);
}

/* {0,1} is (1, 0) to JAX, which goes from major to minor. */
static void put_layout(FILE *out, const char *layout)
{
    if (!*layout) {
        fputs("None", out);
        return;
    }
    fprintf(out, "(%.*s,)[::-1]", (int)strspn(layout + 1, "0123456789,"), layout + 1);
}

static void put_ports(FILE *out, const hlo_module *module)
{
    fputs("ARGUMENTS = [", out);
    for (size_t i = 0; i < hlo_module_parameter_count(module); i++) {
        hlo_tensor parameter = hlo_module_parameter(module, i).tensor;
        fputs(i ? ", (" : "(", out);
        put_dtype(out, parameter.dtype);
        fputs(", ", out);
        put_layout(out, parameter.rank > 1 ? hlo_module_parameter_placement(module, i)->layout : "");
        fputs(")", out);
    }
    fputs("]\n", out);
}

static void put_bound(FILE *out, double bound)
{
    fprintf(out, isfinite(bound) ? "%.17g" : "float(\"%g\")", bound);
}

static void put_witness(FILE *out, const hlo_verdict *verdict)
{
    const hlo_result_verdict *result = NULL;
    size_t index = 0;

    while (verdict && (result = hlo_verdict_result(verdict, index)) && !result->wrong && !result->is_misshapen)
        index++;
    if (!result) {
        fputs("WRONG_RESULT = None\n", out);
        return;
    }
    fprintf(out, "WRONG_RESULT = %zu\n", index);
    if (result->is_misshapen) {
        fputs("WRONG_ELEMENT = None\n", out);
        return;
    }
    fprintf(out, "WRONG_ELEMENT, IS_IMAGINARY = %" PRIu64 ", %s\nALLOWED = (", result->index,
            python_bool(result->is_imaginary));
    /* Where one value alone is allowed, a double may not hold it, and the script compares bits. */
    put_bound(out, result->low < result->high ? result->low : NAN);
    fputs(", ", out);
    put_bound(out, result->low < result->high ? result->high : NAN);
    fputs(")\n", out);
}

static void put_constants(FILE *out, const finding *f, const hlo_module *module, const hlo_verdict *verdict)
{
    hlo_grid grid = hlo_module_grid(module);

    fputs("MODULE = ", out);
    put_python_name(out, file_name(f->path));
    fputs("\nSTEM = ", out);
    put_python_name(out, file_name(sibling_path(f->path, "").text));
    fprintf(out, "\nREPLICAS, PARTITIONS, IS_PARTITIONED, USES_SHARDY = %" PRId64 ", %" PRId64 ", %s, %s\n",
            grid.replicas, grid.partitions, python_bool(grid.is_partitioned), python_bool(grid.uses_shardy));
    put_ports(out, module);
    fprintf(out, "COMPILES_ONLY = %s\n", python_bool(chosen_backend.compiles_only));
    put_witness(out, verdict);
}

static int write_script(const finding *f, const hunter *h, const hlo_module *module, const hlo_failure *failure,
                        const hlo_verdict *verdict)
{
    static const char marker[] = "# hlo fills in";
    path_text path = sibling_path(f->path, ".repro.py");
    const char *const *line = repro_script;
    output out;

    TRY(output_open(&out, path.text));
    /* Python takes an encoding from a comment in the first two lines, so the message starts in the third. */
    fprintf(out.stream, "#!/usr/bin/env python3\n# Shows %s:\n", failure_words(failure));
    put_lines(out.stream, "#   ", failure->message);
    fprintf(out.stream, "# Found with libhlo %s, in:\n", hlo_version());
    put_lines(out.stream, "#   ", runner_versions(h->runner));
    for (; strncmp(*line, marker, strlen(marker)) != 0; line++)
        fputs(*line, out.stream);
    put_constants(out.stream, f, module, verdict);
    while (strcmp(*line, "\n") != 0)
        line++;
    for (; *line; line++)
        fputs(*line, out.stream);
    return close_script(&out);
}

static int save_expected(const finding *f, const hlo_module *module, const hlo_verdict *verdict)
{
    size_t count = hlo_module_result_count(module);
    memory m = {0};
    hlo_tensor *expected = hold(&m, count, sizeof *expected);

    for (size_t i = 0; expected && i < count; i++)
        expected[i] = hlo_verdict_result(verdict, i)->expected;

    int status = expected ? save_arrays(&limits, sibling_path(f->path, ".expected.npz").text, expected, count, false)
                          : EXIT_REFUSED;
    release_all(&m);
    return status;
}

/* Leaves `*verdict` NULL if the results are not wrong again within a few runs. */
static int save_results(const finding *f, const hunter *h, const hlo_test_case *c, hlo_verdict **verdict)
{
    enum { MOST_RUNS = 5 };
    const hlo_module *module = hlo_test_case_module(c);
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(c, &count);
    hlo_diag diag = {0};

    for (int run = 0; run < MOST_RUNS; run++) {
        hlo_reply reply = {0};
        hlo_status status = h->backend.run(h->backend.user, module, args, count, &reply, &diag);
        if (status == HLO_OK && reply.outcome == HLO_BACKEND_RAN)
            status = hlo_judge(module, args, count, reply.results, reply.result_count, f->judging, verdict, &diag);
        if (status != HLO_OK)
            return refuse(f->path, "%s", diag.message);
        if (*verdict && hlo_verdict_ruling(*verdict) == HLO_WRONG) {
            TRY(save_expected(f, module, *verdict));
            return save_arrays(&limits, sibling_path(f->path, ".got.npz").text, reply.results, reply.result_count,
                               false);
        }
        hlo_verdict_free(*verdict);
        *verdict = NULL;
    }
    return EXIT_OK;
}

int save_jax_script(const finding *f, const hunter *h, const hlo_test_case *c, const hlo_failure *failure)
{
    hlo_verdict *verdict = NULL;

    if (f->test || strcmp(chosen_backend.name, "jax") != 0)
        return EXIT_OK;

    int status = failure->kind == HLO_WRONG_RESULTS ? save_results(f, h, c, &verdict) : EXIT_OK;
    if (status == EXIT_OK && failure->kind == HLO_WRONG_RESULTS && !verdict)
        complain(f->path, "the wrong results come and go, so no Python script is written for them");
    else if (status == EXIT_OK)
        status = write_script(f, h, hlo_test_case_module(c), failure, verdict);
    hlo_verdict_free(verdict);
    return publish_outputs(status);
}
