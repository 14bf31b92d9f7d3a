/* Reads the tokens of HLO text. Each function first passes blanks and comments.
 * After an error nothing more is accepted, so loops end by themselves. */
#ifndef HLO_FORMAT_HLO_SCANNER_H
#define HLO_FORMAT_HLO_SCANNER_H

#include "format/characters.h"
#include "format/hlo/record.h"

typedef struct {
    xla_reader *reader;
    const char *start, *at, *end; /* there is a zero byte at `end` */
    /* Lines have been counted up to `counted`. */
    const char *counted, *line_start;
    uint32_t line;
} xla_scanner;

xla_scanner hlo_xla_scanner(xla_reader *reader, xla_chars text);

/* The next character, which stays unread; 0 at the end and after an error. */
char hlo_xla_peek(xla_scanner *in);
bool hlo_xla_accept(xla_scanner *in, char c);
bool hlo_xla_expect(xla_scanner *in, char c);
/* A run of punctuation such as "->". */
bool hlo_xla_accept_text(xla_scanner *in, const char *text);
/* A whole word. */
bool hlo_xla_accept_word(xla_scanner *in, const char *word);

/* Walks a list after its opening bracket: `for (bool more = first(in, '}'); more; more = next(in, '}'))`. */
bool hlo_xla_first(xla_scanner *in, char close);
bool hlo_xla_next(xla_scanner *in, char close);
#define XLA_EACH(in, open, close) \
    for (bool more = hlo_xla_expect(in, open) && hlo_xla_first(in, close); more; more = hlo_xla_next(in, close))

/* A word or a name without its %; empty if none comes next. */
xla_chars hlo_xla_word(xla_scanner *in);
/* The same, but it is an error if there is none. */
xla_chars hlo_xla_name(xla_scanner *in, const char *what);
/* Walks the `key=value` pairs in braces. Gives the next key, or none after the closing brace. */
xla_chars hlo_xla_next_key(xla_scanner *in);

static inline xla_chars xla_first_key(xla_scanner *in)
{
    hlo_xla_expect(in, '{');
    return hlo_xla_next_key(in);
}

#define XLA_EACH_KEY(in, key) for (xla_chars key = xla_first_key(in); (key).length; (key) = hlo_xla_next_key(in))
/* Decimal digits, with no blank before them. */
bool hlo_xla_magnitude(xla_scanner *in, uint64_t *value);
int64_t hlo_xla_int(xla_scanner *in);
/* Pushes the integers of a list. */
void hlo_xla_push_ints(xla_scanner *in, char open, char close);
hlo_list hlo_xla_ints(xla_scanner *in, char open, char close);
/* A string in either kind of quotes, with its escapes undone. */
xla_chars hlo_xla_string(xla_scanner *in);
/* Passes a value of any syntax, up to a blank or a comma outside brackets, and gives its text. */
xla_chars hlo_xla_skip_value(xla_scanner *in);

/* Makes the builder's place that of `at`, so that errors point there. */
void hlo_xla_locate(xla_scanner *in, const char *at);
/* Records "expected `what`, but found ..." and gives false. */
bool hlo_xla_expected(xla_scanner *in, const char *what);

#define xla_fail_at(in, at, ...) (hlo_xla_locate(in, at), xla_fail((in)->reader, __VA_ARGS__))

#endif
