check_PROGRAMS += tests/unit/slack_input_test
tests_unit_slack_input_test_SOURCES = tests/unit/slack_input_test.c $(base_fixture)
tests_unit_slack_input_test_LDADD = $(unit_libs)
