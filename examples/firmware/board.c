/* Start-up code and services. They use no library, so that all that a model pulls in counts toward its size. */
#include "board.h"
#include "core.h"

extern uint32_t data_image[], data_start[], data_end[], bss_end[], stack_bottom[];
int main(void);

#define PAINT UINT32_C(0xa5c3e187)

enum { SYS_OPEN = 1, SYS_CLOSE = 2, SYS_WRITE = 5, SYS_READ = 6, SYS_EXIT_EXTENDED = 0x20 };
enum { READ_BINARY = 1, WRITE_BINARY = 5, APPLICATION_EXIT = 0x20026 };
enum { FAILED_FILE = 100, FAULTED = 101 };

static uintptr_t call_host(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third)
{
    uintptr_t arguments[] = {first, second, third};

    return core_call_host(operation, arguments);
}

static void stop(int status)
{
    for (;;)
        call_host(SYS_EXIT_EXTENDED, APPLICATION_EXIT, (uintptr_t)status, 0);
}

static void transfer(const char *name, uintptr_t mode, uintptr_t operation, const void *bytes, size_t size)
{
    size_t length = 0;

    while (name[length])
        length++;

    uintptr_t file = call_host(SYS_OPEN, (uintptr_t)name, mode, length);
    if (file == UINTPTR_MAX || (size > 0 && call_host(operation, file, (uintptr_t)bytes, size) != 0))
        stop(FAILED_FILE);
    call_host(SYS_CLOSE, file, 0, 0);
}

void board_read_file(const char *name, void *to, size_t size)
{
    transfer(name, READ_BINARY, SYS_READ, to, size);
}

void board_write_file(const char *name, const void *from, size_t size)
{
    transfer(name, WRITE_BINARY, SYS_WRITE, from, size);
}

/* Both are leaves that need no frame, so the stack pointer in them is their caller's. */
void board_paint_stack(void)
{
    uint32_t *in_use;

    __asm__ volatile(READ_STACK_POINTER : "=r"(in_use));
    for (volatile uint32_t *word = stack_bottom; word < in_use; word++)
        *word = PAINT;
}

uint32_t board_stack_used(void)
{
    const volatile uint32_t *word = stack_bottom;
    uintptr_t in_use;

    __asm__ volatile(READ_STACK_POINTER : "=r"(in_use));
    while (*word == PAINT)
        word++;
    return (uint32_t)(in_use - (uintptr_t)word);
}

void board_fault(void)
{
    stop(FAULTED);
}

void board_start(void)
{
    const uint32_t *from = data_image;

    for (volatile uint32_t *to = data_start; to < bss_end; to++)
        *to = to < data_end ? *from++ : 0;
    stop(main());
}
