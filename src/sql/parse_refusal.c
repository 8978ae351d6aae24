/* How the parser gives up, and what it tells the writer to do instead. */
#include "sql/grammar.h"

#include "sql/refusal.h"

#include <stdio.h>

#define ONLY_READS "Only one SELECT is allowed, and it cannot change anything."
#define NO_HINTS "Hints are not allowed. Remove this one."

/* A row applies when the parser cannot go on at one of its keys. */
static const struct advice {
    unsigned dialects;
    const char *keys, *text;
} advice[] = {
    { ON_ALL,
      "ALTER ATTACH BEGIN CALL COMMIT COPY CREATE DECLARE DELETE DO DROP EXEC EXECUTE GRANT INSERT "
      "MERGE PRAGMA REPLACE RETURNING REVOKE ROLLBACK SET TRUNCATE UPDATE VACUUM",
      ONLY_READS },
    { ON_ALL, "SELECT", "Put a subquery in parentheses, and send one statement at a time." },
    { ON_ALL, "DESCRIBE EXPLAIN SHOW", "Only a SELECT from the described tables is allowed." },
    { ON_ALL, "INTO", "INTO is not allowed. Select the rows themselves." },
    { ON_ALL, "FOR LOCK", "FOR UPDATE, FOR XML and other such clauses are not allowed." },
    { ON_ALL, "PIVOT UNPIVOT", "PIVOT and UNPIVOT are not allowed. Use CASE, or UNION ALL." },
    { ON_ALL, "QUALIFY", "There is no QUALIFY. Filter on the window function in an outer query." },
    { ON_ALL, "TABLESAMPLE", "TABLESAMPLE is not allowed. Limit the rows instead." },
    { ON_ALL, ": :=", "Parameters and variables are not allowed. Write the value itself." },
    { ON_POSTGRESQL, "@", "The operator @ is not allowed. Use abs()." },
    { ON_POSTGRESQL, "=>", "Named arguments are not allowed here. Give them in order." },
    { ON_ALL & ~ON_POSTGRESQL, "::", "This dialect has no ::. Write CAST(value AS type)." },
    { ON_ALL & ~ON_POSTGRESQL, "ILIKE",
      "This dialect has no ILIKE. Write LOWER(a) LIKE LOWER(b)." },
    { ON_ALL & ~ON_SQLITE, "==", "Compare with a single =." },
    { ON_ALL & ~ON_MYSQLS, "SEPARATOR", "Give the separator as a second argument." },
    { ON_SQLITE, "^", "This dialect has no ^. Use POWER()." },
    { ON_SQLITE, "INDEXED", NO_HINTS },
    { ON_SQLITE | ON_MYSQL, "FETCH", "This dialect has no FETCH. Write LIMIT n OFFSET m." },
    { ON_MYSQLS, "||", "|| means OR in this dialect. Use CONCAT() to join text, or write OR." },
    { ON_MYSQLS, "FULL", "This dialect has no FULL JOIN. Use a UNION of a LEFT and a RIGHT JOIN." },
    { ON_MYSQLS,
      "FORCE HIGH_PRIORITY IGNORE PARTITION SQL_BIG_RESULT SQL_BUFFER_RESULT SQL_CACHE "
      "SQL_CALC_FOUND_ROWS SQL_NO_CACHE SQL_SMALL_RESULT STRAIGHT_JOIN USE",
      NO_HINTS },
    { ON_MARIADB, "-> ->>", "This dialect has no JSON operators. Use JSON_EXTRACT or JSON_VALUE." },
    { ON_MYSQLS | ON_SQLSERVER, "NULLS",
      "This dialect has no NULLS FIRST or LAST. Sort first by CASE WHEN a IS NULL THEN 1 ELSE 0 "
      "END." },
    { ON_SQLSERVER, "||", "Join text with + or CONCAT() in this dialect." },
    { ON_SQLSERVER, "LIMIT", "This dialect has no LIMIT. Write SELECT TOP (n)." },
    { ON_SQLSERVER, "NATURAL USING", "This dialect joins only with ON." },
    { ON_SQLSERVER, "OPTION", "The only option allowed is OPTION (MAXRECURSION n), at the end." },
};

