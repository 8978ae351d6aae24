#include "config/outline.h"

#include "base/text.h"
#include "config/token.h"
#include "config/values.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 40, DEEPEST_SECTION = 8 };

struct outliner {
    struct loader *loader;
    const char *file;
    struct token token; /* the next one to take */
    struct value **unread_end;
    int depth;
    bool in_refused; /* inside a refused section, where names have no meaning */
};

static bool outline_body(struct outliner *o, struct node *section, struct node **link);

#define report(o, node, ...) loader_report((o)->loader, node, (node)->line, __VA_ARGS__)

/* Reports a fault in a statement, and leaves the statement out. */
#define spoil(o, node, ...) ((node)->spoiled = true, report(o, node, __VA_ARGS__))

/* Reports why the file cannot be followed past the current token. */
static bool give_up(struct outliner *o, const struct node *node, const char *name, const char *why)
{
    if (o->token.kind == TOKEN_FAULT)
        loader_report(o->loader, node, o->token.line, "%s", o->token.fault);
    else if (o->token.kind == TOKEN_END)
        report(o, node, "the file is cut short in the middle of this statement; complete it");
    else
        loader_report(o->loader, node, o->token.line, "%s %s", name, why);
    return false;
}

static bool take(struct outliner *o, int kind)
{
    if (o->token.kind != kind)
        return false;
    token_next(&o->token);
    return true;
}

static bool at_text(const struct outliner *o)
{
    return o->token.kind == TOKEN_WORD || o->token.kind == TOKEN_QUOTED;
}

/* Checks the ${NAME} or ${NAME:-default} at `start`, and returns its last character. */
static const char *check_variable(struct outliner *o, struct node *node, const char *start)
{
    const char *end = start + strcspn(start, "}\"\n");
    size_t size = strcspn(start + 2, ":}\"\n");
    bool has_default = text_starts_with(start + 2 + size, ":-");
    if (*end != '}' || (start + 2 + size != end && !has_default)) {
        spoil(o, node, "%s holds a ${ that is not ${NAME}; use single quotes to keep it as text",
              node->name);
        return o->token.end;
    }
    char *name = loader_need(o->loader, arena_copy(o->loader->scratch, start + 2, size));
    if (name == NULL)
        return end;
    const char *text = getenv(name);
    /* What does not look like a variable may be a piece of a password. */
    bool plain = size > 0 && text_is_made_of(name, TEXT_UPPER TEXT_DIGITS "_");
    if (variable_is_from_client(name))
        spoil(o, node, "%s uses ${%s}, which the client controls under CGI; use another variable",
              node->name, name);
    else if (text == NULL && !has_default)
        spoil(o, node,
              "%s uses ${%s}, which is not set and would be empty; set it, or use single quotes to "
              "keep the text as it is",
              node->name, plain ? name : "...");
    else if (text != NULL)
        loader_digest(o->loader, text, strlen(text));
    return end;
}

/* Checks what libconfuse rewrites, which is everything outside single quotes. */
static void check_expansions(struct outliner *o, struct node *node)
{
    const struct token *token = &o->token;
    if (*token->start == '\'')
        return;
    for (const char *at = token->start; at < token->end && !node->spoiled; at++) {
        if (at[0] == '$' && at[1] == '{' && at + 1 < token->end)
            at = check_variable(o, node, at);
        else if (*at == '\\' && token->kind == TOKEN_QUOTED && strchr("\\\"'$nt\n", *++at) == NULL)
            spoil(o, node, "%s would lose a backslash in double quotes; use single quotes",
                  node->name);
    }
}

/* False when the current token is only the start of what its writer meant as one value. */
static bool check_ending(struct outliner *o, const struct node *node, const char *followers)
{
    const char *next = o->token.end + (*o->token.end == ';');
    bool quoted = o->token.kind == TOKEN_QUOTED;
    if (*next == '\0' || token_space_size(next) > 0 || strchr(followers, *next) != NULL ||
        (quoted && (*next == '#' || text_starts_with(next, "//") || text_starts_with(next, "/*"))))
        return true;
    if (*o->token.end == ';')
        return give_up(o, node, node->name,
                       "runs into a semicolon; remove it, or put the whole value in quotes");
    if (!quoted)
        return give_up(o, node, node->name,
                       "holds one of = * + # ( ) { } or a quote; put the whole value in quotes");
    return give_up(o, node, node->name,
                   "has text right after its closing quote; add the quote that is missing, or put "
                   "a backslash before one that is part of the value");
}

/* Takes the current token as a value, which only space or one of `followers` may follow. */
static struct value *take_value(struct outliner *o, struct node *node, const char *followers)
{
    if (!at_text(o)) {
        give_up(o, node, node->name, "lacks a value; add one, in quotes unless it is a plain word");
        return NULL;
    }
    if (!check_ending(o, node, followers))
        return NULL;
    check_expansions(o, node);
    struct value *value = loader_need(o->loader, arena_alloc(o->loader->scratch, sizeof *value));
    if (value != NULL)
        *value =
            (struct value){ .node = node, .line = o->token.line, .end_line = o->token.end_line };
    token_next(&o->token);
    return value;
}

