/* Declared joins, and the parent row that a column points at through one or through a foreign key.
 */
#include "schema/steps.h"

#include "schema/columns.h"
#include "schema/names.h"

static const struct db_column *db_column_of(struct draft_column column)
{
    return &column.draft->table.db->columns[column.index];
}

static const char *path_of(struct draft_column column)
{
    return build_text(column.draft->source->build, "%s.%s", draft_title(column.draft),
                      db_column_of(column)->name);
}

static bool same_column(struct draft_column a, struct draft_column b)
{
    return a.draft == b.draft && a.index == b.index;
}

/* One type stands for all that every engine compares with it. */
static enum db_type type_family(enum db_type type)
{
    if (db_type_is_number(type))
        return DB_INTEGER;
    return type == DB_DATE || type == DB_TIMESTAMP_TZ ? DB_TIMESTAMP : type;
}

/* SQLite gives no type to a view's expressions, and compares them with anything. */
static bool is_untyped(const struct db_column *column)
{
    return column->type_name == NULL || column->type_name[0] == '\0';
}

static void check_types(const char *where, struct draft_column from, struct draft_column to)
{
    const struct db_column *a = db_column_of(from), *b = db_column_of(to);
    if (type_family(a->type) != type_family(b->type) && !is_untyped(a) && !is_untyped(b))
        report_at(from.draft->source, where,
                  "cannot compare %s (%s) with %s (%s); join columns of one kind", path_of(from),
                  column_type(a), path_of(to), column_type(b));
}

/* One side of a join as a key, whose count is 0 without memory. */
static struct db_key note_side(const struct draft_column *columns, size_t count)
{
    struct draft *draft = columns[0].draft;
    struct build *build = draft->source->build;
    if (draft->joined == NULL)
        draft->joined = build_array(build, draft->table.db->column_count, sizeof *draft->joined);
    size_t *indexes = build_array(build, count, sizeof *indexes);
    if (draft->joined == NULL || indexes == NULL)
        return (struct db_key){ 0 };
    for (size_t i = 0; i < count; i++) {
        indexes[i] = columns[i].index;
        draft->joined[indexes[i]] = true;
    }
    return (struct db_key){ indexes, count };
}

static void add_direction(struct draft *child, struct draft_join direction)
{
    struct draft_join *join = build_array(child->source->build, 1, sizeof *join);
    if (join == NULL)
        return;
    *join = direction;
    join->next = child->joins;
    child->joins = join;
}

static void declare(struct source *source, struct join join)
{
    struct join *joins = arena_extend(source->build->arena, source->declared_joins,
                                      source->declared_join_count, sizeof *joins);
    source->build->out_of_memory |= joins == NULL;
    if (joins == NULL)
        return;
    joins[source->declared_join_count++] = join;
    source->declared_joins = joins;
}

static void add_join(const struct draft_column *from, const struct draft_column *to, size_t count,
                     enum cardinality cardinality)
{
    struct db_key from_key = note_side(from, count), to_key = note_side(to, count);
    if (from_key.count == 0 || to_key.count == 0)
        return;
    declare(from->draft->source,
            (struct join){ &from->draft->table, &to->draft->table, from_key, to_key, cardinality });
    if (cardinality_is_to_one(cardinality))
        add_direction(from->draft, (struct draft_join){ NULL, from_key, to_key, to->draft, false });
    if (cardinality_is_from_one(cardinality))
        add_direction(to->draft, (struct draft_join){ NULL, to_key, from_key, from->draft,
                                                      cardinality == ONE_TO_ONE });
}

/* Resolves one side of a join section into `columns`. Reports and returns false if it cannot. */
static bool resolve_side(const struct source *source, const struct config_join *join,
                         const char *side, struct strings paths, struct draft_column *columns)
{
    bool resolved = true;
    for (size_t i = 0; i < paths.count; i++) {
        const char *why = column_path_resolve(source, paths.items[i], &columns[i]);
        if (why != NULL)
            report_at(source, join->origin, "%s: %s", side, why);
        resolved &= why == NULL;
    }
    for (size_t i = 1; resolved && i < paths.count; i++) {
        resolved = columns[i].draft == columns[0].draft;
        if (!resolved)
            report_at(source, join->origin,
                      "%s: has columns of both \"%s\" and \"%s\"; keep each side to one table",
                      side, draft_title(columns[0].draft), draft_title(columns[i].draft));
    }
    return resolved;
}

