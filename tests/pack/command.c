/* hlo pack, and the other commands on what it writes. */
#include "tools/shell.h"

#define PACK "hlo pack subtract.hlo "
#define STREAM "hlo pack $HLO_SOURCE/tests/pack/stream.hlo --bind $HLO_SOURCE/tests/pack/weights.npz "
#define MODULE(text) "echo '" text "' >m.mlir && hlo pack m.mlir "
#define POLYMORPHIC MODULE("!t = tensor<?x2xf32> func.func @main(%x: !t) -> !t { return %x : !t }")
#define SAVE_X "same 2xf32 [5,7] -o x.npz && "
#define SWAP \
    MODULE("!t = tensor<2xi8> func.func @main(%a: !t, %b: !t, %c: tensor<i8>) -> (!t, !t) { return %b, %a : !t, !t }")
#define AGREES_WITH_ITS_SOURCE(name, inputs)                                                \
    "for ending in hlo hlopack; do hlo run $HLO_SOURCE/tests/pack/" name ".$ending " inputs \
    " -o $ending.npz; done && cmp hlo.npz hlopack.npz"
#define POOLING(type, op, start)                                                                              \
    "echo 'f { a = " type "[] parameter(0) b = " type "[] parameter(1) ROOT c = " type "[] " op "(a, b) }"    \
    " ENTRY e { p = s8[1,8,5] parameter(0) x = " type "[1,8,5] convert(p) s = " type "[] constant(" start ")" \
    " ROOT y = " type "[1,4,5] reduce-window(x, s), window={size=1x2x1 stride=1x2x1}, to_apply=f }' |"        \
    " hlo check - --plan --kernels tile --target microcontroller"

