/* The history and the outbox: which changes are recorded, and the tables that receive them. */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"
#include "schema/words.h"

#include <string.h>

enum content { TABLE_TITLE, OPERATION, CLAIM, MOMENT, JSON, JSON_OR_NULL };

struct slot {
    const char *name;
    enum content content;
};

static const struct slot history_slots[HISTORY_COLUMN_COUNT] = {
    [HISTORY_ENTITY] = { "entity", TABLE_TITLE },
    [HISTORY_ENTITY_ID] = { "entity_id", JSON },
    [HISTORY_OP] = { "op", OPERATION },
    [HISTORY_ACTOR] = { "actor", CLAIM },
    [HISTORY_CHANGED_AT] = { "changed_at", MOMENT },
    [HISTORY_BEFORE] = { "before", JSON_OR_NULL },
    [HISTORY_AFTER] = { "after", JSON_OR_NULL },
    [HISTORY_CHANGED_COLUMNS] = { "changed_columns", JSON },
};

static const struct slot outbox_slots[OUTBOX_COLUMN_COUNT] = {
    [OUTBOX_AGGREGATE] = { "aggregate", TABLE_TITLE },
    [OUTBOX_OP] = { "op", OPERATION },
    [OUTBOX_PAYLOAD] = { "payload", JSON },
    [OUTBOX_TENANT] = { "tenant", CLAIM },
    [OUTBOX_CREATED_AT] = { "created_at", MOMENT },
};

static const struct shape {
    enum metadata_key key;
    const char *target_key, *shipped_table;
    const struct slot *slots; /* the first takes the title of the changed table */
    size_t slot_count;
} shapes[TRAIL_KIND_COUNT] = {
    [TRAIL_HISTORY] = { KEY_HISTORY, "history-table", "history_log", history_slots,
                        HISTORY_COLUMN_COUNT },
    [TRAIL_OUTBOX] = { KEY_EMIT_EVENTS, "outbox-table", "outbox", outbox_slots,
                       OUTBOX_COLUMN_COUNT },
};

static void require_table(const struct source *source, const char *where, const char *title)
{
    struct draft *likely;
    if (title != NULL && table_find(source, title) == NULL)
        report_at(source, where, "%s", table_explain(source, title, &likely));
}

static void mark_target(const struct source *source, enum trail_kind kind, const char *title)
{
    struct draft *target = title != NULL ? table_find(source, title) : NULL;
    if (target != NULL)
        target->reserved_by = shapes[kind].target_key;
}

void trail_keys_mark_targets(struct source *source)
{
    const struct config_connection *connection = source->connection;
    require_table(source, "history-table", connection->history_table);
    require_table(source, "outbox-table", connection->outbox_table);
    for (size_t i = 0; i < connection->rule_count; i++) {
        const struct rule *rule = &connection->rules[i];
        for (size_t j = 0; j < rule->setting_count; j++)
            if (rule->settings[j].key == KEY_HISTORY_TABLE)
                require_table(source, build_text(source->build, "%s: history-table", rule->origin),
                              rule->settings[j].values.items[0]);
    }

    mark_target(source, TRAIL_HISTORY, connection->history_table);
    mark_target(source, TRAIL_OUTBOX, connection->outbox_table);
    for (size_t i = 0; i < source->draft_count; i++)
        mark_target(source, TRAIL_HISTORY, draft_value(&source->drafts[i], KEY_HISTORY_TABLE));
}

static bool is_json(const struct db_column *column)
{
    return text_same_nocase(column_type(column), "json") ||
           text_same_nocase(column_type(column), "jsonb");
}

/* What the column would have to be to take that content, or NULL if it does. */
static const char *wanted_instead(const struct db_column *column, enum content content)
{
    bool is_text = column->type == DB_TEXT;
    if (column_is_computed(column))
        return "a plain column, not a generated one";
    switch (content) {
    case TABLE_TITLE:
        return is_text ? NULL : "text";
    case OPERATION:
        return is_text && column_has_room(column, strlen("insert")) ? NULL : "text of 6 characters";
    case CLAIM:
        return column_holds_claims(column) ? NULL : "text, an integer or a UUID";
    case MOMENT:
        return column_holds_moments(column) ? NULL : "a timestamp";
    default:
        if (!is_text && !is_json(column))
            return "text or JSON";
        return content == JSON || column->nullable ? NULL : "allow NULL";
    }
}

static void report_target(const struct draft *target, const struct shape *shape, const char *fault)
{
    report_table(target, "as the %s: %s", shape->target_key, fault);
}

