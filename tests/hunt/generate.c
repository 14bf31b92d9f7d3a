/* Generated modules are valid, cover the op table, and are the same on every target. */
#include "hunt/faulty.h"

static hlo_test_case *generate(uint64_t seed, const char *without)
{
    hlo_test_case *c = NULL;
    hlo_diag diag = {0};

    if (hlo_generate(NULL, seed, &(hlo_generate_options){.size = sizeof(hlo_generate_options), .without = without}, &c,
                     &diag) != HLO_OK)
        ck_abort_msg("seed %" PRIu64 ": %s", seed, diag.message);
    return c;
}

static void count_ops(uint64_t seeds, const char *without, int counts[HLO_OP_LIMIT])
{
    for (uint64_t seed = 0; seed < seeds; seed++) {
        hlo_test_case *c = generate(seed, without);
        const hlo_store *store = &hlo_test_case_module(c)->store;
        for (size_t i = 1; i < store->instrs.count; i++)
            counts[store->instrs.at[i].op]++;
        hlo_test_case_free(c);
    }
}

static const char *const excuses[HLO_OP_LIMIT] = {
    [HLO_OP_CUSTOM_CALL] = "what it means is up to the backend",
    [HLO_OP_RNG] = "the specification leaves its numbers open",
    [HLO_OP_SEND] = "it needs a host or another process",
    [HLO_OP_RECV] = "it needs a host or another process",
    [HLO_OP_INFEED] = "it needs a host",
    [HLO_OP_OUTFEED] = "it needs a host",
    [HLO_OP_MANUAL_COMPUTATION] = "it is made only for several devices, as devices.c tests",
    [HLO_OP_RUN_PARALLEL] = "only StableHLO's interpreter has it",
    [HLO_OP_RNG_GET_AND_UPDATE_STATE] = "backends get StableHLO, which cannot say it",
    [HLO_OP_STOCHASTIC_CONVERT] = "backends get StableHLO, which cannot say it",
    [HLO_OP_SCALED_DOT] = "backends get StableHLO, which cannot say it",
    [HLO_OP_RAGGED_ALL_TO_ALL] = "backends get StableHLO, which cannot say it",
};

START_TEST(every_op_is_generated_or_excused)
{
    int counts[HLO_OP_LIMIT] = {0};

    count_ops(5000, NULL, counts);
    for (int op = 1; op < HLO_OP_LIMIT; op++)
        if (hlo_ops[op].name && !hlo_op_is_internal((hlo_opcode)op))
            ck_assert_msg((counts[op] > 0) != (excuses[op] != NULL), "%s is generated %d times, and %s",
                          hlo_ops[op].name, counts[op],
                          excuses[op] ? "is in `excuses`"
                                      : "needs a row in lib/oracle/generate/recipes.def, or in `excuses`");
}
END_TEST

START_TEST(ops_and_types_can_be_left_out)
{
    int counts[HLO_OP_LIMIT] = {0};
    hlo_test_case *c;
    hlo_diag diag;

    count_ops(300, "stablehlo.pad,convert,c64,c128", counts);
    ck_assert(!counts[HLO_OP_PAD] && !counts[HLO_OP_CONVERT] && !counts[HLO_OP_COMPLEX] && counts[HLO_OP_SLICE]);
    ck_assert_int_eq(hlo_generate(NULL, 0,
                                  &(hlo_generate_options){.size = sizeof(hlo_generate_options), .without = "pad,float"},
                                  &c, &diag),
                     HLO_INVALID);
    ck_assert_ptr_nonnull(strstr(diag.message, "'float' is neither an op"));
}
END_TEST

static hlo_status add_to_hash(void *hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(uint32_t *)hash = (*(uint32_t *)hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    return HLO_OK;
}

/* The number says nothing but that every compiler and target agrees on it. A change to the generator changes it. */
START_TEST(seeds_give_the_same_files_everywhere)
{
    uint32_t hash = 0;

    for (uint64_t seed = 0; seed < 2000; seed++) {
        hlo_test_case *c = generate(seed, NULL);
        size_t count;
        const hlo_tensor *args = hlo_test_case_args(c, &count);
        if (hlo_module_print(hlo_test_case_module(c), HLO_PRINT_STABLEHLO, add_to_hash, &hash, NULL) != HLO_OK ||
            hlo_write_npz(NULL, args, NULL, count, 0, add_to_hash, &hash, NULL) != HLO_OK)
            ck_abort_msg("seed %" PRIu64 " cannot be written", seed);
        hlo_test_case_free(c);
    }
    ck_assert_msg(hash == 1770489729U, "if you have changed the generator, put %" PRIu32 "U here", hash);
}
END_TEST

START_TEST(own_kernels_are_not_accused)
{
#ifdef HLO_WITH_TILE
    faulty f = {.kernels = HLO_KERNELS_TILE};
#else
    faulty f = {.kernels = HLO_KERNELS_REFERENCE};
#endif
    hlo_backend backend = faulty_backend(&f);

    /* The last seed sorts dot products that overflow, and was once accused for fusing them. */
    for (uint64_t i = 0; i <= 200; i++) {
        uint64_t seed = i < 200 ? i : 8079;
        hlo_test_case *c = generate(seed, NULL);
        hlo_failure failure = {0};
        hlo_diag diag = {0};
        size_t count;
        const hlo_tensor *args = hlo_test_case_args(c, &count);
        hlo_status status = hlo_try(hlo_test_case_module(c), args, count, &backend, NULL, &failure, &diag);
        ck_assert_msg(status == HLO_OK && failure.kind == HLO_NO_FAILURE, "seed %" PRIu64 ": %s%s", seed, diag.message,
                      failure.message);
        hlo_test_case_free(c);
    }
    faulty_release(&f);
}
END_TEST

TESTS(generate)
{
    tcase_add_test(tc, every_op_is_generated_or_excused);
    tcase_add_test(tc, ops_and_types_can_be_left_out);
    tcase_add_test(tc, seeds_give_the_same_files_everywhere);
    tcase_add_test(tc, own_kernels_are_not_accused);
}
