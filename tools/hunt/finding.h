/* The files that make a bug report of a test case. */
#ifndef HLO_TOOLS_HUNT_FINDING_H
#define HLO_TOOLS_HUNT_FINDING_H

#include "support/output.h"

typedef struct {
    const char *path;    /* of the module; the other files' names are made from it */
    hlo_print_form form; /* the other language serves if this one cannot say the module */
    const char *test;    /* the command of --test; NULL for the backend */
    const hlo_judge_options *judging;
} finding;

enum { FINDING_PATH_ROOM = 4096 };

typedef struct {
    char text[FINDING_PATH_ROOM];
} path_text;

/* `path` with `ending` in place of .mlir or .hlo; "" if that is too long. */
path_text sibling_path(const char *path, const char *ending);

#define INPUTS_ENDING ".inputs.npz"
#define SCRIPT_ENDING ".repro.sh"

/* Writes the module, its inputs, and a shell script that shows the failure. No interrupt comes between them.
 * `failure` may be NULL, and then there is no script. */
int save_finding(const finding *f, const hlo_test_case *c, const hlo_failure *failure);

/* What follows the last slash. */
const char *file_name(const char *path);

int close_script(output *out);

/* Writes the message's lines, each after `prefix`. */
void put_lines(FILE *out, const char *prefix, const char *message);

/* "wrong results", "a crash", ... */
const char *failure_words(const hlo_failure *failure);

#endif
