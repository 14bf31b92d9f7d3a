/* hlo test: runs modules that carry their own checks. */
#include <inttypes.h>
#include <string.h>

#include "support/job.h"

typedef struct {
    uint64_t passed, failed, checks;
} tally;

/* The characters from `start` up to `end`, after `lines_before` lines of the file. */
typedef struct {
    size_t start, end, lines_before;
} part;

static size_t skip_blanks(const source *file, size_t at)
{
    while (source_char(file, at) == ' ' || source_char(file, at) == '\t' || source_char(file, at) == '\r')
        at++;
    return at;
}

static bool has_word(const source *file, size_t at, const char *word)
{
    while (*word && source_char(file, at++) == (unsigned char)*word)
        word++;
    return !*word;
}

static bool is_separator(const source *file, size_t at)
{
    /* MLIR's tools split at one that has been commented out, too. */
    while (has_word(file, at, "// //"))
        at += strlen("// ");
    if (!has_word(file, at, "// -----"))
        return false;
    at = skip_blanks(file, at + strlen("// -----"));
    return at == source_length(file) || source_char(file, at) == '\n';
}

/* Empty lines stand in for the earlier parts, so that every message has the file's line numbers. Each part of a
 * file in UTF-16 needs its byte-order mark. */
static int run_part(job *j, const source *file, part p)
{
    size_t width = file->char_size, marks = width == 2, before = marks + p.lines_before;
    size_t length = before + p.end - p.start;
    char *text = hold(&j->memory, length, width);

    if (!text)
        return EXIT_REFUSED;
    memset(text, 0, before * width);
    memcpy(text, file->bytes, marks * width);
    for (size_t i = marks; i < before; i++)
        text[i * width + file->big_endian] = '\n';
    memcpy(text + before * width, file->bytes + p.start * width, (p.end - p.start) * width);
    j->source = *file;
    j->source.owner = SOURCE_BORROWED;
    j->source.bytes = text;
    j->source.size = length * width;
    if (!p.start) {
        j->source.bytes = file->bytes;
        j->source.size = p.end < source_length(file) ? p.end * width : file->size;
    }
    TRY(job_read(j));
    TRY(job_prepare(j, 0, NULL));
    return job_run(j);
}

static int test_part(const source *file, part p, tally *total)
{
    job j = {0};
    int status = run_part(&j, file, p);

    total->checks += j.checks;
    total->passed += status == EXIT_OK;
    total->failed += status != EXIT_OK;
    return job_close(&j, status);
}

static int test_parts(const source *file, tally *total)
{
    size_t length = source_length(file), lines = 0;
    int status = EXIT_OK;
    bool has_code = false;
    part p = {0};

    for (size_t at = source_start(file); at < length; lines++) {
        size_t word = skip_blanks(file, at), next = source_next_line(file, at);
        if (is_separator(file, word)) {
            p.end = at;
            if (has_code)
                status = worse(status, test_part(file, p, total));
            p = (part){.start = next, .lines_before = lines + 1};
            has_code = false;
        } else {
            has_code |= word < length && !has_word(file, word, "\n") && !has_word(file, word, "//");
        }
        at = next;
    }
    p.end = length;
    /* A file without any code goes to the reader too, which refuses it. */
    return has_code || total->passed + total->failed == 0 ? worse(status, test_part(file, p, total)) : status;
}

static int test_file(const char *path)
{
    source file;
    tally total = {0};

    TRY(source_open(&file, path, limits.max_file_bytes));
    int status = test_parts(&file, &total);
    put_text(stdout, file.name);
    printf(": %" PRIu64 " passed, %" PRIu64 " failed (%" PRIu64 " check%s)\n", total.passed, total.failed, total.checks,
           plural(total.checks));
    source_close(&file);
    return status;
}

static int test(int count, char **words)
{
    int status = EXIT_OK;

    for (int i = 0; i < count; i++)
        status = worse(status, test_file(words[i]));
    return status;
}

const command test_command = {
    .name = "test",
    .operands = "FILE...",
    .summary = "Run modules that carry their own checks",
    .details = "A FILE holds modules without parameters, with a line '// -----' between them. Their checks are\n"
               "the ops and custom calls check.expect_eq, check.expect_almost_eq and check.expect_close.\n",
    .options = {plan_options, run_options, module_options},
    .main = test,
};
