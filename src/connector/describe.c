/* describe_schema: the columns and meanings of `query` tables, by name or by search. */
#include "connector/query.h"

#include "connector/atlas_search.h"
#include "connector/input.h"
#include "data/view.h"

#include <string.h>

enum {
    MOST_NAMED = 100,
    MOST_FOUND = 8,  /* a search describes this many tables, and names the rest */
    FRAME_SIZE = 600 /* bytes kept for the result's own keys and the longest note */
};

static const struct {
    const char *key, *noun;
} parts[] = {
    [ATLAS_JOINS] = { "joins", "join" },
    [ATLAS_METRICS] = { "metrics", "metric" },
    [ATLAS_SYNONYMS] = { "synonyms", "synonym" },
    [ATLAS_GOLDENS] = { "goldenQueries", "golden example" },
};

static struct json_object *new_schema(struct strings connections)
{
    bool is_lone = connections.count == 1;
    struct json_object *schema = input_schema_object(js_object(
        "connection",
        input_schema_choice(is_lone ? "The database; may be left out." : "The database.",
                            connections),
        "tables", input_schema_array(input_schema_text("A table to describe.")), "search",
        input_schema_text("A few words to find in names and descriptions. With tables, it picks "
                          "their columns."),
        NULL));
    return is_lone ? schema : input_schema_requiring(schema, "connection", NULL);
}

static bool read_words(const struct tablechat_call *call, struct phrase *words_out)
{
    const char *text;
    if (!input_optional_text(call->input, "search", SIZE_MAX, &text, call->err))
        return false;
    if (text != NULL && !phrase_split(call->arena, text, words_out))
        return fail_memory(call->err);
    return words_out->count <= SEARCH_MAX_WORDS ||
           fail(call->err, ERROR_INVALID_REQUEST, "\"search\" takes at most %d plain words.",
                SEARCH_MAX_WORDS);
}

/* The name with none of the quotes that it may have been given in. */
static const char *unquoted(struct arena *arena, const char *name)
{
    struct buf bare = { .arena = arena };
    for (; *name != '\0'; name++)
        if (strchr("\"`[]", *name) == NULL)
            buf_add_char(&bare, *name);
    return buf_text(&bare);
}

static bool find_table(const struct tablechat_call *call, const struct atlas *atlas,
                       const char *name, const struct table **table_out)
{
    const char *bare = unquoted(call->arena, name);
    if (bare == NULL)
        return fail_memory(call->err);
    struct text_nearest nearest = { .typed = bare };
    *table_out = NULL;
    for (size_t i = 0; i < atlas->glossary.table_count; i++) {
        const struct table *table = atlas->glossary.tables[i];
        if (strcmp(table->title, name) == 0 || strcmp(table->title, bare) == 0) {
            *table_out = table;
            return true;
        }
        if (*table_out == NULL && text_same_nocase(table->title, bare))
            *table_out = table;
    }
    if (*table_out != NULL)
        return true;
    for (size_t i = 0; i < atlas->glossary.table_count; i++)
        text_nearest_offer(&nearest, atlas->glossary.tables[i]->title);
    if (nearest.best != NULL)
        return fail(call->err, ERROR_INVALID_REQUEST,
                    "There is no table \"%.80s\". Did you mean \"%s\"?", bare, nearest.best);
    return fail(call->err, ERROR_INVALID_REQUEST, "There is no table \"%.80s\". Try \"search\".",
                bare);
}

static bool read_tables(const struct tablechat_call *call, const struct atlas *atlas,
                        struct table_list *list_out)
{
    struct json_object *names;
    if (!input_optional(call->input, "tables", json_type_array, &names, call->err))
        return false;
    size_t count = js_count(names);
    if (count > MOST_NAMED)
        return fail(call->err, ERROR_INVALID_REQUEST, "\"tables\" takes at most %d names.",
                    MOST_NAMED);
    *list_out =
        (struct table_list){ arena_array(call->arena, count, sizeof(struct table *)), count };
    if (list_out->items == NULL)
        return fail_memory(call->err);
    for (size_t i = 0; i < count; i++) {
        const char *name = js_as_text(js_item(names, i));
        if (name == NULL)
            return fail(call->err, ERROR_INVALID_REQUEST, "\"tables\" takes a list of names.");
        if (!find_table(call, atlas, name, &list_out->items[i]))
            return false;
    }
    return true;
}

/* The result as it is filled. A lack of memory shows as a NULL `result` or a failed buffer. */
struct sheet {
    const struct atlas *atlas;
    struct json_object *result;
    size_t room;         /* bytes that are left */
    struct buf text;     /* the entry in hand */
    struct buf left_out; /* such as: 2 tables, 1 join */
};

static struct json_object *take_text(struct sheet *sheet)
{
    struct json_object *text = js_built_string(buf_text(&sheet->text));
    buf_truncate(&sheet->text, 0);
    return text;
}

