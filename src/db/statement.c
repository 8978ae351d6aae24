#include "db/statement.h"

#include "db/printer.h"

#include <inttypes.h>

/* Keeps a cut within what every engine's SUBSTRING takes. */
#define LARGEST_CUT (256 * MIB)

struct db_sql *db_sql_new(struct arena *arena, const struct db_dialect *dialect)
{
    struct db_sql *sql = arena_alloc(arena, sizeof *sql);
    if (sql != NULL)
        *sql = (struct db_sql){ .arena = arena,
                                .dialect = dialect,
                                .text = { .arena = arena },
                                .limit = DB_WHOLE,
                                .byte_budget = DB_WHOLE };
    return sql;
}

const char *db_sql_text(const struct db_sql *sql, struct error *err)
{
    if (sql == NULL || sql->text.failed)
        (void)fail_memory(err);
    else if (sql->refusal != NULL)
        error_set(err, ERROR_INVALID_REQUEST, "%s", sql->refusal);
    else
        return buf_text(&sql->text);
    return NULL;
}

bool db_sql_has(struct db_sql *sql, const void *allocated)
{
    if (allocated == NULL)
        sql->text.failed = true;
    return allocated != NULL;
}

void db_sql_add(struct db_sql *sql, const char *text)
{
    buf_add(&sql->text, text);
}

void db_sql_name(struct db_sql *sql, const char *name)
{
    db_dialect_quote(sql->dialect, name, &sql->text);
}

void db_sql_column(struct db_sql *sql, const char *alias, const struct db_column *column)
{
    if (alias != NULL)
        buf_printf(&sql->text, "%s.", alias);
    db_sql_name(sql, column->name);
}

void db_sql_form(struct db_sql *sql, const char *form, struct db_operand operand)
{
    for (; *form != '\0'; form++) {
        if (*form == '@')
            db_sql_column(sql, operand.alias, operand.column);
        else
            buf_add_char(&sql->text, *form);
    }
}

void db_sql_table(struct db_sql *sql, const struct db_table *table, const char *alias)
{
    if (table->schema[0] != '\0') {
        db_sql_name(sql, table->schema);
        db_sql_add(sql, ".");
    }
    db_sql_name(sql, table->name);
    if (alias != NULL)
        buf_printf(&sql->text, "%s%s", sql->dialect->before_alias, alias);
    if (sql->has_table)
        return;
    sql->has_table = true;
    if (alias != NULL)
        db_sql_has(sql, sql->first_alias = arena_strdup(sql->arena, alias));
    if (sql->locks && sql->dialect->lock_hint != NULL)
        db_sql_add(sql, sql->dialect->lock_hint);
}

/* Declares the next item of the select list, without printing it. */
static void add_item(struct db_sql *sql, struct db_item item)
{
    struct db_item *items = arena_extend(sql->arena, sql->items, sql->item_count, sizeof item);
    if (!db_sql_has(sql, items))
        return;
    sql->items = items;
    items[sql->item_count++] = item;
}

static void select_sized(struct db_sql *sql, struct db_operand operand, size_t max_size)
{
    db_sql_form(sql, sql->dialect->byte_length, operand);
    db_sql_add(sql, ", CASE WHEN ");
    db_sql_form(sql, sql->dialect->byte_length, operand);
    buf_printf(&sql->text, " <= %zu THEN ", max_size);
    sql->dialect->select(sql, operand, DB_WHOLE);
    db_sql_add(sql, " END");
}

void db_sql_select(struct db_sql *sql, const char *alias, const struct db_column *column,
                   size_t max_size)
{
    struct db_operand operand = { alias, column };
    struct db_item item = { column, max_size < LARGEST_CUT ? max_size : DB_WHOLE, false, NULL };
    bool cut = item.max_size != DB_WHOLE;
    item.sized = cut && column->type == DB_BINARY && sql->dialect->byte_length != NULL;
    if (item.sized)
        select_sized(sql, operand, max_size);
    else
        sql->dialect->select(sql, operand, cut ? max_size + 1 : DB_WHOLE);
    /* Under the column's own name, an ORDER BY would sort this text in place of the column. */
    buf_printf(&sql->text, " AS tablechat_%zu", sql->item_count);
    add_item(sql, item);
}

