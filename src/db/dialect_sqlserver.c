/* SQL Server 2012 and later, written from its documentation and not run against a server. */
#include "db/catalog_query.h"
#include "db/fence.h"
#include "db/moment.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_DIGITS = 38 };

#define AS_TEXT "CAST(@ AS nvarchar(max))"

/* A float is left to the driver, since the style that prints one exactly came only in 2016. */
static void select_value(struct db_sql *sql, struct db_operand operand, size_t max_chars)
{
    enum db_type type = operand.column->type;
    if (db_type_is_moment(type)) {
        db_sql_form(sql, "CONVERT(varchar(40), @, 121)", operand);
    } else if (type != DB_TEXT && type != DB_OTHER) {
        db_sql_form(sql, "@", operand);
    } else if (max_chars == DB_WHOLE) {
        db_sql_form(sql, AS_TEXT, operand);
    } else {
        /* A character can take two of the units that LEFT counts. */
        db_sql_form(sql, "LEFT(" AS_TEXT, operand);
        buf_printf(&sql->text, ", %zu)", max_chars * 2);
    }
}

/* As varchar, a parameter would lose whatever the database's code page lacks. A width of 0 means
 * nvarchar(max). */
static void make_unicode(struct db_sql *sql, size_t size)
{
    enum { WIDEST_NVARCHAR = 4000 };
    db_sql_retype(sql, SQL_WVARCHAR, size <= WIDEST_NVARCHAR ? WIDEST_NVARCHAR : 0, 0);
}

static void bind_value(struct db_sql *sql, const struct db_column *column,
                       const struct db_value *value)
{
    int64_t integer;
    /* Unlike datetime, datetime2 reads this form in the same way in every language. */
    bool is_timestamp = value->type == DB_TIMESTAMP || value->type == DB_TIMESTAMP_TZ;
    bool is_exact = value->type == DB_DECIMAL ||
                    (value->type == DB_INTEGER && !text_to_int64(value->data, &integer));
    if (is_exact && db_sql_bind_decimal(sql, value, MOST_DIGITS, MOST_DIGITS))
        return;
    if (is_exact || value->type == DB_FLOAT) {
        db_sql_bind_double(sql, strtod(value->data, NULL));
        return;
    }
    db_sql_add(sql, is_timestamp ? "CAST(" : "");
    db_sql_bind_value(sql, column, value);
    db_sql_add(sql, is_timestamp ? " AS datetime2)" : "");
    if (value->type == DB_TEXT || value->type == DB_OTHER)
        make_unicode(sql, value->size);
}

static const char *comparable(const struct db_column *column)
{
    return (column->traits & DB_OPAQUE) != 0 ? AS_TEXT : "@";
}

static void compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    db_sql_form(sql, comparable(operand.column), operand);
    db_sql_test(sql, operand.column, test, bind_value);
}

/* Even a binary collation ignores trailing spaces. */
static void same_bytes(struct db_sql *sql, struct db_operand operand, const struct db_value *value)
{
    bool padded = (operand.column->traits & DB_PADDED) != 0;
    db_sql_form(sql, padded ? "CAST(RTRIM(" AS_TEXT ")" : "CAST(" AS_TEXT, operand);
    db_sql_add(sql, " AS varbinary(max)) = CAST(");
    db_sql_bind_text(sql, value->data);
    make_unicode(sql, value->size);
    db_sql_add(sql, " AS varbinary(max))");
}

static void contains(struct db_sql *sql, struct db_operand operand, const char *text)
{
    db_sql_form(sql, AS_TEXT " COLLATE Latin1_General_100_CI_AS_SC LIKE ", operand);
    db_sql_bind_like(sql, text, "%_[");
    make_unicode(sql, 0);
    db_sql_add(sql, " ESCAPE '!'");
}

static void order(struct db_sql *sql, struct db_operand operand, const char *direction)
{
    /* NULL is the least value, so it comes last in a descending order as it is. */
    if (operand.column->nullable && *direction == '\0')
        db_sql_form(sql, "CASE WHEN @ IS NULL THEN 1 ELSE 0 END, ", operand);
    db_sql_form(sql, comparable(operand.column), operand);
    db_sql_add(sql, direction);
}

