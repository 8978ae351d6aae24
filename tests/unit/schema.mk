check_PROGRAMS += tests/unit/schema_build_test
tests_unit_schema_build_test_SOURCES = tests/unit/schema_build_test.c
tests_unit_schema_build_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/schema_manual_test
tests_unit_schema_manual_test_SOURCES = tests/unit/schema_manual_test.c
tests_unit_schema_manual_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/schema_validation_test
tests_unit_schema_validation_test_SOURCES = tests/unit/schema_validation_test.c
tests_unit_schema_validation_test_LDADD = $(unit_libs)
