#include "data/select.h"

#include "data/scope.h"
#include "data/source.h"
#include "data/view.h"
#include "db/dialect.h"

static void print_filter(struct db_sql *sql, const char *alias, const struct filter *filter)
{
    static const enum db_comparison comparisons[] = {
        [FILTER_EQ] = DB_EQ,   [FILTER_NEQ] = DB_NEQ, [FILTER_GT] = DB_GT,
        [FILTER_GTE] = DB_GTE, [FILTER_LT] = DB_LT,   [FILTER_LTE] = DB_LTE,
    };
    const struct db_column *column = filter->column->db;
    switch (filter->op) {
    case FILTER_CONTAINS:
        db_sql_contains(sql, alias, column, filter->values->data);
        break;
    case FILTER_IN:
        db_sql_in(sql, alias, column, filter->values, filter->value_count);
        break;
    case FILTER_NULL:
    case FILTER_NOT_NULL:
        db_sql_column(sql, alias, column);
        db_sql_add(sql, filter->op == FILTER_NULL ? " IS NULL" : " IS NOT NULL");
        break;
    default:
        db_sql_compare(sql, alias, column, comparisons[filter->op], filter->values);
    }
}

static void print_sort_key(struct db_sql *sql, const char *alias, const struct db_column *column,
                           bool descending, size_t *printed)
{
    db_sql_add(sql, (*printed)++ == 0 ? " ORDER BY " : ", ");
    db_sql_order(sql, alias, column, descending);
}

static void print_order(struct db_sql *sql, const struct data_access *access,
                        const struct scope *scope, struct ordering order)
{
    const struct db_table *table = scope->table->db;
    const struct db_column *first = order.column != NULL ? order.column->db : NULL;
    size_t printed = 0;
    if (first != NULL)
        print_sort_key(sql, scope->alias, first, order.descending, &printed);
    for (size_t i = 0; i < table->primary_key.count; i++) {
        const struct db_column *column = &table->columns[table->primary_key.columns[i]];
        if (column != first)
            print_sort_key(sql, scope->alias, column, order.descending, &printed);
    }
    /* Without a key, rows that tie on every shown column are the same to the caller. */
    for (size_t i = 0; table->primary_key.count == 0 && i < table->column_count; i++) {
        const struct db_column *column = &table->columns[i];
        if (column->type != DB_BINARY && column != first &&
            view_may_compare(access, &scope->table->columns[i]))
            print_sort_key(sql, scope->alias, column, order.descending, &printed);
    }
}

static size_t or_whole(size_t size)
{
    return size > 0 ? size : DB_WHOLE;
}

static size_t max_size_of(const struct read_intent *intent, const struct column *column)
{
    if (intent->binary_sizes_only && column->db->type == DB_BINARY)
        return 0;
    /* Part of an envelope cannot be opened. */
    return column->encryption != NULL ? DB_WHOLE : or_whole(intent->max_value_size);
}

bool select_print(const struct data_access *access, const struct read_intent *intent,
                  enum row_lock lock, struct arena *arena, struct db_sql **sql_out,
                  struct error *err)
{
    const struct db_dialect *dialect = source_of(access->data, intent->table)->dialect;
    const struct scope *scope;
    if (!scope_resolve(access->caller, intent->table, arena, &scope, err))
        return false;
    struct db_sql *sql = db_sql_new(arena, dialect);
    if (sql == NULL)
        return fail_memory(err);
    if (lock == LOCK_EXCLUSIVE)
        db_sql_lock_rows(sql);
    else if (lock == LOCK_SHARED)
        db_sql_hold_rows(sql);

    for (size_t i = 0; i < intent->column_count; i++) {
        db_sql_add(sql, i == 0 ? "SELECT " : ", ");
        const struct column *column = intent->columns[i];
        db_sql_select(sql, scope->alias, column->db, max_size_of(intent, column));
    }
    if (!db_dialect_compares_bytes(dialect))
        scope_print_expectations(sql, scope);
    db_sql_add(sql, " FROM ");
    db_sql_table(sql, intent->table->db, scope->alias);
    db_sql_add(sql, " WHERE 1 = 1");
    scope_print_conditions(sql, scope);
    for (size_t i = 0; i < intent->filters.count; i++) {
        db_sql_add(sql, " AND ");
        print_filter(sql, scope->alias, &intent->filters.items[i]);
    }
    print_order(sql, access, scope, intent->order);
    db_sql_end_select(sql, intent->limit, intent->offset, or_whole(intent->byte_budget));
    *sql_out = sql;
    return true;
}
