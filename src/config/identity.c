#include "config/identity.h"

#include "base/signature.h"
#include "config/source.h"

#include <string.h>

static const char *const key_sources[] = { "jwt-secret", "jwt-public-key-file", "jwks-url" };

/* A key of another mode is refused, so that nobody takes it for enforced. */
static const struct {
    const char *name;
    bool needs_jwt;
} mode_keys[] = {
    { "jwt-secret", true },  { "jwt-secret-file", true },  { "jwt-public-key-file", true },
    { "jwks-url", true },    { "jwks-ca-file", true },     { "jwt-cookie", true },
    { "issuer", true },      { "audience", true },         { "tenant-claim", true },
    { "roles-claim", true }, { "tenant-variable", false }, { "roles-variable", false },
};

static void refuse_other_modes_keys(struct loader *loader, const struct node *section, bool is_jwt)
{
    for (size_t i = 0; i < COUNT_OF(mode_keys); i++) {
        const struct node *node = node_child(section, mode_keys[i].name);
        if (node != NULL && mode_keys[i].needs_jwt != is_jwt)
            loader_report(loader, node, node->line, "%s %s", node->name,
                          is_jwt ? "does not work with mode = jwt; use tenant-claim or roles-claim"
                                 : "works only with mode = jwt; set that, or remove it");
    }
}

static size_t count_key_sources(const struct node *section)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(key_sources); i++) {
        const struct setting *setting = setting_find(IN_AUTH, key_sources[i]);
        bool given = node_dropped(section, setting);
        for (const struct node *node = section->children; node != NULL; node = node->next)
            given |= node->setting == setting;
        count += given;
    }
    return count;
}

static void read_secret(struct loader *loader, const struct node *section, struct config_jwt *jwt)
{
    if (strstr(jwt->secret, "-----BEGIN") != NULL) {
        loader_report(loader, section, section->line,
                      "jwt-secret holds a PEM key, with which anyone could sign; name its file in "
                      "jwt-public-key-file");
        return;
    }
    jwt->key = signature_secret_key(loader->arena, jwt->secret);
    if (jwt->key == NULL)
        loader_report(loader, section, section->line,
                      "jwt-secret must be at least 32 bytes; make one with tablechat keygen");
}

static void read_public_key(struct loader *loader, const struct node *node, struct config_jwt *jwt)
{
    const char *text = source_read(loader, node, jwt->public_key_file);
    const char *fault;
    if (text == NULL)
        return;
    jwt->key = signature_pem_key(loader->arena, text, &fault);
    if (jwt->key == NULL)
        loader_report(loader, node, node->line,
                      "jwt-public-key-file holds %s; give it the issuer's public key alone, as "
                      "openssl pkey -pubout writes it",
                      fault);
}

static void finish_jwt(struct loader *loader, const struct node *section, struct config_jwt *jwt)
{
    if (count_key_sources(section) != 1)
        loader_report(
            loader, section, section->line,
            "mode = jwt needs exactly one of jwt-secret, jwt-public-key-file and jwks-url");
    else if (jwt->secret != NULL)
        read_secret(loader, section, jwt);
    else if (jwt->public_key_file != NULL)
        read_public_key(loader, node_child(section, "jwt-public-key-file"), jwt);
    if (jwt->jwks_url != NULL && (jwt->issuer == NULL || jwt->audience == NULL))
        problems_warn(loader->problems,
                      "auth: jwks-url: without both issuer and audience, a token that those keys "
                      "signed for any other application is admitted; set both");
}

static void check_origins(struct loader *loader, const struct node *section, struct strings origins)
{
    size_t size = 0;
    for (size_t i = 0; i < origins.count; i++)
        size += strlen(origins.items[i]) + 1;
    if (size > CONFIG_ORIGINS_SIZE)
        loader_report(
            loader, section, section->line,
            "allowed-origins takes %zu bytes, and the header that lists them has room for "
            "%d; list fewer",
            size, CONFIG_ORIGINS_SIZE);
}

void identity_finish(struct loader *loader, const struct node *root, struct config_auth *auth)
{
    const struct node *section = node_child(root, "auth");
    if (section == NULL)
        return;
    refuse_other_modes_keys(loader, section, auth->mode == AUTH_JWT);
    check_origins(loader, section, auth->allowed_origins);
    if (auth->mode == AUTH_JWT)
        finish_jwt(loader, section, &auth->jwt);
}
