/* The loaded configuration, and its replacement when a file of it changes. Each load makes a
 * generation with connections of its own. A request keeps the generation that it entered, and none
 * enters one whose files have changed, even if the new files do not load. Any thread may call. */
#ifndef HTTP_GENERATION_H
#define HTTP_GENERATION_H

#include "app/app.h"

#include <poll.h>

struct generations;
struct generation;

/* Makes the first attempt to load. Plain CGI makes no other. NULL only without memory. */
struct generations *generations_new(bool is_cgi, bool under_serve);

/* No generation may be entered. */
void generations_free(struct generations *all);

/* Replaces the current generation if its files have changed. */
void generations_refresh(struct generations *all);

/* Refreshes, and gives the current generation, which lasts until it is left. Failing that it gives
 * NULL and the reason, and tries again at most once a second: a database may have been down. */
struct generation *generations_enter(struct generations *all, struct error *err);
void generations_leave(struct generations *all, struct generation *generation);

const struct app *generation_app(const struct generation *generation);

/* Reports an event from the moment that the generation is replaced. */
struct pollfd generation_retirement(const struct generation *generation);

#endif
