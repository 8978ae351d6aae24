/* data_preview(): what a batch would change, as its caller sees it. */
#include "data/write.h"

#include "data/change.h"
#include "data/cipher.h"
#include "data/view.h"

#include <string.h>

/* Copies what the caller may see of a stored row. */
static bool keep_before(const struct batch *batch, struct write *write, struct db_value *row,
                        struct arena *kept)
{
    const struct table *table = write->table;
    struct db_rows rows = { .values = row, .column_count = table->column_count, .count = 1 };
    struct db_value *before = arena_array(kept, table->column_count, sizeof *before);
    size_t unreadable = 0;
    if (before == NULL)
        return fail_memory(batch->err);
    for (size_t i = 0; i < table->column_count; i++) {
        if (!view_previews(batch->access, table, &table->columns[i]) || row[i].type == DB_NULL)
            continue;
        if (!cipher_reveal(batch->access, table, &table->columns[i], &rows, i, batch->arena,
                           &unreadable, batch->err))
            return false;
        before[i] = (struct db_value){ .type = row[i].type, .size = row[i].size };
        if (row[i].type != DB_BINARY &&
            (before[i].data = arena_copy(kept, row[i].data, row[i].size)) == NULL)
            return fail_memory(batch->err);
    }
    write->before = before;
    return true;
}

/* A model that copies back the row that it read would overwrite a secret with its mask. */
static bool check_no_mask_written(const struct batch *batch, const struct write *write)
{
    for (size_t i = 0; i < write->field_count; i++) {
        const struct field *field = &write->fields[i];
        const char *shown = write->before[field->column - write->table->columns].data;
        if (field->column->encryption == NULL || shown == NULL || field->value.data == NULL)
            continue;
        if (strcmp(field->value.data, shown) == 0 &&
            (view_masks(batch->access, field->column) || strcmp(shown, CIPHER_REDACTED) == 0))
            return fail(batch->err, ERROR_INVALID_REQUEST,
                        "That is the mask of %s, not its value. Leave the column out to keep it.",
                        field->column->tool_name);
    }
    return true;
}

static bool preview(const struct batch *batch, struct write *write, struct arena *kept)
{
    struct change change;
    if (!batch_check(batch, write) || !change_build(batch, write, &change))
        return false;
    if (write->op == WRITE_INSERT)
        return change_check_references(batch, &change, NULL);

    struct db_rows keys;
    struct db_value *row;
    char *digest = arena_alloc(kept, CRYPTO_DIGEST_TEXT_SIZE);
    if (digest == NULL)
        return fail_memory(batch->err);
    if (!batch_match(batch, write, &keys))
        return false;
    if (keys.count != 1)
        return fail(batch->err, ERROR_INVALID_REQUEST, "That key does not name exactly one row.");
    write->before_digest = digest;
    return batch_read_row(batch, write->table, keys.values, &row) &&
           batch_digest_row(batch, write->table, row, digest) &&
           change_check_references(batch, &change, row) && keep_before(batch, write, row, kept) &&
           check_no_mask_written(batch, write);
}

/* The digest covers the key, so equal digests mean one row. */
static bool check_distinct(const struct batch *batch, const struct write *writes, size_t index)
{
    const struct write *write = &writes[index];
    for (size_t i = 0; write->before_digest != NULL && i < index; i++)
        if (writes[i].table == write->table && writes[i].before_digest != NULL &&
            strcmp(writes[i].before_digest, write->before_digest) == 0)
            return fail(batch->err, ERROR_INVALID_REQUEST, "It has the same key as row %zu.",
                        i + 1);
    return true;
}

bool data_preview(const struct data_access *access, struct write *writes, size_t count,
                  struct arena *arena, struct error *err)
{
    struct batch batch = { .access = access,
                           .source = source_of(access->data, writes[0].table),
                           .err = err };
    for (size_t i = 0; i < count; i++) {
        /* Whole rows are read, but a proposal that waits should hold only what it shows. */
        batch.arena = arena_new(ROW_MEMORY_LIMIT);
        bool ok = batch.arena != NULL ? preview(&batch, &writes[i], arena) : fail_memory(err);
        arena_free(batch.arena);
        if (!ok || !check_distinct(&batch, writes, i))
            return batch_blame(&batch, i, count);
    }
    return true;
}
