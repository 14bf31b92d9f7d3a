/* Stands in for the tile path in a build that leaves it out. */
#include <hlo/program.h>

const char *hlo_instruction_set(size_t index)
{
    (void)index;
    return NULL;
}
