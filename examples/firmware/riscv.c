/* A 32-bit RISC-V core on QEMU's virt board. */
#include "board.h"
#include "core.h"

/* The host knows the call by the two shifts around it, which must be whole words within one page. */
uintptr_t core_call_host(uintptr_t operation, uintptr_t *arguments)
{
    register uintptr_t a0 __asm__("a0") = operation;
    register uintptr_t *a1 __asm__("a1") = arguments;

    __asm__ volatile(".balign 16\n.option push\n.option norvc\n"
                     "slli zero, zero, 0x1f\nebreak\nsrai zero, zero, 7\n.option pop"
                     : "+r"(a0)
                     : "r"(a1)
                     : "memory");
    return a0;
}

uint64_t board_instructions(void)
{
    uint32_t high, low, again;

    do
        __asm__ volatile(".option push\n.option arch, +zicsr\n"
                         "csrr %0, minstreth\ncsrr %1, minstret\ncsrr %2, minstreth\n.option pop"
                         : "=r"(high), "=r"(low), "=r"(again));
    while (high != again);
    return (uint64_t)high << 32 | low;
}

__attribute__((section(".vectors"), naked)) void board_reset(void)
{
    __asm__ volatile(".option push\n.option arch, +zicsr\n"
                     "la sp, stack_top\nla t0, 1f\ncsrw mtvec, t0\nj board_start\n"
                     ".balign 4\n1: j board_fault\n.option pop");
}
