#include "base/fetch.h"

#include "base/clock.h"

#include <curl/curl.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_IDLE_CLIENTS = 8,
    CONNECT_TIMEOUT_MS = 10000,
    DRAIN_TIMEOUT_MS = 1000, /* a body read to its end leaves the connection fit for reuse */
    MAX_HEADER_BYTES = 64 * 1024,
    MAX_ERROR_BODY = 16 * 1024,
    DAY_SECONDS = 24 * 60 * 60,
};

/* libcurl keeps open connections in a multi handle, which one thread may use at a time. */
struct client {
    CURLM *multi;
    CURL *easy;
};

struct fetch_pool {
    const char *ca_file;
    pthread_mutex_t mutex;
    struct client idle[MAX_IDLE_CLIENTS];
    size_t idle_count;
};

struct transfer {
    struct client client;
    const struct fetch_request *request;
    struct fetch_response *response;
    int64_t deadline; /* for the next sign of life */
    int64_t cut_off;  /* for the whole request */
    curl_off_t sent;
    size_t received;
    bool draining;
};

static pthread_once_t curl_once = PTHREAD_ONCE_INIT;
static bool curl_ready;
static bool has_ca_folder;

/* True if libcurl's own folder of certificates has the hashed names that OpenSSL looks up. */
static bool find_ca_folder(void)
{
    bool found = false;
#if LIBCURL_VERSION_NUM >= 0x074600
    const curl_version_info_data *info = curl_version_info(CURLVERSION_NOW);
    DIR *folder =
        info->age >= CURLVERSION_SEVENTH && info->capath != NULL ? opendir(info->capath) : NULL;
    if (folder == NULL)
        return false;
    for (const struct dirent *entry; !found && (entry = readdir(folder)) != NULL;)
        found = strcmp(entry->d_name + strspn(entry->d_name, "0123456789abcdef"), ".0") == 0;
    closedir(folder);
#endif
    return found;
}

static void start_curl(void)
{
    curl_ready = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    has_ca_folder = curl_ready && find_ca_folder();
}

static void close_client(struct client client)
{
    curl_easy_cleanup(client.easy);
    curl_multi_cleanup(client.multi);
}

static void drop_pool(void *object)
{
    struct fetch_pool *pool = object;
    while (pool->idle_count > 0)
        close_client(pool->idle[--pool->idle_count]);
    pthread_mutex_destroy(&pool->mutex);
}

struct fetch_pool *fetch_pool_new(struct arena *arena, const char *ca_file)
{
    struct fetch_pool *pool = arena_alloc(arena, sizeof *pool);
    if (pool == NULL || pthread_mutex_init(&pool->mutex, NULL) != 0)
        return NULL;
    pool->ca_file = ca_file;
    return arena_own(arena, pool, drop_pool);
}

/* The client used last comes first, since its connection is the likeliest to be alive. */
static bool take_client(struct fetch_pool *pool, struct client *client_out)
{
    pthread_mutex_lock(&pool->mutex);
    bool found = pool->idle_count > 0;
    if (found)
        *client_out = pool->idle[--pool->idle_count];
    pthread_mutex_unlock(&pool->mutex);
    if (found)
        return true;

    if (pthread_once(&curl_once, start_curl) != 0 || !curl_ready)
        return false;
    *client_out = (struct client){ curl_multi_init(), curl_easy_init() };
    /* A multi handle made with no descriptor to spare works, but can never be woken. */
    if (client_out->multi != NULL && client_out->easy != NULL &&
        curl_multi_wakeup(client_out->multi) == CURLM_OK)
        return true;
    close_client(*client_out);
    return false;
}

static void return_client(struct fetch_pool *pool, struct client client)
{
    curl_easy_reset(client.easy);
    pthread_mutex_lock(&pool->mutex);
    bool kept = pool->idle_count < MAX_IDLE_CLIENTS;
    if (kept)
        pool->idle[pool->idle_count++] = client;
    pthread_mutex_unlock(&pool->mutex);
    if (!kept)
        close_client(client);
}

