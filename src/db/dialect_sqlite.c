/* SQLite stores what it is given, so a declared type says only what a column's values should be.
 * The functions named tablechat_* are those of sqlite_hook.h. */
#include "db/catalog_query.h"
#include "db/fence.h"
#include "db/moment.h"
#include "db/number.h"
#include "db/spelling.h"
#include "db/sqlite_hook.h"

#include <float.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

static bool is_untyped(const struct db_column *column)
{
    return (column->traits & DB_UNTYPED) != 0;
}

static void select_value(struct db_sql *sql, struct db_operand operand, size_t max_chars)
{
    if (operand.column->type == DB_BINARY) {
        db_sql_form(sql, "CAST(@ AS BLOB)", operand);
        return;
    }
    db_sql_form(sql, "tablechat_text(@", operand);
    buf_printf(&sql->text, ", %d, %lld)",
               is_untyped(operand.column) ? DB_NULL : (int)operand.column->type,
               max_chars == DB_WHOLE ? -1 : (long long)max_chars * 4);
}

static void bind_number(struct db_sql *sql, const char *text)
{
    int64_t integer;
    double real = strtod(text, NULL);
    if (text_to_int64(text, &integer))
        db_sql_bind_integer(sql, integer);
    else if (real == (double)INT64_MIN && strpbrk(text, ".e") == NULL) /* rounded up into range */
        db_sql_bind_double(sql, real * (1 + DBL_EPSILON));
    else
        db_sql_bind_double(sql, real);
}

static void bind_value(struct db_sql *sql, const struct db_column *column,
                       const struct db_value *value)
{
    if (value->type == DB_INTEGER || value->type == DB_DECIMAL || value->type == DB_FLOAT)
        bind_number(sql, value->data);
    else
        db_sql_bind_value(sql, column, value);
}

/* Whether one value of the type can be stored in several ways. */
static bool has_key(enum db_type type)
{
    return type == DB_BOOLEAN || type == DB_UUID || db_type_is_moment(type);
}

static void print_key(struct db_sql *sql, struct db_operand operand)
{
    db_sql_form(sql, "tablechat_key(@", operand);
    buf_printf(&sql->text, ", %d)", (int)operand.column->type);
}

static void bind_key(struct db_sql *sql, const struct db_column *column,
                     const struct db_value *value)
{
    db_sql_add(sql, "tablechat_key(");
    db_sql_bind_value(sql, column, value);
    buf_printf(&sql->text, ", %d)", (int)column->type);
}

/* Listing the ways in which programs store a UUID keeps a look-up on its index. */
static void bind_uuid_spellings(struct db_sql *sql, const struct db_value *value)
{
    unsigned char *bytes = arena_alloc(sql->arena, DB_UUID_BYTES);
    if (!db_sql_has(sql, bytes))
        return;
    if (!db_uuid_read(value->data, bytes)) {
        db_sql_bind_text(sql, value->data);
        return;
    }
    db_sql_bind(sql, (struct db_parameter){ SQL_C_BINARY, SQL_VARBINARY, bytes, DB_UUID_BYTES,
                                            DB_UUID_BYTES, 0 });
    for (int spelling = 0; spelling < 4; spelling++)
        db_sql_add_uuid_spelling(sql, value->data, spelling % 2 == 1, spelling < 2);
}

/* Without a declared type, SQLite never equates a number with its text. */
static void bind_text_and_number(struct db_sql *sql, const struct db_value *value)
{
    db_sql_bind_text(sql, value->data);
    if (db_number_is_valid(value->data)) {
        db_sql_add(sql, ", ");
        bind_number(sql, value->data);
    }
}

static void compare_untyped_number(struct db_sql *sql, struct db_operand operand,
                                   struct db_test test)
{
    struct db_value number = { DB_DECIMAL, test.values->data, test.values->size };
    db_sql_form(sql, "CASE typeof(@) WHEN 'text' THEN @", operand);
    db_sql_test(sql, operand.column, test, db_sql_bind_value);
    db_sql_form(sql, " ELSE @", operand);
    db_sql_test(sql, operand.column, (struct db_test){ test.comparison, &number, 1 }, bind_value);
    db_sql_add(sql, " END");
}

