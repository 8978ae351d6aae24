/* Transactions. Connections stay in autocommit mode and are told BEGIN and COMMIT in SQL, which is
 * the only way to take SQLite's write lock at the start. */
#include "db/lease.h"

#include <stdlib.h>
#include <string.h>

struct db_transaction {
    struct db_pool *pool;
    struct db_connection *connection;
    bool failed; /* engines differ in what they would then commit */
};

static bool begin(struct db_connection *connection, struct job *job, void *argument,
                  struct error *err)
{
    (void)job, (void)argument;
    if (connection->dialect->begin == NULL)
        return fail(err, ERROR_CONFIGURATION,
                    "The database \"%s\" uses the %s dialect, which cannot write.",
                    connection->options->name, connection->dialect->name);
    return db_command(connection, err, "%s", connection->dialect->begin);
}

static void end(struct db_transaction *transaction)
{
    db_release(transaction->pool, transaction->connection);
    db_leave_writing(transaction->pool);
    free(transaction);
}

bool db_begin(struct db_pool *pool, struct db_transaction **transaction_out, struct error *err)
{
    *transaction_out = NULL;
    struct db_transaction *transaction = calloc(1, sizeof *transaction);
    if (transaction == NULL)
        return fail_memory(err);
    if (!db_enter_writing(pool, err)) {
        free(transaction);
        return false;
    }
    transaction->pool = pool;
    transaction->connection = db_lease(pool, NULL, DB_ORDINARY, begin, NULL, err);
    if (transaction->connection == NULL) {
        end(transaction);
        return false;
    }
    *transaction_out = transaction;
    return true;
}

/* After a failure the engine may have rolled back, and would commit each further statement. */
static bool is_sound(const struct db_transaction *transaction, struct error *err)
{
    return !transaction->failed ||
           fail(err, ERROR_INTERNAL, "Nothing was written, because an earlier step failed.");
}

static bool record(struct db_transaction *transaction, bool ok)
{
    transaction->failed |= !ok;
    return ok;
}

bool db_transaction_read(struct db_transaction *transaction, const struct db_sql *sql,
                         struct arena *arena, struct db_rows *rows_out, struct error *err)
{
    return is_sound(transaction, err) &&
           record(transaction,
                  db_run(transaction->connection, NULL, sql, arena, rows_out, NULL, err));
}

bool db_execute(struct db_transaction *transaction, const struct db_sql *sql, size_t *matched_out,
                struct error *err)
{
    return is_sound(transaction, err) &&
           record(transaction,
                  db_run(transaction->connection, NULL, sql, NULL, NULL, matched_out, err));
}

bool db_can_hold(struct db_transaction *transaction, const struct db_table *table,
                 struct arena *arena, bool *can_out, struct error *err)
{
    const struct db_dialect *dialect = transaction->connection->dialect;
    *can_out = !table->is_view;
    if (table->is_view || dialect->may_hold == NULL)
        return true;
    struct db_sql *sql = db_sql_new(arena, dialect);
    struct db_rows rows;
    if (sql == NULL)
        return fail_memory(err);
    dialect->may_hold(sql, table);
    if (!db_transaction_read(transaction, sql, arena, &rows, err))
        return false;
    *can_out = rows.count > 0;
    return true;
}

static const struct db_column *key_column(const struct db_table *table, size_t index)
{
    return &table->columns[table->primary_key.columns[index]];
}

static const struct db_value *assigned(const struct db_insertion *insertion,
                                       const struct db_column *column)
{
    for (size_t i = 0; i < insertion->count; i++) {
        const struct db_assignment *assignment = &insertion->assignments[i];
        if (assignment->value.type != DB_NULL &&
            strcmp(assignment->column->name, column->name) == 0)
            return &assignment->value;
    }
    return NULL;
}

/* Whether the key can be learnt without RETURNING, which older servers lack. */
static bool key_is_plain(const struct db_dialect *dialect, const struct db_insertion *insertion)
{
    for (size_t i = 0; i < insertion->table->primary_key.count; i++) {
        const struct db_column *column = key_column(insertion->table, i);
        if (dialect->last_id == NULL || (!column->identity && assigned(insertion, column) == NULL))
            return false;
    }
    return true;
}

