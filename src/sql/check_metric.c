#include "sql/check.h"

#include "sql/inspect.h"
#include "sql/shape.h"
#include "sql/trace.h"

enum { MOST_REPORTED = 3 };

/* A metric as this caller may have it. */
struct formula {
    bool gated, named, reported;
    const struct sql_expr *expr; /* NULL if the gate refuses it */
};

/* A metric's name, or a synonym's. */
struct term {
    struct phrase words;
    const struct meaning *meanings;
    size_t meaning_count;
    struct meaning own; /* a metric's */
};

struct audit {
    const struct sql_check *check;
    struct buf *message;
    struct sql_shapes shapes;
    struct formula *formulas; /* one for each metric */
    struct term *terms;
    size_t term_count, reported;
};

static struct formula *formula_of(struct audit *audit, const struct metric *metric)
{
    const struct sql_check *check = audit->check;
    struct formula *formula = &audit->formulas[metric - check->semantics->metrics];
    if (formula->gated)
        return formula;
    formula->gated = true;
    const struct sql_statement *statement;
    struct error err;
    if (sql_gate(check->view, metric->query, check->arena, &statement, &err))
        formula->expr = statement->query->outputs.items[0].expr;
    else if (err.code != ERROR_INVALID_REQUEST)
        audit->message->failed = true;
    return formula;
}

static bool exists(struct audit *audit, const struct meaning *meaning)
{
    if (meaning->metric != NULL)
        return formula_of(audit, meaning->metric)->expr != NULL;
    const struct sql_view *view = audit->check->view;
    for (size_t i = 0; i < view->table_count; i++)
        if (view->tables[i] == meaning->table)
            return meaning->column == NULL || view->shows(view->context, meaning->column);
    return false;
}

/* Whether the term means anything to this caller. The metric is NULL unless it means just that. */
static bool look_up(struct audit *audit, const struct term *term, const struct metric **metric_out)
{
    size_t count = 0;
    *metric_out = NULL;
    for (size_t i = 0; i < term->meaning_count; i++)
        if (exists(audit, &term->meanings[i]))
            *metric_out = count++ == 0 ? term->meanings[i].metric : NULL;
    return count > 0;
}

/* The number of words in the longest term that starts at `index`, or 0. */
static size_t term_at(struct audit *audit, struct phrase text, size_t index,
                      const struct metric **metric_out)
{
    size_t longest = 0;
    *metric_out = NULL;
    for (size_t i = 0; i < audit->term_count; i++) {
        const struct term *term = &audit->terms[i];
        const struct metric *metric;
        if (term->words.count > longest && phrase_is_at(text, index, term->words) &&
            look_up(audit, term, &metric)) {
            longest = term->words.count;
            *metric_out = metric;
        }
    }
    return longest;
}

static bool gather_terms(struct audit *audit)
{
    const struct semantics *semantics = audit->check->semantics;
    struct arena *arena = audit->check->arena;
    audit->term_count = semantics->metric_count + semantics->synonym_count;
    audit->terms = arena_array(arena, audit->term_count, sizeof *audit->terms);
    audit->formulas = arena_array(arena, semantics->metric_count, sizeof *audit->formulas);
    if (audit->terms == NULL || audit->formulas == NULL)
        return false;
    struct term *term = audit->terms;
    for (size_t i = 0; i < semantics->metric_count; i++, term++) {
        *term = (struct term){ .meanings = &term->own,
                               .meaning_count = 1,
                               .own.metric = &semantics->metrics[i] };
        if (!phrase_split(arena, semantics->metrics[i].name, &term->words))
            return false;
    }
    for (size_t i = 0; i < semantics->synonym_count; i++, term++) {
        const struct synonym *synonym = &semantics->synonyms[i];
        *term =
            (struct term){ .meanings = synonym->meanings, .meaning_count = synonym->meaning_count };
        if (!phrase_split(arena, synonym->term, &term->words))
            return false;
    }
    return true;
}

/* The metric that an output's alias names, as in net_revenue or total_net_revenue; or NULL. */
static const struct metric *metric_of_alias(struct audit *audit, const struct sql_output *output)
{
    static const struct phrase_word total = { "total", sizeof "total" - 1, 0 };
    const struct column *copied = output->origin.column;
    if (output->name.text == NULL ||
        (copied != NULL && text_same_nocase(output->name.text, copied->db->name)))
        return NULL;
    struct phrase alias;
    if (!phrase_split(audit->check->arena, output->name.text, &alias)) {
        audit->message->failed = true;
        return NULL;
    }
    const struct metric *metric;
    if (term_at(audit, alias, 0, &metric) == alias.count)
        return metric;
    bool totalled = alias.count > 1 && phrase_same_word(&alias.words[0], &total) &&
                    term_at(audit, alias, 1, &metric) == alias.count - 1;
    return totalled ? metric : NULL;
}

struct hunt {
    struct sql_shapes *shapes;
    size_t shape;
    bool found;
};

static bool hunt_in(void *context, const struct sql_expr *expr)
{
    struct hunt *hunt = context;
    hunt->found = hunt->found ||
                  sql_expr_shape(hunt->shapes, expr, LIKENESS_FORMULA) == hunt->shape ||
                  sql_expr_shape(hunt->shapes, expr, LIKENESS_ANY_ROWS) == hunt->shape;
    return !hunt->found;
}

