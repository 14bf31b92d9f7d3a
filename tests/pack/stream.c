/* Links two packed models that share an arena. One streams 1,000 frames, a few instructions at a time, and must give
 * JAX's scores, which come on standard input; the other overwrites the arena between the frames. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "other.h"
#include "speech.h"

enum { FRAMES = 1000, FEATURES = 4 };

static union {
    speech_arena speech;
    other_arena other;
} arena;

static int run_other(const hlo_program *program)
{
    int32_t a[] = {1, 2, 3}, b[] = {10, 20, 30}, result[3];

    return other_run(program, &arena.other, &(other_inputs){.int_0_ = a, .params_w = b}, &(other_outputs){result},
                     NULL) == HLO_OK &&
           result[0] == 33 && result[1] == 88 && result[2] == 99;
}

static int matches_jax(const float *score)
{
    char line[64], *rest;

    return fgets(line, sizeof line, stdin) && fabs(score[0] - strtod(line, &rest)) < 1e-5 &&
           fabs(score[1] - strtod(rest, NULL)) < 1e-5;
}

int main(void)
{
    static speech_state state;
    const hlo_run_options options = {.size = sizeof options, .max_steps = 3};
    hlo_program_room rooms[2];
    const hlo_program *speech, *other;
    int frames = 0, pauses = 0;

    if (speech_open(&rooms[0], &speech) != HLO_OK || other_open(&rooms[1], &other) != HLO_OK)
        return 2;
    for (; frames < FRAMES; frames++) {
        float frame[FEATURES], score[2];
        for (int i = 0; i < FEATURES; i++)
            frame[i] = (float)((frames * FEATURES + i) * 37 % 101 - 50) / 64;

        hlo_status status =
            speech_run(speech, &arena.speech, &(speech_inputs){frame}, &state, &(speech_outputs){score}, &options);
        for (; status == HLO_PAUSED; pauses++)
            status = hlo_resume(speech, &arena, &options, NULL);
        if (status != HLO_OK || !matches_jax(score) || !run_other(other))
            break;
    }
    printf("%d frames match, with %d pauses\n", frames, pauses);
    return frames == FRAMES && pauses > FRAMES ? 0 : 1;
}
