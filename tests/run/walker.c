/* Pausing, cancelling and observing a run, through calls that are not inlined and through several processes. */
#include <stdlib.h>
#include <string.h>

#include "base/diag.h"
#include "support/evaluate.h"

enum { ADDS = 60, TEXT_SIZE = 8192 };

typedef struct {
    int before, after, adds, cancel_at;
    volatile int cancel;
} tally;

static hlo_status count_before(void *user, const hlo_step *step, hlo_diag *diag)
{
    tally *t = user;
    hlo_step_info info;

    (void)diag;
    hlo_step_describe(step, &info, sizeof info);
    t->adds += strcmp(info.name, "sum") == 0;
    t->cancel = ++t->before == t->cancel_at;
    return HLO_OK;
}

static hlo_status count_after(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)step;
    (void)diag;
    ((tally *)user)->after++;
    return HLO_OK;
}

/* Each of two replicas twice calls a function, too long to inline, that multiplies by ADDS + 1 and sums the two. */
static hlo_program *prepare_calls(void)
{
    char text[TEXT_SIZE] =
        "HloModule m\nadd { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"
        "f { v0 = s32[] parameter(0)\n";
    hlo_module *module = NULL;
    hlo_program *program = NULL;

    for (int i = 0; i < ADDS; i++)
        hlo_append(text, sizeof text, "v%d = s32[] add(v%d, v0)\n", i + 1, i);
    hlo_append(text, sizeof text,
               "ROOT sum = s32[] all-reduce(v%d), to_apply=add }\n"
               "ENTRY e { x = s32[] parameter(0) y = s32[] call(x), to_apply=f ROOT z = s32[] call(y), to_apply=f }",
               ADDS);
    ck_assert_int_eq(hlo_module_read(NULL, text, strlen(text), NULL, &module, NULL), HLO_OK);
    ck_assert_int_eq(
        hlo_prepare(module, &(hlo_prepare_options){sizeof(hlo_prepare_options), .replicas = 2}, &program, NULL),
        HLO_OK);
    hlo_module_free(module);
    return program;
}

/* Gives how many times the run was resumed. */
static int run_calls(uint64_t max_steps, tally *t, hlo_status expected)
{
    hlo_program *program = prepare_calls();
    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);
    int32_t in[] = {1, 2}, out[2] = {0};
    int64_t dims[] = {2};
    hlo_run_options options = {sizeof options,      t, count_before, count_after, .max_steps = max_steps,
                               .cancel = &t->cancel};
    int resumed = 0;

    hlo_status status = hlo_run(program, arena, size, &(hlo_tensor){HLO_S32, 1, dims, in}, 1,
                                &(hlo_tensor){HLO_S32, 1, dims, out}, 1, &options, NULL);
    for (; status == HLO_PAUSED; resumed++)
        status = hlo_resume(program, arena, &options, NULL);
    ck_assert_int_eq(status, expected);
    ck_assert(status != HLO_OK || (out[0] == 6 * (ADDS + 1) * (ADDS + 1) && out[1] == out[0]));
    ck_assert_int_eq(hlo_resume(program, arena, &options, NULL), HLO_INVALID);
    free(arena);
    hlo_program_free(program);
    return resumed;
}

START_TEST(pausing_changes_nothing)
{
    tally whole = {0}, paused = {0};

    ck_assert_int_eq(run_calls(0, &whole, HLO_OK), 0);
    ck_assert_int_ge(run_calls((uint64_t)_i, &paused, HLO_OK), 4 * ADDS / _i);
    ck_assert_int_eq(whole.adds, 4);
    ck_assert_int_eq(whole.before, whole.after);
    ck_assert(paused.adds == 4 && paused.before == whole.before && paused.after == whole.after);
}
END_TEST

START_TEST(cancelling_stops_at_the_next_step)
{
    tally t = {.cancel_at = 1 + 37 * _i};

    run_calls(0, &t, HLO_CANCELLED);
    ck_assert_int_eq(t.before, t.cancel_at);
}
END_TEST

TESTS(walker)
{
    tcase_add_loop_test(tc, pausing_changes_nothing, 1, 5);
    tcase_add_loop_test(tc, cancelling_stops_at_the_next_step, 0, 6);
}
