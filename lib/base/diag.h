/* lib/base holds what every other folder needs, and knows nothing of tensors: errors (this file), memory (memory.h),
 * limits, checked arithmetic (integer.h), a hash map, checksums and the processor's floating-point mode.
 *
 * A *status* is what a function returns, and a *diag* is the caller's buffer for the message that goes with a
 * failure. The function that sees a fault words it there with hlo_fail, and its callers pass the status up with
 * HLO_TRY.
 *
 * - Nothing prints, exits or keeps global state. Messages are formatted here, without stdio, so firmware need not
 *   link it.
 * - A diag may be NULL, and a message that is too long is cut. So reporting an error cannot fail.
 * - All memory comes from the host's hook (memory.h), and any allocation may fail. */
#ifndef HLO_BASE_DIAG_H
#define HLO_BASE_DIAG_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>

#include <hlo/base.h>

#define HLO_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __GNUC__
#define HLO_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define HLO_PRINTF(format_index)
#endif

/* Newlib defines this only if another of its headers came first. */
#ifndef PRId64
#define PRId64 "lld"
#define PRIu64 "llu"
#endif

/* Returns a failure upward unchanged. */
#define HLO_TRY(expression)                   \
    do {                                      \
        hlo_status hlo_tried_ = (expression); \
        if (hlo_tried_ != HLO_OK)             \
            return hlo_tried_;                \
    } while (0)

/* Appends to the string in `text`, cutting it to fit. Knows printf's d, u, x, c, s and .*s, with l, ll, z and a
 * zero-padded width. */
void hlo_append(char *text, size_t size, const char *format, ...) HLO_PRINTF(3);
void hlo_vappend(char *text, size_t size, const char *format, va_list args);

/* Replaces the message and the place. */
void hlo_report(hlo_diag *diag, uint32_t line, uint32_t column, const char *format, ...) HLO_PRINTF(4);
/* Puts text before the message. */
void hlo_report_context(hlo_diag *diag, const char *format, ...) HLO_PRINTF(2);

/* Both word an error and give `status`. Firmware defines HLO_TERSE, and links no message text. */
#ifdef HLO_TERSE
#define hlo_fail_at(diag, status, line, column, ...) (0 ? hlo_report(diag, line, column, __VA_ARGS__) : (void)0, status)
#else
#define hlo_fail_at(diag, status, line, column, ...) (hlo_report(diag, line, column, __VA_ARGS__), status)
#endif
#define hlo_fail(diag, status, ...) hlo_fail_at(diag, status, 0, 0, __VA_ARGS__)

#define hlo_out_of_memory(diag) hlo_fail(diag, HLO_NO_MEMORY, "out of memory")

/* A message quotes at most so many characters of a word from the input. */
enum { HLO_LONGEST_QUOTE = 40 };

/* A short string by value, so that a call can stand among a message's arguments: hlo_list_text(list).text */
typedef struct {
    char text[160];
} hlo_text;

/* Copies a struct of options that starts with its size, from a caller built against any release. NULL gives zeros. */
void hlo_copy_options(void *to, size_t size, const void *from);

#endif
