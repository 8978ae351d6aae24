db_fixture = tests/unit/db_fixture.c tests/unit/db_fixture.h

check_PROGRAMS += tests/unit/db_catalog_test
tests_unit_db_catalog_test_SOURCES = tests/unit/db_catalog_test.c $(db_fixture)
tests_unit_db_catalog_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_filter_test
tests_unit_db_filter_test_SOURCES = tests/unit/db_filter_test.c $(db_fixture)
tests_unit_db_filter_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_pool_test
tests_unit_db_pool_test_SOURCES = tests/unit/db_pool_test.c $(db_fixture)
tests_unit_db_pool_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_read_test
tests_unit_db_read_test_SOURCES = tests/unit/db_read_test.c $(db_fixture)
tests_unit_db_read_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_value_test
tests_unit_db_value_test_SOURCES = tests/unit/db_value_test.c $(db_fixture)
tests_unit_db_value_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_write_test
tests_unit_db_write_test_SOURCES = tests/unit/db_write_test.c $(db_fixture)
tests_unit_db_write_test_LDADD = $(unit_libs)

query_fixture = $(db_fixture) tests/unit/db_query_fixture.c tests/unit/db_query_fixture.h

check_PROGRAMS += tests/unit/db_query_test
tests_unit_db_query_test_SOURCES = tests/unit/db_query_test.c $(query_fixture)
tests_unit_db_query_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_fence_test
tests_unit_db_fence_test_SOURCES = tests/unit/db_fence_test.c $(query_fixture)
tests_unit_db_fence_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_mistake_test
tests_unit_db_mistake_test_SOURCES = tests/unit/db_mistake_test.c $(query_fixture)
tests_unit_db_mistake_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/db_zone_test
tests_unit_db_zone_test_SOURCES = tests/unit/db_zone_test.c $(query_fixture)
tests_unit_db_zone_test_LDADD = $(unit_libs)
