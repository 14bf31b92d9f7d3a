/* Makes up valid modules, with arguments, that lean on what breaks compilers. */
#ifndef HLO_GENERATE_H
#define HLO_GENERATE_H

#include <hlo/test_case.h>

#define HLO_MOST_GENERATED_DEVICES 64

typedef struct {
    size_t size;
    /* Ops and element types that no module may hold, with commas between them: "fft,chlo.zeta,c128". */
    const char *without;
    /* Above 1, each module is for a mesh of 2 up to this many devices, and has shardings and often shard_maps. */
    int most_devices;
    int has_layouts; /* parameters and results then often have another layout than row-major */
} hlo_generate_options;

/* Within a release, a seed and the options give the same case on every target. `options` may be NULL.
 * The caller frees `*generated` with hlo_test_case_free. */
HLO_API hlo_status hlo_generate(const hlo_config *config, uint64_t seed, const hlo_generate_options *options,
                                hlo_test_case **generated, hlo_diag *diag);

#endif
