/* Parsing and fitting values, which needs no database. */
#include "db_fixture.h"

#include <string.h>

static void parses_to_one_spelling(void **state)
{
    (void)state;
    static const struct {
        enum db_type type;
        const char *given, *spelling;
    } cases[] = {
        { DB_TEXT, " Łódź ", " Łódź " },
        { DB_INTEGER, "0", "0" },
        { DB_INTEGER, "-99999999999999999999", "-99999999999999999999" },
        { DB_DECIMAL, "12345678901234567.89", "12345678901234567.89" },
        { DB_DECIMAL, "+012.50", "12.50" },
        { DB_DECIMAL, "-.5", "-0.5" },
        { DB_DECIMAL, "-0.0", "0.0" },
        { DB_DECIMAL, "1.5e3", "1500" },
        { DB_DECIMAL, "1e-7", "0.0000001" },
        { DB_DECIMAL, "0e5", "0" },
        { DB_DECIMAL, "-Infinity", "-Infinity" },
        { DB_FLOAT, "0.10", "0.1" },
        { DB_FLOAT, "0.30000000000000004", "0.30000000000000004" },
        { DB_FLOAT, "NaN", "NaN" },
        { DB_BOOLEAN, "false", "false" },
        { DB_DATE, "2024-02-29", "2024-02-29" },
        { DB_TIME, "02:30", "02:30:00" },
        { DB_TIMESTAMP, "2025-03-30", "2025-03-30T00:00:00" },
        { DB_TIMESTAMP, "2025-03-30 02:30:00.120", "2025-03-30T02:30:00.12" },
        { DB_TIMESTAMP_TZ, "2025-03-30T02:30Z", "2025-03-30T02:30:00+00:00" },
        { DB_TIMESTAMP_TZ, "2025-03-30 02:30:00-0330", "2025-03-30T02:30:00-03:30" },
        { DB_TIMESTAMP_TZ, "2025-03-30", "2025-03-30T00:00:00+00:00" },
        { DB_UUID, "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct db_column of = { .name = "c", .type = cases[i].type, .traits = DB_PADDED };
        const struct db_value *value = parsed(&of, cases[i].given);
        assert_string_equal(value->data, cases[i].spelling);
        assert_int_equal(value->size, strlen(cases[i].spelling));
        assert_int_equal(value->type, cases[i].type);
    }
}

static void refuses_other_forms(void **state)
{
    (void)state;
    static const struct {
        enum db_type type;
        const char *given[9];
    } cases[] = {
        { DB_TEXT, { "\xff" } },
        { DB_INTEGER, { "", "-", "07", "+7", "-0", " 7", "7.0", "1e3" } },
        { DB_DECIMAL, { "", ".", "1,5", "1e", "0x10", "1e999", "1e-99999999999999999999", "nan" } },
        { DB_BOOLEAN, { "yes", "2" } },
        { DB_DATE, { "2025-02-29", "0000-01-01", "2025-3-30", "2025-03-30T00:00", "02:30" } },
        { DB_TIME, { "24:00", "02:60", "02:30:00.", "2025-03-30", "02:30Z" } },
        { DB_TIMESTAMP, { "2025-03-30T02:30:00Z", "2025-03-30T", "2025-03-30T02", "now" } },
        { DB_TIMESTAMP_TZ, { "2025-03-30T02:30+25:00", "2025-03-30T02:30+01:", "2025-03-30Z" } },
        { DB_UUID, { "a0eebc99", "g0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" } },
        { DB_BINARY, { "00" } },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct db_column of = { .name = "due", .type = cases[i].type };
        for (const char *const *given = cases[i].given; *given != NULL; given++) {
            struct db_value value;
            if (db_value_parse(fx.arena, &of, *given, &value, &fx.err))
                fail_msg("took \"%s\" as %s", *given, db_type_name(of.type));
            assert_int_equal(fx.err.code, ERROR_INVALID_REQUEST);
            assert_holds(fx.err.message, "\"due\" takes");
        }
    }
}

static const char *misfit(struct db_column of, const char *text)
{
    of.name = "c";
    return db_value_fits(&of, parsed(&of, text), &fx.err) ? "" : fx.err.message;
}

static void knows_what_a_column_holds(void **state)
{
    (void)state;
    const struct db_column chars = { .type = DB_TEXT, .max_chars = 4 };
    assert_string_equal(misfit(chars, "Łódź"), "");
    assert_holds(misfit(chars, "Łódź!"), "at most 4 characters");
    assert_holds(misfit((struct db_column){ .type = DB_TEXT, .max_bytes = 4 }, "Łódź"), "4 bytes");

    const struct db_column small = { .type = DB_INTEGER, .bits = 16 };
    assert_string_equal(misfit(small, "-32768"), "");
    assert_holds(misfit(small, "32768"), "from -32768 to 32767");
    const struct db_column huge = { .type = DB_INTEGER, .bits = 64, .traits = DB_UNSIGNED };
    assert_string_equal(misfit(huge, "18446744073709551615"), "");
    assert_holds(misfit(huge, "18446744073709551616"), "from 0 to 18446744073709551615");
    assert_holds(misfit(huge, "-1"), "from 0 to");

    const struct db_column money = { .type = DB_DECIMAL, .precision = 4, .scale = 2 };
    assert_string_equal(misfit(money, "-99.990"), "");
    assert_holds(misfit(money, "1.005"), "2 of them after the point");
    assert_holds(misfit(money, "100"), "at most 4 digits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SQLITE(parses_to_one_spelling),
        ON_SQLITE(refuses_other_forms),
        ON_SQLITE(knows_what_a_column_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
