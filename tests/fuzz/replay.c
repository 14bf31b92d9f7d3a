/* Replays the seeds, and every input on which a campaign has found a fault. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"
#include "support/suite.h"

static const char *const targets[] = {"mlir_text", "mlir_bytecode", "hlo_text", "hlo_proto",
                                      "arrays",    "image",         "builder"};

typedef struct {
    int taken[sizeof targets / sizeof targets[0]], accepted[sizeof targets / sizeof targets[0]];
} tally;

/* A copy of just the right size lets a sanitizer see a read past the end. */
static void replay(void *user, const char *target, const uint8_t *bytes, size_t size)
{
    tally *counts = user;
    uint8_t *copy = memcpy(malloc(size + (size == 0)), bytes, size);
    size_t i = 0;

    while (strcmp(targets[i], target) != 0)
        i++;
    counts->taken[i]++;
    counts->accepted[i] += fuzz_target_named(target)(copy, size);
    free(copy);
}

START_TEST(seeds_are_accepted)
{
    tally counts = {0};

    for_each_seed(getenv("HLO_SOURCE"), replay, &counts);
    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++)
        ck_assert_msg(counts.accepted[i] > (strcmp(targets[i], "builder") == 0 ? 30 : counts.taken[i] * 3 / 4),
                      "%s accepts %d of its %d seeds", targets[i], counts.accepted[i], counts.taken[i]);
}
END_TEST

/* A finding's name ends in its target's. */
START_TEST(findings_are_fixed)
{
    tally counts = {0};
    int total = 0;

    for (size_t i = 0; i < sizeof targets / sizeof targets[0]; i++) {
        for_each_file(getenv("HLO_SOURCE"), "tests/fuzz/findings", targets[i], targets[i], replay, &counts);
        total += counts.taken[i];
    }
    ck_assert_int_gt(total, 0);
}
END_TEST

TESTS(replay)
{
    tcase_add_test(tc, seeds_are_accepted);
    tcase_add_test(tc, findings_are_fixed);
}
