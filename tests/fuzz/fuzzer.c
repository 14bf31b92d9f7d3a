/* The entry for libFuzzer. HLO_FUZZ_TARGET names the target. With HLO_SOURCE set, it first writes that target's seeds
 * into the current folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"

static fuzz_target *chosen;

static void write_seed(void *count, const char *target, const uint8_t *bytes, size_t size)
{
    char name[32];

    if (strcmp(target, getenv("HLO_FUZZ_TARGET")) != 0)
        return;
    snprintf(name, sizeof name, "seed-%d", ++*(int *)count);

    FILE *file = fopen(name, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        perror(name);
        exit(EXIT_FAILURE);
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    chosen = fuzz_target_named(getenv("HLO_FUZZ_TARGET"));
    if (!chosen) {
        fputs("Set HLO_FUZZ_TARGET to one of the names in tests/fuzz/targets.c.\n", stderr);
        exit(EXIT_FAILURE);
    }
    if (getenv("HLO_SOURCE"))
        for_each_seed(getenv("HLO_SOURCE"), write_seed, &(int){0});
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    chosen(bytes, size);
    return 0;
}
