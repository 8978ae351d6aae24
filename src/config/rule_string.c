#include "config/rule_string.h"

#include "base/text.h"
#include "config/token.h"

#include <string.h>

enum { LONGEST_KEY = 40, LONGEST_ORIGIN = 200 };

#define KEY_CHARACTERS TEXT_ALPHANUMERIC "-_"

struct parser {
    struct loader *loader;
    const struct value *string;
    const char *at;
    const char *counted; /* `line` is the line of this position */
    int line;
    struct buf text; /* the name or value that is being read */
    struct rule rule;
    struct rule_setting found[KEY_COUNT];
};

/* Always false. */
static bool report(struct parser *p, const char *subject, const char *fault)
{
    for (; p->counted < p->at; p->counted++)
        p->line += *p->counted == '\n';
    loader_report(p->loader, p->string->node, p->line, "%s: %s%s%s",
                  p->rule.origin != NULL ? p->rule.origin : "metadata", subject,
                  *subject != '\0' ? " " : "", fault);
    return false;
}

static const char *after_space(const char *at)
{
    for (size_t size; (size = token_space_size(at)) > 0;)
        at += size;
    return at;
}

static void skip_space_and_comments(struct parser *p)
{
    for (p->at = after_space(p->at); *p->at == '#'; p->at = after_space(p->at))
        p->at += strcspn(p->at, "\n");
}

static bool take(struct parser *p, char wanted)
{
    const char *next = after_space(p->at);
    if (*next == wanted)
        p->at = next + 1;
    return *next == wanted;
}

/* Empties p->text into the loading arena. */
static const char *keep_text(struct parser *p)
{
    char *copy = p->text.failed ? NULL : arena_copy(p->loader->arena, p->text.bytes, p->text.size);
    buf_truncate(&p->text, 0);
    return loader_need(p->loader, copy);
}

/* Just past the "..." at `at`, in which "" is one quote; NULL if there is no such text. */
static const char *after_quoted(const char *at)
{
    if (*at != '"')
        return NULL;
    while (at != NULL && *at == '"') {
        at = strchr(at + 1, '"');
        at = at != NULL ? at + 1 : NULL;
    }
    return at;
}

static const char *take_quoted(struct parser *p, const char *end)
{
    for (p->at = after_space(p->at) + 1; p->at < end - 1; p->at += *p->at == '"' ? 2 : 1)
        buf_add_char(&p->text, *p->at);
    p->at = end;
    return keep_text(p);
}

/* NULL if there is none. */
static const char *take_name(struct parser *p)
{
    const char *end = after_quoted(p->at);
    const char *name;
    if (end != NULL) {
        name = take_quoted(p, end);
    } else {
        while (strchr(".|{}()\";:,", *p->at) == NULL && token_space_size(p->at) == 0)
            buf_add_char(&p->text, *p->at++);
        name = keep_text(p);
    }
    return name != NULL && *name != '\0' ? name : NULL;
}

static bool take_has(struct parser *p)
{
    p->at = after_space(p->at);
    const char *function = take_name(p);
    if (function == NULL || !text_same_nocase(function, "has") || !take(p, '('))
        return false;
    p->at = after_space(p->at);
    p->rule.has_column = take_name(p);
    return p->rule.has_column != NULL && take(p, ')');
}

static bool take_selector(struct parser *p)
{
    const char *start = p->at;
    const char **parts[] = { &p->rule.schema, &p->rule.table, &p->rule.column };
    size_t count = 0;
    bool named;
    do {
        *parts[count] = take_name(p);
        named = *parts[count++] != NULL;
    } while (named && count < COUNT_OF(parts) && take(p, '.'));
    bool filtered = !take(p, '|') || take_has(p);

    size_t size = (size_t)(p->at - start);
    if (size > 0)
        p->rule.origin = loader_need(
            p->loader, arena_printf(p->loader->arena, "rule '%.*s'",
                                    (int)text_prefix_size(start, size, LONGEST_ORIGIN), start));
    if (!filtered)
        return report(p, "", "only has(column) may follow |; write, say, dbo.*|has(tenant_id)");
    if (!named || count < 2 || !take(p, '{'))
        return report(p, "",
                      "a rule starts with schema.table or schema.table.column and then {; write, "
                      "say, dbo.orders { key: value }, with double quotes around an unusual name");
    return true;
}

/* Whether the text at `at` reads as a key of its own, which would mean that a ; is missing. Keys
 * that are also everyday words count only at the start of a line. */
static bool starts_setting(const char *at, bool starts_line)
{
    char name[LONGEST_KEY + 1];
    size_t size = strspn(at, KEY_CHARACTERS);
    if (size == 0 || size > LONGEST_KEY || *after_space(at + size) != ':')
        return false;
    memcpy(name, at, size);
    name[size] = '\0';
    if (!starts_line && strchr(name, '-') == NULL && !text_same_nocase(name, "visibility"))
        return false;
    return setting_find(IN_TABLE | IN_COLUMN, name) != NULL;
}

/* Reads up to one of `enders`, but not inside braces, as in {user_id}. A line break and the space
 * around it become one space. */
static const char *take_bare(struct parser *p, const char *key, const char *enders)
{
    bool at_word = true;
    for (size_t depth = 0;;) {
        const char *gap = p->at;
        const char *next = after_space(gap);
        if (*next == '\0' || *next == ';' || (depth == 0 && strchr(enders, *next) != NULL))
            return keep_text(p);
        bool breaks = memchr(gap, '\n', (size_t)(next - gap)) != NULL;
        if ((at_word || next > gap) && starts_setting(next, breaks)) {
            buf_truncate(&p->text, 0);
            report(p, key,
                   "runs into the next key; end it with a semicolon, or put the value in double "
                   "quotes if that is part of its text");
            return NULL;
        }
        if (p->text.size > 0)
            buf_add_bytes(&p->text, breaks ? " " : gap, breaks ? 1 : (size_t)(next - gap));
        buf_add_char(&p->text, *next);
        depth += *next == '{';
        depth -= *next == '}';
        at_word = strchr(KEY_CHARACTERS, *next) == NULL;
        p->at = next + 1;
    }
}

