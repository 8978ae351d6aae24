#include "http/generation.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/zone.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APP_MEMORY_LIMIT (1024 * MIB)
#define WATCH_MEMORY_LIMIT (64 * MIB)

enum { RETRY_PAUSE_MS = 1000 };

struct generation {
    struct arena *arena; /* owns this too */
    const struct app *app;
    int retirement[2]; /* a pipe, whose writing end is closed to retire the generation */
    int holders;       /* its requests, and one more while it is current */
};

struct generations {
    bool is_cgi, under_serve;
    char *first_zone; /* TZ as the process got it, or NULL */

    pthread_mutex_t loading; /* guards the next four, and is taken first */
    struct generation *current;
    struct watch watch; /* the files of the last attempt, whether or not it loaded */
    struct error failure;
    int64_t next_attempt;

    pthread_mutex_t counting; /* guards `alive`, and each generation's holders */
    pthread_cond_t one_ended;
    int alive;
};

void generations_leave(struct generations *all, struct generation *generation)
{
    pthread_mutex_lock(&all->counting);
    bool is_last = --generation->holders == 0;
    pthread_mutex_unlock(&all->counting);
    if (!is_last)
        return;
    close(generation->retirement[0]);
    arena_free(generation->arena);
    pthread_mutex_lock(&all->counting);
    all->alive--;
    pthread_cond_signal(&all->one_ended);
    pthread_mutex_unlock(&all->counting);
}

static void retire(struct generations *all)
{
    if (all->current == NULL)
        return;
    close(all->current->retirement[1]);
    generations_leave(all, all->current);
    all->current = NULL;
}

/* The time zone and a plug-in's variables belong to the whole process, so a generation that sets
 * either must wait until the earlier ones have ended. */
static bool claim_process(struct generations *all, const struct config *config)
{
    const char *zone = config->time_zone != NULL ? config->time_zone : all->first_zone;
    const char *present = getenv("TZ");
    bool same_zone = zone != NULL && present != NULL ? strcmp(zone, present) == 0 : zone == present;
    if (same_zone && config->plugin_count == 0)
        return true;
    pthread_mutex_lock(&all->counting);
    while (all->alive > 0)
        pthread_cond_wait(&all->one_ended, &all->counting);
    pthread_mutex_unlock(&all->counting);
    return zone_adopt(zone);
}

static const struct app *load_app(struct generations *all, struct job *job,
                                  struct problems *problems)
{
    const struct config *config = config_load_watched(problems->arena, config_locate(NULL),
                                                      all->is_cgi ? NULL : &all->watch, problems);
    if (config == NULL)
        return NULL;
    if (!claim_process(all, config)) {
        problems_add_no_memory(problems);
        return NULL;
    }
    if (config->auth.mode == AUTH_NONE && !all->under_serve)
        problems_add(problems, "auth: mode: none works only under `tablechat serve`; behind a web "
                               "server, write mode = remote-user and have it ask for a password");
    unsigned flags = APP_NEEDS_MODEL | APP_USES_LOG | (all->is_cgi ? APP_CACHED_CATALOG : 0);
    return app_open(problems->arena, job, config, flags, problems);
}

/* On success the generation takes the arena. */
static bool install(struct generations *all, struct arena *arena, const struct app *app)
{
    struct generation *generation = arena_alloc(arena, sizeof *generation);
    if (generation == NULL || !file_pipe(generation->retirement))
        return false;
    generation->arena = arena;
    generation->app = app;
    generation->holders = 1;
    all->current = generation;
    pthread_mutex_lock(&all->counting);
    all->alive++;
    pthread_mutex_unlock(&all->counting);
    return true;
}

static void load(struct generations *all)
{
    struct job job;
    struct problems problems = { .arena = arena_new(APP_MEMORY_LIMIT) };
    const struct app *app = NULL;
    arena_free(all->watch.arena);
    all->watch = (struct watch){ .arena = arena_new(WATCH_MEMORY_LIMIT) };
    if (problems.arena != NULL && all->watch.arena != NULL && job_init(&job, &all->failure)) {
        app = load_app(all, &job, &problems);
        job_destroy(&job);
    }
    app_log_problems(&problems, !all->is_cgi);
    if (app != NULL && install(all, problems.arena, app))
        return;

    if (problems.errors == 0)
        error_set(&all->failure, ERROR_INTERNAL, "The server could not start.");
    else if (problems.errors == problems.outages)
        error_set(&all->failure, ERROR_UNAVAILABLE, "The database is not answering.");
    else
        error_set(&all->failure, ERROR_CONFIGURATION,
                  "The service is not set up correctly. Its log and `tablechat check` say why.");
    arena_free(problems.arena);
    all->next_attempt = clock_ms() + RETRY_PAUSE_MS;
}

/* Call with `loading` held. */
static void replace_if_changed(struct generations *all)
{
    const char *changed = watch_find_change(&all->watch);
    if (changed == NULL)
        return;
    struct log_line line;
    log_begin(&line, LOG_LEVEL_INFO, "reload", NULL);
    log_text(&line, "file", changed);
    retire(all);
    load(all);
    log_text(&line, "outcome", all->current != NULL ? "loaded" : "failed");
    log_end(&line);
}

void generations_refresh(struct generations *all)
{
    pthread_mutex_lock(&all->loading);
    replace_if_changed(all);
    pthread_mutex_unlock(&all->loading);
}

struct generation *generations_enter(struct generations *all, struct error *err)
{
    pthread_mutex_lock(&all->loading);
    replace_if_changed(all);
    if (all->current == NULL && !all->is_cgi && clock_ms() >= all->next_attempt)
        load(all);
    struct generation *generation = all->current;
    if (generation == NULL) {
        *err = all->failure;
    } else {
        pthread_mutex_lock(&all->counting);
        generation->holders++;
        pthread_mutex_unlock(&all->counting);
    }
    pthread_mutex_unlock(&all->loading);
    return generation;
}

static bool init_locks(struct generations *all)
{
    if (pthread_mutex_init(&all->loading, NULL) != 0)
        return false;
    if (pthread_mutex_init(&all->counting, NULL) == 0) {
        if (pthread_cond_init(&all->one_ended, NULL) == 0)
            return true;
        pthread_mutex_destroy(&all->counting);
    }
    pthread_mutex_destroy(&all->loading);
    return false;
}

struct generations *generations_new(bool is_cgi, bool under_serve)
{
    const char *zone = getenv("TZ");
    struct generations *all = calloc(1, sizeof *all);
    char *first_zone = zone != NULL ? strdup(zone) : NULL;
    if (all == NULL || (zone != NULL && first_zone == NULL) || !init_locks(all)) {
        free(first_zone);
        free(all);
        return NULL;
    }
    all->is_cgi = is_cgi;
    all->under_serve = under_serve;
    all->first_zone = first_zone;
    load(all);
    return all;
}

void generations_free(struct generations *all)
{
    retire(all);
    arena_free(all->watch.arena);
    pthread_cond_destroy(&all->one_ended);
    pthread_mutex_destroy(&all->counting);
    pthread_mutex_destroy(&all->loading);
    free(all->first_zone);
    free(all);
}

const struct app *generation_app(const struct generation *generation)
{
    return generation->app;
}

struct pollfd generation_retirement(const struct generation *generation)
{
    return (struct pollfd){ .fd = generation->retirement[0], .events = POLLIN };
}
