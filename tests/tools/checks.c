#include "tools/shell.h"

#define EQ " 'check.expect_eq %a, %b : !t'"
#define ALMOST(bounds) " 'check.expect_almost_eq %a, %b" bounds " : !t'"
#define CLOSE(bounds) " 'check.expect_close %a, %b" bounds " : !t, !t'"
#define CALL(name) " 'stablehlo.custom_call @check." name "(%a, %b) : (!t, !t) -> ()'"
#define VERDICT " '%v = stablehlo.custom_call @check.eq(%a, %b) : (!t, !t) -> tensor<i1>'"

static const shell_case checks[] = {
    {"compare 2xf32 [0.0,1.0] [-0.0,1.0]" EQ, 0, "compare.mlir: 1 passed, 0 failed (1 check)\n"},
    {"compare 2x2xi32 [[1,2],[3,4]] [[1,2],[5,6]]" EQ, 1, "element [1, 0] is 3, expected 5"},
    {"compare i64 9007199254740993 9007199254740992" EQ, 1, "compare.mlir:4:3: "},
    {"compare f32 0x7FC00000 0x7FC00000" EQ, 1, "the value is nan, expected nan"},
    {"compare f32 0x7FC00000 0xFFC00001" ALMOST(""), 0, ""},
    {"compare f32 0x7F800000 0x7F800000" ALMOST(""), 0, ""},
    {"compare f32 0x7F800000 0xFF800000" ALMOST(""), 1, "inf, expected -inf"},
    {"compare f32 1.0 1.0005" ALMOST(""), 1, "within 0.0001"},
    {"compare f32 1.0 1.05" ALMOST(", tolerance = 0.1"), 0, ""},
    {"compare 'complex<f32>' '(1.0,2.0)' '(1.0,2.5)'" ALMOST(""), 1, "1+2j, expected 1+2.5j"},
    {"compare f32 1.0 1.0005" CALL("expect_almost_eq"), 0, ""},
    {"compare f32 1.0 1.002" CALL("expect_almost_eq"), 1, "within 0.001"},
    {"compare f32 1.0 1.00005" VERDICT, 0, ""},
    {"compare f32 1.0 1.0005" VERDICT, 1, "check.eq failed"},
    {"compare f32 0x3F800000 0x3F800001" CLOSE(""), 0, ""},
    {"compare f64 0x0000000000000001 0x8000000000000001" CLOSE(""), 1, "2 ulps apart; 0 to 1 allowed"},
    {"compare f16 1.0 1.0" CLOSE(", max_ulp_difference = 2, min_ulp_difference = 1"), 1, "0 ulps apart; 1 to 2"},
    {"compare f32 0x7F7FFFFF 0x7F800000" CLOSE(""), 1, "expected inf"},
    {"compare bf16 0x3F80 0x3F83" CALL("expect_close"), 0, ""},
    {"compare f4E2M1FN 1.0 -1.0" CALL("expect_close"), 1, "4 ulps apart"},
    {"compare f32 1.0 1.0 'stablehlo.custom_call @check.eq(%a) : (!t) -> ()'", 2, "takes a value and what"},
    {"compare f32 1.0 1.0" CALL("something_else"), 2, "check.something_else"},
    {"compare i8 1 2" EQ " >log 2>&1; hlo run compare.mlir", 1, "is 1, expected 2"},
};

/* The second of four parts fails, and the third is only a comment. */
#define PARTS                                                              \
    "compare i8 1 2" EQ " >log 2>&1; sed 's/<2>/<1>/' compare.mlir >good;" \
    "{ cat good; echo // -----; cat compare.mlir; printf '// -----\\n// none\\n // ----- \\r\\n'; cat good; } >all;"

static const shell_case parts[] = {
    {PARTS "hlo test all", 1, "all:10:3: "},
    {PARTS "hlo test good all", 1, "all: 2 passed, 1 failed (3 checks)\n"},
    {"echo 'a = f32[] custom-call(), custom_call_target=\"check.eq\"\nROOT b = f32[] custom-call(a), "
     "custom_call_target=\"mine\"' | hlo check - | grep cannot",
     0, "  valid, but libhlo cannot run it: line 2: it does not know the custom call 'mine'\n"},
    {PARTS "{ printf '\\376\\377'; iconv -t UTF-16BE all; } | hlo test -", 1, "<stdin>:10:3: "},
    {PARTS "hlo test absent all", 2, "all: 2 passed"},
    {"echo // ----- | hlo test -", 2, "empty"},
};

SHELL_TEST(checks)
SHELL_TEST(parts)

TESTS(checks)
{
    ADD_TABLE_TEST(tc, checks_test, checks);
    ADD_TABLE_TEST(tc, parts_test, parts);
}
