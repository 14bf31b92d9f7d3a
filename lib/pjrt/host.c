#include "pjrt/host.h"

/* JAX puts the list of an executable's Python callbacks here. */
struct PJRT_ExecuteContext {
    pjrt_object object;
    void *data;
};

PJRT_Error *pjrt_context_create(PJRT_ExecuteContext_Create_Args *args)
{
    args->context = PJRT_NEW(PJRT_ExecuteContext);
    return args->context ? NULL : pjrt_no_memory();
}

PJRT_Error *pjrt_context_destroy(PJRT_ExecuteContext_Destroy_Args *args)
{
    free(args->context);
    return NULL;
}

PJRT_Error *pjrt_context_add(PJRT_FFI_UserData_Add_Args *args)
{
    if (args->context->data)
        return pjrt_unimplemented("libhlo's execute context holds one item of user data");
    args->context->data = args->user_data.data;
    return NULL;
}

PJRT_Error *pjrt_read_execute_options(const PJRT_ExecuteOptions *given, pjrt_host *host)
{
    PJRT_ExecuteOptions *options = &host->options;

    if (given)
        memcpy(options, given, given->struct_size < sizeof *options ? given->struct_size : sizeof *options);
    if (options->context && !pjrt_is(options->context, PJRT_ExecuteContext_KIND))
        return pjrt_invalid("the context of the execute options is not libhlo's");
    host->context_data = options->context ? options->context->data : NULL;
    if (options->num_non_donatable_input_indices > 0 && !options->non_donatable_input_indices)
        return pjrt_invalid("non_donatable_input_indices is null, but has a size");
    for (size_t i = 0; i < host->device_count; i++)
        if ((options->num_send_ops > 0 && (!options->send_callbacks || !options->send_callbacks[i])) ||
            (options->num_recv_ops > 0 && (!options->recv_callbacks || !options->recv_callbacks[i])))
            return pjrt_invalid("the execute options count send or recv callbacks, but have none for device %zu", i);
    return NULL;
}

static hlo_status end_with(pjrt_host *host, PJRT_Error *error)
{
    host->error = error;
    return error ? HLO_CANCELLED : HLO_OK;
}

static hlo_status custom_call(void *user, const hlo_step *step, hlo_diag *diag)
{
    pjrt_host *host = user;
    hlo_step_info info = pjrt_step_info(step);
    hlo_tensor *tensors = calloc(info.operand_count + info.result_count + 1, sizeof *tensors);

    if (!tensors)
        return end_with(host, pjrt_no_memory());
    for (size_t i = 0; i < info.operand_count; i++)
        tensors[i] = hlo_step_operand(step, i);
    for (size_t i = 0; i < info.result_count; i++)
        tensors[info.operand_count + i] = hlo_step_result(step, i);

    hlo_status status =
        host->client->custom_call(host->context_data, info.target, info.config, info.config_size, tensors,
                                  info.operand_count, tensors + info.operand_count, info.result_count, diag);
    free(tensors);
    return status;
}

static hlo_status outfeed(void *host, const hlo_step *step, hlo_diag *diag)
{
    (void)diag;
    return end_with(host, pjrt_send(host, step));
}

static hlo_status infeed(void *host, const hlo_step *step, hlo_diag *diag)
{
    (void)diag;
    return end_with(host, pjrt_recv(host, step));
}

static hlo_status before(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)diag;
    pjrt_trace_step(((pjrt_host *)user)->trace, step, false);
    return HLO_OK;
}

static hlo_status after(void *user, const hlo_step *step, hlo_diag *diag)
{
    (void)diag;
    pjrt_trace_step(((pjrt_host *)user)->trace, step, true);
    return HLO_OK;
}

hlo_run_options pjrt_run_options(pjrt_host *host)
{
    return (hlo_run_options){.size = sizeof(hlo_run_options),
                             .user = host,
                             .before = host->trace ? before : NULL,
                             .after = host->trace ? after : NULL,
                             .custom_call = host->client->custom_call ? custom_call : NULL,
                             .infeed = infeed,
                             .outfeed = outfeed,
                             .parallel = host->client->threads > 1 ? pjrt_parallel : NULL};
}
