#include "config/values.h"

#include "base/text.h"
#include "base/zone.h"

#include <curl/curl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_visible_ascii(const char *text)
{
    for (; *text != '\0'; text++)
        if (*text <= ' ' || *text > '~')
            return false;
    return true;
}

static void drop_ending(char *text, const char *ending)
{
    size_t size = strlen(text);
    size_t cut = strlen(ending);
    for (; size >= cut && strcmp(text + size - cut, ending) == 0; size -= cut)
        text[size - cut] = '\0';
}

static void lower_case(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = text_lower(text[i]);
}

/* Where the host starts in a well-formed http or https URL, or NULL for any other text. */
static char *find_host(char *text)
{
    size_t scheme_size = strcspn(text, ":");
    lower_case(text, scheme_size);
    if (!text_starts_with(text, "http://") && !text_starts_with(text, "https://"))
        return NULL;
    char *host = text + scheme_size + strlen("://");
    CURLU *url = curl_url();
    bool ok = url != NULL && is_visible_ascii(text) && *host != '/' &&
              curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    curl_url_cleanup(url);
    return ok ? host : NULL;
}

const char *value_check_url(char *text)
{
    drop_ending(text, "/");
    char *host = find_host(text);
    if (host == NULL || strpbrk(host, "?#") != NULL)
        return "must be an http or https URL with no query, such as \"" ANTHROPIC_URL "\"";
    return NULL;
}

static bool is_loopback(const char *host)
{
    static const char *const names[] = { "localhost", "127.0.0.1", "[::1]" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!text_starts_with(host, names[i]))
            continue;
        const char *rest = host + strlen(names[i]);
        if (*rest == ':')
            rest += 1 + strspn(rest + 1, "0123456789");
        return *rest == '/' || *rest == '\0';
    }
    return false;
}

const char *value_check_secure_url(char *text)
{
    const char *host = find_host(text);
    if (host == NULL || (!text_starts_with(text, "https:") && !is_loopback(host)))
        return "must be an https URL, or an http one on localhost, since whoever can change its "
               "answer can sign in as anyone";
    return NULL;
}

const char *value_check_link(char *text)
{
    if (text[0] == '/' ? !is_visible_ascii(text) : find_host(text) == NULL)
        return "must be an http or https URL, or a path that starts with /, such as "
               "\"/login?next={return}\"";
    return NULL;
}

const char *value_check_origin(char *text)
{
    drop_ending(text, "/");
    char *host = find_host(text);
    if (host == NULL || strpbrk(host, "/?#@*;,'") != NULL)
        return "must list origins with no path or wildcard, such as \"https://app.example.com\"";
    /* Browsers send an origin in lower case, and without the scheme's own port. */
    lower_case(host, strlen(host));
    drop_ending(host, text_starts_with(text, "https:") ? ":443" : ":80");
    return NULL;
}

const char *value_check_mount(char *text)
{
    if (text[0] != '/' || strpbrk(text, "?#") != NULL)
        return "must be the path of a URL, such as \"/_chat\"";
    drop_ending(text, "/");
    return NULL;
}

const char *value_check_zone(char *text)
{
    if (zone_exists(text))
        return NULL;
    return "is not in this system's zone database; write a name from /usr/share/zoneinfo, such as "
           "\"Europe/Oslo\", or install the tzdata package";
}

const char *value_check_header(char *text)
{
    if (!is_visible_ascii(text))
        return "holds a space, a control character or a character outside ASCII; copy it again "
               "without that";
    return NULL;
}

const char *value_check_word(char *text)
{
    if (!text_is_made_of(text, TEXT_ALPHANUMERIC "._-"))
        return "may hold only ASCII letters, digits, dots, hyphens and underscores";
    return NULL;
}

const char *value_check_readable(char *text)
{
    struct stat status;
    if (stat(text, &status) != 0 || !S_ISREG(status.st_mode) || access(text, R_OK) != 0)
        return "does not name a file that this user can read; check the path and its permissions";
    return NULL;
}

const char *value_check_column(char *text)
{
    const char *dot = strrchr(text, '.');
    if (dot == NULL || text[0] == '.' || dot[1] == '\0')
        return "must name each column with its table, such as orders.customer_id";
    return NULL;
}

/* Where the plain identifier at `text` ends, or NULL if none starts there. */
static const char *skip_identifier(const char *text)
{
    size_t size = strspn(text, TEXT_ALPHANUMERIC "_");
    return size > 0 && (*text < '0' || *text > '9') ? text + size : NULL;
}

const char *value_check_function(char *text)
{
    const char *end = skip_identifier(text);
    if (end != NULL && *end == '.')
        end = skip_identifier(end + 1);
    if (end == NULL || *end != '\0')
        return "must list plain names of ASCII letters, digits and underscores, with no quotes or "
               "parentheses, such as {soundex, reports.fiscal_year}";
    return NULL;
}

static bool is_slack_id(const char *text, const char *initials)
{
    size_t size = strspn(text, TEXT_UPPER TEXT_DIGITS);
    return size >= 2 && text[size] == '\0' && strchr(initials, text[0]) != NULL;
}

const char *value_check_slack_channel(char *text)
{
    if (!is_slack_id(text, "CG"))
        return "must list channel IDs, not names, such as {C0123ABCD}; Slack shows one at the foot "
               "of a channel's details";
    return NULL;
}

const char *value_check_slack_user(char *text)
{
    if (!is_slack_id(text, "UW"))
        return "must be a member ID, not a name, such as U0123ABCD; choose Copy member ID in that "
               "person's Slack profile";
    return NULL;
}

bool variable_is_from_client(const char *name)
{
    static const char *const prefixes[] = { "HTTP_", "HTTP-", "REQUEST_", "SCRIPT_", "ORIG_" };
    static const char *const names[] = {
        "AUTH_TYPE",    "CONTENT_LENGTH",  "CONTENT_TYPE",    "DOCUMENT_URI",
        "PATH_INFO",    "PATH_TRANSLATED", "QUERY_STRING",    "REDIRECT_URI",
        "REDIRECT_URL", "REMOTE_HOST",     "REMOTE_IDENT",    "REMOTE_PORT",
        "SERVER_NAME",  "SERVER_PORT",     "SERVER_PROTOCOL", "SSL_TLS_SNI",
    };
    /* Apache adds this prefix to every variable at each internal redirect. */
    static const char redirect[] = "REDIRECT_";
    for (;; name += sizeof redirect - 1) {
        for (size_t i = 0; i < COUNT_OF(prefixes); i++)
            if (text_starts_nocase(name, prefixes[i]))
                return true;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (text_same_nocase(name, names[i]))
                return true;
        if (!text_starts_nocase(name, redirect))
            return false;
    }
}

const char *value_check_variable(char *text)
{
    if (!is_visible_ascii(text) || strpbrk(text, "=$%{}") != NULL)
        return "must be the bare name of a CGI variable, such as AUTHENTICATE_OU";
    if (variable_is_from_client(text))
        return "names a variable that the client controls, as it does every HTTP_* one, so anyone "
               "could forge it; name one that the web server's authentication sets";
    return NULL;
}
