/* Text as Slack's rich_text blocks, within its limits of size. Unlike mrkdwn, these have no markup
 * to escape: a ping or a link is an element of its own kind, and no text becomes one. It remembers
 * a lack of memory, as a buf does. One thread. */
#ifndef SLACK_RICH_H
#define SLACK_RICH_H

#include "base/buf.h"
#include "base/js.h"

enum rich_style { RICH_PLAIN, RICH_BOLD, RICH_ITALIC, RICH_CODE, RICH_PREFORMATTED };

/* Start one with `struct rich rich = { .arena = arena };`. The arena owns the blocks. */
struct rich {
    struct arena *arena;
    struct json_object *blocks; /* NULL until there is one */
    bool failed;

    struct json_object *elements; /* of the block that can still grow, or NULL */
    bool is_preformatted;
    size_t size;
};

/* Adds valid UTF-8, over as many blocks as it needs. Control characters are named, as in
 * "[U+001B]"; in code, so are those that take no room or reorder their neighbours. NULL counts as
 * a lack of memory. */
void rich_add(struct rich *rich, enum rich_style style, const char *text);

/* The same, in blocks of its own. */
void rich_paragraph(struct rich *rich, enum rich_style style, const char *text);

/* What follows goes in a new block. */
void rich_end_block(struct rich *rich);

/* Takes a whole block. */
void rich_add_block(struct rich *rich, struct json_object *block);

/* Adds the blocks of `other`, which it borrows. */
void rich_add_all(struct rich *rich, const struct rich *other);

/* Names a Slack user. This notifies nobody only when it is part of an edit. */
void rich_add_user(struct rich *rich, const char *id);

/* Where the message that starts at block `first` ends. It leaves room for an edit to add a line. */
size_t rich_message_end(const struct rich *rich, size_t first);

/* A new array of those blocks, for the js_ builders. */
struct json_object *rich_slice(const struct rich *rich, size_t first, size_t end);

/* text_shorten() with an ellipsis. */
const char *rich_shorten(struct arena *arena, const char *text, size_t chars);

#endif
