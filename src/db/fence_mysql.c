/* MariaDB and MySQL. The query runs as it is, since a wrapper can lose its order. */
#include "db/catalog_query.h"
#include "db/fence.h"
#include "db/mistake.h"

/* The driver holds a whole result in memory. It may be this much larger than the byte cap. */
#define RESULT_ALLOWANCE (128 * MIB)
#define LONGEST_CONCATENATION (16 * MIB)

/* Each of MySQL's warnings takes a round trip to read. */
enum { MOST_WARNINGS = 65535, MOST_MYSQL_WARNINGS = 1024, FEW_WARNINGS = 4 };

/* The modes that are left as the server has them. The others change how text is read, or, like
 * ERROR_FOR_DIVISION_BY_ZERO, only add warnings that could crowd out one that matters. */
static const char *const harmless_modes[] = {
    "ALLOW_INVALID_DATES", "NO_UNSIGNED_SUBTRACTION",  "NO_ZERO_DATE",
    "NO_ZERO_IN_DATE",     "ONLY_FULL_GROUP_BY",       "STRICT_ALL_TABLES",
    "STRICT_TRANS_TABLES", "TIME_TRUNCATE_FRACTIONAL", "TIME_ROUND_FRACTIONAL",
};

static void print_mode(struct buf *out, const struct db_connection *connection)
{
    buf_printf(out, "sql_mode = CONCAT_WS(',', %s",
               connection->dialect == &db_generic ? "'NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT'"
                                                  : "NULL");
    for (size_t i = 0; i < COUNT_OF(harmless_modes); i++)
        buf_printf(out, ", IF(FIND_IN_SET('%s', @@GLOBAL.sql_mode), '%s', NULL)", harmless_modes[i],
                   harmless_modes[i]);
    buf_add_char(out, ')');
}

/* Each time, because a stored function can change a session for good. Only the session's own mode
 * stops DDL. */
static bool begin(struct db_attempt *attempt)
{
    struct db_connection *connection = attempt->connection;
    int timeout = connection->options->timeout;
    size_t row_cap = attempt->query->row_cap;
    struct buf settings = { .arena = attempt->scratch };
    print_mode(&settings, connection);
    buf_printf(&settings, ", sql_select_limit = %zu, group_concat_max_len = %zu, sql_notes = 0, ",
               row_cap + (row_cap < SIZE_MAX), (size_t)LONGEST_CONCATENATION);
    if (connection->engine == &db_mariadb)
        buf_printf(
            &settings,
            "max_error_count = %d, max_statement_time = %d, max_recursive_iterations = 4294967295",
            MOST_WARNINGS, timeout);
    else /* versions before 8.0.3 pass over the comment */
        buf_printf(&settings,
                   "max_error_count = %d, max_execution_time = %lld"
                   " /*!80003 , cte_max_recursion_depth = 4294967295 */",
                   MOST_MYSQL_WARNINGS, timeout * 1000LL);
    if (settings.failed)
        return fail_memory(attempt->err);
    return db_command(connection, attempt->err, "SET SESSION %s", buf_text(&settings)) &&
           db_command(connection, attempt->err, "SET SESSION TRANSACTION READ ONLY") &&
           db_command(connection, attempt->err, "START TRANSACTION READ ONLY");
}

struct estimate {
    const struct db_attempt *attempt;
    double row_size; /* the most that the types of its columns allow */
};

static bool estimate_row(SQLHSTMT statement, void *argument)
{
    struct estimate *estimate = argument;
    for (size_t i = 0; i < estimate->attempt->query->column_count; i++) {
        struct db_column column;
        db_driver_column(estimate->attempt, statement, i, &column);
        estimate->row_size += (double)column.max_bytes;
    }
    return true;
}

static bool measure(struct db_attempt *attempt, double *size_out)
{
    struct buf before = { .arena = attempt->scratch };
    struct buf after = { .arena = attempt->scratch };
    buf_add(&before, "SELECT 0");
    for (size_t i = 0; i < attempt->query->column_count; i++)
        buf_printf(&before, " + COALESCE(SUM(LENGTH(tablechat_%zu)), 0)", i);
    buf_add(&before, " FROM ");
    buf_add(&after, " q");
    struct db_rows rows;
    if (!db_run(attempt->connection, attempt->job, db_attempt_wrap(attempt, &before, &after),
                attempt->scratch, &rows, NULL, attempt->err))
        return false;
    *size_out = rows.count > 0 ? (double)db_number_of(rows.values) : 0;
    return true;
}

