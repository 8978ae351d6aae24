/* PostgreSQL. Values are selected as the server's text, since the driver's conversions lose offsets
 * and infinities. Parameters reach the server untyped, and so take the type of their column. */
#include "db/catalog_query.h"
#include "db/fence.h"
#include "db/letter_case.h"

static void select_value(struct db_sql *sql, struct db_operand operand, size_t max_chars)
{
    enum db_type type = operand.column->type;
    if (type == DB_BINARY) {
        db_sql_form(sql, "@", operand);
    } else if (max_chars != DB_WHOLE && (type == DB_TEXT || type == DB_OTHER)) {
        db_sql_form(sql, "substr(CAST(@ AS text)", operand);
        buf_printf(&sql->text, ", 1, %zu)", max_chars);
    } else {
        db_sql_form(sql, "CAST(@ AS text)", operand);
    }
}

/* Without its offset, a timestamp would be read in the session's zone. */
static void bind_value(struct db_sql *sql, const struct db_column *column,
                       const struct db_value *value)
{
    if (value->type == DB_TIMESTAMP_TZ && column->type == DB_TIMESTAMP_TZ)
        db_sql_bind_text(sql, value->data);
    else
        db_sql_bind_value(sql, column, value);
}

/* A number gets a type that holds it, since its column's type may not. */
static void bind_compared(struct db_sql *sql, const struct db_column *column,
                          const struct db_value *value)
{
    int64_t integer;
    const char *type = NULL;
    if (value->type == DB_INTEGER && text_to_int64(value->data, &integer))
        type = "bigint";
    else if (value->type == DB_INTEGER || value->type == DB_DECIMAL)
        type = "numeric";
    else if (value->type == DB_FLOAT)
        type = "double precision";
    db_sql_add(sql, type != NULL ? "CAST(" : "");
    bind_value(sql, column, value);
    if (type != NULL)
        buf_printf(&sql->text, " AS %s)", type);
}

static void compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    /* As text, a label that the enum lacks matches nothing, where it would be an error. */
    bool equality = test.comparison == DB_EQ || test.comparison == DB_NEQ;
    bool as_text = (operand.column->traits & (equality ? DB_OPAQUE | DB_ENUM : DB_OPAQUE)) != 0;
    db_sql_form(sql, as_text ? "CAST(@ AS text)" : "@", operand);
    db_sql_test(sql, operand.column, test, bind_compared);
}

static void same_bytes(struct db_sql *sql, struct db_operand operand, const struct db_value *value)
{
    db_sql_form(sql, "CAST(@ AS text) COLLATE \"C\" = ", operand);
    db_sql_bind_text(sql, value->data);
}

/* ILIKE knows only ASCII under the C locale, and refuses nondeterministic collations. */
static void contains(struct db_sql *sql, struct db_operand operand, const char *text)
{
    if (!db_sql_knows_case(sql, text))
        return;
    struct buf pattern = { .arena = sql->arena };
    db_case_pattern(&pattern, text);
    db_sql_form(sql, "CAST(@ AS text) COLLATE \"C\" ~ ", operand);
    db_sql_bind_text(sql, buf_text(&pattern));
}

static void order(struct db_sql *sql, struct db_operand operand, const char *direction)
{
    db_sql_form(sql, (operand.column->traits & DB_OPAQUE) != 0 ? "CAST(@ AS text)" : "@", operand);
    db_sql_add(sql, direction);
    if (operand.column->nullable)
        db_sql_add(sql, " NULLS LAST");
}

static void lock(struct db_sql *sql)
{
    db_sql_add(sql, sql->shares_lock ? " FOR SHARE" : " FOR UPDATE");
    if (sql->first_alias != NULL)
        buf_printf(&sql->text, " OF %s", sql->first_alias);
}

/* Even a shared lock takes the right to update, and obeys the row policies for updates. */
static void may_hold(struct db_sql *sql, const struct db_table *table)
{
    db_sql_add(sql, "SELECT 1 FROM pg_catalog.pg_class c"
                    " JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
                    " WHERE pg_catalog.has_any_column_privilege(c.oid, 'UPDATE')"
                    " AND NOT pg_catalog.row_security_active(c.oid) AND n.nspname = ");
    db_sql_bind_text(sql, table->schema);
    db_sql_add(sql, " AND c.relname = ");
    db_sql_bind_text(sql, table->name);
}

