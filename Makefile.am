# One non-recursive build. Each folder's local.mk adds its own files to these lists.
bin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = doc bootstrap .npmrc package.json package-lock.json
noinst_LIBRARIES = libtablechat.a
libtablechat_a_SOURCES =
nodist_libtablechat_a_SOURCES =

AM_CFLAGS = $(TC_CFLAGS)
AM_LDFLAGS = $(TC_LDFLAGS)
AM_CPPFLAGS = -I$(top_srcdir)/src \
	-DBINDIR='"$(bindir)"' \
	-DSYSCONFDIR='"$(sysconfdir)"' \
	-DLOCALSTATEDIR='"$(localstatedir)"' \
	-DPKGLIBEXECDIR='"$(pkglibexecdir)"'
# Objects of different folders share names, and `r` may keep only one of each.
ARFLAGS = cq
LDADD = libtablechat.a
unit_libs = libtablechat.a -lcmocka

include src/tablechat/local.mk
include src/base/local.mk
include src/config/local.mk
include src/db/local.mk
include src/schema/local.mk
include src/sql/local.mk
include src/data/local.mk
include src/llm/local.mk
include src/connector/local.mk
include src/chat/local.mk
include src/app/local.mk
include src/web/local.mk
include src/slack/local.mk
include src/http/local.mk
include src/cli/local.mk
include src/cli/setup.mk
include cgi-bin/local.mk
include doc/local.mk
include etc/local.mk
include tests/local.mk
include tests/fuzz/local.mk

dist-hook: dist-vendor dist-tests

# For .ci/lint: the preprocessor's flags, one to a line.
print-cppflags:
	@printf '%s\n' $(DEFS) $(AM_CPPFLAGS) $(CPPFLAGS)

.PHONY: dist-vendor dist-tests print-cppflags
