/* Every operation is in parentheses, so no engine's precedence can change what was checked. */
#include "sql/node.h"
#include "sql/printer.h"

#include <string.h>

/* SQLite takes an unknown "name" for a string only where it is unqualified, which ours never are.
 * Its driver would take a ? between backticks for a parameter. */
void print_name(struct printer *printer, const char *name)
{
    buf_add_quoted(&printer->text, sql_name_quotes(printer->dialect), name);
}

static void print_hex(struct printer *printer, const char *opening, const char *text)
{
    print_text(printer, opening);
    for (; *text != '\0'; text++)
        buf_printf(&printer->text, "%02X", (unsigned char)*text);
    print_text(printer, "'");
}

static void print_escaped(struct printer *printer, const char *text)
{
    print_text(printer, "E'");
    for (; *text != '\0'; text++) {
        if (*text == '\'' || *text == '\\')
            buf_add_char(&printer->text, *text);
        buf_add_char(&printer->text, *text);
    }
    print_text(printer, "'");
}

/* A backslash is spelt so that no setting of the server can make it end the string. */
static void print_string(struct printer *printer, const char *text, const char *charset)
{
    bool has_backslash = strchr(text, '\\') != NULL;
    if (has_backslash && sql_is_mysql(printer->dialect)) {
        print_text(printer, charset);
        print_hex(printer, "X'", text);
    } else if (has_backslash && printer->dialect == DIALECT_POSTGRESQL) {
        print_escaped(printer, text);
    } else {
        print_text(printer, printer->dialect == DIALECT_SQLSERVER ? "N" : "");
        buf_add_quoted(&printer->text, "''", text);
    }
}

/* Wherever an engine takes a number for a position, an output that is a number would be misread. */
static void print_key(struct printer *printer, const struct sql_expr *expr, bool by_position)
{
    if (by_position && expr->kind == EXPR_OUTPUT) {
        buf_printf(&printer->text, "%zu", expr->output.index + 1);
    } else if (by_position && sql_collates_key(printer->dialect, expr)) {
        print_list(printer, "(", expr->args, true);
        buf_printf(&printer->text, " %s)", expr->words);
    } else {
        print_expr(printer, expr);
    }
}

void print_group(struct printer *printer, const char *before, struct sql_list keys)
{
    bool by_position = printer->dialect != DIALECT_SQLSERVER && printer->dialect != DIALECT_GENERIC;
    for (size_t i = 0; i < keys.count; i++) {
        const struct sql_expr *key = keys.items[i];
        print_text(printer, i == 0 ? before : ", ");
        if (!sql_is_key_list(key)) {
            print_key(printer, key, by_position);
            continue;
        }
        buf_printf(&printer->text, "%s(", key->kind == EXPR_CALL ? key->call->function->name : "");
        print_group(printer, "", key->args);
        print_text(printer, ")");
    }
}

void print_list(struct printer *printer, const char *before, struct sql_list list, bool by_position)
{
    for (size_t i = 0; i < list.count; i++) {
        const char *lead = list.items[i]->lead;
        print_text(printer, i == 0 ? before : lead != NULL ? " " : ", ");
        if (lead != NULL)
            buf_printf(&printer->text, "%s ", lead);
        print_key(printer, list.items[i], by_position);
    }
}

void print_order(struct printer *printer, const char *before, struct sql_order order,
                 bool by_position)
{
    for (size_t i = 0; i < order.count; i++) {
        print_text(printer, i == 0 ? before : ", ");
        print_key(printer, order.items[i].expr, by_position);
        if (order.items[i].descending)
            print_text(printer, " DESC");
        if (order.items[i].words != NULL)
            buf_printf(&printer->text, " %s", order.items[i].words);
    }
}

static void print_bound(struct printer *printer, const char *before, struct sql_bound bound)
{
    print_text(printer, before);
    if (bound.offset != NULL) {
        print_expr(printer, bound.offset);
        print_text(printer, " ");
    }
    print_text(printer, bound.words);
}

