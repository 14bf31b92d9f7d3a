/* Snippets (support/evaluate.h) with one custom call. */
#ifndef HLO_TESTS_CALLS_H
#define HLO_TESTS_CALLS_H

#include "support/evaluate.h"

#define CALL(results, operands, target) results " custom-call(" operands "), custom_call_target=\"" target "\""
#define CONFIG(fields) ", backend_config={" fields "}"

#endif
