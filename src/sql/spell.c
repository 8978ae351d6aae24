#include "sql/spell.h"

#include "sql/parser.h"

#include <string.h>

#define PARSE_MEMORY_LIMIT MIB

#define UNCASED "abcdefghijklmnopqrstuvwxyz0123456789_"

/* The parser is asked, as it alone knows every word that it would not take for a name. */
static bool reads_as_name(const struct sql_language *language, const char *word, bool *failed)
{
    struct arena *scratch = arena_new(PARSE_MEMORY_LIMIT);
    const char *text = scratch != NULL ? arena_printf(scratch, "SELECT %s", word) : NULL;
    struct sql_query *query;
    struct error err;
    bool parsed =
        text != NULL ? sql_parse(language, text, scratch, &query, &err) : fail_memory(&err);
    bool is_name = parsed && query->outputs.items[0].expr->kind == EXPR_COLUMN;
    *failed |= !parsed && err.code != ERROR_INVALID_REQUEST;
    arena_free(scratch);
    return is_name;
}

static bool is_plain(enum sql_dialect dialect, const char *name)
{
    const char *letters =
        dialect == DIALECT_POSTGRESQL ? UNCASED : UNCASED "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return name[strspn(name, letters)] == '\0' && (name[0] < '0' || name[0] > '9');
}

void sql_spell_name(const struct sql_language *language, const char *name, struct buf *out)
{
    if (is_plain(language->dialect, name) && reads_as_name(language, name, &out->failed))
        buf_add(out, name);
    else
        buf_add_quoted(out, sql_name_quotes(language->dialect), name);
}
