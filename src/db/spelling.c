#include "db/spelling.h"

#include "db/moment.h"
#include "db/number.h"

#include <stdlib.h>
#include <string.h>

static const char HEX[] = "0123456789abcdef";

static bool hyphen_precedes(size_t byte)
{
    return byte == 4 || byte == 6 || byte == 8 || byte == 10;
}

static int hex_value(char c)
{
    const char *found = memchr(HEX, text_lower(c), sizeof HEX - 1);
    return found != NULL ? (int)(found - HEX) : -1;
}

bool db_uuid_read(const char *text, unsigned char bytes[DB_UUID_BYTES])
{
    bool hyphens = strchr(text, '-') != NULL;
    for (size_t i = 0; i < DB_UUID_BYTES; i++, text += 2) {
        if (hyphens && hyphen_precedes(i) && *text++ != '-')
            return false;
        if (hex_value(text[0]) < 0 || hex_value(text[1]) < 0)
            return false;
        bytes[i] = (unsigned char)(hex_value(text[0]) * 16 + hex_value(text[1]));
    }
    return *text == '\0';
}

void db_uuid_spell(const unsigned char bytes[DB_UUID_BYTES], char text[DB_UUID_TEXT_SIZE])
{
    for (size_t i = 0; i < DB_UUID_BYTES; i++) {
        if (hyphen_precedes(i))
            *text++ = '-';
        *text++ = HEX[bytes[i] / 16];
        *text++ = HEX[bytes[i] % 16];
    }
    *text = '\0';
}

bool db_boolean_read(const char *bytes, size_t size, bool *truth_out)
{
    static const char *const words[] = { "0", "1", "false", "true", "f", "t" };
    /* MariaDB's driver gives BIT(1) as the raw byte. */
    if (size == 1 && (bytes[0] == 0 || bytes[0] == 1)) {
        *truth_out = bytes[0] == 1;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_same_nocase(bytes, words[i])) {
            *truth_out = i % 2 == 1;
            return true;
        }
    }
    return false;
}

/* Each of these appends the spelling and returns its type, or returns DB_TEXT for a misfit. */

static enum db_type spell_number(struct buf *out, const struct db_column *column, const char *text)
{
    if (column->type == DB_INTEGER) {
        bool whole = strpbrk(text, ".eE") == NULL;
        return whole && db_number_spell_decimal(out, text, 0) ? DB_INTEGER : DB_TEXT;
    }
    if (db_number_word(text) != NULL) {
        buf_add(out, text);
        return column->type;
    }
    if (column->type == DB_DECIMAL)
        return db_number_spell_decimal(out, text, column->scale) ? DB_DECIMAL : DB_TEXT;
    if (!db_number_is_valid(text))
        return DB_TEXT;
    char shortest[DB_FLOAT_TEXT_SIZE];
    db_number_spell_float(strtod(text, NULL), column->bits, shortest);
    buf_add(out, shortest);
    return DB_FLOAT;
}

static enum db_type spell_moment(struct buf *out, const struct db_column *column, const char *text)
{
    enum db_type type = column->type;
    struct db_moment moment;
    if (!db_moment_read(text, &moment) || moment.has_date == (type == DB_TIME))
        return DB_TEXT;
    if ((column->traits & DB_INSTANT) != 0)
        db_moment_to_local(&moment);
    /* SQLite lets a value say more than its column declares, and none of that may be lost. */
    if (moment.has_zone)
        type = DB_TIMESTAMP_TZ;
    else if (type == DB_DATE &&
             (moment.hour + moment.minute + moment.second > 0 || moment.fraction[0] != '\0'))
        type = DB_TIMESTAMP;
    char spelled[DB_MOMENT_TEXT_SIZE];
    db_moment_spell(&moment, type, 'T', spelled);
    buf_add(out, spelled);
    return type;
}

static enum db_type spell_uuid(struct buf *out, const char *text)
{
    unsigned char bytes[DB_UUID_BYTES];
    char spelled[DB_UUID_TEXT_SIZE];
    if (!db_uuid_read(text, bytes))
        return DB_TEXT;
    db_uuid_spell(bytes, spelled);
    buf_add(out, spelled);
    return DB_UUID;
}

static enum db_type spell_typed(struct buf *out, const struct db_column *column, const char *bytes,
                                size_t size)
{
    bool truth;
    if (column->type == DB_BOOLEAN && db_boolean_read(bytes, size, &truth)) {
        buf_add(out, truth ? "true" : "false");
        return DB_BOOLEAN;
    }
    if (db_type_is_number(column->type))
        return spell_number(out, column, bytes);
    if (db_type_is_moment(column->type))
        return spell_moment(out, column, bytes);
    return column->type == DB_UUID ? spell_uuid(out, bytes) : DB_TEXT;
}

bool db_spell(struct arena *arena, const struct db_column *column, const char *bytes, size_t size,
              size_t max_chars, struct db_value *value_out)
{
    /* A buffer's spare room would cost a large result many times the size of its values. */
    char usual[DB_MOMENT_TEXT_SIZE];
    struct buf typed = { .arena = arena, .bytes = usual, .capacity = sizeof usual };
    enum db_type type = spell_typed(&typed, column, bytes, size);
    if (type != DB_TEXT) {
        const char *copy = typed.failed ? NULL : arena_copy(arena, typed.bytes, typed.size);
        *value_out = (struct db_value){ type, copy, typed.size };
        return value_out->data != NULL;
    }
    while ((column->traits & DB_PADDED) != 0 && size > 0 && bytes[size - 1] == ' ')
        size--;
    char *text = text_repair(arena, bytes, size);
    if (text == NULL)
        return false;
    size = strlen(text);
    if (size > max_chars)
        size = text_prefix_size(text, size, max_chars);
    text[size] = '\0';
    *value_out = (struct db_value){ column->type == DB_OTHER ? DB_OTHER : DB_TEXT, text, size };
    return true;
}
