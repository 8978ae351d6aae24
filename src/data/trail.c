#include "data/trail.h"

#include "data/cipher.h"
#include "data/value.h"
#include "data/value_json.h"

#include <string.h>

/* One stored row, two ways. */
struct image {
    struct db_value *recorded; /* an encrypted column holds an envelope or is redacted */
    struct db_value *compared; /* it holds plaintext, since no two envelopes are alike */
};

bool trail_wanted(const struct write *write)
{
    return ((write->table->history.actions | write->table->outbox.actions) & write->op) != 0;
}

static bool take_image(const struct batch *batch, const struct table *table,
                       const struct db_value *row, struct image *image)
{
    *image = (struct image){ 0 };
    if (row == NULL)
        return true;
    image->recorded = arena_array(batch->arena, table->column_count, sizeof *row);
    image->compared = arena_array(batch->arena, table->column_count, sizeof *row);
    if (image->recorded == NULL || image->compared == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *plaintext;
        image->recorded[i] = image->compared[i] = row[i];
        if (table->columns[i].encryption == NULL || row[i].type == DB_NULL)
            continue;
        if (!cipher_open(batch->access->data, table, &table->columns[i], &row[i], batch->arena,
                         &plaintext, batch->err))
            return false;
        /* What does not open may be plaintext from before the column was encrypted. */
        if (plaintext == NULL)
            image->recorded[i] = value_of_text(CIPHER_REDACTED);
        else
            image->compared[i] = value_of_text(plaintext);
    }
    return true;
}

/* The columns of `key`, or all of them for a NULL one. */
static struct json_object *image_to_json(const struct table *table, const struct db_key *key,
                                         const struct image *image)
{
    struct json_object *object = json_object_new_object();
    for (size_t i = 0; i < (key != NULL ? key->count : table->column_count); i++) {
        size_t index = key != NULL ? key->columns[i] : i;
        object =
            js_with(object, table->columns[index].db->name, value_to_json(&image->recorded[index]));
    }
    return object;
}

static bool differ(const struct db_value *a, const struct db_value *b)
{
    if (a->type == DB_NULL || b->type == DB_NULL)
        return a->type != b->type;
    /* No write of ours puts bytes where they would be only sized. */
    if (a->data == NULL || b->data == NULL)
        return a->type != b->type || a->size != b->size;
    return a->size != b->size || memcmp(a->data, b->data, a->size) != 0;
}

static struct json_object *changed_columns(const struct table *table, const struct image *before,
                                           const struct image *after)
{
    struct json_object *names = json_object_new_array();
    for (size_t i = 0; i < table->history_columns.count; i++) {
        size_t index = table->history_columns.columns[i];
        if (before->compared == NULL || after->compared == NULL ||
            differ(&before->compared[index], &after->compared[index]))
            names = js_append(names, js_string(table->columns[index].db->name));
    }
    return names;
}

/* `texts` has an item for each of the target's columns; the one at `time_index` is ignored. */
static bool insert_entry(const struct batch *batch, const struct trail *trail,
                         const char *const *texts, size_t count, size_t time_index)
{
    struct arena *arena = batch->arena;
    struct db_assignment *row = arena_array(arena, count, sizeof *row);
    struct db_value *key = arena_array(arena, trail->target->primary_key.count, sizeof *key);
    if (row == NULL || key == NULL)
        return fail_memory(batch->err);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const struct db_column *column = row[i].column = trail->columns[i];
        if (i == time_index)
            ok = value_of_now(arena, column, &row[i].value, batch->err);
        else if (texts[i] != NULL)
            ok = db_value_parse(arena, column, texts[i], &row[i].value, batch->err) &&
                 db_value_fits(column, &row[i].value, batch->err);
    }
    if (ok && db_insert(batch->transaction, trail->target, row, count, arena, key, batch->err))
        return true;
    /* The caller's input is not at fault, and these tables are none of their business. */
    if (batch->err->code == ERROR_INVALID_REQUEST) {
        const struct error cause = *batch->err;
        error_set(batch->err, ERROR_INTERNAL, "The change could not be recorded, so was not made.");
        error_detail(batch->err, "%s: %s %s", trail->target->name, cause.message, cause.detail);
        error_data_detail(batch->err, "%s", cause.data_detail);
    }
    return false;
}

static bool print_image(const struct batch *batch, const struct table *table,
                        const struct db_key *columns, const struct image *image,
                        const char **text_out)
{
    if (image->recorded == NULL)
        return true;
    *text_out = js_print(batch->arena, image_to_json(table, columns, image));
    return *text_out != NULL || fail_memory(batch->err);
}

static bool record_history(const struct batch *batch, const struct write *write,
                           const struct image *before, const struct image *after,
                           const struct image *latest)
{
    const struct table *table = write->table;
    const struct db_key *key = &table->db->primary_key;
    struct json_object *changed = js_own(batch->arena, changed_columns(table, before, after));
    const char *texts[HISTORY_COLUMN_COUNT] = {
        [HISTORY_ENTITY] = table->title,
        [HISTORY_OP] = write_op_name(write->op),
        [HISTORY_ACTOR] = batch->access->caller->user,
        [HISTORY_CHANGED_COLUMNS] = js_text(changed),
    };
    if (texts[HISTORY_CHANGED_COLUMNS] == NULL)
        return fail_memory(batch->err);
    if (js_count(changed) == 0)
        return true;
    return print_image(batch, table, key, latest, &texts[HISTORY_ENTITY_ID]) &&
           print_image(batch, table, &table->history_columns, before, &texts[HISTORY_BEFORE]) &&
           print_image(batch, table, &table->history_columns, after, &texts[HISTORY_AFTER]) &&
           insert_entry(batch, &table->history, texts, COUNT_OF(texts), HISTORY_CHANGED_AT);
}

static bool record_event(const struct batch *batch, const struct write *write,
                         const struct image *latest)
{
    const char *texts[OUTBOX_COLUMN_COUNT] = {
        [OUTBOX_AGGREGATE] = write->table->title,
        [OUTBOX_OP] = write_op_name(write->op),
        [OUTBOX_TENANT] = batch->access->caller->tenant,
    };
    return print_image(batch, write->table, NULL, latest, &texts[OUTBOX_PAYLOAD]) &&
           insert_entry(batch, &write->table->outbox, texts, COUNT_OF(texts), OUTBOX_CREATED_AT);
}

bool trail_record(const struct batch *batch, const struct write *write,
                  const struct db_value *before, const struct db_value *after)
{
    const struct table *table = write->table;
    struct image old;
    struct image new;
    if (!take_image(batch, table, before, &old) || !take_image(batch, table, after, &new))
        return false;
    const struct image *latest = after != NULL ? &new : &old;
    if ((table->history.actions & write->op) != 0 &&
        !record_history(batch, write, &old, &new, latest))
        return false;
    return (table->outbox.actions & write->op) == 0 || record_event(batch, write, latest);
}
