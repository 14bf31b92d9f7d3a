/* Cancelling ends a run in the middle of an op. */
#include <stdlib.h>
#include <string.h>

#include "support/evaluate.h"

enum { UNTOUCHED = 0x55 };

#define X "x = f32[64,64] broadcast(f32[] 1), dimensions={};"
#define EYE                                                                              \
    "i = s32[64,64] iota(), iota_dimension=0; j = s32[64,64] iota(), iota_dimension=1; " \
    "e = pred[64,64] compare(i, j), direction=EQ; x = f32[64,64] convert(e);"

/* The op named `long` makes the result. */
static const char *const long_ops[] = {
    X "long = f64[64,64] convert(x)",
    "long = f32[2] select(pred[2] {true, false}, f32[2] {1, 2}, f32[2] {3, 4})",
    X "long = s32[64,64] bitcast-convert(x)",
    X "long = f32[64,64] transpose(x), dimensions={1,0}",
    X "long = f32[65,65] pad(x, f32[] 0), padding=1_0x1_0",
    "long = f32[4096] iota(), iota_dimension=0",
    "long = f32[4096] rng(f32[] 0, f32[] 1), distribution=rng_uniform",
    X "long = f32[64,64] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}",
    X "long = f32[64,64] convolution(x, x), dim_labels=bf_io->bf",
    X "long = f32[64] reduce(x, f32[] 0), dimensions={0}, to_apply=add",
    X "long = f32[64] reduce(x, f32[] 0), dimensions={0}, to_apply=second",
    X "long = f32[62,62] reduce-window(x, f32[] 0), window={size=3x3}, to_apply=add",
    X "long = f32[64,64] reduce-window(x, f32[] 0), window={size=64x1 pad=63_0x0_0}, to_apply=add",
    X "long = f32[64,64] sort(x), dimensions={1}, to_apply=less",
    X "long = f32[2,64] gather(x, s32[2] {1, 2}), offset_dims={1}, collapsed_slice_dims={0}, start_index_map={0}, "
      "index_vector_dim=1, slice_sizes={1,64}",
    X "long = c64[64,33] fft(x), fft_type=RFFT, fft_length={64}",
    EYE "long = f32[64,64] cholesky(x), lower=true",
};

static hlo_status cancel_at_long_op(void *user, const hlo_step *step, hlo_diag *diag)
{
    hlo_step_info info;

    (void)diag;
    hlo_step_describe(step, &info, sizeof info);
    *(volatile int *)user |= strcmp(info.name, "long") == 0;
    return HLO_OK;
}

START_TEST(an_op_ends_before_its_last_element)
{
    char text[MAX_TEXT] = "";
    hlo_module *module;
    hlo_program *program;
    volatile int flag = 0;
    hlo_run_options options = {sizeof options, (void *)&flag, cancel_at_long_op, .cancel = &flag};
    hlo_diag diag;

    expand_snippet(text, long_ops[_i]);
    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    ck_assert_int_eq(hlo_prepare(module, NULL, &program, NULL), HLO_OK);

    hlo_tensor result = hlo_program_result(program, 0).tensor;
    size_t size = (size_t)hlo_tensor_count(&result) * hlo_dtype_size(result.dtype);
    size_t arena_size = (size_t)hlo_program_arena_size(program);
    unsigned char *bytes = result.data = memset(malloc(size), UNTOUCHED, size);
    void *arena = calloc(1, arena_size);
    ck_assert_int_eq(hlo_run(program, arena, arena_size, NULL, 0, &result, 1, &options, &diag), HLO_CANCELLED);
    ck_assert_ptr_nonnull(strstr(diag.message, "%long"));
    ck_assert_int_eq(bytes[size - 1], UNTOUCHED);
    free(arena);
    free(bytes);
    hlo_program_free(program);
    hlo_module_free(module);
}
END_TEST

TESTS(cancel)
{
    ADD_TABLE_TEST(tc, an_op_ends_before_its_last_element, long_ops);
}
