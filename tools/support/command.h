/* What a subcommand is, and the parser of its options. */
#ifndef HLO_TOOLS_COMMAND_H
#define HLO_TOOLS_COMMAND_H

#include "support/report.h"

/* A row of a table, which ends in {0}. It sets the one variable that it points to. */
typedef struct {
    const char *names; /* "--output" or "-o, --output" */
    const char *value; /* what the help calls it; NULL for a flag; for a choice, the words with '|' between them */
    const char *help;
    bool *flag; /* beside another variable, it records that the option was given */
    const char **text;
    bool is_output;    /* the text names a file that the command may replace */
    bool is_input;     /* it mentions files that no output may replace */
    int *choice;       /* the position of the word */
    uint64_t *number;  /* may end in K, M, G or T, which are powers of 1024 */
    double *real;      /* finite, and not negative */
    uint64_t min, max; /* of a number; a `max` of 0 is none */
} option;

typedef struct {
    const char *name, *operands, *summary, *details;
    const option *options[8];
    /* Gets the words that are not options, of which there is at least one unless `operands` is empty. Returns the exit
     * status. */
    int (*main)(int count, char **words);
} command;

/* Parses the options among `words`, and runs the command. */
int invoke(const command *c, int count, char **words);

int print_help(const command *c);
int print_version(void);

#endif
