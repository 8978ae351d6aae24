/* One open ODBC connection. Private to db/. It belongs to one thread at a time, apart from the
 * engine's `interrupt`. Wherever a job is taken, NULL means that the call cannot be cancelled. */
#ifndef DB_CONNECTION_H
#define DB_CONNECTION_H

#include "db/printer.h"

#include <stdatomic.h>

/* A connection has one use all its life, so a fenced query can leave nothing for a write to meet.
 */
enum db_use { DB_ORDINARY, DB_FENCED };

enum db_zone { DB_ZONE_UTC, DB_ZONE_OFFSET, DB_ZONE_NAMED };

struct db_connection {
    enum db_use use;
    const struct db_options *options;
    const struct db_dialect *engine;  /* what answers */
    const struct db_dialect *dialect; /* what we speak to it */
    SQLHENV environment;
    SQLHDBC handle;
    bool connected;
    char quote;  /* the driver's, for names */
    bool broken; /* it is dead or in an unknown state, and must be closed */

    enum db_zone zone; /* how the session's time zone was set */
    int offset;        /* minutes east of UTC, unless it was named */

    bool has_failure; /* set along with `failure`; whoever reads that clears this first */
    struct db_diagnostic failure;

    SQLHSTMT running;
    int64_t deadline;        /* of the running statement, as a clock_ms() value */
    atomic_bool interrupted; /* and so never used again, as the interrupt may land late */

    struct sqlite3 *sqlite;            /* the driver's own handle, if the hook saw it */
    struct sqlite3_stmt *compiled[32]; /* on that handle: the latest first, with gaps of NULL */
    int64_t session_id;                /* on MySQL and MariaDB */

    struct db_connection *next_idle;
};

/* Connects, and sets the session up. Borrows the options. NULL on failure. */
struct db_connection *db_connect(const struct db_options *options, enum db_use use,
                                 struct error *err);

/* Accepts NULL. */
void db_disconnect(struct db_connection *connection);

/* Gives a new session the process's time zone, as nearly as its server allows. */
MUST_CHECK bool db_session_set_zone(struct db_connection *connection, struct error *err);

/* Whether the clocks have changed since the session was given an offset. */
bool db_session_is_stale(const struct db_connection *connection);

/* False if the session would put some moment of the year at the wrong local time. */
bool db_session_knows_zone(const struct db_connection *connection);

/* Between these two, the statement's time runs and the job can interrupt it. Each is false if the
 * job is cancelled. Leave only after entering. */
MUST_CHECK bool db_enter_statement(struct db_connection *connection, struct job *job,
                                   struct error *err);
MUST_CHECK bool db_leave_statement(struct db_connection *connection, struct job *job,
                                   struct error *err);

/* Reads a result in its own way, and reports its own failure. */
struct db_visitor {
    bool (*visit)(SQLHSTMT statement, void *argument);
    void *argument;
    bool only_prepares; /* the result then has columns, and no rows */
};

MUST_CHECK bool db_visit(struct db_connection *connection, struct job *job,
                         const struct db_sql *sql, const struct db_visitor *visitor,
                         struct error *err);

/* Runs a statement. Each output may be NULL; the arena owns the rows. */
MUST_CHECK bool db_run(struct db_connection *connection, struct job *job, const struct db_sql *sql,
                       struct arena *arena, struct db_rows *rows_out, size_t *matched_out,
                       struct error *err);

/* Runs text of our own, giving every column as DB_TEXT. */
MUST_CHECK bool db_query(struct db_connection *connection, struct job *job, const char *text,
                         struct arena *arena, struct db_rows *rows_out, struct error *err);

/* Runs text of our own that has no result. */
MUST_CHECK bool db_command(struct db_connection *connection, struct error *err, const char *format,
                           ...) PRINTF_LIKE(3, 4);

/* Gives the result of one of ODBC's catalog functions, which `start_call` makes, as db_query()
 * does. */
MUST_CHECK bool db_call(struct db_connection *connection, struct job *job,
                        SQLRETURN (*start_call)(SQLHSTMT, const void *), const void *argument,
                        struct arena *arena, struct db_rows *rows_out, struct error *err);

/* Reports why a call on `handle` failed, notes whether the connection is lost, and is false. */
bool db_connection_fail(struct db_connection *connection, SQLSMALLINT handle_type, SQLHANDLE handle,
                        struct error *err);

/* The same for a diagnostic that is in hand. */
bool db_connection_report(struct db_connection *connection, const struct db_diagnostic *diagnostic,
                          struct error *err);

#endif
