/* What each column points at: by its foreign key, or else by its name. A name counts only if it
 * fits exactly one table, since a wrong join is worse than none. */
#include "cli/starter.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_WITH_PREFIX = 3 };

/* A name that a table answers to, within a scope. */
struct alias {
    const char *scope, *name;
    struct starter_table *table;
};

struct index {
    struct starter *starter;
    const char *prefix; /* the first word of most tables, such as " wp ", or NULL */
    struct alias *aliases;
    size_t count;
    bool failed;
};

static const char *need(struct index *index, const char *text)
{
    index->failed |= text == NULL;
    return text != NULL ? text : "";
}

/* Without spaces, so that customerid reads as customer_id does. */
static const char *squeeze(struct index *index, const char *words)
{
    struct buf name = { .arena = index->starter->arena };
    for (; *words != '\0'; words++)
        if (*words != ' ')
            buf_add_char(&name, *words);
    return need(index, buf_text(&name));
}

static size_t first_word_size(const char *words)
{
    return words[1] == '\0' ? 1 : strcspn(words + 1, " ") + 2;
}

/* The catalog is in order, so tables that start alike stand together. */
static void find_prefix(struct index *index)
{
    const struct starter *starter = index->starter;
    const char *middle = starter->tables[starter->table_count / 2].words;
    size_t size = first_word_size(middle), count = 0;
    for (size_t i = 0; i < starter->table_count; i++)
        count += strncmp(starter->tables[i].words, middle, size) == 0 &&
                 starter->tables[i].words[size] != '\0';
    if (count >= FEWEST_WITH_PREFIX && 2 * count > starter->table_count)
        index->prefix = need(index, arena_copy(starter->arena, middle, size));
}

/* A table's words after the prefix, and after a site's number as in wp_2_posts. */
static const char *own_words(const struct index *index, const struct starter_table *table)
{
    const char *words = table->words;
    if (index->prefix == NULL || !text_starts_with(words, index->prefix))
        return words;
    words += strlen(index->prefix) - 1;
    return words[1] >= '0' && words[1] <= '9' ? words + first_word_size(words) - 1 : words;
}

/* The tables of one schema and prefix are likelier to mean each other. */
static const char *scope_of(struct index *index, const struct starter_table *table)
{
    return need(index, arena_printf(index->starter->arena, "%s.%.*s", table->found->db->schema,
                                    (int)(own_words(index, table) - table->words), table->words));
}

static int compare_aliases(const void *left, const void *right)
{
    const struct alias *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->scope, b->scope);
}

static void add_alias(struct index *index, struct alias alias)
{
    struct alias *aliases =
        arena_extend(index->starter->arena, index->aliases, index->count, sizeof alias);
    index->failed |= aliases == NULL;
    if (aliases == NULL)
        return;
    aliases[index->count++] = alias;
    index->aliases = aliases;
}

static bool ends_with(const char *text, const char *ending)
{
    size_t size = strlen(text), cut = strlen(ending);
    return size > cut && strcmp(text + size - cut, ending) == 0;
}

/* A table answers to each singular that its name could have, followed by "id". */
static void add_aliases(struct index *index, struct starter_table *table)
{
    static const struct {
        const char *plural, *singular;
    } endings[] = { { "", "" }, { "s", "" }, { "es", "" }, { "ies", "y" } };
    const char *name = squeeze(index, own_words(index, table));
    const char *scope = scope_of(index, table);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!ends_with(name, endings[i].plural))
            continue;
        int kept = (int)(strlen(name) - strlen(endings[i].plural));
        const char *alias = need(index, arena_printf(index->starter->arena, "%.*s%sid", kept, name,
                                                     endings[i].singular));
        add_alias(index, (struct alias){ scope, alias, table });
        add_alias(index, (struct alias){ "", alias, table });
    }
}

