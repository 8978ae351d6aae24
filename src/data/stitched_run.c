/* Fetches the parts of a stitched query, and runs its final query over them. */
#include "data/stitched_state.h"

#include "data/source.h"
#include "sql/print.h"

/* For all parts together. A NULL has no bytes for part-byte-cap to count, and yet takes memory. */
#define MOST_VALUES ((size_t)4000000)
#define WORK_MEMORY_LIMIT (1024 * MIB)

static bool fetch_part(struct stitching *stitching, size_t index, size_t *values_left)
{
    const struct config_stitch *caps = &data_config(stitching->access->data)->stitch;
    const struct part *part = &stitching->stitched->parts[index];
    struct query_result *result = &stitching->fetched[index].result;
    struct error *err = stitching->err;
    size_t row_cap = (size_t)caps->part_row_cap;
    size_t rows_left = *values_left / part->db.column_count;
    if (!query_run(&part->query, rows_left < row_cap ? rows_left : row_cap,
                   (size_t)caps->part_byte_cap, stitching->work, result, err)) {
        error_prefix(err, "In the part %s: ", part->db.name);
        return false;
    }
    *values_left -= result->rows.count * part->db.column_count;
    if (!result->rows.more)
        return true;
    if (result->hit_byte_cap)
        error_set(err, ERROR_TOO_LARGE, "more than %d bytes (part-byte-cap)", caps->part_byte_cap);
    else if (row_cap <= rows_left)
        error_set(err, ERROR_TOO_LARGE, "more than %zu row%s (part-row-cap)", row_cap,
                  text_plural(row_cap));
    else
        error_set(err, ERROR_TOO_LARGE, "too many values: all parts may hold %zu", MOST_VALUES);
    return fail(err, ERROR_TOO_LARGE,
                "The part %s has %s, so nothing was combined. Filter it, select fewer columns, or "
                "aggregate it by the join key.",
                part->db.name, err->message);
}

/* What each column of the result is read as; an item is NULL where each value must tell. */
static const struct db_column **find_origins(const struct stitching *stitching)
{
    struct sql_outputs outputs = stitching->stitched->sql.final->query->outputs;
    const struct db_column **origins =
        arena_array(stitching->work, outputs.count, sizeof(struct db_column *));
    struct db_column *decimals = arena_array(stitching->work, outputs.count, sizeof *decimals);
    if (origins == NULL || decimals == NULL)
        return NULL;
    for (size_t i = 0; i < outputs.count; i++) {
        const struct column *copied = outputs.items[i].origin.column;
        struct sql_amount amount = stitching->amounts->outputs[0][i];
        if (sql_is_exact(amount)) {
            decimals[i] = (struct db_column){ .type = DB_DECIMAL, .scale = (unsigned)amount.scale };
            origins[i] = &decimals[i];
        } else if (copied != NULL) {
            origins[i] = copied->db;
        }
    }
    return origins;
}

static bool is_masked(const struct stitching *stitching, struct sql_origin origin)
{
    if (origin.column == NULL)
        return false;
    const struct table *table = origin.source->table;
    size_t part = sql_part_index(&stitching->stitched->sql, table);
    return stitching->fetched[part].result.columns[origin.column - table->columns].masked;
}

static bool run_final(struct stitching *stitching, size_t row_cap, size_t byte_cap,
                      struct arena *arena, struct query_result *result)
{
    const struct sql_parts *parts = &stitching->stitched->sql;
    struct sql_outputs outputs = parts->final->query->outputs;
    struct error *err = stitching->err;
    const char *text;
    stitching->amounts = sql_find_amounts(parts->final, stitching->work);
    if (stitching->amounts == NULL)
        return fail_memory(err);
    if (!sql_print_exact(parts->final, stitching->amounts, stitching->work, &text, err))
        return false;
    const struct db_fenced_query fenced = { .sql = db_scratch_sql(stitching->work, text),
                                            .column_count = outputs.count,
                                            .origins = find_origins(stitching),
                                            .row_cap = row_cap,
                                            .byte_cap = byte_cap };
    struct db_answer answer;
    if (fenced.sql == NULL || fenced.origins == NULL)
        return fail_memory(err);
    if (!db_scratch_query(stitching->scratch, &fenced, arena, &answer, err)) {
        error_prefix(err, "In the final query: ");
        return false;
    }
    struct query_column *columns = query_name_columns(outputs, answer.types, arena);
    if (columns == NULL)
        return fail_memory(err);
    *result = (struct query_result){ columns, answer.rows, answer.hit_byte_cap, 0 };
    for (size_t i = 0; i < outputs.count; i++)
        columns[i].masked = is_masked(stitching, outputs.items[i].origin);
    for (size_t i = 0; i < parts->count; i++)
        result->unreadable += stitching->fetched[i].result.unreadable;
    return true;
}

bool stitched_run(const struct query *query, size_t row_cap, size_t byte_cap, const char *question,
                  struct arena *arena, struct query_result *result_out,
                  struct query_review *review_out, struct error *err)
{
    struct stitching stitching = { .stitched = query->stitched,
                                   .access = query->access,
                                   .work = arena_new(WORK_MEMORY_LIMIT),
                                   .err = err };
    int timeout = data_config(query->access->data)->sql.timeout;
    size_t values_left = MOST_VALUES;
    bool ok = stitching.work != NULL || fail_memory(err);
    for (size_t i = 0; ok && i < query->stitched->sql.count; i++)
        ok = fetch_part(&stitching, i, &values_left);
    ok = ok && (stitching.scratch = db_scratch_open(query->access->job, timeout, err)) != NULL &&
         stitching_load(&stitching) &&
         run_final(&stitching, row_cap, byte_cap, arena, result_out) &&
         (review_out == NULL ||
          stitching_review(&stitching, result_out, question, arena, review_out));
    db_scratch_close(stitching.scratch);
    arena_free(stitching.work);
    return ok;
}
