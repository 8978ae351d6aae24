libtablechat_a_SOURCES += src/web/assets.c src/web/assets.h
nodist_libtablechat_a_SOURCES += src/web/page_files.c

embed = $(srcdir)/src/web/embed.sh
page_files = \
	$(srcdir)/src/web/page/answer.js \
	$(srcdir)/src/web/page/api.js \
	$(srcdir)/src/web/page/base.css \
	$(srcdir)/src/web/page/changes.js \
	$(srcdir)/src/web/page/chart-config.js \
	$(srcdir)/src/web/page/chart-figure.js \
	$(srcdir)/src/web/page/chart-theme.js \
	$(srcdir)/src/web/page/chat.css \
	$(srcdir)/src/web/page/chat.js \
	$(srcdir)/src/web/page/clarification.js \
	$(srcdir)/src/web/page/composer.js \
	$(srcdir)/src/web/page/conversations.js \
	$(srcdir)/src/web/page/copy.js \
	$(srcdir)/src/web/page/dialog.js \
	$(srcdir)/src/web/page/dom.js \
	$(srcdir)/src/web/page/download.js \
	$(srcdir)/src/web/page/drafts.js \
	$(srcdir)/src/web/page/evidence.js \
	$(srcdir)/src/web/page/failure.js \
	$(srcdir)/src/web/page/gallery.css \
	$(srcdir)/src/web/page/gallery.js \
	$(srcdir)/src/web/page/icon.svg \
	$(srcdir)/src/web/page/layout.css \
	$(srcdir)/src/web/page/libraries.js \
	$(srcdir)/src/web/page/main.js \
	$(srcdir)/src/web/page/markdown.css \
	$(srcdir)/src/web/page/markdown.js \
	$(srcdir)/src/web/page/menu.js \
	$(srcdir)/src/web/page/message.js \
	$(srcdir)/src/web/page/note.js \
	$(srcdir)/src/web/page/order.js \
	$(srcdir)/src/web/page/plot.js \
	$(srcdir)/src/web/page/proposal.css \
	$(srcdir)/src/web/page/proposal.js \
	$(srcdir)/src/web/page/query.css \
	$(srcdir)/src/web/page/query.js \
	$(srcdir)/src/web/page/result-table.js \
	$(srcdir)/src/web/page/route.js \
	$(srcdir)/src/web/page/session.js \
	$(srcdir)/src/web/page/sign-in.js \
	$(srcdir)/src/web/page/sql-text.js \
	$(srcdir)/src/web/page/step.js \
	$(srcdir)/src/web/page/stream.js \
	$(srcdir)/src/web/page/tokens.css \
	$(srcdir)/src/web/page/transcript.js \
	$(srcdir)/src/web/page/value.js \
	$(srcdir)/src/web/page/viewer.js \
	$(srcdir)/src/web/page/welcome.css

page_index = $(srcdir)/src/web/page/index.html

# Never committed. A release tarball carries them, and a checkout gets them through npm.
vendor = $(srcdir)/src/web/vendor.sh
vendor_files = $(srcdir)/vendor/lib-chart.js $(srcdir)/vendor/lib-markdown-it.js
vendor_licenses = $(srcdir)/vendor/THIRD-PARTY-LICENSES

# The files are served from a folder named for their checksum, so browsers may keep them for good.
src/web/page_files.c: $(embed) $(page_index) $(page_files) $(srcdir)/src/web/local.mk \
		$(vendor) $(srcdir)/package-lock.json
	$(AM_V_GEN)$(MKDIR_P) src/web && $(SHELL) $(vendor) $(srcdir) && \
	version=`cat $(page_files) $(vendor_files) | cksum | awk '{ print $$1 "-" $$2 }'` && \
	sed "s|\"assets/|&$$version/|" $(page_index) >src/web/index.html && \
	$(SHELL) $(embed) web_page_files src/web/index.html $(page_files) $(vendor_files) >$@.tmp && \
	echo "const char web_page_version[] = \"$$version\";" >>$@.tmp && mv $@.tmp $@

dist-vendor:
	$(SHELL) $(vendor) $(srcdir)
	$(MKDIR_P) '$(distdir)/vendor'
	cp $(vendor_files) $(vendor_licenses) $(srcdir)/vendor/checksum '$(distdir)/vendor'

EXTRA_DIST += $(embed) $(vendor) $(page_index) $(page_files) \
	src/web/page/lib-chart.d.ts src/web/page/lib-markdown-it.d.ts
CLEANFILES += src/web/index.html src/web/page_files.c src/web/page_files.c.tmp