static void postpone_deadline(struct transfer *transfer)
{
    if (!transfer->draining)
        transfer->deadline = clock_ms() + (int64_t)transfer->request->timeout * 1000;
}

/* Ends the transfer when a libcurl callback returns it. */
static size_t stop_with(struct transfer *transfer, enum fetch_outcome outcome)
{
    transfer->response->outcome = outcome;
    return 0;
}

static void add_trimmed(struct buf *buf, const char *start, const char *end)
{
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    buf_add_bytes(buf, start, strnlen(start, (size_t)(end - start)));
    buf_add_char(buf, '\0');
}

/* Headers are kept as name, NUL, value, NUL. */
static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    (void)one;
    struct transfer *transfer = context;
    struct fetch_response *response = transfer->response;
    if (response->headers.size + size > MAX_HEADER_BYTES)
        return stop_with(transfer, FETCH_TOO_LARGE);
    long status = 0;
    curl_easy_getinfo(transfer->client.easy, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200)
        return size;
    response->status = (int)status;
    const char *colon = memchr(line, ':', size);
    if (colon != NULL) {
        add_trimmed(&response->headers, line, colon);
        add_trimmed(&response->headers, colon + 1, line + size);
    }
    postpone_deadline(transfer);
    return size;
}

enum fetch_flow fetch_gather(void *buf, const char *bytes, size_t size)
{
    struct buf *body = buf;
    buf_add_bytes(body, bytes, size);
    return body->failed ? FETCH_ABORT : FETCH_MORE;
}

static bool is_success(const struct fetch_response *response)
{
    return response->status / 100 == 2;
}

static enum fetch_flow keep_error_body(struct buf *body, const char *bytes, size_t size)
{
    size_t room = MAX_ERROR_BODY - body->size;
    buf_add_bytes(body, bytes, size < room ? size : room);
    return size < room ? FETCH_MORE : FETCH_ENOUGH;
}

static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    struct transfer *transfer = context;
    const struct fetch_request *request = transfer->request;
    transfer->received += size;
    if (transfer->received > request->size_limit)
        return stop_with(transfer, FETCH_TOO_LARGE);
    if (transfer->draining)
        return size;

    enum fetch_flow flow = is_success(transfer->response)
                               ? request->on_body(request->context, bytes, size)
                               : keep_error_body(&transfer->response->error_body, bytes, size);
    if (flow == FETCH_ABORT)
        return stop_with(transfer, FETCH_ABORTED);
    if (flow == FETCH_ENOUGH) {
        transfer->draining = true;
        transfer->deadline = clock_ms() + DRAIN_TIMEOUT_MS;
    }
    return size;
}

#define SET(easy, option, value) (curl_easy_setopt(easy, CURLOPT_##option, value) == CURLE_OK)

static bool set_trust(CURL *easy, const char *ca_file)
{
    /* OpenSSL's own variable, which libcurl does not read. A CGI client cannot set it. */
    const char *from_environment = getenv("SSL_CERT_FILE");
    if (ca_file == NULL && from_environment != NULL && *from_environment != '\0')
        ca_file = from_environment;
    if (ca_file != NULL) {
        /* This fails only where the TLS library has no such folder to forget. */
        (void)SET(easy, CAPATH, (const char *)NULL);
        return SET(easy, CAINFO, ca_file);
    }
    /* Each connection would parse the whole bundle, at several times the memory and the time that
     * it takes to look one certificate up in the folder. */
    return !has_ca_folder || SET(easy, CAINFO, (const char *)NULL);
}

