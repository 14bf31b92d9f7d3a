/* Compiling, running on one device, and donating. */
#include "pjrt/harness.h"
#include "support/page.h"

static const struct {
    const char *text;
    bytes options;
    const char *error;
} refusals[] = {
    {"func.func @main(%x: tensor<f32>) { %y = stablehlo.not %x : tensor<f32> return }", {0}, "1:"},
    {"func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> { return %x : tensor<?xf32> }", {0}, "?"},
    {"sdy.mesh @m = <[\"a\"=4]> func.func @main(%x: tensor<f32> "
     "{sdy.sharding = #sdy.sharding<@m, [], unreduced=max{\"a\"}>}) { return }",
     {"\x1a\x04\x28\x04\x30\x01", 6},
     "cannot pass a parameter or a result with the sharding {unreduced=max}"},
    {DOUBLE("{mhlo.memory_kind = \"tape\"}"), {0}, "no memory of the kind 'tape'"},
    {DOUBLE("{mhlo.layout_mode = \"{0:T(8)}\"}"), {0}, "more than an order of dimensions"},
    {DOUBLE("{mhlo.layout_mode = \"{1,0}\"}"), {0}, "must list the 1 dimensions"},
    {DOUBLE(""), {"\x1a\x7f", 2}, "not a serialized CompileOptionsProto"},
    {DOUBLE(""), {"\x1a\x02\x20\x05", 4}, "there is no device 4: the client has 4"},
    {DOUBLE(""), {"\x1a\x04\x20\xff\xff\x7f", 6}, "not from 1 to 4096 devices"},
    {DOUBLE(""), {"\x1a\x0c\x4a\x0a\x08\x02\x10\x01\x1a\x04\x0a\x02\x01\x01", 14}, "has device 1 twice"},
    {DOUBLE(""), {"\x1a\x0b\x4a\x09\x08\x02\x10\x01\x1a\x03\x0a\x01\x01", 13}, "not one of 2 replicas by 1"},
    {DOUBLE("{mhlo.sharding = \"{devices=[2]0,1}\"}"),
     {"\x1a\x04\x28\x04\x30\x01", 6},
     "does not split a tensor of rank 1 among 4"},
    {DOUBLE("{mhlo.sharding = \"{devices=[4]0,1,2,2}\"}"), {"\x1a\x04\x28\x04\x30\x01", 6}, "does not split"},
    {DOUBLE("{mhlo.sharding = \"{manual}\"}"), {"\x1a\x04\x28\x04\x30\x01", 6}, "cannot pass"},
};

START_TEST(compile_refuses)
{
    PJRT_LoadedExecutable *loaded;

    assert_error(try_compile(refusals[_i].text, refusals[_i].options, &loaded), refusals[_i].error);
}
END_TEST

static const struct {
    const char *folder, *file, *format;
} forms[] = {
    {"tests/format/hlo", "program.pb", "hlo"},
    {"tests/format/mlir_fixtures", "quantized.1.0.0.mlirbc", "mlir"},
};

START_TEST(binary_forms_compile)
{
    page code = fixture_page(forms[_i].folder, forms[_i].file);
    PJRT_Program program = {sizeof program, NULL, code.text, code.size, "ptx", 3}, held = {0};

    REFUSED("not 'ptx'", Client_Compile, .client = client, .program = &program);
    program.format_size = strlen(program.format = forms[_i].format);

    PJRT_TopologyDescription *topology = CALL(Client_TopologyDescription, .client = client).topology;
    PJRT_Executable *executable = CALL(Compile, .topology = topology, .program = &program).executable;
    CALL(Executable_OptimizedProgram, .executable = executable, .program = &held);
    ck_assert_uint_eq(held.code_size, program.code_size);
    unload(CALL(Client_Load, .client = client, .executable = executable).loaded_executable);
    CALL(Executable_Destroy, .executable = executable);
}
END_TEST