void print_window(struct printer *printer, const struct sql_window *window)
{
    print_text(printer, "(");
    if (window->base_window != NULL)
        buf_printf(&printer->text, "w%zu", window->base_window->id);
    print_list(printer, " PARTITION BY ", window->partition, false);
    print_order(printer, " ORDER BY ", window->order, false);
    if (window->frame_words != NULL) {
        buf_printf(&printer->text, " %s", window->frame_words);
        print_bound(printer, window->end.words != NULL ? " BETWEEN " : " ", window->start);
        if (window->end.words != NULL)
            print_bound(printer, " AND ", window->end);
    }
    if (window->exclusion_words != NULL)
        buf_printf(&printer->text, " %s", window->exclusion_words);
    print_text(printer, ")");
}

static void print_over(struct printer *printer, const struct sql_window *window)
{
    print_text(printer, " OVER ");
    /* In parentheses the name would ask for a copy, and a window with a frame cannot be copied. */
    if (window->base_window != NULL && window->partition.count == 0 && window->order.count == 0 &&
        window->frame_words == NULL)
        buf_printf(&printer->text, "w%zu", window->base_window->id);
    else
        print_window(printer, window);
}

static void print_call(struct printer *printer, const struct sql_expr *expr)
{
    const struct sql_call *call = expr->call;
    bool names_outputs = printer->names_outputs;
    printer->names_outputs = names_outputs && !sql_is_aggregate(expr) && call->over == NULL;
    print_text(printer, call->function->name);
    print_text(printer, call->distinct ? "(DISTINCT " : "(");
    print_list(printer, "", expr->args, false);
    print_order(printer, " ORDER BY ", call->order, false);
    if (call->separator != NULL) {
        print_text(printer, " SEPARATOR ");
        print_string(printer, call->separator->string, "");
    }
    print_order(printer, ") WITHIN GROUP (ORDER BY ", call->within_group, false);
    if (call->filter != NULL) {
        print_text(printer, ") FILTER (WHERE ");
        print_expr(printer, call->filter);
    }
    print_text(printer, ")");
    if (call->nulls_words != NULL)
        buf_printf(&printer->text, " %s", call->nulls_words);
    if (call->over != NULL)
        print_over(printer, call->over);
    printer->names_outputs = names_outputs;
}

/* SQLite's parser has room for only about 90 open parentheses. */
static bool continues_chain(const struct printer *printer, const struct sql_expr *expr)
{
    return printer->dialect == DIALECT_SQLITE && sql_is_infix(expr->args.items[0], expr->words) &&
           (sql_is_infix(expr, "+") || sql_is_infix(expr, "||"));
}

static void print_operation(struct printer *printer, const struct sql_expr *expr)
{
    (continues_chain(printer, expr) ? print_operation : print_expr)(printer, expr->args.items[0]);
    for (size_t i = 1; i < expr->args.count; i++) {
        const struct sql_expr *arg = expr->args.items[i];
        print_text(printer, " ");
        print_text(printer, arg->lead != NULL ? arg->lead : expr->words);
        print_text(printer, " ");
        print_expr(printer, arg);
    }
}

static void print_column(struct printer *printer, const struct sql_expr *expr)
{
    if (expr == printer->subject) {
        print_text(printer, SCOPED_ALIAS ".");
        print_name(printer, printer->subject_name);
    } else {
        print_text(printer, expr->reference->from_any_row ? "(ARRAY_AGG(" : "");
        buf_printf(&printer->text, "r%zu.", expr->reference->source->id);
        print_source_column(printer, expr->reference->source, expr->reference->index);
        print_text(printer, expr->reference->from_any_row ? "))[1]" : "");
    }
}

static void print_output(struct printer *printer, const struct sql_expr *expr)
{
    const struct sql_expr *meaning = sql_meaning(expr);
    if (meaning == expr || printer->names_outputs)
        print_output_name(printer, expr->output.query, expr->output.index);
    else
        print_expr(printer, meaning);
}

