/* A seal is a comment at the end of a file, with a checksum of all that comes before it. It shows that hlo wrote the
 * file and that nobody has changed it, so that nothing is lost if hlo replaces it. */
#ifndef HLO_TOOLS_SEAL_H
#define HLO_TOOLS_SEAL_H

#include <stdbool.h>

/* Seals the file at `path`, if the ending of `name` tells how to write a comment. On failure it sets errno. */
bool add_seal(const char *path, const char *name);

bool is_sealed(const char *path);

bool have_same_bytes(const char *path, const char *other);

#endif
