/* Writes a module as text. */
#ifndef HLO_PRINT_H
#define HLO_PRINT_H

#include <hlo/module.h>

typedef enum { HLO_PRINT_STABLEHLO = 0, HLO_PRINT_HLO = 1, HLO_PRINT_DOT = 2 /* for Graphviz */ } hlo_print_form;

/* Writes what the entry reaches, with every constant exact. Gives HLO_UNSUPPORTED, and names the op or the type, if
 * the language cannot say something in the module; part of the text may have been written by then. */
HLO_API hlo_status hlo_module_print(const hlo_module *module, hlo_print_form form, hlo_write_fn write, void *user,
                                    hlo_diag *diag);

#endif
