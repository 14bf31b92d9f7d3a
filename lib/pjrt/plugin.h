/* lib/pjrt is the PJRT plugin: a shared object through which JAX and other frameworks use libhlo as a device. PJRT's
 * C API is a table of functions, called *slots*, each of which takes one struct of arguments (include/pjrt/). A
 * *client* has *devices*, compiles a module into an *executable*, and runs that on *buffers*. This file has those
 * objects, and declares the function behind each slot.
 *
 * - api.c has checked a function's arguments as far as its row of slots.def describes them.
 * - Every object starts with its kind, so that one of the wrong kind is refused.
 * - An object holds a reference to each one that it needs, so a client may destroy them in any order.
 * - A function gives NULL for success, and otherwise an error that its caller owns. */
#ifndef HLO_PJRT_PLUGIN_H
#define HLO_PJRT_PLUGIN_H

#include <hlo/hlo.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "pjrt/abi.h"
#include "pjrt/proto.h"

#define SLOT(Name, function, fields) PJRT_##Name pjrt_##function;
#define MISSING(Name)
#include "pjrt/rows.def"

enum { PJRT_MAX_RANK = 32, PJRT_MAX_DEVICES = 4096, PJRT_MEMORY_KINDS = 3, PJRT_NAME_CHARS = 64 };

/* Far from zero, so that other memory is unlikely to pass for an object. */
typedef enum {
    PJRT_Buffer_KIND = 0x686c6f00,
    PJRT_Client_KIND,
    PJRT_CopyToDeviceStream_KIND,
    PJRT_Device_KIND,
    PJRT_DeviceDescription_KIND,
    PJRT_Event_KIND,
    PJRT_Executable_KIND,
    PJRT_ExecuteContext_KIND,
    PJRT_Layouts_MemoryLayout_KIND,
    PJRT_LoadedExecutable_KIND,
    PJRT_Memory_KIND,
    PJRT_TopologyDescription_KIND,
    PLUGIN_Profiler_KIND
} pjrt_kind;

/* Starts every object. One that needs another holds a reference to it, so clients may destroy them in any order. */
typedef struct {
    const void *functions; /* the ABI has clients read this of a memory */
    pjrt_kind kind;
    atomic_int references;
} pjrt_object;

static inline bool pjrt_is(const void *object, pjrt_kind kind)
{
    return object && ((const pjrt_object *)object)->kind == kind;
}

static inline void *pjrt_retain(void *object)
{
    ((pjrt_object *)object)->references++;
    return object;
}

/* Gives whether that was the last reference. Accepts NULL. */
static inline bool pjrt_drop(void *object)
{
    return object && --((pjrt_object *)object)->references == 0;
}

/* support.c */

/* A zeroed object with one reference, or NULL. */
void *pjrt_new(pjrt_kind kind, size_t size);
#define PJRT_NEW(Type) ((Type *)pjrt_new(Type##_KIND, sizeof(Type)))

/* Blocks that are freed together. A failure sticks. */
typedef struct {
    void *newest;
    bool has_failed;
} pjrt_pool;

void *pjrt_room(pjrt_pool *pool, size_t count, size_t item_size); /* zeroed */
const char *pjrt_keep(pjrt_pool *pool, pjrt_bytes bytes);         /* with a zero byte after it; "" after a failure */
void pjrt_pool_release(pjrt_pool *pool);

uint64_t pjrt_hash(pjrt_bytes bytes);

/* Defines the function that frees bytes which a slot has given out under the type `Owner`. */
#define PJRT_DELETER(name, Owner)  \
    static void name(Owner *bytes) \
    {                              \
        free(bytes);               \
    }

/* Gives out a writer's bytes, and is an error if they are not whole. `owner` names the field that holds them. */
#define PJRT_HAND_OVER(args, writer, owner, deleter)                                        \
    ((args)->serialized_bytes = (writer).at, (args)->serialized_bytes_size = (writer).size, \
     (args)->owner = (void *)(writer).at, (args)->owner##_deleter = (deleter),              \
     (writer).has_failed ? pjrt_no_memory() : NULL)

