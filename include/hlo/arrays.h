/* NumPy's .npy and .npz files, from and to memory; and .safetensors files, from memory. */
#ifndef HLO_ARRAYS_H
#define HLO_ARRAYS_H

#include <hlo/module.h>

typedef struct hlo_arrays hlo_arrays;

/* Reads a .npy, a .npz or a .safetensors file, which it recognizes by content. Borrows `bytes` until it returns.
 * The caller frees `*arrays` with hlo_arrays_free. */
HLO_API hlo_status hlo_arrays_read(const hlo_config *config, const void *bytes, size_t size, hlo_arrays **arrays,
                                   hlo_diag *diag);

/* Accepts NULL. */
HLO_API void hlo_arrays_free(hlo_arrays *arrays);

HLO_API size_t hlo_arrays_count(const hlo_arrays *arrays);

/* The array at `index`, in stored order, with its name in the archive. NumPy stores most types that it lacks as raw
 * bytes, which do not say what they are: such an array gets the type `raw_as` if that is such a type of the right
 * size, and HLO_NO_DTYPE otherwise. The data starts at a multiple of 64 bytes. */
HLO_API hlo_port hlo_arrays_get(const hlo_arrays *arrays, size_t index, hlo_dtype raw_as);

HLO_API hlo_status hlo_write_npy(const hlo_tensor *tensor, hlo_write_fn write, void *user, hlo_diag *diag);

/* Writes the tensors under their `names`, or as arr_0, arr_1, ... if that is NULL. */
HLO_API hlo_status hlo_write_npz(const hlo_config *config, const hlo_tensor *tensors, const char *const *names,
                                 size_t count, int deflate, hlo_write_fn write, void *user, hlo_diag *diag);

#endif
