/* A client's options, and runs on several devices. */
#define _POSIX_C_SOURCE 200809L
#include "pjrt/harness.h"

START_TEST(options_override_the_environment)
{
    PJRT_NamedValue options[] = {text_option("num_devices", "2"), text_option("platform_name", "cpu"),
                                 text_option("kernels", "reference"), int_option("colour", 1)};

    ck_assert_str_eq(CALL(Client_PlatformName, .client = client).platform_name, "hlo");
    ck_assert(!setenv("HLO_DEVICES", "3", 1) && !setenv("HLO_KERNELS", "tile", 1));
    for (size_t count = 0; count <= 3; count += 3) {
        PJRT_Client *other = CALL(Client_Create, .create_options = options, .num_options = count).client;
        ck_assert_uint_eq(CALL(Client_Devices, .client = other).num_devices, count ? 2 : 3);
        ck_assert_str_eq(CALL(Client_PlatformName, .client = other).platform_name, count ? "cpu" : "hlo");
        ck_assert(strstr(CALL(Client_PlatformVersion, .client = other).platform_version, count ? "reference" : "tile"));
        REFUSED("another client", Client_CreateUninitializedBuffer, .client = other, .device = devices[0]);
        CALL(Client_Destroy, .client = other);
    }
    REFUSED("there is no option 'colour'", Client_Create, .create_options = options, .num_options = 4);
    REFUSED("neither a string nor an int64", Client_Create, .create_options = &(PJRT_NamedValue){0}, .num_options = 1);
    ck_assert(!setenv("HLO_KERNELS", "fast", 1));
    REFUSED("HLO_KERNELS must be reference or tile, not 'fast'", Client_Create, .num_options = 0);
    ck_assert(!setenv("HLO_DEVICES", "99999999999999999999999", 1));
    REFUSED("HLO_DEVICES must be from 1 to 4096", Client_Create, .num_options = 0);
    ck_assert(!unsetenv("HLO_DEVICES") && !unsetenv("HLO_KERNELS"));
}
END_TEST

/* Takes the arguments. */
static void run_on_all(PJRT_LoadedExecutable *loaded, size_t count, PJRT_Buffer **arguments, PJRT_Buffer **results)
{
    PJRT_Buffer *const *argument_lists[4], **output_lists[4];
    PJRT_Event *done[4];

    for (size_t d = 0; d < count; d++) {
        argument_lists[d] = &arguments[d];
        output_lists[d] = &results[d];
    }
    CALL(LoadedExecutable_Execute, .executable = loaded, .argument_lists = argument_lists, .num_devices = count,
         .num_args = 1, .output_lists = output_lists, .device_complete_events = done);
    for (size_t d = 0; d < count; d++) {
        CALL(Event_Await, .event = done[d]);
        CALL(Event_Destroy, .event = done[d]);
        destroy(arguments[d]);
    }
    unload(loaded);
}

START_TEST(replicas_run_on_their_assigned_devices)
{
    PJRT_LoadedExecutable *loaded =
        compile("ENTRY e { x = s32[1] parameter(0) ROOT r = s32[2] all-gather(x), dimensions={0} }",
                BYTES("\x1a\x0c\x4a\x0a\x08\x02\x10\x01\x1a\x04\x0a\x02\x03\x01"));
    PJRT_Buffer *results[2];

    run_on_all(loaded, 2, (PJRT_Buffer *[]){vector(3, INTS(5)), vector(1, INTS(6))}, results);
    for (int i = 0; i < 2; i++) {
        assert_holds(results[i], INTS(5, 6));
        ck_assert(CALL(Buffer_Device, .buffer = results[i]).device == devices[i ? 1 : 3]);
        destroy(results[i]);
    }
}
END_TEST

#define MESH "!t = tensor<2x2xi32> module attributes {mhlo.num_partitions = 4} { sdy.mesh @m = <[\"a\"=2, \"b\"=2]> "
#define FROM_ELEMENTS "func.func @main(%x: !t {sdy.sharding = #sdy.sharding<@m, [{\"a\"}, {\"b\"}]>}) -> "

