/* Exit statuses and error messages. A function that returns an exit status has already reported its failure. */
#ifndef HLO_TOOLS_REPORT_H
#define HLO_TOOLS_REPORT_H

#include <stdbool.h>
#include <stdio.h>

#include <hlo/hlo.h>

enum { EXIT_OK = 0, EXIT_CHECK_FAILED = 1, EXIT_REFUSED = 2, EXIT_INCONCLUSIVE = 3 };

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define TRY(expression)            \
    do {                           \
        int tried_ = (expression); \
        if (tried_ != EXIT_OK)     \
            return tried_;         \
    } while (0)

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

/* Finding nothing for certain is worse only than success. */
static inline int worse(int status, int other)
{
    if (status == EXIT_INCONCLUSIVE && other != EXIT_OK)
        return other;
    if (other == EXIT_INCONCLUSIVE && status != EXIT_OK)
        return status;
    return status > other ? status : other;
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Writes text that came from a file. What could drive a terminal, or is not UTF-8, appears as \xNN. */
void put_text(FILE *out, const char *text);
/* The same for the inside of a JSON string. */
void put_json_text(FILE *out, const char *text);

/* Prints "place: message". Without a place, the command's name stands for it. */
void complain(const char *place, const char *format, ...) PRINTF_LIKE(2);
#define refuse(...) (complain(__VA_ARGS__), EXIT_REFUSED)

struct source;

/* Prints a failure of the library as "file:line:column: cause" with the line, and gives its exit status. */
int report(const struct source *file, hlo_status status, const hlo_diag *diag);

#endif
