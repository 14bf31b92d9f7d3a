/* Lets a test file add its tests to its folder's program, with no list of files to keep by hand. */
#ifndef HLO_TESTS_SUITE_H
#define HLO_TESTS_SUITE_H

#include <check.h>

void register_tests(const char *name, void (*add_tests)(TCase *tc));

/* TESTS(slice) { tcase_add_test(tc, ...); } defines the test case "slice", which CK_RUN_CASE=slice runs alone. */
#define TESTS(name)                                                \
    static void add_##name##_tests(TCase *tc);                     \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_tests(#name, add_##name##_tests);                 \
    }                                                              \
    static void add_##name##_tests(TCase *tc)

/* Runs `test` once for each row of `table`; the test finds its row's index in _i. */
#define ADD_TABLE_TEST(tc, test, table) tcase_add_loop_test(tc, test, 0, (int)(sizeof(table) / sizeof((table)[0])))

#endif
