#include "format/print/printer.h"
#include "base/float_mode.h"

void hlo_flush_printer(printer *p)
{
    if (p->status == HLO_OK && p->used > 0 && (p->status = p->write(p->user, p->buffer, p->used)) != HLO_OK)
        hlo_report(p->diag, 0, 0, "the text could not be written");
    p->used = 0;
}

void hlo_put_bytes(printer *p, const char *bytes, size_t size)
{
    while (size > 0) {
        size_t room = sizeof p->buffer - p->used, piece = size < room ? size : room;
        memcpy(p->buffer + p->used, bytes, piece);
        p->used += piece;
        bytes += piece;
        size -= piece;
        if (piece == room)
            hlo_flush_printer(p);
    }
}

void hlo_put(printer *p, const char *text)
{
    hlo_put_bytes(p, text, strlen(text));
}

void hlo_putf(printer *p, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    for (const char *at; (at = strchr(format, '%')); format = at + 1) {
        char number[24] = "";
        hlo_put_bytes(p, format, (size_t)(at++ - format));
        if (*at == 's')
            hlo_put(p, va_arg(args, const char *));
        else if (*at == '%')
            hlo_put(p, "%");
        else if (*at == 'd')
            hlo_append(number, sizeof number, "%d", va_arg(args, int));
        else
            hlo_append(number, sizeof number, "%" PRId64, va_arg(args, int64_t));
        hlo_put(p, number);
        at += strspn(at, "l");
    }
    va_end(args);
    hlo_put(p, format);
}

void hlo_put_list(printer *p, hlo_list list, const char *separator)
{
    for (int i = 0; i < list.count; i++)
        hlo_putf(p, "%s%" PRId64, i ? separator : "", list.at[i]);
}

void hlo_put_rows(printer *p, hlo_list list, int64_t width, const char *brackets, bool trims)
{
    hlo_put_bytes(p, brackets, 1);
    for (int64_t at = 0; width > 0 && width <= list.count - at; at += width) {
        hlo_list row = {list.at + at, (int)width};
        while (trims && row.count > 0 && row.at[row.count - 1] < 0)
            row.count--;
        hlo_put(p, at ? ", " : "");
        hlo_put_bytes(p, brackets, 1);
        hlo_put_list(p, row, ", ");
        hlo_put(p, brackets + 1);
    }
    hlo_put(p, brackets + 1);
}

