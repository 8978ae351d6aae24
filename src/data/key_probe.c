#include "data/key_probe.h"

#include "data/source.h"
#include "schema/stitch_key.h"

#include <stdlib.h>
#include <string.h>

#define PROBE_MEMORY_LIMIT (512 * MIB)
#define READ_BYTE_BUDGET (16 * MIB)

enum {
    MOST_READ = 100000, /* a side with no more distinct values than this is read whole */
    SAMPLE_END = 1000,  /* of a larger one, this many are read from each end of its order */
    SAMPLE_SIZE = 2 * SAMPLE_END,
    MOST_PARAMETERS = 1000, /* SQL Server takes 2,100, and a UUID may be bound in two spellings */
};

struct operand {
    const char *alias;
    const struct db_column *column;
};

/* One distinct value of a key. */
struct tuple {
    const struct db_value *values;
    size_t width;
};

/* In the order of compare_tuples(), with no repeats. */
struct tuples {
    struct tuple *items;
    size_t count;
};

struct probe {
    struct arena *arena;
    struct job *job;
    struct error *err;
    const struct source *source;
    const struct table *table;
    struct operand operands[STITCH_MAX_KEY_COLUMNS + 1]; /* the key's columns, then any tenant's */
    size_t column_count, operand_count;
    size_t width; /* the operands that are compared with the other side's */
    struct tuples known;
    bool knows_all;
    struct key_figures *figures;
};

static const char *alias_at(const struct probe *probe, size_t depth)
{
    const char *alias = arena_printf(probe->arena, "t%zu", depth);
    return alias != NULL ? alias : "?"; /* which no engine takes */
}

static void list_operands(struct probe *probe, const struct stitch_side *side, size_t count)
{
    for (size_t i = 0; i < count; i++)
        probe->operands[i] = (struct operand){ "t0", side->columns[i]->db };
    probe->column_count = probe->operand_count = count;
    const struct table *holder = stitch_tenant_table(side->table);
    if (holder == NULL)
        return;
    size_t depth = 0;
    for (const struct table *table = side->table; table != holder; depth++)
        table = table->tenant_via->parent;
    probe->operands[probe->operand_count++] =
        (struct operand){ alias_at(probe, depth), holder->tenant_column->db };
}

static void print_condition(struct db_sql *sql, struct operand operand, const char *test)
{
    db_sql_add(sql, " AND ");
    db_sql_column(sql, operand.alias, operand.column);
    db_sql_add(sql, test);
}

/* The rows that are in some caller's scope, up to an open WHERE clause. */
static void print_rows(struct db_sql *sql, const struct probe *probe)
{
    db_sql_add(sql, " FROM ");
    db_sql_table(sql, probe->table->db, "t0");
    size_t depth = 0;
    for (const struct link *link = probe->table->tenant_via; link != NULL;
         link = link->parent->tenant_via, depth++) {
        db_sql_add(sql, " JOIN ");
        db_sql_table(sql, link->parent->db, alias_at(probe, depth + 1));
        db_sql_add(sql, " ON ");
        db_sql_column(sql, alias_at(probe, depth + 1), link->parent_column->db);
        db_sql_add(sql, " = ");
        db_sql_column(sql, alias_at(probe, depth), link->column->db);
    }
    db_sql_add(sql, " WHERE 1 = 1");
    const struct table *table = probe->table;
    for (depth = 0; table != NULL; depth++) {
        if (table->soft_delete != NULL)
            print_condition(sql, (struct operand){ alias_at(probe, depth), table->soft_delete->db },
                            " IS NULL");
        table = table->tenant_via != NULL ? table->tenant_via->parent : NULL;
    }
    if (probe->operand_count > probe->column_count)
        print_condition(sql, probe->operands[probe->column_count], " IS NOT NULL");
}

static void print_groups(struct db_sql *sql, const struct probe *probe, size_t operand_count)
{
    for (size_t i = 0; i < probe->column_count; i++)
        print_condition(sql, probe->operands[i], " IS NOT NULL");
    for (size_t i = 0; i < operand_count; i++) {
        db_sql_add(sql, i == 0 ? " GROUP BY " : ", ");
        db_sql_column(sql, probe->operands[i].alias, probe->operands[i].column);
    }
}

static struct db_sql *new_statement(const struct probe *probe, struct arena *arena,
                                    const char *start)
{
    struct db_sql *sql = db_sql_new(arena, probe->source->dialect);
    if (sql == NULL)
        (void)fail_memory(probe->err);
    else
        db_sql_add(sql, start);
    return sql;
}

/* Runs a statement whose one row is `count` numbers. A NULL reads as 0. */
static bool read_numbers(const struct probe *probe, const struct db_sql *sql, uint64_t *numbers,
                         size_t count)
{
    struct db_rows rows;
    if (!db_read(probe->source->pool, probe->job, sql, probe->arena, &rows, probe->err))
        return false;
    if (rows.count != 1 || rows.column_count != count)
        return fail(probe->err, ERROR_INTERNAL, "The database \"%s\" did not give the counts.",
                    probe->source->options.name);
    for (size_t i = 0; i < count; i++)
        numbers[i] = rows.values[i].data != NULL ? strtoull(rows.values[i].data, NULL, 10) : 0;
    return true;
}

