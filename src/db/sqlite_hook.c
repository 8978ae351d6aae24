#include "db/sqlite_hook.h"

#include "base/clock.h"
#include "db/letter_case.h"
#include "db/moment.h"
#include "db/number.h"
#include "db/spelling.h"
#include "db/sqlite_meter.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS_BETWEEN_CHECKS = 1000, LONGEST_LOCK_PAUSE_MS = 10 };

/* Starts the text of a value from a column with no type. */
enum tag { TAG_INTEGER = 'i', TAG_FLOAT = 'f', TAG_TEXT = 't', TAG_BINARY_SIZE = 'b' };

/* SQLite gives its hook no argument, but calls it on the thread that connects. */
static _Thread_local struct db_connection *connecting;

static int on_open(sqlite3 *handle, char **message, const struct sqlite3_api_routines *api)
{
    (void)message, (void)api;
    if (connecting != NULL)
        connecting->sqlite = handle;
    return SQLITE_OK;
}

bool db_sqlite_install_hook(void)
{
    /* Its memory statistics take one lock for all threads. Refused, harmlessly, after first use. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    db_meter_install();
    return sqlite3_auto_extension((void (*)(void))on_open) == SQLITE_OK;
}

void db_sqlite_watch(struct db_connection *connection)
{
    connecting = connection;
}

static int must_stop(void *argument)
{
    struct db_connection *connection = argument;
    return atomic_load(&connection->interrupted) || clock_ms() >= connection->deadline;
}

static int wait_for_lock(void *connection, int tries)
{
    if (must_stop(connection))
        return 0;
    sqlite3_sleep(tries < LONGEST_LOCK_PAUSE_MS ? tries + 1 : LONGEST_LOCK_PAUSE_MS);
    return 1;
}

/* Text is read up to a NUL, so each becomes a byte that is later repaired. */
static void give_text(sqlite3_context *context, char tag, const char *bytes, size_t size)
{
    char *text = bytes != NULL || size == 0 ? sqlite3_malloc64(size + 2) : NULL;
    if (text == NULL) {
        sqlite3_result_error_nomem(context);
        return;
    }
    size_t length = 0;
    if (tag != '\0')
        text[length++] = tag;
    for (size_t i = 0; i < size; i++)
        text[length++] = (char)(bytes[i] != '\0' ? bytes[i] : '\xFF');
    sqlite3_result_text64(context, text, length, sqlite3_free, SQLITE_UTF8);
}

static bool is_binary_uuid(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_BLOB && sqlite3_value_bytes(value) == DB_UUID_BYTES;
}

/* Spells a Unix time in a column of dates as ISO 8601. False for any other value. */
static bool spell_unix_time(sqlite3_value *value, enum db_type type, char text[DB_MOMENT_TEXT_SIZE])
{
    if (!db_type_is_moment(type) || type == DB_TIME || sqlite3_value_type(value) != SQLITE_INTEGER)
        return false;
    int64_t count = sqlite3_value_int64(value);
    int per_second = count >= DB_SQLITE_UNIX_END ? 1000 : 1;
    time_t seconds = (time_t)(count / per_second);
    struct tm utc;
    if (seconds != count / per_second || seconds < DB_SQLITE_UNIX_START ||
        count / per_second >= DB_SQLITE_UNIX_END || gmtime_r(&seconds, &utc) == NULL)
        return false;
    size_t size = strftime(text, DB_MOMENT_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &utc);
    snprintf(text + size, DB_MOMENT_TEXT_SIZE - size, ".%03dZ", (int)(count % per_second));
    return true;
}

static void text_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_value *value = arguments[0];
    int storage = sqlite3_value_type(value);
    int type = sqlite3_value_int(arguments[1]);
    sqlite3_int64 most = sqlite3_value_int64(arguments[2]);
    if (storage == SQLITE_NULL)
        return;
    char spelled[DB_MOMENT_TEXT_SIZE + DB_FLOAT_TEXT_SIZE] = "";
    enum tag tag = storage == SQLITE_INTEGER ? TAG_INTEGER : TAG_TEXT;
    if (storage == SQLITE_FLOAT) {
        tag = TAG_FLOAT;
        db_number_spell_float(sqlite3_value_double(value), 64, spelled);
    } else if (storage == SQLITE_BLOB && type == DB_NULL) {
        tag = TAG_BINARY_SIZE;
        snprintf(spelled, sizeof spelled, "%d", sqlite3_value_bytes(value));
    } else if (type == DB_UUID && is_binary_uuid(value)) {
        db_uuid_spell(sqlite3_value_blob(value), spelled);
    } else {
        spell_unix_time(value, (enum db_type)type, spelled);
    }
    const char *bytes = spelled[0] != '\0' ? spelled : (const char *)sqlite3_value_text(value);
    size_t size = bytes == spelled ? strlen(spelled) : (size_t)sqlite3_value_bytes(value);
    if (most >= 0 && size > (size_t)most + sizeof spelled)
        size = (size_t)most + sizeof spelled;
    give_text(context, (char)(type == DB_NULL ? tag : 0), bytes, size);
}