/* The node's words where they are not NULL, with `before` and `after` them. */
static void print_words(struct printer *printer, const char *before, const struct sql_expr *expr,
                        const char *after)
{
    if (expr->words == NULL)
        return;
    print_text(printer, before);
    print_text(printer, expr->words);
    print_text(printer, after);
}

static void print_enclosed(struct printer *printer, const char *opening, struct sql_list list,
                           const char *closing)
{
    print_text(printer, opening);
    print_list(printer, "", list, false);
    print_text(printer, closing);
}

static void print_subscript(struct printer *printer, const struct sql_expr *expr)
{
    /* On an array of two dimensions, (a[1])[2] is not a[1][2]. */
    bool continues = expr->args.items[0]->kind == EXPR_SUBSCRIPT;
    print_text(printer, continues ? "" : "(");
    print_expr(printer, expr->args.items[0]);
    print_text(printer, continues ? "" : ")");
    for (size_t i = 1; i < expr->args.count; i++) {
        print_text(printer, i == 1 ? "[" : ":");
        print_expr(printer, expr->args.items[i]);
    }
    print_text(printer, "]");
}

void print_expr(struct printer *printer, const struct sql_expr *expr)
{
    if (!print_gave_up(printer))
        (printer->amounts != NULL ? print_exact : print_node)(printer, expr);
}

void print_node(struct printer *printer, const struct sql_expr *expr)
{
    switch (expr->kind) {
    case EXPR_NULL:
        print_text(printer, "NULL");
        break;
    case EXPR_BOOLEAN:
    case EXPR_WORDS:
        print_text(printer, expr->words);
        break;
    case EXPR_NUMBER:
        print_words(printer, *expr->words == '-' ? "(" : "", expr, *expr->words == '-' ? ")" : "");
        break;
    case EXPR_STRING:
        print_string(printer, expr->string, "_utf8mb4 ");
        break;
    case EXPR_BYTES:
        if (printer->dialect == DIALECT_SQLSERVER)
            print_words(printer, "0x", expr, "");
        else
            print_words(printer, "X'", expr, "'");
        break;
    case EXPR_TYPED:
        print_words(printer, "", expr, " ");
        print_expr(printer, expr->args.items[0]);
        break;
    case EXPR_INTERVAL:
        print_enclosed(printer, "INTERVAL ", expr->args, "");
        print_words(printer, " ", expr, "");
        break;
    case EXPR_COLUMN:
        print_column(printer, expr);
        break;
    case EXPR_STAR:
        print_text(printer, "*");
        break;
    case EXPR_PREFIX:
        print_words(printer, "(", expr, strcmp(expr->words, "-") == 0 ? "" : " ");
        print_enclosed(printer, "", expr->args, ")");
        break;
    case EXPR_POSTFIX:
        print_enclosed(printer, "(", expr->args, "");
        print_words(printer, " ", expr, ")");
        break;
    case EXPR_INFIX:
        print_text(printer, "(");
        print_operation(printer, expr);
        print_text(printer, ")");
        break;
    case EXPR_ROW:
        print_enclosed(printer, "(", expr->args, ")");
        break;
    case EXPR_CASE:
        print_text(printer, "CASE");
        print_list(printer, " ", expr->args, false);
        print_text(printer, " END");
        break;
    case EXPR_CALL:
        print_call(printer, expr);
        break;
    case EXPR_SUBQUERY:
        print_words(printer, "", expr, " ");
        print_text(printer, "(");
        print_query(printer, expr->query);
        print_text(printer, ")");
        break;
    case EXPR_ARRAY:
        print_enclosed(printer, "ARRAY[", expr->args, "]");
        break;
    case EXPR_SUBSCRIPT:
        print_subscript(printer, expr);
        break;
    case EXPR_OUTPUT:
        print_output(printer, expr);
        break;
    }
}
