#include "support/feeds.h"

#include <string.h>

static size_t size_of(const hlo_tensor *tensor)
{
    return (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype);
}

static bool has_type_of(const hlo_tensor *a, const hlo_tensor *b)
{
    return a->dtype == b->dtype && a->rank == b->rank &&
           (a->rank == 0 || !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims));
}

static hlo_status fail(hlo_diag *diag, hlo_status status, const char *cause, size_t index)
{
    snprintf(diag->message, sizeof diag->message, "array %zu of the %s", index, cause);
    return status;
}

hlo_status feeds_give(feeds *f, const hlo_step *step, hlo_diag *diag)
{
    hlo_tensor wanted;

    for (size_t i = 0; (wanted = hlo_step_result(step, i)).dtype != HLO_NO_DTYPE; i++) {
        if (wanted.dtype == HLO_TOKEN)
            continue;
        if (!f->in || f->taken == hlo_arrays_count(f->in))
            return fail(diag, HLO_INVALID, "infeed is missing; give it with --infeed FILE", f->taken);

        hlo_tensor given = hlo_arrays_get(f->in, f->taken, wanted.dtype).tensor;
        if (!has_type_of(&given, &wanted))
            return fail(diag, HLO_INVALID, "infeed has another type or shape than the result", f->taken);
        if (size_of(&given) > 0)
            memcpy(wanted.data, given.data, size_of(&given));
        f->taken++;
    }
    return HLO_OK;
}

static bool keep(feeds *f, hlo_tensor tensor)
{
    if (f->out_count == f->out_room) {
        hlo_tensor *larger = hold(&f->memory, f->out_room = 2 * f->out_room + 1, sizeof *larger);
        if (!larger)
            return false;
        if (f->out)
            memcpy(larger, f->out, f->out_count * sizeof *larger);
        f->out = larger;
    }
    f->out[f->out_count] = tensor;
    if (hold_elements(&f->memory, &f->out[f->out_count]) != EXIT_OK)
        return false;
    memcpy(f->out[f->out_count++].data, tensor.data, size_of(&tensor));
    return true;
}

hlo_status feeds_take(feeds *f, const hlo_step *step, hlo_diag *diag)
{
    hlo_tensor sent;

    for (size_t i = 0; f->keeps_output && (sent = hlo_step_operand(step, i)).dtype != HLO_NO_DTYPE; i++)
        if (sent.dtype != HLO_TOKEN && !keep(f, sent))
            return fail(diag, HLO_NO_MEMORY, "outfeed does not fit in memory", f->out_count);
    return HLO_OK;
}

void feeds_free(feeds *f)
{
    hlo_arrays_free(f->in);
    release_all(&f->memory);
}
