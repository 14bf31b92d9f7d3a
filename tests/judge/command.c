/* hlo judge and hlo diff, as users run them. */
#include "tools/shell.h"

#define CHAIN                                                                                                \
    "printf 'HloModule m\\nENTRY e {\\n  x = f32[3] parameter(0)\\n  e = f32[3] exponential(x)\\n' >m.hlo\n" \
    "printf '  n = f32[3] negate(e)\\n  ROOT r = f32[3] add(n, x)\\n}\\n' >>m.hlo\n"
#define BACKEND(body) "cat >backend <<'END'\n#!/bin/sh\n" body "\nEND\nchmod +x backend\n"
#define RUN_AS(edit) "sed " edit " \"$1\" | \"$HLO\" run - \"$2\" -o \"$3\""
#define WRONG BACKEND(RUN_AS("s/stablehlo.negate/stablehlo.abs/"))
#define ON_NEGATE(action) BACKEND("if grep -q negate \"$1\"; then " action "; fi\n" RUN_AS("''"))
#define JUDGE(got) \
    "hlo run subtract.hlo " got " [0,0] -o got.npy && hlo judge subtract.hlo [5,7] [1,2] --outputs got.npy"
/* Beside 3e7, whether the half is lost depends on the backend. */
#define CANCELS                                                                                           \
    "printf 'HloModule c\\nENTRY e {\\n  x = f32[] parameter(0)\\n  h = f32[] constant(0.5)\\n' >c.hlo\n" \
    "printf '  s = f32[] add(x, h)\\n  ROOT r = f32[] subtract(s, x)\\n}\\n' >>c.hlo; hlo run c.hlo 3e7 -o got.npy\n"
#define DIFF "hlo diff m.hlo [1,2,3] "
/* Stands in for the bundle's run.py, which needs JAX. */
#define ELSEWHERE "for n in module values; do ./backend b/$n.mlir b/inputs.npz b/${n}_results.npz; done\n"
#define DUMP(name) "d/module_0007.jit_f." name ".txt"
#define DUMPS                                                                                                        \
    CHAIN "mkdir d; cp m.hlo " DUMP("before_optimizations") "; echo no module >" DUMP(                               \
        "buffer-assignment") "\nsed 's/add(n, x)/subtract(x, e)/' m.hlo >" DUMP("0001.simplification.after_algsimp." \
                                                                                "before_cse") "\n"
#define BAD_PASS                                                                  \
    "sed 's/negate/abs/' m.hlo | tee " DUMP("cpu_after_optimizations") " >" DUMP( \
        "0010.after_layout_assignment.after_fusion.before_dce") "\n"

static const shell_case judging[] = {
    {JUDGE("[4,5]"), 0, "result 0: f32[2]: right\n"},
    {JUDGE("[4,6]"), 1,
     "WRONG in 1 of 2 elements\n  worst: [1] is 6, expected 5; nothing else is allowed\n  where: only [1]\n"},
    {JUDGE("[4,6]") " --json", 1,
     "\"worst\": {\"index\": [1], \"got\": \"6\", \"expected\": \"5\", \"allowed\": [\"5\""},
    {JUDGE("[4,5]") " --threads 2", 0, "right\n  catches: any error\n"},
    {JUDGE("[4,5]") " --json", 0,
     "\"catches\": 0, \"catches_alone\": 0, \"scale\": 5, \"error\": 0}], \"ruling\": \"right\""},
    {JUDGE("[4,5]") " --time-limit 0", 3, "inconclusive: time ran out"},
    {CANCELS "hlo judge c.hlo 3e7 --outputs got.npy", 3, "result 0: f32[]: inconclusive"},
    {CANCELS "hlo judge c.hlo 3e7 --outputs got.npy --json", 3,
     "\"ruling\": \"inconclusive\", \"reason\": \"result 0 would have passed"},
    {JUDGE("[4,6]") " --atol 1", 0, "right"},
    {JUDGE("[4,6]") " --rtol 0.1", 1, "allowed: 4.5 to 5.5"},
    {JUDGE("[4,5.0000005]") " --ulps 1", 0, "right"},
    {"iota 3 f32 -o got.npy && hlo judge subtract.hlo [5,7] [1,2] --outputs got.npy", 1, "it is f32[3], but should be"},
    {"hlo judge subtract.hlo [5,7] [1,2]", 2, "needs --outputs"},
    {"hlo judge subtract.hlo [5,7] [1,2] --outputs absent.npz", 2, "absent.npz"},
    {"iota 3 f32 -o got.npy && hlo judge endless.hlo true --outputs got.npy --max-steps 99", 2, "99 steps"},
    {"built/toy_backend", 0, "4 lanes: right\n8 lanes: wrong: every element"},
};