static void bound_by_day(struct db_sql *sql, struct db_operand operand, struct db_moment moment,
                         bool from_above)
{
    char day[DB_MOMENT_TEXT_SIZE];
    db_moment_to_utc(&moment);
    db_moment_add_minutes(&moment, from_above ? DB_MINUTES_A_DAY : -DB_MINUTES_A_DAY);
    db_moment_spell(&moment, DB_DATE, ' ', day);
    db_sql_form(sql, from_above ? "@ < " : "@ >= ", operand);
    db_sql_bind_text(sql, arena_printf(sql->arena, "%s%s", day, from_above ? "~" : ""));
}

/* Every spelling starts with a date within a day of its date in UTC, which an index can find.
 * So it can the Unix times, which sort apart from all text. */
static void narrow_to_days(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    struct db_moment moment;
    if (test.count > 1 || test.comparison == DB_NEQ ||
        !db_moment_read(test.values->data, &moment) || !moment.has_date)
        return;
    db_sql_add(sql, " AND (");
    if (test.comparison != DB_LT && test.comparison != DB_LTE)
        bound_by_day(sql, operand, moment, false);
    if (test.comparison == DB_EQ)
        db_sql_add(sql, " AND ");
    if (test.comparison != DB_GT && test.comparison != DB_GTE)
        bound_by_day(sql, operand, moment, true);
    db_sql_form(sql, " OR @ BETWEEN ", operand);
    buf_printf(&sql->text, "%lld AND %lld)", DB_SQLITE_UNIX_START, DB_SQLITE_UNIX_END * 1000);
}

static void compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    const struct db_column *column = operand.column;
    const struct db_value *first = test.values;
    bool equality = test.comparison == DB_EQ || test.comparison == DB_NEQ;
    bool untyped_text = is_untyped(column) && first->type == DB_TEXT;
    if (equality && column->type == DB_UUID) {
        db_sql_any_spelling(sql, operand, test, bind_uuid_spellings);
    } else if (equality && untyped_text) {
        db_sql_any_spelling(sql, operand, test, bind_text_and_number);
    } else if (untyped_text && db_number_is_valid(first->data)) {
        compare_untyped_number(sql, operand, test);
    } else if (has_key(column->type) && has_key(first->type)) {
        print_key(sql, operand);
        db_sql_test(sql, column, test, bind_key);
        narrow_to_days(sql, operand, test);
    } else {
        db_sql_form(sql, "@", operand);
        db_sql_test(sql, column, test, bind_value);
    }
}

static void same_bytes(struct db_sql *sql, struct db_operand operand, const struct db_value *value)
{
    db_sql_form(sql, "CAST(@ AS TEXT) COLLATE BINARY = ", operand);
    db_sql_bind_text(sql, value->data);
}

static void contains(struct db_sql *sql, struct db_operand operand, const char *text)
{
    if (!db_sql_knows_case(sql, text))
        return;
    db_sql_form(sql, "tablechat_contains(@, ", operand);
    db_sql_bind_text(sql, text);
    db_sql_add(sql, ")");
}

static void order(struct db_sql *sql, struct db_operand operand, const char *direction)
{
    if (operand.column->nullable)
        db_sql_form(sql, "@ IS NULL, ", operand);
    if (operand.column->nullable && has_key(operand.column->type)) {
        print_key(sql, operand);
        buf_printf(&sql->text, "%s, ", direction);
    }
    db_sql_form(sql, "@", operand);
    db_sql_add(sql, direction);
}

