/* Tells secrets by their names. A wrong yes costs the admin one edit and a wrong no leaks, so
 * doubt means yes. */
#include "cli/starter.h"

#include <string.h>

enum { WIDEST_NAME_VALUE_TABLE = 8 };

static bool can_hold_text(const struct db_column *column)
{
    return column->type == DB_TEXT || column->type == DB_BINARY || column->type == DB_OTHER ||
           column->type == DB_UUID || (column->traits & DB_UNTYPED) != 0;
}

/* For names that run their words together, such as userpassword. */
static bool has_fragment(const char *words)
{
    static const char *const fragments[] = {
        "password", "passwd",    "passphrase", "passhash",  "passwort",   "pwd",        "apikey",
        "token",    "secretkey", "privatekey", "accesskey", "credential", "sessionid",  "secret ",
        "authkey",  "pwhash",    "userpass",   "kennwort",  "wachtwoord", "motdepasse", "contrase"
    };
    for (size_t i = 0; i < COUNT_OF(fragments); i++)
        if (strstr(words, fragments[i]) != NULL)
            return true;
    return false;
}

bool starter_looks_secret(const struct starter_column *column)
{
    static const char even_as_numbers[] =
        "pin|pin code|passcode|otp|cvv|cvc|ssn|social security|card number|card no|cc number|"
        "cc num|security code|verification code|reset code";
    static const char as_text[] =
        "pass|pw|secret|salt|hash|hashed|digest|nonce|jwt|cookie|bearer|totp|mfa|2 fa|two factor|"
        "encrypted|session id|session data|security stamp|security answer|credit card|iban|"
        "connection string|dsn|recovery code|backup code|activation code|auth code|access code|"
        "confirmation code|invite code|webhook url|database url|db url|redis url|connection url|"
        "database uri|connection uri|passe|senha|haslo|hasło";
    static const char before_key[] =
        "api|app|private|priv|access|activation|license|licence|session|encryption|signing|auth|"
        "reset|recovery|ssh|consumer|client|master|shared|order|verification|confirmation|"
        "admin|deploy|server|hmac|aes|rsa|gpg|pgp|webhook|smtp|"
        "aws|s 3|azure|google|openai|open ai|anthropic|stripe|paypal|twilio|sendgrid|mailgun|"
        "mailchimp|slack|github|recaptcha";
    const char *words = column->words;
    if (!can_hold_text(column->db)) {
        bool is_number = column->db->type == DB_INTEGER || column->db->type == DB_DECIMAL;
        return is_number && (starter_ends_in_phrase(words, even_as_numbers) ||
                             starter_ends_in_phrase(words, "password"));
    }
    return starter_has_phrase(words, even_as_numbers) || starter_has_phrase(words, as_text) ||
           has_fragment(words) || starter_ends_in_phrase(words, "webhook") ||
           (starter_has_phrase(words, "key") && starter_has_phrase(words, before_key));
}

static bool has_text_column(const struct starter_table *table, const char *endings)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (can_hold_text(table->columns[i].db) &&
            starter_ends_in_phrase(table->columns[i].words, endings))
            return true;
    return false;
}

static bool holds_credentials(const struct starter_table *table)
{
    return has_fragment(table->words) ||
           starter_has_phrase(table->words, "oauth|o auth|secret|api key|authenticator") ||
           starter_ends_in_phrase(table->words, "session|key|login|nonce|otp|recovery code");
}

static bool holds_keys_and_values(const struct starter_table *table)
{
    if (starter_ends_in_phrase(table->words, "setting|config|configuration|cache|key value"))
        return true;
    return has_text_column(table, "value|val") &&
           (has_text_column(table, "key") ||
            (table->column_count <= WIDEST_NAME_VALUE_TABLE &&
             has_text_column(table, "name|setting|option|variable|property|attribute|path")));
}

const char *starter_table_risk(const struct starter_table *table)
{
    size_t secrets = 0;
    for (size_t i = 0; i < table->column_count; i++)
        secrets += table->columns[i].is_secret;
    if (secrets == table->column_count || holds_credentials(table))
        return "it looks like a table of credentials";
    return holds_keys_and_values(table) ? "it holds keys and values, and any may be a secret"
                                        : NULL;
}
