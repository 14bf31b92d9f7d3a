/* A .safetensors file: the length of a header in 8 bytes, the header, and then the elements of all tensors. The header
 * is a JSON object with a member for each, as in "w": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}. */
#ifndef HLO_FORMAT_NUMPY_SAFETENSORS_H
#define HLO_FORMAT_NUMPY_SAFETENSORS_H

#include "format/numpy/npy.h"

bool hlo_is_safetensors(const uint8_t *file, size_t size);

/* Takes one tensor, which `header` describes as if it were in a .npy file. */
typedef hlo_status hlo_safetensor_fn(void *user, const char *name, const hlo_npy_header *header, const uint8_t *file,
                                     hlo_diag *diag);

hlo_status hlo_read_safetensors(const hlo_config *config, const uint8_t *file, size_t size, hlo_safetensor_fn *take,
                                void *user, hlo_diag *diag);

#endif
