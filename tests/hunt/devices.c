/* Sharded modules: what they ask of a backend, how they are generated and reduced, and how the pass search follows one
 * through a partitioner. */
#include <hlo/hlo.h>

#include "hunt/faulty.h"
#include "tools/shell.h"

#define NEGATE(header, sharding) \
    "HloModule m" header " ENTRY e { x = s32[4] parameter(0)" sharding " ROOT y = s32[4] negate(x) }"

static const struct {
    const char *module;
    hlo_grid grid;
} grids[] = {
    {NEGATE("", ""), {1, 1, false, false}},
    {NEGATE(", replica_count=3, num_partitions=2", ""), {3, 2, false, false}},
    {NEGATE("", ", sharding={devices=[2,3]<=[6] last_tile_dim_replicate}"), {1, 6, false, false}},
    {NEGATE("", ", sharding={maximal device=2}"), {1, 3, false, false}},
    {"sdy.mesh @m = <[\"a\"=2, \"b\"=4]> func.func @main() { return }", {1, 8, false, true}},
    {"ENTRY e { x = s32[1] parameter(0) ROOT y = s32[4] all-gather(x), dimensions={0} }", {4, 1, false, false}},
    {"ENTRY e { x = s32[1] parameter(0) ROOT y = s32[2] all-gather(x), dimensions={0}, channel_id=1, "
     "replica_groups={{0,1},{2,3}}, use_global_device_ids=true }",
     {1, 4, true, false}},
};

START_TEST(a_module_asks_for_its_grid)
{
    hlo_module *module;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_read(NULL, grids[_i].module, strlen(grids[_i].module), NULL, &module, &diag) == HLO_OK,
                  "%s", diag.message);

    hlo_grid got = hlo_module_grid(module), wanted = grids[_i].grid;
    ck_assert_int_eq(got.replicas, wanted.replicas);
    ck_assert_int_eq(got.partitions, wanted.partitions);
    ck_assert(got.is_partitioned == wanted.is_partitioned && got.uses_shardy == wanted.uses_shardy);
    hlo_module_free(module);
}
END_TEST

/* Of a vector on four devices: the tiles and the terms, and then each device's tile and term. */
static const struct {
    const char *text;
    hlo_status status;
    int64_t counts[2], indices[8];
} shardings[] = {
    {"", HLO_OK, {1, 1}, {0}},
    {"{devices=[4]3,1,2,0}", HLO_OK, {4, 1}, {3, 0, 1, 0, 2, 0, 0, 0}},
    {"{devices=[2,2]<=[2,2]T(1,0) last_tile_dim_replicate}", HLO_OK, {2, 1}, {0, 0, 1, 0, 0, 0, 1, 0}},
    {"{devices=[1,2,2]<=[4] last_tile_dims={replicated, unreduced}}", HLO_OK, {1, 2}, {0, 0, 0, 1, 0, 0, 0, 1}},
    {"{maximal device=1}", HLO_OK, {1, 1}, {0, -1, 0, 0, 0, -1, 0, -1}},
    {"{devices=[4]0,1,1,2}", HLO_INVALID, {0}, {0}},
    {"{devices=[4]0,1,2}", HLO_INVALID, {0}, {0}},
    {"{devices=[2]<=[2]}", HLO_INVALID, {0}, {0}},
    {"{devices=[4]<=[2,2]T(0,0)}", HLO_INVALID, {0}, {0}},
    {"{maximal device=4}", HLO_INVALID, {0}, {0}},
    {"{manual}", HLO_UNSUPPORTED, {0}, {0}},
};

START_TEST(a_sharding_gives_each_device_its_part)
{
    int64_t counts[2], indices[8];

    ck_assert_int_eq(hlo_read_sharding(shardings[_i].text, 1, 4, counts, indices, NULL), shardings[_i].status);
    if (shardings[_i].status == HLO_OK) {
        ck_assert_mem_eq(counts, shardings[_i].counts, sizeof counts);
        ck_assert_mem_eq(indices, shardings[_i].indices, sizeof indices);
    }
}
END_TEST

