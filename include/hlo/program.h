/* A program is a module with every shape, kernel and buffer fixed. Running one allocates nothing. */
#ifndef HLO_PROGRAM_H
#define HLO_PROGRAM_H

#include <hlo/module.h>

typedef struct hlo_program hlo_program;

typedef enum {
    HLO_KERNELS_REFERENCE = 0, /* accurate, and the same bits on every target */
    HLO_KERNELS_TILE = 1       /* vectorized where that pays */
} hlo_kernels;

/* What the tile path cuts its blocks for. A program runs on either, and is only slower or larger on the other. */
typedef enum {
    HLO_TARGET_HOST = 0,           /* a processor with vectors and caches, or WebAssembly */
    HLO_TARGET_MICROCONTROLLER = 1 /* a core without them, where memory is scarce */
} hlo_target;

typedef struct {
    size_t size;
    hlo_kernels kernels;
    int threads; /* the most that a run will use; each needs room in the arena */
    /* The arguments that runs will get. Their shapes fix a polymorphic module's dynamic dimensions; their data, which
     * may be NULL, is read only where a shape depends on it. A run whose data would give another shape then fails. */
    const hlo_tensor *args;
    size_t arg_count;

    /* Makes each of `args` that has data a constant, which the program no longer takes, and works out now what depends
     * on those alone. */
    int freezes_args;
    /* For each of these pairs of the module's, a run may get the same memory as argument and as result, and then
     * updates it in place. */
    const hlo_state_pair *state;
    size_t state_count;
    int strips_names; /* of instructions, and their places in the module; errors and traces then go without */

    /* If either is set, the entry runs as each process of this grid, and every argument and result has a leading
     * dimension of replicas * partitions. If not, the processes that collectives need all get the same arguments, and
     * the results are the first one's. */
    int replicas, partitions;

    int64_t target; /* an hlo_target; this wide, so that it does not lie in the padding of an older caller's struct */
} hlo_prepare_options;

/* Plans `module`, with the module's allocator and limits. `options` may be NULL. The program does not borrow the
 * module. The caller frees `*program` with hlo_program_free. */
HLO_API hlo_status hlo_prepare(const hlo_module *module, const hlo_prepare_options *options, hlo_program **program,
                               hlo_diag *diag);

/* Accepts NULL. */
HLO_API void hlo_program_free(hlo_program *program);

/* As for a module, but no dimension is dynamic. */
HLO_API size_t hlo_program_parameter_count(const hlo_program *program);
HLO_API size_t hlo_program_result_count(const hlo_program *program);
HLO_API hlo_port hlo_program_parameter(const hlo_program *program, size_t index);
HLO_API hlo_port hlo_program_result(const hlo_program *program, size_t index);

/* The working memory that one run needs, exactly. */
HLO_API uint64_t hlo_program_arena_size(const hlo_program *program);

/* The most of the arena that tensors take at one time. The rest is overhead: gaps, and the kernels' scratch. */
HLO_API uint64_t hlo_program_arena_bound(const hlo_program *program);

/* A buffer that is in use when the arena is fullest. */
typedef struct {
    hlo_tensor tensor; /* without data; an op's working memory and a callee's frame are vectors of u64 */
    uint64_t offset;   /* in the arena */
    const char *op, *name;
    uint32_t line; /* these three are those of the instruction that first needs it, as in hlo_step_info */
} hlo_arena_part;

/* Past the last, the dtype is HLO_NO_DTYPE. A program without names has none. */
HLO_API hlo_arena_part hlo_program_arena_part(const hlo_program *program, size_t index);

/* The program's state, by its own indices. The list lasts as long as the program. */
HLO_API const hlo_state_pair *hlo_program_state(const hlo_program *program, size_t *count);

/* An arena must start at a multiple of this, as malloc's blocks do. A multiple of 64 makes the tile path fastest. */
#define HLO_ARENA_ALIGNMENT 8

/* The instruction that a callback is called for. It lasts until the callback returns. */
typedef struct hlo_step hlo_step;

