#include "slack/signature.h"

#include "base/buf.h"
#include "base/crypto.h"
#include "base/text.h"

#include <string.h>

enum { REPLAY_WINDOW_SECONDS = 300 };

static bool fail_unsigned(struct error *err, const char *cause)
{
    error_set(err, ERROR_UNAUTHENTICATED, "This request does not carry Slack's signature.");
    error_detail(err, "%s", cause);
    return false;
}

bool slack_verify(struct arena *arena, const char *secret, struct slack_signed request, int64_t now,
                  struct error *err)
{
    static const char scheme[] = "v0=";
    int64_t sent;
    if (request.timestamp == NULL || !text_to_int64(request.timestamp, &sent) ||
        request.signature == NULL || !text_starts_with(request.signature, scheme))
        return fail_unsigned(err, "an X-Slack header is missing or malformed");
    if (sent < now - REPLAY_WINDOW_SECONDS || sent > now + REPLAY_WINDOW_SECONDS)
        return fail_unsigned(err, "the timestamp is over five minutes from this machine's clock");

    struct buf covered = { .arena = arena };
    buf_printf(&covered, "v0:%s:", request.timestamp);
    if (request.size > 0)
        buf_add_bytes(&covered, request.body, request.size);
    if (covered.failed)
        return fail_memory(err);
    if (secret[0] == '\0' || !crypto_is_hex_hmac(secret, covered.bytes, covered.size,
                                                 request.signature + strlen(scheme)))
        return fail_unsigned(err, "the signature does not match signing-secret");
    return true;
}
