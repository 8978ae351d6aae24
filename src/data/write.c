#include "data/write.h"

#include "data/change.h"
#include "data/trail.h"

#include <string.h>

static bool insert_row(const struct batch *batch, struct write *write)
{
    const struct table *table = write->table;
    struct db_value *key = arena_array(batch->arena, table->db->primary_key.count, sizeof *key);
    struct change change;
    if (key == NULL)
        return fail_memory(batch->err);
    if (!change_build(batch, write, &change) || !change_check_references(batch, &change, NULL) ||
        !db_insert(batch->transaction, table->db, change.assignments, change.count, batch->arena,
                   key, batch->err))
        return false;
    write->key = key;

    bool defaulted = change_defaults_reference(&change);
    struct db_value *after;
    if (!defaulted && !trail_wanted(write))
        return true;
    return batch_read_row(batch, table, key, &after) &&
           (!defaulted || change_check_references(batch, &change, after)) &&
           trail_record(batch, write, NULL, after);
}

static bool execute_change(const struct batch *batch, const struct change *change,
                           const struct db_value *key)
{
    const struct db_table *table = change->write->table->db;
    struct db_sql *sql = db_sql_new(batch->arena, batch->source->dialect);
    if (sql == NULL)
        return fail_memory(batch->err);
    if (change->write->op == WRITE_DELETE && change->count == 0) {
        db_sql_add(sql, "DELETE FROM ");
        db_sql_table(sql, table, NULL);
    } else {
        db_sql_update(sql, table);
    }
    for (size_t i = 0; i < change->count; i++) {
        const struct db_assignment *assignment = &change->assignments[i];
        db_sql_add(sql, i == 0 ? " SET " : ", ");
        db_sql_column(sql, NULL, assignment->column);
        db_sql_add(sql, " = ");
        db_sql_value(sql, assignment->column, &assignment->value);
    }
    for (size_t i = 0; i < table->primary_key.count; i++) {
        db_sql_add(sql, i == 0 ? " WHERE " : " AND ");
        db_sql_compare(sql, NULL, &table->columns[table->primary_key.columns[i]], DB_EQ, &key[i]);
    }
    size_t matched;
    if (!db_execute(batch->transaction, sql, &matched, batch->err))
        return false;
    return matched == 1 || fail(batch->err, ERROR_INTERNAL,
                                "The database did not change exactly the row asked for.");
}

static bool check_unchanged(const struct batch *batch, const struct write *write)
{
    struct db_rows keys;
    struct db_value *row;
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (!batch_match(batch, write, &keys) ||
        !batch_read_row(batch, write->table, keys.values, &row) ||
        !batch_digest_row(batch, write->table, row, digest))
        return false;
    return strcmp(digest, write->before_digest) == 0 ||
           fail(batch->err, ERROR_INVALID_REQUEST,
                "The row has changed since it was proposed. Read it again before proposing anew.");
}

/* This comes before any change, or the cascades and triggers of one row would look like someone
 * else's change to the next. */
static bool lock_previewed(const struct batch *batch, const struct write *writes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (writes[i].before_digest == NULL)
            continue;
        struct batch step = *batch;
        step.arena = arena_new(ROW_MEMORY_LIMIT);
        bool ok = step.arena != NULL ? check_unchanged(&step, &writes[i]) : fail_memory(batch->err);
        arena_free(step.arena);
        if (!ok)
            return batch_blame(batch, i, count);
    }
    return true;
}

static bool change_row(const struct batch *batch, const struct write *write,
                       const struct db_value *key)
{
    struct change change;
    struct db_value *before = NULL;
    struct db_value *after = NULL;
    bool recorded = trail_wanted(write);
    if (!change_build(batch, write, &change))
        return false;
    if ((recorded || change_sets_reference(&change)) &&
        !batch_read_row(batch, write->table, key, &before))
        return false;
    if (!change_check_references(batch, &change, before) || !execute_change(batch, &change, key))
        return false;
    if (!recorded)
        return true;
    return (write->op == WRITE_DELETE || batch_read_row(batch, write->table, key, &after)) &&
           trail_record(batch, write, before, after);
}

static bool apply(const struct batch *batch, struct write *write)
{
    struct db_rows keys;
    if (write->op == WRITE_INSERT)
        return insert_row(batch, write);
    if (!batch_match(batch, write, &keys)) {
        /* It has been locked since it was last found, so only this batch can have removed it. */
        if (write->before_digest != NULL && batch->err->code == ERROR_NOT_FOUND)
            error_set(batch->err, ERROR_INVALID_REQUEST,
                      "An earlier row would take it along. List it before that one.");
        return false;
    }
    /* One write can match any number of rows, so each gives its memory back. */
    bool ok = true;
    for (size_t row = 0; ok && write->op != WRITE_HOLD && row < keys.count; row++) {
        struct batch step = *batch;
        step.arena = arena_new(ROW_MEMORY_LIMIT);
        ok = step.arena != NULL ? change_row(&step, write, &keys.values[row * keys.column_count])
                                : fail_memory(batch->err);
        arena_free(step.arena);
    }
    return ok;
}

static bool apply_all(const struct batch *batch, struct write *writes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!apply(batch, &writes[i]))
            return batch_blame(batch, i, count);
    return true;
}

bool data_write(const struct data_access *access, struct write *writes, size_t count,
                struct arena *arena, struct error *err)
{
    struct batch batch = { access, source_of(access->data, writes[0].table), NULL, arena, err };
    for (size_t i = 0; i < count; i++)
        if (!batch_check(&batch, &writes[i]))
            return batch_blame(&batch, i, count);
    if (!db_begin(batch.source->pool, &batch.transaction, err))
        return false;
    if (lock_previewed(&batch, writes, count) && apply_all(&batch, writes, count))
        return db_commit(batch.transaction, err);
    db_rollback(batch.transaction);
    return false;
}

const char *write_op_name(enum write_op op)
{
    return op == WRITE_INSERT ? "insert" : op == WRITE_UPDATE ? "update" : "delete";
}
