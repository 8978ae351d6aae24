/* The input is read as what an encrypted column stores. It is then sealed, opened, masked and
 * tampered with, as a plaintext. */
#include "site.h"

#include "base/crypto.h"
#include "data/cipher.h"
#include "data/value.h"
#include "schema/envelope.h"

#include <string.h>

/* What the envelopes among the seeds hold. */
#define SEEDED_PLAINTEXT "4111 1111"

struct place {
    const struct table *table;
    const struct column *column;
};

static struct place find_place(const char *name)
{
    const struct table *people = site_table("people");
    const struct column *column = people->columns;
    while (strcmp(column->db->name, name) != 0)
        column++;
    return (struct place){ people, column };
}

static const char *open_at(struct place place, const char *stored, struct arena *arena)
{
    const struct db_value value = value_of_text(stored);
    const char *plaintext;
    struct error err;
    require(cipher_open(site_open()->access.data, place.table, place.column, &value, arena,
                        &plaintext, &err));
    return plaintext;
}

/* Ann has no role that unmasks. */
static void check_mask(struct place place, const char *stored, const char *plaintext,
                       struct arena *arena)
{
    struct db_value value = value_of_text(stored);
    struct db_rows rows = { .values = &value, .column_count = 1, .count = 1 };
    size_t unreadable = 0;
    struct error err;
    require(cipher_reveal(&site_open()->access, place.table, place.column, &rows, 0, arena,
                          &unreadable, &err));
    require(is_clean(value.data) && unreadable == (plaintext == NULL));
    require(strcmp(value.data, CIPHER_REDACTED) == 0 ||
            (plaintext != NULL && strstr(value.data, "****") != NULL));
}

static void check_sealing(struct place place, struct place elsewhere, const char *text,
                          struct arena *arena)
{
    struct db_value value = value_of_text(text);
    struct error err;
    require(cipher_seal(place.table, place.column, &value, arena, &err));
    require(value.size == envelope_size(place.column->encryption->key, strlen(text)));
    /* Another program that holds the key can seal any bytes. */
    const char *plaintext = is_clean(text) ? text : NULL;
    require_same(open_at(place, value.data, arena), plaintext);
    require(open_at(elsewhere, value.data, arena) == NULL);
    check_mask(place, value.data, plaintext, arena);

    /* The last digits of base64 have spare bits. */
    char *altered = arena_strdup(arena, value.data);
    char *changed = &altered[(unsigned char)text[0] % (value.size - 3)];
    *changed = *changed == 'A' ? 'B' : 'A';
    require(open_at(place, altered, arena) == NULL);
}

static void check_base64(struct arena *arena, const char *bytes, size_t size)
{
    size_t decoded_size;
    const unsigned char *decoded =
        crypto_from_base64(arena, crypto_to_base64(arena, bytes, size), &decoded_size);
    require(decoded != NULL && decoded_size == size && memcmp(decoded, bytes, size) == 0);
}

void fuzz_one(struct arena *arena, const char *bytes, size_t size)
{
    const struct place places[] = { find_place("card"), find_place("mail") };
    const char *text = arena_copy(arena, bytes, size);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *plaintext = open_at(places[i], text, arena);
        require(plaintext == NULL || strcmp(plaintext, SEEDED_PLAINTEXT) == 0);
        check_mask(places[i], text, plaintext, arena);
        check_sealing(places[i], places[1 - i], text, arena);
    }
    check_base64(arena, bytes, size);
}
