/* An executable is a program and a record, which says how the program meets its devices. Compiling and deserializing
 * both end by reading that record, so what comes from a file is checked as what comes from a module is. */
#ifndef HLO_PJRT_EXECUTABLE_H
#define HLO_PJRT_EXECUTABLE_H

#include "pjrt/plugin.h"

/* The fields of the record, and of a port in it. Serialized executables hold these numbers. */
enum {
    RECORD_NAME = 1,
    RECORD_OPTIONS,
    RECORD_FORMAT, /* of the module, which follows as it was given */
    RECORD_CODE,
    RECORD_PARAMETER,
    RECORD_RESULT,
    RECORD_IDENTITY /* whatever else must change the fingerprint */
};
enum { PORT_IS_TOKEN = 1, PORT_IS_DONATED, PORT_SHARDING, PORT_MEMORY, PORT_LAYOUT };

/* What libhlo uses of a CompileOptionsProto. */
typedef struct {
    size_t replicas, partitions, count;
    /* The module is written for whole tensors, of which each device holds a tile. If not, and if there are several
     * devices, it is written for one of them, and the program's tensors have a leading dimension for the device. */
    bool is_sharded, is_stacked;
    bool is_portable; /* it runs on the device that each call names */
    int64_t first_device;
    pjrt_bytes assignment; /* a DeviceAssignmentProto, or empty */
} pjrt_options;

/* A parameter or a result. */
typedef struct {
    pjrt_shape shape; /* on one device */
    pjrt_shape whole; /* in the program; a token is not there */
    size_t index;     /* in the program */
    int64_t *starts;  /* for each device, the index in `whole` where its part starts; NULL if each has all of it */
    size_t holder;    /* without `starts`, the device to take a parameter from */
    /* An unreduced tensor is a sum of terms. For each device, the term that it has a part of; NULL for any other. */
    size_t *terms, term_count;
    bool is_donated;
    int memory;
    bool is_open;        /* the module gives it no sharding */
    pjrt_bytes sharding; /* an OpSharding */
    PJRT_Layouts_MemoryLayout layout;
} pjrt_port;

/* The ports, and the arrays that describe them to a client. */
typedef struct {
    size_t count;
    pjrt_port *at;
    const char **memories, **shardings;
    size_t *memory_sizes, *sharding_sizes, *ranks;
    PJRT_Layouts_MemoryLayout **layouts;
    PJRT_Buffer_Type *types;
    int64_t *dims;
} pjrt_ports;

/* It never changes. */
struct PJRT_Executable {
    pjrt_object object;
    pjrt_pool pool;
    hlo_program *program;
    pjrt_bytes record;
    const char *name;
    char fingerprint[17];
    pjrt_options options;
    pjrt_ports parameters, results;
};

struct PJRT_LoadedExecutable {
    pjrt_object object;
    pjrt_pool pool;
    PJRT_Client *client;
    PJRT_Executable *executable;
    atomic_bool is_deleted;
    size_t device_count;   /* 0 if it is portable */
    PJRT_Device **devices; /* by process: replica * partitions + partition */
    PJRT_LogicalDeviceIds *logical_ids;
};

/* options.c */
PJRT_Error *pjrt_read_options(pjrt_bytes message, pjrt_options *options);
/* The ids of the devices, by process. */
PJRT_Error *pjrt_assigned_devices(const pjrt_options *options, int64_t *ids);
void pjrt_write_assignment(proto_writer *writer, const PJRT_LoadedExecutable *loaded);

/* record.c: completes an executable that has its program, and keeps a copy of `record`. */
PJRT_Error *pjrt_read_record(PJRT_Executable *executable, pjrt_bytes record);

/* executable.c */
void pjrt_executable_release(PJRT_Executable *executable);

/* loaded.c */
void pjrt_loaded_release(PJRT_LoadedExecutable *loaded);
/* Takes the executable. `options` may be empty, for those that it was compiled with. */
PJRT_Error *pjrt_load(PJRT_Client *client, PJRT_Executable *executable, pjrt_bytes options,
                      PJRT_LoadedExecutable **made);

#endif
