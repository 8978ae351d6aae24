/* How each engine is kept from doing more than read, on connections that serve nothing else.
 * Private to db/. A run belongs to one thread. */
#ifndef DB_FENCE_H
#define DB_FENCE_H

#include "db/connection.h"
#include "db/query.h"

/* One attempt at a query. */
struct db_attempt {
    struct db_connection *connection;
    struct job *job;
    const struct db_fenced_query *query;
    struct arena *scratch;
    struct arena *arena; /* owns the answer */
    struct error *err;

    struct db_answer answer;
    enum db_type *types; /* the answer's */
    size_t bytes;        /* of its values */
};

struct db_fence {
    /* Readies a new connection. May be NULL. */
    bool (*set_up)(struct db_connection *connection, struct error *err);
    /* Fills the answer. */
    bool (*run)(struct db_attempt *attempt);
    /* Follows `run`, however that ended. False closes the connection. May be NULL. */
    bool (*clean_up)(struct db_connection *connection, struct error *err);
    const struct db_fault_rule *mistakes; /* ended by a zeroed rule */
    bool has_read_only_mode;
};

extern const struct db_fence db_sqlite_fence, db_postgresql_fence, db_mysql_fence,
    db_sqlserver_fence, db_generic_fence;

/* Steps of the SQLite fence that a scratch database shares: set its limits and authorizer, and
 * fill an answer. */
void db_sqlite_restrict(struct sqlite3 *handle);
MUST_CHECK bool db_sqlite_answer(struct db_attempt *attempt);

/* Refuses text that could be more than one SELECT, in a way that owes nothing to the gate. */
MUST_CHECK bool db_is_lone_select(const struct db_connection *connection, const char *text,
                                  struct error *err);

/* Starts a statement that holds the query, and its parameters, between two texts of our own.
 * NULL without memory, which the call that runs it reports. */
struct db_sql *db_attempt_wrap(const struct db_attempt *attempt, const struct buf *before,
                               const struct buf *after);

/* Whether a result is `width` columns wide, as the query says. */
MUST_CHECK bool db_answer_check_width(struct db_attempt *attempt, size_t width);

/* Gives the next value of a row, in the attempt's arena. A text longer than db_answer_room() need
 * not be read: give it its size and no data. */
typedef bool db_value_source(struct db_attempt *attempt, size_t column, void *argument,
                             struct db_value *value_out);

/* Offers one more row. If a cap leaves it out, the answer is complete and has `more`. */
MUST_CHECK bool db_answer_add_row(struct db_attempt *attempt, db_value_source *source,
                                  void *argument);

/* The bytes that the cap still allows. */
size_t db_answer_room(const struct db_attempt *attempt);

/* Leaves out the next row, and all after it, for their size. It fails if that is every row. */
MUST_CHECK bool db_answer_overflow(struct db_attempt *attempt);

/* Describes a column of a result as the driver does, with the help of its origin. */
void db_driver_column(const struct db_attempt *attempt, SQLHSTMT statement, size_t index,
                      struct db_column *column_out);

/* Runs `sql` and fills the answer from columns that db_driver_column() describes. */
MUST_CHECK bool db_answer_from_driver(struct db_attempt *attempt, const struct db_sql *sql);

/* The same for a statement that gives each of `columns` as text, or a binary one's size, and then
 * 1 if the row is past the byte cap. */
MUST_CHECK bool db_answer_from_texts(struct db_attempt *attempt, const struct db_sql *sql,
                                     const struct db_column *columns);

#endif
