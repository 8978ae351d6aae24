#include "data/review.h"

#include "data/nearest.h"
#include "data/source.h"
#include "sql/check.h"

/* In the order in which they are shown: what makes a number wrong comes first. */
static const struct {
    const char *code;
    void (*run)(const struct sql_check *check, struct buf *message);
    bool needs_schema;
} checks[] = {
    { "zero-rows", sql_check_zero_rows, false },
    { "fan-out", sql_check_fan_out, true },
    { "undeclared-join", sql_check_joins, true },
    { "metric-mismatch", sql_check_metrics, true },
    { "missing-partition", sql_check_partition, false },
    { "unordered-window", sql_check_window_order, false },
    { "not-finite", sql_check_finite, false },
    { "many-rows", sql_check_many_rows, false },
    { "limit-reached", sql_check_limit, false },
};

/* Where a person approves each query, no other may read rows for the model. */
static bool may_look_up(const struct query *query)
{
    return !data_config(query->access->data)->sql.needs_approval;
}

/* `query` is NULL for the final statement of a stitched one. */
static bool run_checks(const struct query *query, struct sql_check *check, const char *question,
                       struct query_review *review_out, struct error *err)
{
    struct query_warning *warnings = arena_array(check->arena, COUNT_OF(checks), sizeof *warnings);
    check->question_text = question != NULL ? question : "";
    if (warnings == NULL || !phrase_split(check->arena, check->question_text, &check->question))
        return fail_memory(err);
    *review_out = (struct query_review){ .warnings = warnings };
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct buf message = { .arena = check->arena };
        if (query != NULL || !checks[i].needs_schema)
            checks[i].run(check, &message);
        if (checks[i].run == sql_check_zero_rows && message.size > 0 && query != NULL &&
            may_look_up(query))
            nearest_explain(query, &message);
        if (message.failed)
            return fail_memory(err);
        if (message.size > 0)
            warnings[review_out->warning_count++] =
                (struct query_warning){ checks[i].code, buf_text(&message) };
    }
    return true;
}

bool query_review(const struct query *query, const struct query_result *result,
                  const char *question, struct arena *arena, struct query_review *review_out,
                  struct error *err)
{
    struct sql_view view;
    struct sql_check check = {
        .statement = query->statement,
        .view = &view,
        .semantics = &data_schema(query->access->data)->semantics[query->connection],
        .rows = &result->rows,
        .arena = arena,
    };
    /* The mark would tell the model that it has hit on a query that is withheld from it. */
    bool may_mark = query->access->caller->withheld.count == 0;
    return query_view(query->access, query->connection, arena, &view, err) &&
           run_checks(query, &check, question, review_out, err) &&
           (!may_mark || sql_check_golden(&check, &review_out->verified, err));
}

bool query_review_final(const struct sql_statement *statement, const struct sql_view *view,
                        const struct query_result *result, const char *question,
                        struct arena *arena, struct query_review *review_out, struct error *err)
{
    static const struct semantics none;
    struct sql_check check = { .statement = statement,
                               .view = view,
                               .semantics = &none,
                               .rows = &result->rows,
                               .arena = arena };
    return run_checks(NULL, &check, question, review_out, err);
}
