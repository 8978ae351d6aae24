#include "slack/delivery.h"

#include "base/buf.h"
#include "base/text.h"

#include <string.h>

enum { LONGEST_ID = 64 };

static bool is_token(const char *text, const char *characters)
{
    size_t size = text != NULL ? strspn(text, characters) : 0;
    return size > 0 && size <= LONGEST_ID && text[size] == '\0';
}

static bool is_id(const char *text)
{
    return is_token(text, TEXT_UPPER TEXT_DIGITS);
}

static bool is_ts(const char *text)
{
    return is_token(text, TEXT_DIGITS ".");
}

static bool is_whole(const struct slack_delivery *delivery)
{
    return delivery->text != NULL && is_id(delivery->user) && is_id(delivery->asker) &&
           is_id(delivery->channel) && is_ts(delivery->ts) && is_ts(delivery->thread);
}

static void add_unescaped(struct buf *out, const char *text, const char *end)
{
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;" };
    while (text < end) {
        size_t i = 0;
        while (i < COUNT_OF(entities) && !text_starts_with(text, entities[i]))
            i++;
        buf_add_bytes(out, i < COUNT_OF(entities) ? &"&<>"[i] : text, 1);
        text += i < COUNT_OF(entities) ? strlen(entities[i]) : 1;
    }
}

/* The inside of <target> or <target|label>. Slack makes a link even of a typed "clubs.town". */
static void add_reference(struct buf *out, const char *target, const char *end, const char *bot)
{
    const char *bar = memchr(target, '|', (size_t)(end - target));
    size_t size = (size_t)((bar != NULL ? bar : end) - target);
    if (bot != NULL && *target == '@' && size == 1 + strlen(bot) &&
        text_starts_with(target + 1, bot))
        return;
    if (bar != NULL && (*target == '#' || *target == '@'))
        buf_add_char(out, *target);
    add_unescaped(out, bar != NULL ? bar + 1 : target, end);
}

/* What the person typed, less mentions of the bot. NULL without memory. */
static const char *as_typed(struct arena *arena, const char *text, const char *bot)
{
    struct buf out = { .arena = arena };
    while (*text != '\0') {
        const char *end = text + 1 + strcspn(text + 1, "<>");
        bool is_reference = *text == '<' && *end == '>';
        if (is_reference)
            add_reference(&out, text + 1, end, bot);
        else
            add_unescaped(&out, text, end);
        text = end + is_reference;
    }
    while (out.size > 0 && out.bytes[out.size - 1] == ' ')
        buf_truncate(&out, out.size - 1);
    const char *typed = buf_text(&out);
    if (typed == NULL)
        return NULL;
    typed += strspn(typed, " ");
    return text_repair(arena, typed, strlen(typed));
}

/* Our own posts come back as events, and an edit repeats one. */
static bool is_new_post_by_person(struct json_object *event, const char *bot)
{
    return js_member_text(event, "bot_id") == NULL &&
           (bot == NULL || !js_member_is(event, "user", bot)) &&
           js_member(event, "edited", json_type_object) == NULL &&
           (js_member_text(event, "subtype") == NULL ||
            js_member_is(event, "subtype", "file_share") ||
            js_member_is(event, "subtype", "thread_broadcast"));
}

static bool read_question(struct arena *arena, struct json_object *body,
                          struct slack_delivery *delivery_out, struct error *err)
{
    struct json_object *event = js_member(body, "event", json_type_object);
    const char *bot =
        js_member_text(js_item(js_member(body, "authorizations", json_type_array), 0), "user_id");
    struct slack_delivery question = {
        .kind = SLACK_QUESTION,
        .text = js_member_text(event, "text"),
        .user = js_member_text(event, "user"),
        .asker = js_member_text(event, "user"),
        .channel = js_member_text(event, "channel"),
        .ts = js_member_text(event, "ts"),
        .thread = js_member_text(event, "thread_ts"),
        .is_direct =
            js_member_is(event, "type", "message") && js_member_is(event, "channel_type", "im"),
    };
    if (question.thread == NULL)
        question.thread = question.ts;
    if (!(question.is_direct || js_member_is(event, "type", "app_mention")) ||
        !is_new_post_by_person(event, bot) || !is_whole(&question))
        return true;
    question.is_direct |= question.channel[0] == 'D';
    question.text = as_typed(arena, question.text, bot);
    if (question.text == NULL)
        return fail_memory(err);
    *delivery_out = question;
    return true;
}

