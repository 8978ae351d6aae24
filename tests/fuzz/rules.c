/* The input is a rule string, or a whole configuration if it starts with #. What loads is joined
 * with the site's catalog, and no database that it names is opened. */
#include "site.h"

#include "base/buf.h"
#include "config/rule_string.h"
#include "data/source.h"

#include <string.h>

static const char opening[] =
    "model { provider = golden }  auth { mode = remote-user }\n"
    "key 'a' { secret = 'AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAE=' }\n"
    "connection 'shop' { odbc = 'DSN=shop'\n"
    "  table 'chats' { chat-conversations = enabled  policy-row-scope = 'owner = {user_id}' }\n"
    "  table 'posts' { chat-messages = enabled  chat-role = role  chat-content = body\n"
    "    chat-conversation-fk = chat  chat-created-at = sent  tenant-via = chat }\n"
    "  metadata = {'";

/* A problem may quote the text. */
static void check_problems(const struct problems *problems, const char *text)
{
    for (const struct problem *at = problems->first; at != NULL; at = at->next)
        require(at->text[0] != '\0' &&
                (strstr(at->text, "out of memory") == NULL || text_matches("*memory*", text)));
}

static void add_quoted(struct buf *out, const char *before, const char *text)
{
    if (text == NULL)
        return;
    buf_printf(out, "%s\"", before);
    for (; *text != '\0'; text++)
        buf_add_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buf_add_char(out, '"');
}

static void print_rule(struct buf *out, const struct rule *rule)
{
    require(rule->schema != NULL && rule->table != NULL);
    add_quoted(out, "", rule->schema);
    add_quoted(out, ".", rule->table);
    add_quoted(out, ".", rule->column);
    add_quoted(out, "|has(", rule->has_column);
    buf_add(out, rule->has_column != NULL ? ") {" : " {");
    for (size_t i = 0; i < rule->setting_count; i++) {
        struct strings values = rule->settings[i].values;
        require(values.count > 0);
        buf_add(out, metadata_key_name(rule->settings[i].key));
        for (size_t k = 0; k < values.count; k++)
            add_quoted(out, k == 0 ? ":" : ",", values.items[k]);
        buf_add_char(out, ';');
    }
    buf_add(out, "}\n");
}

/* The rules of `text`, with every name and value in quotes. */
static char *respell(struct arena *arena, char *text, struct problems *problems)
{
    struct loader loader = { .arena = arena, .scratch = arena, .problems = problems };
    struct node root = { .file = "rules.conf" };
    struct value string = { .node = &root, .text = text, .line = 1, .end_line = 1 };
    struct rule_list list = { 0 };
    struct buf out = { .arena = arena };
    *problems = (struct problems){ .arena = arena };
    rule_string_parse(&loader, &string, &list);
    require(!loader.failed || problems->errors > 0);
    for (size_t i = 0; i < list.count; i++)
        print_rule(&out, &list.items[i]);
    return arena_strdup(arena, buf_text(&out));
}

/* Whatever is left of faulty rules is sound, and quotes do not change its meaning. */
static void check_respelling(struct arena *arena, char *text)
{
    struct problems problems;
    char *quoted = respell(arena, text, &problems);
    check_problems(&problems, text);
    require_same(quoted, respell(arena, quoted, &problems));
    require(problems.errors == 0);
}

static const char *configuration_around(struct arena *arena, const char *rules)
{
    struct buf out = { .arena = arena };
    buf_add(&out, opening);
    for (; *rules != '\0'; rules++) {
        if (*rules == '\'' || *rules == '\\')
            buf_add_char(&out, '\\');
        buf_add_char(&out, *rules);
    }
    buf_add(&out, "'} }\n");
    return buf_text(&out);
}

static const struct db_catalog *shop_catalog(void)
{
    static const struct db_catalog *catalog;
    const struct data_access *access = &site_open()->access;
    struct error err;
    require(catalog != NULL || db_read_catalog(source_at(access->data, 0)->pool, access->job,
                                               fuzz_lasting_arena(), &catalog, &err));
    return catalog;
}

static void load(struct arena *arena, const char *text)
{
    struct problems problems = { .arena = arena };
    const struct config *config =
        config_load(arena, fuzz_file(arena, "rules.conf", text), &problems);
    const struct schema *schema = NULL;
    if (config != NULL) {
        const struct db_catalog **catalogs =
            arena_array(arena, config->connection_count, sizeof(struct db_catalog *));
        for (size_t i = 0; i < config->connection_count; i++)
            catalogs[i] = shop_catalog();
        schema = schema_build(arena, config, catalogs, &problems);
    }
    require(schema != NULL || problems.errors > 0);
    check_problems(&problems, text);
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    char *text = arena_copy(arena, bytes, size);
    if (text[0] != '#') {
        /* A file that is not UTF-8 is refused before its rules are read. */
        if (is_clean(text))
            check_respelling(arena, text);
        load(arena, configuration_around(arena, text));
    } else if (!text_matches("*include*", text) && !text_matches("*-file*", text)) {
        /* Those two would read other files of this machine. */
        load(arena, text);
    }
}
