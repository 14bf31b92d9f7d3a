#ifndef HLO_DOCS_OPS_PAGE_H
#define HLO_DOCS_OPS_PAGE_H

#include <stdio.h>

/* Writes the text of ops.md, from the op table. */
void write_ops_page(FILE *out);

#endif
