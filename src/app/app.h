/* Everything that a configuration describes, loaded and checked. Any thread may use it. */
#ifndef APP_APP_H
#define APP_APP_H

#include "chat/chat.h"

enum app_flag {
    APP_NEEDS_MODEL = 1,    /* a missing API key is an error, not a warning */
    APP_CACHED_CATALOG = 2, /* a catalog saved within the last minute will do */
    APP_USES_LOG = 4,       /* send the log where the configuration says */
    APP_IGNORES_MODEL = 8,  /* a missing API key is not worth a warning */
    APP_CHECKS = 16,        /* every child must answer, and a skeleton of a stitch is an error */
    APP_MENDS_KEYS = 32,    /* every child must answer, and a refused join key is no problem */
};

struct app {
    const struct config *config;
    struct chat chat;
};

/* Loads the file that config_locate() finds for `config_path`. The arena owns the result. Adds
 * every problem that it finds, and returns NULL if any is an error. One thread at a time may load.
 * It sets the time zone and starts plug-ins, so no other app that minds may be in use. */
const struct app *app_load(struct arena *arena, struct job *job, const char *config_path,
                           unsigned flags, struct problems *problems);

/* The same for a configuration that has been read into `arena`, with these `problems`. */
const struct app *app_open(struct arena *arena, struct job *job, const struct config *config,
                           unsigned flags, struct problems *problems);

/* For a program that has no terminal to print them on. */
void app_log_problems(const struct problems *problems, bool with_warnings);

/* The caller for an authenticated name: the tenant and roles of its `user` section, if it has one.
 * Borrows `name`. */
struct caller app_caller(const struct app *app, const char *name);

/* Whether the caller has one of require-roles, if any are required. */
bool app_admits(const struct app *app, const struct caller *caller);

#endif
