#include "sql/print.h"

#include "sql/node.h"
#include "sql/printer.h"

#include <string.h>

#define MAX_PRINTED (512 * KIB)

bool print_gave_up(const struct printer *printer)
{
    return printer->text.failed || printer->printed + printer->text.size > MAX_PRINTED;
}

void print_text(struct printer *printer, const char *text)
{
    buf_add(&printer->text, text);
}

void print_piece(struct printer *printer, const struct table *table)
{
    struct arena *arena = printer->text.arena;
    struct sql_piece *pieces =
        arena_extend(arena, printer->pieces, printer->piece_count, sizeof *pieces);
    const char *text = printer->text.failed ? NULL : arena_strdup(arena, buf_text(&printer->text));
    if (pieces == NULL || text == NULL) {
        printer->text.failed = true;
        return;
    }
    pieces[printer->piece_count++] = (struct sql_piece){ text, table };
    printer->pieces = pieces;
    printer->printed += printer->text.size;
    buf_truncate(&printer->text, 0);
}

void print_output_name(struct printer *printer, const struct sql_query *query, size_t index)
{
    query = sql_first_select(query);
    if (query == sql_first_select(printer->statement))
        buf_printf(&printer->text, "tablechat_%zu", index);
    else
        buf_printf(&printer->text, "tablechat_%zu_%zu", query->id, index);
}

static void print_with(struct printer *printer, const struct sql_query *query)
{
    bool recursive = false;
    for (size_t i = 0; i < query->cte_count; i++)
        recursive |= query->ctes[i].recursive && printer->dialect != DIALECT_SQLSERVER;
    for (size_t i = 0; i < query->cte_count; i++) {
        const struct sql_cte *cte = &query->ctes[i];
        print_text(printer, i > 0 ? ", " : recursive ? "WITH RECURSIVE " : "WITH ");
        buf_printf(&printer->text, "tablechat_with_%zu AS ", cte->id);
        if (cte->words != NULL)
            buf_printf(&printer->text, "%s ", cte->words);
        print_text(printer, "(");
        print_query(printer, cte->query);
        print_text(printer, i + 1 < query->cte_count ? ")" : ") ");
    }
}

static void print_clause(struct printer *printer, const char *before, const struct sql_expr *expr,
                         const char *after)
{
    if (expr == NULL)
        return;
    print_text(printer, before);
    print_expr(printer, expr);
    print_text(printer, after);
}

static bool uses_top(const struct printer *printer, const struct sql_query *query)
{
    return printer->dialect == DIALECT_SQLSERVER && query->kind == QUERY_SELECT &&
           query->limit != NULL && query->offset == NULL;
}

static void print_select_list(struct printer *printer, const struct sql_query *query)
{
    print_text(printer, query->distinct ? "SELECT DISTINCT " : "SELECT ");
    print_list(printer, "DISTINCT ON (", query->distinct_on, true);
    print_text(printer, query->distinct_on.count > 0 ? ") " : "");
    if (uses_top(printer, query)) {
        print_clause(printer, "TOP (", query->limit, query->percent ? ") PERCENT " : ") ");
        print_text(printer, query->with_ties ? "WITH TIES " : "");
    }
    for (size_t i = 0; i < query->outputs.count; i++) {
        print_clause(printer, i > 0 ? ", " : "", query->outputs.items[i].expr, " AS ");
        print_output_name(printer, query, i);
    }
}

static void print_select(struct printer *printer, const struct sql_query *query)
{
    print_select_list(printer, query);
    if (query->from != NULL) {
        print_text(printer, " FROM ");
        print_source(printer, query->from);
    }
    print_clause(printer, " WHERE ", query->where, "");
    print_group(printer, " GROUP BY ", query->group);
    print_text(printer, query->with_rollup ? " WITH ROLLUP" : "");
    /* MySQL's HAVING sees the select list, and not the columns that it was computed from. */
    printer->names_outputs = sql_is_mysql(printer->dialect);
    print_clause(printer, " HAVING ", query->having, "");
    printer->names_outputs = false;
    for (size_t i = 0; i < query->window_count; i++) {
        buf_printf(&printer->text, "%s w%zu AS ", i == 0 ? " WINDOW" : ",", query->windows[i].id);
        print_window(printer, &query->windows[i]);
    }
}

