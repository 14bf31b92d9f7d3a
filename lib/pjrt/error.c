/* A PJRT_Error is a code and a message. */
#include <stdarg.h>
#include <stdio.h>

#include "pjrt/plugin.h"

struct PJRT_Error {
    const PJRT_Error_FunctionTable *functions;
    PJRT_Error_Code code;
    const char *message;
    size_t size;
};

static void get_message(const PJRT_Error *error, const char **message, size_t *size)
{
    *message = error ? error->message : "";
    *size = error ? error->size : 0;
}

static PJRT_Error_Code get_code(const PJRT_Error *error)
{
    return error ? error->code : PJRT_Error_Code_OK;
}

static void visit_no_payload(const PJRT_Error *error, PJRT_Error_PayloadVisitor visitor, void *user)
{
    (void)error;
    (void)visitor;
    (void)user;
}

static const PJRT_Error_FunctionTable functions = {
    sizeof functions, sizeof(PJRT_Error), NULL, pjrt_error_free, get_message, get_code, visit_no_payload};

/* The one error that needs no memory. */
PJRT_Error *pjrt_no_memory(void)
{
    static const char message[] = "libhlo is out of memory";
    static PJRT_Error error = {&functions, PJRT_Error_Code_RESOURCE_EXHAUSTED, message, sizeof message - 1};

    return &error;
}

PJRT_Error *pjrt_error_of(PJRT_Error_Code code, const char *message, size_t size)
{
    size = message ? size : 0;

    PJRT_Error *error = size < SIZE_MAX / 2 ? calloc(1, sizeof *error + size + 1) : NULL;
    if (!error)
        return pjrt_no_memory();
    *error = (PJRT_Error){&functions, code, size ? memcpy(error + 1, message, size) : "", size};
    return error;
}

PJRT_Error *pjrt_fail(PJRT_Error_Code code, const char *format, ...)
{
    char message[2 * sizeof(hlo_diag)];
    va_list list;

    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    return pjrt_error_of(code, message, strlen(message));
}

int pjrt_quoted_size(pjrt_bytes text)
{
    return text.length < PJRT_NAME_CHARS ? (int)text.length : PJRT_NAME_CHARS;
}

static PJRT_Error_Code code_of(hlo_status status)
{
    switch (status) {
    case HLO_INVALID: return PJRT_Error_Code_INVALID_ARGUMENT;
    case HLO_UNSUPPORTED: return PJRT_Error_Code_UNIMPLEMENTED;
    case HLO_NO_MEMORY:
    case HLO_LIMIT: return PJRT_Error_Code_RESOURCE_EXHAUSTED;
    case HLO_CANCELLED: return PJRT_Error_Code_CANCELLED;
    default: return PJRT_Error_Code_INTERNAL;
    }
}

PJRT_Error *pjrt_status(hlo_status status, const hlo_diag *diag)
{
    if (status == HLO_OK)
        return NULL;
    if (diag->line)
        return pjrt_fail(code_of(status), "%" PRIu32 ":%" PRIu32 ": %s", diag->line, diag->column, diag->message);
    return pjrt_fail(code_of(status), "%s", diag->message);
}

PJRT_Error *pjrt_error_copy(const PJRT_Error *error)
{
    return error ? pjrt_error_of(error->code, error->message, error->size) : NULL;
}

void pjrt_error_free(PJRT_Error *error)
{
    if (error != pjrt_no_memory())
        free(error);
}

void pjrt_error_destroy(PJRT_Error_Destroy_Args *args)
{
    if (args && args->struct_size >= sizeof *args)
        pjrt_error_free(args->error);
}

void pjrt_error_message(PJRT_Error_Message_Args *args)
{
    if (args && args->struct_size >= sizeof *args)
        get_message(args->error, &args->message, &args->message_size);
}

PJRT_Error *pjrt_error_get_code(PJRT_Error_GetCode_Args *args)
{
    args->code = get_code(args->error);
    return NULL;
}

PJRT_Error *pjrt_error_for_each_payload(PJRT_Error_ForEachPayload_Args *args)
{
    visit_no_payload(args->error, args->visitor, args->user_arg);
    return NULL;
}
