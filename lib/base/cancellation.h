/* Long loops ask now and then whether the run has been cancelled, and if so they end early, with their results half
 * made. The answer sticks: the walker must hear of it too, even if the host has cleared its flag in between. */
#ifndef HLO_BASE_CANCELLATION_H
#define HLO_BASE_CANCELLATION_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const volatile int *flag; /* the host's */
    bool is_noticed;
} hlo_cancellation;

/* NULL stands for work that cannot be cancelled. Each thread needs a cancellation of its own. */
static inline bool hlo_is_cancelled(hlo_cancellation *cancellation)
{
    if (cancellation && *cancellation->flag)
        cancellation->is_noticed = true;
    return cancellation && cancellation->is_noticed;
}

/* For a loop whose turns are too short to ask in each. */
static inline bool hlo_is_cancelled_at(hlo_cancellation *cancellation, size_t turn)
{
    enum { TURNS_BETWEEN_ASKING = 1 << 16 };

    return turn % TURNS_BETWEEN_ASKING == 0 && hlo_is_cancelled(cancellation);
}

#endif
