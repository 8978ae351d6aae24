dist_sysconf_DATA = etc/tablechat.conf.sample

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
