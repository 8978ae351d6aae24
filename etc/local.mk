dist_sysconf_DATA = etc/tablechat.conf.sample
dist_pkgdata_DATA = etc/slack-manifest.json

sqldir = $(pkgdatadir)/sql
dist_sql_DATA = \
	etc/sql/chat-mysql.sql \
	etc/sql/chat-postgresql.sql \
	etc/sql/chat-sqlite.sql \
	etc/sql/chat-sqlserver.sql \
	etc/sql/trail-mysql.sql \
	etc/sql/trail-postgresql.sql \
	etc/sql/trail-sqlite.sql \
	etc/sql/trail-sqlserver.sql

serversdir = $(pkgdatadir)/servers
dist_servers_DATA = \
	etc/servers/apache-cgi.conf \
	etc/servers/apache-fcgid.conf \
	etc/servers/apache-proxy-fcgi.conf \
	etc/servers/lighttpd-cgi.conf \
	etc/servers/lighttpd-fastcgi.conf \
	etc/servers/nginx-balancer.conf \
	etc/servers/nginx.conf \
	etc/servers/tablechat.service \
	etc/servers/tablechat.socket

# The files are written for the default prefix. Their installed copies name the real one.
install-data-hook:
	for file in $(dist_servers_DATA); do \
	    sed 's|/usr/local/libexec/tablechat|$(pkglibexecdir)|' "$(srcdir)/$$file" \
	        >'$(DESTDIR)$(serversdir)'/"$${file##*/}" || exit; \
	done

# One folder to upload to a host that has none of our libraries.
bundle: all
	rm -rf tablechat-bundle
	$(SHELL) '$(srcdir)/etc/bundle/make-bundle.sh' '$(srcdir)' tablechat-bundle

mostlyclean-local:
	rm -rf tablechat-bundle

.PHONY: bundle
EXTRA_DIST += etc/bundle/make-bundle.sh etc/bundle/run.sh
