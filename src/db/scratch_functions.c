/* A decimal of up to 15 digits is held as the nearest double, from which it can always be got
 * back. These functions return each result to that form. */
#include "db/scratch_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOO_MANY_UNITS 1e15

static double unit_count(sqlite3_value *scale)
{
    double units = 1;
    for (int places = sqlite3_value_int(scale); places > 0; places--)
        units *= 10;
    return units;
}

/* False, and noted, if the last place is beyond a double. */
static bool to_whole(sqlite3_context *context, double units, int64_t *whole_out)
{
    struct db_scratch *scratch = sqlite3_user_data(context);
    bool fits = units > -TOO_MANY_UNITS && units < TOO_MANY_UNITS;
    scratch->lost_digits |= !fits;
    *whole_out = fits ? (int64_t)(units < 0 ? units - 0.5 : units + 0.5) : 0;
    return fits;
}

static bool is_null(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_NULL;
}

static void to_units(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double units = sqlite3_value_double(arguments[0]) * unit_count(arguments[1]);
    int64_t whole;
    if (is_null(arguments[0]))
        return;
    if (to_whole(context, units, &whole))
        sqlite3_result_int64(context, whole);
    else
        sqlite3_result_double(context, units);
}

static void from_units(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double units = sqlite3_value_double(arguments[0]);
    int64_t unused;
    to_whole(context, units, &unused);
    if (!is_null(arguments[0]))
        sqlite3_result_double(context, units / unit_count(arguments[1]));
}

static void give_nearest(sqlite3_context *context, double units, sqlite3_value **arguments)
{
    int64_t whole;
    if (is_null(arguments[0]))
        return;
    sqlite3_result_double(context, to_whole(context, units, &whole)
                                       ? (double)whole / unit_count(arguments[1])
                                       : sqlite3_value_double(arguments[0]));
}

static void exact(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    give_nearest(context, sqlite3_value_double(arguments[0]) * unit_count(arguments[1]), arguments);
}

/* The double for 1.005 is a little less, so 100 times it is first read to 15 digits: 100.5. */
static void round_half_away(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    char digits[sizeof "-1.23456789012345e+308"];
    snprintf(digits, sizeof digits, "%.15g",
             sqlite3_value_double(arguments[0]) * unit_count(arguments[1]));
    give_nearest(context, strtod(digits, NULL), arguments);
}

/* Negative integers, the other integers, and then all else. */
static int rank_of(const char *text, int size)
{
    int sign = size > 1 && text[0] == '-';
    for (int i = sign; i < size; i++)
        if (text[i] < '0' || text[i] > '9')
            return 2;
    return 1 - sign;
}

static int compare_ids(void *unused, int a_size, const void *a, int b_size, const void *b)
{
    (void)unused;
    int rank = rank_of(a, a_size);
    int difference = rank - rank_of(b, b_size);
    if (difference != 0)
        return difference;
    int shared = a_size < b_size ? a_size : b_size;
    if (shared > 0 && (rank == 2 || a_size == b_size))
        difference = memcmp(a, b, (size_t)shared);
    if (difference == 0)
        difference = a_size - b_size;
    return rank == 0 ? -difference : difference;
}

bool db_scratch_equip(struct db_scratch *scratch)
{
    static const struct {
        const char *name;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        { "tablechat_exact", exact },
        { "tablechat_round", round_half_away },
        { "tablechat_to_units", to_units },
        { "tablechat_from_units", from_units },
    };
    sqlite3 *handle = scratch->connection.sqlite;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(handle, functions[i].name, 2,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, scratch, functions[i].call,
                                    NULL, NULL) != SQLITE_OK)
            return false;
    return sqlite3_create_collation(handle, "tablechat_id", SQLITE_UTF8, NULL, compare_ids) ==
           SQLITE_OK;
}