static bool page(struct db_sql *sql, int64_t count, int64_t offset)
{
    if (sql->ordered)
        buf_printf(&sql->text, " OFFSET %" PRId64 " ROWS FETCH NEXT %" PRId64 " ROWS ONLY", offset,
                   count);
    return sql->ordered;
}

/* A bare OUTPUT is refused on a table that has triggers, so the key goes through a variable. */
static void insert_returning(struct db_sql *sql, const struct db_insertion *insertion)
{
    const struct db_column *columns = insertion->table->columns;
    struct db_key key = insertion->table->primary_key;
    for (size_t i = 0; i < key.count; i++)
        buf_printf(&sql->text, "%sk%zu %s(max)", i == 0 ? "DECLARE @key TABLE (" : ", ", i,
                   columns[key.columns[i]].type == DB_BINARY ? "varbinary" : "nvarchar");
    db_sql_add(sql, "); ");
    db_sql_insert_into(sql, insertion);
    for (size_t i = 0; i < key.count; i++) {
        db_sql_add(sql, i == 0 ? " OUTPUT " : ", ");
        db_sql_select(sql, "INSERTED", &columns[key.columns[i]], DB_WHOLE);
    }
    db_sql_add(sql, " INTO @key");
    db_sql_insert_values(sql, insertion);
    db_sql_add(sql, "; SELECT * FROM @key");
}

static const struct db_type_rule types[] = {
    { "char", DB_TEXT, 0, DB_PADDED },
    { "nchar", DB_TEXT, 0, DB_PADDED },
    { "varchar", DB_TEXT, 0, 0 },
    { "nvarchar", DB_TEXT, 0, 0 },
    { "text", DB_TEXT, 0, DB_OPAQUE },
    { "ntext", DB_TEXT, 0, DB_OPAQUE },
    { "tinyint", DB_INTEGER, 8, DB_UNSIGNED },
    { "smallint", DB_INTEGER, 16, 0 },
    { "int", DB_INTEGER, 32, 0 },
    { "bigint", DB_INTEGER, 64, 0 },
    { "decimal", DB_DECIMAL, 0, 0 },
    { "numeric", DB_DECIMAL, 0, 0 },
    { "money", DB_DECIMAL, 0, 0 },
    { "smallmoney", DB_DECIMAL, 0, 0 },
    { "real", DB_FLOAT, 32, 0 },
    { "float", DB_FLOAT, 64, 0 },
    { "bit", DB_BOOLEAN, 0, 0 },
    { "date", DB_DATE, 0, 0 },
    { "time", DB_TIME, 0, 0 },
    { "smalldatetime", DB_TIMESTAMP, 0, 0 },
    { "datetime", DB_TIMESTAMP, 0, 0 },
    { "datetime2", DB_TIMESTAMP, 0, 0 },
    { "datetimeoffset", DB_TIMESTAMP_TZ, 0, 0 },
    { "uniqueidentifier", DB_UUID, 0, 0 },
    { "binary", DB_BINARY, 0, 0 },
    { "varbinary", DB_BINARY, 0, 0 },
    { "image", DB_BINARY, 0, 0 },
    { "timestamp", DB_BINARY, 0, 0 }, /* rowversion */
    { NULL, DB_OTHER, 0, DB_OPAQUE },
};

static void describe(struct db_column *column, const struct db_type_facts *facts)
{
    db_describe(column, types, facts);
}

#define USER_TABLES " WHERE t.type IN ('U', 'V') AND t.is_ms_shipped = 0"

