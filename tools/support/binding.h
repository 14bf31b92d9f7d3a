/* Decides which of the arrays that a user gives goes to which port of a module. It never guesses:
 *
 * 1. An array with a name goes to the port of that name (names.h).
 * 2. If no port has it, the array goes to the one port without a name that has its type and shape, or is refused.
 * 3. The others, which are literals, .npy files and arr_0, arr_1, ..., take the remaining ports in order. */
#ifndef HLO_TOOLS_BINDING_H
#define HLO_TOOLS_BINDING_H

#include "support/elements.h"
#include "support/names.h"

/* A literal, or one array of a file. */
typedef struct {
    const char *word; /* on the command line */
    const char *name; /* in its file, or "" */
    const hlo_arrays *file;
    size_t index;
    uint64_t number; /* the N of arr_N; UINT64_MAX for any other */
} input;

typedef struct {
    const char *module_name;
    bool is_of_results;
    const hlo_port *ports;
    size_t port_count;
    input *given;
    size_t given_count;
    const input **bound; /* for each port, or NULL */
} binding;

/* Adds a file's arrays to those given, for which there must be room. */
void list_arrays(binding *b, const char *word, const hlo_arrays *file);

/* Sets b->bound. An input that is left over is refused, and a port that is left over is not. */
int bind_ports(binding *b, const name_index *names, memory *m);

/* "parameter 1 (bias)" */
phrase port_text(const binding *b, size_t port);

#endif
