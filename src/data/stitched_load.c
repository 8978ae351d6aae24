/* Decides from a part's actual values how the scratch database must hold each column, so that keys
 * match and decimals stay exact, and loads it. */
#include "data/stitched_state.h"

#include "db/number.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Zeros past this many places only pad, and would use up the digits that a total needs. */
enum { MOST_PADDED_PLACES = 4 };

static struct db_value *value_at(const struct db_rows *rows, size_t row, size_t column)
{
    return &rows->values[row * rows->column_count + column];
}

static void note_inexact(struct stitching *stitching, const struct part *part, size_t column)
{
    if (stitching->inexact_part == NULL && part->used[column]) {
        stitching->inexact_part = part;
        stitching->inexact_column = column;
    }
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Gives the column the scale of its values. False if a double cannot hold them all. */
static bool measure_decimals(const struct db_rows *rows, size_t index, struct db_column *column)
{
    struct db_digits most = { 0 };
    size_t padded = 0;
    for (size_t row = 0; row < rows->count; row++) {
        const struct db_value *value = value_at(rows, row, index);
        if (value->type == DB_NULL)
            continue;
        if (value->type != DB_DECIMAL || db_number_word(value->data) != NULL)
            return false;
        struct db_digits digits = db_number_digits(value->data);
        const char *point = strchr(value->data, '.');
        most.whole = larger(most.whole, digits.whole);
        most.fraction = larger(most.fraction, digits.fraction);
        padded = larger(padded, point != NULL ? strlen(point + 1) : 0);
    }
    bool keeps_padding = padded <= MOST_PADDED_PLACES && most.whole + padded <= DBL_DIG;
    column->scale = (unsigned)(keeps_padding ? padded : most.fraction);
    return most.whole + column->scale <= DBL_DIG;
}

/* A SQLite child totals decimals as doubles. Each is put back to the places of what was added up,
 * unless it is too far from any such number for rounding error to explain. */
static bool restore_decimals(const struct db_rows *rows, size_t index, int scale,
                             struct arena *arena)
{
    double tolerance = 0.01;
    for (int i = 0; i < scale; i++)
        tolerance /= 10;
    for (size_t row = 0; row < rows->count; row++) {
        struct db_value *value = value_at(rows, row, index);
        if (value->type == DB_NULL)
            continue;
        double number = strtod(value->data, NULL);
        const char *text = arena_printf(arena, "%.*f", scale, number);
        double error = text != NULL ? strtod(text, NULL) - number : tolerance;
        if (!(error < tolerance && -error < tolerance))
            return false;
        *value = (struct db_value){ DB_DECIMAL, text, strlen(text) };
    }
    return true;
}

/* `text` counts too, if it is spelt as an integer is. */
static bool are_int64(const struct db_rows *rows, size_t index, bool text)
{
    int64_t unused;
    for (size_t row = 0; row < rows->count; row++) {
        const struct db_value *value = value_at(rows, row, index);
        if (value->data != NULL && (text || (value->type == DB_INTEGER && value->size > DBL_DIG)) &&
            !text_to_int64(value->data, &unused))
            return false;
    }
    return true;
}

/* False if digits will be lost. `computed` is what a SQLite child's own arithmetic started from. */
static bool type_column(struct stitching *stitching, const struct db_rows *rows, size_t index,
                        struct sql_amount computed, struct db_column *column)
{
    bool is_exact = true;
    if ((column->type == DB_FLOAT || column->type == DB_INTEGER) && sql_is_exact(computed)) {
        is_exact = restore_decimals(rows, index, computed.scale, stitching->work);
        column->type = DB_DECIMAL;
    }
    if (column->type == DB_INTEGER)
        return are_int64(rows, index, false);
    if (column->type != DB_DECIMAL || (is_exact && measure_decimals(rows, index, column)))
        return true;
    column->type = DB_FLOAT;
    return false;
}

static bool type_part(struct stitching *stitching, size_t index)
{
    const struct part *part = &stitching->stitched->parts[index];
    struct fetched *fetched = &stitching->fetched[index];
    const struct sql_statement *statement = part->query.statement;
    struct sql_amounts *amounts = sql_find_amounts(statement, stitching->work);
    if (amounts == NULL)
        return fail_memory(stitching->err);
    for (size_t i = 0; i < part->db.column_count; i++) {
        struct db_column *column = &part->columns[i];
        struct sql_amount computed = amounts->outputs[0][i];
        computed.decimal &= statement->dialect == DIALECT_SQLITE;
        column->type = fetched->result.columns[i].type;
        column->bits = 64;
        if (column->type == DB_BINARY && part->used[i])
            return fail(stitching->err, ERROR_INVALID_REQUEST,
                        "The column \"%.64s\" of the part %s is binary, and its bytes cannot leave "
                        "their database. Select its length, or leave it out.",
                        column->name, part->db.name);
        if (fetched->storages[i] == DB_STORE_BY_TYPE &&
            (!type_column(stitching, &fetched->result.rows, i, computed, column) ||
             (computed.decimal && amounts->sums_inexactly && column->type == DB_FLOAT)))
            note_inexact(stitching, part, i);
    }
    return true;
}

static enum db_storage *storage_of(struct stitching *stitching, const struct key_columns *side,
                                   size_t position)
{
    return &stitching->fetched[side->part].storages[side->indexes[position]];
}

static enum db_type type_of(const struct stitching *stitching, const struct key_columns *side,
                            size_t position)
{
    return stitching->fetched[side->part].result.columns[side->indexes[position]].type;
}

/* Says whether it changed anything. Two columns take the later of their storages, in enum order. */
static bool agree_on_storage(struct stitching *stitching, const struct key_match *match,
                             size_t position)
{
    enum db_storage wanted = DB_STORE_BY_TYPE;
    for (const struct key_columns *side = match->sides; side < match->sides + 2; side++) {
        enum db_type type = type_of(stitching, side, position);
        enum db_storage own = *storage_of(stitching, side, position);
        if (own == DB_STORE_BY_TYPE && (type == DB_INTEGER || type == DB_DECIMAL))
            own = DB_STORE_INTEGER;
        wanted = own > wanted ? own : wanted;
    }
    bool changed = false;
    for (const struct key_columns *side = match->sides; side < match->sides + 2; side++) {
        const struct db_rows *rows = &stitching->fetched[side->part].result.rows;
        enum db_storage *storage = storage_of(stitching, side, position);
        if (*storage >= wanted)
            continue;
        changed = true;
        *storage = wanted == DB_STORE_INTEGER && !are_int64(rows, side->indexes[position], true)
                       ? DB_STORE_ID
                       : wanted;
    }
    return changed;
}

/* Columns that meet, even by way of others, are held alike. SQLite would otherwise take '007' for
 * 7 in a join, would not take '7' for 7 in an INTERSECT, and could use no index. */
static void choose_storages(struct stitching *stitching)
{
    const struct sql_links *links = &stitching->stitched->links;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t m = 0; m < links->match_count; m++)
            for (size_t i = 0; i < links->matches[m].count; i++)
                changed |= agree_on_storage(stitching, &links->matches[m], i);
    }
}

