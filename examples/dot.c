/* Builds dot(x, y) / 2 and runs it. */
#include <stdio.h>

#include <hlo/hlo.h>

int main(void)
{
    float x[] = {1, 2, 3}, y[] = {4, 5, 6}, two = 2, result;
    hlo_builder *b = hlo_builder_new(NULL);
    hlo_type vector = hlo_tensor_type(b, HLO_F32, 1, (int64_t[]){3}), scalar = hlo_tensor_type(b, HLO_F32, 0, NULL);

    hlo_begin_function(b, "main");
    hlo_value p = hlo_parameter(b, vector, "x"), q = hlo_parameter(b, vector, "y");
    hlo_value dot =
        hlo_op(b, "dot_general", HLO_VALUES(p, q),
               HLO_ATTRS(HLO_INTS("lhs_contracting_dimensions", 0), HLO_INTS("rhs_contracting_dimensions", 0)));
    hlo_value half = hlo_op(b, "divide", HLO_VALUES(dot, hlo_constant(b, scalar, &two, sizeof two)), NULL, 0);

    hlo_tensor args[] = {HLO_TENSOR(HLO_F32, x, 3), HLO_TENSOR(HLO_F32, y, 3)}, out = {HLO_F32, 0, NULL, &result};
    static uint64_t arena[512]; /* hlo_program_arena_size tells exactly how much a run needs */
    hlo_module *module = NULL;
    hlo_program *program = NULL;
    hlo_diag diag;
    int failed = hlo_builder_finish(b, hlo_end_function(b, &half, 1), &module, &diag) ||
                 hlo_prepare(module, NULL, &program, &diag) ||
                 hlo_run(program, arena, sizeof arena, args, 2, &out, 1, NULL, &diag);

    if (failed)
        fprintf(stderr, "%s\n", diag.message);
    else
        printf("dot(x, y) / 2 = %g\n", result);
    hlo_program_free(program);
    hlo_module_free(module);
    return failed;
}