static void resolve_section(const struct source *source, const struct config_join *join)
{
    size_t count = join->from.count;
    if (count == 0 || count != join->to.count)
        return; /* config_load() has reported it */
    struct draft_column *from = build_array(source->build, 2 * count, sizeof *from);
    if (from == NULL)
        return;
    struct draft_column *to = from + count;
    bool resolved = resolve_side(source, join, "from", join->from, from);
    resolved &= resolve_side(source, join, "to", join->to, to);
    if (!resolved) {
        for (size_t i = 0; i < 2 * count; i++)
            if (from[i].draft != NULL)
                from[i].draft->lost[KEY_JOIN] = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        check_types(join->origin, from[i], to[i]);
    add_join(from, to, count, join->cardinality);
}

static void resolve_column_key(struct draft_column child)
{
    const struct source *source = child.draft->source;
    const struct setting *setting =
        settings_find(&child.draft->column_settings[child.index], KEY_JOIN);
    if (setting == NULL)
        return;
    const char *where = build_text(source->build, "table \"%s\": column \"%s\": join",
                                   draft_title(child.draft), db_column_of(child)->name);
    struct draft_column parent;
    const char *why = column_path_resolve(source, setting->values.items[0], &parent);
    if (why != NULL) {
        report_at(source, where, "%s", why);
        child.draft->lost[KEY_JOIN] = true;
        return;
    }
    check_types(where, child, parent);
    add_join(&child, &parent, 1, MANY_TO_ONE);
}

void joins_resolve(struct source *source)
{
    for (size_t i = 0; i < source->connection->join_count; i++)
        resolve_section(source, &source->connection->joins[i]);
    for (size_t i = 0; i < source->draft_count; i++)
        for (size_t j = 0; j < source->drafts[i].table.column_count; j++)
            resolve_column_key((struct draft_column){ &source->drafts[i], j });
}

static bool key_is(struct db_key key, size_t column)
{
    return key.count == 1 && key.columns[0] == column;
}

static bool is_unique(struct draft_column column)
{
    const struct db_table *table = column.draft->table.db;
    for (size_t i = 0; i < table->unique_key_count; i++)
        if (key_is(table->unique_keys[i], column.index))
            return true;
    return key_is(table->primary_key, column.index);
}

/* All that one column points at, sorted by what it is good for. */
struct targets {
    const struct draft_column *wanted;
    struct draft_column found, rival, unfit;
    const struct db_foreign_key *composite;
};

static void consider(struct targets *targets, struct draft_column parent)
{
    if (targets->wanted != NULL ? !same_column(parent, *targets->wanted) : !is_unique(parent))
        targets->unfit = parent;
    else if (targets->found.draft == NULL)
        targets->found = parent;
    else if (!same_column(parent, targets->found))
        targets->rival = parent;
}

static void gather(struct targets *targets, const struct draft *draft, size_t column)
{
    const struct db_table *table = draft->table.db;
    for (size_t i = 0; i < table->foreign_key_count; i++) {
        const struct db_foreign_key *key = &table->foreign_keys[i];
        if (key_is(key->key, column))
            consider(targets, (struct draft_column){ draft_of(draft->source, key->parent),
                                                     key->parent_key.columns[0] });
        else if (key_includes(key->key, column))
            targets->composite = key;
    }
    for (const struct draft_join *join = draft->joins; join != NULL; join = join->next)
        if (key_is(join->key, column))
            consider(targets, (struct draft_column){ join->parent, join->parent_key.columns[0] });
}

static const char *describe_composite(const struct draft *draft, const struct db_foreign_key *key)
{
    struct build *build = draft->source->build;
    const char *columns = draft->table.db->columns[key->key.columns[0]].name;
    for (size_t i = 1; i < key->key.count; i++)
        columns = build_text(build, "%s, %s", columns,
                             draft->table.db->columns[key->key.columns[i]].name);
    if (key->name == NULL)
        return build_text(build, "(%s)", columns);
    return build_text(build, "\"%s\" (%s)", key->name, columns);
}

static const char *explain_no_parent(const struct draft *draft, const struct targets *targets)
{
    struct build *build = draft->source->build;
    if (targets->composite != NULL)
        return build_text(build, "is only a part of the composite foreign key %s",
                          describe_composite(draft, targets->composite));
    if (targets->unfit.draft == NULL)
        return "has no foreign key or to-one join of its own";
    if (targets->wanted != NULL)
        return build_text(build, "points at %s", path_of(targets->unfit));
    return build_text(build,
                      "points at %s, which is not a primary or unique key, so a row could have "
                      "several parents",
                      path_of(targets->unfit));
}

struct draft_column joins_find_parent(const struct draft *draft, enum metadata_key key,
                                      const struct column *column,
                                      const struct draft_column *wanted)
{
    struct targets targets = { .wanted = wanted };
    const char *goal = wanted != NULL ? path_of(*wanted) : "a primary or unique key of its parent";
    gather(&targets, draft, (size_t)(column - draft->columns));
    if (targets.rival.draft != NULL)
        report_key(draft, key,
                   "column \"%s\" is ambiguous: it points at both %s and %s; remove one of those "
                   "joins or foreign keys",
                   column->db->name, path_of(targets.found), path_of(targets.rival));
    else if (targets.found.draft != NULL)
        return targets.found;
    else if (!draft->lost[KEY_JOIN])
        report_key(draft, key,
                   "column \"%s\" %s; declare a single-column foreign key or a many-to-one join "
                   "from it to %s",
                   column->db->name, explain_no_parent(draft, &targets), goal);
    return (struct draft_column){ 0 };
}