static bool add_indexes(struct stitching *stitching)
{
    const struct sql_links *links = &stitching->stitched->links;
    for (size_t m = 0; m < links->match_count; m++) {
        const struct key_match *match = &links->matches[m];
        for (size_t s = 0; match->needs_index && s < 2; s++)
            if (!db_scratch_index(
                    stitching->scratch, &stitching->stitched->parts[match->sides[s].part].db,
                    (struct db_key){ match->sides[s].indexes, match->count }, stitching->err))
                return false;
    }
    return true;
}

bool stitching_load(struct stitching *stitching)
{
    const struct stitched *stitched = stitching->stitched;
    for (size_t i = 0; i < stitched->sql.count; i++) {
        stitching->fetched[i].storages = arena_array(
            stitching->work, stitched->parts[i].db.column_count, sizeof(enum db_storage));
        if (stitching->fetched[i].storages == NULL)
            return fail_memory(stitching->err);
    }
    choose_storages(stitching);
    for (size_t i = 0; i < stitched->sql.count; i++)
        if (!type_part(stitching, i) ||
            !db_scratch_load(stitching->scratch, &stitched->parts[i].db,
                             stitching->fetched[i].storages, &stitching->fetched[i].result.rows,
                             stitching->err))
            return false;
    return add_indexes(stitching);
}
