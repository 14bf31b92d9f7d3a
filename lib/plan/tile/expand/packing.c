/* Lays constant weights out as a micro-kernel reads them, so that no run has to. */
#include "plan/tile/expand/product.h"
#include "tensor/loop.h"

static void loop_over_b(hlo_loop *loop, const hlo_dot_axes *axes)
{
    hlo_loop_init(loop);
    for (int i = 0; i < axes->count; i++)
        hlo_loop_add(loop, axes->at[i].size, 0, axes->at[i].b);
}

/* Zeros fill the last group and the last run. */
hlo_value hlo_emit_packed(hlo_builder *builder, const hlo_product *product, int64_t columns, int64_t run)
{
    hlo_node constant = hlo_definition(builder->module, product->b);
    hlo_dtype dtype = hlo_result_shape(&constant, 0).dtype;
    int64_t dims[] = {hlo_ceil_div(hlo_size_of_axes(&product->n), columns),
                      hlo_ceil_div(hlo_size_of_axes(&product->k), run), columns, run};
    hlo_shape shape = hlo_shape_of(dtype, HLO_COUNT(dims), dims);
    int64_t width = hlo_dtypes[dtype].bytes, n = 0;
    const char *from = (const char *)hlo_constant_blob(builder->module, &constant).data + product->b_offset * width;
    char *packed = hlo_builder_room(builder, (size_t)hlo_shape_bytes(shape));
    hlo_loop along_n, along_k;

    loop_over_b(&along_n, &product->n);
    loop_over_b(&along_k, &product->k);
    for (hlo_loop_start(&along_n); packed && !along_n.done; hlo_loop_next(&along_n), n++) {
        char *to = packed + (n / columns * dims[1] * columns + n % columns) * run * width;
        int64_t in_run = 0;
        for (hlo_loop_start(&along_k); !along_k.done; hlo_loop_next(&along_k)) {
            hlo_copy_element(to + in_run * width, from + (along_n.b + along_k.b) * width, (size_t)width);
            if (++in_run == run) {
                to += columns * run * width;
                in_run = 0;
            }
        }
    }
    return hlo_constant_in_place(builder, hlo_tensor_type(builder, dtype, 1, &shape.count), packed,
                                 (size_t)hlo_shape_bytes(shape));
}
