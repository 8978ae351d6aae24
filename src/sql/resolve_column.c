/* Finds what a column's name stands for. What the caller cannot see is never a candidate, not even
 * for a suggestion, so it reads exactly as what does not exist. */
#include "base/buf.h"
#include "sql/resolver.h"

enum { LISTED_BYTES = 240 };

size_t source_width(const struct sql_source *source)
{
    return source->table != NULL ? source->table->column_count : source->columns.count;
}

struct field source_field(const struct resolver *resolver, struct sql_source *source, size_t index)
{
    struct field field = { .source = source, .index = index };
    if (source->table == NULL)
        field.name = source->columns.items[index].name.text;
    else if (resolver->view->shows(resolver->view->context, &source->table->columns[index]))
        field.name = source->table->columns[index].db->name;
    return field;
}

size_t field_find(const struct resolver *resolver, const struct level *level, struct sql_name name,
                  enum match match, const struct field **field_out)
{
    size_t count = 0;
    for (size_t i = level->first_field; i < level->field_count; i++) {
        if (name_is(resolver, name, level->fields[i].name, match)) {
            *field_out = &level->fields[i];
            count++;
        }
    }
    return count;
}

static bool read_merged(struct resolver *resolver, const struct field *field, bool correlated,
                        struct sql_expr *expr)
{
    static const struct sql_function coalesce = { .name = "COALESCE", .kind = FUNCTION_SCALAR };
    size_t count = 0;
    for (const struct field *part = field; part != NULL; part = part->fallback)
        count++;
    struct sql_expr *call = expr_new(resolver, EXPR_CALL, expr->at, count);
    if (call == NULL || !count_columns(resolver, count, expr->at))
        return false;
    for (size_t i = 0; field != NULL; field = field->fallback) {
        struct field part = { field->name, field->source, field->index, NULL };
        if (!field_read(resolver, &part, correlated, call->args.items[i++]))
            return false;
    }
    expr->kind = EXPR_CALL;
    expr->args = call->args;
    expr->call = arena_alloc(resolver->arena, sizeof *expr->call);
    if (expr->call == NULL)
        return fail_memory(resolver->err);
    expr->call->function = &coalesce;
    return true;
}

bool field_read(struct resolver *resolver, const struct field *field, bool correlated,
                struct sql_expr *expr)
{
    if (field->fallback != NULL)
        return read_merged(resolver, field, correlated, expr);
    if (expr->kind != EXPR_COLUMN) {
        expr->kind = EXPR_COLUMN;
        expr->reference = arena_alloc(resolver->arena, sizeof *expr->reference);
        if (expr->reference == NULL)
            return fail_memory(resolver->err);
    }
    struct sql_reference *reference = expr->reference;
    struct sql_source *source = field->source;
    reference->column.text = field->name;
    reference->source = source;
    reference->index = field->index;
    reference->correlated = correlated;
    if (source->table == NULL) {
        reference->origin = source->columns.items[field->index].origin;
    } else {
        reference->origin = (struct sql_origin){ source, &source->table->columns[field->index] };
        source->used[field->index] = true;
    }
    return true;
}

bool resolve_output(struct resolver *resolver, const struct sql_query *query, size_t index,
                    struct sql_expr *expr)
{
    expr->kind = EXPR_OUTPUT;
    expr->words = NULL;
    expr->output.query = query;
    expr->output.index = index;
    return forbid_encrypted(resolver, query->outputs.items[index].origin, expr->at);
}

static bool is_same_column(const struct sql_expr *a, const struct sql_expr *b)
{
    return a != NULL && b != NULL && a->kind == EXPR_COLUMN && b->kind == EXPR_COLUMN &&
           a->reference->source == b->reference->source &&
           a->reference->index == b->reference->index;
}