static const shell_case diffing[] = {
#ifdef HLO_WITH_TILE
    {"hlo diff examples/digits/digits.mlir examples/digits/images.npy --backend tile", 0, "f32[10,10]: right"},
#endif
    {CHAIN WRONG DIFF "--backend ./backend", 1,
     "first wrong instruction: m.hlo:5:3: %n = stablehlo.negate\n    n = f32[3] negate(e)\n"},
    {CHAIN WRONG DIFF "--backend ./backend --json", 1, "\"culprit\": {\"op\": \"stablehlo.negate\", \"name\": \"n\""},
    {CHAIN WRONG DIFF "--backend ./backend --no-locate --json", 1, "\"backend_runs\": 1,"},
    {CHAIN ON_NEGATE("kill -SEGV $$") DIFF "--backend ./backend", 1, "first failing instruction: m.hlo:5:3"},
    {CHAIN ON_NEGATE("sleep 60") DIFF "--backend ./backend --timeout 0.2 --no-locate", 1, "the backend hung"},
    /* Made-up inputs are saved with a finding, and only then. */
    {CHAIN WRONG "mkdir finding-1; hlo diff m.hlo --random 1 --backend ./backend >a; cd finding-2\n"
                 "hlo diff cut.mlir cut_inputs.npz --backend ../backend >b; cd ..\n"
                 "hlo diff m.hlo finding-2/inputs.npz --backend ./backend | diff - a; grep -c negate finding-2/b",
     0, "> saved in finding-2\n2\n"},
    {CHAIN BACKEND(RUN_AS("''")) "hlo diff m.hlo --random 1 --backend ./backend && ! ls finding-1", 0, "right"},
    {CHAIN "hlo diff m.hlo [0,0,0] --cut %n -o c && hlo run c/cut.hlo c/cut_inputs.npz", 0, "[-1. -1. -1.]"},
    {CHAIN WRONG DIFF "--cut 6 --backend ./backend", 0, "right"},
    {CANCELS BACKEND(RUN_AS("''")) "hlo diff c.hlo 3e7 --backend ./backend", 0,
     "2 instructions judged on the backend's own operands: right, which settles the results\n"},
    {CANCELS BACKEND(RUN_AS("''")) "hlo diff c.hlo 3e7 --backend ./backend --no-locate", 3, "inconclusive: result 0"},
    {CHAIN DIFF "--cut 7 -o c", 2, "is on line 7"},
    {CHAIN DIFF, 2, "needs --backend"},
    /* Bundles */
    {CHAIN WRONG DIFF "--bundle b; rm m.hlo\n" ELSEWHERE "hlo diff b", 1, "b/original:5:3: %n = stablehlo.negate"},
    {CHAIN WRONG DIFF "--cut n --bundle b\n" ELSEWHERE "hlo diff b", 1, "= stablehlo.negate"},
    {CHAIN BACKEND(RUN_AS("''")) DIFF "--bundle b\n" ELSEWHERE "hlo diff b", 0, "right"},
    {CHAIN DIFF "--bundle b; echo crashed killed by signal 11 >b/module_failure.txt; hlo diff b", 1,
     "the backend crashed: killed by signal 11"},
    {CHAIN DIFF "--bundle b; hlo diff b", 2, "run its run.py"},
    {CHAIN WRONG DIFF "--bundle b\n" ELSEWHERE DIFF "--bundle b", 2, "from an earlier bundle"},
    /* Dumps of passes */
    {DUMPS "hlo diff d", 0, "module_0007.jit_f: the same meaning in all 2 versions"},
    {DUMPS BAD_PASS "hlo diff d [1,2,3]", 1,
     "the first pass that changed its meaning: fusion\n  last right:  module_0007.jit_f.0001.simplification"},
    {DUMPS BAD_PASS "hlo diff d --json; ls finding-1", 0, "module_0007.jit_f.inputs.npz"},
    {DUMPS "echo junk >" DUMP("0002.p.after_dce.before_cse") "\n" BAD_PASS "hlo diff d [1,2,3]", 1, "skipped"},
    {DUMPS "cp m.hlo d/module_0008.g.before_optimizations.txt; hlo diff d [1,2,3]", 2, "--module"},
    {DUMPS "cp m.hlo d/module_0008.g.before_optimizations.txt; hlo diff d [1,2,3] --module jit_f", 0, "same meaning"},
    {"mkdir d; hlo diff d", 2, "none of XLA's text dumps"},
};

SHELL_TEST(judging)
SHELL_TEST(diffing)

TESTS(command)
{
    ADD_TABLE_TEST(tc, judging_test, judging);
    ADD_TABLE_TEST(tc, diffing_test, diffing);
}
