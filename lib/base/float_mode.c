/* C has no call that stops the flushing of subnormals, so each processor's control register is set directly. */
#include "base/float_mode.h"

#if defined(__SSE2__)
/* In MXCSR: all six traps are masked, and nothing else is set. */
enum { IEEE_MODE = 0x1f80 };

static hlo_float_mode current_mode(void)
{
    uint32_t mode;

    __asm__ volatile("stmxcsr %0" : "=m"(mode));
    return mode;
}

static void set_mode(hlo_float_mode mode)
{
    uint32_t word = (uint32_t)mode;

    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

#elif defined(__aarch64__) || defined(__ARM_FP) || defined(__riscv_flen)
enum { IEEE_MODE = 0 };

#if defined(__aarch64__)
#define READ_MODE "mrs %0, fpcr"
#define WRITE_MODE "msr fpcr, %0"
#elif defined(__ARM_FP)
#define READ_MODE "vmrs %0, fpscr"
#define WRITE_MODE "vmsr fpscr, %0"
#else
#define READ_MODE "frrm %0"
#define WRITE_MODE "fsrm %0"
#endif

static hlo_float_mode current_mode(void)
{
    uintptr_t mode;

    __asm__ volatile(READ_MODE : "=r"(mode));
    return mode;
}

static void set_mode(hlo_float_mode mode)
{
    __asm__ volatile(WRITE_MODE : : "r"((uintptr_t)mode) : "memory");
}

#elif defined(__wasm__) || defined(HLO_RUNTIME_ONLY)
/* WebAssembly and floats in software have one mode only. */
enum { IEEE_MODE = 0 };

static hlo_float_mode current_mode(void)
{
    return IEEE_MODE;
}

static void set_mode(hlo_float_mode mode)
{
    (void)mode;
}

#else
/* The other processors do not flush, but can round in other directions. */
#include <fenv.h>

enum { IEEE_MODE = FE_TONEAREST };

static hlo_float_mode current_mode(void)
{
    return (hlo_float_mode)fegetround();
}

static void set_mode(hlo_float_mode mode)
{
    fesetround((int)mode);
}
#endif

hlo_float_mode hlo_enter_ieee_mode(void)
{
    hlo_float_mode mode = current_mode();

    set_mode(IEEE_MODE);
    return mode;
}

void hlo_restore_float_mode(hlo_float_mode mode)
{
    set_mode(mode);
}
