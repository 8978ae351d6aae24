/* The second pass of a stitched query: what its joins did to the actual rows, whether its decimals
 * are exact, and the usual checks of each part and of the final query. */
#include "data/stitched_state.h"

#include "base/buf.h"
#include "sql/inspect.h"
#include "sql/print.h"

#include <string.h>

enum { LONGEST_QUOTED = 60 };

struct reviewing {
    struct stitching *stitching;
    struct arena *arena;
    struct query_warning *warnings;
    size_t count;
    bool *is_repeated; /* by the source's id: whether a join that was counted repeats its rows */
};

/* A result has one warning of each code. `message` may be NULL for lack of memory. */
static bool warn(struct reviewing *r, const char *code, const char *message)
{
    for (size_t i = 0; message != NULL && i < r->count; i++) {
        struct query_warning *earlier = &r->warnings[i];
        if (strcmp(earlier->code, code) != 0)
            continue;
        if (strstr(earlier->message, message) == NULL)
            earlier->message = arena_printf(r->arena, "%s %s", earlier->message, message);
        return earlier->message != NULL || fail_memory(r->stitching->err);
    }
    struct query_warning *warnings =
        arena_extend(r->arena, r->warnings, r->count, sizeof *warnings);
    if (warnings == NULL || message == NULL)
        return fail_memory(r->stitching->err);
    warnings[r->count++] = (struct query_warning){ code, message };
    r->warnings = warnings;
    return true;
}

static const char *quote_total(const struct reviewing *r, const struct sql_expr *total)
{
    size_t size = total->end - total->at;
    if (size > LONGEST_QUOTED)
        return total->call->function->name;
    return arena_copy(r->arena, r->stitching->stitched->sql.final->text + total->at, size);
}

/* Rows repeat harmlessly in most joins, as a customer does beside each of their orders. */
static bool warn_of_repeats(struct reviewing *r, const struct sql_link *link,
                            const struct db_tally tallies[2])
{
    size_t first = link->sides[0].total == NULL && link->sides[1].total != NULL;
    bool twice[2];
    /* Two joins that each repeat one source's rows meet every row of one with every row of the
     * other. */
    for (size_t s = 0; s < 2; s++) {
        bool *is_repeated = &r->is_repeated[link->sides[s].source->id];
        twice[s] = *is_repeated;
        *is_repeated |= link->multiplies && tallies[s].repeated > 0;
    }
    for (size_t s = first, tried = 0; tried < 2; s = 1 - s, tried++) {
        const struct sql_link_side *side = &link->sides[s];
        const struct sql_link_side *other = &link->sides[1 - s];
        const struct db_tally *tally = &tallies[s];
        bool misleads = link->multiplies ? side->total != NULL || other->should_be_unique ||
                                               tally->both_repeat || twice[s]
                                         : link->picks_one && s == 1 && side->total != NULL;
        if (tally->repeated == 0 || !misleads)
            continue;
        const char *victim = side->total != NULL ? quote_total(r, side->total) : "A count or total";
        bool one = tally->repeated == 1;
        return warn(
            r, "fan-out",
            victim == NULL
                ? NULL
                : arena_printf(r->arena,
                               "%zu row%s of %s match%s several rows of %s%s, and the join "
                               "makes %s%zu rows of %s. %s takes in every repeat and may be "
                               "wrong. Summarise %s by the key before joining it.",
                               tally->repeated, text_plural(tally->repeated), side->title,
                               one ? "es" : "", other->title,
                               other->should_be_unique ? ", where the saved key expects one" : "",
                               link->is_filtered ? "up to " : "", tally->repeats,
                               one ? "it" : "them", victim, other->title));
    }
    return true;
}

/* SQLite takes the first row of such a subquery, where other engines raise an error. */
static bool warn_of_picks(struct reviewing *r, const struct sql_link *link,
                          const struct db_tally *tally)
{
    return !link->picks_any || link->is_filtered || tally->repeated == 0 ||
           warn(r, "fan-out",
                arena_printf(r->arena,
                             "For %zu row%s of %s, a subquery finds several rows of %s and gives "
                             "the value of just one. Aggregate them, or choose one with ORDER BY "
                             "and LIMIT 1.",
                             tally->repeated, text_plural(tally->repeated), link->sides[0].title,
                             link->sides[1].title));
}

static bool warn_of_drops(struct reviewing *r, const struct sql_link *link,
                          const struct db_tally tallies[2])
{
    struct buf message = { .arena = r->arena };
    for (size_t s = 0; s < 2; s++)
        if (link->sides[s].drops && tallies[s].unmatched > 0)
            buf_printf(&message, "%s %zu of the %zu row%s of %s, with no match in %s",
                       message.size == 0 ? "The join left out" : ", and", tallies[s].unmatched,
                       tallies[s].rows, text_plural(tallies[s].rows), link->sides[s].title,
                       link->sides[1 - s].title);
    if (message.size == 0 && !message.failed)
        return true;
    buf_add(&message, ".");
    return warn(r, "unmatched-rows", buf_text(&message));
}

