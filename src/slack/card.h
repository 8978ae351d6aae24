/* Messages with buttons. Each function borrows its JSON, and the arena owns the card. No state. */
#ifndef SLACK_CARD_H
#define SLACK_CARD_H

#include "slack/delivery.h"
#include "slack/rich.h"

/* For a `confirmation` event. It is one message, and has Approve only if it shows the whole
 * proposal. `buttons_id` is from slack_buttons_id(). */
struct rich card_for_proposal(struct arena *arena, struct json_object *confirmation,
                              const char *buttons_id);

/* For a `clarification` event. It can run to several messages, with the buttons in the last. */
struct rich card_for_clarification(struct arena *arena, struct json_object *clarification,
                                   const char *buttons_id);

/* The text of a card's `blocks`, which may be NULL, to which a verdict can be added. */
struct rich card_without_buttons(struct arena *arena, struct json_object *blocks);

#endif
