/* StableHLO text: attributes. The op table gives their names, and these rules their MLIR types. */
#include <stdlib.h>

#include "format/number.h"
#include "format/print/library_calls.h"
#include "format/print/mlir.h"

void hlo_mlir_put_key(mlir_dictionary *d, const char *name)
{
    hlo_putf(d->p, "%s%s = ", d->is_open ? ", " : " {", name);
    d->is_open = true;
}

static bool is_among(const char *name, const char *words)
{
    return hlo_word_named(&(hlo_attr_info){.words = words}, name, strlen(name)) >= 0;
}

/* Attributes `first` to `last` are the fields of one struct. */
static void put_fields(mlir_dictionary *d, int first, int last, bool follows)
{
    for (int i = first; i <= last; i++) {
        const hlo_attr_info *info = &hlo_ops[hlo_opcode_of(d->op)].attrs[i];
        hlo_list list = hlo_attr_list(d->op, i);
        if (list.count == 0 && hlo_opcode_of(d->op) != HLO_OP_RAGGED_DOT)
            continue;
        hlo_putf(d->p, "%s%s = %s", follows ? ", " : "", info->name, info->form == HLO_IS_INTS ? "[" : "");
        hlo_put_list(d->p, list, ", ");
        hlo_put(d->p, info->form == HLO_IS_INTS ? "]" : "");
        follows = true;
    }
}

/* Writes the op's dimension numbers, and gives a bit for each attribute that they hold. */
static uint32_t put_dimension_numbers(mlir_dictionary *d)
{
    hlo_opcode code = hlo_opcode_of(d->op);
    bool is_ragged = code == HLO_OP_RAGGED_DOT, is_scatter = code == HLO_OP_SCATTER;
    int first = 0, last = -1;

    if (code == HLO_OP_DOT_GENERAL || is_ragged) {
        hlo_mlir_put_key(d, is_ragged ? "ragged_dot_dimension_numbers" : "dot_dimension_numbers");
        hlo_put(d->p, is_ragged ? "#chlo.ragged_dot<" : "#stablehlo.dot<");
        put_fields(d, first, last = DOT_RHS_CONTRACTING, false);
        if (is_ragged)
            put_fields(d, DOT_LHS_RAGGED, last = DOT_RHS_GROUP, true);
    } else if (code == HLO_OP_GATHER || code == HLO_OP_DYNAMIC_GATHER || is_scatter) {
        hlo_mlir_put_key(d, is_scatter ? "scatter_dimension_numbers" : "dimension_numbers");
        hlo_put(d->p, is_scatter ? "#stablehlo.scatter<" : "#stablehlo.gather<");
        put_fields(d, first, last = GATHER_INDEX_VECTOR_DIM, false);
    } else if (code == HLO_OP_CONVOLUTION || code == HLO_OP_DYNAMIC_CONV) {
        hlo_mlir_put_key(d, "dimension_numbers");
        for (int which = 0; which < 3; which++) {
            static const char *const before_labels[] = {"#stablehlo.conv<[", "x[", "->["};
            hlo_put(d->p, before_labels[which]);
            hlo_put_labels(d->p, d->op, which, ", ");
            hlo_put(d->p, "]");
        }
        first = CONV_INPUT_BATCH;
        last = CONV_OUTPUT_SPATIAL;
    }
    hlo_put(d->p, last < 0 ? "" : ">");
    return (UINT32_C(1) << (last + 1)) - (UINT32_C(1) << first);
}

