/* Tests a toy backend from C: a hand-written layer norm that has been tuned once too often.
 *
 * A compiler takes any module, and hlo_diff then also names the wrong instruction by giving it pieces of this one.
 * The toy has only its one kernel, so the test asks for the verdict alone. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <hlo/hlo.h>

enum { LENGTH = 100 };

static const char model[] =
    "HloModule layer_norm\n"
    "add { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }\n"
    "ENTRY main {\n"
    "  x = f32[100] parameter(0)\n"
    "  zero = f32[] constant(0)\n"
    "  n = f32[] constant(100)\n"
    "  sum = f32[] reduce(x, zero), dimensions={0}, to_apply=add\n"
    "  mean = f32[] divide(sum, n)\n"
    "  means = f32[100] broadcast(mean), dimensions={}\n"
    "  centered = f32[100] subtract(x, means)\n"
    "  squares = f32[] dot(centered, centered), lhs_contracting_dims={0}, rhs_contracting_dims={0}\n"
    "  variance = f32[] divide(squares, n)\n"
    "  scale = f32[] rsqrt(variance)\n"
    "  scales = f32[100] broadcast(scale), dimensions={}\n"
    "  ROOT y = f32[100] multiply(centered, scales)\n"
    "}\n";

typedef struct {
    int lanes; /* of the unrolled sum, which forgets what is left over */
    float y[LENGTH];
    hlo_tensor result;
} toy;

static float unrolled_sum(const float *x, int lanes)
{
    float sums[8] = {0}, total = 0;

    for (int i = 0; i + lanes <= LENGTH; i += lanes)
        for (int lane = 0; lane < lanes; lane++)
            sums[lane] += x[i + lane];
    for (int lane = 0; lane < lanes; lane++)
        total += sums[lane];
    return total;
}

static hlo_status run_toy(void *user, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                          hlo_reply *reply, hlo_diag *diag)
{
    toy *t = user;
    const float *x = args[0].data;
    float mean = unrolled_sum(x, t->lanes) * (1.0F / LENGTH), squares[LENGTH];

    (void)module;
    (void)arg_count;
    (void)diag;
    for (int i = 0; i < LENGTH; i++)
        squares[i] = (x[i] - mean) * (x[i] - mean);

    float deviation = sqrtf(unrolled_sum(squares, t->lanes) / LENGTH);
    for (int i = 0; i < LENGTH; i++)
        t->y[i] = (x[i] - mean) / deviation;
    t->result = (hlo_tensor){HLO_F32, 1, args[0].dims, t->y};
    *reply = (hlo_reply){.outcome = HLO_BACKEND_RAN, .results = &t->result, .result_count = 1};
    return HLO_OK;
}

static hlo_status test(const hlo_module *module, const hlo_tensor *x, int lanes, hlo_diag *diag)
{
    toy t = {.lanes = lanes};
    hlo_diff_options options = {.size = sizeof options, .skips_locating = 1};
    hlo_finding *finding;
    hlo_status status = hlo_diff(module, x, 1, &(hlo_backend){run_toy, &t}, &options, &finding, diag);

    if (status != HLO_OK)
        return status;

    const hlo_result_verdict *y = hlo_verdict_result(finding->verdict, 0);
    if (finding->is_fault)
        printf("%d lanes: wrong: %s; y[%d] is %g, but must lie from %g to %g\n", lanes, y->pattern, (int)y->index,
               t.y[y->index], y->low, y->high);
    else
        printf("%d lanes: right\n", lanes);
    hlo_finding_free(finding);
    return HLO_OK;
}

int main(void)
{
    float data[LENGTH];
    hlo_tensor x = HLO_TENSOR(HLO_F32, data, LENGTH);
    hlo_module *module = NULL;
    hlo_diag diag;
    int failed = hlo_module_read(NULL, model, strlen(model), NULL, &module, &diag) ||
                 hlo_random_args(module, &x, 1, NULL, &diag) || test(module, &x, 4, &diag) ||
                 test(module, &x, 8, &diag);

    if (failed)
        fprintf(stderr, "%s\n", diag.message);
    hlo_module_free(module);
    return failed;
}
