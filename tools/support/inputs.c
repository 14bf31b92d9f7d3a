#include "support/inputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/binding.h"
#include "support/files.h"

static uint64_t seed;
static bool has_seed;

const option input_options[] = {
    {"--random", "SEED", "make up the inputs that are not given", .flag = &has_seed, .number = &seed},
    {0},
};

bool makes_up_inputs(void)
{
    return has_seed;
}

int read_arrays(const hlo_config *config, const char *path, hlo_arrays **arrays)
{
    source file;
    hlo_diag diag = {0};

    TRY(source_open(&file, path, config->max_file_bytes));
    hlo_config for_arrays = *config;
    for_arrays.reallocate = reallocate_arrays;
    for_arrays.passed_input = file.owner == SOURCE_MAPPED ? release_mapped_pages : NULL;
    hlo_status status = hlo_arrays_read(&for_arrays, file.bytes, file.size, arrays, &diag);
    int outcome = status == HLO_OK ? EXIT_OK : report(&file, status, &diag);
    source_close(&file);
    return outcome;
}

/* With too many or too few arrays, no order is better than another, and the judge reports the count. */
static int order_results(binding *b, const hlo_module *module, memory *m)
{
    hlo_port *ports = hold(m, b->given_count, sizeof *ports);
    name_index names;

    if (!ports)
        return EXIT_REFUSED;
    for (size_t i = 0; i < b->given_count; i++)
        ports[i] = hlo_module_result(module, i);
    b->ports = ports;
    b->port_count = b->given_count;
    if (b->given_count != hlo_module_result_count(module))
        return EXIT_OK;
    TRY(index_names(m, ports, b->port_count, &names));
    return bind_ports(b, &names, m);
}

int read_outputs(const hlo_config *config, const char *path, const hlo_module *module, memory *m, hlo_arrays **arrays,
                 hlo_tensor **results)
{
    TRY(read_arrays(config, path, arrays));

    binding b = {
        .module_name = path, .is_of_results = true, .given = hold(m, hlo_arrays_count(*arrays), sizeof *b.given)};
    *results = hold(m, hlo_arrays_count(*arrays), sizeof **results);
    if (!b.given || !*results)
        return EXIT_REFUSED;
    list_arrays(&b, path, *arrays);
    TRY(order_results(&b, module, m));
    for (size_t i = 0; i < b.given_count; i++) {
        const input *array = b.bound ? b.bound[i] : &b.given[i];
        (*results)[i] = hlo_arrays_get(*arrays, array->index, b.ports[i].tensor.dtype).tensor;
    }
    return EXIT_OK;
}

static int list_inputs(inputs *in, binding *b, const hlo_config *config, char **words, size_t word_count)
{
    size_t total = 0;

    for (size_t i = 0; i < word_count; i++) {
        in->files[in->file_count++] = NULL;
        if (!is_literal(words[i]) || access(words[i], F_OK) == 0)
            TRY(read_arrays(config, words[i], &in->files[i]));
        total += in->files[i] ? hlo_arrays_count(in->files[i]) : 1;
    }
    b->given = hold(&in->memory, total, sizeof *b->given);
    if (!b->given)
        return EXIT_REFUSED;
    for (size_t i = 0; i < word_count; i++) {
        if (in->files[i])
            list_arrays(b, words[i], in->files[i]);
        else
            b->given[b->given_count++] = (input){.word = words[i], .name = ""};
    }
    return EXIT_OK;
}

static int take_given(inputs *in, const binding *b, size_t index)
{
    const input *i = b->bound[index];
    const hlo_tensor *wanted = &b->ports[index].tensor;
    hlo_tensor *arg = &in->args[index];
    const char *what = *i->name ? i->name : "the array";

    if (i->file)
        *arg = hlo_arrays_get(i->file, i->index, wanted->dtype).tensor;
    else
        TRY(read_literal(&in->memory, i->word, arg));
    if (arg->dtype == wanted->dtype && same_dims(arg, wanted))
        return EXIT_OK;
    return refuse(i->file ? i->word : NULL, "%s is %s, but %s is %s: %s", i->file ? what : i->word,
                  shape_text(arg).text, port_text(b, index).text, shape_text(wanted).text,
                  same_dims(arg, wanted) ? "the element types differ; convert the array with astype()"
                                         : "the shapes differ");
}

static int make_up(inputs *in, const binding *b, size_t index)
{
    hlo_tensor *arg = &in->args[index];

    if (!has_seed && !in->has_default_seed)
        return refuse(b->module_name,
                      "the module takes %zu input%s, but got %zu: %s, %s, has none; give it, or use --random SEED",
                      in->count, plural(in->count), b->given_count, port_text(b, index).text, shape_text(arg).text);
    if (hlo_tensor_count(arg) == HLO_DYNAMIC)
        return refuse(b->module_name, "--random cannot choose a size for %s, which is %s; give that input",
                      port_text(b, index).text, shape_text(arg).text);
    in->is_made_up = true;
    return hold_elements(&in->memory, arg);
}

static int fill_random(const inputs *in, const unsigned char *is_given, const char *module_name)
{
    hlo_random_options options = {.size = sizeof options, .seed = seed, .is_given = is_given, .run = in->try_out};
    hlo_diag diag;

    if (hlo_random_args(in->module, in->args, in->count, &options, &diag) != HLO_OK)
        return refuse(module_name, "%s", diag.message);
    return EXIT_OK;
}

int inputs_read(inputs *in, const hlo_config *config, const char *module_name, const hlo_port *parameters, size_t count,
                char **words, size_t word_count)
{
    binding b = {.module_name = module_name, .ports = parameters, .port_count = count};
    unsigned char *is_given = hold(&in->memory, count, 1);

    in->count = count;
    in->args = hold(&in->memory, count, sizeof *in->args);
    in->files = hold(&in->memory, word_count, sizeof(hlo_arrays *));
    in->origins = hold(&in->memory, count, sizeof *in->origins);
    if (!is_given || !in->origins || !in->args || !in->files)
        return EXIT_REFUSED;
    TRY(list_inputs(in, &b, config, words, word_count));
    TRY(index_names(&in->memory, parameters, count, &in->names));
    TRY(bind_ports(&b, &in->names, &in->memory));
    for (size_t i = 0; i < count; i++) {
        in->args[i] = parameters[i].tensor; /* a snapshot's has data */
        in->origins[i] = b.bound[i] ? b.bound[i]->word : NULL;
        is_given[i] = b.bound[i] || in->args[i].data || in->allows_missing;
        if (b.bound[i])
            TRY(take_given(in, &b, i));
        else if (!is_given[i])
            TRY(make_up(in, &b, i));
    }
    return in->is_made_up ? fill_random(in, is_given, module_name) : EXIT_OK;
}

void inputs_free(inputs *in)
{
    for (size_t i = 0; i < in->file_count; i++)
        hlo_arrays_free(in->files[i]);
    release_all(&in->memory);
}
