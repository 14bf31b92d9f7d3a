/* Runs the command as users do: from a shell, in an empty folder. */
#ifndef HLO_TESTS_TOOLS_SHELL_H
#define HLO_TESTS_TOOLS_SHELL_H

#include "support/suite.h"

/* The script runs after prelude.sh. Its two output streams together must hold `output`. */
typedef struct {
    const char *script;
    int status;
    const char *output;
} shell_case;

void assert_shell_case(shell_case c);

/* Defines the test TABLE_test, which runs a row of an array of cases. */
#define SHELL_TEST(table)             \
    START_TEST(table##_test)          \
    {                                 \
        assert_shell_case(table[_i]); \
    }                                 \
    END_TEST

#endif