/* Each takes [[0, 1], [2, 3]] with element i on device i. */
static const struct {
    const char *text;
    size_t count;
    int32_t parts[4][4];
} shardings[] = {
    {MESH FROM_ELEMENTS "(!t {sdy.sharding = #sdy.sharding<@m, [{\"b\"}, {\"a\"}]>}) { return %x : !t } }",
     1,
     {{0}, {2}, {1}, {3}}},
    {MESH FROM_ELEMENTS "(!t {sdy.sharding = #sdy.sharding<@m, [{}, {\"b\"}]>}) { return %x : !t } }",
     2,
     {{0, 2}, {1, 3}, {0, 2}, {1, 3}}},
    {MESH FROM_ELEMENTS "(!t {sdy.sharding = #sdy.sharding<@m, [{}, {}]>}) { return %x : !t } }",
     4,
     {{0, 1, 2, 3}, {0, 1, 2, 3}, {0, 1, 2, 3}, {0, 1, 2, 3}}},
    {MESH FROM_ELEMENTS "!t { %y = sdy.sharding_constraint %x <@m, [{\"a\"}, {}]> : !t return %y : !t } }",
     2,
     {{0, 1}, {0, 1}, {2, 3}, {2, 3}}},
    {MESH FROM_ELEMENTS "!t { %y = stablehlo.transpose %x, dims = [1, 0] : (!t) -> !t return %y : !t } }",
     1,
     {{0}, {1}, {2}, {3}}},
    /* An open result is split as the dimensions that it comes from, as far as the devices reach. */
    {MESH FROM_ELEMENTS "!t { %y = stablehlo.dot_general %x, %x, contracting_dims = [1] x [1] : (!t, !t) -> !t "
                        "return %y : !t } }",
     2,
     {{1, 3}, {1, 3}, {3, 13}, {3, 13}}},
    {MESH FROM_ELEMENTS "!t { %y = sdy.sharding_constraint %x <@m, [{}, {?}]> : !t %z = stablehlo.negate %y : !t "
                        "return %z : !t } }",
     2,
     {{0, -2}, {-1, -3}, {0, -2}, {-1, -3}}},
    /* The first term of an unreduced result is the whole. */
    {MESH FROM_ELEMENTS "(!t {sdy.sharding = #sdy.sharding<@m, [{\"b\"}, {}], unreduced={\"a\"}>}) "
                        "{ return %x : !t } }",
     2,
     {{0, 1}, {2, 3}, {0, 0}, {0, 0}}},
    /* Here the four elements are the terms of one, and then two terms each of two. */
    {"ENTRY e { x = s32[1,1] parameter(0), sharding={unreduced} ROOT y = s32[1,1] negate(x) }",
     1,
     {{-6}, {-6}, {-6}, {-6}}},
    {"ENTRY e { x = s32[2,1] parameter(0), sharding={devices=[2,1,2]<=[2,2]T(1,0) last_tile_dims={unreduced}} "
     "ROOT y = s32[2,1] negate(x), sharding={replicated} }",
     2,
     {{-2, -4}, {-2, -4}, {-2, -4}, {-2, -4}}},
    {"ENTRY e { x = s32[2,2] parameter(0), sharding={devices=[2,2]<=[4]} "
     "ROOT y = (s32[2,2]) tuple(x), sharding={{devices=[1,2,2]<=[2,2]T(1,0) last_tile_dim_replicate}} }",
     2,
     {{0, 2}, {1, 3}, {0, 2}, {1, 3}}},
    /* Tiles past the end are zeros. */
    {"ENTRY e { x = s32[2,2] parameter(0), sharding={devices=[2,2]0,1,2,3} "
     "ROOT y = s32[2,2] negate(x), sharding={devices=[4,1]3,2,1,0} }",
     2,
     {{0, 0}, {0, 0}, {-2, -3}, {0, -1}}},
};

START_TEST(partitions_hold_tiles)
{
    PJRT_Buffer *arguments[4], *results[4];

    for (int d = 0; d < 4; d++)
        arguments[d] = matrix(d, 1, INTS(d));
    run_on_all(compile(shardings[_i].text, FOUR_PARTITIONS), 4, arguments, results);
    for (int d = 0; d < 4; d++) {
        assert_holds(results[d], shardings[_i].parts[d], shardings[_i].count);
        destroy(results[d]);
    }
}
END_TEST

START_TEST(threads_share_a_product)
{
    enum { N = 192 };
    static int32_t elements[N * N], product[N * N];
    PJRT_NamedValue options[] = {int_option("threads", 3), int_option("threads", 0)};

    close_client();
    REFUSED("threads must be from 1 to", Client_Create, .create_options = options, .num_options = 2);
    client = CALL(Client_Create, .create_options = options, .num_options = 1).client;
    devices = CALL(Client_Devices, .client = client).devices;
    for (int i = 0; i < N * N; i++)
        elements[i] = i / N;

    PJRT_LoadedExecutable *loaded =
        compile("ENTRY e { x = s32[192,192] parameter(0) "
                "ROOT y = s32[192,192] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={1} }",
                NO_OPTIONS);
    PJRT_Buffer *x = matrix(0, N, elements, N * N), *y = run_unary(loaded, x);
    CALL(Buffer_ToHostBuffer, .src = y, .dst = product, .dst_size = sizeof product);
    for (int i = 0; i < N * N; i++)
        elements[i] = N * (i / N) * (i % N);
    ck_assert_mem_eq(product, elements, sizeof product);
    destroy(x);
    destroy(y);
    unload(loaded);
}
END_TEST

START_TEST(a_portable_executable_runs_where_it_is_told)
{
    PJRT_LoadedExecutable *loaded = compile(DOUBLE(""), BYTES("\x20\x01"));
    PJRT_Buffer *x = vector(2, INTS(1, 2)), *y, *const *arguments = &x, **outputs = &y;

    assert_error(try_run(loaded, NULL, &x, 1, &y), "needs an execute_device");
    CALL(LoadedExecutable_Execute, .executable = loaded, .argument_lists = &arguments, .num_devices = 1, .num_args = 1,
         .output_lists = &outputs, .execute_device = devices[2]);
    assert_holds(y, INTS(2, 4));
    destroy(x);
    destroy(y);
    unload(loaded);
}
END_TEST

TESTS(devices)
{
    tcase_add_checked_fixture(tc, open_client, close_client);
    tcase_add_test(tc, options_override_the_environment);
    tcase_add_test(tc, replicas_run_on_their_assigned_devices);
    ADD_TABLE_TEST(tc, partitions_hold_tiles, shardings);
    tcase_add_test(tc, threads_share_a_product);
    tcase_add_test(tc, a_portable_executable_runs_where_it_is_told);
}
