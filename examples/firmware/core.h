/* What board.c and a core's own file, arm.c or riscv.c, give each other. */
#ifndef CORE_H
#define CORE_H

#include <stdint.h>

#ifdef __riscv
#define READ_STACK_POINTER "mv %0, sp"
#else
#define READ_STACK_POINTER "mov %0, sp"
#endif

/* The core starts here, readies itself, and goes on to board_start. Any trap goes to board_fault. */
void board_reset(void);
void board_start(void);
void board_fault(void);

/* A semihosting call. */
uintptr_t core_call_host(uintptr_t operation, uintptr_t *arguments);

#endif
