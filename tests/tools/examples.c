#include "tools/shell.h"

/* probabilities.npy holds JAX's own results. */
#define DIGITS_MATCH_JAX(kernels)                                                                          \
    "hlo run examples/digits/digits.mlir examples/digits/images.npy -o ours.npy --kernels " kernels " && " \
    "echo '!t = tensor<10x10xf32> func.func @main(%a: !t, %b: !t) {"                                       \
    "check.expect_almost_eq %a, %b, tolerance = 0.00001 : !t return }' |"                                  \
    "hlo run - ours.npy examples/digits/probabilities.npy"
#define CUBE "hlo run examples/custom_call.mlir [1,2,3]"

static const shell_case examples[] = {
    {"built/dot", 0, "dot(x, y) / 2 = 16\n"},
    {DIGITS_MATCH_JAX("reference"), 0, ""},
#ifdef HLO_WITH_TILE
    {DIGITS_MATCH_JAX("tile --threads 2"), 0, ""},
#endif
    {"built/digits/digits examples/digits/digits.mlir examples/digits/images.npy | grep -o '[0-9] (' | tr -d '(\\n'", 0,
     "0 1 2 3 4 5 6 7 8 9 "},
    {CUBE, 2, "cube"},
#ifdef HAVE_DLOPEN
    {"cp built/custom_call.so . && " CUBE " --custom-calls custom_call.so", 0, "[ 1.  8. 27.]\n"},
    {"sed s/f32/i32/g examples/custom_call.mlir | hlo run - [1,2,3] --custom-calls built/custom_call.so", 2,
     "cube maps one f32 tensor"},
    {"sed s/cube/square/ examples/custom_call.mlir | hlo run - [1,2,3] --custom-calls built/custom_call.so", 2,
     "square"},
    {CUBE " --custom-calls absent.so", 2, "cannot load the custom calls"},
#else
    {CUBE " --custom-calls custom_call.so", 2, "cannot load libraries"},
#endif
};

SHELL_TEST(examples)

TESTS(examples)
{
    ADD_TABLE_TEST(tc, examples_test, examples);
}
