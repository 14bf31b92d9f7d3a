/* Writes a verdict for people, or as JSON. */
#ifndef HLO_TOOLS_DIFF_VERDICT_H
#define HLO_TOOLS_DIFF_VERDICT_H

#include "support/report.h"

/* A few lines for each result. With `only_wrong`, the others are left out. */
void show_verdict(FILE *out, const hlo_verdict *verdict, const char *indent, bool only_wrong);

/* The line that says why a ruling is inconclusive; nothing if `reason` is empty. */
void show_reason(FILE *out, const char *reason);

int exit_status_of(hlo_ruling ruling);

/* "right", "wrong" or "inconclusive". */
const char *ruling_word(hlo_ruling ruling);

/* An object. */
void show_verdict_json(FILE *out, const hlo_verdict *verdict);

/* A JSON string, with its quotes. */
void put_json_string(FILE *out, const char *text);

#endif
