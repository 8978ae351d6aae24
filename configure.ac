AC_PREREQ([2.64])
AC_INIT([tablechat], [0.1.0])
AC_CONFIG_SRCDIR([src/base/first.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.13 foreign subdir-objects serial-tests tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR
AC_SYS_LARGEFILE

dnl TC_TRY_FLAGS(VARIABLE, FLAGS, [ALONG-WITH]): adds FLAGS to VARIABLE if a program links with them.
AC_DEFUN([TC_TRY_FLAGS], [
  AC_MSG_CHECKING([whether $CC takes $2])
  tc_saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS $3 $2"
  AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
int main(int count, char **words) { char copy[64]; return !strncpy(copy, *words, (size_t)count); }]])],
    [$1="$$1 $2"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
  CFLAGS=$tc_saved_cflags
])
for tc_flag in -std=c11 -pthread -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes \
    -Wstrict-prototypes -Wvla; do
  TC_TRY_FLAGS([TC_CFLAGS], [$tc_flag])
done

dnl A compiler may only warn of a flag that it ignores, or of a _FORTIFY_SOURCE that is set already.
AC_ARG_ENABLE([hardening],
  [AS_HELP_STRING([--disable-hardening], [add no flags that guard against memory faults])])
AS_IF([test "x$enable_hardening" != xno], [
  for tc_flag in -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection \
      -fcf-protection -fPIE; do
    TC_TRY_FLAGS([TC_CFLAGS], [$tc_flag], [-Werror])
  done
  for tc_flag in -pie -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack; do
    TC_TRY_FLAGS([TC_LDFLAGS], [$tc_flag], [$TC_CFLAGS -Werror])
  done])
AC_SUBST([TC_LDFLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [TC_CFLAGS="$TC_CFLAGS -Werror"])
AC_SUBST([TC_CFLAGS])

dnl TC_LIBRARY(NAME, HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE): finds one library, or adds it
dnl to the list of missing ones so that a single run names them all. pkg-config only supplies
dnl search paths, so systems without it work through CPPFLAGS and LDFLAGS.
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])
tc_missing=
AC_DEFUN([TC_LIBRARY], [
  AS_IF([$PKG_CONFIG --exists $1 2>/dev/null], [
    CPPFLAGS="$CPPFLAGS `$PKG_CONFIG --cflags-only-I $1`"
    LDFLAGS="$LDFLAGS `$PKG_CONFIG --libs-only-L $1`"])
  tc_found=no
  AC_CHECK_HEADER([$2], [AC_SEARCH_LIBS([$4], [$3], [tc_found=yes])])
  AS_IF([test $tc_found = no], [tc_missing="$tc_missing
  $1 (needs $2, and $4 in -l$3; on Debian: $5)"])
])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([clock_gettime], [rt])
AC_SEARCH_LIBS([socket], [socket])
AC_SEARCH_LIBS([dlopen], [dl])
AC_CHECK_HEADERS([sys/prctl.h])
TC_LIBRARY([fcgi], [fcgiapp.h], [fcgi], [FCGX_Accept_r], [libfcgi-dev])
TC_LIBRARY([libcurl], [curl/curl.h], [curl], [curl_multi_wakeup], [libcurl4-openssl-dev])
TC_LIBRARY([json-c], [json-c/json.h], [json-c], [json_object_new_uint64], [libjson-c-dev])
TC_LIBRARY([odbc], [sqlext.h], [odbc], [SQLDriverConnect], [unixodbc-dev])
TC_LIBRARY([odbcinst], [odbcinst.h], [odbcinst], [SQLGetPrivateProfileString], [unixodbc-dev])
TC_LIBRARY([libconfuse], [confuse.h], [confuse], [cfg_parse_buf], [libconfuse-dev])
TC_LIBRARY([libcrypto], [openssl/evp.h], [crypto], [EVP_Digest], [libssl-dev])
TC_LIBRARY([sqlite3], [sqlite3.h], [sqlite3], [sqlite3_auto_extension], [libsqlite3-dev])
AS_IF([test -n "$tc_missing"], [AC_MSG_ERROR([these libraries are missing:$tc_missing])])

dnl A release tarball carries the page's libraries. In a checkout, make fetches them.
AS_IF([test ! -f "$srcdir/vendor/checksum"], [
  AC_CHECK_PROG([tc_npm], [npm], [yes], [no])
  AS_IF([test $tc_npm = no], [AC_MSG_ERROR([npm is missing (on Debian: npm).
A checkout needs it to fetch markdown-it and Chart.js. A release tarball carries them.])])])

dnl Only the unit tests need cmocka.
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [tc_cmocka=yes], [tc_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test $tc_cmocka = yes])

AC_CONFIG_FILES([Makefile tablechat.pc:src/tablechat/tablechat.pc.in])
AC_OUTPUT
