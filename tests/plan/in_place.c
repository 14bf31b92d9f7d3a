/* What must not be copied, or held once for each device. */
#include <string.h>

#include "base/diag.h"
#include "support/evaluate.h"

static uint64_t arena_of(const char *text)
{
    hlo_module *module;
    hlo_program *program;
    hlo_diag diag;

    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    ck_assert_msg(hlo_prepare(module, NULL, &program, &diag) == HLO_OK, "%s", diag.message);

    uint64_t size = hlo_program_arena_size(program);
    hlo_program_free(program);
    hlo_module_free(module);
    return size;
}

enum { VECTOR_BYTES = 4000 };

#define T "tensor<1000xi32>"
#define SET(result, x, value) \
    result " = stablehlo.dynamic_update_slice " x ", " value ", %i : (" T ", tensor<1xi32>, tensor<i32>) -> " T "\n"
#define IF(result, on_true, on_false) \
    result " = \"stablehlo.if\"(%is_odd) ({" on_true " : " T "}, {" on_false " : " T "}) : (tensor<i1>) -> " T "\n"

/* Runs `body` for %i from 0 to 3, to make %y of %x, which starts as 0, 1, 2, ... Gives the first four elements. */
#define LOOP(body)                                                                                             \
    "func.func @main() -> tensor<4xi32> { %first = stablehlo.iota dim = 0 : " T "\n"                           \
    "%zero = stablehlo.constant dense<0> : tensor<i32> %one = stablehlo.constant dense<1> : tensor<i32>\n"     \
    "%four = stablehlo.constant dense<4> : tensor<i32> %seven = stablehlo.constant dense<7> : tensor<1xi32>\n" \
    "%nine = stablehlo.constant dense<9> : tensor<1xi32>\n"                                                    \
    "%r:2 = stablehlo.while(%i = %zero, %x = %first) : tensor<i32>, " T " cond {\n"                            \
    "%more = stablehlo.compare LT, %i, %four : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"                     \
    "stablehlo.return %more : tensor<i1> } do { %bit = stablehlo.and %i, %one : tensor<i32>\n"                 \
    "%is_odd = stablehlo.convert %bit : (tensor<i32>) -> tensor<i1>\n" body                                    \
    "%next = stablehlo.add %i, %one : tensor<i32> stablehlo.return %next, %y : tensor<i32>, " T " }\n"         \
    "%s = stablehlo.slice %r#1 [0:4] : (" T ") -> tensor<4xi32> return %s : tensor<4xi32> }"

static const struct {
    example run;
    uint64_t vectors; /* that the arena holds */
} branches[] = {
    {{LOOP(IF("%y", SET("%a", "%x", "%seven") "stablehlo.return %a", "stablehlo.return %x")), "0 7 2 7"}, 1},
    {{LOOP(IF("%y", SET("%a", "%x", "%seven") "stablehlo.return %a", SET("%b", "%x", "%nine") "stablehlo.return %b")),
      "9 7 9 7"},
     1},
    {{LOOP(IF("%y", "stablehlo.return %x",
              IF("%c", "stablehlo.return %x", SET("%a", "%x", "%nine") "stablehlo.return %a") "stablehlo.return %c")),
      "9 1 9 3"},
     1},
    /* The old elements are needed after the update: later in the branch, or after it. */
    {{LOOP(IF("%y", SET("%a", "%x", "%seven") "%b = stablehlo.add %a, %x : " T " stablehlo.return %b",
              "stablehlo.return %x")),
      "0 16 8 13"},
     2},
    {{LOOP(IF("%z", SET("%a", "%x", "%seven") "stablehlo.return %a",
              "stablehlo.return %x") "%y = stablehlo.add %z, %x : " T "\n"),
      "0 36 32 31"},
     2},
};

#define GET(result, x, index) \
    result " = stablehlo.dynamic_slice " x ", " index ", sizes = [1] : (" T ", tensor<i32>) -> tensor<1xi32>\n"
#define SET_NEXT(result, x, value) \
    result " = stablehlo.dynamic_update_slice " x ", " value ", %j : (" T ", tensor<1xi32>, tensor<i32>) -> " T "\n"
#define WITH_NEXT(body) LOOP("%j = stablehlo.add %i, %one : tensor<i32>\n" body)

static const struct {
    example run;
    uint64_t vectors;
} late_reads[] = {
    /* Swaps x[i] and x[i + 1], which carries the 0 to the end. */
    {{WITH_NEXT(GET("%a", "%x", "%j") SET("%z", "%x", "%a") GET("%b", "%x", "%i") SET_NEXT("%y", "%z", "%b")),
      "1 2 3 4"},
     1},
    /* The new elements are read before the old, so both must exist: x[i] = 7 + x[i]. */
    {{WITH_NEXT(SET("%z", "%x", "%seven") GET("%a", "%z", "%i")
                    GET("%b", "%x", "%i") "%c = stablehlo.add %a, %b : tensor<1xi32>\n" SET("%y", "%z", "%c")),
      "7 8 9 10"},
     2},
    /* A branch gives the update's result, before the old elements are read. */
    {{WITH_NEXT(SET("%z", "%x", "%nine") IF("%w", "stablehlo.return %z", "stablehlo.return %z") GET("%b", "%x", "%j")
                    SET("%y", "%w", "%b")),
      "1 2 3 4"},
     2},
};

