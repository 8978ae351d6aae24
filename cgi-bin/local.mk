pkglibexec_PROGRAMS += tablechat.fcgi
tablechat_fcgi_SOURCES = cgi-bin/main.c

# What a shared host needs in its document root.
cgibindir = $(pkgdatadir)/cgi-bin
dist_cgibin_DATA = cgi-bin/.htaccess
dist_cgibin_SCRIPTS = cgi-bin/tablechat.cgi
