/* Builds a module op by op. Each op is verified as it is added, so an invalid graph cannot exist.
 *
 * The first error sticks: later calls do nothing and return 0, and hlo_builder_finish reports it. So a caller
 * checks once, at the end. That holds for the NULL that hlo_builder_new returns without memory, too. */
#ifndef HLO_BUILDER_H
#define HLO_BUILDER_H

#include <hlo/module.h>

typedef struct hlo_builder hlo_builder;

/* Handles that belong to one builder; 0 is none. Equal types have equal handles. */
typedef uint32_t hlo_type;
typedef uint32_t hlo_value;
typedef uint32_t hlo_function;

HLO_API hlo_builder *hlo_builder_new(const hlo_config *config);

/* Makes the module that starts at `entry`, and frees the builder, whether it succeeds or not.
 * The caller frees `*module` with hlo_module_free. */
HLO_API hlo_status hlo_builder_finish(hlo_builder *builder, hlo_function entry, hlo_module **module, hlo_diag *diag);

/* A dimension may be HLO_DYNAMIC. */
HLO_API hlo_type hlo_tensor_type(hlo_builder *builder, hlo_dtype dtype, int rank, const int64_t *dims);
HLO_API hlo_type hlo_tuple_type(hlo_builder *builder, const hlo_type *elements, size_t count);

/* `tensor` with an upper bound for each dynamic dimension; HLO_DYNAMIC in `bounds` means none. */
HLO_API hlo_type hlo_bounded_type(hlo_builder *builder, hlo_type tensor, const int64_t *bounds);

/* A stored integer q stands for (q - zero_point) * scale. */
typedef struct {
    hlo_dtype storage;
    int64_t min, max; /* of q */
    int axis;         /* the dimension whose indices each have a scale and a zero point, or -1 for one of each */
    size_t count;
    const double *scales;
    const int64_t *zero_points;
} hlo_quantization;

/* The floats of `expressed`, stored as integers. */
HLO_API hlo_type hlo_quantized_type(hlo_builder *builder, hlo_type expressed, const hlo_quantization *quantization);

/* Opens a function; parameters and ops go to it until hlo_end_function. One that is opened inside another may use
 * that one's values, and then serves only as a region of that one's ops. `name` may be NULL. */
HLO_API void hlo_begin_function(hlo_builder *builder, const char *name);
HLO_API hlo_function hlo_end_function(hlo_builder *builder, const hlo_value *results, size_t count);

HLO_API hlo_value hlo_parameter(hlo_builder *builder, hlo_type type, const char *name);

/* Copies `size` bytes: all the elements, laid out as in an hlo_tensor, or one element to repeat. */
HLO_API hlo_value hlo_constant(hlo_builder *builder, hlo_type type, const void *data, size_t size);

typedef enum {
    HLO_ATTR_INTS = 1,    /* int64_t: a list, a number, or 0 or 1 for a flag; padding is low, high, low, high, ... */
    HLO_ATTR_FLOAT = 2,   /* one double */
    HLO_ATTR_TEXT = 3,    /* char: a string, or the words of an enumeration with spaces between them */
    HLO_ATTR_REGIONS = 4, /* hlo_function: the op's regions or its callee; needs no name */
    HLO_ATTR_RESULTS = 5  /* hlo_type: the declared results, needed where operands do not imply them; needs no name */
} hlo_attr_kind;

typedef struct {
    const char *name; /* as in the StableHLO specification; docs/ops.md lists them */
    hlo_attr_kind kind;
    size_t count;
    const void *data;
} hlo_attr;

/* In C, these make attributes that last until the end of the block. HLO_TEXT takes a string literal. */
#define HLO_ATTR_OF(name, kind, type, ...) \
    ((hlo_attr){name, kind, HLO_COUNT_OF(type, __VA_ARGS__), (const type[]){__VA_ARGS__}})
#define HLO_INTS(name, ...) HLO_ATTR_OF(name, HLO_ATTR_INTS, int64_t, __VA_ARGS__)
#define HLO_FLOAT(name, value) HLO_ATTR_OF(name, HLO_ATTR_FLOAT, double, value)
#define HLO_TEXT(name, literal) ((hlo_attr){name, HLO_ATTR_TEXT, sizeof("" literal) - 1, literal})
#define HLO_REGIONS(...) HLO_ATTR_OF(NULL, HLO_ATTR_REGIONS, hlo_function, __VA_ARGS__)
#define HLO_RESULTS(...) HLO_ATTR_OF(NULL, HLO_ATTR_RESULTS, hlo_type, __VA_ARGS__)

/* In C, these stand for a pointer and its count: hlo_op(b, "add", HLO_VALUES(x, y), NULL, 0). */
#define HLO_VALUES(...) (const hlo_value[]){__VA_ARGS__}, HLO_COUNT_OF(hlo_value, __VA_ARGS__)
#define HLO_ATTRS(...) (const hlo_attr[]){__VA_ARGS__}, HLO_COUNT_OF(hlo_attr, __VA_ARGS__)

/* Adds the op `name` ("dot_general" or "stablehlo.dot_general") and returns its first result; the others follow it,
 * so result i is that value plus i. Returns 0 for an op without results. */
HLO_API hlo_value hlo_op(hlo_builder *builder, const char *name, const hlo_value *operands, size_t operand_count,
                         const hlo_attr *attrs, size_t attr_count);

HLO_API hlo_type hlo_type_of(const hlo_builder *builder, hlo_value value);

#endif
