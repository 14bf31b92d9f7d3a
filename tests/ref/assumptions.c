/* Shapes that prepare has made from an argument's data. */
#include <string.h>

#include <hlo/hlo.h>

#include "support/suite.h"

#define N "tensor<1xi32>"
#define K "tensor<i32>"
#define INDICES "tensor<?xi32>"

/* The first argument is the size of an iota, and the second is added to each of its elements. */
static const char sized_by_argument[] =
    "func.func @main(%n: " N ", %add: " K ") -> " K " { %zero = stablehlo.constant dense<0> : " K
    " %x = stablehlo.dynamic_iota %n, dim = 0 : (" N ") -> " INDICES " %y = chlo.broadcast_add %x, %add : (" INDICES
    ", " K ") -> " INDICES
    " %r = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (" INDICES ", " K ") -> " K
    " return %r : " K " }";

START_TEST(a_run_refuses_data_that_would_give_another_shape)
{
    static uint64_t arena[128];
    int32_t size = 4, add = 0, sum = 0;
    const hlo_tensor args[] = {{HLO_S32, 1, (int64_t[]){1}, &size}, {HLO_S32, 0, NULL, &add}};
    const hlo_tensor result = {HLO_S32, 0, NULL, &sum};
    const hlo_prepare_options options = {.size = sizeof options, .args = args, .arg_count = 2};
    hlo_module *module;
    hlo_program *program;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_read(NULL, sized_by_argument, sizeof sized_by_argument - 1, NULL, &module, &diag) ==
                      HLO_OK,
                  "%s", diag.message);
    ck_assert_msg(hlo_prepare(module, &options, &program, &diag) == HLO_OK, "%s", diag.message);

    add = 10;
    ck_assert_int_eq(hlo_run(program, arena, sizeof arena, args, 2, &result, 1, NULL, &diag), HLO_OK);
    ck_assert_int_eq(sum, 10 + 11 + 12 + 13);

    size = 5;
    ck_assert_int_eq(hlo_run(program, arena, sizeof arena, args, 2, &result, 1, NULL, &diag), HLO_INVALID);
    ck_assert_msg(strstr(diag.message, "was 4 when it was prepared, but these arguments make it 5"), "%s",
                  diag.message);
    hlo_program_free(program);
    hlo_module_free(module);
}
END_TEST

TESTS(assumptions)
{
    tcase_add_test(tc, a_run_refuses_data_that_would_give_another_shape);
}
