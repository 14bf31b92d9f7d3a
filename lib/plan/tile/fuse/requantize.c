/* Recognizes the epilogue that the REQUANTIZE micro-kernel stands for (op/product.h), by the steps of its draft. */
#include <math.h>
#include <string.h>

#include "op/product.h"
#include "plan/tile/fuse/fuser.h"

/* The steps that give each part of the formula. One that it lacks is HLO_NOTHING. */
typedef struct {
    int bias, scale, zero_point, least, most;
} formula;

static bool loads_sums(const hlo_nest_draft *draft, int step)
{
    return draft->steps[step].code == HLO_STEP_LOAD && draft->views[draft->steps[step].view].source == HLO_SOURCE_SUMS;
}

static bool converts_sums(const hlo_nest_draft *draft, int step)
{
    return draft->steps[step].code == HLO_STEP_F32_OF_S32 && loads_sums(draft, draft->steps[step].inputs[0]);
}

/* f32(sums + bias) * scale, perhaps without the bias. */
static bool match_scaling(const hlo_nest_draft *draft, const hlo_draft_step *step, formula *found)
{
    for (int i = 0; i < 2; i++) {
        if (step->code == HLO_STEP_OFFSET_SCALE && loads_sums(draft, step->inputs[i])) {
            found->bias = step->inputs[1 - i];
            found->scale = step->inputs[2];
            return true;
        }
        if ((step->code == HLO_STEP_MUL_F32 || step->code == HLO_STEP_MUL_ADD_F32) &&
            converts_sums(draft, step->inputs[i])) {
            found->scale = step->inputs[1 - i];
            return true;
        }
    }
    return false;
}

/* The same plus a zero point, or without. */
static bool match_shifting(const hlo_nest_draft *draft, const hlo_draft_step *step, formula *found)
{
    if (step->code == HLO_STEP_MUL_ADD_F32)
        found->zero_point = step->inputs[2];
    if (step->code != HLO_STEP_ADD_F32)
        return match_scaling(draft, step, found);

    int constant = draft->steps[step->inputs[0]].code == HLO_STEP_CONSTANT ? 0 : 1;
    const hlo_draft_step *scaled = &draft->steps[step->inputs[1 - constant]];
    found->zero_point = step->inputs[constant];
    return scaled->code != HLO_STEP_MUL_ADD_F32 && match_scaling(draft, scaled, found);
}

/* A draft with one goal ends with its store. */
static bool match(const hlo_nest_draft *draft, formula *found)
{
    const hlo_draft_step *store = &draft->steps[draft->step_count - 1], *narrowing = &draft->steps[store->inputs[0]];
    const hlo_draft_step *rounding = &draft->steps[narrowing->inputs[0]];

    if (store->code != HLO_STEP_STORE || narrowing->code != HLO_STEP_NARROW_8 || rounding->code != HLO_STEP_ROUND_CLAMP)
        return false;
    *found = (formula){HLO_NOTHING, HLO_NOTHING, HLO_NOTHING, rounding->inputs[1], rounding->inputs[2]};
    return match_shifting(draft, &draft->steps[rounding->inputs[0]], found);
}

/* Copies the word that a step gives for each of n columns. Gives false unless those are constants. */
static bool copy_columns(const hlo_fuser *fuser, int step, int64_t n, uint32_t *to)
{
    const hlo_nest_draft *draft = fuser->draft;
    const char *first = draft->steps[step].element;
    int64_t stride = 0;

    if (draft->steps[step].code == HLO_STEP_LOAD) {
        const hlo_draft_view *view = &draft->views[draft->steps[step].view];
        if (view->source < HLO_SOURCE_RESULTS || view->index != HLO_NOTHING || view->access.strides[0] != 0)
            return false;

        hlo_node maker = hlo_definition(fuser->module, (hlo_value)(view->source - HLO_SOURCE_RESULTS));
        if (hlo_opcode_of(&maker) != HLO_OP_CONSTANT)
            return false;
        first = (const char *)hlo_constant_blob(fuser->module, &maker).data + view->access.offset * view->width;
        stride = view->access.strides[1] * view->width;
    } else if (draft->steps[step].code != HLO_STEP_CONSTANT) {
        return false;
    }
    for (int64_t i = 0; i < n; i++)
        memcpy(&to[i], first + i * stride, sizeof *to);
    return true;
}

static bool are_finite(const uint32_t *floats, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        float x;
        memcpy(&x, &floats[i], sizeof x);
        if (!isfinite(x))
            return false;
    }
    return true;
}

hlo_value hlo_requantization_in_draft(hlo_fuser *fuser)
{
    const hlo_nest_draft *draft = fuser->draft;
    formula found;

    if (draft->axes.count != 2 || !match(draft, &found))
        return 0;

    double least = hlo_constant_number(draft, found.least, HLO_S32),
           most = hlo_constant_number(draft, found.most, HLO_S32);
    double zero_point = found.zero_point == HLO_NOTHING ? 0 : hlo_constant_number(draft, found.zero_point, HLO_F32);
    if (!(least >= INT8_MIN && least <= most && most <= INT8_MAX && isfinite(zero_point)))
        return 0;

    int64_t n = draft->axes.sizes[1], words = hlo_requantization_words(n);
    hlo_requantization *table = hlo_copier_room(fuser->copier, (size_t)words, sizeof(uint32_t));
    if (!table || (found.bias != HLO_NOTHING && !copy_columns(fuser, found.bias, n, table->biases)) ||
        !copy_columns(fuser, found.scale, n, table->biases + n) || !are_finite(table->biases + n, n))
        return 0;
    table->least = (int32_t)least;
    table->most = (int32_t)most;
    table->zero_point = (float)zero_point;

    hlo_builder *builder = fuser->copier->to;
    return hlo_constant(builder, hlo_tensor_type(builder, HLO_U32, 1, &words), table, (size_t)words * sizeof(uint32_t));
}
