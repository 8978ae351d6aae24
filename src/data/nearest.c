#include "data/nearest.h"

#include "base/clock.h"
#include "base/phrase.h"
#include "data/source.h"
#include "db/dialect.h"
#include "sql/inspect.h"

#include <string.h>

enum {
    MOST_FILTERS = 6,
    MOST_EXPLAINED = 3,
    PATIENCE_MS = 2000, /* no look-up starts after this long */
    MOST_READ = 1000,
    MOST_OFFERED = 5,
    MOST_LISTED = 10, /* a column with no more values than this is a list of choices */
    LONGEST_VALUE = 100,
    SHORTEST_PART = 3,
    CONTAINED = 1000, /* ranks after any misspelling */
};

#define LOOKUP_BYTES (256 * KIB)
#define LOOKUP_MEMORY (16 * MIB)

/* A column, perhaps in another case or trimmed, that is compared with a text. */
struct filter {
    const struct sql_expr *subject, *wanted;
    const char *text; /* the string in `wanted`, which may change its case too */
    const char *comparison;
    struct sql_origin origin;
};

struct search {
    const struct query *query;
    struct filter filters[MOST_FILTERS];
    size_t filter_count;
    int64_t deadline;
    struct arena *arena; /* for the filter at hand */
};

static bool is_quotable(const char *text)
{
    size_t size = 0;
    while ((unsigned char)text[size] >= ' ')
        size++;
    return text[size] == '\0' && size <= LONGEST_VALUE;
}

static void add_filter(struct search *search, const struct sql_expr *subject,
                       const char *comparison, const struct sql_expr *wanted)
{
    const struct sql_expr *text = sql_unspelt(wanted);
    const struct sql_reference *reference = sql_plain_column(subject);
    const struct column *column = reference != NULL ? reference->origin.column : NULL;
    if (column == NULL || text->kind != EXPR_STRING || !is_quotable(text->string) ||
        search->filter_count == MOST_FILTERS || column->encryption != NULL ||
        (column->db->type != DB_TEXT && (column->db->traits & DB_ENUM) == 0))
        return;
    for (size_t i = 0; i < search->filter_count; i++)
        if (search->filters[i].origin.column == column &&
            strcmp(search->filters[i].text, text->string) == 0)
            return;
    search->filters[search->filter_count++] =
        (struct filter){ subject, wanted, text->string, comparison, reference->origin };
}

static bool find_filters(void *context, const struct sql_expr *expr)
{
    struct sql_expr *const *args = expr->args.items;
    if (sql_is_any_infix(expr, "=,LIKE,ILIKE,") && expr->args.count == 2) {
        add_filter(context, args[0], expr->words, args[1]);
        if (sql_is_infix(expr, "="))
            add_filter(context, args[1], "=", args[0]);
    } else if (sql_is_infix(expr, "IN") && args[1]->kind == EXPR_ROW) {
        for (size_t i = 0; i < args[1]->args.count; i++)
            add_filter(context, args[0], "=", args[1]->args.items[i]);
    }
    /* In these, a text that matches nothing removes no row. */
    return expr->kind != EXPR_PREFIX && expr->kind != EXPR_CASE && expr->kind != EXPR_CALL;
}

static void add_name(const struct search *search, const char *name, struct buf *sql)
{
    const struct query *query = search->query;
    db_dialect_quote(source_at(query->access->data, query->connection)->dialect, name, sql);
}

static void add_from(const struct search *search, const struct filter *filter, struct buf *sql)
{
    const struct db_table *table = filter->origin.source->table->db;
    buf_add(sql, " FROM ");
    if (table->schema[0] != '\0') {
        add_name(search, table->schema, sql);
        buf_add_char(sql, '.');
    }
    add_name(search, table->name, sql);
    buf_add(sql, " WHERE ");
}

