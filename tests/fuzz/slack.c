/* The input is signed, and read as an event, as a form, and as the payload of a form. It is also
 * taken for Markdown that the model wants posted. */
#include "fuzz.h"

#include "base/text.h"
#include "slack/card.h"
#include "slack/prose.h"
#include "slack/signature.h"
#include "token.h"

#include <string.h>

#define SENT "1000000"

static void check_signature(struct arena *arena, const char *bytes, size_t size)
{
    struct buf covered = { .arena = arena }, signature = { .arena = arena };
    buf_add(&covered, "v0:" SENT ":");
    buf_add_bytes(&covered, bytes, size);
    struct octets digest = token_hmac(arena, covered.bytes, covered.size);
    buf_add(&signature, "v0=");
    for (size_t i = 0; i < digest.size; i++)
        buf_printf(&signature, "%02x", digest.bytes[i]);

    const char *text = arena_copy(arena, bytes, size);
    const struct slack_signed sound = { SENT, signature.bytes, bytes, size },
                              forged[] = { { SENT, text, bytes, size },
                                           { text, signature.bytes, covered.bytes, covered.size } };
    struct error err;
    require(slack_verify(arena, TOKEN_SECRET, sound, 1000000, &err));
    for (size_t i = 0; i < COUNT_OF(forged); i++)
        require(!slack_verify(arena, TOKEN_SECRET, forged[i], 1000000, &err) &&
                is_error(&err, ERROR_UNAUTHENTICATED));
}

static void check_blocks(const struct rich *rich)
{
    require(!rich->failed);
    for (size_t first = 0, end; first < js_count(rich->blocks); first = end) {
        end = rich_message_end(rich, first);
        require(end > first);
        require(is_json(js_print(rich->arena, rich_slice(rich, first, end))));
    }
}

static bool is_made_of(const char *text, const char *characters)
{
    return text[0] != '\0' && text[strspn(text, characters)] == '\0';
}

static void check_delivery(struct arena *arena, bool was_read,
                           const struct slack_delivery *delivery, const struct error *err)
{
    require(was_read || is_error(err, ERROR_INVALID_REQUEST));
    if (!was_read || delivery->kind == SLACK_IGNORED)
        return;
    require(is_clean(delivery->text));
    if (delivery->kind == SLACK_CHALLENGE)
        return;
    const char *const ids[] = { delivery->user, delivery->asker, delivery->channel };
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        require(is_made_of(ids[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"));
    require(is_made_of(delivery->ts, "0123456789.") && is_made_of(delivery->thread, "0123456789."));
    struct rich card = card_without_buttons(arena, delivery->blocks);
    check_blocks(&card);
}

/* Decoding must undo the encoding, so what json-c reads is the input. */
static void check_as_payload(struct arena *arena, const char *bytes, size_t size)
{
    struct buf form = { .arena = arena };
    buf_add(&form, "other=1&payload=");
    for (size_t i = 0; i < size; i++)
        buf_printf(&form, bytes[i] == ' ' ? "+" : "%%%02x", (unsigned char)bytes[i]);
    struct slack_delivery click;
    struct json_object *object;
    struct error err;
    bool is_object = js_parse_object(arena, "It", bytes, size, &object, &err);
    require(slack_read_click(arena, form.bytes, form.size, &click, &err) == is_object);
    check_delivery(arena, is_object, &click, &err);
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    struct slack_delivery delivery;
    struct error err;
    check_signature(arena, bytes, size);
    check_delivery(arena, slack_read_event(arena, bytes, size, &delivery, &err), &delivery, &err);
    check_delivery(arena, slack_read_click(arena, bytes, size, &delivery, &err), &delivery, &err);
    check_as_payload(arena, bytes, size);

    struct rich prose = { .arena = arena };
    prose_add(&prose, text_repair(arena, bytes, size));
    check_blocks(&prose);
}
