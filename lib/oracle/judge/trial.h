/* A trial is one run of the widened program, in the manner of some right backend. The ordinary walker runs it, but
 * every kernel is replaced by one that calls the reference's and then takes the liberties of its site. What a trial
 * gives depends on its plan alone, and so not on the thread that runs it. */
#ifndef HLO_ORACLE_JUDGE_TRIAL_H
#define HLO_ORACLE_JUDGE_TRIAL_H

#include "oracle/judge/site.h"
#include "run/program.h"

typedef enum {
    HLO_TRIAL_WIDE,     /* never rounds */
    HLO_TRIAL_STRICT,   /* rounds after every op and every term, and makes libhlo's choices */
    HLO_TRIAL_FUSED,    /* as the strict one, but a sum fuses its products, as most kernels do */
    HLO_TRIAL_CONTRARY, /* rounds so too, but goes backwards, flushes, truncates, and cuts scatter windows */
    HLO_TRIAL_MIXED,    /* each site rounds or not, and chooses at random */
    HLO_TRIAL_NOISY     /* as that, with noise of the size of a few roundings */
} hlo_trial_kind;

/* How one site behaves throughout a trial. */
typedef struct {
    bool rounds, flushes, overflows;
    bool saturates;   /* where it does not overflow, and the type or the double leaves no other way */
    bool truncates;   /* an operand that it cuts */
    bool fuses;       /* a sum's products, which it then does not round */
    bool is_contrary; /* it takes the other of two ways */
    bool is_free;     /* it settles what is left open at random */
    bool is_steady;   /* equal values get equal noise, so that errors can pile up as real ones do */
    double noise;     /* 0, or a factor on the site's units */
    double bias;      /* from -1 to 1: the error that an approximate function makes everywhere; or 0 */
    uint64_t key;     /* for the noise of this one execution */
    uint64_t traits;  /* more random bits that stay the same */
} hlo_habits;

typedef struct {
    ptrdiff_t to, from;
} hlo_update;

/* What a shift by the width or more does. */
typedef enum { HLO_SHIFTS_OUT, HLO_SHIFTS_WRAP, HLO_SHIFTS_EITHER } hlo_wide_shifts;

/* Choices that a backend makes once and for all, and that change too much to be left to chance. Zeroed, it is XLA's. */
typedef struct {
    hlo_wide_shifts shifts;
    bool has_own_generator; /* for random bits by the DEFAULT algorithm */
    /* If this is set, a fold takes an init value that is no identity exactly `inits` times. */
    bool fixes_inits;
    int64_t inits;
} hlo_reading;

typedef struct {
    hlo_trial_kind kind;
    uint64_t seed;
    double loudness; /* a factor on all noise */
    hlo_reading reading;
} hlo_trial_plan;

/* What a trial has come upon. */
typedef enum {
    HLO_MET_OVERFLOW = 1,       /* a sum that reaches an infinity in some orders */
    HLO_MET_OPEN_RESULT = 2,    /* one that the specification leaves to the backend */
    HLO_MET_PARTIAL_WINDOW = 4, /* of a scatter */
    HLO_MET_WEIGHTY_INIT = 8,   /* an init value that changes a fold each time that it is taken */
    HLO_MET_NARROW_SUM = 16,    /* one that was added in 16 bits or fewer */
    HLO_MET_FREE_SIGNS = 32,    /* of a factorization's vectors */
    HLO_MET_WIDE_SHIFT = 64,    /* by the width or more */
    HLO_MET_DEFAULT_GENERATOR = 128
} hlo_encounter;

/* The state of one thread, which runs one trial at a time. */
typedef struct {
    const hlo_config *config;
    const hlo_run_options *host;
    const hlo_sites *sites;
    const hlo_program *program; /* with the reference's kernels */
    void *arena;
    hlo_tensor *results;

    /* The current trial. */
    hlo_trial_plan plan;
    uint64_t seed, state, executions;
    uint64_t work; /* roughly, in operations on elements; counted only if `counts_work` */
    bool counts_work;
    unsigned met;                /* of hlo_encounter */
    struct hlo_factors *factors; /* if not NULL, it is shown each factorization */
    hlo_status status;           /* HLO_PAUSED until the trial has ended */
    hlo_diag diag;

    /* The current instruction's. A region's instructions replace the first two. */
    const hlo_site *site;
    hlo_habits habits;
    HLO_VECTOR(double) terms[2]; /* of a sum's real and imaginary part */
    bool terms_are_rounded, is_out_of_memory;
    HLO_VECTOR(hlo_update) updates;
    struct hlo_panels_room *panels; /* of large products; allocated when the first one comes */
} hlo_trials;

/* Sets up the state for a trial, and frees what trials have allocated. */
void hlo_trial_begin(hlo_trials *trials, hlo_trial_plan plan);
void hlo_trials_release(hlo_trials *trials);

/* Stands in for every kernel. The run's `user` is an hlo_trials. */
hlo_status hlo_try_instruction(hlo_frame *frame, const hlo_node *op);

static inline hlo_trials *hlo_trials_of(const hlo_frame *frame)
{
    return frame->options->user;
}

/* The finalizer of SplitMix64, by Steele, Lea and Flood. */
static inline uint64_t hlo_mix(uint64_t z)
{
    z *= UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* From -1 to 1. */
static inline double hlo_signed_fraction(uint64_t bits)
{
    return (double)((int64_t)bits >> 11) * 0x1p-52;
}

static inline uint64_t hlo_draw(hlo_trials *trials)
{
    return hlo_mix(++trials->state);
}

static inline size_t hlo_draw_below(hlo_trials *trials, size_t limit)
{
    return (size_t)(hlo_draw(trials) % limit);
}

/* The noise of element `index`, from -1 to 1 times the loudness. */
static inline double hlo_noise_at(const hlo_habits *habits, size_t index)
{
    return habits->noise * hlo_signed_fraction(hlo_mix(habits->key + index));
}

/* x + error. What cancels to less than its error may come out as exactly zero, of which a logarithm or a division makes
 * something else altogether, so half of the sites take it so. */
static inline double hlo_add_error(const hlo_habits *habits, double x, double error)
{
    enum { CANCELLING_TRAIT = 40 };

    return fabs(error) > fabs(x) && (habits->traits >> CANCELLING_TRAIT & 1) ? 0 : x + error;
}

static inline double *hlo_doubles(const hlo_view *view)
{
    return (double *)(void *)view->data;
}

static inline size_t hlo_double_count(const hlo_view *view)
{
    return (size_t)view->shape.count * hlo_parts_of(view->shape.dtype);
}

/* Flushes, rounds and overflows as the habits say. A NaN may get any sign and payload. */
double hlo_settle(hlo_trials *trials, const hlo_format *format, double x);

/* Any number at all, for a result that is left open. */
double hlo_wild_real(hlo_trials *trials);
void hlo_make_wild(hlo_trials *trials, const hlo_view *view, size_t first, size_t count);

/* What stands in for the kernel of each kind of site. `reference` is the kernel that it replaces. */
typedef hlo_status hlo_liberty(hlo_frame *frame, const hlo_node *op, hlo_kernel reference);
hlo_liberty hlo_try_floats, hlo_try_read, hlo_try_narrow, hlo_try_widen, hlo_try_ints, hlo_try_open;
hlo_liberty hlo_try_sum, hlo_try_fold, hlo_try_scatter, hlo_try_sort, hlo_try_matrix;

#endif
