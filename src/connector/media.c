/* media_<table>: look up references to a table's images or files, and look at one image. */
#include "connector/connector.h"

#include "base/crypto.h"
#include "connector/image.h"
#include "connector/input.h"
#include "connector/lookup_result.h"
#include "connector/lookup_schema.h"
#include "connector/media_content.h"
#include "data/value_json.h"
#include "data/view.h"

#include <inttypes.h>

/* The columns of a lookup. The caption is read only if the caller may see it. */
enum { KEY, CONTENT, CAPTION, MOST_COLUMNS };

static const char view_key[] = "view_image_id";

static struct json_object *view_schema(const struct table *table)
{
    return js_with(input_schema_value(media_key(table)), "description",
                   js_string("The id of one row, as a lookup gave it, to look at its image "
                             "yourself. Use it only when the answer depends on what the image "
                             "shows, and give no other input with it."));
}

static bool define(struct tablechat_offer *offer)
{
    const struct table *table = offer->table;
    if (!media_is_shown(offer->access, table))
        return true;
    struct buf description = { .arena = offer->arena };
    buf_printf(
        &description,
        "Call this when the user wants to see an image or file from the table \"%s\". It "
        "gives the id, caption and mediaReference of at most %d matching rows. %sA row with a "
        "null mediaReference has nothing to show. %s",
        table->db->name, offer->config->chat.explore_row_cap,
        offer->access->caller->unattended
            ? ""
            : "The user is shown them at once, so do not repeat the references in your "
              "answer. ",
        table->media.vision ? "You see an image only if you ask for it with view_image_id."
                            : "You cannot see the content yourself.");
    if (table->description != NULL)
        buf_printf(&description, " %s", table->description);
    struct json_object *properties = lookup_schema_properties(offer);
    if (table->media.vision)
        properties = js_with(properties, view_key, view_schema(table));
    return offer_tool(offer, arena_printf(offer->arena, "media_%s", table->tool_name),
                      buf_text(&description), input_schema_object(properties), NULL);
}

static struct json_object *reference_to_json(struct tablechat_call *call,
                                             const struct db_value *row)
{
    const struct table *table = call->tool->table;
    if (row[CONTENT].size == 0)
        return JS_NULL;
    if (!media_is_binary(table))
        return js_string(row[CONTENT].data);
    /* SQLite lets a key be NULL, and nothing can name such a row. */
    if (row[KEY].data == NULL)
        return JS_NULL;
    const char *reference = media_reference(call->arena, table, row[KEY].data);
    return js_built_string(reference);
}

/* Sets the result, and as the media those of its rows that have something to show. */
static bool report_rows(struct tablechat_call *call, const struct lookup *lookup,
                        const struct db_rows *rows)
{
    struct json_object *list = json_object_new_array();
    for (size_t i = 0; i < rows->count; i++) {
        const struct db_value *row = &rows->values[i * rows->column_count];
        struct json_object *caption =
            rows->column_count > CAPTION ? value_to_json(&row[CAPTION]) : JS_NULL;
        list = js_append(list, js_object("id", value_to_json(&row[KEY]), "caption", caption,
                                         "mediaReference", reference_to_json(call, row), NULL));
    }
    if (js_own(call->arena, list) == NULL)
        return fail_memory(call->err);
    if (!lookup_set_result(call, lookup, list, rows->more))
        return false;

    struct json_object *items = json_object_new_array();
    for (size_t i = 0; i < js_count(list); i++) {
        struct json_object *item = js_item(list, i);
        if (js_member(item, "mediaReference", json_type_string) != NULL)
            items = js_append(items, json_object_get(item));
    }
    call->media = js_own(call->arena, items);
    call->decrypted =
        rows->column_count > CAPTION && call->tool->table->media.caption->encryption != NULL;
    return call->media != NULL || fail_memory(call->err);
}

static bool look_up(struct tablechat_call *call, struct lookup *lookup, struct db_rows *rows_out)
{
    const struct table *table = call->tool->table;
    const struct column **columns = arena_array(call->arena, MOST_COLUMNS, sizeof(struct column *));
    if (columns == NULL)
        return fail_memory(call->err);
    columns[KEY] = media_key(table);
    columns[CONTENT] = table->media.column;
    columns[CAPTION] = table->media.caption;
    bool has_caption = columns[CAPTION] != NULL && view_shows(call->access, columns[CAPTION]);
    lookup->intent.columns = columns;
    lookup->intent.column_count = has_caption ? MOST_COLUMNS : CAPTION;
    lookup->intent.binary_sizes_only = true;
    lookup->has_fixed_columns = true;
    return data_read(call->access, &lookup->intent, call->arena, rows_out, call->err) &&
           report_rows(call, lookup, rows_out);
}