static bool was_stored(const struct db_connection *connection, size_t count, struct error *err)
{
    if (count == 0)
        db_fault_report(DB_FAULT_RULE, connection->options->name, NULL, err);
    return count > 0;
}

static bool learn_key(struct db_connection *connection, const struct db_value *given,
                      struct arena *arena, struct db_value *value_out, struct error *err)
{
    if (given != NULL) {
        *value_out = *given;
        value_out->data = arena_copy(arena, given->data, given->size);
        return value_out->data != NULL || fail_memory(err);
    }
    struct db_rows rows;
    if (!db_query(connection, NULL, connection->dialect->last_id, arena, &rows, err) ||
        !was_stored(connection, rows.count, err))
        return false;
    *value_out = rows.values[0];
    value_out->type = DB_INTEGER;
    return true;
}

static bool insert_plainly(struct db_connection *connection, struct db_sql *sql,
                           const struct db_insertion *insertion, struct db_value *key_out,
                           struct error *err)
{
    size_t count = 0;
    db_sql_insert_into(sql, insertion);
    db_sql_insert_values(sql, insertion);
    if (!db_run(connection, NULL, sql, NULL, NULL, &count, err))
        return false;
    for (size_t i = 0; i < insertion->table->primary_key.count; i++) {
        const struct db_value *given = assigned(insertion, key_column(insertion->table, i));
        if (!was_stored(connection, count, err) ||
            !learn_key(connection, given, sql->arena, &key_out[i], err))
            return false;
    }
    return true;
}

static bool insert(struct db_connection *connection, const struct db_insertion *insertion,
                   struct arena *arena, struct db_value *key_out, struct error *err)
{
    const struct db_dialect *dialect = connection->dialect;
    struct db_sql *sql = db_sql_new(arena, dialect);
    if (sql == NULL)
        return fail_memory(err);
    if (key_is_plain(dialect, insertion))
        return insert_plainly(connection, sql, insertion, key_out, err);
    if (dialect->insert_returning == NULL)
        return fail(err, ERROR_INVALID_REQUEST,
                    "A new row of \"%s\" needs a value for its primary key, because this database "
                    "cannot report a default one.",
                    insertion->table->name);
    dialect->insert_returning(sql, insertion);
    struct db_rows rows;
    if (!db_run(connection, NULL, sql, arena, &rows, NULL, err) ||
        !was_stored(connection, rows.count, err))
        return false;
    memcpy(key_out, rows.values, rows.column_count * sizeof *key_out);
    return true;
}

bool db_insert(struct db_transaction *transaction, const struct db_table *table,
               const struct db_assignment *assignments, size_t count, struct arena *arena,
               struct db_value *key_out, struct error *err)
{
    const struct db_insertion insertion = { table, assignments, count };
    return is_sound(transaction, err) &&
           record(transaction, insert(transaction->connection, &insertion, arena, key_out, err));
}

void db_rollback(struct db_transaction *transaction)
{
    if (transaction == NULL)
        return;
    struct db_connection *connection = transaction->connection;
    struct error ignored;
    /* Closing a connection rolls it back too. */
    if (!connection->broken && !db_command(connection, &ignored, "ROLLBACK"))
        connection->broken = true;
    end(transaction);
}

bool db_commit(struct db_transaction *transaction, struct error *err)
{
    struct db_connection *connection = transaction->connection;
    if (is_sound(transaction, err) && db_command(connection, err, "COMMIT")) {
        end(transaction);
        return true;
    }
    if (connection->broken && !transaction->failed) {
        const struct error cause = *err;
        error_set(err, ERROR_OUTCOME_UNKNOWN,
                  "The database \"%s\" closed the connection during a commit, so the change may or "
                  "may not have been saved.",
                  connection->options->name);
        error_detail(err, "%s", cause.detail);
    }
    db_rollback(transaction);
    return false;
}
