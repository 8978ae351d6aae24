# The manual keeps its folder, so that the README's links hold.
dist_doc_DATA = README.md

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(srcdir)/doc/*.md $(srcdir)/doc/page.png '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(vendor_licenses) '$(DESTDIR)$(docdir)'

uninstall-local:
	rm -f '$(DESTDIR)$(docdir)/THIRD-PARTY-LICENSES'
	rm -f '$(DESTDIR)$(docdir)/doc/'*.md '$(DESTDIR)$(docdir)/doc/page.png'

# These are made outside doc/, all of which goes in the tarball. Every hyphen becomes \-, the only
# one that can be copied from any formatter's output.
nodist_man_MANS = tablechat.1 tablechat.conf.5 tablechat.fcgi.8
CLEANFILES += $(nodist_man_MANS)

$(nodist_man_MANS): Makefile doc/tablechat.1.in doc/tablechat.conf.5.in doc/tablechat.fcgi.8.in
	$(AM_V_GEN)sed -e 's|[@]VERSION@|$(VERSION)|' \
	    -e 's|[@]bindir@|$(bindir)|' \
	    -e 's|[@]docdir@|$(docdir)|' \
	    -e 's|[@]localstatedir@|$(localstatedir)|' \
	    -e 's|[@]pkgdatadir@|$(pkgdatadir)|' \
	    -e 's|[@]pkglibexecdir@|$(pkglibexecdir)|' \
	    -e 's|[@]sysconfdir@|$(sysconfdir)|' \
	    -e '/^\.TH /!s|-|\\-|g' '$(srcdir)/doc/$@.in' >$@.new && mv $@.new $@
