/* What a request from Slack asks for. Functions of the bytes alone. */
#ifndef SLACK_DELIVERY_H
#define SLACK_DELIVERY_H

#include "base/js.h"

/* The action_id of our buttons. A choice's has its number after it. */
#define SLACK_ACTION_APPROVE "approve"
#define SLACK_ACTION_DENY "deny"
#define SLACK_ACTION_DENY_OVERSIZE "deny-oversize"
#define SLACK_ACTION_CHOOSE "choose-"

enum slack_kind {
    SLACK_IGNORED,
    SLACK_CHALLENGE,
    SLACK_QUESTION,
    SLACK_CHOICE,
    SLACK_APPROVAL,
    SLACK_DENIAL,
    SLACK_OVERSIZE_DENIAL,
};

/* Ids hold only capitals and digits, and timestamps only digits and a point. */
struct slack_delivery {
    enum slack_kind kind;

    /* Valid UTF-8: the challenge, the question as it was typed, the chosen label, or the
     * confirmation's id. */
    const char *text;

    /* From SLACK_QUESTION on */
    const char *user, *channel;
    const char *asker;  /* whose turn it concerns */
    const char *ts;     /* of the question, or of the card that was clicked */
    const char *thread; /* the ts of the thread's first message, which may be `ts` */
    bool is_direct;
    struct json_object *blocks; /* of the card that was clicked, or NULL */
};

/* Read the JSON body of an event, and the form of a click. The arena owns the result. A body that
 * is not well-formed is ERROR_INVALID_REQUEST; one that is, but is not for us, is SLACK_IGNORED. */
MUST_CHECK bool slack_read_event(struct arena *arena, const char *bytes, size_t size,
                                 struct slack_delivery *delivery_out, struct error *err);
MUST_CHECK bool slack_read_click(struct arena *arena, const char *bytes, size_t size,
                                 struct slack_delivery *delivery_out, struct error *err);

/* The block_id for buttons that answer `delivery`. A click on one brings back its asker and thread.
 * NULL without memory. */
const char *slack_buttons_id(struct arena *arena, const struct slack_delivery *delivery);

#endif
