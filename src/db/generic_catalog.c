#include "db/generic_catalog.h"

#include "db/catalog_query.h"

#include <string.h>

/* The columns of each function's result, as ODBC fixes them. */
enum { CATALOG, SCHEMA, TABLE };
enum { TABLE_TYPE = 3, TABLES_WIDTH };
enum { COLUMN = 3, DATA_TYPE, TYPE_NAME, SIZE, NULLABLE = 10, COLUMNS_WIDTH };
enum { COLUMN_DEFAULT = 12 };
enum { KEY_COLUMN = 3, KEY_POSITION, KEYS_WIDTH };
enum { CHILD = 4, CHILD_COLUMN = 7, CHILD_POSITION, DELETE_RULE = 10, KEY_NAME, FOREIGN_WIDTH };

struct reading {
    struct db_connection *connection;
    struct job *job;
    struct db_draft *draft;
    struct error *err;
    char catalog[256]; /* empty where the driver has none */
    bool has_schemas;
};

/* What a catalog function is asked about. NULL leaves a part out. */
struct subject {
    SQLCHAR *catalog, *schema, *table;
};

static SQLSMALLINT length(const SQLCHAR *name)
{
    return name != NULL ? SQL_NTS : 0;
}

#define PARTS_OF(s)                                                                                \
    (s)->catalog, length((s)->catalog), (s)->schema, length((s)->schema), (s)->table, SQL_NTS

static SQLRETURN list_tables(SQLHSTMT statement, const void *argument)
{
    const struct subject *subject = argument;
    return SQLTables(statement, PARTS_OF(subject), NULL, 0);
}

static SQLRETURN list_columns(SQLHSTMT statement, const void *argument)
{
    const struct subject *subject = argument;
    return SQLColumns(statement, PARTS_OF(subject), (SQLCHAR *)"%", SQL_NTS);
}

static SQLRETURN list_primary_key(SQLHSTMT statement, const void *argument)
{
    const struct subject *subject = argument;
    return SQLPrimaryKeys(statement, PARTS_OF(subject));
}

static SQLRETURN list_foreign_keys(SQLHSTMT statement, const void *argument)
{
    const struct subject *subject = argument;
    return SQLForeignKeys(statement, NULL, 0, NULL, 0, NULL, 0, PARTS_OF(subject));
}

static bool ask(struct reading *reading, SQLRETURN (*list)(SQLHSTMT, const void *),
                struct db_table_name name, size_t width, struct db_rows *rows_out)
{
    const struct subject subject = {
        reading->catalog[0] != '\0' ? (SQLCHAR *)reading->catalog : NULL,
        reading->has_schemas && name.schema[0] != '\0' ? (SQLCHAR *)name.schema : NULL,
        (SQLCHAR *)name.name,
    };
    if (!db_call(reading->connection, reading->job, list, &subject, reading->draft->arena, rows_out,
                 reading->err))
        return db_fail_openly(reading->err);
    return rows_out->column_count >= width ||
           fail(reading->err, ERROR_CONFIGURATION,
                "The ODBC driver for the database \"%s\" does not list tables in the standard way.",
                reading->connection->options->name);
}

/* Whether the last failure was about one table or function, so that reading can go on. */
static bool can_go_on(const struct reading *reading)
{
    return reading->err->code != ERROR_CANCELLED && reading->err->code != ERROR_UNAVAILABLE;
}

static const struct db_value *row_at(const struct db_rows *rows, size_t index)
{
    return &rows->values[index * rows->column_count];
}

static struct db_table_name name_in(const struct reading *reading, const struct db_value *row)
{
    return (struct db_table_name){ reading->has_schemas ? db_text_of(&row[SCHEMA]) : "",
                                   db_text_of(&row[TABLE]) };
}

/* Names are taken as patterns, so a result can hold more than was asked for. */
static bool is_in_catalog(const struct reading *reading, const struct db_value *row)
{
    return reading->catalog[0] == '\0' || row[CATALOG].size == 0 ||
           strcmp(row[CATALOG].data, reading->catalog) == 0;
}

static const struct db_table_name everything = { "%", "%" };

