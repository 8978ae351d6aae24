#include "chat/advice.h"

#include "data/view.h"

static const char general[] =
    "- Use run_sql for any count, total, ranking or join, and let the database do the sums. Send "
    "one SELECT, which may have CTEs. Only the tables described and the usual functions exist; "
    "there are no catalog tables.\n"
    "- Each table already holds only the rows that this user may see, so add no condition for "
    "that.\n"
    "- Where a metric fits, use its expression as it is, with its name as the alias. Where a "
    "golden query fits, run it unchanged, or start from it.\n"
    "- Join along the joins given. Before summing across a join that repeats rows, aggregate the "
    "many side in a subquery.\n"
    "- If a query is refused or fails, the message says why: mend it and try again. If a result "
    "has warnings, correct the query, or tell the user what they mean for the answer.\n";

static const char in_chat[] =
    "- If the question could mean different figures and the conversation has not settled which, "
    "call ask_user rather than guess.\n"
    "- The user sees each query and its rows, so do not repeat them all. Call make_chart when a "
    "trend, a comparison or a share is easier seen than read.\n";

static const char unattended[] =
    "- If the question could mean different figures, ask the user rather than guess.\n";

#define MYSQL_ADVICE                                                                               \
    "- Quote names with backticks, and text with single quotes. Join text with CONCAT. Text "      \
    "usually compares without regard to case. There is no FULL JOIN or FILTER.\n"                  \
    "- Group by month with DATE_FORMAT(d, '%Y-%m'), and shift a date with d - INTERVAL 7 DAY. "    \
    "Dividing by zero gives NULL.\n"

static const struct {
    const char *name, *advice;
} dialects[] = {
    [DIALECT_SQLITE] = { "SQLite",
                         "- Dividing integers drops the remainder, and a whole amount in a decimal "
                         "column is an integer too: write 1.0 * a / b. Decimals are stored as "
                         "floats, so ROUND a sum that is not a metric.\n"
                         "- There is no date type: dates are usually ISO text, so look at a few "
                         "values if unsure. Use date(d, '-7 days'), strftime('%Y-%m', d) and "
                         "julianday(); there is no EXTRACT or INTERVAL. 'now' is in UTC; "
                         "add 'localtime' for the user's zone.\n"
                         "- = minds case; LIKE ignores it for ASCII letters.\n" },
    [DIALECT_POSTGRESQL] = { "PostgreSQL",
                             "- Dividing integers drops the remainder, and dividing by zero is an "
                             "error: write a::numeric / NULLIF(b, 0). ROUND(x, 2) needs a "
                             "numeric.\n"
                             "- Group by month with date_trunc('month', d). = and LIKE mind case; "
                             "ILIKE ignores it. DESC puts NULLs first unless you add NULLS "
                             "LAST.\n" },
    [DIALECT_MARIADB] = { "MariaDB", MYSQL_ADVICE },
    [DIALECT_MYSQL] = { "MySQL", MYSQL_ADVICE },
    [DIALECT_SQLSERVER] = { "SQL Server (T-SQL)",
                            "- Use TOP n or OFFSET ... FETCH, as there is no LIMIT. GROUP BY takes "
                            "expressions, not aliases or positions.\n"
                            "- Dividing or averaging integers drops the remainder, and dividing by "
                            "zero is an error: write 1.0 * a / NULLIF(b, 0). For dates use "
                            "DATEADD, DATEDIFF and DATEPART.\n" },
    [DIALECT_GENERIC] = { "standard SQL",
                          "- The engine is unknown, so keep to the standard: CASE, CAST, COALESCE, "
                          "EXTRACT and FETCH FIRST n ROWS ONLY. Guard a division as in 1.0 * a / "
                          "NULLIF(b, 0).\n" },
};

const char *advice_dialect_name(const struct atlas *atlas)
{
    return dialects[atlas->view.language.dialect].name;
}

void advice_add_general(const struct caller *caller, struct buf *out)
{
    buf_add(out, general);
    buf_add(out, caller->unattended ? unattended : in_chat);
}

static bool shows_encrypted(const struct atlas *atlas)
{
    for (size_t i = 0; i < atlas->glossary.table_count; i++) {
        const struct table *table = atlas->glossary.tables[i];
        for (size_t j = 0; j < table->column_count; j++)
            if (table->columns[j].encryption != NULL &&
                view_shows(atlas->access, &table->columns[j]))
                return true;
    }
    return false;
}

void advice_add_dialect(const struct atlas *atlas, struct buf *out)
{
    const struct sql_language *language = &atlas->view.language;
    buf_add(out, dialects[language->dialect].advice);
    if (shows_encrypted(atlas))
        buf_add(out, "- An encrypted column can only be selected bare: never filter, join, group, "
                     "sort or compute with it.\n");
    for (size_t i = 0; i < language->functions.count; i++)
        buf_printf(out, "%s%s%s", i == 0 ? "- These functions are allowed too: " : ", ",
                   language->functions.items[i], i + 1 == language->functions.count ? ".\n" : "");
}

void advice_add_last(const struct config *config, struct buf *out)
{
    if (config->time_zone != NULL)
        buf_printf(out, "- The time zone is %s.\n", config->time_zone);
    buf_add(out, "- Count periods such as \"last month\" from the date given in the conversation.\n"
                 "- Type each name as it is written here, with its quotes if it has them.");
}