/* Takes `value`, and adds it to the list if it leaves `reserve` bytes of room. */
static bool add_if_room(struct sheet *sheet, struct json_object **list, struct json_object *value,
                        size_t reserve)
{
    const char *printed = js_text(value);
    size_t size = printed != NULL ? strlen(printed) + strlen(",") : 0;
    sheet->text.failed |= printed == NULL;
    if (size + reserve > sheet->room) {
        json_object_put(value);
        return false;
    }
    sheet->room -= size;
    *list = js_append(*list, value);
    return true;
}

static void add_list(struct sheet *sheet, const char *key, struct json_object *list)
{
    if (list != NULL && js_count(list) == 0)
        json_object_put(list);
    else
        sheet->result = js_with(sheet->result, key, list);
}

static void admit(struct sheet *sheet, size_t count, const char *noun)
{
    if (count > 0)
        buf_printf(&sheet->left_out, "%s%zu %s%s", sheet->left_out.size > 0 ? ", " : "", count,
                   noun, text_plural(count));
}

static struct json_object *with_text(struct sheet *sheet, struct json_object *object,
                                     const char *key)
{
    return sheet->text.size > 0 ? js_with(object, key, take_text(sheet)) : object;
}

/* Takes `columns`. */
static struct json_object *table_json(struct sheet *sheet, const struct table *table,
                                      struct json_object *columns)
{
    atlas_add_table_name(sheet->atlas, table, &sheet->text);
    struct json_object *json = js_object("name", take_text(sheet), NULL);
    atlas_add_remarks(table, &sheet->text);
    json = with_text(sheet, json, "description");
    atlas_add_keys(sheet->atlas, table, &sheet->text);
    return js_with(with_text(sheet, json, "keys"), "columns", columns);
}

/* Adds the table with the columns that `picker` finds, as far as they fit. Only the first table
 * may be cut short. */
static bool add_table(struct sheet *sheet, struct json_object **list, const struct table *table,
                      struct search *picker, size_t reserve, bool may_cut)
{
    size_t room = sheet->room, cut = 0;
    struct json_object *columns = json_object_new_array(), *frame = json_object_new_array();
    bool fits =
        add_if_room(sheet, &frame, table_json(sheet, table, json_object_new_array()), reserve);
    json_object_put(frame);
    for (size_t i = 0; fits && i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (!view_shows(sheet->atlas->access, column) || !search_finds_column(picker, column))
            continue;
        atlas_add_column(sheet->atlas, column, &sheet->text);
        cut += !add_if_room(sheet, &columns, take_text(sheet), reserve);
    }
    if (!fits || (cut > 0 && !may_cut)) {
        json_object_put(columns);
        sheet->room = room;
        return false;
    }
    admit(sheet, cut, "column");
    *list = js_append(*list, table_json(sheet, table, columns));
    return true;
}

/* Returns how many it described, from the start of the list. A quarter of the room is kept for
 * joins and meanings. */
static size_t add_tables(struct sheet *sheet, struct table_list tables, size_t most,
                         struct search *picker)
{
    struct json_object *list = json_object_new_array();
    size_t reserve = sheet->room / 4, count = 0;
    while (count < tables.count && count < most &&
           add_table(sheet, &list, tables.items[count], picker, reserve, count == 0))
        count++;
    sheet->result = js_with(sheet->result, "tables", list);
    return count;
}

static void add_part(struct sheet *sheet, struct search *search, struct table_list tables,
                     enum atlas_part part)
{
    struct json_object *list = json_object_new_array();
    size_t reserve = sheet->room / 2, left_out = 0; /* so that no part starves the next */
    for (size_t i = 0; i < atlas_count(sheet->atlas, part); i++) {
        if (!search_finds_entry(search, tables, part, i))
            continue;
        atlas_add_entry(sheet->atlas, part, i, &sheet->text);
        left_out += !add_if_room(sheet, &list, take_text(sheet), reserve);
    }
    add_list(sheet, parts[part].key, list);
    admit(sheet, left_out, parts[part].noun);
}

static void add_key_column(const struct config *config, const struct stitch_side *side,
                           size_t index, struct buf *out)
{
    buf_printf(out, "%s.%s.%s", config->connections[side->connection].name, side->table->title,
               side->columns[index]->db->name);
}

