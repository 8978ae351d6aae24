/* The values of a statement: how they are bound, and the predicates that compare with them. */
#include "db/spelling.h"
#include "db/printer.h"

#include "db/letter_case.h"
#include "db/moment.h"
#include "db/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this, drivers want to be told that a value is of a long type. */
enum { LONGEST_SHORT_VALUE = 4000 };

void db_sql_bind(struct db_sql *sql, struct db_parameter parameter)
{
    struct db_parameter *parameters =
        arena_extend(sql->arena, sql->parameters, sql->parameter_count, sizeof parameter);
    if (!db_sql_has(sql, parameters))
        return;
    sql->parameters = parameters;
    parameters[sql->parameter_count++] = parameter;
    db_sql_add(sql, "?");
}

static void bind_bytes(struct db_sql *sql, bool binary, const char *data, size_t size)
{
    struct db_parameter parameter = { SQL_C_CHAR, SQL_VARCHAR, data, size, size > 0 ? size : 1, 0 };
    if (binary) {
        parameter.c_type = SQL_C_BINARY;
        parameter.sql_type = size > LONGEST_SHORT_VALUE ? SQL_LONGVARBINARY : SQL_VARBINARY;
    } else if (size > LONGEST_SHORT_VALUE) {
        parameter.sql_type = SQL_LONGVARCHAR;
    }
    db_sql_bind(sql, parameter);
}

void db_sql_bind_text(struct db_sql *sql, const char *text)
{
    const char *copy = text != NULL ? arena_strdup(sql->arena, text) : NULL;
    if (copy == NULL)
        sql->text.failed = true;
    else
        bind_bytes(sql, false, copy, strlen(copy));
}

void db_sql_bind_integer(struct db_sql *sql, int64_t number)
{
    const void *copy = arena_copy(sql->arena, &number, sizeof number);
    if (db_sql_has(sql, copy))
        db_sql_bind(sql, (struct db_parameter){ SQL_C_SBIGINT, SQL_BIGINT, copy, 8, 19, 0 });
}

void db_sql_bind_double(struct db_sql *sql, double number)
{
    const void *copy = arena_copy(sql->arena, &number, sizeof number);
    if (db_sql_has(sql, copy))
        db_sql_bind(sql, (struct db_parameter){ SQL_C_DOUBLE, SQL_DOUBLE, copy, 8, 15, 0 });
}

void db_sql_bind_value(struct db_sql *sql, const struct db_column *column,
                       const struct db_value *value)
{
    int64_t number;
    struct db_moment moment;
    if (value->type == DB_NULL) {
        bind_bytes(sql, column->type == DB_BINARY, NULL, 0);
    } else if (value->data == NULL) {
        sql->refusal = "A binary value that was only sized cannot be used in a statement.";
    } else if (value->type == DB_BOOLEAN) {
        db_sql_bind_integer(sql, strcmp(value->data, "true") == 0);
        db_sql_retype(sql, SQL_BIT, 1, 0);
    } else if (value->type == DB_INTEGER && text_to_int64(value->data, &number)) {
        db_sql_bind_integer(sql, number);
    } else if (db_type_is_moment(value->type) && db_moment_read(value->data, &moment)) {
        char text[DB_MOMENT_TEXT_SIZE];
        db_moment_to_utc(&moment);
        db_moment_spell(&moment, value->type == DB_TIMESTAMP_TZ ? DB_TIMESTAMP : value->type, ' ',
                        text);
        db_sql_bind_text(sql, text);
    } else {
        bind_bytes(sql, value->type == DB_BINARY, value->data, value->size);
    }
}

void db_sql_retype(struct db_sql *sql, SQLSMALLINT sql_type, size_t width, size_t scale)
{
    if (sql->text.failed || sql->refusal != NULL)
        return;
    struct db_parameter *last = &sql->parameters[sql->parameter_count - 1];
    last->sql_type = sql_type;
    last->width = width;
    last->scale = scale;
}

bool db_sql_bind_decimal(struct db_sql *sql, const struct db_value *value, size_t most,
                         size_t most_scale)
{
    struct db_digits digits = db_number_digits(value->data);
    size_t precision = digits.whole + digits.fraction;
    if (precision > most || digits.fraction > most_scale)
        return false;
    db_sql_add(sql, "CAST(");
    bind_bytes(sql, false, value->data, value->size);
    buf_printf(&sql->text, " AS DECIMAL(%zu, %zu))", precision > 0 ? precision : 1,
               digits.fraction);
    return true;
}

void db_sql_bind_like(struct db_sql *sql, const char *text, const char *wildcards)
{
    struct buf pattern = { .arena = sql->arena };
    buf_add_char(&pattern, '%');
    for (; *text != '\0'; text++) {
        if (*text == '!' || strchr(wildcards, *text) != NULL)
            buf_add_char(&pattern, '!');
        buf_add_char(&pattern, *text);
    }
    buf_add_char(&pattern, '%');
    db_sql_bind_text(sql, buf_text(&pattern));
}

/* True for a NaN or an infinity that the engine has no value for. */
static bool is_foreign_number(const struct db_sql *sql, const struct db_value *value)
{
    if ((value->type != DB_DECIMAL && value->type != DB_FLOAT) || !db_number_word(value->data))
        return false;
    return !(value->data[0] == 'N' ? sql->dialect->has_nan : sql->dialect->has_infinity);
}

