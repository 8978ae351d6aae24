/* What MariaDB and MySQL have in common. Private to db/. */
#ifndef DB_MYSQL_FAMILY_H
#define DB_MYSQL_FAMILY_H

#include "db/catalog_query.h"
#include "db/fence.h"

/* Sets the connection's engine from the server's version, as either driver may reach either. */
MUST_CHECK bool db_mysql_identify(struct db_connection *connection, struct arena *scratch,
                                  struct error *err);

void db_mysql_select(struct db_sql *sql, struct db_operand operand, size_t max_chars);
db_value_printer db_mysql_store;
void db_mysql_compare(struct db_sql *sql, struct db_operand operand, struct db_test test);
void db_mysql_same_bytes(struct db_sql *sql, struct db_operand operand,
                         const struct db_value *value);
void db_mysql_contains(struct db_sql *sql, struct db_operand operand, const char *text);
void db_mysql_order(struct db_sql *sql, struct db_operand operand, const char *direction);
void db_mysql_lock(struct db_sql *sql);
MUST_CHECK bool db_mysql_set_zone(struct db_connection *connection, const char *zone,
                                  struct error *err);
void db_mysql_interrupt(struct db_connection *connection);

extern const char db_mysql_comments[];

/* `has_default` is a condition on a row of information_schema.COLUMNS. */
MUST_CHECK bool db_mysql_read_catalog(struct db_connection *connection, struct job *job,
                                      const char *has_default, struct db_draft *draft,
                                      struct error *err);

extern const struct db_fault_rule db_mysql_faults[];

/* Starts the statement that sets a session up, so that nothing depends on the server's defaults. */
#define DB_MYSQL_SESSION                                                                           \
    "SET SESSION time_zone = '+00:00', autocommit = 1, sql_auto_is_null = 0,"                      \
    " sql_select_limit = 18446744073709551615, completion_type = 0, sql_mode ="                    \
    " 'STRICT_ALL_TABLES,ERROR_FOR_DIVISION_BY_ZERO,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"

/* The members of a struct db_dialect that are the same for both. */
#define DB_MYSQL_MEMBERS                                                                           \
    .ping = "SELECT 1", .quote = '`', .before_alias = " AS ", .byte_length = "LENGTH(@)",          \
    .select = db_mysql_select, .store = db_mysql_store, .compare = db_mysql_compare,               \
    .same_bytes = db_mysql_same_bytes, .contains = db_mysql_contains, .order = db_mysql_order,     \
    .page = db_sql_limit_offset, .lock = db_mysql_lock, .begin = "START TRANSACTION",              \
    .no_values = " () VALUES ()", .last_id = "SELECT LAST_INSERT_ID()",                            \
    .set_zone = db_mysql_set_zone, .fence = &db_mysql_fence, .interrupt = db_mysql_interrupt,      \
    .faults = db_mysql_faults, .comments = db_mysql_comments

#endif
