#include "schema/draft.h"

#include <string.h>

void *build_array(struct build *build, size_t count, size_t size)
{
    void *items = arena_array(build->arena, count, size);
    build->out_of_memory |= items == NULL;
    return items;
}

PRINTF_LIKE(2, 0)
static const char *format_text(struct build *build, const char *format, va_list args)
{
    const char *text = arena_vprintf(build->arena, format, args);
    build->out_of_memory |= text == NULL;
    return text != NULL ? text : "";
}

const char *build_text(struct build *build, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = format_text(build, format, args);
    va_end(args);
    return text;
}

const struct setting *settings_find(const struct settings *settings, enum metadata_key key)
{
    const struct setting *setting = settings->first;
    while (setting != NULL && setting->key != key)
        setting = setting->next;
    return setting;
}

const char *settings_value(const struct settings *settings, enum metadata_key key)
{
    const struct setting *setting = settings_find(settings, key);
    return setting != NULL ? setting->values.items[0] : NULL;
}

const char *draft_value(const struct draft *draft, enum metadata_key key)
{
    return settings_value(&draft->settings, key);
}

struct strings draft_values(const struct draft *draft, enum metadata_key key)
{
    const struct setting *setting = settings_find(&draft->settings, key);
    return setting != NULL ? setting->values : (struct strings){ 0 };
}

bool draft_has(const struct draft *draft, enum metadata_key key)
{
    return settings_find(&draft->settings, key) != NULL;
}

bool draft_may_have(const struct draft *draft, enum metadata_key key)
{
    return draft->lost[key] || draft_has(draft, key);
}

const struct settings *draft_column_settings(const struct draft *draft, const struct column *column)
{
    return &draft->column_settings[column - draft->columns];
}

bool draft_is_written(const struct draft *draft)
{
    return (draft->table.connectors & CONNECTOR_PLAN) != 0 ||
           draft_has(draft, KEY_CHAT_CONVERSATIONS) || draft_has(draft, KEY_CHAT_MESSAGES);
}

bool draft_knows_its_fillers(const struct draft *draft)
{
    return !draft->has_unknown_column && !draft->lost[KEY_TENANT_FILTER] &&
           !draft->lost[KEY_POLICY_ROW_SCOPE] && !draft->lost[KEY_POPULATE];
}

struct draft *draft_of(const struct source *source, const struct db_table *table)
{
    return &source->drafts[table - source->catalog->tables];
}

const char *draft_title(const struct draft *draft)
{
    const struct db_table *table = draft->table.db;
    if (table->schema[0] == '\0' ||
        strcmp(table->schema, draft->source->catalog->default_schema) == 0)
        return table->name;
    return build_text(draft->source->build, "%s.%s", table->schema, table->name);
}

const char *draft_place(const struct draft *draft)
{
    struct build *build = draft->source->build;
    if (build->config->connection_count == 1)
        return build_text(build, "\"%s\"", draft_title(draft));
    return build_text(build, "\"%s\" of connection \"%s\"", draft_title(draft),
                      draft->source->connection->name);
}

static const char *heading(const struct source *source, const char *origin)
{
    return build_text(source->build, "connection \"%s\": %s", source->connection->name, origin);
}

static const char *table_heading(const struct draft *draft)
{
    return heading(draft->source,
                   build_text(draft->source->build, "table \"%s\"", draft_title(draft)));
}

static const char *setting_heading(struct build *build, const char *owner,
                                   const struct settings *settings, enum metadata_key key)
{
    const struct setting *setting = settings_find(settings, key);
    if (setting == NULL || setting->rule->is_section)
        return build_text(build, "%s: %s", owner, metadata_key_name(key));
    return build_text(build, "%s: %s (from %s)", owner, metadata_key_name(key),
                      setting->rule->origin);
}

static const char *key_heading(const struct draft *draft, enum metadata_key key)
{
    return setting_heading(draft->source->build, table_heading(draft), &draft->settings, key);
}

static const char *column_heading(const struct draft *draft, const struct column *column,
                                  enum metadata_key key)
{
    struct build *build = draft->source->build;
    const char *owner =
        build_text(build, "%s: column \"%s\"", table_heading(draft), column->db->name);
    return setting_heading(build, owner, draft_column_settings(draft, column), key);
}

enum weight { AS_ERROR, AS_WARNING };

PRINTF_LIKE(4, 0)
static void report(struct build *build, enum weight weight, const char *where, const char *format,
                   va_list args)
{
    const char *text = format_text(build, format, args);
    if (!build->out_of_memory) /* parts of the message may be missing */
        (weight == AS_ERROR ? problems_add : problems_warn)(build->problems, "%s: %s", where, text);
}

void report_at(const struct source *source, const char *origin, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(source->build, AS_ERROR, heading(source, origin), format, args);
    va_end(args);
}

void report_table(const struct draft *draft, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(draft->source->build, AS_ERROR, table_heading(draft), format, args);
    va_end(args);
}

void report_key(const struct draft *draft, enum metadata_key key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(draft->source->build, AS_ERROR, key_heading(draft, key), format, args);
    va_end(args);
}

void report_column(const struct draft *draft, const struct column *column, enum metadata_key key,
                   const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(draft->source->build, AS_ERROR, column_heading(draft, column, key), format, args);
    va_end(args);
}

void warn_key(const struct draft *draft, enum metadata_key key, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(draft->source->build, AS_WARNING, key_heading(draft, key), format, args);
    va_end(args);
}

void warn_column(const struct draft *draft, const struct column *column, enum metadata_key key,
                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report(draft->source->build, AS_WARNING, column_heading(draft, column, key), format, args);
    va_end(args);
}