/* Where the types allow a result that is too large to hold, the server measures it first. */
static bool check_size(struct db_attempt *attempt)
{
    const struct db_fenced_query *query = attempt->query;
    struct estimate estimate = { attempt, 0 };
    const struct db_visitor visitor = { estimate_row, &estimate, .only_prepares = true };
    if (!db_visit(attempt->connection, attempt->job, query->sql, &visitor, attempt->err))
        return false;
    double most = (double)query->byte_cap + (double)RESULT_ALLOWANCE;
    double size = estimate.row_size * ((double)query->row_cap + 1);
    if (size > most && !measure(attempt, &size))
        return false;
    return size <= most || db_mistake_report(DB_MISTAKE_TOO_LARGE, attempt->err);
}

/* Only a warning tells that GROUP_CONCAT (1260), another function (1301) or a recursion (1931) was
 * cut short. */
static bool tells_of_a_cut(int64_t code)
{
    return code == 1260 || code == 1301 || code == 1931;
}

static bool check_whole_on_mariadb(struct db_attempt *attempt)
{
    struct db_rows rows;
    if (!db_query(attempt->connection, attempt->job, "SHOW WARNINGS LIMIT 65535", attempt->scratch,
                  &rows, attempt->err))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        if (tells_of_a_cut(db_number_of(&rows.values[i * rows.column_count + 1])))
            return db_mistake_report(DB_MISTAKE_CUT, attempt->err);
    return true;
}

/* Checks the first `wanted` warnings, and tells how many there were. That clears them all. */
static bool check_first_warnings(struct db_attempt *attempt, size_t wanted, size_t *count_out)
{
    struct db_connection *connection = attempt->connection;
    struct buf select = { .arena = attempt->scratch };
    buf_add(&select, "SELECT @tablechat_count");
    bool ok = db_command(connection, attempt->err, "GET DIAGNOSTICS @tablechat_count = NUMBER");
    for (size_t i = 1; ok && i <= wanted; i++) {
        buf_printf(&select, ", @tablechat_%zu", i);
        ok = (attempt->job == NULL || job_check(attempt->job, attempt->err)) &&
             db_command(connection, attempt->err,
                        "GET DIAGNOSTICS CONDITION %zu @tablechat_%zu = MYSQL_ERRNO", i, i);
    }
    if (select.failed)
        return fail_memory(attempt->err);
    struct db_rows rows;
    if (!ok || !db_query(connection, attempt->job, buf_text(&select), attempt->scratch, &rows,
                         attempt->err))
        return false;
    *count_out = rows.count > 0 ? (size_t)db_number_of(rows.values) : 0;
    for (size_t i = 1; i <= wanted && i <= *count_out; i++)
        if (tells_of_a_cut(db_number_of(&rows.values[i])))
            return db_mistake_report(DB_MISTAKE_CUT, attempt->err);
    return true;
}

static bool ignore_result(SQLHSTMT statement, void *argument)
{
    (void)statement, (void)argument;
    return true;
}

/* MySQL cannot prepare SHOW WARNINGS, and MariaDB's driver then loses its place in the protocol.
 * Nor can warnings be counted without clearing them, so a query that has many is run again. */
static bool check_whole_on_mysql(struct db_attempt *attempt)
{
    const struct db_visitor visitor = { ignore_result, NULL, .only_prepares = false };
    size_t count = 0;
    if (!check_first_warnings(attempt, FEW_WARNINGS, &count))
        return false;
    return count <= FEW_WARNINGS || (db_visit(attempt->connection, attempt->job,
                                              attempt->query->sql, &visitor, attempt->err) &&
                                     check_first_warnings(attempt, count, &count));
}

static bool check_whole(struct db_attempt *attempt)
{
    return attempt->connection->engine == &db_mariadb ? check_whole_on_mariadb(attempt)
                                                      : check_whole_on_mysql(attempt);
}

static bool run(struct db_attempt *attempt)
{
    return begin(attempt) && check_size(attempt) &&
           db_answer_from_driver(attempt, attempt->query->sql) && check_whole(attempt);
}

/* Warnings stay until a statement reads a table, which the next query may not. */
static bool clean_up(struct db_connection *connection, struct error *err)
{
    return db_command(connection, err, "ROLLBACK") &&
           db_command(connection, err, "SELECT n FROM (SELECT 1 AS n) t");
}

