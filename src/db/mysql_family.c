#include "db/mysql_family.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 65, MOST_SCALE = 30 };

bool db_mysql_identify(struct db_connection *connection, struct arena *scratch, struct error *err)
{
    struct db_rows rows;
    if (!db_query(connection, NULL, "SELECT VERSION(), CONNECTION_ID() LIMIT 1", scratch, &rows,
                  err))
        return false;
    if (rows.count == 0)
        return fail(err, ERROR_UNAVAILABLE, "The database \"%s\" did not give its version.",
                    connection->options->name);
    if (strstr(db_text_of(&rows.values[0]), "MariaDB") != NULL)
        connection->engine = &db_mariadb;
    connection->session_id = db_number_of(&rows.values[1]);
    return true;
}

bool db_mysql_set_zone(struct db_connection *connection, const char *zone, struct error *err)
{
    return db_command(connection, err, "SET SESSION time_zone = '%s'", zone);
}

/* The driver's SQLCancel() does this too, unless it finds the statement between two steps: then it
 * frees the result under the thread that is about to use it. */
void db_mysql_interrupt(struct db_connection *connection)
{
    struct error ignored;
    struct db_connection *other = db_connect(connection->options, DB_ORDINARY, &ignored);
    if (other != NULL &&
        !db_command(other, &ignored, "KILL QUERY %" PRId64, connection->session_id))
        other->broken = true;
    db_disconnect(other);
}

void db_mysql_select(struct db_sql *sql, struct db_operand operand, size_t max_chars)
{
    switch (operand.column->type) {
    case DB_BINARY:
        db_sql_form(sql, "@", operand);
        break;
    case DB_TEXT:
    case DB_OTHER:
        db_sql_form(sql, max_chars == DB_WHOLE ? "CAST(@ AS CHAR)" : "LEFT(@", operand);
        if (max_chars != DB_WHOLE)
            buf_printf(&sql->text, ", %zu)", max_chars);
        break;
    case DB_INTEGER:
    case DB_BOOLEAN: /* the sum turns a BIT into a number */
        db_sql_form(sql, "CAST(@ + 0 AS CHAR)", operand);
        break;
    case DB_FLOAT: /* a FLOAT alone prints only six digits */
        db_sql_form(sql, "CAST(@ + 0e0 AS CHAR)", operand);
        break;
    case DB_TIMESTAMP_TZ: /* a zero date cannot be converted */
        db_sql_form(sql,
                    "IF(@ + 0 = 0, CAST(@ AS CHAR), CAST(TIMESTAMP '1970-01-01 00:00:00'"
                    " + INTERVAL UNIX_TIMESTAMP(@) SECOND AS CHAR))",
                    operand);
        break;
    default:
        db_sql_form(sql, "CAST(@ AS CHAR)", operand);
    }
}

/* A parameter cannot carry an offset, so it is bound in UTC and moved to the session's zone. */
void db_mysql_store(struct db_sql *sql, const struct db_column *column,
                    const struct db_value *value)
{
    bool is_instant = value->type == DB_TIMESTAMP_TZ && column->type == DB_TIMESTAMP_TZ;
    db_sql_add(sql, is_instant ? "CONVERT_TZ(" : "");
    db_sql_bind_value(sql, column, value);
    db_sql_add(sql, is_instant ? ", '+00:00', @@SESSION.time_zone)" : "");
}

/* Text that the column's character set lacks would be an "illegal mix of collations". Without the
 * CONCAT, MySQL would give the parameter itself that character set, and refuse it. */
static void bind_in_collation(struct db_sql *sql, const struct db_column *column,
                              const struct db_value *value)
{
    const char *character_set =
        arena_copy(sql->arena, column->collation, strcspn(column->collation, "_"));
    if (!db_sql_has(sql, character_set))
        return;
    db_sql_add(sql, "CONVERT(CONCAT(");
    db_sql_bind_value(sql, column, value);
    db_sql_add(sql, ", '') USING ");
    db_sql_name(sql, character_set);
    db_sql_add(sql, ") COLLATE ");
    db_sql_name(sql, column->collation);
}

static void bind_compared(struct db_sql *sql, const struct db_column *column,
                          const struct db_value *value)
{
    int64_t integer;
    /* Given as text, these would be compared as doubles. */
    if (value->type == DB_DECIMAL ||
        (value->type == DB_INTEGER && !text_to_int64(value->data, &integer))) {
        if (!db_sql_bind_decimal(sql, value, MOST_DIGITS, MOST_SCALE))
            db_sql_bind_value(sql, column, value);
    } else if (value->type == DB_FLOAT) {
        db_sql_bind_double(sql, strtod(value->data, NULL));
    } else if (column->collation != NULL) {
        bind_in_collation(sql, column, value);
    } else {
        db_mysql_store(sql, column, value);
    }
}

