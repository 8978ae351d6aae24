#include "connector/gaps.h"

#include "base/buf.h"

/* Where a cap stopped a read. */
struct unread {
    struct unread *next;
    const struct table *table;
    uint64_t offset;
};

bool gaps_note(struct gaps *gaps, const struct table *table, const struct tablechat_call *read,
               struct arena *arena)
{
    uint64_t offset =
        (uint64_t)json_object_get_int64(json_object_object_get(read->input, "offset"));
    gaps->masked |= read->masked;
    struct unread **link = &gaps->unread;
    while (*link != NULL && ((*link)->table != table || (*link)->offset != offset))
        link = &(*link)->next;
    if (*link != NULL)
        *link = (*link)->next;
    if (!read->capped)
        return true;
    struct unread *unread = arena_alloc(arena, sizeof *unread);
    if (unread == NULL)
        return false;
    *unread = (struct unread){ gaps->unread, table, offset + read->rows };
    gaps->unread = unread;
    return true;
}

bool gaps_report(const struct gaps *gaps, struct tablechat_call *call)
{
    struct buf result = { .arena = call->arena };
    struct buf summary = { .arena = call->arena };
    buf_add(&result, call->result);
    buf_add(&summary, call->summary);
    if (gaps->unread != NULL) {
        buf_add(&result, "\n\nNote: a cap kept this tool from reading every matching row, so its "
                         "result may be partial. Say so.");
        buf_add(&summary, "; not every matching row was read");
    }
    if (gaps->masked) {
        buf_add(&result, "\n\nNote: some values that this tool read were masked or redacted.");
        buf_add(&summary, "; some values masked");
    }
    call->result = buf_text(&result);
    call->summary = buf_text(&summary);
    return call->result != NULL && call->summary != NULL;
}
