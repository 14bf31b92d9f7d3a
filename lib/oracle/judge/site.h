/* The judge runs a copy of the program in which every float is a double. A site remembers what one instruction of that
 * copy was, and so what a right backend may do there. */
#ifndef HLO_ORACLE_JUDGE_SITE_H
#define HLO_ORACLE_JUDGE_SITE_H

#include <hlo/judge.h>

#include "graph/module.h"
#include "oracle/judge/format.h"

typedef enum {
    HLO_SITE_PLAIN,  /* moves elements, or leaves no choice */
    HLO_SITE_FLOATS, /* an elementwise op that makes floats */
    HLO_SITE_INTS,   /* one that makes integers, and is not defined for some operands */
    HLO_SITE_SUM,
    HLO_SITE_FOLD, /* a reduce or a reduce_window with a region */
    HLO_SITE_SCATTER,
    HLO_SITE_SORT, /* its operands are copies of its own */
    HLO_SITE_MATRIX,
    HLO_SITE_OPEN, /* the whole result is the backend's choice */
    /* The copy adds these. */
    HLO_SITE_READ,   /* an operand as one op sees it, which may be flushed or rounded though another's is not */
    HLO_SITE_NARROW, /* for an op that looks at the bits */
    HLO_SITE_WIDEN
} hlo_site_kind;

typedef struct {
    hlo_site_kind kind;
    hlo_opcode op;
    uint32_t column;        /* in the module's text; the instruction's label holds the site's number in its place */
    hlo_format format;      /* of the results, if they are inexact */
    hlo_format accumulator; /* of a sum */
    double units;           /* of noise: its largest size, in roundings */
    double inner_terms;     /* of a sum: how many more each term stands for, if it is a sum itself */
    double floor;           /* noise is relative to the result, or to this if it is larger */
    bool is_approximate;    /* it may miss even a result that its type can hold */
    bool rounds;            /* of a read: it may do more than flush */
    bool always_rounds;     /* of a read */
    bool is_last;           /* no other op computes with its results */
    bool is_alone;          /* nor has any computed its operands, so a right backend has nothing to fuse it with */
    bool adds_in_any_order; /* of a sum: even in the worst. Else in turn, backwards, in lanes, or better than those */
    hlo_opcode folds_with;  /* of a fold: the one commutative op of its region, or HLO_OP_NONE */
    bool has_partial_order; /* of a sort: its comparator cannot place a NaN */
    bool has_open_ties;
} hlo_site;

typedef struct {
    hlo_dtype dtype; /* as it was */
    bool is_unspecified;
} hlo_result_facts;

typedef struct {
    hlo_device device;
    bool args_are_inexact; /* they stand for values that a backend may have held more precisely */
    bool args_have_subnormals;
    int64_t partitions; /* the devices over which a compiler may split a sum */

    /* hlo_widen_module fills the rest. */
    HLO_VECTOR(hlo_site) sites; /* number 0 is plain */
    hlo_result_facts *results;
    bool can_jump; /* some op turns a small change of a computed float into a large one, as a comparison does */
    bool has_factorizations;
} hlo_sites;

/* Whether the op's results are elements of its operands, bit for bit. */
static inline bool hlo_only_moves(hlo_opcode op)
{
    return hlo_ops[op].role == HLO_ROLE_MOVE || op == HLO_OP_CONSTANT || op == HLO_OP_COPY || op == HLO_OP_SELECT ||
           op == HLO_OP_DYNAMIC_UPDATE_SLICE || op == HLO_OP_COMPLEX || op == HLO_OP_REAL || op == HLO_OP_IMAG;
}

/* An hlo_last_pass whose `user` is an hlo_sites. The caller releases `sites.at` and `results`. */
hlo_status hlo_widen_module(void *user, const hlo_module *module, hlo_module **copy, hlo_diag *diag);

static inline bool hlo_is_contraction(hlo_opcode op)
{
    return op == HLO_OP_DOT_GENERAL || op == HLO_OP_RAGGED_DOT || op == HLO_OP_CONVOLUTION;
}

/* Whether the format is one of 16 bits or fewer, which hardware computes by way of f32. */
static inline bool hlo_is_narrow(const hlo_format *format)
{
    return hlo_dtypes[format->dtype].bits < 32;
}

/* The noise that stands for one rounding to `format`. */
double hlo_rounding_units(const hlo_format *format);

/* Sets `units`, `floor`, `is_approximate` and `is_alone` for an elementwise op, whose `format` and `is_last` are set.
 */
void hlo_allow_for_function(hlo_site *site, const hlo_node *op, bool has_computed_operand, hlo_device device);

/* The least precision to which a dot or a convolution may cut an operand, and in which any sum may add. */
hlo_format hlo_operand_format(const hlo_node *op, int operand, hlo_dtype dtype, hlo_device device);
hlo_format hlo_accumulator_format(const hlo_node *op, hlo_dtype result, hlo_device device);

#endif
