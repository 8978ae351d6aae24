#include "db/draft.h"

#include <stdlib.h>
#include <string.h>

void db_draft_add_table(struct db_draft *draft, struct db_draft_table table)
{
    void *larger = arena_extend(draft->arena, draft->tables, draft->table_count, sizeof table);
    draft->failed |= larger == NULL;
    if (larger != NULL)
        (draft->tables = larger)[draft->table_count++] = table;
}

void db_draft_add_column(struct db_draft *draft, struct db_draft_column column)
{
    void *larger = arena_extend(draft->arena, draft->columns, draft->column_count, sizeof column);
    draft->failed |= larger == NULL;
    if (larger != NULL)
        (draft->columns = larger)[draft->column_count++] = column;
}

void db_draft_add_key_part(struct db_draft *draft, struct db_key_part part)
{
    void *larger = arena_extend(draft->arena, draft->parts, draft->part_count, sizeof part);
    draft->failed |= larger == NULL;
    if (larger != NULL)
        (draft->parts = larger)[draft->part_count++] = part;
}

static int compare_names(struct db_table_name a, struct db_table_name b)
{
    int order = strcmp(a.schema, b.schema);
    return order != 0 ? order : strcmp(a.name, b.name);
}

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_tables(const void *left, const void *right)
{
    const struct db_draft_table *a = left, *b = right;
    return compare_names(a->name, b->name);
}

static int compare_columns(const void *left, const void *right)
{
    const struct db_draft_column *a = left, *b = right;
    int order = compare_names(a->table, b->table);
    return order != 0 ? order : compare_numbers(a->position, b->position);
}

static int compare_keys(const struct db_key_part *a, const struct db_key_part *b)
{
    int order = compare_names(a->table, b->table);
    if (order == 0)
        order = compare_numbers(a->kind, b->kind);
    return order != 0 ? order : strcmp(a->id, b->id);
}

static int compare_parts(const void *left, const void *right)
{
    const struct db_key_part *a = left, *b = right;
    int order = compare_keys(a, b);
    return order != 0 ? order : compare_numbers(a->position, b->position);
}

static void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 0)
        qsort(items, count, size, compare);
}

struct builder {
    struct arena *arena;
    struct db_table *tables;
    size_t table_count;
    bool failed;
};

static void *checked(struct builder *builder, void *allocated)
{
    builder->failed |= allocated == NULL;
    return allocated;
}

static const char *copy(struct builder *builder, const char *text)
{
    return text != NULL ? checked(builder, arena_strdup(builder->arena, text)) : NULL;
}

static void add_table(struct builder *builder, const struct db_draft_table *table,
                      const struct db_draft_column *drafted, size_t count)
{
    struct db_column *columns =
        checked(builder, arena_array(builder->arena, count, sizeof *columns));
    for (size_t i = 0; columns != NULL && i < count; i++) {
        columns[i] = drafted[i].column;
        columns[i].name = copy(builder, columns[i].name);
        columns[i].type_name = copy(builder, columns[i].type_name);
        columns[i].collation = copy(builder, columns[i].collation);
    }
    builder->tables[builder->table_count++] = (struct db_table){
        .schema = copy(builder, table->name.schema),
        .name = copy(builder, table->name.name),
        .is_view = table->is_view,
        .can_roll_back = table->can_roll_back,
        .replaces_on_conflict = table->replaces_on_conflict,
        .columns = columns,
        .column_count = count,
    };
}

static void add_tables(struct builder *builder, const struct db_draft *draft)
{
    for (size_t t = 0, end = 0; t < draft->table_count; t++) {
        const struct db_draft_table *table = &draft->tables[t];
        size_t first = end;
        while (first < draft->column_count &&
               compare_names(draft->columns[first].table, table->name) < 0)
            first++;
        end = first;
        while (end < draft->column_count &&
               compare_names(draft->columns[end].table, table->name) == 0)
            end++;
        if (end > first)
            add_table(builder, table, &draft->columns[first], end - first);
    }
}

static int compare_name_with_table(const void *name, const void *item)
{
    const struct db_table *table = item;
    return compare_names(*(const struct db_table_name *)name,
                         (struct db_table_name){ table->schema, table->name });
}

static struct db_table *find_table(const struct builder *builder, struct db_table_name name)
{
    return bsearch(&name, builder->tables, builder->table_count, sizeof *builder->tables,
                   compare_name_with_table);
}

