/* Sends, recvs and custom calls. */
#include <hlo/hlo.h>
#include <pthread.h>

#include "pjrt/harness.h"

static const char echo[] = "ENTRY e { x = s32[2] parameter(0) t = token[] after-all() "
                           "s = (s32[2], u32[], token[]) send(x, t), channel_id=1, is_host_transfer=true "
                           "sent = token[] send-done(s), channel_id=1, is_host_transfer=true "
                           "r = (s32[2], u32[], token[]) recv(sent), channel_id=2, is_host_transfer=true "
                           "got = (s32[2], token[]) recv-done(r), channel_id=2, is_host_transfer=true "
                           "ROOT y = s32[2] get-tuple-element(got), index=0 }";

typedef struct {
    int32_t elements[2];
    int count; /* to give back, in reverse; -1 refuses the send */
    PJRT_CopyToDeviceStream *stream;
    pthread_t thread;
} mailbox;

static PJRT_Error *take(PJRT_Chunk *chunk, PJRT_CallbackError *fail, size_t total, bool is_done, void *user)
{
    mailbox *box = user;

    ck_assert(is_done && total == sizeof box->elements && chunk->size == total);
    memcpy(box->elements, chunk->data, total);
    chunk->deleter(chunk->data, chunk->deleter_arg);
    return box->count < 0 ? (*fail)(PJRT_Error_Code_NOT_FOUND, "no thanks", 9) : NULL;
}

static void *fill(void *user)
{
    mailbox *box = user;

    REFUSED("exceeds the 8 that remain", CopyToDeviceStream_AddChunk, .stream = box->stream,
            .chunk = &(PJRT_Chunk){.data = (char[12]){0}, .size = 12});
    for (int i = 0; i < box->count; i++)
        CALL(CopyToDeviceStream_AddChunk, .stream = box->stream,
             .chunk = &(PJRT_Chunk){.data = &box->elements[1 - i], .size = 4});
    CALL(CopyToDeviceStream_Destroy, .stream = box->stream);
    return NULL;
}

static void give_later(PJRT_CopyToDeviceStream *stream, void *user)
{
    mailbox *box = user;

    box->stream = stream;
    ck_assert_int_eq(pthread_create(&box->thread, NULL, fill, box), 0);
}

static const struct {
    int count;
    int64_t channel;
    const char *error;
} exchanges[] = {{2, 2, NULL}, {1, 2, "gave 4 of 8 bytes"}, {-1, 2, "no thanks"}, {2, 7, "no callback for channel 2"}};

START_TEST(send_and_recv)
{
    mailbox box = {.count = exchanges[_i].count};
    PJRT_SendCallbackInfo *sends = &(PJRT_SendCallbackInfo){1, &box, take};
    PJRT_RecvCallbackInfo *recvs = &(PJRT_RecvCallbackInfo){exchanges[_i].channel, &box, give_later};
    PJRT_ExecuteOptions options = {sizeof options, .send_callbacks = &sends, .recv_callbacks = &recvs,
                                   .num_send_ops = 1, .num_recv_ops = 1};
    PJRT_LoadedExecutable *loaded = compile(echo, NO_OPTIONS);
    PJRT_Buffer *x = vector(0, INTS(3, 4)), *y = NULL;
    PJRT_Error *error = try_run(loaded, &options, &x, 1, &y);

    if (box.stream)
        pthread_join(box.thread, NULL);
    if (exchanges[_i].error) {
        assert_error(error, exchanges[_i].error);
    } else {
        assert_ok(error);
        assert_holds(y, INTS(4, 3));
    }
    destroy(x);
    destroy(y);
    unload(loaded);
}
END_TEST

/* Adds one to its operand, and counts its calls. */
static hlo_status increment(void *calls, const char *target, const char *config, size_t config_size,
                            const hlo_tensor *operands, size_t operand_count, const hlo_tensor *results,
                            size_t result_count, hlo_diag *diag)
{
    (void)config;
    (void)config_size;
    (void)diag;
    if (strcmp(target, "increment") != 0 || operand_count != 1 || result_count != 1)
        return HLO_UNSUPPORTED;
    *(int32_t *)results[0].data = *(int32_t *)operands[0].data + 1;
    ++*(int *)calls;
    return HLO_OK;
}

