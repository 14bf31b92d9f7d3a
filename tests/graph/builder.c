/* Misusing the public builder gives an error that says what went wrong. */
#include <string.h>

#include <hlo/hlo.h>

#include "support/suite.h"

/* The builder has a function open, whose parameter is `x`, an f32[2]. Each case gives what the function returns. */
#define MISUSE(name, ...)                              \
    static hlo_value name(hlo_builder *b, hlo_value x) \
    {                                                  \
        (void)b;                                       \
        (void)x;                                       \
        return __VA_ARGS__;                            \
    }

MISUSE(sound, hlo_op(b, "add", HLO_VALUES(x, x), NULL, 0))
MISUSE(unknown_op, hlo_op(b, "frobnicate", &x, 1, NULL, 0))
MISUSE(internal_op, hlo_op(b, "hlo.jump", NULL, 0, NULL, 0))
MISUSE(too_few, hlo_op(b, "add", &x, 1, NULL, 0))
MISUSE(no_operands, hlo_op(b, "add", NULL, 2, NULL, 0))
MISUSE(foreign_value, hlo_op(b, "negate", HLO_VALUES(x + 100), NULL, 0))
MISUSE(foreign_type, hlo_parameter(b, 12345, NULL))
MISUSE(foreign_region, hlo_op(b, "call", &x, 1, &HLO_REGIONS(99), 1))
MISUSE(recursion, hlo_op(b, "call", &x, 1, &HLO_REGIONS(1), 1))
MISUSE(unknown_attr, hlo_op(b, "negate", &x, 1, &HLO_INTS("colour", 1), 1))
MISUSE(missing_attr, hlo_op(b, "compare", HLO_VALUES(x, x), NULL, 0))
MISUSE(unknown_word, hlo_op(b, "compare", HLO_VALUES(x, x), &HLO_TEXT("comparison_direction", "UP"), 1))
MISUSE(undeclared, hlo_op(b, "reshape", &x, 1, NULL, 0))
MISUSE(negative_size, hlo_parameter(b, hlo_tensor_type(b, HLO_F32, 1, (int64_t[]){-5}), NULL))
MISUSE(short_constant, hlo_constant(b, hlo_type_of(b, x), "abc", 3))

static hlo_value left_open(hlo_builder *b, hlo_value x)
{
    hlo_begin_function(b, NULL);
    return x;
}

static hlo_value closed_twice(hlo_builder *b, hlo_value x)
{
    hlo_end_function(b, &x, 1);
    return x;
}

static hlo_value first_error_sticks(hlo_builder *b, hlo_value x)
{
    too_few(b, x);
    return unknown_op(b, x);
}

static hlo_value escaping_value(hlo_builder *b, hlo_value x)
{
    hlo_begin_function(b, NULL);

    hlo_value inner = sound(b, x);
    hlo_end_function(b, &inner, 1);
    return inner;
}

static const struct {
    hlo_value (*build)(hlo_builder *b, hlo_value x);
    const char *message; /* NULL for success */
} cases[] = {
    {sound, NULL},
    {unknown_op, "frobnicate"},
    {internal_op, "hlo.jump"},
    {too_few, "takes 2 operands, not 1"},
    {no_operands, "operands are missing"},
    {foreign_value, "not a value of this builder"},
    {foreign_type, "not a type"},
    {foreign_region, "not a function of this builder"},
    {recursion, "cannot call itself"},
    {unknown_attr, "colour"},
    {missing_attr, "comparison_direction"},
    {unknown_word, "UP"},
    {undeclared, "must be declared"},
    {negative_size, "-5"},
    {short_constant, "takes 8 bytes, not 3"},
    {left_open, "still open"},
    {closed_twice, "no function is open"},
    {first_error_sticks, "takes 2 operands"},
    {escaping_value, "outside the function that defines it"},
};

START_TEST(misuse)
{
    hlo_builder *b = hlo_builder_new(NULL);
    hlo_module *module = NULL;
    hlo_diag diag = {0};

    hlo_begin_function(b, "main");

    hlo_value result = cases[_i].build(b, hlo_parameter(b, hlo_tensor_type(b, HLO_F32, 1, (int64_t[]){2}), "x"));
    hlo_status status = hlo_builder_finish(b, hlo_end_function(b, &result, 1), &module, &diag);
    if (cases[_i].message)
        ck_assert_msg(status != HLO_OK && !module && strstr(diag.message, cases[_i].message), "got: %s", diag.message);
    else
        ck_assert(status == HLO_OK && hlo_module_result(module, 0).tensor.dims[0] == 2);
    hlo_module_free(module);
}
END_TEST

START_TEST(no_builder)
{
    hlo_module *module = NULL;

    hlo_begin_function(NULL, NULL);

    hlo_value result = sound(NULL, hlo_parameter(NULL, hlo_tensor_type(NULL, HLO_F32, 0, NULL), NULL));
    ck_assert_int_eq(hlo_builder_finish(NULL, hlo_end_function(NULL, &result, 1), &module, NULL), HLO_NO_MEMORY);
}
END_TEST

TESTS(builder)
{
    ADD_TABLE_TEST(tc, misuse, cases);
    tcase_add_test(tc, no_builder);
}
