config_fixture = tests/unit/config_fixture.c tests/unit/config_fixture.h

check_PROGRAMS += tests/unit/config_files_test
tests_unit_config_files_test_SOURCES = tests/unit/config_files_test.c $(config_fixture)
tests_unit_config_files_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/config_manual_test
tests_unit_config_manual_test_SOURCES = tests/unit/config_manual_test.c $(config_fixture)
tests_unit_config_manual_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/config_rules_test
tests_unit_config_rules_test_SOURCES = tests/unit/config_rules_test.c $(config_fixture)
tests_unit_config_rules_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/config_syntax_test
tests_unit_config_syntax_test_SOURCES = tests/unit/config_syntax_test.c $(config_fixture)
tests_unit_config_syntax_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/config_values_test
tests_unit_config_values_test_SOURCES = tests/unit/config_values_test.c $(config_fixture)
tests_unit_config_values_test_LDADD = $(unit_libs)
