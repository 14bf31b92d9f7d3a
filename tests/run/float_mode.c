/* The mode that the host has set its processor to changes no result, and is the same afterwards. */
#include <fenv.h>
#include <stdbool.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "support/evaluate.h"

/* The inputs are bits, and so are the results, so the test's own arithmetic plays no part. */
#define ON_BITS(a, op, b)                                                                              \
    "a = f32[] bitcast-convert(u32[] " #a "); b = f32[] bitcast-convert(u32[] " #b "); c = f32[] " #op \
    "(a, b); u32[] bitcast-convert(c)"

static const example sensitive[] = {
    {ON_BITS(1, add, 2), "3"},
    {ON_BITS(8388608, multiply, 1056964608), "4194304"}, /* 2^-126 / 2 */
    {ON_BITS(1065353216, add, 813694976), "1065353216"}, /* 1 + 2^-30 */
    {"u32[] bitcast-convert(f32[] 1.4e-45)", "1"},
};

static void set_foreign_mode(void)
{
#ifdef FE_UPWARD
    fesetround(FE_UPWARD);
#endif
#ifdef __SSE2__
    enum { FLUSH_RESULTS = 0x8000, FLUSH_OPERANDS = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_RESULTS | FLUSH_OPERANDS);
#endif
}

static bool is_in_foreign_mode(void)
{
    volatile float tiny = 0x1p-30F, sum = 1 + tiny;

    return sum > 1;
}

START_TEST(the_hosts_mode_changes_nothing)
{
    set_foreign_mode();

    bool was_set = is_in_foreign_mode();
    check_example(&sensitive[_i], NULL);
    ck_assert_int_eq(is_in_foreign_mode(), was_set);
    fesetenv(FE_DFL_ENV);
}
END_TEST

static hlo_status set_mode_in_callback(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)user;
    (void)step;
    (void)diag;
    set_foreign_mode();
    return HLO_OK;
}

START_TEST(a_callbacks_mode_changes_nothing)
{
    check_example(&sensitive[_i], &(hlo_run_options){sizeof(hlo_run_options), .before = set_mode_in_callback});
    ck_assert(!is_in_foreign_mode());
}
END_TEST

TESTS(float_mode)
{
    ADD_TABLE_TEST(tc, the_hosts_mode_changes_nothing, sensitive);
    ADD_TABLE_TEST(tc, a_callbacks_mode_changes_nothing, sensitive);
}
