#include "tools/shell.h"

static const shell_case usage[] = {
    {"hlo --help", 0, "\n  bench "},
    {"hlo", 2, "Usage: hlo COMMAND"},
    {"(hlo --version && hlo run --version) | grep -v '^instruction sets: ' | tr -d 0-9", 0,
     "hlo (libhlo) ..\nhlo (libhlo) ..\n"},
    {"hlo run -h", 0, "--max-arena-bytes N"},
    {"hlo help bench", 0, "--seconds S"},
    {"hlo subtract.hlo", 2, "'subtract.hlo' is not a command"},
    {"hlo run", 2, "usage: hlo run [OPTION...] MODULE"},
    {"hlo check subtract.hlo --strict", 2, "'--strict' is not an option of 'hlo check'"},
    {"hlo run subtract.hlo -o", 2, "-o needs a value"},
    {"hlo run subtract.hlo --strict=no", 2, "takes no value"},
    {"hlo run subtract.hlo --kernels fast", 2, "reference|tile, not 'fast'"},
    {"hlo run subtract.hlo --threads 0", 2, "from 1 to 256"},
    {"hlo run subtract.hlo --max-steps=99999999T", 2, "whole number"},
    {"hlo bench subtract.hlo --seconds nan", 2, "not negative"},
    {"cp subtract.hlo ./-f && hlo check -- -f", 0, "-f:\n"},
};

static const shell_case inputs[] = {
    {"hlo run subtract.hlo [1,2] '[10, 20]'", 0, "[ -9. -18.]\n"},
    {"hlo run subtract.hlo arrays/named.npz", 0, "[ -9. -18.]\n"},
    {"hlo run subtract.hlo arrays/numbered.npz", 0, "[ -9. -18.]\n"},
    {"hlo run - arrays/named.npz --kernels=reference --threads 3 <subtract.hlo", 0, "[ -9. -18.]\n"},
    {"hlo run subtract.hlo - <arrays/named.npz", 0, "[ -9. -18.]\n"},
    {"hlo run - - <subtract.hlo", 2, "only once"},
    {"hlo run subtract.hlo [1,2]", 2, "takes 2 inputs, but got 1: parameter 1"},
    {"hlo run subtract.hlo arrays/named.npz 3", 2, "takes 2, but got 3"},
    {"hlo run subtract.hlo absent.npy", 2, "absent.npy: cannot read the file"},
    {"hlo run subtract.hlo subtract.hlo", 2, "not a NumPy array"},
    {"same 2x3x4xf64 arrays/f32.npy", 2, "the array is f32[2,3,4], but parameter 0"},
    {"same 2x4x3xf32 arrays/f32.npy", 2, "f32[2,4,3]: the shapes differ"},
    {"same '?xi32' [4,5,6]", 0, "s32[3]"},
    {"same '?xi32' --random 1", 2, "cannot choose a size"},
    {"same 9xf32 --random 1 >a; same 9xf32 --random 1 >b; same 9xf32 --random 2 >c; cmp a b && ! cmp -s a c", 0, ""},
    {"same 99xi8 --random 1 | tail -n +2 | tr -cs 0-9 '\\n' | sort -u | xargs", 0, "0 1 2 3 4 5 6 7\n"},
    {"same i8 -128", 0, "\n-128\n"},
    {"same f32 -inf", 0, "\n-inf\n"},
    {"same ui64 18446744073709551615", 0, "\n18446744073709551615\n"},
    {"same 2xi4 '[-8 0x7]'", 0, "[-8  7]"},
    {"same 'complex<f32>' '(1,-2.5)'", 0, "\n1-2.5j\n"},
    {"same i8 128", 2, "out of the type's range"},
    {"same ui64 -1", 2, "out of the type's range"},
    {"same i64 9223372036854775808", 2, "out of the type's range"},
    {"same f16 1e5", 2, "out of the type's range"},
    {"same f32 1e39", 2, "out of the type's range"},
    {"same i32 1.5", 2, "expected a whole number"},
    {"same 2x2xf32 [[1,2],[3]]", 2, "rows differ"},
    {"same 2xf32 [1.2.3]", 2, "expected ','"},
    {"same 2xf32 [1,", 2, "put quotes"},
    {"same 2xf32 [1,2]]", 2, "end of the literal"},
};

/* The layouts are those of NumPy's print(). */
static const shell_case printing[] = {
    {"same 2x2xf32 [[1.5,-20],[0.125,nan]]", 0, "\n[[  1.5   -20.   ]\n [  0.125     nan]]\n"},
    {"same 2xf32 [1e-5,0.25]", 0, "\n[1.0e-05 2.5e-01]\n"},
    {"same f32 100", 0, "\n100\n"},
    {"same 2xi1 [true,0]", 0, "\n[ True False]\n"},
    {"same '2xcomplex<f64>' [1.5+2j,-3j]", 0, "\n[1.5+2.j 0. -3.j]\n"},
    {"same 0xf32 []", 0, "\n[]\n"},
    {"iota 2x1x2 i32", 0, "\n[[[0 1]]\n\n [[0 1]]]\n"},
    {"iota 26 i32", 0, " 22 23\n 24 25]\n"},
    {"iota 1001 i32", 0, "\n[   0    1    2 ...  998  999 1000]\n"},
    {"iota 501x2 i32", 0, "\n[[0 1]\n [0 1]\n [0 1]\n ...\n [0 1]\n [0 1]\n [0 1]]\n"},
    {"iota 1001 i32 --all", 0, " 500 "},
};

