libtablechat_a_SOURCES += src/web/assets.c src/web/assets.h
nodist_libtablechat_a_SOURCES += src/web/page_files.c

embed = $(srcdir)/src/web/embed.sh
page_files = \
	$(srcdir)/src/web/page/answer.js \
	$(srcdir)/src/web/page/api.js \
	$(srcdir)/src/web/page/base.css \
	$(srcdir)/src/web/page/changes.js \
	$(srcdir)/src/web/page/chat.css \
	$(srcdir)/src/web/page/chat.js \
	$(srcdir)/src/web/page/composer.js \
	$(srcdir)/src/web/page/conversations.js \
	$(srcdir)/src/web/page/dialog.js \
	$(srcdir)/src/web/page/dom.js \
	$(srcdir)/src/web/page/gallery.css \
	$(srcdir)/src/web/page/gallery.js \
	$(srcdir)/src/web/page/icon.svg \
	$(srcdir)/src/web/page/index.html \
	$(srcdir)/src/web/page/layout.css \
	$(srcdir)/src/web/page/main.js \
	$(srcdir)/src/web/page/message.js \
	$(srcdir)/src/web/page/note.js \
	$(srcdir)/src/web/page/proposal.css \
	$(srcdir)/src/web/page/proposal.js \
	$(srcdir)/src/web/page/route.js \
	$(srcdir)/src/web/page/session.js \
	$(srcdir)/src/web/page/stream.js \
	$(srcdir)/src/web/page/transcript.js \
	$(srcdir)/src/web/page/value.js \
	$(srcdir)/src/web/page/viewer.js

src/web/page_files.c: $(embed) $(page_files) $(srcdir)/src/web/local.mk
	$(AM_V_GEN)$(MKDIR_P) src/web && \
	$(SHELL) $(embed) web_page_files $(page_files) >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(embed) $(page_files)
CLEANFILES += src/web/page_files.c src/web/page_files.c.tmp