static void put_int(mlir_dictionary *d, const hlo_attr_info *info, int64_t value)
{
    hlo_opcode code = hlo_opcode_of(d->op);
    bool is_transfer = code == HLO_OP_SEND || code == HLO_OP_RECV;

    if (is_among(info->name, "group_size num_carries largest")) {
        return;
    } else if (is_among(info->name, "channel_id")) {
        int type = is_transfer && hlo_attr_int(d->op, CHANNEL_HOST) ? 2 + (code == HLO_OP_RECV) : 1;
        if (value || is_transfer) {
            hlo_mlir_put_key(d, "channel_handle");
            hlo_putf(d->p, "#stablehlo.channel_handle<handle = %" PRId64 ", type = %d>", value, type);
        }
    } else if (is_among(info->name,
                        "has_side_effect indices_are_sorted unique_indices is_stable is_reverse is_associative "
                        "lower left_side unit_diagonal is_host_transfer use_global_device_ids has_dynamic_root")) {
        if (value || code == HLO_OP_TRIANGULAR_SOLVE) {
            hlo_mlir_put_key(d, info->name);
            if (is_among(info->name, "use_global_device_ids"))
                hlo_put(d->p, "unit");
            else
                hlo_put(d->p, value ? "true" : "false");
        }
    } else {
        hlo_mlir_put_key(d, info->name);
        hlo_putf(d->p, "%" PRId64 " : i%d", value,
                 is_among(info->name, "index exponent_bits mantissa_bits version api_version") ? 32 : 64);
    }
}

static void put_ints(mlir_dictionary *d, const hlo_attr_info *info, hlo_list list)
{
    bool is_groups = is_among(info->name, "replica_groups"), is_flags = is_among(info->name, "window_reversal");
    hlo_opcode code = hlo_opcode_of(d->op);

    if (list.count == 0 &&
        (is_flags ||
         is_among(info->name, "window_strides padding base_dilations window_dilations lhs_dilation rhs_dilation") ||
         code == HLO_OP_DYNAMIC_GATHER || code == HLO_OP_SEND || code == HLO_OP_RECV))
        return;
    hlo_mlir_put_key(d, info->name);
    if (is_groups || is_among(info->name, "padding source_target_pairs")) {
        int64_t width = is_groups ? hlo_attr_int(d->op, GROUP_SIZE) : 2;
        hlo_put(d->p, "dense<");
        if (list.count > 0)
            hlo_put_rows(d->p, list, width, "[]", false);
        hlo_putf(d->p, "> : tensor<%" PRId64 "x%" PRId64 "xi64>", width > 0 ? list.count / width : 0, width);
        return;
    }
    if (is_among(info->name, "indices_of_shape_operands")) {
        for (int i = 0; i < list.count; i++)
            hlo_putf(d->p, "%s%" PRId64, i ? ", " : "dense<[", list.at[i]);
        hlo_putf(d->p, "]> : tensor<%dxi64>", list.count);
        return;
    }
    hlo_put(d->p, is_flags ? "array<i1" : "array<i64");
    for (int i = 0; i < (code == HLO_OP_MAP ? hlo_operand_shape(d->op, 0).rank : list.count); i++)
        if (is_flags)
            hlo_putf(d->p, "%s%s", i ? ", " : ": ", list.at[i] ? "true" : "false");
        else
            hlo_putf(d->p, "%s%" PRId64, i ? ", " : ": ", code == HLO_OP_MAP ? i : list.at[i]);
    hlo_put(d->p, ">");
}

/* The name of the StableHLO enum that an attribute's words belong to. */
static const char *enum_name(const hlo_attr_info *info)
{
    if (info->form == HLO_IS_WORDS)
        return "precision";
    if (is_among(info->name, "compare_type"))
        return "comparison_type";
    return is_among(info->name, "transpose_a") ? "transpose" : info->name;
}

static void put_words(mlir_dictionary *d, const hlo_attr_info *info, hlo_list list)
{
    bool is_list = info->form == HLO_IS_WORDS, is_type = is_among(info->name, "compare_type");

    if (list.count == 0 || (is_type && list.at[0] == HLO_COMPARE_NOTYPE))
        return;
    hlo_mlir_put_key(d, info->name);
    hlo_put(d->p, is_list ? "[" : "");
    for (int i = 0; i < list.count; i++) {
        hlo_putf(d->p, "%s#stablehlo<%s ", i ? ", " : "", enum_name(info));
        hlo_put_word(d->p, info, list.at[i], false);
        hlo_put(d->p, ">");
    }
    hlo_put(d->p, is_list ? "]" : "");
}