static const struct db_fault_rule mistakes[] = {
    { DB_MISTAKE_TOO_LARGE, .native = 1038 },      /* out of sort memory */
    { DB_MISTAKE_NAME, .native = 1052 },           /* ambiguous */
    { DB_MISTAKE_NAME, .native = 1054 },           /* unknown column */
    { DB_MISTAKE_GROUPING, .native = 1055 },       /* not in GROUP BY */
    { DB_MISTAKE_AGGREGATE, .native = 1056 },      /* can't group on */
    { DB_MISTAKE_AGGREGATE, .native = 1111 },      /* invalid use of group function */
    { DB_MISTAKE_TOO_LARGE, .native = 1116 },      /* too many tables */
    { DB_MISTAKE_ARGUMENT, .native = 1139 },       /* regular expression */
    { DB_MISTAKE_GROUPING, .native = 1140 },       /* aggregates mixed with columns */
    { DB_MISTAKE_ARGUMENT, .native = 1210 },       /* incorrect arguments */
    { DB_MISTAKE_UNSUPPORTED, .native = 1221 },    /* incorrect usage of two clauses */
    { DB_MISTAKE_COLUMN_COUNT, .native = 1222 },   /* of a UNION */
    { DB_MISTAKE_UNSUPPORTED, .native = 1235 },    /* not yet supported */
    { DB_MISTAKE_COLUMN_COUNT, .native = 1241 },   /* of an operand */
    { DB_MISTAKE_NAME, .native = 1247 },           /* reference not supported */
    { DB_MISTAKE_TYPES, .native = 1267 },          /* mix of two collations */
    { DB_MISTAKE_TYPES, .native = 1270 },          /* of three */
    { DB_MISTAKE_TYPES, .native = 1271 },          /* of more */
    { DB_MISTAKE_FUNCTION, .native = 1305 },       /* does not exist */
    { DB_MISTAKE_ARGUMENT_COUNT, .native = 1318 }, /* of a stored function */
    { DB_MISTAKE_OVERFLOW, .native = 1426 },       /* too big a precision */
    { DB_MISTAKE_TOO_LARGE, .native = 1436 },      /* stack overrun */
    { DB_MISTAKE_GROUPING, .native = 1463 },       /* not grouped, in HAVING */
    { DB_MISTAKE_TOO_LARGE, .native = 1473 },      /* nested too deeply */
    { DB_MISTAKE_DATE, .native = 1525 },           /* incorrect literal */
    { DB_MISTAKE_ARGUMENT_COUNT, .native = 1582 }, /* of a native function */
    { DB_MISTAKE_FUNCTION, .native = 1630 },       /* does not exist */
    { DB_MISTAKE_AGGREGATE, .native = 3028, .last_native = 3029 }, /* MySQL: in ORDER BY */
    { DB_MISTAKE_GROUPING, .native = 3065, .last_native = 3066 },  /* ORDER BY with DISTINCT */
    { DB_MISTAKE_ARGUMENT, .native = 3141, .last_native = 3149 },  /* JSON text or path */
    { DB_MISTAKE_RECURSION, .native = 3573, .last_native = 3577 }, /* malformed */
    { DB_MISTAKE_AGGREGATE, .native = 3579, .last_native = 3596 }, /* windows and frames */
    { DB_MISTAKE_RECURSION, .native = 3636 },                      /* too deep */
    { DB_MISTAKE_ARGUMENT, .native = 3684, .last_native = 3700 },  /* regular expression */
    { DB_MISTAKE_RECURSION, .native = 4005 }, /* MariaDB, from here on: no anchor */
    { DB_MISTAKE_RECURSION, .native = 4008 }, /* restrictions violated */
    { DB_MISTAKE_AGGREGATE, .native = 4014 }, /* frame bounds */
    { DB_MISTAKE_AGGREGATE, .native = 4015 }, /* misplaced window function */
    { DB_MISTAKE_AGGREGATE, .native = 4016 }, /* one in a window's definition */
    { DB_MISTAKE_AGGREGATE, .native = 4017 }, /* frame not allowed */
    { DB_MISTAKE_AGGREGATE, .native = 4018, .last_native = 4020 }, /* a window's order */
    { DB_MISTAKE_AGGREGATE, .native = 4074 }, /* window function in an aggregate */
    { DB_MISTAKE_TYPES, .native = 4078 },     /* illegal types for an operation */
    { DB_MISTAKE_TYPES, .native = 4079 },     /* illegal type */
    { 0 },
};

const struct db_fence db_mysql_fence = { NULL, run, clean_up, mistakes,
                                         .has_read_only_mode = true };
