/* The real shapes of bounded results. */
#include "run/program.h"

size_t hlo_trim_results(const hlo_program *program, hlo_tensor *results)
{
    size_t count = hlo_program_result_count(program);

    if (count == 0 || !program->image->has_result_sizes)
        return count;

    hlo_tensor listed = hlo_program_result(program, --count).tensor;
    int64_t *sizes = results ? results[count].data : NULL;
    int64_t left = sizes && listed.dtype == HLO_S64 && listed.rank == 1 ? listed.dims[0] : 0;
    for (size_t i = 0; left > 0 && i < count; i++) {
        hlo_tensor bound = hlo_program_result(program, i).tensor;
        if (bound.rank > left)
            break;
        /* An image may come from anywhere, and must not make a result seem larger than its buffer. */
        for (int d = 0; d < bound.rank; d++)
            sizes[d] = hlo_clamp(0, sizes[d], bound.dims[d]);
        results[i].dims = sizes;
        sizes += bound.rank;
        left -= bound.rank;
    }
    return count;
}
