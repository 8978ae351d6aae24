libtablechat_a_SOURCES += src/web/assets.c src/web/assets.h
nodist_libtablechat_a_SOURCES += src/web/page_files.c

embed = $(srcdir)/src/web/embed.sh
page_files = \
	$(srcdir)/src/web/page/index.html

src/web/page_files.c: $(embed) $(page_files) $(srcdir)/src/web/local.mk
	$(AM_V_GEN)$(MKDIR_P) src/web && \
	$(SHELL) $(embed) web_page_files $(page_files) >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(embed) $(page_files)
CLEANFILES += src/web/page_files.c src/web/page_files.c.tmp
