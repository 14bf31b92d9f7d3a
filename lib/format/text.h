/* Undoes what editors, shells and web pages do to a module's text. Every line keeps its number. */
#ifndef HLO_FORMAT_TEXT_H
#define HLO_FORMAT_TEXT_H

#include "format/formats.h"

/* Whether the file starts with the byte-order mark of UTF-16. Any other text is UTF-8. */
bool hlo_is_utf16(const hlo_source *file);

/* Gives UTF-8 with plain spaces and line ends and a zero byte after it, which the caller releases. Of a Markdown
 * document it keeps the fenced block that holds a module. */
hlo_status hlo_clean_text(const hlo_source *file, char **text, size_t *size, hlo_diag *diag);

/* excerpt.c: where one module stands amid a log, a prompt or quotation marks, blanks the rest and gives true. */
bool hlo_isolate_module(char *text, size_t *size);

/* The number of the line that `place` is on. */
uint32_t hlo_line_of(const char *text, const char *place);

/* The start of the first line at or after `text` that opens a module or a function, or NULL. */
const char *hlo_find_module(const char *text, const char *end);

/* Whether the string `text` starts with one of the `words`, which have a '|' between them. */
bool hlo_starts_with_any(const char *text, const char *words);

#endif