bool resolve_alias(struct resolver *resolver, const struct sql_query *query, struct sql_expr *expr)
{
    const struct sql_output *items = query->outputs.items, *found = NULL;
    struct sql_name name = expr->reference->column;
    /* SQLite takes the first alias that was written, before any column that only has the name. */
    for (size_t i = 0; resolver->dialect == DIALECT_SQLITE && i < query->outputs.count; i++)
        if (items[i].name.at != 0 && name_is(resolver, name, items[i].name.text, MATCH_COLUMN))
            return resolve_output(resolver, query, i, expr);
    for (size_t i = 0; i < query->outputs.count; i++) {
        if (!name_is(resolver, name, items[i].name.text, MATCH_COLUMN))
            continue;
        if (found == NULL)
            found = &items[i];
        else if (resolver->dialect != DIALECT_SQLITE && !is_same_column(found->expr, items[i].expr))
            return refuse(resolver, name.at,
                          "the select list has two columns named \"%.64s\". Give them aliases.",
                          name.text);
    }
    return found == NULL || resolve_output(resolver, query, (size_t)(found - items), expr);
}

struct suggestions {
    struct text_nearest nearest;
    struct buf list;
};

static void suggest(struct suggestions *suggestions, const char *name)
{
    if (name == NULL)
        return;
    text_nearest_offer(&suggestions->nearest, name);
    if (suggestions->list.size < LISTED_BYTES) {
        buf_printf(&suggestions->list, "%s%s", suggestions->list.size > 0 ? ", " : "", name);
        if (suggestions->list.size >= LISTED_BYTES)
            buf_add(&suggestions->list, "..");
    }
}

static bool refuse_column(struct resolver *resolver, const struct sql_reference *reference,
                          const struct suggestions *suggestions)
{
    struct buf reason = { .arena = resolver->arena };
    buf_printf(&reason, "there is no column \"%.64s\"", reference->column.text);
    if (reference->table.text != NULL)
        buf_printf(&reason, " in %.64s", reference->table.text);
    if (suggestions->nearest.best != NULL)
        buf_printf(&reason, ". Did you mean \"%s\"?", suggestions->nearest.best);
    else if (suggestions->list.size > 0)
        buf_printf(&reason, ". The columns in reach are %s.", suggestions->list.bytes);
    else
        buf_add(&reason, ". No table is in reach here.");
    if (suggestions->nearest.best == NULL && reference->column.quoted &&
        reference->table.text == NULL)
        buf_add(&reason, " A text value goes in single quotes.");
    if (reason.failed || suggestions->list.failed)
        return fail_memory(resolver->err);
    return refuse(resolver, reference->column.at, "%s", reason.bytes);
}

static struct suggestions start_suggestions(struct resolver *resolver, struct sql_name typed)
{
    return (struct suggestions){ { .typed = typed.text }, { .arena = resolver->arena } };
}

static bool resolve_qualified(struct resolver *resolver, const struct level *level,
                              struct sql_expr *expr)
{
    static const enum match matches[] = { MATCH_COLUMN, MATCH_LOOSELY };
    const struct sql_reference *reference = expr->reference;
    struct sql_source *source;
    bool correlated;
    if (!name_find_source(resolver, level, reference, &source, &correlated))
        return false;
    for (size_t m = 0; m < COUNT_OF(matches); m++) {
        struct field found = { 0 };
        for (size_t i = 0; i < source_width(source); i++) {
            struct field field = source_field(resolver, source, i);
            if (field.name == NULL || !name_is(resolver, reference->column, field.name, matches[m]))
                continue;
            if (found.name != NULL)
                return refuse(resolver, expr->at,
                              "%.64s has two columns named \"%s\". Give them aliases.",
                              reference->table.text, field.name);
            found = field;
        }
        if (found.name != NULL)
            return field_read(resolver, &found, correlated, expr);
    }
    struct suggestions suggestions = start_suggestions(resolver, reference->column);
    for (size_t i = 0; i < source_width(source); i++)
        suggest(&suggestions, source_field(resolver, source, i).name);
    return refuse_column(resolver, reference, &suggestions);
}

