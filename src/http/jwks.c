#include "http/jwks.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/fetch.h"
#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#define LARGEST_SET (256 * KIB)

enum {
    FORMAT_VERSION = 1,
    FRESH_SECONDS = 300,
    PAUSE_SECONDS = 10, /* between fetches, whatever tokens come */
    FETCH_SECONDS = 5,
    LOCK_POLL_MS = 25,
};

struct cache {
    const struct config_jwt *settings;
    struct job *job;
    struct arena *arena;
    const char *path, *lock_path;

    struct json_object *keys; /* the last good set, or NULL */
    int64_t fetched, tried;   /* seconds since 1970 */
};

/* A time in the future means that the clock was set back, and counts as long ago. */
static bool is_within(int64_t then, int seconds)
{
    int64_t now = (int64_t)time(NULL);
    return then <= now && then > now - seconds;
}

static bool locate(struct cache *cache, const char *state_dir)
{
    char digest[CRYPTO_DIGEST_TEXT_SIZE];
    const char *url = cache->settings->jwks_url;
    if (!crypto_digest(url, strlen(url), digest))
        return false;
    cache->path = arena_printf(cache->arena, "%s/jwks-%.32s.json", state_dir, digest);
    cache->lock_path = arena_printf(cache->arena, "%s/jwks-%.32s.lock", state_dir, digest);
    return cache->path != NULL && cache->lock_path != NULL;
}

/* A file that is absent, damaged or of another version changes nothing. */
static void load(struct cache *cache)
{
    struct buf text = { .arena = cache->arena };
    struct json_object *saved;
    struct error unused;
    if (!file_read(cache->path, 4 * LARGEST_SET, &text) || text.size == 0 ||
        !js_parse_object(cache->arena, "The cache", text.bytes, text.size, &saved, &unused) ||
        js_member_int(saved, "version") != FORMAT_VERSION)
        return;
    cache->keys = js_member(saved, "keys", json_type_array);
    cache->fetched = js_member_int(saved, "fetched");
    cache->tried = js_member_int(saved, "tried");
}

static bool fail_state(struct error *err, int cause)
{
    error_set(err, ERROR_UNAVAILABLE, "Sign-ins cannot be checked just now.");
    error_errno(err, cause);
    error_detail(err, "could not keep the keys from jwks-url in state-dir: %s", err->detail);
    return false;
}

static bool save(const struct cache *cache, struct error *err)
{
    const char *text =
        js_print(cache->arena,
                 js_object("version", js_int(FORMAT_VERSION), "fetched", js_int(cache->fetched),
                           "tried", js_int(cache->tried), "keys",
                           cache->keys != NULL ? json_object_get(cache->keys) : JS_NULL, NULL));
    if (text == NULL)
        return fail_memory(err);
    return file_replace(cache->path, text, strlen(text)) || fail_state(err, errno);
}

static bool download(const struct cache *cache, struct job *job, struct json_object **keys_out,
                     struct error *err)
{
    struct buf body = { .arena = cache->arena };
    const struct fetch_request request = { .url = cache->settings->jwks_url,
                                           .timeout = FETCH_SECONDS,
                                           .time_limit = FETCH_SECONDS,
                                           .size_limit = LARGEST_SET,
                                           .on_body = fetch_gather,
                                           .context = &body };
    struct fetch_pool *pool = fetch_pool_new(cache->arena, cache->settings->jwks_ca_file);
    struct fetch_response response;
    struct json_object *set;
    if (pool == NULL)
        return fail_memory(err);
    if (!fetch_get(pool, job, &request, cache->arena, &response, err))
        return false;
    if (body.failed)
        return fail_memory(err);
    if (response.outcome == FETCH_TOO_LARGE)
        return fail(err, ERROR_UNAVAILABLE, "jwks-url gave more than %zu bytes.", LARGEST_SET);
    if (response.outcome != FETCH_ANSWERED) {
        error_set(err, ERROR_UNAVAILABLE, "jwks-url gave no whole answer.");
        error_detail(err, "%s", response.cause);
        return false;
    }
    if (response.status != 200)
        return fail(err, ERROR_UNAVAILABLE, "jwks-url gave status %d.", response.status);
    *keys_out = js_parse_object(cache->arena, "The set", buf_text(&body), body.size, &set, err)
                    ? js_member(set, "keys", json_type_array)
                    : NULL;
    return *keys_out != NULL ||
           fail(err, ERROR_UNAVAILABLE, "jwks-url gave no JSON object with a list of keys.");
}

/* The fetch is a job of its own, or a client could use up each try by hanging up. */
static bool fetch(struct cache *cache, struct error *err)
{
    struct job job;
    struct json_object *keys;
    if (!job_init(&job, err))
        return false;
    bool came = download(cache, &job, &keys, err);
    job_destroy(&job);
    cache->tried = (int64_t)time(NULL);
    if (came) {
        cache->keys = keys;
        cache->fetched = cache->tried;
    }
    struct error unsaved;
    return save(cache, came ? err : &unsaved) && came;
}

/* Under the lock. The try is recorded first, so that none goes uncounted. */
static void renew(struct cache *cache)
{
    struct error err;
    load(cache);
    if (is_within(cache->tried, PAUSE_SECONDS))
        return;
    cache->tried = (int64_t)time(NULL);
    bool renewed = save(cache, &err) && fetch(cache, &err);
    struct log_line line;
    log_begin(&line, renewed ? LOG_LEVEL_INFO : LOG_LEVEL_WARNING, "jwks", cache->job->id);
    log_number(&line, "keys", (int64_t)js_count(cache->keys));
    if (!renewed)
        log_error(&line, &err);
    log_end(&line);
}

/* If another request is fetching, this waits for its keys only when `must_wait` is set. */
static bool renew_in_turn(struct cache *cache, bool must_wait, struct error *err)
{
    int64_t deadline = must_wait ? clock_ms() + (FETCH_SECONDS + 1) * 1000 : 0;
    int lock;
    while ((lock = file_lock(cache->lock_path)) < 0) {
        if (errno != EWOULDBLOCK)
            return !must_wait || fail_state(err, errno);
        if (clock_ms() >= deadline) {
            load(cache);
            return true;
        }
        if (!job_sleep(cache->job, LOCK_POLL_MS, err))
            return false;
    }
    renew(cache);
    file_unlock(cache->lock_path, lock);
    return true;
}

bool jwks_check_signature(const struct config *config, const struct jwt *jwt, struct job *job,
                          struct arena *arena, struct error *err)
{
    struct cache cache = { .settings = &config->auth.jwt, .job = job, .arena = arena };
    if (!locate(&cache, config->state_dir))
        return fail_memory(err);
    load(&cache);
    bool passes = jwt_check_signature_among(jwt, cache.keys, arena, err);
    if (passes && is_within(cache.fetched, FRESH_SECONDS))
        return true;
    if (!renew_in_turn(&cache, !passes, err))
        return false;
    /* Not a 401, which would send the user to sign in again and again. */
    if (cache.keys == NULL) {
        error_set(err, ERROR_UNAVAILABLE, "Sign-ins cannot be checked just now.");
        error_detail(err, "no keys have come from jwks-url; see event=jwks");
        return false;
    }
    return jwt_check_signature_among(jwt, cache.keys, arena, err);
}
