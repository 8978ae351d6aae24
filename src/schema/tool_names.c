/* The names that tables and columns have in tools, where providers accept few characters. A name
 * depends on nothing but the names beside it, so it is the same in every process. */
#include "schema/steps.h"

#include "base/crypto.h"
#include "schema/names.h"

#include <stdlib.h>
#include <string.h>

enum { TAG_DIGITS = 8, FIRST_LATIN = 0xC0 };

struct name_form {
    const char *punctuation; /* allowed beside letters and digits */
    size_t longest;
    const char *fallback; /* for a name of which nothing is left */
};

static const struct name_form table_form = { "_-", TOOL_TABLE_NAME_MAX, "table" };
static const struct name_form column_form = { "_-.", TOOL_COLUMN_NAME_MAX, "column" };

/* The plain letter for each character from U+00C0 to U+017F. */
static const char latin_letters[] =
    "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYTsaaaaaaaceeeeiiiidnooooo_ouuuuyty"
    "AaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGgHhHhIiIiIiIiIiIiJjKkkLlLlLlL"
    "lLlNnNnNnnNnOoOoOoOoRrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs";

static bool is_allowed(char c, const struct name_form *form)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           (c != '\0' && strchr(form->punctuation, c) != NULL);
}

static bool is_valid(const char *name, const struct name_form *form)
{
    size_t size = 0;
    while (is_allowed(name[size], form))
        size++;
    return name[size] == '\0' && size > 0 && size <= form->longest;
}

/* The plain letter for the two bytes at `at`, or NUL. */
static char latin_letter(const char *at)
{
    unsigned lead = (unsigned char)at[0], tail = (unsigned char)at[1];
    if (lead < 0xC3 || lead > 0xC5 || (tail & 0xC0U) != 0x80)
        return '\0';
    return latin_letters[((lead & 0x1FU) << 6 | (tail & 0x3FU)) - FIRST_LATIN];
}

/* What can be read of a name. A spelling that lost letters needs a tag to tell it from others. */
struct spelling {
    char text[TOOL_COLUMN_NAME_MAX + 2];
    size_t size;
    bool lost_letters;
};

static struct spelling spell(const char *name, const struct name_form *form)
{
    struct spelling spelling = { 0 };
    for (; *name != '\0' && spelling.size < form->longest; name++) {
        char letter = latin_letter(name);
        if (letter != '\0') {
            if (text_starts_with(name, "\xC3\x9F")) /* the sharp s */
                spelling.text[spelling.size++] = letter;
            spelling.text[spelling.size++] = letter;
            name++;
        } else if (is_allowed(*name, form)) {
            spelling.text[spelling.size++] = *name;
        } else {
            spelling.lost_letters |= (unsigned char)*name >= 0x80;
            if (spelling.size > 0 && spelling.text[spelling.size - 1] != '_')
                spelling.text[spelling.size++] = '_';
        }
    }
    spelling.lost_letters |= *name != '\0' || spelling.size > form->longest;
    while (spelling.size > 0 && spelling.text[spelling.size - 1] == '_')
        spelling.text[--spelling.size] = '\0';
    return spelling;
}

/* The spelling, followed by the start of a digest of the real name. */
static const char *tagged_name(struct build *build, const char *name, const struct name_form *form,
                               unsigned attempt)
{
    const char *input = attempt == 0 ? name : build_text(build, "%s %u", name, attempt);
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    if (!crypto_digest(input, strlen(input), digest)) {
        build->out_of_memory = true;
        return "";
    }
    struct spelling spelling = spell(name, form);
    return build_text(build, "%.*s_%.*s", (int)form->longest - TAG_DIGITS - 1,
                      spelling.size > 0 ? spelling.text : form->fallback, TAG_DIGITS, digest);
}

static const char *mapped_name(struct build *build, const char *name, const struct name_form *form)
{
    if (is_valid(name, form))
        return name;
    struct spelling spelling = spell(name, form);
    if (spelling.lost_letters || spelling.size == 0)
        return tagged_name(build, name, form, 0);
    return build_text(build, "%s", spelling.text);
}

/* Whether a column had to be renamed, and to a name that another has. */
static bool clashes(const struct draft *draft, size_t index)
{
    const struct column *column = &draft->columns[index];
    if (column->tool_name == column->db->name)
        return false;
    for (size_t i = 0; i < draft->table.column_count; i++)
        if (i != index && text_same_nocase(draft->columns[i].tool_name, column->tool_name))
            return true;
    return false;
}

/* Every renamed party to a clash gets a tag, so that the order of the columns decides nothing. */
static void separate_columns(struct draft *draft, size_t first_clash)
{
    struct build *build = draft->source->build;
    size_t count = draft->table.column_count;
    bool *needs_tag = build_array(build, count, sizeof *needs_tag);
    if (needs_tag == NULL)
        return;
    for (size_t i = first_clash; i < count; i++)
        needs_tag[i] = clashes(draft, i);
    for (size_t i = first_clash; i < count; i++) {
        struct column *column = &draft->columns[i];
        for (unsigned attempt = 0; needs_tag[i] && !build->out_of_memory; attempt++) {
            column->tool_name = tagged_name(build, column->db->name, &column_form, attempt);
            needs_tag[i] = clashes(draft, i);
        }
    }
}

void tool_names_assign(struct draft *draft)
{
    struct build *build = draft->source->build;
    const char *name = draft_value(draft, KEY_CHAT_NAME);
    draft->table.tool_name =
        mapped_name(build, name != NULL ? name : draft->table.db->name, &table_form);
    for (size_t i = 0; i < draft->table.column_count; i++)
        draft->columns[i].tool_name = mapped_name(build, draft->columns[i].db->name, &column_form);
    for (size_t i = 0; i < draft->table.column_count; i++) {
        if (clashes(draft, i)) {
            separate_columns(draft, i);
            break;
        }
    }
}

static int compare_tool_names(const void *left, const void *right)
{
    const struct table *a = &(*(const struct draft *const *)left)->table;
    const struct table *b = &(*(const struct draft *const *)right)->table;
    int order = name_compare(a->tool_name, b->tool_name);
    if (order != 0)
        return order;
    if (a->connection != b->connection)
        return a->connection < b->connection ? -1 : 1;
    return (a->db > b->db) - (a->db < b->db);
}

/* SQL calls a table by its own name. A plug-in may give any connector table a tool. */
static bool needs_tool_name(const struct draft *draft)
{
    return draft_has(draft, KEY_CHAT_CONNECTOR) && (draft->table.connectors != CONNECTOR_QUERY ||
                                                    draft->source->build->config->plugin_count > 0);
}

void tool_names_check(struct build *build)
{
    const struct draft **sorted = build_array(build, build->named_count, sizeof(struct draft *));
    if (sorted == NULL)
        return;
    size_t count = 0;
    for (size_t i = 0; i < build->named_count; i++)
        if (needs_tool_name(build->named[i]) && !build->named[i]->lost[KEY_CHAT_NAME])
            sorted[count++] = build->named[i];
    qsort((void *)sorted, count, sizeof(struct draft *), compare_tool_names);
    for (size_t i = 1; i < count; i++)
        if (text_same_nocase(sorted[i - 1]->table.tool_name, sorted[i]->table.tool_name))
            report_key(sorted[i], KEY_CHAT_CONNECTOR,
                       "its name in tools, \"%s\", collides with that of table %s; give one of "
                       "them a different chat-name",
                       sorted[i]->table.tool_name, draft_place(sorted[i - 1]));
}
