/* The part of Check that tests/tile uses, for targets that lack the library. The first failure ends the program. */
#ifndef HLO_TESTS_MINIMAL_CHECK_H
#define HLO_TESTS_MINIMAL_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ck_abort_msg(...) \
    (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))
#define ck_assert_msg(holds, ...) ((holds) ? (void)0 : ck_abort_msg(__VA_ARGS__))
#define ck_assert(holds) ck_assert_msg(holds, "%s does not hold", #holds)
#define ck_assert_int_eq(a, b) ck_assert((intmax_t)(a) == (intmax_t)(b))
#define ck_assert_int_ge(a, b) ck_assert((intmax_t)(a) >= (intmax_t)(b))
#define ck_assert_uint_le(a, b) ck_assert((uintmax_t)(a) <= (uintmax_t)(b))
#define ck_assert_mem_eq(a, b, size) ck_assert(memcmp(a, b, size) == 0)

#define START_TEST(name) static void name(int _i __attribute__((unused)))
#define END_TEST

enum { CK_ENV, CK_MOST_TESTS = 256 };

/* One list of tests serves as a test case, a suite and a runner. */
typedef struct {
    struct {
        void (*function)(int row);
        const char *name;
        int first, end;
    } tests[CK_MOST_TESTS];
    int count, runs;
} TCase, Suite, SRunner;

static inline TCase *tcase_create(const char *name)
{
    TCase *tc = calloc(1, sizeof *tc);

    ck_assert_msg(tc, "no memory for %s", name);
    return tc;
}

static inline void ck_add(TCase *tc, void (*function)(int row), const char *name, int first, int end)
{
    ck_assert(tc->count < CK_MOST_TESTS);
    tc->tests[tc->count].function = function;
    tc->tests[tc->count].name = name;
    tc->tests[tc->count].first = first;
    tc->tests[tc->count++].end = end;
}

static inline void suite_add_tcase(Suite *suite, TCase *tc)
{
    for (int i = 0; i < tc->count; i++)
        ck_add(suite, tc->tests[i].function, tc->tests[i].name, tc->tests[i].first, tc->tests[i].end);
    free(tc);
}

static inline void srunner_run_all(SRunner *runner, int verbosity)
{
    (void)verbosity;
    for (int i = 0; i < runner->count; i++) {
        fprintf(stderr, "%s\n", runner->tests[i].name);
        for (int row = runner->tests[i].first; row < runner->tests[i].end; row++, runner->runs++)
            runner->tests[i].function(row);
    }
    printf("100%%: Checks: %d, Failures: 0, Errors: 0\n", runner->runs);
}

#define tcase_add_loop_test(tc, function, first, end) ck_add(tc, function, #function, first, end)
#define tcase_add_test(tc, function) tcase_add_loop_test(tc, function, 0, 1)
#define tcase_set_timeout(tc, seconds) ((void)(seconds))
#define suite_create tcase_create
#define srunner_create(suite) (suite)
#define srunner_ntests_run(runner) ((runner)->runs)
#define srunner_ntests_failed(runner) 0
#define srunner_free free

#endif
