/* Snippets (support/evaluate.h) with one custom call. */
#ifndef HLO_TESTS_CALLS_H
#define HLO_TESTS_CALLS_H

#include "support/evaluate.h"

#define CALL(results, operands, target) results " custom-call(" operands "), custom_call_target=\"" target "\""
/* This turns its arguments into text, so that JSON needs no escapes. */
#define JSON(...) #__VA_ARGS__
#define CONFIG(fields) ", backend_config={" fields "}"
#define GPU_CONFIG(group, fields) CONFIG("\"operation_queue_id\":\"0\",\"" group "\":{" fields "}")

#endif