START_TEST(execute_refuses)
{
    PJRT_LoadedExecutable *twice = compile(DOUBLE(DONATED), NO_OPTIONS);
    PJRT_Buffer *good = vector(0, INTS(1, 2)), *longer = vector(0, INTS(1, 2, 3)), *elsewhere = vector(1, INTS(1, 2));
    PJRT_Buffer *result, *const *list = &good;

    assert_error(try_run(twice, NULL, &good, 0, &result), "twice takes 1 arguments, but num_args is 0");
    assert_error(try_run(twice, NULL, NULL, 1, &result), "argument_lists has no list");
    assert_error(try_run(twice, NULL, &good, 1, NULL), "output_lists has no list");
    assert_error(try_run(twice, NULL, (PJRT_Buffer *[]){NULL}, 1, &result), "argument 0 is null");
    assert_error(try_run(twice, NULL, &longer, 1, &result), "argument 0 is s32[3], but twice expects s32[2]");
    assert_error(try_run(twice, NULL, &elsewhere, 1, &result),
                 "is on HloDevice(id=1), but is needed on HloDevice(id=0)");
    assert_error(
        try_run(twice, &(PJRT_ExecuteOptions){sizeof(PJRT_ExecuteOptions), .num_send_ops = 1}, &good, 1, &result),
        "have none for device 0");
    REFUSED("num_devices is 2", LoadedExecutable_Execute, .executable = twice, .argument_lists = &list,
            .num_devices = 2);
    /* A call that is refused takes no donation. */
    assert_holds(good, INTS(1, 2));
    assert_holds(longer, INTS(1, 2, 3));
    CALL(Buffer_Delete, .buffer = good);
    assert_error(try_run(twice, NULL, &good, 1, &result), "argument 0 has been deleted");
    CALL(LoadedExecutable_Delete, .executable = twice);
    assert_error(try_run(twice, NULL, &good, 1, &result), "the executable has been deleted");
    destroy(good);
    destroy(longer);
    destroy(elsewhere);
    unload(twice);
}
END_TEST

static uintptr_t address_of(PJRT_Buffer *buffer)
{
    return CALL(Buffer_UnsafePointer, .buffer = buffer).buffer_pointer;
}

static const struct {
    const char *text;
    bool is_in_place;
} donations[] = {
    {DOUBLE(DONATED), true},
    {DOUBLE("{jax.buffer_donor = true}"), false},
    {"HloModule m, input_output_alias={ {}: (0, {}) } ENTRY e { x = s32[2] parameter(0) ROOT y = s32[2] add(x, x) }",
     true},
};

START_TEST(donation)
{
    PJRT_LoadedExecutable *twice = compile(donations[_i].text, NO_OPTIONS);
    PJRT_Buffer *x = vector(0, INTS(1, 2)), *kept;
    PJRT_ExecuteOptions keeps = {sizeof keeps, .non_donatable_input_indices = (int64_t[]){0},
                                 .num_non_donatable_input_indices = 1};
    uintptr_t address = address_of(x);

    assert_ok(try_run(twice, &keeps, &x, 1, &kept));
    assert_holds(x, INTS(1, 2));

    PJRT_Buffer *y = run_unary(twice, x);
    ck_assert(CALL(Buffer_IsDeleted, .buffer = x).is_deleted);
    ck_assert((address_of(y) == address) == donations[_i].is_in_place);
    assert_holds(y, INTS(2, 4));
    assert_holds(kept, INTS(2, 4));
    destroy(x);
    destroy(y);
    destroy(kept);
    unload(twice);
}
END_TEST

START_TEST(a_donated_buffer_that_is_passed_twice_is_not_overwritten)
{
    PJRT_LoadedExecutable *loaded =
        compile("!t = tensor<2xi32> func.func @main(%x: !t " DONATED ", %y: !t) -> !t { %a = stablehlo.negate %x : !t "
                "%b = stablehlo.subtract %a, %y : !t return %b : !t }",
                NO_OPTIONS);
    PJRT_Buffer *x = vector(0, INTS(1, 2)), *result;

    assert_ok(try_run(loaded, NULL, (PJRT_Buffer *[]){x, x}, 2, &result));
    assert_holds(result, INTS(-2, -4));
    destroy(x);
    destroy(result);
    unload(loaded);
}
END_TEST

START_TEST(tokens_and_bounded_results)
{
    PJRT_LoadedExecutable *loaded =
        compile("ENTRY e { t = token[] parameter(0) x = s32[3] parameter(1) n = s32[] constant(2) "
                "y = s32[<=3] set-dimension-size(x, n), dimensions={0} ROOT r = (token[], s32[<=3]) tuple(t, y) }",
                NO_OPTIONS);
    PJRT_Buffer *arguments[] = {vector(0, NULL, 0), vector(0, INTS(4, 5, 6))}, *results[2];

    assert_ok(try_run(loaded, NULL, arguments, 2, results));
    ck_assert_int_eq(CALL(Buffer_ElementType, .buffer = results[0]).type, PJRT_Buffer_Type_TOKEN);
    assert_holds(results[1], INTS(4, 5));
    for (int i = 0; i < 2; i++) {
        destroy(arguments[i]);
        destroy(results[i]);
    }
    unload(loaded);
}
END_TEST

TESTS(executables)
{
    tcase_add_checked_fixture(tc, open_client, close_client);
    ADD_TABLE_TEST(tc, compile_refuses, refusals);
    ADD_TABLE_TEST(tc, binary_forms_compile, forms);
    tcase_add_test(tc, execute_refuses);
    ADD_TABLE_TEST(tc, donation, donations);
    tcase_add_test(tc, a_donated_buffer_that_is_passed_twice_is_not_overwritten);
    tcase_add_test(tc, tokens_and_bounded_results);
}