/* On PostgreSQL the alias of a function with one column also stands for that column. */
static bool read_function(struct resolver *resolver, const struct level *level, bool correlated,
                          struct sql_expr *expr)
{
    for (size_t i = level->first_source; i < level->source_count; i++) {
        struct sql_source *source = level->sources[i];
        if (source->kind == SOURCE_FUNCTION && source->columns.count == 1 &&
            name_is(resolver, expr->reference->column, source->alias.text, MATCH_COLUMN)) {
            struct field field = source_field(resolver, source, 0);
            return field_read(resolver, &field, correlated, expr);
        }
    }
    return true;
}

static bool is_resolved(const struct sql_expr *expr)
{
    return expr->kind != EXPR_COLUMN || expr->reference->source != NULL;
}

/* The other engines know no alias inside an expression, so there any column in reach comes first.
 */
static bool engine_reads_aliases(const struct resolver *resolver)
{
    return resolver->dialect == DIALECT_SQLITE || sql_is_mysql(resolver->dialect);
}

/* Succeeds without changing `expr` if the level has nothing of that name. */
static bool try_level(struct resolver *resolver, const struct level *level, bool correlated,
                      enum match match, struct sql_expr *expr)
{
    struct sql_name name = expr->reference->column;
    const struct field *field = NULL;
    size_t count = field_find(resolver, level, name, match, &field);
    bool column_wins = count == 1 && (level->aliases != ALIASES_AFTER_GROUPS ||
                                      is_grouped_by(level->query, field->source, field->index));
    bool alias_may_win = !correlated && level->aliases != ALIASES_NEVER && !column_wins &&
                         engine_reads_aliases(resolver) &&
                         (count < 2 || sql_is_mysql(resolver->dialect));
    if (alias_may_win && !resolve_alias(resolver, level->query, expr))
        return false;
    if (is_resolved(expr))
        return true;
    if (count > 1)
        return refuse(resolver, name.at,
                      "more than one table here has a column \"%s\". Put its table or alias before "
                      "it.",
                      field->name);
    if (count == 1)
        return field_read(resolver, field, correlated, expr);
    return resolver->dialect != DIALECT_POSTGRESQL ||
           read_function(resolver, level, correlated, expr);
}

bool resolve_column(struct resolver *resolver, const struct level *level, struct sql_expr *expr)
{
    if (expr->reference->table.text != NULL)
        return resolve_qualified(resolver, level, expr);
    struct sql_outputs outputs = level->query->outputs;
    for (int loosely = 0; loosely < 2; loosely++) {
        for (const struct level *at = level; at != NULL; at = at->outer) {
            if (!try_level(resolver, at, at != level, loosely ? MATCH_LOOSELY : MATCH_COLUMN, expr))
                return false;
            if (is_resolved(expr))
                return true;
        }
        if (level->aliases != ALIASES_NEVER && !resolve_alias(resolver, level->query, expr))
            return false;
        if (is_resolved(expr))
            return true;
    }
    struct sql_name typed = expr->reference->column;
    struct suggestions suggestions = start_suggestions(resolver, typed);
    for (size_t i = 0; i < outputs.count; i++) {
        const struct sql_output *output = &outputs.items[i];
        if (level->aliases != ALIASES_NEVER)
            suggest(&suggestions, output->name.text);
        else if (output->name.text != NULL && output->expr != expr && output->name.at != 0 &&
                 text_same_nocase(output->name.text, typed.text))
            return refuse(resolver, typed.at,
                          "\"%.64s\" is an alias of this select list, which cannot be used here. "
                          "Repeat its expression, or select from a subquery.",
                          typed.text);
    }
    for (const struct level *at = level; at != NULL; at = at->outer)
        for (size_t i = at->first_field; i < at->field_count; i++)
            suggest(&suggestions, at->fields[i].name);
    return refuse_column(resolver, expr->reference, &suggestions);
}
