/* Acts on a question or a click that the responder has verified and acknowledged. It can block for
 * as long as a turn does. One thread. */
#ifndef SLACK_WORK_H
#define SLACK_WORK_H

#include "app/app.h"
#include "slack/api.h"

/* Tells the person of any refusal, and logs what it did. `app` is NULL if it did not load, and
 * then all that happens is an apology. `job` is the turn's. False if anything was refused or
 * failed. */
bool slack_work(const struct slack_api *api, const struct app *app, struct job *job);

#endif
