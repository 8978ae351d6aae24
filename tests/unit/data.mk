
check_PROGRAMS += tests/unit/data_fence_test
tests_unit_data_fence_test_SOURCES = tests/unit/data_fence_test.c tests/unit/config_fixture.c \
	tests/unit/config_fixture.h
tests_unit_data_fence_test_LDADD = $(unit_libs)
