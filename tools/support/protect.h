/* Knows which files are the command's inputs, and which its user named as outputs. Inputs are known by device and
 * inode, so a link or another spelling of a path is the same input. */
#ifndef HLO_TOOLS_PROTECT_H
#define HLO_TOOLS_PROTECT_H

#include "support/report.h"

/* Each of these three refuses at once if a named output is an input, so that no work is done in vain. */
int name_output(const char *path);
int protect_open_input(int fd, const char *name);
/* Takes as an input each file that an option's text mentions, such as the script in --test 'sh ./test.sh -v'. */
int protect_mentioned_files(const char *text);

bool is_named_output(const char *path);
int check_is_no_input(const char *path);

bool is_same_file(const char *path, const char *other);

#endif