/* One image that the provider will not take would fail the whole question. */
static bool check_image(const struct db_value *content, size_t cap, struct error *err)
{
    struct image_extent extent;
    if (content->size > cap)
        return fail(err, ERROR_TOO_LARGE,
                    "That image has %zu bytes, which is over the cap of %zu for viewing.",
                    content->size, cap);
    if (image_media_type(content->data, content->size) == NULL)
        return fail(
            err, ERROR_INVALID_REQUEST,
            "That row does not hold a PNG, JPEG, GIF or WebP image, so it cannot be viewed.");
    if (!image_measure(content->data, content->size, &extent))
        return fail(err, ERROR_INVALID_REQUEST,
                    "That image is damaged or cut short, so it cannot be viewed.");
    if (extent.width > LLM_MAX_IMAGE_SIDE || extent.height > LLM_MAX_IMAGE_SIDE)
        return fail(err, ERROR_TOO_LARGE,
                    "That image is %" PRIu32 " by %" PRIu32
                    " pixels, which is over the cap of %d a side for viewing.",
                    extent.width, extent.height, LLM_MAX_IMAGE_SIDE);
    return true;
}

static bool attach_image(struct tablechat_call *call, const struct db_value *id)
{
    size_t cap = (size_t)call->config->chat.media_vision_byte_cap;
    if (cap > LLM_MAX_IMAGE_BYTES)
        cap = LLM_MAX_IMAGE_BYTES;
    struct db_value content;
    if (!media_read(call->access, call->tool->table, id, cap, call->arena, &content, call->err) ||
        !check_image(&content, cap, call->err))
        return false;
    struct llm_image *image = arena_alloc(call->arena, sizeof *image);
    if (image == NULL)
        return fail_memory(call->err);
    image->media_type = image_media_type(content.data, content.size);
    image->base64 = crypto_to_base64(call->arena, content.data, content.size);
    call->image = image;
    call->summary = arena_printf(call->arena, "%s; image sent to the model", call->summary);
    return (image->base64 != NULL && call->summary != NULL) || fail_memory(call->err);
}

/* The result is that of a lookup by key, so the user is shown what the model looks at. */
static bool view_image(struct tablechat_call *call, struct json_object *given)
{
    const struct column *key = media_key(call->tool->table);
    struct json_object_iter member;
    json_object_object_foreachC(call->input, member)
    {
        if (member.val != NULL && member.val != given)
            return fail(call->err, ERROR_INVALID_REQUEST,
                        "%s cannot be combined with %s. Look the row up first, and then view it.",
                        view_key, member.key);
    }
    struct db_value id;
    struct lookup lookup;
    struct db_rows rows;
    if (!value_from_json(call->arena, key, given, &id, call->err) || !lookup_parse(call, &lookup))
        return false;
    const struct filter by_key = { key, FILTER_EQ, &id, 1 };
    lookup.intent.filters = (struct filters){ &by_key, 1 };
    if (!look_up(call, &lookup, &rows))
        return false;
    if (rows.count == 0)
        return fail(call->err, ERROR_NOT_FOUND, "There is no row with that id.");
    if (rows.values[CONTENT].size == 0)
        return fail(call->err, ERROR_NOT_FOUND, "That row has no image.");
    return attach_image(call, &id);
}

static bool run(struct tablechat_call *call)
{
    static const char *const keys[] = { "filters", "sort", "limit", "offset", view_key };
    size_t key_count = COUNT_OF(keys) - (call->tool->table->media.vision ? 0 : 1);
    if (!input_check_keys(call->input, "The input", (struct strings){ keys, key_count }, call->err))
        return false;
    struct json_object *viewed = json_object_object_get(call->input, view_key);
    if (viewed != NULL)
        return view_image(call, viewed);
    struct lookup lookup;
    struct db_rows rows;
    return lookup_parse(call, &lookup) && look_up(call, &lookup, &rows);
}

const struct tablechat_connector media_connector = {
    .version = TABLECHAT_CONNECTOR_VERSION,
    .priority = 20,
    .define_for_table = define,
    .run = run,
};