void db_mysql_compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    db_sql_form(sql, (operand.column->traits & DB_OPAQUE) != 0 ? "CAST(@ AS CHAR)" : "@", operand);
    db_sql_test(sql, operand.column, test, bind_compared);
}

void db_mysql_same_bytes(struct db_sql *sql, struct db_operand operand,
                         const struct db_value *value)
{
    db_sql_form(sql, "CAST(CONVERT(@ USING utf8mb4) AS BINARY) = CAST(", operand);
    db_sql_bind_text(sql, value->data);
    db_sql_add(sql, " AS BINARY)");
}

/* The collation supplies the letter case; bytes are then compared, so that accents count. */
#define FOLD_START "CAST(LOWER(UPPER(CONVERT("
#define FOLD_END " USING utf8mb4) COLLATE utf8mb4_unicode_520_ci)) AS BINARY)"

void db_mysql_contains(struct db_sql *sql, struct db_operand operand, const char *text)
{
    db_sql_form(sql, "INSTR(" FOLD_START "@" FOLD_END ", " FOLD_START, operand);
    db_sql_bind_text(sql, text);
    db_sql_add(sql, FOLD_END ") > 0");
}

void db_mysql_order(struct db_sql *sql, struct db_operand operand, const char *direction)
{
    /* NULL is the least value, so it comes last in a descending order as it is. */
    if (operand.column->nullable && *direction == '\0')
        db_sql_form(sql, "@ IS NULL, ", operand);
    db_sql_form(sql, "@", operand);
    db_sql_add(sql, direction);
}

void db_mysql_lock(struct db_sql *sql)
{
    db_sql_add(sql, sql->shares_lock ? " LOCK IN SHARE MODE" : " FOR UPDATE");
}

static const struct db_type_rule types[] = {
    { "char", DB_TEXT, 0, DB_PADDED },
    { "varchar", DB_TEXT, 0, 0 },
    { "tinytext", DB_TEXT, 0, 0 },
    { "text", DB_TEXT, 0, 0 },
    { "mediumtext", DB_TEXT, 0, 0 },
    { "longtext", DB_TEXT, 0, 0 },
    { "tinyint", DB_INTEGER, 8, 0 },
    { "smallint", DB_INTEGER, 16, 0 },
    { "mediumint", DB_INTEGER, 24, 0 },
    { "int", DB_INTEGER, 32, 0 },
    { "bigint", DB_INTEGER, 64, 0 },
    { "year", DB_INTEGER, 16, 0 },
    { "bit", DB_INTEGER, 64, DB_UNSIGNED },
    { "decimal", DB_DECIMAL, 0, 0 },
    { "float", DB_FLOAT, 32, 0 },
    { "double", DB_FLOAT, 64, 0 },
    { "date", DB_DATE, 0, 0 },
    { "time", DB_TIME, 0, 0 },
    { "datetime", DB_TIMESTAMP, 0, 0 },
    { "timestamp", DB_TIMESTAMP_TZ, 0, DB_INSTANT },
    { "uuid", DB_UUID, 0, 0 },
    { "enum", DB_OTHER, 0, DB_ENUM },
    { "set", DB_OTHER, 0, 0 },
    { "inet4", DB_OTHER, 0, 0 },
    { "inet6", DB_OTHER, 0, 0 },
    { "json", DB_OTHER, 0, DB_OPAQUE },
    { NULL, DB_BINARY, 0, 0 }, /* blobs, geometries and vectors */
};

static void describe(struct db_column *column, const struct db_type_facts *facts)
{
    const char *collation = facts->more;
    db_describe(column, types, facts);
    if (column->type == DB_INTEGER && strstr(column->type_name, "unsigned") != NULL)
        column->traits |= DB_UNSIGNED;
    if (strcmp(facts->base, "bit") == 0 && facts->size == 1)
        column->type = DB_BOOLEAN;
    /* The size of the TEXT types is in bytes. */
    if (strstr(facts->base, "text") != NULL && text_starts_with(collation, "utf8")) {
        column->max_bytes = column->max_chars;
        column->max_chars = 0;
    }
    bool has_text = column->type == DB_TEXT || column->type == DB_OTHER;
    if (has_text && *collation != '\0' && !text_starts_with(collation, "utf8mb4"))
        column->collation = collation;
}

/* A view's comment is always the word VIEW. */
const char db_mysql_comments[] =
    "SELECT TABLE_SCHEMA, TABLE_NAME, '', TABLE_COMMENT FROM information_schema.TABLES"
    " WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE <> 'VIEW' AND TABLE_COMMENT <> ''"
    " UNION ALL SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, COLUMN_COMMENT"
    " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND COLUMN_COMMENT <> ''";

