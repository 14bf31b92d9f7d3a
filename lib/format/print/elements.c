/* The elements of constants, in a form that reads back to the same bits. */
#include <math.h>
#include <stdio.h>

#include "format/number.h"
#include "format/print/printer.h"
#include "tensor/codec.h"

/* Past this many elements, nobody reads a constant, and speed matters more than the fewest digits. */
enum { FEW_ELEMENTS = 64 };

static void put_all_digits(printer *p, hlo_dtype dtype, double value)
{
    char text[48];
    bool has_point = false;

    (void)snprintf(text, sizeof text, "%.*e", hlo_dtypes[dtype].mantissa_bits * 3 / 10 + 2, value);
    /* The locale may spell the point otherwise. */
    for (const char *at = text; *at; at++) {
        size_t plain = strspn(at, "0123456789e+-");
        hlo_put_bytes(p, at, plain);
        at += plain;
        if (!*at)
            break;
        hlo_put(p, has_point ? "" : ".");
        has_point = true;
    }
}

static void put_float(printer *p, hlo_dtype dtype, uint64_t bits, hlo_print_form form, bool is_short)
{
    const hlo_dtype_info *info = &hlo_dtypes[dtype];
    uint64_t quiet = UINT64_C(1) << info->mantissa_bits >> 1, payload = bits & (2 * quiet - 1);
    double value = hlo_float_decode(dtype, bits);
    char text[32] = "";

    if (isfinite(value) && !is_short && value != 0)
        put_all_digits(p, dtype, value);
    else if (isfinite(value) || form == HLO_PRINT_HLO)
        hlo_put(p, hlo_float_text(dtype, value).text);
    else
        hlo_append(text, sizeof text, "0x%" PRIx64, bits);
    if (isnan(value) && form == HLO_PRINT_HLO && info->specials == HLO_SPECIALS_IEEE && payload != quiet)
        hlo_append(text, sizeof text, "(0x%" PRIx64 ")", payload);
    hlo_put(p, text);
}

static void put_element(printer *p, hlo_shape shape, const void *data, size_t index, hlo_print_form form)
{
    hlo_dtype part = hlo_real_dtype(shape.dtype);
    bool is_short = shape.count <= FEW_ELEMENTS;
    char text[24] = "";

    if (part != shape.dtype) {
        for (size_t i = 0; i < 2; i++) {
            hlo_put(p, i ? ", " : "(");
            put_float(p, part, hlo_get_bits(part, data, 2 * index + i), form, is_short);
        }
        hlo_put(p, ")");
    } else if (hlo_dtype_is(part, HLO_KIND_FLOAT)) {
        put_float(p, part, hlo_get_bits(part, data, index), form, is_short);
    } else if (part == HLO_PRED) {
        hlo_put(p, hlo_get_element(part, data, index).i ? "true" : "false");
    } else if (part == HLO_U64) {
        hlo_append(text, sizeof text, "%" PRIu64, hlo_get_bits(part, data, index));
    } else {
        hlo_append(text, sizeof text, "%" PRId64, hlo_get_element(part, data, index).i);
    }
    hlo_put(p, text);
}

static void put_nested(printer *p, hlo_shape shape, int dimension, const void *data, size_t *index, hlo_print_form form)
{
    if (dimension == shape.rank) {
        put_element(p, shape, data, (*index)++, form);
        return;
    }
    hlo_put(p, form == HLO_PRINT_HLO ? "{" : "[");
    for (int64_t i = 0; i < shape.dims[dimension] && p->status == HLO_OK; i++) {
        hlo_put(p, i ? ", " : "");
        put_nested(p, shape, dimension + 1, data, index, form);
    }
    hlo_put(p, form == HLO_PRINT_HLO ? "}" : "]");
}

/* MLIR's string of little-endian bytes. */
static void put_hex(printer *p, hlo_shape shape, const void *data)
{
    static const char digits[] = "0123456789ABCDEF";
    hlo_dtype part = hlo_real_dtype(shape.dtype);
    size_t width = hlo_dtypes[part].bytes, count = (size_t)hlo_shape_bytes(shape) / width;

    hlo_put(p, "\"0x");
    for (size_t i = 0; i < count && p->status == HLO_OK; i++) {
        uint64_t bits = hlo_get_bits(part, data, i);
        char text[2 * sizeof bits];
        /* The lowest byte comes first. */
        for (size_t at = 0; at < width; at++, bits >>= 8) {
            uint8_t byte = (uint8_t)bits;
            text[2 * at] = digits[byte / 16];
            text[2 * at + 1] = digits[byte % 16];
        }
        hlo_put_bytes(p, text, 2 * width);
    }
    hlo_put(p, "\"");
}

void hlo_put_elements(printer *p, hlo_shape shape, const void *data, hlo_print_form form)
{
    size_t index = 0;

    if (form == HLO_PRINT_STABLEHLO && shape.count > FEW_ELEMENTS && hlo_dtypes[shape.dtype].bits >= 8)
        put_hex(p, shape, data);
    else
        put_nested(p, shape, 0, data, &index, form);
}
