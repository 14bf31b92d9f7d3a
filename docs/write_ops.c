/* Prints ops.md. */
#include "ops_page.h"

int main(void)
{
    write_ops_page(stdout);
    return fflush(stdout) != 0;
}
