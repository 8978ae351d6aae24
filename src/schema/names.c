#include "schema/names.h"

#include <stdlib.h>
#include <string.h>

static int fold(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

int name_compare(const char *a, const char *b)
{
    for (; *a != '\0' && fold(*a) == fold(*b); a++)
        b++;
    return fold(*a) - fold(*b);
}

/* U+0300 to U+036F */
static bool has_combining_accent(const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at != '\0'; at++)
        if (at[0] == 0xCC || (at[0] == 0xCD && at[1] < 0xB0))
            return true;
    return false;
}

const char *name_suggest(struct build *build, const struct text_nearest *nearest,
                         const char *otherwise)
{
    if (has_combining_accent(nearest->typed)) /* it may look just like the right name */
        return "it has a combining accent, which is not the same as an accented letter; type the "
               "name again";
    if (nearest->best == NULL)
        return otherwise;
    return build_text(build, "did you mean \"%s\"?", nearest->best);
}

/* Picks the candidate that a typed name means. Start with `{ .typed = name }`, and offer each. */
struct choice {
    const char *typed;
    size_t index;
    const char *best;
    const char *rival; /* fits just as well as the best */
    bool exact;
};

static void offer(struct choice *choice, const char *name, size_t index)
{
    if (name_compare(choice->typed, name) != 0)
        return;
    bool exact = strcmp(choice->typed, name) == 0;
    if (choice->best == NULL || (exact && !choice->exact))
        *choice = (struct choice){ choice->typed, index, name, NULL, exact };
    else if (exact == choice->exact)
        choice->rival = name;
}

static bool is_decided(const struct choice *choice)
{
    return choice->best != NULL && choice->rival == NULL;
}

static const char *explain_rivals(struct build *build, const char *kind,
                                  const struct choice *choice)
{
    return build_text(build, "%s \"%s\" could be \"%s\" or \"%s\"; write it in its exact case",
                      kind, choice->typed, choice->best, choice->rival);
}

static int compare_drafts(const void *left, const void *right)
{
    const struct db_table *a = (*(struct draft *const *)left)->table.db;
    const struct db_table *b = (*(struct draft *const *)right)->table.db;
    int order = strcmp(a->schema, b->schema);
    if (order == 0)
        order = name_compare(a->name, b->name);
    return order != 0 ? order : strcmp(a->name, b->name);
}

bool groups_build(struct source *source)
{
    struct draft **sorted = build_array(source->build, source->draft_count, sizeof(struct draft *));
    source->groups = build_array(source->build, source->draft_count, sizeof *source->groups);
    if (sorted == NULL || source->groups == NULL)
        return false;
    for (size_t i = 0; i < source->draft_count; i++)
        sorted[i] = &source->drafts[i];
    qsort((void *)sorted, source->draft_count, sizeof(struct draft *), compare_drafts);

    struct table_group *group = NULL;
    for (size_t i = 0; i < source->draft_count; i++) {
        const char *schema = sorted[i]->table.db->schema;
        if (group == NULL || strcmp(group->schema, schema) != 0) {
            group = &source->groups[source->group_count++];
            *group = (struct table_group){ schema, &sorted[i], 0 };
        }
        group->count++;
    }
    return true;
}

static const struct table_group *default_group(const struct source *source)
{
    for (size_t i = 0; i < source->group_count; i++)
        if (strcmp(source->groups[i].schema, source->catalog->default_schema) == 0)
            return &source->groups[i];
    return NULL;
}

static struct choice choose_group(const struct source *source, const char *schema)
{
    struct choice choice = { .typed = schema };
    for (size_t i = 0; i < source->group_count; i++)
        offer(&choice, source->groups[i].schema, i);
    return choice;
}

const struct table_group *group_find(const struct source *source, const char *schema)
{
    struct choice choice = choose_group(source, schema);
    if (choice.best == NULL && text_same_nocase(schema, "dbo"))
        return default_group(source);
    return is_decided(&choice) ? &source->groups[choice.index] : NULL;
}

