/* The input is a query. It meets the gate, the printers and the checks in every dialect, and is
 * then tried as the final query of a stitch. */
#include "site.h"

#include "data/stitched_state.h"
#include "sql/check.h"
#include "sql/print.h"
#include "sql/walk.h"

#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

enum { ROW_LIMIT = 100 };

static const char question[] = "Top 3 people by total revenue in each month, and sales";

static bool check_source(void *context, const struct sql_source *source)
{
    (void)context;
    if (source->kind != SOURCE_TABLE)
        return true;
    require((source->table->connectors & CONNECTOR_QUERY) != 0);
    for (size_t i = 0; i < source->table->column_count; i++)
        require(!source->used[i] || !source->table->columns[i].hidden);
    return true;
}

/* Printing adds names and parentheses, so its text may pass a limit that the input kept to. */
static bool is_past_a_limit(const struct error *err)
{
    return text_matches("*too long*", err->message) ||
           text_matches("*longer than*", err->message) || text_matches("*too deep*", err->message);
}

/* Gives the printed text and moves `*statement` on to what the gate reads in it, or gives NULL. */
static const char *reprint(const struct sql_view *view, const struct sql_statement **statement,
                           struct arena *arena)
{
    const char *printed = "";
    struct error err;
    if (sql_print_plain(*statement, arena, &printed, &err) &&
        sql_gate(view, printed, arena, statement, &err))
        return printed;
    if (is_past_a_limit(&err))
        return NULL;
    fprintf(stderr, "dialect %d: %s\n%s\n", (int)view->language.dialect, printed, err.message);
    fuzz_abort(__FILE__, __LINE__, "what was printed passes the gate");
}

/* The first print may have a star of its own, which the second spells out. */
static void check_reprints(const struct sql_view *view, const struct sql_statement *statement,
                           struct arena *arena)
{
    size_t column_count = statement->query->outputs.count;
    const char *prints[3];
    for (size_t i = 0; i < COUNT_OF(prints); i++)
        if ((prints[i] = reprint(view, &statement, arena)) == NULL)
            return;
    require(statement->query->outputs.count == column_count);
    require_same(prints[1], prints[2]);
}

static int authorize(void *context, int action, const char *table, const char *column,
                     const char *database, const char *view)
{
    (void)context, (void)view;
    if (action == SQLITE_READ && database != NULL)
        require(strcmp(column, "secret") != 0 && strcmp(table, "vault") != 0 &&
                !text_starts_with(table, "sqlite_"));
    return SQLITE_OK;
}

/* The engine has the last word on what the printed text reads, and on where it ends. */
static void check_with_sqlite(const char *text)
{
    sqlite3 *shop = site_open()->shop;
    sqlite3_stmt *prepared;
    const char *rest;
    /* At its first use, such a function declares itself by way of sqlite_master. */
    static bool is_prepared;
    if (!is_prepared) {
        require(sqlite3_exec(shop, "SELECT 1 FROM json_each('1'), json_tree('1')", NULL, NULL,
                             NULL) == SQLITE_OK);
        sqlite3_set_authorizer(shop, authorize, NULL);
        is_prepared = true;
    }
    if (sqlite3_prepare_v2(shop, text, -1, &prepared, &rest) == SQLITE_OK)
        require(*rest == '\0' && sqlite3_stmt_readonly(prepared) &&
                sqlite3_bind_parameter_count(prepared) == 0);
    else
        require(!text_starts_with(sqlite3_errmsg(shop), "unrecognized token"));
    sqlite3_finalize(prepared);
}

static void check_scoped(const struct sql_statement *statement, struct arena *arena)
{
    const struct sql_piece *piece;
    struct error err;
    if (!sql_print_scoped(statement, ROW_LIMIT, arena, &piece, &err)) {
        require(is_error(&err, ERROR_INVALID_REQUEST));
        return;
    }
    struct buf text = { .arena = arena };
    do
        buf_add(&text, piece->text);
    while (piece++->table != NULL);
    require(is_clean(buf_text(&text)));
    if (statement->dialect == DIALECT_SQLITE)
        check_with_sqlite(text.bytes);
}

static void run_checks(const struct sql_view *view, const struct sql_statement *statement,
                       size_t row_count, struct arena *arena)
{
    static void (*const checks[])(const struct sql_check *, struct buf *) = {
        sql_check_zero_rows, sql_check_many_rows,    sql_check_limit,
        sql_check_finite,    sql_check_window_order, sql_check_partition,
        sql_check_metrics,   sql_check_joins,        sql_check_fan_out,
    };
    struct db_rows rows = { .column_count = statement->query->outputs.count, .count = row_count };
    rows.more = row_count == 3;
    rows.values = arena_array(arena, rows.count * rows.column_count, sizeof *rows.values);
    struct sql_check check = { .statement = statement,
                               .view = view,
                               .semantics = data_schema(site_open()->access.data)->semantics,
                               .rows = &rows,
                               .question_text = question,
                               .arena = arena };
    require(phrase_split(arena, question, &check.question));
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct buf message = { .arena = arena };
        checks[i](&check, &message);
        require(is_clean(buf_text(&message)));
    }
    bool is_golden;
    struct error err;
    require(sql_check_golden(&check, &is_golden, &err));
}

static void try_dialect(enum sql_dialect dialect, const char *text, struct arena *arena)
{
    struct sql_view view;
    const struct sql_statement *statement;
    struct error err;
    require(query_view(&site_open()->access, 0, arena, &view, &err));
    view.language.dialect = dialect;
    if (!sql_gate(&view, text, arena, &statement, &err)) {
        require(is_error(&err, ERROR_INVALID_REQUEST));
        return;
    }
    sql_walk_query(&(struct sql_visitor){ .source = check_source }, statement->query);
    check_reprints(&view, statement, arena);
    check_scoped(statement, arena);
    run_checks(&view, statement, strlen(text) % 4, arena);
}

static void try_stitched(const char *text, struct arena *arena)
{
    static const struct part_text parts[] = {
        { "people", "shop", "SELECT id, name, card FROM people" },
        { "tickets", "desk", "SELECT * FROM tickets" },
    };
    struct query query;
    struct error err;
    if (!stitched_check(&site_open()->access, parts, COUNT_OF(parts), text, arena, &query, &err)) {
        require(is_error(&err, ERROR_INVALID_REQUEST));
        return;
    }
    struct sql_amounts *amounts = sql_find_amounts(query.statement, arena);
    const struct sql_links *links = &query.stitched->links;
    const char *printed;
    require(amounts != NULL && sql_print_exact(query.statement, amounts, arena, &printed, &err));
    for (size_t i = 0; i < 2 * links->count; i++)
        require(sql_print_exact(links->items[i / 2].sides[i % 2].probe, amounts, arena, &printed,
                                &err));
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    const char *text = arena_copy(arena, bytes, size);
    for (enum sql_dialect dialect = DIALECT_SQLITE; dialect <= DIALECT_GENERIC; dialect++)
        try_dialect(dialect, text, arena);
    if (strstr(text, "tickets") != NULL)
        try_stitched(text, arena);
}
