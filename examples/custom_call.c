/* Gives the command the custom call @cube:
 *
 *     cc -shared -fPIC -Iinclude examples/custom_call.c -o custom_call.so
 *     hlo run examples/custom_call.mlir '[1, 2, 3]' --custom-calls custom_call.so
 *
 * It is not linked to libhlo, whose functions it finds in the command. */
#include <stdio.h>
#include <string.h>

#include <hlo/hlo.h>

HLO_API hlo_status hlo_custom_call(void *user, const hlo_step *step, hlo_diag *diag);

hlo_status hlo_custom_call(void *user, const hlo_step *step, hlo_diag *diag)
{
    hlo_step_info info;

    (void)user;
    hlo_step_describe(step, &info, sizeof info);
    if (strcmp(info.target, "cube") != 0)
        return HLO_UNSUPPORTED;

    /* A module can declare any types for a custom call, so they are checked here. */
    hlo_tensor x = {0}, y = {0};
    if (info.operand_count == 1 && info.result_count == 1) {
        x = hlo_step_operand(step, 0);
        y = hlo_step_result(step, 0);
    }
    if (x.dtype != HLO_F32 || y.dtype != HLO_F32 || hlo_tensor_count(&x) != hlo_tensor_count(&y)) {
        snprintf(diag->message, sizeof diag->message, "cube maps one f32 tensor to another of its size");
        return HLO_INVALID;
    }

    const float *from = x.data;
    float *to = y.data;
    for (int64_t i = 0; i < hlo_tensor_count(&x); i++)
        to[i] = from[i] * from[i] * from[i];
    return HLO_OK;
}