void db_sql_expect(struct db_sql *sql, const struct db_value *value)
{
    add_item(sql, (struct db_item){ .max_size = DB_WHOLE, .expected = value });
    sql->expected_count++;
}

void db_sql_order(struct db_sql *sql, const char *alias, const struct db_column *column,
                  bool descending)
{
    sql->ordered = true;
    sql->dialect->order(sql, (struct db_operand){ alias, column }, descending ? " DESC" : "");
}

void db_sql_lock_rows(struct db_sql *sql)
{
    sql->locks = true;
}

void db_sql_hold_rows(struct db_sql *sql)
{
    sql->locks = sql->shares_lock = true;
}

bool db_sql_limit_offset(struct db_sql *sql, int64_t count, int64_t offset)
{
    buf_printf(&sql->text, " LIMIT %" PRId64, count);
    if (offset > 0)
        buf_printf(&sql->text, " OFFSET %" PRId64, offset);
    return true;
}

/* Engines add the offset to the count, so each gets half of the range. */
static int64_t row_number(size_t number)
{
    uint64_t wide = number;
    return number == DB_WHOLE || wide > INT64_MAX / 2 ? INT64_MAX / 2 : (int64_t)wide;
}

void db_sql_end_select(struct db_sql *sql, size_t limit, size_t offset, size_t byte_budget)
{
    const struct db_dialect *dialect = sql->dialect;
    sql->limit = limit;
    sql->byte_budget = byte_budget;
    /* The row past the limit tells whether there are more. */
    bool paged = (limit != DB_WHOLE || offset > 0) && sql->expected_count == 0 &&
                 dialect->page != NULL &&
                 dialect->page(sql, row_number(limit) + 1, row_number(offset));
    sql->skip = paged ? 0 : offset;
    if (sql->locks && dialect->lock != NULL)
        dialect->lock(sql);
}

/* The row that SQLite would replace may be anyone's. The clause also overrides those in triggers,
 * so no other table gets it. */
static const char *conflict_clause(const struct db_table *table)
{
    return table->replaces_on_conflict ? "OR ABORT " : "";
}

void db_sql_update(struct db_sql *sql, const struct db_table *table)
{
    buf_printf(&sql->text, "UPDATE %s", conflict_clause(table));
    db_sql_table(sql, table, NULL);
}

void db_sql_insert_into(struct db_sql *sql, const struct db_insertion *insertion)
{
    buf_printf(&sql->text, "INSERT %sINTO ", conflict_clause(insertion->table));
    db_sql_table(sql, insertion->table, NULL);
    for (size_t i = 0; i < insertion->count; i++) {
        db_sql_add(sql, i == 0 ? " (" : ", ");
        db_sql_name(sql, insertion->assignments[i].column->name);
    }
    if (insertion->count > 0)
        db_sql_add(sql, ")");
}

void db_sql_insert_values(struct db_sql *sql, const struct db_insertion *insertion)
{
    for (size_t i = 0; i < insertion->count; i++) {
        db_sql_add(sql, i == 0 ? " VALUES (" : ", ");
        db_sql_value(sql, insertion->assignments[i].column, &insertion->assignments[i].value);
    }
    db_sql_add(sql, insertion->count > 0 ? ")" : sql->dialect->no_values);
}

void db_sql_insert_returning(struct db_sql *sql, const struct db_insertion *insertion)
{
    const struct db_table *table = insertion->table;
    db_sql_insert_into(sql, insertion);
    db_sql_insert_values(sql, insertion);
    for (size_t i = 0; i < table->primary_key.count; i++) {
        db_sql_add(sql, i == 0 ? " RETURNING " : ", ");
        db_sql_select(sql, NULL, &table->columns[table->primary_key.columns[i]], DB_WHOLE);
    }
}
