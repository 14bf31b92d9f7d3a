/* JAX's random bits on a GPU: the block cipher Threefry-2x32 with 20 rounds (Salmon and others, 2011), for each
 * element of two keys and two counts. */
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

enum { WORD_BITS = 32, KEY_WORDS = 3, INJECTIONS = 5, ROUNDS_PER_INJECTION = 4, KEY_PARITY = 0x1BD11BDA };

static hlo_value rotated(hlo_builder *builder, hlo_value x, int bits)
{
    hlo_value upper = hlo_emit_with_number(builder, HLO_OP_SHIFT_LEFT, x, bits);
    hlo_value lower = hlo_emit_with_number(builder, HLO_OP_SHIFT_RIGHT_LOGICAL, x, WORD_BITS - bits);

    return hlo_emit_binary(builder, HLO_OP_OR, upper, lower);
}

void hlo_rewrite_threefry(known_call *call)
{
    static const int rotations[2][ROUNDS_PER_INJECTION] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
    hlo_builder *builder = call->builder;
    hlo_value key[KEY_WORDS], x[2];

    /* The config of the older call, whose name lacks the _ffi, only counts the elements. */
    if (hlo_target_has(call, "_ffi"))
        hlo_call_config(call, "");
    if (hlo_wanted(call).dtype != HLO_U32)
        hlo_call_fail(call, HLO_INVALID, "works on u32 alone");
    for (int i = 0; i < 2; i++)
        key[i] = hlo_take_as_stored(call, HLO_BY_ROWS);
    key[2] =
        hlo_emit_with_number(builder, HLO_OP_XOR, hlo_emit_binary(builder, HLO_OP_XOR, key[0], key[1]), KEY_PARITY);
    for (int i = 0; i < 2; i++)
        x[i] = hlo_emit_binary(builder, HLO_OP_ADD, hlo_take_as_stored(call, HLO_BY_ROWS), key[i]);

    for (int injection = 1; injection <= INJECTIONS; injection++) {
        for (int round = 0; round < ROUNDS_PER_INJECTION; round++) {
            x[0] = hlo_emit_binary(builder, HLO_OP_ADD, x[0], x[1]);
            x[1] = rotated(builder, x[1], rotations[(injection - 1) % 2][round]);
            x[1] = hlo_emit_binary(builder, HLO_OP_XOR, x[1], x[0]);
        }
        for (int i = 0; i < 2; i++)
            x[i] = hlo_emit_binary(builder, HLO_OP_ADD, x[i], key[(injection + i) % KEY_WORDS]);
        x[1] = hlo_emit_with_number(builder, HLO_OP_ADD, x[1], injection);
    }
    for (int i = 0; i < 2; i++)
        hlo_answer_as_stored(call, x[i], HLO_BY_ROWS);
}