static bool review_link(struct reviewing *r, const struct sql_link *link)
{
    struct stitching *stitching = r->stitching;
    const char *queries[2];
    struct db_tally tallies[2];
    bool counted = true;
    if (!link->multiplies && !link->picks_one && !link->sides[0].drops && !link->sides[1].drops)
        return true;
    for (size_t s = 0; counted && s < 2; s++)
        counted = sql_print_exact(link->sides[s].probe, stitching->amounts, stitching->work,
                                  &queries[s], stitching->err);
    if (counted &&
        db_scratch_tally(stitching->scratch, queries, link->key_width, tallies, stitching->err))
        return warn_of_repeats(r, link, tallies) && warn_of_picks(r, link, &tallies[0]) &&
               warn_of_drops(r, link, tallies);
    return job_check(stitching->access->job, stitching->err) &&
           warn(r, "unmatched-rows",
                arena_printf(r->arena,
                             "The rows that the join of %s and %s dropped or repeated could not be "
                             "counted.",
                             link->sides[0].title, link->sides[1].title));
}

static bool review_digits(struct reviewing *r, bool lost_digits)
{
    const struct stitching *stitching = r->stitching;
    const struct part *part = stitching->inexact_part;
    if (part != NULL)
        return warn(r, "inexact-decimal",
                    arena_printf(r->arena,
                                 "The column %s of %s could not be carried as exact decimals of up "
                                 "to 15 digits, so figures from it may be off in their last "
                                 "digits. Round it in its part.",
                                 part->columns[stitching->inexact_column].name, part->db.name));
    if (lost_digits)
        return warn(r, "inexact-decimal",
                    "A figure needs more than the 15 digits that stay exact across databases, so "
                    "its last digits may be wrong.");
    return !stitching->amounts->sums_inexactly ||
           warn(r, "inexact-decimal",
                "A total adds up decimals that were divided or mixed with floating-point numbers, "
                "so its last digits may be wrong. Round each value first, or divide the total.");
}

static bool is_window(const struct sql_expr *expr)
{
    return expr->kind == EXPR_CALL && expr->call->over != NULL;
}

/* The shape of the answer is the final query's business, and a part is not to blame for it. */
static bool review_part(struct reviewing *r, size_t index, const char *question)
{
    const struct part *part = &r->stitching->stitched->parts[index];
    struct query_review review;
    if (!query_review(&part->query, &r->stitching->fetched[index].result, question,
                      r->stitching->work, &review, r->stitching->err))
        return false;
    for (const struct query_warning *w = review.warnings;
         w < review.warnings + review.warning_count; w++)
        if (strcmp(w->code, "many-rows") != 0 && strcmp(w->code, "missing-partition") != 0 &&
            !warn(r, w->code,
                  arena_printf(r->arena, "In the part %s: %s", part->db.name, w->message)))
            return false;
    return true;
}

static bool review_final(struct reviewing *r, const struct query_result *result,
                         const char *question)
{
    const struct stitched *stitched = r->stitching->stitched;
    struct query_review review;
    bool part_has_window = false;
    for (size_t i = 0; i < stitched->sql.count; i++)
        part_has_window |= sql_holds(stitched->sql.items[i].statement->query, is_window);
    if (!query_review_final(stitched->sql.final, &stitched->view, result, question, r->arena,
                            &review, r->stitching->err))
        return false;
    for (const struct query_warning *w = review.warnings;
         w < review.warnings + review.warning_count; w++)
        if (!(part_has_window && strcmp(w->code, "missing-partition") == 0) &&
            !warn(r, w->code, w->message))
            return false;
    return true;
}

bool stitching_review(struct stitching *stitching, const struct query_result *result,
                      const char *question, struct arena *arena, struct query_review *review_out)
{
    const struct stitched *stitched = stitching->stitched;
    struct reviewing r = { .stitching = stitching, .arena = arena };
    bool lost_digits = db_scratch_lost_digits(stitching->scratch);
    r.is_repeated =
        arena_array(stitching->work, stitched->sql.final->source_count, sizeof *r.is_repeated);
    bool ok = r.is_repeated != NULL || fail_memory(stitching->err);
    for (size_t i = 0; ok && i < stitched->links.count; i++)
        ok = review_link(&r, &stitched->links.items[i]);
    /* The review of a part may query its database, which can be SQLite. */
    db_scratch_close(stitching->scratch);
    stitching->scratch = NULL;
    ok = ok && review_digits(&r, lost_digits);
    for (size_t i = 0; ok && i < stitched->sql.count; i++)
        ok = review_part(&r, i, question);
    ok = ok && review_final(&r, result, question);
    *review_out = (struct query_review){ r.warnings, r.count, false };
    return ok;
}
