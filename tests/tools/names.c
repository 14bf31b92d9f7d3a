/* Which array goes to which parameter. */
#include "tools/shell.h"

/* `arrays NAME[:LENGTH]...` writes in.st, a .safetensors file of u8 vectors whose elements count up from 1.
 * `stablehlo NAME...` and `xla NAME...` run a module that joins its parameters, of length 1 unless NAME ends in :2. */
#define SCENE                                                                                                          \
    "arrays() { json= at=0; for a; do n=1; case $a in *:2) n=2;; esac;"                                                \
    "  "                                                                                                               \
    "json=\"$json${json:+,}\\\"${a%:2}\\\":{\\\"dtype\\\":\\\"U8\\\",\\\"shape\\\":[$n],\\\"data_offsets\\\":[$at,$((" \
    "at+n))]}\";"                                                                                                      \
    "  at=$((at+n)); done; printf '\\0\\2\\0\\0\\0\\0\\0\\0%-512s' \"{$json}\" >in.st;"                                \
    "  printf '\\1\\2\\3\\4\\5\\6' | head -c $at >>in.st; }\n"                                                         \
    "stablehlo() { args= all= types= i=0 total=0; for p; do n=1; case $p in *:2) n=2;; esac; p=${p%:2};"               \
    "  args=\"$args${args:+,}%arg$i: tensor<${n}xui8> ${p:+loc(\\\"$p\\\")}\"; all=\"$all%arg$i,\";"                   \
    "  types=\"$types${types:+,}tensor<${n}xui8>\"; i=$((i+1)) total=$((total+n)); done; t=\"tensor<${total}xui8>\";"  \
    "  echo \"func.func @main($args) -> $t { %r = stablehlo.concatenate $all dim = 0 : ($types) -> $t"                 \
    "  return %r : $t }\" >m; hlo run m in.st $MORE; }\n"                                                              \
    "xla() { echo 'ENTRY main {' >m; all= i=0; for p; do echo \"$p = u8[1] parameter($i)\" >>m;"                       \
    "  all=\"$all${all:+,}$p\" i=$((i+1)); done; echo \"ROOT r = u8[$i] concatenate($all), dimensions={0} }\" >>m;"    \
    "  hlo run m in.st; }\n"

static const shell_case by_name[] = {
    {SCENE "arrays scale bias x; stablehlo \"p['bias']\" \"p['scale']\" x", 0, "[2 1 3]"},
    {SCENE "arrays scale bias x; xla p__bias__.1 p__scale__.1 x.1", 0, "[2 1 3]"},
    {SCENE "arrays enc/w dec.w p/enc/b; stablehlo \"p['dec']['w']\" \"p['enc']['b']\" \"p['enc']['w']\"", 0, "[2 3 1]"},
    {SCENE "arrays enc/w dec.w p/enc/b; xla p__dec____w__.1 p__enc____b__.1 p__enc____w__.1", 0, "[2 3 1]"},
    {SCENE "arrays h.1.w h.0.w; stablehlo \"p['h'][0].w\" \"p['h'][1].w\"", 0, "[2 1]"},
    {SCENE "arrays h.1.w h.0.w; xla p__h___0__w.1 p__h___1__w.1", 0, "[2 1]"},
    {SCENE "arrays Dense_1/k Dense_0/k; xla v__params____Dense_0____k__.1 v__params____Dense_1____k__.1", 0, "[2 1]"},
    {SCENE "arrays \"p['b']\" 'mlp/~/lin/w'; stablehlo \"p['mlp/~/lin']['w']\" \"p['b']\"", 0, "[2 1]"},
    {SCENE "arrays l/kernel l/bias; stablehlo \"s['l']['bias'].value\" \"s['l']['kernel'].value\"", 0, "[2 1]"},
    {SCENE "arrays a_b a/b; stablehlo \"p['a']['b']\" \"p['a_b']\"", 0, "[2 1]"},
    {SCENE "arrays w enc/w; stablehlo \"p['enc']['w']\" \"p['w']\"", 0, "[2 1]"},
    {SCENE "arrays '\\u00e9\\ud83d\\ude00' a; stablehlo a \"p['\xc3\xa9\xf0\x9f\x98\x80']\"", 0, "[2 1]"},
    {SCENE "arrays b; MORE='[7] [8]' stablehlo a \"p['b']\" c", 0, "[7 1 8]"},
    {SCENE "arrays arr_1 b arr_0; stablehlo b a c", 0, "[2 3 1]"},
    {SCENE "arrays scale bias; MORE=[9] stablehlo \"p['bias']\" \"p['scale']\" x >&-; "
           "hlo pack m --bind in.st -o image && hlo run image [7]",
     0, "[2 1 7]"},
};

static const shell_case by_shape[] = {
    {SCENE "arrays w:2 b; stablehlo '' :2", 0, "[3 1 2]"},
    {SCENE "arrays arg1 arg0; stablehlo '' ''", 0, "[2 1]"},
    {SCENE "arrays w:2; MORE='[8] [9]' stablehlo '' :2 ''", 0, "[8 1 2 9]"},
};

static const shell_case refusals[] = {
    {SCENE "arrays scael bias; stablehlo \"p['bias']\" \"p['scale']\"", 2,
     "'scael' matches no parameter that is free; parameter 1 (p['scale']) has no array"},
    {SCENE "arrays scale x; xla log_scale.1 x.1", 2, "'scale' matches no parameter"},
    {SCENE "arrays w; MORE=[1] stablehlo \"p['w']\" \"opt['w']\"", 2, "fits both parameter 0 (p['w']) and parameter 1"},
    {SCENE "arrays w; MORE=[1] stablehlo \"p['a']['w']\" \"p['b']['c']['w']\"", 2, "fits both"},
    {SCENE "arrays a/w a.w; stablehlo \"p['a']['w']\" x", 2, "and so is 'a/w'"},
    {SCENE "arrays w enc/w; stablehlo \"p['enc']['w']\"", 2, "'w' is left over"},
    {SCENE "arrays a unused b; stablehlo a b", 2, "keep_unused=True"},
    {SCENE "arrays arr_0 arr_1; stablehlo ''", 2, "takes 1, but got 2. JAX drops an argument"},
    {SCENE "arrays scale bias; stablehlo '' ''", 2, "debug_info=True"},
    {SCENE "arrays scale bias; xla Arg_0.1 Arg_1.2", 2, "both parameter 0 (Arg_0.1) and parameter 1"},
    {SCENE "arrays a b; stablehlo '' :2", 2, "'a' fits parameter 0 (arg0) too"},
    {"hlo run subtract.hlo arrays/other_names.npz", 2, "'b' matches no parameter"},
    {"echo 'func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) { return %x, %x : tensor<2xf32>, "
     "tensor<2xf32> }' >m; hlo judge m [1,2] --outputs arrays/other_names.npz",
     2, "the results have no names"},
    {"hlo run subtract.hlo [1,2] [3,4] -o out.safetensors", 2, "writes .npz"},
};

SHELL_TEST(by_name)
SHELL_TEST(by_shape)
SHELL_TEST(refusals)

TESTS(names)
{
    ADD_TABLE_TEST(tc, by_name_test, by_name);
    ADD_TABLE_TEST(tc, by_shape_test, by_shape);
    ADD_TABLE_TEST(tc, refusals_test, refusals);
}
