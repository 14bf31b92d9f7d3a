/* hlo_diff and its kin, against backends whose fault is known. */
#include "judge/support.h"

#define CHAIN                                                                                                     \
    "x = f32[4] parameter(0); a = f32[4] exponential(x); b = f32[4] add(a, x); n = f32[4] negate(b); c = f32[4] " \
    "cosine(a); m = f32[4] multiply(n, c); f32[4] tanh(m)"

/* Counts up from 1, so that taking `abs` for `sign` goes wrong in iteration 1 and not before. */
#define NESTED                                                                                          \
    "!t = tensor<i32> func.func @main(%x: tensor<4xf32>) -> !t {\n"                                     \
    "%zero = stablehlo.constant dense<0> : !t %one = stablehlo.constant dense<1> : !t\n"                \
    "%end = stablehlo.constant dense<5> : !t\n"                                                         \
    "%loop:2 = stablehlo.while(%i = %one, %total = %zero) : !t, !t cond {\n"                            \
    "%go = stablehlo.compare LT, %i, %end : (!t, !t) -> tensor<i1> stablehlo.return %go : tensor<i1>\n" \
    "} do { %branch = \"stablehlo.case\"(%i) ({ stablehlo.return %total : !t }, {\n"                    \
    "%size = stablehlo.abs %i : !t loc(\"model.py\":12:3)\n"                                            \
    "%sum = stablehlo.add %total, %size : !t stablehlo.return %sum : !t }) : (!t) -> !t\n"              \
    "%next = stablehlo.add %i, %one : !t stablehlo.return %next, %branch : !t, !t }\n"                  \
    "return %loop#1 : !t }"

/* The last conversion hides any small error in what comes before it. */
#define ROUNDED                                                                                                      \
    "x = f32[4] parameter(0); a = f32[4] exponential(x); k = f32[4] constant({3, 3, 3, 3}); m = f32[4] multiply(a, " \
    "k); bf16[4] convert(m)"

/* The logistic map doubles an error in each iteration, so after 60 nothing is known of the result. */
#define CHAOS(iterations)                                                                                            \
    "!t = tensor<4xf32> !i = tensor<i32> func.func @main(%x: !t) -> !t {\n"                                          \
    "%zero = stablehlo.constant dense<0> : !i %start = stablehlo.logistic %x : !t\n"                                 \
    "%loop:2 = stablehlo.while(%i = %zero, %y = %start) : !i, !t cond { %end = stablehlo.constant dense<" iterations \
    "> : !i\n"                                                                                                       \
    "%go = stablehlo.compare LT, %i, %end : (!i, !i) -> tensor<i1> stablehlo.return %go : tensor<i1>\n"              \
    "} do { %one = stablehlo.constant dense<1> : !i %rate = stablehlo.constant dense<31.0> : !t\n"                   \
    "%yy = stablehlo.multiply %y, %y : !t %less = stablehlo.subtract %y, %yy : !t\n"                                 \
    "%scaled = stablehlo.multiply %less, %rate : !t %eight = stablehlo.constant dense<8.0> : !t\n"                   \
    "%grown = stablehlo.divide %scaled, %eight : !t\n"                                                               \
    "%next = stablehlo.add %i, %one : !i stablehlo.return %next, %grown : !i, !t } return %loop#1 : !t }"

static float x_data[] = {0.5F, -1, 2, 0.25F};
static const hlo_tensor x = {HLO_F32, 1, (const int64_t[]){4}, x_data};

