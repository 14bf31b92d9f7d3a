/* Firmware that takes the image on standard input as an update of model.c, and prints what that makes of {1, 2}. */
#include <stdio.h>

#include "model.h"

int main(void)
{
    static uint64_t received[1024];
    static model_update_room room;
    static model_arena arena;
    const hlo_program *program;
    int32_t x[] = {1, 2}, y[2];
    size_t size = fread(received, 1, sizeof received, stdin);
    hlo_status status = model_open_update(received, size, &room, &program);

    if (status == HLO_OK)
        status = model_run(program, &arena, &(model_inputs){x}, &(model_outputs){y}, NULL);
    if (status == HLO_OK)
        printf("%d %d\n", (int)y[0], (int)y[1]);
    else
        printf("status %d\n", (int)status);
    return 0;
}