const char *group_explain(const struct source *source, const char *schema)
{
    struct build *build = source->build;
    struct choice choice = choose_group(source, schema);
    if (choice.rival != NULL)
        return explain_rivals(build, "schema", &choice);
    if (source->draft_count == 0)
        return "the database shows no tables at all; check the connection's odbc string, and what "
               "its account may see";
    struct text_nearest nearest = { .typed = schema };
    for (size_t i = 0; i < source->group_count; i++)
        text_nearest_offer(&nearest, source->groups[i].schema);
    const struct table_group *example = default_group(source);
    const char *hint = build_text(build, "name one that has, such as \"%s\"",
                                  (example != NULL ? example : source->groups)->schema);
    return build_text(build, "no schema \"%s\" has tables; %s", schema,
                      name_suggest(build, &nearest, hint));
}

static struct choice choose_table(const struct table_group *group, const char *name)
{
    size_t low = 0;
    for (size_t high = group->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (name_compare(group->drafts[middle]->table.db->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct choice choice = { .typed = name };
    for (; low < group->count && text_same_nocase(group->drafts[low]->table.db->name, name); low++)
        offer(&choice, group->drafts[low]->table.db->name, low);
    return choice;
}

struct draft *group_find_table(const struct table_group *group, const char *name)
{
    struct choice choice = choose_table(group, name);
    return is_decided(&choice) ? group->drafts[choice.index] : NULL;
}

bool group_has_table(const struct table_group *group, const char *name)
{
    return choose_table(group, name).best != NULL;
}

/* One way to read a title. With no group, the name may be in any schema. */
struct reading {
    const struct table_group *group;
    const char *name;
};

static const struct table_group *group_before(const struct source *source, const char *title,
                                              const char *dot)
{
    return group_find(source, build_text(source->build, "%.*s", (int)(dot - title), title));
}

/* Any dot may end a schema's name or be part of a table's. Takes the first reading that some table
 * answers to, and failing that the likeliest. */
static struct reading read_title(const struct source *source, const char *title)
{
    struct reading likeliest = { NULL, title };
    for (const char *dot = strchr(title, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        struct reading reading = { group_before(source, title, dot), dot + 1 };
        if (reading.group == NULL)
            continue;
        if (group_has_table(reading.group, reading.name))
            return reading;
        likeliest = reading;
    }
    struct reading bare = { default_group(source), title };
    if (bare.group != NULL && group_has_table(bare.group, title))
        return bare;
    for (size_t i = 0; likeliest.group != NULL && i < source->group_count; i++)
        if (group_has_table(&source->groups[i], title))
            likeliest = (struct reading){ NULL, title };
    return likeliest;
}

/* The table that fits a reading best, and another that fits as well. */
struct table_match {
    struct draft *best, *rival;
};

static struct table_match match_reading(const struct source *source, struct reading reading)
{
    const struct table_group *groups = reading.group != NULL ? reading.group : source->groups;
    size_t group_count = reading.group != NULL ? 1 : source->group_count;
    struct table_match match = { 0 };
    bool exact = false;
    for (size_t i = 0; i < group_count; i++) {
        struct choice choice = choose_table(&groups[i], reading.name);
        if (choice.best == NULL || (exact && !choice.exact))
            continue;
        struct draft *draft = groups[i].drafts[choice.index];
        if (match.best != NULL && choice.exact == exact)
            match.rival = draft;
        else if (choice.rival != NULL)
            match = (struct table_match){ draft, group_find_table(&groups[i], choice.rival) };
        else
            match = (struct table_match){ draft, NULL };
        exact = choice.exact;
    }
    return match;
}

struct draft *table_find(const struct source *source, const char *title)
{
    struct table_match match = match_reading(source, read_title(source, title));
    return match.rival == NULL ? match.best : NULL;
}

static struct draft *nearest_table(const struct source *source, const char *name)
{
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < source->draft_count; i++)
        text_nearest_offer(&nearest, source->drafts[i].table.db->name);
    if (nearest.best == NULL)
        return NULL;
    return match_reading(source, read_title(source, nearest.best)).best;
}

/* With its schema, if that is not where the reader looked. */
static const char *title_to_suggest(const struct draft *draft, struct reading reading)
{
    const struct db_table *table = draft->table.db;
    if (reading.group == NULL || strcmp(reading.group->schema, table->schema) == 0)
        return draft_title(draft);
    return build_text(draft->source->build, "%s.%s", table->schema, table->name);
}

const char *table_explain(const struct source *source, const char *title, struct draft **likely_out)
{
    struct build *build = source->build;
    struct reading reading = read_title(source, title);
    struct table_match match = match_reading(source, reading);
    *likely_out = match.best;
    if (match.rival != NULL)
        return build_text(build,
                          "table \"%s\" could be \"%s\" or \"%s\"; write one of those exactly",
                          title, draft_title(match.best), draft_title(match.rival));
    if (source->draft_count == 0)
        return group_explain(source, "");

    *likely_out = nearest_table(source, reading.name);
    const char *dot = strchr(title, '.');
    if (*likely_out == NULL && reading.group == NULL && dot != NULL) {
        *likely_out = nearest_table(source, dot + 1);
        return group_explain(source, build_text(build, "%.*s", (int)(dot - title), title));
    }
    struct text_nearest nearest = { .typed = title };
    if (*likely_out != NULL)
        nearest.best = title_to_suggest(*likely_out, reading);
    return build_text(
        build, "there is no table \"%s\"; %s", title,
        name_suggest(build, &nearest, "check the name, and that the account may see the table"));
}

static struct choice choose_column(const struct draft *draft, const char *name)
{
    struct choice choice = { .typed = name };
    for (size_t i = 0; i < draft->table.db->column_count; i++)
        offer(&choice, draft->table.db->columns[i].name, i);
    return choice;
}

bool column_find(const struct draft *draft, const char *name, size_t *index_out)
{
    struct choice choice = choose_column(draft, name);
    *index_out = choice.index;
    return is_decided(&choice);
}

const char *column_explain(const struct draft *draft, const char *name)
{
    struct build *build = draft->source->build;
    struct choice choice = choose_column(draft, name);
    if (choice.rival != NULL)
        return explain_rivals(build, "column", &choice);
    struct text_nearest nearest = { .typed = name };
    for (size_t i = 0; i < draft->table.db->column_count; i++)
        text_nearest_offer(&nearest, draft->table.db->columns[i].name);
    return build_text(build, "\"%s\" has no column \"%s\"; %s", draft_title(draft), name,
                      name_suggest(build, &nearest, "name one that it has, or add the column"));
}

const char *column_path_resolve(const struct source *source, const char *path,
                                struct draft_column *column_out)
{
    *column_out = (struct draft_column){ 0 };
    const char *title = NULL, *column = NULL;
    for (const char *dot = strchr(path, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
        title = build_text(source->build, "%.*s", (int)(dot - path), path);
        struct draft *draft = table_find(source, title);
        if (draft == NULL)
            continue;
        column_out->draft = draft;
        column = dot + 1;
        if (column_find(draft, column, &column_out->index))
            return NULL;
    }
    if (column != NULL)
        return column_explain(column_out->draft, column);
    if (title != NULL)
        return table_explain(source, title, &column_out->draft);
    return build_text(source->build, "\"%s\" lacks a table or a column; write table.column", path);
}

const struct column *column_named(struct draft *draft, enum metadata_key key, const char *name)
{
    size_t index;
    if (column_find(draft, name, &index))
        return &draft->columns[index];
    draft->has_unknown_column = true;
    report_key(draft, key, "%s", column_explain(draft, name));
    return NULL;
}

const struct column *column_of_key(struct draft *draft, enum metadata_key key)
{
    const char *name = draft_value(draft, key);
    return name != NULL ? column_named(draft, key, name) : NULL;
}

const char *column_type(const struct db_column *column)
{
    return column->type_name != NULL && column->type_name[0] != '\0' ? column->type_name
                                                                     : "untyped";
}