/* SQLite and MySQL report the names in a foreign key in whatever case they were typed. */
static const struct db_table *find_parent(const struct builder *builder, struct db_table_name name)
{
    const struct db_table *found = find_table(builder, name);
    for (size_t i = 0; found == NULL && i < builder->table_count; i++)
        if (strcmp(builder->tables[i].schema, name.schema) == 0 &&
            text_same_nocase(builder->tables[i].name, name.name))
            found = &builder->tables[i];
    return found;
}

static bool find_column(const struct db_table *table, const char *name, size_t *index_out)
{
    bool found = false;
    for (size_t i = 0; name != NULL && i < table->column_count; i++) {
        if (text_same_nocase(table->columns[i].name, name)) {
            found = true;
            *index_out = i;
            if (strcmp(table->columns[i].name, name) == 0)
                break;
        }
    }
    return found;
}

/* The key has a count of 0 if one of its columns is absent. */
static struct db_key resolve(struct builder *builder, const struct db_table *table,
                             const struct db_key_part *parts, size_t count, bool in_parent)
{
    size_t *columns = checked(builder, arena_array(builder->arena, count, sizeof *columns));
    for (size_t i = 0; i < count; i++) {
        const char *name = in_parent ? parts[i].parent_column : parts[i].column;
        if (columns == NULL || !find_column(table, name, &columns[i]))
            return (struct db_key){ NULL, 0 };
    }
    return (struct db_key){ columns, count };
}

static void add_unique_key(struct builder *builder, struct db_table *table, struct db_key key)
{
    struct db_key *keys = checked(builder, arena_extend(builder->arena, (void *)table->unique_keys,
                                                        table->unique_key_count, sizeof key));
    if (keys == NULL)
        return;
    keys[table->unique_key_count++] = key;
    table->unique_keys = keys;
}

static void add_foreign_key(struct builder *builder, struct db_table *table, struct db_key key,
                            const struct db_key_part *parts)
{
    const struct db_table *parent = find_parent(builder, parts->parent);
    if (parent == NULL)
        return;
    struct db_key parent_key = parts->parent_column == NULL
                                   ? parent->primary_key
                                   : resolve(builder, parent, parts, key.count, true);
    if (parent_key.count != key.count)
        return;
    struct db_foreign_key *keys =
        checked(builder, arena_extend(builder->arena, (void *)table->foreign_keys,
                                      table->foreign_key_count, sizeof *keys));
    if (keys == NULL)
        return;
    keys[table->foreign_key_count++] =
        (struct db_foreign_key){ copy(builder, parts->name), key, parent, parent_key,
                                 parts->cascades };
    table->foreign_keys = keys;
}

static void add_keys(struct builder *builder, const struct db_draft *draft, enum db_key_kind kind)
{
    for (size_t first = 0, count; !builder->failed && first < draft->part_count; first += count) {
        const struct db_key_part *parts = &draft->parts[first];
        count = 1;
        while (first + count < draft->part_count && compare_keys(parts, &parts[count]) == 0)
            count++;
        struct db_table *table = parts->kind == kind ? find_table(builder, parts->table) : NULL;
        if (table == NULL)
            continue;
        struct db_key key = resolve(builder, table, parts, count, false);
        if (kind == DB_KEY_PRIMARY)
            table->primary_key = key;
        else if (key.count > 0 && kind == DB_KEY_UNIQUE)
            add_unique_key(builder, table, key);
        else if (key.count > 0)
            add_foreign_key(builder, table, key, parts);
    }
}

const struct db_catalog *db_draft_finish(struct db_draft *draft, struct arena *arena)
{
    struct builder builder = { .arena = arena };
    struct db_catalog *catalog = arena_alloc(arena, sizeof *catalog);
    builder.tables = arena_array(arena, draft->table_count, sizeof *builder.tables);
    if (draft->failed || catalog == NULL || builder.tables == NULL)
        return NULL;
    sort(draft->tables, draft->table_count, sizeof *draft->tables, compare_tables);
    sort(draft->columns, draft->column_count, sizeof *draft->columns, compare_columns);
    sort(draft->parts, draft->part_count, sizeof *draft->parts, compare_parts);
    add_tables(&builder, draft);
    add_keys(&builder, draft, DB_KEY_PRIMARY);
    add_keys(&builder, draft, DB_KEY_UNIQUE);
    add_keys(&builder, draft, DB_KEY_FOREIGN);
    *catalog = (struct db_catalog){ draft->dialect, copy(&builder, draft->default_schema),
                                    builder.tables, builder.table_count };
    return builder.failed ? NULL : catalog;
}
