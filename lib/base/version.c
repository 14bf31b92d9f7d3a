#include <hlo/base.h>

const char *hlo_version(void)
{
    return PACKAGE_VERSION;
}
