/* The table of functions. Each slot copies its caller's arguments, as far as both sides know them, checks them against
 * its row of slots.def, calls its function, and copies the outputs back. */
#include "pjrt/profiler.h"

/* Fills `args`, which is zeroed, from the caller's struct, which must reach `least` bytes. */
static PJRT_Error *copy_in(const char *slot, const void *given, void *args, size_t size, size_t least)
{
    if (!given)
        return pjrt_invalid("%s: the arguments are null", slot);

    size_t given_size = *(const size_t *)given;
    if (given_size < least)
        return pjrt_invalid("%s: struct_size is %zu, but must be at least %zu", slot, given_size, least);
    memcpy(args, given, given_size < size ? given_size : size);
    return NULL;
}

static void copy_out(void *given, const void *args, size_t offset, size_t size)
{
    if (offset + size <= *(const size_t *)args)
        memcpy((char *)given + offset, (const char *)args + offset, size);
}

static PJRT_Error *check_handle(const char *slot, const char *field, const void *handle, pjrt_kind kind,
                                const char *type)
{
    if (!handle)
        return pjrt_invalid("%s: %s is null", slot, field);
    return pjrt_is(handle, kind) ? NULL : pjrt_invalid("%s: %s is not a %s of libhlo's", slot, field, type);
}

static PJRT_Error *check_list(const char *slot, const char *field, const void *items, size_t count)
{
    return items || count == 0 ? NULL : pjrt_invalid("%s: %s is null, but has a size of %zu", slot, field, count);
}

/* First, the part of each struct that every client has: it lies before `end`. */
#define IN(type, name) type name;
#define OUT(type, name) type name;
#define HANDLE(type, name) type *name;
#define CONST_HANDLE(type, name) const type *name;
#define OPTIONAL(type, name) type *name;
#define LIST(type, name, count) \
    type *name;                 \
    size_t count;
#define LATER(fields)
#define SLOT(Name, function, fields) \
    typedef struct {                 \
        PJRT_HEADER fields char end; \
    } oldest_##function;
#define MISSING(Name)
#include "pjrt/rows.def"

/* Second, the checks. */
#define IN(type, name)
#define OUT(type, name)
#define HANDLE(type, name) PJRT_TRY(check_handle(slot, #name, args->name, type##_KIND, #type));
#define CONST_HANDLE HANDLE
#define OPTIONAL(type, name) PJRT_TRY(args->name ? check_handle(slot, #name, args->name, type##_KIND, #type) : NULL);
#define LIST(type, name, count) PJRT_TRY(check_list(slot, #name, args->name, args->count));
#define LATER(fields) fields
#define SLOT(Name, function, fields)                                                      \
    static PJRT_Error *check_##function(const char *slot, const PJRT_##Name##_Args *args) \
    {                                                                                     \
        (void)slot;                                                                       \
        (void)args;                                                                       \
        fields return NULL;                                                               \
    }
#define MISSING(Name)
#include "pjrt/rows.def"

/* Third, the slots. */
#define IN(type, name)
#define OUT(type, name) copy_out(given, &args, (size_t)((char *)&args.name - (char *)&args), sizeof(type));
#define HANDLE(type, name)
#define CONST_HANDLE(type, name)
#define OPTIONAL(type, name)
#define LIST(type, name, count)
#define LATER(fields) fields
#define SLOT(Name, function, fields)                                                                   \
    static PJRT_Error *slot_##Name(PJRT_##Name##_Args *given)                                          \
    {                                                                                                  \
        PJRT_##Name##_Args args = {0};                                                                 \
        PJRT_TRY(copy_in("PJRT_" #Name, given, &args, sizeof args, offsetof(oldest_##function, end))); \
        PJRT_TRY(check_##function("PJRT_" #Name, &args));                                              \
        PJRT_TRY(pjrt_##function(&args));                                                              \
        fields return NULL;                                                                            \
    }
#define MISSING(Name)                                                          \
    static PJRT_Error *slot_##Name(void *given)                                \
    {                                                                          \
        (void)given;                                                           \
        return pjrt_unimplemented("libhlo does not implement PJRT_%s", #Name); \
    }
#include "pjrt/rows.def"

static PJRT_Profiler_Extension profiler = {
    {sizeof profiler, PJRT_Extension_Type_Profiler, NULL}, &pjrt_profiler_api, 0};

static PJRT_FFI_Extension ffi = {{sizeof ffi, PJRT_Extension_Type_FFI, &profiler.base},
                                 slot_FFI_Type_Register,
                                 slot_FFI_UserData_Add,
                                 slot_FFI_Register_Handler};

static PJRT_Shardings_Extension shardings = {{sizeof shardings, PJRT_Extension_Type_Shardings, &ffi.base},
                                             slot_Shardings_PJRT_Executable_ParameterShardings,
                                             slot_Shardings_PJRT_Executable_OutputShardings};

static PJRT_Layouts_Extension layouts = {{sizeof layouts, PJRT_Extension_Type_Layouts, &shardings.base},
                                         slot_Layouts_MemoryLayout_Destroy,
                                         slot_Layouts_MemoryLayout_Serialize,
                                         slot_Layouts_PJRT_Client_GetDefaultLayout,
                                         slot_Layouts_PJRT_Buffer_MemoryLayout,
                                         slot_Layouts_PJRT_Topology_GetDefaultLayout,
                                         slot_Layouts_PJRT_Executable_GetOutputLayouts,
                                         slot_Layouts_PJRT_Executable_GetParameterLayouts};

static const PJRT_Api api = {
    .struct_size = sizeof api,
    .extension_start = &layouts.base,
    .pjrt_api_version = {sizeof(PJRT_Api_Version), NULL, PJRT_API_MAJOR, PJRT_API_MINOR},
    .PJRT_Error_Destroy = pjrt_error_destroy,
    .PJRT_Error_Message = pjrt_error_message,
#define SLOT(Name, function, fields) .PJRT_##Name = slot_##Name,
#define MISSING(Name) .PJRT_##Name = slot_##Name,
#include "pjrt/slots.def"
};

/* Nothing is set up when the library is loaded, or here: every table is constant data. */
__attribute__((visibility("default"))) const PJRT_Api *GetPjrtApi(void)
{
    return &api;
}