/* The functions that a writer most often carries over from another dialect. */
static const struct advice equivalents[] = {
    { ON_ALL, "IFNULL ISNULL NVL", "COALESCE(a, b)" },
    { ON_ALL, "IF IIF", "CASE WHEN a THEN b ELSE c END" },
    { ON_ALL, "CURDATE GETDATE NOW SYSDATE", "CURRENT_TIMESTAMP" },
    { ON_ALL, "TRY_CAST", "CAST(value AS type)" },
    { ON_ALL & ~ON_SQLSERVER, "MATCH", "LIKE" },
    { ON_SQLITE, "DATE_FORMAT DATE_PART DATEPART DAY EXTRACT MONTH TO_CHAR YEAR",
      "STRFTIME(), as in STRFTIME('%Y', d)" },
    { ON_SQLITE, "DATE_TRUNC DATETRUNC", "DATE(), as in DATE(d, 'start of month')" },
    { ON_SQLITE, "DATE_ADD DATE_SUB DATEADD", "DATE(), as in DATE(d, '+1 day')" },
    { ON_SQLITE, "AGE DATEDIFF TIMESTAMPDIFF", "JULIANDAY(a) - JULIANDAY(b)" },
    { ON_SQLITE, "GREATEST LEAST", "MAX(a, b) or MIN(a, b)" },
    { ON_SQLITE, "LEFT RIGHT", "SUBSTR()" },
    { ON_SQLITE | ON_MYSQLS, "CHARINDEX POSITION STRPOS", "INSTR(text, part)" },
    { ON_SQLITE | ON_MYSQLS, "GENERATE_SERIES", "WITH RECURSIVE" },
    { ON_SQLITE | ON_MYSQLS, "ARRAY_AGG LISTAGG STRING_AGG", "GROUP_CONCAT()" },
    { ON_SQLITE | ON_POSTGRESQL, "LEN", "LENGTH()" },
    { ON_STANDARD, "DATEPART DAY MONTH YEAR", "EXTRACT(), as in EXTRACT(YEAR FROM d)" },
    { ON_STANDARD, "DATE_ADD DATE_SUB DATEADD", "an interval, as in d + INTERVAL '1' DAY" },
    { ON_POSTGRESQL, "DATEDIFF JULIANDAY TIMESTAMPDIFF", "a - b, or AGE(a, b)" },
    { ON_POSTGRESQL, "DATE_FORMAT STRFTIME", "TO_CHAR(), as in TO_CHAR(d, 'YYYY-MM')" },
    { ON_POSTGRESQL, "MEDIAN", "PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY a)" },
    { ON_POSTGRESQL | ON_SQLSERVER, "GROUP_CONCAT LISTAGG", "STRING_AGG(a, ', ')" },
    { ON_MYSQLS, "DATE_TRUNC STRFTIME TO_CHAR", "DATE_FORMAT(), as in DATE_FORMAT(d, '%Y-%m-01')" },
    { ON_MYSQLS, "JSON_TABLE", "JSON_EXTRACT()" },
    { ON_MYSQLS | ON_GENERIC, "LEN LENGTH", "CHAR_LENGTH()" },
    { ON_SQLSERVER, "CHAR_LENGTH LENGTH", "LEN()" },
    { ON_SQLSERVER, "DATE_PART EXTRACT", "DATEPART(), as in DATEPART(year, d)" },
    { ON_SQLSERVER, "DATE_FORMAT STRFTIME TO_CHAR", "FORMAT(), as in FORMAT(d, 'yyyy-MM')" },
};

static const char *find_advice(const struct parser *p, const struct advice *rows, size_t count,
                               const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (parse_on(p, rows[i].dialects) && sql_words_contain(rows[i].keys, key))
            return rows[i].text;
    return NULL;
}

const char *parse_equivalent(const struct parser *p, const char *function)
{
    return find_advice(p, equivalents, COUNT_OF(equivalents), function);
}

void parse_refuse(struct parser *p, size_t at, const char *format, ...)
{
    char reason[ERROR_TEXT_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    sql_set_refusal(p->err, p->text, at, "%s", reason);
    longjmp(p->refused, 1);
}

void parse_refuse_depth(struct parser *p, size_t at)
{
    parse_refuse(p, at,
                 "The query is nested more than %d deep, counting each link in a chain of "
                 "operators or joins. Write a simpler one.",
                 GATE_MAX_DEPTH);
}

void parse_out_of_memory(struct parser *p)
{
    (void)fail_memory(p->err);
    longjmp(p->refused, 1);
}

void parse_unexpected(struct parser *p, const char *expected)
{
    enum { LONGEST_QUOTE = 40 };
    const struct token *token = p->next;
    if (token->kind == TOKEN_END)
        parse_refuse(p, token->at, "Expected %s, but the text ends.", expected);
    const char *key = parse_sees(p, "NOT ILIKE") ? token[1].key : token->key;
    const char *remark = find_advice(p, advice, COUNT_OF(advice), key);
    if (remark == NULL)
        remark = sql_words_find(sql_reserved_words, p->dialect, key) != NULL
                     ? "If that is a name, quote it."
                     : "";
    const char *found = p->text + token->at;
    parse_refuse(p, token->at, "Expected %s, but found %.*s.%s%s", expected,
                 (int)text_prefix_size(found, token->end - token->at, LONGEST_QUOTE), found,
                 remark[0] != '\0' ? " " : "", remark);
}
