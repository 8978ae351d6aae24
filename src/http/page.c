/* The page and its files. */
#include "http/handlers.h"

#include "connector/media_content.h"
#include "web/assets.h"

#include <assert.h>
#include <string.h>

static bool links_to_images(const struct schema *schema)
{
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if ((table->connectors & CONNECTOR_MEDIA) != 0 && !media_is_binary(table))
            return true;
    }
    return false;
}

/* NULL without memory. Images may come from other sites only if some media table holds URLs. */
static const char *content_policy(const struct request *request)
{
    struct strings origins = request->app->config->auth.allowed_origins;
    struct buf policy = { .arena = request->chat.arena };
    buf_add(&policy, "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                     "base-uri 'none'; form-action 'none'; frame-ancestors");
    for (size_t i = 0; i < origins.count; i++)
        buf_printf(&policy, " %s", origins.items[i]);
    if (origins.count == 0)
        buf_add(&policy, " 'none'");
    buf_add(&policy, "; require-trusted-types-for 'script'; img-src 'self'");
    if (links_to_images(data_schema(request->app->chat.data)))
        buf_add(&policy, " http: https:");
    return buf_text(&policy);
}

/* A header that does not fit is left out. One of the origins may come again, for CORS. */
static_assert(sizeof((struct request *)NULL)->headers >= 2 * CONFIG_ORIGINS_SIZE + KIB,
              "the policy must always fit");

static bool send_asset(struct request *request, const char *name, const char *caching,
                       struct error *err)
{
    const struct web_asset *asset = web_find_asset(name);
    if (asset == NULL)
        return request_fail_no_route(err);
    const char *policy = content_policy(request);
    if (policy == NULL)
        return fail_memory(err);
    response_header(request, "Content-Security-Policy", policy);
    response_header(request, "Referrer-Policy", "same-origin");
    response_header(request, "Cache-Control", caching);
    response_send_versioned(request, asset->version, asset->content_type, asset->bytes,
                            asset->size);
    return true;
}

bool handle_page(struct request *request, struct error *err)
{
    return send_asset(request, "index.html", "no-cache", err);
}

/* A tab that was opened before an upgrade may still ask for another version. It gets this one's
 * file, which must not be kept under that name. */
bool handle_asset(struct request *request, struct error *err)
{
    bool is_current = strcmp(request->parameters[0], web_page_version) == 0;
    return send_asset(request, request->parameters[1],
                      is_current ? "max-age=31536000, immutable" : "no-cache", err);
}

/* The page's links are relative, so they need the slash. So is this one, which no proxy's prefix
 * can then break and no client can aim at another site. */
bool handle_bare_mount(struct request *request, struct error *err)
{
    const char *url = request_variable(request, "REQUEST_URI");
    struct buf location = { .arena = request->chat.arena };
    buf_add(&location, "./");
    for (; url != NULL && *url != '\0' && *url != '?'; url++) {
        if (*url == '/')
            buf_truncate(&location, strlen("./"));
        else if (*url > ' ' && *url <= '~' && *url != '\\')
            buf_add_char(&location, *url);
        else
            buf_printf(&location, "%%%02X", (unsigned char)*url);
    }
    buf_add_char(&location, '/');
    if (location.failed)
        return fail_memory(err);
    response_header(request, "Location", location.bytes);
    response_send(request, 308, NULL, NULL, 0);
    return true;
}