/* The proxy is libcurl's choice. It never reads HTTP_PROXY, which a CGI client can set. */
static bool set_policy(CURL *easy)
{
#if LIBCURL_VERSION_NUM >= 0x075700
    /* Otherwise a cancelled request waits for its name look-up. */
    (void)SET(easy, QUICK_EXIT, 1L);
#endif
#if LIBCURL_VERSION_NUM >= 0x075500
    bool restricted = SET(easy, PROTOCOLS_STR, "http,https");
#else
    bool restricted = SET(easy, PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    /* An HTTP/2 connection outlives a request that stalls, and would be used again for the retry.
     */
    return restricted && SET(easy, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
           SET(easy, NOSIGNAL, 1L) && SET(easy, TCP_KEEPALIVE, 1L) &&
           SET(easy, CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS) &&
           SET(easy, SUPPRESS_CONNECT_HEADERS, 1L) &&
           SET(easy, USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
}

static void drop_header_list(void *list)
{
    curl_slist_free_all(list);
}

static struct curl_slist *header_list(struct arena *arena, struct strings headers)
{
    /* An empty Expect saves a round trip before a large body. */
    struct curl_slist *list =
        arena_own(arena, curl_slist_append(NULL, "Expect:"), drop_header_list);
    for (size_t i = 0; list != NULL && i < headers.count; i++)
        list = curl_slist_append(list, headers.items[i]);
    return list;
}

static bool set_request(struct transfer *transfer, struct curl_slist *headers, char *cause)
{
    CURL *easy = transfer->client.easy;
    const struct fetch_request *request = transfer->request;
    if (request->accepts_compression && !SET(easy, ACCEPT_ENCODING, ""))
        return false;
    transfer->response->cause = cause;
    return SET(easy, URL, request->url) && SET(easy, HTTPHEADER, headers) &&
           (request->body == NULL || SET(easy, POSTFIELDS, request->body)) &&
           SET(easy, ERRORBUFFER, cause) && SET(easy, HEADERFUNCTION, on_header) &&
           SET(easy, HEADERDATA, transfer) && SET(easy, WRITEFUNCTION, on_body) &&
           SET(easy, WRITEDATA, transfer);
}

static enum fetch_outcome outcome_of(const struct transfer *transfer, CURLcode result)
{
    const struct fetch_response *response = transfer->response;
    /* An error status says enough, however its body ends. */
    if (result == CURLE_OK || transfer->draining ||
        (response->status != 0 && !is_success(response)))
        return FETCH_ANSWERED;
    if (response->outcome != FETCH_ANSWERED)
        return response->outcome;
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        return FETCH_UNTRUSTED;
    return response->status == 0 ? FETCH_UNREACHABLE : FETCH_CUT;
}

static bool is_silent(struct transfer *transfer)
{
    curl_off_t sent = 0;
    curl_easy_getinfo(transfer->client.easy, CURLINFO_SIZE_UPLOAD_T, &sent);
    if (sent != transfer->sent)
        postpone_deadline(transfer);
    transfer->sent = sent;
    return clock_ms() >= transfer->deadline;
}

static bool is_out_of_time(struct transfer *transfer)
{
    struct fetch_response *response = transfer->response;
    if (clock_ms() >= transfer->cut_off) {
        response->outcome = FETCH_OVERDUE;
        response->cause = "the request took too long";
    } else if (is_silent(transfer)) {
        response->outcome = FETCH_SILENT;
    }
    return response->outcome == FETCH_OVERDUE || response->outcome == FETCH_SILENT;
}

static void wake(void *multi)
{
    curl_multi_wakeup(multi);
}

static bool fail_curl(struct error *err, const char *cause)
{
    error_set(err, ERROR_INTERNAL, "The server could not make an outgoing request.");
    error_detail(err, "libcurl: %s", cause);
    return false;
}

/* Takes in what has arrived, without waiting for more. */
static CURLMcode catch_up(struct transfer *transfer)
{
    const struct fetch_request *request = transfer->request;
    size_t before = transfer->received;
    int running;
    CURLMcode code = curl_multi_perform(transfer->client.multi, &running);
    if (transfer->received > before) {
        if (request->on_lull != NULL)
            request->on_lull(request->context);
        /* After the callbacks, because time spent on a slow reader is not the server's silence. */
        postpone_deadline(transfer);
    }
    return code;
}

static bool run(struct transfer *transfer, struct job *job, CURLcode *result_out, struct error *err)
{
    CURLM *multi = transfer->client.multi;
    int64_t limit = transfer->request->time_limit;
    transfer->cut_off = limit > 0 ? clock_ms() + limit * 1000 : INT64_MAX;
    postpone_deadline(transfer);
    CURLMcode code = curl_multi_add_handle(multi, transfer->client.easy);
    while (code == CURLM_OK && (code = catch_up(transfer)) == CURLM_OK) {
        int queued;
        const CURLMsg *done = curl_multi_info_read(multi, &queued);
        if (done != NULL) {
            *result_out = done->data.result;
            return true;
        }
        if (is_out_of_time(transfer)) {
            *result_out = CURLE_OPERATION_TIMEDOUT;
            return true;
        }
        if (!job_enter_blocking(job, wake, multi, err))
            return false;
        int64_t until =
            transfer->deadline < transfer->cut_off ? transfer->deadline : transfer->cut_off;
        code = curl_multi_poll(multi, NULL, 0, clock_ms_until(until), NULL);
        job_leave_blocking(job);
    }
    return fail_curl(err, curl_multi_strerror(code));
}

bool fetch_post(struct fetch_pool *pool, struct job *job, const struct fetch_request *request,
                struct arena *arena, struct fetch_response *response_out, struct error *err)
{
    *response_out = (struct fetch_response){ .headers.arena = arena, .error_body.arena = arena };
    struct transfer transfer = { .request = request, .response = response_out };
    if (!job_check(job, err))
        return false;
    struct curl_slist *headers = header_list(arena, request->headers);
    char *cause = arena_alloc(arena, CURL_ERROR_SIZE);
    if (headers == NULL || cause == NULL)
        return fail_memory(err);
    if (!take_client(pool, &transfer.client))
        return fail_curl(err, "could not start");

    CURL *easy = transfer.client.easy;
    CURLcode result = CURLE_OK;
    bool ran =
        set_policy(easy) && set_trust(easy, pool->ca_file) && set_request(&transfer, headers, cause)
            ? run(&transfer, job, &result, err)
            : fail_curl(err, "could not set an option");
    /* This closes the connection of a transfer that is not finished. */
    curl_multi_remove_handle(transfer.client.multi, easy);
    return_client(pool, transfer.client);

    if (ran && (response_out->headers.failed || response_out->error_body.failed))
        return fail_memory(err);
    response_out->outcome = outcome_of(&transfer, result);
    return ran;
}

bool fetch_get(struct fetch_pool *pool, struct job *job, const struct fetch_request *request,
               struct arena *arena, struct fetch_response *response_out, struct error *err)
{
    struct fetch_request bodiless = *request;
    bodiless.body = NULL;
    return fetch_post(pool, job, &bodiless, arena, response_out, err);
}

const char *fetch_header(const struct fetch_response *response, const char *name)
{
    for (size_t at = 0; at < response->headers.size;) {
        const char *key = response->headers.bytes + at;
        const char *value = key + strlen(key) + 1;
        if (text_same_nocase(key, name))
            return value;
        at += strlen(key) + strlen(value) + 2;
    }
    return "";
}

int64_t fetch_retry_after_ms(const struct fetch_response *response)
{
    const char *value = fetch_header(response, "retry-after");
    int64_t seconds;
    if (!text_to_int64(value, &seconds)) {
        time_t date = curl_getdate(value, NULL);
        if (date == -1)
            return -1;
        seconds = (int64_t)date - (int64_t)time(NULL);
    }
    return seconds < 0 ? 0 : 1000 * (seconds < DAY_SECONDS ? seconds : DAY_SECONDS);
}
