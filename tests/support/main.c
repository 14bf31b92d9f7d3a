#include <stdlib.h>

#include "support/suite.h"

/* Only a guard against a hang: no test measures time, and sanitizers on a busy machine are slow. */
enum { TIMEOUT_SECONDS = 300 };

static Suite *suite;

void register_tests(const char *name, void (*add_tests)(TCase *tc))
{
    TCase *tc = tcase_create(name);

    if (!suite)
        suite = suite_create("libhlo");
    tcase_set_timeout(tc, TIMEOUT_SECONDS);
    add_tests(tc);
    suite_add_tcase(suite, tc);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
