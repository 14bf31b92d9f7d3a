/* Memory that nothing has written. Zeros keep a run's results the same from one time to the next. */
#include <string.h>

#include "ref/ref.h"

hlo_status hlo_ref_unspecified(hlo_frame *frame, const hlo_node *op)
{
    hlo_view result = hlo_result(frame, op, 0);

    memset(result.data, 0, (size_t)hlo_shape_bytes(result.shape));
    return HLO_OK;
}
