/* Reading whole files. The path "-" is standard input. */
#ifndef HLO_TOOLS_FILES_H
#define HLO_TOOLS_FILES_H

#include "support/output.h"

typedef struct source {
    const char *name;
    char *bytes;
    size_t size;
    enum { SOURCE_BORROWED, SOURCE_ALLOCATED, SOURCE_MAPPED } owner;
    size_t char_size; /* 2 for UTF-16, else 1 */
    bool big_endian;
} source;

/* Stops reading a stream past `max_bytes`, unless that is 0. No output of the command can then replace the file. */
int source_open(source *file, const char *path, uint64_t max_bytes);
/* For a file that the command itself will remove. It is not protected, since a new file may get its inode. */
int source_open_temporary(source *file, const char *path, uint64_t max_bytes);
void source_close(source *file);
/* For hlo_config.passed_input: a mapped file's pages stop counting as the process's memory, until they are read again.
 */
void release_mapped_pages(void *user, const void *bytes, size_t size);

/* The file as text. Positions count bytes, or the units of UTF-16; past the end, characters are 0. */
size_t source_length(const source *file);
unsigned source_char(const source *file, size_t at);
size_t source_start(const source *file); /* after any byte-order mark */
size_t source_next_line(const source *file, size_t at);

#endif