static const shell_case outputs[] = {
    {"same 2x3x4xf32 arrays/f32.npy -o out.npy && cmp out.npy arrays/f32.npy", 0, ""},
    {"same 2xbf16 [1,2.5] -o out.npz --compress && same 2xbf16 out.npz", 0, "[1.  2.5]"},
    {"iota 3 i8 -o /dev/stdout | same 3xi8 -", 0, "[0 1 2]"},
    {"iota 99999 i32 -o big.npz && same 99999xi32 big.npz && same 99999xi32 - <big.npz", 0, "99998]\nresult"},
    {"mkfifo pipe; iota 3 i8 -o pipe & same 3xi8 pipe && test -p pipe", 0, "[0 1 2]"},
    {": >real; ln -s real link; iota 3 i8 -o link && test -h link && same 3xi8 real", 0, "[0 1 2]"},
    {"echo 'func.func @main() { return }' | hlo run - -o out.npy", 2, "has 0 results"},
    {"iota 3 i8 -o absent/out.npz", 2, "absent/out.npz: cannot write the file"},
    {"mkdir d; echo old >d/out; (ulimit -f 8; iota 9999 i32 -o d/out); echo $? $(ls -A d) $(cat d/out)", 0,
     "2 out old\n"},
    {"(iota 999999 i32 -o -; echo status $? >&2) | true", 0, "status 2"},
    {"iota 3 i8 >&-", 2, "cannot write to standard output"},
};

static const shell_case errors[] = {
    {"sed s/x.1,/z,/ subtract.hlo >m; hlo check m", 2, "m:5:37: "},
    {"sed s/x.1,/z,/ subtract.hlo | hlo check -", 2,
     "\n    ROOT difference = f32[2] subtract(z, y.1)\n                                      ^\n"},
    {"sed s/x.1,/z,/ subtract.hlo | iconv -t UTF-16 | hlo check -", 2, "subtract(z, y.1)\n"},
    {"pad=$(printf %500s); sed \"s/x.1,/${pad}z,$pad/\" subtract.hlo | hlo check - 2>&1 | tail -n 2 | tr -s ' '", 0,
     " ... z, ...\n ^\n"},
    {"printf 'func.func @main() { \"a\\033[2J\\302\\233\"() : () -> () }' | hlo check - 2>e; "
     "test $? = 2 && LC_ALL=C tr -d ' -~\\n' <e | wc -c",
     0, "0\n"},
    {"hlo check absent subtract.hlo", 2, "subtract.hlo:\n  parameter 0: f32[2]"},
    {"hlo check subtract.hlo --entry nowhere", 2, "nowhere"},
    {"hlo check subtract.hlo --max-file-bytes 10", 2, "max_file_bytes"},
    {"yes | hlo check - --max-file-bytes 1M", 2, "max_file_bytes of 1048576"},
    {"iota 9 i8 --max-elements 8", 2, "--max-"},
    {"hlo run endless.hlo true --max-steps 1K", 2, "not done after --max-steps 1024"},
    {"timeout --preserve-status -s INT 1 \"$HLO\" run endless.hlo true -o out; echo $? $(ls out 2>&-).", 0, "130 .\n"},
    {"hlo run subtract.hlo [3e38,0] [-3e38,0] --check-nans", 1, "subtract.hlo:5:"},
    {"sed 's/f32/s32/; s/subtract(/divide(/' subtract.hlo | hlo run - [1,1] [1,0] --strict", 1, "<stdin>:5:"},
};

static const shell_case reports[] = {
    {"hlo check subtract.hlo | tr -d 0-9", 0, "  arena:  bytes\n"},
    {"same '?xf32' [1] >/dev/null; hlo check same.mlir", 0, "f32[?]\n  arena: depends"},
    {"hlo bench subtract.hlo --random 0 --seconds 0", 0, " 1 run, arena "},
    {"hlo bench subtract.hlo --random 0 --seconds 0.01 --json | sed 's/: [0-9][0-9.e+-]*/: N/g'", 0,
     "{\"min_seconds\": N, \"median_seconds\": N, \"runs\": N, \"arena_bytes\": N}\n"},
};

SHELL_TEST(usage)
SHELL_TEST(inputs)
SHELL_TEST(printing)
SHELL_TEST(outputs)
SHELL_TEST(errors)
SHELL_TEST(reports)

TESTS(command)
{
    ADD_TABLE_TEST(tc, usage_test, usage);
    ADD_TABLE_TEST(tc, inputs_test, inputs);
    ADD_TABLE_TEST(tc, printing_test, printing);
    ADD_TABLE_TEST(tc, outputs_test, outputs);
    ADD_TABLE_TEST(tc, errors_test, errors);
    ADD_TABLE_TEST(tc, reports_test, reports);
}