/* Puts around `core` what sql_unspelt() sees through in `expr`, apart from casts. */
static void add_respelt(const struct sql_expr *expr, const char *core, size_t size, struct buf *out)
{
    expr = sql_meaning(expr);
    if (expr->args.count == 0) {
        buf_add_bytes(out, core, size);
        return;
    }
    bool calls = expr->kind == EXPR_CALL && !sql_is_call(expr, "CAST");
    if (calls)
        buf_printf(out, "%s(", expr->call->function->name);
    add_respelt(expr->args.items[0], core, size, out);
    if (calls)
        buf_add_char(out, ')');
    if (expr->kind == EXPR_POSTFIX)
        buf_printf(out, " %s", expr->words);
}

static bool look_up(const struct search *search, const struct buf *sql, size_t row_cap,
                    struct db_rows *rows_out)
{
    struct query query;
    struct query_result result;
    struct error err;
    if (clock_ms() > search->deadline || buf_text(sql) == NULL ||
        !query_check(search->query->access, search->query->connection, buf_text(sql), search->arena,
                     &query, &err) ||
        !query_run(&query, row_cap, LOOKUP_BYTES, search->arena, &result, &err))
        return false;
    *rows_out = result.rows;
    return true;
}

/* Only the engine knows what its collation takes for a match. */
static bool matches_nothing(const struct search *search, const struct filter *filter)
{
    struct buf sql = { .arena = search->arena };
    struct buf column = { .arena = search->arena };
    const struct sql_expr *text = sql_unspelt(filter->wanted);
    add_name(search, filter->origin.column->db->name, &column);
    if (column.failed)
        return false;
    buf_add(&sql, "SELECT 1");
    add_from(search, filter, &sql);
    add_respelt(filter->subject, column.bytes, column.size, &sql);
    buf_printf(&sql, " %s ", filter->comparison);
    add_respelt(filter->wanted, search->query->statement->text + text->at, text->end - text->at,
                &sql);
    struct db_rows rows;
    return look_up(search, &sql, 1, &rows) && rows.count == 0;
}

/* Only ASCII letters and digits go into the pattern, as every engine lowers those alike. */
static void add_likeness(const struct search *search, const struct filter *filter, const char *part,
                         size_t size, struct buf *sql)
{
    buf_add(sql, "LOWER(");
    add_name(search, filter->origin.column->db->name, sql);
    buf_add(sql, ") LIKE '%");
    bool after_wildcard = true;
    for (size_t i = 0; i < size; i++) {
        bool plain = (part[i] >= 'a' && part[i] <= 'z') || (part[i] >= '0' && part[i] <= '9');
        if (plain || !after_wildcard)
            buf_add_bytes(sql, plain ? &part[i] : "%", 1);
        after_wildcard = !plain;
    }
    buf_add(sql, after_wildcard ? "'" : "%'");
}

/* Each is tried when the one before gave too many. One slip leaves a half of the text intact. */
enum sample { ALL_VALUES, WITH_EITHER_HALF, WITH_WHOLE_TEXT, SAMPLE_COUNT };

static bool read_values(const struct search *search, const struct filter *filter, const char *typed,
                        enum sample sample, struct db_rows *rows_out)
{
    const char *column = filter->origin.column->db->name;
    struct buf sql = { .arena = search->arena };
    buf_add(&sql, "SELECT DISTINCT ");
    add_name(search, column, &sql);
    add_from(search, filter, &sql);
    size_t size = strlen(typed);
    size_t half = sample == WITH_EITHER_HALF ? size / 2 : size;
    if (sample == ALL_VALUES) {
        add_name(search, column, &sql);
        buf_add(&sql, " IS NOT NULL");
    } else {
        add_likeness(search, filter, typed, half, &sql);
    }
    if (sample == WITH_EITHER_HALF) {
        buf_add(&sql, " OR ");
        add_likeness(search, filter, typed + half, size - half, &sql);
    }
    return look_up(search, &sql, MOST_READ, rows_out);
}

/* Its words in lower case, with a space between them. NULL without memory. */
static const char *fold(struct arena *arena, const char *text)
{
    struct phrase phrase;
    struct buf folded = { .arena = arena };
    if (!phrase_split(arena, text, &phrase))
        return NULL;
    for (size_t i = 0; i < phrase.count; i++) {
        buf_add(&folded, i > 0 ? " " : "");
        buf_add(&folded, phrase.words[i].text);
    }
    return buf_text(&folded);
}