/* From XLA's name for it, such as dot_bf16_bf16_f32_x3. */
static void put_algorithm(mlir_dictionary *d, const char *name)
{
    static const char *const fields[] = {"lhs_precision_type", "rhs_precision_type", "accumulation_type"};
    const char *at = name + strcspn(name, "_");

    hlo_mlir_put_key(d, "algorithm");
    hlo_put(d->p, "#stablehlo.dot_algorithm<");
    for (size_t i = 0; i < HLO_COUNT(fields); i++) {
        at += *at == '_';
        bool is_f8 = strncmp(at, "any_f8", 6) == 0;
        size_t length = is_f8 ? 6 : strspn(at, "bft0123456789");
        hlo_putf(d->p, "%s = %s", fields[i], is_f8 ? "f8E4M3FN" : "");
        hlo_put_bytes(d->p, at, is_f8 ? 0 : length);
        hlo_put(d->p, ", ");
        at += length;
    }
    hlo_putf(d->p,
             "lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = %d, "
             "allow_imprecise_accumulation = %s>",
             strncmp(at, "_x", 2) == 0 ? at[2] - '0' : 1, strstr(at, "fast_accum") ? "true" : "false");
}

typedef struct {
    const char *key, *value;
    size_t length; /* of the value */
} frontend_entry;

/* Copies the value at `at`, a quoted string or a dictionary, to `*out`, which it advances. Gives where it ends. */
static const char *copy_frontend_value(const char *at, char **out)
{
    if (*at != '"') {
        size_t length = 0;
        while (at[length] && !(length > 0 && at[length - 1] == '}' && hlo_is_dictionary(at, length)))
            *(*out)++ = at[length++];
        return at + length;
    }
    for (at++; *at && *at != '"'; at++) {
        bool is_escaped = *at == '\\' && at[1];
        at += is_escaped;
        if (is_escaped && strspn(at, "01234567") >= 3) {
            *(*out)++ = (char)((at[0] & 3) << 6 | (at[1] & 7) << 3 | (at[2] & 7));
            at += 2;
        } else {
            *(*out)++ = (char)(is_escaped ? hlo_escaped_character(*at) : *at);
        }
    }
    return at + (*at == '"');
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const frontend_entry *)a)->key, ((const frontend_entry *)b)->key);
}

/* From {key="value",other={...}}, in the order of the keys, as MLIR keeps a dictionary. */
void hlo_mlir_put_frontend(mlir_dictionary *d, const char *at)
{
    HLO_VECTOR(frontend_entry) entries = {0};
    char *out = hlo_printer_room(d->p, strlen(at) + 1, 1);

    for (at += strspn(at, "{ "); out && strchr(at, '='); at += strspn(at, ", ")) {
        size_t length = strcspn(at, " =");
        frontend_entry entry = {memcpy(out, at, length), out + length + 1, 0};
        out += length + 1;
        at = strchr(at, '=') + 1;
        at = copy_frontend_value(at + strspn(at, " "), &out);
        entry.length = (size_t)(out - entry.value);
        hlo_printer_ok(d->p, HLO_PUSH(d->p->config, &entries, entry));
    }
    if (entries.count == 0)
        return;
    qsort(entries.at, entries.count, sizeof *entries.at, by_key);
    hlo_mlir_put_key(d, "mhlo.frontend_attributes");
    for (size_t i = 0; i < entries.count; i++) {
        hlo_put(d->p, i ? ", " : "{");
        hlo_put_string(d->p, entries.at[i].key, strlen(entries.at[i].key), HLO_PRINT_STABLEHLO);
        hlo_put(d->p, " = ");
        hlo_put_string(d->p, entries.at[i].value, entries.at[i].length, HLO_PRINT_STABLEHLO);
    }
    hlo_put(d->p, "}");
    hlo_release(d->p->config, entries.at);
}

