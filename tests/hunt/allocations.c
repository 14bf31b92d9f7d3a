/* Fails the Nth allocation, for every N, through generating and reducing. */
#include "graph/module.h"
#include "support/failing.h"
#include "support/suite.h"

#include <hlo/hlo.h>

static hlo_status generate(const hlo_config *config, const void *seed, hlo_diag *diag)
{
    hlo_test_case *c = NULL;
    hlo_status status = hlo_generate(config, *(const uint64_t *)seed, NULL, &c, diag);

    hlo_test_case_free(c);
    return status;
}

START_TEST(generating_survives)
{
    for (uint64_t seed = 0; seed < 150; seed++)
        fail_each_allocation(generate, &seed);
}
END_TEST

static hlo_status crash_on_op(void *op, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                              hlo_reply *reply, hlo_diag *diag)
{
    (void)args;
    (void)arg_count;
    (void)diag;
    reply->outcome = HLO_BACKEND_COMPILED;
    for (size_t i = 1; i < module->store.instrs.count; i++)
        if (module->store.instrs.at[i].op == *(const hlo_opcode *)op)
            reply->outcome = HLO_BACKEND_CRASHED;
    return HLO_OK;
}

#define LOOP                                                                                                 \
    "!t = tensor<2xi32> func.func @main(%a: !t) -> !t { %w:2 = stablehlo.while(%x = %a, %y = %a) : !t, !t\n" \
    "cond { %c = stablehlo.constant dense<false> : tensor<i1> stablehlo.return %c : tensor<i1> }\n"          \
    "do { %n = stablehlo.not %y : !t stablehlo.return %n, %x : !t, !t } return %w#0 : !t }"

/* Between them they take every edit. */
static const struct {
    const char *text;
    hlo_opcode needed;
} modules[] = {
    {"HloModule m ENTRY e { x = s32[2] parameter(0) y = s32[2] negate(x) ROOT z = s32[2] not(y) }", HLO_OP_NOT},
    {LOOP, HLO_OP_NOT},
    {LOOP, HLO_OP_WHILE},
};

typedef struct {
    hlo_module *module;
    hlo_backend backend;
    hlo_reduce_options options;
} reduction;

static hlo_status reduce(const hlo_config *config, const void *subject, hlo_diag *diag)
{
    const reduction *task = subject;
    hlo_tensor arg = HLO_TENSOR(HLO_S32, ((int32_t[]){3, 4}), 2);
    hlo_test_case *small = NULL;
    hlo_status status = hlo_reduce(task->module, &arg, 1, &task->backend, &task->options, &small, NULL, diag);

    (void)config;
    hlo_test_case_free(small);
    return status;
}

START_TEST(reducing_survives)
{
    const char *text = modules[_i].text;
    reduction task = {.backend = {crash_on_op, (void *)&modules[_i].needed},
                      .options = {.size = sizeof task.options, .ignores_values = _i > 0}};

    ck_assert_int_eq(hlo_module_read(failing_config(), text, strlen(text), NULL, &task.module, NULL), HLO_OK);
    fail_each_allocation(reduce, &task);
    hlo_module_free(task.module);
}
END_TEST

TESTS(allocations)
{
    tcase_add_test(tc, generating_survives);
    ADD_TABLE_TEST(tc, reducing_survives, modules);
}
