/* Images of format version 1, which this folder alone knows about. Their records are today's, but:
 *
 * - the tile path had other ops, which become nests and products (tile_ops.c);
 * - a custom call had fewer attributes;
 * - the section of kernels did not list steps and micro-kernels;
 * - a kernel may need more scratch now, which is added at the end of its frame.
 *
 * What comes out is verified like any image, so a translation need not refuse a plan that is not sound. It must only
 * stay inside the plan's own list. */
#ifndef HLO_RUN_VERSION1_MIGRATE_H
#define HLO_RUN_VERSION1_MIGRATE_H

#include "run/image.h"

/* `header` has the host's byte order and sections that are in place. Gives a program with an image of its own, whose
 * constants are still little-endian, and which is yet to be verified. */
hlo_status hlo_migrate_version1(const hlo_config *config, const hlo_image_header *header, const void *bytes,
                                hlo_program **program, hlo_diag *diag);

#endif