/* MLIR's layouts have no tiles. */
static void put_layout(printer *p, hlo_shape shape, hlo_list *layouts, bool is_first)
{
    hlo_list order = hlo_layout_order(hlo_next_layout(layouts));
    int count = order.count ? order.count : shape.rank;

    hlo_put(p, is_first ? "dense<" : ", dense<");
    for (int i = 0; i < count; i++)
        hlo_putf(p, "%s%" PRId64, i ? ", " : "[", layout_at(order, count, i));
    hlo_putf(p, "%s> : tensor<%dxindex>", count ? "]" : "", count);
}

/* MLIR can state the layouts of arrays, and of one flat tuple that holds all the results. */
static bool can_state_layouts(const hlo_node *op)
{
    for (int i = 0; i < hlo_operand_count(op); i++)
        if (hlo_operand_shape(op, i).dtype == HLO_TUPLE)
            return false;
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_shape shape = hlo_result_shape(op, i);
        if (shape.dtype == HLO_TUPLE && (hlo_result_count(op) > 1 || shape.count != shape.rank))
            return false;
    }
    return true;
}

static void put_call_layouts(mlir_dictionary *d)
{
    const hlo_node *op = d->op;
    call_layouts layouts = hlo_layouts_of_call(d->p, op);

    if (!layouts.are_needed || !can_state_layouts(op))
        return;
    hlo_mlir_put_key(d, "operand_layouts");
    hlo_put(d->p, "[");
    for (int i = 0; i < hlo_operand_count(op); i++)
        put_layout(d->p, hlo_operand_shape(op, i), &layouts.operands, i == 0);
    hlo_put(d->p, "]");
    hlo_mlir_put_key(d, "result_layouts");
    hlo_put(d->p, "[");
    for (int i = 0; i < hlo_result_count(op); i++) {
        hlo_shape shape = hlo_result_shape(op, i);
        if (shape.dtype != HLO_TUPLE)
            put_layout(d->p, shape, &layouts.results, i == 0);
        for (int k = 0; shape.dtype == HLO_TUPLE && k < shape.rank; k++)
            put_layout(d->p, hlo_type_shape(op->graph, (hlo_type)shape.dims[k]), &layouts.results, k == 0);
    }
    hlo_put(d->p, "]");
}

static void put_text(mlir_dictionary *d, const hlo_attr_info *info, const char *text, size_t length)
{
    bool is_typed = is_among(info->name, "backend_config") && hlo_is_typed_call(d->op);

    if ((length == 0 && info->fallback != HLO_REQUIRED) || is_among(info->name, "kind"))
        return;
    if (is_among(info->name, "sharding") && hlo_all_results_have(d->p, d->op, HLO_SDY_SHARDING))
        return;
    if (is_among(info->name, "algorithm")) {
        put_algorithm(d, text);
    } else if (is_among(info->name, "frontend_attributes")) {
        hlo_mlir_put_frontend(d, text);
    } else if (is_typed || is_among(info->name, "composite_attributes")) {
        if (strcmp(text, "{}") == 0)
            return;
        if (!hlo_is_dictionary(text, length) || (text[1] == '"' && !strstr(text, " = ")))
            hlo_cannot_print(d->p, d->op, "StableHLO", "attributes that are no MLIR dictionary");
        hlo_mlir_put_key(d, info->name);
        hlo_put(d->p, text);
    } else {
        hlo_mlir_put_key(d, is_among(info->name, "sharding") ? "mhlo.sharding" : info->name);
        hlo_put_string(d->p, text, length, HLO_PRINT_STABLEHLO);
    }
}

static void put_callees(mlir_dictionary *d)
{
    hlo_opcode code = hlo_opcode_of(d->op);
    bool is_list = code == HLO_OP_CUSTOM_CALL;

    if (!names_its_callees(code) || hlo_region_count(d->op) == 0)
        return;
    if (is_list)
        hlo_mlir_put_key(d, "called_computations");
    else
        hlo_mlir_put_key(d, code == HLO_OP_COMPOSITE ? "decomposition" : "callee");
    hlo_put(d->p, is_list ? "[" : "");
    for (int r = 0; r < hlo_region_count(d->op); r++)
        hlo_putf(d->p, "%s@%s", r ? ", " : "", d->p->function_names[hlo_region_id(d->op, r)]);
    hlo_put(d->p, is_list ? "]" : "");
}

