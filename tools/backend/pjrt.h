/* What the two files of the backend `pjrt:PLUGIN.so` share. */
#ifndef HLO_TOOLS_BACKEND_PJRT_H
#define HLO_TOOLS_BACKEND_PJRT_H

#include "backend/kinds.h"
#include "pjrt/abi.h"

extern const PJRT_Api *plugin;

typedef struct {
    const trial *trial;
    memory memory;
    hlo_grid grid;
    size_t device_count;
    PJRT_Client *client;
    PJRT_LoadedExecutable *executable;
    PJRT_Device *const *devices; /* of the executable */
    /* For each parameter and each result, with the tokens; NULL unless a compiler splits the module. */
    const char **parameter_shardings, **result_shardings;
} session;

/* Each reports what went wrong, and gives an exit status. */
int check_slot(PJRT_Error *error, const char *slot);
int missing_slot(const char *slot);
int not_given(const char *why);
int await(PJRT_Event *event);

/* Calls a slot, and gives an exit status. */
#define CALL(Name, args)                                                                                \
    (offsetof(PJRT_Api, PJRT_##Name) < plugin->struct_size && plugin->PJRT_##Name                       \
         ? ((args)->struct_size = sizeof *(args), check_slot(plugin->PJRT_##Name(args), "PJRT_" #Name)) \
         : missing_slot("PJRT_" #Name))

/* pjrt_buffers.c. Buffers come as a list for each device. The first gives lists of `count` buffers, or NULL. */
PJRT_Buffer ***hold_lists(session *s, size_t count);
int upload_all(session *s, PJRT_Buffer ****lists, size_t *count);
int write_results(session *s, PJRT_Buffer ***outputs, size_t output_count);

#endif
