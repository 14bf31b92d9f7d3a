/* As much of PJRT's C ABI as the plugin and its clients use, under the ABI's own names. It needs nothing of libhlo.
 * tests/pjrt/layout.c checks it against XLA's headers. */
#ifndef HLO_PJRT_ABI_H
#define HLO_PJRT_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PJRT_API_MAJOR = 0, PJRT_API_MINOR = 112 };

typedef enum {
    PJRT_Error_Code_OK = 0,
    PJRT_Error_Code_CANCELLED = 1,
    PJRT_Error_Code_INVALID_ARGUMENT = 3,
    PJRT_Error_Code_NOT_FOUND = 5,
    PJRT_Error_Code_RESOURCE_EXHAUSTED = 8,
    PJRT_Error_Code_FAILED_PRECONDITION = 9,
    PJRT_Error_Code_UNIMPLEMENTED = 12,
    PJRT_Error_Code_INTERNAL = 13,
    PJRT_Error_Code_DATA_LOSS = 15
} PJRT_Error_Code;

typedef enum {
    PJRT_Buffer_Type_INVALID,
#define TYPE(name) PJRT_Buffer_Type_##name,
#include "types.def"
#undef TYPE
} PJRT_Buffer_Type;

typedef enum { PJRT_HostBufferSemantics_kImmutableOnlyDuringCall } PJRT_HostBufferSemantics;

typedef enum {
    PJRT_Extension_Type_Profiler = 1,
    PJRT_Extension_Type_Layouts = 4,
    PJRT_Extension_Type_FFI = 5,
    PJRT_Extension_Type_Shardings = 19
} PJRT_Extension_Type;

typedef struct PJRT_Extension_Base {
    size_t struct_size;
    PJRT_Extension_Type type;
    struct PJRT_Extension_Base *next;
} PJRT_Extension_Base;

/* Nearly every struct starts so. Its size is that of the version that its maker knows. */
#define PJRT_HEADER     \
    size_t struct_size; \
    PJRT_Extension_Base *extension_start;

typedef struct PJRT_AsyncTrackingEvent PJRT_AsyncTrackingEvent;
typedef struct PJRT_Buffer PJRT_Buffer;
typedef struct PJRT_Client PJRT_Client;
typedef struct PJRT_CopyToDeviceStream PJRT_CopyToDeviceStream;
typedef struct PJRT_Device PJRT_Device;
typedef struct PJRT_DeviceDescription PJRT_DeviceDescription;
typedef struct PJRT_Error PJRT_Error;
typedef struct PJRT_Event PJRT_Event;
typedef struct PJRT_Executable PJRT_Executable;
typedef struct PJRT_ExecuteContext PJRT_ExecuteContext;
typedef struct PJRT_Layouts_MemoryLayout PJRT_Layouts_MemoryLayout;
typedef struct PJRT_LoadedExecutable PJRT_LoadedExecutable;
typedef struct PJRT_LoadOptions PJRT_LoadOptions;
typedef struct PJRT_Memory PJRT_Memory;
typedef struct PJRT_ProcessInfo PJRT_ProcessInfo;
typedef struct PJRT_TopologyDescription PJRT_TopologyDescription;