static void find_slots(const struct draft *target, const struct shape *shape,
                       const struct db_column **columns)
{
    struct build *build = target->source->build;
    size_t index;
    const char *missing = column_find(target, "id", &index) ? NULL : "id";
    for (size_t i = 0; i < shape->slot_count; i++) {
        const struct slot *slot = &shape->slots[i];
        if (!column_find(target, slot->name, &index)) {
            missing =
                missing == NULL ? slot->name : build_text(build, "%s, %s", missing, slot->name);
            continue;
        }
        columns[i] = &target->table.db->columns[index];
        const char *wanted = wanted_instead(columns[i], slot->content);
        if (wanted != NULL)
            report_target(target, shape,
                          build_text(build, "column \"%s\" (%s) cannot take its values; make it %s",
                                     columns[i]->name, column_type(columns[i]), wanted));
    }
    if (missing != NULL)
        report_target(target, shape,
                      build_text(build, "it lacks %s; shape it like %s in the shipped trail-*.sql",
                                 missing, shape->shipped_table));
}

static void check_other_columns(const struct draft *target, const struct shape *shape,
                                const struct db_column *const *filled)
{
    const struct db_table *table = target->table.db;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct db_column *column = &table->columns[i];
        size_t slot = 0;
        while (slot < shape->slot_count && filled[slot] != column)
            slot++;
        bool is_id = text_same_nocase(column->name, "id");
        if (slot < shape->slot_count || column_is_computed(column) || column->has_default ||
            (column->nullable && !is_id))
            continue;
        report_target(
            target, shape,
            build_text(target->source->build,
                       "tablechat would never fill column \"%s\"; give it a default, or %s",
                       column->name, is_id ? "have the database number it" : "allow NULL"));
    }
}

/* A target is judged once, however many tables use it. Columns that it lacks are NULL. */
static const struct db_column *const *target_columns(struct draft *target, enum trail_kind kind)
{
    const struct shape *shape = &shapes[kind];
    if (target->trail_columns[kind] != NULL)
        return target->trail_columns[kind];
    const struct db_column **columns =
        build_array(target->source->build, shape->slot_count, sizeof(struct db_column *));
    target->trail_columns[kind] = columns;
    if (columns == NULL)
        return NULL;
    if (target->table.db->is_view) {
        report_target(target, shape, "this is a view; use a table");
        return columns;
    }
    if (!target->table.db->can_roll_back)
        report_target(target, shape, CANNOT_ROLL_BACK);
    find_slots(target, shape, columns);
    check_other_columns(target, shape, columns);
    return columns;
}

static struct trail read_trail(const struct draft *draft, enum trail_kind kind, const char *title)
{
    const struct shape *shape = &shapes[kind];
    struct trail trail = { 0 };
    if (!draft_has(draft, shape->key))
        return trail;
    if (title == NULL && (kind != TRAIL_HISTORY || !draft->lost[KEY_HISTORY_TABLE]))
        report_key(draft, shape->key,
                   "has no table to write to; create one with the shipped trail-*.sql, and set %s "
                   "= %s in the connection",
                   shape->target_key, shape->shipped_table);
    struct draft *target = title != NULL ? table_find(draft->source, title) : NULL;
    if (target == NULL || !draft_is_written(draft))
        return trail;
    trail = (struct trail){ words_value(&draft->settings, shape->key), target->table.db,
                            target_columns(target, kind) };
    const struct db_column *entity = trail.columns != NULL ? trail.columns[0] : NULL;
    size_t size = strlen(draft->table.title);
    if (entity != NULL && !column_has_room(entity, size))
        report_key(draft, shape->key,
                   "column \"%s\" of \"%s\" is too short for this table's name; widen it to at "
                   "least %zu characters",
                   entity->name, draft_title(target), size);
    return trail;
}

static void read_history_columns(struct draft *draft)
{
    struct strings names = draft_values(draft, KEY_HISTORY_COLUMNS);
    size_t all = draft->table.column_count;
    size_t *indexes = build_array(draft->source->build, all, sizeof *indexes);
    if (indexes == NULL)
        return;
    struct db_key recorded = { indexes, 0 };
    while (names.count == 0 && recorded.count < all) {
        indexes[recorded.count] = recorded.count;
        recorded.count++;
    }
    for (size_t i = 0; i < names.count; i++) {
        const struct column *column = column_named(draft, KEY_HISTORY_COLUMNS, names.items[i]);
        if (column != NULL && !key_includes(recorded, (size_t)(column - draft->columns)))
            indexes[recorded.count++] = (size_t)(column - draft->columns);
    }
    draft->table.history_columns = recorded;
}

void trail_keys_read(struct draft *draft)
{
    const struct config_connection *connection = draft->source->connection;
    const char *own = draft_value(draft, KEY_HISTORY_TABLE);
    draft->table.history =
        read_trail(draft, TRAIL_HISTORY, own != NULL ? own : connection->history_table);
    draft->table.outbox = read_trail(draft, TRAIL_OUTBOX, connection->outbox_table);
    if (draft_has(draft, KEY_HISTORY))
        read_history_columns(draft);
}
