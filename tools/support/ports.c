#include "support/ports.h"

#include <string.h>

#include "support/elements.h"

/* One item of a list: KEY=VALUE, or a lone VALUE. */
typedef struct {
    phrase key, value;
} item;

static item next_item(const char **list)
{
    const char *text = *list;
    size_t length = strcspn(text, ",");
    const char *equals = memchr(text, '=', length), *value = equals ? equals + 1 : text;
    item it;

    snprintf(it.key.text, sizeof it.key.text, "%.*s", equals ? (int)(equals - text) : 0, text);
    snprintf(it.value.text, sizeof it.value.text, "%.*s", (int)(text + length - value), value);
    *list = text[length] ? text + length + 1 : NULL;
    return it;
}

/* Takes the digits at `*text`; -1 if there are none, or too many. */
static int64_t take_number(const char **text)
{
    enum { MOST_DIGITS = 9 };
    size_t digits = strspn(*text, "0123456789");
    int64_t number = 0;

    if (digits == 0 || digits > MOST_DIGITS)
        return -1;
    while (digits--)
        number = 10 * number + (*(*text)++ - '0');
    return number;
}

static int64_t whole_number(const char *text)
{
    int64_t number = take_number(&text);

    return *text ? -1 : number;
}

static int find_parameter(const job *j, const char *option_name, const char *key, size_t *index)
{
    int64_t number = whole_number(key);
    name_match match = match_name(&j->inputs.names, key);

    *index = number >= 0 ? (size_t)number : match.port;
    if (*index >= j->inputs.count)
        return refuse(j->source.name, "%s names the parameter '%s', which the module does not have", option_name, key);
    if (number < 0 && match.rival != NO_PORT)
        return refuse(j->source.name, "%s names '%s', which fits both parameter %zu and parameter %zu", option_name,
                      key, match.port, match.rival);
    return EXIT_OK;
}

/* The argument's dimensions, in memory that may be written. */
static int64_t *own_dims(job *j, hlo_tensor *arg)
{
    int64_t *dims = hold(&j->memory, (uint64_t)arg->rank, sizeof *dims);

    for (int d = 0; dims && d < arg->rank; d++)
        dims[d] = arg->dims[d];
    arg->dims = dims;
    return dims;
}

static int fix_unknown_sizes(job *j, const char *text)
{
    int64_t size = whole_number(text);

    if (size < 0)
        return refuse(NULL, "--shape takes items such as x=4x64, or one size, not '%s'", text);
    for (hlo_tensor *arg = j->inputs.args; arg < j->inputs.args + j->inputs.count; arg++) {
        int64_t *dims = own_dims(j, arg);
        if (!dims)
            return EXIT_REFUSED;
        for (int d = 0; d < arg->rank; d++)
            dims[d] = dims[d] == HLO_DYNAMIC ? size : dims[d];
    }
    return EXIT_OK;
}

static int fix_shape(job *j, const item *it)
{
    size_t index;

    TRY(find_parameter(j, "--shape", it->key.text, &index));

    hlo_tensor *arg = &j->inputs.args[index];
    phrase before = shape_text(arg);
    int64_t *dims = own_dims(j, arg);
    const char *text = it->value.text;
    bool fits = true;
    if (!dims)
        return EXIT_REFUSED;
    for (int d = 0; d < arg->rank && fits; d++) {
        int64_t size = d == 0 || *text++ == 'x' ? take_number(&text) : -1;
        fits = size >= 0 && (dims[d] == HLO_DYNAMIC || dims[d] == size);
        dims[d] = size;
    }
    if (!fits || *text)
        return refuse(j->source.name, "--shape %s=%s does not fit %s", it->key.text, it->value.text, before.text);
    return EXIT_OK;
}

int fix_shapes(job *j, const char *list)
{
    while (list) {
        item it = next_item(&list);
        TRY(*it.key.text ? fix_shape(j, &it) : fix_unknown_sizes(j, it.value.text));
    }
    for (size_t i = 0; i < j->inputs.count; i++)
        if (hlo_tensor_count(&j->inputs.args[i]) == HLO_DYNAMIC)
            return refuse(j->source.name, "parameter %zu is %s; fix its shape with --shape, or give a sample INPUT", i,
                          shape_text(&j->inputs.args[i]).text);
    return EXIT_OK;
}

static int read_pair(const job *j, const item *it, hlo_state_pair *pair)
{
    int64_t result = whole_number(it->value.text);
    size_t parameter;

    if (!*it->key.text || result < 0)
        return refuse(NULL, "--state takes pairs of a parameter and a result's index, such as h=1, or none");
    TRY(find_parameter(j, "--state", it->key.text, &parameter));
    *pair = (hlo_state_pair){(uint32_t)parameter, (uint32_t)result};
    return EXIT_OK;
}

int choose_state(job *j, const char *list, hlo_prepare_options *options)
{
    size_t count;
    const hlo_state_pair *donated = hlo_module_donations(j->module, &count);
    hlo_state_pair *pairs = hold(&j->memory, list ? strlen(list) + 1 : count, sizeof *pairs);

    if (!pairs)
        return EXIT_REFUSED;
    options->state = pairs;
    /* A donation is only an offer: a frozen argument has no memory to give, and another type makes no state. */
    for (size_t i = 0; !list && i < count; i++) {
        hlo_tensor from = hlo_module_parameter(j->module, donated[i].parameter).tensor;
        hlo_tensor to = hlo_module_result(j->module, donated[i].result).tensor;
        if (from.dtype != HLO_NO_DTYPE && from.dtype == to.dtype && same_dims(&from, &to) &&
            !(options->freezes_args && options->args[donated[i].parameter].data))
            pairs[options->state_count++] = donated[i];
    }
    if (list && !strcmp(list, "none"))
        return EXIT_OK;
    while (list) {
        item it = next_item(&list);
        TRY(read_pair(j, &it, &pairs[options->state_count++]));
    }
    return EXIT_OK;
}