START_TEST(an_update_waits_for_the_last_reader_of_its_operand)
{
    check_example(&late_reads[_i].run, NULL);
    ck_assert_uint_le(arena_of(late_reads[_i].run.snippet) / VECTOR_BYTES, late_reads[_i].vectors);
}
END_TEST

START_TEST(a_branch_updates_in_place_where_it_may)
{
    check_example(&branches[_i].run, NULL);
    ck_assert_uint_eq(arena_of(branches[_i].run.snippet) / VECTOR_BYTES, branches[_i].vectors);
}
END_TEST

#ifdef HLO_WITH_TILE
/* The same on the tile path, with vectors nine times as long, which are too large to copy. */
START_TEST(the_tile_path_updates_in_place_in_a_branch)
{
    enum { LONGER = 9 };
    static uint64_t arena[4 * LONGER * VECTOR_BYTES / sizeof(uint64_t)];
    const hlo_prepare_options options = {.size = sizeof options, .kernels = HLO_KERNELS_TILE};
    char text[MAX_TEXT] = "";
    int32_t y[4];
    hlo_module *module;
    hlo_program *program;
    hlo_text got = {""};

    hlo_append(text, sizeof text, "%s", branches[_i].run.snippet);
    for (char *size = text; (size = strstr(size, "1000xi32"));)
        *size = '0' + LONGER;
    ck_assert_int_eq(hlo_module_read(NULL, text, strlen(text), NULL, &module, NULL), HLO_OK);
    ck_assert_int_eq(hlo_prepare(module, &options, &program, NULL), HLO_OK);
    ck_assert_uint_le(hlo_program_arena_size(program) / ((uint64_t)LONGER * VECTOR_BYTES), branches[_i].vectors);

    hlo_tensor result = {HLO_S32, 1, (int64_t[]){4}, y};
    ck_assert_int_eq(hlo_run(program, arena, sizeof arena, NULL, 0, &result, 1, NULL, NULL), HLO_OK);
    hlo_append(got.text, sizeof got.text, "%d %d %d %d", y[0], y[1], y[2], y[3]);
    ck_assert_str_eq(got.text, branches[_i].run.expected);
    hlo_program_free(program);
    hlo_module_free(module);
}
END_TEST
#endif

/* Each of 64 devices doubles its 1,000 elements. */
static const char *const shard_maps[] = {
    "module attributes {mhlo.num_partitions = 64 : i32} { sdy.mesh @m = <[\"x\"=64]>\n"
    "func.func @main() -> tensor<2xi32> { %x = stablehlo.iota dim = 0 : tensor<64000xi32>\n"
    "%r = sdy.manual_computation(%x) in_shardings=[<@m, [{\"x\"}]>] out_shardings=[<@m, [{\"x\"}]>]\n"
    "manual_axes={\"x\"} (%a: " T ") { %b = stablehlo.add %a, %a : " T " sdy.return %b : " T "\n"
    "} : (tensor<64000xi32>) -> tensor<64000xi32>\n"
    "%s = stablehlo.slice %r [2999:3001] : (tensor<64000xi32>) -> tensor<2xi32> return %s : tensor<2xi32> } }",

    "HloModule m, num_partitions=64, frontend_attributes={xla.sdy.meshes={m = #sdy.mesh<[\"x\"=64]>}}\n"
    "body { a = s32[1000] parameter(0) ROOT b = s32[1000] add(a, a) }\n"
    "ENTRY e { x = s32[64000] iota(), iota_dimension=0\n"
    "a = s32[1000] custom-call(x), custom_call_target=\"xla.sdy.GlobalToLocalShape\", "
    "frontend_attributes={xla.sdy.manual_axes=\"#sdy<manual_axes{\\\"x\\\"}>\", "
    "xla.sdy.in_shardings=\"#sdy.sharding_per_value<[<@m, [{\\\"x\\\"}]>]>\"}\n"
    "b = s32[1000] call(a), to_apply=body\n"
    "r = s32[64000] custom-call(b), custom_call_target=\"xla.sdy.LocalToGlobalShape\", "
    "frontend_attributes={xla.sdy.manual_axes=\"#sdy<manual_axes{\\\"x\\\"}>\", "
    "xla.sdy.out_shardings=\"#sdy.sharding_per_value<[<@m, [{\\\"x\\\"}]>]>\"}\n"
    "ROOT s = s32[2] slice(r), slice={[2999:3001]} }",
};

START_TEST(whole_tensors_exist_once_for_all_devices)
{
    check_example(&(example){shard_maps[_i], "5998 6000"}, NULL);
    ck_assert_uint_le(arena_of(shard_maps[_i]), 4 * 64 * VECTOR_BYTES);
}
END_TEST

TESTS(in_place)
{
    ADD_TABLE_TEST(tc, a_branch_updates_in_place_where_it_may, branches);
#ifdef HLO_WITH_TILE
    ADD_TABLE_TEST(tc, the_tile_path_updates_in_place_in_a_branch, branches);
#endif
    ADD_TABLE_TEST(tc, an_update_waits_for_the_last_reader_of_its_operand, late_reads);
    ADD_TABLE_TEST(tc, whole_tensors_exist_once_for_all_devices, shard_maps);
}
