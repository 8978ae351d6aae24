/* Checks a stitched query. */
#include "base/text.h"
#include "data/stitched_state.h"

#include "data/report.h"
#include "sql/walk.h"

#include <string.h>

enum { LONGEST_PART_NAME = 40 };

static bool check_name(const struct part_text *parts, size_t index, struct error *err)
{
    const char *name = parts[index].name;
    size_t size = strspn(name, TEXT_ALPHANUMERIC "_");
    if (name[size] != '\0' || size > LONGEST_PART_NAME || strchr(TEXT_DIGITS, name[0]) != NULL ||
        text_starts_nocase(name, "sqlite_") || text_starts_nocase(name, "tablechat_"))
        return fail(err, ERROR_INVALID_REQUEST,
                    "The name of part %zu must be up to %d ASCII letters, digits and underscores, "
                    "and cannot start with a digit, sqlite_ or tablechat_.",
                    index + 1, LONGEST_PART_NAME);
    for (size_t i = 0; i < index; i++)
        if (text_same_nocase(parts[i].name, name))
            return fail(err, ERROR_INVALID_REQUEST, "Two parts are named \"%s\". Rename one.",
                        name);
    return true;
}

/* A copy of an encrypted column is as closed to the final query as the column is to the part. */
static bool make_table(struct part *part, const char *name, struct arena *arena, struct error *err)
{
    struct sql_outputs outputs = part->query.statement->query->outputs;
    struct column *columns = arena_array(arena, outputs.count, sizeof *columns);
    part->columns = arena_array(arena, outputs.count, sizeof *part->columns);
    part->used = arena_array(arena, outputs.count, sizeof *part->used);
    if (columns == NULL || part->columns == NULL || part->used == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < outputs.count; i++) {
        const char *title = outputs.items[i].name.text;
        const struct column *origin = outputs.items[i].origin.column;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_same_nocase(part->columns[earlier].name, title))
                return fail(err, ERROR_INVALID_REQUEST,
                            "Two columns are named \"%.64s\". Rename one with AS.", title);
        part->columns[i] = (struct db_column){ .name = title, .type_name = "", .nullable = true };
        columns[i] = (struct column){ .db = &part->columns[i],
                                      .tool_name = title,
                                      .encryption = origin != NULL ? origin->encryption : NULL };
    }
    part->db = (struct db_table){
        .schema = "main", .name = name, .columns = part->columns, .column_count = outputs.count
    };
    part->table = (struct table){ .db = &part->db,
                                  .tool_name = name,
                                  .title = name,
                                  .columns = columns,
                                  .column_count = outputs.count };
    return true;
}

static bool check_part(const struct data_access *access, const struct part_text *text,
                       struct arena *arena, struct part *part, struct error *err)
{
    if (report_check(access, text->connection, text->sql, arena, &part->query, err) &&
        make_table(part, text->name, arena, err))
        return true;
    error_prefix(err, "In the part %s: ", text->name);
    return false;
}

static bool shows_all(const void *context, const struct column *column)
{
    (void)context, (void)column;
    return true;
}

struct usage {
    struct stitched *stitched;
    bool is_read[STITCH_MAX_PARTS];
};

static bool note_use(void *context, const struct sql_source *source)
{
    struct usage *usage = context;
    if (source->kind != SOURCE_TABLE)
        return true;
    size_t index = sql_part_index(&usage->stitched->sql, source->table);
    usage->is_read[index] = true;
    for (size_t i = 0; i < source->table->column_count; i++)
        usage->stitched->parts[index].used[i] |= source->used[i];
    return true;
}

static bool check_use(struct stitched *stitched, struct error *err)
{
    struct usage usage = { .stitched = stitched };
    sql_walk_query(&(struct sql_visitor){ .source = note_use, .context = &usage },
                   stitched->sql.final->query);
    for (size_t i = 0; i < stitched->sql.count; i++)
        if (!usage.is_read[i])
            return fail(err, ERROR_INVALID_REQUEST,
                        "Nothing reads the part %s. Use it, or leave it out.",
                        stitched->parts[i].db.name);
    return true;
}

bool stitched_check(const struct data_access *access, const struct part_text *parts,
                    size_t part_count, const char *text, struct arena *arena,
                    struct query *query_out, struct error *err)
{
    const struct stitch *stitch = data_schema(access->data)->stitch;
    if (stitch == NULL || stitch->missing.count > 0)
        return fail(err, ERROR_INVALID_REQUEST, "No databases are stitched together.");
    if (part_count == 0 || part_count > STITCH_MAX_PARTS)
        return fail(err, ERROR_INVALID_REQUEST, "Give from 1 to %d parts.", STITCH_MAX_PARTS);
    struct stitched *stitched = arena_alloc(arena, sizeof *stitched);
    struct sql_part *items = arena_array(arena, part_count, sizeof *items);
    const struct table **tables = arena_array(arena, part_count, sizeof(struct table *));
    if (stitched == NULL || items == NULL || tables == NULL)
        return fail_memory(err);
    for (size_t i = 0; i < part_count; i++) {
        struct part *part = &stitched->parts[i];
        if (!check_name(parts, i, err) || !check_part(access, &parts[i], arena, part, err))
            return false;
        tables[i] = &part->table;
        items[i] = (struct sql_part){ &part->table, part->query.statement };
    }
    stitched->sql = (struct sql_parts){ .items = items, .count = part_count, .stitch = stitch };
    stitched->view = (struct sql_view){ .language.dialect = DIALECT_SQLITE,
                                        .default_schema = "main",
                                        .tables = tables,
                                        .table_count = part_count,
                                        .shows = shows_all };
    if (!sql_gate(&stitched->view, text, arena, &stitched->sql.final, err) ||
        !check_use(stitched, err) ||
        !sql_find_links(&stitched->sql, arena, &stitched->links, err)) {
        error_prefix(err, "In the final query: ");
        return false;
    }
    *query_out =
        (struct query){ .access = access, .statement = stitched->sql.final, .stitched = stitched };
    return true;
}