/* What owns the bytes that a call gives, and the function that frees it. */
#define PJRT_OWNER(Name)      \
    typedef struct Name Name; \
    typedef void (*Name##_Deleter)(Name *);
PJRT_OWNER(PJRT_DeviceAssignmentSerialized)
PJRT_OWNER(PJRT_Device_Attributes)
PJRT_OWNER(PJRT_Layouts_SerializedLayout)
PJRT_OWNER(PJRT_SerializedCompileOptions)
PJRT_OWNER(PJRT_SerializedExecutable)
PJRT_OWNER(PJRT_SerializedTopology)

typedef void (*pjrt_deleter)(void *data, void *user);
typedef void (*PJRT_Error_PayloadVisitor)(const char *key, size_t, const char *value, size_t, void *user);
typedef void (*PJRT_Event_OnReadyCallback)(PJRT_Error *error, void *user);
typedef PJRT_Error *(*PJRT_CallbackError)(PJRT_Error_Code code, const char *message, size_t size);

/* For clients of several processes, which the plugin is not. */
typedef void (*PJRT_KeyValueGetCallback)(void), (*PJRT_KeyValuePutCallback)(void), (*PJRT_KeyValueTryGetCallback)(void);

/* An error and a memory each start with a pointer to one of these. */
typedef struct {
    size_t struct_size, instance_size;
    PJRT_Extension_Base *extension_start;
    void (*destroy)(PJRT_Error *error);
    void (*message)(const PJRT_Error *error, const char **message, size_t *size);
    PJRT_Error_Code (*get_code)(const PJRT_Error *error);
    void (*for_each_payload)(const PJRT_Error *error, PJRT_Error_PayloadVisitor visitor, void *user);
} PJRT_Error_FunctionTable;

typedef struct {
    PJRT_HEADER
    size_t instance_struct_size;
    void *(*get_user_data)(PJRT_Memory *memory, const void *key);
    void (*set_user_data)(PJRT_Memory *memory, const void *key, void *data, void (*destroy)(void *));
} PJRT_Memory_FunctionTable;

typedef enum {
    PJRT_NamedValue_kString,
    PJRT_NamedValue_kInt64,
    PJRT_NamedValue_kInt64List,
    PJRT_NamedValue_kFloat,
    PJRT_NamedValue_kBool
} PJRT_NamedValue_Type;

typedef struct {
    PJRT_HEADER
    const char *name;
    size_t name_size;
    PJRT_NamedValue_Type type;
    union {
        const char *string_value;
        int64_t int64_value;
        const int64_t *int64_array_value;
        float float_value;
        bool bool_value;
    };
    size_t value_size;
} PJRT_NamedValue;

typedef struct {
    PJRT_HEADER
    char *code;
    size_t code_size;
    const char *format;
    size_t format_size;
} PJRT_Program;

typedef enum {
    PJRT_Buffer_MemoryLayout_Type_Tiled,
    PJRT_Buffer_MemoryLayout_Type_Strides
} PJRT_Buffer_MemoryLayout_Type;

typedef struct {
    PJRT_HEADER
    const int64_t *minor_to_major;
    size_t minor_to_major_size;
    const int64_t *tile_dims;
    const size_t *tile_dim_sizes;
    size_t num_tiles;
} PJRT_Buffer_MemoryLayout_Tiled;

typedef struct {
    PJRT_HEADER
    const int64_t *byte_strides;
    size_t num_byte_strides;
} PJRT_Buffer_MemoryLayout_Strides;

typedef struct {
    PJRT_HEADER
    union {
        PJRT_Buffer_MemoryLayout_Tiled tiled;
        PJRT_Buffer_MemoryLayout_Strides strides;
    };
    PJRT_Buffer_MemoryLayout_Type type;
} PJRT_Buffer_MemoryLayout;

typedef struct {
    int replica, partition;
} PJRT_LogicalDeviceIds;

typedef struct {
    void *data;
    size_t size;
    pjrt_deleter deleter;
    void *deleter_arg;
} PJRT_Chunk;

typedef struct {
    int64_t channel_id;
    void *user_arg;
    PJRT_Error *(*send_callback)(PJRT_Chunk *chunk, PJRT_CallbackError *fail, size_t total, bool done, void *user);
} PJRT_SendCallbackInfo;

typedef struct {
    int64_t channel_id;
    void *user_arg;
    void (*recv_callback)(PJRT_CopyToDeviceStream *stream, void *user);
} PJRT_RecvCallbackInfo;

typedef struct {
    PJRT_HEADER
    PJRT_SendCallbackInfo **send_callbacks; /* for each device */
    PJRT_RecvCallbackInfo **recv_callbacks;
    size_t num_send_ops, num_recv_ops;
    int launch_id;
    const int64_t *non_donatable_input_indices;
    size_t num_non_donatable_input_indices;
    PJRT_ExecuteContext *context;
    /* The plugin has no use for the rest. Others insist that a client has it. */
    const char *call_location;
    size_t num_tasks;
    int *task_ids;
    int64_t *incarnation_ids;
    void *multi_slice_config;
    bool use_major_to_minor_data_layout_for_callbacks;
    void *hlo_output_callbacks;
    size_t num_hlo_output_callbacks;
} PJRT_ExecuteOptions;

typedef struct {
    int64_t type_id;
    void *data;
} PJRT_FFI_UserData;

typedef struct {
    PJRT_HEADER
    PJRT_Error *error;
} PJRT_Error_Destroy_Args;

typedef struct {
    PJRT_HEADER
    const PJRT_Error *error;
    const char *message;
    size_t message_size;
} PJRT_Error_Message_Args;

/* For each row Name, the struct PJRT_Name_Args and the function type PJRT_Name. */
#define IN(type, name) type name;
#define OUT(type, name) type name;
#define HANDLE(type, name) type *name;
#define CONST_HANDLE(type, name) const type *name;
#define OPTIONAL(type, name) type *name;
#define LIST(type, name, count) \
    type *name;                 \
    size_t count;
#define LATER(fields) fields
#define SLOT(Name, function, fields) \
    typedef struct {                 \
        PJRT_HEADER fields           \
    } PJRT_##Name##_Args;            \
    typedef PJRT_Error *PJRT_##Name(PJRT_##Name##_Args *args);
#define MISSING(Name) typedef PJRT_Error *PJRT_##Name(void *args);
#include "rows.def"

typedef struct {
    PJRT_HEADER
    int major_version, minor_version;
} PJRT_Api_Version;

/* An older plugin's table ends sooner: see its struct_size. */
typedef struct {
    PJRT_HEADER
    PJRT_Api_Version pjrt_api_version;
    void (*PJRT_Error_Destroy)(PJRT_Error_Destroy_Args *args);
    void (*PJRT_Error_Message)(PJRT_Error_Message_Args *args);
#define SLOT(Name, function, fields) PJRT_##Name *PJRT_##Name;
#define MISSING(Name) PJRT_##Name *PJRT_##Name;
#include "slots.def"
#undef SLOT
#undef MISSING
} PJRT_Api;

typedef struct {
    PJRT_Extension_Base base;
    PJRT_Layouts_MemoryLayout_Destroy *PJRT_Layouts_MemoryLayout_Destroy;
    PJRT_Layouts_MemoryLayout_Serialize *PJRT_Layouts_MemoryLayout_Serialize;
    PJRT_Layouts_PJRT_Client_GetDefaultLayout *PJRT_Layouts_PJRT_Client_GetDefaultLayout;
    PJRT_Layouts_PJRT_Buffer_MemoryLayout *PJRT_Layouts_PJRT_Buffer_MemoryLayout;
    PJRT_Layouts_PJRT_Topology_GetDefaultLayout *PJRT_Layouts_PJRT_Topology_GetDefaultLayout;
    PJRT_Layouts_PJRT_Executable_GetOutputLayouts *PJRT_Layouts_PJRT_Executable_GetOutputLayouts;
    PJRT_Layouts_PJRT_Executable_GetParameterLayouts *PJRT_Layouts_PJRT_Executable_GetParameterLayouts;
} PJRT_Layouts_Extension;

typedef struct {
    PJRT_Extension_Base base;
    PJRT_Shardings_PJRT_Executable_ParameterShardings *PJRT_Shardings_PJRT_Executable_ParameterShardings;
    PJRT_Shardings_PJRT_Executable_OutputShardings *PJRT_Shardings_PJRT_Executable_OutputShardings;
} PJRT_Shardings_Extension;

typedef struct PJRT_FFI_Extension {
    PJRT_Extension_Base base;
    PJRT_FFI_Type_Register *type_register;
    PJRT_FFI_UserData_Add *user_data_add;
    PJRT_FFI_Register_Handler *register_handler;
} PJRT_FFI_Extension;

/* The profiler has errors of its own, and other headers. */
typedef struct PLUGIN_Profiler PLUGIN_Profiler;
typedef struct PLUGIN_Profiler_Error PLUGIN_Profiler_Error;

typedef struct {
    size_t struct_size;
    void *priv;
    PLUGIN_Profiler_Error *error;
} PLUGIN_Profiler_Error_Destroy_Args;

typedef struct {
    size_t struct_size;
    void *priv;
    const PLUGIN_Profiler_Error *error;
    const char *message;
    size_t message_size;
} PLUGIN_Profiler_Error_Message_Args;

typedef struct {
    size_t struct_size;
    void *priv;
    const PLUGIN_Profiler_Error *error;
    int code;
} PLUGIN_Profiler_Error_GetCode_Args;

typedef struct {
    size_t struct_size;
    const char *options;
    size_t options_size;
    PLUGIN_Profiler *profiler;
} PLUGIN_Profiler_Create_Args;

typedef struct {
    size_t struct_size;
    PLUGIN_Profiler *profiler;
} PLUGIN_Profiler_Destroy_Args, PLUGIN_Profiler_Start_Args, PLUGIN_Profiler_Stop_Args;

typedef struct {
    size_t struct_size;
    PLUGIN_Profiler *profiler;
    uint8_t *buffer;
    size_t buffer_size_in_bytes;
} PLUGIN_Profiler_CollectData_Args;

typedef struct {
    size_t struct_size;
    void *priv;
    void (*error_destroy)(PLUGIN_Profiler_Error_Destroy_Args *args);
    void (*error_message)(PLUGIN_Profiler_Error_Message_Args *args);
    PLUGIN_Profiler_Error *(*error_get_code)(PLUGIN_Profiler_Error_GetCode_Args *args);
    PLUGIN_Profiler_Error *(*create)(PLUGIN_Profiler_Create_Args *args);
    PLUGIN_Profiler_Error *(*destroy)(PLUGIN_Profiler_Destroy_Args *args);
    PLUGIN_Profiler_Error *(*start)(PLUGIN_Profiler_Start_Args *args);
    PLUGIN_Profiler_Error *(*stop)(PLUGIN_Profiler_Stop_Args *args);
    PLUGIN_Profiler_Error *(*collect_data)(PLUGIN_Profiler_CollectData_Args *args);
} PLUGIN_Profiler_Api;

typedef struct {
    PJRT_Extension_Base base;
    PLUGIN_Profiler_Api *profiler_api;
    int64_t traceme_context_id;
} PJRT_Profiler_Extension;

/* The one symbol of a plugin. */
const PJRT_Api *GetPjrtApi(void);

#endif