static const struct {
    const char *snippet;
    misreader fault;
    const char *found;
} faults[] = {
    {CHAIN, {"stablehlo.sine", .to = "stablehlo.cosine"}, "none"},
    {CHAIN, {"stablehlo.negate", .to = "stablehlo.abs"}, "n"},
    {CHAIN, {"stablehlo.exponential", .to = "stablehlo.logistic"}, "a"},
    {CHAIN, {"stablehlo.tanh", .to = "stablehlo.sine"}, "result"},
    {CHAIN, {"stablehlo.multiply", "stablehlo.divide", .only_with = "stablehlo.negate"}, "m with n"},
    {CHAIN, {"stablehlo.cosine", .fails_as = HLO_BACKEND_CRASHED}, "c"},
    {CHAIN, {"stablehlo.add", .fails_as = HLO_BACKEND_HUNG}, "b"},
    {CHAIN, {"stablehlo.tanh", .fails_as = HLO_BACKEND_REFUSED, .only_with = "stablehlo.add"}, "result with b"},
    {NESTED, {"stablehlo.abs", .to = "stablehlo.sign"}, "size model.py:12 in branch in loop 1"},
    {NESTED, {"stablehlo.abs", .fails_as = HLO_BACKEND_CRASHED}, "size model.py:12 in branch in loop 0"},
    {NESTED, {"direction LT", .to = "direction LE"}, "go in loop 4"},
    {NESTED, {"stablehlo.while", .fails_as = HLO_BACKEND_CRASHED}, "loop"},
    {ROUNDED, {"3.0", .to = "3.0001"}, "m"},
    {CHAOS("60"), {"8.0", .to = "8.001"}, "grown in loop 0"},
};

static void describe(const hlo_finding *finding, char *text, size_t size)
{
    if (finding->culprit)
        hlo_append(text, size, "%s", finding->culprit->name);
    else
        hlo_append(text, size, "%s", finding->is_fault ? "somewhere" : "none");
    if (finding->culprit && *finding->culprit->source)
        hlo_append(text, size, " %s", finding->culprit->source);
    if (finding->needs_others)
        hlo_append(text, size, " with %s", finding->first ? finding->first->name : "others");
    for (const hlo_enclosure *around = finding->within; around; around = around->outer) {
        hlo_append(text, size, " in %s", around->instruction.name);
        if (around->iteration >= 0)
            hlo_append(text, size, " %d", (int)around->iteration);
    }
}

START_TEST(names_the_culprit)
{
    misreader fault = faults[_i].fault;
    hlo_backend backend = misreading_backend(&fault);
    hlo_module *module = module_of(faults[_i].snippet, NULL);
    hlo_finding *finding, *again;
    char text[200] = "";

    ck_assert_int_eq(hlo_diff(module, &x, 1, &backend, NULL, &finding, NULL), HLO_OK);
    hlo_module_free(module);
    describe(finding, text, sizeof text);
    ck_assert_str_eq(text, faults[_i].found);
    ck_assert_int_eq(finding->outcome, fault.fails_as);
    if (finding->is_fault) {
        size_t count;
        const hlo_tensor *args = hlo_test_case_args(finding->cut, &count);
        ck_assert_int_eq(hlo_diff(hlo_test_case_module(finding->cut), args, count, &backend, NULL, &again, NULL),
                         HLO_OK);
        ck_assert_msg(again->is_fault, "the cut does not show the fault");
        hlo_finding_free(again);
    }
    hlo_finding_free(finding);
    misreader_release(&fault);
}
END_TEST

static int end_at_an_instruction(void *user, const hlo_judge_progress *progress)
{
    (void)user;
    return progress->instruction == 3;
}

