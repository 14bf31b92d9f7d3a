#include "hunt/finding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/child.h"
#include "backend/runner.h"
#include "support/job.h"

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && !strcmp(text + strlen(text) - strlen(ending), ending);
}

static size_t length_without_extension(const char *path)
{
    if (ends_with(path, ".mlir") || ends_with(path, ".hlo"))
        return (size_t)(strrchr(path, '.') - path);
    return strlen(path);
}

path_text sibling_path(const char *path, const char *ending)
{
    size_t length = length_without_extension(path);
    path_text sibling = {""};

    if (length + strlen(ending) < sizeof sibling.text) {
        memcpy(sibling.text, path, length);
        memcpy(sibling.text + length, ending, strlen(ending) + 1);
    }
    return sibling;
}

const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

const char *failure_words(const hlo_failure *failure)
{
    static const char *const words[] = {"no failure", "wrong results", "an error", "a crash", "a hang"};

    return words[failure->kind];
}

void put_lines(FILE *out, const char *prefix, const char *message)
{
    for (size_t length; *message; message += length + (message[length] != 0)) {
        char line[sizeof((hlo_failure){0}).message];
        length = strcspn(message, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, message);
        /* Stack traces are indented with tabs, which put_text would spell out. */
        for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab, '\t'))
            *tab = ' ';
        fputs(prefix, out);
        put_text(out, line);
        fputc('\n', out);
    }
}

static int save_finding_module(const finding *f, const hlo_module *module)
{
    hlo_print_form form = f->form;

    if (hlo_module_print(module, form, write_nowhere, NULL, NULL) == HLO_UNSUPPORTED)
        form = form == HLO_PRINT_HLO ? HLO_PRINT_STABLEHLO : HLO_PRINT_HLO;
    return save_module(f->path, module, form);
}

static void put_shell_word(FILE *out, const char *before, const char *word)
{
    fprintf(out, "%s'", before);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(*word, out);
    fputc('\'', out);
}

static void put_diff_options(FILE *out, const hlo_judge_options *judging)
{
    static const char *const devices[] = {"cpu", "gpu", "tpu", "any"};

    put_shell_word(out, " --backend ", chosen_backend.name);
    if (chosen_backend.python)
        put_shell_word(out, " --python ", chosen_backend.python);
    fprintf(out, " --timeout %g --device %s%s", chosen_backend.timeout, devices[judging->device],
            chosen_backend.compiles_only ? " --compile-only" : "");
    if (judging->has_tolerance)
        fprintf(out, " --atol %.17g --rtol %.17g --ulps %" PRIu64, judging->atol, judging->rtol, judging->ulps);
}

int close_script(output *out)
{
    return output_close(out, ferror(out->stream) ? HLO_FAILED : HLO_OK,
                        &(hlo_diag){.message = "cannot write the file"});
}

static int save_script(const finding *f, const hlo_failure *failure, bool has_inputs)
{
    path_text path = sibling_path(f->path, SCRIPT_ENDING), inputs = sibling_path(f->path, INPUTS_ENDING);
    output out;

    TRY(output_open(&out, path.text));
    fprintf(out.stream, "#!/bin/sh\n# Shows %s:\n", failure_words(failure));
    put_lines(out.stream, "#   ", failure->message);
    fprintf(out.stream, "# Found with libhlo %s.\n", hlo_version());
    fputs("here=$(dirname \"$0\")\n", out.stream);
    if (f->test) {
        put_shell_word(out.stream, "HLO_INPUTS=\"$here\"/", file_name(inputs.text));
        fprintf(out.stream, "\nexport HLO_INPUTS\n%s", f->test);
    } else {
        fputs("\"${HLO:-hlo}\" diff", out.stream);
    }
    put_shell_word(out.stream, " \"$here\"/", file_name(f->path));
    if (!f->test && has_inputs)
        put_shell_word(out.stream, " \"$here\"/", file_name(inputs.text));
    if (!f->test && !has_inputs)
        fputs(" --random 0", out.stream);
    if (!f->test)
        put_diff_options(out.stream, f->judging);
    fputc('\n', out.stream);
    return close_script(&out);
}

int save_finding(const finding *f, const hlo_test_case *c, const hlo_failure *failure)
{
    size_t count;
    const hlo_tensor *args = hlo_test_case_args(c, &count);

    defer_interrupts(true);
    int status = save_finding_module(f, hlo_test_case_module(c));
    if (status == EXIT_OK)
        status = save_arrays(&limits, sibling_path(f->path, INPUTS_ENDING).text, args, count, false);
    if (status == EXIT_OK && failure)
        status = save_script(f, failure, count == hlo_module_parameter_count(hlo_test_case_module(c)));
    status = publish_outputs(status);
    defer_interrupts(false);
    return status;
}
