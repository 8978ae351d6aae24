#include "db/query.h"

#include "db/fence.h"
#include "db/lease.h"
#include "db/mistake.h"

#define SCRATCH_LIMIT (64 * MIB)

struct db_sql *db_attempt_wrap(const struct db_attempt *attempt, const struct buf *before,
                               const struct buf *after)
{
    const struct db_sql *inner = attempt->query->sql;
    struct db_sql *sql = db_sql_new(attempt->scratch, inner->dialect);
    if (sql == NULL || before->failed || after->failed)
        return NULL;
    sql->parameters = inner->parameters;
    sql->parameter_count = inner->parameter_count;
    buf_printf(&sql->text, "%s(%s)%s", buf_text(before), buf_text(&inner->text), buf_text(after));
    return sql;
}

/* What an earlier attempt read is dropped. */
static bool start_answer(struct db_attempt *attempt)
{
    size_t width = attempt->query->column_count;
    attempt->types = arena_array(attempt->arena, width, sizeof *attempt->types);
    attempt->answer = (struct db_answer){ .rows.column_count = width, .types = attempt->types };
    attempt->bytes = 0;
    return attempt->types != NULL || fail_memory(attempt->err);
}

static bool run_fenced(struct db_connection *connection, struct job *job, void *argument,
                       struct error *err)
{
    (void)job;
    struct db_attempt *attempt = argument;
    const struct db_fence *fence = connection->engine->fence;
    const char *text = db_sql_text(attempt->query->sql, err);
    if (text == NULL || !db_is_lone_select(connection, text, err) || !start_answer(attempt))
        return false;
    attempt->connection = connection;
    connection->has_failure = false;
    bool ok = fence->run(attempt);
    if (!ok && connection->has_failure)
        db_mistake_explain(connection, fence->mistakes, err);
    struct error ignored;
    if (!connection->broken && fence->clean_up != NULL && !fence->clean_up(connection, &ignored))
        connection->broken = true;
    return ok;
}

bool db_run_query(struct db_pool *pool, struct job *job, const struct db_fenced_query *query,
                  struct arena *arena, struct db_answer *answer_out, struct error *err)
{
    struct db_attempt attempt = {
        .job = job, .query = query, .scratch = arena_new(SCRATCH_LIMIT), .arena = arena, .err = err
    };
    if (attempt.scratch == NULL)
        return fail_memory(err);
    struct db_connection *connection = db_lease(pool, job, DB_FENCED, run_fenced, &attempt, err);
    db_release(pool, connection);
    arena_free(attempt.scratch);
    *answer_out = attempt.answer;
    return connection != NULL;
}

/* The fence is confirmed in connecting. */
static bool note_zone(struct db_connection *connection, struct job *job, void *knows_zone_out,
                      struct error *err)
{
    (void)job, (void)err;
    *(bool *)knows_zone_out = db_session_knows_zone(connection);
    return true;
}

bool db_check_fence(struct db_pool *pool, struct job *job, bool *knows_zone_out, struct error *err)
{
    struct db_connection *connection =
        db_lease(pool, job, DB_FENCED, note_zone, knows_zone_out, err);
    db_release(pool, connection);
    return connection != NULL;
}
