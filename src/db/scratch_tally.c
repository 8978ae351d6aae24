/* Counts what a join drops and repeats, in one pass over each side. Keys are told apart by 64-bit
 * digests: a collision could only change a count in a warning. */
#include "db/scratch_state.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024 };

struct key_count {
    uint64_t digest; /* 0 in a free slot */
    uint32_t passing[2];
    bool is_present[2];
};

/* Its memory comes from SQLite, so that the meter counts it. */
struct key_counts {
    struct key_count *slots;
    size_t capacity, count;
    size_t key_width;
};

static struct key_count *slot_for(const struct key_counts *counts, uint64_t digest)
{
    size_t at = (size_t)(digest >> 32) & (counts->capacity - 1);
    while (counts->slots[at].digest != 0 && counts->slots[at].digest != digest)
        at = (at + 1) & (counts->capacity - 1);
    return &counts->slots[at];
}

static bool make_room(struct key_counts *counts)
{
    if (counts->count < counts->capacity / 2)
        return true;
    size_t capacity = counts->capacity > 0 ? counts->capacity * 2 : FIRST_CAPACITY;
    struct key_counts larger = { sqlite3_malloc64(capacity * sizeof *larger.slots), capacity,
                                 counts->count, counts->key_width };
    if (larger.slots == NULL)
        return false;
    memset(larger.slots, 0, capacity * sizeof *larger.slots);
    for (size_t i = 0; i < counts->capacity; i++)
        if (counts->slots[i].digest != 0)
            *slot_for(&larger, counts->slots[i].digest) = counts->slots[i];
    sqlite3_free(counts->slots);
    *counts = larger;
    return true;
}

static uint64_t mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 29;
}

/* Outside a key, SQLite matches 3 with 3.0 and with '03'. False if it is no number. */
static bool mix_number(uint64_t *digest, sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return false;
    double number = sqlite3_value_double(value) + 0.0; /* which has no negative zero */
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    *digest = mix(mix(*digest, bits >> 32), bits);
    return true;
}

/* 0 if any of the key is NULL, which matches nothing. */
static uint64_t digest_key(sqlite3_stmt *row, int width, size_t key_width)
{
    uint64_t digest = 0;
    for (int i = 0; i < width; i++) {
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_NULL)
            return 0;
        if ((size_t)i >= key_width && mix_number(&digest, sqlite3_column_value(row, i)))
            continue;
        digest = mix(digest, (uint64_t)type);
        if (type == SQLITE_INTEGER) {
            digest = mix(digest, (uint64_t)sqlite3_column_int64(row, i));
            continue;
        }
        for (const unsigned char *at = sqlite3_column_text(row, i); at != NULL && *at != '\0'; at++)
            digest = mix(digest, *at);
    }
    return digest != 0 ? digest : 1;
}

static bool count_side(struct db_scratch *scratch, const char *query, size_t side,
                       struct key_counts *counts, struct db_tally *tally, struct error *err)
{
    sqlite3_stmt *row = NULL;
    int result = sqlite3_prepare_v2(scratch->connection.sqlite, query, -1, &row, NULL);
    int width = sqlite3_column_count(row) - 1;
    while (row != NULL && (result = sqlite3_step(row)) == SQLITE_ROW && make_room(counts)) {
        bool passes = sqlite3_column_int(row, width) != 0;
        uint64_t digest = digest_key(row, width, counts->key_width);
        tally->rows += passes;
        tally->unmatched += passes && digest == 0;
        if (digest == 0)
            continue;
        struct key_count *slot = slot_for(counts, digest);
        counts->count += slot->digest == 0;
        slot->digest = digest;
        slot->passing[side] += passes;
        slot->is_present[side] = true;
    }
    bool counted = result == SQLITE_DONE || db_scratch_fail(scratch, err);
    sqlite3_finalize(row);
    return counted;
}

static void add_key(struct db_tally *tally, const struct key_count *key, size_t side)
{
    size_t own = key->passing[side];
    size_t partners = key->passing[1 - side];
    if (!key->is_present[1 - side])
        tally->unmatched += own;
    if (partners > 1) {
        tally->repeated += own;
        tally->repeats += own * partners;
        tally->both_repeat |= own > 1;
    }
}

bool db_scratch_tally(struct db_scratch *scratch, const char *const queries[2], size_t key_width,
                      struct db_tally tallies_out[2], struct error *err)
{
    struct key_counts counts = { .key_width = key_width };
    tallies_out[0] = tallies_out[1] = (struct db_tally){ 0 };
    bool counted = db_scratch_seal(scratch, err) &&
                   count_side(scratch, queries[0], 0, &counts, &tallies_out[0], err) &&
                   count_side(scratch, queries[1], 1, &counts, &tallies_out[1], err);
    for (size_t i = 0; i < counts.capacity; i++)
        for (size_t side = 0; side < 2; side++)
            add_key(&tallies_out[side], &counts.slots[i], side);
    sqlite3_free(counts.slots);
    return counted;
}
