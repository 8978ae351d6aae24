check_PROGRAMS += tests/unit/http_jwt_test
tests_unit_http_jwt_test_SOURCES = tests/unit/http_jwt_test.c $(base_fixture)
tests_unit_http_jwt_test_LDADD = $(unit_libs)
