/* An emulated board. It reaches the host's files through semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

/* Each ends the emulator with a failure unless it moves all the bytes. */
void board_read_file(const char *name, void *to, size_t size);
void board_write_file(const char *name, const void *from, size_t size);

/* A count of the instructions so far, on Arm in steps of 40, if QEMU runs with -icount shift=0. */
uint64_t board_instructions(void);

/* The second gives how many bytes below its caller's frame have been used since that caller called the first. */
void board_paint_stack(void);
uint32_t board_stack_used(void);

#endif
