check_PROGRAMS += tests/unit/chat_registry_test
tests_unit_chat_registry_test_SOURCES = tests/unit/chat_registry_test.c $(base_fixture)
tests_unit_chat_registry_test_LDADD = $(unit_libs)
