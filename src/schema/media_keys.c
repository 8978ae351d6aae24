/* The column that a media connector serves. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"

static void require_shown(const struct draft *draft, enum metadata_key key, const char *what,
                          const struct column *column)
{
    const char *cause = column_withheld_by(column);
    if (cause != NULL)
        report_key(draft, key, "%s \"%s\" is kept from every tool by %s; lift that, or remove %s",
                   what, column->db->name, cause,
                   key == KEY_CHAT_MEDIA_CAPTION ? "this key" : "the media connector");
}

static void check_key(const struct draft *draft)
{
    const struct db_table *table = draft->table.db;
    const struct column *id =
        table->primary_key.count == 1 ? &draft->columns[table->primary_key.columns[0]] : NULL;
    if (id != NULL && id->db->type != DB_BINARY) {
        require_shown(draft, KEY_CHAT_CONNECTOR, "the id of each media item, column", id);
        return;
    }
    report_key(draft, KEY_CHAT_CONNECTOR,
               "media names a row by one id, but %s; use a table whose primary key is a single "
               "column that is not binary",
               table->is_view                  ? "this is a view, which has no primary key"
               : table->primary_key.count == 0 ? "the table has no primary key"
               : id == NULL                    ? "the table has a composite primary key"
                                               : "the primary key is binary");
}

static void read_content(struct draft *draft)
{
    struct media *media = &draft->table.media;
    if (!draft_may_have(draft, KEY_CHAT_MEDIA_COLUMN))
        report_key(draft, KEY_CHAT_MEDIA_COLUMN,
                   "is required with the media connector; set it to the column of images or URLs");
    media->column = column_of_key(draft, KEY_CHAT_MEDIA_COLUMN);
    media->vision = draft_has(draft, KEY_CHAT_MEDIA_VISION);
    if (media->column == NULL)
        return;
    const struct db_column *content = media->column->db;
    if (content->type != DB_BINARY && content->type != DB_TEXT)
        report_key(draft, KEY_CHAT_MEDIA_COLUMN,
                   "column \"%s\" is %s; use a binary column for bytes, or a text one for URLs",
                   content->name, column_type(content));
    if (content->type == DB_TEXT && media->vision)
        report_key(draft, KEY_CHAT_MEDIA_VISION,
                   "column \"%s\" holds URLs, which tablechat never fetches; remove this key, or "
                   "serve a binary column",
                   content->name);
    require_shown(draft, KEY_CHAT_MEDIA_COLUMN, "column", media->column);
}

static void read_caption(struct draft *draft)
{
    const struct column *caption = column_of_key(draft, KEY_CHAT_MEDIA_CAPTION);
    if (caption == NULL)
        return;
    if (caption->db->type != DB_TEXT)
        report_key(draft, KEY_CHAT_MEDIA_CAPTION, "column \"%s\" is %s; use a text column",
                   caption->db->name, column_type(caption->db));
    require_shown(draft, KEY_CHAT_MEDIA_CAPTION, "column", caption);
    draft->table.media.caption = caption;
}

void media_keys_read(struct draft *draft)
{
    if ((draft->table.connectors & CONNECTOR_MEDIA) == 0)
        return;
    check_key(draft);
    read_content(draft);
    read_caption(draft);
}
