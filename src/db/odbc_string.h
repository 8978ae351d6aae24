/* An ODBC connection string, as a list of settings. Its arena owns it. One thread. */
#ifndef DB_ODBC_STRING_H
#define DB_ODBC_STRING_H

#include "base/arena.h"
#include "base/error.h"

struct db_setting {
    const char *key;
    const char *value;   /* without its braces */
    const char *written; /* with them; NULL once the setting is removed */
};

struct db_odbc_string {
    struct arena *arena;
    struct db_setting *settings;
    size_t count;
    bool failed; /* memory ran out in a change, which db_odbc_print() reports */
};

/* Failure is ERROR_CONFIGURATION, and quotes nothing. `name` is the database's, for the message. */
MUST_CHECK bool db_odbc_parse(struct arena *arena, const char *name, const char *text,
                              struct db_odbc_string *string_out, struct error *err);

/* A setting from the string, or else from the data source that it names. NULL if neither has it. */
const char *db_odbc_get(struct db_odbc_string *string, const char *key);

/* The path of the driver's library if odbcinst.ini gives one, or else the driver as it is named. */
const char *db_odbc_library(struct db_odbc_string *string);

/* Replaces a setting, and overrides the data source's. Borrows both texts. A NULL value counts as
 * a lack of memory. */
void db_odbc_set(struct db_odbc_string *string, const char *key, const char *value);
void db_odbc_remove(struct db_odbc_string *string, const char *key);

/* The string for the driver. NULL without memory. */
const char *db_odbc_print(const struct db_odbc_string *string);

/* Overwrites each of the string's passwords wherever `text` holds it. */
void db_odbc_hide_secrets(struct db_odbc_string *string, char *text);

#endif