static bool count_rows(const struct probe *probe)
{
    struct db_sql *sql = new_statement(probe, probe->arena, "SELECT COUNT(*)");
    if (sql == NULL)
        return false;
    print_rows(sql, probe);
    return read_numbers(probe, sql, &probe->figures->rows, 1);
}

static bool count_values(const struct probe *probe)
{
    struct db_sql *sql =
        new_statement(probe, probe->arena,
                      "SELECT COUNT(*), SUM(CASE WHEN n > 1 THEN 1 ELSE 0 END), MAX(n), SUM(n)"
                      " FROM (SELECT COUNT(*) AS n");
    if (sql == NULL)
        return false;
    print_rows(sql, probe);
    print_groups(sql, probe, probe->operand_count);
    db_sql_add(sql, ") g");
    uint64_t numbers[4];
    if (!read_numbers(probe, sql, numbers, COUNT_OF(numbers)))
        return false;
    struct key_figures *figures = probe->figures;
    figures->values = numbers[0];
    figures->repeated = numbers[1];
    figures->most_rows = numbers[2];
    if (figures->rows < numbers[3]) /* rows came between the two statements */
        figures->rows = numbers[3];
    figures->rows_with_null = figures->rows - numbers[3];
    return true;
}

static int compare_tuples(const void *left, const void *right)
{
    const struct tuple *a = left, *b = right;
    for (size_t i = 0; i < a->width; i++) {
        /* SQLite lets any column hold a binary value, which may arrive with no data. */
        int order = strcmp(a->values[i].data != NULL ? a->values[i].data : "",
                           b->values[i].data != NULL ? b->values[i].data : "");
        if (order != 0)
            return order;
    }
    return 0;
}

static bool contains(struct tuples set, const struct tuple *tuple)
{
    return set.count > 0 &&
           bsearch(tuple, set.items, set.count, sizeof *tuple, compare_tuples) != NULL;
}

/* Adds the rows to `set`, which then borrows their values. */
static bool add_tuples(const struct probe *probe, const struct db_rows *rows, struct arena *arena,
                       struct tuples *set)
{
    size_t total = set->count + rows->count;
    struct tuple *items = arena_array(arena, total, sizeof *items);
    if (items == NULL)
        return fail_memory(probe->err);
    for (size_t i = 0; i < set->count; i++)
        items[i] = set->items[i];
    for (size_t i = 0; i < rows->count; i++)
        items[set->count + i] = (struct tuple){ &rows->values[i * probe->width], probe->width };
    qsort(items, total, sizeof *items, compare_tuples);
    *set = (struct tuples){ items, 0 };
    for (size_t i = 0; i < total; i++)
        if (set->count == 0 || compare_tuples(&items[set->count - 1], &items[i]) != 0)
            items[set->count++] = items[i];
    return true;
}

static struct db_sql *select_values(const struct probe *probe, struct arena *arena)
{
    struct db_sql *sql = new_statement(probe, arena, "SELECT ");
    if (sql == NULL)
        return NULL;
    for (size_t i = 0; i < probe->width; i++) {
        db_sql_add(sql, i == 0 ? "" : ", ");
        db_sql_select(sql, probe->operands[i].alias, probe->operands[i].column, DB_WHOLE);
    }
    print_rows(sql, probe);
    return sql;
}

static bool read_end(struct probe *probe, bool descending, size_t limit, struct db_rows *rows_out)
{
    struct db_sql *sql = select_values(probe, probe->arena);
    if (sql == NULL)
        return false;
    print_groups(sql, probe, probe->width);
    for (size_t i = 0; i < probe->width; i++) {
        db_sql_add(sql, i == 0 ? " ORDER BY " : ", ");
        db_sql_order(sql, probe->operands[i].alias, probe->operands[i].column, descending);
    }
    db_sql_end_select(sql, limit, 0, READ_BYTE_BUDGET);
    return db_read(probe->source->pool, probe->job, sql, probe->arena, rows_out, probe->err) &&
           add_tuples(probe, rows_out, probe->arena, &probe->known);
}

/* Both ends, because two systems may share only their oldest records, or only their newest. */
static bool read_values(struct probe *probe)
{
    struct key_figures *figures = probe->figures;
    struct db_rows rows;
    if (!read_end(probe, false, figures->values <= MOST_READ ? MOST_READ : SAMPLE_END, &rows))
        return false;
    /* The engine may tell apart what a join will not, such as 7 and '7' in one SQLite column. */
    size_t twins = rows.count - probe->known.count;
    if (twins > 0 && figures->repeated == 0 && probe->width == probe->operand_count) {
        figures->repeated = twins;
        figures->most_rows = 2;
    }
    probe->knows_all = !rows.more;
    return probe->knows_all || read_end(probe, true, SAMPLE_END, &rows);
}

