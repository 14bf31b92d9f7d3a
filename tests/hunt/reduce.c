/* What the reducer makes of faults that are buried in different ways. */
#include <stdio.h>
#include <stdlib.h>

#include "graph/emit.h"
#include "hunt/faulty.h"
#include "oracle/test_case.h"
#include "support/page.h"

/* A module from text, with arguments that count up from 1. */
static hlo_test_case *read_case(const char *text)
{
    hlo_test_case *c = hlo_test_case_new(NULL);
    hlo_diag diag = {0};

    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &c->module, &diag) == HLO_OK, "%s", diag.message);
    for (size_t i = 0; i < hlo_module_parameter_count(c->module); i++) {
        hlo_tensor port = hlo_module_parameter(c->module, i).tensor;
        port.dims = hlo_tensor_count(&port) == HLO_DYNAMIC ? (const int64_t[]){9} : port.dims;
        int32_t *elements = hlo_test_case_add_arg(c, hlo_shape_of_tensor(&port));
        for (int32_t k = 0; k < hlo_tensor_count(&port); k++)
            elements[k] = k + 1;
    }
    return c;
}

static hlo_test_case *reduce_case(const hlo_test_case *c, const hlo_backend *backend, const hlo_reduce_options *options)
{
    hlo_test_case *small;
    hlo_diag diag = {0};

    ck_assert_msg(hlo_reduce(c->module, c->args.at, c->args.count, backend, options, &small, NULL, &diag) == HLO_OK,
                  "%s", diag.message);
    return small;
}

#define ADD "HloModule m\nadd { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"
#define REMAINDER "integer_remainder_is_never_negative"

/* The reduced module, as HLO text, must hold `expected`. */
static const struct {
    const char *fault, *module;
    size_t ops;
    const char *expected;
} burials[] = {
    /* The fault needs the real values, and only the last of them. */
    {REMAINDER,
     ADD "ENTRY e { x = s32[40] parameter(0) k = s32[] constant(39) b = s32[40] broadcast(k), dimensions={}\n"
         "d = s32[40] subtract(b, x) r = s32[40] remainder(d, b) ROOT n = s32[40] negate(r) }",
     1, "s32[1] remainder"},
    /* It shows in the 20th iteration of a loop over a tuple. */
    {REMAINDER,
     ADD "more { s = (s32[], s32[]) parameter(0) i = s32[] get-tuple-element(s), index=0 n = s32[] constant(-2)\n"
         "ROOT c = pred[] compare(i, n), direction=GT }\n"
         "step { s = (s32[], s32[]) parameter(0) i = s32[] get-tuple-element(s), index=0 one = s32[] constant(1)\n"
         "j = s32[] subtract(i, one) k = s32[] constant(7) r = s32[] remainder(i, k) ROOT t = (s32[], s32[]) tuple(j, "
         "r) }\n"
         "ENTRY e { x = s32[] parameter(0) k = s32[] constant(18) t = (s32[], s32[]) tuple(k, x)\n"
         "ROOT w = (s32[], s32[]) while(t), condition=more, body=step }",
     2, "s32[] remainder"},
    /* In a call in a branch, behind a tuple parameter. */
    {REMAINDER,
     ADD "inner { x = s32[6] parameter(0) n = s32[6] negate(x) s = s32[6] add(x, x) ROOT r = s32[6] remainder(n, s) }\n"
         "no { ROOT x = s32[6] parameter(0) } yes { x = s32[6] parameter(0) ROOT c = s32[6] call(x), to_apply=inner }\n"
         "ENTRY e { p = (s32[], s32[6]) parameter(0) i = s32[] get-tuple-element(p), index=0 x = s32[6] "
         "get-tuple-element(p), index=1\n"
         "ROOT c = s32[6] conditional(i, x, x), branch_computations={no, yes} }",
     1, "s32[1] remainder"},
    {REMAINDER,
     "func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> { %n = stablehlo.negate %x : tensor<?xi32>\n"
     "%s = stablehlo.add %x, %x : tensor<?xi32> %r = stablehlo.remainder %n, %s : tensor<?xi32> return %r : "
     "tensor<?xi32> }",
     1, "s32[1] remainder"},
    /* Shapes shrink as far as the fault allows, each axis by itself. */
    {"reduce_drops_ragged_tail",
     ADD "ENTRY e { x = s32[50,3,50] parameter(0) z = s32[] constant(0) ROOT r = s32[50,3] reduce(x, z), "
         "dimensions={2}, to_apply=add }",
     3, "s32[1,1,17] parameter"},
    {"concatenate_drops_unit_dimension",
     ADD "ENTRY e { x = s32[10,2] parameter(0) y = s32[10,1] parameter(1) ROOT c = s32[10,3] concatenate(x, y), "
         "dimensions={1} }",
     1, "s32[1,2] concatenate"},
    {"dot_drops_odd_last_term",
     ADD "ENTRY e { x = s32[33,33] parameter(0) y = s32[33,33] parameter(1)\n"
         "ROOT d = s32[33,33] dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0} }",
     1, "s32[1,9] parameter"},
    /* Both ops must stay, and their attributes must follow the shapes. */
    {"slices_merge_without_the_stride",
     ADD
     "ENTRY e { x = s32[8,64] parameter(0) n = s32[8,64] negate(x) a = s32[8,32] slice(n), slice={[0:8], [0:64:2]}\n"
     "ROOT b = s32[4,20] slice(a), slice={[2:6], [5:25]} }",
     2, "s32[1,3] parameter"},
    /* The loop has to stay, so it is cut down from within. */
    {"loop_swaps_in_place",
     "!t = tensor<5xi32> !i = tensor<i32> func.func @main(%a: !t) -> !t { %z = stablehlo.constant dense<0> : !i\n"
     "%b = stablehlo.negate %a : !t %w:3 = stablehlo.while(%i = %z, %x = %a, %y = %b) : !i, !t, !t\n"
     "cond { %n = stablehlo.constant dense<2> : !i %c = stablehlo.compare LT, %i, %n : (!i, !i) -> tensor<i1> "
     "stablehlo.return %c : tensor<i1> }\n"
     "do { %one = stablehlo.constant dense<1> : !i %j = stablehlo.add %i, %one : !i %k = stablehlo.abs %j : !i\n"
     "%l = stablehlo.multiply %k, %one : !i stablehlo.return %l, %y, %x : !i, !t, !t } return %w#1 : !t }",
     6, "s32[1] parameter"},
};

