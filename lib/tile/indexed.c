/* The micro-kernels that take elements one by one, by their indices. Vectors would not make them faster. */
#include <string.h>

#include "tile/jobs.h"

#define WITH_CONSTANT_WIDTH(function, job) \
    switch ((job)->width) {                \
    case 1: function(job, 1); break;       \
    case 2: function(job, 2); break;       \
    case 4: function(job, 4); break;       \
    case 8: function(job, 8); break;       \
    default: function(job, 16); break;     \
    }

static inline __attribute__((always_inline)) void gather_elements(const hlo_indexed_job *given, size_t width)
{
    const hlo_indexed_job job = *given;

    for (size_t i = 0; i < job.count; i++) {
        int32_t index = job.indices[i];
        if ((uint32_t)index > (uint32_t)job.last_index)
            index = index < 0 ? 0 : job.last_index;
        memcpy(job.strip + i * width, job.table + index * job.stride, width);
    }
}

void hlo_micro_GATHER(const void *job)
{
    WITH_CONSTANT_WIDTH(gather_elements, (const hlo_indexed_job *)job)
}

/* Runs the statement with `target` and `update` for each index that is in range, in their order. */
#define EACH_UPDATE(given, width, statement)                         \
    do {                                                             \
        const hlo_indexed_job all = *(given);                        \
        for (size_t i = 0; i < all.count; i++) {                     \
            if ((uint32_t)all.indices[i] > (uint32_t)all.last_index) \
                continue;                                            \
            char *target = all.table + all.indices[i] * all.stride;  \
            const char *update = all.strip + i * (width);            \
            statement;                                               \
        }                                                            \
    } while (0)

static inline __attribute__((always_inline)) void overwrite_elements(const hlo_indexed_job *job, size_t width)
{
    EACH_UPDATE(job, width, memmove(target, update, width));
}

#define ADD_UPDATE(type)                    \
    do {                                    \
        type sum, term;                     \
        memcpy(&sum, target, sizeof sum);   \
        memcpy(&term, update, sizeof term); \
        sum += term;                        \
        memcpy(target, &sum, sizeof sum);   \
    } while (0)

/* Nearly always, one of the two is plainly the better. The step settles the rest, such as a NaN or a zero's sign. */
#define CHOOSE_UPDATE(type, is_better, is_worse)  \
    do {                                          \
        type old, next;                           \
        memcpy(&old, target, sizeof old);         \
        memcpy(&next, update, sizeof next);       \
        if (next is_better old)                   \
            memcpy(target, &next, sizeof next);   \
        else if (!(next is_worse old))            \
            combine_by_step(job, target, update); \
    } while (0)

static void combine_by_step(const hlo_indexed_job *job, char *target, const char *update)
{
    int64_t first[HLO_CONSTANT_ITEMS] = {0}, second[HLO_CONSTANT_ITEMS] = {0};

    memcpy(first, target, job->width);
    memcpy(second, update, job->width);
    job->combine(1, first, first, second, NULL, 0);
    memcpy(target, first, job->width);
}

void hlo_micro_SCATTER(const void *given)
{
    const hlo_indexed_job *job = given;

    switch (job->combiner) {
    case HLO_NO_STEP: WITH_CONSTANT_WIDTH(overwrite_elements, job) break;
    case HLO_STEP_ADD_F32: EACH_UPDATE(job, sizeof(float), ADD_UPDATE(float)); break;
    case HLO_STEP_ADD_F64: EACH_UPDATE(job, sizeof(double), ADD_UPDATE(double)); break;
    case HLO_STEP_ADD_I32: EACH_UPDATE(job, sizeof(uint32_t), ADD_UPDATE(uint32_t)); break;
    case HLO_STEP_ADD_I64: EACH_UPDATE(job, sizeof(uint64_t), ADD_UPDATE(uint64_t)); break;
    case HLO_STEP_MAX_F32: EACH_UPDATE(job, sizeof(float), CHOOSE_UPDATE(float, >, <)); break;
    case HLO_STEP_MIN_F32: EACH_UPDATE(job, sizeof(float), CHOOSE_UPDATE(float, <, >)); break;
    case HLO_STEP_MAX_F64: EACH_UPDATE(job, sizeof(double), CHOOSE_UPDATE(double, >, <)); break;
    case HLO_STEP_MIN_F64: EACH_UPDATE(job, sizeof(double), CHOOSE_UPDATE(double, <, >)); break;
    case HLO_STEP_MAX_S32: EACH_UPDATE(job, sizeof(int32_t), CHOOSE_UPDATE(int32_t, >, <=)); break;
    case HLO_STEP_MIN_S32: EACH_UPDATE(job, sizeof(int32_t), CHOOSE_UPDATE(int32_t, <, >=)); break;
    default: EACH_UPDATE(job, job->width, combine_by_step(job, target, update)); break;
    }
}
