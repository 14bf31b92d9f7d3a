/* tools/diff has the parts of `hlo judge` and `hlo diff`. A *verdict* is the judge's answer about a backend's
 * results, and this file writes one. A *finding* adds the first wrong instruction (finding.h). A *bundle* is a
 * folder that runs a module on a device elsewhere (bundle.h), and a *history* is a module's versions after each of
 * XLA's passes (history.h).
 *
 * - The library decides what is right. The files here only gather what it needs, and put its answer into words or
 *   JSON.
 * - A test that skipped part of its work is inconclusive, and never right. */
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
