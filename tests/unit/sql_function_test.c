/* The allow-list of functions. */
#include "sql_fixture.h"

#include "sql/parser.h"

#include <string.h>

static void knows_the_functions_of_each_dialect(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "coalesce(a, round(abs(b), 2)), upper(replace(c, 'x', 'y'))",
          "COALESCE(a, ROUND(ABS(b), 2)), UPPER(REPLACE(c, 'x', 'y'))" },
        { ON_SQLITE,
          "STRFTIME('%Y', a), JULIANDAY(a), INSTR(a, b), JSON_EXTRACT(a, '$.x'), TOTAL(a)", NULL },
        { ON_POSTGRESQL,
          "DATE_TRUNC('day', a), SPLIT_PART(a, ',', 1), JSONB_AGG(a), BOOL_OR(a), CORR(a, b)",
          NULL },
        { ON_MYSQLS,
          "DATE_FORMAT(a, '%Y'), SUBSTRING_INDEX(a, ',', 1), JSON_ARRAYAGG(a), STDDEV(a)", NULL },
        { ON_SQLSERVER, "EOMONTH(a), CHARINDEX(a, b), JSON_VALUE(a, '$.x'), COUNT_BIG(*), STDEV(a)",
          NULL },
        { ON_GENERIC, "CHAR_LENGTH(a), MOD(a, 2), STDDEV_POP(a)", NULL },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void says_what_to_call_instead(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "»coalese(a, b)", "Did you mean COALESCE?" },
        { ON_ALL, "»soundex_dee(a)", "Did you mean soundex_de?" },
        { ON_SQLITE, "»EXTRACT(YEAR FROM a)", "Use STRFTIME()" },
        { ON_SQLITE, "»now()", "Use CURRENT_TIMESTAMP" },
        { ON_POSTGRESQL, "»ifnull(a, b)", "Use COALESCE(a, b)" },
        { ON_POSTGRESQL, "»year(a)", "Use EXTRACT()" },
        { ON_MYSQLS, "»date_trunc('month', a)", "Use DATE_FORMAT()" },
        { ON_SQLSERVER, "»length(a)", "Use LEN()" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static void takes_what_a_connection_adds(void **state)
{
    (void)state;
    static const struct reading readings[] = {
        { ON_ALL, "SOUNDEX_DE(a), Stats.Median(b)", "soundex_de(a), stats.median(b)" },
        { ON_ALL, "stats.median(DISTINCT a) OVER ()", NULL },
        { ON_ALL, "»median_of(a)", "unknown or not allowed" },
        { ON_ALL, "»stats.lower(a)", "stats.lower is unknown or not allowed" },
        { ON_ALL, "»other.soundex_de(a)", "other.soundex_de is unknown or not allowed" },
        { ON_ALL, "»lower.upper(a)", "lower.upper is unknown or not allowed" },
        { ON_ALL & ~ON_MYSQLS, "\"soundex_de\"»(a)", "found (" },
    };
    EXPECT_EXPRESSIONS(readings);
}

static bool parse_item(enum sql_dialect dialect, const char *item, struct sql_query **query_out,
                       struct error *err)
{
    const struct sql_view view = empty_view(dialect);
    return sql_parse(&view.language, arena_printf(test_arena, "SELECT %s", item), test_arena,
                     query_out, err);
}

static void refuses_whatever_reaches_past_its_arguments(void **state)
{
    (void)state;
    static const char names[] =
        /* Files and other servers */
        "load_file readfile writefile fsdir load_extension pg_read_file pg_read_binary_file "
        "pg_ls_dir pg_stat_file lo_import lo_export lo_get dblink openrowset openquery "
        "opendatasource "
        /* Sleeping and locking */
        "sleep benchmark pg_sleep pg_sleep_for get_lock release_lock is_free_lock master_pos_wait "
        "pg_advisory_lock applock_test "
        /* The server, the session and the catalog */
        "version sqlite_version database schema user current_user session_user connection_id uuid "
        "uuid_short current_setting current_database current_query inet_server_addr pg_typeof "
        "pg_relation_size pg_get_viewdef to_regclass has_table_privilege obj_description "
        "pragma_table_info changes last_insert_rowid found_rows row_count db_name object_id "
        "col_length serverproperty host_name suser_name session_context ident_current "
        /* SQL or a table named in text */
        "query_to_xml table_to_xml cursor_to_xml database_to_xml ts_stat ts_rewrite crosstab eval "
        /* State */
        "set_config setseed nextval setval last_insert_id pg_notify pg_terminate_backend "
        "txid_current fts3_tokenizer";
    struct strings list = { 0 };
    assert_true(text_split(test_arena, names, ' ', &list));
    for (enum sql_dialect dialect = 0; dialect <= DIALECT_GENERIC; dialect++) {
        for (size_t i = 0; i < 2 * list.count; i++) {
            const char *name = list.items[i / 2];
            const char *call = arena_printf(test_arena, "%s%s('x')", i % 2 ? "* FROM " : "", name);
            struct sql_query *query;
            struct error err;
            assert_false(parse_item(dialect, call, &query, &err));
            assert_non_null(
                strstr(err.message, arena_printf(test_arena, "function %s is unknown", name)));
        }
    }
}

/* What counts as an aggregate is thought to see only rows in scope, and so gets no barrier. */
static void counts_only_true_aggregates_as_such(void **state)
{
    (void)state;
    static const struct {
        const char *call;
        enum sql_dialect dialect;
        enum sql_function_kind kind;
    } cases[] = {
        { "MAX(a)", DIALECT_SQLITE, FUNCTION_AGGREGATE },
        { "MAX(a, b)", DIALECT_SQLITE, FUNCTION_SCALAR },
        { "soundex_de(DISTINCT a)", DIALECT_SQLITE, FUNCTION_SCALAR },
        { "ANY_VALUE(a)", DIALECT_POSTGRESQL, FUNCTION_AGGREGATE },
        { "ANY_VALUE(a)", DIALECT_MYSQL, FUNCTION_SCALAR },
        { "RANK() OVER ()", DIALECT_POSTGRESQL, FUNCTION_WINDOW },
        { "RANK(1) WITHIN GROUP (ORDER BY a)", DIALECT_POSTGRESQL, FUNCTION_AGGREGATE },
        { "CHECKSUM(a)", DIALECT_SQLSERVER, FUNCTION_SCALAR },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct sql_query *query;
        struct error err;
        assert_true(parse_item(cases[i].dialect, cases[i].call, &query, &err));
        assert_int_equal(query->outputs.items[0].expr->call->function->kind, cases[i].kind);
    }
}

/* A second row would never be found, whatever kind it gave. */
static void lists_each_function_once_for_a_dialect(void **state)
{
    (void)state;
    for (const struct sql_words *row = sql_functions; row->words != NULL; row++) {
        struct strings names = { 0 };
        assert_true(text_split(test_arena, row->words, ' ', &names));
        for (size_t i = 0; i < names.count; i++)
            if (sql_words_find(sql_functions, row->dialects, names.items[i]) != row)
                fail_msg("%s is listed twice", names.items[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        BASE_TEST(knows_the_functions_of_each_dialect),
        BASE_TEST(says_what_to_call_instead),
        BASE_TEST(takes_what_a_connection_adds),
        BASE_TEST(refuses_whatever_reaches_past_its_arguments),
        BASE_TEST(counts_only_true_aggregates_as_such),
        BASE_TEST(lists_each_function_once_for_a_dialect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