bool db_mysql_read_catalog(struct db_connection *connection, struct job *job,
                           const char *has_default, struct db_draft *draft, struct error *err)
{
    const struct db_catalog_queries queries = {
        .default_schema = "SELECT DATABASE()",
        .tables = "SELECT t.TABLE_SCHEMA, t.TABLE_NAME, t.TABLE_TYPE = 'VIEW',"
                  " COALESCE(e.TRANSACTIONS, 'YES') = 'YES', 0 FROM information_schema.TABLES t"
                  " LEFT JOIN information_schema.ENGINES e ON e.ENGINE = t.ENGINE"
                  " WHERE t.TABLE_SCHEMA = DATABASE() AND t.TABLE_TYPE <> 'SEQUENCE'",
        .columns = arena_printf(
            draft->arena,
            "SELECT TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, COLUMN_TYPE,"
            " IS_NULLABLE = 'YES', %s, INSTR(EXTRA, 'auto_increment') > 0,"
            " COALESCE(GENERATION_EXPRESSION, '') <> '', DATA_TYPE,"
            " COALESCE(CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION), NUMERIC_SCALE, COLLATION_NAME"
            " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()",
            has_default),
        .keys = "SELECT TABLE_SCHEMA, TABLE_NAME, IF(INDEX_NAME = 'PRIMARY', 'p', 'u'), INDEX_NAME,"
                " SEQ_IN_INDEX, IF(SUB_PART IS NULL OR INDEX_NAME = 'PRIMARY', COLUMN_NAME, NULL)"
                " FROM information_schema.STATISTICS"
                " WHERE TABLE_SCHEMA = DATABASE() AND NON_UNIQUE = 0",
        /* A join would make MariaDB open the tables of every database. */
        .foreign_keys =
            "SELECT TABLE_SCHEMA, TABLE_NAME, 'f', CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME,"
            " CONSTRAINT_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME,"
            " REFERENCED_COLUMN_NAME, (TABLE_NAME, CONSTRAINT_NAME) IN"
            " (SELECT TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS"
            "  WHERE CONSTRAINT_SCHEMA = DATABASE()"
            "  AND DELETE_RULE NOT IN ('NO ACTION', 'RESTRICT'))"
            " FROM information_schema.KEY_COLUMN_USAGE"
            " WHERE TABLE_SCHEMA = DATABASE() AND REFERENCED_TABLE_NAME IS NOT NULL",
        .describe = describe,
    };
    if (queries.columns == NULL)
        return fail_memory(err);
    if (!db_catalog_query(connection, job, &queries, draft, err))
        return false;
    return draft->default_schema[0] != '\0' ||
           fail(err, ERROR_CONFIGURATION,
                "The connection string for the database \"%s\" names only a server. Add "
                "Database=NAME to it.",
                connection->options->name);
}

const struct db_fault_rule db_mysql_faults[] = {
    { DB_FAULT_LOST, .native = 1053 },        /* shutting down */
    { DB_FAULT_LOST, .native = 1927 },        /* killed */
    { DB_FAULT_LOST, .native = 2006 },        /* gone away */
    { DB_FAULT_LOST, .native = 2013 },        /* lost during a query */
    { DB_FAULT_LOST, .native = 4031 },        /* idle for too long */
    { DB_FAULT_TIMEOUT, .native = 1969 },     /* MariaDB */
    { DB_FAULT_TIMEOUT, .native = 3024 },     /* MySQL */
    { DB_FAULT_BUSY, .native = 1205 },        /* waited for a lock */
    { DB_FAULT_BUSY, .native = 1317 },        /* KILL QUERY */
    { DB_FAULT_STORAGE, .native = 1114 },     /* table full */
    { DB_FAULT_UNIQUE, .native = 1062 },      /* duplicate entry */
    { DB_FAULT_NOT_NULL, .native = 1048 },    /* given NULL */
    { DB_FAULT_NOT_NULL, .native = 1364 },    /* given nothing */
    { DB_FAULT_CHECK, .native = 4025 },       /* MariaDB */
    { DB_FAULT_CHECK, .native = 3819 },       /* MySQL */
    { DB_FAULT_FOREIGN_KEY, .native = 1451 }, /* has children */
    { DB_FAULT_FOREIGN_KEY, .native = 1452 }, /* has no parent */
    { DB_FAULT_VALUE, .native = 1265 },       /* not a label of the enum */
    { DB_FAULT_VALUE, .native = 1267 },       /* mix of collations */
    { DB_FAULT_VALUE, .native = 1366 },       /* not in the character set */
    { DB_FAULT_PRIVILEGE, .native = 1142 },   /* on a table */
    { DB_FAULT_PRIVILEGE, .native = 1143 },   /* on a column */
    { DB_FAULT_READ_ONLY, .native = 1290 },   /* --read-only */
    { 0 },
};
