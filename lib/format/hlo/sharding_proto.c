/* An OpSharding by itself, as a PJRT plugin gives one. */
#include <hlo/devices.h>

#include "format/hlo/proto.h"

hlo_status hlo_print_sharding(const hlo_config *config, const void *proto, size_t size, hlo_write_fn write, void *user,
                              hlo_diag *diag)
{
    hlo_config resolved = hlo_config_resolve(config);
    xla_chars text = {"{replicated}", strlen("{replicated}")};
    xla_reader reader;

    if (!write || (size > 0 && !proto))
        return hlo_fail(diag, HLO_INVALID, "printing a sharding needs its bytes, and a function that writes");
    if (!hlo_xla_open(&reader, &resolved))
        return hlo_out_of_memory(diag);
    if (size > 0)
        text = hlo_xla_proto_sharding(&reader, (xla_chars){proto, size});

    hlo_status status = reader.builder->status;
    if (status != HLO_OK)
        hlo_report(diag, 0, 0, "%s", reader.builder->diag.message);
    else if ((status = write(user, text.at, text.length)) != HLO_OK)
        hlo_report(diag, 0, 0, "the sharding cannot be written");
    /* A reader that has failed is only freed, and makes no module. */
    hlo_builder_fail(reader.builder, HLO_CANCELLED, "%s", "");
    hlo_xla_close(&reader, NULL, NULL);
    return status;
}
