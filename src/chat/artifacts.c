#include "chat/artifacts.h"

#include "data/report.h"
#include "data/value.h"
#include "data/write.h"

#include <string.h>

/* Past this, a turn keeps no more rows in memory, where they take many times their size. */
#define HELD_SIZE (8 * MIB)

enum { FORMAT_VERSION = 1, PREVIEW_ROWS = 5, PREVIEW_SIZE = 1500 };

static const struct kind {
    const char *event;
    const char *texts[3], *lists[3]; /* the members that it requires */
} kinds[] = {
    { "sql", { "resultId", "connection", "sql" }, { NULL } },
    { "result", { "resultId" }, { "columns", "rows", "warnings" } },
    { "chart", { "resultId", "type", "x" }, { "y" } },
    { "media", { "toolName" }, { "items" } },
    { "clarification", { "question" }, { "options" } },
};

static const struct kind *kind_named(const char *event)
{
    for (size_t i = 0; event != NULL && i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].event, event) == 0)
            return &kinds[i];
    return NULL;
}

static struct json_object *data_of(struct json_object *item)
{
    return js_member(item, "data", json_type_object);
}

static bool is_event(struct json_object *item, const char *event)
{
    return js_member_is(item, "event", event);
}

/* Takes `data`. */
static struct json_object *new_item(const char *event, struct json_object *data)
{
    return js_object("event", js_string(event), "data", data, NULL);
}

static size_t row_count(struct json_object *result)
{
    return js_count(js_member(result, "rows", json_type_array));
}

/* A new result whose rows take at most `size` bytes, and which says so if any are gone. */
static struct json_object *shortened(struct json_object *result, size_t size)
{
    struct json_object *shorter = report_with_first_rows(result, SIZE_MAX, size);
    if (shorter == NULL || row_count(shorter) == row_count(result))
        return shorter;
    struct json_object *before = js_member(result, "warnings", json_type_array);
    struct json_object *warnings = json_object_new_array();
    for (size_t i = 0; i < js_count(before); i++)
        warnings = js_append(warnings, json_object_get(js_item(before, i)));
    struct json_object *warning =
        js_object("code", js_string("rows-not-stored"), "message",
                  js_string("Not all of these rows could be saved with the conversation."), NULL);
    return js_with(shorter, "warnings", js_append(warnings, warning));
}

/* Takes `item`. */
static bool push(struct artifacts *artifacts, struct arena *arena, struct json_object *item)
{
    if (artifacts->events == NULL)
        artifacts->events = js_own(arena, json_object_new_array());
    return js_push(artifacts->events, item);
}

bool artifacts_add(struct artifacts *artifacts, struct arena *arena, const char *event,
                   struct json_object *data, bool decrypted)
{
    if (kind_named(event) == NULL)
        return true;
    const char *text = js_text(data);
    if (text == NULL)
        return false;
    bool is_excess = artifacts->size > HELD_SIZE && strcmp(event, "result") == 0;
    artifacts->size += strlen(text);
    artifacts->decrypted |= decrypted;
    struct json_object *item =
        new_item(event, is_excess ? shortened(data, 0) : json_object_get(data));
    return push(artifacts, arena, decrypted ? js_with(item, "decrypted", js_bool(true)) : item);
}

struct json_object *artifacts_find(const struct artifacts *artifacts, const char *event,
                                   const char *result_id)
{
    for (size_t i = 0; i < js_count(artifacts->events); i++) {
        struct json_object *item = js_item(artifacts->events, i);
        if (is_event(item, event) &&
            (result_id == NULL || js_member_is(data_of(item), "resultId", result_id)))
            return data_of(item);
    }
    return NULL;
}

struct json_object *artifacts_with_ending(const struct artifacts *artifacts,
                                          struct json_object *object)
{
    if (artifacts->truncated)
        object = js_with(object, "stopReason", js_string("truncated"));
    if (js_count(artifacts->warnings) > 0)
        object = js_with(object, "warnings", json_object_get(artifacts->warnings));
    return object;
}

/* How much of an answer to store. */
struct extent {
    size_t events;
    size_t row_size;   /* for each result */
    bool in_the_clear; /* so nothing decrypted may be in it */
};

static struct json_object *without_captions(struct json_object *media)
{
    struct json_object *before = js_member(media, "items", json_type_array);
    struct json_object *items = json_object_new_array();
    for (size_t i = 0; i < js_count(before); i++)
        items = js_append(items, js_with(js_shallow_copy(js_item(before, i)), "caption", JS_NULL));
    return js_with(js_shallow_copy(media), "items", items);
}

static struct json_object *stored_data(struct json_object *item, struct extent extent)
{
    bool withheld = extent.in_the_clear && js_is_true(item, "decrypted");
    if (is_event(item, "result") && (withheld || extent.row_size != SIZE_MAX))
        return shortened(data_of(item), withheld ? 0 : extent.row_size);
    if (is_event(item, "media") && withheld)
        return without_captions(data_of(item));
    return json_object_get(data_of(item));
}

static struct json_object *to_stored_json(const struct artifacts *artifacts, struct extent extent)
{
    struct json_object *events = json_object_new_array();
    for (size_t i = 0; i < extent.events; i++) {
        struct json_object *item = js_item(artifacts->events, i);
        events =
            js_append(events, new_item(js_member_text(item, "event"), stored_data(item, extent)));
    }
    struct json_object *stored = artifacts_with_ending(
        artifacts, js_object("version", js_int(FORMAT_VERSION), "events", events, NULL));
    if (artifacts->incomplete || extent.events < js_count(artifacts->events))
        return js_with(stored, "incomplete", js_bool(true));
    return stored;
}

