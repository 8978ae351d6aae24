/* Sorts what drivers report into kinds of fault, and puts each in our own words. No state. */
#ifndef DB_FAULT_H
#define DB_FAULT_H

#include "base/error.h"

#include <sqlext.h>

enum db_fault {
    DB_FAULT_UNKNOWN,
    DB_FAULT_LOST,
    DB_FAULT_TIMEOUT,
    DB_FAULT_BUSY,
    DB_FAULT_STORAGE,
    DB_FAULT_UNIQUE,
    DB_FAULT_NOT_NULL,
    DB_FAULT_CHECK,
    DB_FAULT_FOREIGN_KEY,
    DB_FAULT_RULE,
    DB_FAULT_TOO_LONG,
    DB_FAULT_RANGE,
    DB_FAULT_VALUE,
    DB_FAULT_PRIVILEGE,
    DB_FAULT_READ_ONLY,
    DB_FAULT_SCHEMA,

    /* In a fenced query. These are for mistake.h, and not for db_fault_report(). */
    DB_MISTAKE_GROUPING,
    DB_MISTAKE_AGGREGATE,
    DB_MISTAKE_TYPES,
    DB_MISTAKE_FUNCTION,
    DB_MISTAKE_ARGUMENT_COUNT,
    DB_MISTAKE_ARGUMENT,
    DB_MISTAKE_CONVERSION,
    DB_MISTAKE_DATE,
    DB_MISTAKE_DIVISION,
    DB_MISTAKE_OVERFLOW,
    DB_MISTAKE_SUBQUERY_ROWS,
    DB_MISTAKE_COLUMN_COUNT,
    DB_MISTAKE_NAME,
    DB_MISTAKE_RECURSION,
    DB_MISTAKE_UNSUPPORTED,
    DB_MISTAKE_SYNTAX,
    DB_MISTAKE_TOO_LARGE,
    DB_MISTAKE_CUT,
    DB_MISTAKE_WRITE,
    DB_MISTAKE_OTHER,
};

/* A rule applies when each of its members that is set matches. */
struct db_fault_rule {
    enum db_fault fault;
    const char *state; /* a prefix of the SQLSTATE */
    int native;
    const char *words; /* a part of the driver's text */
    int last_native;   /* if set, any code from `native` to this */
};

struct db_diagnostic {
    char state[SQL_SQLSTATE_SIZE + 1]; /* empty if the driver gave none */
    int native;
    char text[2 * KIB];
};

void db_diagnose(SQLSMALLINT handle_type, SQLHANDLE handle, struct db_diagnostic *diagnostic_out);

/* The first of the rules, which may be NULL, that applies; or DB_FAULT_UNKNOWN. */
enum db_fault db_fault_match(const struct db_fault_rule *rule,
                             const struct db_diagnostic *diagnostic);

/* Tries an engine's `rules`, which may be NULL, and then the standard SQLSTATEs. */
enum db_fault db_fault_of(const struct db_fault_rule *rules,
                          const struct db_diagnostic *diagnostic);

/* Fills `err` for the database called `name`. The diagnostic may be NULL. */
void db_fault_report(enum db_fault fault, const char *name, const struct db_diagnostic *diagnostic,
                     struct error *err);

/* Adds the driver's codes and text to an error, for the log. */
void db_fault_detail(const struct db_diagnostic *diagnostic, struct error *err);

/* Moves the driver's text into the detail, for a statement that touched no rows. Returns false. */
bool db_fail_openly(struct error *err);

#endif
