/* Prints the size of each struct of the ABI, the place of each field, and each number. See layout.sh. */
#include <stdio.h>

#include "pjrt/abi.h"

#define NUMBER(name) printf("%s = %d\n", #name, (int)(name));
#define FIELD(name) printf("  %s at %zu, %zu bytes\n", #name, offsetof(current, name), sizeof((current *)0)->name);
#define STRUCT(Name, fields)                            \
    {                                                   \
        typedef Name current;                           \
        printf("%s: %zu bytes\n", #Name, sizeof(Name)); \
        fields                                          \
    }
#define HEADER FIELD(struct_size) FIELD(extension_start)

/* clang-format off */
static void print_numbers(void)
{
#define WITHOUT_LATER_TYPES
#define TYPE(name) NUMBER(PJRT_Buffer_Type_##name)
#include "pjrt/types.def"
    NUMBER(PJRT_API_MAJOR) NUMBER(PJRT_API_MINOR) NUMBER(PJRT_Buffer_Type_INVALID)
    NUMBER(PJRT_Error_Code_OK) NUMBER(PJRT_Error_Code_CANCELLED) NUMBER(PJRT_Error_Code_INVALID_ARGUMENT)
    NUMBER(PJRT_Error_Code_NOT_FOUND) NUMBER(PJRT_Error_Code_RESOURCE_EXHAUSTED)
    NUMBER(PJRT_Error_Code_FAILED_PRECONDITION) NUMBER(PJRT_Error_Code_UNIMPLEMENTED) NUMBER(PJRT_Error_Code_INTERNAL)
    NUMBER(PJRT_Error_Code_DATA_LOSS) NUMBER(PJRT_HostBufferSemantics_kImmutableOnlyDuringCall)
    NUMBER(PJRT_Extension_Type_Profiler) NUMBER(PJRT_Extension_Type_Layouts) NUMBER(PJRT_Extension_Type_FFI)
    NUMBER(PJRT_Extension_Type_Shardings)
    NUMBER(PJRT_NamedValue_kString) NUMBER(PJRT_NamedValue_kInt64) NUMBER(PJRT_NamedValue_kInt64List)
    NUMBER(PJRT_NamedValue_kFloat) NUMBER(PJRT_NamedValue_kBool)
    NUMBER(PJRT_Buffer_MemoryLayout_Type_Tiled) NUMBER(PJRT_Buffer_MemoryLayout_Type_Strides)
}

static void print_structs(void)
{
    STRUCT(PJRT_Extension_Base, FIELD(struct_size) FIELD(type) FIELD(next))
    STRUCT(PJRT_Api_Version, HEADER FIELD(major_version) FIELD(minor_version))
    STRUCT(PJRT_Error_FunctionTable, FIELD(struct_size) FIELD(instance_size) FIELD(extension_start) FIELD(destroy)
           FIELD(message) FIELD(get_code) FIELD(for_each_payload))
    STRUCT(PJRT_Memory_FunctionTable, HEADER FIELD(instance_struct_size) FIELD(get_user_data) FIELD(set_user_data))
    STRUCT(PJRT_NamedValue, HEADER FIELD(name) FIELD(name_size) FIELD(type) FIELD(string_value) FIELD(int64_value)
           FIELD(int64_array_value) FIELD(float_value) FIELD(bool_value) FIELD(value_size))
    STRUCT(PJRT_Program, HEADER FIELD(code) FIELD(code_size) FIELD(format) FIELD(format_size))
    STRUCT(PJRT_Buffer_MemoryLayout, HEADER FIELD(tiled) FIELD(tiled.minor_to_major) FIELD(tiled.minor_to_major_size)
           FIELD(tiled.tile_dims) FIELD(tiled.tile_dim_sizes) FIELD(tiled.num_tiles) FIELD(strides)
           FIELD(strides.byte_strides) FIELD(strides.num_byte_strides) FIELD(type))
    STRUCT(PJRT_LogicalDeviceIds, FIELD(replica) FIELD(partition))
    STRUCT(PJRT_Chunk, FIELD(data) FIELD(size) FIELD(deleter) FIELD(deleter_arg))
    STRUCT(PJRT_SendCallbackInfo, FIELD(channel_id) FIELD(user_arg) FIELD(send_callback))
    STRUCT(PJRT_RecvCallbackInfo, FIELD(channel_id) FIELD(user_arg) FIELD(recv_callback))
    STRUCT(PJRT_ExecuteOptions, HEADER FIELD(send_callbacks) FIELD(recv_callbacks) FIELD(num_send_ops)
           FIELD(num_recv_ops) FIELD(launch_id) FIELD(non_donatable_input_indices)
           FIELD(num_non_donatable_input_indices) FIELD(context) FIELD(num_hlo_output_callbacks))
    STRUCT(PJRT_FFI_UserData, FIELD(type_id) FIELD(data))
    STRUCT(PJRT_Error_Destroy_Args, HEADER FIELD(error))
    STRUCT(PJRT_Error_Message_Args, HEADER FIELD(error) FIELD(message) FIELD(message_size))
}

static void print_extensions(void)
{
    STRUCT(PJRT_Layouts_Extension, FIELD(base) FIELD(PJRT_Layouts_MemoryLayout_Destroy)
           FIELD(PJRT_Layouts_MemoryLayout_Serialize) FIELD(PJRT_Layouts_PJRT_Client_GetDefaultLayout)
           FIELD(PJRT_Layouts_PJRT_Buffer_MemoryLayout) FIELD(PJRT_Layouts_PJRT_Topology_GetDefaultLayout)
           FIELD(PJRT_Layouts_PJRT_Executable_GetOutputLayouts) FIELD(PJRT_Layouts_PJRT_Executable_GetParameterLayouts))
    STRUCT(PJRT_Shardings_Extension, FIELD(base) FIELD(PJRT_Shardings_PJRT_Executable_ParameterShardings)
           FIELD(PJRT_Shardings_PJRT_Executable_OutputShardings))
    STRUCT(struct PJRT_FFI_Extension, FIELD(base) FIELD(type_register) FIELD(user_data_add) FIELD(register_handler))
    STRUCT(PJRT_Profiler_Extension, FIELD(base) FIELD(profiler_api) FIELD(traceme_context_id))
    STRUCT(PLUGIN_Profiler_Api, FIELD(struct_size) FIELD(error_destroy) FIELD(error_message) FIELD(error_get_code)
           FIELD(create) FIELD(destroy) FIELD(start) FIELD(stop) FIELD(collect_data))
    STRUCT(PLUGIN_Profiler_Error_Destroy_Args, FIELD(error))
    STRUCT(PLUGIN_Profiler_Error_Message_Args, FIELD(error) FIELD(message) FIELD(message_size))
    STRUCT(PLUGIN_Profiler_Error_GetCode_Args, FIELD(error) FIELD(code))
    STRUCT(PLUGIN_Profiler_Create_Args, FIELD(options) FIELD(options_size) FIELD(profiler))
    STRUCT(PLUGIN_Profiler_Destroy_Args, FIELD(profiler))
    STRUCT(PLUGIN_Profiler_Start_Args, FIELD(profiler))
    STRUCT(PLUGIN_Profiler_Stop_Args, FIELD(profiler))
    STRUCT(PLUGIN_Profiler_CollectData_Args, FIELD(profiler) FIELD(buffer) FIELD(buffer_size_in_bytes))
}

static void print_arguments(void)
{
#define IN(type, name) FIELD(name)
#define OUT(type, name) FIELD(name)
#define HANDLE(type, name) FIELD(name)
#define CONST_HANDLE(type, name) FIELD(name)
#define OPTIONAL(type, name) FIELD(name)
#define LIST(type, name, count) FIELD(name) FIELD(count)
#define LATER(fields) fields
#define SLOT(Name, function, fields) STRUCT(PJRT_##Name##_Args, HEADER fields)
#define MISSING(Name)
#include "pjrt/rows.def"
}

static void print_table(void)
{
    typedef PJRT_Api current;

    STRUCT(PJRT_Api, HEADER FIELD(pjrt_api_version) FIELD(PJRT_Error_Destroy) FIELD(PJRT_Error_Message))
#define SLOT(Name, function, fields) FIELD(PJRT_##Name)
#define MISSING(Name) FIELD(PJRT_##Name)
#include "pjrt/slots.def"
}
/* clang-format on */

int main(void)
{
    print_numbers();
    print_structs();
    print_extensions();
    print_arguments();
    print_table();
    return 0;
}