/* Gives out a string in the fields `name` and `name_size`, and is no error. */
#define PJRT_GIVE_TEXT(args, name, text) ((args)->name = (text), (args)->name##_size = strlen((args)->name), NULL)

/* error.c */

#define PJRT_TRY(call)                \
    do {                              \
        PJRT_Error *failure = (call); \
        if (failure)                  \
            return failure;           \
    } while (0)

PJRT_Error *pjrt_fail(PJRT_Error_Code code, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define pjrt_invalid(...) pjrt_fail(PJRT_Error_Code_INVALID_ARGUMENT, __VA_ARGS__)
#define pjrt_unimplemented(...) pjrt_fail(PJRT_Error_Code_UNIMPLEMENTED, __VA_ARGS__)
/* The precision for %.*s that keeps a client's text short in a message. */
int pjrt_quoted_size(pjrt_bytes text);
PJRT_Error *pjrt_error_of(PJRT_Error_Code code, const char *message, size_t size);
PJRT_Error *pjrt_no_memory(void);
/* NULL for HLO_OK. */
PJRT_Error *pjrt_status(hlo_status status, const hlo_diag *diag);
/* These two accept NULL. */
PJRT_Error *pjrt_error_copy(const PJRT_Error *error);
void pjrt_error_free(PJRT_Error *error);
void pjrt_error_destroy(PJRT_Error_Destroy_Args *args);
void pjrt_error_message(PJRT_Error_Message_Args *args);

/* event.c: the events of work that is done, and of work that has failed. The second takes `error`, and may be NULL. */
PJRT_Event *pjrt_done(void);
PJRT_Event *pjrt_failed(PJRT_Error *error);

/* client.c and device.c */

/* What the option `custom_call` points to. docs/pjrt.md describes it. */
typedef hlo_status pjrt_custom_call(void *context, const char *target, const char *config, size_t config_size,
                                    const hlo_tensor *operands, size_t operand_count, const hlo_tensor *results,
                                    size_t result_count, hlo_diag *diag);

struct PJRT_DeviceDescription {
    pjrt_object object;
    int id;
    char text[PJRT_NAME_CHARS], debug_text[PJRT_NAME_CHARS];
};

struct PJRT_Memory {
    pjrt_object object;
    PJRT_Device *device;
    int kind;
    char text[PJRT_NAME_CHARS];
    struct pjrt_attachment *attachments;
};

struct PJRT_Device {
    pjrt_object object;
    PJRT_Client *client;
    PJRT_DeviceDescription description;
    PJRT_Memory **memories; /* by kind */
};

struct PJRT_TopologyDescription {
    pjrt_object object;
    PJRT_Client *client;
    bool is_callers; /* it was created by itself, and so the caller destroys it */
};

struct PJRT_Client {
    pjrt_object object;
    pthread_mutex_t lock; /* over what changes in its buffers and memories */
    pjrt_pool pool;
    char name[PJRT_NAME_CHARS], version[PJRT_NAME_CHARS];
    hlo_kernels kernels;
    pjrt_custom_call *custom_call;
    int (*handles_interrupts)(void); /* or NULL; docs/pjrt.md describes it */
    size_t threads, device_count;
    PJRT_Device **devices;
    PJRT_DeviceDescription **descriptions;
    PJRT_Memory **memories;
    PJRT_TopologyDescription topology;
};

extern const char *const pjrt_memory_kinds[PJRT_MEMORY_KINDS];

PJRT_Error *pjrt_client_new(const PJRT_NamedValue *options, size_t count, PJRT_Client **made);
void pjrt_client_release(PJRT_Client *client);
/* Gives false if memory ran out. */
bool pjrt_add_devices(PJRT_Client *client);
PJRT_Error *pjrt_find_device(const PJRT_Client *client, int64_t id, PJRT_Device **device);
/* Destroys what clients have attached to the memory. */
void pjrt_detach(PJRT_Memory *memory);

/* threads.c: the first is for hlo_run_options.parallel. */
void pjrt_parallel(void *user, void (*task)(void *job, int index), void *job, int count);
void pjrt_stop_threads(void);

/* shape.c */

typedef struct {
    hlo_dtype dtype;
    int rank;
    int64_t dims[PJRT_MAX_RANK];
} pjrt_shape;

typedef struct {
    char text[160];
} pjrt_text;

PJRT_Error *pjrt_read_shape(PJRT_Buffer_Type type, const int64_t *dims, size_t rank, pjrt_shape *shape);
PJRT_Buffer_Type pjrt_type_of(hlo_dtype dtype);
size_t pjrt_size_of(const pjrt_shape *shape);
uint64_t pjrt_tensor_size(const hlo_tensor *tensor);
bool pjrt_same_shape(const pjrt_shape *a, const pjrt_shape *b);
/* Such as "f32[2,3]" or "{1,0}". */
pjrt_text pjrt_list_text(const char *before, const char brackets[2], const int64_t *items, int count);
pjrt_text pjrt_shape_text(const pjrt_shape *shape);

/* layout.c */

/* Dense elements, with their dimensions in any order. */
struct PJRT_Layouts_MemoryLayout {
    pjrt_object object;
    int rank;
    int64_t minor_to_major[PJRT_MAX_RANK];
};

PJRT_Layouts_MemoryLayout pjrt_row_major(int rank);
bool pjrt_is_row_major(const PJRT_Layouts_MemoryLayout *layout);
/* NULL stands for row-major order. */
PJRT_Error *pjrt_read_layout(const PJRT_Buffer_MemoryLayout *given, int rank, PJRT_Layouts_MemoryLayout *layout);
/* From text such as {0,1}. The empty text is row-major order. */
PJRT_Error *pjrt_parse_layout(const char *text, int rank, PJRT_Layouts_MemoryLayout *layout);

/* Elements in memory, with the distance in bytes between neighbours along each dimension. */
typedef struct {
    char *data;
    int64_t strides[PJRT_MAX_RANK];
} pjrt_view;

/* `layout` may be NULL, for row-major order. */
pjrt_view pjrt_view_of(void *data, const pjrt_shape *shape, const PJRT_Layouts_MemoryLayout *layout);
void pjrt_copy(const pjrt_view *to, const pjrt_view *from, const pjrt_shape *shape);

/* buffer.c */

/* The memory of a buffer. Runs and loans keep it past the buffer's deletion. */
typedef struct {
    atomic_int references;
    void *data;
    bool is_foreign; /* the client's own memory */
    pjrt_deleter deleter;
    void *deleter_argument;
} pjrt_storage;

struct PJRT_Buffer {
    pjrt_object object;
    PJRT_Memory *memory;
    pjrt_shape shape;
    PJRT_Layouts_MemoryLayout layout;
    pjrt_storage *storage; /* NULL once it is deleted or donated */
    pjrt_storage *lent;    /* while there are loans */
    size_t loans;
    bool is_unfinished; /* Ctrl-C ended the run that was to make it, so it has no storage */
};

/* Aligned for the tile path, and not zeroed; or NULL. */
pjrt_storage *pjrt_storage_new(size_t size);
void pjrt_storage_release(pjrt_storage *storage);
/* With elements yet to be filled in; or NULL. */
PJRT_Buffer *pjrt_buffer_new(PJRT_Memory *memory, const pjrt_shape *shape);
/* Takes `storage`, which may be NULL; then it fails. */
PJRT_Buffer *pjrt_buffer_over(PJRT_Memory *memory, const pjrt_shape *shape, pjrt_storage *storage);
void pjrt_buffer_release(PJRT_Buffer *buffer);
/* A new reference, or NULL if the buffer is deleted. */
pjrt_storage *pjrt_buffer_storage(PJRT_Buffer *buffer);
void pjrt_buffer_empty(PJRT_Buffer *buffer);
/* The error of using a buffer that has no storage. */
PJRT_Error *pjrt_deleted(const PJRT_Buffer *buffer);
PJRT_Error *pjrt_interrupted(void);

#endif
