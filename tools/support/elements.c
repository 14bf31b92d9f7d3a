#include "support/elements.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool is_float(hlo_dtype dtype)
{
    return hlo_dtype_name(dtype)[0] == 'f' || dtype == HLO_BF16;
}

bool is_complex(hlo_dtype dtype)
{
    return dtype == HLO_C64 || dtype == HLO_C128;
}

static hlo_dtype type_of_parts(hlo_dtype dtype)
{
    if (dtype == HLO_C64)
        return HLO_F32;
    return dtype == HLO_C128 ? HLO_F64 : dtype;
}

hlo_tensor flat_parts(const hlo_tensor *tensor, int64_t *count)
{
    hlo_dtype dtype = type_of_parts(tensor->dtype);

    *count = hlo_tensor_count(tensor) * (is_complex(tensor->dtype) ? 2 : 1);
    return (hlo_tensor){dtype, 1, count, tensor->data};
}

static hlo_tensor scalar_at(const hlo_tensor *tensor, size_t index)
{
    return (hlo_tensor){.dtype = tensor->dtype, .data = (char *)tensor->data + index * hlo_dtype_size(tensor->dtype)};
}

void get_element(const hlo_tensor *tensor, size_t index, hlo_dtype dtype, void *value)
{
    hlo_tensor element = scalar_at(tensor, index);

    hlo_tensor_convert(&element, &(hlo_tensor){.dtype = dtype, .data = value}, NULL);
}

void set_element(const hlo_tensor *tensor, size_t index, hlo_dtype dtype, void *value)
{
    hlo_tensor element = scalar_at(tensor, index);

    hlo_tensor_convert(&(hlo_tensor){.dtype = dtype, .data = value}, &element, NULL);
}

double real_at(const hlo_tensor *tensor, size_t index)
{
    double value = 0;

    get_element(tensor, index, HLO_F64, &value);
    return value;
}

int shortest_digits(hlo_dtype dtype, double value)
{
    enum { ENOUGH_FOR_A_DOUBLE = 17 };
    double room;
    hlo_tensor rounded = {.dtype = dtype, .data = &room};
    char text[32];

    for (int digits = 1; digits < ENOUGH_FOR_A_DOUBLE; digits++) {
        snprintf(text, sizeof text, "%.*e", digits - 1, value);
        double read_back = strtod(text, NULL);
        set_element(&rounded, 0, HLO_F64, &read_back);
        if (real_at(&rounded, 0) == value)
            return digits;
    }
    return ENOUGH_FOR_A_DOUBLE;
}

#define APPEND(p, ...) snprintf((p).text + strlen((p).text), sizeof(p).text - strlen((p).text), __VA_ARGS__)

static void append_real(phrase *p, const hlo_tensor *tensor, size_t index, const char *plus)
{
    double value = real_at(tensor, index), size = fabs(value);
    int digits = isfinite(value) ? shortest_digits(tensor->dtype, value) : 1;

    /* So that 100 does not appear as 1e+02. */
    if (size >= 1 && size < 1e16 && digits <= (int)log10(size))
        digits = (int)log10(size) + 1;
    APPEND(*p, "%s%.*g", signbit(value) && !isnan(value) ? "-" : plus, digits, size);
}

phrase element_text(const hlo_tensor *tensor, size_t index)
{
    phrase p = {""};
    int64_t integer = 0, count;

    if (is_float(tensor->dtype)) {
        append_real(&p, tensor, index, "");
    } else if (is_complex(tensor->dtype)) {
        hlo_tensor parts = flat_parts(tensor, &count);
        append_real(&p, &parts, 2 * index, "");
        append_real(&p, &parts, 2 * index + 1, "+");
        APPEND(p, "j");
    } else {
        get_element(tensor, index, HLO_S64, &integer);
        if (tensor->dtype == HLO_PRED)
            APPEND(p, "%s", integer ? "True" : "False");
        else if (tensor->dtype == HLO_U64)
            APPEND(p, "%" PRIu64, (uint64_t)integer);
        else
            APPEND(p, "%" PRId64, integer);
    }
    return p;
}

phrase shape_text(const hlo_tensor *tensor)
{
    phrase p = {""};

    APPEND(p, "%s[", tensor->dtype == HLO_NO_DTYPE ? "raw bytes" : hlo_dtype_name(tensor->dtype));
    for (int d = 0; d < tensor->rank; d++) {
        if (tensor->dims[d] == HLO_DYNAMIC)
            APPEND(p, "%s?", d ? "," : "");
        else
            APPEND(p, "%s%" PRId64, d ? "," : "", tensor->dims[d]);
    }
    APPEND(p, "]");
    return p;
}

phrase index_text(const hlo_tensor *tensor, size_t index)
{
    phrase p = {"["};
    int64_t stride = hlo_tensor_count(tensor);

    for (int d = 0; d < tensor->rank; d++) {
        stride /= tensor->dims[d];
        APPEND(p, "%s%" PRId64, d ? ", " : "", (int64_t)index / stride % tensor->dims[d]);
    }
    APPEND(p, "]");
    return p;
}

bool same_dims(const hlo_tensor *a, const hlo_tensor *b)
{
    bool same = a->rank == b->rank;

    for (int d = 0; same && d < a->rank; d++)
        same = a->dims[d] == b->dims[d] || a->dims[d] == HLO_DYNAMIC || b->dims[d] == HLO_DYNAMIC;
    return same;
}

hlo_status feed_zeros(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)user;
    (void)diag;
    for (size_t i = 0; hlo_step_result(step, i).dtype != HLO_NO_DTYPE; i++) {
        hlo_tensor result = hlo_step_result(step, i);
        if (result.dtype != HLO_TOKEN)
            memset(result.data, 0, (size_t)hlo_tensor_count(&result) * hlo_dtype_size(result.dtype));
    }
    return HLO_OK;
}
