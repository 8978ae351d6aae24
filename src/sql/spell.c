#include "sql/spell.h"

#include "base/text.h"
#include "sql/parser.h"

#define PARSE_MEMORY_LIMIT MIB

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
        dialect == DIALECT_POSTGRESQL ? TEXT_LOWER TEXT_DIGITS "_" : TEXT_ALPHANUMERIC "_";
    return text_is_made_of(name, letters) && (name[0] < '0' || name[0] > '9');
}

void sql_spell_name(const struct sql_language *language, const char *name, struct buf *out)
{
    if (is_plain(language->dialect, name) && reads_as_name(language, name, &out->failed))
        buf_add(out, name);
    else
        buf_add_quoted(out, sql_name_quotes(language->dialect), name);
}
