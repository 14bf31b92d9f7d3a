/* The shared object itself, in the example and as a backend of the command. */
#include "tools/shell.h"

#define PLUGIN "built/../lib/pjrt/libhlo_pjrt.so"
#define DIFF(module, backend) "echo '" module "' | hlo diff - --random 1 --backend pjrt:" backend
#define NEGATE "ENTRY e { x = f32[2,3] parameter(0) ROOT y = f32[2,3] negate(x) }"
#define SHARDED                                                                                          \
    "ENTRY e { x = f32[5,3] parameter(0), sharding={devices=[2,2]3,1,2,0} ROOT y = f32[5,3] negate(x), " \
    "sharding={devices=[4,1]<=[4]} }"
#define FOREIGN(fault) "export REAL_PLUGIN=" PLUGIN " FAULT=" fault "; " DIFF(NEGATE, "built/../tests/pjrt/foreign.so")

static const shell_case commands[] = {
    {"built/pjrt_client " PLUGIN, 0, "dot(x, y) / 2 = (5, 6.5, 11, 14.5)\n"},
#ifdef HLO_WITH_TILE
    {"HLO_KERNELS=tile built/pjrt_client " PLUGIN, 0, "dot(x, y) / 2 = (5, 6.5, 11, 14.5)\n"},
#endif
#ifdef __ELF__
    {"echo \"<$(nm -D --defined-only " PLUGIN " | cut -d' ' -f3)>\"", 0, "<GetPjrtApi>"},
#endif
    {DIFF(NEGATE, PLUGIN), 0, "right"},
    {DIFF("ENTRY e { t = token[] parameter(0) x = bf16[3] parameter(1) n = s32[] constant(2) "
          "y = bf16[<=3] set-dimension-size(x, n), dimensions={0} ROOT r = (token[], bf16[<=3]) tuple(t, y) }",
          PLUGIN),
     0, "right"},
    {DIFF("ENTRY e { x = f6e2m3fn[3] parameter(0) ROOT y = f6e3m2fn[3] convert(x) }", PLUGIN), 0, "right"},
    {"hlo fuzz --devices 8 --layouts --seeds 0..19 -o d --refusals --backend pjrt:" PLUGIN, 0, "20 right"},
    {DIFF("ENTRY e { x = s32[1] parameter(0) ROOT y = s32[3] all-gather(x), dimensions={0} }", PLUGIN), 0, "right"},
    {DIFF("ENTRY e { x = f32[] parameter(0) c = () custom-call(x), custom_call_has_side_effect=true, "
          "custom_call_target=\"xla_ffi_python_cpu_callback\" ROOT y = f32[] negate(x) }",
          PLUGIN),
     3, "calls back into the Python process"},
    {"export HLO_DEVICES=2; " DIFF(SHARDED, PLUGIN), 3, "the module needs 4 devices, and the plugin has 2"},
    {"export REAL_PLUGIN=" PLUGIN "; " DIFF(SHARDED, "built/../tests/pjrt/foreign.so") " --no-locate", 0, "right"},
    {FOREIGN("none"), 0, "right"},
    {FOREIGN("transpose"), 1, "WRONG"},
    {FOREIGN("crash"), 1, "SIGILL"},
    {FOREIGN("refuse"), 1, "PJRT_Client_Compile: the program to compile is null"},
    {FOREIGN("lack"), 2, "the plugin has no PJRT_LoadedExecutable_Execute"},
    {DIFF(NEGATE, "absent.so"), 2, "cannot load the PJRT plugin"},
    {DIFF(NEGATE, "built/custom_call.so"), 2, "cannot load the PJRT plugin"},
    {DIFF(NEGATE, ""), 2, "name the plugin"},
};

SHELL_TEST(commands)

TESTS(commands)
{
    ADD_TABLE_TEST(tc, commands_test, commands);
}
