/* StableHLO text: types. */
#include "format/number.h"
#include "format/print/mlir.h"

static void put_dims(printer *p, hlo_shape shape)
{
    hlo_put(p, "tensor<");
    for (int d = 0; d < shape.rank; d++)
        if (shape.dims[d] == HLO_DYNAMIC)
            hlo_put(p, "?x");
        else
            hlo_putf(p, "%" PRId64 "x", shape.dims[d]);
}

void hlo_mlir_put_tensor_type(printer *p, hlo_shape shape)
{
    put_dims(p, shape);
    hlo_putf(p, "%s>", hlo_dtype_mlir_name(shape.dtype));
}

static void put_quantized(printer *p, hlo_dtype expressed, hlo_list facts)
{
    hlo_dtype storage = (hlo_dtype)facts.at[HLO_QUANT_STORAGE];
    bool has_axis = facts.at[HLO_QUANT_AXIS] >= 0;

    hlo_putf(p, "!quant.uniform<%s%d<%" PRId64 ":%" PRId64 ">:%s", hlo_dtype_is(storage, HLO_KIND_SIGNED) ? "i" : "u",
             hlo_dtypes[storage].bits, facts.at[HLO_QUANT_MIN], facts.at[HLO_QUANT_MAX],
             hlo_dtype_mlir_name(expressed));
    if (has_axis)
        hlo_putf(p, ":%" PRId64, facts.at[HLO_QUANT_AXIS]);
    for (int i = HLO_QUANT_PAIRS; i + 1 < facts.count; i += 2)
        hlo_putf(p, ", %s%s:%" PRId64, has_axis && i == HLO_QUANT_PAIRS ? "{" : "",
                 hlo_float_text(HLO_F64, hlo_double_of_bits((uint64_t)facts.at[i])).text, facts.at[i + 1]);
    hlo_put(p, has_axis ? "}>" : ">");
}

static void put_array_type(printer *p, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(p->graph, type);
    hlo_list bounds = hlo_type_bounds(p->graph, type), quantization = hlo_type_quantization(p->graph, type);

    put_dims(p, shape);
    if (quantization.count > 0)
        put_quantized(p, shape.dtype, quantization);
    else
        hlo_put(p, hlo_dtype_mlir_name(shape.dtype));
    for (int d = 0; d < bounds.count; d++) {
        hlo_put(p, d ? ", " : ", #stablehlo.bounds<");
        if (bounds.at[d] == HLO_DYNAMIC)
            hlo_put(p, "?");
        else
            hlo_putf(p, "%" PRId64, bounds.at[d]);
    }
    hlo_put(p, bounds.count ? ">>" : ">");
}

void hlo_mlir_put_type(printer *p, hlo_type type)
{
    hlo_shape shape = hlo_type_shape(p->graph, type);

    if (shape.dtype == HLO_TOKEN) {
        hlo_put(p, "!stablehlo.token");
    } else if (shape.dtype != HLO_TUPLE) {
        put_array_type(p, type);
    } else {
        hlo_put(p, "tuple<");
        for (int i = 0; i < shape.rank; i++) {
            hlo_put(p, i ? ", " : "");
            hlo_mlir_put_type(p, (hlo_type)shape.dims[i]);
        }
        hlo_put(p, ">");
    }
}
