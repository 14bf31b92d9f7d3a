/* What XLA needs to be told about the calls of libraries, and a module may leave out. */
#ifndef HLO_FORMAT_PRINT_LIBRARY_CALLS_H
#define HLO_FORMAT_PRINT_LIBRARY_CALLS_H

#include "format/print/printer.h"
#include "op/layouts.h"

enum { TYPED_API = 4 };

/* Whether `op` is a custom call by the typed API. JAX's StableHLO leaves it to XLA to see that its library's are. */
bool hlo_is_typed_call(const hlo_node *op);

/* Lists of layouts (op/layouts.h). A library's call that states none gets those that the library assumes. */
typedef struct {
    bool are_needed; /* false for any other op, and for a call that is content with XLA's defaults */
    hlo_list operands, results;
} call_layouts;

call_layouts hlo_layouts_of_call(printer *p, const hlo_node *op);

#endif
