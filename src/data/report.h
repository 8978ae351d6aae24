/* A gated query as people and the model get it: run within the caps, reviewed, and spelled as the
 * data of the `result` event. Safe in any thread. */
#ifndef DATA_REPORT_H
#define DATA_REPORT_H

#include "base/js.h"
#include "data/review.h"

/* For all of a result's values together. */
#define REPORT_BYTE_CAP (2 * MIB)
#define EXPORT_BYTE_CAP (32 * MIB)

struct report {
    struct query_result result;
    struct query_warning *warnings; /* the review's, then those of caps and masks */
    size_t warning_count;
    bool verified;
    bool decrypted; /* it has values of an encrypted column, masked or not */
};

/* The names of the connections where the access has a table to query; the arena owns the list. */
MUST_CHECK bool report_connections(const struct data_access *access, struct arena *arena,
                                   struct strings *names_out, struct error *err);

/* The one of those connections that the outside text `connection` names. NULL will do where there
 * is only one. Any other name is ERROR_INVALID_REQUEST. */
MUST_CHECK bool report_find_connection(const struct data_access *access, const char *connection,
                                       struct arena *arena, size_t *index_out, struct error *err);

/* As query_check(), in the connection that report_find_connection() finds. */
MUST_CHECK bool report_check(const struct data_access *access, const char *connection,
                             const char *text, struct arena *arena, struct query *query_out,
                             struct error *err);

/* Runs the query within row-cap and REPORT_BYTE_CAP. The arena owns the result. */
MUST_CHECK bool report_run(const struct query *query, struct arena *arena,
                           struct query_result *result_out, struct error *err);

/* Runs it whole, stitched or not, or fails with ERROR_TOO_LARGE past export-row-cap or
 * EXPORT_BYTE_CAP. */
MUST_CHECK bool report_export(const struct query *query, struct arena *arena,
                              struct query_result *result_out, struct error *err);

/* Finds what there is to say of a result. `question` may be NULL. The arena owns the report. */
MUST_CHECK bool report_make(const struct query *query, const struct query_result *result,
                            const char *question, struct arena *arena, struct report *report_out,
                            struct error *err);

/* report_run() and report_make() in one, for a stitched query. */
MUST_CHECK bool report_stitched(const struct query *query, const char *question,
                                struct arena *arena, struct report *report_out, struct error *err);

/* A new value for the js_ builders. */
struct json_object *report_to_json(const struct report *report, const char *result_id);

/* Whether the `type` of one of its columns is a number's. */
bool report_type_is_number(const char *type);

/* One of its values or names for a table of plain text: on one line, so that none can pass for a
 * row. It borrows from `value` or the arena. NULL without memory. */
const char *report_spell_value(struct arena *arena, struct json_object *value, size_t most_chars);

/* A new value like the borrowed `result`, which shares its parts, with as many of its first `count`
 * rows as print in `size` bytes. If that is not all of them it is `truncated`, and keeps its
 * rowCount. */
struct json_object *report_with_first_rows(struct json_object *result, size_t count, size_t size);

#endif
