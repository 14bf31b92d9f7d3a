/* A Cortex-M on one of QEMU's mps2 boards. */
#include "board.h"
#include "core.h"

extern uint32_t stack_top[];

#define REGISTER(address) (*(volatile uint32_t *)(address)) /* NOLINT(performance-no-int-to-ptr) */
#define CONFIGURATION REGISTER(0xe000ed14)
#define COPROCESSOR_ACCESS REGISTER(0xe000ed88)
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)

enum { NANOSECONDS_PER_TICK = 40, ALLOW_FPU = 0xf << 20, TRAP_UNALIGNED = 1 << 3 };

uintptr_t core_call_host(uintptr_t operation, uintptr_t *arguments)
{
    register uintptr_t r0 __asm__("r0") = operation;
    register uintptr_t *r1 __asm__("r1") = arguments;

    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

uint64_t board_instructions(void)
{
    return (uint64_t)(UINT32_MAX - TIMER_VALUE) * NANOSECONDS_PER_TICK;
}

void board_reset(void)
{
#ifdef __ARM_FP
    COPROCESSOR_ACCESS |= ALLOW_FPU;
#endif
    /* Code for a Cortex-M0+ runs on an M3, which must then fault where the M0+ would. */
#ifndef __ARM_FEATURE_UNALIGNED
    CONFIGURATION |= TRAP_UNALIGNED;
#endif
    __asm__ volatile("dsb; isb");
    TIMER_RELOAD = TIMER_VALUE = UINT32_MAX;
    TIMER_CONTROL = 1;
    board_start();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[6])(void);
} vectors = {stack_top, {board_reset, board_fault, board_fault, board_fault, board_fault, board_fault}};
