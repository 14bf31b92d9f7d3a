#include "tensor/loop.h"

void hlo_loop_start(hlo_loop *loop)
{
    loop->a = loop->b = 0;
    loop->done = false;
    for (int d = 0; d < loop->rank; d++) {
        loop->index[d] = 0;
        loop->done |= loop->axes[d].size == 0;
    }
}

void hlo_loop_next(hlo_loop *loop)
{
    if (hlo_is_cancelled(loop->cancellation)) {
        loop->done = true;
        return;
    }
    for (int d = loop->rank - 1; d >= 0; d--) {
        const hlo_axis *axis = &loop->axes[d];
        if (++loop->index[d] < axis->size) {
            loop->a += axis->a;
            loop->b += axis->b;
            return;
        }
        loop->index[d] = 0;
        loop->a -= (axis->size - 1) * axis->a;
        loop->b -= (axis->size - 1) * axis->b;
    }
    loop->done = true;
}

void hlo_loop_over(hlo_loop *loop, hlo_shape shape)
{
    ptrdiff_t stride = 1;

    loop->rank = shape.rank;
    loop->cancellation = NULL;
    for (int d = shape.rank - 1; d >= 0; d--) {
        loop->axes[d] = (hlo_axis){(ptrdiff_t)shape.dims[d], stride, stride};
        stride *= shape.count ? loop->axes[d].size : 0;
    }
}

ptrdiff_t hlo_stride(hlo_shape shape, int64_t d)
{
    ptrdiff_t stride = shape.count != 0;

    for (int inner = (int)d + 1; inner < shape.rank; inner++)
        stride *= (ptrdiff_t)shape.dims[inner];
    return stride;
}

hlo_axis hlo_loop_take_row(hlo_loop *loop)
{
    hlo_axis row = {1, 0, 0};

    for (; loop->rank > 0; loop->rank--) {
        hlo_axis outer = loop->axes[loop->rank - 1];
        if (row.size == 1)
            row = outer;
        else if (outer.size == 1 || (outer.a == row.size * row.a && outer.b == row.size * row.b))
            row.size *= outer.size;
        else
            break;
    }
    return row;
}

void hlo_copy_row(hlo_axis row, size_t width, char *to, const char *from)
{
    if (row.a == 1 && row.b == 1 && row.size > 4) {
        memcpy(to, from, (size_t)row.size * width);
        return;
    }
    for (ptrdiff_t i = 0; i < row.size; i++)
        hlo_copy_element(to + i * row.a * (ptrdiff_t)width, from + i * row.b * (ptrdiff_t)width, width);
}

void hlo_copy_box(hlo_loop *loop, size_t width, char *to, const char *from)
{
    enum { LONGEST_PIECE = 1 << 20 }; /* of a row, between two looks at the cancellation */
    int rank = loop->rank;
    hlo_axis row = hlo_loop_take_row(loop);

    for (hlo_loop_start(loop); !loop->done && row.size > 0; hlo_loop_next(loop)) {
        for (ptrdiff_t done = 0; done < row.size && !hlo_is_cancelled(loop->cancellation); done += LONGEST_PIECE) {
            hlo_axis piece = {(ptrdiff_t)hlo_min(row.size - done, LONGEST_PIECE), row.a, row.b};
            hlo_copy_row(piece, width, to + (loop->a + done * row.a) * (ptrdiff_t)width,
                         from + (loop->b + done * row.b) * (ptrdiff_t)width);
        }
    }
    loop->rank = rank;
}