/* SIZE_MAX for texts that are not alike. */
static size_t distance(const char *typed, const char *stored)
{
    struct text_nearest nearest = { .typed = typed };
    text_nearest_offer(&nearest, stored);
    if (nearest.best != NULL)
        return nearest.distance;
    bool typed_less = strlen(typed) < strlen(stored);
    const char *part = typed_less ? typed : stored;
    const char *whole = typed_less ? stored : typed;
    return strlen(part) >= SHORTEST_PART && strstr(whole, part) != NULL
               ? CONTAINED + strlen(whole) - strlen(part)
               : SIZE_MAX;
}

/* The best so far, nearest first. */
struct offers {
    struct offer {
        const char *value;
        size_t distance;
    } items[MOST_LISTED + 1];
    size_t count;
};

static void consider(struct offers *offers, struct offer offer)
{
    for (size_t i = 0; i < offers->count; i++)
        if (strcmp(offers->items[i].value, offer.value) == 0)
            return;
    size_t at = offers->count;
    for (; at > 0; at--) {
        const struct offer *before = &offers->items[at - 1];
        if (before->distance < offer.distance ||
            (before->distance == offer.distance && strcmp(before->value, offer.value) < 0))
            break;
        offers->items[at] = *before;
    }
    offers->items[at] = offer;
    offers->count += offers->count < MOST_LISTED;
}

static void add_offers(const struct offers *offers, bool complete, struct buf *message)
{
    size_t count = 0;
    while (count < offers->count && count < MOST_OFFERED &&
           offers->items[count].distance != SIZE_MAX)
        count++;
    const char *kind = count > 0 ? "nearest stored" : "only stored";
    if (count == 0 && complete)
        count = offers->count;
    if (count == 0)
        return;
    buf_printf(message, " The %s %s ", kind, count == 1 ? "value is" : "values are");
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buf_add(message, i + 1 < count ? ", " : " and ");
        buf_add_quoted(message, "''", offers->items[i].value);
    }
    buf_add_char(message, '.');
}

static void explain(const struct search *search, const struct filter *filter, struct buf *message)
{
    const char *path = arena_printf(search->arena, "%s.%s", filter->origin.source->table->title,
                                    filter->origin.column->db->name);
    if (path == NULL)
        return;
    buf_add(message, " Nothing in ");
    add_respelt(filter->subject, path, strlen(path), message);
    buf_add(message, " matches ");
    buf_add_quoted(message, "''", filter->text);
    buf_add_char(message, '.');

    const char *typed = fold(search->arena, filter->text);
    struct offers offers = { 0 };
    struct db_rows rows = { .more = true };
    bool complete = false;
    for (enum sample sample = ALL_VALUES; sample < SAMPLE_COUNT && rows.more; sample++) {
        if (typed == NULL || !read_values(search, filter, typed, sample, &rows))
            break;
        for (const struct db_value *value = rows.values; value < rows.values + rows.count;
             value++) {
            const char *stored = value->data != NULL && is_quotable(value->data)
                                     ? fold(search->arena, value->data)
                                     : NULL;
            if (stored != NULL)
                consider(&offers, (struct offer){ value->data, distance(typed, stored) });
        }
        complete = sample == ALL_VALUES && !rows.more && offers.count == rows.count;
    }
    add_offers(&offers, complete, message);
}

void nearest_explain(const struct query *query, struct buf *message)
{
    struct search search = { .query = query, .deadline = clock_ms() + PATIENCE_MS };
    sql_walk_query(&(struct sql_visitor){ .expr = find_filters, .context = &search },
                   query->statement->query);
    size_t explained = 0;
    for (size_t i = 0; i < search.filter_count && explained < MOST_EXPLAINED; i++) {
        search.arena = arena_new(LOOKUP_MEMORY);
        if (search.arena != NULL && matches_nothing(&search, &search.filters[i])) {
            explain(&search, &search.filters[i], message);
            explained++;
        }
        arena_free(search.arena);
    }
}