/* The first whose name is a part of the declared type applies, as with SQLite's own affinities. */
static const struct db_type_rule types[] = {
    { "interval", DB_OTHER, 0, 0 },
    { "point", DB_OTHER, 0, 0 },
    { "int", DB_INTEGER, 64, 0 },
    { "uuid", DB_UUID, 0, 0 },
    { "guid", DB_UUID, 0, 0 },
    { "uniqueidentifier", DB_UUID, 0, 0 },
    { "char", DB_TEXT, 0, 0 },
    { "clob", DB_TEXT, 0, 0 },
    { "text", DB_TEXT, 0, 0 },
    { "string", DB_TEXT, 0, 0 },
    { "blob", DB_BINARY, 0, 0 },
    { "binary", DB_BINARY, 0, 0 },
    { "bytea", DB_BINARY, 0, 0 },
    { "real", DB_FLOAT, 64, 0 },
    { "floa", DB_FLOAT, 64, 0 },
    { "doub", DB_FLOAT, 64, 0 },
    { "dec", DB_DECIMAL, 0, DB_INEXACT },
    { "num", DB_DECIMAL, 0, DB_INEXACT },
    { "money", DB_DECIMAL, 0, DB_INEXACT },
    { "bool", DB_BOOLEAN, 0, 0 },
    { "bit", DB_BOOLEAN, 0, 0 },
    { "timestamptz", DB_TIMESTAMP_TZ, 0, 0 },
    { "timestamp with time zone", DB_TIMESTAMP_TZ, 0, 0 },
    { "datetimeoffset", DB_TIMESTAMP_TZ, 0, 0 },
    { "timestamp", DB_TIMESTAMP, 0, 0 },
    { "datetime", DB_TIMESTAMP, 0, 0 },
    { "date", DB_DATE, 0, 0 },
    { "time", DB_TIME, 0, 0 },
    { NULL, DB_OTHER, 0, 0 },
};

static void describe(struct db_column *column, const struct db_type_facts *unused)
{
    (void)unused;
    static const struct db_type_rule untyped = { NULL, DB_TEXT, 0, DB_UNTYPED };
    char base[64];
    struct db_type_facts facts = db_declared_type(column->type_name, base, sizeof base);
    const struct db_type_rule *rule = types;
    if (base[0] == '\0' || strcmp(base, "any") == 0)
        rule = &untyped;
    else if (strcmp(base, "enum") == 0)
        rule = &types[COUNT_OF(types) - 1];
    while (rule->name != NULL && strstr(base, rule->name) == NULL)
        rule++;
    facts.base = rule->name;
    db_describe(column, rule, &facts);
}

/* The LIMIT keeps the test for readability ahead of the pragmas that are joined to this. */
#define TABLES                                                                                     \
    "(SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"                   \
    " AND name NOT LIKE 'sqlite!_%' ESCAPE '!'"                                                    \
    " AND (rootpage > 0 OR tablechat_is_readable(name)) LIMIT -1) t"

static bool read_catalog(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err)
{
    static const struct db_catalog_queries queries = {
        .default_schema = "SELECT 'main'",
        /* No pragma tells of a conflict clause, and comments may stand between its words. */
        .tables = "SELECT 'main', name, type = 'view', 1, sql LIKE '%CONFLICT%REPLACE%'"
                  " FROM " TABLES,
        /* A primary key that has no index is the rowid. One that is also a foreign key is meant to
         * be given: the next free number would pick a parent by chance. */
        .columns = "SELECT 'main', t.name, c.cid, c.name, c.type, NOT c.\"notnull\" AND c.pk = 0,"
                   " upper(c.dflt_value) <> 'NULL',"
                   " CASE WHEN c.pk = 1 THEN upper(c.type) = 'INTEGER' AND NOT EXISTS"
                   "  (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk') AND NOT EXISTS"
                   "  (SELECT 1 FROM pragma_foreign_key_list(t.name) k"
                   "   WHERE k.\"from\" = c.name) END,"
                   " c.hidden > 1, NULL, NULL, NULL, NULL"
                   " FROM " TABLES " CROSS JOIN pragma_table_xinfo(t.name) c WHERE c.hidden <> 1",
        .keys = "SELECT 'main', t.name, 'p', '', c.pk, c.name"
                " FROM " TABLES " CROSS JOIN pragma_table_xinfo(t.name) c WHERE c.pk > 0"
                " UNION ALL SELECT 'main', t.name, 'u', i.name, c.seqno, c.name"
                " FROM " TABLES " CROSS JOIN pragma_index_list(t.name) i"
                " CROSS JOIN pragma_index_info(i.name) c"
                " WHERE i.\"unique\" AND NOT i.partial AND i.origin <> 'pk'",
        .foreign_keys = "SELECT 'main', t.name, 'f', k.id, k.seq, k.\"from\", NULL, 'main',"
                        " k.\"table\", k.\"to\", k.on_delete NOT IN ('NO ACTION', 'RESTRICT')"
                        " FROM " TABLES " CROSS JOIN pragma_foreign_key_list(t.name) k",
        .describe = describe,
    };
    return db_catalog_query(connection, job, &queries, draft, err);
}