START_TEST(buried_fault_is_laid_bare)
{
    faulty f = {.fault = fault_named(burials[_i].fault)};
    hlo_backend backend = faulty_backend(&f);
    hlo_test_case *given = read_case(burials[_i].module), *small = reduce_case(given, &backend, NULL);
    page printed = {.size = 0};

    ck_assert_int_eq(hlo_module_print(small->module, HLO_PRINT_HLO, write_page, &printed, NULL), HLO_OK);
    ck_assert_msg(hlo_test_case_op_count(small) <= burials[_i].ops && strstr(printed.text, burials[_i].expected),
                  "%.3000s", printed.text);
    hlo_test_case_free(given);
    hlo_test_case_free(small);
    faulty_release(&f);
}
END_TEST

/* Each op takes the one before and an earlier one. The two ops of the fault lie far apart. */
static hlo_test_case *make_haystack(int op_count)
{
    static const hlo_opcode codes[] = {HLO_OP_ADD, HLO_OP_XOR, HLO_OP_SUBTRACT};
    hlo_test_case *c = read_case("HloModule m ENTRY e { ROOT x = s32[12] parameter(0) }");
    hlo_builder *b = hlo_builder_new(NULL);
    hlo_shape shape = hlo_shape_of_tensor(&c->args.at[0]);
    hlo_value *values = calloc((size_t)op_count, sizeof *values), start = 0, inner = 0;

    hlo_begin_function(b, "main");
    values[0] = hlo_parameter(b, hlo_shape_type(b, shape), NULL);
    for (int i = 1; i < op_count; i++) {
        hlo_value other = i % 5 ? values[(i * 7919 + 13) % 1009 % i] : hlo_emit_int(b, HLO_S32, i);
        other = hlo_emit_broadcast(b, other, shape, HLO_NO_LIST);
        if (i == op_count / 3) {
            start = hlo_emit_int(b, HLO_S32, 4);
            inner =
                hlo_build(b, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(values[i - 1], start), &HLO_INTS("slice_sizes", 3), 1);
        }
        if (i == op_count / 5 * 4) {
            hlo_value outer =
                hlo_build(b, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(inner, start), &HLO_INTS("slice_sizes", 1), 1);
            other = hlo_emit_broadcast(b, outer, shape, (hlo_list){(const int64_t[]){0}, 1});
        }
        values[i] = hlo_emit_binary(b, codes[i % 3], values[i - 1], other);
    }
    hlo_module_free(c->module);
    ck_assert_int_eq(hlo_builder_finish(b, hlo_end_function(b, &values[op_count - 1], 1), &c->module, NULL), HLO_OK);
    free(values);
    return c;
}

START_TEST(five_thousand_ops_take_few_runs)
{
    faulty f = {.fault = fault_named("dynamic_slices_clamp_once")};
    hlo_backend backend = faulty_backend(&f);
    hlo_test_case *given = make_haystack(3600), *small = reduce_case(given, &backend, NULL);

    ck_assert_uint_ge(hlo_test_case_op_count(given), 5000);
    ck_assert_uint_le(hlo_test_case_op_count(small), 3);
    ck_assert_uint_le(f.runs, 300);
    hlo_test_case_free(given);
    hlo_test_case_free(small);
    faulty_release(&f);
}
END_TEST

