/* Chooses among the instruction sets at run time.
 *
 * The vector loops of the tile path are written once, in micro/. Each file in isa/ says how long its processor's
 * vectors are and what it has a better instruction for, and then includes that source (micro/all.h). So it makes a
 * table of the steps and micro-kernels for one *instruction set*. A plan names those by their numbers alone, so it runs
 * with any set. */
#include "tile/isa.h"

#include <string.h>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

static bool always(void)
{
    return true;
}

#if defined(__x86_64__)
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
    /* Every processor with these two converts f16 as well. */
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

#if defined(__aarch64__)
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

#define KERNELS(set, count) .steps = hlo_tables_##set.steps, .micro = hlo_tables_##set.micro, .lanes = (count)
#define VNNI_DOTS .dot_s16_pair = hlo_dot_avx512_vnni, .dot_s8_quad = hlo_dot_avx512_vnni_bytes

static const struct {
    const char *name;
    bool (*is_usable)(void);
    hlo_isa isa;
} sets[] = {
#if defined(__x86_64__)
    {"avx512_bf16", has_avx512_bf16, {KERNELS(avx512, 16), VNNI_DOTS, .dot_bf16_pair = hlo_dot_avx512_bf16}},
    {"avx512_vnni", has_avx512_vnni, {KERNELS(avx512, 16), VNNI_DOTS}},
    {"avx512", has_avx512, {KERNELS(avx512, 16)}},
    {"avx2", has_avx2, {KERNELS(avx2, 8)}},
#endif
#if defined(__aarch64__)
    {"neon_dot", has_neon_dot, {KERNELS(neon, 4), .dot_s8_quad = hlo_dot_neon_dot}},
    {"neon", always, {KERNELS(neon, 4)}},
#endif
#if defined(HLO_IS_CORTEX_M4)
    {"cortex_m4", always, {KERNELS(cortex_m4, 4)}},
#elif defined(__wasm_simd128__)
    {"wasm_simd128", always, {KERNELS(wasm, 4)}},
#else
    {"plain", always, {KERNELS(plain, 4)}},
#endif
};

const char *hlo_instruction_set(size_t index)
{
    for (size_t i = 0; i < HLO_COUNT(sets); i++)
        if (sets[i].is_usable() && index-- == 0)
            return sets[i].name;
    return NULL;
}

hlo_status hlo_find_isa(hlo_frame *frame)
{
    const char *wanted = frame->options->instruction_set;

    for (size_t i = 0; i < HLO_COUNT(sets) && !frame->isa; i++)
        if ((!wanted || strcmp(wanted, sets[i].name) == 0) && sets[i].is_usable())
            frame->isa = &sets[i].isa;
    if (!frame->isa)
        return hlo_fail(frame->diag, HLO_UNSUPPORTED,
                        "this build or this processor has no instruction set named '%s'; its fastest is %s", wanted,
                        hlo_instruction_set(0));
    return HLO_OK;
}
