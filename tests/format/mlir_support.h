/* Runs a reader on bytes, with an allocator that counts and can fail. */
#ifndef HLO_TESTS_MLIR_SUPPORT_H
#define HLO_TESTS_MLIR_SUPPORT_H

#include "format/formats.h"

typedef hlo_status (*reader_fn)(const hlo_source *source, hlo_module **module, hlo_diag *diag);

typedef struct {
    reader_fn read;
    const char *bytes;
    size_t size;
    const char *entry;
} sample;

sample text_sample(const char *text);
/* A file in mlir_fixtures. Its bytes last until the next call. */
sample fixture_sample(const char *name);

/* The caller frees the module. */
hlo_module *read_sample(sample input);

/* The description of the module holds each line of `lines` somewhere. */
void expect_module(sample input, const char *lines);
/* "line:column: message" holds `words`. */
void expect_refusal(sample input, hlo_status status, const char *words);

/* Whichever allocation fails, the reader says so and leaks nothing. */
void expect_survives_lack_of_memory(sample input);
/* Every shorter prefix is refused with `words`, unless these are NULL; and every change of a byte gives a module or
 * a message. */
void expect_survives_damage(sample input, const char *words);

#endif
