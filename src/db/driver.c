#include "db/driver.h"

#include "base/buf.h"
#include "db/dialect_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_SQLITE_NAME = 511, /* the driver cuts a longer one, and would open another file */
    MYSQL_FOUND_ROWS = 1 << 1,
    MYSQL_AUTO_RECONNECT = 1 << 22,
    MYSQL_MULTI_STATEMENTS = 1 << 26,
};

static bool check_sqlite_file(const struct db_options *options, const char *path, struct error *err)
{
    struct stat status;
    int cause = stat(path, &status) != 0 || access(path, R_OK) != 0 ? errno : 0;
    if (cause == 0 && !S_ISDIR(status.st_mode))
        return true;
    const char *trouble = cause == ENOENT ? "does not exist" : "cannot be read by this user";
    error_set(err, ERROR_UNAVAILABLE, "The SQLite file of the database \"%s\" %s.", options->name,
              cause == 0 ? "is a folder" : trouble);
    error_detail(err, "%s", path);
    return false;
}

/* The driver knows no braces, so only a URI can carry every path. */
static void add_uri_path(struct buf *uri, const char *path)
{
    for (; *path != '\0'; path++) {
        if (strchr("%?#;{}", *path) != NULL)
            buf_printf(uri, "%%%02X", (unsigned)*path);
        else
            buf_add_char(uri, *path);
    }
}

static bool locate_sqlite_file(const struct db_options *options, struct db_odbc_string *string,
                               struct error *err)
{
    const char *given = db_odbc_get(string, "Database");
    if (given == NULL || *given == '\0')
        return fail(err, ERROR_CONFIGURATION,
                    "The connection string for the database \"%s\" names no SQLite file. Add "
                    "Database=PATH to it.",
                    options->name);
    bool is_uri = text_starts_with(given, "file:");
    given += is_uri ? strlen("file:") : 0;
    bool relative = *given != '/' && options->folder != NULL;
    const char *path = arena_printf(string->arena, "%s%s%s", relative ? options->folder : "",
                                    relative ? "/" : "", is_uri ? "" : given);
    if (path == NULL)
        return fail_memory(err);
    if (!is_uri && !check_sqlite_file(options, path, err))
        return false;
    struct buf uri = { .arena = string->arena };
    buf_add(&uri, *path == '/' ? "file://" : "file:");
    add_uri_path(&uri, path);
    buf_add(&uri, is_uri ? given : "");
    if (uri.size > LONGEST_SQLITE_NAME)
        return fail(err, ERROR_CONFIGURATION,
                    "The path of the database \"%s\" is too long for the SQLite driver.",
                    options->name);
    db_odbc_set(string, "Database", buf_text(&uri));
    return true;
}

static bool prepare_sqlite(const struct db_options *options, struct db_odbc_string *string,
                           struct error *err)
{
    db_odbc_set(string, "BigInt", "1");
    db_odbc_set(string, "NoCreat", "1");
    db_odbc_set(string, "FKSupport", "1");
    db_odbc_set(string, "StepAPI", "0");
    db_odbc_set(string, "Timeout", arena_printf(string->arena, "%lld", options->timeout * 1000LL));
    if (db_odbc_get(string, "SyncPragma") == NULL)
        db_odbc_set(string, "SyncPragma", "FULL");
    return locate_sqlite_file(options, string, err);
}

bool db_prepare_process(void)
{
    /* Otherwise psqlodbc calls setlocale() as it connects, which races with every other thread. */
    return setenv("PGCLIENTENCODING", "UTF8", 1) == 0;
}

static bool prepare_postgresql(const struct db_options *options, struct db_odbc_string *string,
                               struct error *err)
{
    (void)options, (void)err;
    db_odbc_set(string, "Protocol", "7.4-0");
    db_odbc_set(string, "BoolsAsChar", "0");
    db_odbc_set(string, "ByteaAsLongVarBinary", "1");
    db_odbc_set(string, "LFConversion", "0");
    db_odbc_set(string, "UseDeclareFetch", "0");
    db_odbc_set(string, "UseServerSidePrepare", "1");
    db_odbc_set(string, "CommLog", "0");
    return true;
}

static bool prepare_mysql(const struct db_options *options, struct db_odbc_string *string,
                          struct error *err)
{
    (void)options, (void)err;
    const char *given = db_odbc_get(string, "OPTION");
    if (given == NULL)
        given = db_odbc_get(string, "OPTIONS");
    unsigned long flags = given != NULL ? strtoul(given, NULL, 10) : 0;
    /* A silent reconnection would lose the session's settings, and any open transaction. */
    flags &= ~(unsigned long)(MYSQL_AUTO_RECONNECT | MYSQL_MULTI_STATEMENTS);
    db_odbc_remove(string, "OPTIONS");
    db_odbc_set(string, "OPTION", arena_printf(string->arena, "%lu", flags | MYSQL_FOUND_ROWS));
    db_odbc_set(string, "AUTO_RECONNECT", "0");
    db_odbc_set(string, "CHARSET", "utf8mb4");
    return true;
}

static bool prepare_freetds(const struct db_options *options, struct db_odbc_string *string,
                            struct error *err)
{
    (void)options, (void)err;
    db_odbc_set(string, "ClientCharset", "UTF-8");
    return true;
}

static const struct {
    const char *library; /* a part of its file name */
    const struct db_dialect *engine;
    bool (*prepare)(const struct db_options *, struct db_odbc_string *, struct error *);
} drivers[] = {
    { "sqlite3odbc", &db_sqlite, prepare_sqlite },
    { "psqlodbc", &db_postgresql, prepare_postgresql },
    { "maodbc", &db_mysql, prepare_mysql },
    { "myodbc", &db_mysql, prepare_mysql },
    { "tdsodbc", &db_generic, prepare_freetds }, /* it also speaks to Sybase */
};

bool db_driver_prepare(const struct db_options *options, struct db_odbc_string *string,
                       const struct db_dialect **engine_out, struct error *err)
{
    *engine_out = &db_generic;
    const char *library = db_odbc_library(string);
    if (library == NULL)
        return true;
    const char *slash = strrchr(library, '/');
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        if (strstr(slash != NULL ? slash : library, drivers[i].library) != NULL) {
            *engine_out = drivers[i].engine;
            return drivers[i].prepare(options, string, err);
        }
    }
    return true;
}
