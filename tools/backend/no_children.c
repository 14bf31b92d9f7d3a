/* Stands in for child.c on a system without processes, such as WASI. No folder can be made, so no runner opens. */
#include <errno.h>

#include "backend/child.h"

#ifndef HAVE_FORK
bool make_private_folder(char *path)
{
    (void)path;
    errno = ENOSYS;
    return false;
}

bool child_start(child *c, child_main *main, void *user, bool is_server)
{
    (void)c;
    (void)main;
    (void)user;
    (void)is_server;
    errno = ENOSYS;
    return false;
}

int execute(void *argv)
{
    (void)argv;
    return EXIT_REFUSED;
}

void child_request(child *c, const char *line)
{
    (void)c;
    (void)line;
}

child_news child_wait(child *c, double seconds)
{
    (void)c;
    (void)seconds;
    return (child_news){CHILD_EXITED, EXIT_REFUSED};
}

void child_stop(child *c)
{
    (void)c;
}

const char *signal_name(int number)
{
    (void)number;
    return "a signal";
}

void catch_interrupts(void)
{
}

void defer_interrupts(bool defers)
{
    (void)defers;
}

int pass_on_interrupt(int status)
{
    return status;
}

void *share_memory(size_t size)
{
    (void)size;
    return NULL;
}

int run_workers(int (*work)(void *user, uint64_t index), void *user, uint64_t count)
{
    (void)work;
    (void)user;
    (void)count;
    return refuse(NULL, "this system cannot start processes");
}
#endif
