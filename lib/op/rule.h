/* Shape rules. A rule checks an instruction, and yields the shape of each result in turn. It accepts dynamic
 * dimensions and allocates nothing. Kernels check nothing, so a rule must refuse whatever would take its kernel out of
 * bounds. Comments such as (C2) cite the op's constraints in the StableHLO specification. */
#ifndef HLO_OP_RULE_H
#define HLO_OP_RULE_H

#include "op/graph.h"

typedef struct hlo_rule hlo_rule;

struct hlo_rule {
    const hlo_node *op;
    hlo_diag *diag;

    /* In a program, the instruction has its results, and must be just as its kernel needs it: a rule allows there
     * none of the mixed element types that prepare converts away. */
    bool in_program;
    /* In a builder, it has none yet. `take` gets each: a shape, or a whole type if the rule yielded one. */
    const hlo_type *declared; /* or NULL */
    int declared_count;
    hlo_status (*take)(hlo_rule *rule, hlo_shape shape, hlo_type whole);
    void *owner;

    int yielded, regions;
    int64_t scratch;              /* the bytes of working memory that the kernel needs; the rule sets it */
    struct hlo_tile_needs *needs; /* unless NULL, the rule of a tile op adds the steps and micro-kernels that it uses */
};

/* Runs the op's rule, and the checks that all ops share. The message does not name the instruction yet. */
hlo_status hlo_apply_rule(hlo_rule *rule);

#define HLO_OP(number, id, name, hlo_name, operands, attrs, role, numeric, rule_name, ...) \
    hlo_status hlo_infer_##rule_name(hlo_rule *rule, const hlo_node *op);
#include "op/ops.def"
#undef HLO_OP

#define HLO_REQUIRE(rule, condition, ...)                            \
    do {                                                             \
        if (!(condition))                                            \
            return hlo_fail((rule)->diag, HLO_INVALID, __VA_ARGS__); \
    } while (0)

/* Dimensions in the making. Too many are only counted, and refused when they are yielded. */
typedef struct {
    int rank;
    int64_t at[HLO_MAX_RANK];
} hlo_dims;

static inline void hlo_dims_add(hlo_dims *dims, int64_t size)
{
    if (dims->rank < HLO_MAX_RANK)
        dims->at[dims->rank] = size;
    dims->rank++;
}

void hlo_dims_of(hlo_dims *dims, hlo_shape shape);

hlo_status hlo_yield(hlo_rule *rule, hlo_dtype dtype, int rank, const int64_t *dims);
hlo_status hlo_yield_type(hlo_rule *rule, hlo_type type);

static inline hlo_status hlo_yield_dims(hlo_rule *rule, hlo_dtype dtype, const hlo_dims *dims)
{
    return hlo_yield(rule, dtype, dims->rank, dims->at);
}

static inline hlo_status hlo_yield_like(hlo_rule *rule, hlo_dtype dtype, hlo_shape shape)
{
    return hlo_yield(rule, dtype, shape.rank, shape.dims);
}

/* The declared type of a result, or 0. */
hlo_type hlo_declared_type(const hlo_rule *rule, int index);
/* The shape of a result that must be declared, as an array. */
hlo_status hlo_declared_shape(const hlo_rule *rule, int index, hlo_shape *shape);

/* Whether the types could be the same, once dynamic dimensions are known. */
bool hlo_types_agree(const hlo_graph *graph, hlo_type a, hlo_type b);

/* Whether a dimension is known to be smaller than `size`. */
static inline bool hlo_dim_below(int64_t dim, int64_t size)
{
    return dim != HLO_DYNAMIC && dim < size;
}

/* The name of an attribute, and the type of an operand, for a message. */
const char *hlo_attr_name(const hlo_node *op, int attr);
hlo_text hlo_operand_text(const hlo_node *op, int operand);

hlo_status hlo_check_regions(hlo_rule *rule, int count);
/* That the operand's element type is one of these kinds. */
hlo_status hlo_check_kind(const hlo_rule *rule, int operand, int kinds);
hlo_status hlo_check_same_dtype(const hlo_rule *rule, int a, int b);
hlo_status hlo_check_same_shape(const hlo_rule *rule, int a, int b);
hlo_status hlo_check_scalar(const hlo_rule *rule, int operand);
/* That the operand is a vector of `length` integers. */
hlo_status hlo_check_index_vector(const hlo_rule *rule, int operand, int64_t length);
hlo_status hlo_check_length(const hlo_rule *rule, int attr, int length);
/* That each item is from `low` to HLO_MAX_ELEMENTS, so that a few can be added without overflow. */
hlo_status hlo_check_at_least(const hlo_rule *rule, int attr, int64_t low);
/* That the items of these attributes together are different dimensions below `rank`. */
hlo_status hlo_check_dimensions(const hlo_rule *rule, int rank, const int *attrs, int attr_count);
#define HLO_CHECK_DIMENSIONS(rule, rank, ...) \
    hlo_check_dimensions(rule, rank, (const int[]){__VA_ARGS__}, (int)HLO_COUNT_OF(int, __VA_ARGS__))

/* That a region takes and gives this many scalars. */
hlo_status hlo_check_scalar_region(const hlo_rule *rule, int region, int parameters, int results);
hlo_dtype hlo_region_parameter_dtype(const hlo_node *op, int region, int index);
hlo_dtype hlo_region_result_dtype(const hlo_node *op, int region, int index);
/* That a region folds `count` pairs, whose types the operands from `first` on can be widened to. */
hlo_status hlo_check_combiner(const hlo_rule *rule, int region, int first, int count);

/* That the strides, padding and dilations of an op with a window suit `rank` dimensions. */
hlo_status hlo_check_window(const hlo_rule *rule, int rank);
/* After that: how many windows fit along one of them. */
hlo_status hlo_count_windows(const hlo_rule *rule, int d, int64_t input_size, int64_t window_size, int64_t *count);

#endif