/* The backend has no fault in these, or none that shows in its results. */
static const struct {
    const char *snippet;
    misreader backend;
    hlo_diff_options options;
    hlo_ruling of_results, ruling;
    const char *reason;
} rulings[] = {
    {CHAIN, {"absent", .to = ""}, {0}, HLO_RIGHT, HLO_RIGHT, ""},
    {ROUNDED, {"3.0", .to = "3.0001"}, {0}, HLO_RIGHT, HLO_WRONG, ""},
    {ROUNDED, {"3.0", .to = "3.0001"}, {.skips_locating = 1}, HLO_RIGHT, HLO_RIGHT, ""},
    {CHAOS("60"), {"absent", .to = ""}, {.skips_locating = 1}, HLO_INCONCLUSIVE, HLO_INCONCLUSIVE, "almost any values"},
    {CHAOS("60"), {"absent", .to = ""}, {0}, HLO_INCONCLUSIVE, HLO_RIGHT, ""},
    /* A last place off in a division is right. The loop then lacks the reference's bits, and its iterations settle it.
     */
    {CHAOS("60"), {"8.0", .to = "8.000001"}, {0}, HLO_INCONCLUSIVE, HLO_RIGHT, ""},
    {CHAOS("200"),
     {"8.0", .to = "8.000001"},
     {0},
     HLO_INCONCLUSIVE,
     HLO_INCONCLUSIVE,
     "too long to judge every iteration"},
    {CHAIN, {"return %a,", .fails_as = HLO_BACKEND_CRASHED}, {0}, HLO_RIGHT, HLO_INCONCLUSIVE, "failed (on purpose)"},
    {CHAIN,
     {"absent", .to = ""},
     {.judge = &(const hlo_judge_options){sizeof(hlo_judge_options), .progress = end_at_an_instruction}},
     HLO_RIGHT,
     HLO_INCONCLUSIVE,
     "time ran out"},
};

START_TEST(rules_on_results_and_instructions)
{
    misreader fault = rulings[_i].backend;
    hlo_backend backend = misreading_backend(&fault);
    hlo_diff_options options = rulings[_i].options;
    hlo_module *module = module_of(rulings[_i].snippet, NULL);
    hlo_finding *finding;

    options.size = sizeof options;
    ck_assert_int_eq(hlo_diff(module, &x, 1, &backend, &options, &finding, NULL), HLO_OK);
    ck_assert_int_eq(hlo_verdict_ruling(finding->verdict), rulings[_i].of_results);
    ck_assert_msg(finding->ruling == rulings[_i].ruling && strstr(finding->reason, rulings[_i].reason), "%d: %s",
                  (int)finding->ruling, finding->reason);
    ck_assert_int_eq(finding->is_fault, finding->ruling == HLO_WRONG);
    hlo_finding_free(finding);
    hlo_module_free(module);
    misreader_release(&fault);
}
END_TEST

/* x * x - 1 of 1 + 2^-12, from afar: the backend shows the rounded square, and may have used the exact one. */
static const struct {
    float difference;
    hlo_ruling ruling;
} fusions[] = {{0x1p-11F, HLO_RIGHT}, {0x1p-11F + 0x1p-24F, HLO_RIGHT}, {0x1p-11F + 0x1p-19F, HLO_WRONG}};

START_TEST(allows_for_fusion)
{
    hlo_module *module = module_of(
        "x = f32[] parameter(0); p = f32[] multiply(x, x); d = f32[] subtract(p, f32[] 1); f32[] sign(d)", NULL);
    float values[] = {1 + 0x1p-12F, 1 + 0x1p-11F, fusions[_i].difference, 1};
    hlo_tensor tensors[HLO_COUNT(values)];
    hlo_finding *finding;

    for (size_t i = 0; i < HLO_COUNT(values); i++)
        tensors[i] = (hlo_tensor){HLO_F32, 0, NULL, &values[i]};
    ck_assert_int_eq(hlo_diff_replies(module, tensors, 1, &(hlo_reply){.results = &tensors[3], .result_count = 1},
                                      &(hlo_reply){.results = &tensors[1], .result_count = 3}, NULL, &finding, NULL),
                     HLO_OK);
    ck_assert_int_eq(finding->ruling, fusions[_i].ruling);
    ck_assert_str_eq(finding->culprit ? finding->culprit->name : "", fusions[_i].ruling == HLO_WRONG ? "d" : "");
    hlo_finding_free(finding);
    hlo_module_free(module);
}
END_TEST