/* SQLite joins all set operators from the left, and takes no parentheses around an operand. */
static void print_operands(struct printer *printer, const struct sql_query *query)
{
    bool is_sqlite = printer->dialect == DIALECT_SQLITE;
    for (size_t i = 0; i < query->operand_count; i++) {
        const struct sql_query *operand = query->operands[i];
        bool bare = query->kind == QUERY_SET && !sql_has_own_clauses(operand) &&
                    (operand->kind == QUERY_SELECT ||
                     (i == 0 && operand->kind == QUERY_SET &&
                      (is_sqlite || strcmp(operand->words, query->words) == 0)));
        if (i > 0)
            buf_printf(&printer->text, " %s ", query->words);
        print_text(printer, bare ? "" : is_sqlite ? "SELECT * FROM (" : "(");
        print_query(printer, operand);
        print_text(printer, bare ? "" : ")");
    }
}

/* Whether the row cap must take the place of the query's own limit. */
static bool needs_row_limit(const struct printer *printer, const struct sql_query *query)
{
    int64_t own;
    return printer->scopes && query == printer->statement && sql_is_mysql(printer->dialect) &&
           (query->limit == NULL || query->limit->kind != EXPR_NUMBER ||
            !text_to_int64(query->limit->words, &own) || (uint64_t)own > printer->row_limit);
}

static void print_count(struct printer *printer, const struct sql_query *query)
{
    if (needs_row_limit(printer, query))
        buf_printf(&printer->text, "%zu", printer->row_limit);
    else if (query->limit != NULL)
        print_expr(printer, query->limit);
    else
        print_text(printer, printer->dialect == DIALECT_SQLITE ? "-1" : "9223372036854775807");
}

static void print_paging(struct printer *printer, const struct sql_query *query)
{
    bool limits = query->limit != NULL || needs_row_limit(printer, query);
    if (uses_top(printer, query) || (!limits && query->offset == NULL))
        return;
    if (query->with_ties || printer->dialect == DIALECT_SQLSERVER ||
        printer->dialect == DIALECT_GENERIC) {
        print_clause(printer, " OFFSET ", query->offset, " ROWS");
        if (limits) {
            print_text(printer, " FETCH NEXT ");
            print_count(printer, query);
            print_text(printer, query->percent ? " PERCENT" : "");
            print_text(printer, query->with_ties ? " ROWS WITH TIES" : " ROWS ONLY");
        }
        return;
    }
    if (limits || printer->dialect != DIALECT_POSTGRESQL) {
        print_text(printer, " LIMIT ");
        print_count(printer, query);
    }
    print_clause(printer, " OFFSET ", query->offset, "");
}

void print_query(struct printer *printer, const struct sql_query *query)
{
    bool names_outputs = printer->names_outputs;
    printer->names_outputs = false;
    print_with(printer, query);
    (query->kind == QUERY_SELECT ? print_select : print_operands)(printer, query);
    /* Within a larger expression, Oracle's MySQL does not recognise one that it grouped by. */
    printer->names_outputs =
        printer->dialect == DIALECT_MYSQL && (query->group.count > 0 || query->distinct);
    print_order(printer, " ORDER BY ", query->order, true);
    print_paging(printer, query);
    if (query->option_words != NULL)
        buf_printf(&printer->text, " %s", query->option_words);
    printer->names_outputs = names_outputs;
}

static bool print_statement(struct printer *printer, const struct sql_statement *statement,
                            struct error *err)
{
    printer->dialect = statement->dialect;
    printer->statement = statement->query;
    print_query(printer, statement->query);
    print_piece(printer, NULL);
    if (printer->text.failed)
        return fail_memory(err);
    return !print_gave_up(printer) ||
           fail(err, ERROR_INVALID_REQUEST,
                "The query is too long once its stars and aliases are written out. Simplify it.");
}

bool sql_print_scoped(const struct sql_statement *statement, size_t row_limit, struct arena *arena,
                      const struct sql_piece **pieces_out, struct error *err)
{
    struct printer printer = { .text = { .arena = arena },
                               .scopes = true,
                               .row_limit = row_limit,
                               .hazard = sql_find_hazard(statement) };
    if (printer.hazard != HAZARD_NONE &&
        (printer.shortcuts = sql_find_shortcuts(statement, arena)) == NULL)
        return fail_memory(err);
    if (!print_statement(&printer, statement, err))
        return false;
    *pieces_out = printer.pieces;
    return true;
}

bool sql_print_plain(const struct sql_statement *statement, struct arena *arena,
                     const char **text_out, struct error *err)
{
    return sql_print_exact(statement, NULL, arena, text_out, err);
}

bool sql_print_exact(const struct sql_statement *statement, struct sql_amounts *amounts,
                     struct arena *arena, const char **text_out, struct error *err)
{
    struct printer printer = { .text = { .arena = arena }, .amounts = amounts };
    if (!print_statement(&printer, statement, err))
        return false;
    *text_out = printer.pieces[0].text;
    return true;
}
