#include "db/mistake.h"

#include "base/text.h"

static const char *const advice[] = {
    [DB_MISTAKE_GROUPING] = "The query has a grouping mistake. Put every column that it selects or "
                            "sorts by in GROUP BY or inside an aggregate. With DISTINCT, sort only "
                            "by what is selected.",
    [DB_MISTAKE_AGGREGATE] =
        "The query misuses an aggregate or a window function. Neither can be nested, or stand in "
        "WHERE, ON or GROUP BY, and a window function needs OVER and a valid frame. Use HAVING, or "
        "compute it in a subquery or CTE and filter outside.",
    [DB_MISTAKE_TYPES] = "The query has a type mismatch. Check the types of what it compares, and "
                         "of the branches of CASE, COALESCE and UNION, and CAST one side.",
    [DB_MISTAKE_FUNCTION] =
        "The database has no such function or operator for arguments of that number and those "
        "types. Check the function's name and arguments in this dialect, and CAST where types "
        "differ.",
    [DB_MISTAKE_ARGUMENT_COUNT] = "The query gives a function the wrong number of arguments. Check "
                                  "what the function takes in this dialect.",
    [DB_MISTAKE_ARGUMENT] =
        "The query gives a function or a clause a value that it cannot take, such as an unknown "
        "unit, a malformed pattern or JSON path, or the root of a negative number. Mend the "
        "argument, or guard it with CASE.",
    [DB_MISTAKE_CONVERSION] =
        "The query has a value that cannot be converted to the type that it needs. Check its casts "
        "and literals, and leave out with CASE the rows whose text is not of that form.",
    [DB_MISTAKE_DATE] = "The query has a date, time or interval that is out of range or in the "
                        "wrong format. Write dates as '2025-03-30' and check any format string.",
    [DB_MISTAKE_DIVISION] = "The query divides by zero. Write the divisor as NULLIF(divisor, 0).",
    [DB_MISTAKE_OVERFLOW] = "A number in the query overflows its type. CAST it to a wider decimal "
                            "or floating-point type before the arithmetic.",
    [DB_MISTAKE_SUBQUERY_ROWS] =
        "A subquery that stands for one value gave more than one row. Aggregate it, narrow it to "
        "one row, or use IN, EXISTS or a join.",
    [DB_MISTAKE_COLUMN_COUNT] =
        "The query has the wrong number of columns in a subquery, a row value or one side of a set "
        "operation. Give both sides the same number.",
    [DB_MISTAKE_NAME] = "The query uses a name that is ambiguous, or not visible where it stands. "
                        "Qualify columns with their table, and repeat an expression in place of "
                        "its alias.",
    [DB_MISTAKE_RECURSION] =
        "A recursive CTE is malformed or goes too deep. Start it with a plain SELECT, refer to it "
        "once after UNION ALL with no aggregate, and end it with a condition.",
    [DB_MISTAKE_UNSUPPORTED] = "The query uses a construct that this database does not support in "
                               "that place. Say it another way, such as with a join or a CTE.",
    [DB_MISTAKE_SYNTAX] = "The query uses syntax that this database lacks. Rewrite it in the "
                          "database's own dialect, with plainer constructs.",
    [DB_MISTAKE_TOO_LARGE] =
        "The query, or a value that it reads or builds, is too large. Select fewer rows or "
        "columns, and take the length or a substring of long values.",
    [DB_MISTAKE_CUT] = "The database cut a value or a recursion short, so the answer would be "
                       "wrong. Concatenate or generate fewer rows.",
    [DB_MISTAKE_WRITE] = "The query tries to do more than read, which is not allowed.",
    [DB_MISTAKE_OTHER] = "The database could not run the query. Try a simpler form of it.",
};

static const struct db_fault_rule standard_rules[] = {
    { DB_MISTAKE_UNSUPPORTED, .state = "0A" },
    { DB_MISTAKE_COLUMN_COUNT, .state = "21S" },
    { DB_MISTAKE_SUBQUERY_ROWS, .state = "21" },
    { DB_MISTAKE_TOO_LARGE, .state = "22001" },
    { DB_MISTAKE_OVERFLOW, .state = "22003" },
    { DB_MISTAKE_DATE, .state = "22007" },
    { DB_MISTAKE_DATE, .state = "22008" },
    { DB_MISTAKE_DATE, .state = "22009" },
    { DB_MISTAKE_DIVISION, .state = "22012" },
    { DB_MISTAKE_DATE, .state = "22015" },
    { DB_MISTAKE_CONVERSION, .state = "22018" },
    { DB_MISTAKE_ARGUMENT, .state = "22" },
    { DB_MISTAKE_WRITE, .state = "25006" },
    { DB_MISTAKE_NAME, .state = "42702" },
    { DB_MISTAKE_GROUPING, .state = "42803" },
    { DB_MISTAKE_TYPES, .state = "42804" },
    { DB_MISTAKE_FUNCTION, .state = "42883" },
    { DB_MISTAKE_NAME, .state = "42S22" },
    { DB_MISTAKE_SYNTAX, .state = "42" },
    { DB_MISTAKE_TOO_LARGE, .state = "54" },
    { 0 },
};

bool db_mistake_report(enum db_fault mistake, struct error *err)
{
    return fail(err, ERROR_INVALID_REQUEST, "%s", advice[mistake]);
}

static bool is_blameless(enum db_fault fault)
{
    return fault == DB_FAULT_BUSY || fault == DB_FAULT_STORAGE || fault == DB_FAULT_PRIVILEGE ||
           fault == DB_FAULT_SCHEMA;
}

void db_mistake_explain(const struct db_connection *connection, const struct db_fault_rule *rules,
                        struct error *err)
{
    const struct db_diagnostic *diagnostic = &connection->failure;
    enum db_fault fault = db_fault_of(connection->engine->faults, diagnostic);
    enum db_fault mistake = db_fault_match(rules, diagnostic);
    if (mistake == DB_FAULT_UNKNOWN && (connection->broken || is_blameless(fault)))
        return;
    if (mistake == DB_FAULT_UNKNOWN)
        mistake = db_fault_match(standard_rules, diagnostic);
    if (fault == DB_FAULT_TIMEOUT) {
        int seconds = connection->options->timeout;
        error_set(err, ERROR_UNAVAILABLE,
                  "The query was stopped at the time limit of %d second%s. Filter it to fewer "
                  "rows, check that every join has a condition, and that any recursion ends.",
                  seconds, text_plural((size_t)seconds));
    } else {
        db_mistake_report(mistake != DB_FAULT_UNKNOWN ? mistake : DB_MISTAKE_OTHER, err);
    }
    db_fault_detail(diagnostic, err);
}
