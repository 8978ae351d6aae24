/* Fills an answer from a driver's result. */
#include "db/catalog_query.h"
#include "db/cell.h"
#include "db/fence.h"
#include "db/generic_catalog.h"
#include "db/moment.h"
#include "db/number.h"
#include "db/spelling.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct db_attempt *attempt;
    const struct db_column *columns; /* NULL until the driver describes them */
    bool as_texts;
    struct db_cell cell;
};

static bool driver_failed(const struct db_attempt *attempt)
{
    struct db_connection *connection = attempt->connection;
    return db_connection_fail(connection, SQL_HANDLE_STMT, connection->running, attempt->err);
}

static bool is_mysql(const struct db_attempt *attempt)
{
    return db_is_mysql_family(attempt->connection->engine);
}

void db_driver_column(const struct db_attempt *attempt, SQLHSTMT statement, size_t index,
                      struct db_column *column_out)
{
    SQLUSMALLINT number = (SQLUSMALLINT)(index + 1);
    SQLLEN code = 0;
    SQLLEN size = 0;
    char declared[64] = "";
    char name[sizeof declared];
    SQLColAttribute(statement, number, SQL_DESC_CONCISE_TYPE, NULL, 0, NULL, &code);
    SQLColAttribute(statement, number, SQL_DESC_OCTET_LENGTH, NULL, 0, NULL, &size);
    SQLColAttribute(statement, number, SQL_DESC_TYPE_NAME, declared, sizeof declared - 1, NULL,
                    NULL);
    db_declared_type(declared, name, sizeof name);
    struct db_type_rule rule = db_generic_type(code);
    const struct db_column *origin = attempt->query->origins[index];
    if (strcmp(name, "datetimeoffset") == 0 || (is_mysql(attempt) && !strcmp(name, "timestamp")))
        rule.type = DB_TIMESTAMP_TZ;
    else if (strcmp(name, "time") == 0)
        rule.type = DB_TIME;
    else if (strcmp(name, "bit") == 0 && rule.type == DB_BINARY)
        rule = (struct db_type_rule){ NULL, DB_INTEGER, 64, DB_RAW_BITS };
    else if (strcmp(name, "null") == 0)
        rule.type = DB_NULL;
    else if (rule.type == DB_TEXT && origin != NULL && origin->type != DB_BINARY)
        rule = (struct db_type_rule){ NULL, origin->type, origin->bits, origin->traits };
    else if (is_mysql(attempt))
        rule.traits = 0; /* the server strips padding, so what is left was asked for */
    *column_out = (struct db_column){ .type = rule.type,
                                      .bits = rule.bits,
                                      .traits = rule.traits,
                                      .max_bytes = size > 0 ? (size_t)size : UINT32_MAX };
}

static bool spell(const struct reading *reading, const struct db_column *column, const char *bytes,
                  size_t size, struct db_value *value_out)
{
    return db_spell(reading->attempt->arena, column, bytes, size, DB_WHOLE, value_out) ||
           fail_memory(reading->attempt->err);
}

/* As text, drivers give too few digits. */
static bool read_float(const struct reading *reading, size_t index, struct db_value *value_out)
{
    double number = 0;
    SQLLEN size = 0;
    if (!SQL_SUCCEEDED(SQLGetData(reading->attempt->connection->running, (SQLUSMALLINT)(index + 1),
                                  SQL_C_DOUBLE, &number, sizeof number, &size)))
        return driver_failed(reading->attempt);
    char text[DB_FLOAT_TEXT_SIZE];
    db_number_spell_float(number, reading->columns[index].bits, text);
    return size == SQL_NULL_DATA ||
           spell(reading, &reading->columns[index], text, strlen(text), value_out);
}

static bool spell_bits(const struct reading *reading, const struct db_column *column,
                       struct db_value *value_out)
{
    uint64_t number = 0;
    for (size_t i = 0; i < reading->cell.size; i++)
        number = number << 8 | (unsigned char)reading->cell.bytes[i];
    char text[sizeof "18446744073709551615"];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return spell(reading, column, text, strlen(text), value_out);
}

