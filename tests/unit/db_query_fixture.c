#include "db_query_fixture.h"

#include <string.h>

struct db_fenced_query fenced(const char *text)
{
    static const struct db_column *const computed[10];
    struct buf expanded = { .arena = fx.arena };
    size_t width = 1;
    for (; *text != '\0'; text++) {
        if (*text != '#' || text[1] < '0' || text[1] > '9') {
            buf_add_char(&expanded, *text);
            continue;
        }
        buf_add(&expanded, "tablechat_");
        if ((size_t)(text[1] - '0') >= width)
            width = (size_t)(text[1] - '0') + 1;
    }
    return (struct db_fenced_query){ statement(buf_text(&expanded)), width, computed, 100, MIB };
}

struct db_fenced_query copy_of(const char *table_name, const char *names)
{
    const struct db_column **origins = arena_array(fx.arena, 10, sizeof(struct db_column *));
    struct buf text = { .arena = fx.arena };
    for (size_t i = 0; *names != '\0'; i++) {
        const char *name = arena_copy(fx.arena, names, strcspn(names, " "));
        origins[i] = column(table(table_name), name);
        buf_printf(&text, "%s %s AS #%zu", i == 0 ? "SELECT" : ",", name, i);
        names += strlen(name);
        names += *names == ' ';
    }
    struct db_fenced_query query = fenced(format("%s FROM %s", buf_text(&text), table_name));
    query.origins = origins;
    return query;
}

struct db_answer answer_to(struct db_fenced_query query)
{
    struct db_answer answer;
    assert_ok(db_run_query(fx.pool, &fx.job, &query, fx.arena, &answer, &fx.err));
    return answer;
}

const char *answered(const char *text)
{
    return spelled(answer_to(fenced(text)).rows);
}

const char *refusal_of(struct db_fenced_query query)
{
    struct db_answer answer;
    if (db_run_query(fx.pool, &fx.job, &query, fx.arena, &answer, &fx.err))
        return format("no refusal, but: %.200s", spelled(answer.rows));
    return format("%s", fx.err.message);
}

const char *types_of(struct db_answer answer)
{
    struct buf text = { .arena = fx.arena };
    for (size_t i = 0; i < answer.rows.column_count; i++)
        buf_printf(&text, "%s%s", i > 0 ? "|" : "", db_type_name(answer.types[i]));
    return buf_text(&text);
}

void create_digits(void)
{
    run("CREATE TABLE d (n INTEGER)");
    run("INSERT INTO d VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
}
