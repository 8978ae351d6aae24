/* Prints a FROM clause, with each table as the subquery that its scope goes into. */
#include "sql/printer.h"

#include <string.h>

/* PostgreSQL takes a list of names for a function's columns. Elsewhere they keep their own. */
static void print_function_column(struct printer *printer, const struct sql_source *source,
                                  size_t index)
{
    const char *names = source->call->call->function->columns;
    if (printer->dialect == DIALECT_POSTGRESQL || names == NULL) {
        buf_printf(&printer->text, "c%zu", index);
        return;
    }
    for (; index > 0 && strchr(names, ',') != NULL; index--)
        names = strchr(names, ',') + 1;
    const char *name = arena_copy(printer->text.arena, names, strcspn(names, ","));
    printer->text.failed |= name == NULL;
    print_name(printer, name != NULL ? name : "");
}

void print_source_column(struct printer *printer, const struct sql_source *source, size_t index)
{
    if (source->kind == SOURCE_TABLE)
        print_name(printer, source->table->db->columns[index].name);
    else if (source->kind == SOURCE_FUNCTION)
        print_function_column(printer, source, index);
    else
        print_output_name(printer, source->cte != NULL ? source->cte->query : source->query, index);
}

static void print_table_name(struct printer *printer, const struct db_table *table)
{
    if (table->schema[0] != '\0') {
        print_name(printer, table->schema);
        print_text(printer, ".");
    }
    print_name(printer, table->name);
}

/* Oracle, which the generic dialect may meet, takes no AS before a table's alias. */
static const char *before_alias(const struct printer *printer)
{
    return printer->dialect == DIALECT_GENERIC ? " " : " AS ";
}

static void print_used_columns(struct printer *printer, const struct sql_source *source)
{
    size_t count = 0;
    for (size_t i = 0; i < source->table->column_count; i++) {
        if (source->used[i]) {
            print_text(printer, count++ > 0 ? ", " SCOPED_ALIAS "." : SCOPED_ALIAS ".");
            print_source_column(printer, source, i);
        }
    }
    if (count == 0)
        print_text(printer, "1 AS tablechat_row");
}

static void print_shortcuts(struct printer *printer, const struct sql_source *source)
{
    const struct sql_shortcuts *shortcuts = &printer->shortcuts[source->id];
    for (size_t i = 0; i < shortcuts->count; i++) {
        printer->subject = shortcuts->items[i].subject;
        printer->subject_name = source->table->db->columns[shortcuts->items[i].index].name;
        print_text(printer, " AND ");
        print_expr(printer, shortcuts->items[i].test);
    }
    printer->subject = NULL;
}

/* No optimiser merges a subquery that counts its rows, or moves a condition into one. */
static const char *barrier_ending(enum sql_dialect dialect)
{
    switch (dialect) {
    case DIALECT_SQLITE:
        return " LIMIT -1 OFFSET 0";
    case DIALECT_POSTGRESQL:
        return " OFFSET 0";
    case DIALECT_MARIADB:
    case DIALECT_MYSQL:
        return " LIMIT 9223372036854775807";
    case DIALECT_SQLSERVER: /* has its TOP */
        return "";
    default:
        return " OFFSET 0 ROWS";
    }
}

static void print_scoped_table(struct printer *printer, const struct sql_source *source)
{
    bool barrier = sql_needs_barrier(printer->dialect, printer->hazard, source->table);
    print_text(printer, "(SELECT ");
    if (barrier && printer->dialect == DIALECT_SQLSERVER)
        print_text(printer, "TOP (9223372036854775807) ");
    print_used_columns(printer, source);
    print_text(printer, " FROM ");
    print_table_name(printer, source->table->db);
    print_text(printer, before_alias(printer));
    print_text(printer, SCOPED_ALIAS " WHERE 1 = 1");
    print_piece(printer, source->table);
    if (barrier) {
        print_shortcuts(printer, source);
        print_text(printer, barrier_ending(printer->dialect));
    }
    print_text(printer, ")");
}

static void print_function_columns(struct printer *printer, const struct sql_source *source)
{
    if (printer->dialect != DIALECT_POSTGRESQL && source->call->call->function->columns != NULL)
        return;
    for (size_t i = 0; i < source->columns.count; i++) {
        print_text(printer, i == 0 ? " (" : ", ");
        print_function_column(printer, source, i);
    }
    print_text(printer, ")");
}

static void print_join(struct printer *printer, const struct sql_source *join)
{
    static const char *const words[] = {
        [JOIN_COMMA] = ", ",
        [JOIN_CROSS] = " CROSS JOIN ",
        [JOIN_INNER] = " JOIN ",
        [JOIN_LEFT] = " LEFT JOIN ",
        [JOIN_RIGHT] = " RIGHT JOIN ",
        [JOIN_FULL] = " FULL JOIN ",
        [JOIN_CROSS_APPLY] = " CROSS APPLY ",
        [JOIN_OUTER_APPLY] = " OUTER APPLY ",
    };
    /* Except on SQLite, a comma binds more loosely than a JOIN. */
    bool groups_left = join->left->kind == SOURCE_JOIN && join->left->join == JOIN_COMMA &&
                       join->join != JOIN_COMMA && printer->dialect != DIALECT_SQLITE;
    bool groups_right = join->right->kind == SOURCE_JOIN;
    print_text(printer, groups_left ? "(" : "");
    print_source(printer, join->left);
    print_text(printer, groups_left ? ")" : "");
    print_text(printer, words[join->join]);
    print_text(printer, groups_right ? "(" : "");
    print_source(printer, join->right);
    print_text(printer, groups_right ? ")" : "");
    if (join->on != NULL) {
        print_text(printer, " ON ");
        print_expr(printer, join->on);
    }
}

void print_source(struct printer *printer, const struct sql_source *source)
{
    switch (source->kind) {
    case SOURCE_JOIN:
        print_join(printer, source);
        return;
    case SOURCE_TABLE:
        if (printer->scopes)
            print_scoped_table(printer, source);
        else
            print_table_name(printer, source->table->db);
        break;
    case SOURCE_CTE:
        buf_printf(&printer->text, "tablechat_with_%zu", source->cte->id);
        break;
    case SOURCE_QUERY:
        print_text(printer,
                   source->lateral && printer->dialect != DIALECT_SQLSERVER ? "LATERAL (" : "(");
        print_query(printer, source->query);
        print_text(printer, ")");
        break;
    case SOURCE_FUNCTION:
        print_expr(printer, source->call);
        print_text(printer, source->with_ordinality ? " WITH ORDINALITY" : "");
        break;
    }
    buf_printf(&printer->text, "%sr%zu", before_alias(printer), source->id);
    if (source->kind == SOURCE_FUNCTION)
        print_function_columns(printer, source);
}
