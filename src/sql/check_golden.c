#include "sql/check.h"

#include "sql/shape.h"
#include "sql/walk.h"

#include <string.h>
#include <strings.h>

struct sieve {
    const char *sql;
    bool may_match;
};

/* Only for the start of the name that no quoting can respell. */
static bool mentions(const char *sql, const char *name)
{
    size_t size = strcspn(name, "\"'`]\\");
    for (; *sql != '\0'; sql++)
        if (text_lower(*sql) == text_lower(*name) && strncasecmp(sql, name, size) == 0)
            return true;
    return size == 0;
}

static bool sift_source(void *context, const struct sql_source *source)
{
    struct sieve *sieve = context;
    if (sieve->may_match && source->kind == SOURCE_TABLE)
        sieve->may_match = mentions(sieve->sql, source->table->db->name);
    return sieve->may_match;
}

/* Spares the gate the golden queries that are about other tables. */
static bool may_match(const struct sql_query *query, const char *sql)
{
    struct sieve sieve = { sql, true };
    sql_walk_query(&(struct sql_visitor){ .source = sift_source, .context = &sieve }, query);
    return sieve.may_match;
}

static bool compare(const struct sql_check *check, const char *sql, struct arena *arena,
                    bool *same_out, struct error *err)
{
    const struct sql_statement *golden;
    if (!sql_gate(check->view, sql, arena, &golden, err))
        return err->code == ERROR_INVALID_REQUEST;
    const struct sql_statement *ours = check->statement;
    struct sql_shapes shapes = { .arena = arena, .dialect = ours->dialect };
    *same_out = golden->source_count == ours->source_count &&
                golden->query->outputs.count == ours->query->outputs.count &&
                sql_query_shape(&shapes, golden->query) == sql_query_shape(&shapes, ours->query);
    return !shapes.failed || fail_memory(err);
}

bool sql_check_golden(const struct sql_check *check, bool *golden_out, struct error *err)
{
    *golden_out = false;
    for (size_t i = 0; i < check->semantics->golden_count && !*golden_out; i++) {
        const char *sql = check->semantics->goldens[i].sql;
        if (!may_match(check->statement->query, sql))
            continue;
        struct arena *arena = arena_new(GATE_MEMORY_LIMIT);
        bool ok = arena != NULL ? compare(check, sql, arena, golden_out, err) : fail_memory(err);
        arena_free(arena);
        if (!ok)
            return false;
    }
    return true;
}
