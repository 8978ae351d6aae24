/* Web servers decode a path before we see it, resolve its dots and slashes, refuse %2F, and pick
 * handlers by its ending. So an id is escaped with "~XX", which they all leave alone. */
#include "connector/media_content.h"

#include "base/text.h"
#include "base/buf.h"
#include "data/view.h"

#include <string.h>

static const char plain_characters[] = TEXT_ALPHANUMERIC "-_";

/* A path segment cannot be empty, and no key holds a NUL. */
static const char empty_id[] = "~00";

const struct column *media_key(const struct table *table)
{
    return &table->columns[table->db->primary_key.columns[0]];
}

bool media_is_shown(const struct data_access *access, const struct table *table)
{
    return (table->connectors & CONNECTOR_MEDIA) != 0 && view_allows(table, ACTION_READ) &&
           view_shows(access, media_key(table)) && view_shows(access, table->media.column);
}

bool media_is_binary(const struct table *table)
{
    return table->media.column->db->type == DB_BINARY;
}

const char *media_reference(struct arena *arena, const struct table *table, const char *id)
{
    struct buf reference = { .arena = arena };
    buf_printf(&reference, "bifrost-media://%s/%s", table->tool_name, *id == '\0' ? empty_id : "");
    for (; *id != '\0'; id++) {
        if (strchr(plain_characters, *id) != NULL)
            buf_add_char(&reference, *id);
        else
            buf_printf(&reference, "~%02X", (unsigned char)*id);
    }
    return buf_text(&reference);
}

static bool fail_absent(struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "There is no such media.");
}

static bool parse_id(struct arena *arena, const struct table *table, const char *escaped,
                     struct db_value *id_out, struct error *err)
{
    struct buf id = { .arena = arena };
    for (const char *at = strcmp(escaped, empty_id) == 0 ? "" : escaped; *at != '\0'; at++) {
        char c = *at;
        if (c == '~') {
            if (!text_hex_byte(at + 1, &c) || c == '\0')
                return fail_absent(err);
            at += 2;
        }
        buf_add_char(&id, c);
    }
    if (id.failed)
        return fail_memory(err);
    return db_value_parse(arena, media_key(table)->db, buf_text(&id), id_out, err);
}

bool media_read(const struct data_access *access, const struct table *table,
                const struct db_value *id, size_t max_size, struct arena *arena,
                struct db_value *content_out, struct error *err)
{
    const struct filter by_key = { media_key(table), FILTER_EQ, id, 1 };
    const struct read_intent intent = { .table = table,
                                        .columns = &table->media.column,
                                        .column_count = 1,
                                        .filters = { &by_key, 1 },
                                        .limit = 1,
                                        .max_value_size = max_size };
    struct db_rows rows;
    if (!data_read(access, &intent, arena, &rows, err))
        return false;
    if (rows.count == 0 || rows.values[0].size == 0)
        return fail_absent(err);
    *content_out = rows.values[0];
    return true;
}

static const struct table *find_table(const struct data_access *access, const char *name)
{
    const struct schema *schema = data_schema(access->data);
    for (size_t i = 0; i < schema->table_count; i++) {
        const struct table *table = schema->tables[i];
        if (media_is_shown(access, table) && media_is_binary(table) &&
            strcmp(table->tool_name, name) == 0)
            return table;
    }
    return NULL;
}

bool media_resolve(const struct data_access *access, const char *table_name, const char *escaped_id,
                   size_t max_size, struct arena *arena, struct db_value *content_out,
                   struct error *err)
{
    const struct table *table = find_table(access, table_name);
    struct db_value id;
    if (table == NULL)
        return fail_absent(err);
    if (parse_id(arena, table, escaped_id, &id, err) &&
        media_read(access, table, &id, max_size, arena, content_out, err))
        return true;
    /* A malformed id or a missing claim would otherwise confirm that the table exists. */
    if (err->code == ERROR_INVALID_REQUEST || err->code == ERROR_DENIED) {
        const struct error cause = *err;
        fail_absent(err);
        error_detail(err, "%s", cause.message);
    }
    return false;
}
