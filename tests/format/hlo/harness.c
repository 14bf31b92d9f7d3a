#include "format/hlo/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/failing.h"

hlo_module *must_read(const void *bytes, size_t size)
{
    hlo_module *module = NULL;
    hlo_diag diag = {0};
    hlo_status status = hlo_module_read(NULL, bytes, size, NULL, &module, &diag);

    ck_assert_msg(status == HLO_OK, "%u:%u: %s", (unsigned)diag.line, (unsigned)diag.column, diag.message);
    return module;
}

hlo_text results_of(const hlo_module *module, const hlo_tensor *args, size_t count)
{
    enum { MAX_RESULTS = 8, MAX_ELEMENTS = 16 };
    double data[MAX_RESULTS][MAX_ELEMENTS], wide[MAX_ELEMENTS];
    hlo_tensor results[MAX_RESULTS];
    hlo_program *program = NULL;
    hlo_diag diag = {0};
    hlo_text text = {""};

    ck_assert_msg(hlo_prepare(module, NULL, &program, &diag) == HLO_OK, "%s", diag.message);

    size_t size = (size_t)hlo_program_arena_size(program), result_count = hlo_program_result_count(program);
    void *arena = malloc(size + 1);
    for (size_t i = 0; i < result_count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        results[i].data = data[i];
    }
    ck_assert_msg(hlo_run(program, arena, size, args, count, results, result_count, NULL, &diag) == HLO_OK, "%s",
                  diag.message);
    for (size_t i = 0; i < result_count; i++) {
        int64_t elements = hlo_tensor_count(&results[i]);
        ck_assert_int_eq(
            hlo_tensor_convert(&results[i], &(hlo_tensor){HLO_F64, results[i].rank, results[i].dims, wide}, NULL),
            HLO_OK);
        for (int64_t j = 0; j < elements; j++) {
            char number[32];
            const char *before_first = i ? "; " : "";
            (void)snprintf(number, sizeof number, "%s%.10g", j ? " " : before_first, wide[j]);
            hlo_append(text.text, sizeof text.text, "%s", number);
        }
    }
    free(arena);
    hlo_program_free(program);
    return text;
}

/* The copy has no spare bytes, so a sanitizer sees any read past its end. */
static void read_changed(const char *bytes, size_t size, size_t at, int flip)
{
    char *copy = memcpy(malloc(size ? size : 1), bytes, size);
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    copy[at] = (char)(copy[at] ^ flip);

    hlo_status status = hlo_module_read(NULL, copy, size, NULL, &module, &diag);
    if (status == HLO_OK ? !module : module || !diag.message[0])
        ck_abort_msg("status %d with %zu bytes, changed at %zu", (int)status, size, at);
    hlo_module_free(module);
    free(copy);
}

typedef struct {
    const char *bytes;
    size_t size;
} file;

static hlo_status read_file(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const file *whole = subject;
    hlo_module *module = NULL;
    hlo_status status = hlo_module_read(config, whole->bytes, whole->size, NULL, &module, diag);

    hlo_module_free(module);
    return status;
}

void check_damage(const char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        read_changed(bytes, at + 1, 0, 0);
        read_changed(bytes, size, at, 1);
        read_changed(bytes, size, at, 2 << at % 7);
    }
    fail_each_allocation(read_file, &(file){bytes, size});
}