static const shell_case packing[] = {
    {PACK "-o p && hlo run p [5,7] [1,2]", 0, "[4. 5.]"},
    {PACK "-o - | hlo bench - --random 1 --seconds 0 --json", 0, "\"runs\": 1"},
    {PACK "-o p && hlo check p", 0, "parameter 1: f32[2] y.1\n  result 0: f32[2]\n  arena: "},
    {MODULE("!t = tensor<2xf32> func.func @main(%x: !t) -> (!t, !t {jax.result_info = \"loss\"})"
            " { return %x, %x : !t, !t }") "-o p && hlo check p",
     0, "result 0: f32[2]\n  result 1: f32[2] loss\n"},
    {PACK "-o p && hlo pack p -o q && cmp p q", 0, ""},
    {PACK "-o p && grep -c difference p && " PACK "--strip -o p && grep -c difference p", 1, "1\n0\n"},
    {PACK "-o p && hlo run p [1,2,3] [1,2]", 2, "the shapes differ"},
    {PACK "-o p && head -c 300 p | hlo check -", 2, "truncated"},
    {PACK "-o p && hlo print p", 2, "needs a module"},
    {PACK "-o p && hlo pack p --strip -o q", 2, "this is an image"},
    {PACK, 2, "needs -o"},
    {PACK "[1,2] [3,4] --save-inputs in.npz -o p && hlo run p in.npz", 0, "[-2. -2.]"},

    {POLYMORPHIC "-o p", 2, "fix its shape with --shape"},
    {POLYMORPHIC "--shape x=3x2 -o p && hlo check p", 0, "result 0: f32[3,2]"},
    {POLYMORPHIC "--shape 5 -o p && hlo check p", 0, "result 0: f32[5,2]"},
    {POLYMORPHIC "[[1,2]] -o p && hlo run p [[3,4]]", 0, "[[3. 4.]]"},
    {POLYMORPHIC "--shape 0=3x3 -o p", 2, "does not fit f32[?,2]"},
    {POLYMORPHIC "--shape y=3x2 -o p", 2, "'y', which the module does not have"},
    {POLYMORPHIC "--shape many -o p", 2, "not 'many'"},

    {SAVE_X PACK "--bind x.npz -o p && hlo run p [1,2]", 0, "[4. 5.]"},
    {SAVE_X PACK "--bind x.npz --state x=0 -o p", 2, "both frozen and state"},
    {SAVE_X PACK "--bind x.npz --state y=0 -o p && hlo check p", 0, "state: parameter 0 becomes result 0"},
    /* The weights are scaled and transposed once, by pack. */
    {STREAM "-o m.c && grep -c ref_transpose m.c", 1, "0\n"},
    {SAVE_X MODULE("func.func @main(%x: tensor<2xf32>) -> tensor<9999x2xf32> { %0 = stablehlo.negate %x : tensor<2xf32>"
                   " %1 = stablehlo.broadcast_in_dim %0, dims = [1] : (tensor<2xf32>) -> tensor<9999x2xf32>"
                   " return %1 : tensor<9999x2xf32> }") "--bind x.npz -o p && test $(wc -c <p) -lt 2000 && hlo run p",
     0, "[-5. -7.]]"},

    {STREAM "-o m.c && cat m.h", 0, "[128]; /* f32[16,8] */"},
    {STREAM "--state none -o m.c && grep -c _state m.h", 1, "0\n"},
    {SWAP "--state a=0,b=1 -o p && hlo run p [1,2] [3,4] 0", 0, "[3 4]\nresult 1: s8[2]\n[1 2]"},
    {SWAP "--state a=0,b=0 -o p", 2, "in two pairs"},
    {SWAP "--state c=0 -o p", 2, "parameter 2 is s8[] and result 0 is s8[2]"},
    {SWAP "--state a=2 -o p", 2, "no parameter 0 and result 2"},
    {SWAP "--state a -o p", 2, "takes pairs"},

    {PACK "-o my-model.c && cat my-model.h", 0, "const float *y_1; /* f32[2] */\n} my_model_inputs;"},
    {PACK "-o m.c --section .flash --align 64 && cat m.c", 0, "section(\".flash\")))\n_Alignas(64) const"},
    {PACK "-o m.c && grep -c 'hlo_kernel_fn hlo_\\|&hlo_codec' m.c", 0, "2\n"},
    {PACK "-o m.c --prefix 'a b'; ls m.c m.h", 2, "must be a C identifier"},
    {PACK "-o m.c --section 'a\"'", 2, "no name for a section"},
    {PACK "-o m.c --align 24", 2, "power of two"},
    {PACK "-o p --prefix m", 2, "are for C source"},
    {"mkdir m.h; " PACK "-o m.c; test -e m.c", 1, "hlo would replace this file"},

    {PACK "-o m.c --arena 1K && cat m.h", 0, "M_ARENA_BYTES 1024\n"},
    {PACK "-o m.c --arena 8", 2, "the arena cannot have 8 bytes"},

    {PACK "-o f/ && LC_ALL=C ls f | xargs", 0,
     "CMakeLists.txt hlo_runtime.c hlo_runtime.h model.c model.h model_check.c model_test.c"},
    {PACK "-o f/ && " PACK "[1,2] [4,4] -o f && cat f/model_test.c", 0, "0xc0400000, 0xc0000000,"},
    {"mkdir f && echo mine >f/CMakeLists.txt && " PACK "-o f; ls f; cat f/*", 0, "CMakeLists.txt\nmine"},
    {PACK "-o f/ --prefix ../m; test -e f", 1, "must be a C identifier"},
    {"hlo pack examples/custom_call.mlir -o f/; test -e f", 1, "a folder needs a test vector"},
    {"hlo pack examples/custom_call.mlir -o p && hlo run p --random 1 2>&1 | wc -l | tr -d ' '", 0, "1\n"},

#ifdef HLO_WITH_TILE
    {POOLING("s8", "maximum", "-128"), 0, "MAX_POOL_S8"},
    {POOLING("s32", "add", "0"), 0, "DEPTHWISE_S8"},
    /* Never write these images again. */
    {AGREES_WITH_ITS_SOURCE("version1_ops", "[3,1,7,2]"), 0, ""},
    {AGREES_WITH_ITS_SOURCE("version1_deep", "--random 1"), 0, ""},
    {"hlo pack $HLO_SOURCE/tests/pack/version1_tiled.hlopack -o p && hlo run p [3,1,7,2]", 0,
     "9880 10410 10940 11470]"},
#endif

    /* A header of 32 bytes, three slots of 8, and one vector of 12 that is not the result. */
    {"hlo check --memory $HLO_SOURCE/tests/pack/other.mlir", 0, "lower bound: 68 bytes; the arena is 1.059 times that"},
    {"hlo check --memory $HLO_SOURCE/tests/pack/other.mlir", 0, "stablehlo.reverse %1, line 5"},
    /* The sort's scratch is overhead, so just the header and two slots remain. */
    {"echo 'less { a = s32[] parameter(0) b = s32[] parameter(1) ROOT r = pred[] compare(a, b), direction=LT }"
     " ENTRY e { x = s32[900] parameter(0) ROOT s = s32[900] sort(x), dimensions={0}, to_apply=less }' |"
     " hlo check --memory - | awk '/arena:/ { arena = $2 } /lower bound/ { print (arena > 3600), ($3 < 100) }'",
     0, "1 1"},
};
SHELL_TEST(packing)

TESTS(command)
{
    ADD_TABLE_TEST(tc, packing_test, packing);
}