START_TEST(generated_shardings_are_valid_and_change_no_result)
{
    hlo_generate_options options = {.size = sizeof options, .most_devices = 8, .has_layouts = true};
    faulty f = {.kernels = HLO_KERNELS_REFERENCE};
    hlo_backend backend = faulty_backend(&f);
    int maps = 0, split = 0, laid_out = 0;

    for (uint64_t seed = 0; seed < 100; seed++) {
        hlo_test_case *c;
        hlo_failure failure;
        hlo_diag diag = {0};
        size_t count;
        ck_assert_msg(hlo_generate(NULL, seed, &options, &c, &diag) == HLO_OK, "%s", diag.message);

        const hlo_module *module = hlo_test_case_module(c);
        const hlo_tensor *args = hlo_test_case_args(c, &count);
        size_t devices = (size_t)hlo_module_grid(module).partitions;
        ck_assert(devices >= 2 && devices <= 8);
        for (size_t i = 0; i < count; i++) {
            const hlo_placement *placement = hlo_module_parameter_placement(module, i);
            int64_t counts[HLO_MAX_RANK + 1], indices[8 * (HLO_MAX_RANK + 1)];
            ck_assert_int_eq(hlo_read_sharding(placement->sharding, args[i].rank, devices, counts, indices, NULL),
                             HLO_OK);
            for (int d = 0; d < args[i].rank; d++)
                ck_assert_int_eq(args[i].dims[d] % counts[d], 0);
            split += strstr(placement->sharding, "devices") != NULL;
            laid_out += *placement->layout != '\0';
        }
        for (size_t i = 1; i < module->store.instrs.count; i++)
            maps += module->store.instrs.at[i].op == HLO_OP_MANUAL_COMPUTATION;
        hlo_status status = hlo_try(module, args, count, &backend, NULL, &failure, &diag);
        ck_assert_msg(status == HLO_OK && failure.kind == HLO_NO_FAILURE, "seed %" PRIu64 ": %s%s", seed, diag.message,
                      failure.message);
        hlo_test_case_free(c);
    }
    ck_assert(maps > 20 && split > 100 && laid_out > 100);
    faulty_release(&f);
}
END_TEST

#define SCRIPT(name, body) "cat >" name " <<'END'\n#!/bin/sh\n" body "\nEND\nchmod +x " name "\n"
#define SHARDED                                                                                                      \
    "cat >m.mlir <<'END'\n// my own words\n!t = tensor<4xi32>\n"                                                     \
    "module attributes {mhlo.num_partitions = 2 : i32} { sdy.mesh @m = <[\"d\"=2]>\n"                                \
    "func.func @main(%x: !t {sdy.sharding = #sdy.sharding<@m, [{\"d\"}]>}) -> (!t {mhlo.layout_mode = \"{0}\"}) {\n" \
    "%a = stablehlo.add %x, %x {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}]>]>} : !t\n"                        \
    "%n = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{\"d\", ?}]>]>} : !t\n"                 \
    "%r = stablehlo.abs %n : !t\nreturn %r : !t } }\nEND\n"
#define CRASHES_IF(test) SCRIPT("b", test " && kill -SEGV $$; exec \"$HLO\" run \"$1\" \"$2\" -o \"$3\"")
#define WITH_B " --random 1 --backend ./b"

static const shell_case given[] = {
    {SHARDED CRASHES_IF("cmp -s \"$1\" m.mlir") "hlo diff m.mlir" WITH_B, 1, "SIGSEGV"},
    {SHARDED CRASHES_IF("cmp -s \"$1\" m.mlir") "hlo reduce m.mlir -o s.mlir" WITH_B, 3, "not as libhlo prints it"},
    /* A command is promised a file of StableHLO and nothing else. */
    {SHARDED CRASHES_IF(
         "grep -q 'own words' \"$1\"") "(echo '```'; cat m.mlir; echo '```') >n.md; hlo diff n.md" WITH_B,
     0, "right"},
    {SHARDED CRASHES_IF("grep -q 'negate.*?' \"$1\"") "hlo diff m.mlir" WITH_B, 1, "%n = stablehlo.negate"},
    /* Only the annotation that the failure needs is left, and several devices only if it needs them. */
    {SHARDED CRASHES_IF("grep -q 'negate.*?' \"$1\"") "hlo reduce m.mlir -q -o s.mlir" WITH_B
                                                      "; echo [$(grep -c sdy.sharding s.mlir)]",
     0, "[1]"},
    {SHARDED CRASHES_IF("grep -q negate \"$1\"") "hlo reduce m.mlir -q -o s.mlir" WITH_B
                                                 "; grep -e sdy -e layout -e partitions s.mlir",
     1, "1 op"},
    /* The two devices still divide the parameter. */
    {SHARDED CRASHES_IF("grep -q 'main.*sdy.sharding' \"$1\"") "hlo reduce m.mlir -q -o s.mlir" WITH_B
                                                               "; hlo check s.mlir",
     0, "s32[2]"},
    {SHARDED SCRIPT("b", "echo too few devices; exit 77") "hlo diff m.mlir" WITH_B, 3, "too few devices"},
    {SHARDED SCRIPT("b", "echo too few devices; exit 77") "hlo reduce m.mlir -o s.mlir" WITH_B, 3, "too few devices"},
    {"hlo fuzz --backend 'exit 77;' --seeds 0..2 -o d", 3, "0 right, 0 refused, 0 failed, 3 inconclusive"},
    /* Crashes at one check share a cause, and are reduced at that check. */
    {SCRIPT("b", "grep -q sdy.sharding \"$1\" && echo 'F0131 10:39:44.5 7064 spmd.cc:15] Check failed'; kill -ABRT "
                 "$$") "hlo fuzz --backend ./b --devices 2 --seeds 0..1 -o d >log; echo [$(cat "
                       "d/crash-spmd.cc-15/*.mlir | grep -c sdy.sharding)]",
     0, "[1]"},
};

