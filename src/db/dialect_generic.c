/* Any other engine, through standard SQL and standard ODBC alone. It only reads. */
#include "db/fence.h"
#include "db/generic_catalog.h"
#include "db/moment.h"
#include "db/number.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 38, MOST_SCALE = 30 };

static void select_value(struct db_sql *sql, struct db_operand operand, size_t max_chars)
{
    (void)max_chars;
    db_sql_form(sql, "@", operand);
}

static void bind_moment(struct db_sql *sql, const struct db_column *column,
                        const struct db_value *value)
{
    db_sql_bind_value(sql, column, value);
    if (value->type == DB_DATE)
        db_sql_retype(sql, SQL_TYPE_DATE, strlen("2025-03-30"), 0);
    else if (value->type != DB_TIME) /* ODBC's own type for a time has no fraction */
        db_sql_retype(sql, SQL_TYPE_TIMESTAMP, strlen("2025-03-30 02:30:00.123456"), 6);
}

static void bind_value(struct db_sql *sql, const struct db_column *column,
                       const struct db_value *value)
{
    /* Some engines give a parameter the type of its column, which may be too narrow for it. */
    bool is_exact = value->type == DB_DECIMAL ||
                    (value->type == DB_INTEGER &&
                     !db_number_fits(value->data, column->bits > 0 ? column->bits : 64, false));
    if (is_exact) {
        if (!db_sql_bind_decimal(sql, value, MOST_DIGITS, MOST_SCALE))
            sql->refusal = "This database cannot compare a number that has so many digits.";
    } else if (value->type == DB_FLOAT) {
        db_sql_bind_double(sql, strtod(value->data, NULL));
    } else if (db_type_is_moment(value->type)) {
        bind_moment(sql, column, value);
    } else {
        db_sql_bind_value(sql, column, value);
    }
}

/* CHAR is the one text type that every engine can cast to. */
static void print_comparable(struct db_sql *sql, struct db_operand operand)
{
    bool opaque = (operand.column->traits & DB_OPAQUE) != 0;
    db_sql_form(sql, opaque ? "CAST(@ AS CHAR(2000))" : "@", operand);
}

/* An engine that keeps UUIDs as text keeps their case too. */
static void bind_both_cases(struct db_sql *sql, const struct db_value *uuid)
{
    db_sql_bind_text(sql, uuid->data);
    if (uuid->type == DB_UUID)
        db_sql_add_uuid_spelling(sql, uuid->data, true, true);
}

static void compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    if (operand.column->type == DB_UUID &&
        (test.comparison == DB_EQ || test.comparison == DB_NEQ)) {
        db_sql_any_spelling(sql, operand, test, bind_both_cases);
        return;
    }
    print_comparable(sql, operand);
    db_sql_test(sql, operand.column, test, bind_value);
}

static void contains(struct db_sql *sql, struct db_operand operand, const char *text)
{
    db_sql_add(sql, "LOWER(");
    print_comparable(sql, operand);
    db_sql_add(sql, ") LIKE LOWER(");
    db_sql_bind_like(sql, text, "%_");
    db_sql_add(sql, ") ESCAPE '!'");
}

static void order(struct db_sql *sql, struct db_operand operand, const char *direction)
{
    if (operand.column->nullable)
        db_sql_form(sql, "CASE WHEN @ IS NULL THEN 1 ELSE 0 END, ", operand);
    print_comparable(sql, operand);
    db_sql_add(sql, direction);
}

const struct db_dialect db_generic = {
    .name = "generic",
    .quote = '"',
    .before_alias = " ",
    .select = select_value,
    .store = bind_value,
    .compare = compare,
    .contains = contains,
    .order = order,
    .read_catalog = db_generic_read_catalog,
    .fence = &db_generic_fence,
    .needs_query_timeout = true,
};