static void expect_value(struct outliner *o, struct value *value)
{
    *o->unread_end = value;
    o->unread_end = &value->next_read;
}

/* Takes values for as long as commas part them. */
static bool take_values(struct outliner *o, struct node *node, bool braced)
{
    struct value **link = &node->values;
    do {
        if (braced && o->token.kind == '}')
            break;
        *link = take_value(o, node, ",})");
        if (*link == NULL)
            return false;
        expect_value(o, *link);
        link = &(*link)->next;
    } while (take(o, ','));
    return true;
}

static bool outline_list(struct outliner *o, struct node *node)
{
    if (take(o, '}')) {
        if (!node->spoiled)
            spoil(o, node, "%s is present but empty; give it a value, or remove it", node->name);
        return true;
    }
    return take_values(o, node, true) &&
           (take(o, '}') || give_up(o, node, node->name,
                                    "has a broken list; part its items with commas, and close it "
                                    "with }, as in {a, b}"));
}

static bool outline_key(struct outliner *o, struct node *node)
{
    node->appends = o->token.kind == TOKEN_APPEND;
    token_next(&o->token);
    bool braced = take(o, '{');
    if (!(braced ? outline_list(o, node) : take_values(o, node, false)))
        return false;
    if (o->token.kind == '=') {
        report(o, node,
               "%s runs into a second =; give it a value, or remove the comma after it, or put "
               "the whole value in quotes",
               node->name);
        return false;
    }
    if (node->spoiled)
        return true;
    bool several = node->values->next != NULL;
    if (node->setting->is_list && several && !braced)
        spoil(o, node, "%s is a list; write it in braces, as in {a, b}", node->name);
    else if (node->setting->kind == SETTING_NUMBER && several)
        spoil(o, node, "%s is one whole number; write it with no separator", node->name);
    else if (!node->setting->is_list && (several || braced || node->appends))
        spoil(o, node,
              "%s takes one value; write %s = value, in quotes if it holds commas or braces",
              node->name, node->name);
    return true;
}

static bool outline_include(struct outliner *o, struct node *node)
{
    token_next(&o->token);
    node->values = take_value(o, node, ",)");
    if (node->values == NULL)
        return false;
    expect_value(o, node->values);
    return take(o, ')') || give_up(o, node, node->name, "takes one path; write include(\"file\")");
}

static bool take_title(struct outliner *o, struct node *node)
{
    /* Messages need the title before libconfuse has read it. */
    size_t quote = o->token.kind == TOKEN_QUOTED;
    size_t size = (size_t)(o->token.end - o->token.start) - 2 * quote;
    char *written =
        loader_need(o->loader, arena_copy(o->loader->scratch, o->token.start + quote, size));
    struct value *title = written != NULL ? take_value(o, node, "{") : NULL;
    if (title == NULL)
        return false;
    title->text = written;
    node->values = title;
    return true;
}

static bool outline_section(struct outliner *o, struct node *node)
{
    if (!take(o, '{'))
        return give_up(o, node, node->name, "lacks its {; put the whole title in quotes, then {");
    if (o->depth == DEEPEST_SECTION)
        return give_up(o, node, node->name, "is nested too deeply; close the sections above it");
    bool in_refused = o->in_refused;
    o->in_refused = node->spoiled;
    o->depth++;
    bool ok = outline_body(o, node, &node->children);
    o->depth--;
    o->in_refused = in_refused;
    if (!ok)
        return false;
    if (!take(o, '}')) {
        report(o, node, "the file is cut short: this section is never closed; add its }");
        return false;
    }
    if (node->values != NULL)
        expect_value(o, node->values);
    return true;
}

enum shape { SHAPE_KEY, SHAPE_SECTION, SHAPE_TITLED, SHAPE_CALL, SHAPE_NONE };

static enum shape shape_wanted(const struct setting *setting)
{
    if (setting->kind == SETTING_SECTION)
        return setting->is_titled ? SHAPE_TITLED : SHAPE_SECTION;
    return setting->kind == SETTING_INCLUDE ? SHAPE_CALL : SHAPE_KEY;
}

static enum shape shape_written(const struct outliner *o, const struct node *node)
{
    if (o->token.kind == '=' || o->token.kind == TOKEN_APPEND)
        return SHAPE_KEY;
    if (o->token.kind == '(')
        return SHAPE_CALL;
    if (o->token.kind == '{')
        return SHAPE_SECTION;
    /* Without the brace it may be a key with no =, or a stray piece of a secret. */
    bool looks_titled = at_text(o) && o->token.line == node->line &&
                        o->token.end[strspn(o->token.end, " \t\n")] == '{';
    return node->setting->is_titled || looks_titled ? SHAPE_TITLED : SHAPE_NONE;
}

