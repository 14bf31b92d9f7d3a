/* Finds the parameter that a user means by a name.
 *
 * JAX names a parameter by its path, as in params['enc']['w'], which HLO text spells params__enc____w__.1. A user's
 * name is that path or an end of it, with any marks between its parts: "enc/w", "enc.w", "params/enc/w", "w". */
#ifndef HLO_TOOLS_NAMES_H
#define HLO_TOOLS_NAMES_H

#include "support/memory.h"

#define NO_PORT SIZE_MAX

/* All the ways to name each port, sorted. */
typedef struct {
    struct spelling *spellings;
    size_t count;
} name_index;

int index_names(memory *m, const hlo_port *ports, size_t count, name_index *index);

typedef struct {
    size_t port;  /* that the name fits best, or NO_PORT */
    size_t rival; /* that it fits as well, or NO_PORT */
    int distance; /* the lower, the better it fits */
} name_match;

name_match match_name(const name_index *index, const char *name);

/* False for the names that compilers make up, such as arg0 and Arg_0.1, and for the leaves of a tuple, which share one.
 */
bool has_own_name(const hlo_port *ports, size_t count, size_t port);

#endif
