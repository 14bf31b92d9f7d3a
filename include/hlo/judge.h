/* Says whether another backend's results are right. There is no tolerance to choose: the judge evaluates the module
 * several times, each as some right backend might, and accepts what lies among those results. */
#ifndef HLO_JUDGE_H
#define HLO_JUDGE_H

#include <hlo/backend.h>
#include <hlo/program.h>

/* What a dot or a convolution may do. The three devices add 16-bit and 8-bit products in f32, and differ in what they
 * do to f32 operands below the highest precision. */
typedef enum {
    HLO_DEVICE_CPU = 0, /* nothing */
    HLO_DEVICE_GPU = 1, /* cut them to TF32 */
    HLO_DEVICE_TPU = 2, /* cut them to bf16, or at HIGH precision to two bf16 parts */
    HLO_DEVICE_ANY = 3  /* all that the specification allows: the TPU's cuts, and sums in the result's own type */
} hlo_device;

typedef enum {
    HLO_RIGHT = 0,
    HLO_WRONG = 1,
    /* Nothing was found wrong, but grossly wrong values would have passed too, or part of the job was skipped. */
    HLO_INCONCLUSIVE = 2
} hlo_ruling;

/* How far the work has come. Later releases may append members. */
typedef struct {
    size_t runs;                           /* of the module, or of the current instruction, that have ended */
    size_t instruction, instruction_count; /* while hlo_diff judges them one by one; else 0 */
} hlo_judge_progress;

typedef struct {
    size_t size;
    hlo_device device;

    /* If this is set, nothing is derived: a float is right if it lies within atol + rtol * |expected|, or within `ulps`
     * steps, of the reference's result, and any other element if it is equal. */
    int has_tolerance;
    double atol, rtol;
    uint64_t ulps;

    /* For the judge's own runs, or NULL. It uses `custom_call` with its `user`, `parallel`, `cancel` and `max_steps`;
     * a module that needs more steps gives HLO_LIMIT. */
    const hlo_run_options *run;
    /* The most tasks that `run->parallel` gets at once, each of which runs the module in memory of its own and may call
     * the module's allocator. The verdict does not depend on it. With a `custom_call`, there is only one. */
    int threads;

    /* Called often, on the caller's thread, unless NULL. It returns 0 to go on. Anything else means that time is up:
     * the work ends, and whatever is not decided by then is inconclusive. */
    int (*progress)(void *user, const hlo_judge_progress *progress);
    void *progress_user;
} hlo_judge_options;

typedef struct hlo_verdict hlo_verdict;

/* Judges `results` as those of `module` on `args`, with the module's allocator. Borrows all until it returns.
 * Results that are wrong, also in number, type or shape, give HLO_OK and a verdict that says so. The same call always
 * gives the same verdict. `options` may be NULL. The caller frees `*verdict` with hlo_verdict_free. */
HLO_API hlo_status hlo_judge(const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                             const hlo_tensor *results, size_t result_count, const hlo_judge_options *options,
                             hlo_verdict **verdict, hlo_diag *diag);

/* Accepts NULL. */
HLO_API void hlo_verdict_free(hlo_verdict *verdict);

/* HLO_WRONG if any result is wrong; else HLO_INCONCLUSIVE if any is that, or if the work was not finished. */
HLO_API hlo_ruling hlo_verdict_ruling(const hlo_verdict *verdict);

/* Whether the ruling is HLO_RIGHT. A verdict that is not right need not be wrong. */
HLO_API int hlo_verdict_is_right(const hlo_verdict *verdict);

/* Why the verdict is inconclusive, and what to do next; "" for any other. It lasts as long as the verdict. */
HLO_API const char *hlo_verdict_reason(const hlo_verdict *verdict);

/* The verdict on one of the module's results. Later releases may append members. */
typedef struct {
    hlo_tensor expected; /* computed without rounding, and then rounded once */
    int is_misshapen;    /* the result is missing, is one too many, or has another type or shape; `pattern` says how */
    uint64_t wrong;      /* elements */
    /* Elements that passed, but for which rounding or an open choice explains almost anything. */
    uint64_t ill_conditioned;
    /* Where the wrong elements lie and what they share, in words. For a right result, a remark or "". */
    const char *pattern;

    /* If any element is wrong, the worst. */
    uint64_t index;   /* in row-major order */
    hlo_tensor got;   /* a scalar */
    int is_imaginary; /* of a complex element, the part that the next members speak of */
    double low, high; /* what is allowed lies between these */
    int has_gaps;     /* but not all between them is allowed */

    hlo_ruling ruling;
    int is_unspecified; /* it may hold anything, as a library call's workspace may, so it was not judged */
    /* How large an error would have been caught, if many elements had it, and if only one had. Each is a share of the
     * element's size, or of `scale` if that is larger, and holds for three quarters of the elements. 0 means any error.
     */
    double catches, catches_alone;
    double scale; /* the size of a typical element; 1 if all are expected to be zero */
    double error; /* the root mean square of the errors, over that of the expected elements unless that is zero */

    /* What shows that the result is wrong, where that is more than its elements one by one: the error of its rows or of
     * the whole, or a factorization's definition. Else "". */
    const char *evidence;
    int is_wrong_alone; /* the worst element is outside what is allowed. If not, it is wrong only with the others */
} hlo_result_verdict;

/* NULL past the last. It lasts as long as the verdict. */
HLO_API const hlo_result_verdict *hlo_verdict_result(const hlo_verdict *verdict, size_t index);

/* How often the judge has evaluated the module. */
HLO_API size_t hlo_verdict_runs(const hlo_verdict *verdict);

#endif