/* False if no table answers. If several do, *table_out is NULL. */
static bool look_up(const struct index *index, struct alias wanted,
                    struct starter_table **table_out)
{
    const struct alias *all = index->aliases;
    const struct alias *found =
        all != NULL ? bsearch(&wanted, all, index->count, sizeof wanted, compare_aliases) : NULL;
    if (found == NULL)
        return false;
    bool has_rival = (found > all && compare_aliases(found - 1, found) == 0) ||
                     (found + 1 < all + index->count && compare_aliases(found + 1, found) == 0);
    *table_out = has_rival ? NULL : found->table;
    return true;
}

/* The longest ending of the name decides: billing_customer_id, and then customer_id. */
static struct starter_table *parent_by_name(struct index *index, const char *scope,
                                            const char *words)
{
    struct starter_table *parent = NULL;
    for (; words[1] != '\0'; words += first_word_size(words) - 1) {
        const char *name = squeeze(index, words);
        if (look_up(index, (struct alias){ scope, name, NULL }, &parent) ||
            look_up(index, (struct alias){ "", name, NULL }, &parent))
            break;
    }
    return parent;
}

/* Beside owner_type, owner_id points into several tables. */
static bool is_polymorphic(const struct starter_table *table, const char *words)
{
    if (!ends_with(words, " id "))
        return false;
    size_t stem = strlen(words) - strlen("id ");
    for (size_t i = 0; i < table->column_count; i++)
        if (strncmp(table->columns[i].words, words, stem) == 0 &&
            strcmp(table->columns[i].words + stem, "type ") == 0)
            return true;
    return false;
}

/* A join names a column by a dotted path, in a list. */
static bool fits_join(const struct starter_table *table, const struct starter_column *column)
{
    return column->is_nameable && !column->is_secret && strpbrk(column->db->name, ".,") == NULL &&
           strchr(table->title, ',') == NULL;
}

static void guess_links(struct index *index, struct starter_table *table)
{
    const char *scope = scope_of(index, table);
    for (size_t i = 0; i < table->column_count; i++) {
        struct starter_column *column = &table->columns[i];
        if (column->link.is_declared || !ends_with(column->words, "id ") ||
            !fits_join(table, column) || is_polymorphic(table, column->words))
            continue;
        struct starter_table *parent = parent_by_name(index, scope, column->words);
        if (parent == NULL || !starter_publishes(parent) ||
            parent->found->db->primary_key.count != 1)
            continue;
        size_t key = parent->found->db->primary_key.columns[0];
        const struct starter_column *target = &parent->columns[key];
        if (target != column && target->db->type == column->db->type && fits_join(parent, target))
            column->link = (struct starter_link){ parent, key, .is_guess = true };
    }
}

static void read_foreign_keys(const struct starter *starter, struct starter_table *table)
{
    const struct db_table *db = table->found->db;
    for (size_t k = 0; k < db->foreign_key_count; k++) {
        const struct db_foreign_key *key = &db->foreign_keys[k];
        struct starter_table *parent =
            &starter->tables[key->parent - starter->survey->catalog->tables];
        for (size_t i = 0; i < key->key.count; i++) {
            struct starter_link *link = &table->columns[key->key.columns[i]].link;
            bool is_sole = key->key.count == 1 && !link->is_declared && starter_publishes(parent);
            *link = (struct starter_link){ is_sole ? parent : NULL, key->parent_key.columns[i],
                                           .is_declared = true };
        }
    }
}

bool starter_find_links(struct starter *starter)
{
    struct index index = { .starter = starter };
    find_prefix(&index);
    for (size_t i = 0; i < starter->table_count; i++)
        if (!starter->tables[i].found->db->is_view)
            add_aliases(&index, &starter->tables[i]);
    if (index.count > 0)
        qsort(index.aliases, index.count, sizeof *index.aliases, compare_aliases);
    for (size_t i = 0; i < starter->table_count; i++) {
        read_foreign_keys(starter, &starter->tables[i]);
        if (starter_publishes(&starter->tables[i]))
            guess_links(&index, &starter->tables[i]);
    }
    return !index.failed;
}
