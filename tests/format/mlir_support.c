#include "format/mlir_support.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "format/mlir_describe.h"
#include "support/failing.h"
#include "support/page.h"

sample text_sample(const char *text)
{
    return (sample){hlo_read_mlir_text, text, strlen(text), NULL};
}

static reader_fn reader_for(const char *name)
{
    if (strstr(name, ".jaxexport"))
        return hlo_read_jax_export;
    return strstr(name, ".mlirbc") ? hlo_read_mlir_bytecode : hlo_read_mlir_text;
}

sample fixture_sample(const char *name)
{
    static char bytes[1 << 14];
    size_t size = read_fixture("tests/format/mlir_fixtures", name, bytes, sizeof bytes);
    reader_fn read = reader_for(name);
    return (sample){read, bytes, size, NULL};
}

typedef struct {
    hlo_status status;
    hlo_diag diag;
    char *description;
} attempt;

/* Reads a copy of the exact size, so that a sanitizer sees any read past it. Only text has a zero byte after it. */
static attempt try_reading(sample input, bool describes)
{
    attempt outcome = {0};
    hlo_config config = hlo_config_resolve(failing_config());
    size_t size = input.size + (input.read == hlo_read_mlir_text);
    char *copy = calloc(size ? size : 1, 1);
    hlo_module *module = NULL;

    memcpy(copy, input.bytes, input.size);
    outcome.status = input.read(&(hlo_source){&config, copy, input.size, input.entry}, &module, &outcome.diag);
    free(copy);
    if ((outcome.status == HLO_OK) != (module != NULL) || (!module && !outcome.diag.message[0]))
        ck_abort_msg("status %d does not go with the module or the message", outcome.status);
    outcome.description = module && describes ? describe_module(module) : NULL;
    hlo_module_free(module);
    if (live_blocks() != 0)
        ck_abort_msg("%ld blocks leak after: %s", live_blocks(), outcome.diag.message);
    return outcome;
}

hlo_module *read_sample(sample input)
{
    hlo_config config = hlo_config_resolve(NULL);
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    ck_assert_msg(input.read(&(hlo_source){&config, input.bytes, input.size, input.entry}, &module, &diag) == HLO_OK,
                  "%s", diag.message);
    return module;
}

void expect_module(sample input, const char *lines)
{
    attempt outcome = try_reading(input, true);

    ck_assert_msg(outcome.status == HLO_OK, "%u:%u: %s", outcome.diag.line, outcome.diag.column, outcome.diag.message);
    for (size_t length; (length = strcspn(lines, "\n")) > 0; lines += length + (lines[length] != '\0')) {
        char line[512];

        snprintf(line, sizeof line, "%.*s", (int)length, lines);
        ck_assert_msg(strstr(outcome.description, line), "no \"%s\" in\n%.3000s", line, outcome.description);
    }
    free(outcome.description);
}

void expect_refusal(sample input, hlo_status status, const char *words)
{
    attempt outcome = try_reading(input, false);
    char text[1100];

    snprintf(text, sizeof text, "%u:%u: %s", outcome.diag.line, outcome.diag.column, outcome.diag.message);
    ck_assert_msg(outcome.status == status && strstr(text, words), "wanted \"%s\", got status %d and %s", words,
                  outcome.status, text);
}

static hlo_status read_and_free(const hlo_config *config, const void *input, hlo_diag *diag)
{
    attempt outcome = try_reading(*(const sample *)input, false);

    (void)config;
    *diag = outcome.diag;
    return outcome.status;
}

void expect_survives_lack_of_memory(sample input)
{
    fail_each_allocation(read_and_free, &input);
}

void expect_survives_damage(sample input, const char *words)
{
    char *bytes = memcpy(malloc(input.size), input.bytes, input.size);

    for (size_t i = 0; i < input.size; i++) {
        attempt outcome = try_reading((sample){input.read, bytes, i, input.entry}, false);

        if (words && !strstr(outcome.diag.message, words))
            ck_abort_msg("the first %zu bytes give: %s", i, outcome.diag.message);
        for (size_t bit = i % 4; bit < 8; bit += 4) {
            bytes[i] = (char)(input.bytes[i] ^ 1 << bit);
            try_reading((sample){input.read, bytes, input.size, input.entry}, false);
        }
        bytes[i] = input.bytes[i];
    }
    free(bytes);
}