/* The hook's handlers watch the connection's `interrupted`, which is safer than SQLCancel(). */
static void interrupt(struct db_connection *connection)
{
    (void)connection;
}

static const struct db_fault_rule faults[] = {
    { DB_FAULT_TIMEOUT, .native = SQLITE_INTERRUPT },
    { DB_FAULT_BUSY, .native = SQLITE_BUSY },
    { DB_FAULT_BUSY, .native = SQLITE_LOCKED },
    { DB_FAULT_READ_ONLY, .native = SQLITE_READONLY },
    { DB_FAULT_STORAGE, .native = SQLITE_IOERR },
    { DB_FAULT_STORAGE, .native = SQLITE_CORRUPT },
    { DB_FAULT_STORAGE, .native = SQLITE_FULL },
    { DB_FAULT_STORAGE, .native = SQLITE_CANTOPEN },
    { DB_FAULT_STORAGE, .native = SQLITE_NOTADB },
    { DB_FAULT_TOO_LONG, .native = SQLITE_TOOBIG },
    { DB_FAULT_VALUE, .native = SQLITE_MISMATCH },
    { DB_FAULT_UNIQUE, .native = SQLITE_CONSTRAINT, .words = "UNIQUE constraint" },
    { DB_FAULT_NOT_NULL, .native = SQLITE_CONSTRAINT, .words = "NOT NULL constraint" },
    { DB_FAULT_CHECK, .native = SQLITE_CONSTRAINT, .words = "CHECK constraint" },
    { DB_FAULT_FOREIGN_KEY, .native = SQLITE_CONSTRAINT, .words = "FOREIGN KEY constraint" },
    { DB_FAULT_RULE, .native = SQLITE_CONSTRAINT },
    { DB_FAULT_SCHEMA, .words = "no such table" },
    { DB_FAULT_SCHEMA, .words = "no such column" },
    { DB_FAULT_SCHEMA, .words = "has no column named" },
    { 0 },
};

const struct db_dialect db_sqlite = {
    .name = "sqlite",
    .ping = "SELECT 1 FROM sqlite_master LIMIT 1",
    .quote = '"',
    .has_infinity = true,
    .before_alias = " AS ",
    .byte_length = "CASE typeof(@) WHEN 'blob' THEN length(@) ELSE length(CAST(@ AS BLOB)) END",
    .select = select_value,
    .store = bind_value,
    .compare = compare,
    .same_bytes = same_bytes,
    .contains = contains,
    .order = order,
    .page = db_sql_limit_offset,
    .begin = "BEGIN IMMEDIATE",
    .no_values = " DEFAULT VALUES",
    .last_id = "SELECT last_insert_rowid()",
    .insert_returning = db_sql_insert_returning,
    .read_catalog = read_catalog,
    .set_up = db_sqlite_set_up,
    .fence = &db_sqlite_fence,
    .interrupt = interrupt,
    .faults = faults,
    .has_one_writer = true,
};