static bool read_tables(struct reading *reading)
{
    struct db_rows rows;
    if (!ask(reading, list_tables, everything, TABLES_WIDTH, &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct db_value *row = row_at(&rows, i);
        const char *kind = db_text_of(&row[TABLE_TYPE]);
        struct db_table_name name = name_in(reading, row);
        bool is_view = strstr(kind, "VIEW") != NULL;
        if (is_in_catalog(reading, row) && (is_view || strstr(kind, "TABLE") != NULL) &&
            !text_starts_with(kind, "SYSTEM") && !text_starts_with(name.name, "sqlite_"))
            db_draft_add_table(reading->draft,
                               (struct db_draft_table){ .name = name, .is_view = is_view });
    }
    return true;
}

struct db_type_rule db_generic_type(int64_t code)
{
    static const struct {
        int code;
        struct db_type_rule rule;
    } codes[] = {
        { SQL_CHAR, { NULL, DB_TEXT, 0, DB_PADDED } },
        { SQL_WCHAR, { NULL, DB_TEXT, 0, DB_PADDED } },
        { SQL_VARCHAR, { NULL, DB_TEXT, 0, 0 } },
        { SQL_WVARCHAR, { NULL, DB_TEXT, 0, 0 } },
        { SQL_LONGVARCHAR, { NULL, DB_TEXT, 0, 0 } },
        { SQL_WLONGVARCHAR, { NULL, DB_TEXT, 0, 0 } },
        { SQL_TINYINT, { NULL, DB_INTEGER, 8, 0 } },
        { SQL_SMALLINT, { NULL, DB_INTEGER, 16, 0 } },
        { SQL_INTEGER, { NULL, DB_INTEGER, 32, 0 } },
        { SQL_BIGINT, { NULL, DB_INTEGER, 64, 0 } },
        { SQL_DECIMAL, { NULL, DB_DECIMAL, 0, 0 } },
        { SQL_NUMERIC, { NULL, DB_DECIMAL, 0, 0 } },
        { SQL_REAL, { NULL, DB_FLOAT, 32, 0 } },
        { SQL_FLOAT, { NULL, DB_FLOAT, 64, 0 } },
        { SQL_DOUBLE, { NULL, DB_FLOAT, 64, 0 } },
        { SQL_BIT, { NULL, DB_BOOLEAN, 0, 0 } },
        { SQL_TYPE_DATE, { NULL, DB_DATE, 0, 0 } },
        { SQL_TYPE_TIME, { NULL, DB_TIME, 0, 0 } },
        { SQL_TYPE_TIMESTAMP, { NULL, DB_TIMESTAMP, 0, 0 } },
        { SQL_GUID, { NULL, DB_UUID, 0, 0 } },
        { SQL_BINARY, { NULL, DB_BINARY, 0, 0 } },
        { SQL_VARBINARY, { NULL, DB_BINARY, 0, 0 } },
        { SQL_LONGVARBINARY, { NULL, DB_BINARY, 0, 0 } },
    };
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (codes[i].code == code)
            return codes[i].rule;
    return (struct db_type_rule){ NULL, DB_OTHER, 0, 0 };
}

static bool names_text(const char *base)
{
    static const char *const words[] = { "char", "text", "clob", "string", "name" };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(base, words[i]) != NULL)
            return true;
    return base[0] == '\0';
}

/* Drivers give the code for text to whatever they have no other code for, so the name counts. */
static void describe(struct db_column *column, const struct db_value *row)
{
    char base[64];
    struct db_type_facts facts = db_declared_type(column->type_name, base, sizeof base);
    struct db_type_rule by_code = db_generic_type(db_number_of(&row[DATA_TYPE]));
    if (by_code.type == DB_TEXT && !names_text(base))
        by_code = (struct db_type_rule){ NULL, DB_OTHER, 0, DB_OPAQUE };
    /* The sizes that drivers report for unbounded types are made up. */
    if (facts.size == 0 && strstr(base, "char") != NULL)
        facts.size = db_number_of(&row[SIZE]);
    const struct db_type_rule rules[] = {
        { "uuid", DB_UUID, 0, 0 },
        { "decimal", DB_DECIMAL, 0, 0 },
        { "numeric", DB_DECIMAL, 0, 0 },
        { "timestamptz", DB_TIMESTAMP_TZ, 0, 0 },
        { "timestamp with time zone", DB_TIMESTAMP_TZ, 0, 0 },
        { "json", DB_OTHER, 0, DB_OPAQUE },
        { "interval", DB_OTHER, 0, 0 },
        by_code,
    };
    db_describe(column, rules, &facts);
}

static void add_column(struct reading *reading, const struct db_value *row, size_t width)
{
    const char *fallback = width > COLUMN_DEFAULT ? db_text_of(&row[COLUMN_DEFAULT]) : "";
    struct db_column column = {
        .name = db_text_of(&row[COLUMN]),
        .type_name = db_text_of(&row[TYPE_NAME]),
        .nullable = db_number_of(&row[NULLABLE]) != SQL_NO_NULLS,
        .has_default = *fallback != '\0' && !text_same_nocase(fallback, "NULL"),
    };
    describe(&column, row);
    /* ODBC lists each table's columns in their order. */
    int64_t position = (int64_t)reading->draft->column_count;
    db_draft_add_column(reading->draft,
                        (struct db_draft_column){ name_in(reading, row), position, column });
}

