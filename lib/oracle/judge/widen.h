/* The parts of the pass that copies a module with every float as a double. */
#ifndef HLO_ORACLE_JUDGE_WIDEN_H
#define HLO_ORACLE_JUDGE_WIDEN_H

#include "graph/copy.h"
#include "oracle/judge/site.h"

/* About a value of the original. */
typedef struct {
    uint8_t uses;     /* counted up to 2 */
    bool is_computed; /* some rounding may have gone into it */
    bool is_computed_with;
    bool is_returned; /* by any function */
    bool is_unspecified;
} hlo_value_facts;

/* The copier's `user`. */
typedef struct {
    hlo_sites *out;
    hlo_value_facts *facts;
    hlo_dtype *stands_for; /* by label: the type of a batch normalization, which is lowered to f64 */
    bool has_subnormals;   /* some come from elsewhere than arithmetic, which would flush its own */
} hlo_widener;

static inline bool hlo_is_inexact(hlo_dtype dtype)
{
    return hlo_dtype_is(dtype, HLO_KIND_INEXACT);
}

static inline bool hlo_sees_bits(hlo_opcode op)
{
    return hlo_ops[op].numeric == HLO_NUMERIC_BITS || op == HLO_OP_CUSTOM_CALL;
}

bool hlo_makes_floats(const hlo_node *op);

/* Whether the op, though it makes floats of real floats, jumps at some values, as floor does. */
bool hlo_has_jumps(hlo_opcode op);

/* For an op of the numeric class SUM: HLO_SITE_SUM if sums.c takes its liberties, HLO_SITE_MATRIX if matrices.c does,
 * and HLO_SITE_PLAIN if the judge does not know how it rounds. */
hlo_site_kind hlo_site_kind_of_sum(hlo_opcode op);

/* Fills `facts`, `has_subnormals` and the sites' `can_jump`. */
void hlo_find_value_facts(hlo_widener *w, const hlo_copier *copier);

/* The next instruction will be this site, at the place of `op` if that is not NULL. */
void hlo_begin_site(hlo_copier *copier, const hlo_node *op, hlo_site site);

/* Converts x from `dtype` to doubles or back, as `site.kind` says. It gives x itself if that is no inexact type. */
hlo_value hlo_emit_carrier(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value x, hlo_dtype dtype);

/* Weights keep their type in the copy. The first gives x in doubles, whether or not it is one. The next two are
 * rewrites, and give false to leave the op to the caller. The last maps the entry's parameters. */
hlo_value hlo_widened(hlo_copier *copier, const hlo_node *op, hlo_value x);
bool hlo_widen_constant(hlo_copier *copier, const hlo_node *op);
bool hlo_copy_with_kept_weights(hlo_copier *copier, const hlo_node *op);
void hlo_take_parameters(hlo_copier *copier, hlo_span parameters);

/* Call the first for each op before it is copied. The second gives what stands for its first result, `copied`. */
void hlo_note_batch_norm(hlo_widener *w, const hlo_node *op);
hlo_value hlo_blur_batch_norm(hlo_copier *copier, const hlo_node *op, hlo_site site, hlo_value copied);

#endif
