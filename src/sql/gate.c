#include "sql/gate.h"

#include "sql/parser.h"
#include "sql/resolver.h"

bool sql_gate(const struct sql_view *view, const char *text, struct arena *arena,
              const struct sql_statement **statement_out, struct error *err)
{
    struct resolver resolver = {
        .view = view, .dialect = view->language.dialect, .text = text, .arena = arena, .err = err
    };
    struct sql_query *query;
    if (!sql_parse(&view->language, text, arena, &query, err) ||
        !resolve_query(&resolver, NULL, NULL, query))
        return false;
    query->id = 0;
    struct sql_statement *statement = arena_alloc(arena, sizeof *statement);
    if (statement == NULL)
        return fail_memory(err);
    *statement =
        (struct sql_statement){ resolver.dialect, text, query, resolver.sources, resolver.queries };
    *statement_out = statement;
    return true;
}
