#include "slack/rich.h"

#include "base/text.h"

#include <string.h>

/* Slack allows 3,000 characters in a text, 50 blocks, and about 13,000 characters in them all.
 * Counting bytes, and for a message those of its JSON, stays within any reading of that. */
enum { BLOCK_BYTES = 2900, ELEMENT_BYTES = 60, MESSAGE_BLOCKS = 48, MESSAGE_BYTES = 10000 };

static bool is_unseen(uint32_t c)
{
    return c == 0xAD || c == 0x61C || c == 0x200B || c == 0x200E || c == 0x200F ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2060 && c <= 0x2069) || c == 0xFEFF;
}

static const char *reveal(struct arena *arena, const char *text, bool is_code)
{
    struct buf out = { .arena = arena };
    for (size_t size; *text != '\0'; text += size) {
        uint32_t c;
        size = text_decode(text, &c);
        bool is_control = text_is_control(c) && c != '\n' && c != '\t';
        if (c == '\r' && text[1] == '\n')
            continue;
        if (is_control || (is_code && is_unseen(c)))
            buf_printf(&out, "[U+%04X]", (unsigned)c);
        else
            buf_add_bytes(&out, text, size);
    }
    return buf_text(&out);
}

void rich_end_block(struct rich *rich)
{
    rich->elements = NULL;
    rich->size = 0;
}

void rich_add_block(struct rich *rich, struct json_object *block)
{
    rich_end_block(rich);
    if (rich->blocks == NULL)
        rich->blocks = js_own(rich->arena, json_object_new_array());
    rich->failed |= !js_push(rich->blocks, block);
}

static struct json_object *container(const char *type, struct json_object *element)
{
    return js_object("type", js_string(type), "elements",
                     js_append(json_object_new_array(), element), NULL);
}

static void add_element(struct rich *rich, struct json_object *element, size_t size)
{
    if (rich->elements != NULL) {
        rich->failed |= !js_push(rich->elements, element);
    } else {
        struct json_object *part = container(
            rich->is_preformatted ? "rich_text_preformatted" : "rich_text_section", element);
        rich_add_block(rich, container("rich_text", part));
        rich->elements = rich->failed ? NULL : js_member(part, "elements", json_type_array);
    }
    rich->size += size + ELEMENT_BYTES;
}

static void enter(struct rich *rich, bool is_preformatted)
{
    if (rich->is_preformatted != is_preformatted)
        rich_end_block(rich);
    rich->is_preformatted = is_preformatted;
}

static struct json_object *text_element(enum rich_style style, const char *text, size_t size)
{
    static const char *const names[RICH_PREFORMATTED + 1] = {
        [RICH_BOLD] = "bold", [RICH_ITALIC] = "italic", [RICH_CODE] = "code"
    };
    struct json_object *element = js_object("type", js_string("text"), "text",
                                            json_object_new_string_len(text, (int)size), NULL);
    if (names[style] == NULL)
        return element;
    return js_with(element, "style", js_object(names[style], js_bool(true), NULL));
}

/* How much of a text that is longer than `room` to keep here: whole lines or words, unless that
 * wastes half of the room. */
static size_t size_to_keep(const char *text, size_t room)
{
    for (const char *mark = "\n "; *mark != '\0'; mark++)
        for (size_t size = room; size > room / 2; size--)
            if (text[size - 1] == *mark)
                return size;
    return text_valid_prefix(text, room);
}

void rich_add(struct rich *rich, enum rich_style style, const char *text)
{
    if (text != NULL)
        text = reveal(rich->arena, text, style == RICH_CODE || style == RICH_PREFORMATTED);
    rich->failed |= text == NULL;
    enter(rich, style == RICH_PREFORMATTED);
    for (size_t left = text != NULL ? strlen(text) : 0; left > 0 && !rich->failed;) {
        if (rich->size + left > BLOCK_BYTES && rich->size > BLOCK_BYTES / 2)
            rich_end_block(rich);
        size_t room = BLOCK_BYTES - rich->size;
        size_t size = left <= room ? left : size_to_keep(text, room);
        rich->failed |= size == 0; /* it is not UTF-8 */
        add_element(rich, text_element(style, text, size), size);
        text += size;
        left -= size;
        if (left > 0)
            rich_end_block(rich);
    }
}

void rich_paragraph(struct rich *rich, enum rich_style style, const char *text)
{
    rich_end_block(rich);
    rich_add(rich, style, text);
    rich_end_block(rich);
}

void rich_add_all(struct rich *rich, const struct rich *other)
{
    rich->failed |= other->failed;
    for (size_t i = 0; i < js_count(other->blocks); i++)
        rich_add_block(rich, json_object_get(js_item(other->blocks, i)));
}

void rich_add_user(struct rich *rich, const char *id)
{
    enter(rich, false);
    add_element(rich, js_object("type", js_string("user"), "user_id", js_string(id), NULL),
                strlen(id));
}

size_t rich_message_end(const struct rich *rich, size_t first)
{
    size_t end = first;
    for (size_t size = 0; end < js_count(rich->blocks) && end - first < MESSAGE_BLOCKS; end++) {
        const char *text = js_text(js_item(rich->blocks, end));
        size += text != NULL ? strlen(text) : MESSAGE_BYTES;
        if (size > MESSAGE_BYTES && end > first)
            break;
    }
    return end;
}

struct json_object *rich_slice(const struct rich *rich, size_t first, size_t end)
{
    struct json_object *blocks = rich->failed ? NULL : json_object_new_array();
    for (size_t i = first; i < end; i++)
        blocks = js_append(blocks, json_object_get(js_item(rich->blocks, i)));
    return blocks;
}

const char *rich_shorten(struct arena *arena, const char *text, size_t chars)
{
    return text_shorten(arena, text, chars, "…");
}