/* Refuses a module with a remainder in one way, and any other with a negate in another; but only every third time. */
static hlo_status refuse_at_times(void *runs, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                  hlo_reply *reply, hlo_diag *diag)
{
    (void)args;
    (void)arg_count;
    (void)diag;
    reply->outcome = HLO_BACKEND_COMPILED;
    for (size_t i = ++*(int *)runs % 3 ? SIZE_MAX : 1; i < module->store.instrs.count && reply->code != 2; i++) {
        hlo_opcode op = (hlo_opcode)module->store.instrs.at[i].op;
        if (op == HLO_OP_REMAINDER || op == HLO_OP_NEGATE)
            *reply =
                (hlo_reply){HLO_BACKEND_REFUSED, .message = hlo_ops[op].name, .code = op == HLO_OP_REMAINDER ? 2 : 1};
    }
    return HLO_OK;
}

START_TEST(flaky_refusal_stays_the_same_one)
{
    int runs = 0;
    hlo_backend backend = {refuse_at_times, &runs};
    hlo_test_case *given = read_case(burials[0].module), *small;
    hlo_reduce_options options = {.size = sizeof options, .repeats = 3};
    hlo_failure failure;
    char cause[40];

    ck_assert_int_eq(hlo_reduce(given->module, NULL, 0, &backend, NULL, &small, NULL, NULL), HLO_FAILED);
    ck_assert_int_eq(hlo_reduce(given->module, NULL, 0, &backend, &options, &small, &failure, NULL), HLO_OK);
    hlo_name_cause(small, &failure, cause, sizeof cause);
    ck_assert_str_eq(cause, "refusal-int-remainder");
    ck_assert(failure.code == 2 && small->args.count == 0);
    hlo_test_case_free(small);

    options.max_runs = 4;
    runs = 0;
    ck_assert_int_eq(hlo_reduce(given->module, NULL, 0, &backend, &options, &small, NULL, NULL), HLO_OK);
    ck_assert_int_eq(runs, 4);
    hlo_test_case_free(small);
    ck_assert_int_eq(hlo_reduce(given->module, &HLO_TENSOR(HLO_S32, &runs, 1), 1, &backend, NULL, &small, NULL, NULL),
                     HLO_INVALID);
    hlo_test_case_free(given);
}
END_TEST

START_TEST(a_failure_in_the_dead_code_of_a_region_is_kept)
{
    int runs = 0;
    hlo_test_case *given = read_case("HloModule m f { a = s32[4] parameter(0) dead = s32[4] remainder(a, a) "
                                     "ROOT b = s32[4] add(a, a) } "
                                     "ENTRY e { x = s32[4] parameter(0) ROOT y = s32[4] call(x), to_apply=f }");
    hlo_test_case *small = reduce_case(given, &(hlo_backend){refuse_at_times, &runs},
                                       &(hlo_reduce_options){.size = sizeof(hlo_reduce_options), .repeats = 3});
    size_t remainders = 0;

    for (size_t i = 1; i < small->module->store.instrs.count; i++)
        remainders += small->module->store.instrs.at[i].op == HLO_OP_REMAINDER;
    ck_assert_uint_eq(remainders, 1);
    hlo_test_case_free(given);
    hlo_test_case_free(small);
}
END_TEST

/* Evaluates every candidate, and crashes on those with at least `least` ops, so that all edits get their turn. */
typedef struct {
    faulty reference;
    size_t least;
} picky;

static hlo_status crash_if_large(void *user, const hlo_module *module, const hlo_tensor *args, size_t arg_count,
                                 hlo_reply *reply, hlo_diag *diag)
{
    picky *p = user;
    hlo_backend backend = faulty_backend(&p->reference);

    HLO_TRY(backend.run(backend.user, module, args, arg_count, reply, diag));
    reply->outcome = module->store.instrs.count > p->least ? HLO_BACKEND_CRASHED : HLO_BACKEND_COMPILED;
    return HLO_OK;
}

START_TEST(every_candidate_of_generated_modules_runs)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        hlo_test_case *given;
        ck_assert_int_eq(hlo_generate(NULL, seed, NULL, &given, NULL), HLO_OK);

        picky p = {.least = hlo_test_case_op_count(given) / 2};
        hlo_test_case *small = reduce_case(given, &(hlo_backend){crash_if_large, &p},
                                           &(hlo_reduce_options){.size = sizeof(hlo_reduce_options), .max_runs = 60});
        ck_assert_uint_ge(hlo_test_case_op_count(small), p.least);
        hlo_test_case_free(given);
        hlo_test_case_free(small);
        faulty_release(&p.reference);
    }
}
END_TEST

TESTS(reduce)
{
    ADD_TABLE_TEST(tc, buried_fault_is_laid_bare, burials);
    tcase_add_test(tc, five_thousand_ops_take_few_runs);
    tcase_add_test(tc, flaky_refusal_stays_the_same_one);
    tcase_add_test(tc, a_failure_in_the_dead_code_of_a_region_is_kept);
    tcase_add_test(tc, every_candidate_of_generated_modules_runs);
}