static bool is_summary(const struct sql_expr *expr)
{
    return expr->kind == EXPR_CALL && expr->call->function->kind == FUNCTION_AGGREGATE;
}

/* In a plain listing, each row's own SUM(x) is x. */
static struct hunt hunt_for(struct audit *audit, const struct metric *metric)
{
    const struct sql_expr *expr = formula_of(audit, metric)->expr;
    if (sql_calls_any(expr, "SUM,AVG,MIN,MAX,") && expr->call->filter == NULL &&
        expr->args.count == 1 && !sql_holds(audit->check->statement->query, is_summary))
        expr = expr->args.items[0];
    return (struct hunt){ .shapes = &audit->shapes,
                          .shape = sql_expr_shape(&audit->shapes, expr, LIKENESS_FORMULA) };
}

static void report(struct audit *audit, const struct metric *metric, const char *alias)
{
    struct formula *formula = formula_of(audit, metric);
    if (formula->reported)
        return;
    formula->reported = true;
    if (audit->reported++ > 0)
        buf_add_char(audit->message, ' ');
    buf_printf(audit->message, "%s is defined as %s on %s, but ", metric->name, metric->expression,
               metric->table->title);
    if (alias != NULL)
        buf_printf(audit->message, "the column %s is calculated another way.", alias);
    else
        buf_add(audit->message, "this query does not calculate it that way.");
}

/* A column of the result must itself come from the metric that it is named after. */
static void check_result_columns(struct audit *audit)
{
    const struct sql_query *query = audit->check->statement->query;
    struct hunt hunt;
    struct sql_trace trace = { .visit = hunt_in, .context = &hunt };
    for (size_t i = 0; i < query->outputs.count && audit->reported < MOST_REPORTED; i++) {
        const struct metric *metric = metric_of_alias(audit, &query->outputs.items[i]);
        if (metric == NULL || formula_of(audit, metric)->reported || trace.gave_up)
            continue;
        hunt = hunt_for(audit, metric);
        sql_trace_output(&trace, query, i);
        if (!hunt.found && !trace.gave_up)
            report(audit, metric, query->outputs.items[i].name.text);
    }
}

static bool note_aliases(void *context, const struct sql_query *query)
{
    struct audit *audit = context;
    for (size_t i = 0; i < query->outputs.count; i++) {
        const struct metric *metric = metric_of_alias(audit, &query->outputs.items[i]);
        if (metric != NULL)
            formula_of(audit, metric)->named = true;
    }
    return true;
}

static void note_question(struct audit *audit)
{
    struct phrase question = audit->check->question;
    for (size_t at = 0; at < question.count;) {
        const struct metric *metric;
        size_t length = term_at(audit, question, at, &metric);
        if (metric != NULL)
            formula_of(audit, metric)->named = true;
        at += length > 0 ? length : 1;
    }
}

struct reading {
    const struct sql_query *query;
    const struct table *table;
    const struct column *column; /* NULL for the table alone */
    bool found;
};

static bool find_reading(void *context, const struct sql_source *source)
{
    struct reading *r = context;
    if (source->kind == SOURCE_TABLE && source->table == r->table)
        r->found |= r->column == NULL || source->used[r->column - r->table->columns];
    return !r->found;
}

static bool find_formula_column(void *context, const struct sql_expr *expr)
{
    struct reading *r = context;
    if (expr->kind == EXPR_COLUMN && expr->reference->origin.column != NULL) {
        r->table = expr->reference->origin.source->table;
        r->column = expr->reference->origin.column;
        sql_walk_query(&(struct sql_visitor){ .source = find_reading, .context = r }, r->query);
    }
    return !r->found;
}

static bool is_miscalculated(struct audit *audit, const struct metric *metric)
{
    const struct sql_query *query = audit->check->statement->query;
    struct reading reading = { .query = query };
    /* A look at other columns, on the way to an answer, does not claim to be one. */
    if (!sql_holds(query, is_summary)) {
        sql_walk_expr(&(struct sql_visitor){ .expr = find_formula_column, .context = &reading },
                      formula_of(audit, metric)->expr);
        if (!reading.found)
            return false;
    }
    struct hunt hunt = hunt_for(audit, metric);
    sql_walk_query(&(struct sql_visitor){ .expr = hunt_in, .context = &hunt }, query);
    /* COUNT(*) has one shape on every table. */
    reading = (struct reading){ .table = metric->table };
    sql_walk_query(&(struct sql_visitor){ .source = find_reading, .context = &reading }, query);
    return !hunt.found || !reading.found;
}

void sql_check_metrics(const struct sql_check *check, struct buf *message)
{
    const struct semantics *semantics = check->semantics;
    struct audit audit = {
        .check = check,
        .message = message,
        .shapes = { .arena = check->arena, .dialect = check->statement->dialect },
    };
    if (semantics->metric_count == 0)
        return;
    if (!gather_terms(&audit)) {
        message->failed = true;
        return;
    }
    check_result_columns(&audit);
    note_question(&audit);
    sql_walk_query(&(struct sql_visitor){ .query = note_aliases, .context = &audit },
                   check->statement->query);
    for (size_t i = 0; i < semantics->metric_count && audit.reported < MOST_REPORTED; i++)
        if (audit.formulas[i].named && is_miscalculated(&audit, &semantics->metrics[i]))
            report(&audit, &semantics->metrics[i], NULL);
    message->failed |= audit.shapes.failed;
}
