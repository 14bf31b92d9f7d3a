/* The grammar of HLO text, from a module down to the head of a computation. */
#include "format/hlo/text.h"

#include "op/rule.h"

/* Passes an attribute of a module or of a computation, if it is one of these. */
static void skip_harmless(xla_scanner *in, xla_chars key, const char *harmless)
{
    if (key.length && hlo_word_named(&(hlo_attr_info){.words = harmless}, key.at, key.length) < 0)
        xla_fail_at(in, key.at, "unknown attribute '%.*s', which might change the result", XLA_QUOTE(key));
    hlo_xla_skip_value(in);
}

static xla_computation *parse_computation(xla_scanner *in)
{
    xla_reader *reader = in->reader;
    bool is_entry = hlo_xla_accept_word(in, "ENTRY");
    xla_chars name = hlo_xla_name(in, "the name of a computation");
    xla_computation *computation = hlo_xla_computation(reader, name);
    hlo_type result = 0;

    if (!computation)
        return NULL;
    if (xla_equals(name, "HloModule"))
        xla_fail_at(in, name.at, "the file holds more than one module: keep one HloModule");
    if (computation->is_defined)
        xla_fail_at(in, name.at, "computation '%.*s' is defined twice", XLA_QUOTE(name));
    if (is_entry && reader->entry)
        xla_fail_at(in, name.at, "a module has only one ENTRY computation");
    if (is_entry)
        reader->entry = computation;
    if (hlo_xla_peek(in) == '(') {
        XLA_EACH (in, '(', ')') {
            hlo_xla_name(in, "a parameter");
            hlo_xla_accept(in, ':');
            hlo_xla_skip_value(in);
        }
    }
    if (hlo_xla_accept_text(in, "->"))
        result = hlo_xla_parse_shape(in, NULL);
    hlo_xla_parse_body(in, computation, false);
    if (computation->root)
        hlo_xla_check_shape(in, name, result, computation->root->type);
    while (hlo_xla_accept(in, ',')) {
        xla_chars key = hlo_xla_name(in, "an attribute");
        hlo_xla_expect(in, '=');
        skip_harmless(in, key, "execution_thread backend_config");
    }
    return computation;
}

/* { {0}: (1, {}, may-alias), {1}: 2 } */
static void parse_aliases(xla_scanner *in)
{
    XLA_EACH (in, '{', '}') {
        xla_alias alias = {.result_path = hlo_xla_ints(in, '{', '}')};
        bool is_full = hlo_xla_expect(in, ':') && hlo_xla_accept(in, '(');
        alias.parameter = hlo_xla_int(in);
        if (is_full && hlo_xla_expect(in, ',')) {
            alias.parameter_path = hlo_xla_ints(in, '{', '}');
            if (hlo_xla_accept(in, ','))
                hlo_xla_word(in);
            hlo_xla_expect(in, ')');
        }
        (void)XLA_PUSH(in->reader, &in->reader->aliases, alias);
    }
}

static void keep_frontend_attributes(xla_reader *reader, xla_chars text)
{
    hlo_builder_set_frontend_attributes(reader->builder, text.at, text.length);
}

static void parse_header(xla_scanner *in)
{
    xla_chars name = hlo_xla_name(in, "the module's name");
    int64_t replicas = 1, partitions = 1;

    hlo_builder_set_name(in->reader->builder, name.at, name.length);
    hlo_xla_accept(in, ':');
    while (hlo_xla_accept(in, ',')) {
        xla_chars key = hlo_xla_name(in, "an attribute");
        hlo_xla_expect(in, '=');
        if (xla_equals(key, "replica_count"))
            replicas = hlo_xla_int(in);
        else if (xla_equals(key, "num_partitions"))
            partitions = hlo_xla_int(in);
        else if (xla_equals(key, "frontend_attributes"))
            keep_frontend_attributes(in->reader, hlo_xla_skip_value(in));
        else if (xla_equals(key, "input_output_alias"))
            parse_aliases(in);
        else if (xla_equals(key, "entry_computation_layout"))
            in->reader->entry_layout = hlo_xla_skip_value(in);
        else
            skip_harmless(in, key,
                          "is_scheduled buffer_donor alias_passthrough_params origin_recovery_table debug_attributes "
                          "backend_config allow_spmd_sharding_propagation_to_parameters "
                          "allow_spmd_sharding_propagation_to_output");
    }
    hlo_xla_locate(in, name.at);
    hlo_builder_set_grid(in->reader->builder, replicas, partitions);
}

