#include "config/keys_file.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/file.h"
#include "base/js.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_FILE MIB
#define START_AFRESH "restore it, or remove it and add each key with tablechat stitch add-key"

enum { FILE_VERSION = 1, LOCK_WAIT_MS = 10000, LOCK_RETRY_MS = 20 };

const char *claim_spell_side(struct arena *arena, const struct claim_side *side)
{
    struct buf text = { .arena = arena };
    buf_printf(&text, "%s.%s", side->connection, side->table);
    for (size_t i = 0; i < side->columns.count; i++)
        buf_printf(&text, "%c%s", i == 0 ? '.' : ',', side->columns.items[i]);
    return buf_text(&text);
}

static bool digest_side(const struct claim_side *side, char digest[CRYPTO_DIGEST_TEXT_SIZE])
{
    char columns[CRYPTO_DIGEST_TEXT_SIZE];
    if (!crypto_digest_list(side->columns.items, side->columns.count, columns))
        return false;
    const char *items[] = { side->connection, side->table, columns, side->database,
                            side->per_tenant ? "per-tenant" : NULL };
    return crypto_digest_list(items, COUNT_OF(items), digest);
}

const char *claim_digest(struct arena *arena, const struct claim *claim)
{
    char from[CRYPTO_DIGEST_TEXT_SIZE], to[CRYPTO_DIGEST_TEXT_SIZE], all[CRYPTO_DIGEST_TEXT_SIZE];
    if (!digest_side(&claim->from, from) || !digest_side(&claim->to, to))
        return NULL;
    const char *items[] = { from, to, claim->cardinality, claim->checked_by, claim->checked_at };
    return crypto_digest_list(items, COUNT_OF(items), all) ? arena_strdup(arena, all) : NULL;
}

/* False if the side lacks a name, or memory runs out. */
static bool read_side(struct arena *arena, struct json_object *json, struct claim_side *side)
{
    struct json_object *list = js_member(json, "columns", json_type_array);
    size_t count = js_count(list);
    const char **columns = arena_array(arena, count, sizeof *columns);
    *side = (struct claim_side){ js_member_text(json, "connection"),
                                 js_member_text(json, "table"),
                                 { columns, count },
                                 js_member_text(json, "database"),
                                 js_is_true(json, "perTenant") };
    bool ok = columns != NULL && count > 0 && side->connection != NULL && side->table != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        columns[i] = js_as_text(js_item(list, i));
        ok = columns[i] != NULL;
    }
    return ok;
}

static bool read_claim(struct arena *arena, struct json_object *json, struct claim *claim)
{
    *claim = (struct claim){ .cardinality = js_member_text(json, "cardinality"),
                             .checked_by = js_member_text(json, "checkedBy"),
                             .checked_at = js_member_text(json, "checkedAt"),
                             .digest = js_member_text(json, "digest") };
    return read_side(arena, js_member(json, "from", json_type_object), &claim->from) &&
           read_side(arena, js_member(json, "to", json_type_object), &claim->to);
}

