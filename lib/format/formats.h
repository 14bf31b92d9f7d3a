/* lib/format reads and prints modules. read.c recognizes a file by its content, and hands it to one of the readers
 * below: mlir/ for StableHLO, and hlo/ for XLA's own forms. print/ writes modules as text, and numpy/ reads and
 * writes arrays.
 *
 * Each of the two families has a reader for text and one for a binary form. Both fill the same *records*, which say
 * what the file says, and one *importer* turns those into calls of the builder. So each op's meaning is mapped once.
 *
 * - A file is not trusted. Whatever it holds, a reader gives a valid module or an error that names the place.
 * - Readers check syntax, and leave the ops to the builder's shape rules.
 * - Each reader takes a resolved config, and leaves `*module` alone if it fails. */
#ifndef HLO_FORMAT_FORMATS_H
#define HLO_FORMAT_FORMATS_H

#include <stdbool.h>

#include <hlo/module.h>

/* Text is UTF-8 with a zero byte after it, and no byte-order mark, code fence or non-breaking space. */
typedef struct {
    const hlo_config *config;
    const char *bytes;
    size_t size;
    const char *entry; /* or NULL */
} hlo_source;

hlo_status hlo_read_mlir_text(const hlo_source *source, hlo_module **module, hlo_diag *diag);
/* Starts with "ML\xefR". */
hlo_status hlo_read_mlir_bytecode(const hlo_source *source, hlo_module **module, hlo_diag *diag);
/* What jax.export.export(...).serialize() writes. */
bool hlo_is_jax_export(const hlo_source *source);
hlo_status hlo_read_jax_export(const hlo_source *source, hlo_module **module, hlo_diag *diag);

hlo_status hlo_read_hlo_text(const hlo_source *source, hlo_module **module, hlo_diag *diag);
/* An HloModuleProto, an HloProto or an HloSnapshot. */
bool hlo_is_hlo_proto(const hlo_source *source);
hlo_status hlo_read_hlo_proto(const hlo_source *source, hlo_module **module, hlo_diag *diag);

#endif
