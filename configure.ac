AC_PREREQ([2.69])
AC_INIT([libhlo], [0.1.0])
AC_CONFIG_SRCDIR([LICENSE])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
dnl One set of objects serves both libraries, so nothing is compiled with different code in the two.
LT_INIT([pic-only])
AC_SEARCH_LIBS([sqrt], [m])

dnl The same bits on every target: no fused multiply-add unless the code asks for one, and no x87 excess precision.
HLO_CFLAGS="-std=c11 -ffp-contract=off -fno-math-errno -fvisibility=hidden -Wall -Wextra"
AS_CASE([$host_cpu], [i?86], [HLO_CFLAGS="$HLO_CFLAGS -msse2 -mfpmath=sse"])
dnl On s390, GCC's strict C11 may evaluate floats as doubles.
AS_CASE([$host_cpu:$CC], [s390*:*clang*], [], [s390*], [HLO_CFLAGS="$HLO_CFLAGS -fexcess-precision=fast"])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [HLO_CFLAGS="$HLO_CFLAGS -Werror"])
AC_SUBST([HLO_CFLAGS])

AC_ARG_ENABLE([assertions], [AS_HELP_STRING([--enable-assertions], [for tests: abort if an invariant is broken])])
AS_IF([test "$enable_assertions" = yes], [AC_DEFINE([HLO_ASSERTIONS], [1], [HLO_ASSERT checks its condition])])

AC_ARG_ENABLE([tile], [AS_HELP_STRING([--disable-tile], [leave out the vectorized kernels])], [], [enable_tile=yes])
AM_CONDITIONAL([TILE], [test "$enable_tile" = yes])
AS_IF([test "$enable_tile" = yes], [AC_DEFINE([HLO_WITH_TILE], [1], [The tile path is built])])

AC_ARG_ENABLE([runtime-only],
  [AS_HELP_STRING([--enable-runtime-only], [build just libhlo_runtime, which runs what hlo pack writes as C])])
AM_CONDITIONAL([RUNTIME_ONLY], [test "$enable_runtime_only" = yes])

dnl What the command uses where the system has it. The library needs none of it.
AC_CHECK_FUNCS([fork mmap sigaction])
library_libs=$LIBS
LIBS=
AC_ARG_ENABLE([threads], [AS_HELP_STRING([--disable-threads], [make the command run on one thread])], [],
  [AS_CASE([$host_os], [wasi*], [enable_threads=no], [enable_threads=yes])])
AS_IF([test "$enable_threads" = yes],
  [AC_SEARCH_LIBS([pthread_create], [pthread], [AC_DEFINE([HAVE_THREADS], [1], [The command can start threads])])])
AM_CONDITIONAL([THREADS], [test "$enable_threads" = yes && test "$ac_cv_search_pthread_create" != no])
AC_ARG_ENABLE([plugins], [AS_HELP_STRING([--disable-plugins], [keep the command from loading libraries])], [],
  [AS_CASE([$host_os], [wasi*], [enable_plugins=no], [enable_plugins=yes])])
AS_IF([test "$enable_plugins" = yes], [AC_SEARCH_LIBS([dlopen], [dl], [], [enable_plugins=no])])
AS_IF([test "$enable_plugins" = yes], [
  AC_DEFINE([HAVE_DLOPEN], [1], [The command can load libraries])
  dnl A library of custom calls finds the API in the command itself.
  AC_SUBST([COMMAND_LDFLAGS], [-export-dynamic])])
AM_CONDITIONAL([DLOPEN], [test "$enable_plugins" = yes])

dnl The PJRT plugin needs threads and dlopen, and position-independent objects.
AS_IF([test "$enable_threads:$enable_plugins" = yes:yes && test "$ac_cv_search_pthread_create" != no &&
       test "$pic_mode" != no && test "$enable_runtime_only" != yes], [have_pjrt=yes], [have_pjrt=no])
AM_CONDITIONAL([PJRT], [test "$have_pjrt" = yes])
AS_CASE([$host_os], [darwin*], [
  dnl Apple's linker has this option, and zig's has not.
  plain_ldflags=$LDFLAGS
  LDFLAGS="$LDFLAGS -Wl,-exported_symbol,_main"
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [PJRT_EXPORTS=-Wl,-exported_symbol,_GetPjrtApi])
  LDFLAGS=$plain_ldflags],
  [PJRT_EXPORTS='-Wl,--version-script=$(top_srcdir)/lib/pjrt/exports.map'
   PJRT_TEST_WRAPS=-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc])
AC_SUBST([PJRT_EXPORTS])
AC_SUBST([PJRT_TEST_WRAPS])
AC_ARG_WITH([pjrt-header],
  [AS_HELP_STRING([--with-pjrt-header=FILE],
    [test the plugin's ABI against xla/pjrt/c/pjrt_c_api.h in a copy of XLA's source])], [], [with_pjrt_header=no])
AS_IF([test "$with_pjrt_header" != no], [
  AS_IF([test -f "$with_pjrt_header"], [], [AC_MSG_ERROR([--with-pjrt-header: there is no file '$with_pjrt_header'])])
  AC_SUBST([XLA_SOURCE], [$(cd "$(dirname "$with_pjrt_header")/../../.." && pwd)])])
AM_CONDITIONAL([PJRT_HEADER], [test "$with_pjrt_header" != no])

AC_SUBST([COMMAND_LIBS], [$LIBS])
LIBS=$library_libs

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