static const struct db_type_rule types[] = {
    { "text", DB_TEXT, 0, 0 },           { "varchar", DB_TEXT, 0, 0 },
    { "bpchar", DB_TEXT, 0, DB_PADDED }, { "name", DB_TEXT, 0, 0 },
    { "citext", DB_TEXT, 0, 0 },         { "int2", DB_INTEGER, 16, 0 },
    { "int4", DB_INTEGER, 32, 0 },       { "int8", DB_INTEGER, 64, 0 },
    { "numeric", DB_DECIMAL, 0, 0 },     { "float4", DB_FLOAT, 32, 0 },
    { "float8", DB_FLOAT, 64, 0 },       { "bool", DB_BOOLEAN, 0, 0 },
    { "date", DB_DATE, 0, 0 },           { "time", DB_TIME, 0, 0 },
    { "timestamp", DB_TIMESTAMP, 0, 0 }, { "timestamptz", DB_TIMESTAMP_TZ, 0, 0 },
    { "uuid", DB_UUID, 0, 0 },           { "bytea", DB_BINARY, 0, 0 },
    { "enum", DB_OTHER, 0, DB_ENUM },    { "interval", DB_OTHER, 0, 0 },
    { "timetz", DB_OTHER, 0, 0 },        { "money", DB_OTHER, 0, 0 },
    { "oid", DB_OTHER, 0, 0 },           { "inet", DB_OTHER, 0, 0 },
    { "cidr", DB_OTHER, 0, 0 },          { "macaddr", DB_OTHER, 0, 0 },
    { "jsonb", DB_OTHER, 0, 0 },         { NULL, DB_OTHER, 0, DB_OPAQUE },
};

static void describe(struct db_column *column, const struct db_type_facts *facts)
{
    char words[64];
    struct db_type_facts sized = db_declared_type(facts->more, words, sizeof words);
    sized.base = facts->base;
    db_describe(column, types, &sized);
}

void db_postgresql_describe(struct db_column *column, const char *type_name)
{
    db_describe(column, types, &(struct db_type_facts){ .base = type_name });
}

/* A partition is reached through its parent. */
#define TABLES                                                                                     \
    "(SELECT c.oid, n.nspname, c.relname, c.relkind FROM pg_catalog.pg_class c"                    \
    " JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"                                    \
    " WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition"                       \
    " AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"                               \
    " AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')) t"

static bool read_catalog(struct db_connection *connection, struct job *job, struct db_draft *draft,
                         struct error *err)
{
    static const struct db_catalog_queries queries = {
        .default_schema = "SELECT current_schema()",
        .tables = "SELECT nspname, relname, relkind IN ('v', 'm'), relkind <> 'f', 0 FROM " TABLES,
        .columns =
            "WITH RECURSIVE domains (oid, base, typmod, required, has_default) AS ("
            " SELECT oid, typbasetype, typtypmod, typnotnull, typdefault IS NOT NULL"
            " FROM pg_catalog.pg_type WHERE typtype = 'd'"
            " UNION ALL SELECT d.oid, y.typbasetype, greatest(d.typmod, y.typtypmod),"
            " d.required OR y.typnotnull, d.has_default"
            " FROM domains d JOIN pg_catalog.pg_type y ON y.oid = d.base AND y.typtype = 'd')"
            " SELECT t.nspname, t.relname, a.attnum, a.attname,"
            " format_type(a.atttypid, a.atttypmod), NOT a.attnotnull AND d.required IS NOT TRUE,"
            " a.atthasdef AND a.attgenerated = '' OR d.has_default,"
            " a.attidentity <> '' OR pg_get_expr(e.adbin, e.adrelid) LIKE 'nextval(%',"
            " a.attgenerated <> '', CASE y.typtype WHEN 'e' THEN 'enum' ELSE y.typname END,"
            " NULL, NULL, format_type(y.oid, greatest(a.atttypmod, d.typmod))"
            " FROM " TABLES " JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid"
            " LEFT JOIN pg_catalog.pg_attrdef e ON e.adrelid = t.oid AND e.adnum = a.attnum"
            " LEFT JOIN domains d ON d.oid = a.atttypid"
            " JOIN pg_catalog.pg_type y ON y.oid = coalesce(d.base, a.atttypid)"
            " WHERE a.attnum > 0 AND NOT a.attisdropped AND y.typtype <> 'd'",
        .keys = "SELECT t.nspname, t.relname, CASE WHEN i.indisprimary THEN 'p' ELSE 'u' END,"
                " i.indexrelid, k.place, a.attname"
                " FROM " TABLES " JOIN pg_catalog.pg_index i ON i.indrelid = t.oid"
                " CROSS JOIN unnest(i.indkey) WITH ORDINALITY k (attnum, place)"
                " LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.attnum"
                " WHERE i.indisunique AND i.indisvalid AND i.indpred IS NULL"
                " AND k.place <= i.indnkeyatts",
        .foreign_keys =
            "SELECT t.nspname, t.relname, 'f', f.conname, k.place, a.attname, f.conname,"
            " pn.nspname, p.relname, pa.attname, f.confdeltype IN ('c', 'n', 'd')"
            " FROM " TABLES " JOIN pg_catalog.pg_constraint f ON f.conrelid = t.oid"
            " CROSS JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k (own, other, place)"
            " JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = k.own"
            " JOIN pg_catalog.pg_class p ON p.oid = f.confrelid"
            " JOIN pg_catalog.pg_namespace pn ON pn.oid = p.relnamespace"
            " JOIN pg_catalog.pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = k.other"
            " WHERE f.contype = 'f'",
        .describe = describe,
    };
    return db_catalog_query(connection, job, &queries, draft, err);
}