#define SUM_OVER_FOUR(sharding)                                                                                        \
    "!t = tensor<i32> module attributes {mhlo.num_partitions = 4} { sdy.mesh @one = <[], device_ids=[2]> "             \
    "func.func @main() -> !t { %0 = stablehlo.partition_id : tensor<ui32> "                                            \
    "%1 = stablehlo.convert %0 : (tensor<ui32>) -> !t "                                                                \
    "%2 = stablehlo.custom_call @increment(%1) {has_side_effect = true" sharding "} : (!t) -> !t "                     \
    "%3 = \"stablehlo.all_reduce\"(%2) ({ ^bb0(%a: !t, %b: !t): %c = stablehlo.add %a, %b : !t stablehlo.return %c : " \
    "!t })"                                                                                                            \
    "{replica_groups = dense<[[0, 1, 2, 3]]> : tensor<1x4xi64>, use_global_device_ids, "                               \
    "channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (!t) -> !t return %3 : !t } }"

static const struct {
    const char *text;
    int calls, sum;
} placed_calls[] = {
    {SUM_OVER_FOUR(""), 4, 1 + 2 + 3 + 4},
    {SUM_OVER_FOUR(", mhlo.sharding = \"{maximal device=1}\""), 1, 4 * 2},
    {SUM_OVER_FOUR(", sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>"), 1, 4 * 3},
};

START_TEST(a_custom_call_happens_where_it_is_placed)
{
    PJRT_NamedValue options[] = {int_option("num_devices", 4),
                                 int_option("custom_call", (int64_t)(uintptr_t)increment)};
    const PJRT_FFI_Extension *ffi = extension(PJRT_Extension_Type_FFI);
    PJRT_ExecuteOptions execute = {sizeof execute, .context = CALL(ExecuteContext_Create, .context = NULL).context};
    PJRT_Buffer *results[4], **output_lists[] = {results, results + 1, results + 2, results + 3};
    int calls = 0;

    close_client();
    client = CALL(Client_Create, .create_options = options, .num_options = 2).client;
    assert_ok(ffi->user_data_add(ARGS(FFI_UserData_Add, .context = execute.context, .user_data = {1, &calls})));

    PJRT_LoadedExecutable *loaded = compile(placed_calls[_i].text, FOUR_PARTITIONS);
    CALL(LoadedExecutable_Execute, .executable = loaded, .options = &execute, .num_devices = 4,
         .output_lists = output_lists);
    ck_assert_int_eq(calls, placed_calls[_i].calls);
    for (int d = 0; d < 4; d++) {
        assert_holds(results[d], INTS(placed_calls[_i].sum));
        destroy(results[d]);
    }
    CALL(ExecuteContext_Destroy, .context = execute.context);
    unload(loaded);
}
END_TEST

typedef struct {
    PJRT_LoadedExecutable *loaded;
    PJRT_Buffer *argument;
    PJRT_ExecuteContext *context;
    int calls;
} belongings;

static hlo_status destroy_all_and_increment(void *user, const char *target, const char *config, size_t config_size,
                                            const hlo_tensor *operands, size_t operand_count, const hlo_tensor *results,
                                            size_t result_count, hlo_diag *diag)
{
    belongings *own = user;

    if (own->calls == 0) {
        unload(own->loaded);
        destroy(own->argument);
        CALL(ExecuteContext_Destroy, .context = own->context);
    }
    return increment(&own->calls, target, config, config_size, operands, operand_count, results, result_count, diag);
}

START_TEST(a_run_outlasts_what_a_callback_destroys)
{
    PJRT_NamedValue option = int_option("custom_call", (int64_t)(uintptr_t)destroy_all_and_increment);
    const PJRT_FFI_Extension *ffi = extension(PJRT_Extension_Type_FFI);
    PJRT_Buffer *result;

    close_client();
    client = CALL(Client_Create, .create_options = &option, .num_options = 1).client;
    devices = CALL(Client_Devices, .client = client).devices;

    belongings own = {compile("ENTRY e { x = s32[1] parameter(0) "
                              "y = s32[1] custom-call(x), custom_call_target=\"increment\" "
                              "z = s32[1] custom-call(y), custom_call_target=\"increment\" ROOT r = s32[1] add(x, z) }",
                              NO_OPTIONS),
                      vector(0, INTS(20)), CALL(ExecuteContext_Create, .context = NULL).context, 0};
    PJRT_ExecuteOptions options = {sizeof options, .context = own.context};
    assert_ok(ffi->user_data_add(ARGS(FFI_UserData_Add, .context = own.context, .user_data = {1, &own})));
    assert_ok(try_run(own.loaded, &options, &own.argument, 1, &result));
    assert_holds(result, INTS(42));
    destroy(result);
}
END_TEST

TESTS(callbacks)
{
    tcase_add_checked_fixture(tc, open_client, close_client);
    ADD_TABLE_TEST(tc, send_and_recv, exchanges);
    ADD_TABLE_TEST(tc, a_custom_call_happens_where_it_is_placed, placed_calls);
    tcase_add_test(tc, a_run_outlasts_what_a_callback_destroys);
}
