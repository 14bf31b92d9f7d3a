/* hlo reduce and hlo fuzz, and the backends that they start. */
#include "tools/shell.h"

#define CHAIN                                                                                        \
    "echo 'HloModule m ENTRY e { x = s32[6] parameter(0) a = s32[6] add(x, x) n = s32[6] negate(a) " \
    "m = s32[6] multiply(n, x) ROOT r = s32[6] abs(m) }' >m.hlo\n"
#define SCRIPT(name, body) "cat >" name " <<'END'\n#!/bin/sh\n" body "\nEND\nchmod +x " name "\n"
/* A backend that takes each negate for an abs. */
#define WRONG SCRIPT("wrong", "sed s/stablehlo.negate/stablehlo.abs/ \"$1\" | \"$HLO\" run - \"$2\" -o \"$3\"")
#define ON_NEGATE(action) SCRIPT("test", "if grep -q negate \"$1\"; then " action "; fi")
#define REDUCE "hlo reduce m.hlo "
/* Waits until the process whose number is in the file `pid` is gone, or is a zombie that nobody reaps. */
#define UNTIL_GONE \
    "while kill -0 $(cat pid) 2>/dev/null && ! grep -qs zombie /proc/$(cat pid)/status; do sleep 0.02; done"

static const shell_case reducing[] = {
    {CHAIN WRONG "sed -i s/abs/not/ m.hlo\n" REDUCE
                 "[1,2,3,4,5,6] --backend ./wrong -o s.mlir -q && hlo run s.mlir s.inputs.npz",
     0, "result 0: s32[1]\n[-1]\n"},
    {CHAIN WRONG "sed -i s/abs/not/ m.hlo\n" REDUCE "--random 1 --backend ./wrong -o s.mlir >log 2>&1 && sh s.repro.sh",
     1, "negate"},
    {CHAIN WRONG REDUCE "--random 1 --backend ./wrong -o s.mlir; ls s.*", 2, "nothing to reduce"},
    /* A test gets the module in its own language, and needs no inputs. */
    {CHAIN ON_NEGATE("grep -q HloModule \"$1\" && exit 3") REDUCE "--test ./test -o s && cat s && sh s.repro.sh", 3,
     "s32[1] negate"},
    {CHAIN ON_NEGATE("exit 3") REDUCE "--test ./test -o s.mlir", 0, "s.mlir: 1 op, from 4, after"},
    {CHAIN ON_NEGATE("\"$HLO\" run \"$1\" \"$HLO_INPUTS\" | grep -q 72 && exit 3; true") REDUCE
     "[1,2,3,4,5,6] --test ./test -o s -q",
     0, "exit status 3"},
    {CHAIN ON_NEGATE("exit 3") REDUCE "--test ./test -o s --keep-parameters >log 2>&1 && hlo check s", 0, "s32[6] x"},
    /* A module that runs by itself goes on doing so, on the real values. */
    {CHAIN "sed -i 's/parameter(0)/iota(), iota_dimension=0/' m.hlo\n" ON_NEGATE(
         "\"$HLO\" run \"$1\" | grep -q -e -10 && exit 3; true") "sed -i 's/abs(m)/add(m, n)/;s/multiply(n, "
                                                                 "x)/subtract(x, x)/' m.hlo; " REDUCE
                                                                 "--test ./test -o s && hlo run s",
     0, "s32[1]\n[-10]\n"},
    /* Another status is another failure, but another signal is not. */
    {CHAIN ON_NEGATE("grep -q abs \"$1\" && exit 3; exit 4") REDUCE "--test ./test -o s", 0, "s: 2 ops"},
    {CHAIN ON_NEGATE("grep -q abs \"$1\" && kill -SEGV $$; kill -ABRT $$") REDUCE "--test ./test -o s", 0, "s: 1 op,"},
    {CHAIN ON_NEGATE("grep -o abs \"$1\"; exit 3") REDUCE "--test ./test -o s --match '^abs'", 0, "s: 2 ops"},
    {CHAIN ON_NEGATE("echo >>runs; exit $(($(wc -l <runs) % 2 == 0))") REDUCE "--test ./test -o s --repeat 2", 0,
     "s: 1 op,"},
    {CHAIN ON_NEGATE("exit $HLO_COMPILE_ONLY") REDUCE "--backend ./test --compile-only -o s", 0, "s: 1 op,"},
    /* A hang takes its whole process group with it. */
    {CHAIN ON_NEGATE("sleep 600 & echo $! >pid; wait") REDUCE
     "--test ./test -o s --timeout 0.5 --max-runs 1; " UNTIL_GONE,
     0, "no answer in 0.5 seconds"},
    {CHAIN ON_NEGATE("yes | head -c 3000000; echo at last; exit 3") REDUCE
     "--test ./test -o s --match 'at last' --max-runs 1",
     0, "s: 4 ops"},
    /* An interrupt leaves the best so far, and nothing else. */
    {CHAIN ON_NEGATE(
         "grep -q abs \"$1\" && exit 3; echo $$ >pid; kill $(cat parent); sleep 600") "mkdir t; TMPDIR=t sh -c 'echo "
                                                                                      "$$ >parent; exec \"$HLO\" "
                                                                                      "reduce m.hlo --test ./test -o "
                                                                                      "s'; echo $? $(ls t); " UNTIL_GONE
                                                                                      "; sh s.repro.sh",
     3, "143\n"},
    {CHAIN ON_NEGATE("printf '\\033[2J\\n`touch x`\\n'; exit 3") REDUCE
     "--test ./test -o \"it's\" && sh \"it's.repro.sh\" >log; test ! -e x",
     0, "\\x1b[2J"},
    {CHAIN REDUCE "--test ./missing -o s", 2, "cannot run './missing'"},
    {CHAIN REDUCE "--test false -o m.hlo", 2, "would overwrite"},
    /* An input that was moved is still protected. A new file that has the inode of a deleted input is not; emptying a
     * moved file leaves just that, on any file system. */
    {CHAIN ON_NEGATE("mv notes s; exit 3") "echo text >notes\n" REDUCE "--test 'X=notes ./test' -o s", 2,
     "would overwrite the input notes"},
    {CHAIN ON_NEGATE("mv notes s && : >s; exit 3") "echo text >notes\n" REDUCE "--test 'X=notes ./test' -o s", 0,
     "s: 1 op,"},
    {CHAIN REDUCE "--test false -o no/s", 2, "cannot write"},
    {CHAIN REDUCE "--test false", 2, "needs -o"},
    {CHAIN REDUCE "-o s", 2, "either --backend B or --test"},
    {CHAIN REDUCE "--test false -o s --match '('", 2, "regular expression"},
    {CHAIN REDUCE "--backend true -o s", 2, "--random SEED"},
    {CHAIN REDUCE "--backend jax --python ./none --random 1 -o s", 2, "cannot start JAX"},
};

