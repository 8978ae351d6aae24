#include "data/cipher.h"

#include "base/crypto.h"
#include "data/source.h"
#include "data/value.h"
#include "data/view.h"
#include "schema/envelope.h"

#include <string.h>

#define BLANKED "****"

enum { SHOWN_CHARS = 4 };

static bool make_context(const struct config_key *key, const struct table *table,
                         const struct column *column, char context[CRYPTO_DIGEST_TEXT_SIZE])
{
    const char *binding[] = { ENVELOPE_VERSION, key->name, table->db->name, column->db->name };
    return crypto_digest_list(binding, COUNT_OF(binding), context);
}

bool cipher_seal(const struct table *table, const struct column *column, struct db_value *value,
                 struct arena *arena, struct error *err)
{
    if (column->encryption == NULL || value->type == DB_NULL)
        return true;
    const struct config_key *key = column->encryption->key;
    char context[CRYPTO_DIGEST_TEXT_SIZE];
    const char *sealed = make_context(key, table, column, context)
                             ? crypto_seal(arena, key->secret, context, value->data)
                             : NULL;
    *value = value_of_text(
        sealed != NULL ? arena_printf(arena, ENVELOPE_VERSION ":%s:%s", key->name, sealed) : NULL);
    return value->data != NULL ||
           fail(err, ERROR_INTERNAL, "The server could not encrypt a value.");
}

/* The key that an envelope names, or NULL. A title may hold a colon, but base64 cannot. */
static const struct config_key *named_key(const struct config *config, const char *envelope)
{
    if (!text_starts_with(envelope, ENVELOPE_VERSION ":"))
        return NULL;
    const char *name = envelope + strlen(ENVELOPE_VERSION ":");
    for (size_t i = 0; i < config->key_count; i++) {
        const struct config_key *key = &config->keys[i];
        if (text_starts_with(name, key->name) && name + strlen(key->name) == strrchr(name, ':'))
            return key;
    }
    return NULL;
}

bool cipher_open(const struct data *data, const struct table *table, const struct column *column,
                 const struct db_value *stored, struct arena *arena, const char **plaintext_out,
                 struct error *err)
{
    const struct config_key *key =
        stored->type == DB_TEXT ? named_key(data_config(data), stored->data) : NULL;
    char context[CRYPTO_DIGEST_TEXT_SIZE];
    *plaintext_out = NULL;
    if (key == NULL)
        return true;
    if (!make_context(key, table, column, context) ||
        !crypto_unseal(arena, key->secret, context, strrchr(stored->data, ':') + 1, plaintext_out))
        return fail(err, ERROR_INTERNAL, "The server could not decrypt a value.");
    /* Other programs that hold the key can write envelopes too. */
    if (*plaintext_out != NULL && !text_is_clean(*plaintext_out, strlen(*plaintext_out)))
        *plaintext_out = NULL;
    return true;
}

/* A value too short or too odd for its mask to hide anything is redacted. */
static const char *apply_mask(struct arena *arena, enum mask mask, const char *text)
{
    size_t size = strlen(text);
    size_t chars = text_chars(text, size);
    const char *at_sign = strrchr(text, '@');
    if (mask == MASK_LAST4 && chars > SHOWN_CHARS)
        return arena_printf(arena, BLANKED "%s",
                            text + text_prefix_size(text, size, chars - SHOWN_CHARS));
    if (mask == MASK_EMAIL && at_sign != NULL && at_sign > text) {
        size_t initial = text_prefix_size(text, size, 1);
        return arena_printf(arena, "%.*s" BLANKED "%s", text + initial < at_sign ? (int)initial : 0,
                            text, at_sign);
    }
    return CIPHER_REDACTED;
}

static void log_unreadable(const struct data_access *access, const struct table *table,
                           const struct column *column, size_t count)
{
    struct log_line line;
    log_begin(&line, LOG_LEVEL_WARNING, "decrypt", access->job->id);
    log_text(&line, "table", table->title);
    log_text(&line, "column", column->db->name);
    log_number(&line, "values", (int64_t)count);
    log_text(&line, "error",
             "could not decrypt, so redacted: the key is gone or changed, or the value was never "
             "encrypted, or was altered or moved");
    log_end(&line);
}

bool cipher_reveal(const struct data_access *access, const struct table *table,
                   const struct column *column, struct db_rows *rows, size_t index,
                   struct arena *arena, size_t *unreadable, struct error *err)
{
    size_t failures = 0;
    for (size_t row = 0; column->encryption != NULL && row < rows->count; row++) {
        struct db_value *value = &rows->values[row * rows->column_count + index];
        const char *text;
        if (value->type == DB_NULL)
            continue;
        if (!cipher_open(access->data, table, column, value, arena, &text, err))
            return false;
        failures += text == NULL;
        if (text == NULL)
            text = CIPHER_REDACTED;
        else if (view_masks(access, column))
            text = apply_mask(arena, column->encryption->mask, text);
        if (text == NULL)
            return fail_memory(err);
        *value = value_of_text(text);
    }
    if (failures > 0)
        log_unreadable(access, table, column, failures);
    *unreadable += failures;
    return true;
}
