/* Writes a module or a program as text. */
#ifndef HLO_PRINT_H
#define HLO_PRINT_H

#include <hlo/program.h>

typedef enum { HLO_PRINT_STABLEHLO = 0, HLO_PRINT_HLO = 1, HLO_PRINT_DOT = 2 /* for Graphviz */ } hlo_print_form;

/* Writes what the entry reaches, with every constant exact. Gives HLO_UNSUPPORTED, and names the op or the type, if
 * the language cannot say something in the module; part of the text may have been written by then. */
HLO_API hlo_status hlo_module_print(const hlo_module *module, hlo_print_form form, hlo_write_fn write, void *user,
                                    hlo_diag *diag);

/* Lists a program's instructions: each one's kernel, where its values lie, and on the tile path its plan. The text is
 * for people to read, and may change in any release. */
HLO_API hlo_status hlo_program_print(const hlo_program *program, hlo_write_fn write, void *user, hlo_diag *diag);

#endif
