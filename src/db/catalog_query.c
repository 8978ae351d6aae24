#include "db/catalog_query.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *db_text_of(const struct db_value *value)
{
    return value->data != NULL ? value->data : "";
}

int64_t db_number_of(const struct db_value *value)
{
    return strtoll(db_text_of(value), NULL, 10);
}

struct db_type_facts db_declared_type(const char *declared, char *base, size_t base_size)
{
    struct db_type_facts facts = { .base = base, .more = "" };
    size_t size = 0;
    for (const char *at = declared; *at != '\0' && *at != '(' && size + 1 < base_size; at++)
        base[size++] = text_lower(*at);
    while (size > 0 && base[size - 1] == ' ')
        size--;
    base[size] = '\0';
    const char *bracket = strchr(declared, '(');
    const char *comma = bracket != NULL ? strchr(bracket, ',') : NULL;
    facts.size = bracket != NULL ? strtoll(bracket + 1, NULL, 10) : 0;
    facts.scale = comma != NULL ? strtoll(comma + 1, NULL, 10) : 0;
    return facts;
}

void db_describe(struct db_column *column, const struct db_type_rule *rules,
                 const struct db_type_facts *facts)
{
    while (rules->name != NULL && strcmp(rules->name, facts->base) != 0)
        rules++;
    column->type = rules->type;
    column->bits = rules->bits;
    column->traits = rules->traits;
    if (facts->size <= 0 || facts->size > UINT32_MAX)
        return;
    if (column->type == DB_TEXT) {
        column->max_chars = (size_t)facts->size;
    } else if (column->type == DB_BINARY) {
        column->max_bytes = (size_t)facts->size;
    } else if (column->type == DB_DECIMAL && facts->size <= DB_LARGEST_PRECISION &&
               facts->scale >= 0 && facts->scale <= facts->size) {
        column->precision = (unsigned)facts->size;
        column->scale = (unsigned)facts->scale;
    }
}

static bool is_set(const struct db_value *flag)
{
    return db_number_of(flag) == 1;
}

static struct db_table_name table_name(const struct db_value *values)
{
    return (struct db_table_name){ db_text_of(&values[0]), db_text_of(&values[1]) };
}

typedef void row_reader(const struct db_catalog_queries *queries, const struct db_value *row,
                        struct db_draft *draft);

static void read_default_schema(const struct db_catalog_queries *queries,
                                const struct db_value *row, struct db_draft *draft)
{
    (void)queries;
    draft->default_schema = db_text_of(row);
}

static void read_table(const struct db_catalog_queries *queries, const struct db_value *row,
                       struct db_draft *draft)
{
    (void)queries;
    db_draft_add_table(draft, (struct db_draft_table){ table_name(row), is_set(&row[2]),
                                                       is_set(&row[3]), is_set(&row[4]) });
}

static void read_column(const struct db_catalog_queries *queries, const struct db_value *row,
                        struct db_draft *draft)
{
    struct db_column column = {
        .name = db_text_of(&row[3]),
        .type_name = db_text_of(&row[4]),
        .nullable = is_set(&row[5]),
        .has_default = is_set(&row[6]),
        .identity = is_set(&row[7]),
        .generated = is_set(&row[8]),
    };
    const struct db_type_facts facts = { db_text_of(&row[9]), db_number_of(&row[10]),
                                         db_number_of(&row[11]), db_text_of(&row[12]) };
    queries->describe(&column, &facts);
    db_draft_add_column(draft,
                        (struct db_draft_column){ table_name(row), db_number_of(&row[2]), column });
}

static void read_key_part(const struct db_catalog_queries *queries, const struct db_value *row,
                          struct db_draft *draft)
{
    (void)queries;
    struct db_key_part part = {
        .table = table_name(row),
        .kind = (enum db_key_kind)db_text_of(&row[2])[0],
        .id = db_text_of(&row[3]),
        .position = db_number_of(&row[4]),
        .column = row[5].data,
    };
    if (part.kind == DB_KEY_FOREIGN) {
        part.name = row[6].data;
        part.parent = table_name(&row[7]);
        part.parent_column = row[9].data;
        part.cascades = is_set(&row[10]);
    }
    db_draft_add_key_part(draft, part);
}

bool db_catalog_query(struct db_connection *connection, struct job *job,
                      const struct db_catalog_queries *queries, struct db_draft *draft,
                      struct error *err)
{
    const struct {
        const char *text;
        row_reader *read;
    } steps[] = {
        { queries->default_schema, read_default_schema },
        { queries->tables, read_table },
        { queries->columns, read_column },
        { queries->keys, read_key_part },
        { queries->foreign_keys, read_key_part },
    };
    draft->default_schema = "";
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        struct db_rows rows;
        if (!db_query(connection, job, steps[i].text, draft->arena, &rows, err))
            return db_fail_openly(err);
        for (size_t r = 0; r < rows.count; r++)
            steps[i].read(queries, &rows.values[r * rows.column_count], draft);
    }
    return true;
}
