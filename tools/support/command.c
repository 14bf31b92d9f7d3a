#include "support/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/protect.h"

int print_version(void)
{
    printf("hlo (libhlo) %s\n", hlo_version());
    for (size_t i = 0; hlo_instruction_set(i); i++)
        printf("%s %s%s", i ? "" : "instruction sets:", hlo_instruction_set(i), hlo_instruction_set(i + 1) ? "" : "\n");
    return EXIT_OK;
}

static void print_option(const option *o)
{
    enum { HELP_COLUMN = 28 };
    int width = printf("  %s %s", o->names, o->value ? o->value : "");

    printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", o->help);
}

int print_help(const command *c)
{
    printf("Usage: hlo %s [OPTION...] %s\n%s.\n\n%s\nOptions:\n", c->name, c->operands, c->summary, c->details);
    for (size_t i = 0; i < COUNT(c->options); i++)
        for (const option *o = c->options[i]; o && o->names; o++)
            print_option(o);
    print_option(&(option){.names = "-h, --help", .help = "print this"});
    print_option(&(option){.names = "--version", .help = "print the release"});
    return EXIT_OK;
}

/* The position of the word in a list with `separators` between its items, or -1. */
static int find_word(const char *list, const char *separators, const char *word, size_t length)
{
    for (int position = 0; *list; position++) {
        size_t item = strcspn(list, separators);
        if (item == length && !memcmp(list, word, length))
            return position;
        list += item + strspn(list + item, separators);
    }
    return -1;
}

static const option *find_option(const command *c, const char *word, size_t length)
{
    for (size_t i = 0; i < COUNT(c->options); i++)
        for (const option *o = c->options[i]; o && o->names; o++)
            if (find_word(o->names, ", ", word, length) >= 0)
                return o;
    return NULL;
}

static int set_number(const option *o, const char *value)
{
    static const char units[] = "KMGT";
    uint64_t max = o->max ? o->max : UINT64_MAX;
    char *end;

    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*value) || errno || end[unit != NULL] || number > max >> shift ||
        number << shift < o->min)
        return refuse(NULL, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", o->names, o->min, max,
                      value);
    *o->number = number << shift;
    return EXIT_OK;
}

static int set_value(const option *o, const char *value)
{
    if (o->number)
        return set_number(o, value);
    if (o->text)
        *o->text = value;
    if (o->is_output)
        return name_output(value);
    if (o->is_input)
        return protect_mentioned_files(value);
    if (o->choice) {
        *o->choice = find_word(o->value, "|", value, strlen(value));
        if (*o->choice < 0)
            return refuse(NULL, "%s takes %s, not '%s'", o->names, o->value, value);
    }
    if (o->real) {
        char *end;
        *o->real = strtod(value, &end);
        if (end == value || *end || !isfinite(*o->real) || *o->real < 0)
            return refuse(NULL, "%s takes a number that is not negative, not '%s'", o->names, value);
    }
    return EXIT_OK;
}

/* Takes words[*at], and the next word if that is its value. */
static int take_option(const command *c, int count, char **words, int *at)
{
    const char *word = words[*at], *equals = strchr(word, '=');
    const option *o = find_option(c, word, strcspn(word, "="));

    if (!o)
        return refuse(NULL, "'%s' is not an option of 'hlo %s'; 'hlo %s --help' lists them", word, c->name, c->name);
    if (o->flag)
        *o->flag = true;
    if (!o->value)
        return equals ? refuse(NULL, "%s takes no value", o->names) : EXIT_OK;
    if (!equals && ++*at == count)
        return refuse(NULL, "%s needs a value: %s", word, o->value);
    return set_value(o, equals ? equals + 1 : words[*at]);
}

/* "-" is standard input, and "-3", "-.5" and "-inf" are literals. */
static bool is_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || (isalpha((unsigned char)word[1]) && strncmp(word, "-inf", 4) != 0 &&
                                                 strncmp(word, "-nan", 4) != 0));
}

int invoke(const command *c, int count, char **words)
{
    int operands = 0;
    bool options_ended = false;

    for (int at = 0; at < count; at++) {
        if (options_ended || !is_option(words[at]))
            words[operands++] = words[at];
        else if (!strcmp(words[at], "--"))
            options_ended = true;
        else if (!strcmp(words[at], "--help") || !strcmp(words[at], "-h"))
            return print_help(c);
        else if (!strcmp(words[at], "--version"))
            return print_version();
        else
            TRY(take_option(c, count, words, &at));
    }
    if ((operands > 0) != (*c->operands != 0))
        return refuse(NULL, "usage: hlo %s [OPTION...] %s; 'hlo %s --help' says more", c->name, c->operands, c->name);
    return c->main(operands, words);
}