/* Without a backend to ask, a loop is not entered, and a fused fault lies at the result. */
static const struct {
    size_t fault;
    const char *found;
} from_afar[] = {{0, "none"}, {1, "n"}, {2, "a"}, {4, "result with others"}, {5, "somewhere"}, {8, "loop"}};

START_TEST(names_the_culprit_from_replies)
{
    misreader fault[] = {faults[from_afar[_i].fault].fault, faults[from_afar[_i].fault].fault};
    hlo_module *module = module_of(faults[from_afar[_i].fault].snippet, NULL);
    hlo_reply replies[2] = {{0}};
    hlo_test_case *exposed;
    hlo_finding *finding;
    char text[200] = "";

    ck_assert_int_eq(hlo_expose_values(module, &x, 1, &exposed, NULL), HLO_OK);
    for (int k = 0; k < 2; k++)
        ck_assert_int_eq(misreading_backend(&fault[k]).run(&fault[k], k ? hlo_test_case_module(exposed) : module, &x, 1,
                                                           &replies[k], NULL),
                         HLO_OK);
    ck_assert_int_eq(hlo_diff_replies(module, &x, 1, &replies[0], &replies[1], NULL, &finding, NULL), HLO_OK);
    describe(finding, text, sizeof text);
    ck_assert_str_eq(text, from_afar[_i].found);
    hlo_finding_free(finding);
    hlo_test_case_free(exposed);
    hlo_module_free(module);
    misreader_release(&fault[0]);
    misreader_release(&fault[1]);
}
END_TEST

#define FUSED                                                                                                      \
    "HloModule m f { p = f32[4] parameter(0) q = f32[4] abs(p) ROOT r = f32[4] floor(q) } ENTRY e { x = f32[4] "   \
    "parameter(0) d = f32[4] add(x, x) t = (f32[4], f32[4]) tuple(x, d) g = f32[4] get-tuple-element(t), index=1 " \
    "u = f32[4] fusion(g), kind=kLoop, calls=f ROOT v = f32[4] negate(u) }"

static const struct {
    const char *snippet, *name;
    uint32_t line;
    size_t ops, args;
    double last; /* the first element of the last argument */
} cuts[] = {{FUSED, "u", 0, 3, 1, 1}, {FUSED, "%r", 0, 1, 1, 1}, {FUSED, "g", 0, 1, 2, 1}, {NESTED, NULL, 7, 1, 1, 1}};

START_TEST(cuts_with_real_operands)
{
    hlo_module *module = module_of(cuts[_i].snippet, NULL);
    hlo_test_case *cut;
    size_t count;
    double elements[4];

    ck_assert_int_eq(hlo_cut_out(module, &x, 1, "absent", 0, NULL, &cut, NULL), HLO_INVALID);
    ck_assert_int_eq(hlo_cut_out(module, &x, 1, cuts[_i].name, cuts[_i].line, NULL, &cut, NULL), HLO_OK);
    hlo_module_free(module);

    const hlo_tensor *last = hlo_test_case_args(cut, &count) + cuts[_i].args - 1;
    ck_assert_uint_eq(hlo_test_case_op_count(cut), cuts[_i].ops);
    ck_assert_uint_eq(count, cuts[_i].args);
    ck_assert_int_eq(hlo_tensor_convert(last, &(hlo_tensor){HLO_F64, last->rank, last->dims, elements}, NULL), HLO_OK);
    ck_assert(elements[0] == cuts[_i].last);
    hlo_test_case_free(cut);
}
END_TEST

TESTS(locate)
{
    tcase_set_timeout(tc, 60);
    ADD_TABLE_TEST(tc, names_the_culprit, faults);
    ADD_TABLE_TEST(tc, rules_on_results_and_instructions, rulings);
    ADD_TABLE_TEST(tc, allows_for_fusion, fusions);
    ADD_TABLE_TEST(tc, names_the_culprit_from_replies, from_afar);
    ADD_TABLE_TEST(tc, cuts_with_real_operands, cuts);
}
