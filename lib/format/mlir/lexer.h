/* Scans MLIR text. The cursor always rests at the start of a token; after an error, at the end of the text. */
#ifndef HLO_FORMAT_MLIR_LEXER_H
#define HLO_FORMAT_MLIR_LEXER_H

#include "format/characters.h"
#include "format/mlir/record.h"

typedef struct {
    mlir_file *file;
    const char *at, *end;  /* a zero byte lies at the end */
    const char *token_end; /* of the one before the cursor */
    /* Lines are counted only when a place is asked for, and each only once. 0 in text that has no places. */
    uint32_t line;
    const char *line_start, *counted;
    mlir_names aliases; /* #name and !name, and the tensor types seen so far by their spelling */
} mlir_lexer;

mlir_lexer hlo_mlir_start_lexer(mlir_file *file, mlir_text text, uint32_t first_line);

static inline bool mlir_is_letter(char c)
{
    return hlo_is_letter(c) || c == '_';
}

static inline bool mlir_is_word_char(char c)
{
    return mlir_is_letter(c) || hlo_is_digit(c) || c == '.' || c == '$';
}

/* Past any space and comments. */
const char *hlo_mlir_after_space(const char *at);

/* Moves the cursor to the first token at or after `at`. */
static inline void mlir_seek(mlir_lexer *lexer, const char *at)
{
    lexer->token_end = at;
    at += *at == ' ';
    if (!mlir_ok(lexer->file))
        lexer->at = lexer->end;
    else if (*at > '/') /* in ASCII, every blank and the start of a comment come before the digits */
        lexer->at = at;
    else
        lexer->at = hlo_mlir_after_space(at);
}

/* Sets the builder's place to that of `at`, so that the next error names it. */
void hlo_mlir_mark(mlir_lexer *lexer, const char *at);
void hlo_mlir_fail_at(mlir_lexer *lexer, const char *at, const char *format, ...) HLO_PRINTF(3);
/* Fails with "expected `what`, but found ...". */
void hlo_mlir_expected(mlir_lexer *lexer, const char *what);
/* hlo_mlir_enter, with the cursor's place in its error. */
bool hlo_mlir_nest(mlir_lexer *lexer);

/* Whether this punctuation, or this whole word, comes next. */
static inline bool mlir_sees(const mlir_lexer *lexer, const char *token)
{
    size_t i = 0;

    for (; token[i]; i++)
        if (lexer->at[i] != token[i])
            return false;
    return !mlir_is_letter(token[i - 1]) || !mlir_is_word_char(lexer->at[i]);
}

static inline bool mlir_accept(mlir_lexer *lexer, const char *token)
{
    if (!mlir_sees(lexer, token))
        return false;
    mlir_seek(lexer, lexer->at + strlen(token));
    return true;
}

bool hlo_mlir_expect(mlir_lexer *lexer, const char *token);

/* After an item of a list: takes a comma and gives true, or else the closing bracket. */
static inline bool mlir_has_another_item(mlir_lexer *lexer, const char *close)
{
    if (mlir_accept(lexer, ","))
        return true;
    hlo_mlir_expect(lexer, close);
    return false;
}

/* Runs the statement after it once for each item between the brackets; commas part the items. */
#define MLIR_FOR_ITEMS(lexer, open, close)                                               \
    for (bool more_ = hlo_mlir_expect(lexer, open) && !mlir_accept(lexer, close); more_; \
         more_ = mlir_has_another_item(lexer, close))

/* The tokens from `start` up to the cursor. */
mlir_text hlo_mlir_since(const mlir_lexer *lexer, const char *start);

mlir_text hlo_mlir_word(mlir_lexer *lexer);
/* A name after one of % ^ # !, which is part of it. */
mlir_text hlo_mlir_sigil_name(mlir_lexer *lexer);
/* A string, with its escapes resolved. */
mlir_text hlo_mlir_string(mlir_lexer *lexer);
mlir_text hlo_mlir_word_or_string(mlir_lexer *lexer);
int64_t hlo_mlir_integer(mlir_lexer *lexer);
double hlo_mlir_real(mlir_lexer *lexer);

/* Skips from an opening bracket to just after the one that closes it. */
void hlo_mlir_skip_brackets(mlir_lexer *lexer);

/* An integer as it is written: in decimal or after 0x, perhaps with a sign. */
typedef struct {
    uint64_t magnitude;
    bool is_negative, is_hex, overflows;
} mlir_digits;

/* Returns where the integer ends, or `at` if none starts there. */
const char *hlo_mlir_scan_integer(const char *at, mlir_digits *digits);

#endif
