/* Chooses among the instruction sets at run time. The runtime's one file has just one set. */
#include "tile/isa.h"

#include <string.h>

#include "base/float_mode.h"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static bool always(void)
{
    return true;
}

#if defined(__x86_64__) && !defined(HLO_RUNTIME_ONLY)
/* Not every toolchain for macOS has the run-time library behind the builtin. A name that the kernel lacks is false. */
#ifdef __APPLE__
#include <sys/sysctl.h>

static bool is_set(const char *name)
{
    int value = 0;
    size_t size = sizeof value;

    return sysctlbyname(name, &value, &size, NULL, 0) == 0 && value;
}

#define HAS(feature) is_set("hw.optional." feature)
#define HAS_AVX2 HAS("avx2_0")
#else
#define HAS(feature) __builtin_cpu_supports(feature)
#define HAS_AVX2 HAS("avx2")
#endif

static bool has_avx2(void)
{
    return HAS_AVX2 && HAS("fma");
}

static bool has_avx512(void)
{
    return has_avx2() && HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl");
}

static bool has_avx512_vnni(void)
{
    return has_avx512() && HAS("avx512vnni");
}

static bool has_avx512_bf16(void)
{
    return has_avx512_vnni() && HAS("avx512bf16");
}
#endif

#if defined(__aarch64__) && !defined(HLO_RUNTIME_ONLY)
static bool has_neon_dot(void)
{
#if defined(__linux__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(__ARM_FEATURE_DOTPROD)
    return true;
#else
    return false;
#endif
}
#endif

#define VNNI_DOTS [HLO_LANE_S16_PAIR] = hlo_dot_avx512_vnni, [HLO_LANE_S8_QUAD] = hlo_dot_avx512_vnni_bytes

static const hlo_isa sets[] = {
#if defined(__x86_64__) && !defined(HLO_RUNTIME_ONLY)
    {"avx512_bf16", has_avx512_bf16, &hlo_micro_avx512, {VNNI_DOTS, [HLO_LANE_BF16_PAIR] = hlo_dot_avx512_bf16}},
    {"avx512_vnni", has_avx512_vnni, &hlo_micro_avx512, {VNNI_DOTS}},
    {"avx512", has_avx512, &hlo_micro_avx512, {NULL}},
    {"avx2", has_avx2, &hlo_micro_avx2, {NULL}},
#endif
#if defined(__aarch64__) && !defined(HLO_RUNTIME_ONLY)
    {"neon_dot", has_neon_dot, &hlo_micro_neon, {[HLO_LANE_S8_QUAD] = hlo_dot_neon_dot}},
    {"neon", always, &hlo_micro_neon, {NULL}},
#endif
#if defined(HLO_IS_CORTEX_M4)
    {"cortex_m4", always, &hlo_micro_cortex_m4, {NULL}},
#elif defined(__wasm_simd128__) && !defined(HLO_RUNTIME_ONLY)
    {"wasm_simd128", always, &hlo_micro_wasm, {NULL}},
#else
    {"plain", always, &hlo_micro_plain, {NULL}},
#endif
};

const char *hlo_instruction_set(size_t index)
{
    for (size_t i = 0; i < HLO_COUNT(sets); i++)
        if (sets[i].is_usable() && index-- == 0)
            return sets[i].name;
    return NULL;
}

hlo_status hlo_choose_isa(hlo_frame *frame)
{
    const char *wanted = frame->options->instruction_set;

    for (size_t i = 0; i < HLO_COUNT(sets) && !frame->isa; i++)
        if ((!wanted || strcmp(wanted, sets[i].name) == 0) && sets[i].is_usable())
            frame->isa = &sets[i];
    if (!frame->isa)
        return hlo_fail(frame->diag, HLO_UNSUPPORTED,
                        "this build or this processor has no instruction set named '%s'; its fastest is %s", wanted,
                        hlo_instruction_set(0));
    return HLO_OK;
}

typedef struct {
    void (*task)(void *job, int index);
    void *job;
} shared_task;

static void run_in_ieee_mode(void *shared, int index)
{
    const shared_task *work = shared;

    HLO_IN_IEEE_MODE(work->task(work->job, index));
}

void hlo_share_out(const hlo_frame *frame, void (*task)(void *job, int index), void *job, int count)
{
    if (count > 1 && frame->options->parallel)
        frame->options->parallel(frame->options->user, run_in_ieee_mode, &(shared_task){task, job}, count);
    else
        for (int i = 0; i < count; i++)
            task(job, i);
}
