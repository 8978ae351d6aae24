#include "connector/lookup_result.h"

#include "data/view.h"

#include <string.h>

static size_t json_size(struct json_object *value, bool in_bytes)
{
    const char *text = js_text(value);
    return text == NULL ? 0 : in_bytes ? strlen(text) : text_chars(text, strlen(text));
}

/* Says in the note, and briefly in the summary, which values are not the stored ones. */
static void describe_masks(const struct tablechat_call *call, const struct lookup *lookup,
                           struct buf *note, struct buf *summary)
{
    for (size_t i = 0; i < lookup->intent.column_count; i++) {
        const struct column *column = lookup->intent.columns[i];
        if (view_masks(call->access, column)) {
            buf_printf(note, "%s is masked for this user. ", column->tool_name);
            buf_printf(summary, "; %s masked", column->db->name);
        }
    }
    if (lookup->unreadable > 0) {
        buf_add(note, "Some values could not be decrypted, and are redacted. ");
        buf_add(summary, "; some values could not be decrypted");
    }
}

/* Why rows that were read are left out. */
enum dropped { DROPPED_NONE, DROPPED_BY_CAP, DROPPED_FOR_ROOM };

/* NULL without memory, and empty when there is nothing to say. */
static const char *write_note(const struct tablechat_call *call, const struct lookup *lookup,
                              const char *masks, size_t shown, enum dropped dropped, bool more)
{
    const struct config_chat *caps = &call->config->chat;
    size_t next = lookup->intent.offset + shown;
    struct buf note = { .arena = call->arena, .failed = lookup->doubts.failed };
    buf_add_bytes(&note, lookup->doubts.bytes, lookup->doubts.size);
    buf_add(&note, masks);
    if (dropped == DROPPED_FOR_ROOM)
        buf_printf(&note,
                   "Truncated to %zu row%s because your context is full; more rows match. Answer "
                   "from what you have, and say that it is partial. ",
                   shown, text_plural(shown));
    else if (dropped == DROPPED_BY_CAP && shown == 0)
        buf_printf(&note,
                   "Truncated: rows match, but the first alone is over the cap of %d characters. "
                   "%s with offset %zu. ",
                   caps->explore_payload_char_cap,
                   lookup->has_fixed_columns ? "Skip it" : "Ask for fewer columns, or skip it",
                   next + 1);
    else if (dropped == DROPPED_BY_CAP)
        buf_printf(&note,
                   "Truncated to %zu row%s by the cap of %d characters; more rows match. "
                   "%s with offset %zu. ",
                   shown, text_plural(shown), caps->explore_payload_char_cap,
                   lookup->has_fixed_columns ? "Continue" : "Ask for fewer columns, or continue",
                   next);
    else if (more)
        buf_printf(&note,
                   "Truncated at the %s of %zu row%s; more rows match. "
                   "Narrow the filters, or continue with offset %zu. ",
                   shown == (size_t)caps->explore_row_cap ? "cap" : "limit", shown,
                   text_plural(shown), next);
    if (note.size > 0)
        buf_truncate(&note, note.size - 1);
    return buf_text(&note);
}

static const char *print_result(struct arena *arena, struct json_object *rows, const char *note)
{
    struct json_object *result = js_object("rows", json_object_get(rows), NULL);
    if (note == NULL || note[0] != '\0')
        result = js_with(result, "note", js_built_string(note));
    return js_print(arena, result);
}

/* Drops rows from the end until they have freed `excess` characters, or bytes. */
static void drop_rows(struct json_object *rows, size_t excess, bool in_bytes)
{
    size_t count = js_count(rows);
    size_t kept = count;
    for (size_t freed = 0; kept > 0 && freed < excess; kept--)
        freed += json_size(js_item(rows, kept - 1), in_bytes) + strlen(",");
    json_object_array_del_idx(rows, kept, count - kept);
}

bool lookup_set_result(struct tablechat_call *call, const struct lookup *lookup,
                       struct json_object *rows, bool more)
{
    size_t cap = call_cap(call);
    bool cut_short = more && js_count(rows) < lookup->intent.limit;
    enum dropped dropped = cut_short ? DROPPED_BY_CAP : DROPPED_NONE;
    struct buf masks = { .arena = call->arena };
    struct buf asides = { .arena = call->arena };
    if (lookup->doubts.size > 0)
        buf_add(&asides, "; a date was taken as its midnight");
    if (js_count(rows) > 0)
        describe_masks(call, lookup, &masks, &asides);
    if (masks.failed || asides.failed)
        return fail_memory(call->err);
    /* The note takes room too, and changes as rows go, so this can take a second round. */
    for (;;) {
        call->rows = js_count(rows);
        const char *note = write_note(call, lookup, buf_text(&masks), call->rows, dropped, more);
        call->result = print_result(call->arena, rows, note);
        if (call->result == NULL)
            return fail_memory(call->err);
        size_t bytes = strlen(call->result);
        size_t chars = text_chars(call->result, bytes);
        if ((chars <= cap && bytes <= call->room) || call->rows == 0)
            break;
        dropped = chars > cap ? DROPPED_BY_CAP : DROPPED_FOR_ROOM;
        drop_rows(rows, chars > cap ? chars - cap : bytes - call->room, chars <= cap);
    }
    call->crowded = dropped == DROPPED_FOR_ROOM;
    call->masked = masks.size > 0;
    call->capped = dropped != DROPPED_NONE ||
                   (more && call->rows == (size_t)call->config->chat.explore_row_cap);
    call->summary = arena_printf(call->arena, "%zu row%s%s%s", call->rows, text_plural(call->rows),
                                 dropped != DROPPED_NONE || more ? ", truncated: more match" : "",
                                 buf_text(&asides));
    return call->summary != NULL || fail_memory(call->err);
}
