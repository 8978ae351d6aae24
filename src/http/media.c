/* The route that serves what a bifrost-media:// reference names. */
#include "http/handlers.h"

#include "base/crypto.h"
#include "connector/image.h"
#include "connector/media_content.h"

/* ODBC drivers hold a value whole, so this bounds the memory that one request takes. */
#define LARGEST_CONTENT (32 * MIB)

bool handle_media(struct request *request, struct error *err)
{
    const struct data_access access = chat_access(&request->chat, FOR_MODEL);
    struct db_value content;
    char version[CRYPTO_DIGEST_TEXT_SIZE];
    if (!media_resolve(&access, request->parameters[0], request->parameters[1], LARGEST_CONTENT,
                       request->chat.arena, &content, err))
        return false;
    if (content.size > LARGEST_CONTENT)
        return fail(err, ERROR_TOO_LARGE,
                    "This file has %zu bytes, which is over the limit of %zu for serving.",
                    content.size, LARGEST_CONTENT);
    if (!crypto_digest(content.data, content.size, version))
        return fail_memory(err);

    const char *type = image_media_type(content.data, content.size);
    /* The bytes may be anyone's upload, and this origin holds the user's session. */
    response_header(request, "Content-Security-Policy", "default-src 'none'; sandbox");
    if (type == NULL)
        response_header(request, "Content-Disposition", "attachment");
    /* A browser may keep a copy, but must ask before each use, so lost access takes effect. */
    response_header(request, "Cache-Control", "private, no-cache");
    request->outcome.rows = 1;
    response_send_versioned(request, version, type != NULL ? type : "application/octet-stream",
                            content.data, content.size);
    return true;
}
