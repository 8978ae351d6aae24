sql_fixture = tests/unit/sql_fixture.c tests/unit/sql_fixture.h $(base_fixture)

check_PROGRAMS += tests/unit/sql_corpus_test
tests_unit_sql_corpus_test_SOURCES = tests/unit/sql_corpus_test.c $(sql_fixture)
tests_unit_sql_corpus_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/sql_expression_test
tests_unit_sql_expression_test_SOURCES = tests/unit/sql_expression_test.c $(sql_fixture)
tests_unit_sql_expression_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/sql_function_test
tests_unit_sql_function_test_SOURCES = tests/unit/sql_function_test.c $(sql_fixture)
tests_unit_sql_function_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/sql_lexer_test
tests_unit_sql_lexer_test_SOURCES = tests/unit/sql_lexer_test.c $(sql_fixture)
tests_unit_sql_lexer_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/sql_limit_test
tests_unit_sql_limit_test_SOURCES = tests/unit/sql_limit_test.c $(sql_fixture)
tests_unit_sql_limit_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/sql_query_test
tests_unit_sql_query_test_SOURCES = tests/unit/sql_query_test.c $(sql_fixture)
tests_unit_sql_query_test_LDADD = $(unit_libs)
