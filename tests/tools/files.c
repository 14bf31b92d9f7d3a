/* No command loses a file. */
#include "tools/shell.h"

#define INPUTS "cp arrays/numbered.npz in.npz; "
#define INPUTS_ARE_KEPT "; echo status $?; cmp in.npz arrays/numbered.npz"
#define WRONG_BACKEND "echo 'cp in.npz \"$3\"' >wrong.sh; "

static const shell_case together[] = {
    {"echo old >saved.npz; hlo pack subtract.hlo [1,2] [3,4] --save-inputs saved.npz -o missing/p.c; "
     "echo $? $(cat saved.npz) $(ls -A | grep -c part)",
     0, "\n2 old 0\n"},
    {"hlo pack subtract.hlo -o m.c; cp m.c earlier; rm m.h; mkdir m.h; hlo pack endless.hlo -o m.c; "
     "echo status $?; cmp m.c earlier",
     0, "status 2\n"},
    {"echo old >fed.npz; hlo run subtract.hlo [1,2] [3,4] --outfeed fed.npz -o missing/out.npz; echo $? $(cat fed.npz)",
     0, "\n2 old\n"},
    {"hlo run subtract.hlo [1,2] [3,4] --outfeed out.npz -o ./out.npz; echo $? $(ls out.npz 2>&-).", 0,
     "this one file; give them different names\n2 .\n"},
    /* The second output waits for a reader, so the first is still pending when the signal comes. */
    {"mkdir d; mkfifo pipe; timeout 1 \"$HLO\" run subtract.hlo [1,2] [3,4] --outfeed d/fed.npz -o pipe; echo $? $(ls "
     "-A d).",
     0, "124 .\n"},
    {"(ulimit -f 1; hlo diff subtract.hlo [1,2] [3,4] --bundle new); echo $? $(ls -d new 2>&-).", 0, "\n2 .\n"},
};

static const shell_case inputs_stay[] = {
    {INPUTS "hlo pack subtract.hlo in.npz --save-inputs in.npz -o missing/p.c" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "hlo pack subtract.hlo --bind in.npz -o in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "ln -s in.npz link; hlo run subtract.hlo in.npz -o link" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "ln in.npz hard; hlo run subtract.hlo hard -o in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "hlo run subtract.hlo - -o in.npz <in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "hlo run subtract.hlo in.npz -o /dev/fd/3 3<in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "hlo run subtract.hlo [1,2] [3,4] --infeed in.npz --outfeed in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {INPUTS "hlo bench subtract.hlo in.npz --perfetto in.npz" INPUTS_ARE_KEPT, 0, "status 2\n"},
    {"hlo run subtract.hlo [1,2] [3,4] -o ./subtract.hlo; echo $? $(head -n 1 subtract.hlo)", 0,
     "would overwrite the input subtract.hlo; choose another output\n2 HloModule subtract\n"},
    {"hlo print subtract.hlo -o subtract.hlo; echo $? $(head -n 1 subtract.hlo)", 0, "2 HloModule subtract\n"},
    /* The refusal comes before the run, which would never end. */
    {"hlo run endless.hlo true -o endless.hlo", 2, "would overwrite the input"},
    {"cp subtract.hlo m.h; hlo pack m.h -o m.c; echo $? $(head -n 1 m.h)", 0, "2 HloModule subtract\n"},
};

static const shell_case unnamed_files[] = {
    {"echo mine >m.h; hlo pack subtract.hlo -o m.c; echo $? $(cat m.h) $(ls m.c 2>&-).", 0,
     "m.h: hlo would replace this file, but did not write it as it is; move it, or choose another output\n2 mine .\n"},
    {"hlo pack subtract.hlo -o m.c && cp m.h first && hlo pack endless.hlo -o m.c && ! cmp -s m.h first", 0, ""},
    {"hlo pack subtract.hlo -o m.c; echo '#define MINE' >>m.h; hlo pack endless.hlo -o m.c; echo $? $(tail -n 1 m.h)",
     0, "\n2 #define MINE\n"},
    {"hlo pack subtract.hlo -o m.c; sed 's/#include/#  include/' m.h >h; mv h m.h; hlo pack endless.hlo -o m.c", 2,
     "did not write it as it is"},
    {"hlo pack subtract.hlo -o m.c; sed '$d' m.h >h; mv h m.h; hlo pack endless.hlo -o m.c", 0, ""},
    {"ln -s absent m.h; hlo pack subtract.hlo -o m.c; echo status $?; test -h m.h", 0, "status 2\n"},
    {"echo mine >run.py; hlo diff subtract.hlo [1,2] [3,4] --bundle .; echo $? $(cat run.py) $(ls module.mlir 2>&-).",
     0, "\n2 mine .\n"},
    {"cp arrays/named.npz inputs.npz; hlo diff subtract.hlo [1,2] [3,4] --bundle .; echo status $?; "
     "cmp inputs.npz arrays/named.npz",
     0, "status 2\n"},
    {"hlo diff subtract.hlo [1,2] [3,4] --bundle b && hlo diff subtract.hlo [5,7] [3,4] --bundle b && "
     "hlo run subtract.hlo b/inputs.npz",
     0, "[2. 3.]\n"},
};

#ifdef HAVE_FORK
static const shell_case with_backends[] = {
    {INPUTS WRONG_BACKEND "cp arrays/named.npz inputs.npz; hlo diff subtract.hlo in.npz --backend 'sh wrong.sh' -o .; "
                          "echo status $?; cmp inputs.npz arrays/named.npz",
     0, "status 2\n"},
    {"echo 'exit 1' >bug.repro.sh; hlo reduce subtract.hlo --test 'sh ./bug.repro.sh' -o bug.mlir; "
     "echo $? $(cat bug.repro.sh) $(ls bug.mlir 2>&-).",
     0, "\n2 exit 1 .\n"},
    /* A script that hlo wrote is an input too, once it is the test. */
    {"hlo reduce subtract.hlo --test false -o 'a b.mlir' && hlo reduce subtract.hlo --test \"sh 'a b.repro.sh'\" -o 'a "
     "b.mlir'",
     2, "would overwrite the input a b.repro.sh"},
    {"hlo reduce subtract.hlo --test false -o bug.mlir && hlo reduce endless.hlo --test false -o bug.mlir", 0, ""},
};
SHELL_TEST(with_backends)
#endif

SHELL_TEST(together)
SHELL_TEST(inputs_stay)
SHELL_TEST(unnamed_files)

TESTS(files)
{
    ADD_TABLE_TEST(tc, together_test, together);
    ADD_TABLE_TEST(tc, inputs_stay_test, inputs_stay);
    ADD_TABLE_TEST(tc, unnamed_files_test, unnamed_files);
#ifdef HAVE_FORK
    ADD_TABLE_TEST(tc, with_backends_test, with_backends);
#endif
}