bool slack_read_event(struct arena *arena, const char *bytes, size_t size,
                      struct slack_delivery *delivery_out, struct error *err)
{
    struct json_object *body;
    *delivery_out = (struct slack_delivery){ .kind = SLACK_IGNORED };
    if (!js_parse_object(arena, "The body", size > 0 ? bytes : "", size, &body, err))
        return false;
    if (js_member_is(body, "type", "event_callback"))
        return read_question(arena, body, delivery_out, err);
    const char *challenge = js_member_text(body, "challenge");
    if (js_member_is(body, "type", "url_verification") && challenge != NULL &&
        text_is_clean(challenge, strlen(challenge)))
        *delivery_out = (struct slack_delivery){ .kind = SLACK_CHALLENGE, .text = challenge };
    return true;
}

/* False at a broken escape. */
static bool add_form_value(struct buf *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char c = bytes[i];
        if (c == '+') {
            c = ' ';
        } else if (c == '%') {
            if (size - i < 3 || !text_hex_byte(bytes + i + 1, &c))
                return false;
            i += 2;
        }
        buf_add_char(out, c);
    }
    return true;
}

static bool read_payload(struct arena *arena, const char *bytes, size_t size,
                         struct json_object **payload_out, struct error *err)
{
    static const char name[] = "payload=";
    const size_t name_size = sizeof name - 1;
    for (size_t start = 0, end; start < size; start = end + 1) {
        const char *separator = memchr(bytes + start, '&', size - start);
        end = separator != NULL ? (size_t)(separator - bytes) : size;
        if (end - start <= name_size || memcmp(bytes + start, name, name_size) != 0)
            continue;
        struct buf json = { .arena = arena };
        if (!add_form_value(&json, bytes + start + name_size, end - start - name_size))
            return fail(err, ERROR_INVALID_REQUEST, "The payload has a broken percent escape.");
        if (json.failed)
            return fail_memory(err);
        return js_parse_object(arena, "The payload", json.bytes, json.size, payload_out, err);
    }
    return fail(err, ERROR_INVALID_REQUEST, "The form has no payload.");
}

static enum slack_kind kind_of_action(struct json_object *action)
{
    const char *id = js_member_text(action, "action_id");
    if (id != NULL && text_starts_with(id, SLACK_ACTION_CHOOSE))
        return SLACK_CHOICE;
    return js_member_is(action, "action_id", SLACK_ACTION_APPROVE)         ? SLACK_APPROVAL
           : js_member_is(action, "action_id", SLACK_ACTION_DENY)          ? SLACK_DENIAL
           : js_member_is(action, "action_id", SLACK_ACTION_DENY_OVERSIZE) ? SLACK_OVERSIZE_DENIAL
                                                                           : SLACK_IGNORED;
}

const char *slack_buttons_id(struct arena *arena, const struct slack_delivery *delivery)
{
    return arena_printf(arena, "%s/%s", delivery->asker, delivery->thread);
}

bool slack_read_click(struct arena *arena, const char *bytes, size_t size,
                      struct slack_delivery *delivery_out, struct error *err)
{
    struct json_object *payload;
    *delivery_out = (struct slack_delivery){ .kind = SLACK_IGNORED };
    if (!read_payload(arena, bytes, size, &payload, err))
        return false;
    struct json_object *action = js_item(js_member(payload, "actions", json_type_array), 0);
    struct json_object *container = js_member(payload, "container", json_type_object);
    const char *buttons = js_member_text(action, "block_id");
    const char *slash = buttons != NULL ? strchr(buttons, '/') : NULL;
    if (!js_member_is(payload, "type", "block_actions") || slash == NULL)
        return true;
    struct slack_delivery click = {
        .kind = kind_of_action(action),
        .text = js_member_text(action, "value"),
        .user = js_member_text(js_member(payload, "user", json_type_object), "id"),
        .asker = arena_copy(arena, buttons, (size_t)(slash - buttons)),
        .channel = js_member_text(container, "channel_id"),
        .ts = js_member_text(container, "message_ts"),
        .thread = slash + 1,
        .blocks =
            js_member(js_member(payload, "message", json_type_object), "blocks", json_type_array),
    };
    if (click.asker == NULL)
        return fail_memory(err);
    if (is_whole(&click) && text_is_clean(click.text, strlen(click.text))) {
        click.is_direct = click.channel[0] == 'D';
        *delivery_out = click;
    }
    return true;
}
