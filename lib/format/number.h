/* Decimal numbers in text, whatever the host's locale. */
#ifndef HLO_FORMAT_NUMBER_H
#define HLO_FORMAT_NUMBER_H

#include "base/diag.h"
#include "tensor/dtype.h"

/* Reads [+-]digits[.digits][e[+-]digits] from text that ends in a zero byte, correctly rounded. Returns where the
 * number ends, or `text` if none starts there. */
const char *hlo_parse_double(const char *text, double *value);

/* The fewest digits that read back as this value of the float type `dtype`, always with a point or an exponent:
 * "1.0", "0.1", "1.5e-08"; or "inf", "-inf", "nan", "-nan". */
hlo_text hlo_float_text(hlo_dtype dtype, double value);

/* Walks the numbers in a text such as `pairs="{{0,1},{1,2}}", ...`, up to the end of its list of lists. */
bool hlo_next_listed_number(const char **cursor, int64_t *number);

#endif