static void put_segments(mlir_dictionary *d, const char *name, int count)
{
    int64_t carries = hlo_attr_int(d->op, SCAN_CARRIES);

    hlo_mlir_put_key(d, name);
    hlo_putf(d->p, "array<i32: %" PRId64 ", %" PRId64 ">", count - carries, carries);
}

static bool is_unset_extra(const hlo_node *call, int attr)
{
    switch (attr) {
    case CALL_SHAPE_OPERANDS: return hlo_attr_list(call, attr).count == 0;
    case CALL_RNG_ALGORITHM: return hlo_attr_int(call, attr) == 0;
    case CALL_FEATURE_GROUPS:
    case CALL_BATCH_GROUPS: return hlo_attr_int(call, attr) == 1;
    default: return attr == CALL_RESULT_LAYOUTS;
    }
}

void hlo_mlir_put_module_attrs(printer *p)
{
    const char *frontend = p->graph->text + p->module->frontend_attributes;
    bool has_grid = p->module->replicas > 1 || p->module->partitions > 1;
    mlir_dictionary d = {p, NULL, false};

    hlo_put(p, has_grid || strchr(frontend, '=') ? " attributes" : "");
    hlo_mlir_put_frontend(&d, frontend);
    if (has_grid) {
        hlo_mlir_put_key(&d, "mhlo.num_partitions");
        hlo_putf(p, "%" PRId64 " : i32, mhlo.num_replicas = %" PRId64 " : i32", p->module->partitions,
                 p->module->replicas);
    }
    hlo_put(p, d.is_open ? "}" : "");
}

static void put_row_attrs(printer *p, const hlo_node *op)
{
    const hlo_op_info *row = &hlo_ops[hlo_opcode_of(op)];
    mlir_dictionary d = {p, op, false};
    uint32_t written = put_dimension_numbers(&d);

    for (int i = 0; i < row->attr_count; i++) {
        const hlo_attr_info *info = &row->attrs[i];
        if (written >> i & 1 || (hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL && is_unset_extra(op, i)))
            continue;
        if (i == CALL_API_VERSION && hlo_is_typed_call(op)) {
            put_int(&d, info, TYPED_API);
        } else if (i == CALL_OPERAND_LAYOUTS && hlo_opcode_of(op) == HLO_OP_CUSTOM_CALL) {
            put_call_layouts(&d);
        } else if (info->form == HLO_IS_INT) {
            put_int(&d, info, hlo_attr_int(op, i));
        } else if (info->form == HLO_IS_INTS) {
            put_ints(&d, info, hlo_attr_list(op, i));
        } else if (info->form == HLO_IS_TEXT) {
            put_text(&d, info, hlo_attr_text(op, i), hlo_attr_text_length(op, i));
        } else if (info->form == HLO_IS_FLOAT) {
            hlo_mlir_put_key(&d, info->name);
            hlo_putf(p, "%s : f32", hlo_float_text(HLO_F32, hlo_attr_float(op, i)).text);
        } else {
            put_words(&d, info, hlo_attr_list(op, i));
        }
    }
    put_callees(&d);
    hlo_mlir_put_op_annotations(&d);
    if (hlo_opcode_of(op) == HLO_OP_SCAN) {
        put_segments(&d, "operandSegmentSizes", hlo_operand_count(op));
        put_segments(&d, "resultSegmentSizes", hlo_result_count(op));
    }
    hlo_put(p, d.is_open ? "}" : "");
}

void hlo_mlir_put_attrs(printer *p, const hlo_node *op)
{
    if (hlo_opcode_of(op) == HLO_OP_MANUAL_COMPUTATION)
        hlo_mlir_put_manual_attrs(p, op);
    else if (is_smallest_k(op))
        hlo_putf(p,
                 " {call_target_name = \"mhlo.topk\", mhlo.attributes = {k = %" PRId64
                 " : i64, largest = false}, mhlo.version = 1 : i64}",
                 hlo_attr_int(op, TOP_K_K));
    else
        put_row_attrs(p, op);
}
