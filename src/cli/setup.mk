# `init` and `serve`, and the files from etc/ that they carry.
tablechat_SOURCES += \
	src/cli/children.c src/cli/children.h \
	src/cli/demo.c src/cli/demo.h \
	src/cli/init.c \
	src/cli/init_odbc.c \
	src/cli/listener.c src/cli/listener.h \
	src/cli/new_files.c src/cli/new_files.h \
	src/cli/picture.c src/cli/picture.h \
	src/cli/png.c src/cli/png.h \
	src/cli/serve.c \
	src/cli/setup.h \
	src/cli/starter.h \
	src/cli/starter_links.c \
	src/cli/starter_names.c \
	src/cli/starter_print.c \
	src/cli/starter_secrets.c \
	src/cli/starter_tables.c \
	src/cli/starter_tenants.c
nodist_tablechat_SOURCES = src/cli/setup_files.c

setup_files = \
	$(srcdir)/etc/demo/crm.conf \
	$(srcdir)/etc/demo/crm.sql \
	$(srcdir)/etc/demo/demo.conf \
	$(srcdir)/etc/demo/shop-pictures.sql \
	$(srcdir)/etc/demo/shop-recipe.sql \
	$(srcdir)/etc/demo/shop-rows.sql \
	$(srcdir)/etc/demo/shop-tables.sql \
	$(srcdir)/etc/demo/stitch.conf \
	$(srcdir)/etc/serve/serve-lighttpd.conf \
	$(srcdir)/etc/sql/chat-sqlite.sql \
	$(srcdir)/etc/sql/trail-sqlite.sql

src/cli/setup_files.c: $(embed) $(setup_files) $(srcdir)/src/cli/setup.mk
	$(AM_V_GEN)$(MKDIR_P) src/cli && \
	$(SHELL) $(embed) setup_files $(setup_files) >$@.tmp && mv $@.tmp $@

EXTRA_DIST += $(setup_files)
CLEANFILES += src/cli/setup_files.c src/cli/setup_files.c.tmp
