#include "data/report.h"

#include "base/buf.h"
#include "data/source.h"
#include "data/stitched.h"

bool report_run(const struct query *query, struct arena *arena, struct query_result *result_out,
                struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.row_cap;
    return query_run(query, row_cap, REPORT_BYTE_CAP, arena, result_out, err);
}

bool report_export(const struct query *query, struct arena *arena, struct query_result *result_out,
                   struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.export_row_cap;
    if (!(query->stitched != NULL
              ? stitched_run(query, row_cap, EXPORT_BYTE_CAP, NULL, arena, result_out, NULL, err)
              : query_run(query, row_cap, EXPORT_BYTE_CAP, arena, result_out, err)))
        return false;
    if (result_out->hit_byte_cap)
        return fail(err, ERROR_TOO_LARGE,
                    "The result is over %zu MiB, the most that an export holds. Ask for fewer "
                    "rows or columns.",
                    EXPORT_BYTE_CAP / MIB);
    if (result_out->rows.more)
        return fail(err, ERROR_TOO_LARGE,
                    "The result has more than %zu row%s, the most that an export holds "
                    "(export-row-cap). Ask for fewer rows.",
                    row_cap, text_plural(row_cap));
    return true;
}

/* `message` may be NULL for lack of memory. */
static bool warn(struct report *report, struct arena *arena, const char *code, const char *message)
{
    struct query_warning *warnings =
        arena_extend(arena, report->warnings, report->warning_count, sizeof *warnings);
    if (warnings == NULL || message == NULL)
        return false;
    warnings[report->warning_count++] = (struct query_warning){ code, message };
    report->warnings = warnings;
    return true;
}

static bool warn_of_masks(struct report *report, struct arena *arena)
{
    const struct query_result *result = &report->result;
    struct buf masked = { .arena = arena };
    for (size_t i = 0; i < result->rows.column_count; i++)
        if (result->columns[i].masked)
            buf_printf(&masked, "%s\"%s\"", masked.size == 0 ? "Masked for this user: " : ", ",
                       result->columns[i].name);
    if (masked.size == 0)
        return !masked.failed;
    buf_add(&masked, ". These are not the stored values.");
    return warn(report, arena, "masked", buf_text(&masked));
}

static bool warn_of_gaps(struct report *report, struct arena *arena)
{
    const struct query_result *result = &report->result;
    if (result->hit_byte_cap &&
        !warn(report, arena, "byte-cap",
              arena_printf(arena, "The result stops after %zu row%s, at the cap of %zu MiB.",
                           result->rows.count, text_plural(result->rows.count),
                           REPORT_BYTE_CAP / MIB)))
        return false;
    return result->unreadable == 0 ||
           warn(report, arena, "unreadable",
                arena_printf(arena, "Redacted: %zu value%s that could not be decrypted.",
                             result->unreadable, text_plural(result->unreadable)));
}

static bool selects_encrypted(const struct query *query)
{
    struct sql_outputs outputs = query->statement->query->outputs;
    for (size_t i = 0; i < outputs.count; i++) {
        const struct column *column = outputs.items[i].origin.column;
        if (column != NULL && column->encryption != NULL)
            return true;
    }
    return false;
}

static bool assemble(const struct query *query, const struct query_result *result,
                     struct query_review review, struct arena *arena, struct report *report_out,
                     struct error *err)
{
    *report_out =
        (struct report){ .result = *result,
                         .verified = review.verified,
                         .decrypted = result->rows.count > 0 && selects_encrypted(query) };
    for (size_t i = 0; i < review.warning_count; i++)
        if (!warn(report_out, arena, review.warnings[i].code, review.warnings[i].message))
            return fail_memory(err);
    return (warn_of_gaps(report_out, arena) && warn_of_masks(report_out, arena)) ||
           fail_memory(err);
}

bool report_make(const struct query *query, const struct query_result *result, const char *question,
                 struct arena *arena, struct report *report_out, struct error *err)
{
    struct query_review review;
    return query_review(query, result, question, arena, &review, err) &&
           assemble(query, result, review, arena, report_out, err);
}

bool report_stitched(const struct query *query, const char *question, struct arena *arena,
                     struct report *report_out, struct error *err)
{
    size_t row_cap = (size_t)data_config(query->access->data)->sql.row_cap;
    struct query_result result;
    struct query_review review;
    return stitched_run(query, row_cap, REPORT_BYTE_CAP, question, arena, &result, &review, err) &&
           assemble(query, &result, review, arena, report_out, err);
}
