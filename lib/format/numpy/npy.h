/* One array in NumPy's .npy format: a header that is a Python dictionary, then the elements. */
#ifndef HLO_FORMAT_NUMPY_NPY_H
#define HLO_FORMAT_NUMPY_NPY_H

#include "base/memory.h"
#include "tensor/shape.h"

#define HLO_NPY_MAGIC "\x93NUMPY"

typedef struct {
    hlo_dtype dtype; /* HLO_NO_DTYPE for raw bytes */
    size_t item_size;
    bool big_endian, fortran_order;
    int rank;
    int64_t dims[HLO_MAX_RANK];
    size_t data_offset, data_size;
} hlo_npy_header;

/* Also checks that the elements fill the rest of the file. */
hlo_status hlo_npy_read_header(const hlo_config *config, const uint8_t *file, size_t size, hlo_npy_header *header,
                               hlo_diag *diag);

/* Lays stored elements out as an hlo_tensor's. They are input, or else `to` is `from`, in C order. */
void hlo_npy_read_elements(const hlo_config *config, const hlo_npy_header *header, const uint8_t *from, uint8_t *to);

/* The bytes that the shape needs, unless it is past a limit. */
hlo_status hlo_npy_measure(const hlo_config *config, const hlo_npy_header *header, uint64_t *data_size, hlo_diag *diag);

bool hlo_numpy_has_dtype(hlo_dtype dtype);

/* Checks that the tensor can be written. */
hlo_status hlo_npy_check(const hlo_tensor *tensor, hlo_diag *diag);

#endif
