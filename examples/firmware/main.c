/* Runs one model once: its arguments come from the host, and its results go back. ports.h, which the script `run`
 * writes, says where each lies in the two files. With EMPTY defined, this is the firmware that sizes are counted from.
 */
#include "board.h"
#include "model.h"
#include "ports.h"

static _Alignas(16) char in[INPUT_BYTES + 1], out[OUTPUT_BYTES + 1];

#if defined(EMPTY)
#define OPEN() HLO_OK
#define RUN() HLO_OK
#elif defined(LOOPS)
/* The benchmark's plain C in the model's place. */
void classify(const float *images, float *log_probabilities, int32_t *labels);
#define OPEN() HLO_OK
#define RUN() (classify((void *)in, (void *)out, (void *)(out + LAST_OUTPUT)), HLO_OK)
#else
static hlo_program_room room;
static const hlo_program *program;
static model_arena arena;
PORTS
#define OPEN() model_open(&room, &program)
#define RUN() model_run(program, &arena, PORT_ARGUMENTS NULL)
#endif

int main(void)
{
    static uint64_t instructions_and_stack[2];

    board_read_file("in.bin", in, INPUT_BYTES);
    board_paint_stack();

    hlo_status status = OPEN();
    uint64_t start = board_instructions();
    if (status == HLO_OK)
        status = RUN();
    instructions_and_stack[0] = board_instructions() - start;
    instructions_and_stack[1] = board_stack_used();
    board_write_file("out.bin", out, OUTPUT_BYTES);
    board_write_file("figures.bin", instructions_and_stack, sizeof instructions_and_stack);
    return status == HLO_OK ? 0 : 10 + (int)status;
}
