#define _POSIX_C_SOURCE 200809L
#include "tools/shell.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

void assert_shell_case(shell_case c)
{
    static char script[8192], output[1 << 16];

    snprintf(script, sizeof script, ". \"$HLO_SOURCE/tests/tools/prelude.sh\"\n%s", c.script);
    FILE *shell = popen(script, "r");
    ck_assert_ptr_nonnull(shell);
    output[fread(output, 1, sizeof output - 1, shell)] = 0;

    int status = pclose(shell);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == c.status && strstr(output, c.output),
                  "%.900s\nwanted status %d and:\n%.900s\ngot status %d and:\n%.1500s", c.script, c.status, c.output,
                  WEXITSTATUS(status), output);
}