/* MariaDB gives a TIMESTAMP in the session's zone, and does not say which that is. */
static bool spell_instant(const struct reading *reading, const struct db_column *column,
                          struct db_value *value_out)
{
    const struct db_connection *connection = reading->attempt->connection;
    struct db_moment moment;
    if (!db_moment_read(reading->cell.bytes, &moment) || moment.has_zone)
        return spell(reading, column, reading->cell.bytes, reading->cell.size, value_out);
    moment.offset = connection->offset;
    if (connection->zone == DB_ZONE_NAMED)
        db_moment_assume_local(&moment);
    else
        db_moment_to_local(&moment);
    char text[DB_MOMENT_TEXT_SIZE];
    db_moment_spell(&moment, DB_TIMESTAMP_TZ, 'T', text);
    return spell(reading, column, text, strlen(text), value_out);
}

static bool read_value(struct db_attempt *attempt, size_t index, void *argument,
                       struct db_value *value_out)
{
    enum { LONGEST_SPELLED = 2 * KIB }; /* a number or a time may shrink when it is spelled */
    struct reading *reading = argument;
    const struct db_column *column = &reading->columns[index];
    struct db_cell *cell = &reading->cell;
    if (column->type == DB_FLOAT && !reading->as_texts)
        return read_float(reading, index, value_out);
    bool only_sized = column->type == DB_BINARY && !reading->as_texts;
    bool is_bits = (column->traits & DB_RAW_BITS) != 0;
    size_t room = db_answer_room(attempt);
    size_t wanted = only_sized ? 0 : room > LONGEST_SPELLED ? room : LONGEST_SPELLED;
    if (!db_cell_read(attempt->connection, index + 1, only_sized || is_bits, wanted, cell,
                      attempt->err))
        return false;
    if (cell->is_null)
        return true;
    if (column->type == DB_BINARY) {
        size_t size = only_sized ? cell->whole_size : (size_t)strtoull(cell->bytes, NULL, 10);
        *value_out = (struct db_value){ DB_BINARY, NULL, size };
        return true;
    }
    if (cell->whole_size > wanted) {
        *value_out = (struct db_value){ DB_TEXT, NULL, cell->whole_size };
        return true;
    }
    if (is_bits)
        return spell_bits(reading, column, value_out);
    if (column->type == DB_TIMESTAMP_TZ && is_mysql(attempt))
        return spell_instant(reading, column, value_out);
    return spell(reading, column, cell->bytes, cell->size, value_out);
}

static bool describe(struct reading *reading, SQLHSTMT statement)
{
    struct db_attempt *attempt = reading->attempt;
    SQLSMALLINT width = 0;
    if (!SQL_SUCCEEDED(SQLNumResultCols(statement, &width))) {
        driver_failed(attempt);
        return false;
    }
    if (!db_answer_check_width(attempt, (size_t)width))
        return false;
    struct db_column *columns = arena_array(attempt->scratch, (size_t)width, sizeof *columns);
    if (columns == NULL)
        return fail_memory(attempt->err);
    for (size_t i = 0; i < (size_t)width; i++)
        db_driver_column(attempt, statement, i, &columns[i]);
    reading->columns = columns;
    return true;
}

static bool add_row(struct reading *reading)
{
    struct db_attempt *attempt = reading->attempt;
    if (reading->as_texts) {
        if (!db_cell_read(attempt->connection, attempt->query->column_count + 1, false, DB_WHOLE,
                          &reading->cell, attempt->err))
            return false;
        if (strcmp(reading->cell.bytes, "0") != 0)
            return db_answer_overflow(attempt);
    }
    return db_answer_add_row(attempt, read_value, reading);
}

static bool read_result(SQLHSTMT statement, void *argument)
{
    struct reading *reading = argument;
    struct db_attempt *attempt = reading->attempt;
    if (reading->columns == NULL && !describe(reading, statement))
        return false;
    for (size_t i = 0; i < attempt->query->column_count; i++)
        attempt->types[i] = reading->columns[i].type;
    while (!attempt->answer.rows.more) {
        SQLRETURN result = SQLFetch(statement);
        if (!SQL_SUCCEEDED(result))
            return result == SQL_NO_DATA || driver_failed(attempt);
        if (!add_row(reading))
            return false;
    }
    return true;
}

bool db_answer_from_texts(struct db_attempt *attempt, const struct db_sql *sql,
                          const struct db_column *columns)
{
    struct reading reading = { attempt, columns, .as_texts = columns != NULL };
    const struct db_visitor visitor = { read_result, &reading, .only_prepares = false };
    bool ok = db_visit(attempt->connection, attempt->job, sql, &visitor, attempt->err);
    free(reading.cell.bytes);
    return ok;
}

bool db_answer_from_driver(struct db_attempt *attempt, const struct db_sql *sql)
{
    return db_answer_from_texts(attempt, sql, NULL);
}
