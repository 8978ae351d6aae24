#include "data/review.h"

#include "data/nearest.h"
#include "data/source.h"
#include "sql/check.h"

/* In the order in which they are shown: what makes a number wrong comes first. */
static const struct {
    const char *code;
    void (*run)(const struct sql_check *check, struct buf *message);
} checks[] = {
    { "zero-rows", sql_check_zero_rows },         { "fan-out", sql_check_fan_out },
    { "undeclared-join", sql_check_joins },       { "metric-mismatch", sql_check_metrics },
    { "missing-partition", sql_check_partition }, { "unordered-window", sql_check_window_order },
    { "not-finite", sql_check_finite },           { "many-rows", sql_check_many_rows },
    { "limit-reached", sql_check_limit },
};

/* Where a person approves each query, no other may read rows for the model. */
static bool may_look_up(const struct query *query)
{
    return !data_config(query->access->data)->sql.needs_approval;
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
        .question_text = question != NULL ? question : "",
        .arena = arena,
    };
    struct query_warning *warnings = arena_array(arena, COUNT_OF(checks), sizeof *warnings);
    if (warnings == NULL || !phrase_split(arena, check.question_text, &check.question))
        return fail_memory(err);
    if (!query_view(query->access, query->connection, arena, &view, err))
        return false;

    *review_out = (struct query_review){ .warnings = warnings };
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        struct buf message = { .arena = arena };
        checks[i].run(&check, &message);
        if (checks[i].run == sql_check_zero_rows && message.size > 0 && may_look_up(query))
            nearest_explain(query, &message);
        if (message.failed)
            return fail_memory(err);
        if (message.size > 0)
            warnings[review_out->warning_count++] =
                (struct query_warning){ checks[i].code, buf_text(&message) };
    }
    return sql_check_golden(&check, &review_out->verified, err);
}
