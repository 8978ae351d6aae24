/* PostgreSQL's driver holds a whole result in memory and spoils some values, so the server is asked
 * for the types first, and then for text that it has already cut down to the caps. */
#include "db/fence.h"

/* COALESCE turns a domain into its base type. The query is planned but not run. */
static bool describe(struct db_attempt *attempt, struct db_column *columns)
{
    struct buf before = { .arena = attempt->scratch };
    struct buf after = { .arena = attempt->scratch };
    for (size_t i = 0; i < attempt->query->column_count; i++)
        buf_printf(&before, "%s pg_catalog.pg_typeof(COALESCE(tablechat_%zu, NULL))",
                   i == 0 ? "SELECT typname FROM (SELECT ARRAY[" : ",", i);
    buf_add(&before, "] AS types FROM (SELECT 1) one LEFT JOIN (SELECT * FROM ");
    buf_add(&after, " q LIMIT 0) q ON true) q, unnest(types) WITH ORDINALITY u (type, place)"
                    " JOIN pg_catalog.pg_type y ON y.oid = u.type ORDER BY place");
    struct db_rows rows;
    if (!db_run(attempt->connection, attempt->job, db_attempt_wrap(attempt, &before, &after),
                attempt->scratch, &rows, NULL, attempt->err) ||
        !db_answer_check_width(attempt, rows.count))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        db_postgresql_describe(&columns[i], rows.values[i].data);
    return true;
}

/* Only text counts here, since the spelling of other values may be shorter than the server's. */
static void print_running_size(struct buf *out, const struct db_column *columns, size_t count)
{
    buf_add(out, "sum(CAST(0 AS bigint)");
    for (size_t i = 0; i < count; i++)
        if (columns[i].type == DB_TEXT || columns[i].type == DB_OTHER)
            buf_printf(out, " + COALESCE(octet_length(c%zu), 0)", i);
    buf_add(out, ") OVER (ROWS UNBOUNDED PRECEDING)");
}

static struct db_sql *as_capped_texts(const struct db_attempt *attempt,
                                      const struct db_column *columns)
{
    const struct db_fenced_query *query = attempt->query;
    struct buf before = { .arena = attempt->scratch };
    struct buf after = { .arena = attempt->scratch };
    buf_add(&before, "SELECT ");
    for (size_t i = 0; i < query->column_count; i++)
        buf_printf(&before, "CASE WHEN fits THEN c%zu END, ", i);
    buf_add(&before, "CASE WHEN fits THEN 0 ELSE 1 END FROM (SELECT *, ");
    print_running_size(&before, columns, query->column_count);
    buf_printf(&before, " <= %zu AS fits FROM (SELECT ", query->byte_cap);
    for (size_t i = 0; i < query->column_count; i++)
        buf_printf(&before,
                   columns[i].type == DB_BINARY ? "%soctet_length(tablechat_%zu) AS c%zu"
                                                : "%sCAST(tablechat_%zu AS text) AS c%zu",
                   i > 0 ? ", " : "", i, i);
    buf_add(&before, " FROM ");
    buf_printf(&after, " q LIMIT %zu) q) q",
               (query->row_cap < INT32_MAX ? query->row_cap : INT32_MAX) + 1);
    return db_attempt_wrap(attempt, &before, &after);
}

static bool run(struct db_attempt *attempt)
{
    struct db_column *columns =
        arena_array(attempt->scratch, attempt->query->column_count, sizeof *columns);
    if (columns == NULL)
        return fail_memory(attempt->err);
    return db_command(attempt->connection, attempt->err, "BEGIN READ ONLY") &&
           describe(attempt, columns) &&
           db_answer_from_texts(attempt, as_capped_texts(attempt, columns), columns);
}

static bool set_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err,
                      "SET standard_conforming_strings = on; SET transform_null_equals = off;"
                      " SET default_transaction_read_only = on");
}

/* A rollback restores the settings, but leaves these locks. */
static bool clean_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err, "ROLLBACK") &&
           db_command(connection, err, "SELECT pg_catalog.pg_advisory_unlock_all()");
}

/* The words are the server's in English; in another language the next rule applies. */
static const struct db_fault_rule mistakes[] = {
    { DB_MISTAKE_WRITE, .state = "0A000", .words = "data-modifying" },
    { DB_MISTAKE_AGGREGATE, .state = "42803", .words = "not allowed in" },
    { DB_MISTAKE_AGGREGATE, .state = "42803", .words = "aggregate function calls cannot" },
    { DB_MISTAKE_COLUMN_COUNT, .state = "42601", .words = "same number of columns" },
    { DB_MISTAKE_COLUMN_COUNT, .state = "42601", .words = "subquery must return only one" },
    { DB_MISTAKE_COLUMN_COUNT, .state = "42601", .words = "subquery has too" },
    { DB_MISTAKE_GROUPING, .state = "42P10", .words = "DISTINCT" },
    { DB_MISTAKE_NAME, .state = "42P01", .words = "FROM-clause entry" },
    { DB_MISTAKE_CONVERSION, .state = "22P02" }, /* invalid_text_representation */
    { DB_MISTAKE_NAME, .state = "42703" },       /* undefined_column */
    { DB_MISTAKE_FUNCTION, .state = "42725" },   /* ambiguous_function */
    { DB_MISTAKE_AGGREGATE, .state = "42809" },  /* wrong_object_type */
    { DB_MISTAKE_CONVERSION, .state = "42846" }, /* cannot_coerce */
    { DB_MISTAKE_NAME, .state = "42P09" },       /* ambiguous_alias */
    { DB_MISTAKE_NAME, .state = "42P10" },       /* invalid_column_reference */
    { DB_MISTAKE_TYPES, .state = "42P18" },      /* indeterminate_datatype */
    { DB_MISTAKE_RECURSION, .state = "42P19" },  /* invalid_recursion */
    { DB_MISTAKE_AGGREGATE, .state = "42P20" },  /* windowing_error */
    { DB_MISTAKE_TYPES, .state = "42P21" },      /* collation_mismatch */
    { DB_MISTAKE_TYPES, .state = "42P22" },      /* indeterminate_collation */
    { DB_MISTAKE_TOO_LARGE, .state = "53200" },  /* out_of_memory */
    { DB_MISTAKE_TOO_LARGE, .state = "53400" },  /* temp_file_limit */
    { 0 },
};

const struct db_fence db_postgresql_fence = { set_up, run, clean_up, mistakes,
                                              .has_read_only_mode = true };
