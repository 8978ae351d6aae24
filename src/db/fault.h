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
};

/* A rule applies when each of its members that is set matches. */
struct db_fault_rule {
    enum db_fault fault;
    const char *state; /* a prefix of the SQLSTATE */
    int native;
    const char *words; /* a part of the driver's text */
};

struct db_diagnostic {
    char state[SQL_SQLSTATE_SIZE + 1]; /* empty if the driver gave none */
    int native;
    char text[2 * KIB];
};

void db_diagnose(SQLSMALLINT handle_type, SQLHANDLE handle, struct db_diagnostic *diagnostic_out);

/* Tries an engine's `rules`, which may be NULL, and then the standard SQLSTATEs. */
enum db_fault db_fault_of(const struct db_fault_rule *rules,
                          const struct db_diagnostic *diagnostic);

/* Fills `err` for the database called `name`. The diagnostic may be NULL. */
void db_fault_report(enum db_fault fault, const char *name, const struct db_diagnostic *diagnostic,
                     struct error *err);

/* Moves the driver's text into the detail, for a statement that touched no rows. Returns false. */
bool db_fail_openly(struct error *err);

#endif