enum { FILE_NAMES, FUNCTION_NAMES, FILE_LOCATIONS, STACK_FRAMES, TABLE_COUNT };

static void parse_table_row(xla_scanner *in, int table)
{
    int64_t id = 0, line = 0;

    if (table == FILE_NAMES || table == FUNCTION_NAMES) {
        xla_chars name = hlo_xla_string(in);
        if (table == FILE_NAMES)
            (void)XLA_PUSH(in->reader, &in->reader->files, name);
        return;
    }
    XLA_EACH_KEY (in, key) {
        int64_t value = hlo_xla_int(in);
        id = xla_equals(key, "file_name_id") || xla_equals(key, "file_location_id") ? value : id;
        line = xla_equals(key, "line") ? value : line;
    }
    if (table == FILE_LOCATIONS)
        hlo_xla_add_location(in->reader, id, line);
    else
        hlo_xla_add_frame(in->reader, id);
}

static bool parse_table(xla_scanner *in)
{
    static const char *const titles[TABLE_COUNT] = {"FileNames", "FunctionNames", "FileLocations", "StackFrames"};

    for (int table = 0; table < TABLE_COUNT; table++) {
        if (!hlo_xla_accept_word(in, titles[table]))
            continue;
        while (hlo_is_digit(hlo_xla_peek(in))) {
            hlo_xla_int(in);
            parse_table_row(in, table);
        }
        return true;
    }
    return false;
}

static bool at_instruction(xla_scanner in)
{
    return hlo_xla_accept_word(&in, "ROOT") || (hlo_xla_word(&in).length && hlo_xla_accept(&in, '='));
}

/* With no ENTRY the last computation runs, unless the header shows that the file was cut before the real one. */
static void check_default_entry(xla_scanner *in, const char *signature, const xla_computation *last)
{
    xla_scanner header = *in;

    header.at = signature;
    hlo_xla_expect(&header, '{');

    hlo_shape parameters = xla_shape(in->reader, hlo_xla_parse_shape(&header, NULL));
    hlo_type result = hlo_xla_accept_text(&header, "->") ? hlo_xla_parse_shape(&header, NULL) : 0;
    hlo_type actual = last->root ? last->root->type : 0;
    if ((size_t)parameters.rank != last->parameter_count ||
        (result && actual && !hlo_types_agree(hlo_builder_graph(in->reader->builder), result, actual)))
        hlo_xla_expected(in, "the ENTRY computation");
}

static void parse_module(xla_scanner *in, const char *entry)
{
    xla_reader *reader = in->reader;
    bool has_header = hlo_xla_accept_word(in, "HloModule");
    xla_computation *last = NULL;

    if (has_header)
        parse_header(in);
    if (!has_header && at_instruction(*in) && (last = hlo_xla_computation(reader, (xla_chars){"main", 4})))
        hlo_xla_parse_body(in, last, true);
    while (hlo_xla_peek(in) || in->at < in->end)
        if (!parse_table(in))
            last = parse_computation(in);
    if (!last) {
        hlo_xla_expected(in, "a computation");
    } else if (!reader->entry) {
        if (reader->entry_layout.length && !entry)
            check_default_entry(in, reader->entry_layout.at, last);
        reader->entry = last;
    }
    hlo_xla_choose_entry(reader, entry);
}

hlo_status hlo_read_hlo_text(const hlo_source *source, hlo_module **module, hlo_diag *diag)
{
    xla_reader reader;

    if (!hlo_xla_open(&reader, source->config))
        return hlo_out_of_memory(diag);

    xla_scanner in = hlo_xla_scanner(&reader, (xla_chars){source->bytes, source->size});
    parse_module(&in, source->entry);
    return hlo_xla_close(&reader, module, diag);
}