typedef struct {
    const char *op;        /* as the module's author wrote it, such as "stablehlo.add" */
    const char *name;      /* of its result in the module's text, or "" */
    uint32_t line, column; /* there, or 0 */
    const char *kernel;    /* what evaluates it, or this part of it */
    uint32_t index;        /* tells the program's instructions apart */
    uint32_t depth;        /* 0, or how many reducers and comparators it is inside */
    size_t operand_count, result_count;
    const char *target; /* of a custom call; "" otherwise */
    const char *config; /* its backend_config, which may hold zero bytes */
    size_t config_size;
    uint64_t operations; /* on elements, for a profile; a multiply-add is two */
    uint64_t bytes;      /* that it reads and writes, each counted once */
    int64_t channel;     /* of a send or a recv; 0 otherwise */
    int process;         /* that runs it: replica * partitions + partition */
} hlo_step_info;

/* Fills the first `size` bytes of `info`: pass sizeof *info. */
HLO_API void hlo_step_describe(const hlo_step *step, hlo_step_info *info, size_t size);
HLO_API hlo_tensor hlo_step_operand(const hlo_step *step, size_t index);
HLO_API hlo_tensor hlo_step_result(const hlo_step *step, size_t index);

/* Any status but HLO_OK ends the run with it. The callback may give the cause in diag->message, and libhlo adds the
 * instruction and its place; `diag` is NULL if the run's is. */
typedef hlo_status (*hlo_step_fn)(void *user, const hlo_step *step, hlo_diag *diag);

typedef struct {
    size_t size;
    void *user; /* goes to each callback */

    /* The observer, called around every instruction. A result may reuse an operand's memory, so operands are valid
     * in `before`, and results in `after`. */
    hlo_step_fn before, after;

    /* Fills the results of a custom call that libhlo does not know. Returns HLO_UNSUPPORTED if it does not either. */
    hlo_step_fn custom_call;
    /* Fills the results of an infeed or a recv from the host; takes the operands of an outfeed or a send to it. */
    hlo_step_fn infeed, outfeed;

    /* Calls task(job, i) for each i below `count`, which is at most the program's threads, and returns when all are
     * done. It may run them on any threads and in any order: results are the same bits. */
    void (*parallel)(void *user, void (*task)(void *job, int index), void *job, int count);

    uint64_t max_steps;         /* the run returns HLO_PAUSED after this many instructions */
    const volatile int *cancel; /* it returns HLO_CANCELLED soon after a signal handler or a thread sets this */
    int strict;                 /* it fails at the first result that the specification leaves open */
    int check_nans;             /* it fails at the first NaN or infinity that is made from finite operands */

    /* The tile path's micro-kernels, by a name that hlo_instruction_set gives; NULL takes the fastest. */
    const char *instruction_set;
} hlo_run_options;

/* The sets of micro-kernels that this build has and this processor can run, fastest first; NULL past the last. */
HLO_API const char *hlo_instruction_set(size_t index);

/* Evaluates the program once, without allocating.
 * Borrows `args`, `results` and `arena` until the run ends; their memory must not overlap, but for state.
 * `arena` holds at least
 * hlo_program_arena_size(program) bytes. After a failure the results' contents are unspecified.
 * `options` may be NULL. Threads may share a program if each brings its own arena. */
HLO_API hlo_status hlo_run(const hlo_program *program, void *arena, size_t arena_size, const hlo_tensor *args,
                           size_t arg_count, const hlo_tensor *results, size_t result_count,
                           const hlo_run_options *options, hlo_diag *diag);

/* A result with a bounded dimension takes a buffer at its bound, and the program then has one more result than the
 * module, for the sizes. After a run, this gives each of `results` its real dimensions, which borrow that last result's
 * data; the elements are already in place for them. Returns how many results are the module's own, and does no more
 * if `results` is NULL. */
HLO_API size_t hlo_trim_results(const hlo_program *program, hlo_tensor *results);

/* Goes on with the run in `arena`, which returned HLO_PAUSED. */
HLO_API hlo_status hlo_resume(const hlo_program *program, void *arena, const hlo_run_options *options, hlo_diag *diag);

#endif
