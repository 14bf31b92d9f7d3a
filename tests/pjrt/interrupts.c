/* Ctrl-C during a run. The module's own custom call raises the signal, so nothing hangs on timing. */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>

#include <hlo/hlo.h>

#include "pjrt/harness.h"

/* Counts to 100,000 after the call. */
static const char module[] =
    "below { i = s32[1] parameter(0) n = s32[1] constant({100000}) b = pred[1] compare(i, n), direction=LT "
    "ROOT r = pred[] reshape(b) }"
    "step { i = s32[1] parameter(0) one = s32[1] constant({1}) ROOT r = s32[1] add(i, one) }"
    "ENTRY e { x = s32[1] parameter(0) y = s32[1] custom-call(x), custom_call_target=\"press\" "
    "ROOT r = s32[1] while(y), condition=below, body=step }";

static volatile sig_atomic_t heard;
static int presses;

static void hear(int number)
{
    (void)number;
    heard++;
}

static hlo_status press(void *context, const char *target, const char *config, size_t config_size,
                        const hlo_tensor *operands, size_t operand_count, const hlo_tensor *results,
                        size_t result_count, hlo_diag *diag)
{
    (void)context;
    (void)target;
    (void)config;
    (void)config_size;
    (void)operands;
    (void)operand_count;
    (void)result_count;
    (void)diag;
    *(int32_t *)results->data = 0;
    for (int i = 0; i < presses; i++)
        raise(SIGINT);
    return HLO_OK;
}

static int says_yes(void)
{
    return 1;
}

static const struct {
    bool is_ignored, is_handled_by_client;
    int presses;
    bool ends_the_run;
} interrupts[] = {
    {false, false, 0, false}, {false, false, 1, true}, {false, true, 1, false},
    {false, true, 2, true},   {true, false, 2, false},
};

START_TEST(ctrl_c)
{
    PJRT_NamedValue options[] = {int_option("custom_call", (int64_t)(uintptr_t)press),
                                 int_option("handles_interrupts", (int64_t)(uintptr_t)says_yes)};
    struct sigaction own = {.sa_handler = interrupts[_i].is_ignored ? SIG_IGN : hear}, earlier, afterwards;
    PJRT_Buffer *y;

    client =
        CALL(Client_Create, .create_options = options, .num_options = 1 + interrupts[_i].is_handled_by_client).client;
    devices = CALL(Client_Devices, .client = client).devices;
    sigaction(SIGINT, &own, &earlier);
    heard = 0;
    presses = interrupts[_i].presses;

    PJRT_LoadedExecutable *loaded = compile(module, NO_OPTIONS);
    PJRT_Buffer *x = vector(0, INTS(0)), *const *arguments = &x, **outputs = &y;
    PJRT_Event *done;
    CALL(LoadedExecutable_Execute, .executable = loaded, .argument_lists = &arguments, .num_devices = 1, .num_args = 1,
         .output_lists = &outputs, .device_complete_events = &done);
    if (interrupts[_i].ends_the_run) {
        REFUSED("Ctrl-C", Event_Await, .event = done);
        REFUSED("Ctrl-C", Buffer_ToHostBuffer, .src = y, .dst = &(int32_t){0}, .dst_size = sizeof(int32_t));
    } else {
        CALL(Event_Await, .event = done);
        assert_holds(y, INTS(100000));
    }
    ck_assert_int_eq(heard, interrupts[_i].is_ignored ? 0 : presses);
    CALL(Event_Destroy, .event = done);
    destroy(y);

    /* The next run starts afresh. */
    presses = 0;
    y = run_unary(loaded, x);
    assert_holds(y, INTS(100000));
    sigaction(SIGINT, &earlier, &afterwards);
    ck_assert(afterwards.sa_handler == own.sa_handler);
    destroy(y);
    destroy(x);
    unload(loaded);
    close_client();
}
END_TEST

TESTS(interrupts)
{
    ADD_TABLE_TEST(tc, ctrl_c, interrupts);
}