/* A lack of memory reads as not fitting, so that less is tried. */
static bool fits(const struct artifacts *artifacts, struct extent extent,
                 const struct column *column)
{
    struct json_object *stored = to_stored_json(artifacts, extent);
    const struct db_value value = value_of_text(js_text(stored));
    struct error unused;
    bool fitting = value.data != NULL && value.size <= ARTIFACTS_STORED_SIZE &&
                   data_value_fits(column, &value, &unused);
    json_object_put(stored);
    return fitting;
}

/* Sets `*amount`, a member of `extent`, to the most below `too_much` that fits. If none does, it is
 * 0 and this is false. Each try prints the whole value, so "most" is to within a part in 32. */
static bool maximise(const struct artifacts *artifacts, struct extent *extent, size_t *amount,
                     size_t too_much, const struct column *column)
{
    size_t fitting = 0;
    *amount = too_much - 1 - too_much / 64; /* most columns hold all that we would store */
    while (too_much - fitting > 1 + fitting / 32) {
        if (fits(artifacts, *extent, column))
            fitting = *amount;
        else
            too_much = *amount;
        *amount = fitting + (too_much - fitting) / 2;
    }
    *amount = fitting;
    return fitting > 0 || fits(artifacts, *extent, column);
}

bool artifacts_to_value(const struct artifacts *artifacts, const struct column *column,
                        struct arena *arena, struct db_value *value_out, bool *cut_out,
                        struct error *err)
{
    struct extent extent = { js_count(artifacts->events), SIZE_MAX, column->encryption == NULL };
    *value_out = value_of_text(NULL);
    bool has_some = extent.events > 0 || artifacts->truncated || js_count(artifacts->warnings) > 0;
    *cut_out = has_some && !fits(artifacts, extent, column);
    if (!has_some)
        return true;
    if (*cut_out &&
        !maximise(artifacts, &extent, &extent.row_size, ARTIFACTS_STORED_SIZE, column) &&
        !maximise(artifacts, &extent, &extent.events, extent.events, column))
        return true;
    *cut_out |= extent.in_the_clear && artifacts->decrypted;
    *value_out = value_of_text(js_print(arena, to_stored_json(artifacts, extent)));
    return value_out->data != NULL || fail_memory(err);
}

static bool is_table(struct json_object *result)
{
    struct json_object *columns = js_member(result, "columns", json_type_array);
    struct json_object *rows = js_member(result, "rows", json_type_array);
    for (size_t i = 0; i < js_count(columns); i++)
        if (js_member_text(js_item(columns, i), "name") == NULL ||
            js_member_text(js_item(columns, i), "type") == NULL)
            return false;
    for (size_t i = 0; i < js_count(rows); i++)
        if (js_count(js_item(rows, i)) != js_count(columns))
            return false;
    return js_count(columns) > 0;
}

static bool is_sound(struct json_object *item)
{
    const struct kind *kind = kind_named(js_member_text(item, "event"));
    struct json_object *data = data_of(item);
    if (kind == NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(kind->texts); i++)
        if ((kind->texts[i] != NULL && js_member_text(data, kind->texts[i]) == NULL) ||
            (kind->lists[i] != NULL && js_member(data, kind->lists[i], json_type_array) == NULL))
            return false;
    return !is_event(item, "result") || is_table(data);
}

static void read_ending(struct json_object *stored, struct artifacts *artifacts)
{
    struct json_object *warnings = js_member(stored, "warnings", json_type_array);
    artifacts->truncated = js_member_is(stored, "stopReason", "truncated");
    for (size_t i = 0; i < js_count(warnings); i++) {
        struct json_object *warning = js_item(warnings, i);
        if (js_member_text(warning, "code") == NULL || js_member_text(warning, "message") == NULL) {
            artifacts->incomplete = true;
            return;
        }
    }
    artifacts->warnings = warnings;
}

bool artifacts_from_value(const struct db_value *value, struct arena *arena,
                          struct artifacts *artifacts_out, struct error *err)
{
    struct json_object *stored;
    *artifacts_out = (struct artifacts){ .incomplete = value->size > 0 };
    if (value->size == 0 || value->data == NULL)
        return true;
    if (!js_parse_large(arena, "The stored value", value->data, value->size, &stored, err))
        return err->code == ERROR_INVALID_REQUEST;
    struct json_object *events = js_member(stored, "events", json_type_array);
    if (js_member_int(stored, "version") != FORMAT_VERSION || events == NULL)
        return true;
    artifacts_out->incomplete = js_is_true(stored, "incomplete");
    read_ending(stored, artifacts_out);
    for (size_t i = 0; i < js_count(events); i++) {
        if (!is_sound(js_item(events, i)))
            artifacts_out->incomplete = true;
        else if (!push(artifacts_out, arena, json_object_get(js_item(events, i))))
            return fail_memory(err);
    }
    return true;
}

const char *artifacts_preview(const struct artifacts *artifacts, struct arena *arena)
{
    struct json_object *events = json_object_new_array();
    for (size_t i = 0; i < js_count(artifacts->events); i++) {
        struct json_object *item = js_item(artifacts->events, i);
        if (is_event(item, "result"))
            item = new_item("result",
                            report_with_first_rows(data_of(item), PREVIEW_ROWS, PREVIEW_SIZE));
        else
            json_object_get(item);
        events = js_append(events, item);
    }
    return js_print(arena, events);
}

const char *artifacts_result_id(struct arena *arena, const char *question_id, size_t n)
{
    return arena_printf(arena, "r%s_%zu", question_id, n);
}

const char *artifacts_question_id(struct arena *arena, const char *result_id)
{
    return result_id[0] == 'r' ? arena_copy(arena, result_id + 1, strcspn(result_id + 1, "_")) : "";
}
