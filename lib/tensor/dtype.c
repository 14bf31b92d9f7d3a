#include "tensor/dtype.h"

#include <string.h>

const hlo_dtype_info hlo_dtypes[HLO_DTYPE_COUNT] = {
#define HLO_DTYPE(id, hlo, mlir, kind, bits, codec, exponent, mantissa, bias, specials) \
    [HLO_##id] = {HLO_KIND_##kind, bits, ((bits) + 7) / 8, exponent, mantissa, HLO_SPECIALS_##specials, bias},
#include "tensor/dtypes.def"
#undef HLO_DTYPE
};

enum { IN_HLO, IN_MLIR };

static const char *const dtype_names[HLO_DTYPE_COUNT][2] = {
    [HLO_NO_DTYPE] = {"unknown", "none"},
    [HLO_TOKEN] = {"token", "!stablehlo.token"},
#define HLO_DTYPE(id, hlo, mlir, ...) [HLO_##id] = {hlo, mlir},
#include "tensor/dtypes.def"
#undef HLO_DTYPE
};

static hlo_dtype known(hlo_dtype dtype)
{
    return (unsigned)dtype < HLO_DTYPE_COUNT ? dtype : HLO_NO_DTYPE;
}

static hlo_dtype find_dtype(const char *name, size_t length, int language)
{
    /* The common types come last in the table. */
    for (int dtype = HLO_DTYPE_COUNT - 1; dtype > HLO_NO_DTYPE && length > 0; dtype--) {
        const char *candidate = dtype_names[dtype][language];
        if (candidate[0] == name[0] && strlen(candidate) == length && memcmp(candidate, name, length) == 0)
            return (hlo_dtype)dtype;
    }
    return HLO_NO_DTYPE;
}

const char *hlo_dtype_name(hlo_dtype dtype)
{
    return dtype == HLO_TUPLE ? "tuple" : dtype_names[known(dtype)][IN_HLO];
}

const char *hlo_dtype_mlir_name(hlo_dtype dtype)
{
    return dtype_names[known(dtype)][IN_MLIR];
}

hlo_dtype hlo_dtype_named(const char *name, size_t length)
{
    return find_dtype(name, length, IN_HLO);
}

hlo_dtype hlo_dtype_mlir_named(const char *name, size_t length)
{
    hlo_dtype dtype = find_dtype(name, length, IN_MLIR);

    /* The specification's grammar spells the signless i32 as si32. */
    if (dtype == HLO_NO_DTYPE && length > 2 && name[0] == 's' && name[1] == 'i')
        return find_dtype(name + 1, length - 1, IN_MLIR);
    return dtype;
}

size_t hlo_dtype_size(hlo_dtype dtype)
{
    return hlo_dtypes[known(dtype)].bytes;
}
