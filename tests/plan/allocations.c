/* Fails the Nth allocation, for every N, through reading, building, preparing, packing and running. */
#include <stdlib.h>
#include <string.h>

#include "support/failing.h"
#include "support/suite.h"

#define ADD "HloModule m\nadd { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"

/* Each gives the s32 6. */
static const char *const modules[] = {
    ADD "less { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = pred[] compare(a, b), direction=LT }\n"
        "stop { s = s32[<=8] parameter(0) ROOT c = pred[] constant(false) } same { ROOT s = s32[<=8] parameter(0) }\n"
        "ENTRY e { x = s32[2,2] constant({{1, 9}, {2, 9}}) n = s32[] constant(1) z = s32[] constant(0)\n"
        "m = s32[2,<=2] set-dimension-size(x, n), dimensions={1} v = s32[<=4] reshape(m)\n"
        "b = s32[<=4] reverse(v), dimensions={0} c = s32[<=8] concatenate(v, b), dimensions={0}\n"
        "s = s32[<=8] sort(c), dimensions={0}, to_apply=less w = s32[<=8] while(s), condition=stop, body=same\n"
        "ROOT r = s32[] reduce(w, z), dimensions={0}, to_apply=add }",
    ADD "ENTRY e { x = s32[4] iota(), iota_dimension=0\n"
        "s = s32[4] custom-call(x), custom_call_target=\"Sharding\", sharding={devices=[4]3,2,1,0}\n"
        "t = s32[1] custom-call(s), custom_call_target=\"SPMDFullToShardShape\" u = s32[] reshape(t)\n"
        "ROOT r = s32[] all-reduce(u), replica_groups={{0,1,2,3}}, channel_id=1, use_global_device_ids=true, "
        "to_apply=add }",
    "func.func @main() -> tensor<i32> { %k = stablehlo.constant dense<1> : tensor<i32>\n"
    "%a = stablehlo.constant dense<[3]> : tensor<1xi32> %b = stablehlo.constant dense<[4]> : tensor<1xi32>\n"
    "%n = stablehlo.add %a, %b : tensor<1xi32> %x = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> "
    "tensor<?xi32>\n"
    "%t:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<?xi32>, tensor<i32>) -> "
    "(tensor<?xi32>, tensor<?xi32>)\n"
    "%r = stablehlo.reshape %t#0 : (tensor<?xi32>) -> tensor<i32> return %r : tensor<i32> }",
};

static void assert_runs_without_allocating(const hlo_program *program)
{
    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);
    long calls = allocation_count();
    int32_t result = 0;

    ck_assert_int_eq(hlo_run(program, arena, size, NULL, 0, &(hlo_tensor){HLO_S32, 0, NULL, &result}, 1, NULL, NULL),
                     HLO_OK);
    ck_assert(result == 6 && allocation_count() == calls);
    free(arena);
}

static hlo_status read_prepare_and_run(const hlo_config *config, const void *text, hlo_diag *diag)
{
    hlo_module *module = NULL;
    hlo_program *program = NULL;
    hlo_status status = hlo_module_read(config, text, strlen(text), NULL, &module, diag);

    if (status == HLO_OK)
        status = hlo_prepare(module, NULL, &program, diag);
    if (status == HLO_OK)
        assert_runs_without_allocating(program);
    hlo_program_free(program);
    hlo_module_free(module);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    fail_each_allocation(read_prepare_and_run, modules[_i]);
}
END_TEST

static hlo_status discard(void *user, const void *bytes, size_t size)
{
    (void)user;
    (void)bytes;
    (void)size;
    return HLO_OK;
}

/* The generator builds through the public builder. */
static hlo_status build_prepare_and_pack(const hlo_config *config, const void *seed, hlo_diag *diag)
{
    hlo_prepare_options options = {.size = sizeof options,
                                   .kernels = hlo_instruction_set(0) ? HLO_KERNELS_TILE : HLO_KERNELS_REFERENCE};
    hlo_test_case *generated = NULL;
    hlo_program *program = NULL;
    hlo_status status = hlo_generate(config, *(const uint64_t *)seed, NULL, &generated, diag);

    if (status == HLO_OK)
        status = hlo_prepare(hlo_test_case_module(generated), &options, &program, diag);
    if (status == HLO_OK)
        status = hlo_program_write(config, program, discard, NULL, diag);
    if (status == HLO_OK)
        status = hlo_program_write_c(config, program, NULL, discard, NULL, diag);
    hlo_program_free(program);
    hlo_test_case_free(generated);
    return status;
}

START_TEST(so_may_any_on_the_way_to_an_image)
{
    fail_each_allocation(build_prepare_and_pack, &(uint64_t){(uint64_t)_i});
}
END_TEST

TESTS(allocations)
{
    tcase_add_loop_test(tc, so_may_any_on_the_way_to_an_image, 0, 20);
    ADD_TABLE_TEST(tc, every_allocation_may_fail, modules);
}