static bool set_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err,
                      "SET client_encoding = 'UTF8'; SET TIME ZONE 'UTC'; SET DateStyle = 'ISO';"
                      " SET extra_float_digits = 3; SET statement_timeout = '%ds'",
                      connection->options->timeout);
}

/* In a bare string, an offset would count westwards. */
static bool set_zone(struct db_connection *connection, const char *zone, struct error *err)
{
    if (*zone == '+' || *zone == '-')
        return db_command(connection, err, "SET TIME ZONE INTERVAL '%s' HOUR TO MINUTE", zone);
    return db_command(connection, err, "SET TIME ZONE '%s'", zone);
}

static const struct db_fault_rule faults[] = {
    { DB_FAULT_LOST, .state = "57P" },       { DB_FAULT_LOST, .state = "25P03" },
    { DB_FAULT_BUSY, .state = "55P03" },     { DB_FAULT_STORAGE, .state = "53100" },
    { DB_FAULT_BUSY, .state = "53" },        { DB_FAULT_STORAGE, .state = "58" },
    { DB_FAULT_TOO_LONG, .state = "54000" }, { DB_FAULT_RULE, .state = "P0001" },
    { DB_FAULT_RULE, .state = "428C9" },     { DB_FAULT_SCHEMA, .state = "42P01" },
    { DB_FAULT_SCHEMA, .state = "42703" },   { 0 },
};

const struct db_dialect db_postgresql = {
    .name = "postgresql",
    .ping = "SELECT 1",
    .quote = '"',
    .has_infinity = true,
    .has_nan = true,
    .before_alias = " AS ",
    .byte_length = "octet_length(@)",
    .select = select_value,
    .store = bind_value,
    .compare = compare,
    .same_bytes = same_bytes,
    .contains = contains,
    .order = order,
    .page = db_sql_limit_offset,
    .lock = lock,
    .may_hold = may_hold,
    .begin = "BEGIN",
    .no_values = " DEFAULT VALUES",
    .insert_returning = db_sql_insert_returning,
    .read_catalog = read_catalog,
    .comments = "SELECT t.nspname, t.relname, a.attname, d.description FROM " TABLES
                " JOIN pg_catalog.pg_description d ON d.objoid = t.oid"
                " AND d.classoid = CAST('pg_catalog.pg_class' AS regclass)"
                " LEFT JOIN pg_catalog.pg_attribute a"
                " ON a.attrelid = t.oid AND a.attnum = d.objsubid",
    .set_up = set_up,
    .set_zone = set_zone,
    .binds_offsets = true,
    .fence = &db_postgresql_fence,
    .faults = faults,
};