static bool read_catalog(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err)
{
    static const struct db_catalog_queries queries = {
        .default_schema = "SELECT SCHEMA_NAME()",
        .tables = "SELECT SCHEMA_NAME(t.schema_id), t.name, IIF(t.type = 'V', 1, 0), 1, 0"
                  " FROM sys.objects t" USER_TABLES,
        .columns =
            "SELECT SCHEMA_NAME(t.schema_id), t.name, c.column_id, c.name,"
            " TYPE_NAME(c.user_type_id), c.is_nullable, IIF(c.default_object_id <> 0, 1, 0),"
            " c.is_identity,"
            " IIF(c.is_computed = 1 OR TYPE_NAME(c.system_type_id) = 'timestamp', 1, 0),"
            " TYPE_NAME(c.system_type_id), COLUMNPROPERTY(t.object_id, c.name, 'Precision'),"
            " c.scale, NULL"
            " FROM sys.objects t JOIN sys.columns c ON c.object_id = t.object_id" USER_TABLES,
        .keys = "SELECT SCHEMA_NAME(t.schema_id), t.name, IIF(i.is_primary_key = 1, 'p', 'u'),"
                " i.index_id, c.key_ordinal, COL_NAME(t.object_id, c.column_id)"
                " FROM sys.objects t JOIN sys.indexes i ON i.object_id = t.object_id"
                " JOIN sys.index_columns c ON c.object_id = t.object_id AND c.index_id = "
                "i.index_id" USER_TABLES
                " AND i.is_unique = 1 AND i.has_filter = 0 AND i.is_disabled = 0"
                " AND c.key_ordinal > 0",
        .foreign_keys =
            "SELECT SCHEMA_NAME(t.schema_id), t.name, 'f', f.name, c.constraint_column_id,"
            " COL_NAME(t.object_id, c.parent_column_id), f.name,"
            " OBJECT_SCHEMA_NAME(f.referenced_object_id), OBJECT_NAME(f.referenced_object_id),"
            " COL_NAME(f.referenced_object_id, c.referenced_column_id),"
            " IIF(f.delete_referential_action <> 0, 1, 0)"
            " FROM sys.objects t JOIN sys.foreign_keys f ON f.parent_object_id = t.object_id"
            " JOIN sys.foreign_key_columns c ON c.constraint_object_id = f.object_id" USER_TABLES,
        .describe = describe,
    };
    return db_catalog_query(connection, job, &queries, draft, err);
}

static bool set_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err,
                      "SET QUOTED_IDENTIFIER ON; SET ANSI_WARNINGS ON; SET ANSI_NULLS ON;"
                      " SET NOCOUNT OFF; SET XACT_ABORT ON; SET TEXTSIZE 2147483647");
}

static const struct db_fault_rule faults[] = {
    { DB_FAULT_BUSY, .native = 1205 },
    { DB_FAULT_BUSY, .native = 1222 },
    { DB_FAULT_UNIQUE, .native = 2601 },
    { DB_FAULT_UNIQUE, .native = 2627 },
    { DB_FAULT_NOT_NULL, .native = 515 },
    { DB_FAULT_CHECK, .native = 547, .words = "CHECK" },
    { DB_FAULT_FOREIGN_KEY, .native = 547 },
    { DB_FAULT_TOO_LONG, .native = 2628 },
    { DB_FAULT_TOO_LONG, .native = 8152 },
    { DB_FAULT_PRIVILEGE, .native = 229 },
    { DB_FAULT_PRIVILEGE, .native = 230 },
    { DB_FAULT_READ_ONLY, .native = 3906 },
    { 0 },
};

const struct db_dialect db_sqlserver = {
    .name = "sqlserver",
    .ping = "SELECT 1",
    .quote = '"',
    .before_alias = " AS ",
    .byte_length = "DATALENGTH(@)",
    .lock_hint = " WITH (UPDLOCK, ROWLOCK)",
    .select = select_value,
    .store = bind_value,
    .compare = compare,
    .same_bytes = same_bytes,
    .contains = contains,
    .order = order,
    .page = page,
    .begin = "BEGIN TRANSACTION",
    .no_values = " DEFAULT VALUES",
    .insert_returning = insert_returning,
    .read_catalog = read_catalog,
    .comments = "SELECT SCHEMA_NAME(t.schema_id), t.name, COL_NAME(t.object_id, p.minor_id),"
                " CAST(p.value AS nvarchar(4000)) FROM sys.objects t"
                " JOIN sys.extended_properties p ON p.major_id = t.object_id AND p.class = 1"
                " AND p.name = 'MS_Description'" USER_TABLES,
    .set_up = set_up,
    .fence = &db_sqlserver_fence,
    .faults = faults,
    .needs_query_timeout = true,
};
