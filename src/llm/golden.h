/* The provider with no model. It answers golden questions alone, through the model's own tools.
 * It keeps no state: the tool loop's messages say how far an answer has come. Arenas own all
 * results, and a function that gives a bare `bool` fails only for lack of memory. */
#ifndef LLM_GOLDEN_H
#define LLM_GOLDEN_H

#include "llm/attempt.h"

extern const struct llm_provider golden_provider;

enum { GOLDEN_MOST_OFFERED = 4 };

struct golden_entry {
    const struct golden *golden;
    const char *connection;
};

struct golden_match {
    struct golden_entry same; /* with a NULL `golden` unless exactly one is the question */
    struct golden_entry nearest[GOLDEN_MOST_OFFERED];
    size_t nearest_count; /* without `same`, 0 only if the caller has no golden question */
};

MUST_CHECK bool golden_match(const struct llm_question *question, struct arena *arena,
                             struct golden_match *match_out, struct error *err);

/* A result as the user was given it, which may be more than a model would be. */
struct golden_result {
    struct json_object *data;
    struct json_object *columns, *rows;
    size_t column_count, row_count;
    bool truncated;   /* the query has more rows */
    size_t *labels;   /* the columns that say what a row is about */
    size_t *measures; /* the numeric columns that say how much */
    size_t label_count, measure_count;
    bool has_key; /* a label is an id, so the rows are records rather than totals */
};

/* Borrows the data of a `result` event. */
MUST_CHECK bool golden_result_read(struct json_object *data, struct arena *arena,
                                   struct golden_result *result_out);

const char *golden_column_name(const struct golden_result *result, size_t column);

/* A value as its JSON spells it, without quotes; NULL for NULL. */
const char *golden_cell(const struct golden_result *result, size_t row, size_t column);

/* The input for make_chart, or NULL if no chart suits. */
MUST_CHECK bool golden_chart(const struct golden_result *result, const char *title,
                             struct arena *arena, struct json_object **input_out);

/* Appends Markdown that says what the result holds, leaves out and warns of. */
void golden_summary(struct buf *out, const struct golden_result *result);

#endif
