/* The readers that hlo_module_read chooses among. Each takes a resolved config, and leaves `*module` alone if it fails.
 */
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
