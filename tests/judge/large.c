/* Among many elements, chance puts some of a right result near the edge, and one wrong element must still stand out.
 * The results come from C's own arithmetic, fused where the reference does not. */
#include <math.h>

#include "judge/support.h"
#include "oracle/judge/statistics.h"

enum { COUNT = 1 << 16 };

#define ARGS "a = f32[65536] parameter(0); b = f32[65536] parameter(1); c = f32[65536] parameter(2); "
#define MULTIPLY_ADD ARGS "p = f32[65536] multiply(a, b); s = f32[65536] add(p, c); "

static float fused(float a, float b, float c)
{
    return (float)((double)a * b + c);
}

static float decayed(float a, float b, float c)
{
    return expf(fused(a, b, c));
}

/* About one element in ten lies within a rounding of an integer. */
static float bucket(float a, float b, float c)
{
    return floorf(fused(a, b, c) * 1000000.0F);
}

static const struct {
    const char *snippet;
    float (*compute)(float a, float b, float c);
} programs[] = {
    {MULTIPLY_ADD "f32[65536] exponential(s)", decayed},
    {MULTIPLY_ADD "k = f32[65536] broadcast(f32[] 1000000), dimensions={}; t = f32[65536] multiply(s, k); "
                  "f32[65536] floor(t)",
     bucket},
};

START_TEST(finds_the_one_wrong_element)
{
    static float data[4][COUNT];
    hlo_module *module = module_of(programs[_i].snippet, NULL);
    hlo_tensor tensors[4];
    const int64_t count = COUNT;

    for (int k = 0; k < 4; k++)
        tensors[k] = (hlo_tensor){HLO_F32, 1, &count, data[k]};
    ck_assert_int_eq(hlo_random_args(module, tensors, 3, NULL, NULL), HLO_OK);
    for (size_t i = 0; i < COUNT; i++)
        data[3][i] = programs[_i].compute(data[0][i], data[1][i], data[2][i]);
    for (uint64_t wrong = 0; wrong < 2; wrong++) {
        hlo_verdict *verdict;
        ck_assert_int_eq(hlo_judge(module, tensors, 3, &tensors[3], 1, NULL, &verdict, NULL), HLO_OK);
        ck_assert_uint_eq(hlo_verdict_result(verdict, 0)->wrong, wrong);
        ck_assert_uint_eq(hlo_verdict_result(verdict, 0)->index, wrong * 54321);
        ck_assert_uint_le(hlo_verdict_runs(verdict), HLO_TRIALS_FOR_EVERY_HABIT);
        hlo_verdict_free(verdict);
        data[3][54321] *= 1.001F;
    }
    hlo_module_free(module);
}
END_TEST

TESTS(large)
{
    tcase_set_timeout(tc, 120);
    ADD_TABLE_TEST(tc, finds_the_one_wrong_element, programs);
}