bool db_sqlite_untag(struct arena *arena, const char *bytes, size_t size, size_t max_chars,
                     struct db_value *value_out)
{
    if (bytes[0] == TAG_BINARY_SIZE) {
        *value_out = (struct db_value){ DB_BINARY, NULL, strtoul(bytes + 1, NULL, 10) };
        return true;
    }
    struct db_column column = { .type = DB_TEXT };
    if (bytes[0] != TAG_TEXT)
        column.type = bytes[0] == TAG_INTEGER ? DB_INTEGER : DB_FLOAT;
    size_t tag_size = size > 0;
    return db_spell(arena, &column, bytes + tag_size, size - tag_size, max_chars, value_out);
}

static void give_uuid_key(sqlite3_context *context, const unsigned char bytes[DB_UUID_BYTES])
{
    char key[DB_UUID_TEXT_SIZE];
    db_uuid_spell(bytes, key);
    sqlite3_result_text(context, key, -1, SQLITE_TRANSIENT);
}

static void key_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    enum db_type type = (enum db_type)sqlite3_value_int(arguments[1]);
    if (type == DB_UUID && is_binary_uuid(arguments[0])) {
        give_uuid_key(context, sqlite3_value_blob(arguments[0]));
        return;
    }
    char spelled[DB_MOMENT_TEXT_SIZE];
    const char *text = spell_unix_time(arguments[0], type, spelled)
                           ? spelled
                           : (const char *)sqlite3_value_text(arguments[0]);
    unsigned char uuid[DB_UUID_BYTES];
    struct db_moment moment;
    bool truth;
    if (text == NULL)
        return;
    if (type == DB_UUID && db_uuid_read(text, uuid)) {
        give_uuid_key(context, uuid);
    } else if (type == DB_BOOLEAN && db_boolean_read(text, strlen(text), &truth)) {
        sqlite3_result_int(context, truth);
    } else if (db_type_is_moment(type) && db_moment_read(text, &moment) &&
               moment.has_date == (type != DB_TIME)) {
        char key[DB_MOMENT_TEXT_SIZE];
        db_moment_to_utc(&moment);
        db_moment_spell(&moment, type == DB_TIME ? DB_TIME : DB_TIMESTAMP, ' ', key);
        sqlite3_result_text(context, key, -1, SQLITE_TRANSIENT);
    }
}

static void contains_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *part = (const char *)sqlite3_value_text(arguments[1]);
    /* A few calls on long texts take few steps, so the progress handler would come too late. */
    if (must_stop(sqlite3_user_data(context)))
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
    else if (text != NULL && part != NULL)
        sqlite3_result_int(context, db_case_contains(text, part));
}

static void is_readable_function(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    char *text = sqlite3_mprintf("SELECT * FROM main.\"%w\"", sqlite3_value_text(arguments[0]));
    sqlite3_stmt *statement = NULL;
    int result = text == NULL ? SQLITE_NOMEM
                              : sqlite3_prepare_v2(sqlite3_context_db_handle(context), text, -1,
                                                   &statement, NULL);
    sqlite3_finalize(statement);
    sqlite3_free(text);
    if (result == SQLITE_OK || result == SQLITE_ERROR)
        sqlite3_result_int(context, result == SQLITE_OK);
    else
        sqlite3_result_error_code(context, result);
}

bool db_sqlite_set_up(struct db_connection *connection, struct error *err)
{
    static const struct {
        const char *name;
        int argument_count, flags;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        { "tablechat_text", 3, SQLITE_DETERMINISTIC, text_function },
        { "tablechat_key", 2, SQLITE_DETERMINISTIC, key_function },
        { "tablechat_contains", 2, SQLITE_DETERMINISTIC, contains_function },
        { "tablechat_is_readable", 1, 0, is_readable_function },
    };
    if (connection->sqlite == NULL)
        return fail(err, ERROR_CONFIGURATION,
                    "The SQLite driver for the database \"%s\" has its own copy of SQLite, so its "
                    "statements cannot be timed. Use a driver that is linked to the same shared "
                    "libsqlite3 as tablechat.",
                    connection->options->name);
    sqlite3_progress_handler(connection->sqlite, STEPS_BETWEEN_CHECKS, must_stop, connection);
    sqlite3_busy_handler(connection->sqlite, wait_for_lock, connection);
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(connection->sqlite, functions[i].name,
                                    functions[i].argument_count, SQLITE_UTF8 | functions[i].flags,
                                    connection, functions[i].call, NULL, NULL) != SQLITE_OK)
            return fail_memory(err);
    return true;
}
