#include "llm/llm.h"

#include "base/crypto.h"
#include "base/log.h"
#include "llm/anthropic.h"
#include "llm/golden.h"
#include "llm/openai.h"

#include <string.h>

#define SCRATCH_LIMIT (128 * MIB)

enum {
    MAX_RETRIES = 2,
    FIRST_WAIT_MS = 500,
    LONGEST_WAIT_MS = 60000,
    SHORTEST_HIDDEN_KEY = 8, /* anything shorter is a placeholder, and could be any word */
};

static const struct llm_provider *const providers[] = { &anthropic_provider, &openai_provider,
                                                        &golden_provider };

struct llm {
    const struct config_model *settings;
    const struct llm_provider *provider;
    struct fetch_pool *pool;
};

static const struct llm_provider *find_provider(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(providers); i++)
        if (strcmp(providers[i]->name, name) == 0)
            return providers[i];
    return NULL;
}

struct llm *llm_open(struct arena *arena, const struct config_model *settings,
                     struct problems *problems)
{
    const struct llm_provider *provider = find_provider(settings->provider);
    if (provider == NULL) {
        problems_add(problems, "model: there is no provider \"%s\"; use %s", settings->provider,
                     providers[0]->name);
        return NULL;
    }
    struct llm *llm = arena_alloc(arena, sizeof *llm);
    struct fetch_pool *pool = fetch_pool_new(arena, settings->ca_file);
    if (llm == NULL || pool == NULL) {
        problems_add_no_memory(problems);
        return NULL;
    }
    *llm = (struct llm){ settings, provider, pool };
    return llm;
}

const struct llm_limits *llm_limits(const struct llm *llm)
{
    return &llm->provider->limits;
}

/* A gateway may quote the key that it refuses, and the detail may end partway through it. */
static void hide_key(char *detail, const char *key)
{
    if (key == NULL || strlen(key) < SHORTEST_HIDDEN_KEY)
        return;
    for (char *at = detail; *at != '\0'; at++) {
        size_t same = 0;
        while (at[same] != '\0' && at[same] == key[same])
            same++;
        if (same >= SHORTEST_HIDDEN_KEY)
            memset(at, '*', same);
    }
}

static bool try_once(const struct llm *llm, struct llm_attempt *attempt, struct arena *arena,
                     struct llm_reply *reply_out, struct error *err)
{
    attempt->scratch = arena_new(SCRATCH_LIMIT);
    if (attempt->scratch == NULL)
        return fail_memory(err);
    attempt->text.arena = attempt->scratch;
    bool done = llm->provider->complete(attempt, arena, reply_out, err);
    if (done) {
        reply_out->text = arena_copy(arena, attempt->text.bytes, attempt->text.size);
        done = reply_out->text != NULL || fail_memory(err);
    } else {
        hide_key(err->detail, llm->settings->api_key);
    }
    arena_free(attempt->scratch);
    return done;
}

/* Doubles each time, less up to a quarter so that requests that failed together come back apart. */
static int64_t back_off_ms(int retries)
{
    int64_t ms = (int64_t)FIRST_WAIT_MS << retries;
    unsigned char byte;
    return crypto_random(&byte, 1) ? ms - ms * byte / 1024 : ms;
}

/* The wait before the next try, or -1 if there is to be none. */
static int64_t wait_ms(const struct llm_attempt *attempt, int retries, const struct error *err)
{
    if (err->code != ERROR_PROVIDER || attempt->text.size > 0)
        return -1;
    if (attempt->mended)
        return 0;
    if (!err->retryable || retries == MAX_RETRIES || attempt->retry_after_ms > LONGEST_WAIT_MS)
        return -1;
    return attempt->retry_after_ms >= 0 ? attempt->retry_after_ms : back_off_ms(retries);
}

static void log_retry(const struct job *job, int tries, int64_t ms, const struct error *err)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_WARNING, "model-retry", job->id);
    log_number(&line, "attempt", tries);
    log_number(&line, "wait-ms", ms);
    log_error(&line, err);
    log_end(&line);
}

bool llm_complete(struct llm *llm, struct job *job, const struct llm_request *request,
                  struct arena *arena, struct llm_reply *reply_out, struct error *err)
{
    if (llm->settings->api_key_missing)
        return llm_fail(err, LLM_FAULT_NO_KEY, "");
    for (int tries = 1, retries = 0;; tries++) {
        struct llm_attempt attempt = {
            .settings = llm->settings,
            .pool = llm->pool,
            .job = job,
            .request = request,
            .retry_after_ms = -1,
        };
        if (try_once(llm, &attempt, arena, reply_out, err))
            return true;
        int64_t ms = wait_ms(&attempt, retries, err);
        if (ms < 0)
            return false;
        retries += !attempt.mended;
        log_retry(job, tries, ms, err);
        if (!job_sleep(job, ms, err))
            return false;
    }
}