/* Prints a test that lets through each of the tuples' values in that position. */
static bool print_among(struct db_sql *sql, const struct probe *probe, size_t position,
                        struct tuples sought, struct arena *arena)
{
    struct operand operand = probe->operands[position];
    struct db_value *values = arena_array(arena, sought.count, sizeof *values);
    if (values == NULL)
        return fail_memory(probe->err);
    size_t count = 0;
    for (size_t i = 0; i < sought.count; i++) {
        const char *text = sought.items[i].values[position].data;
        if (text == NULL)
            continue;
        if (db_value_parse(arena, operand.column, text, &values[count], probe->err) &&
            db_value_fits(operand.column, &values[count], probe->err))
            count++;
        else if (probe->err->code != ERROR_INVALID_REQUEST)
            return false;
    }
    db_sql_add(sql, " AND ");
    db_sql_in(sql, operand.alias, operand.column, values, count);
    return true;
}

/* The engine only narrows the rows; what matches is decided here, as it is in a join. */
static bool count_batch(const struct probe *probe, struct tuples sought, struct arena *arena,
                        size_t *found_out, bool *too_many_out)
{
    struct db_sql *sql = select_values(probe, arena);
    if (sql == NULL)
        return false;
    for (size_t i = 0; i < probe->width; i++)
        if (!print_among(sql, probe, i, sought, arena))
            return false;
    print_groups(sql, probe, probe->width);
    db_sql_end_select(sql, MOST_READ, 0, READ_BYTE_BUDGET);
    struct db_rows rows;
    struct tuples present = { 0 };
    if (!db_read(probe->source->pool, probe->job, sql, arena, &rows, probe->err) ||
        !add_tuples(probe, &rows, arena, &present))
        return false;
    *too_many_out = rows.more;
    for (size_t i = 0; i < sought.count; i++)
        *found_out += contains(present, &sought.items[i]);
    return true;
}

/* The columns of a composite key are tested apart, so a batch can let through every combination of
 * their values. Then it is halved. */
static bool look_up(const struct probe *probe, struct tuples sought, size_t *found_out)
{
    size_t batch = MOST_PARAMETERS / probe->width;
    for (size_t done = 0; done < sought.count;) {
        size_t count = sought.count - done < batch ? sought.count - done : batch, found = 0;
        bool too_many = false;
        struct arena *scratch = arena_new(PROBE_MEMORY_LIMIT);
        bool ok = scratch != NULL
                      ? count_batch(probe, (struct tuples){ sought.items + done, count }, scratch,
                                    &found, &too_many)
                      : fail_memory(probe->err);
        arena_free(scratch);
        if (!ok)
            return false;
        if (too_many && count > 1) {
            batch = count / 2;
            continue;
        }
        *found_out += found;
        done += count;
    }
    return true;
}

static bool match(const struct probe *probe, const struct probe *other)
{
    struct key_figures *figures = probe->figures;
    struct tuples sought = probe->known;
    if (!other->knows_all && sought.count > SAMPLE_SIZE) {
        sought = (struct tuples){ arena_array(probe->arena, SAMPLE_SIZE, sizeof(struct tuple)),
                                  SAMPLE_SIZE };
        if (sought.items == NULL)
            return fail_memory(probe->err);
        for (size_t i = 0; i < SAMPLE_SIZE; i++)
            sought.items[i] = probe->known.items[i * probe->known.count / SAMPLE_SIZE];
    }
    figures->sought = sought.count;
    figures->is_sample = !probe->knows_all || sought.count < probe->known.count;
    if (!other->knows_all)
        return look_up(other, sought, &figures->found);
    for (size_t i = 0; i < sought.count; i++)
        figures->found += contains(other->known, &sought.items[i]);
    return true;
}

bool key_probe(const struct data *data, struct job *job, const struct stitch_key *key,
               struct key_figures *from_out, struct key_figures *to_out, struct error *err)
{
    struct arena *arena = arena_new(PROBE_MEMORY_LIMIT);
    if (arena == NULL)
        return fail_memory(err);
    bool share_tenants =
        stitch_tenant_table(key->from.table) != NULL && stitch_tenant_table(key->to.table) != NULL;
    struct probe probes[2];
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(probes); i++) {
        const struct stitch_side *side = i == 0 ? &key->from : &key->to;
        struct probe *probe = &probes[i];
        *probe = (struct probe){ .arena = arena,
                                 .job = job,
                                 .err = err,
                                 .source = source_at(data, side->connection),
                                 .table = side->table,
                                 .width = key->column_count + share_tenants,
                                 .figures = i == 0 ? from_out : to_out };
        *probe->figures = (struct key_figures){ 0 };
        list_operands(probe, side, key->column_count);
        ok = count_rows(probe) && count_values(probe) && read_values(probe);
    }
    ok = ok && match(&probes[0], &probes[1]) && match(&probes[1], &probes[0]);
    arena_free(arena);
    return ok;
}
