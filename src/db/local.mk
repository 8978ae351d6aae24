libtablechat_a_SOURCES += \
	src/db/answer.c \
	src/db/answer_odbc.c \
	src/db/catalog.h \
	src/db/catalog_cache.c src/db/catalog_cache.h \
	src/db/catalog_query.c src/db/catalog_query.h \
	src/db/cell.c src/db/cell.h \
	src/db/connection.c src/db/connection.h \
	src/db/dialect.c src/db/dialect.h \
	src/db/dialect_generic.c \
	src/db/dialect_mariadb.c \
	src/db/dialect_mysql.c \
	src/db/dialect_postgresql.c \
	src/db/dialect_sqlite.c \
	src/db/dialect_sqlserver.c \
	src/db/dialect_table.h \
	src/db/draft.c src/db/draft.h \
	src/db/driver.c src/db/driver.h \
	src/db/execute.c \
	src/db/fault.c src/db/fault.h \
	src/db/fence.h \
	src/db/fence_generic.c \
	src/db/fence_mysql.c \
	src/db/fence_postgresql.c \
	src/db/fence_sqlite.c \
	src/db/generic_catalog.c src/db/generic_catalog.h \
	src/db/identity.c src/db/identity.h \
	src/db/lease.h \
	src/db/letter_case.c src/db/letter_case.h \
	src/db/lone_select.c \
	src/db/mistake.c src/db/mistake.h \
	src/db/moment.c src/db/moment.h \
	src/db/mysql_family.c src/db/mysql_family.h \
	src/db/number.c src/db/number.h \
	src/db/odbc_string.c src/db/odbc_string.h \
	src/db/parameter.c \
	src/db/pool.c src/db/pool.h \
	src/db/printer.h \
	src/db/query.c src/db/query.h \
	src/db/result.c src/db/result.h \
	src/db/scratch.c src/db/scratch.h src/db/scratch_state.h \
	src/db/scratch_functions.c src/db/scratch_tally.c \
	src/db/session_zone.c \
	src/db/spelling.c src/db/spelling.h \
	src/db/sqlite_hook.c src/db/sqlite_hook.h \
	src/db/sqlite_meter.c src/db/sqlite_meter.h \
	src/db/sqlite_statement.c src/db/sqlite_statement.h \
	src/db/statement.c src/db/statement.h \
	src/db/survey.c src/db/survey.h \
	src/db/transaction.c \
	src/db/value.c src/db/value.h
