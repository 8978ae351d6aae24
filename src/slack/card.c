#include "slack/card.h"

#include "base/text.h"
#include "slack/evidence.h"

#include <string.h>

enum { BUTTON_CHARS = 74, CONTEXT_CHARS = 40, SUMMARY_CHARS = 500 };

static struct json_object *button(const char *action, const char *label, const char *value)
{
    if (action == NULL || label == NULL)
        return NULL;
    return js_object("type", js_string("button"), "action_id", js_string(action), "value",
                     js_string(value), "text",
                     js_object("type", js_string("plain_text"), "text", js_string(label), "emoji",
                               js_bool(false), NULL),
                     NULL);
}

static void add_buttons(struct rich *card, const char *id, struct json_object *buttons)
{
    rich_add_block(card, js_object("type", js_string("actions"), "block_id", js_built_string(id),
                                   "elements", buttons, NULL));
}

/* As JSON, so that NULL, "NULL" and a value with a line break in it can be told apart. */
static void add_value(struct buf *out, struct json_object *value, size_t chars)
{
    const char *text = rich_shorten(out->arena, value != NULL ? js_text(value) : "NULL", chars);
    out->failed |= text == NULL;
    buf_add(out, text != NULL ? text : "");
}

static void start_field(struct buf *out, const char *name)
{
    buf_printf(out, "%s%s: ", out->size > 0 ? "\n" : "", name);
}

static bool is_key(struct json_object *confirmation, const char *name)
{
    struct json_object *key = js_member(confirmation, "key", json_type_array);
    for (size_t i = 0; i < js_count(key); i++)
        if (strcmp(js_as_text(js_item(key, i)), name) == 0)
            return true;
    return false;
}

/* Whatever is written or lost is shown whole. Columns that an update leaves alone only help to
 * recognise the row, so they may be shortened. */
static void add_row(struct buf *out, struct json_object *confirmation, size_t index)
{
    struct json_object *row = js_item(js_member(confirmation, "rows", json_type_array), index);
    struct json_object *before = js_item(js_member(confirmation, "before", json_type_array), index);
    bool updates = js_member_is(confirmation, "operation", "update");
    struct json_object_iter field;
    json_object_object_foreachC(row, field)
    {
        struct json_object *old;
        start_field(out, field.key);
        if (updates && !is_key(confirmation, field.key)) {
            if (json_object_object_get_ex(before, field.key, &old))
                add_value(out, old, SIZE_MAX);
            buf_add(out, " → ");
        }
        add_value(out, field.val, SIZE_MAX);
    }
    if (before == NULL)
        return;
    json_object_object_foreachC(before, field)
    {
        if (json_object_object_get_ex(row, field.key, NULL))
            continue;
        start_field(out, field.key);
        add_value(out, field.val, updates ? CONTEXT_CHARS : SIZE_MAX);
    }
}

static void add_rows(struct rich *card, struct json_object *confirmation)
{
    struct buf out = { .arena = card->arena };
    for (size_t i = 0; i < js_count(js_member(confirmation, "rows", json_type_array)); i++) {
        if (out.size > 0)
            buf_add_char(&out, '\n');
        add_row(&out, confirmation, i);
    }
    rich_paragraph(card, RICH_PREFORMATTED, buf_text(&out));
}

static struct rich oversize_card(struct arena *arena, struct json_object *confirmation,
                                 const char *buttons_id)
{
    struct rich card = { .arena = arena };
    rich_paragraph(&card, RICH_BOLD,
                   rich_shorten(arena, js_member_text(confirmation, "summary"), SUMMARY_CHARS));
    rich_paragraph(&card, RICH_PLAIN,
                   "This is too long to show whole, so it cannot be approved in Slack. Deny it, "
                   "and ask for less at a time or use the web page.");
    add_buttons(
        &card, buttons_id,
        js_append(json_object_new_array(), button(SLACK_ACTION_DENY_OVERSIZE, "Deny",
                                                  js_member_text(confirmation, "confirmationId"))));
    return card;
}

struct rich card_for_proposal(struct arena *arena, struct json_object *confirmation,
                              const char *buttons_id)
{
    const char *id = js_member_text(confirmation, "confirmationId");
    struct rich card = { .arena = arena };
    rich_paragraph(&card, RICH_BOLD, js_member_text(confirmation, "summary"));
    if (js_member_text(confirmation, "sql") != NULL)
        evidence_add_sql(&card, confirmation);
    else
        add_rows(&card, confirmation);
    struct json_object *approve =
        js_with(button(SLACK_ACTION_APPROVE, "Approve", id), "style", js_string("primary"));
    add_buttons(&card, buttons_id,
                js_append(js_append(json_object_new_array(), approve),
                          button(SLACK_ACTION_DENY, "Deny", id)));
    bool fits = rich_message_end(&card, 0) == js_count(card.blocks);
    return fits ? card : oversize_card(arena, confirmation, buttons_id);
}

struct rich card_for_clarification(struct arena *arena, struct json_object *clarification,
                                   const char *buttons_id)
{
    enum { MOST_BUTTONS = 25 };
    struct json_object *options = js_member(clarification, "options", json_type_array);
    struct rich card = { .arena = arena };
    rich_add(&card, RICH_PLAIN, js_member_text(clarification, "question"));
    if (js_count(options) == 0)
        return card;
    struct json_object *buttons = json_object_new_array();
    for (size_t i = 0; i < js_count(options); i++) {
        const char *label = js_member_text(js_item(options, i), "label");
        const char *description = js_member_text(js_item(options, i), "description");
        bool is_described = description != NULL && description[0] != '\0';
        rich_add(&card, RICH_PLAIN,
                 arena_printf(arena, "\n• %s%s%s", label, is_described ? ": " : "",
                              is_described ? description : ""));
        if (i < MOST_BUTTONS)
            buttons = js_append(buttons, button(arena_printf(arena, SLACK_ACTION_CHOOSE "%zu", i),
                                                rich_shorten(arena, label, BUTTON_CHARS), label));
    }
    add_buttons(&card, buttons_id, buttons);
    return card;
}

struct rich card_without_buttons(struct arena *arena, struct json_object *blocks)
{
    struct rich card = { .arena = arena };
    for (size_t i = 0; i < js_count(blocks); i++) {
        struct json_object *elements = js_member(js_item(blocks, i), "elements", json_type_array);
        /* Built afresh, because an edit must not repeat a block_id. */
        if (js_member_is(js_item(blocks, i), "type", "rich_text") && elements != NULL)
            rich_add_block(&card, js_object("type", js_string("rich_text"), "elements",
                                            json_object_get(elements), NULL));
    }
    return card;
}