static void spoil_shape(struct outliner *o, struct node *node)
{
    static const char *const forms[] = { [SHAPE_KEY] = " = value",
                                         [SHAPE_SECTION] = " { ... }, with no title",
                                         [SHAPE_TITLED] = " \"title\" { ... }",
                                         [SHAPE_CALL] = "(\"file\")" };
    node->values = NULL;
    spoil(o, node, "%s has the wrong form; write %s%s", node->name, node->name,
          forms[shape_wanted(node->setting)]);
}

static void spoil_name(struct outliner *o, struct node *node, const char *name)
{
    node->spoiled = true;
    const char *why = setting_explain_absence(o->loader->scratch, node_inside(node->parent), name);
    struct node at = *node->parent;
    at.file = o->file;
    loader_report(o->loader, &at, node->line, "%s", why != NULL ? why : "unknown key");
    struct node *note = loader_need(o->loader, arena_alloc(o->loader->scratch, sizeof *note));
    if (note != NULL) {
        note->setting = setting_meant(o->loader->scratch, node_inside(node->parent), name);
        note->next = node->parent->misspelt;
        node->parent->misspelt = note;
    }
}

/* Stands for every name that the table lacks. */
static const struct setting unknown = { .name = "the statement" };

/* Takes the statement's first word, in lower case as libconfuse wants it. */
static void take_name(struct outliner *o, struct node *node, char name[LONGEST_NAME + 1])
{
    size_t size = (size_t)(o->token.end - o->token.start);
    size = size < LONGEST_NAME ? size : LONGEST_NAME;
    memcpy(name, o->token.start, size);
    name[size] = '\0';
    const struct setting *setting = setting_find(node_inside(node->parent), name);
    if (setting != NULL && !o->in_refused) {
        node->setting = setting;
        node->name = setting->name;
        if (size > strlen(setting->name))
            node->name =
                loader_need(o->loader, arena_printf(o->loader->scratch, "%s-file", setting->name));
        if (node->name == NULL)
            node->name = setting->name;
        else
            memcpy(o->token.start, node->name, size);
    }
    token_next(&o->token);
}

static bool give_up_on_statement(struct outliner *o, const struct node *node)
{
    if (o->token.kind == TOKEN_FAULT)
        return give_up(o, node, NULL, NULL);
    report(o, node,
           "expected key = value or a section; write = between a key and its value, put a value of "
           "several words in quotes, and start a comment with #");
    return false;
}

static bool outline_statement(struct outliner *o, struct node *node)
{
    if (o->token.kind != TOKEN_WORD)
        return give_up_on_statement(o, node);
    char name[LONGEST_NAME + 1];
    take_name(o, node, name);
    enum shape shape = shape_written(o, node);
    if (shape == SHAPE_NONE) {
        if (node->setting == &unknown || o->token.kind == TOKEN_FAULT)
            return give_up_on_statement(o, node);
        spoil_shape(o, node);
        return false;
    }
    if (shape == SHAPE_TITLED && !take_title(o, node))
        return false;
    if (o->in_refused)
        node->spoiled = true;
    else if (node->setting == &unknown)
        spoil_name(o, node, name);
    else if (shape != shape_wanted(node->setting))
        spoil_shape(o, node);
    if (shape == SHAPE_KEY)
        return outline_key(o, node);
    return shape == SHAPE_CALL ? outline_include(o, node) : outline_section(o, node);
}

static bool outline_body(struct outliner *o, struct node *section, struct node **link)
{
    while (o->token.kind != TOKEN_END && o->token.kind != '}' && !o->loader->failed) {
        struct node *node = loader_need(o->loader, arena_alloc(o->loader->scratch, sizeof *node));
        if (node == NULL)
            return false;
        *node = (struct node){ .parent = section,
                               .setting = &unknown,
                               .name = unknown.name,
                               .file = o->file,
                               .line = o->token.line };
        char *start = o->token.start;
        struct value **unread_end = o->unread_end;
        if (take(o, ';'))
            spoil(o, node, "a semicolon does not end a statement in this file; remove it");
        else if (!outline_statement(o, node))
            return false;
        if (node->spoiled) {
            memset(start, '\n', (size_t)(o->token.start - start));
            node->values = NULL;
            node->children = NULL;
            o->unread_end = unread_end;
            *unread_end = NULL;
        }
        if (node->setting != &unknown) {
            *link = node;
            link = &node->next;
        }
    }
    return !o->loader->failed;
}

bool outline_file(struct loader *loader, struct node *section, const char *file, char *text,
                  struct outline *outline)
{
    *outline = (struct outline){ 0 };
    struct outliner o = { .loader = loader,
                          .file = file,
                          .token = { .end = text, .end_line = 1 },
                          .unread_end = &outline->unread };
    token_next(&o.token);
    if (!outline_body(&o, section, &outline->nodes))
        return false;
    struct node rest = { .parent = section, .setting = &unknown, .file = file };
    return o.token.kind == TOKEN_END || give_up(&o, &rest, "this }", "closes nothing; remove it");
}
