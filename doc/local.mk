# The manual keeps its folder, so that the README's links hold.
dist_doc_DATA = README.md

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(srcdir)/doc/*.md $(srcdir)/doc/page.png '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(vendor_licenses) '$(DESTDIR)$(docdir)'

uninstall-local:
	rm -f '$(DESTDIR)$(docdir)/THIRD-PARTY-LICENSES'
	rm -f '$(DESTDIR)$(docdir)/doc/'*.md '$(DESTDIR)$(docdir)/doc/page.png'
