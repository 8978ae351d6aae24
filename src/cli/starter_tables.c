/* Which tables are published, and under what titles. */
#include "cli/starter.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool starter_can_query(const struct starter *starter)
{
    const char *dialect = starter->survey->dialect;
    return strcmp(dialect, "sqlserver") != 0 && strcmp(dialect, "generic") != 0;
}

struct claimed_title {
    const char *text;
    bool *is_nameable;
};

static int compare_titles(const void *left, const void *right)
{
    return strcasecmp(((const struct claimed_title *)left)->text,
                      ((const struct claimed_title *)right)->text);
}

/* The titles of sections must differ by more than case. */
static void judge_titles(struct claimed_title *titles, size_t count)
{
    qsort(titles, count, sizeof *titles, compare_titles);
    for (size_t i = 0; i < count; i++)
        *titles[i].is_nameable =
            starter_is_plain(titles[i].text) &&
            (i == 0 || compare_titles(&titles[i - 1], &titles[i]) != 0) &&
            (i + 1 == count || compare_titles(&titles[i], &titles[i + 1]) != 0);
}

static bool read_columns(struct arena *arena, struct starter_table *table)
{
    size_t count = table->found->db->column_count;
    struct claimed_title *titles = arena_array(arena, count, sizeof *titles);
    table->columns = arena_array(arena, count, sizeof *table->columns);
    table->column_count = count;
    if (titles == NULL || table->columns == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct starter_column *column = &table->columns[i];
        column->db = &table->found->db->columns[i];
        column->words = starter_words(arena, column->db->name);
        if (column->words == NULL)
            return false;
        column->is_secret = starter_looks_secret(column);
        titles[i] = (struct claimed_title){ column->db->name, &column->is_nameable };
    }
    judge_titles(titles, count);
    return true;
}

/* With a dot in it, a bare name could be read as another schema's table. */
static const char *title_of(const struct starter *starter, const struct db_table *table)
{
    bool is_home = strcmp(table->schema, starter->survey->catalog->default_schema) == 0;
    if (table->schema[0] == '\0' || (is_home && strchr(table->name, '.') == NULL))
        return table->name;
    return arena_printf(starter->arena, "%s.%s", table->schema, table->name);
}

static bool has_sibling(const struct starter *starter, const char *name, size_t stem,
                        const char *ending)
{
    for (size_t i = 0; i < starter->table_count; i++) {
        const char *other = starter->survey->catalog->tables[i].name;
        if (strncmp(other, name, stem) == 0 && strcmp(other + stem, ending) == 0)
            return true;
    }
    return false;
}

/* SQLite's full-text indexes copy every column, a hidden one too, into tables of their own. */
static bool is_index_storage(const struct starter *starter, const struct starter_table *table)
{
    const char *name = table->found->db->name, *ending = strrchr(name, '_');
    if (ending == NULL || strcmp(starter->survey->dialect, "sqlite") != 0 ||
        !starter_ends_in_phrase(table->words,
                                "config|content|data|docsize|idx|segdir|segment|stat"))
        return false;
    size_t stem = (size_t)(ending - name);
    return has_sibling(starter, name, stem, "_segdir") || has_sibling(starter, name, stem, "_idx");
}

static void judge_table(const struct starter *starter, struct starter_table *table)
{
    bool can_hide = true;
    for (size_t i = 0; i < table->column_count; i++)
        can_hide &= !table->columns[i].is_secret || table->columns[i].is_nameable;
    if (!table->is_nameable)
        table->left_out = "its name has a control character, or is another's but for case";
    else if (!can_hide)
        table->left_out = "a column looks like a secret, and no section can name it to hide it";
    else if (!table->found->is_readable)
        table->left_out = "this account cannot read it";
    else if (is_index_storage(starter, table))
        table->left_out = "it is the storage of a full-text index";
    else
        table->left_out = starter_table_risk(table);
    table->is_nameable &= can_hide;
}

static bool read_tables(struct starter *starter)
{
    size_t count = starter->survey->catalog->table_count;
    struct claimed_title *titles = arena_array(starter->arena, count, sizeof *titles);
    starter->tables = arena_array(starter->arena, count, sizeof *starter->tables);
    starter->table_count = count;
    if (titles == NULL || starter->tables == NULL)
        return false;
    for (size_t i = 0; i < count; i++) {
        struct starter_table *table = &starter->tables[i];
        table->found = &starter->survey->tables[i];
        table->title = title_of(starter, table->found->db);
        table->words = starter_words(starter->arena, table->found->db->name);
        if (table->title == NULL || table->words == NULL || !read_columns(starter->arena, table))
            return false;
        titles[i] = (struct claimed_title){ table->title, &table->is_nameable };
    }
    judge_titles(titles, count);
    for (size_t i = 0; i < count; i++)
        judge_table(starter, &starter->tables[i]);
    return true;
}

/* `pattern` is `table` or `schema.table`, as in a rule's selector. */
static bool is_selected(const struct starter_table *table, const char *pattern, const char *schema)
{
    const struct db_table *db = table->found->db;
    return text_matches(pattern, table->title) ||
           (schema != NULL && text_matches(schema, db->schema) &&
            text_matches(pattern + strlen(schema) + 1, db->name));
}

static bool want(struct starter *starter, const char *pattern, struct error *err)
{
    const char *dot = strchr(pattern, '.');
    const char *schema =
        dot != NULL ? arena_copy(starter->arena, pattern, (size_t)(dot - pattern)) : NULL;
    if (dot != NULL && schema == NULL)
        return fail_memory(err);
    bool found = false;
    for (size_t i = 0; i < starter->table_count; i++)
        if (is_selected(&starter->tables[i], pattern, schema))
            found = starter->tables[i].is_wanted = true;
    if (found)
        return true;
    struct text_nearest nearest = { .typed = pattern };
    for (size_t i = 0; i < starter->table_count; i++) {
        if (text_same_nocase(starter->tables[i].found->db->name, pattern))
            nearest = (struct text_nearest){ pattern, starter->tables[i].title, 0 };
        text_nearest_offer(&nearest, starter->tables[i].title);
    }
    if (nearest.best != NULL)
        return fail(err, ERROR_INVALID_REQUEST,
                    "--tables: there is no table \"%s\"; did you mean \"%s\"?", pattern,
                    nearest.best);
    return fail(err, ERROR_INVALID_REQUEST,
                "--tables: there is no table \"%s\"; list names with commas between them, as in "
                "--tables 'orders,sales.*'",
                pattern);
}

bool starter_choose_tables(struct starter *starter, const char *wanted, struct error *err)
{
    struct strings patterns;
    if (!read_tables(starter) ||
        !text_split(starter->arena, wanted != NULL ? wanted : "*", ',', &patterns))
        return fail_memory(err);
    if (starter->table_count == 0)
        return fail(err, ERROR_INVALID_REQUEST,
                    "the database shows no tables; check which one the connection string names, "
                    "and what its account may see");
    for (size_t i = 0; i < patterns.count; i++)
        if (!want(starter, patterns.items[i], err))
            return false;
    return true;
}
