/* Refuses the attributes that might mean something to an op, but that libhlo does not know.
 *
 * An op's *properties* are its own: those in <{...}>, and the keywords of its short form. An unknown one is refused,
 * and so is an unknown field of a struct such as the dimension numbers. MLIR calls any other attribute *discardable*:
 * anyone may attach one, and it does not change the op. But older files have the properties among those, so a
 * discardable attribute is refused if it is nearly the name of a property that the op lacks. */
#include "format/mlir/import.h"

#define ALGORITHM_FIELDS                                                                               \
    "lhs_precision_type rhs_precision_type accumulation_type lhs_component_count rhs_component_count " \
    "num_primitive_operations allow_imprecise_accumulation"

/* The properties that are not in the op table. Each is read by the op's rewrite, or says nothing of its results. */
/* clang-format off */
static const struct {
    const char *op, *names;
} other_properties[] = {
    {"stablehlo.constant",                 "value"},
    {"stablehlo.dot_general",              "dot_dimension_numbers " ALGORITHM_FIELDS},
    {"stablehlo.convolution",              "dimension_numbers"},
    {"stablehlo.dynamic_conv",             "dimension_numbers"},
    {"stablehlo.gather",                   "dimension_numbers"},
    {"stablehlo.dynamic_gather",           "dimension_numbers"},
    {"stablehlo.scatter",                  "scatter_dimension_numbers"},
    {"func.call",                          "callee arg_attrs res_attrs no_inline"},
    {"stablehlo.composite",                "decomposition"},
    {"stablehlo.custom_call",              "called_computations output_operand_aliases result_tilings "
                                           "custom_call_schedule"},
    {"stablehlo.dynamic_broadcast_in_dim", "known_expanding_dimensions known_nonexpanding_dimensions"},
    {"stablehlo.dot",                      "precision_config"},
    {"stablehlo.broadcast",                "broadcast_sizes"},
    {"stablehlo.einsum",                   "einsum_config"},
    {"stablehlo.unary_einsum",             "einsum_config"},
    {"stablehlo.torch_index_select",       "dim batch_dims"},
    {"stablehlo.cross-replica-sum",        "replica_groups"},
    {"stablehlo.all_*",                    "channel_handle"},
    {"stablehlo.reduce_scatter",           "channel_handle"},
    {"stablehlo.collective_*",             "channel_handle"},
    {"stablehlo.send",                     "channel_handle channel_type"},
    {"stablehlo.recv",                     "channel_handle channel_type"},
    {"stablehlo.infeed",                   "layout"},
    {"stablehlo.bitcast",                  "source_layout"},
    {"stablehlo.copy",                     "cross_program_prefetch_index"},
    {"stablehlo.fusion",                   "fusion_kind output_operand_aliases"},
    {"stablehlo.ragged_dot",               "ragged_dot_dimension_numbers dot_dimension_numbers"},
    {"chlo.ragged_dot",                    "ragged_dot_dimension_numbers"},
    {"chlo.top_k",                         "is_stable"},
    {"chlo.scan",                          "operandSegmentSizes resultSegmentSizes scan_dim_size"},
    {"chlo.constant_like",                 "value"},
    {"chlo.broadcast_compare",             "comparison_direction compare_type"},
    {"chlo.broadcast_*",                   "broadcast_dimensions"},
    {"sdy.*",                              "name in_shardings out_shardings manual_axes"},
    {"check.*",                            "value tolerance min_ulp_difference max_ulp_difference"},
    {"interpreter.run_parallel",           "programs infeed"},
    {"arith.*",                            "value predicate overflowFlags fastmath isExact"},
    {"tensor.*",                           "reassociation static_output_shape"},
    {"shape.*",                            "shape error msg passing"},
    {"cf.assert",                          "msg"},
};
/* clang-format on */

static bool is_among(mlir_text name, const char *words)
{
    return hlo_word_named(&(hlo_attr_info){.words = words}, name.at, name.length) >= 0;
}

static bool is_known(const mlir_kind *kind, mlir_text name)
{
    if (hlo_attr_named(kind->opcode, name.at, name.length) >= 0)
        return true;
    for (size_t i = 0; i < HLO_COUNT(other_properties); i++)
        if (hlo_mlir_matches(other_properties[i].op, mlir_text_of(kind->name)) &&
            is_among(name, other_properties[i].names))
            return true;
    return is_among(name, "result_accuracy xla_shape");
}