static const char *take_item(struct parser *p, const char *key, bool is_list)
{
    const char *enders = is_list ? ";}," : ";}";
    const char *end = after_quoted(after_space(p->at));
    /* Text may also merely begin with a quoted word. */
    if (end != NULL && strchr(enders, *after_space(end)) != NULL)
        return take_quoted(p, end);
    return take_bare(p, key, enders);
}

/* Leaves `values` empty if any item is. */
static bool take_values(struct parser *p, const char *key, bool is_list, struct strings *values)
{
    const char **items = NULL;
    size_t count = 0;
    bool blank = false;
    do {
        const char *item = take_item(p, key, is_list);
        if (item == NULL)
            return false;
        items = loader_need(p->loader, arena_extend(p->loader->arena, items, count, sizeof *items));
        if (items == NULL)
            return false;
        items[count++] = item;
        blank = blank || text_is_blank(item);
    } while (is_list && take(p, ','));
    *values = (struct strings){ items, blank ? 0 : count };
    return true;
}

static void add_setting(struct parser *p, const struct setting *setting, struct strings values)
{
    enum metadata_key key = (enum metadata_key)(setting - settings);
    if (values.count == 0) {
        p->rule.dropped[key] = true;
        report(p, setting->name,
               "is present but empty, or has an empty item; fill it, or remove it");
        return;
    }
    for (size_t i = 0; i < p->rule.setting_count; i++) {
        if (p->found[i].key == key) {
            report(p, setting->name, "is set twice; keep one");
            return;
        }
    }
    p->found[p->rule.setting_count++] = (struct rule_setting){ key, values };
}

static void report_key(struct parser *p, enum place place, const char *name)
{
    const struct setting *other = setting_find(IN_TABLE | IN_COLUMN, name);
    if (other == NULL) {
        const char *why = setting_explain_absence(p->loader->scratch, place, name);
        report(p, "", why != NULL ? why : "unknown key");
        const struct setting *meant = setting_meant(p->loader->scratch, place, name);
        if (meant != NULL && meant->kind == SETTING_METADATA)
            p->rule.dropped[meant - settings] = true;
    } else if (other->kind != SETTING_METADATA) {
        report(p, name, "cannot stand in a rule; select a column as schema.table.column");
    } else if (place == IN_TABLE) {
        report(p, name, "is a key of a column, not of a table; select schema.table.column");
    } else {
        report(p, name, "is a key of a table, not of a column; select schema.table");
    }
}

static bool take_setting(struct parser *p)
{
    char name[LONGEST_KEY + 1] = "";
    size_t size = strspn(p->at, KEY_CHARACTERS);
    memcpy(name, p->at, size < LONGEST_KEY ? size : LONGEST_KEY);
    p->at += size;
    if (size == 0 || !take(p, ':'))
        return report(p, "",
                      "expected key: value; write a colon after each key, and put a value that "
                      "holds ; or } in double quotes");
    enum place place = p->rule.column != NULL ? IN_COLUMN : IN_TABLE;
    const struct setting *setting = setting_find(place, name);
    bool known = setting != NULL && setting->kind == SETTING_METADATA;
    if (!known)
        report_key(p, place, name);
    struct strings values;
    if (!take_values(p, name, known && setting->is_list, &values))
        return false;
    if (known)
        add_setting(p, setting, values);
    return true;
}

static bool take_settings(struct parser *p)
{
    while (!p->loader->failed) {
        skip_space_and_comments(p);
        if (*p->at == '\0')
            return report(p, "", "the rule is never closed; add its }");
        if (take(p, '}'))
            return true;
        if (!take(p, ';') && !take_setting(p))
            return false;
    }
    return false;
}

/* Moves past the end of a faulty rule, so that those after it are checked too. */
static void skip_rule(struct parser *p)
{
    while (*p->at != '\0') {
        p->at += strcspn(p->at, "}");
        if (take(p, '}') && strchr(";}", *after_space(p->at)) == NULL)
            return;
    }
}

void rule_list_add(struct loader *loader, struct rule_list *list, struct rule rule)
{
    struct rule *items = arena_extend(loader->arena, list->items, list->count, sizeof *items);
    rule.settings = (const void *)arena_copy(loader->arena, rule.settings,
                                             rule.setting_count * sizeof *rule.settings);
    if (loader_need(loader, rule.settings != NULL ? items : NULL) == NULL)
        return;
    items[list->count++] = rule;
    list->items = items;
}

/* False where an escape has added a line break to the text, or removed one. */
static bool has_the_files_lines(const struct value *string)
{
    int line = string->line;
    for (const char *at = string->text; *at != '\0'; at++)
        line += *at == '\n';
    return line == string->end_line;
}

void rule_string_parse(struct loader *loader, const struct value *string, struct rule_list *list)
{
    struct parser p = { .loader = loader,
                        .string = string,
                        .at = string->text,
                        .counted =
                            has_the_files_lines(string) ? string->text : strchr(string->text, '\0'),
                        .line = string->line,
                        .text = { .arena = loader->scratch } };
    for (skip_space_and_comments(&p); *p.at != '\0' && !loader->failed;
         skip_space_and_comments(&p)) {
        p.rule = (struct rule){ .settings = p.found };
        if (take_selector(&p) && take_settings(&p))
            rule_list_add(loader, list, p.rule);
        else
            skip_rule(&p);
    }
}