#define DUMP(name, lines) "echo 'HloModule m, num_partitions=2 " lines "' >d/module_0001.f." name ".txt\n"
#define WHOLE(root)                                                                                                    \
    "ENTRY e { x = s32[4] parameter(0), sharding={devices=[2]1,0} ROOT r = s32[4] reverse(x), dimensions={0}" root " " \
    "}"
#define PARTITIONED(pairs)                                                                                         \
    "ENTRY e { x = s32[2] parameter(0) p = s32[2] collective-permute(x), channel_id=1, source_target_pairs=" pairs \
    " ROOT r = s32[2] reverse(p), dimensions={0} }"
#define PROPAGATED                                      \
    "mkdir d\n" DUMP("before_optimizations", WHOLE("")) \
        DUMP("0001.p.after_propagation.before_spmd", WHOLE(", sharding={devices=[2]1,0}"))
#define AFTER_SPMD "0002.p.after_spmd.before_dce"
#define IN_SPMD "0002.tidy.after_pipeline-start.before_dce"
#define SLICES(lines) "ENTRY e { x = s32[10] parameter(0) i = s32[] parameter(1) j = s32[] parameter(2) " lines " }"
#define TWO_SLICES                                                                                         \
    SLICES("a = s32[5] dynamic-slice(x, i), dynamic_slice_sizes={5} ROOT b = s32[2] dynamic-slice(a, j), " \
           "dynamic_slice_sizes={2}")
#define ONE_SLICE SLICES("k = s32[] add(i, j) ROOT b = s32[2] dynamic-slice(x, k), dynamic_slice_sizes={2}")
#define MERGED "mkdir d\n" DUMP("before_optimizations", TWO_SLICES) DUMP("0001.p.after_algsimp.before_dce", ONE_SLICE)

static const shell_case passes[] = {
    {PROPAGATED DUMP(AFTER_SPMD, PARTITIONED("{{0,1},{1,0}}")) "hlo diff d [1,2,3,4]", 0,
     "the same meaning in all 3 versions"},
    {PROPAGATED DUMP(AFTER_SPMD, PARTITIONED("{{0,0},{1,1}}")) "hlo diff d [1,2,3,4]", 1, "changed its meaning: spmd"},
    /* XLA's partitioner tidies up in a pipeline of its own, before it is named. */
    {PROPAGATED DUMP(IN_SPMD, PARTITIONED("{{0,0},{1,1}}"))
         DUMP("0003.p.after_spmd.before_dce", PARTITIONED("{{0,0},{1,1}}")) "hlo diff d [1,2,3,4]",
     1, "changed its meaning: spmd\n"},
    {PROPAGATED DUMP(IN_SPMD, PARTITIONED("{{0,0},{1,1}}")) "hlo diff d [1,2,3,4]", 1, "what runs just before tidy\n"},
    {PROPAGATED DUMP(AFTER_SPMD, "junk") "hlo diff d --json", 3, "\"ruling\": \"inconclusive\""},
    /* A kernel that is dumped as a module of its own does not count. */
    {PROPAGATED "touch d/module_0002.fused_add.0000.p.after_start.before_a.txt; hlo diff d [1,2,3,4]", 0,
     "all 2 versions"},
    /* Merging two slices is right only while no start needs to be clamped. */
    {MERGED "hlo diff d", 1, "it shows on indices that are out of range"},
    {MERGED "hlo diff d >log; hlo diff d finding-1/*.npz", 1, "changed its meaning: algsimp"},
    {MERGED "hlo diff d [0,1,2,3,4,5,6,7,8,9] 5 3", 0, "the same meaning"},
};

SHELL_TEST(given)
SHELL_TEST(passes)

TESTS(devices)
{
    ADD_TABLE_TEST(tc, a_module_asks_for_its_grid, grids);
    ADD_TABLE_TEST(tc, a_sharding_gives_each_device_its_part, shardings);
    tcase_add_test(tc, generated_shardings_are_valid_and_change_no_result);
    ADD_TABLE_TEST(tc, given_test, given);
    ADD_TABLE_TEST(tc, passes_test, passes);
}
