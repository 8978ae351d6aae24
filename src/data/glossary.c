#include "data/glossary.h"

#include "data/query.h"
#include "data/view.h"

struct sifting {
    const struct data_access *access;
    const struct semantics *all;
    struct sql_view view;
    struct arena *arena;
    struct semantics *kept;
    struct error *err;
};

/* False only if the gate could not decide. */
static bool passes_gate(const struct sifting *sifting, const char *sql, bool *passes_out)
{
    struct arena *scratch = arena_new(GATE_MEMORY_LIMIT);
    if (scratch == NULL)
        return fail_memory(sifting->err);
    const struct sql_statement *statement;
    *passes_out = sql_gate(&sifting->view, sql, scratch, &statement, sifting->err);
    arena_free(scratch);
    return *passes_out || sifting->err->code == ERROR_INVALID_REQUEST;
}

/* Leaves a key with a count of 0 if the caller cannot write the join. A hidden pair of tenant
 * columns is only dropped from it, as the scope makes those equal anyway. */
static bool narrow_join(const struct sifting *sifting, struct join *join)
{
    size_t most = join->from_key.count, count = 0;
    size_t *indexes = arena_array(sifting->arena, 2 * most, sizeof *indexes);
    if (indexes == NULL)
        return fail_memory(sifting->err);
    for (size_t i = 0; i < most; i++) {
        const struct column *from = &join->from->columns[join->from_key.columns[i]];
        const struct column *to = &join->to->columns[join->to_key.columns[i]];
        if (view_shows(sifting->access, from) && view_shows(sifting->access, to)) {
            indexes[count] = join->from_key.columns[i];
            indexes[most + count++] = join->to_key.columns[i];
        } else if (from != join->from->tenant_column || to != join->to->tenant_column) {
            count = 0;
            break;
        }
    }
    join->from_key = (struct db_key){ indexes, count };
    join->to_key = (struct db_key){ indexes + most, count };
    return true;
}

static bool sift_joins(const struct sifting *sifting)
{
    struct join *joins = arena_array(sifting->arena, sifting->all->join_count, sizeof *joins);
    if (joins == NULL)
        return fail_memory(sifting->err);
    sifting->kept->joins = joins;
    for (size_t i = 0; i < sifting->all->join_count; i++) {
        struct join join = sifting->all->joins[i];
        if (!view_shows_table(sifting->access, join.from) ||
            !view_shows_table(sifting->access, join.to))
            continue;
        if (!narrow_join(sifting, &join))
            return false;
        if (join.from_key.count > 0)
            joins[sifting->kept->join_count++] = join;
    }
    return true;
}

static bool sift_metrics(const struct sifting *sifting)
{
    const struct semantics *all = sifting->all;
    struct metric *metrics = arena_array(sifting->arena, all->metric_count, sizeof *metrics);
    if (metrics == NULL)
        return fail_memory(sifting->err);
    sifting->kept->metrics = metrics;
    for (size_t i = 0; i < all->metric_count; i++) {
        bool passes;
        if (!passes_gate(sifting, all->metrics[i].query, &passes))
            return false;
        if (passes)
            metrics[sifting->kept->metric_count++] = all->metrics[i];
    }
    return true;
}

/* Points a metric's meaning at the glossary's own copy. */
static bool keeps_meaning(const struct sifting *sifting, struct meaning *meaning)
{
    if (meaning->metric == NULL)
        return view_shows_table(sifting->access, meaning->table) &&
               (meaning->column == NULL || view_shows(sifting->access, meaning->column));
    for (size_t i = 0; i < sifting->kept->metric_count; i++) {
        if (sifting->kept->metrics[i].name == meaning->metric->name) {
            meaning->metric = &sifting->kept->metrics[i];
            return true;
        }
    }
    return false;
}

static bool sift_synonyms(const struct sifting *sifting)
{
    const struct semantics *all = sifting->all;
    struct synonym *synonyms = arena_array(sifting->arena, all->synonym_count, sizeof *synonyms);
    if (synonyms == NULL)
        return fail_memory(sifting->err);
    sifting->kept->synonyms = synonyms;
    for (size_t i = 0; i < all->synonym_count; i++) {
        const struct synonym *synonym = &all->synonyms[i];
        struct meaning *meanings =
            arena_array(sifting->arena, synonym->meaning_count, sizeof *meanings);
        if (meanings == NULL)
            return fail_memory(sifting->err);
        size_t count = 0;
        for (size_t j = 0; j < synonym->meaning_count; j++) {
            meanings[count] = synonym->meanings[j];
            if (keeps_meaning(sifting, &meanings[count]))
                count++;
        }
        if (count > 0)
            synonyms[sifting->kept->synonym_count++] =
                (struct synonym){ synonym->term, meanings, count };
    }
    return true;
}

static bool sift_goldens(const struct sifting *sifting)
{
    const struct semantics *all = sifting->all;
    struct golden *goldens = arena_array(sifting->arena, all->golden_count, sizeof *goldens);
    if (goldens == NULL)
        return fail_memory(sifting->err);
    sifting->kept->goldens = goldens;
    for (size_t i = 0; i < all->golden_count; i++) {
        bool passes;
        if (!passes_gate(sifting, all->goldens[i].sql, &passes))
            return false;
        if (passes && !strings_contain(sifting->access->caller->withheld, all->goldens[i].question))
            goldens[sifting->kept->golden_count++] = all->goldens[i];
    }
    return true;
}

bool glossary_for(const struct data_access *access, size_t connection, struct arena *arena,
                  struct semantics *glossary_out, struct error *err)
{
    struct sifting sifting = { .access = access,
                               .all = &data_schema(access->data)->semantics[connection],
                               .arena = arena,
                               .kept = glossary_out,
                               .err = err };
    if (!query_view(access, connection, arena, &sifting.view, err))
        return false;
    *glossary_out = (struct semantics){ .tables = sifting.view.tables,
                                        .table_count = sifting.view.table_count };
    return sift_joins(&sifting) && sift_metrics(&sifting) && sift_synonyms(&sifting) &&
           sift_goldens(&sifting);
}
