#include "docs/ops_page.h"
#include "support/suite.h"

START_TEST(page_is_current)
{
    FILE *fresh = tmpfile(), *stored = fopen(OPS_PAGE, "r");
    int a, b;

    ck_assert(fresh && stored);
    write_ops_page(fresh);
    rewind(fresh);
    do {
        a = getc(fresh);
        b = getc(stored);
    } while (a == b && a != EOF);
    fclose(fresh);
    fclose(stored);
    ck_assert_msg(a == b, "docs/ops.md is stale: run `make docs`");
}
END_TEST

TESTS(docs)
{
    tcase_add_test(tc, page_is_current);
}