void hlo_put_string(printer *p, const char *text, size_t length, hlo_print_form form)
{
    hlo_put(p, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned byte = (unsigned char)text[i];
        char escape[8] = {'\\', text[i], '\0'};
        if (byte < ' ' || byte > '~') {
            escape[1] = '\0';
            if (form == HLO_PRINT_HLO)
                hlo_append(escape, sizeof escape, "%u%u%u", byte >> 6, byte >> 3 & 7, byte & 7);
            else
                hlo_append(escape, sizeof escape, "%s%02x", form == HLO_PRINT_DOT ? "\\" : "", byte);
        }
        hlo_put(p, escape + (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'));
    }
    hlo_put(p, "\"");
}

void hlo_put_word(printer *p, const hlo_attr_info *info, int64_t position, bool in_lower_case)
{
    size_t length = 0;
    const char *word = hlo_word_at(info, position, &length);

    for (size_t i = 0; i < length; i++)
        hlo_put_bytes(p, &(char){(char)(in_lower_case ? hlo_lower_case(word[i]) : word[i])}, 1);
}

void hlo_put_labels(printer *p, const hlo_node *op, int which, const char *separator)
{
    static const char *const letters[][2] = {{"b", "f"}, {"i", "o"}, {"b", "f"}};
    int first = CONV_INPUT_BATCH + 3 * which;
    hlo_list spatial = hlo_attr_list(op, first + 2);

    for (int d = 0; d < spatial.count + 2; d++) {
        hlo_put(p, d ? separator : "");
        if (hlo_list_has(spatial, d))
            hlo_putf(p, "%d", hlo_list_find(spatial, d));
        else
            hlo_put(p, letters[which][hlo_attr_int(op, first) != d]);
    }
}

bool hlo_is_dictionary(const char *text, size_t length)
{
    size_t depth = 0;
    bool is_quoted = false;

    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if ((unsigned char)c < ' ' || (depth == 0 && (i > 0 || c != '{')) || (!is_quoted && c == '/'))
            return false;
        i += is_quoted && c == '\\';
        is_quoted ^= c == '"';
        if (!is_quoted)
            depth = depth + (c == '{' || c == '[' || c == '(') - (c == '}' || c == ']' || c == ')');
    }
    return length > 0 && depth == 0;
}

void hlo_cannot_print(printer *p, const hlo_node *op, const char *language, const char *what)
{
    if (p->status != HLO_OK)
        return;
    p->status = hlo_fail(p->diag, HLO_UNSUPPORTED, "cannot print %s as %s", what, language);
    if (op && p->diag)
        hlo_blame(p->graph, &p->graph->labels[op->instr->label], p->diag);
}

bool hlo_printer_ok(printer *p, bool allocated)
{
    if (!allocated && p->status == HLO_OK)
        p->status = hlo_out_of_memory(p->diag);
    return p->status == HLO_OK;
}

void *hlo_printer_room(printer *p, size_t count, size_t item_size)
{
    void *room = hlo_bump_allocate(&p->bump, count, item_size);

    return hlo_printer_ok(p, room != NULL) ? room : NULL;
}

static bool is_letter(char c)
{
    return hlo_is_letter(c) || c == '_';
}

const char *hlo_fresh_name(printer *p, const char *stem, const char *suffix)
{
    enum { NUMBER_ROOM = 16 };
    char *name = hlo_printer_room(p, strlen(stem) + strlen(suffix) + 1 + NUMBER_ROOM, 1);
    size_t length = 0;

    if (!name)
        return "";
    if (!is_letter(*stem))
        name[length++] = 'v';
    for (; *stem; stem++)
        name[length++] = (char)(is_letter(*stem) || (*stem >= '0' && *stem <= '9') || *stem == '.' ? *stem : '_');
    for (; *suffix; suffix++)
        name[length++] = *suffix;

    uint32_t next = hlo_map_get(&p->taken, name, length);
    if (next) {
        do {
            name[length] = '\0';
            hlo_append(name + length, NUMBER_ROOM, ".%" PRIu32, next++);
        } while (hlo_map_get(&p->taken, name, strlen(name)));
        hlo_printer_ok(p, hlo_map_set(p->config, &p->taken, name, length, next));
    }
    hlo_printer_ok(p, hlo_map_set(p->config, &p->taken, name, strlen(name), 1));
    return name;
}

const char *hlo_given_name(const printer *p, hlo_value value)
{
    hlo_node op = hlo_definition(p->module, value);

    if (hlo_opcode_of(&op) != HLO_OP_NONE)
        return op_stem(&op);
    return *hlo_parameter_name(p->module, value) ? hlo_parameter_name(p->module, value) : "arg";
}

bool hlo_all_results_have(const printer *p, const hlo_node *op, hlo_annotation_kind kind)
{
    for (int i = 0; i < hlo_result_count(op); i++)
        if (!*result_annotation(p, op, i, kind))
            return false;
    return hlo_result_count(op) > 0;
}

const char *hlo_xla_sharding_of_op(printer *p, const hlo_node *op)
{
    size_t size = sizeof "{}";

    if (!hlo_all_results_have(p, op, HLO_XLA_SHARDING))
        return "";
    if (hlo_result_count(op) == 1)
        return result_annotation(p, op, 0, HLO_XLA_SHARDING);
    for (int i = 0; i < hlo_result_count(op); i++)
        size += strlen(result_annotation(p, op, i, HLO_XLA_SHARDING)) + strlen(", ");

    char *list = hlo_printer_room(p, size, 1);
    size_t used = 0;
    for (int i = 0; list && i < hlo_result_count(op); i++) {
        hlo_append(list + used, size - used, "%s%s%s", i ? ", " : "{", result_annotation(p, op, i, HLO_XLA_SHARDING),
                   i + 1 == hlo_result_count(op) ? "}" : "");
        used += strlen(list + used);
    }
    return list ? list : "";
}

hlo_status hlo_module_print(const hlo_module *module, hlo_print_form form, hlo_write_fn write, void *user,
                            hlo_diag *diag)
{
    static void (*const printers[])(printer *) = {
        [HLO_PRINT_STABLEHLO] = hlo_print_stablehlo, [HLO_PRINT_HLO] = hlo_print_hlo, [HLO_PRINT_DOT] = hlo_print_dot};

    if (!module || !write || (unsigned)form >= HLO_COUNT(printers))
        return hlo_fail(diag, HLO_INVALID, "printing needs a module, a known form and a function to write with");

    const hlo_config *config = &module->store.config;
    printer *p = hlo_allocate(config, 1, sizeof *p);
    if (!p)
        return hlo_out_of_memory(diag);
    p->module = module;
    p->graph = hlo_module_graph(module);
    p->config = p->bump.config = config;
    p->write = write;
    p->user = user;
    p->diag = diag;
    p->names = hlo_printer_room(p, module->store.values.count, sizeof *p->names);
    p->function_names = hlo_printer_room(p, module->functions.count, sizeof *p->function_names);
    if (p->names && p->function_names)
        HLO_IN_IEEE_MODE(printers[form](p));
    hlo_flush_printer(p);

    hlo_status status = p->status;
    hlo_map_release(config, &p->taken);
    hlo_bump_release(&p->bump);
    hlo_release(config, p);
    return status;
}