/* `only` is NULL for every table. */
static bool read_columns_of(struct reading *reading, const struct db_table_name *only)
{
    struct db_rows rows;
    if (!ask(reading, list_columns, only != NULL ? *only : everything, COLUMNS_WIDTH, &rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct db_value *row = row_at(&rows, i);
        struct db_table_name name = name_in(reading, row);
        bool wanted = only == NULL || (strcmp(name.schema, only->schema) == 0 &&
                                       strcmp(name.name, only->name) == 0);
        if (wanted && is_in_catalog(reading, row))
            add_column(reading, row, rows.column_count);
    }
    return true;
}

/* One broken view can fail the call for all tables. */
static bool read_columns(struct reading *reading)
{
    if (read_columns_of(reading, NULL))
        return true;
    for (size_t i = 0; can_go_on(reading) && i < reading->draft->table_count; i++) {
        const struct db_draft_table *table = &reading->draft->tables[i];
        if (!read_columns_of(reading, &table->name) && !table->is_view)
            return false;
    }
    return can_go_on(reading);
}

static bool read_primary_key(struct reading *reading, struct db_table_name table)
{
    struct db_rows rows;
    if (!ask(reading, list_primary_key, table, KEYS_WIDTH, &rows))
        return can_go_on(reading);
    for (size_t i = 0; i < rows.count; i++) {
        const struct db_value *row = row_at(&rows, i);
        if (strcmp(db_text_of(&row[TABLE]), table.name) != 0)
            continue;
        db_draft_add_key_part(reading->draft,
                              (struct db_key_part){ .table = table,
                                                    .kind = DB_KEY_PRIMARY,
                                                    .id = "",
                                                    .position = db_number_of(&row[KEY_POSITION]),
                                                    .column = row[KEY_COLUMN].data });
    }
    return true;
}

static bool read_foreign_keys(struct reading *reading, struct db_table_name table)
{
    struct db_rows rows;
    if (!ask(reading, list_foreign_keys, table, FOREIGN_WIDTH, &rows))
        return can_go_on(reading);
    const char *unnamed = "";
    for (size_t i = 0; i < rows.count; i++) {
        const struct db_value *row = row_at(&rows, i);
        if (!is_in_catalog(reading, row) ||
            strcmp(db_text_of(&row[CHILD + TABLE]), table.name) != 0)
            continue;
        const char *name = row[KEY_NAME].size > 0 ? row[KEY_NAME].data : NULL;
        int64_t position = db_number_of(&row[CHILD_POSITION]);
        int64_t rule = row[DELETE_RULE].data ? db_number_of(&row[DELETE_RULE]) : SQL_NO_ACTION;
        if (position == 1 && (unnamed = arena_printf(reading->draft->arena, "%zu", i)) == NULL)
            return fail_memory(reading->err);
        db_draft_add_key_part(
            reading->draft,
            (struct db_key_part){
                .table = table,
                .kind = DB_KEY_FOREIGN,
                .id = name != NULL ? name : unnamed,
                .name = name,
                .position = position,
                .column = row[CHILD_COLUMN].data,
                .parent = name_in(reading, row),
                .parent_column = row[KEY_COLUMN].size > 0 ? row[KEY_COLUMN].data : NULL,
                .cascades = rule != SQL_NO_ACTION && rule != SQL_RESTRICT,
            });
    }
    return true;
}

/* ODBC has no way to ask, so this follows the engines' habits. */
static const char *guess_default_schema(const struct reading *reading)
{
    const struct db_draft *draft = reading->draft;
    char user[256] = "";
    SQLGetInfo(reading->connection->handle, SQL_USER_NAME, user, sizeof user, NULL);
    const char *const habits[] = { user, "public", "dbo", "main" };
    for (size_t h = 0; h < COUNT_OF(habits); h++)
        for (size_t i = 0; i < draft->table_count; i++)
            if (text_same_nocase(draft->tables[i].name.schema, habits[h]))
                return draft->tables[i].name.schema;
    return draft->table_count > 0 ? draft->tables[0].name.schema : "";
}

bool db_generic_read_catalog(struct db_connection *connection, struct job *job,
                             struct db_draft *draft, struct error *err)
{
    struct reading reading = { connection, job, draft, err, "", false };
    SQLUINTEGER schema_usage = 0;
    SQLUINTEGER catalog_usage = 0;
    SQLGetInfo(connection->handle, SQL_SCHEMA_USAGE, &schema_usage, sizeof schema_usage, NULL);
    SQLGetInfo(connection->handle, SQL_CATALOG_USAGE, &catalog_usage, sizeof catalog_usage, NULL);
    reading.has_schemas = (schema_usage & SQL_SU_DML_STATEMENTS) != 0;
    if (catalog_usage != 0)
        SQLGetConnectAttr(connection->handle, SQL_ATTR_CURRENT_CATALOG, reading.catalog,
                          sizeof reading.catalog - 1, NULL);
    if (!read_tables(&reading) || !read_columns(&reading))
        return false;
    /* These two functions take no patterns, and a driver may lack them. */
    for (size_t i = 0; i < draft->table_count; i++)
        if (!draft->tables[i].is_view && (!read_primary_key(&reading, draft->tables[i].name) ||
                                          !read_foreign_keys(&reading, draft->tables[i].name)))
            return false;
    draft->default_schema = guess_default_schema(&reading);
    return true;
}