/* Whether at most `edits` letters must be changed, added or dropped to turn one into the other. */
static bool is_within_edits(mlir_text a, mlir_text b, int edits)
{
    while (a.length > 0 && b.length > 0 && *a.at == *b.at) {
        a = (mlir_text){a.at + 1, a.length - 1};
        b = (mlir_text){b.at + 1, b.length - 1};
    }
    if (a.length == 0 || b.length == 0)
        return a.length + b.length <= (size_t)edits;

    mlir_text rest_of_a = {a.at + 1, a.length - 1}, rest_of_b = {b.at + 1, b.length - 1};
    return edits > 0 && (is_within_edits(rest_of_a, rest_of_b, edits - 1) || is_within_edits(rest_of_a, b, edits - 1) ||
                         is_within_edits(a, rest_of_b, edits - 1));
}

/* A slip of the hand, or a name cut short such as unit_diag or strides. */
static bool is_nearly(mlir_text given, mlir_text property)
{
    enum { SHORTEST_CUT = 5, LETTERS_PER_SLIP = 4, MOST_SLIPS = 2 };
    bool is_cut = given.length >= SHORTEST_CUT && given.length < property.length &&
                  (memcmp(given.at, property.at, given.length) == 0 ||
                   memcmp(given.at, property.at + property.length - given.length, given.length) == 0);

    return is_cut ||
           is_within_edits(given, property, (int)hlo_min((int64_t)property.length / LETTERS_PER_SLIP, MOST_SLIPS));
}

static bool has_attr(const mlir_op *op, mlir_text name)
{
    for (size_t i = 0; i < op->attrs->count; i++)
        if (mlir_same(op->attrs->entries[i].name, name))
            return true;
    return false;
}

/* The property that the op lacks and that `name` may have been meant as, or an empty text. */
static mlir_text meant_by(const mlir_op *op, mlir_text name)
{
    const hlo_op_info *row = &hlo_ops[op->kind->opcode];

    for (int i = 0; i < row->attr_count; i++) {
        mlir_text property = mlir_text_of(row->attrs[i].name);
        if (is_nearly(name, property) && !has_attr(op, property))
            return property;
    }
    for (size_t i = 0; i < HLO_COUNT(other_properties); i++) {
        const hlo_attr_info names = {.words = other_properties[i].names};
        mlir_text property;
        if (!hlo_mlir_matches(other_properties[i].op, mlir_text_of(op->kind->name)))
            continue;
        for (int64_t n = 0; (property.at = hlo_word_at(&names, n, &property.length)); n++)
            if (is_nearly(name, property) && !has_attr(op, property))
                return property;
    }
    return mlir_text_of("");
}

static void refuse(mlir_file *file, const mlir_op *op, mlir_text name)
{
    mlir_text meant = meant_by(op, name);

    MLIR_FAIL(file, "%.*s has no attribute %.*s, which might change the result%s%.*s%s", MLIR_SHOW(op->kind->spelling),
              MLIR_SHOW(name), meant.length ? "; is it " : "", MLIR_SHOW(meant), meant.length ? "?" : "");
}

bool hlo_mlir_holds_dimensions(mlir_entry entry)
{
    mlir_text suffix = mlir_text_of("dimension_numbers");

    return entry.value->kind == MLIR_DICT && entry.name.length >= suffix.length &&
           memcmp(entry.name.at + entry.name.length - suffix.length, suffix.at, suffix.length) == 0;
}

/* MHLO's ragged_dot has one struct in another. */
static void check_fields(mlir_file *file, const mlir_op *op, mlir_entry entry, int depth)
{
    bool is_handle = mlir_is(entry.name, "channel_handle");

    if (entry.value->kind != MLIR_DICT || depth == 0 ||
        !(is_handle || hlo_mlir_holds_dimensions(entry) || mlir_is(entry.name, "algorithm")))
        return;
    for (size_t i = 0; i < entry.value->count && mlir_ok(file); i++) {
        mlir_entry field = entry.value->entries[i];
        if (is_handle ? !is_among(field.name, "handle type") : !is_known(op->kind, field.name))
            refuse(file, op, field.name);
        check_fields(file, op, field, depth - 1);
    }
}

void hlo_mlir_check_attrs(mlir_file *file, const mlir_op *op)
{
    for (size_t i = 0; op->attrs && i < op->attrs->count && mlir_ok(file); i++) {
        mlir_entry entry = op->attrs->entries[i];
        bool is_property = i < op->property_count;

        if (!is_property && entry.name.length > 0 && memchr(entry.name.at, '.', entry.name.length))
            continue; /* it names the dialect that it belongs to */
        if (is_known(op->kind, entry.name))
            check_fields(file, op, entry, MLIR_STRUCT_DEPTH);
        else if (is_property || meant_by(op, entry.name).length > 0)
            refuse(file, op, entry.name);
    }
}
