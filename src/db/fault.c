#include "db/fault.h"

#include "base/text.h"

#include <string.h>

static const struct db_fault_rule standard_rules[] = {
    { DB_FAULT_LOST, .state = "08" },           { DB_FAULT_LOST, .state = "HYT01" },
    { DB_FAULT_TIMEOUT, .state = "HYT00" },     { DB_FAULT_TIMEOUT, .state = "57014" },
    { DB_FAULT_BUSY, .state = "40" },           { DB_FAULT_UNIQUE, .state = "23505" },
    { DB_FAULT_NOT_NULL, .state = "23502" },    { DB_FAULT_CHECK, .state = "23514" },
    { DB_FAULT_FOREIGN_KEY, .state = "23503" }, { DB_FAULT_RULE, .state = "23" },
    { DB_FAULT_RULE, .state = "44" },           { DB_FAULT_RULE, .state = "45" },
    { DB_FAULT_TOO_LONG, .state = "22001" },    { DB_FAULT_RANGE, .state = "22003" },
    { DB_FAULT_VALUE, .state = "22" },          { DB_FAULT_PRIVILEGE, .state = "42501" },
    { DB_FAULT_READ_ONLY, .state = "25006" },   { DB_FAULT_SCHEMA, .state = "42S02" },
    { DB_FAULT_SCHEMA, .state = "42S22" },      { 0 },
};

/* Each message continues "The database NAME". */
static const struct {
    enum error_code code;
    const char *message;
} reports[] = {
    [DB_FAULT_UNKNOWN] = { ERROR_INTERNAL, "could not run a statement" },
    [DB_FAULT_LOST] = { ERROR_UNAVAILABLE, "closed the connection" },
    [DB_FAULT_TIMEOUT] = { ERROR_UNAVAILABLE, "did not answer within the time limit" },
    [DB_FAULT_BUSY] = { ERROR_UNAVAILABLE, "is busy" },
    [DB_FAULT_STORAGE] = { ERROR_UNAVAILABLE, "could not use its storage" },
    [DB_FAULT_UNIQUE] = { ERROR_INVALID_REQUEST, "refused a duplicate of a unique value" },
    [DB_FAULT_NOT_NULL] = { ERROR_INVALID_REQUEST, "refused a row that lacks a required value" },
    [DB_FAULT_CHECK] = { ERROR_INVALID_REQUEST, "refused a value that fails a check constraint" },
    [DB_FAULT_FOREIGN_KEY] = { ERROR_INVALID_REQUEST, "refused to break a foreign key" },
    [DB_FAULT_RULE] = { ERROR_INVALID_REQUEST, "refused a change, by a constraint or a trigger" },
    [DB_FAULT_TOO_LONG] = { ERROR_INVALID_REQUEST, "refused a value that is too long" },
    [DB_FAULT_RANGE] = { ERROR_INVALID_REQUEST, "refused a number that is out of range" },
    [DB_FAULT_VALUE] = { ERROR_INVALID_REQUEST, "refused a value that does not suit its column" },
    [DB_FAULT_PRIVILEGE] = { ERROR_CONFIGURATION, "denied tablechat's account a privilege" },
    [DB_FAULT_READ_ONLY] = { ERROR_UNAVAILABLE, "is read-only" },
    [DB_FAULT_SCHEMA] = { ERROR_CONFIGURATION,
                          "lacks a table or a column that it had at start-up" },
};

void db_diagnose(SQLSMALLINT handle_type, SQLHANDLE handle, struct db_diagnostic *diagnostic_out)
{
    *diagnostic_out = (struct db_diagnostic){ .native = 0 };
    SQLINTEGER native = 0;
    SQLSMALLINT size;
    SQLGetDiagRec(handle_type, handle, 1, (SQLCHAR *)diagnostic_out->state, &native,
                  (SQLCHAR *)diagnostic_out->text, sizeof diagnostic_out->text - 1, &size);
    diagnostic_out->native = (int)native;
}

static bool has_code(const struct db_fault_rule *rule, int native)
{
    if (rule->last_native != 0)
        return native >= rule->native && native <= rule->last_native;
    return rule->native == 0 || rule->native == native;
}

enum db_fault db_fault_match(const struct db_fault_rule *rule,
                             const struct db_diagnostic *diagnostic)
{
    for (; rule != NULL && rule->fault != DB_FAULT_UNKNOWN; rule++)
        if ((rule->state == NULL || text_starts_with(diagnostic->state, rule->state)) &&
            has_code(rule, diagnostic->native) &&
            (rule->words == NULL || strstr(diagnostic->text, rule->words) != NULL))
            return rule->fault;
    return DB_FAULT_UNKNOWN;
}

enum db_fault db_fault_of(const struct db_fault_rule *rules, const struct db_diagnostic *diagnostic)
{
    enum db_fault fault = db_fault_match(rules, diagnostic);
    return fault != DB_FAULT_UNKNOWN ? fault : db_fault_match(standard_rules, diagnostic);
}

void db_fault_report(enum db_fault fault, const char *name, const struct db_diagnostic *diagnostic,
                     struct error *err)
{
    error_set(err, reports[fault].code, "The database \"%s\" %s.", name, reports[fault].message);
    err->retryable = err->code == ERROR_UNAVAILABLE;
    if (diagnostic != NULL)
        db_fault_detail(diagnostic, err);
}

void db_fault_detail(const struct db_diagnostic *diagnostic, struct error *err)
{
    error_detail(err, "SQLSTATE %s, native error %d", diagnostic->state, diagnostic->native);
    error_data_detail(err, "%s", diagnostic->text);
}

bool db_fail_openly(struct error *err)
{
    if (err->data_detail[0] != '\0')
        error_detail(err, "%s: %s", err->detail, err->data_detail);
    err->data_detail[0] = '\0';
    return false;
}
