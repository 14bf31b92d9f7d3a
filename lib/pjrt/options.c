/* Reads XLA's CompileOptionsProto, and reads and writes the DeviceAssignmentProto in it. */
#include "pjrt/executable.h"

enum { OPTIONS_BUILD = 3, OPTIONS_PORTABLE = 4 };
enum { BUILD_ORDINAL = 1, BUILD_REPLICAS = 4, BUILD_PARTITIONS = 5, BUILD_SPMD = 6, BUILD_ASSIGNMENT = 9 };
enum { ASSIGNMENT_REPLICAS = 1, ASSIGNMENT_PARTITIONS = 2, ASSIGNMENT_PARTITION = 3, PARTITION_DEVICES = 1 };

/* A count that one message leaves out comes from the other, or is 1. */
static uint64_t count_of(pjrt_bytes build, uint64_t field, pjrt_bytes assignment, uint64_t assigned_field)
{
    uint64_t count = hlo_proto_get(build, field).value, assigned = hlo_proto_get(assignment, assigned_field).value;

    if (count)
        return count;
    return assigned ? assigned : 1;
}

PJRT_Error *pjrt_read_options(pjrt_bytes message, pjrt_options *options)
{
    pjrt_bytes build = hlo_proto_get(message, OPTIONS_BUILD).bytes,
               assignment = hlo_proto_get(build, BUILD_ASSIGNMENT).bytes;
    uint64_t replicas = count_of(build, BUILD_REPLICAS, assignment, ASSIGNMENT_REPLICAS);
    uint64_t partitions = count_of(build, BUILD_PARTITIONS, assignment, ASSIGNMENT_PARTITIONS);
    int64_t ordinal = (int64_t)hlo_proto_get(build, BUILD_ORDINAL).value;

    if (!hlo_proto_is_whole(message) || !hlo_proto_is_whole(build) || !hlo_proto_is_whole(assignment))
        return pjrt_invalid("the compile options are not a serialized CompileOptionsProto");
    if (replicas > PJRT_MAX_DEVICES || partitions > PJRT_MAX_DEVICES / replicas)
        return pjrt_invalid("%" PRId64 " replicas of %" PRId64 " partitions are not from 1 to %d devices",
                            (int64_t)replicas, (int64_t)partitions, PJRT_MAX_DEVICES);
    *options = (pjrt_options){.replicas = (size_t)replicas,
                              .partitions = (size_t)partitions,
                              .count = (size_t)(replicas * partitions),
                              .is_sharded = partitions > 1 && hlo_proto_get(build, BUILD_SPMD).value,
                              .is_portable = hlo_proto_get(message, OPTIONS_PORTABLE).value,
                              .first_device = ordinal > 0 && replicas * partitions == 1 ? ordinal : 0,
                              .assignment = assignment};
    options->is_stacked = options->count > 1 && !options->is_sharded;
    if (options->is_sharded && replicas > 1)
        return pjrt_unimplemented("libhlo cannot run several replicas of a module that is sharded over partitions");
    if (options->is_portable && options->count > 1)
        return pjrt_invalid("a portable executable runs on one device, not on %zu", options->count);
    return NULL;
}

/* Reads the device of each replica, packed or not, into every `stride`th id. Gives how many there are. */
static size_t read_partition(pjrt_bytes partition, int64_t *ids, size_t stride, size_t room)
{
    size_t count = 0;

    for (hlo_proto_field field; hlo_proto_next(&partition, PARTITION_DEVICES, &field);)
        while (hlo_proto_varint(&field.bytes, &field.value))
            if (count++ < room)
                ids[(count - 1) * stride] = (int64_t)field.value;
    return count;
}

PJRT_Error *pjrt_assigned_devices(const pjrt_options *options, int64_t *ids)
{
    pjrt_bytes rest = options->assignment;
    bool fits = hlo_proto_count(rest, ASSIGNMENT_PARTITION) == options->partitions;
    hlo_proto_field partition;

    for (size_t i = 0; i < options->count; i++)
        ids[i] = options->first_device + (int64_t)i;
    for (size_t p = 0; fits && hlo_proto_next(&rest, ASSIGNMENT_PARTITION, &partition); p++)
        fits = read_partition(partition.bytes, ids + p, options->partitions, options->replicas) == options->replicas;
    if (!fits && options->assignment.length > 0)
        return pjrt_invalid("the device assignment is not one of %zu replicas by %zu partitions", options->replicas,
                            options->partitions);
    return NULL;
}

void pjrt_write_assignment(proto_writer *writer, const PJRT_LoadedExecutable *loaded)
{
    const pjrt_options *options = &loaded->executable->options;

    proto_put_int(writer, ASSIGNMENT_REPLICAS, (int64_t)options->replicas);
    proto_put_int(writer, ASSIGNMENT_PARTITIONS, (int64_t)options->partitions);
    for (size_t p = 0; p < options->partitions; p++) {
        size_t partition = proto_open(writer, ASSIGNMENT_PARTITION);
        for (size_t r = 0; r < options->replicas; r++)
            proto_put_int(writer, PARTITION_DEVICES, loaded->devices[r * options->partitions + p]->description.id);
        proto_close(writer, partition);
    }
}
