#include "tensor/shape.h"

int hlo_list_find(hlo_list list, int64_t value)
{
    for (int i = 0; i < list.count; i++)
        if (list.at[i] == value)
            return i;
    return -1;
}

hlo_shape hlo_shape_of(hlo_dtype dtype, int rank, const int64_t *dims)
{
    hlo_shape shape = {dtype, rank, dims, 1};

    for (int d = 0; d < rank && shape.count != HLO_DYNAMIC; d++)
        shape.count = dims[d] < 0 ? HLO_DYNAMIC : hlo_saturating_mul(shape.count, dims[d]);
    return shape;
}

int64_t hlo_tensor_count(const hlo_tensor *tensor)
{
    if (!tensor || (tensor->rank > 0 && !tensor->dims))
        return HLO_DYNAMIC;
    return hlo_shape_of(tensor->dtype, tensor->rank, tensor->dims).count;
}

bool hlo_shapes_agree(hlo_shape a, hlo_shape b)
{
    if (a.rank != b.rank)
        return false;
    for (int d = 0; d < a.rank; d++)
        if (!hlo_dims_agree(a.dims[d], b.dims[d]))
            return false;
    return true;
}

int64_t hlo_dims_product(hlo_shape shape, int first, int end)
{
    int64_t product = 1;

    for (int d = first; d < end; d++)
        product *= shape.dims[d];
    return product;
}

void hlo_row_major_strides(hlo_shape shape, int64_t *strides)
{
    int64_t stride = 1;

    for (int d = shape.rank - 1; d >= 0; d--) {
        strides[d] = stride;
        stride *= shape.dims[d];
    }
}

hlo_list hlo_other_dims(int rank, hlo_list a, hlo_list b, int64_t *room)
{
    hlo_list others = {room, 0};

    for (int d = 0; d < rank; d++)
        if (!hlo_list_has(a, d) && !hlo_list_has(b, d))
            room[others.count++] = d;
    return others;
}

hlo_text hlo_shape_text(hlo_shape shape)
{
    hlo_text out = {""};

    if (shape.dtype == HLO_TUPLE) {
        hlo_append(out.text, sizeof out.text, "a tuple of %d", shape.rank);
        return out;
    }
    hlo_append(out.text, sizeof out.text, "%s[", hlo_dtype_name(shape.dtype));
    for (int d = 0; d < shape.rank; d++) {
        if (shape.dims[d] == HLO_DYNAMIC)
            hlo_append(out.text, sizeof out.text, "%s?", d ? "," : "");
        else
            hlo_append(out.text, sizeof out.text, "%s%" PRId64, d ? "," : "", shape.dims[d]);
    }
    hlo_append(out.text, sizeof out.text, "]");
    return out;
}

hlo_text hlo_tensor_text(const hlo_tensor *tensor)
{
    return hlo_shape_text((hlo_shape){tensor->dtype, tensor->dims ? tensor->rank : 0, tensor->dims, 0});
}

hlo_text hlo_list_text(hlo_list list)
{
    hlo_text out = {"["};

    for (int i = 0; i < list.count; i++)
        hlo_append(out.text, sizeof out.text, "%s%" PRId64, i ? ", " : "", list.at[i]);
    hlo_append(out.text, sizeof out.text, "]");
    return out;
}