#define CRASHES SCRIPT("crashes", "grep -q stablehlo.transpose \"$1\" && kill -SEGV $$; exit 0")
#define FUZZ "hlo fuzz --backend ./crashes --compile-only --without c64,c128,s4,u4 "

static const shell_case fuzzing[] = {
#ifdef HLO_WITH_TILE
    {"hlo fuzz --backend tile --seeds 1..20 -o d --jobs 3 && cat d/*", 0,
     "20 right, 0 refused, 0 failed\nseeds 1..20: 20 right"},
    {"hlo fuzz --backend tile:none --seeds 1 -o d; ls d", 2, "no such kernels"},
#endif
    {CRASHES FUZZ "--seeds 0..15 -o d >log; echo $? $(for c in d/*/; do cat $c/*.mlir | grep -o 'stablehlo[.a-z]*' | "
                  "wc -l; done | sort -u)",
     0, "1 1\n"},
    /* Ranges merge by copying, and jobs change nothing. */
    {CRASHES FUZZ "--seeds 0..11 -o all -j 2; " FUZZ "--seeds 0..5 -o a; " FUZZ "--seeds 6..11 -o b; cp -R b/. a\n"
                  "(cd all && ls */*.txt) >one && (cd a && ls */*.txt) | cmp - one",
     0, "(new)"},
    /* The judge still accuses each result of XLA's that is kept as an example. */
    {"for got in examples/xla_faults/*.xla.npz examples/xla_faults/*/*.xla.npz; do name=${got%.xla.npz}\n"
     "hlo judge $name.mlir $name.inputs.npz --outputs $got >log; echo $?; done >all; echo \"[$(sort -u all)]\"",
     0, "[1]"},
    {"for made in examples/xla_faults/gpu/*.optimized.hlo; do name=${made%.optimized.hlo}\n"
     "rm -f got.npz; hlo run $made $name.inputs.npz -o got.npz\n"
     "hlo judge $name.mlir $name.inputs.npz --outputs got.npz --device gpu >log; echo $?; done >all\n"
     "echo \"[$(sort -u all)]\"",
     0, "[1]"},
    {"hlo fuzz --generate --seeds 7 -o d && hlo run d/seed-7.mlir d/seed-7.inputs.npz", 0, "result 0"},
    {"hlo fuzz --backend 'echo no >&2; false' --seeds 0..2 -o d", 2, "  no\nhlo: the backend refused every module"},
    {"hlo fuzz --backend true --seeds 0 -o d --refusals --max-runs 2; cat d/*/*.txt", 0, "without writing results"},
    {"hlo fuzz --generate --seeds 18446744073709551614..18446744073709551615 -o d && ls d/*.mlir | wc -l", 0, "2\n"},
    {"hlo fuzz --backend tile --seeds 5..1 -o d", 2, "a range such as"},
    {"hlo fuzz --backend tile --seeds 1 -o d --without sin", 2, "'sin' is neither"},
    {"hlo fuzz --backend tile --seeds 1 -o subtract.hlo", 2, "cannot make the folder"},
};

/* These stand in for Python and the script: one dies at each request, the other only at its second. */
#define SERVER(body)                                                   \
    CHAIN SCRIPT("python", "echo noise; echo ready gpu; " body) REDUCE \
        "--backend jax --python ./python --compile-only -o s "

static const shell_case serving[] = {
    {SERVER("while read -r r; do echo ended -11; echo ready gpu; done") "&& grep -o 'device gpu' s.repro.sh && ls "
                                                                        "s.repro.py",
     0, "SIGSEGV\ndevice gpu\n"},
    {SERVER("while read -r r; do echo done; read -r r; echo ended -11; echo ready gpu; done") "--repeat 3", 2,
     "nothing to reduce"},
    {SERVER("echo >>starts; while read -r r; do echo why >&2; echo refused; done") "&& wc -l <starts", 0, "  why\n1\n"},
};

SHELL_TEST(reducing)
SHELL_TEST(fuzzing)
SHELL_TEST(serving)

TESTS(command)
{
    ADD_TABLE_TEST(tc, reducing_test, reducing);
    ADD_TABLE_TEST(tc, fuzzing_test, fuzzing);
    ADD_TABLE_TEST(tc, serving_test, serving);
}