static bool read_claims(struct arena *arena, const char *path, struct json_object *json,
                        struct claims *claims_out, struct error *err)
{
    int64_t version = js_member_int(json, "version");
    struct json_object *list = js_member(json, "keys", json_type_array);
    if (version > FILE_VERSION)
        return fail(err, ERROR_CONFIGURATION,
                    "%s is of version %lld, from a later tablechat; upgrade this one", path,
                    (long long)version);
    if (version != FILE_VERSION || list == NULL)
        return fail(err, ERROR_CONFIGURATION,
                    "%s was not written by tablechat, or was edited by hand; " START_AFRESH, path);
    size_t count = js_count(list);
    struct claim *items = arena_array(arena, count, sizeof *items);
    if (items == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (!read_claim(arena, js_item(list, i), &items[i]))
            return fail(err, ERROR_CONFIGURATION,
                        "key %zu in %s was typed or edited by hand, and lacks a connection, a "
                        "table or columns; delete that entry, and use tablechat stitch add-key",
                        i + 1, path);
    *claims_out = (struct claims){ items, count };
    return true;
}

bool keys_file_read(struct arena *arena, const char *path, struct claims *claims_out,
                    struct error *err)
{
    struct buf file = { .arena = arena };
    *claims_out = (struct claims){ 0 };
    if (!file_read(path, LARGEST_FILE, &file))
        return errno == ENOENT ||
               fail(err, ERROR_CONFIGURATION, "could not read %s: %s", path, strerror(errno));
    if (file.size == 0)
        return true;
    size_t mark = (size_t)(text_skip_mark(file.bytes) - file.bytes);
    struct json_object *json = NULL;
    if (!js_parse_large(arena, path, file.bytes + mark, file.size - mark, &json, err) &&
        err->code != ERROR_INVALID_REQUEST)
        return false;
    return read_claims(arena, path, json, claims_out, err);
}

static struct json_object *side_to_json(const struct claim_side *side)
{
    return js_object("connection", js_string(side->connection), "table", js_string(side->table),
                     "columns", js_strings(side->columns), "database", js_string(side->database),
                     "perTenant", js_bool(side->per_tenant), NULL);
}

static struct json_object *claim_to_json(const struct claim *claim)
{
    return js_object("from", side_to_json(&claim->from), "to", side_to_json(&claim->to),
                     "cardinality", js_string(claim->cardinality), "checkedBy",
                     js_string(claim->checked_by), "checkedAt", js_string(claim->checked_at),
                     "digest", js_string(claim->digest), NULL);
}

/* Takes `list`. */
static bool write_claims(struct arena *arena, const char *path, struct json_object *list,
                         struct error *err)
{
    struct json_object *json =
        js_own(arena, js_object("version", js_int(FILE_VERSION), "keys", list, NULL));
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED;
    const char *printed = json != NULL ? json_object_to_json_string_ext(json, style) : NULL;
    const char *text = printed != NULL ? arena_printf(arena, "%s\n", printed) : NULL;
    if (text == NULL)
        return fail_memory(err);
    if (strlen(text) > LARGEST_FILE)
        return fail(err, ERROR_CONFIGURATION, "%s would pass 1 MiB; remove some keys", path);
    return file_publish(path, text, strlen(text)) ||
           fail(err, ERROR_CONFIGURATION, "could not write %s: %s", path, strerror(errno));
}

static bool is_same_table(const struct claim_side *a, const struct claim_side *b)
{
    return text_same_nocase(a->connection, b->connection) && strcmp(a->table, b->table) == 0 &&
           a->columns.count == b->columns.count;
}

/* Whether `claim` pairs the columns of `from` with those of `to`, in any order. */
static bool pairs(const struct claim *claim, const struct claim_side *from,
                  const struct claim_side *to)
{
    size_t count = from->columns.count;
    bool same = is_same_table(&claim->from, from) && is_same_table(&claim->to, to);
    for (size_t i = 0; same && i < count; i++) {
        same = false;
        for (size_t j = 0; j < count; j++)
            same |= strcmp(claim->from.columns.items[j], from->columns.items[i]) == 0 &&
                    strcmp(claim->to.columns.items[j], to->columns.items[i]) == 0;
    }
    return same;
}

/* Either a claim to put, or the two sides of one to remove. */
struct edit {
    const struct claim *claim;
    const char *from, *to;
};

static bool is_displaced(struct arena *arena, const struct claim *old, const struct edit *edit)
{
    if (edit->claim != NULL)
        return pairs(old, &edit->claim->from, &edit->claim->to) ||
               pairs(old, &edit->claim->to, &edit->claim->from);
    const char *from = claim_spell_side(arena, &old->from);
    const char *to = claim_spell_side(arena, &old->to);
    return from != NULL && to != NULL &&
           ((text_same_nocase(from, edit->from) && text_same_nocase(to, edit->to)) ||
            (text_same_nocase(from, edit->to) && text_same_nocase(to, edit->from)));
}

static bool apply(struct arena *arena, const char *path, const struct edit *edit, struct error *err)
{
    struct claims old;
    if (!keys_file_read(arena, path, &old, err))
        return false;
    struct json_object *list = json_object_new_array();
    size_t displaced = 0;
    for (size_t i = 0; i < old.count; i++) {
        if (is_displaced(arena, &old.items[i], edit))
            displaced++;
        else
            list = js_append(list, claim_to_json(&old.items[i]));
    }
    if (edit->claim != NULL)
        return write_claims(arena, path, js_append(list, claim_to_json(edit->claim)), err);
    if (displaced > 0)
        return write_claims(arena, path, list, err);
    json_object_put(list);
    return fail(err, ERROR_NOT_FOUND, "%s has no such key; name it as tablechat stitch verify does",
                path);
}

static bool apply_locked(struct arena *arena, const char *path, const struct edit *edit,
                         struct error *err)
{
    /* Replacing a link would leave the file that it names behind. */
    const char *target = arena_own(arena, realpath(path, NULL), free);
    path = target != NULL ? target : path;
    const char *lock_path = arena_printf(arena, "%s.lock", path);
    if (lock_path == NULL)
        return fail_memory(err);
    int64_t deadline = clock_ms() + LOCK_WAIT_MS;
    int lock;
    while ((lock = file_lock(lock_path)) < 0 && errno == EWOULDBLOCK && clock_ms() < deadline)
        poll(NULL, 0, LOCK_RETRY_MS);
    if (lock < 0)
        return fail(err, ERROR_CONFIGURATION, "could not write %s: %s", path,
                    errno == EWOULDBLOCK ? "another command holds its lock" : strerror(errno));
    bool ok = apply(arena, path, edit, err);
    file_unlock(lock_path, lock);
    return ok;
}

bool keys_file_put(struct arena *arena, const char *path, const struct claim *claim,
                   struct error *err)
{
    return apply_locked(arena, path, &(struct edit){ .claim = claim }, err);
}

bool keys_file_remove(struct arena *arena, const char *path, const char *from, const char *to,
                      struct error *err)
{
    return apply_locked(arena, path, &(struct edit){ .from = from, .to = to }, err);
}
