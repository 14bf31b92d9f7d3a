/* tools/trace prints what a trace (<hlo/trace.h>) has seen. An *event* is one instruction that has run, with its
 * operands and results, and this file prints those to standard output. watch.h keeps the values that --watch names,
 * element.h follows one element back to where it came from, and op.h shows an op's example as it runs.
 *
 * - Every value that is printed comes from the run. Nothing is computed again here.
 * - A trace keeps its events only if asked to, so whatever else is needed later must be copied at once. */
#ifndef HLO_TOOLS_TRACE_EVENTS_H
#define HLO_TOOLS_TRACE_EVENTS_H

#include "support/report.h"

/* "%name" */
void put_name(const char *name);
/* "line 4 of main" */
void put_place(const hlo_event *event);

/* The instruction, then each operand and result with its elements. `all` is as for show_tensor. */
void show_event(const hlo_event *event, bool all);
void show_event_values(const hlo_event *event, int indent, bool all);

/* Whether `wanted`, the first `length` bytes of which are NAME or FUNCTION:NAME, with or without a %, names this value.
 * The name of an instruction stands for each of its results. */
bool names_value(const char *wanted, size_t length, const hlo_event *event, const hlo_traced *value);

#endif
