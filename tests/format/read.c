#include <string.h>

#include <hlo/hlo.h>

#include "base/memory.h"
#include "format/text.h"
#include "support/suite.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define MLIR "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }"
#define HLO "ENTRY main { ROOT x = f32[] parameter(0) }"
#define LONG_LINE "0123456789012345678901234567890123456789012345678901234567890123456789"

static const struct {
    const char *name, *bytes;
    size_t size;
    const char *clean;
} saved[] = {
    {"byte-order mark", BYTES("\xef\xbb\xbfx"), "x"},
    {"line ends", BYTES("a\r\nb\rc\r\r\nd\r\re"), "a\nb\nc\nd\n\ne"},
    {"a change after plain text", BYTES(LONG_LINE LONG_LINE "\r\n" LONG_LINE), LONG_LINE LONG_LINE "\n" LONG_LINE},
    {"spaces", BYTES("x\xc2\xa0y\xe2\x80\xafz\xe3\x80\x80w"), "x y z w"},
    {"zero-width characters", BYTES("x\xe2\x80\x8by\xe2\x81\xa0z"), "xyz"},
    {"letters stay", BYTES("\xc3\xa0 \xe6\x95\xa0 \xe9t\xe9"), "\xc3\xa0 \xe6\x95\xa0 \xe9t\xe9"},
    {"terminator", BYTES("x\n\0"), "x\n"},
    {"UTF-16LE", BYTES("\xff\xfex\0\r\0\n\0\xe9\0\xa0\0"), "x\n\xc3\xa9 "},
    {"UTF-16BE", BYTES("\xfe\xff\0x\xd8\x3d\xde\0"), "x\xf0\x9f\x98\x80"},
    {"bytes of no known encoding stay", BYTES("x\xa0y\xadz"), "x\xa0y\xadz"},
    {"fence with prose", BYTES("It fails:\n```mlir\n" MLIR "\n```\nWhy?"), "\n\n" MLIR "\n"},
    {"fence among others", BYTES("```py\nimport jax\n```\n ~~~\n" HLO "\n ~~~\n```\n1\n```"), "\n\n\n\n" HLO "\n"},
    {"fence left open", BYTES("```\n" HLO), "\n" HLO},
    {"fence never opened", BYTES(HLO "\n```\nWhy?"), HLO "\n"},
    {"backquotes in a comment", BYTES("// ```\n" HLO), "// ```\n" HLO},
};

START_TEST(text_is_cleaned)
{
    hlo_config config = hlo_config_resolve(NULL);
    hlo_source file = {&config, saved[_i].bytes, saved[_i].size, NULL};
    char *text;
    size_t size;

    ck_assert_int_eq(hlo_clean_text(&file, &text, &size, NULL), HLO_OK);
    ck_assert_msg(!strcmp(text, saved[_i].clean) && size == strlen(text), "%s: got '%s'", saved[_i].name, text);
    hlo_release(&config, text);
}
END_TEST

static const char *const modules[] = {
    MLIR,
    "// HloModule in a comment\nmodule { " MLIR " }",
    "#loc = loc(unknown)\n" MLIR,
    "\n\nHloModule m\n" HLO,
    "/* module */ " HLO,
    "%unused (a: f32[]) -> f32[] { ROOT %a = f32[] parameter(0) }\n" HLO,
    "\xef\xbb\xbf```\r\nHloModule\xc2\xa0m\r\n" HLO "\r\n```\r\n",
};

START_TEST(form_is_recognized)
{
    hlo_module *module;
    hlo_diag diag;

    ck_assert_msg(hlo_module_read(NULL, modules[_i], strlen(modules[_i]), NULL, &module, &diag) == HLO_OK, "%s",
                  diag.message);
    ck_assert_int_eq(hlo_module_parameter(module, 0).tensor.dtype, HLO_F32);
    hlo_module_free(module);
}
END_TEST

static const struct {
    const char *bytes;
    size_t size;
    uint32_t line;
    const char *cause;
} refused[] = {
    {BYTES(""), 0, "empty"},
    {BYTES(" \n// nothing\n"), 0, "empty"},
    {BYTES("# A model\nimport jax\n"), 2, "Python script"},
    {BYTES("{ lambda ; a:f32[]. let b = sin a in (b,) }"), 1, "jaxpr"},
    {BYTES("'module @jit_f {\\n'"), 1, "print()"},
    {BYTES("H\0l\0o\0M\0o\0d\0"), 0, "without a byte-order mark"},
    {BYTES("<!DOCTYPE html>"), 1, "web page"},
    {BYTES("\x93NUMPY\1\0"), 0, ".npy array"},
    {BYTES("PK\3\4"), 0, ".npz"},
    {BYTES("\x1c\0\0\0TFL3\x14\0"), 0, "TensorFlow Lite model, not HLO or StableHLO; load its weights"},
    {BYTES("\x08\x08\x12\x07pytorch\x1a\x05"), 0, "ONNX model, not HLO or StableHLO; load its weights"},
    {BYTES("\x1f\x8b\x08\0"), 0, "gzip"},
    {BYTES("\0\0\0\0\1\2\3\4"), 0, "binary"},
    {BYTES("HloModule m\n\0\0" HLO), 2, "zero byte"},
    {BYTES("Hello, world"), 1, "neither HLO"},
    {BYTES("Here it is:\n\nHloModule m\nENTRY e {"), 1, "start at line 3"},
    {BYTES("```\n" HLO "\n```\n```\n" MLIR "\n```\n"), 5, "line 2 both hold a module"},
    {BYTES("Prose\r\n```\r\nfunc.func @main() {\r\n  return %nowhere : tensor<f32>\r\n}\r\n```"), 4, "nowhere"},
};

START_TEST(other_files_are_named)
{
    hlo_module *module;
    hlo_diag diag;

    ck_assert_int_eq(hlo_module_read(NULL, refused[_i].bytes, refused[_i].size, NULL, &module, &diag), HLO_INVALID);
    ck_assert_msg(strstr(diag.message, refused[_i].cause), "wanted '%s' in: %s", refused[_i].cause, diag.message);
    ck_assert_uint_eq(diag.line, refused[_i].line);
    ck_assert_ptr_null(module);
}
END_TEST

START_TEST(size_is_limited)
{
    hlo_config config = {.size = sizeof config, .max_file_bytes = sizeof MLIR - 2};
    hlo_module *module;

    ck_assert_int_eq(hlo_module_read(&config, BYTES(MLIR), NULL, &module, NULL), HLO_LIMIT);
    config.max_file_bytes++;
    ck_assert_int_eq(hlo_module_read(&config, BYTES(MLIR), NULL, &module, NULL), HLO_OK);
    hlo_module_free(module);
    ck_assert_int_eq(hlo_module_read(NULL, NULL, 1, NULL, &module, NULL), HLO_INVALID);
}
END_TEST

TESTS(read)
{
    ADD_TABLE_TEST(tc, text_is_cleaned, saved);
    ADD_TABLE_TEST(tc, form_is_recognized, modules);
    ADD_TABLE_TEST(tc, other_files_are_named, refused);
    tcase_add_test(tc, size_is_limited);
}