void db_sql_value(struct db_sql *sql, const struct db_column *column, const struct db_value *value)
{
    static const struct db_value null = { DB_NULL, NULL, 0 };
    if (value == NULL)
        value = &null;
    if (is_foreign_number(sql, value))
        sql->refusal = "This database can store only finite numbers.";
    else
        sql->dialect->store(sql, column, value);
}

/* Engines widen a single-precision column to compare it, so 0.1 has to be rounded as it was. */
static struct db_value as_stored(struct db_sql *sql, const struct db_column *column,
                                 const struct db_value *value)
{
    if (value->type != DB_FLOAT || column->bits != 32 || !isfinite(strtof(value->data, NULL)))
        return *value;
    const char *text = arena_printf(sql->arena, "%.17g", (double)strtof(value->data, NULL));
    return db_sql_has(sql, text) ? (struct db_value){ DB_FLOAT, text, strlen(text) } : *value;
}

void db_sql_test(struct db_sql *sql, const struct db_column *column, struct db_test test,
                 db_value_printer *print)
{
    static const char *const operators[] = {
        [DB_EQ] = " = ",   [DB_NEQ] = " <> ", [DB_GT] = " > ",
        [DB_GTE] = " >= ", [DB_LT] = " < ",   [DB_LTE] = " <= ",
    };
    db_sql_add(sql, test.count > 1 ? " IN (" : operators[test.comparison]);
    for (size_t i = 0; i < test.count; i++) {
        struct db_value value = as_stored(sql, column, &test.values[i]);
        db_sql_add(sql, i > 0 ? ", " : "");
        print(sql, column, &value);
    }
    if (test.count > 1)
        db_sql_add(sql, ")");
}

static void compare(struct db_sql *sql, struct db_operand operand, struct db_test test)
{
    db_sql_add(sql, "(");
    sql->dialect->compare(sql, operand, test);
    db_sql_add(sql, ")");
}

void db_sql_compare(struct db_sql *sql, const char *alias, const struct db_column *column,
                    enum db_comparison comparison, const struct db_value *value)
{
    struct db_operand operand = { alias, column };
    if (!is_foreign_number(sql, value)) {
        compare(sql, operand, (struct db_test){ comparison, value, 1 });
        return;
    }
    /* Such a value lies beyond every stored one; NaN is the largest, as on PostgreSQL. */
    bool wants_smaller = comparison == DB_LT || comparison == DB_LTE;
    bool holds =
        comparison == DB_NEQ || (comparison != DB_EQ && wants_smaller == (value->data[0] != '-'));
    db_sql_form(sql, holds ? "@ IS NOT NULL" : "1 = 0", operand);
}

void db_sql_in(struct db_sql *sql, const char *alias, const struct db_column *column,
               const struct db_value *values, size_t count)
{
    struct db_value *possible = arena_array(sql->arena, count, sizeof *possible);
    if (!db_sql_has(sql, possible))
        return;
    struct db_test test = { DB_EQ, possible, 0 };
    for (size_t i = 0; i < count; i++)
        if (!is_foreign_number(sql, &values[i]))
            possible[test.count++] = values[i];
    if (test.count == 0)
        db_sql_add(sql, "1 = 0");
    else
        compare(sql, (struct db_operand){ alias, column }, test);
}

void db_sql_identical(struct db_sql *sql, const char *alias, const struct db_column *column,
                      const struct db_value *value)
{
    /* The column's own equality lets an index find the candidates. */
    db_sql_add(sql, "(");
    db_sql_compare(sql, alias, column, DB_EQ, value);
    if ((column->type == DB_TEXT || column->type == DB_OTHER) && sql->dialect->same_bytes != NULL) {
        db_sql_add(sql, " AND ");
        sql->dialect->same_bytes(sql, (struct db_operand){ alias, column }, value);
    }
    db_sql_add(sql, ")");
}

bool db_sql_knows_case(struct db_sql *sql, const char *text)
{
    size_t size = strlen(text);
    if (db_case_is_known() || text_chars(text, size) == size)
        return true;
    sql->refusal = "Cannot search for letters beyond ASCII: the server lacks the C.UTF-8 locale.";
    return false;
}

void db_sql_contains(struct db_sql *sql, const char *alias, const struct db_column *column,
                     const char *text)
{
    if (text_is_clean(text, strlen(text)))
        sql->dialect->contains(sql, (struct db_operand){ alias, column }, text);
    else
        sql->refusal = "The text to search for is not valid UTF-8.";
}

void db_sql_any_spelling(struct db_sql *sql, struct db_operand operand, struct db_test test,
                         void (*bind_spellings)(struct db_sql *, const struct db_value *))
{
    db_sql_form(sql, test.comparison == DB_EQ ? "@ IN (" : "@ NOT IN (", operand);
    for (size_t i = 0; i < test.count; i++) {
        db_sql_add(sql, i > 0 ? ", " : "");
        bind_spellings(sql, &test.values[i]);
    }
    db_sql_add(sql, ")");
}

void db_sql_add_uuid_spelling(struct db_sql *sql, const char *uuid, bool upper, bool hyphens)
{
    char text[DB_UUID_TEXT_SIZE] = "";
    for (size_t size = 0; *uuid != '\0'; uuid++)
        if (hyphens || *uuid != '-')
            text[size++] = (char)(upper ? text_upper(*uuid) : *uuid);
    db_sql_add(sql, ", ");
    db_sql_bind_text(sql, text);
}
