/* The grammar of MLIR text: a function for each rule. */
#ifndef HLO_FORMAT_MLIR_PARSE_H
#define HLO_FORMAT_MLIR_PARSE_H

#include "format/mlir/lexer.h"

/* parse_type.c */
bool hlo_mlir_sees_type(const mlir_lexer *lexer);
mlir_type *hlo_mlir_parse_type(mlir_lexer *lexer);
/* Both push what they read on the stack of types: `a, b`, and `a` or `(a, b)`. */
void hlo_mlir_parse_type_list(mlir_lexer *lexer);
void hlo_mlir_parse_result_types(mlir_lexer *lexer);
/* Pushes a size on the stack of integers; `?` is HLO_DYNAMIC. */
void hlo_mlir_parse_size(mlir_lexer *lexer);

/* parse_attr.c */
mlir_attr *hlo_mlir_parse_attr(mlir_lexer *lexer);
/* The same, but a colon after it is left alone. */
mlir_attr *hlo_mlir_parse_untyped_attr(mlir_lexer *lexer);
mlir_attr *hlo_mlir_parse_symbol(mlir_lexer *lexer);
/* Pushes the entries of `{a = 1, b}`. */
void hlo_mlir_parse_entries(mlir_lexer *lexer);
/* NULL unless `loc(` comes next. */
mlir_attr *hlo_mlir_parse_location(mlir_lexer *lexer);
void hlo_mlir_parse_alias(mlir_lexer *lexer);

/* parse_dialect.c */
/* What follows the `name` of a dialect's attribute, such as #stablehlo.dot. */
mlir_attr *hlo_mlir_parse_dialect_attr(mlir_lexer *lexer, mlir_text name);
/* `<a = 1, b = [2]>` */
mlir_attr *hlo_mlir_parse_struct(mlir_lexer *lexer);
/* `[b, 0, f]x[0, i, o]->[b, 0, f]` */
mlir_attr *hlo_mlir_parse_convolution_dims(mlir_lexer *lexer);
/* Shardy's `<["x"=2]>`, `{"x", "y"}` and `[<@mesh, [{"x"}, {}]>]`, in the form that mesh.c describes. Each may
 * also have its full name before it, such as #sdy.mesh, or be an alias. */
mlir_attr *hlo_mlir_parse_mesh(mlir_lexer *lexer);
mlir_attr *hlo_mlir_parse_axes(mlir_lexer *lexer);
mlir_attr *hlo_mlir_parse_sharding(mlir_lexer *lexer);
mlir_attr *hlo_mlir_parse_shardings(mlir_lexer *lexer);

/* A name that is in scope, or about to be. */
typedef struct {
    mlir_value value;
    hlo_span values; /* %name:2 stands for two */
    uint32_t hidden; /* the binding of the same name in an outer region, or 0 */
} mlir_binding;

typedef struct {
    mlir_lexer lexer;
    hlo_map names; /* to bindings, from 1 */
    HLO_VECTOR(mlir_binding) bindings, pending;
    size_t outer_bindings; /* how many belong to regions around the current one */
    HLO_VECTOR(mlir_operand) operands;
    bool is_in_function; /* or in another op that is no module */
} mlir_parser;

/* The op that is being read. Its parts pile up on the stacks, above these marks; the types are its results'. */
typedef struct {
    mlir_parser *parser;
    mlir_lexer *lexer;
    mlir_file *file;
    mlir_op *op;
    mlir_region **last_region;
    size_t operands, entries, types, pending;
} mlir_draft;

static inline size_t mlir_operand_count(const mlir_draft *draft)
{
    return draft->parser->operands.count - draft->operands;
}

/* parse_op.c */
void hlo_mlir_parse_operand(mlir_draft *draft);
/* `(%a, %b)` */
void hlo_mlir_parse_operands(mlir_draft *draft);
/* Pushes `%name`, or `%name: type {attributes} loc(...)`, as a pending argument; gives the attributes or NULL. */
void hlo_mlir_parse_argument_name(mlir_draft *draft);
mlir_attr *hlo_mlir_parse_argument(mlir_draft *draft);
/* Adds an empty region to the op, or gives NULL. */
mlir_region *hlo_mlir_add_region(mlir_draft *draft);
/* The draft's pending arguments become those of the region, and stay pending. */
void hlo_mlir_parse_region(mlir_draft *draft);
/* `({...}, {...})`, if it comes next. */
void hlo_mlir_parse_regions(mlir_draft *draft);
/* Takes the types that have been pushed as those of the operands. */
void hlo_mlir_annotate_operands(mlir_draft *draft);
/* `: (operand types) -> result types` */
void hlo_mlir_parse_function_signature(mlir_draft *draft);
/* All that follows the name in the generic form. */
void hlo_mlir_parse_generic(mlir_draft *draft);

/* parse_pretty.c */
/* All that follows the name in the op's own form. */
void hlo_mlir_parse_pretty(mlir_draft *draft);
/* `name = value` */
void hlo_mlir_parse_keyword_item(mlir_draft *draft);
void hlo_mlir_parse_optional_entries(mlir_draft *draft);
/* `{attributes} : types`, which ends most ops. */
void hlo_mlir_parse_ending(mlir_draft *draft);

/* parse_scalars.c */
void hlo_mlir_parse_scalar_op(mlir_draft *draft);

/* parse_nested.c */
void hlo_mlir_parse_reduce(mlir_draft *draft);
void hlo_mlir_parse_while(mlir_draft *draft);
void hlo_mlir_parse_scan(mlir_draft *draft);
void hlo_mlir_parse_module(mlir_draft *draft);
void hlo_mlir_parse_function(mlir_draft *draft);
void hlo_mlir_parse_computation(mlir_draft *draft);

#endif
