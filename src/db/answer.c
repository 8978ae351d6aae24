/* Gathers the rows of an answer, within its caps. */
#include "db/fence.h"
#include "db/mistake.h"

bool db_answer_check_width(struct db_attempt *attempt, size_t width)
{
    return (width > 0 && width == attempt->query->column_count) ||
           fail(attempt->err, ERROR_INTERNAL, "A query gave %zu columns where %zu were declared.",
                width, attempt->query->column_count);
}

size_t db_answer_room(const struct db_attempt *attempt)
{
    return attempt->query->byte_cap - attempt->bytes;
}

bool db_answer_overflow(struct db_attempt *attempt)
{
    struct db_answer *answer = &attempt->answer;
    answer->rows.more = true;
    answer->hit_byte_cap = answer->rows.count < attempt->query->row_cap;
    return answer->rows.count > 0 || !answer->hit_byte_cap ||
           db_mistake_report(DB_MISTAKE_TOO_LARGE, attempt->err);
}

bool db_answer_add_row(struct db_attempt *attempt, db_value_source *source, void *argument)
{
    struct db_rows *rows = &attempt->answer.rows;
    if (attempt->job != NULL && !job_check(attempt->job, attempt->err))
        return false;
    if (rows->count == attempt->query->row_cap) {
        rows->more = true;
        return true;
    }
    struct db_value *values = arena_extend(attempt->arena, rows->values, rows->count,
                                           rows->column_count * sizeof *values);
    if (values == NULL)
        return fail_memory(attempt->err);
    rows->values = values;
    for (size_t i = 0; i < rows->column_count; i++) {
        struct db_value *value = &values[rows->count * rows->column_count + i];
        *value = (struct db_value){ DB_NULL, NULL, 0 };
        if (!source(attempt, i, argument, value))
            return false;
        size_t size = value->type != DB_BINARY ? value->size : 0;
        if (size > db_answer_room(attempt))
            return db_answer_overflow(attempt);
        attempt->bytes += size;
    }
    rows->count++;
    return true;
}
