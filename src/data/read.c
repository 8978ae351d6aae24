#include "data/read.h"

#include "data/cipher.h"
#include "data/select.h"
#include "data/source.h"
#include "data/view.h"

static bool may_read(const struct data_access *access, const struct read_intent *intent)
{
    for (size_t i = 0; i < intent->column_count; i++)
        if (!view_shows(access, intent->columns[i]))
            return false;
    for (size_t i = 0; i < intent->filters.count; i++)
        if (!view_may_compare(access, intent->filters.items[i].column))
            return false;
    return intent->order.column == NULL || view_may_compare(access, intent->order.column);
}

bool data_read(const struct data_access *access, const struct read_intent *intent,
               struct arena *arena, struct db_rows *rows_out, struct error *err)
{
    if (!view_allows(intent->table, ACTION_READ) || !may_read(access, intent))
        return fail(err, ERROR_DENIED, "That cannot be read.");
    struct db_sql *sql;
    if (!select_print(access, intent, LOCK_NONE, arena, &sql, err) ||
        !db_read(source_of(access->data, intent->table)->pool, access->job, sql, arena, rows_out,
                 err))
        return false;
    size_t unreadable = 0;
    for (size_t i = 0; i < intent->column_count; i++)
        if (!cipher_reveal(access, intent->table, intent->columns[i], rows_out, i, arena,
                           &unreadable, err))
            return false;
    if (intent->unreadable != NULL)
        *intent->unreadable += unreadable;
    return true;
}