/* The keys of the stitch that lead from these tables to other databases. */
static void add_join_keys(struct sheet *sheet, const struct config *config,
                          struct table_list tables)
{
    const struct stitch *stitch = data_schema(sheet->atlas->access->data)->stitch;
    struct json_object *list = json_object_new_array();
    size_t reserve = sheet->room / 2, left_out = 0;
    for (size_t i = 0; stitch != NULL && i < stitch->key_count; i++) {
        const struct stitch_key *key = &stitch->keys[i];
        bool touches = false;
        for (size_t j = 0; j < tables.count; j++)
            touches |= tables.items[j] == key->from.table || tables.items[j] == key->to.table;
        if (!touches || !view_shows_join_key(sheet->atlas->access, key))
            continue;
        for (size_t j = 0; j < key->column_count; j++) {
            buf_add(&sheet->text, j > 0 ? " AND " : "");
            add_key_column(config, &key->from, j, &sheet->text);
            buf_add(&sheet->text, " = ");
            add_key_column(config, &key->to, j, &sheet->text);
        }
        buf_printf(&sheet->text, " (%s)", config_cardinality_name(key->cardinality));
        left_out += !add_if_room(sheet, &list, take_text(sheet), reserve);
    }
    add_list(sheet, "joinKeys", list);
    admit(sheet, left_out, "join key");
}

static void name_others(struct sheet *sheet, struct table_list tables, size_t from)
{
    struct json_object *list = json_object_new_array();
    size_t next = from;
    for (; next < tables.count; next++) {
        atlas_add_table_name(sheet->atlas, tables.items[next], &sheet->text);
        if (!add_if_room(sheet, &list, take_text(sheet), 0))
            break;
    }
    add_list(sheet, "otherTables", list);
    admit(sheet, tables.count - next, "table name");
}

static bool finish(struct tablechat_call *call, struct sheet *sheet, size_t shown, size_t matched)
{
    struct buf *note = &sheet->text;
    bool is_cut = shown < matched || sheet->left_out.size > 0;
    if (matched == 0)
        buf_add(note, "No table matches. Try other words, or give no input for a list. ");
    if (shown < matched)
        buf_printf(note, "Described %zu of %zu tables; ask for others by name. ", shown, matched);
    if (sheet->left_out.size > 0 && !sheet->left_out.failed)
        buf_printf(note,
                   "Left out for lack of room: %s. Ask for fewer tables, or use \"search\" to "
                   "pick tables or their columns. ",
                   sheet->left_out.bytes);
    call->crowded = sheet->left_out.size > 0 && call_is_cramped(call);
    if (note->size > 0)
        buf_truncate(note, note->size - 1);
    call->result = js_print(call->arena, with_text(sheet, sheet->result, "note"));
    call->summary = arena_printf(call->arena, "%zu table%s%s", shown, text_plural(shown),
                                 is_cut ? ", truncated: there is more" : "");
    return call->result != NULL && call->summary != NULL && !note->failed &&
           !sheet->left_out.failed;
}

static bool describe(struct tablechat_call *call, struct search *search, struct table_list named,
                     size_t room)
{
    struct sheet sheet = { .atlas = search->atlas,
                           .result = json_object_new_object(),
                           .room = room,
                           .text = { .arena = call->arena },
                           .left_out = { .arena = call->arena } };
    /* The words pick either the tables, or the columns of those that were named. */
    struct search anything = { .atlas = search->atlas };
    bool by_name = named.count > 0;
    struct table_list tables = by_name ? named : search_tables(search, call->arena);
    size_t shown =
        add_tables(&sheet, tables, by_name ? MOST_NAMED : MOST_FOUND, by_name ? search : &anything);
    add_join_keys(&sheet, call->config, (struct table_list){ tables.items, shown });
    for (enum atlas_part part = 0; part < ATLAS_PART_COUNT; part++)
        add_part(&sheet, search, (struct table_list){ tables.items, shown }, part);
    name_others(&sheet, tables, shown);
    return (finish(call, &sheet, shown, tables.count) && !search->failed) || fail_memory(call->err);
}

static bool run(struct tablechat_call *call)
{
    static const char *const keys[] = { "connection", "tables", "search" };
    const char *connection;
    struct atlas atlas;
    struct search search = { .atlas = &atlas };
    struct table_list named;
    if (!input_check_keys(call->input, "The input", STRINGS_OF(keys), call->err) ||
        !input_optional_text(call->input, "connection", SIZE_MAX, &connection, call->err) ||
        !atlas_open(call->config, call->access, connection, call->arena, &atlas, call->err) ||
        !read_words(call, &search.words) || !read_tables(call, &atlas, &named))
        return false;
    bool cramped = call_is_cramped(call);
    size_t room = cramped ? call->room : call_cap(call);
    call->crowded = cramped && room <= FRAME_SIZE;
    if (room <= FRAME_SIZE)
        return fail(call->err, ERROR_TOO_LARGE,
                    "There is no room for a description: %s. Answer from what you have.",
                    cramped ? "your context is full" : "the cap on a result is too low");
    return describe(call, &search, named, room - FRAME_SIZE);
}

const struct query_tool describe_tool = {
    .name = "describe_schema",
    .description = "Gives the columns, keys, joins, metrics and golden queries of tables that SQL "
                   "can read. Call it before querying a table whose columns you have not been "
                   "given, and search with it when you do not know which table to use.",
    .new_schema = new_schema,
    .run = run,
};
